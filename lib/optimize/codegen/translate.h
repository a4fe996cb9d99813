/* A plan's schedule over the statements and parameters of another code generator, such as Polly. */
#ifndef FP_OPTIMIZE_CODEGEN_TRANSLATE_H
#define FP_OPTIMIZE_CODEGEN_TRANSLATE_H

#include "optimize/loops/plan.h"
#include "region/parameters.h"

/* A loop may be unaliased (spellings.h) beside one of the others. */
enum { FP_VECTOR_LOOP = 1, FP_SCALAR_LOOP = 2, FP_UNROLLED_LOOP = 4, FP_UNALIASED_LOOP = 8 };

typedef struct {
  const fp_region *region;
  const fp_plan *plan;
  fp_renaming parameters;
  isl_union_pw_multi_aff *iterators; /* { Theirs[counters] -> S[iterators] }; not owned */
  /* Return the mark to put above a loop. Unrolling is left to whoever reads it. */
  __isl_give isl_id *(*mark)(unsigned treatment, void *user);
  void *user;
} fp_translation;

/* "domains" are the generator's statement instances. Return NULL on failure. */
__isl_give isl_schedule *fp_translate_schedule(__isl_take isl_union_set *domains,
                                               const fp_translation *translation);

#endif
