#include "driver/layouts.h"

#include "report/json.h"
#include "report/misses.h"

#include <math.h>
#include <string.h>

static const char *explanation(const fp_layout_change *change, const fp_machine *machine,
                               fp_arena *arena)
{
  return fp_arena_printf(arena, "%s%s", fp_layout_place(change->file, change->position, arena),
                         fp_explain_layout(change, machine, false, arena));
}

void fp_print_layouts(const fp_unit *unit, const fp_machine *machine, fp_text *text)
{
  fp_arena arena = {0};
  if (unit->layouts.count)
    fp_text_printf(text, "%s", unit->skipped.count ? "\n" : "");
  for (size_t i = 0; i < unit->layouts.count; i++)
    fp_text_printf(text, "%s\n", explanation(unit->layouts.items[i], machine, &arena));
  text->failed |= arena.failed;
  fp_arena_clear(&arena);
}

typedef struct {
  const fp_unit *unit;
  const fp_machine *machine;
  fp_arena *arena;
  fp_miss_report *reports; /* by region; each is made when it is first needed */
} predictions;

static const fp_loop *loop_at(const fp_region *region, const char *file, fp_position position)
{
  for (size_t i = 0; strcmp(region->file, file) == 0 && i < region->loops.count; i++) {
    const fp_loop *loop = region->loops.items[i];
    if (loop->position.line == position.line && loop->position.column == position.column)
      return loop;
  }
  return NULL;
}

static void add_predicted(const fp_miss_report *report, const fp_loop *loop, fp_layout_traffic *sum)
{
  for (size_t r = 0; r < report->region->references.count; r++) {
    if (!fp_loop_contains(loop, report->region->references.items[r]->statement))
      continue;
    for (unsigned c = 0; c < report->machine->cache_count; c++) {
      const fp_counts *counts = &report->prediction->caches[c].references[r];
      sum->fetched[c] += (double)(counts->misses * report->machine->caches[c].line);
      sum->written_back[c] += (double)(counts->write_backs * report->machine->caches[c].line);
    }
  }
}

/* Add what the miss model gives for a nest. False unless it is in a region with known sizes. */
static bool add_nest(predictions *p, const char *file, const fp_surveyed_loop *nest,
                     fp_layout_traffic *sum)
{
  for (size_t i = 0; p->reports && i < p->unit->regions.count; i++) {
    const fp_loop *loop = loop_at(p->unit->regions.items[i], file, nest->position);
    if (!loop)
      continue;
    if (!p->reports[i].region)
      p->reports[i] = fp_miss_report_make(p->unit->regions.items[i], p->machine, p->arena);
    if (p->reports[i].prediction)
      add_predicted(&p->reports[i], loop, sum);
    return p->reports[i].prediction != NULL;
  }
  return false;
}

/* Where the report has misses for all the nests, start from those, and keep the survey's ratio. */
static fp_layout_change with_predicted_traffic(predictions *p, fp_layout_change change)
{
  fp_layout_traffic before = {0};
  for (size_t n = 0; n < change.nests.count; n++)
    if (!change.nests.items[n]->function->is_left_out &&
        !add_nest(p, change.file, change.nests.items[n], &before))
      return change;
  for (unsigned c = 0; c < p->machine->cache_count; c++) {
    double scale = (before.fetched[c] + before.written_back[c]) /
                   fmax(1, change.before.fetched[c] + change.before.written_back[c]);
    change.after.fetched[c] *= scale;
    change.after.written_back[c] *= scale;
  }
  change.before = before;
  return change;
}

static json_t *json_bytes(const fp_layout_traffic *traffic, unsigned level)
{
  return json_pack("{sf sf}", "fetched_bytes", round(traffic->fetched[level]), "written_back_bytes",
                   round(traffic->written_back[level]));
}

static json_t *json_change(fp_json_writer *w, const fp_layout_change *change,
                           const fp_machine *machine)
{
  static const char *const kinds[] = {[FP_BY_ELEMENT] = "regroup by element",
                                      [FP_BY_ROW] = "regroup by row",
                                      [FP_PADDED] = "pad",
                                      [FP_SPLIT] = "split"};
  static const char *const verdicts[] = {[FP_LAYOUT_CHOSEN] = "applicable",
                                         [FP_LAYOUT_ADVISED] = "manual",
                                         [FP_LAYOUT_DECLINED] = "declined"};
  json_t *arrays = json_array();
  for (size_t m = 0; m < change->members.count; m++)
    fp_json_append(w, arrays, fp_json_text(change->members.items[m].array->name));
  json_t *caches = json_array();
  for (unsigned c = 0; c < machine->cache_count; c++)
    fp_json_append(w, caches,
                   json_pack("{so so so}", "name", fp_json_text(machine->caches[c].name), "before",
                             json_bytes(&change->before, c), "after",
                             json_bytes(&change->after, c)));
  json_t *object =
      json_pack("{ss ss so si si so so so sb sb}", "change", kinds[change->kind], "verdict",
                verdicts[change->verdict], "file", fp_json_text(change->file), "line",
                change->position.line, "column", change->position.column, "arrays", arrays,
                "layout", fp_json_text(fp_layout_declaration(change, &w->arena)), "caches", caches,
                "exact", false, "guessed_sizes", change->guesses_sizes);
  if (change->why_not.reason)
    fp_json_put(w, object, "reason", fp_json_text(change->why_not.reason));
  if (change->why_not.position.line)
    fp_json_put(w, object, "reason_line", json_integer(change->why_not.position.line));
  return object;
}

json_t *fp_json_layouts(const fp_unit *unit, const fp_machine *machine, bool with_explanations)
{
  fp_json_writer writer = {0};
  json_t *all = json_array();
  predictions known = {unit, machine, &writer.arena,
                       FP_NEW_ARRAY(&writer.arena, fp_miss_report, unit->regions.count + 1)};
  for (size_t i = 0; i < unit->layouts.count; i++) {
    fp_layout_change change = with_predicted_traffic(&known, *unit->layouts.items[i]);
    fp_json_append(&writer, all, json_change(&writer, &change, machine));
  }
  for (size_t i = 0; with_explanations && i < unit->layouts.count; i++)
    fp_json_put(&writer, json_array_get(all, i), "explanation",
                fp_json_text(explanation(unit->layouts.items[i], machine, &writer.arena)));
  if (fp_json_finish(&writer))
    return all;
  json_decref(all);
  return NULL;
}
