#include "formula/chamber.h"

#include <math.h>

/* Slopes, and distances from a whole number, below this come from rounding. */
static const double noise = 1e-7;

static const fp_linear zero, one = {.constant = 1};

fp_linear fp_linear_variable(unsigned variable)
{
  fp_linear form = {0};
  form.slopes[variable] = 1;
  return form;
}

bool fp_linear_uses(const fp_linear *form, unsigned first)
{
  for (unsigned v = first; v < FP_MAX_VARIABLES; v++)
    if (fabs(form->slopes[v]) > noise)
      return true;
  return false;
}

fp_terms fp_linear_terms(fp_arena *arena, const fp_linear *form)
{
  fp_monomial items[FP_MAX_VARIABLES + 1];
  size_t count = 0;
  for (unsigned v = 0; v < FP_MAX_VARIABLES; v++)
    if (fabs(form->slopes[v]) > noise) {
      items[count] = (fp_monomial){.coefficient = form->slopes[v]};
      items[count++].powers[v] = 1;
    }
  if (fabs(form->constant) > noise)
    items[count++] = (fp_monomial){.coefficient = form->constant};
  return fp_terms_add(arena, (fp_terms){0}, 1, (fp_terms){items, count});
}

static double snapped(double value)
{
  double whole = fabs(value) < 0x1p52 ? (double)(int64_t)(value + copysign(0.5, value)) : value;
  return fabs(value - whole) < 1e-4 ? whole : value;
}

double fp_chamber_value(const fp_chamber *chamber, const fp_linear *form)
{
  double value = form->constant;
  for (unsigned v = 0; v < chamber->count; v++)
    value += form->slopes[v] * chamber->at.at[v];
  return snapped(value);
}

void fp_chamber_shift_to(const fp_chamber *chamber, fp_linear *form, double value)
{
  form->constant += value - fp_chamber_value(chamber, form);
}

fp_linear fp_chamber_push(fp_chamber *chamber, double value, double grain, bool is_smooth)
{
  if (chamber->count == FP_MAX_VARIABLES) {
    chamber->arena->failed = true;
    return (fp_linear){.constant = value};
  }
  chamber->at.at[chamber->count] = value;
  chamber->variables[chamber->count].room_below = INFINITY;
  chamber->variables[chamber->count].room_above = INFINITY;
  chamber->variables[chamber->count].grain = grain;
  chamber->variables[chamber->count].is_smooth = is_smooth;
  return fp_linear_variable(chamber->count++);
}

bool fp_chamber_spend(fp_chamber *chamber, int64_t work)
{
  chamber->work_left -= work;
  chamber->arena->failed |= chamber->work_left < 0;
  return !chamber->arena->failed;
}

/* A form less another, in its first "count" variables only: this is where the time goes. */
typedef struct {
  fp_linear form;
  unsigned count;
  double value;
} difference;

static void subtract(const fp_chamber *chamber, const fp_linear *a, const fp_linear *b,
                     difference *d)
{
  double value = d->form.constant = a->constant - b->constant;
  d->count = chamber->count;
  for (unsigned v = 0; v < d->count; v++) {
    d->form.slopes[v] = a->slopes[v] - b->slopes[v];
    value += d->form.slopes[v] * chamber->at.at[v];
  }
  d->value = snapped(value);
}

/* Narrow the chamber to where sign * d >= margin, as it is at the point. That bounds the last
 * variable of d. Which of that variable's two bounds is the tighter is a new difference, in the
 * variables before it. */
