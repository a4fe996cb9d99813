#include "profile/file/spelling.h"
#include "report/extrapolation.h"
#include "report/level.h"

#include <math.h>
#include <string.h>

enum { LONGEST_TEXT = 36 };

const char *fp_law_text(fp_extrapolation_report *r, fp_law law)
{
  const fp_extrapolation *result = r->result;
  bool is_named = result->runs.name && !result->scale.is_exponential;
  const char *size = is_named ? result->runs.name : "data";
  double power = law.power * (is_named ? result->scale.rate : 1);
  const char *logarithm = law.has_log ? fp_arena_printf(&r->arena, " log %s", size) : "";
  if (fabs(power) < 0.005)
    return law.has_log ? logarithm + (*logarithm == ' ') : "1";
  const char *exponent = fp_arena_printf(&r->arena, "^%.2f", power);
  for (int denominator = 3; denominator > 0; denominator--) {
    double numerator = round(power * denominator);
    if (fabs(power * denominator - numerator) < 1e-6)
      exponent = denominator > 1 ? fp_arena_printf(&r->arena, "^(%.0f/%d)", numerator, denominator)
                                 : fp_arena_printf(&r->arena, "^%.0f", numerator);
  }
  return fp_arena_printf(&r->arena, "%s%s%s", size, strcmp(exponent, "^1") != 0 ? exponent : "",
                         logarithm);
}

const char *fp_site_text(fp_extrapolation_report *r, const fp_access_site *site)
{
  fp_excerpt spelling = fp_access_spelling(&site->place);
  if (!spelling.length)
    spelling = (fp_excerpt){site->place.function, strlen(site->place.function)};
  return spelling.length ? fp_brief_text(&r->arena, spelling.start, spelling.length, LONGEST_TEXT)
                         : "(unknown)";
}

static fp_wide whole(double count)
{
  return (fp_wide)round(count);
}

static json_t *rounded(double count)
{
  return fp_json_count(whole(count));
}

fp_counts fp_expected_counts(const fp_expectation *estimate, unsigned level)
{
  const fp_expected_misses *m = &estimate->caches[level];
  fp_counts counts = {.accesses = whole(estimate->accesses),
                      .misses = whole(m->misses),
                      .compulsory = whole(m->compulsory),
                      .conflict = whole(m->conflict),
                      .truly_shared = whole(m->truly_shared),
                      .falsely_shared = whole(m->falsely_shared),
                      .write_backs = whole(m->write_backs),
                      .miss_error = whole(m->error),
                      .write_back_error = whole(m->write_back_error)};
  counts.capacity = counts.misses - counts.compulsory - counts.conflict - counts.truly_shared -
                    counts.falsely_shared;
  if (counts.capacity < 0) { /* by rounding */
    counts.misses -= counts.capacity;
    counts.capacity = 0;
  }
  return counts;
}

double fp_check_error(const fp_expectation *estimate, unsigned level)
{
  const fp_check *check = &estimate->checks[level];
  return (check->predicted - check->measured) / fmax(1, check->measured);
}

static json_t *with_estimate(fp_json_writer *w, json_t *object, const fp_expectation *estimate,
                             unsigned level)
{
  fp_counts counts = fp_expected_counts(estimate, level);
  fp_json_with_invalidations(w, fp_json_with_counts(w, object, &counts), &counts);
  fp_json_put(w, object, "check",
              json_pack("{so so sf}", "measured", rounded(estimate->checks[level].measured),
                        "predicted", rounded(estimate->checks[level].predicted), "relative_error",
                        fp_check_error(estimate, level)));
  return object;
}

static json_t *site_json(fp_extrapolation_report *r, size_t index)
{
  const fp_access_site *site = r->result->references.items[index].site;
  const fp_object *object = r->result->references.items[index].object;
  return json_pack("{sI so so ss so so sI sI}", "id", (json_int_t)index, "text",
                   fp_json_text(fp_site_text(r, site)), "array",
                   object ? fp_json_text(object->name) : json_null(), "kind",
                   site->is_write ? "write" : "read", "function",
                   fp_json_text(site->place.function), "file", fp_json_text(site->place.file),
                   "line", (json_int_t)site->place.line, "column", (json_int_t)site->place.column);
}

static json_t *cache_json(fp_extrapolation_report *r, fp_json_writer *w, unsigned level)
{
  const fp_extrapolation *result = r->result;
  json_t *cache = with_estimate(w, fp_json_level(&result->machine, level), &result->total, level);
  json_t *references = json_array();
  for (size_t i = 0; i < result->references.count; i++)
    fp_json_append(w, references,
                   with_estimate(w, site_json(r, i), &result->references.items[i].estimate, level));
  fp_json_put(w, cache, "references", references);
  return cache;
}

static json_t *law_json(fp_extrapolation_report *r, fp_law law)
{
  return fp_json_text(fp_law_text(r, law));
}

