#include "report/reuse.h"

#include "formula/print.h"
#include "report/json.h"

typedef struct {
  const fp_reuse_analysis *analysis;
  fp_json_writer json;
} writer;

static json_t *case_json(fp_case one)
{
  return json_pack("{ss ss}", "when", one.when ? one.when : "true", "value", one.value);
}

/* A string, a list of cases, or null if it is unknown. */
static json_t *formula_json(writer *w, const fp_formula *formula)
{
  fp_cases cases = fp_formula_cases(formula, &w->json.arena);
  if (cases.count == 0)
    return json_null();
  if (!cases.items[0].when)
    return json_string(cases.items[0].value);
  json_t *list = json_array();
  for (size_t i = 0; i < cases.count; i++)
    fp_json_append(&w->json, list, case_json(cases.items[i]));
  return list;
}

static void put_value(writer *w, json_t *object, const char *key, const fp_formula *formula)
{
  fp_wide value;
  if (fp_formula_evaluate(formula, w->analysis->known, &value))
    fp_json_put(&w->json, object, key, fp_json_count(value));
}

static void put_maximum(writer *w, json_t *object, const char *key, const fp_maximum *maximum)
{
  fp_case most = fp_maximum_case(maximum, &w->json.arena);
  if (!most.value)
    return;
  json_t *entry = case_json(most);
  fp_json_put(&w->json, entry, "exact", json_boolean(maximum->is_reached));
  fp_json_put(&w->json, object, key, entry);
}

/* A tiled table has only the case of a full tile: its formulas are strings, with conditions apart.
 */
static void put_tiled_formula(writer *w, json_t *object, const char *key, const fp_formula *formula)
{
  fp_cases cases = fp_formula_cases(formula, &w->json.arena);
  fp_json_put(&w->json, object, key, cases.count ? json_string(cases.items[0].value) : json_null());
  if (cases.count && cases.items[0].when)
    fp_json_put(&w->json, object, fp_arena_printf(&w->json.arena, "%s_when", key),
                json_string(cases.items[0].when));
}

static json_t *cost_json(writer *w, const fp_span_size *cost, bool is_tiled)
{
  json_t *object = json_object();
  if (is_tiled) {
    put_tiled_formula(w, object, "working_set_bytes", &cost->bytes);
    put_tiled_formula(w, object, "references_per_iteration", &cost->references);
    return object;
  }
  fp_json_put(&w->json, object, "working_set_bytes", formula_json(w, &cost->bytes));
  fp_json_put(&w->json, object, "references_per_iteration", formula_json(w, &cost->references));
  put_maximum(w, object, "working_set_bytes_max", &cost->most_bytes);
  put_maximum(w, object, "references_per_iteration_max", &cost->most_references);
  return object;
}

static json_t *reuse_json(const fp_loop *loop, const char *loop_name, const fp_reference *from,
                          const fp_reference *to)
{
  return json_pack("{ss? so so so si si}", "loop", loop_name, "from", fp_json_text(from->text),
                   "to", fp_json_text(to->text), "loop_id",
                   loop ? json_integer(loop->index) : json_null(), "from_id", from->index, "to_id",
                   to->index);
}

static json_t *table_json(writer *w, const fp_table *table, bool is_tiled)
{
  json_t *rows = json_array();
  json_t *cost = NULL;
  for (size_t i = 0; i < table->rows.count; i++) {
    const fp_table_row *row = &table->rows.items[i];
    if (i == 0 || row->cost != row[-1].cost) {
      json_decref(cost);
      cost = cost_json(w, row->cost, is_tiled);
    }
    json_t *object = reuse_json(row->loop, row->loop_name, row->from, row->to);
    w->json.failed |= json_object_update(object, cost) != 0;
    fp_json_append(&w->json, rows, object);
  }
  json_decref(cost);
  return rows;
}

static json_t *tiled_json(writer *w, const fp_tiled_table *tiled)
{
  json_t *loops = json_array();
  for (unsigned i = 0; i < tiled->count; i++) {
    const fp_tiled_loop *point = &tiled->points[tiled->order[i]];
    fp_json_append(&w->json, loops,
                   json_pack("{ss si ss ss}", "loop", point->loop->name, "loop_id",
                             point->loop->index, "origin", point->origin, "size", point->size));
  }
  return json_pack("{so so}", "tile_loops", loops, "reuses", table_json(w, &tiled->table, true));
}

