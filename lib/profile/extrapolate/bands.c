/* Ding and Zhong match the same quantile of every run. That fails when a kind of reuse is a
 * shrinking share of the accesses, such as one a row, and those are often the misses. So spectra
 * are first cut into bands, each with a count of its own, and quantiles are matched within a band.
 *
 * A candidate cut follows a distance c * size^p through the runs. The cuts chosen are the shortest
 * path through the candidates, where a band costs the roughness of its count and of its quantiles'
 * distances. That is weighted by the band's extent in the logarithm of the rank, which is the
 * relative error that it could cause in a number of misses. */
#include "profile/extrapolate/bands.h"

#include <math.h>
#include <stdlib.h>

static const double cut_powers[] = {0, 1. / 3, 0.5, 2. / 3, 1};
static const double band_cost = 0.003; /* keeps noise from being cut up */
static const double worst_roughness = 1;
/* Reuses on the two sides of a gap are of different kinds, even if their shares hardly change. At a
 * gap, distances jump by "gap_ratio" in every run, within "gap_margin" of a rank. */
static const double gap_cost = 0.15, gap_ratio = 1.5, gap_margin = 0.03;
enum { FEWEST_QUANTILES = 3, MOST_QUANTILES = 24 };

typedef struct node {
  fp_cut cut;
  double height; /* the mean logarithm of its ranks */
  double cost;
  const struct node *previous;
} node;

typedef struct {
  const fp_size_axis *axis;
  const fp_spectrum *spectra;
  double totals[FP_MAX_RUNS];
  double floors[FP_MAX_RUNS]; /* added to ranks, so that a few stray reuses weigh little */
  FP_LIST(node) nodes;
  FP_LIST(double) gaps; /* their heights */
  fp_arena arena;
} search;

void fp_band_distances(const fp_size_axis *axis, const fp_spectrum *spectra, const fp_cut *from,
                       const fp_cut *to, double share, double *distances)
{
  for (unsigned k = 0; k < axis->count; k++) {
    double rank = from->ranks[k] + share * (to->ranks[k] - from->ranks[k]);
    distances[k] = fp_spectrum_distance(&spectra[k], rank) + 0.5;
  }
}

static void add_node(search *s, double distance, double power)
{
  node added = {.cost = INFINITY};
  const fp_size_axis *axis = s->axis;
  for (unsigned k = 0; k < axis->count; k++) {
    double there = distance * exp(power * (axis->sizes[k] - axis->sizes[fp_last_run(axis->count)]));
    added.cut.ranks[k] = fp_spectrum_beyond(&s->spectra[k], round(there));
    added.height += log(added.cut.ranks[k] + s->floors[k]) / axis->count;
  }
  FP_PUSH(&s->arena, s->nodes, added);
}

static int compare_heights(const void *left, const void *right)
{
  const node *a = left, *b = right;
  return (a->height > b->height) - (a->height < b->height);
}

/* List the distinct candidates, from the longest distances to the shortest. */
static void list_nodes(search *s)
{
  const fp_spectrum *largest = &s->spectra[fp_last_run(s->axis->count)];
  double longest = largest->pieces.items[largest->pieces.count - 1].high;
  add_node(s, 0, 0);
  add_node(s, INFINITY, 0);
  for (int64_t distance = 1; (double)distance < longest; distance += 1 + distance / 5)
    for (unsigned i = 0; i < FP_LENGTH(cut_powers); i++)
      add_node(s, (double)distance, cut_powers[i]);
  if (s->arena.failed)
    return;
  qsort(s->nodes.items, s->nodes.count, sizeof(node), compare_heights);
  size_t kept = 1;
  for (size_t i = 1; i < s->nodes.count; i++)
    if (s->nodes.items[i].height > s->nodes.items[kept - 1].height)
      s->nodes.items[kept++] = s->nodes.items[i];
  s->nodes.count = kept;
}

static bool is_at_gap(const search *s, const node *n)
{
  for (unsigned k = 0; k < s->axis->count; k++) {
    double rank = n->cut.ranks[k], margin = gap_margin * (rank + s->floors[k]);
    if (fp_spectrum_distance(&s->spectra[k], rank - margin) + 4 <
        gap_ratio * (fp_spectrum_distance(&s->spectra[k], rank + margin) + 4))
      return false;
  }
  return true;
}

