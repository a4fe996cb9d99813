/* Histograms give a fully associative cache's misses, between two bounds. Sets are taken from the
 * run's own simulation if it had that cache, and otherwise from Hill and Smith's model. */
#include "profile/measure/misses.h"

#include "machine/describe.h"
#include "machine/levels.h"
#include "profile/measure/unevenness.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* An error from sampling is this many standard deviations. */
enum { DEVIATIONS = 3 };

/* The most of a modelled count that is taken as certain. */
static const double trust = 0.99;

typedef struct {
  double least, likely, most;
} range;

static bool is_private(const fp_profile *profile, const fp_cache *cache)
{
  return profile->threads > 1 && cache->sharers == 1;
}

const fp_reuses *fp_cell_reuses(const fp_profile *profile, const fp_cell *cell,
                                const fp_cache *cache)
{
  return is_private(profile, cache) ? &cell->own : &cell->shared;
}

/* A fully associative level is judged by distances, which may be too short. */
static bool is_simulation_sound(const fp_profile *profile, const fp_cache *level)
{
  return profile->mode == FP_MEASURE_EXACT || fp_cache_sets(level) > 1;
}

static const fp_level_counts *simulated(const fp_profile *profile, const fp_cell *cell,
                                        const fp_cache *cache)
{
  for (unsigned i = 0; i < profile->level_count; i++) {
    const fp_cache *level = &profile->levels[i];
    if (level->bytes == cache->bytes && level->ways == cache->ways &&
        is_simulation_sound(profile, level) &&
        is_private(profile, level) == is_private(profile, cache))
      return &cell->levels[i];
  }
  return NULL;
}

double fp_miss_chance(double distance, const fp_cache *cache)
{
  double sets = (double)fp_cache_sets(cache);
  double ways = (double)cache->ways;
  double others = distance - 1;
  if (sets == 1 || others < ways)
    return others >= ways;
  /* Terms further than this below the last one vanish beside those near the mean. */
  double mean = others / sets;
  double reach = 10 * (sqrt(mean) + 1);
  if (ways > mean + reach)
    return 0;
  double hit = 0;
  int sign = 0;
  double whole = lgamma_r(others + 1, &sign) + (others * log1p(-1 / sets));
  for (int64_t j = (int64_t)fmax(0, mean - reach); j < cache->ways; j++)
    hit += exp(whole - lgamma_r((double)j + 1, &sign) - lgamma_r(others - (double)j + 1, &sign) -
               ((double)j * log(sets - 1)));
  return fmax(0, 1 - hit);
}

/* The values above "limit", if those of a bin are spread evenly. */
static range count_above(const fp_histogram *histogram, double limit)
{
  range above = {0};
  limit = floor(limit);
  for (size_t i = histogram->count; i-- > 0 && (double)histogram->items[i].high > limit;) {
    const fp_bin *bin = &histogram->items[i];
    double part = fmin(1, ((double)bin->high - limit) / (double)(bin->high - bin->low + 1));
    above.least += part == 1 ? (double)bin->count : 0;
    above.likely += part * (double)bin->count;
    above.most += (double)bin->count;
  }
  return above;
}

static double count_all(const fp_histogram *histogram)
{
  return count_above(histogram, 0).most;
}

/* The true distances above "lines", given how far the recorded ones can be from them. */
static range beyond(const fp_profile *profile, const fp_histogram *histogram, double lines)
{
  double under = 0;
  double over = 0;
  if (profile->mode == FP_MEASURE_APPROXIMATE)
    under = lines * profile->relative_error;
  else if (profile->mode == FP_MEASURE_SAMPLED && lines > (double)profile->burst_lines)
    under = over = DEVIATIONS * sqrt(lines * (double)profile->sampling_rate);
  return (range){count_above(histogram, lines + over).least, count_above(histogram, lines).likely,
                 count_above(histogram, lines - under).most};
}

static double modelled(const fp_histogram *histogram, const fp_cache *cache)
{
  double misses = 0;
  for (size_t i = 0; i < histogram->count; i++) {
    const fp_bin *bin = &histogram->items[i];
    misses += (double)bin->count * fp_miss_chance((double)(bin->low + bin->high) / 2, cache);
  }
  return misses;
}

/* The misses among some reuses. With sets, a stride can make any reuse miss whose distance exceeds
 * the ways. One of twice the cache's size seldom hits, but that is no proof, and some doubt stays.
 */
static range missing(const fp_profile *profile, const fp_histogram *histogram,
                     const fp_cache *cache)
{
  double lines = (double)fp_cache_lines(cache);
  range full = beyond(profile, histogram, lines);
  if (fp_cache_sets(cache) == 1)
    return full;
  double likely = modelled(histogram, cache);
  return (range){fmin(trust * likely, beyond(profile, histogram, 2 * lines).least), likely,
                 fmax(likely, beyond(profile, histogram, (double)cache->ways).most)};
}

