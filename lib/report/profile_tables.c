/* The tables that only a profile has. */
#include "report/profile.h"

#include <string.h>

enum {
  MOST_ROWS = 8,
  MOST_CROSSED = 6,
  MOST_CROSSED_IN_DETAIL = 12,
  LONGEST_CODE = 56,
  MOST_CALLS = 3
};

static const double least_share = 0.005;

double fp_cell_share(const fp_profile_report *r, size_t cell)
{
  double cycles = 0;
  for (unsigned level = 0; level < r->machine.cache_count; level++)
    cycles += (double)r->counts.caches[level].references[cell].misses *
              fp_miss_penalty(&r->machine, level);
  return r->cycles > 0 ? cycles / r->cycles : 0;
}

static size_t shown(const fp_profile_report *r, const fp_cell_groups *groups, size_t most)
{
  if (r->options->details)
    return groups->count;
  size_t count = 0;
  while (count < groups->count && count < most && groups->items[count].share >= least_share)
    count++;
  return count;
}

static const char *share_text(fp_profile_report *r, double share)
{
  return share > 0 && share < least_share ? "<1%"
                                          : fp_arena_printf(&r->arena, "%.0f%%", 100 * share);
}

static const char *size_text(fp_profile_report *r, const fp_object *object)
{
  if (!object->bytes)
    return NULL;
  const char *bytes = fp_bytes_text(&r->arena, (double)object->bytes);
  if (object->kind != FP_OBJECT_HEAP || object->blocks <= 1)
    return bytes;
  return fp_arena_printf(&r->arena, "%s blocks, up to %s", fp_count_text(&r->arena, object->blocks),
                         bytes);
}

static const char *origin_text(fp_profile_report *r, const fp_object *object)
{
  const char *text = fp_object_kind_names[object->kind];
  for (size_t i = 0; i < object->path.count; i++) {
    if (i == MOST_CALLS && !r->options->details)
      return fp_arena_printf(&r->arena, "%s ...", text);
    text = fp_arena_printf(&r->arena, "%s%s%s", text, i ? " from " : ", ",
                           fp_line_label(r, &object->path.items[i]));
  }
  const char *size = size_text(r, object);
  return size ? fp_arena_printf(&r->arena, "%s (%s)", text, size) : text;
}

static const char *remark_on(fp_profile_report *r, const fp_cell_groups *groups, size_t index)
{
  if (groups == &r->objects)
    return origin_text(r, &r->profile->objects.items[index]);
  const fp_code_place *place = &r->profile->sites.items[index].place;
  const char *text = *place->text || !place->line ? place->text : place->function;
  return fp_brief_text(&r->arena, text, strlen(text), LONGEST_CODE);
}

static fp_titled_table group_table(fp_profile_report *r, const fp_cell_groups *groups,
                                   const char *title)
{
  unsigned levels = r->machine.cache_count;
  fp_titled_table table = {
      title, {&r->arena, fp_arena_printf(&r->arena, "lr%.*sl", (int)levels, "rrrrrrrr"), {0}}};
  if (groups->count < 2 && r->profile->is_trace)
    return table;
  fp_text_row row = {{NULL, "cost"}};
  for (unsigned level = 0; level < levels; level++)
    row.cells[2 + level] = r->machine.caches[level].name;
  size_t count = shown(r, groups, MOST_ROWS);
  if (count)
    FP_PUSH(&r->arena, table.columns.rows, row);
  double rest = 1;
  for (const fp_cell_group *group = groups->items; count && group < groups->items + count;
       group++) {
    row = (fp_text_row){{group->label, share_text(r, group->share)}};
    for (unsigned level = 0; level < levels; level++)
      row.cells[2 + level] =
          fp_figure_text(&r->arena, group->levels[level].misses, group->levels[level].is_exact);
    row.cells[2 + levels] = remark_on(r, groups, group->index);
    FP_PUSH(&r->arena, table.columns.rows, row);
    rest -= group->share;
  }
  if (count && count < groups->count)
    FP_COLUMNS_ROW(&table.columns, fp_arena_printf(&r->arena, "%zu more", groups->count - count),
                   share_text(r, rest > 1e-12 ? rest : 0));
  return table;
}

fp_titled_table fp_line_table(fp_profile_report *r)
{
  return group_table(r, &r->lines,
                     r->profile->is_trace ? "Misses by instruction" : "Misses by source line");
}

fp_titled_table fp_object_table(fp_profile_report *r)
{
  return group_table(r, &r->objects, "Misses by data object");
}

