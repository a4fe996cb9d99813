/* A region as loops to interpret: isl scans the domains, and its tree is copied into plain C. */
#ifndef FP_SIMULATE_PROGRAM_H
#define FP_SIMULATE_PROGRAM_H

#include "simulate/expression.h"
#include "support/error.h"

/* A reference, over its statement's iterators. */
typedef struct {
  const fp_reference *reference;
  const fp_compiled_expression *guard; /* NULL when every instance makes the access */
  const fp_compiled_expression *subscripts[FP_MAX_RANK];
} fp_touch;

typedef FP_LIST(fp_touch) fp_touch_list;

/* Steps are chained in the order they run. */
typedef struct fp_instruction fp_instruction;
struct fp_instruction {
  enum { FP_RUN_BLOCK, FP_RUN_LOOP, FP_RUN_IF, FP_RUN_INSTANCE } kind;
  fp_instruction *next;
  fp_instruction *body, *otherwise;

  /* A loop runs its counter from "first" for as long as it is at most "bound" + "slack". */
  unsigned counter;
  const fp_compiled_expression *first, *bound;
  int64_t slack, increment;
  /* It is innermost, its iterations all make the same accesses, and each has a constant stride. */
  bool is_regular;

  const fp_compiled_expression *condition;

  unsigned depth;
  const fp_compiled_expression *iterators[FP_MAX_DEPTH];
  const fp_touch_list *touches;
};

/* Return the program, in "arena", of a region without parameters. */
const fp_instruction *fp_program_compile(const fp_region *region, fp_arena *arena, fp_error *error);

#endif
