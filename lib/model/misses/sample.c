/* After a first look at every stratum, samples go wherever they reduce the error most for their
 * cost. */
#include "model/misses/sample.h"

#include "model/misses/tally.h"

#include <math.h>

/* In rounds. Multiples of the second keep a stratum's phases balanced. */
enum { FIRST_LOOK = 2, SECOND_LOOK = 8, FIRST_TOUCH_LOOK = 32, BEFORE_SPLITTING = 16 };

/* The relative standard deviations at which sampling stops. */
static const double miss_goal = 0.00105;
static const double set_miss_goal = 0.0041; /* with sets, where neighbours differ more */
static const double write_back_goal = 0.006;

typedef struct {
  fp_judge *judge;
  fp_arena *arena;
  FP_LIST(fp_tally) tallies;
} sampler;

typedef struct {
  double variances[FP_QUANTITIES][FP_MAX_CACHES];
  double goals[FP_QUANTITIES][FP_MAX_CACHES]; /* infinite once they are met */
} estimate;

static bool is_live(const fp_tally *t)
{
  return t->observations.count || t->potential > 0;
}

static estimate estimate_all(const sampler *s, double slack)
{
  estimate e = {0};
  for (unsigned c = 0; c < s->judge->count; c++) {
    double totals[FP_QUANTITIES] = {0};
    double variances[FP_QUANTITIES] = {0};
    for (size_t i = 0; i < s->tallies.count; i++)
      for (int q = 0; q < FP_QUANTITIES && is_live(&s->tallies.items[i]); q++) {
        totals[q] += s->tallies.items[i].means[q][c];
        variances[q] += s->tallies.items[i].variances[q][c];
      }

    /* Write-backs matter as a part of the traffic, so few of them need not be known closely. */
    const fp_cache *cache = s->judge->caches[c];
    double goals[] = {(cache->ways * cache->line < cache->bytes ? set_miss_goal : miss_goal) *
                          totals[FP_MISSES],
                      write_back_goal * fmax(totals[FP_WRITE_BACKS], 0.1 * totals[FP_MISSES])};
    for (int q = 0; q < FP_QUANTITIES; q++) {
      bool is_met = s->judge->never_evict >> c & 1 || sqrt(variances[q]) <= slack * goals[q];
      e.variances[q][c] = variances[q];
      e.goals[q][c] = is_met ? INFINITY : goals[q];
    }
  }
  return e;
}

/* The tally's part in the deviations, each measured in its goal, for each unit of work spent on it.
 */
static double gain_of(const sampler *s, const fp_tally *t, const estimate *e)
{
  double excess = 0;
  for (unsigned c = 0; is_live(t) && c < s->judge->count; c++)
    for (int q = 0; q < FP_QUANTITIES; q++)
      if (isfinite(e->goals[q][c]))
        excess += t->variances[q][c] / (e->goals[q][c] * sqrt(e->variances[q][c]));
  return excess / (double)(t->work + 1);
}

static int64_t more_rounds(const fp_tally *t)
{
  return (SECOND_LOOK * (1 + (t->rounds / SECOND_LOOK / 3))) - (t->rounds % SECOND_LOOK);
}

/* Return false once nothing is left to gain. */
static bool refine(sampler *s, double slack, int64_t work_left)
{
  estimate e = estimate_all(s, slack);
  fp_tally *best = NULL;
  double best_gain = 0;
  for (size_t i = 0; i < s->tallies.count; i++) {
    fp_tally *t = &s->tallies.items[i];
    double gain = t->work / 3 < work_left ? gain_of(s, t, &e) : 0;
    if (gain > best_gain) {
      best = t;
      best_gain = gain;
    }
  }
  s->judge->memory->work += (int64_t)s->tallies.count;
  if (!best)
    return false;
  fp_tally other;
  int64_t rounds = SECOND_LOOK * (best->rounds / SECOND_LOOK / 2);
  if (best->rounds < BEFORE_SPLITTING || 2 * best->work > work_left ||
      !fp_tally_split(best, s->judge, e.goals[FP_MISSES], &other)) {
    fp_tally_extend(best, s->judge, more_rounds(best), s->arena);
    return true;
  }
  fp_tally_extend(best, s->judge, rounds, s->arena);
  fp_tally_extend(&other, s->judge, rounds, s->arena);
  return FP_PUSH(s->arena, s->tallies, other);
}

static fp_sample collect(const sampler *s, const double *family_lines)
{
  fp_sample sample = {0};
  for (size_t i = 0; i < s->tallies.count; i++)
    sample.verdicts.capacity += s->tallies.items[i].observations.count;
  sample.verdicts.items = FP_NEW_ARRAY(s->arena, fp_verdict, sample.verdicts.capacity);
  for (size_t i = 0; sample.verdicts.items && i < s->tallies.count; i++) {
    const fp_tally *t = &s->tallies.items[i];
    double size =
        t->stratum->kind == FP_FIRST_TOUCHES ? family_lines[i] : t->size * fp_tally_scale(t);
    double timed = 0;
    for (size_t v = 0; v < t->observations.count && t->observations.items[v].verdict.time > 0; v++)
      timed += t->observations.items[v].verdict.weight;
    for (size_t v = 0; v < t->observations.count; v++) {
      fp_verdict verdict = t->observations.items[v].verdict;
      verdict.time_weight = verdict.time > 0 ? verdict.weight * size / timed : 0;
      verdict.weight *= size / t->size;
      sample.verdicts.items[sample.verdicts.count++] = verdict;
    }
  }
  estimate e = estimate_all(s, 1);
  for (unsigned c = 0; c < s->judge->count; c++) {
    sample.miss_deviations[c] = sqrt(e.variances[FP_MISSES][c]);
    sample.write_back_deviations[c] = sqrt(e.variances[FP_WRITE_BACKS][c]);
  }
  return sample;
}

/* This finds the strata that only seemed empty, and firms up the histogram, where that is cheap. */
static void look_again(const sampler *s, int64_t work)
{
  for (size_t i = 0; i < s->tallies.count; i++) {
    fp_tally *t = &s->tallies.items[i];
    bool is_first_touch = t->stratum->kind == FP_FIRST_TOUCHES;
    int64_t rounds = is_first_touch ? FIRST_TOUCH_LOOK : SECOND_LOOK;
    if (t->work * (rounds / FIRST_LOOK) < work / (is_first_touch ? 16 : (int64_t)s->tallies.count))
      fp_tally_extend(t, s->judge, rounds - FIRST_LOOK, s->arena);
  }
}

fp_sample fp_sample_strata(fp_judge *judge, const fp_stratum_list *strata,
                           const double *family_lines, int64_t work, fp_arena *arena)
{
  sampler s = {judge, arena, {0}};
  const int64_t *spent = &judge->memory->work;

  for (size_t i = 0;
       i < strata->count && FP_PUSH(arena, s.tallies, fp_tally_new(&strata->items[i], i)); i++)
    fp_tally_extend(&s.tallies.items[i], judge, FIRST_LOOK, arena);
  look_again(&s, work / 4);
  /* The goals get a quarter of the work. The rest is for estimates that are still far from them. */
  int64_t start = *spent;
  while (!arena->failed && refine(&s, 1, start + (work / 4) - *spent))
    ;
  while (!arena->failed && refine(&s, 2.2, start + work - *spent))
    ;
  return collect(&s, family_lines);
}