static const char *crossing_text(fp_profile_report *r, const fp_cell_group *line, size_t object)
{
  double share = 0;
  bool is_used = false;
  for (size_t i = 0; i < line->cells.count; i++)
    if (r->profile->cells.items[line->cells.items[i]].object == object) {
      share += fp_cell_share(r, line->cells.items[i]);
      is_used = true;
    }
  return is_used ? share_text(r, share) : ".";
}

fp_titled_table fp_crossing_table(fp_profile_report *r)
{
  fp_titled_table table = {"Cost by line and object", {.arena = &r->arena}};
  size_t lines = shown(r, &r->lines, MOST_ROWS);
  size_t objects = shown(r, &r->objects, MOST_CROSSED);
  objects = objects < MOST_CROSSED_IN_DETAIL ? objects : MOST_CROSSED_IN_DETAIL;
  if (lines < 2 || objects < 2)
    return table;
  table.columns.alignment = fp_arena_printf(&r->arena, "l%.*s", (int)objects, "rrrrrrrrrrrr");
  fp_text_row row = {0};
  for (size_t i = 0; i < objects; i++)
    row.cells[1 + i] = r->objects.items[i].label;
  FP_PUSH(&r->arena, table.columns.rows, row);
  for (const fp_cell_group *line = r->lines.items; line < r->lines.items + lines; line++) {
    row.cells[0] = line->label;
    for (size_t i = 0; i < objects; i++)
      row.cells[1 + i] = crossing_text(r, line, r->objects.items[i].index);
    FP_PUSH(&r->arena, table.columns.rows, row);
  }
  return table;
}

fp_titled_table fp_false_sharing_table(fp_profile_report *r)
{
  fp_titled_table table = {"False sharing", {&r->arena, "lrrll", {0}}};
  if (r->false_sharing.count)
    FP_COLUMNS_ROW(&table.columns, NULL, "cost", r->machine.caches[0].name, "missed at",
                   "written at");
  for (size_t i = 0; i < r->false_sharing.count; i++) {
    const fp_false_sharing *found = &r->false_sharing.items[i];
    const fp_counts *counts = &found->object->levels[0];
    FP_COLUMNS_ROW(
        &table.columns, found->object->label, share_text(r, found->share),
        fp_figure_text(&r->arena, counts->falsely_shared, counts->is_exact && !counts->split_error),
        fp_lines_text(r, &found->missing),
        found->writing.count ? fp_lines_text(r, &found->writing) : "a neighbouring object");
  }
  return table;
}

fp_titled_table fp_affinity_table(fp_profile_report *r)
{
  fp_titled_table table = {"Arrays to regroup", {&r->arena, "lrr", {0}}};
  if (r->affine_groups.count)
    FP_COLUMNS_ROW(&table.columns, NULL, "cost", "used together");
  for (size_t i = 0; i < r->affine_groups.count; i++) {
    const fp_affine_group *group = &r->affine_groups.items[i];
    FP_COLUMNS_ROW(&table.columns, fp_objects_text(r, &group->objects), share_text(r, group->share),
                   share_text(r, group->affinity));
  }
  return table;
}

fp_titled_table fp_time_table(fp_profile_report *r)
{
  fp_titled_table table = {"Reuse times", {&r->arena, "rrr", {0}}};
  bool is_exact = r->counts.caches[0].total.is_compulsory_exact;
  if (r->times.count)
    FP_COLUMNS_ROW(&table.columns, "accesses", "reuses up to there", "longer ones");
  for (size_t i = 0; i < r->times.count; i++) {
    const fp_octave *octave = &r->times.items[i];
    FP_COLUMNS_ROW(&table.columns, fp_count_text(&r->arena, octave->high),
                   fp_figure_text(&r->arena, octave->count, is_exact),
                   fp_figure_text(&r->arena, octave->beyond, is_exact));
  }
  return table;
}

fp_titled_table fp_write_table(fp_profile_report *r)
{
  fp_titled_table table = {
      "Write reuse distances, and the write-backs of a fully associative cache of each size",
      {&r->arena, "rrrr", {0}}};
  bool is_exact = r->profile->mode == FP_MEASURE_EXACT && fp_is_profile_complete(r->profile);
  if (r->write_distances.count)
    FP_COLUMNS_ROW(&table.columns, "lines", "size", "writes up to there", "write-backs");
  for (size_t i = 0; i < r->write_distances.count; i++) {
    const fp_octave *octave = &r->write_distances.items[i];
    FP_COLUMNS_ROW(&table.columns, fp_count_text(&r->arena, octave->high),
                   fp_bytes_text(&r->arena, (double)octave->high * (double)r->profile->line),
                   fp_figure_text(&r->arena, octave->count, is_exact),
                   fp_figure_text(&r->arena, octave->beyond, is_exact));
  }
  return table;
}
