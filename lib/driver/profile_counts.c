/* A profile's misses by level, cell, line and object, and its curves. */
#include "driver/profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static fp_count_range range_of(fp_wide count, double error)
{
  fp_wide margin = (fp_wide)ceil(error);
  return (fp_count_range){count > margin ? count - margin : 0, count + margin};
}

static fp_counts counts_of(const fp_profile *profile, const fp_profile_misses *m)
{
  bool is_complete = profile->mode != FP_MEASURE_SAMPLED && fp_is_profile_complete(profile);
  return (fp_counts){.accesses = m->accesses,
                     .misses = m->misses,
                     .compulsory = m->compulsory,
                     .capacity = m->capacity,
                     .conflict = m->conflict,
                     .write_backs = m->write_backs,
                     .is_exact = m->is_exact || (is_complete && !m->accesses),
                     .is_compulsory_exact = is_complete,
                     .miss_error = (fp_wide)ceil(m->error),
                     .write_back_error = (fp_wide)ceil(m->write_back_error),
                     .has_ranges = true,
                     .miss_range = range_of(m->misses, m->error),
                     .write_back_range = range_of(m->write_backs, m->write_back_error),
                     .truly_shared = m->truly_shared,
                     .falsely_shared = m->falsely_shared,
                     .split_error = (fp_wide)ceil(m->split_error)};
}

static const fp_code_place *place_of(const fp_profile *profile, size_t cell)
{
  return &profile->sites.items[profile->cells.items[cell].site].place;
}

static int compare_lines(const fp_code_place *a, const fp_code_place *b)
{
  int order = strcmp(a->file, b->file);
  if (order || a->line != b->line)
    return order ? order : (a->line > b->line) - (a->line < b->line);
  return a->line ? 0 : strcmp(a->function, b->function);
}

static int by_line(const void *first, const void *second, void *profile)
{
  size_t a = *(const size_t *)first;
  size_t b = *(const size_t *)second;
  int order = compare_lines(place_of(profile, a), place_of(profile, b));
  return order ? order : (a > b) - (a < b);
}

static void group_cells(fp_profile_report *r)
{
  const fp_profile *profile = r->profile;
  size_t *order = FP_NEW_ARRAY(&r->arena, size_t, profile->cells.count);
  for (size_t i = 0; i < profile->objects.count; i++)
    FP_PUSH(&r->arena, r->objects,
            (fp_cell_group){.index = i, .label = r->names.arrays.items[i]->name});
  if (r->arena.failed || !profile->cells.count)
    return;
  for (size_t i = 0; i < profile->cells.count; i++) {
    order[i] = i;
    FP_PUSH(&r->arena, r->objects.items[profile->cells.items[i].object].cells, i);
  }
  qsort_r(order, profile->cells.count, sizeof *order, by_line, (void *)profile);
  for (size_t i = 0; i < profile->cells.count; i++) {
    const fp_code_place *place = place_of(profile, order[i]);
    if ((!i || compare_lines(place, place_of(profile, order[i - 1])) != 0) &&
        !FP_PUSH(&r->arena, r->lines,
                 (fp_cell_group){.index = profile->cells.items[order[i]].site,
                                 .label = fp_line_label(r, place)}))
      return;
    FP_PUSH(&r->arena, r->lines.items[r->lines.count - 1].cells, order[i]);
  }
}

static void add_up(const fp_profile *profile, fp_cell_groups *groups, unsigned level,
                   const fp_profile_misses *cells)
{
  for (size_t g = 0; g < groups->count; g++) {
    fp_cell_group *group = &groups->items[g];
    fp_profile_misses sum = {0};
    for (size_t i = 0; i < group->cells.count; i++)
      fp_profile_misses_add(&sum, &cells[group->cells.items[i]]);
    group->levels[level] = counts_of(profile, &sum);
  }
}

static void count_level(fp_profile_report *r, unsigned level)
{
  const fp_profile *profile = r->profile;
  const fp_cache *cache = &r->machine.caches[level];
  fp_cache_prediction *result = &r->counts.caches[level];
  fp_profile_misses *cells = FP_NEW_ARRAY(&r->arena, fp_profile_misses, profile->cells.count);
  result->references = FP_NEW_ARRAY(&r->arena, fp_counts, profile->cells.count);
  result->arrays = FP_NEW_ARRAY(&r->arena, fp_counts, profile->objects.count);
  if (r->arena.failed)
    return;
  fp_profile_misses total = fp_cell_misses(profile, &profile->total, cache);
  result->total = counts_of(profile, &total);
  r->is_modelled[level] = total.is_modelled && total.error > 0;
  for (size_t i = 0; i < profile->cells.count; i++) {
    cells[i] = fp_cell_misses(profile, &profile->cells.items[i], cache);
    result->references[i] = counts_of(profile, &cells[i]);
    r->cycles += (double)cells[i].misses * fp_miss_penalty(&r->machine, level);
  }
  add_up(profile, &r->lines, level, cells);
  add_up(profile, &r->objects, level, cells);
  for (size_t i = 0; i < profile->objects.count; i++)
    result->arrays[i] = r->objects.items[i].levels[level];
}

