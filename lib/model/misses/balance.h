/* What misses cost: traffic for each flop, and time for each access. */
#ifndef FP_MODEL_MISSES_BALANCE_H
#define FP_MODEL_MISSES_BALANCE_H

#include "model/misses/prediction.h"

/* The bytes that move between a data cache and the level beyond it, both ways. */
fp_wide fp_traffic_bytes(const fp_prediction *prediction, const fp_machine *machine,
                         unsigned level);

/* Cycles, if no two accesses overlap. 0 unless every data cache and the memory have a latency. */
double fp_mean_access_time(const fp_prediction *prediction, const fp_machine *machine);

/* Sort the indices of the region's references by their misses, and return how many of the first
 * cause 95% of them. */
size_t fp_rank_references(const fp_cache_prediction *cache, size_t count, size_t *order);

#endif