static void list_gaps(search *s)
{
  for (const node *n = s->nodes.items; n < s->nodes.items + s->nodes.count; n++)
    if ((!s->gaps.count || n->height > s->gaps.items[s->gaps.count - 1] + 2 * gap_margin) &&
        is_at_gap(s, n))
      FP_PUSH(&s->arena, s->gaps, n->height);
}

/* Return the cost of a band, or anything from "limit" up if it is that high. */
static double cost_of(const search *s, const node *from, const node *to, double limit)
{
  const fp_size_axis *axis = s->axis;
  double values[FP_MAX_RUNS] = {0};
  for (unsigned k = 0; k < axis->count; k++) {
    values[k] = to->cut.ranks[k] - from->cut.ranks[k];
    if (values[k] <= 1e-9 * to->cut.ranks[k])
      return INFINITY;
  }
  double weight = to->height - from->height;
  double cost = band_cost + weight * fp_growth_roughness(axis, values, FP_GROWING_COUNT);
  /* Only a logarithm makes a band's share grow much, and not for long. */
  unsigned last = fp_last_run(axis->count);
  double gain = log(values[last] / values[0] * s->totals[0] / s->totals[last]);
  cost += weight * fmax(0, gain - 0.5 * (axis->sizes[last] - axis->sizes[0]));
  for (size_t i = 0; i < s->gaps.count; i++)
    if (from->height + gap_margin < s->gaps.items[i] && s->gaps.items[i] < to->height - gap_margin)
      cost += gap_cost;

  double start = from->cut.ranks[last] + s->floors[last], count = values[last];
  double extent = log1p(count / start);
  unsigned quantiles = (unsigned)fmin(FEWEST_QUANTILES + 8 * weight, MOST_QUANTILES);
  for (unsigned i = 0; i < quantiles && cost < limit; i++) {
    double share = start * expm1(extent * (i + 0.5) / quantiles) / count;
    fp_band_distances(axis, s->spectra, &from->cut, &to->cut, share, values);
    /* A line more or less says nothing about a short distance. */
    for (unsigned k = 0; k < axis->count; k++)
      values[k] += 1;
    double roughness = fp_growth_roughness(axis, values, FP_GROWING_DISTANCE);
    cost += weight / quantiles * fmin(roughness, worst_roughness);
  }
  return cost;
}

static void find_shortest_paths(const search *s)
{
  node *nodes = s->nodes.items;
  nodes[0].cost = 0;
  for (size_t to = 1; to < s->nodes.count; to++)
    for (size_t from = to; from--;) {
      double limit = nodes[to].cost - nodes[from].cost;
      if (!(limit > band_cost))
        continue;
      double cost = cost_of(s, &nodes[from], &nodes[to], limit);
      if (cost < limit) {
        nodes[to].cost = nodes[from].cost + cost;
        nodes[to].previous = &nodes[from];
      }
    }
}

fp_cuts fp_find_bands(const fp_size_axis *axis, const fp_spectrum *spectra, fp_arena *arena)
{
  search s = {.axis = axis, .spectra = spectra};
  for (unsigned k = 0; k < axis->count; k++) {
    s.totals[k] = fp_spectrum_beyond(&spectra[k], 0);
    s.floors[k] = 10 + 1e-4 * s.totals[k];
  }
  list_nodes(&s);
  list_gaps(&s);
  fp_cuts cuts = {0};
  if (s.arena.failed) {
    arena->failed = true;
  } else {
    find_shortest_paths(&s);
    for (const node *n = &s.nodes.items[s.nodes.count - 1]; n; n = n->previous)
      FP_PUSH(arena, cuts, n->cut);
  }
  for (size_t i = 0; i < cuts.count / 2; i++) {
    fp_cut swapped = cuts.items[i];
    cuts.items[i] = cuts.items[cuts.count - 1 - i];
    cuts.items[cuts.count - 1 - i] = swapped;
  }
  fp_arena_clear(&s.arena);
  return cuts;
}
