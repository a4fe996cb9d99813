#include "profile/measure/view.h"

#include <string.h>

#define INLINED static inline __attribute__((always_inline))
/* Kept out of the hot loop, whose registers they would take. Clang never inlines a clone. */
#ifdef __clang__
#define OUT_OF_LINE FP_FOR_NEWER_CORES_TOO static
#else
#define OUT_OF_LINE FP_FOR_NEWER_CORES_TOO __attribute__((noinline)) static
#endif
#define INFINITE UINT32_MAX
#define INVALIDATED (INFINITE - 1) /* as the longest distance since a write */
#define OLDEST_RECENT (UINT64_C(1) << (FP_SHORT - 1))

bool fp_view_start(fp_view *view, fp_distance_method method, double error, fp_arena *arena)
{
  view->method = method;
  view->ranges.error = error;
  view->fewest_lines = INFINITE - 1;
  view->history_count = FP_SHORT;
  view->now = FP_TIME_ZERO;
  return fp_table_start(&view->lines, FP_PAGE_BYTES, arena);
}

bool fp_view_add_level(fp_view *view, unsigned index, const fp_cache *cache, fp_arena *arena)
{
  fp_view_level *level = &view->levels[view->level_count++];
  int64_t lines = fp_cache_lines(cache);
  *level = (fp_view_level){.index = index, .lines = lines < INFINITE ? lines : INFINITE - 1};
  view->fewest_lines = level->lines < view->fewest_lines ? level->lines : view->fewest_lines;
  if (!fp_has_binned_full_misses(cache))
    view->compared_levels |= 1U << (view->level_count - 1);
  if (fp_cache_sets(cache) == 1)
    return true;
  view->set_level_count++;
  return fp_sets_start(&level->sets, cache, arena);
}

void fp_view_clear(fp_view *view)
{
  fp_arena_clear(&view->stack.arena);
  fp_arena_clear(&view->ranges.arena);
}

fp_line_access *fp_view_room(fp_view *view)
{
  if ((view->method == FP_BY_RANGES && !fp_ranges_reserve(&view->ranges, FP_BATCH)) ||
      (view->method == FP_BY_STACK &&
       !fp_stack_reserve(&view->stack, FP_BATCH, &view->lines, view->now + 1 - FP_SHORT)))
    return NULL;
  if (view->history_count + FP_BATCH > FP_LENGTH(view->history)) {
    memcpy(view->history, &view->history[view->history_count - FP_SHORT],
           FP_SHORT * sizeof *view->history);
    view->history_count = FP_SHORT;
  }
  return &view->history[view->history_count];
}

OUT_OF_LINE void settle(fp_view *view, fp_seen_line *state)
{
  if (view->method == FP_BY_STACK)
    state->slot = fp_stack_push(&view->stack, state->object);
  else if (view->method == FP_BY_RANGES)
    fp_ranges_push(&view->ranges, state->last);
}

bool fp_view_skip_to(fp_view *view, uint64_t now)
{
  const fp_line_access *end = fp_view_room(view);
  for (int age = FP_SHORT - 1; end && age >= 0; age--)
    if (view->recent >> age & 1)
      settle(view, end[-1 - age].state);
  view->recent = 0;
  view->now = now > view->now + FP_SHORT ? now : view->now + FP_SHORT;
  return end != NULL;
}

/* One access, as far as it has been worked out. */
typedef struct {
  fp_seen_line *state;
  fp_cell_tally *tally;
  int64_t weight;
  uint32_t distance;
  unsigned missed; /* a bit for each level */
} reuse;

INLINED void visit_levels(const fp_view *view, reuse *r)
{
  r->missed = r->state->lost & ((1U << view->set_level_count) - 1);
  for (unsigned missed = r->missed; missed; missed &= missed - 1) {
    const fp_view_level *level = &view->levels[__builtin_ctz(missed)];
    fp_sets_load(&level->sets, __builtin_ctz(missed), r->state);
    r->tally->levels[level->index].misses += r->weight;
  }
  for (unsigned compared = view->compared_levels; compared; compared &= compared - 1) {
    unsigned i = __builtin_ctz(compared);
    fp_level_counts *counts = &r->tally->levels[view->levels[i].index];
    if (r->distance <= view->levels[i].lines)
      continue;
    counts->full_misses += r->weight;
    if (i >= view->set_level_count) {
      counts->misses += r->weight;
      r->missed |= 1U << i;
    }
  }
  r->state->dirty &= ~r->missed;
}

static void count_invalidation(const fp_view *view, reuse r, uint64_t parts, unsigned scale_bits)
{
  fp_line_extras *extras = fp_extras_of(r.state);
  bool is_true = extras->sharing & parts;
  unsigned bin = fp_bin_of((uint64_t)r.distance << scale_bits, FP_COARSE_BITS);
  (is_true ? r.tally->truly_shared : r.tally->falsely_shared)[bin] += r.weight;
  for (unsigned i = 0; i < view->level_count; i++) {
    fp_level_counts *counts = &r.tally->levels[view->levels[i].index];
    if (r.missed >> i & 1)
      continue;
    counts->misses += r.weight;
    *(is_true ? &counts->truly_shared : &counts->falsely_shared) += r.weight;
  }
  extras->sharing = 0;
  r.state->dirty = 0;
  r.state->longest = r.state->longest == INFINITE ? INFINITE : INVALIDATED;
}

