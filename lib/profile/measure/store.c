#include "profile/measure/store.h"

#include "profile/measure/footprints.h"
#include "profile/measure/naming.h"

#include <math.h>

enum { CENSUS_DOUBT = 20000 };

typedef struct {
  fp_profiler *profiler;
  fp_profile *profile;
  const fp_sampling *sampling; /* NULL if every access was measured */
  double *site_scales;
  const fp_contention_bound *bounds; /* NULL unless threads were sampled */
  unsigned levels[FP_MAX_CACHES];    /* the meter's index of each that the profile keeps */
  fp_cell_tally empty, shared, own, shared_total, own_total;
} storing;

static const fp_tallies *findings_of(const fp_meter *meter, bool is_own)
{
  return is_own && meter->own.totals ? &meter->own : &meter->shared;
}

static const fp_cell_tally *tally_of(const storing *s, const fp_meter *meter, bool is_own,
                                     size_t cell)
{
  const fp_tallies *findings = findings_of(meter, is_own);
  const fp_cell_tally *tally = cell < findings->cells.count ? findings->cells.items[cell] : NULL;
  return tally ? tally : &s->empty;
}

static int64_t accesses_in(const fp_cell_tally *tally)
{
  return fp_accesses_beyond(tally, 0);
}

typedef struct {
  double by_census, by_bursts;
  bool is_exact;
} site_count;

/* The census knows little of a site that it met only a few times. */
static double likely_count(site_count count)
{
  double most = fmax(count.by_census, count.by_bursts);
  double doubt = count.is_exact ? 0 : 1 / (1 + pow(most / CENSUS_DOUBT, 2));
  return (doubt * count.by_bursts) + ((1 - doubt) * count.by_census);
}

/* Each site's likely count, over its count by the bursts; negative if no burst met it. */
static bool scale_sites(storing *s)
{
  const fp_catalogue *catalogue = &s->profiler->catalogue;
  size_t sites = s->profile->sites.count;
  site_count *counts = FP_NEW_ARRAY(&s->profiler->arena, site_count, sites);
  s->site_scales = FP_NEW_ARRAY(&s->profiler->arena, double, sites);
  if (!counts || !s->site_scales)
    return false;
  for (size_t id = 0; id < catalogue->entries.count; id++) {
    const fp_catalogue_entry *entry = &catalogue->entries.items[id];
    if (entry->site == FP_NO_INDEX)
      continue;
    counts[entry->site].by_census += (double)entry->count;
    counts[entry->site].is_exact |= entry->is_range;
  }
  for (size_t cell = 0; cell < catalogue->cells.count; cell++)
    counts[catalogue->cells.items[cell].site].by_bursts +=
        (double)accesses_in(tally_of(s, &s->profiler->meter, false, cell));
  for (size_t site = 0; site < sites; site++)
    s->site_scales[site] =
        counts[site].by_bursts ? likely_count(counts[site]) / counts[site].by_bursts : -1;
  return true;
}

static void find_tally(const storing *s, size_t cell, bool is_own, fp_cell_tally *tally)
{
  const fp_meter *meter = &s->profiler->meter;
  if (!s->sampling) {
    *tally = *tally_of(s, meter, is_own, cell);
    return;
  }
  const fp_cell_tally *lines = tally_of(s, &s->sampling->lines, is_own, cell);
  double scale = s->site_scales[s->profiler->catalogue.cells.items[cell].site];
  fp_estimate_cell(tally, scale < 0 ? NULL : tally_of(s, meter, is_own, cell), scale, lines,
                   tally_of(s, &s->sampling->sets, is_own, cell), meter->levels);
}

