#include "profile/measure/sampling.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_SETS = 4 * FP_RATE, FOR_LINES = 1, FOR_SETS = 2 };

static bool is_large(const fp_cache *level)
{
  return level->bytes && fp_cache_lines(level) > FP_BURST_LINES;
}

/* The choice repeats with the program's table. Places in a group are dealt like cards, so that
 * strides get their share of lines too. Whole sets come of choosing by "group_mask" only,
 * and multiplying by an odd number spreads them over the places. */
static bool choose_lines(fp_sampling *sampling, const fp_catalogue *catalogue, uint64_t group_mask)
{
  sampling->line_shift = __builtin_ctzll(catalogue->profile->line);
  uint64_t lines = ((uint64_t)FP_WANTED_BYTES << FP_WANTED_SHIFT) >> sampling->line_shift;
  lines = lines > FP_RATE ? lines : FP_RATE;
  sampling->line_mask = lines - 1;
  sampling->uses = FP_NEW_ARRAY(catalogue->arena, uint8_t, lines);
  uint8_t places[FP_RATE];
  for (unsigned place = 0; place < FP_RATE; place++)
    places[place] = place;
  for (uint64_t group = 0; sampling->uses && group < lines / FP_RATE; group++) {
    uint8_t *members = &sampling->uses[group * FP_RATE];
    unsigned next = group % FP_RATE;
    unsigned drawn = next + (fp_scrambled(group + 1) % (FP_RATE - next));
    uint8_t place = places[drawn];
    places[drawn] = places[next];
    places[next] = place;
    members[place] |= FOR_LINES;
    members[(group & group_mask) * 37 % FP_RATE] |= FOR_SETS;
  }
  return sampling->uses != NULL;
}

static unsigned uses_of(const fp_sampling *sampling, uint64_t address)
{
  return sampling->uses[(address >> sampling->line_shift) & sampling->line_mask];
}

void fp_list_wanted(const fp_sampling *sampling, uint8_t wanted[FP_WANTED_BYTES])
{
  for (uint64_t line = 0; line <= sampling->line_mask; line++) {
    uint64_t first = (line << sampling->line_shift) >> FP_WANTED_SHIFT;
    uint64_t last = (((line + 1) << sampling->line_shift) - 1) >> FP_WANTED_SHIFT;
    for (uint64_t i = first; sampling->uses[line] && i <= last && i - first < FP_WANTED_BYTES; i++)
      wanted[i % FP_WANTED_BYTES] = 1;
  }
}

fp_sampling *fp_sampling_new(fp_catalogue *catalogue, const fp_cache levels[FP_MAX_CACHES])
{
  fp_sampling *sampling = FP_NEW(catalogue->arena, fp_sampling);
  if (!sampling)
    return NULL;
  const fp_cache none[FP_MAX_CACHES] = {0};
  fp_cache parts[FP_MAX_CACHES] = {0};
  uint64_t group_mask = FP_RATE - 1;
  for (unsigned i = 0; i < FP_MAX_CACHES; i++) {
    if (!is_large(&levels[i]) || fp_cache_sets(&levels[i]) % FEWEST_SETS)
      continue;
    parts[i] = levels[i];
    parts[i].bytes /= FP_RATE;
    int64_t groups = fp_cache_sets(&parts[i]);
    group_mask &= (groups & -groups) - 1;
  }
  return choose_lines(sampling, catalogue, group_mask) &&
                 fp_contention_start(&sampling->contention, catalogue) &&
                 fp_meter_start(&sampling->lines, catalogue, none, FP_BY_STACK, FP_RATE_BITS) &&
                 fp_meter_start(&sampling->sets, catalogue, parts, FP_SETS_ONLY, FP_RATE_BITS)
             ? sampling
             : NULL;
}

