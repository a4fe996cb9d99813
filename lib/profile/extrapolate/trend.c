/* Each band's count is extrapolated, and then the largest run's pieces are moved one by one, each
 * by the law of the distances at its quantile of the band. */
#include "profile/extrapolate/trend.h"

#include <math.h>

/* A piece that holds more of its band than this is moved in parts. */
static const double largest_part = 1. / 32;

typedef struct {
  fp_size_axis axis;
  const fp_spectrum *spectra;
  double lines;
  fp_forecast *forecast;
  fp_arena *arena;
} moving;

fp_trend fp_trend_of(const fp_size_axis *axis, fp_spectrum *spectra, fp_arena *arena)
{
  fp_trend trend = {.spectra = spectra, .first = axis->count};
  while (trend.first && spectra[trend.first - 1].pieces.count)
    trend.first--;
  fp_size_axis used = fp_axis_from(axis, trend.first);
  if (used.count > 1) {
    trend.cuts = fp_find_bands(&used, spectra + trend.first, arena);
  } else if (used.count) {
    FP_PUSH(arena, trend.cuts, (fp_cut){{spectra[trend.first].always}});
    FP_PUSH(arena, trend.cuts, (fp_cut){{fp_spectrum_beyond(&spectra[trend.first], 0)}});
  }
  return trend;
}

static void add_piece(const moving *m, fp_reuse_pieces *pieces, fp_reuse_piece piece, double factor)
{
  piece.high = fmin(piece.high * factor, m->lines);
  piece.low = fmin(piece.low * factor, m->lines - 1);
  FP_PUSH(m->arena, *pieces, piece);
}

/* Some reuses of the largest run, and the logarithm of the distance that they go to. */
typedef struct {
  fp_reuse_piece piece;
  double goal, doubt;
} part;

typedef FP_LIST(part) parts;

static double middle_of(const fp_reuse_piece *piece)
{
  return (piece->low + piece->high) / 2 + 0.5;
}

/* The reuses of "piece" whose ranks are "low" to "high". Its count is a share of the band. */
static part part_of(const moving *m, const fp_cut *cut, const fp_reuse_piece *piece, double low,
                    double high)
{
  unsigned last = fp_last_run(m->axis.count);
  double start = cut[0].ranks[last], measured = cut[1].ranks[last] - start;
  double distances[FP_MAX_RUNS];
  fp_band_distances(&m->axis, m->spectra, cut, cut + 1, ((low + high) / 2 - start) / measured,
                    distances);
  fp_growth growth = fp_growth_fit(&m->axis, distances, FP_GROWING_DISTANCE);
  double density = (piece->high - piece->low) / piece->count;
  return (part){.piece = {.low = piece->high - (high - piece->longer) * density,
                          .high = piece->high - (low - piece->longer) * density,
                          .count = (high - low) / measured},
                .goal = log(growth.value),
                .doubt = growth.doubt};
}

/* From the shortest distances to the longest. */
static parts parts_of(const moving *m, const fp_cut *cut)
{
  parts list = {0};
  unsigned last = fp_last_run(m->axis.count);
  double start = cut[0].ranks[last], end = cut[1].ranks[last];
  const fp_reuse_pieces *pieces = &m->spectra[last].pieces;
  for (const fp_reuse_piece *p = pieces->items; p < pieces->items + pieces->count; p++) {
    double low = fmax(start, p->longer), high = fmin(end, p->longer + p->count);
    double count = high > low ? ceil((high - low) / (end - start) / largest_part) : 0;
    double step = count > 0 ? (high - low) / count : 0;
    for (int i = (int)count; i--;)
      FP_PUSH(m->arena, list, part_of(m, cut, p, low + step * i, low + step * (i + 1)));
  }
  return list;
}

/* A quantile that lies on either side of a step in different runs seems to grow wildly. Quantiles
 * cannot overtake each other, so those that would are pooled, at their weighted mean. */
