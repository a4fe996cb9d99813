#include "runtime/profile/sieve.h"

/* A run starts unsampled, and its periods grow with it, so that short runs have enough bursts. */
enum { UNSAMPLED_BURSTS = 128, FEWEST_PERIODS = 32, SHORTEST_PERIOD = 4, LONGEST_PERIOD = 128 };

/* A period has one burst, at a random place, which stands for all of it. */
int32_t footprint_rt_burst_weight(uint64_t position, uint32_t halvings)
{
  if (position / FP_BURST < UNSAMPLED_BURSTS)
    return 1;
  uint64_t period = (UINT64_C(1) << (63 - __builtin_clzll(position / FP_BURST))) / FEWEST_PERIODS;
  period = period >> halvings > SHORTEST_PERIOD ? period >> halvings : SHORTEST_PERIOD;
  period = period < LONGEST_PERIOD ? period : LONGEST_PERIOD;
  uint64_t offset = position & ((period * FP_BURST) - 1);
  uint64_t start = (fp_scrambled(position - offset) * (period - 2) * FP_BURST) >> 32;
  if (offset - start >= UINT64_C(2) * FP_BURST)
    return FP_BETWEEN_BURSTS;
  return offset - start < FP_BURST ? 0 : (int32_t)period;
}