static json_t *loops_json(writer *w)
{
  const fp_region *region = w->analysis->region;
  json_t *loops = json_array();
  for (size_t i = 0; i < region->loops.count; i++) {
    const fp_loop *loop = region->loops.items[i];
    json_t *object = json_pack("{si ss si si so}", "id", loop->index, "name", loop->name, "line",
                               loop->position.line, "column", loop->position.column, "parent",
                               loop->parent ? json_integer(loop->parent->index) : json_null());
    w->json.failed |=
        json_object_update_new(object, cost_json(w, w->analysis->table.iterations[i], false)) != 0;
    fp_json_append(&w->json, loops, object);
  }
  return loops;
}

static json_t *arrays_json(writer *w)
{
  const fp_region *region = w->analysis->region;
  json_t *arrays = json_array();
  for (size_t i = 0; i < region->arrays.count; i++) {
    const fp_array *array = region->arrays.items[i];
    json_t *object = json_pack("{so si so}", "name", fp_json_text(array->name), "element_bytes",
                               array->element_bytes, "footprint_bytes",
                               formula_json(w, fp_totals_array(&w->analysis->totals, i)));
    put_value(w, object, "footprint_bytes_value", fp_totals_array(w->analysis->numbers, i));
    fp_json_append(&w->json, arrays, object);
  }
  return arrays;
}

static json_t *references_json(writer *w)
{
  const fp_reuse_analysis *analysis = w->analysis;
  const fp_region *region = analysis->stepped ? analysis->stepped : analysis->region;
  json_t *references = json_array();
  for (size_t i = 0; i < region->references.count; i++) {
    const fp_reference *reference = region->references.items[i];
    json_t *object = fp_json_reference(reference);
    for (int forward = 1; analysis->exact && forward >= 0; forward--) {
      isl_set *reuses =
          (forward ? fp_forward_reuses : fp_backward_reuses)(&analysis->pairs, reference);
      fp_json_put(&w->json, object, forward ? "forward_reuses" : "backward_reuses",
                  json_string(fp_instances_text(reuses, reference->statement, &w->json.arena)));
    }
    fp_json_append(&w->json, references, object);
  }
  return references;
}

static json_t *pairs_json(writer *w)
{
  const fp_reuse_analysis *analysis = w->analysis;
  if (!analysis->exact)
    return json_null();
  json_t *pairs = json_array();
  for (size_t i = 0; i < analysis->pairs.list.count; i++) {
    const fp_pair *pair = &analysis->pairs.list.items[i];
    json_t *object =
        reuse_json(pair->loop, pair->loop ? pair->loop->name : NULL, pair->from, pair->to);
    fp_json_put(&w->json, object, "pairs", json_string(fp_pair_text(pair, &w->json.arena)));
    fp_json_put(&w->json, object, "distance_elements",
                formula_json(w, &analysis->exact[i].distance));
    fp_json_put(&w->json, object, "time", formula_json(w, &analysis->exact[i].time));
    fp_json_append(&w->json, pairs, object);
  }
  return pairs;
}

bool fp_json_add_reuse(json_t *object, const fp_reuse_analysis *analysis, const fp_options *options)
{
  writer w = {.analysis = analysis};
  json_t *notes = json_array();
  json_t *tiled = json_array();
  for (size_t i = 0; i < analysis->region->notes.count; i++)
    fp_json_append(&w.json, notes, fp_json_text(analysis->region->notes.items[i]));
  for (size_t i = 0; i < analysis->tiled.count; i++)
    fp_json_append(&w.json, tiled, tiled_json(&w, analysis->tiled.items[i]));

  fp_json_put(&w.json, object, "notes", notes);
  fp_json_put(&w.json, object, "assumes",
              json_string(fp_arena_adopt(&w.json.arena, fp_condition_text(analysis->assumed))));
  fp_json_put(&w.json, object, "footprint_bytes", formula_json(&w, &analysis->totals.bytes));
  put_value(&w, object, "footprint_bytes_value", &analysis->numbers->bytes);
  fp_json_put(&w.json, object, "arrays", arrays_json(&w));
  fp_json_put(&w.json, object, "loops", loops_json(&w));
  fp_json_put(&w.json, object, "references", references_json(&w));
  fp_json_put(&w.json, object, "reuses",
              analysis->has_pairs ? table_json(&w, &analysis->table, false) : json_null());
  if (analysis->pairs.is_partial)
    fp_json_put(&w.json, object, "reuses_omit_edges", json_true());
  fp_json_put(&w.json, object, "tiled", tiled);
  if (options->pairs)
    fp_json_put(&w.json, object, "pairs", pairs_json(&w));
  fp_json_put(&w.json, object, "accesses_formula", formula_json(&w, &analysis->totals.accesses));
  put_value(&w, object, "accesses", &analysis->numbers->accesses);
  return fp_json_finish(&w.json);
}
