/* One thread's time in each loop of a region. */
#ifndef FP_MODEL_TIME_THREAD_H
#define FP_MODEL_TIME_THREAD_H

#include "model/cost/core.h"
#include "model/time/coherence.h"
#include "model/time/traffic.h"

typedef struct {
  const fp_region *source; /* with known parameters */
  const fp_region *region; /* the same without them */
  const fp_machine *machine;
  fp_cost_model model;
  FP_LIST(fp_loop_body) bodies; /* the statements directly in each loop, or in none */
  fp_arena *arena;
  bool skips_states; /* they were too much work for another thread */
} fp_timed_region;

typedef struct {
  fp_time *cold, *warm; /* by body */
  double flops, bytes[FP_MAX_CACHES + 1];
  fp_exchanges exchanges; /* of a warm run */
  bool knows_states;
} fp_thread_time;

/* Fill a zeroed result. False if the thread's share of the region is too intricate. */
bool fp_time_thread(fp_thread_time *result, const fp_timed_region *timed, unsigned thread,
                    unsigned threads, bool heeds_chunks);

/* Return how often "loop" starts in "region", or in the instances "own" of each statement unless
 * that is NULL. Negative on failure. */
double fp_loop_runs(const fp_region *region, const fp_loop *loop, isl_set *const *own);

#endif
