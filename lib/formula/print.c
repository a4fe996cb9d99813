#include "formula/print.h"

#include "formula/polynomial.h"
#include "support/text.h"

#include <inttypes.h>
#include <isl/aff.h>
#include <isl/space.h>
#include <stdlib.h>
#include <string.h>

/* The constants c tried in factors (x + c). Loop bounds rarely stray further from a size. */
enum { MAX_OFFSET = 8 };

typedef struct {
  fp_arena arena;
  const char *names[FP_COLUMNS];       /* parameters, then floors */
  const char *differences[FP_COLUMNS]; /* "hi - lo", where the column now stands for that */
  int parameters;
  fp_polynomial polynomial;
} printer;

static const char *floor_text(printer *p, isl_aff *quotient)
{
  isl_val *divisor = isl_aff_get_denominator_val(quotient);
  long number = divisor ? isl_val_get_num_si(divisor) : 1;
  const char *numerator =
      fp_arena_adopt(&p->arena, fp_affine_text(isl_aff_scale_val(quotient, divisor)));
  if (!numerator)
    return NULL;
  return fp_arena_printf(&p->arena, strchr(numerator, ' ') ? "floor((%s)/%ld)" : "floor(%s/%ld)",
                         numerator, number);
}

static isl_stat read_term(isl_term *term, void *user)
{
  printer *p = user;
  int parameters = isl_term_dim(term, isl_dim_param);
  int floors = isl_term_dim(term, isl_dim_div);
  isl_val *coefficient = isl_term_get_coefficient_val(term);
  fp_term own = {0};
  bool read = parameters + floors < FP_COLUMNS && fp_wide_from_val(coefficient, &own.numerator);
  for (int d = 0; read && d < parameters + floors; d++) {
    own.powers[1 + d] = d < parameters ? isl_term_get_exp(term, isl_dim_param, d)
                                       : isl_term_get_exp(term, isl_dim_div, d - parameters);
    if (own.powers[1 + d] && !p->names[1 + d])
      read = (p->names[1 + d] = floor_text(p, isl_term_get_div(term, d - parameters))) != NULL;
  }
  if (read)
    p->polynomial =
        fp_polynomial_add(&p->arena, p->polynomial, 1,
                          fp_polynomial_term(&p->arena, own, isl_val_get_den_si(coefficient)));
  isl_val_free(coefficient);
  isl_term_free(term);
  return read ? isl_stat_ok : isl_stat_error;
}

static void print_power(fp_text *text, const char *separator, const char *base, int power)
{
  fp_text_printf(text, "%s%s", separator, base);
  if (power > 1)
    fp_text_printf(text, "^%d", power);
}

/* Print a term without its sign, times "factors" if there are any. */
static void print_term(const printer *p, fp_text *text, const fp_term *term, int64_t denominator,
                       const char *factors)
{
  int64_t common = fp_gcd(denominator, (int64_t)(term->numerator % denominator));
  fp_wide numerator = term->numerator / common;
  const char *separator = "";
  if ((numerator != 1 && numerator != -1) || (fp_term_degree(term) == 0 && !factors)) {
    char digits[FP_WIDE_DIGITS];
    fp_text_printf(text, "%s", fp_wide_text(numerator < 0 ? -numerator : numerator, digits));
    separator = "*";
  }
  for (int c = 1; c < FP_COLUMNS; c++)
    if (term->powers[c]) {
      print_power(text, separator, p->names[c], term->powers[c]);
      separator = "*";
    }
  if (factors)
    fp_text_printf(text, "%s%s", separator, factors);
  if (denominator > common)
    fp_text_printf(text, "/%" PRId64, denominator / common);
}

