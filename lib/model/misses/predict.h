/* Cache misses without running or enumerating anything. */
#ifndef FP_MODEL_MISSES_PREDICT_H
#define FP_MODEL_MISSES_PREDICT_H

#include "model/misses/prediction.h"

/* Predict for a region without parameters, in "arena". The caches start empty and are flushed at
 * the end; each sees every access. */
fp_prediction *fp_predict(const fp_region *region, const fp_machine *machine, fp_arena *arena,
                          fp_error *error);

/* The same from a smaller sample, and without advice on padding. */
fp_prediction *fp_predict_roughly(const fp_region *region, const fp_machine *machine,
                                  fp_arena *arena, fp_error *error);

/* Count a set without parameters, in a budget of its own. Counts stay far enough below the limit of
 * fp_wide to be multiplied by a line. */
bool fp_count_points(__isl_take isl_set *take, fp_wide *points);

#endif
