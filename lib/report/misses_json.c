#include "report/misses.h"

#include "model/misses/balance.h"
#include "report/json.h"
#include "report/level.h"

#include <math.h>

static json_t *rounded(double value)
{
  return fp_json_count((fp_wide)round(value));
}

json_t *fp_json_with_counts(fp_json_writer *w, json_t *object, const fp_counts *counts)
{
  fp_json_put(w, object, "accesses", fp_json_count(counts->accesses));
  fp_json_put(w, object, "misses", fp_json_count(counts->misses));
  fp_json_put(w, object, "compulsory", fp_json_count(counts->compulsory));
  fp_json_put(w, object, "capacity", fp_json_count(counts->capacity));
  fp_json_put(w, object, "conflict", fp_json_count(counts->conflict));
  fp_json_put(w, object, "write_backs", fp_json_count(counts->write_backs));
  fp_json_put(w, object, "exact", json_boolean(counts->is_exact));
  fp_json_put(w, object, "compulsory_exact", json_boolean(counts->is_compulsory_exact));
  if (!counts->is_exact)
    fp_json_put(w, object, "error", fp_json_count(counts->miss_error));
  if (!counts->is_exact || counts->write_back_error)
    fp_json_put(w, object, "write_backs_error", fp_json_count(counts->write_back_error));
  if (!counts->is_exact && counts->has_ranges) {
    fp_json_put(w, object, "misses_low", fp_json_count(counts->miss_range.low));
    fp_json_put(w, object, "misses_high", fp_json_count(counts->miss_range.high));
    fp_json_put(w, object, "write_backs_low", fp_json_count(counts->write_back_range.low));
    fp_json_put(w, object, "write_backs_high", fp_json_count(counts->write_back_range.high));
  }
  if (counts->split_error)
    fp_json_put(w, object, "kinds_error", fp_json_count(counts->split_error));
  return object;
}

static void put_parts(fp_json_writer *w, json_t *object, const fp_region *region,
                      const fp_cache_prediction *result)
{
  json_t *references = json_array();
  json_t *arrays = json_array();
  json_t *critical = json_array();
  for (size_t r = 0; r < region->references.count; r++)
    fp_json_append(w, references,
                   fp_json_with_counts(w, fp_json_reference(region->references.items[r]),
                                       &result->references[r]));
  for (size_t a = 0; a < region->arrays.count; a++)
    fp_json_append(w, arrays,
                   fp_json_with_counts(
                       w, json_pack("{so}", "name", fp_json_text(region->arrays.items[a]->name)),
                       &result->arrays[a]));
  size_t *order = FP_NEW_ARRAY(&w->arena, size_t, region->references.count);
  size_t count = order ? fp_rank_references(result, region->references.count, order) : 0;
  for (size_t rank = 0; rank < count; rank++)
    fp_json_append(w, critical, json_integer((json_int_t)order[rank]));
  fp_json_put(w, object, "references", references);
  fp_json_put(w, object, "arrays", arrays);
  fp_json_put(w, object, "critical_references", critical);
}

static json_t *padding_json(fp_json_writer *w, const fp_region *region,
                            const fp_cache_prediction *result)
{
  json_t *arrays = json_array();
  for (size_t i = 0; i < result->paddings.count; i++) {
    const fp_padding *padding = &result->paddings.items[i];
    fp_json_append(w, arrays,
                   json_pack("{so so so so so}", "name",
                             fp_json_text(region->arrays.items[padding->array]->name),
                             "stride_bytes", fp_json_count(padding->stride), "sets_reached",
                             fp_json_count(padding->sets_reached), "row_elements",
                             fp_json_count(padding->row), "padded_row_elements",
                             fp_json_count(padding->padded_row)));
  }
  return json_pack("{so so sb so}", "arrays", arrays, "misses",
                   fp_json_count(result->padded_misses), "exact", false, "error",
                   fp_json_count(result->padded_error));
}

static json_t *cache_json(fp_json_writer *w, const fp_miss_report *report, unsigned level)
{
  const fp_prediction *prediction = report->prediction;
  const fp_cache *cache = &report->machine->caches[level];
  const fp_cache_prediction *result = &prediction->caches[level];
  json_t *object = fp_json_with_counts(w, fp_json_level(report->machine, level), &result->total);
  if (level < report->machine->cache_count) {
    fp_wide traffic = fp_traffic_bytes(prediction, report->machine, level);
    double fill_time = fp_fill_time(&prediction->locality,
                                    (double)cache->bytes / (double)prediction->locality.line);
    fp_json_put(w, object, "traffic_bytes", fp_json_count(traffic));
    if (prediction->flops)
      fp_json_put(w, object, "bytes_per_flop",
                  json_real((double)traffic / (double)prediction->flops));
    fp_json_put(w, object, "fill_time_estimate", fill_time > 0 ? rounded(fill_time) : json_null());
  }
  if (result->paddings.count)
    fp_json_put(w, object, "padding", padding_json(w, report->region, result));
  put_parts(w, object, report->region, result);
  return object;
}

static json_t *locality_json(fp_json_writer *w, const fp_prediction *prediction)
{
  const fp_locality *locality = &prediction->locality;
  json_t *histogram = json_array();
  json_t *curve = json_array();
  json_t *footprints = json_array();
  for (size_t i = 0; i < locality->curve.count; i++) {
    const fp_curve_point *point = &locality->curve.items[i];
    double fill_time = fp_fill_time(locality, point->lines);
    fp_json_append(w, histogram,
                   json_pack("{so so so so}", "min_distance", rounded(i ? point[-1].lines + 1 : 1),
                             "max_distance", rounded(point->lines), "reuses",
                             rounded(point->reuses), "error", rounded(point->error)));
    fp_json_append(w, curve,
                   json_pack("{so so sf so so}", "bytes",
                             rounded(point->lines * (double)locality->line), "misses",
                             rounded(point->misses), "miss_ratio",
                             point->misses / fmax(1, (double)prediction->accesses), "error",
                             rounded(point->error), "fill_time_estimate",
                             fill_time > 0 ? rounded(fill_time) : json_null()));
  }
  for (size_t i = 0; i < locality->footprints.count; i++)
    fp_json_append(w, footprints,
                   json_pack("{so sf}", "window", rounded(locality->footprints.items[i].window),
                             "lines_estimate", locality->footprints.items[i].lines));
  return json_pack("{so sb so so so so}", "line_bytes", fp_json_count(locality->line), "exact",
                   locality->is_exact, "first_touches", rounded(locality->first_touches),
                   "reuse_distance_histogram", histogram, "miss_ratio_curve", curve,
                   "footprint_function", footprints);
}

bool fp_json_add_misses(json_t *object, const fp_miss_report *report)
{
  fp_json_writer w = {0};
  const fp_prediction *prediction = report->prediction;
  if (!prediction) {
    fp_json_put(&w, object, "no_prediction", fp_json_text(report->obstacle));
    return fp_json_finish(&w);
  }
  json_t *caches = json_array();
  for (unsigned level = 0; level < report->machine->level_count; level++)
    fp_json_append(&w, caches, cache_json(&w, report, level));
  fp_json_put(&w, object, "accesses", fp_json_count(prediction->accesses));
  fp_json_put(&w, object, "flops", fp_json_count(prediction->flops));
  fp_json_put(&w, object, "caches", caches);
  double cycles = fp_mean_access_time(prediction, report->machine);
  if (cycles > 0)
    fp_json_put(&w, object, "average_access_cycles_estimate", json_real(cycles));
  fp_json_put(&w, object, "locality", locality_json(&w, prediction));
  return fp_json_finish(&w);
}
