/* Measures a stream of accesses from any number of threads. One view sees them all. From the second
 * thread on, each core also has its own, in which another's write invalidates a line. */
#ifndef FP_PROFILE_MEASURE_METER_H
#define FP_PROFILE_MEASURE_METER_H

#include "profile/measure/resolver.h"

enum { FP_CORES = 64 };

typedef struct {
  fp_view view;
  fp_resolver resolver;
} fp_observer;

typedef struct {
  fp_arena *arena;
  fp_catalogue *catalogue;
  fp_distance_method method;
  fp_cache levels[FP_MAX_CACHES]; /* by the profile's; those of no bytes are not simulated */
  fp_observer all, *cores[FP_CORES];
  fp_tallies shared, own; /* "own" has no totals while there is one core */
  fp_window_sample windows;
  bool has_begun;
  unsigned first_core;
} fp_meter;

/* Who made some accesses. Processes share no lines. */
typedef struct {
  unsigned core;
  uint32_t process;
} fp_actor;

/* Start a zeroed meter, which must not move afterwards. It will be given one line from each group
 * of 2^scale_bits. */
bool fp_meter_start(fp_meter *meter, fp_catalogue *catalogue, const fp_cache levels[FP_MAX_CACHES],
                    fp_distance_method method, unsigned scale_bits);

/* Look into the sets of the last level that has them. The meter must be given every access. */
bool fp_meter_sample_sets(fp_meter *meter);

/* Take at most FP_BATCH records, each of which counts "weight" times, up to the first that is not
 * an access. Return how many. A failure shows in the catalogue's arena. */
size_t fp_meter_feed(fp_meter *meter, const fp_record *records, size_t count, fp_actor actor,
                     int64_t weight);

/* The last "count" accesses that it took. */
static inline const fp_line_access *fp_last_accesses(const fp_meter *meter, size_t count)
{
  return &meter->all.view.history[meter->all.view.history_count - count];
}

void fp_meter_clear(fp_meter *meter);

#endif
