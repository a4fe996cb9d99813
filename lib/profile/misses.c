/* Histograms give a fully associative cache's misses, between two bounds. Sets are taken from the
 * run's own simulation if it had that cache, and otherwise from Hill and Smith's model. */
#include "profile/misses.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* The part of a miss ratio that sampling may get wrong is reported as this many deviations. */
enum { DEVIATIONS = 3 };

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

static const fp_level_counts *simulated(const fp_profile *profile, const fp_cell *cell,
                                        const fp_cache *cache)
{
  for (unsigned i = 0; i < profile->level_count; i++) {
    const fp_cache *level = &profile->levels[i];
    if (level->bytes == cache->bytes && level->ways == cache->ways &&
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

/* The misses among some reuses. With sets, no more is certain than that a reuse hits if its
 * distance is within the ways, and so the range is of what is usual. Contiguous data fills the sets
 * evenly, and stays between the two models; strides crowd a few sets, which only simulation shows.
 */
static range missing(const fp_profile *profile, const fp_histogram *histogram,
                     const fp_cache *cache)
{
  double lines = (double)fp_cache_lines(cache);
  range full = beyond(profile, histogram, lines);
  if (fp_cache_sets(cache) == 1)
    return full;
  double likely = modelled(histogram, cache);
  return (range){fmin(likely, beyond(profile, histogram, 2 * lines).least), likely,
                 fmax(likely, beyond(profile, histogram, (double)cache->ways).most)};
}

/* A count of sampled lines varies as a Poisson's does, and a ratio in bursts as a binomial's. */
static double sampling_error(const fp_profile *profile, const fp_cache *cache,
                             const fp_profile_misses *m)
{
  if (profile->mode != FP_MEASURE_SAMPLED)
    return 0;
  double rate = (double)profile->sampling_rate;
  double misses = (double)m->misses;
  double lines = fmax(1, (double)m->compulsory / rate);
  double all_lines = fmax(lines, (double)profile->total.shared.first_touches / rate);
  double variance = (misses * rate) + (misses * misses / all_lines);
  if (fp_cache_lines(cache) <= profile->burst_lines)
    variance +=
        misses * fmax(0, (double)m->accesses - misses) / fmax(1, (double)profile->bursts) / 16;
  return DEVIATIONS * sqrt(variance);
}

fp_profile_misses fp_cell_misses(const fp_profile *profile, const fp_cell *cell,
                                 const fp_cache *cache)
{
  const fp_reuses *reuses = fp_cell_reuses(profile, cell, cache);
  const fp_level_counts *counts = simulated(profile, cell, cache);
  fp_profile_misses m = {.accesses = cell->accesses, .compulsory = reuses->first_touches};
  fp_level_counts derived;
  if (!counts) {
    double lines = (double)fp_cache_lines(cache);
    range plain = missing(profile, &reuses->distances, cache);
    double truly = count_all(&reuses->truly_shared);
    double falsely = count_all(&reuses->falsely_shared);
    double full = beyond(profile, &reuses->distances, lines).likely +
                  beyond(profile, &reuses->truly_shared, lines).likely +
                  beyond(profile, &reuses->falsely_shared, lines).likely;
    derived = (fp_level_counts){
        .misses = m.compulsory + llround(plain.likely + truly + falsely),
        .full_misses = m.compulsory + llround(full),
        .write_backs = reuses->first_writes +
                       llround(missing(profile, &reuses->write_distances, cache).likely),
        .truly_shared = llround(truly - missing(profile, &reuses->truly_shared, cache).likely),
        .falsely_shared =
            llround(falsely - missing(profile, &reuses->falsely_shared, cache).likely)};
    counts = &derived;
    m.error = fmax(plain.most - plain.likely, plain.likely - plain.least);
    m.is_modelled = fp_cache_sets(cache) > 1;
  }
  m.misses = counts->misses;
  m.truly_shared = counts->truly_shared;
  m.falsely_shared = counts->falsely_shared;
  m.write_backs = counts->write_backs;
  int64_t evicted = m.misses - m.compulsory - m.truly_shared - m.falsely_shared;
  m.capacity = fp_cache_sets(cache) == 1 ? evicted : counts->full_misses - m.compulsory;
  m.conflict = evicted - m.capacity;
  m.error += sampling_error(profile, cache, &m);
  m.is_exact = m.error == 0 && profile->mode != FP_MEASURE_SAMPLED && !profile->lost_threads;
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