static int by_share(const void *first, const void *second)
{
  const fp_cell_group *a = first;
  const fp_cell_group *b = second;
  if (a->share != b->share)
    return a->share > b->share ? -1 : 1;
  return (a->index > b->index) - (a->index < b->index);
}

static void rank(const fp_profile_report *r, fp_cell_groups *groups)
{
  for (size_t g = 0; g < groups->count; g++)
    for (size_t i = 0; i < groups->items[g].cells.count; i++)
      groups->items[g].share += fp_cell_share(r, groups->items[g].cells.items[i]);
  if (groups->count)
    qsort(groups->items, groups->count, sizeof *groups->items, by_share);
}

/* Of one cache for all threads. */
static void find_locality(fp_profile_report *r)
{
  const fp_profile *profile = r->profile;
  const fp_reuses *reuses = &profile->total.shared;
  fp_locality *locality = &r->counts.locality;
  *locality = (fp_locality){.line = profile->line,
                            .is_exact = fp_is_profile_complete(profile),
                            .first_touches = (double)reuses->first_touches};
  size_t bins = reuses->distances.count;
  int64_t longest = bins ? reuses->distances.items[bins - 1].high : 1;
  int64_t before = profile->total.accesses;
  for (int64_t lines = 0; lines < longest && lines < FP_MAX_CACHE_BYTES / profile->line;) {
    lines = lines ? (int64_t)fp_next_curve_size((double)lines) : 1;
    fp_cache cache = {.bytes = lines * profile->line, .line = profile->line, .ways = lines};
    fp_profile_misses m = fp_cell_misses(profile, &profile->total, &cache);
    locality->is_exact &= m.is_exact;
    FP_PUSH(
        &r->arena, locality->curve,
        (fp_curve_point){(double)lines, (double)(before - m.misses), (double)m.misses, m.error});
    before = m.misses;
  }
  for (size_t i = 0; i < profile->footprints.count; i++) {
    fp_window_footprint point = profile->footprints.items[i];
    FP_PUSH(&r->arena, locality->footprints,
            (fp_footprint_point){(double)point.window, point.lines});
  }
}

/* Join bins into ranges that end at powers of two. "infinite" values lie beyond them all. */
static fp_octaves octaves_of(const fp_histogram *histogram, int64_t infinite, fp_arena *arena)
{
  fp_octaves octaves = {0};
  int64_t beyond = infinite;
  for (size_t i = 0; i < histogram->count; i++)
    beyond += histogram->items[i].count;
  for (size_t i = 0; i < histogram->count;) {
    fp_octave octave = {.high = 1};
    while (octave.high < histogram->items[i].high)
      octave.high *= 2;
    octave.low = (octave.high / 2) + 1;
    octave.low = octave.low < histogram->items[i].low ? octave.low : histogram->items[i].low;
    for (; i < histogram->count && histogram->items[i].high <= octave.high; i++)
      octave.count += histogram->items[i].count;
    octave.beyond = beyond -= octave.count;
    FP_PUSH(arena, octaves, octave);
  }
  return octaves;
}

void fp_count_cells(fp_profile_report *r)
{
  const fp_profile *profile = r->profile;
  r->counts.accesses = profile->total.accesses;
  group_cells(r);
  for (unsigned level = 0; level < r->machine.cache_count; level++)
    count_level(r, level);
  r->line_of = FP_NEW_ARRAY(&r->arena, size_t, profile->cells.count);
  if (r->arena.failed)
    return;
  rank(r, &r->lines);
  rank(r, &r->objects);
  for (size_t line = 0; line < r->lines.count; line++)
    for (size_t i = 0; i < r->lines.items[line].cells.count; i++)
      r->line_of[r->lines.items[line].cells.items[i]] = line;
  find_locality(r);
  r->times = octaves_of(&profile->times, 0, &r->arena);
  r->write_distances = octaves_of(&profile->total.shared.write_distances,
                                  profile->total.shared.first_writes, &r->arena);
}
