#include "cache/locality.h"

#include <math.h>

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
  double below = 0;
  double longer = 1;
  while (longer > 0 && !arena->failed) {
    fp_curve_point point = {.lines = below ? fp_next_curve_size(below) : 1};
    double squares = 0;
    longer = 0;
    for (size_t v = 0; v < sample->verdicts.count; v++) {
      const fp_verdict *verdict = &sample->verdicts.items[v];
      double weight = verdict->distance > below ? scale * verdict->weight : 0;
      *(verdict->distance > point.lines ? &longer : &point.reuses) += weight;
      squares += weight * weight;
    }
    point.misses = locality->first_touches + longer;
    point.error = locality->is_exact ? 0 : 3 * sqrt(squares);
    FP_PUSH(arena, locality->curve, point);
    below = point.lines;
  }
}

/* Xiang et al. (2011): a window lacks a line only if it fits in a gap between that line's accesses.
 * A line's gaps, with those to the start and the end, add up to the trace's length plus one. That
 * turns their sum of (gap - w) into one of min(gap, w), which does not cancel for short windows. */
static double footprint_at(const fp_locality *locality, const fp_sample *sample, double scale,
                           double accesses, double window)
{
  double sum = -locality->first_touches * window;
  for (size_t v = 0; v < sample->verdicts.count; v++) {
    const fp_verdict *verdict = &sample->verdicts.items[v];
    double gaps = fmin(verdict->time, window) + fmin(verdict->time_after, window);
    sum += (verdict->distance > 0 ? scale : 1) * verdict->weight * gaps;
  }
  return sum / (accesses - window + 1);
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

  double lines = 0;
  for (int exponent = 0; ldexp(2, exponent) <= accesses; exponent++) {
    double window = ldexp(1, exponent);
    lines = fmax(lines, footprint_at(locality, sample, scale, accesses, window));
    lines = fmin(lines, fmin(window, locality->first_touches));
    FP_PUSH(arena, locality->footprints, (fp_footprint_point){window, lines});
  }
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