/* A positive term leads: "n - i", not "-i + n". */
static const char *expanded(printer *p, fp_polynomial polynomial)
{
  if (polynomial.count == 0)
    return "0";
  size_t lead = 0;
  while (lead < polynomial.count && polynomial.terms[lead].numerator < 0)
    lead++;
  lead = lead < polynomial.count ? lead : 0;
  fp_text text = {0};
  fp_text_printf(&text, "%s", polynomial.terms[lead].numerator < 0 ? "-" : "");
  print_term(p, &text, &polynomial.terms[lead], polynomial.denominator, NULL);
  for (size_t i = 0; i < polynomial.count; i++)
    if (i != lead) {
      fp_text_printf(&text, polynomial.terms[i].numerator < 0 ? " - " : " + ");
      print_term(p, &text, &polynomial.terms[i], polynomial.denominator, NULL);
    }
  return fp_arena_adopt(&p->arena, fp_text_finish(&text));
}

static bool uses(fp_polynomial polynomial, int column)
{
  return fp_polynomial_degree_in(polynomial, column) > 0;
}

/* Divide "rest" by its content: its terms' common divisor and powers. Return the content. */
static fp_term take_content(printer *p, fp_polynomial *rest)
{
  fp_term content = {0};
  for (int c = 1; c < FP_COLUMNS; c++)
    while (uses(*rest, c) && fp_polynomial_divide(&p->arena, rest, c, 0))
      content.powers[c]++;
  int64_t divisor = 0;
  bool has_positive = false;
  for (size_t i = 0; i < rest->count; i++) {
    fp_wide numerator = rest->terms[i].numerator;
    divisor =
        numerator > -INT64_MAX && numerator < INT64_MAX ? fp_gcd(divisor, (int64_t)numerator) : 1;
    has_positive |= numerator > 0;
  }
  content.numerator = has_positive ? divisor : -divisor;
  fp_term scale = {.numerator = has_positive ? rest->denominator : -rest->denominator};
  *rest = fp_polynomial_multiply(&p->arena, *rest, fp_polynomial_term(&p->arena, scale, divisor));
  return content;
}

/* "(n - 2)", or "(hi - lo + 1)" */
static const char *factor_text(printer *p, int column, int offset)
{
  if (offset == 0)
    return p->names[column];
  return fp_arena_printf(&p->arena, "(%s %c %d)",
                         p->differences[column] ? p->differences[column] : p->names[column],
                         offset < 0 ? '-' : '+', abs(offset));
}

/* Expand in the shifts of the differences that leave the fewest terms. */
static const char *shifted(printer *p, fp_polynomial polynomial)
{
  const char *names[FP_COLUMNS];
  memcpy((void *)names, (void *)p->names, sizeof names);
  for (int c = 1; c < FP_COLUMNS; c++) {
    fp_polynomial best = polynomial;
    int best_offset = 0;
    for (int step = 2; p->differences[c] && step < 2 * (MAX_OFFSET + 1); step++) {
      int offset = step % 2 ? -step / 2 : step / 2;
      fp_row value = {{-offset}};
      value.at[c] = 1;
      fp_polynomial next = fp_polynomial_substitute(&p->arena, polynomial, c, &value);
      best_offset = next.count < best.count ? offset : best_offset;
      best = next.count < best.count ? next : best;
    }
    polynomial = best;
    p->names[c] = factor_text(p, c, best_offset);
  }
  const char *text = expanded(p, polynomial);
  memcpy((void *)p->names, (void *)names, sizeof names);
  return text;
}

/* Return a product such as "8*(n - 2)^3", or NULL if no factor (x + c) divides the polynomial. */
static const char *factored(printer *p)
{
  fp_polynomial rest = p->polynomial;
  fp_term content = take_content(p, &rest);
  fp_text factors = {0};
  for (int c = 1; c < FP_COLUMNS; c++)
    for (int offset = MAX_OFFSET; offset >= -MAX_OFFSET && uses(rest, c); offset--) {
      int power = 0;
      while (fp_polynomial_divide(&p->arena, &rest, c, offset))
        power++;
      if (power)
        print_power(&factors, factors.length ? "*" : "", factor_text(p, c, offset), power);
    }
  if (!factors.length)
    return NULL;
  if (rest.count > 1)
    fp_text_printf(&factors, "*(%s)", shifted(p, rest));
  fp_text text = {0};
  fp_text_printf(&text, "%s", content.numerator < 0 ? "-" : "");
  print_term(p, &text, &content, p->polynomial.denominator,
             fp_arena_adopt(&p->arena, fp_text_finish(&factors)));
  return fp_arena_adopt(&p->arena, fp_text_finish(&text));
}

