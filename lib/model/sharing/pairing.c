#include "model/sharing/pairing.h"

#include <math.h>
#include <stdlib.h>

static fp_pairing pair_up(const fp_tenant *tenants, size_t a, size_t b, double mean_rate)
{
  fp_pairing pair = {.programs = {a, b}};
  const fp_tenant *group[] = {&tenants[a], &tenants[b]};
  fp_predict_corun(group, 2, pair.results);
  for (int i = 0; i < 2; i++) {
    double weight = group[i]->workload->rate / (2 * mean_rate);
    pair.harm.value += weight * (pair.results[i].together.value - pair.results[i].alone.value);
    pair.harm.error += weight * pair.results[i].together.error;
  }
  return pair;
}

/* The pairs are listed by their later program, then by the earlier. */
static fp_pairing *pair_of(fp_pairing_list pairs, size_t earlier, size_t later)
{
  return &pairs.items[(later * (later - 1) / 2) + earlier];
}

/* For each set of programs, find the best partner of its first. In a set of odd size the first may
 * be its own, and run alone. */
static void choose_pairs(fp_pairing_list pairs, size_t count, fp_arena *arena)
{
  uint32_t all = (1U << count) - 1;
  double *least = FP_NEW_ARRAY(arena, double, all + 1);
  uint8_t *partners = FP_NEW_ARRAY(arena, uint8_t, all + 1);
  if (!least || !partners)
    return;
  for (uint32_t set = 1; set <= all; set++) {
    unsigned first = __builtin_ctz(set);
    uint32_t rest = set & (set - 1);
    least[set] = __builtin_parity(set) ? least[rest] : INFINITY;
    partners[set] = first;
    for (uint32_t left = rest; left; left &= left - 1) {
      unsigned other = __builtin_ctz(left);
      double harm = pair_of(pairs, first, other)->harm.value + least[rest & ~(1U << other)];
      partners[set] = harm < least[set] ? other : partners[set];
      least[set] = fmin(least[set], harm);
    }
  }
  for (uint32_t set = all; set; set &= (set - 1) & ~(1U << partners[set]))
    if (partners[set] != __builtin_ctz(set))
      pair_of(pairs, __builtin_ctz(set), partners[set])->is_chosen = true;
}

static int compare_harm(const void *first, const void *second)
{
  const fp_pairing *a = first;
  const fp_pairing *b = second;
  if (a->harm.value != b->harm.value)
    return a->harm.value < b->harm.value ? -1 : 1;
  int later = a->programs[0] == b->programs[0];
  return (int)a->programs[later] - (int)b->programs[later];
}

fp_pairing_list fp_rank_pairings(const fp_tenant *tenants, size_t count, fp_arena *arena)
{
  fp_pairing_list pairs = {0};
  double mean_rate = 0;
  for (size_t i = 0; i < count; i++)
    mean_rate += tenants[i].workload->rate / (double)count;
  for (size_t later = 1; later < count; later++)
    for (size_t earlier = 0; earlier < later; earlier++)
      FP_PUSH(arena, pairs, pair_up(tenants, earlier, later, mean_rate));
  if (!pairs.count || arena->failed)
    return pairs;
  if (count <= FP_MAX_MATCHED)
    choose_pairs(pairs, count, arena);
  qsort(pairs.items, pairs.count, sizeof *pairs.items, compare_harm);
  return pairs;
}
