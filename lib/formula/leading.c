#include "formula/leading.h"

#include "support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Relative errors below this come from rounding. */
static const double noise = 1e-9;

static int degree(const fp_monomial *monomial)
{
  int sum = 0;
  for (int v = 0; v < FP_MAX_VARIABLES; v++)
    sum += monomial->powers[v];
  return sum;
}

static int compare_monomials(const void *first, const void *second)
{
  const fp_monomial *a = first;
  const fp_monomial *b = second;
  int order = degree(b) - degree(a);
  for (int v = 0; !order && v < FP_MAX_VARIABLES; v++)
    order = b->powers[v] - a->powers[v];
  return order;
}

static fp_terms collect(fp_monomial *items, size_t count)
{
  if (!items)
    return (fp_terms){0};
  qsort(items, count, sizeof *items, compare_monomials);
  size_t kept = 0;
  for (size_t i = 0; i < count;) {
    fp_monomial sum = items[i++];
    double largest = fabs(sum.coefficient);
    for (; i < count && memcmp(sum.powers, items[i].powers, sizeof sum.powers) == 0; i++) {
      sum.coefficient += items[i].coefficient;
      largest = fmax(largest, fabs(items[i].coefficient));
    }
    if (fabs(sum.coefficient) > noise * largest)
      items[kept++] = sum;
  }
  return (fp_terms){items, kept};
}

fp_terms fp_terms_of(fp_arena *arena, fp_monomial monomial)
{
  fp_monomial *item = FP_NEW(arena, fp_monomial);
  if (item)
    *item = monomial;
  return collect(item, 1);
}

fp_terms fp_terms_constant(fp_arena *arena, double value)
{
  return fp_terms_of(arena, (fp_monomial){.coefficient = value});
}

fp_terms fp_terms_add(fp_arena *arena, fp_terms a, double factor, fp_terms b)
{
  if (b.count == 0 || factor == 0)
    return a;
  fp_monomial *items = FP_NEW_ARRAY(arena, fp_monomial, a.count + b.count);
  size_t count = 0;
  for (size_t i = 0, j = 0; items && (i < a.count || j < b.count);) {
    int order = i == a.count ? 1 : j == b.count ? -1 : compare_monomials(&a.items[i], &b.items[j]);
    items[count] = order <= 0 ? a.items[i] : b.items[j];
    double own = order <= 0 ? a.items[i++].coefficient : 0;
    items[count].coefficient = own + (order >= 0 ? factor * b.items[j++].coefficient : 0);
    count += fabs(items[count].coefficient) > noise * fabs(own);
  }
  return (fp_terms){items, count};
}

fp_terms fp_terms_multiply(fp_arena *arena, fp_terms a, fp_terms b)
{
  fp_monomial *items = FP_NEW_ARRAY(arena, fp_monomial, a.count * b.count);
  for (size_t i = 0; items && i < a.count; i++)
    for (size_t j = 0; j < b.count; j++) {
      fp_monomial *item = &items[(i * b.count) + j];
      item->coefficient = a.items[i].coefficient * b.items[j].coefficient;
      for (int v = 0; v < FP_MAX_VARIABLES; v++)
        item->powers[v] = (int8_t)(a.items[i].powers[v] + b.items[j].powers[v]);
    }
  /* One factor keeps the order of the other's terms. */
  return items && (a.count == 1 || b.count == 1) ? (fp_terms){items, a.count * b.count}
                                                 : collect(items, a.count * b.count);
}

fp_terms fp_terms_substitute(fp_arena *arena, fp_terms terms, unsigned variable, fp_terms value)
{
  if (!fp_terms_use(terms, variable))
    return terms;
  int highest = 0;
  for (size_t i = 0; i < terms.count; i++)
    highest = terms.items[i].powers[variable] > highest ? terms.items[i].powers[variable] : highest;
  fp_monomial *factors = FP_NEW_ARRAY(arena, fp_monomial, terms.count);
  fp_terms sum = {0};
  for (int power = highest; factors && power >= 0; power--) { /* Horner's rule */
    size_t count = 0;
    for (size_t i = 0; i < terms.count; i++)
      if (terms.items[i].powers[variable] == power) {
        factors[count] = terms.items[i];
        factors[count++].powers[variable] = 0;
      }
    sum = fp_terms_add(arena, fp_terms_multiply(arena, sum, value), 1, (fp_terms){factors, count});
  }
  return sum;
}

static bool outgrows(const fp_monomial *a, const fp_monomial *b, const fp_scale *scales)
{
  bool above[FP_SCALE_SMALL + 1] = {false};
  bool below[FP_SCALE_SMALL + 1] = {false};
  for (int v = 0; v < FP_MAX_VARIABLES; v++) {
    above[scales[v]] |= a->powers[v] > b->powers[v];
    below[scales[v]] |= a->powers[v] < b->powers[v];
  }
  if (above[FP_SCALE_LARGE] || below[FP_SCALE_LARGE])
    return !below[FP_SCALE_LARGE];
  return above[FP_SCALE_MEDIUM] && !below[FP_SCALE_MEDIUM];
}

static bool leads(fp_terms terms, size_t index, const fp_scale *scales)
{
  for (size_t i = 0; i < terms.count; i++)
    if (outgrows(&terms.items[i], &terms.items[index], scales))
      return false;
  return true;
}

