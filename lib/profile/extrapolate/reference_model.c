/* Sets blur a cache's edge. Where the runs simulated the cache, the blur is that of contiguous
 * data, one way to either side, and the conflicts that the runs had beyond it are carried over as a
 * share of the reuses that would hit. Otherwise it is the model that reports use. */
#include "profile/extrapolate/reference_model.h"

#include <math.h>

void fp_expected_add(fp_expected_misses *sum, const fp_expected_misses *part)
{
  sum->misses += part->misses;
  sum->compulsory += part->compulsory;
  sum->conflict += part->conflict;
  sum->truly_shared += part->truly_shared;
  sum->falsely_shared += part->falsely_shared;
  sum->write_backs += part->write_backs;
  sum->write_back_error += part->write_back_error;
  sum->error += part->error;
  sum->is_modelled |= part->is_modelled;
}

static unsigned view_of(const fp_reference_model *model, unsigned level)
{
  const fp_profile *profile = model->runs->items[fp_last_run(model->runs->count)].profile;
  const fp_cache *caches = model->machine->caches;
  return fp_cell_reuses(profile, &profile->total, &caches[level]) !=
         fp_cell_reuses(profile, &profile->total, &caches[0]);
}

static double count_of(const fp_histogram *histogram)
{
  double count = 0;
  for (size_t i = 0; i < histogram->count; i++)
    count += (double)histogram->items[i].count;
  return count;
}

static fp_spectrum spectrum_of(const fp_profile *profile, const fp_cell_list *cells,
                               const fp_cache *cache, bool of_writes, fp_arena *arena)
{
  FP_LIST(const fp_histogram *) parts = {0};
  double always = 0;
  for (size_t i = 0; i < cells->count; i++) {
    const fp_reuses *reuses = fp_cell_reuses(profile, cells->items[i], cache);
    FP_PUSH(arena, parts, of_writes ? &reuses->write_distances : &reuses->distances);
    always += of_writes ? (double)reuses->first_writes
                        : (double)reuses->first_touches + count_of(&reuses->truly_shared) +
                              count_of(&reuses->falsely_shared);
  }
  const fp_reuses *all = fp_cell_reuses(profile, &profile->total, cache);
  return fp_spectrum_of(always, parts.items, parts.count,
                        of_writes ? &all->write_distances : &all->distances, arena);
}

static fp_trend trend_of(const fp_reference_model *model, const fp_size_axis *axis,
                         const fp_cache *cache, bool of_writes, fp_arena *arena)
{
  fp_spectrum *spectra = FP_NEW_ARRAY(arena, fp_spectrum, axis->count);
  if (!spectra)
    return (fp_trend){0};
  for (unsigned k = 0; k < axis->count; k++)
    spectra[k] = spectrum_of(model->runs->items[k].profile, &model->match->cells[k], cache,
                             of_writes, arena);
  return fp_trend_of(axis, spectra, arena);
}

fp_reference_model fp_model_reference(const fp_runs *runs, const fp_size_axis *axis,
                                      const fp_match *match, const fp_machine *machine,
                                      fp_arena *arena)
{
  fp_reference_model model = {.runs = runs, .match = match, .machine = machine};
  model.measured = fp_arena_alloc(arena, runs->count, sizeof *model.measured);
  for (unsigned level = 0; level < machine->cache_count && model.measured; level++) {
    const fp_cache *cache = &machine->caches[level];
    unsigned view = view_of(&model, level);
    if (!model.misses[view].spectra) {
      model.misses[view] = trend_of(&model, axis, cache, false, arena);
      model.write_backs[view] = trend_of(&model, axis, cache, true, arena);
    }
    for (unsigned k = 0; k < runs->count; k++)
      for (size_t i = 0; i < match->cells[k].count; i++) {
        fp_profile_misses part =
            fp_cell_misses(runs->items[k].profile, match->cells[k].items[i], cache);
        fp_profile_misses_add(&model.measured[k][level], &part);
      }
  }
  return model;
}

/* The integral up to "distance" of a chance that rises from 0 to 1 within "blur" of "edge". */
static double ramp_area(double distance, double edge, double blur)
{
  double past = distance - edge;
  if (past <= -blur)
    return 0;
  return past >= blur ? past : (past + blur) * (past + blur) / (4 * blur);
}

static double beyond_edge(const fp_reuse_pieces *pieces, double edge, double blur)
{
  double count = 0;
  for (size_t i = 0; i < pieces->count; i++) {
    const fp_reuse_piece *p = &pieces->items[i];
    if (p->low >= edge + blur)
      count += p->count;
    else if (p->high > p->low)
      count += p->count * (ramp_area(p->high, edge, blur) - ramp_area(p->low, edge, blur)) /
               (p->high - p->low);
  }
  return count;
}

double fp_pieces_beyond(const fp_reuse_pieces *pieces, double lines)
{
  return beyond_edge(pieces, lines, 0);
}

static double missing(const fp_reuse_pieces *pieces, const fp_cache *cache, bool at_random)
{
  double sets = (double)fp_cache_sets(cache), count = 0;
  if (sets == 1 || !at_random)
    return beyond_edge(pieces, (double)fp_cache_lines(cache), sets > 1 ? sets : 0);
  for (size_t i = 0; i < pieces->count; i++) {
    const fp_reuse_piece *p = &pieces->items[i];
    count += p->count * fp_miss_chance((p->low + p->high + 1) / 2, cache);
  }
  return count;
}

