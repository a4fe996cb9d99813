/* Each reference is fitted twice: to all runs for the answer, and to all but the largest, to see
 * how well that one would have been predicted. */
#include "profile/extrapolate/extrapolate.h"

#include "profile/file/losses.h"

#include <math.h>
#include <stdlib.h>

enum { SIZE_POINTS = 24 };
static const double most_accesses = 1e30;

static fp_aim aim_at(const fp_runs *runs, unsigned count, double size)
{
  fp_aim at = {.axis = fp_runs_axis(runs, count, size)};
  double bytes[FP_MAX_RUNS] = {0}, accesses[FP_MAX_RUNS] = {0};
  for (unsigned k = 0; k < count; k++) {
    bytes[k] = fp_data_bytes(runs->items[k].profile);
    accesses[k] = (double)runs->items[k].profile->total.accesses;
  }
  at.accesses = fp_growth_fit(&at.axis, accesses, FP_GROWING_COUNT).law;
  at.lines = runs->name ? fp_growth_fit(&at.axis, bytes, FP_GROWING_COUNT).value : size;
  at.lines = fmax(1, at.lines / (double)runs->items[0].profile->line);
  return at;
}

double fp_curve_lines(unsigned point)
{
  return ldexp(4 + point % 4, (int)(point / 4));
}

static void add_estimate(fp_expectation *sum, const fp_expectation *part)
{
  sum->measured_accesses += part->measured_accesses;
  sum->accesses += part->accesses;
  sum->accesses_error += part->accesses_error;
  for (unsigned level = 0; level < FP_MAX_CACHES; level++) {
    fp_expected_add(&sum->caches[level], &part->caches[level]);
    sum->checks[level].predicted += part->checks[level].predicted;
  }
}

static double misfit_of(const fp_forecast *forecast)
{
  double misfit = forecast->all.misfit;
  for (size_t i = 0; i < forecast->bands.count; i++) {
    const fp_reuse_band *band = &forecast->bands.items[i];
    if (band->count >= 0.05 * forecast->all.value && band->distance.value > FP_SHORTEST_WINDOW)
      misfit = fmax(misfit, band->distance.misfit);
  }
  return misfit;
}

/* Copy what the reports show. */
static fp_forecast summary_of(const fp_forecast *forecast, fp_arena *arena)
{
  fp_forecast summary = {.all = forecast->all, .always = forecast->always};
  for (size_t i = 0; i < forecast->bands.count; i++)
    FP_PUSH(arena, summary.bands, forecast->bands.items[i]);
  return summary;
}

static void add_to_curves(fp_extrapolation *result, const fp_reference_model *model,
                          const fp_forecast *forecast, fp_arena *scratch)
{
  for (unsigned i = 0; i < FP_MISS_CURVE_POINTS; i++)
    result->miss_curve[i] +=
        forecast->always.value + fp_pieces_beyond(&forecast->likely, fp_curve_lines(i));
  for (size_t i = 0; i < result->size_curve.count; i++) {
    fp_size_point *point = &result->size_curve.items[i];
    fp_aim at = aim_at(&result->runs, result->runs.count, point->size);
    fp_reference_forecast at_size = fp_forecast_reference(model, &at, scratch);
    point->accesses += at_size.forecast.all.value;
    for (unsigned level = 0; level < result->machine.cache_count; level++)
      point->misses[level] += at_size.caches[level].misses;
  }
}

static void add_reference(fp_extrapolation *result, const fp_match *match, const fp_aim *target,
                          const fp_aim *held_out)
{
  const fp_runs *runs = &result->runs;
  fp_arena scratch = {0};
  fp_reference_model model =
      fp_model_reference(runs, &target->axis, match, &result->machine, &scratch);
  fp_reference_forecast at_size = fp_forecast_reference(&model, target, &scratch);
  fp_reference_model smaller =
      fp_model_reference(runs, &held_out->axis, match, &result->machine, &scratch);
  fp_reference_forecast check = fp_forecast_reference(&smaller, held_out, &scratch);

  const fp_growth *all = &at_size.forecast.all;
  fp_expected_reference reference = {
      .site = match->site,
      .object = match->object,
      .estimate = {.accesses = all->value,
                   .accesses_error = all->value * all->doubt,
                   .measured_accesses = fp_cells_accesses(&match->cells[fp_last_run(runs->count)])},
      .forecast = summary_of(&at_size.forecast, &result->arena),
      .misfit = misfit_of(&at_size.forecast)};
  for (unsigned k = 0; k < runs->count; k++)
    reference.runs += match->cells[k].count > 0;
  for (unsigned level = 0; level < result->machine.cache_count && !scratch.failed; level++) {
    reference.estimate.caches[level] = at_size.caches[level];
    reference.estimate.checks[level] =
        (fp_check){.measured = (double)model.measured[fp_last_run(runs->count)][level].misses,
                   .predicted = check.caches[level].misses};
  }
  add_estimate(&result->total, &reference.estimate);
  add_to_curves(result, &model, &at_size.forecast, &scratch);
  if (match->cells[fp_last_run(runs->count)].count)
    FP_PUSH(&result->arena, result->references, reference);
  result->arena.failed |= scratch.failed;
  fp_arena_clear(&scratch);
}