/* A count from sampled lines varies as the number of those does. One from bursts varies as a ratio
 * over so many stretches of the run. The two constants cover what was seen beside exact runs. */
static double sampling_error(const fp_profile *profile, const fp_cell *cell, const fp_cache *cache,
                             int64_t estimate)
{
  if (profile->mode != FP_MEASURE_SAMPLED)
    return 0;
  const double least_deviation = 0.005;
  double rate = (double)profile->sampling_rate;
  double count = fmax(1, (double)estimate);
  double lines = fmax(1, (double)profile->total.shared.first_touches / rate);
  double in_bursts = count * fmax(0, (double)cell->accesses - count) /
                     fmax(1, (double)profile->bursts) / FP_STEADINESS;
  double variance =
      (count * rate) +
      (fp_cache_lines(cache) <= profile->burst_lines ? in_bursts : count * count / lines);
  return DEVIATIONS * hypot(sqrt(variance), least_deviation * count);
}

static double error_of(range r)
{
  return fmax(r.most - r.likely, r.likely - r.least);
}

/* Whether "large" hits whenever "small" does: its sets divide those of "small", with no fewer ways.
 */
static bool includes(const fp_cache *large, const fp_cache *small)
{
  return large->ways >= small->ways && fp_cache_sets(large) % fp_cache_sets(small) == 0;
}

/* "certain" of the misses happen in any cache. */
static range within_simulated(const fp_profile *profile, const fp_cell *cell, const fp_cache *cache,
                              range misses, double certain)
{
  double least = certain;
  double most = misses.most;
  for (unsigned i = 0; i < profile->level_count; i++) {
    const fp_cache *level = &profile->levels[i];
    double known = (double)cell->levels[i].misses;
    if (is_private(profile, level) != is_private(profile, cache) ||
        !is_simulation_sound(profile, level))
      continue;
    most = includes(cache, level) ? fmin(most, known) : most;
    least = includes(level, cache) ? fmax(least, known) : least;
  }
  double likely = fmax(least, fmin(misses.likely, most));
  return (range){fmax(least, fmin(misses.least, trust * likely)), likely, fmax(likely, most)};
}

/* The reuses that a fully associative cache of that size misses, even without other threads. */
static range capacity_misses(const fp_profile *profile, const fp_reuses *reuses,
                             const fp_cache *cache)
{
  const fp_histogram *histograms[] = {&reuses->distances, &reuses->truly_shared,
                                      &reuses->falsely_shared};
  range sum = {0};
  for (size_t i = 0; i < FP_LENGTH(histograms); i++) {
    range part = beyond(profile, histograms[i], (double)fp_cache_lines(cache));
    sum = (range){sum.least + part.least, sum.likely + part.likely, sum.most + part.most};
  }
  return sum;
}

static fp_profile_misses from_histograms(const fp_profile *profile, const fp_cell *cell,
                                         const fp_cache *cache)
{
  const fp_reuses *reuses = fp_cell_reuses(profile, cell, cache);
  double truly = count_all(&reuses->truly_shared);
  double falsely = count_all(&reuses->falsely_shared);
  double certain = (double)reuses->first_touches + truly + falsely;
  range misses = missing(profile, &reuses->distances, cache);
  misses = (range){certain + misses.least, certain + misses.likely, certain + misses.most};
  bool has_sets = fp_cache_sets(cache) > 1;
  if (has_sets)
    misses = within_simulated(profile, cell, cache, misses, certain);
  range evicted_true = missing(profile, &reuses->truly_shared, cache);
  range evicted_false = missing(profile, &reuses->falsely_shared, cache);
  range written = missing(profile, &reuses->write_distances, cache);
  range capacity = capacity_misses(profile, reuses, cache);
  return (fp_profile_misses){.misses = llround(misses.likely),
                             .capacity = llround(capacity.likely),
                             .truly_shared = llround(truly - evicted_true.likely),
                             .falsely_shared = llround(falsely - evicted_false.likely),
                             .write_backs = reuses->first_writes + llround(written.likely),
                             .is_modelled = has_sets,
                             .error = error_of(misses),
                             .write_back_error = error_of(written),
                             .split_error = error_of(capacity) + error_of(evicted_true) +
                                            error_of(evicted_false)};
}

