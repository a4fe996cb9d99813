#include "model/regimes/result.h"

#include <math.h>

void fp_reuse_distances_clear(fp_reuse_distances *distances)
{
  for (size_t i = 0; i < distances->other_cases.count; i++)
    fp_reuse_distances_clear(distances->other_cases.items[i].distances);
  fp_arena_clear(&distances->arena);
  fp_region_free(distances->strided);
  *distances = (fp_reuse_distances){.line = distances->line};
}

const char *fp_distance_text(const fp_reuse_distances *distances, fp_terms terms, fp_arena *arena)
{
  return fp_terms_text(arena, terms, distances->scales.names);
}

double fp_known_lines(const fp_reuse_distances *distances, fp_terms lines)
{
  double value = round(fp_terms_at(lines, &distances->scales.known));
  return value < 0 ? 0 : value < 0x1p120 ? value : NAN;
}

const fp_cache *fp_cache_holding(const fp_reuse_distances *distances, const fp_machine *machine,
                                 double lines)
{
  for (unsigned c = 0; c < machine->cache_count; c++)
    if (lines * (double)distances->line <= (double)machine->caches[c].bytes)
      return &machine->caches[c];
  return NULL;
}

int fp_regime_at(const fp_reuse_distances *distances, const fp_values *sizes, int64_t bytes)
{
  for (size_t i = 1; i < distances->regimes.count; i++) {
    double distance = fp_terms_at(distances->regimes.items[i].distance, sizes);
    if (isnan(distance))
      return -1;
    if (distance <= (double)bytes)
      return (int)i - 1;
  }
  return (int)distances->regimes.count - 1;
}

bool fp_is_rising(const fp_reuse_distances *distances, const fp_values *sizes, int64_t bytes)
{
  for (int i = fp_regime_at(distances, sizes, bytes); i > 0; i--) {
    const fp_regime *regime = &distances->regimes.items[i];
    if (regime->short_share * fp_terms_at(regime->distance, sizes) <= (double)bytes)
      return true;
  }
  return false;
}

double fp_regime_misses(const fp_reuse_distances *distances, const fp_values *sizes, int64_t bytes)
{
  int index = fp_regime_at(distances, sizes, bytes);
  double misses = index >= 0 ? fp_terms_at(distances->regimes.items[index].misses, sizes) : NAN;
  for (; index > 0; index--) {
    const fp_regime *regime = &distances->regimes.items[index];
    double held = (double)bytes / fp_terms_at(regime->distance, sizes);
    if (held > regime->short_share)
      misses -= fp_terms_at(regime->rise, sizes) * (held - regime->short_share) /
                (1 - regime->short_share);
  }
  return misses;
}