fp_terms fp_terms_leading(fp_arena *arena, fp_terms terms, const fp_scale *scales)
{
  fp_monomial *items = FP_NEW_ARRAY(arena, fp_monomial, terms.count);
  size_t count = 0;
  for (size_t i = 0; items && i < terms.count; i++)
    if (leads(terms, i, scales))
      items[count++] = terms.items[i];
  return (fp_terms){items, count};
}

/* The largest share of "whole" that "part" has at any of the points. */
static double largest_share(fp_terms part, const double *whole, const fp_values *points,
                            size_t count)
{
  double share = 0;
  for (size_t p = 0; p < count; p++)
    share = fmax(share, fabs(fp_terms_at(part, &points[p]) / whole[p]));
  return share;
}

fp_terms fp_terms_trimmed(fp_arena *arena, fp_terms terms, const fp_scale *scales,
                          const fp_values *points, size_t count, double tolerance)
{
  double *whole = FP_NEW_ARRAY(arena, double, count);
  double *shares = FP_NEW_ARRAY(arena, double, terms.count);
  if (!whole || !shares)
    return terms;
  for (size_t p = 0; p < count; p++)
    whole[p] = fp_terms_at(terms, &points[p]);
  for (size_t i = 0; i < terms.count; i++) {
    shares[i] = largest_share((fp_terms){&terms.items[i], 1}, whole, points, count);
    /* What rounding leaves of terms that cancel may be of any degree. */
    shares[i] = shares[i] > 1e-6 && leads(terms, i, scales) ? INFINITY : shares[i];
  }
  fp_terms left_out = {0};
  fp_terms kept = terms;
  for (size_t round = 0; round < terms.count; round++) {
    size_t least = 0;
    for (size_t i = 1; i < terms.count; i++)
      least = shares[i] < shares[least] ? i : least;
    if (!(shares[least] <= 2 * tolerance))
      break;
    shares[least] = INFINITY;
    left_out = fp_terms_add(arena, left_out, 1, (fp_terms){&terms.items[least], 1});
    if (largest_share(left_out, whole, points, count) <= tolerance)
      kept = fp_terms_add(arena, terms, -1, left_out);
  }
  return kept;
}

bool fp_terms_use(fp_terms terms, unsigned variable)
{
  for (size_t i = 0; i < terms.count; i++)
    if (terms.items[i].powers[variable])
      return true;
  return false;
}

double fp_terms_at(fp_terms terms, const fp_values *values)
{
  double sum = 0;
  for (size_t i = 0; i < terms.count; i++) {
    double product = terms.items[i].coefficient;
    for (int v = 0; v < FP_MAX_VARIABLES; v++)
      if (terms.items[i].powers[v])
        product *= pow(values->at[v], terms.items[i].powers[v]);
    sum += product;
  }
  return sum;
}

typedef struct {
  double numerator, denominator;
} fraction;

/* The first convergent of a positive number's continued fraction that is within "tolerance". */
static fraction convergent(double value, double tolerance)
{
  fraction before = {1, 0};
  fraction best = {floor(value), 1};
  double rest = value;
  while (fabs((best.numerator / best.denominator) - value) > tolerance * value) {
    rest = 1 / (rest - floor(rest));
    fraction next = {(floor(rest) * best.numerator) + before.numerator,
                     (floor(rest) * best.denominator) + before.denominator};
    before = best;
    best = next;
  }
  return best;
}

/* 17/16 is kept, but 117/8192 reads better as 1/70. */
static fraction readable_fraction(double value)
{
  if (value >= 100)
    return (fraction){round(value), 1};
  fraction exact = convergent(value, noise);
  return exact.numerator < 100 || exact.denominator <= 16 ? exact : convergent(value, 0.01);
}

/* "number" times the variables whose powers have the sign "sign". */
static const char *product_text(fp_arena *arena, double number, const fp_monomial *monomial,
                                int sign, const char *const *names)
{
  const char *text = number == 1 ? NULL : fp_arena_printf(arena, "%.0f", number);
  for (int v = 0; v < FP_MAX_VARIABLES; v++) {
    int power = sign * monomial->powers[v];
    if (power > 0)
      text = text ? fp_arena_printf(arena, "%s*%s", text, names[v]) : names[v];
    if (power > 1)
      text = fp_arena_printf(arena, "%s^%d", text, power);
  }
  return text;
}

const char *fp_terms_text(fp_arena *arena, fp_terms terms, const char *const *names)
{
  fp_text text = {0};
  /* A positive term leads: "n*m - n^2", not "-n^2 + n*m". */
  size_t lead = 0;
  while (lead + 1 < terms.count && terms.items[lead].coefficient < 0)
    lead++;
  for (size_t i = 0; i < terms.count; i++) {
    const fp_monomial *term = &terms.items[i == 0 ? lead : i - (i <= lead)];
    fraction size = readable_fraction(fabs(term->coefficient));
    const char *above = product_text(arena, size.numerator, term, 1, names);
    const char *below = product_text(arena, size.denominator, term, -1, names);
    if (term->coefficient < 0)
      fp_text_printf(&text, i ? " - " : "-");
    else if (i)
      fp_text_printf(&text, " + ");
    fp_text_printf(&text, "%s", above ? above : "1");
    if (below)
      fp_text_printf(&text, strchr(below, '*') ? "/(%s)" : "/%s", below);
  }
  if (terms.count == 0)
    return "0";
  const char *result = fp_arena_adopt(arena, fp_text_finish(&text));
  arena->failed |= !result;
  return result ? result : "";
}
