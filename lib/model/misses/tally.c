#include "model/misses/tally.h"

#include <math.h>

enum { TOO_LATE_TO_SPLIT = 512 }; /* rounds, which would be lost */
enum { FEW_WAYS = 4, MANY_WAYS = 32, CORNERS = 4, REACH_PROBES = 6 };
/* The most conflicts that a sample is feared to have passed over. */
enum { RARE_WITH_FEW_WAYS = 6, RARE_WITH_MANY_WAYS = 4 };
enum { TIMED = 128 }; /* the first observations, whose verdicts have times */

static double hashed(uint64_t a, uint64_t b, uint64_t c)
{
  uint64_t x =
      (a * 0x9e3779b97f4a7c15U) + (b * 0xc2b2ae3d27d4eb4fU) + (c * 0x165667b19e3779f9U) + 1;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return (double)((x ^ (x >> 31)) >> 11) * 0x1p-53;
}

/* The steps of Kronecker sequences, by dimension. Each was searched for the least error, given
 * those before it and the phases, over 8 to 1,000 points (component by component, with product
 * weights). */
static double step_of(unsigned dimension)
{
  static const double steps[] = {
      0.4132685, 0.3146330, 0.4649937, 0.2838143, 0.0846926, 0.3511920, 0.1941656, 0.4417503,
  };
  return dimension < FP_LENGTH(steps) ? steps[dimension] : hashed(dimension, 0, 0);
}

fp_tally fp_tally_new(const fp_stratum *stratum, uint64_t seed)
{
  fp_tally tally = {.stratum = stratum, .seed = seed, .volume = 1};
  for (size_t d = 0; d < FP_LENGTH(tally.width); d++)
    tally.width[d] = 1;
  return tally;
}

static fp_draw draw_for(const fp_tally *t, unsigned sequence, int64_t round)
{
  uint64_t stream = (t->seed * FP_SEQUENCES) + sequence;
  unsigned even = fp_stratum_draws(t->stratum);
  fp_draw draw = {.phase = (unsigned)round + (unsigned)(64 * hashed(stream, FP_MAX_DRAWS, 0))};
  for (unsigned d = 0; d < even; d++) {
    double value = hashed(stream, d, 0) + ((double)round * step_of(d));
    /* Folding makes sums that grow along a loop converge faster. */
    value = fabs((2 * (value - (double)(int64_t)value)) - 1) * (1 - 0x1p-40);
    draw.values[d] = t->low[d] + (t->width[d] * value);
  }
  for (unsigned d = even; d + 1 < even + t->stratum->rank; d++)
    draw.values[d] = hashed(stream, d, round);
  return draw;
}

static void observe(fp_tally *t, const fp_judge *judge, const fp_observation *seen, fp_arena *arena)
{
  unsigned sequence = seen->sequence;
  const fp_verdict *verdict = &seen->verdict;
  t->size += verdict->weight;
  t->shortest = t->observations.count ? fmin(t->shortest, verdict->distance) : verdict->distance;
  t->longest = fmax(t->longest, verdict->distance);
  for (unsigned c = 0; c < judge->count; c++) {
    t->sums[FP_MISSES][c][sequence] += verdict->misses >> c & 1 ? verdict->weight : 0;
    t->sums[FP_WRITE_BACKS][c][sequence] += verdict->write_backs >> c & 1 ? verdict->weight : 0;
  }
  FP_PUSH(arena, t->observations, *seen);
}

/* Triangular nests are widest in a corner, so the first probes go there. */
static void find_reach(fp_tally *t, fp_judge *judge)
{
  if (t->reach.lines > 0 || t->potential == 0)
    return;
  for (int probe = 0; probe < REACH_PROBES; probe++) {
    fp_draw draw = draw_for(t, 0, probe);
    for (unsigned d = 0; probe < CORNERS && d < t->stratum->loop->level; d++)
      draw.values[d] = t->low[d] + (t->width[d] * ((d ? probe / 2 : probe % 2) ? 0.98 : 0.02));
    fp_reach reach = fp_stratum_reach(judge, t->stratum, &draw);
    t->reach.lines = fmax(t->reach.lines, reach.lines);
    t->reach.overflows |= reach.overflows;
  }
}

/* A near miss counts a little: it shows where to look for misses that no sample has met. */
static double importance(const fp_verdict *verdict, const fp_judge *judge, const double *tolerances)
{
  double sum = 0;
  for (unsigned c = 0; c < judge->count; c++) {
    double nearness = fmin(1, verdict->distance / fp_cache_lines(judge->caches[c]));
    nearness *= nearness * nearness;
    sum += (verdict->misses >> c & 1 ? 1 : 0.25 * nearness * nearness) / tolerances[c];
  }
  return sum * verdict->weight;
}

