#include "formula/polynomial.h"

#include <stdlib.h>
#include <string.h>

static const fp_polynomial zero = {NULL, 0, 1};

static fp_wide product(fp_arena *arena, fp_wide a, fp_wide b)
{
  fp_wide result;
  arena->failed |= __builtin_mul_overflow(a, b, &result);
  return result;
}

static int64_t denominator_product(fp_arena *arena, int64_t a, int64_t b)
{
  int64_t result;
  if (!__builtin_mul_overflow(a, b, &result))
    return result;
  arena->failed = true;
  return 1;
}

int fp_term_degree(const fp_term *term)
{
  int degree = 0;
  for (int c = 0; c < FP_COLUMNS; c++)
    degree += term->powers[c];
  return degree;
}

static int compare_terms(const void *first, const void *second)
{
  const fp_term *a = first;
  const fp_term *b = second;
  int order = fp_term_degree(b) - fp_term_degree(a);
  return order ? order : memcmp(b->powers, a->powers, sizeof a->powers);
}

/* Collect like terms and cancel, in place. */
static fp_polynomial normalize(fp_arena *arena, fp_term *terms, size_t count, int64_t denominator)
{
  if (!terms || arena->failed)
    return zero;
  qsort(terms, count, sizeof *terms, compare_terms);
  size_t kept = 0;
  int64_t divisor = denominator;
  for (size_t i = 0; i < count;) {
    fp_term sum = terms[i++];
    for (; i < count && memcmp(sum.powers, terms[i].powers, sizeof sum.powers) == 0; i++)
      arena->failed |= __builtin_add_overflow(sum.numerator, terms[i].numerator, &sum.numerator);
    if (sum.numerator)
      terms[kept++] = sum;
    if (divisor > 1)
      divisor = fp_gcd(divisor, (int64_t)(sum.numerator % divisor));
  }
  for (size_t i = 0; divisor > 1 && i < kept; i++)
    terms[i].numerator /= divisor;
  return (fp_polynomial){terms, kept, denominator / divisor};
}

fp_polynomial fp_polynomial_term(fp_arena *arena, fp_term term, int64_t denominator)
{
  fp_term *terms = FP_NEW(arena, fp_term);
  if (terms)
    *terms = term;
  return normalize(arena, terms, 1, denominator);
}

fp_polynomial fp_polynomial_constant(fp_arena *arena, int64_t value)
{
  return fp_polynomial_term(arena, (fp_term){.numerator = value}, 1);
}

fp_polynomial fp_polynomial_affine(fp_arena *arena, const fp_row *row)
{
  size_t count = 0;
  for (int c = 0; c < FP_COLUMNS; c++)
    count += row->at[c] != 0;
  fp_term *terms = FP_NEW_ARRAY(arena, fp_term, count);
  fp_term *next = terms;
  for (int c = 0; terms && c < FP_COLUMNS; c++)
    if (row->at[c]) {
      next->numerator = row->at[c];
      next++->powers[c] = c > 0;
    }
  return normalize(arena, terms, count, 1);
}

fp_polynomial fp_polynomial_add(fp_arena *arena, fp_polynomial a, int64_t factor, fp_polynomial b)
{
  int64_t common = fp_gcd(a.denominator, b.denominator);
  fp_wide scale_b = product(arena, factor, a.denominator / common);
  fp_term *terms = FP_NEW_ARRAY(arena, fp_term, a.count + b.count);
  for (size_t i = 0; terms && i < a.count + b.count; i++) {
    terms[i] = i < a.count ? a.terms[i] : b.terms[i - a.count];
    terms[i].numerator =
        product(arena, terms[i].numerator, i < a.count ? b.denominator / common : scale_b);
  }
  return normalize(arena, terms, a.count + b.count,
                   denominator_product(arena, a.denominator / common, b.denominator));
}

fp_polynomial fp_polynomial_multiply(fp_arena *arena, fp_polynomial a, fp_polynomial b)
{
  fp_term *terms = FP_NEW_ARRAY(arena, fp_term, a.count * b.count);
  for (size_t i = 0; terms && i < a.count; i++)
    for (size_t j = 0; j < b.count; j++) {
      fp_term *term = &terms[(i * b.count) + j];
      term->numerator = product(arena, a.terms[i].numerator, b.terms[j].numerator);
      for (int c = 0; c < FP_COLUMNS; c++)
        term->powers[c] = a.terms[i].powers[c] + b.terms[j].powers[c];
    }
  return normalize(arena, terms, a.count * b.count,
                   denominator_product(arena, a.denominator, b.denominator));
}

int fp_polynomial_degree_in(fp_polynomial p, int column)
{
  int degree = 0;
  for (size_t i = 0; i < p.count; i++)
    degree = p.terms[i].powers[column] > degree ? p.terms[i].powers[column] : degree;
  return degree;
}