static void add_tally(fp_cell_tally *total, const fp_cell_tally *tally)
{
  total->first_touches += tally->first_touches;
  total->first_writes += tally->first_writes;
  for (unsigned bin = 0; bin < FP_DISTANCE_BINS; bin++) {
    total->distances[bin] += tally->distances[bin];
    total->write_distances[bin] += tally->write_distances[bin];
    total->truly_shared[bin] += tally->truly_shared[bin];
    total->falsely_shared[bin] += tally->falsely_shared[bin];
  }
  for (unsigned i = 0; i < FP_MAX_CACHES; i++) {
    total->levels[i].misses += tally->levels[i].misses;
    total->levels[i].full_misses += tally->levels[i].full_misses;
    total->levels[i].write_backs += tally->levels[i].write_backs;
    total->levels[i].truly_shared += tally->levels[i].truly_shared;
    total->levels[i].falsely_shared += tally->levels[i].falsely_shared;
  }
}

static fp_reuses reuses_of(const fp_cell_tally *tally, fp_arena *arena)
{
  return (fp_reuses){
      .first_touches = tally->first_touches,
      .distances = fp_histogram_of(tally->distances, FP_DISTANCE_BINS, FP_COARSE_BITS, arena),
      .truly_shared = fp_histogram_of(tally->truly_shared, FP_DISTANCE_BINS, FP_COARSE_BITS, arena),
      .falsely_shared =
          fp_histogram_of(tally->falsely_shared, FP_DISTANCE_BINS, FP_COARSE_BITS, arena),
      .first_writes = tally->first_writes,
      .write_distances =
          fp_histogram_of(tally->write_distances, FP_DISTANCE_BINS, FP_COARSE_BITS, arena)};
}

static fp_cell cell_of(storing *s, fp_cell_key key, const fp_cell_tally *shared,
                       const fp_cell_tally *own)
{
  fp_profile *profile = s->profile;
  fp_cell cell = {.site = key.site,
                  .object = key.object,
                  .accesses = accesses_in(shared),
                  .shared = reuses_of(shared, &profile->arena)};
  if (profile->threads > 1)
    cell.own = reuses_of(own, &profile->arena);
  for (unsigned i = 0; i < profile->level_count; i++)
    cell.levels[i] = (profile->levels[i].sharers <= 1 ? own : shared)->levels[s->levels[i]];
  return cell;
}

/* Estimates do not quite add up. The shortest reuses, which never miss, make up the difference. */
static void settle(fp_cell_tally *tally, int64_t accesses)
{
  int64_t excess = accesses_in(tally) - accesses;
  int64_t *histograms[] = {tally->distances, tally->falsely_shared, tally->truly_shared};
  for (size_t h = 0; h < FP_LENGTH(histograms); h++)
    for (unsigned bin = 0; bin < FP_DISTANCE_BINS; bin++) {
      int64_t taken = excess < histograms[h][bin] ? excess : histograms[h][bin];
      histograms[h][bin] -= taken;
      excess -= taken;
    }
  tally->first_touches -= excess;
}

static fp_histogram finest_distances(const fp_total_tally *totals, fp_arena *arena)
{
  fp_histogram histogram = {0};
  for (int64_t distance = 0; distance <= FP_SINGLE_DISTANCES; distance++)
    if (totals->single_distances[distance])
      FP_PUSH(arena, histogram, (fp_bin){distance, distance, totals->single_distances[distance]});
  fp_histogram longer = fp_histogram_of(totals->long_distances, FP_LENGTH(totals->long_distances),
                                        FP_FINE_BITS, arena);
  for (size_t i = 0; i < longer.count; i++)
    FP_PUSH(arena, histogram, longer.items[i]);
  return histogram;
}