OUT_OF_LINE void count_write(const fp_view *view, fp_seen_line *state, fp_cell_tally *tally,
                             const fp_tallies *findings)
{
  tally->rewrites += state->longest == INVALIDATED ? findings->weight : 0;
  if (state->longest >= INVALIDATED)
    tally->first_writes += findings->weight;
  else
    tally->write_distances[fp_bin_of((uint64_t)state->longest << findings->scale_bits,
                                     FP_COARSE_BITS)] += findings->weight;
  for (unsigned i = 0; i < view->level_count; i++)
    tally->levels[view->levels[i].index].write_backs +=
        state->dirty >> i & 1 ? 0 : findings->weight;
  state->dirty = UINT8_MAX;
}

INLINED void count_distance(const fp_view *view, const fp_tallies *findings, const reuse *r,
                            const fp_line_access *access, uint64_t recent)
{
  if (r->distance < FP_SHORT) {
    r->tally->short_distances[r->distance] += r->weight;
    return;
  }
  r->tally->distances[fp_bin_of((uint64_t)r->distance << findings->scale_bits, FP_COARSE_BITS)] +=
      r->weight;
  if (r->distance <= FP_SINGLE_DISTANCES)
    findings->totals->single_distances[r->distance] += r->weight;
  else
    findings->totals->long_distances[fp_bin_of(r->distance, FP_FINE_BITS)] += r->weight;
  if (!findings->windows || r->distance <= FP_SHORTEST_WINDOW ||
      !fp_is_window_due(findings->windows, r->distance, r->weight))
    return;
  uint16_t objects[FP_SHORT];
  fp_window_contents contents = {&view->stack, r->state->slot, objects, 0};
  for (; recent; recent &= recent - 1)
    objects[contents.recent_count++] = access[-1 - __builtin_ctzll(recent)].state->object;
  fp_take_window(findings->windows, contents, r->distance, r->tally->object);
}

/* Any access but a hit on a recent line. */
OUT_OF_LINE void measure_slowly(fp_view *view, const fp_line_access *access, uint64_t gap,
                                uint64_t recent, const fp_tallies *findings)
{
  fp_seen_line *state = access->state;
  fp_times *times = &findings->totals->times;
  reuse r = {state, access->tally, findings->weight, INFINITE, 0};
  if (gap < FP_SHORT)
    r.distance = __builtin_popcountll(recent << (64 - gap));
  else if (state->last && view->method == FP_BY_STACK)
    r.distance = __builtin_popcountll(recent) + fp_stack_take(&view->stack, state->slot);
  else if (state->last && view->method == FP_BY_RANGES)
    r.distance = __builtin_popcountll(recent) + fp_ranges_take(&view->ranges, state->last);
  else if (state->last)
    r.distance = 1;
  if (view->set_sample && state->last && gap >= FP_LEAST_DEPTH_TIME &&
      view->set_sample->countdown-- == 0)
    fp_take_depth(view->set_sample, state, gap);
  visit_levels(view, &r);
  if (!state->last)
    r.tally->first_touches += r.weight;
  else if (state->lost & FP_INVALIDATED)
    count_invalidation(view, r, view->parts[access - &view->history[view->history_count]],
                       findings->scale_bits);
  else
    count_distance(view, findings, &r, access, recent);
  fp_add_gap(state->last ? times->reuses : times->firsts, state->last ? gap : gap - FP_TIME_ZERO,
             r.weight);
  state->lost = 0;
  state->object = r.tally->object;
  state->longest = r.distance > state->longest ? r.distance : state->longest;
}

FP_FOR_NEWER_CORES_TOO void fp_view_measure(fp_view *view, size_t count, const fp_tallies *findings)
{
  uint64_t now = view->now;
  uint64_t recent = view->recent;
  int64_t weight = findings->weight;
  int64_t *short_times = findings->totals->times.shorts;
  /* A hit on a recent line misses in no level, if each holds as many lines as the gap. */
  uint64_t longest_gap = view->fewest_lines < FP_SHORT ? view->fewest_lines : FP_SHORT - 1;
  const fp_line_access *access = &view->history[view->history_count];
  for (const fp_line_access *end = access + count; access < end; access++) {
    fp_seen_line *state = access->state;
    fp_cell_tally *tally = access->tally;
    uint64_t gap = ++now - state->last;
    if (__builtin_expect(gap <= longest_gap && !state->lost, true)) {
      uint32_t distance = __builtin_popcountll(recent << (64 - gap));
      tally->short_distances[distance] += weight;
      short_times[gap] += weight;
      state->longest = distance > state->longest ? distance : state->longest;
      recent = ((recent << 1) + 1) ^ (UINT64_C(1) << gap);
    } else {
      measure_slowly(view, access, gap, recent, findings);
      recent = ((recent << 1) + 1) ^ (gap < FP_SHORT ? UINT64_C(1) << gap : 0);
    }
    state->last = now;
    if (tally->is_write) {
      if (state->longest < FP_SHORT && state->dirty == UINT8_MAX)
        tally->short_write_distances[state->longest] += weight;
      else
        count_write(view, state, tally, findings);
      state->longest = 0;
    }
    if (recent & OLDEST_RECENT) {
      recent -= OLDEST_RECENT;
      settle(view, access[1 - FP_SHORT].state);
    }
  }
  view->now = now;
  view->recent = recent;
  view->history_count += count;
}
