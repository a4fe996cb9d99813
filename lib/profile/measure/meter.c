#include "profile/measure/meter.h"

#include <stdlib.h>
#include <string.h>

static bool start_view(const fp_meter *meter, fp_view *view)
{
  if (!fp_view_start(view, meter->method, meter->catalogue->profile->relative_error, meter->arena))
    return false;
  for (int is_full = 0; is_full < 2; is_full++)
    for (unsigned i = 0; i < FP_MAX_CACHES; i++) {
      const fp_cache *level = &meter->levels[i];
      if (level->bytes && (fp_cache_sets(level) == 1) == is_full &&
          (!view->is_private || level->sharers <= 1) &&
          !fp_view_add_level(view, i, level, meter->arena))
        return false;
    }
  return true;
}

bool fp_meter_start(fp_meter *meter, fp_catalogue *catalogue, const fp_cache levels[FP_MAX_CACHES],
                    fp_distance_method method, unsigned scale_bits)
{
  meter->arena = meter->windows.arena = catalogue->arena;
  meter->catalogue = catalogue;
  meter->method = method;
  memcpy(meter->levels, levels, sizeof meter->levels);
  meter->shared = (fp_tallies){.totals = FP_NEW(meter->arena, fp_total_tally),
                               .windows = method == FP_BY_STACK ? &meter->windows : NULL,
                               .scale_bits = scale_bits};
  return meter->shared.totals && start_view(meter, &meter->all.view);
}

bool fp_meter_sample_sets(fp_meter *meter)
{
  fp_view *view = &meter->all.view;
  const fp_view_level *last =
      view->set_level_count ? &view->levels[view->set_level_count - 1] : NULL;
  if (!last || last->sets.ways > FP_SAMPLED_WAYS)
    return true;
  view->set_sample = FP_NEW(meter->arena, fp_set_sample);
  if (!view->set_sample)
    return false;
  view->set_sample->sets = &last->sets;
  view->set_sample->level = last->index;
  return true;
}

void fp_meter_clear(fp_meter *meter)
{
  fp_view_clear(&meter->all.view);
  for (unsigned core = 0; core < FP_CORES; core++)
    if (meter->cores[core])
      fp_view_clear(&meter->cores[core]->view);
}

static fp_observer *observer_of(fp_meter *meter, unsigned core)
{
  if (meter->cores[core])
    return meter->cores[core];
  fp_observer *observer = meter->cores[core] = FP_NEW(meter->arena, fp_observer);
  if (!observer)
    return NULL;
  observer->view.is_private = true;
  return start_view(meter, &observer->view) ? observer : NULL;
}

static int by_time(const void *a, const void *b)
{
  uint64_t first = (*(fp_seen_line *const *)a)->last;
  uint64_t second = (*(fp_seen_line *const *)b)->last;
  return (first > second) - (first < second);
}

/* Each line's last access, replayed in order, leaves LRU caches as the whole run did. */
static bool replay_for_first_core(fp_meter *meter)
{
  fp_observer *observer = observer_of(meter, meter->first_core);
  fp_arena scratch = {0};
  fp_cell_tally *uncounted = FP_NEW(&scratch, fp_cell_tally);
  FP_LIST(fp_seen_line *) lines = {0};
  for (fp_line_walk walk = {.lines = &meter->all.view.lines}; fp_next_line(&walk);) {
    FP_PUSH(&scratch, lines, walk.state);
    fp_extras_of(walk.state)->sharing = UINT64_C(1) << meter->first_core;
  }
  if (lines.count)
    qsort(lines.items, lines.count, sizeof *lines.items, by_time);
  bool done = observer && !scratch.failed;
  for (size_t i = 0; done && i < lines.count; i++) {
    fp_line_access *access = fp_view_room(&observer->view);
    fp_seen_line *state = fp_seen_line_of(&observer->view.lines, lines.items[i]->line);
    if (!(done = access && state))
      break;
    *access = (fp_line_access){state, uncounted};
    fp_view_measure(&observer->view, 1, &meter->own);
    state->longest = lines.items[i]->longest;
  }
  fp_arena_clear(&scratch);
  return done;
}

