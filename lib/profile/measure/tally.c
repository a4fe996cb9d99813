#include "profile/measure/tally.h"

fp_cell_tally *fp_tally_of(fp_tallies *findings, size_t cell, fp_arena *arena)
{
  while (findings->cells.count <= cell)
    if (!FP_PUSH(arena, findings->cells, NULL))
      return NULL;
  if (!findings->cells.items[cell])
    findings->cells.items[cell] = FP_NEW(arena, fp_cell_tally);
  return findings->cells.items[cell];
}

int64_t fp_accesses_beyond(const fp_cell_tally *tally, int64_t lines)
{
  int64_t count = tally->first_touches;
  for (unsigned bin = lines ? fp_bin_of(lines, FP_COARSE_BITS) + 1 : 0; bin < FP_DISTANCE_BINS;
       bin++)
    count += tally->distances[bin] + tally->truly_shared[bin] + tally->falsely_shared[bin];
  return count;
}

void fp_fold_findings(const fp_tallies *findings, const fp_cache levels[FP_MAX_CACHES])
{
  fp_total_tally *totals = findings->totals;
  for (uint64_t value = 1; totals && value < FP_SHORT; value++) {
    fp_add_gap(totals->times.reuses, value, totals->times.shorts[value]);
    unsigned bin = fp_bin_of(value << findings->scale_bits, FP_COARSE_BITS);
    for (size_t cell = 0; cell < findings->cells.count; cell++) {
      fp_cell_tally *tally = findings->cells.items[cell];
      if (!tally)
        continue;
      totals->single_distances[value] += tally->short_distances[value];
      tally->distances[bin] += tally->short_distances[value];
      tally->write_distances[bin] += tally->short_write_distances[value];
    }
  }
  for (size_t cell = 0; cell < findings->cells.count; cell++)
    for (unsigned i = 0; findings->cells.items[cell] && i < FP_MAX_CACHES; i++)
      if (fp_has_binned_full_misses(&levels[i]))
        findings->cells.items[cell]->levels[i].full_misses =
            fp_accesses_beyond(findings->cells.items[cell], fp_cache_lines(&levels[i]));
}
