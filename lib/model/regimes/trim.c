#include "model/regimes/trim.h"

#include <math.h>
#include <string.h>

static const double distance_tolerance = 0.025, miss_tolerance = 0.04;

static fp_values lowered(const fp_reuse_distances *d, uint32_t varied, fp_terms distance,
                         double factor)
{
  fp_values values = d->scales.usual;
  for (;;) {
    fp_values next = values;
    bool is_lower = false;
    for (unsigned p = 0; p < d->scales.count; p++)
      if (varied >> p & 1 && values.at[p] > FP_LEAST_SIZE) {
        next.at[p] = fmax(FP_LEAST_SIZE, 0.85 * values.at[p]);
        is_lower = true;
      }
    if (!is_lower ||
        (distance.count && factor * fp_terms_at(distance, &next) <= (double)d->capacity))
      return values;
    values = next;
  }
}

/* Return the sizes at which "p" alone has brought the distance to its cliff, from either side. */
static fp_values at_cliff(const fp_reuse_distances *d, unsigned p, fp_terms distance, double factor)
{
  enum { STEPS = 64 };
  fp_values values = d->scales.usual;
  for (int step = 0; step < STEPS && fp_terms_use(distance, p); step++) {
    if (factor * fp_terms_at(distance, &values) > (double)d->capacity)
      return step ? values : lowered(d, UINT32_C(1) << p, distance, factor);
    values.at[p] /= 0.85;
  }
  return lowered(d, UINT32_C(1) << p, distance, factor);
}

fp_size_range fp_sizes_beyond(const fp_reuse_distances *d, fp_terms distance, double factor)
{
  fp_size_range range = {{d->scales.usual}, 1};
  uint32_t large = 0;
  for (unsigned p = 0; p < d->scales.count; p++) {
    if (d->scales.of[p] != FP_SCALE_LARGE)
      continue;
    large |= UINT32_C(1) << p;
    if (!isnan(d->scales.known.at[p]))
      range.points[range.count++] = at_cliff(d, p, distance, factor);
  }
  range.points[range.count++] = lowered(d, large, distance, factor);
  return range;
}

static fp_terms trimmed(fp_reuse_distances *d, fp_terms terms, const fp_size_range *range,
                        double tolerance)
{
  fp_arena scratch = {0};
  terms = fp_terms_trimmed(&scratch, terms, d->scales.of, range->points, range->count, tolerance);
  /* A mean over alignments need not be whole. */
  double constant = 0;
  for (size_t i = 0; i < terms.count; i++)
    if (memcmp(terms.items[i].powers, (fp_monomial){0}.powers, FP_MAX_VARIABLES) == 0)
      constant = terms.items[i].coefficient;
  terms = fp_terms_add(&scratch, terms, 1, fp_terms_constant(&scratch, round(constant) - constant));
  terms = fp_terms_add(&d->arena, (fp_terms){0}, 1, terms);
  d->arena.failed |= scratch.failed;
  fp_arena_clear(&scratch);
  return terms;
}

fp_terms fp_trimmed_distance(fp_reuse_distances *d, fp_terms terms, const fp_size_range *range)
{
  return trimmed(d, terms, range, distance_tolerance);
}

fp_terms fp_trimmed_lines(fp_reuse_distances *d, fp_terms terms, const fp_size_range *range)
{
  return trimmed(d, terms, range, miss_tolerance);
}
