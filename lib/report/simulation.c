#include "report/simulation.h"

#include "region/bind.h"
#include "report/columns.h"
#include "report/json.h"
#include "report/level.h"
#include "report/prose.h"
#include "simulate/simulate.h"

#include <inttypes.h>

typedef struct {
  const fp_region *region;
  fp_region *bound;
  const fp_simulation *result;
} simulated_region;

typedef struct {
  const fp_machine *machine;
  fp_arena arena;
  FP_LIST(simulated_region) regions;
  FP_LIST(fp_skipped) skipped;
} report;

static const char *number(fp_arena *arena, int64_t value)
{
  return fp_arena_printf(arena, "%" PRId64, value);
}

static void add_row(fp_columns *table, const char *name, const char *kind, const char *place,
                    fp_traffic t)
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

static void print_level(report *r, unsigned level, fp_traffic total, fp_text *text)
{
  fp_text_printf(text, "\n  %s", fp_level_text(&r->arena, r->machine, level));
  if (total.accesses)
    fp_text_printf(text, ": %.3g%% of accesses miss",
                   100 * (double)total.misses / (double)total.accesses);
  fp_text_printf(text, "\n");
}

static char *text_report(report *r)
{
  fp_text text = {0};
  for (size_t i = 0; i < r->regions.count; i++) {
    const simulated_region *done = &r->regions.items[i];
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
static void append_traffic(report *r, json_t *list, json_t *object, fp_traffic t)
{
  json_t *counts =
      json_pack("{so so so so so so}", "accesses", fp_json_count(t.accesses), "misses",
                fp_json_count(t.misses), "compulsory", fp_json_count(t.compulsory), "capacity",
                fp_json_count(t.capacity), "conflict", fp_json_count(t.conflict), "write_backs",
                fp_json_count(t.write_backs));
  r->arena.failed |= json_object_update_new(object, counts) != 0;
  r->arena.failed |= json_array_append_new(list, object) != 0;
}

static void append_cache(report *r, json_t *list, const simulated_region *done, unsigned level)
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

static char *json_report(report *r)
{
  json_t *regions = json_array();
  for (size_t i = 0; i < r->regions.count; i++) {
    const simulated_region *done = &r->regions.items[i];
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

fp_skipped fp_skip_for_sizes(fp_arena *arena, const fp_region *region, const char *purpose)
{
  const char *names = "";
  const char *hint = "give";
  for (size_t i = 0; i < region->parameters.count; i++) {
    const fp_parameter *parameter = &region->parameters.items[i];
    if (parameter->origin != FP_VALUE_UNKNOWN)
      continue;
    names = fp_arena_printf(arena, "%s%s%s", names, *names ? ", " : "", parameter->name);
    hint = fp_arena_printf(arena, "%s --param %s=VALUE", hint, parameter->name);
  }
  return (fp_skipped){region->function, region->file, region->position,
                      fp_arena_printf(arena, "%s needs a value for %s", purpose, names), hint};
}

/* Every refusal comes here, before the first region takes any time. */
static bool choose_regions(report *r, const fp_unit *unit, fp_error *error)
{
  for (size_t i = 0; i < unit->regions.count; i++) {
    const fp_region *region = unit->regions.items[i];
    if (fp_region_unknown_parameter(region)) {
      if (!FP_PUSH(&r->arena, r->skipped, fp_skip_for_sizes(&r->arena, region, "simulation")))
        return false;
      continue;
    }
    fp_region *bound = fp_region_bind(region, region->parameters.items, error);
    if (!bound || !fp_can_simulate(bound, r->machine, error) ||
        !FP_PUSH(&r->arena, r->regions, (simulated_region){region, bound, NULL})) {
      fp_region_free(bound);
      return false;
    }
  }
  if (!r->regions.count && r->skipped.count) {
    const fp_skipped *first = r->skipped.items;
    return fp_fail(error, FP_BAD_INPUT, "%s:%u:%u: in '%s', %s: %s", first->file,
                   first->position.line, first->position.column, first->function, first->reason,
                   first->hint);
  }
  for (size_t i = 0; i < unit->skipped.count; i++)
    (void)FP_PUSH(&r->arena, r->skipped, unit->skipped.items[i]);
  return true;
}

char *fp_report_simulation(const fp_unit *unit, const fp_machine *machine,
                           const fp_options *options, fp_error *error)
{
  report r = {.machine = machine};
  bool done = choose_regions(&r, unit, error);
  for (size_t i = 0; i < r.regions.count; i++) {
    simulated_region *next = &r.regions.items[i];
    next->result = done ? fp_simulate(next->bound, machine, &r.arena, error) : NULL;
    done = next->result != NULL;
    fp_region_free(next->bound);
  }
  char *text = NULL;
  if (done)
    text = options->format == FP_FORMAT_JSON ? json_report(&r) : text_report(&r);
  if (!text || r.arena.failed) {
    free(text);
    text = NULL;
    fp_fail_memory(error); /* unless a cause was given */
  }
  fp_arena_clear(&r.arena);
  return text;
}
