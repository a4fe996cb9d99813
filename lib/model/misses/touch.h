/* Finding when a line is touched. */
#ifndef FP_MODEL_MISSES_TOUCH_H
#define FP_MODEL_MISSES_TOUCH_H

#include "model/misses/memory.h"

typedef struct {
  int64_t line;
  bool is_last; /* otherwise the first */
  bool writes_only;
} fp_touch_query;

bool fp_window_touches(fp_memory *memory, const fp_window *window, int64_t line);

/* Return false if the line is not touched there. */
bool fp_find_touch(fp_memory *memory, const fp_slice *slice, fp_touch_query query,
                   fp_moment *found);

/* The same after "from" and before "to", as for fp_window_between. "found" is neither of them. */
bool fp_find_touch_between(fp_memory *memory, const fp_moment *from, const fp_moment *to,
                           fp_touch_query query, fp_moment *found);

/* Drop trips from both ends of the slice in which the guards keep "inner", its loop or one within
 * that, from touching the arrays. False if none is left. */
bool fp_narrow_to_arrays(fp_memory *memory, fp_slice *slice, const fp_nest_loop *inner,
                         unsigned first_array, unsigned array_end);

#endif
