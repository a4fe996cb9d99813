#include "model/misses/locality.h"

#include <math.h>

enum { EXPONENTS = 128 };

double fp_next_curve_size(double size)
{
  int exponent;
  bool is_power = frexp(size, &exponent) == 0.5;
  return size < 2 ? 2 : is_power ? 1.5 * size : size / 3 * 4;
}

/* "scale" makes the reuses' weights add up to their number, which is known. */
static void find_curve(fp_locality *locality, const fp_sample *sample, double scale,
                       fp_arena *arena)
{
  FP_PUSH(arena, locality->curve, (fp_curve_point){.lines = 1});
  size_t bin = 0; /* neighbours in the sample are alike */
  for (size_t v = 0; v < sample->verdicts.count && !arena->failed; v++) {
    const fp_verdict *verdict = &sample->verdicts.items[v];
    double weight = verdict->distance > 0 ? scale * verdict->weight : 0;
    while (bin && verdict->distance <= locality->curve.items[bin - 1].lines)
      bin--;
    while (!arena->failed && verdict->distance > locality->curve.items[bin].lines) {
      double lines = fp_next_curve_size(locality->curve.items[bin].lines);
      bin += bin + 1 < locality->curve.count ||
             FP_PUSH(arena, locality->curve, (fp_curve_point){.lines = lines});
    }
    locality->curve.items[bin].reuses += weight;
    locality->curve.items[bin].error += weight * weight;
  }
  double longer = 0;
  double squares = 0;
  for (size_t i = locality->curve.count; i-- > 0;) {
    fp_curve_point *point = &locality->curve.items[i];
    squares += point->error;
    point->misses = locality->first_touches + longer;
    point->error = locality->is_exact ? 0 : 3 * sqrt(squares);
    longer += point->reuses;
  }
}

/* Xiang et al. (2011): a window lacks a line only if it fits in a gap between that line's accesses.
 * A line's gaps, with those to the start and the end, add up to the trace's length plus one. That
 * turns their sum of (gap - w) into one of min(gap, w). The first cancels for short windows and the
 * second for long ones, so each window takes the other. */
static void find_footprints(fp_locality *locality, const fp_sample *sample, double scale,
                            double accesses, fp_arena *arena)
{
  /* By the exponent of the first window that is longer than the gap. */
  double weights[EXPONENTS] = {0};
  double gaps[EXPONENTS] = {0};
  for (size_t v = 0; v < sample->verdicts.count; v++) {
    const fp_verdict *verdict = &sample->verdicts.items[v];
    double weight = (verdict->distance > 0 ? scale : 1) * verdict->time_weight;
    const double times[] = {verdict->time, verdict->time_after};
    for (size_t i = 0; i < FP_LENGTH(times) && times[i] >= 1; i++) {
      int exponent = (int)fmin(ilogb(times[i]) + 1, EXPONENTS - 1);
      weights[exponent] += weight;
      gaps[exponent] += weight * times[i];
    }
  }
  double lines = 0;
  for (int exponent = 0; ldexp(2, exponent) <= accesses; exponent++) {
    double window = ldexp(1, exponent);
    double sum = -locality->first_touches * window;
    double lacking = 0;
    for (int other = 0; other < EXPONENTS; other++) {
      sum += other <= exponent ? gaps[other] : weights[other] * window;
      lacking += other <= exponent ? 0 : gaps[other] - (weights[other] * window);
    }
    double windows = accesses - window + 1;
    bool is_long = fmin(sum, (locality->first_touches * windows) - lacking) > 2 * lacking;
    lines = fmax(lines, is_long ? locality->first_touches - (lacking / windows) : sum / windows);
    lines = fmin(lines, fmin(window, locality->first_touches));
    FP_PUSH(arena, locality->footprints, (fp_footprint_point){window, lines});
  }
}

void fp_find_locality(fp_locality *locality, const fp_sample *sample, double accesses, int64_t line,
                      bool is_exact, fp_arena *arena)
{
  *locality = (fp_locality){.line = line, .is_exact = is_exact};
  double reuses = 0;
  for (size_t v = 0; v < sample->verdicts.count; v++)
    *(sample->verdicts.items[v].distance > 0 ? &reuses : &locality->first_touches) +=
        sample->verdicts.items[v].weight;
  locality->first_touches = round(locality->first_touches);
  double scale = reuses > 0 ? (accesses - locality->first_touches) / reuses : 1;
  find_curve(locality, sample, scale, arena);
  find_footprints(locality, sample, scale, accesses, arena);
  if (accesses > 0)
    FP_PUSH(arena, locality->footprints, (fp_footprint_point){accesses, locality->first_touches});
}

double fp_fill_time(const fp_locality *locality, double lines)
{
  fp_footprint_point before = {0, 0};
  for (size_t i = 0; i < locality->footprints.count; i++) {
    fp_footprint_point after = locality->footprints.items[i];
    if (after.lines >= lines)
      return before.window + ((after.window - before.window) * (lines - before.lines) /
                              (after.lines - before.lines));
    before = after;
  }
  return 0;
}