static const char *shortest(printer *p)
{
  const char *sum = shifted(p, p->polynomial);
  const char *product = p->polynomial.count > 2 ? factored(p) : NULL;
  return sum && product && strlen(product) <= strlen(sum) ? product : sum;
}

static bool is_below(const printer *p, int low, int high, isl_set *point)
{
  isl_val *values[2];
  for (int i = 0; i < 2; i++) {
    int position = isl_set_find_dim_by_name(point, isl_dim_param, p->names[i ? high : low]);
    values[i] =
        position < 0 ? NULL : isl_set_plain_get_val_if_fixed(point, isl_dim_param, position);
  }
  bool is_above = isl_val_gt(values[0], values[1]) == isl_bool_true;
  isl_val_free(values[0]);
  isl_val_free(values[1]);
  return !is_above;
}

/* The polynomial in which the column "high" stands for high - low. */
static fp_polynomial in_difference(printer *p, int low, int high)
{
  fp_row sum = {{0}};
  sum.at[low] = sum.at[high] = 1;
  return fp_polynomial_substitute(&p->arena, p->polynomial, high, &sum);
}

/* Take the difference of two parameters that saves the most terms. False if none saves any. */
static bool take_difference(printer *p, isl_set *point)
{
  fp_polynomial best = p->polynomial;
  int best_low = 0, best_high = 0;
  for (int high = p->parameters; high > 0; high--)
    for (int low = 1; low <= p->parameters; low++) {
      if (low == high || p->differences[low] || p->differences[high] || !uses(p->polynomial, low) ||
          !uses(p->polynomial, high))
        continue;
      fp_polynomial next = in_difference(p, low, high);
      if (next.count < best.count && is_below(p, low, high, point)) {
        best = next;
        best_low = low;
        best_high = high;
      }
    }
  if (!best_high)
    return false;
  p->polynomial = best;
  p->differences[best_high] =
      fp_arena_printf(&p->arena, "%s - %s", p->names[best_high], p->names[best_low]);
  p->names[best_high] = fp_arena_printf(&p->arena, "(%s)", p->differences[best_high]);
  return true;
}

static const char *with_differences(printer *p, const char *plain, isl_set *point)
{
  bool has_difference = false;
  while (take_difference(p, point))
    has_difference = true;
  const char *text = has_difference ? shortest(p) : NULL;
  return text && strlen(text) <= strlen(plain) ? text : plain;
}

char *fp_polynomial_text_at(isl_qpolynomial *polynomial, isl_set *point)
{
  printer p = {.polynomial = {.denominator = 1}};
  isl_space *space = isl_qpolynomial_get_domain_space(polynomial);
  for (; p.parameters < isl_space_dim(space, isl_dim_param) && p.parameters + 1 < FP_COLUMNS;
       p.parameters++)
    p.names[1 + p.parameters] = isl_space_get_dim_name(space, isl_dim_param, p.parameters);
  const char *best =
      isl_qpolynomial_foreach_term(polynomial, read_term, &p) == isl_stat_ok ? shortest(&p) : NULL;
  if (best && point && p.polynomial.count > 1 && strchr(best, '-'))
    best = with_differences(&p, best, point);
  char *text = best && !p.arena.failed ? strdup(best) : NULL;
  fp_arena_clear(&p.arena);
  isl_space_free(space);
  return text;
}

char *fp_polynomial_text(isl_qpolynomial *polynomial)
{
  return fp_polynomial_text_at(polynomial, NULL);
}

char *fp_affine_text(isl_aff *take)
{
  isl_qpolynomial *polynomial = isl_qpolynomial_from_aff(take);
  char *text = fp_polynomial_text(polynomial);
  isl_qpolynomial_free(polynomial);
  return text;
}