/* Until now, the one thread's caches were everyone's. */
static bool begin_sharing(fp_meter *meter)
{
  meter->own = (fp_tallies){.totals = FP_NEW(meter->arena, fp_total_tally),
                            .scale_bits = meter->shared.scale_bits};
  if (!meter->own.totals)
    return false;
  *meter->own.totals = *meter->shared.totals;
  for (size_t cell = 0; cell < meter->shared.cells.count; cell++) {
    const fp_cell_tally *tally = meter->shared.cells.items[cell];
    fp_cell_tally *copy = tally ? fp_tally_of(&meter->own, cell, meter->arena) : NULL;
    if (copy)
      *copy = *tally;
  }
  return replay_for_first_core(meter);
}

/* The 64ths of its line that an access covers. A copy or a fill covers the rest of it. */
static uint64_t parts_of(const fp_catalogue *catalogue, fp_record record)
{
  int64_t line = catalogue->profile->line;
  uint64_t bytes =
      record.id < catalogue->entries.count ? catalogue->entries.items[record.id].bytes : 0;
  uint64_t offset = record.address & (line - 1);
  uint64_t last = (offset + bytes - 1) << 6 >> __builtin_ctzll(line);
  return (UINT64_MAX >> (bytes && last < 63 ? 63 - last : 0)) &
         (UINT64_MAX << (offset << 6 >> __builtin_ctzll(line)));
}

static void tell_other_cores(fp_meter *meter, fp_line_access access, uint64_t parts, unsigned core)
{
  uint64_t *sharers = &fp_extras_of(access.state)->sharing;
  uint64_t others = access.tally->is_write ? *sharers & ~(UINT64_C(1) << core) : 0;
  *sharers |= UINT64_C(1) << core;
  for (; others; others &= others - 1) {
    fp_seen_line *copy =
        fp_seen_line_of(&meter->cores[__builtin_ctzll(others)]->view.lines, access.state->line);
    if (copy && copy->last) {
      copy->lost |= FP_INVALIDATED;
      fp_extras_of(copy)->sharing |= parts;
    }
  }
}

static bool feed_core(fp_meter *meter, const fp_record *records, size_t count, fp_actor actor)
{
  fp_observer *observer = observer_of(meter, actor.core);
  if (!observer)
    return false;
  const fp_line_access *accesses = fp_last_accesses(meter, count);
  count = fp_resolve(&observer->resolver, meter->catalogue, records, count, actor.process,
                     &observer->view, &meter->own);
  uint64_t *parts = observer->view.parts;
  for (size_t i = 0; i < count; i++) {
    parts[i] = parts_of(meter->catalogue, records[i]);
    tell_other_cores(meter, accesses[i], parts[i], actor.core);
  }
  meter->own.weight = meter->shared.weight;
  fp_view_measure(&observer->view, count, &meter->own);
  return true;
}

size_t fp_meter_feed(fp_meter *meter, const fp_record *records, size_t count, fp_actor actor,
                     int64_t weight)
{
  if (!count)
    return 0;
  if (!meter->has_begun)
    meter->first_core = actor.core;
  meter->has_begun = true;
  if (actor.core != meter->first_core && !meter->own.totals && !begin_sharing(meter)) {
    meter->arena->failed = true;
    return 0;
  }
  count = fp_resolve(&meter->all.resolver, meter->catalogue, records, count, actor.process,
                     &meter->all.view, &meter->shared);
  meter->shared.weight = weight;
  fp_view_measure(&meter->all.view, count, &meter->shared);
  if (meter->all.view.set_sample)
    fp_look_at_sets(meter->all.view.set_sample, meter->all.view.now);
  if (meter->own.totals)
    meter->arena->failed |= !feed_core(meter, records, count, actor);
  return count;
}
