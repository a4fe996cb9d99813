/* The laws are size^p for the powers that loops and geometry give, alone, with a lower term,
 * shifted, or with a logarithm; and a free power. Three runs cannot tell all of those apart, so
 * each law gets a weight, from its residual and from how far the data's slope is from its leading
 * power. The answer is their weighted mean, and their disagreement is the doubt. */
#include "profile/extrapolate/growth.h"

#include "support/arena.h"

#include <math.h>

static const struct {
  double power, rarity; /* minus the logarithm of a prior weight */
} powers[] = {{-1, 0},       {-0.5, 1}, {0, 0},        {1. / 3, 0.7}, {0.5, 0},
              {2. / 3, 0.7}, {1, 0},    {4. / 3, 1.5}, {1.5, 0.3},    {5. / 3, 2},
              {2, 0.3},      {2.5, 2},  {3, 0.5},      {4, 1}};

/* By how much the second term's power is lower; 0 stands for a logarithm. */
static const double drops[] = {0, 1. / 3, 0.5, 1};

typedef struct {
  fp_law law;
  double log_value, misfit, cost;
} candidate;

typedef struct {
  fp_size_axis axis; /* the largest size is 1 */
  const double *values;
  double weights[FP_MAX_RUNS]; /* they add up to 1 */
  fp_growing kind;
  double slope, noise;
  fp_law steepest;  /* that is likely */
  unsigned nearest; /* the run nearest to the target, through which every law is made to pass */
  candidate candidates[FP_LENGTH(powers) * (2 * FP_LENGTH(drops) + 2) + 1];
  unsigned count;
} fitting;

fp_size_axis fp_axis_from(const fp_size_axis *axis, unsigned first)
{
  fp_size_axis rest = {.count = axis->count - first, .target = axis->target};
  for (unsigned k = 0; k < rest.count; k++)
    rest.sizes[k] = axis->sizes[first + k];
  return rest;
}

static bool is_possible(double power, fp_growing kind)
{
  return kind == FP_GROWING_COUNT || (power >= 0 && power <= 1);
}

static double second_term(double drop, double size)
{
  return drop ? exp(-drop * size) : size;
}

static double outgrowing_cost(fp_law part, fp_law whole)
{
  if (part.power > whole.power + 0.05)
    return 7;
  return part.power > whole.power - 0.05 && part.has_log && !whole.has_log ? 2.5 : 0;
}

/* size^power * (a + b * second term)^degree. A negative "drop" leaves that term out. */
typedef struct {
  double power, drop, degree;
} form;

static void try_law(fitting *f, form tried, double rarity, unsigned parameters)
{
  double power = tried.power, drop = tried.drop;
  const fp_size_axis *axis = &f->axis;
  double ratios[FP_MAX_RUNS] = {0}, terms[FP_MAX_RUNS] = {0};
  double sum = 0, t = 0, tt = 0, y = 0, ty = 0;
  for (unsigned k = 0; k < axis->count; k++) {
    ratios[k] = f->values[k] / f->values[fp_last_run(axis->count)] * exp(-power * axis->sizes[k]);
    ratios[k] = pow(ratios[k], 1 / tried.degree);
    terms[k] = drop < 0 ? 0 : second_term(drop, axis->sizes[k]);
    double weight = f->weights[k] / (ratios[k] * ratios[k]);
    sum += weight;
    t += weight * terms[k];
    tt += weight * terms[k] * terms[k];
    y += weight * ratios[k];
    ty += weight * terms[k] * ratios[k];
  }
  double b = drop < 0 ? 0 : (sum * ty - t * y) / (sum * tt - t * t), a = (y - b * t) / sum;
  double at_target = a + (drop < 0 ? 0 : b * second_term(drop, axis->target));
  double at_nearest = a + b * terms[f->nearest];
  if (!(a > 0 && at_target > 0 && at_nearest > 0))
    return;

  double squares = 0;
  for (unsigned k = 0; k < axis->count; k++) {
    double residual = tried.degree * ((a + b * terms[k]) / ratios[k] - 1);
    squares += f->weights[k] * residual * residual;
  }
  candidate *c = &f->candidates[f->count++];
  c->misfit = sqrt(squares);
  c->law = (fp_law){power, drop == 0 && b > 0.02 * a};
  c->log_value = log(f->values[f->nearest]) + tried.degree * log(at_target / at_nearest) +
                 power * (axis->target - axis->sizes[f->nearest]);
  /* A law that falls off by a logarithm is noise more often than not. */
  double apart = fabs(f->slope - power);
  /* Some steep law with a huge constant passes through any three noisy counts. */
  apart += f->kind == FP_GROWING_COUNT ? 2 * apart * apart : 0;
  c->cost = rarity + (drop == 0 && b < 0 ? 2 : 0) + (c->law.has_log ? 3 : 4) * apart +
            outgrowing_cost(c->law, f->steepest) +
            1.5 * (axis->count - parameters) * log((c->misfit + f->noise) / 0.1);
}