size_t fp_sample_lines(fp_sampling *sampling, const fp_record *records, size_t count,
                       fp_actor actor, uint64_t time)
{
  fp_record of_lines[FP_BATCH + 1];
  fp_record of_sets[FP_BATCH + 1];
  size_t line_count = 0;
  size_t set_count = 0;
  size_t done = 0;
  size_t entry_count = sampling->lines.catalogue->entries.count;
  for (; done < count && records[done].id < entry_count; done++) {
    fp_prefetch_records(&records[done]);
    of_lines[line_count] = of_sets[set_count] = records[done];
    unsigned uses = uses_of(sampling, records[done].address);
    line_count += uses & FOR_LINES;
    set_count += uses / FOR_SETS;
  }
  if (sampling->has_threads)
    fp_note_sampled_uses(&sampling->contention, of_lines, line_count, actor);
  fp_meter_feed(&sampling->sets, of_sets, set_count, actor, FP_RATE);
  line_count = fp_meter_feed(&sampling->lines, of_lines, line_count, actor, FP_RATE);
  /* Only times far longer than a batch are used. */
  const fp_line_access *accesses = fp_last_accesses(&sampling->lines, line_count);
  for (size_t i = 0; i < line_count; i++) {
    uint64_t *last = &fp_extras_of(accesses[i].state)->last_in_run;
    if (*last != time)
      fp_add_gap(*last ? sampling->times.reuses : sampling->times.firsts, time - *last, FP_RATE);
    *last = time;
  }
  return done;
}

bool fp_is_level_sampled(const fp_sampling *sampling, const fp_cache *level, unsigned index)
{
  return !is_large(level) || sampling->sets.levels[index].bytes;
}

static int64_t scaled(int64_t count, double scale)
{
  return llround((double)count * scale);
}

static int64_t take(int64_t wanted, int64_t *left)
{
  int64_t taken = wanted < *left ? wanted : *left;
  *left -= taken;
  return taken;
}

/* The histograms among which some accesses are divided, and those that have no distance. */
typedef struct {
  int64_t *firsts, *histograms[3];
} division;

/* The bursts know how many accesses are long, and the lines how long. Where they disagree, it is
 * over the shortest of those. */
static void join(division estimate, division lines, double scale)
{
  unsigned first_long = fp_bin_of(FP_BURST_LINES, FP_COARSE_BITS) + 1;
  int64_t longer = scaled(*estimate.firsts, scale);
  for (int64_t **h = estimate.histograms; h < estimate.histograms + 3 && *h; h++)
    for (unsigned bin = 0; bin < FP_DISTANCE_BINS; bin++) {
      (*h)[bin] = scaled((*h)[bin], scale);
      longer += bin < first_long ? 0 : (*h)[bin];
    }
  *estimate.firsts = take(*lines.firsts, &longer);
  for (unsigned bin = FP_DISTANCE_BINS; bin-- > first_long;)
    for (unsigned h = 0; h < 3 && estimate.histograms[h]; h++)
      estimate.histograms[h][bin] = take(lines.histograms[h][bin], &longer);
  estimate.histograms[0][first_long] += longer;
}

static division accesses_of(fp_cell_tally *tally)
{
  return (division){&tally->first_touches,
                    {tally->distances, tally->truly_shared, tally->falsely_shared}};
}

static division writes_of(fp_cell_tally *tally)
{
  return (division){&tally->first_writes, {tally->write_distances}};
}

/* A few lines can make all the writes that follow invalidations, so the sampled lines only add
 * those that the bursts took for long. */
static void join_writes(fp_cell_tally *estimate, fp_cell_tally *lines, double scale)
{
  int64_t in_bursts = scaled(estimate->rewrites, scale);
  estimate->first_writes -= estimate->rewrites;
  lines->first_writes -= take(in_bursts, &lines->rewrites);
  join(writes_of(estimate), writes_of(lines), scale);
  estimate->rewrites = in_bursts + take(estimate->first_writes, &lines->rewrites);
  estimate->first_writes += in_bursts;
}