/* Each line is touched first once, and the data's size is better known than any reference's part
 * of it. That does not hold where threads have caches of their own. */
static void share_out_first_touches(fp_extrapolation *result, double lines)
{
  const fp_profile *largest = result->runs.items[fp_last_run(result->runs.count)].profile;
  double added = 0;
  for (unsigned level = 0; level < result->machine.cache_count; level++) {
    fp_expected_misses *total = &result->total.caches[level];
    if (total->compulsory <= 0 ||
        fp_cell_reuses(largest, &largest->total, &result->machine.caches[level]) !=
            &largest->total.shared)
      continue;
    double gain = lines / total->compulsory - 1;
    added = 0;
    for (size_t i = 0; i < result->references.count; i++) {
      fp_expectation *reference = &result->references.items[i].estimate;
      fp_expected_misses *part = &reference->caches[level];
      double more = fmin(gain * part->compulsory, reference->accesses - part->misses);
      part->compulsory += more;
      part->misses += more;
      added += more;
    }
    total->compulsory += added;
    total->misses += added;
  }
  for (unsigned i = 0; i < FP_MISS_CURVE_POINTS; i++)
    result->miss_curve[i] += added;
}

/* Doubts cover only the laws that were tried. The check shows what they all get wrong. */
static void widen_errors(fp_expectation *estimate, unsigned levels)
{
  estimate->accesses_error = fmax(1, hypot(estimate->accesses_error, 0.005 * estimate->accesses));
  for (unsigned level = 0; level < levels; level++) {
    fp_expected_misses *expected = &estimate->caches[level];
    const fp_check *check = &estimate->checks[level];
    double off = fabs(check->predicted - check->measured);
    /* As a share of the misses or of the accesses, whichever is less: past a cliff, an error in the
     * few misses before it hardly matters. */
    double missed = fmin(off / fmax(1, fmax(check->predicted, check->measured)),
                         off / fmax(1, estimate->measured_accesses) * estimate->accesses /
                             fmax(1, expected->misses));
    expected->error = fmax(1, hypot(expected->error, (0.02 + missed) * expected->misses));
    expected->write_back_error =
        hypot(expected->write_back_error, (0.02 + missed) * expected->write_backs);
  }
}

/* Only a reference that matters to some cache can fit badly. */
static bool fits_badly(const fp_extrapolation *result, const fp_expected_reference *reference)
{
  for (unsigned level = 0; level < result->machine.cache_count; level++) {
    const fp_expected_misses *expected = &reference->estimate.caches[level];
    bool is_doubtful =
        expected->error > 0.2 * expected->misses || reference->misfit > 0.1 || reference->runs < 3;
    if (is_doubtful &&
        expected->misses + expected->error > 0.02 * result->total.caches[level].misses)
      return true;
  }
  return false;
}

static int compare_references(const void *left, const void *right)
{
  const fp_expected_reference *a = left, *b = right;
  double more = 0;
  for (unsigned level = 0; level < FP_MAX_CACHES; level++)
    more += b->estimate.caches[level].misses - a->estimate.caches[level].misses;
  if (more != 0)
    return more > 0 ? 1 : -1;
  const fp_code_place *p = &a->site->place, *q = &b->site->place;
  return p->line != q->line ? (p->line > q->line) - (p->line < q->line)
                            : (p->column > q->column) - (p->column < q->column);
}

