#include "driver/cost.h"

#include "model/reuse/sizes.h"
#include "region/bind.h"
#include "report/json.h"
#include "support/budget.h"

#include <isl/val.h>
#include <math.h>

enum { GUESS_BUDGET = 1000000 };

static const char *worst_reference(const fp_miss_report *misses)
{
  const char *worst = NULL;
  double most = 0;
  for (size_t r = 0; r < misses->region->references.count; r++) {
    double cycles = 0;
    for (unsigned level = 0; level < misses->machine->cache_count; level++)
      cycles += (double)misses->prediction->caches[level].references[r].misses *
                fp_miss_penalty(misses->machine, level);
    if (cycles > most) {
      most = cycles;
      worst = misses->region->references.items[r]->text;
    }
  }
  return worst;
}

/* Return the region's parameters with typical values for the unknown ones, which "guesses" gets. */
static fp_parameter *guess_sizes(const fp_region *region, json_t *guesses, fp_json_writer *w)
{
  fp_budget budget = fp_budget_begin(region->isl, GUESS_BUDGET);
  isl_set *allowed = isl_set_intersect(fp_assumed_sizes(region), isl_set_copy(region->context));
  allowed = isl_set_intersect(allowed, fp_known_sizes(region));
  isl_set *point = fp_typical_point(region, allowed, true);
  isl_set_free(allowed);
  fp_parameter *sizes = FP_NEW_ARRAY(&w->arena, fp_parameter, region->parameters.count);
  for (size_t i = 0; sizes && i < region->parameters.count; i++) {
    sizes[i] = region->parameters.items[i];
    if (sizes[i].origin != FP_VALUE_UNKNOWN)
      continue;
    isl_val *value = isl_set_plain_get_val_if_fixed(point, isl_dim_param, i);
    double guess = isl_val_is_int(value) == isl_bool_true ? fp_val_to_double(value) : 0;
    isl_val_free(value);
    sizes[i].origin = FP_VALUE_ASSUMED;
    sizes[i].value = (int64_t)fmax(-0x1p62, fmin(guess, 0x1p62));
    fp_json_put(w, guesses, sizes[i].name, fp_json_count(sizes[i].value));
  }
  isl_set_free(point);
  return fp_budget_end(budget) ? sizes : NULL;
}

bool fp_json_add_cost(json_t *object, const fp_miss_report *misses)
{
  fp_json_writer w = {0};
  json_t *guesses = json_object();
  json_object_update(guesses, json_object_get(object, "guessed_parameters"));
  fp_miss_report report = *misses;
  fp_region guessed = *misses->region;
  if (fp_region_unknown_parameter(&guessed)) {
    guessed.parameters.items = guess_sizes(misses->region, guesses, &w);
    if (guessed.parameters.items)
      report = fp_miss_report_make(&guessed, misses->machine, &w.arena);
  }
  json_t *cost =
      report.prediction
          ? json_pack("{sf sf so? sO}", "cycles_estimate",
                      fp_cost_cycles(report.prediction, report.machine), "avoidable_share",
                      fp_avoidable_share(report.prediction, report.machine), "worst_reference",
                      fp_json_text(worst_reference(&report)), "guessed_parameters", guesses)
          : json_pack("{so}", "unknown", fp_json_text(report.obstacle));
  json_decref(guesses);
  fp_json_put(&w, object, "cost", cost);
  return fp_json_finish(&w);
}