static json_t *growth_json(fp_extrapolation_report *r, fp_json_writer *w, size_t index)
{
  const fp_expected_reference *reference = &r->result->references.items[index];
  json_t *object = site_json(r, index), *bands = json_array();
  for (size_t i = 0; i < reference->forecast.bands.count; i++) {
    const fp_reuse_band *band = &reference->forecast.bands.items[i];
    fp_json_append(w, bands,
                   json_pack("{so so so so}", "reuses_estimate", rounded(band->count),
                             "reuses_grow_as", law_json(r, band->law), "median_distance_estimate",
                             rounded(band->distance.value), "distance_grows_as",
                             law_json(r, band->distance.law)));
  }
  fp_json_put(w, object, "accesses_grow_as", law_json(r, reference->forecast.all.law));
  fp_json_put(w, object, "bands", bands);
  fp_json_put(w, object, "runs", json_integer(reference->runs));
  fp_json_put(w, object, "misfit", json_real(reference->misfit));
  fp_json_put(w, object, "fits_badly", json_boolean(reference->fits_badly));
  return object;
}

static json_t *fit_json(fp_extrapolation_report *r, fp_json_writer *w)
{
  const fp_extrapolation *result = r->result;
  json_t *runs = json_array(), *references = json_array();
  for (const fp_run *run = result->runs.items; run < result->runs.items + result->runs.count; run++)
    fp_json_append(w, runs,
                   json_pack("{so so so so}", "profile", fp_json_text(run->path), "size",
                             rounded(run->size), "data_bytes", rounded(fp_data_bytes(run->profile)),
                             "accesses", fp_json_count(run->profile->total.accesses)));
  for (size_t i = 0; i < result->references.count; i++)
    fp_json_append(w, references, growth_json(r, w, i));
  double worst = 0;
  for (unsigned level = 0; level < result->machine.cache_count; level++)
    worst = fmax(worst, fabs(fp_check_error(&result->total, level)));
  return json_pack("{sf so so}", "check_error", worst, "runs", runs, "references", references);
}

static json_t *locality_json(const fp_extrapolation *result, fp_json_writer *w)
{
  json_t *curve = json_array();
  double line = (double)result->runs.items[0].profile->line;
  for (unsigned i = 0; i < FP_MISS_CURVE_POINTS; i++) {
    fp_json_append(w, curve,
                   json_pack("{so so sf}", "bytes", rounded(fp_curve_lines(i) * line),
                             "misses_estimate", rounded(result->miss_curve[i]), "miss_ratio",
                             result->miss_curve[i] / fmax(1, result->total.accesses)));
    if (fp_curve_lines(i) * line >= result->data_bytes)
      break;
  }
  return json_pack("{so sb so}", "line_bytes", rounded(line), "exact", false, "miss_ratio_curve",
                   curve);
}

static json_t *size_curves_json(const fp_extrapolation *result, fp_json_writer *w)
{
  json_t *caches = json_array();
  for (unsigned level = 0; level < result->machine.cache_count; level++) {
    json_t *points = json_array();
    for (size_t i = 0; i < result->size_curve.count; i++) {
      const fp_size_point *p = &result->size_curve.items[i];
      fp_json_append(w, points, json_pack("[fff]", p->size, p->misses[level], p->accesses));
    }
    fp_json_append(w, caches,
                   json_pack("{so so}", "name", fp_json_text(result->machine.caches[level].name),
                             "points", points));
  }
  const fp_runs *runs = &result->runs;
  return json_pack("{so sb sf so}", "label",
                   fp_json_text(runs->name ? runs->name : "bytes of data"), "exact", false,
                   "largest_run", runs->items[fp_last_run(runs->count)].size, "caches", caches);
}

json_t *fp_extrapolation_json(fp_extrapolation_report *r)
{
  const fp_extrapolation *result = r->result;
  fp_json_writer w = {0};
  json_t *sizes = json_object(), *caches = json_array(), *notes = json_array();
  for (size_t i = 0; i < r->options->sizes.count; i++)
    fp_json_put(&w, sizes, r->options->sizes.items[i].name,
                fp_json_count(r->options->sizes.items[i].value));
  for (unsigned level = 0; level < result->machine.cache_count; level++)
    fp_json_append(&w, caches, cache_json(r, &w, level));
  for (size_t i = 0; i < result->notes.count; i++)
    fp_json_append(&w, notes, fp_json_text(result->notes.items[i]));
  json_t *document =
      json_pack("{si sb so so so so so so so so}", "schema", 1, "exact", false, "parameters", sizes,
                "data_bytes_estimate", rounded(result->data_bytes), "accesses",
                rounded(result->total.accesses), "accesses_error",
                rounded(result->total.accesses_error), "caches", caches, "fit", fit_json(r, &w),
                "locality", locality_json(result, &w), "notes", notes);
  if (result->size_curve.count)
    fp_json_put(&w, document, "size_curves", size_curves_json(result, &w));
  if (fp_json_finish(&w))
    return document;
  json_decref(document);
  return NULL;
}
