/* Reuses with the same crowds are merged, so that a set of arrays costs one short pass for all
 * splits of the ways. Few arrays are searched exhaustively. Among many, the search climbs from
 * likely sets, moving one array or exchanging two at a time. */
#include "model/sharing/sectors.h"

#include <math.h>
#include <stdlib.h>

/* The search's work is counted in crowds read. */
enum { SEARCH_WORK = 100000000, MAX_SETS = 1 << 14, WORK_PER_SET = 100, SEEN_BITS = 16 };

/* Parts of the misses: closer choices tie, and smaller gains are not worth a pragma. */
static const double tie = 0.001;
static const double least_gain = 0.005;

typedef struct {
  fp_slot_set arrays;
  unsigned ways;
  double misses;
  double nearby; /* the misses with a way more and with a way less: low on a plateau */
} choice;

typedef struct {
  const fp_workload *workload;
  fp_arena arena;
  unsigned ways, most_ways;
  fp_slot_set movable;
  bool is_symmetric; /* every array can move, so a set and its complement are one division */
  FP_LIST(fp_sampled_reuse) reuses;
  int64_t cost; /* of one set */
  FP_LIST(choice) choices;
  uint32_t *seen; /* a hash table of indices into the choices, plus one */
} search;

bool fp_check_divisible(const fp_cache *cache, size_t parts, fp_error *error)
{
  if (fp_cache_sets(cache) == 1 || cache->ways > FP_MAX_STEPS)
    return fp_fail(error, FP_BAD_INPUT,
                   "%s cannot be split: it %s; name another with --level, or describe it with "
                   "--cache",
                   cache->name,
                   fp_cache_sets(cache) == 1 ? "is fully associative" : "has over 64 ways");
  return cache->ways >= (int64_t)parts ||
         fp_fail(error, FP_BAD_INPUT, "%s cannot be split into %zu parts: it has only %d way%s",
                 cache->name, parts, (int)cache->ways, cache->ways == 1 ? "" : "s");
}

static int compare_set_lines(const void *first, const void *second)
{
  const fp_sampled_reuse *a = first;
  const fp_sampled_reuse *b = second;
  if (a->slot != b->slot || a->set_line_count != b->set_line_count)
    return a->slot != b->slot ? a->slot - b->slot : a->set_line_count - b->set_line_count;
  for (unsigned c = 0; c < a->set_line_count; c++) {
    if (a->set_lines[c].slot != b->set_lines[c].slot)
      return a->set_lines[c].slot < b->set_lines[c].slot ? -1 : 1;
    if (a->set_lines[c].lines != b->set_lines[c].lines)
      return a->set_lines[c].lines < b->set_lines[c].lines ? -1 : 1;
  }
  return 0;
}

/* A reuse that is alone in its set hits in every split. */
static void merge_reuses(search *s)
{
  const fp_set_conflicts *conflicts = &s->workload->conflicts;
  for (size_t g = 0; g < conflicts->groups.count; g++)
    for (size_t i = 0; i < conflicts->groups.items[g].reuses.count; i++)
      if (fp_lines_in_set(&conflicts->groups.items[g].reuses.items[i], FP_ALL_SLOTS) > 1)
        FP_PUSH(&s->arena, s->reuses, conflicts->groups.items[g].reuses.items[i]);
  fp_sampled_reuse *all = s->reuses.items;
  size_t kept = 0;
  if (all)
    qsort(all, s->reuses.count, sizeof *all, compare_set_lines);
  s->cost = WORK_PER_SET;
  for (size_t i = 0; all && i < s->reuses.count; i++)
    if (kept && compare_set_lines(&all[kept - 1], &all[i]) == 0) {
      all[kept - 1].weight += all[i].weight;
    } else {
      s->cost += all[i].set_line_count;
      all[kept++] = all[i];
    }
  s->reuses.count = kept;
}

static int size_of(fp_slot_set arrays)
{
  return __builtin_popcountll(arrays);
}

/* Directly, or by giving sector 1 the other arrays. */
static bool can_have(const search *s, unsigned ways)
{
  return ways <= s->most_ways || (s->is_symmetric && s->ways - ways <= s->most_ways);
}