/* The reuses that only a conflict could make miss. */
static double exposed(const fp_reuse_pieces *pieces, const fp_cache *cache)
{
  return fmax(0, fp_pieces_beyond(pieces, (double)cache->ways) - missing(pieces, cache, false));
}

/* Find the least and the greatest share of exposed reuses that missed in the two largest runs. */
static void find_conflicts(const fp_reference_model *model, const fp_trend *trend, unsigned count,
                           unsigned level, bool of_writes, double shares[2])
{
  const fp_cache *cache = &model->machine->caches[level];
  shares[0] = INFINITY;
  shares[1] = 0;
  for (unsigned k = count - 2; trend->spectra && k < count; k++) {
    const fp_spectrum *spectrum = &trend->spectra[k];
    const fp_profile_misses *measured = &model->measured[k][level];
    double excess = (double)(of_writes ? measured->write_backs : measured->misses) -
                    spectrum->always - missing(&spectrum->pieces, cache, false);
    double share = fmin(1, fmax(0, excess) / fmax(1, exposed(&spectrum->pieces, cache)));
    share = measured->is_modelled || fp_cache_sets(cache) == 1 ? 0 : share;
    shares[0] = fmin(shares[0], share);
    shares[1] = fmax(shares[1], share);
  }
}

/* The doubt about how many accesses the first "count" by rank are. */
static double count_doubt(const fp_forecast *forecast, double count)
{
  double doubt = forecast->always.doubt, reached = forecast->always.value;
  for (size_t i = 0; i < forecast->bands.count && reached < 0.99 * count; i++) {
    doubt = forecast->bands.items[i].doubt;
    reached += forecast->bands.items[i].count;
  }
  return doubt;
}

/* Set only "misses", "error" and "is_modelled". With "of_writes", they are of write-backs. */
static fp_expected_misses expect(const fp_reference_model *model, const fp_forecast *forecast,
                                 unsigned count, unsigned level, bool of_writes)
{
  const fp_cache *cache = &model->machine->caches[level];
  const fp_profile_misses *largest = &model->measured[count - 1][level];
  const fp_trend *trend = &(of_writes ? model->write_backs : model->misses)[view_of(model, level)];
  bool at_random = largest->is_modelled;
  double shares[2];
  find_conflicts(model, trend, count, level, of_writes, shares);
  double reuses = missing(&forecast->likely, cache, at_random);
  double may_conflict = exposed(&forecast->likely, cache);
  fp_expected_misses expected = {.misses =
                                     forecast->always.value + reuses + shares[0] * may_conflict,
                                 .is_modelled = at_random};

  double by_distance = fmax(missing(&forecast->longer, cache, at_random) - reuses,
                            reuses - missing(&forecast->shorter, cache, at_random));
  double by_count = expected.misses * count_doubt(forecast, expected.misses);
  double by_sets =
      fabs(missing(&forecast->likely, cache, !at_random) - reuses) / 2 + shares[1] * may_conflict;
  double by_measuring =
      at_random ? 0 : expected.misses * fmin(1, largest->error / fmax(1, (double)largest->misses));
  expected.error = hypot(hypot(by_distance, by_count), hypot(by_sets, by_measuring));
  return expected;
}

/* Divide the misses among their kinds. */
static void classify(fp_expected_misses *expected, const fp_reference_model *model,
                     const fp_forecast *forecast, const fp_size_axis *axis, unsigned level)
{
  const fp_cache *cache = &model->machine->caches[level];
  double kinds[3][FP_MAX_RUNS] = {0};
  for (unsigned k = 0; k < axis->count; k++) {
    kinds[0][k] = (double)model->measured[k][level].compulsory;
    kinds[1][k] = (double)model->measured[k][level].truly_shared;
    kinds[2][k] = (double)model->measured[k][level].falsely_shared;
  }
  double *fields[] = {&expected->compulsory, &expected->truly_shared, &expected->falsely_shared};
  double left = forecast->always.value;
  for (unsigned kind = 0; kind < FP_LENGTH(fields); kind++) {
    *fields[kind] = fmin(left, fp_growth_fit(axis, kinds[kind], FP_GROWING_COUNT).value);
    left -= *fields[kind];
  }
  if (fp_cache_sets(cache) > 1)
    expected->conflict = expected->misses - forecast->always.value -
                         fp_pieces_beyond(&forecast->likely, (double)fp_cache_lines(cache));
}

fp_reference_forecast fp_forecast_reference(const fp_reference_model *model, const fp_aim *aim,
                                            fp_arena *arena)
{
  const fp_size_axis *axis = &aim->axis;
  fp_forecast misses[2] = {0}, write_backs[2] = {0};
  for (unsigned view = 0; view < 2 && !arena->failed; view++)
    if (model->misses[view].spectra) {
      misses[view] = fp_trend_at(&model->misses[view], aim, arena);
      write_backs[view] = fp_trend_at(&model->write_backs[view], aim, arena);
    }
  fp_reference_forecast result = {.forecast = misses[0]};
  for (unsigned level = 0; level < model->machine->cache_count && !arena->failed; level++) {
    unsigned view = view_of(model, level);
    fp_expected_misses *expected = &result.caches[level];
    *expected = expect(model, &misses[view], axis->count, level, false);
    fp_expected_misses written = expect(model, &write_backs[view], axis->count, level, true);
    expected->write_backs = written.misses;
    expected->write_back_error = written.error;
    classify(expected, model, &misses[view], axis, level);
  }
  return result;
}
