/* How much the first level's miss ratio differs from one burst to the next. That says how many
 * bursts a run needs, and how far to trust those it had. */
#ifndef FP_PROFILE_MEASURE_UNEVENNESS_H
#define FP_PROFILE_MEASURE_UNEVENNESS_H

#include "profile/measure/meter.h"

/* A steady run's bursts vary as if each had so many independent accesses, or less. */
enum { FP_STEADINESS = 64 };

/* Start it zeroed. */
typedef struct {
  int64_t measured;         /* accesses in bursts */
  int64_t accesses, misses; /* that those stand for; the misses are as of the last whole burst */
  int64_t accesses_before;  /* this burst */
  double last_ratio;
  double spread;   /* the bursts' variances, each times its period */
  double variance; /* of "misses" */
} fp_unevenness;

/* Call it when "meter" has measured "count" more accesses, each standing for "weight". */
void fp_note_burst(fp_unevenness *u, const fp_meter *meter, size_t count, int64_t weight);

/* For footprint_rt_burst_weight. */
uint32_t fp_extra_halvings(const fp_unevenness *u);

/* The bursts of a steady run that would be as precise, or all that there were if those are fewer.
 */
int64_t fp_worth_in_bursts(const fp_unevenness *u);

#endif
