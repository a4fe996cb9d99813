#include "profile/measure/unevenness.h"

#include "runtime/profile/sieve.h"

#include <math.h>

static int64_t first_level_misses(const fp_meter *meter)
{
  const fp_tallies *findings =
      meter->own.totals && meter->levels[0].sharers <= 1 ? &meter->own : &meter->shared;
  int64_t misses = 0;
  for (size_t cell = 0; cell < findings->cells.count; cell++)
    misses += findings->cells.items[cell] ? findings->cells.items[cell]->levels[0].misses : 0;
  return misses;
}

/* Each period has its own burst, so slow change is no error. Only neighbours are compared. */
void fp_note_burst(fp_unevenness *u, const fp_meter *meter, size_t count, int64_t weight)
{
  int64_t earlier_bursts = u->measured / FP_BURST;
  u->measured += (int64_t)count;
  u->accesses += (int64_t)count * weight;
  if (u->measured / FP_BURST == earlier_bursts)
    return;
  int64_t misses = first_level_misses(meter);
  double period = (double)(u->accesses - u->accesses_before);
  double ratio = (double)(misses - u->misses) / period;
  double variance = earlier_bursts ? (ratio - u->last_ratio) * (ratio - u->last_ratio) / 2 : 0;
  u->spread += variance * period;
  u->variance += variance * period * period * (1 - (1 / (double)weight));
  u->last_ratio = ratio;
  u->misses = misses;
  u->accesses_before = u->accesses;
}

/* Up to this variance, the usual periods give a ratio whose deviation is about 0.003. */
uint32_t fp_extra_halvings(const fp_unevenness *u)
{
  const double bearable = 0.0006;
  double excess = u->spread / (double)(u->accesses + 1) / bearable;
  return excess > 1 ? (uint32_t)ilogb(excess) + 1 : 0;
}

int64_t fp_worth_in_bursts(const fp_unevenness *u)
{
  int64_t bursts = u->measured / FP_BURST;
  double steady = (double)u->misses * (double)(u->accesses_before - u->misses) / FP_STEADINESS;
  return u->variance * (double)bursts > steady ? (int64_t)fmax(1, steady / u->variance) : bursts;
}