static void require(fp_chamber *chamber, difference *d, double sign, double margin)
{
  for (unsigned v = d->count; v-- > chamber->fixed;) {
    double slope = sign * d->form.slopes[v];
    if (fabs(slope) <= noise)
      continue;
    fp_chamber_variable *own = &chamber->variables[v];
    fp_linear *bound = slope > 0 ? &own->low : &own->high;
    double *old_room = slope > 0 ? &own->room_below : &own->room_above;
    double exact = snapped(((sign * d->value) - margin) / fabs(slope));
    double room = exact <= 0 ? 0 : exact < 0x1p52 ? (double)(int64_t)exact : exact;
    double direction = slope > 0 ? 1 : -1;
    bool is_tighter = room < *old_room;
    room = is_tighter ? room : exact; /* rounding it would narrow the chamber for nothing */
    double scale = -sign / slope;
    double constant = (scale * d->form.constant) + (margin / slope) + (direction * (exact - room));
    d->form.constant = constant - bound->constant;
    bound->constant = is_tighter ? constant : bound->constant;
    for (unsigned outer = 0; outer < v; outer++) {
      double fresh = scale * d->form.slopes[outer];
      d->form.slopes[outer] = fresh - bound->slopes[outer];
      bound->slopes[outer] = is_tighter ? fresh : bound->slopes[outer];
    }
    d->value = direction * (*old_room - room);
    *old_room = is_tighter ? room : *old_room;
    sign = is_tighter ? direction : -direction;
    margin = 0;
  }
  for (unsigned v = 0; chamber->keeps_rooms && v < chamber->fixed && v < d->count; v++) {
    double slope = sign * d->form.slopes[v];
    double *room =
        slope > 0 ? &chamber->variables[v].room_below : &chamber->variables[v].room_above;
    if (fabs(slope) > noise && (sign * d->value) - margin < *room * fabs(slope))
      *room = ((sign * d->value) - margin) / fabs(slope);
  }
}

bool fp_chamber_is_at_most(fp_chamber *chamber, const fp_linear *a, const fp_linear *b)
{
  difference d;
  subtract(chamber, b, a, &d);
  bool holds = d.value >= 0;
  require(chamber, &d, holds ? 1 : -1, holds ? 0 : 1);
  return holds;
}

bool fp_chamber_is_nonnegative(fp_chamber *chamber, const fp_linear *form)
{
  return fp_chamber_is_at_most(chamber, &zero, form);
}

void fp_chamber_extend(fp_chamber *chamber, fp_linear *bound, double sign, const fp_linear *other)
{
  difference d;
  subtract(chamber, other, bound, &d);
  bool is_further = sign * d.value > 0;
  if (is_further)
    *bound = *other;
  require(chamber, &d, is_further ? sign : -sign, 0);
}

/* A size well below the divisor leaves the floor as it is. */
static bool follows(const fp_chamber *chamber, unsigned v, double slope)
{
  return fabs(slope - round(slope)) <= noise || chamber->variables[v].is_smooth ||
         (v < chamber->fixed && fabs(slope * chamber->at.at[v]) >= 2);
}

fp_linear fp_chamber_floor(fp_chamber *chamber, const fp_linear *form, double divisor)
{
  fp_linear quotient = {0};
  for (unsigned v = 0; v < chamber->count; v++)
    if (form->slopes[v] != 0 && follows(chamber, v, form->slopes[v] / divisor))
      quotient.slopes[v] = form->slopes[v] / divisor;
  fp_chamber_shift_to(chamber, &quotient, floor(fp_chamber_value(chamber, form) / divisor));
  fp_linear remainder = fp_linear_sum(*form, -divisor, &quotient);
  fp_chamber_is_nonnegative(chamber, &remainder);
  fp_chamber_is_at_most(chamber, &remainder, &(fp_linear){.constant = divisor - 1});
  return quotient;
}

void fp_chamber_snap(const fp_chamber *chamber, fp_linear *form, double sign, double origin,
                     const fp_linear *step)
{
  double length = fp_chamber_value(chamber, step);
  double offset = sign * (fp_chamber_value(chamber, form) - origin);
  double way = (ceil(offset / length) * length) - offset;
  /* Nearly a whole step stays one when the step changes. */
  if (2 * way > length) {
    fp_linear_add(form, sign, step);
    way -= length;
  }
  form->constant += sign * way;
}

static const void *probe_middle(fp_chamber *chamber, const fp_summation *sweep, fp_slab *slab)
{
  double low = fp_chamber_value(chamber, &slab->first);
  double step = sweep->step ? fp_chamber_value(chamber, sweep->step) : 1;
  /* Not the very middle, where diagonals cross. */
  double value = low + (step * floor(0.53 * (fp_chamber_value(chamber, &slab->last) - low) / step));
  fp_linear variable = fp_chamber_push(chamber, value, sweep->grain, sweep->is_smooth);
  if (!fp_chamber_spend(chamber, 1))
    return NULL;
  fp_chamber_variable *own = &chamber->variables[slab->variable];
  own->low = slab->first;
  own->high = slab->last;
  own->room_below = value - low;
  own->room_above = fp_chamber_value(chamber, &slab->last) - value;
  const void *probed = sweep->probe(sweep->user, &variable);
  chamber->count = slab->variable;
  slab->first = own->low;
  slab->last = own->high;
  if (sweep->step) {
    fp_chamber_snap(chamber, &slab->first, 1, low, sweep->step);
    fp_chamber_snap(chamber, &slab->last, -1, low, sweep->step);
  }
  fp_chamber_is_at_most(chamber, &slab->first, &slab->last);
  return probed;
}