static fp_profile_misses from_simulation(const fp_profile *profile, const fp_reuses *reuses,
                                         const fp_level_counts *counts, const fp_cache *cache)
{
  bool has_true_distances = profile->mode == FP_MEASURE_EXACT;
  return (fp_profile_misses){
      .misses = counts->misses,
      .capacity = counts->full_misses - reuses->first_touches,
      .truly_shared = counts->truly_shared,
      .falsely_shared = counts->falsely_shared,
      .write_backs = counts->write_backs,
      .split_error = has_true_distances ? 0 : error_of(capacity_misses(profile, reuses, cache))};
}

bool fp_has_sampled_invalidations(const fp_profile *profile, const fp_cache *cache)
{
  return profile->mode == FP_MEASURE_SAMPLED && is_private(profile, cache);
}

int64_t fp_most_invalidations(const fp_profile *profile, const fp_cell *cell)
{
  return profile->has_invalidation_bounds && cell->most_invalidations < cell->accesses
             ? cell->most_invalidations
             : cell->accesses;
}

/* Sampling changes how threads interleave, so a full run could have anything from no invalidations
 * up to the bound. Each may cost a write-back. */
static void allow_for_interleaving(const fp_profile *profile, const fp_cell *cell,
                                   fp_profile_misses *m)
{
  double most = (double)fp_most_invalidations(profile, cell);
  double seen = (double)(m->truly_shared + m->falsely_shared);
  m->error += fmax(seen, most - seen);
  m->split_error += fmax(seen, most);
  if (cell == &profile->total || profile->sites.items[cell->site].is_write)
    m->write_back_error += fmax(seen, most);
}

fp_profile_misses fp_cell_misses(const fp_profile *profile, const fp_cell *cell,
                                 const fp_cache *cache)
{
  const fp_reuses *reuses = fp_cell_reuses(profile, cell, cache);
  const fp_level_counts *counts = simulated(profile, cell, cache);
  fp_profile_misses m = counts ? from_simulation(profile, reuses, counts, cache)
                               : from_histograms(profile, cell, cache);
  m.accesses = cell->accesses;
  m.compulsory = reuses->first_touches;
  int64_t evicted = m.misses - m.compulsory - m.truly_shared - m.falsely_shared;
  m.capacity = fp_cache_sets(cache) == 1 ? evicted : m.capacity;
  m.conflict = evicted - m.capacity;
  m.error += sampling_error(profile, cell, cache, m.misses);
  m.write_back_error += sampling_error(profile, cell, cache, m.write_backs);
  if (fp_has_sampled_invalidations(profile, cache))
    allow_for_interleaving(profile, cell, &m);
  m.is_exact =
      m.error == 0 && profile->mode != FP_MEASURE_SAMPLED && fp_is_profile_complete(profile);
  return m;
}

void fp_profile_misses_add(fp_profile_misses *sum, const fp_profile_misses *part)
{
  sum->is_exact = (sum->is_exact || !sum->accesses) && part->is_exact;
  sum->is_modelled |= part->is_modelled;
  sum->accesses += part->accesses;
  sum->misses += part->misses;
  sum->compulsory += part->compulsory;
  sum->capacity += part->capacity;
  sum->conflict += part->conflict;
  sum->truly_shared += part->truly_shared;
  sum->falsely_shared += part->falsely_shared;
  sum->write_backs += part->write_backs;
  sum->error += part->error;
  sum->write_back_error += part->write_back_error;
  sum->split_error += part->split_error;
}

bool fp_profile_machine(fp_machine *machine, bool *has_tlbs, const fp_profile *profile,
                        const fp_options *options, fp_error *error)
{
  if (options->machine || options->caches.count || !profile->level_count) {
    fp_options given = *options;
    given.line = given.line || given.machine ? given.line : profile->line;
    if (!fp_machine_from_options(machine, &given, error))
      return false;
  } else {
    *machine = (fp_machine){.name = "profiled",
                            .cache_count = profile->level_count,
                            .level_count = profile->level_count,
                            .align = profile->line};
    memcpy(machine->caches, profile->levels, sizeof profile->levels);
    for (size_t i = 0; i < options->latencies.count; i++)
      if (!fp_set_latency(machine, &options->latencies.items[i], error))
        return false;
  }
  if (has_tlbs)
    *has_tlbs = machine->level_count > machine->cache_count;
  machine->level_count = machine->cache_count;
  for (unsigned i = 0; i < machine->cache_count; i++) {
    int64_t line =
        options->line && options->line != profile->line ? options->line : machine->caches[i].line;
    if (line != profile->line)
      return fp_fail(error, FP_BAD_USAGE,
                     "cache %s has lines of %" PRId64
                     " bytes, but the profile was measured in lines of %" PRId64
                     ": run 'footprint profile' again with the same machine options",
                     machine->caches[i].name, line, profile->line);
  }
  return true;
}