static void add_notes(fp_extrapolation *result, const fp_size_axis *axis)
{
  const fp_runs *runs = &result->runs;
  unsigned last = fp_last_run(runs->count);
  double span = axis->sizes[last] - axis->sizes[0];
  for (unsigned k = 0; k < runs->count; k++) {
    const char *losses = fp_loss_note(runs->items[k].profile, &result->arena);
    if (losses)
      FP_PUSH(&result->arena, result->notes,
              fp_arena_printf(&result->arena, "%s: %s", runs->items[k].path, losses));
  }
  if (fmax(axis->target - axis->sizes[last], axis->sizes[0] - axis->target) > 3 * span)
    FP_PUSH(&result->arena, result->notes,
            "the target is far from the runs, for how little they differ: spread their sizes out");
  for (unsigned k = 0; k < last; k++)
    if (runs->items[k].profile->threads != runs->items[last].profile->threads) {
      FP_PUSH(&result->arena, result->notes,
              "the runs have different numbers of threads, which the model takes for growth");
      break;
    }
  for (unsigned level = 0; level < result->machine.cache_count; level++) {
    const fp_expected_misses *expected = &result->total.caches[level];
    if (expected->error > 0.25 * expected->misses)
      FP_PUSH(&result->arena, result->notes,
              fp_arena_printf(&result->arena,
                              "%s's misses are uncertain: the runs grow unevenly, or the target is "
                              "near a cliff; a larger run would help",
                              result->machine.caches[level].name));
    if (expected->conflict > 0.1 * expected->misses && !expected->is_modelled)
      FP_PUSH(&result->arena, result->notes,
              fp_arena_printf(&result->arena,
                              "many of %s's misses are conflicts, which depend on the exact size",
                              result->machine.caches[level].name));
  }
}

static void plan_size_curve(fp_extrapolation *result)
{
  const fp_runs *runs = &result->runs;
  double low = fmin(runs->items[0].size, runs->target);
  double high = fmax(runs->items[fp_last_run(runs->count)].size, runs->target);
  for (int i = 0; i <= SIZE_POINTS; i++)
    FP_PUSH(&result->arena, result->size_curve,
            (fp_size_point){.size = low * pow(high / low, (double)i / SIZE_POINTS)});
}

bool fp_extrapolate(fp_extrapolation *result, const fp_options *options, fp_error *error)
{
  fp_runs *runs = &result->runs;
  fp_matches matches = {0};
  if (!fp_runs_arrange(runs, options, error) ||
      !fp_match_sites(&matches, runs, &result->arena, error))
    return false;
  const fp_run *largest = &runs->items[fp_last_run(runs->count)];
  if (!fp_profile_machine(&result->machine, NULL, largest->profile, options, error))
    return false;
  fp_aim target = aim_at(runs, runs->count, runs->target);
  fp_aim held_out = aim_at(runs, fp_last_run(runs->count), largest->size);
  if (!(fabs(target.axis.target - target.axis.sizes[fp_last_run(runs->count)]) < log(1e12)))
    return fp_fail(error, FP_BAD_USAGE, "the target's data is over 10^12 times from the runs'");
  result->scale = fp_runs_scale(runs, runs->count);
  result->data_bytes = target.lines * (double)largest->profile->line;
  if (options->curves || options->format == FP_FORMAT_HTML)
    plan_size_curve(result);

  for (size_t i = 0; i < matches.count && !result->arena.failed; i++)
    add_reference(result, &matches.items[i], &target, &held_out);
  if (!(result->total.accesses + result->total.accesses_error < most_accesses))
    return fp_fail(error, FP_BAD_USAGE, "the target would make over 10^30 accesses");
  for (unsigned level = 0; level < result->machine.cache_count; level++) {
    fp_profile_misses measured =
        fp_cell_misses(largest->profile, &largest->profile->total, &result->machine.caches[level]);
    result->total.checks[level].measured = (double)measured.misses;
    result->total.checks[level].is_exact = measured.is_exact;
  }
  share_out_first_touches(result, target.lines);
  widen_errors(&result->total, result->machine.cache_count);
  for (size_t i = 0; i < result->references.count; i++) {
    fp_expected_reference *reference = &result->references.items[i];
    widen_errors(&reference->estimate, result->machine.cache_count);
    reference->fits_badly = fits_badly(result, reference);
  }
  if (result->references.count)
    qsort(result->references.items, result->references.count, sizeof(fp_expected_reference),
          compare_references);
  add_notes(result, &target.axis);
  return !result->arena.failed || fp_fail_memory(error);
}
