/* The data and the cache lines that slices of the trace touch, as formulas. */
#ifndef FP_MODEL_REGIMES_LINES_H
#define FP_MODEL_REGIMES_LINES_H

#include "model/regimes/model.h"

/* Results are in the model's scratch arena, and may use all of the chamber's variables. */

fp_footprint_terms fp_symbolic_footprint(fp_distance_model *model, const fp_symbolic_window *window,
                                         const fp_array *array, bool with_bytes);

/* Something to add up, for the trip at[loop->level] of "loop" within the trips before it. */
typedef fp_terms fp_trip_function(fp_distance_model *model, const fp_linear *at, const void *user);

/* Add up "function", which measures "array", over all trips of all runs of "loop". A rough sum
 * takes a few trips of each loop to stand for all. */
fp_terms fp_sum_over_trips(fp_distance_model *model, const fp_nest_loop *loop,
                           const fp_array *array, fp_trip_function *function, const void *user,
                           bool is_rough);

#endif