/* Of the ways that tie, take those that are furthest from a cliff. */
static choice best_split(const search *s, fp_slot_set arrays, const double *misses)
{
  double least = INFINITY;
  for (unsigned w = 1; w < s->ways; w++)
    least = can_have(s, w) ? fmin(least, misses[w]) : least;
  choice best = {.nearby = INFINITY};
  for (unsigned w = 1; w < s->ways; w++) {
    double nearby = misses[w > 1 ? w - 1 : w] + misses[w + 1 < s->ways ? w + 1 : w];
    if (can_have(s, w) && misses[w] <= (1 + tie) * least && nearby < best.nearby)
      best = (choice){arrays, w, misses[w], nearby};
  }
  return best;
}

static choice evaluate(const search *s, fp_slot_set arrays)
{
  double needs[2][FP_MAX_STEPS + 2] = {0};
  for (const fp_sampled_reuse *r = s->reuses.items; r < s->reuses.items + s->reuses.count; r++) {
    bool is_second = arrays >> r->slot & 1;
    double lines = fp_lines_in_set(r, is_second ? arrays : ~arrays);
    needs[is_second][lines > s->ways ? s->ways + 1 : (unsigned)lines] += r->weight;
  }
  for (unsigned w = s->ways; w > 0; w--)
    for (int sector = 0; sector < 2; sector++)
      needs[sector][w] += needs[sector][w + 1];
  double misses[FP_MAX_STEPS + 1] = {0};
  double first_touches = fp_first_touches(&s->workload->conflicts);
  for (unsigned w = 1; w < s->ways; w++)
    misses[w] = first_touches + needs[1][w + 1] + needs[0][s->ways - w + 1];
  return best_split(s, arrays, misses);
}

static bool can_afford(const search *s, size_t sets)
{
  return sets <= MAX_SETS && (int64_t)sets * s->cost <= SEARCH_WORK;
}

/* Return the misses of the best split. They are infinite if it is no division, or work has run out.
 */
static double try_set(search *s, fp_slot_set arrays)
{
  fp_slot_set others = s->movable & ~arrays;
  if (s->is_symmetric && (size_of(others) < size_of(arrays) ||
                          (size_of(others) == size_of(arrays) && others < arrays)))
    arrays = others;
  size_t at = (arrays * 0x9e3779b97f4a7c15U) >> (64 - SEEN_BITS);
  for (; s->seen[at]; at = (at + 1) % (1 << SEEN_BITS))
    if (s->choices.items[s->seen[at] - 1].arrays == arrays)
      return s->choices.items[s->seen[at] - 1].misses;
  if (!arrays || !can_afford(s, s->choices.count / 2) || s->choices.count == MAX_SETS ||
      !FP_PUSH(&s->arena, s->choices, evaluate(s, arrays)))
    return INFINITY;
  s->seen[at] = s->choices.count;
  return s->choices.items[s->choices.count - 1].misses;
}

static fp_slot_set lowest(fp_slot_set arrays)
{
  return arrays & -arrays;
}

/* Return the best set that differs in one array, or with "in_two" in two; or else "arrays". */
static fp_slot_set step_from(search *s, fp_slot_set arrays, bool in_two)
{
  fp_slot_set best = arrays;
  double least = try_set(s, arrays);
  for (fp_slot_set first = s->movable; first; first &= first - 1)
    for (fp_slot_set second = in_two ? first & (first - 1) : first; second;
         second = in_two ? second & (second - 1) : 0) {
      fp_slot_set next = arrays ^ (lowest(first) | lowest(second));
      double misses = try_set(s, next);
      best = misses < least ? next : best;
      least = fmin(least, misses);
    }
  return best;
}

static void climb(search *s, fp_slot_set arrays, bool in_two)
{
  for (fp_slot_set before = ~arrays; arrays != before;) {
    before = arrays;
    arrays = step_from(s, before, false);
    if (arrays == before && in_two)
      arrays = step_from(s, before, true);
  }
}

static int compare_choices(const void *first, const void *second)
{
  const choice *a = first;
  const choice *b = second;
  if (a->misses != b->misses)
    return a->misses < b->misses ? -1 : 1;
  if (size_of(a->arrays) != size_of(b->arrays))
    return size_of(a->arrays) - size_of(b->arrays);
  return (a->arrays > b->arrays) - (a->arrays < b->arrays);
}

static fp_slot_set best_so_far(const search *s)
{
  const choice *best = s->choices.items;
  for (size_t i = 1; i < s->choices.count; i++)
    best = compare_choices(&s->choices.items[i], best) < 0 ? &s->choices.items[i] : best;
  return best ? best->arrays : 0;
}