static fp_level_counts level_from_distances(const fp_cell_tally *estimate, int64_t lines)
{
  fp_level_counts counts = {.full_misses = fp_accesses_beyond(estimate, lines),
                            .write_backs = estimate->first_writes};
  unsigned last_held = fp_bin_of(lines, FP_COARSE_BITS);
  for (unsigned bin = 0; bin < FP_DISTANCE_BINS; bin++) {
    if (bin > last_held) {
      counts.write_backs += estimate->write_distances[bin];
    } else {
      counts.truly_shared += estimate->truly_shared[bin];
      counts.falsely_shared += estimate->falsely_shared[bin];
    }
  }
  counts.misses = counts.full_misses + counts.truly_shared + counts.falsely_shared;
  return counts;
}

static int64_t evictions(fp_level_counts counts)
{
  return counts.misses - counts.truly_shared - counts.falsely_shared;
}

/* A long stride uses few sets, of which the sample has too many or none. The margin allows for the
 * census, which looks at one access in about FP_CENSUS_STEP. */
static bool has_fair_share(const fp_cell_tally *sets, int64_t accesses)
{
  const double most_unfair = 0.03, deviations = 3;
  return (double)llabs(fp_accesses_beyond(sets, 0) - accesses) <=
         (most_unfair * (double)accesses) + (deviations * sqrt((double)accesses * FP_CENSUS_STEP));
}

/* Bursts see every set, and the conflicts between accesses that are close in time. What they know
 * of capacity is less than "counts" does. */
static fp_level_counts sets_from_bursts(fp_level_counts counts, fp_level_counts bursts,
                                        double scale)
{
  int64_t seen = scaled(evictions(bursts), scale);
  int64_t conflicts = seen - scaled(bursts.full_misses, scale);
  int64_t room = seen - counts.full_misses;
  conflicts = conflicts > 0 && room > 0 ? take(conflicts, &room) : 0;
  double dirty = conflicts ? (double)bursts.write_backs / (double)bursts.misses : 0;
  return (fp_level_counts){.misses = counts.full_misses + conflicts,
                           .write_backs = counts.write_backs + scaled(conflicts, dirty)};
}

/* A few lines can make all the invalidations, so those are not left to the sampled sets. */
static void add_conflicts(fp_level_counts *counts, fp_level_counts sets, int64_t accesses)
{
  counts->misses += evictions(sets) - counts->full_misses;
  counts->misses = counts->misses < accesses ? counts->misses : accesses;
  counts->write_backs = sets.write_backs < accesses ? sets.write_backs : accesses;
}

void fp_estimate_cell(fp_cell_tally *estimate, const fp_cell_tally *bursts, double scale,
                      const fp_cell_tally *lines, const fp_cell_tally *sets,
                      const fp_cache levels[FP_MAX_CACHES])
{
  fp_cell_tally long_ones = *lines;
  *estimate = bursts ? *bursts : *lines;
  if (bursts) {
    join(accesses_of(estimate), accesses_of(&long_ones), scale);
    join_writes(estimate, &long_ones, scale);
  }
  int64_t accesses = fp_accesses_beyond(estimate, 0);
  bool trusts_sets = !bursts || has_fair_share(sets, accesses);
  for (unsigned i = 0; i < FP_MAX_CACHES; i++) {
    fp_level_counts *counts = &estimate->levels[i];
    if (levels[i].bytes && (!bursts || is_large(&levels[i]))) {
      *counts = level_from_distances(estimate, fp_cache_lines(&levels[i]));
      fp_level_counts of_sets = sets->levels[i];
      take(sets->rewrites, &of_sets.write_backs);
      of_sets.write_backs += estimate->rewrites;
      if (is_large(&levels[i]))
        add_conflicts(counts,
                      trusts_sets ? of_sets : sets_from_bursts(*counts, bursts->levels[i], scale),
                      accesses);
      continue;
    }
    int64_t others = evictions(*counts);
    *counts = (fp_level_counts){
        0, scaled(counts->full_misses, scale), scaled(counts->write_backs, scale),
        scaled(counts->truly_shared, scale), scaled(counts->falsely_shared, scale)};
    counts->misses = scaled(others, scale) + counts->truly_shared + counts->falsely_shared;
  }
}