static int half_of(const fp_tally *t, const fp_observation *seen, unsigned d)
{
  return seen->draws[d] >= t->low[d] + (t->width[d] / 2);
}

/* With samples shared out ideally, the error goes with the sum of the halves' root mean squares.
 * Return that as a part of the whole's.
 *
 * A few misses always seem to crowd somewhere. Splitting for them would throw away just the samples
 * that met a miss, until none had, so each half is credited with some that it might have met. */
static double error_if_split(const fp_tally *t, const double *importances, unsigned d)
{
  double squares[2] = {0, 0};
  double fourths = 0;
  for (size_t i = 0; i < t->observations.count; i++) {
    double square = importances[i] * importances[i];
    squares[half_of(t, &t->observations.items[i], d)] += square;
    fourths += square * square;
  }
  double whole = squares[0] + squares[1];
  if (whole == 0)
    return 1;
  double credit = fourths / whole;
  return (sqrt(squares[0] + credit) + sqrt(squares[1] + credit)) / sqrt(2 * (whole + 2 * credit));
}

static fp_tally one_half(const fp_tally *whole, unsigned d, int half)
{
  fp_tally part = {.stratum = whole->stratum,
                   .seed = (uint64_t)(0x1p52 * hashed(whole->seed, d, half)),
                   .volume = whole->volume / 2};
  for (unsigned other = 0; other < FP_LENGTH(part.low); other++) {
    part.width[other] = whole->width[other] / (other == d ? 2 : 1);
    part.low[other] = whole->low[other] + (other == d ? half * part.width[d] : 0);
  }
  return part;
}

bool fp_tally_split(fp_tally *tally, const fp_judge *judge, const double *tolerances,
                    fp_tally *other)
{
  const double worthwhile = 0.82;
  if (tally->stratum->kind == FP_FIRST_TOUCHES || tally->volume < 0x1p-10 ||
      tally->rounds > TOO_LATE_TO_SPLIT)
    return false;
  fp_arena scratch = {0};
  double *importances = FP_NEW_ARRAY(&scratch, double, tally->observations.count);
  for (size_t i = 0; importances && i < tally->observations.count; i++)
    importances[i] = importance(&tally->observations.items[i].verdict, judge, tolerances);
  unsigned best = 0;
  double best_error = 1;
  for (unsigned d = 0; importances && d < fp_stratum_draws(tally->stratum); d++) {
    double error = error_if_split(tally, importances, d);
    best = error < best_error ? d : best;
    best_error = fmin(error, best_error);
  }
  fp_arena_clear(&scratch);
  if (best_error > worthwhile)
    return false;
  *other = one_half(tally, best, 1);
  *tally = one_half(tally, best, 0);
  return true;
}

double fp_tally_scale(const fp_tally *tally)
{
  return tally->volume / (double)(tally->rounds * FP_SEQUENCES);
}

static double mean_of(const fp_tally *tally, fp_quantity quantity, unsigned cache)
{
  double sum = 0;
  for (unsigned sequence = 0; sequence < FP_SEQUENCES; sequence++)
    sum += tally->sums[quantity][cache][sequence];
  return sum * fp_tally_scale(tally);
}

/* Could one of these reuses miss, whether or not one was seen to? */
static bool may_miss(const fp_tally *t, const fp_judge *judge, unsigned c)
{
  const fp_cache *cache = judge->caches[c];
  double margin = t->longest > 1.2 * t->shortest ? 1.3 : 1;
  if (cache->ways * cache->line < cache->bytes && t->reach.overflows >> c & 1)
    margin *= 4;
  return !(judge->never_evict >> c & 1) &&
         margin * fmax(t->reach.lines, t->longest) > fp_cache_lines(cache);
}

/* The chance of a conflict if lines fell into sets at random (Hill and Smith), as a Poisson tail.
 * In loops they move in step: where one array meets the line's set, another often does too. That
 * decides in a cache of few ways, so there the lines are taken to come in pairs. */
static double conflict_chance(const fp_tally *t, const fp_judge *judge, unsigned c)
{
  const fp_cache *cache = judge->caches[c];
  double ways = (double)cache->ways;
  double others = fmax(t->reach.lines, t->longest) - 1;
  if (judge->never_evict >> c & 1 || ways == fp_cache_lines(cache) || others < ways ||
      !(t->reach.overflows >> c & 1))
    return 0;
  double chance = 1;
  int64_t needed = cache->ways <= FEW_WAYS ? (cache->ways + 1) / 2 : cache->ways;
  for (int64_t way = 1; way <= needed && way <= MANY_WAYS; way++)
    chance *= others * ways / fp_cache_lines(cache) / (double)way;
  return fmin(1, chance);
}