static void store_cells(storing *s)
{
  fp_profile *profile = s->profile;
  const fp_catalogue *catalogue = &s->profiler->catalogue;
  for (size_t cell = 0; cell < catalogue->cells.count; cell++) {
    find_tally(s, cell, false, &s->shared);
    find_tally(s, cell, true, &s->own);
    fp_contention_bound bound = s->bounds ? s->bounds[cell] : (fp_contention_bound){0};
    if (!accesses_in(&s->shared)) /* perhaps only the census met it */
      settle(&s->shared, bound.accesses);
    if (!accesses_in(&s->shared))
      continue;
    settle(&s->own, accesses_in(&s->shared));
    add_tally(&s->shared_total, &s->shared);
    add_tally(&s->own_total, &s->own);
    fp_cell stored = cell_of(s, catalogue->cells.items[cell], &s->shared, &s->own);
    stored.most_invalidations = bound.most_invalidations;
    FP_PUSH(&profile->arena, profile->cells, stored);
  }
  int64_t accesses = (int64_t)s->profiler->accesses + s->profiler->uncounted;
  settle(&s->shared_total, accesses);
  settle(&s->own_total, accesses);
  profile->total = cell_of(s, (fp_cell_key){0}, &s->shared_total, &s->own_total);
  if (s->bounds)
    profile->total.most_invalidations = s->bounds[catalogue->cells.count].most_invalidations;
  if (s->sampling)
    return;
  const fp_meter *meter = &s->profiler->meter;
  profile->total.shared.distances = finest_distances(meter->shared.totals, &profile->arena);
  if (profile->threads > 1)
    profile->total.own.distances =
        finest_distances(findings_of(meter, true)->totals, &profile->arena);
}

static void keep_known_levels(storing *s)
{
  fp_profile *profile = s->profile;
  unsigned kept = 0;
  for (unsigned i = 0; i < profile->level_count; i++)
    if (!s->sampling || fp_is_level_sampled(s->sampling, &profile->levels[i], i)) {
      s->levels[kept] = i;
      profile->levels[kept++] = profile->levels[i];
    }
  profile->level_count = kept;
}

static void store_samples(storing *s)
{
  fp_profile *profile = s->profile;
  const fp_meter *meter = &s->profiler->meter;
  int64_t accesses = (int64_t)s->profiler->accesses;
  fp_store_affinities(&s->profiler->affinity, profile);
  fp_store_windows(&meter->windows, 1, 0, s->sampling ? FP_BURST_LINES : INT64_MAX, profile);
  if (meter->all.view.set_sample)
    fp_store_set_sample(meter->all.view.set_sample, profile);
  fp_store_footprints(meter, s->sampling, accesses, profile);
  if (!s->sampling)
    return;
  fp_store_windows(&s->sampling->lines.windows, FP_RATE, FP_BURST_LINES + 1, INT64_MAX, profile);
  profile->burst_lines = FP_BURST_LINES;
  profile->bursts = fp_worth_in_bursts(&s->sampling->unevenness);
  profile->sampling_rate = FP_RATE;
}

static void fold(const fp_meter *meter)
{
  fp_fold_findings(&meter->shared, meter->levels);
  fp_fold_findings(&meter->own, meter->levels);
}

bool fp_store_profile(fp_profiler *profiler, fp_error *error)
{
  fp_profile *profile = profiler->profile;
  storing *s = profiler->arena.failed ? NULL : FP_NEW(&profiler->arena, storing);
  if (!s)
    return fp_fail_memory(error);
  s->profiler = profiler;
  s->profile = profile;
  if (profiler->sampling && profiler->sampling->has_skipped)
    s->sampling = profiler->sampling;
  else if (profiler->sampling)
    profile->mode = FP_MEASURE_EXACT;
  fold(&profiler->meter);
  if (s->sampling) {
    fold(&s->sampling->lines);
    fold(&s->sampling->sets);
  }
  if (s->sampling && !scale_sites(s))
    return fp_fail_memory(error);
  profile->has_invalidation_bounds = s->sampling && profile->threads > 1;
  if (profile->has_invalidation_bounds &&
      !(s->bounds = fp_bound_contention(&profiler->sampling->contention)))
    return fp_fail_memory(error);
  keep_known_levels(s);
  store_cells(s);
  store_samples(s);
  fp_name_profile(profile);
  return !profile->arena.failed || fp_fail_memory(error);
}
