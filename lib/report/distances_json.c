#include "model/regimes/cliffs.h"
#include "report/distances.h"
#include "report/fields.h"
#include "report/json.h"

#include <math.h>

typedef struct {
  const fp_reuse_distances *distances;
  const fp_machine *machine;
  fp_json_writer json;
} writer;

static const char *formula(writer *w, fp_terms terms)
{
  return fp_distance_text(w->distances, terms, &w->json.arena);
}

static void put_formula(writer *w, json_t *object, const char *key, const fp_terms *terms)
{
  fp_json_put(&w->json, object, key, terms ? fp_json_text(formula(w, *terms)) : json_null());
}

/* With its value and the first cache that holds so many lines, if the sizes are known. */
static void put_lines(writer *w, json_t *object, const char *key, const fp_terms *lines)
{
  put_formula(w, object, key, lines);
  double value = lines ? fp_known_lines(w->distances, *lines) : NAN;
  if (isnan(value))
    return;
  fp_json_put(&w->json, object, fp_arena_printf(&w->json.arena, "%s_value", key),
              fp_json_count((fp_wide)value));
  const fp_cache *cache = fp_cache_holding(w->distances, w->machine, value);
  fp_json_put(&w->json, object, "fits", cache ? fp_json_text(cache->name) : json_null());
}

static void add_to_row(writer *w, json_t *object, const fp_row_distance *row)
{
  bool is_known = row && row->is_known;
  put_formula(w, object, "iterations", is_known ? &row->iterations : NULL);
  put_formula(w, object, "reuse_distance_bytes", is_known ? &row->bytes : NULL);
  put_lines(w, object, "reuse_distance_lines", is_known ? &row->lines : NULL);
  if (is_known)
    fp_json_put(&w->json, object, "reuse_distance_varies", json_boolean(row->short_share < 1));
}

static const char *condition(writer *w, size_t index)
{
  const fp_regime *regime = &w->distances->regimes.items[index];
  fp_arena *arena = &w->json.arena;
  const char *begun =
      index == 0 ? NULL : fp_arena_printf(arena, "%s > cache_bytes", formula(w, regime->distance));
  if (index + 1 == w->distances->regimes.count)
    return begun ? begun : "true";
  return fp_arena_printf(arena, "%s%s%s <= cache_bytes", begun ? begun : "", begun ? " and " : "",
                         formula(w, regime[1].distance));
}

/* What a regime and its cliffs have in common. */
static json_t *with_cause(writer *w, json_t *object, const fp_regime *regime)
{
  json_t *arrays = json_array();
  for (size_t a = 0; a < regime->arrays.count; a++)
    fp_json_append(&w->json, arrays, fp_json_text(regime->arrays.items[a]->name));
  const fp_loop *loop = regime->loop;
  json_t *cause = json_pack("{so so so sb sb}", "arrays", arrays, "loop",
                            loop ? fp_json_text(loop->name) : json_null(), "loop_id",
                            loop ? json_integer(loop->index) : json_null(), "gradual",
                            regime->short_share < 1, "exact", false);
  w->json.failed |= json_object_update_new(object, cause) != 0;
  if (regime->to) {
    fp_json_put(&w->json, object, "from_id", json_integer(regime->from->index));
    fp_json_put(&w->json, object, "to_id", json_integer(regime->to->index));
  }
  return object;
}

static json_t *regime_json(writer *w, size_t index)
{
  const fp_reuse_distances *distances = w->distances;
  const fp_regime *regime = &distances->regimes.items[index];
  json_t *caches = json_array();
  json_t *rising = json_array();
  for (unsigned c = 0; c < w->machine->cache_count; c++) {
    const fp_cache *cache = &w->machine->caches[c];
    if (cache->line != distances->line ||
        fp_regime_at(distances, &distances->scales.known, cache->bytes) != (int)index)
      continue;
    fp_json_append(&w->json, caches, fp_json_text(cache->name));
    if (fp_is_rising(distances, &distances->scales.known, cache->bytes))
      fp_json_append(&w->json, rising, fp_json_text(cache->name));
  }
  json_t *distance = index ? fp_json_text(formula(w, regime->distance)) : json_null();
  return with_cause(w,
                    json_pack("{so so so sI so so}", "when", fp_json_text(condition(w, index)),
                              "working_set_bytes", distance, "misses",
                              fp_json_text(formula(w, regime->misses)), "line_bytes",
                              (json_int_t)distances->line, "caches", caches, "rising", rising),
                    regime);
}

static json_t *cliff_json(writer *w, size_t index, const fp_cache *cache, const fp_cliff *cliff)
{
  json_t *parameters = json_array();
  int64_t value = cliff->value;
  for (unsigned v = 0; v < w->distances->scales.count; v++)
    if (cliff->varied >> v & 1)
      fp_json_append(&w->json, parameters,
                     fp_json_text(fp_cliff_name(w->distances, cliff, v, &value, &w->json.arena)));
  return with_cause(w,
                    json_pack("{so sI so sI sI sf}", "cache", fp_json_text(cache->name), "regime",
                              (json_int_t)index, "parameters", parameters, "value",
                              (json_int_t)value, "end",
                              (json_int_t)(value + cliff->end - cliff->value), "factor",
                              round(100 * cliff->factor) / 100),
                    cliff->regime);
}

static void add_regimes(writer *w, json_t *object)
{
  json_t *regimes = json_array();
  json_t *cliffs = json_array();
  for (size_t i = 0; i < w->distances->regimes.count; i++) {
    fp_json_append(&w->json, regimes, regime_json(w, i));
    for (unsigned c = 0; i > 0 && c < w->machine->cache_count; c++) {
      const fp_cache *cache = &w->machine->caches[c];
      fp_cliffs own = fp_find_cliffs(w->distances, &w->distances->regimes.items[i], cache);
      for (unsigned k = 0; k < own.count; k++)
        fp_json_append(&w->json, cliffs, cliff_json(w, i, cache, &own.items[k]));
    }
  }
  fp_json_put(&w->json, object, "regimes", regimes);
  fp_json_put(&w->json, object, "cliffs", cliffs);
}

bool fp_json_add_distances(json_t *object, const fp_reuse_distances *distances,
                           const fp_machine *machine)
{
  writer w = {.distances = distances, .machine = machine};
  for (size_t i = 0; i < fp_length_field(object, "reuses"); i++)
    add_to_row(&w, fp_item(object, "reuses", i), distances->rows ? &distances->rows[i] : NULL);
  const fp_terms *lines = distances->array_lines;
  for (size_t a = 0; a < fp_length_field(object, "arrays"); a++)
    put_lines(&w, fp_item(object, "arrays", a), "footprint_lines", lines ? &lines[a] : NULL);
  put_lines(&w, object, "footprint_lines", lines ? &distances->lines : NULL);
  add_regimes(&w, object);
  return fp_json_finish(&w.json);
}
