#include "report/simulation.h"

#include "report/columns.h"
#include "report/json.h"
#include "report/level.h"
#include "report/prose.h"

#include <inttypes.h>

static const char *number(fp_arena *arena, int64_t value)
{
  return fp_arena_printf(arena, "%" PRId64, value);
}

static void add_row(fp_columns *table, const char *name, const char *kind, const char *place,
                    fp_simulated_counts t)
{
  fp_arena *arena = table->arena;
  FP_COLUMNS_ROW(table, name, kind, place, number(arena, t.accesses), number(arena, t.misses),
                 number(arena, t.compulsory), number(arena, t.capacity), number(arena, t.conflict),
                 number(arena, t.write_backs));
}

static void print_traffic(fp_arena *arena, const fp_region *region,
                          const fp_simulated_cache *traffic, fp_text *text)
{
  fp_columns table = {.arena = arena, .alignment = "lllrrrrrr"};
  FP_COLUMNS_ROW(&table, NULL, NULL, NULL, "accesses", "misses", "compulsory", "capacity",
                 "conflict", "write-backs");
  add_row(&table, "total", NULL, NULL, traffic->total);
  for (size_t a = 0; a < region->arrays.count; a++) {
    add_row(&table, region->arrays.items[a]->name, NULL, NULL, traffic->arrays[a]);
    for (size_t r = 0; r < region->references.count; r++) {
      const fp_reference *reference = region->references.items[r];
      if (reference->array->index == a)
        add_row(
            &table, fp_arena_printf(arena, "  %s", reference->text),
            reference->kind == FP_READ ? "read" : "write",
            fp_arena_printf(arena, "%u:%u", reference->position.line, reference->position.column),
            traffic->references[r]);
    }
  }
  fp_columns_print(&table, 4, text);
}

static void print_level(fp_simulation_report *r, unsigned level, fp_simulated_counts total,
                        fp_text *text)
{
  fp_text_printf(text, "\n  %s", fp_level_text(&r->arena, r->machine, level));
  if (total.accesses)
    fp_text_printf(text, ": %.3g%% of accesses miss",
                   100 * (double)total.misses / (double)total.accesses);
  fp_text_printf(text, "\n");
}

char *fp_simulation_as_text(fp_simulation_report *r)
{
  fp_text text = {0};
  for (size_t i = 0; i < r->regions.count; i++) {
    const fp_simulated_region *done = &r->regions.items[i];
    fp_print_region_heading(done->region, &text);
    for (unsigned level = 0; level < r->machine->level_count; level++) {
      const fp_simulated_cache *traffic = &done->result->caches[level];
      print_level(r, level, traffic->total, &text);
      print_traffic(&r->arena, done->region, traffic, &text);
    }
    if (i + 1 < r->regions.count || r->skipped.count)
      fp_text_printf(&text, "\n");
  }
  fp_print_skipped(r->skipped.items, r->skipped.count, &text);
  if (!r->regions.count && !r->skipped.count)
    fp_text_printf(&text, "no loops found\n");
  return fp_text_finish(&text);
}

/* Append "object", with the counts added, to "list". A failure shows in the arena. */
static void append_traffic(fp_simulation_report *r, json_t *list, json_t *object,
                           fp_simulated_counts t)
{
  json_t *counts =
      json_pack("{so so so so so so}", "accesses", fp_json_count(t.accesses), "misses",
                fp_json_count(t.misses), "compulsory", fp_json_count(t.compulsory), "capacity",
                fp_json_count(t.capacity), "conflict", fp_json_count(t.conflict), "write_backs",
                fp_json_count(t.write_backs));
  r->arena.failed |= json_object_update_new(object, counts) != 0;
  r->arena.failed |= json_array_append_new(list, object) != 0;
}

static void append_cache(fp_simulation_report *r, json_t *list, const fp_simulated_region *done,
                         unsigned level)
{
  const fp_region *region = done->region;
  const fp_simulated_cache *traffic = &done->result->caches[level];
  json_t *references = json_array();
  json_t *arrays = json_array();
  for (size_t i = 0; i < region->references.count; i++)
    append_traffic(r, references, fp_json_reference(region->references.items[i]),
                   traffic->references[i]);
  for (size_t i = 0; i < region->arrays.count; i++)
    append_traffic(r, arrays,
                   json_pack("{so}", "name", fp_json_text(region->arrays.items[i]->name)),
                   traffic->arrays[i]);
  append_traffic(r, list, fp_json_level(r->machine, level), traffic->total);
  json_t *details =
      json_pack("{sb so so}", "exact", true, "references", references, "arrays", arrays);
  r->arena.failed |= json_object_update_new(json_array_get(list, level), details) != 0;
}

char *fp_simulation_as_json(fp_simulation_report *r)
{
  json_t *regions = json_array();
  for (size_t i = 0; i < r->regions.count; i++) {
    const fp_simulated_region *done = &r->regions.items[i];
    json_t *caches = json_array();
    for (unsigned level = 0; level < r->machine->level_count; level++)
      append_cache(r, caches, done, level);
    json_t *region = fp_json_region(done->region);
    json_t *counts =
        json_pack("{so so}", "accesses", fp_json_count(done->result->accesses), "caches", caches);
    r->arena.failed |= json_object_update_new(region, counts) != 0;
    r->arena.failed |= json_array_append_new(regions, region) != 0;
  }
  return fp_json_report(regions, NULL, r->skipped.items, r->skipped.count);
}