/* Conflicts can be too rare for the spread between sequences to show. Return the variance that they
 * add, in samples. It hardly depends on how many were met: if those strata that met none were left
 * with few samples, the sum would come out too low. */
static double rare_conflicts(const fp_tally *t, const fp_judge *judge, fp_quantity quantity,
                             unsigned c)
{
  double samples = (double)(t->rounds * FP_SEQUENCES);
  double expected = samples * conflict_chance(t, judge, c);
  if (quantity == FP_WRITE_BACKS && !t->stratum->is_written)
    return 0;
  if (judge->caches[c]->ways <= FEW_WAYS)
    return fmin(RARE_WITH_FEW_WAYS, 2 * expected);
  if (quantity == FP_WRITE_BACKS ||
      t->means[quantity][c] * samples >= 8 * t->size * fp_tally_scale(t))
    return 0;
  return fmin(RARE_WITH_MANY_WAYS, expected * expected);
}

static double spread_of(const fp_tally *tally, fp_quantity quantity, unsigned cache)
{
  double scale = fp_tally_scale(tally);
  double squares = 0;
  for (unsigned sequence = 0; sequence < FP_SEQUENCES; sequence++) {
    double gap = (tally->sums[quantity][cache][sequence] * scale * FP_SEQUENCES) -
                 tally->means[quantity][cache];
    squares += gap * gap;
  }
  return squares / (FP_SEQUENCES * (FP_SEQUENCES - 1));
}

static double variance_of(const fp_tally *tally, const fp_judge *judge, fp_quantity quantity,
                          unsigned cache)
{
  if (tally->stratum->kind == FP_FIRST_TOUCHES && quantity == FP_MISSES)
    return 0;
  double scale = fp_tally_scale(tally);
  /* Samples that all agree may still have passed over a part about as large as one of them. While
   * many cuts are untried, one of those may also share far more lines than the others. */
  double samples = (double)(tally->rounds * FP_SEQUENCES);
  double doubtful = tally->means[quantity][cache];
  if (quantity == FP_MISSES && may_miss(tally, judge, cache))
    doubtful =
        scale * fmax(tally->size, 3 * tally->cuts * scale > samples ? tally->potential / 4 : 0);
  double unseen = 0.5 * doubtful / samples;
  double one_sample = tally->size * scale / samples;
  if (tally->stratum->kind != FP_FIRST_TOUCHES)
    unseen = fmax(unseen, one_sample * sqrt(rare_conflicts(tally, judge, quantity, cache)));
  return tally->spreads[quantity][cache] + (unseen * unseen);
}

static void take_round(fp_tally *t, fp_judge *judge, fp_arena *arena)
{
  judge->skips_times = !judge->study && t->observations.count >= TIMED;
  for (unsigned sequence = 0; sequence < FP_SEQUENCES; sequence++) {
    fp_draw draw = draw_for(t, sequence, t->rounds);
    fp_outcome outcome = fp_stratum_sample(judge, t->stratum, &draw);
    fp_observation seen = {outcome.verdict, {0}, sequence};
    t->cuts += outcome.cuts;
    t->potential += outcome.potential;
    for (unsigned d = 0; d < fp_stratum_draws(t->stratum); d++)
      seen.draws[d] = (float)draw.values[d];
    if (seen.verdict.weight > 0)
      observe(t, judge, &seen, arena);
  }
  t->rounds++;
}

void fp_tally_extend(fp_tally *tally, fp_judge *judge, int64_t rounds, fp_arena *arena)
{
  int64_t start = judge->memory->work;
  for (int64_t round = 0; round < rounds; round++)
    take_round(tally, judge, arena);
  tally->work += judge->memory->work - start;
  find_reach(tally, judge);
  /* So few sequences often agree by luck, and sampling would stop just then. The spread is believed
   * to shrink no faster than the best sequences' does. */
  double old_share = (double)(tally->rounds - rounds) / (double)tally->rounds;
  for (unsigned c = 0; c < judge->count; c++)
    for (int q = 0; q < FP_QUANTITIES; q++) {
      tally->means[q][c] = mean_of(tally, q, c);
      tally->spreads[q][c] =
          fmax(spread_of(tally, q, c), tally->spreads[q][c] * old_share * old_share);
      tally->variances[q][c] = variance_of(tally, judge, q, c);
    }
}
