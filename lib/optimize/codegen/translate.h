/* A plan's schedule over the statements and parameters of another code generator, such as Polly. */
#ifndef FP_OPTIMIZE_CODEGEN_TRANSLATE_H
#define FP_OPTIMIZE_CODEGEN_TRANSLATE_H

#include "optimize/loops/plan.h"
#include "region/parameters.h"

typedef enum {
  FP_VECTOR_LOOP,
  FP_SCALAR_LOOP,
  FP_UNROLLED_LOOP,
  FP_SUMMING_LOOP
} fp_loop_treatment;

typedef struct {
  const fp_region *region;
  const fp_plan *plan;
  fp_renaming parameters;
  isl_union_pw_multi_aff *iterators; /* { Theirs[counters] -> S[iterators] }; not owned */
  /* Return the mark to put above a loop. Unrolling is left to whoever reads it. */
  __isl_give isl_id *(*mark)(fp_loop_treatment treatment, void *user);
  void *user;
} fp_translation;

/* "domains" are the generator's statement instances. Return NULL on failure. */
__isl_give isl_schedule *fp_translate_schedule(__isl_take isl_union_set *domains,
                                               const fp_translation *translation);

#endif