/* Return the terms that have "column" to the power "from", with the power "to" and over "divisor".
 */
static fp_polynomial slice(fp_arena *arena, fp_polynomial p, int column, int from, int to,
                           int64_t divisor)
{
  fp_term *terms = FP_NEW_ARRAY(arena, fp_term, p.count);
  size_t count = 0;
  for (size_t i = 0; terms && i < p.count; i++)
    if (p.terms[i].powers[column] == from) {
      terms[count] = p.terms[i];
      terms[count++].powers[column] = to;
    }
  return normalize(arena, terms, count, denominator_product(arena, p.denominator, divisor));
}

fp_polynomial fp_polynomial_substitute(fp_arena *arena, fp_polynomial p, int column,
                                       const fp_row *value)
{
  int power = fp_polynomial_degree_in(p, column);
  if (power == 0)
    return p;
  fp_polynomial factor = fp_polynomial_affine(arena, value);
  fp_polynomial result = slice(arena, p, column, power, 0, 1);
  while (power-- > 0)
    result = fp_polynomial_add(arena, fp_polynomial_multiply(arena, result, factor), 1,
                               slice(arena, p, column, power, 0, 1));
  return result;
}

fp_polynomial fp_polynomial_substitute_quotient(fp_arena *arena, fp_polynomial p, int column,
                                                const fp_row *numerator, int64_t divisor)
{
  fp_polynomial scaled = zero;
  int64_t scale = 1;
  for (int power = 0; power <= fp_polynomial_degree_in(p, column); power++) {
    scale = power ? denominator_product(arena, scale, divisor) : 1;
    scaled = fp_polynomial_add(arena, scaled, 1, slice(arena, p, column, power, power, scale));
  }
  return fp_polynomial_substitute(arena, scaled, column, numerator);
}

/* Return G with G(x) - G(x - 1) = p(x). Each round integrates the leading power of what is left. */
static fp_polynomial antidifference(fp_arena *arena, fp_polynomial p, int column)
{
  fp_row previous = {{-1}};
  previous.at[column] = 1;
  fp_polynomial total = zero;
  while (p.count) {
    int power = fp_polynomial_degree_in(p, column);
    fp_polynomial part = slice(arena, p, column, power, power + 1, power + 1);
    total = fp_polynomial_add(arena, total, 1, part);
    p = fp_polynomial_add(arena, fp_polynomial_add(arena, p, -1, part), 1,
                          fp_polynomial_substitute(arena, part, column, &previous));
  }
  return total;
}

fp_polynomial fp_polynomial_sum(fp_arena *arena, fp_polynomial p, int column, const fp_row *low,
                                const fp_row *high)
{
  fp_row before = *low;
  before.at[0]--;
  if (fp_polynomial_degree_in(p, column) == 0) {
    fp_row length = *high;
    arena->failed |= !fp_row_add(&length, -1, &before);
    return fp_polynomial_multiply(arena, p, fp_polynomial_affine(arena, &length));
  }
  fp_polynomial total = antidifference(arena, p, column);
  return fp_polynomial_add(arena, fp_polynomial_substitute(arena, total, column, high), -1,
                           fp_polynomial_substitute(arena, total, column, &before));
}

bool fp_polynomial_divide(fp_arena *arena, fp_polynomial *p, int column, int64_t offset)
{
  fp_row row = {{offset}};
  row.at[column] = 1;
  fp_polynomial quotient = zero;
  fp_polynomial rest = *p;
  for (int power = fp_polynomial_degree_in(rest, column); power > 0; power--) {
    fp_polynomial part = slice(arena, rest, column, power, power - 1, 1);
    quotient = fp_polynomial_add(arena, quotient, 1, part);
    rest = fp_polynomial_add(
        arena, rest, -1, fp_polynomial_multiply(arena, part, fp_polynomial_affine(arena, &row)));
  }
  if (rest.count || !quotient.count)
    return false;
  *p = quotient;
  return true;
}

bool fp_polynomial_equal(fp_polynomial a, fp_polynomial b)
{
  return a.count == b.count && a.denominator == b.denominator &&
         (a.count == 0 || memcmp(a.terms, b.terms, a.count * sizeof *a.terms) == 0);
}

long double fp_polynomial_at(fp_polynomial p, const fp_row *point)
{
  long double sum = 0;
  for (size_t i = 0; i < p.count; i++) {
    long double term = (long double)p.terms[i].numerator;
    for (int c = 1; c < FP_COLUMNS; c++)
      for (int power = p.terms[i].powers[c]; power > 0; power--)
        term *= (long double)point->at[c];
    sum += term;
  }
  return sum / (long double)p.denominator;
}