static void try_laws(fitting *f)
{
  fp_growing kind = f->kind;
  for (unsigned i = 0; i < FP_LENGTH(powers); i++) {
    double power = powers[i].power, rarity = powers[i].rarity;
    if (!is_possible(power, kind) || fabs(power - f->slope) > 1)
      continue;
    try_law(f, (form){power, -1, 1}, rarity, 1);
    bool has_constant = power <= 0;
    for (unsigned j = 0; j < FP_LENGTH(drops); j++) {
      bool is_constant = drops[j] == power && power > 0;
      has_constant |= is_constant;
      bool is_usual = is_constant || (drops[j] == 0 && kind == FP_GROWING_COUNT && power == 1);
      if (drops[j] > 0 || power == floor(power))
        try_law(f, (form){power, drops[j], 1}, rarity + (is_usual ? 0.5 : 1.2), 2);
      /* Loops that leave out a border, such as (n - 2)^3. */
      double depth = drops[j] > 0 ? power / drops[j] : 0;
      if (kind == FP_GROWING_COUNT && depth > 1.5 && fabs(depth - round(depth)) < 1e-9)
        try_law(f, (form){power, drops[j], depth}, rarity + 1, 2);
    }
    if (!has_constant)
      try_law(f, (form){power, power, 1}, rarity + 1, 2);
  }
  double free_power = kind == FP_GROWING_COUNT ? f->slope : fmin(fmax(f->slope, 0), 1);
  try_law(f, (form){free_power, -1, 1}, 2, 2);
}

static fp_growth combine(const fitting *f)
{
  const candidate *best = f->candidates;
  for (unsigned i = 0; i < f->count; i++)
    if (f->candidates[i].cost < best->cost)
      best = &f->candidates[i];
  /* The mean squares the weights, so that a law that fits exactly is hardly disturbed. */
  double sharp = 0, shift = 0, sum = 0, squares = 0;
  for (unsigned i = 0; i < f->count; i++) {
    double weight = exp(best->cost - f->candidates[i].cost);
    double apart = f->candidates[i].log_value - best->log_value;
    sharp += weight * weight;
    shift += weight * weight * apart;
    sum += weight;
    squares += weight * apart * apart;
  }
  double reach = fabs(f->axis.target - f->axis.sizes[f->nearest]) / -f->axis.sizes[0];
  double excess = fmax(0, best->law.power - f->steepest.power) * reach * -f->axis.sizes[0];
  return (fp_growth){.value = exp(best->log_value + shift / sharp),
                     .doubt = sqrt(squares / sum) + best->misfit * reach + excess / 2,
                     .misfit = best->misfit,
                     .law = best->law};
}

static fp_growth fit(const fp_size_axis *axis, const double *values, fp_growing kind,
                     fp_law steepest)
{
  unsigned first = axis->count, last = fp_last_run(axis->count);
  while (first && values[first - 1] > 0)
    first--;
  if (first > last)
    return (fp_growth){0};
  if (first == last) /* Nothing is known; most things grow as the data does. */
    return (fp_growth){values[last] * exp(axis->target - axis->sizes[last]), 1, 1, {1, false}};

  fitting f = {.axis = fp_axis_from(axis, first),
               .values = values + first,
               .kind = kind,
               .steepest = steepest};
  f.axis.target -= axis->sizes[last];
  double sum = 0;
  for (unsigned k = 0; k < f.axis.count; k++) {
    f.axis.sizes[k] -= axis->sizes[last];
    /* The smallest runs are the furthest from the law that holds in the end. */
    sum += f.weights[k] = exp(f.axis.sizes[k] / 3);
    if (fabs(f.axis.sizes[k] - f.axis.target) < fabs(f.axis.sizes[f.nearest] - f.axis.target))
      f.nearest = k;
  }
  for (unsigned k = 0; k < f.axis.count; k++)
    f.weights[k] /= sum;
  f.slope = log(values[first] / values[last]) / f.axis.sizes[0];
  f.noise =
      kind == FP_GROWING_COUNT ? 0.0005 + 0.3 / sqrt(values[first]) : 0.004 + 0.3 / values[first];
  try_laws(&f);
  if (!f.count)
    return (fp_growth){values[last], 1, 1, {0, false}};
  return combine(&f);
}

fp_growth fp_growth_fit(const fp_size_axis *axis, const double *values, fp_growing kind)
{
  return fit(axis, values, kind, (fp_law){.power = INFINITY});
}

fp_growth fp_growth_fit_part(const fp_size_axis *axis, const double *values, fp_law whole)
{
  return fit(axis, values, FP_GROWING_COUNT, whole);
}

double fp_growth_roughness(const fp_size_axis *axis, const double *values, fp_growing kind)
{
  unsigned last = fp_last_run(axis->count);
  double range = axis->sizes[last] - axis->sizes[0];
  double slope = log(values[last] / values[0]) / range, bend = 0, nearest = INFINITY;
  for (unsigned k = 1; k < last; k++)
    bend += fabs(log(values[k] / values[0]) - slope * (axis->sizes[k] - axis->sizes[0]));
  for (unsigned i = 0; i < FP_LENGTH(powers); i++)
    if (is_possible(powers[i].power, kind))
      nearest = fmin(nearest, fabs(slope - powers[i].power) + 0.03 * powers[i].rarity);
  bool is_impossible = !is_possible(slope, kind);
  return (last > 1 ? bend / (last - 1) : 0) + (is_impossible ? 0.6 : 0.2) * nearest * range;
}