void fp_chamber_sweep(fp_chamber *chamber, const fp_summation *sweep, const fp_linear *low,
                      const fp_linear *high)
{
  const fp_linear *step = sweep->step ? sweep->step : &one;
  fp_linear next = *low;
  while (!chamber->arena->failed && fp_chamber_is_at_most(chamber, &next, high)) {
    fp_slab slab = {chamber->count, next, *high, sweep->step};
    const void *probed = probe_middle(chamber, sweep, &slab);
    fp_linear before = fp_linear_sum(slab.first, -1, step);
    /* Beyond 2^53, a step may change nothing. */
    chamber->arena->failed |=
        !(fp_chamber_value(chamber, &before) < fp_chamber_value(chamber, high));
    fp_chamber_sweep(chamber, sweep, &next, &before);
    if (probed && !chamber->arena->failed)
      sweep->add(sweep->user, &slab, probed);
    next = fp_linear_sum(slab.last, 1, step);
  }
}

fp_terms fp_chamber_inverse(const fp_chamber *chamber, const fp_linear *step)
{
  fp_monomial inverse = {.coefficient = 1 / fp_chamber_value(chamber, step)};
  unsigned v = 0;
  while (v < chamber->count && !(step->slopes[v] * chamber->at.at[v] > 0))
    v++;
  if (v < chamber->count) {
    inverse.coefficient *= chamber->at.at[v];
    inverse.powers[v] = -1;
  }
  return fp_terms_of(chamber->arena, inverse);
}

/* Return F with F(x + step) - F(x) = step * terms(x), by Faulhaber's formula. */
static fp_terms antidifference(fp_arena *arena, fp_terms terms, unsigned variable, fp_terms step)
{
  static const double bernoulli[] = {1,        -1.0 / 2, 1.0 / 6,   0, -1.0 / 30, 0,
                                     1.0 / 42, 0,        -1.0 / 30, 0, 5.0 / 66,  0};
  fp_terms sum = {0};
  for (size_t i = 0; i < terms.count; i++) {
    fp_monomial term = terms.items[i];
    unsigned power = (unsigned)(uint8_t)term.powers[variable];
    arena->failed |= power >= FP_LENGTH(bernoulli);
    double binomial = 1;
    for (unsigned j = 0; j <= power && !arena->failed; j++) {
      term.powers[variable] = (int8_t)(power + 1 - j);
      fp_terms part = {&term, bernoulli[j] != 0};
      for (unsigned k = 0; k < j; k++)
        part = fp_terms_multiply(arena, part, step);
      sum = fp_terms_add(arena, sum, binomial * bernoulli[j] / (power + 1), part);
      binomial *= (double)(power + 1 - j) / (j + 1);
    }
  }
  return sum;
}

fp_terms fp_slab_sum(const fp_chamber *chamber, const fp_slab *slab, fp_terms terms)
{
  fp_arena *arena = chamber->arena;
  const fp_linear *step = slab->step ? slab->step : &one;
  fp_linear end = fp_linear_sum(slab->last, 1, step);
  fp_terms sum;
  if (fp_terms_use(terms, slab->variable)) {
    sum = antidifference(arena, terms, slab->variable, fp_linear_terms(arena, step));
    sum = fp_terms_add(
        arena, fp_terms_substitute(arena, sum, slab->variable, fp_linear_terms(arena, &end)), -1,
        fp_terms_substitute(arena, sum, slab->variable, fp_linear_terms(arena, &slab->first)));
  } else {
    fp_linear_add(&end, -1, &slab->first);
    sum = fp_terms_multiply(arena, terms, fp_linear_terms(arena, &end));
  }
  return slab->step ? fp_terms_multiply(arena, sum, fp_chamber_inverse(chamber, step)) : sum;
}