/* Return whether every set was tried. */
static bool search_sets(search *s, fp_slot_set streaming)
{
  int free_arrays = size_of(s->movable) - s->is_symmetric;
  if (free_arrays < SEEN_BITS && can_afford(s, (size_t)1 << (free_arrays > 0 ? free_arrays : 0))) {
    for (fp_slot_set arrays = s->movable; arrays; arrays = (arrays - 1) & s->movable)
      try_set(s, arrays);
    return true;
  }
  climb(s, streaming & s->movable, false);
  climb(s, 0, false);
  climb(s, best_so_far(s), true);
  for (fp_slot_set rest = s->movable; rest; rest &= rest - 1)
    climb(s, lowest(rest), false);
  climb(s, best_so_far(s), true);
  return false;
}

/* Sort the choices, and of those that tie with the best, bring the simplest to the front. */
static void rank_choices(search *s)
{
  choice *all = s->choices.items;
  qsort(all, s->choices.count, sizeof *all, compare_choices);
  size_t best = 0;
  for (size_t i = 1; i < s->choices.count && all[i].misses <= (1 + tie) * all[0].misses; i++)
    best = size_of(all[i].arrays) < size_of(all[best].arrays) ? i : best;
  choice first = all[best];
  for (; best > 0; best--)
    all[best] = all[best - 1];
  if (first.ways > s->most_ways)
    first = (choice){s->movable & ~first.arrays, s->ways - first.ways, first.misses, 0};
  all[0] = first;
}

static void study_arrays(const fp_workload *workload, fp_sector_plan *plan)
{
  const fp_set_conflicts *conflicts = &workload->conflicts;
  unsigned ways = fp_steps_of(&conflicts->cache);
  fp_split_curve whole = fp_split_misses(conflicts, FP_ALL_SLOTS, FP_ALL_SLOTS);
  plan->undivided = fp_misses_at(workload, &whole, ways);
  for (unsigned slot = 0; slot < workload->slot_count; slot++) {
    fp_slot_set own = UINT64_C(1) << slot;
    fp_split_curve together = fp_split_misses(conflicts, FP_ALL_SLOTS, own);
    fp_split_curve alone = fp_split_misses(conflicts, own, own);
    plan->array_misses[slot] = fp_misses_at(workload, &together, ways);
    if (conflicts->first_touches[slot] > (double)fp_cache_sets(&conflicts->cache) &&
        alone.misses[1] <= 1.02 * alone.misses[ways])
      plan->streaming |= own;
  }
}

fp_sector_plan fp_plan_sectors(const fp_workload *workload, unsigned most_ways, size_t most_rows,
                               fp_arena *arena)
{
  fp_sector_plan plan = {0};
  search s = {.workload = workload,
              .ways = fp_steps_of(&workload->conflicts.cache),
              .most_ways = most_ways};
  for (unsigned slot = 0; slot < workload->slot_count; slot++)
    s.movable |= (fp_slot_set)!workload->slots[slot].is_fixed << slot;
  s.is_symmetric = size_of(s.movable) == (int)workload->slot_count;
  s.seen = FP_NEW_ARRAY(&s.arena, uint32_t, 1 << SEEN_BITS);
  study_arrays(workload, &plan);
  merge_reuses(&s);
  plan.is_exhaustive = s.seen && search_sets(&s, plan.streaming);
  plan.searched = s.choices.count;
  if (s.choices.count)
    rank_choices(&s);
  for (size_t i = 0; i < s.choices.count && i < most_rows; i++) {
    fp_sector_row row = {.arrays = s.choices.items[i].arrays};
    fp_split_curve curve = fp_split_misses(&workload->conflicts, row.arrays, FP_ALL_SLOTS);
    for (unsigned w = 1; w < s.ways; w++)
      row.misses[w] = fp_misses_at(workload, &curve, w);
    FP_PUSH(arena, plan.rows, row);
  }
  if (plan.rows.count) {
    plan.ways = s.choices.items[0].ways;
    fp_approximation best = plan.rows.items[0].misses[plan.ways];
    plan.gain = (fp_approximation){plan.undivided.value - best.value,
                                   hypot(plan.undivided.error, best.error)};
    plan.gains = plan.gain.value > fmax(plan.gain.error, least_gain * plan.undivided.value);
  }
  arena->failed |= s.arena.failed;
  fp_arena_clear(&s.arena);
  return plan;
}