static void keep_order(parts *list, fp_arena *arena)
{
  typedef struct {
    size_t first;
    double weight, goal;
  } pool;
  pool *pools = FP_NEW_ARRAY(arena, pool, list->count);
  size_t count = 0;
  for (size_t i = 0; pools && i < list->count; i++) {
    const part *p = &list->items[i];
    pool added = {i, (p->piece.count + 1e-12) / pow(0.02 + p->doubt, 2), p->goal};
    for (; count && pools[count - 1].goal > added.goal; count--) {
      const pool *before = &pools[count - 1];
      double weight = before->weight + added.weight;
      added = (pool){before->first, weight,
                     (before->goal * before->weight + added.goal * added.weight) / weight};
    }
    pools[count++] = added;
  }
  for (size_t i = list->count; count && i--;) {
    list->items[i].goal = pools[count - 1].goal;
    count -= pools[count - 1].first == i;
  }
}

static void move_band(const moving *m, const fp_cut *cut, double count)
{
  parts list = parts_of(m, cut);
  keep_order(&list, m->arena);
  for (size_t i = 0; i < list.count; i++) {
    part p = list.items[i];
    double factor = exp(p.goal) / middle_of(&p.piece);
    p.piece.count *= count;
    add_piece(m, &m->forecast->likely, p.piece, factor);
    add_piece(m, &m->forecast->shorter, p.piece, factor * exp(-p.doubt));
    add_piece(m, &m->forecast->longer, p.piece, factor * exp(p.doubt));
  }
}

/* Add the band after "cut", where "before" accesses precede it. Its end can be extrapolated, or its
 * own count: a sum of many bands has less noise, and one band has fewer terms. */
static double add_band(const moving *m, const fp_cut *cut, double before, bool is_last)
{
  fp_forecast *forecast = m->forecast;
  double values[FP_MAX_RUNS];
  for (unsigned k = 0; k < m->axis.count; k++)
    values[k] = cut[1].ranks[k] - cut[0].ranks[k];
  fp_growth own = fp_growth_fit_part(&m->axis, values, forecast->all.law);
  fp_growth end =
      is_last ? forecast->all : fp_growth_fit_part(&m->axis, cut[1].ranks, forecast->all.law);
  double doubt_before = forecast->bands.count
                            ? forecast->bands.items[forecast->bands.count - 1].doubt
                            : forecast->always.doubt;
  double doubt = (before * doubt_before + own.value * own.doubt) / (before + own.value);
  if (!is_last && doubt < end.doubt)
    end = (fp_growth){.value = before + own.value, .doubt = doubt};

  fp_reuse_band band = {.count = fmax(0, fmin(end.value, forecast->all.value) - before),
                        .doubt = end.doubt,
                        .law = own.law};
  fp_band_distances(&m->axis, m->spectra, cut, cut + 1, 0.5, values);
  band.distance = fp_growth_fit(&m->axis, values, FP_GROWING_DISTANCE);
  band.distance.value = fmin(band.distance.value, m->lines);
  FP_PUSH(m->arena, forecast->bands, band);
  move_band(m, cut, band.count);
  return before + band.count;
}

fp_forecast fp_trend_at(const fp_trend *trend, const fp_aim *aim, fp_arena *arena)
{
  const fp_size_axis *axis = &aim->axis;
  double all[FP_MAX_RUNS] = {0}, always[FP_MAX_RUNS] = {0};
  for (unsigned k = 0; k < axis->count; k++) {
    all[k] = fp_spectrum_beyond(&trend->spectra[k], 0);
    always[k] = trend->spectra[k].always;
  }
  fp_forecast forecast = {.all = fp_growth_fit_part(axis, all, aim->accesses),
                          .always = fp_growth_fit_part(axis, always, aim->accesses)};
  forecast.always.value = fmin(forecast.always.value, forecast.all.value);
  moving m = {fp_axis_from(axis, trend->first), trend->spectra + trend->first, aim->lines,
              &forecast, arena};
  double before = forecast.always.value;
  for (size_t i = 0; i + 1 < trend->cuts.count; i++)
    before = add_band(&m, &trend->cuts.items[i], before, i + 2 == trend->cuts.count);
  return forecast;
}
