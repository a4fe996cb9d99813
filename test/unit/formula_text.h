/* Evaluating the text of a formula or a condition, as a reader would. True is 1 and false is 0. */
#ifndef FP_TEST_FORMULA_TEXT_H
#define FP_TEST_FORMULA_TEXT_H

#include "support/number.h"

#include <ctype.h>
#include <isl/set.h>
#include <isl/val.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *at;
  isl_set *point;
} formula_reader;

static double read_formula(formula_reader *r, int precedence);

static bool read_word(formula_reader *r, const char *word)
{
  bool found = strncmp(r->at, word, strlen(word)) == 0;
  r->at += found ? strlen(word) : 0;
  return found;
}

static double read_name(formula_reader *r)
{
  char name[64] = "";
  for (size_t n = 0; n + 1 < sizeof name && (isalnum((unsigned char)*r->at) || *r->at == '_'); n++)
    name[n] = *r->at++;
  int position = isl_set_find_dim_by_name(r->point, isl_dim_param, name);
  isl_val *value =
      position < 0 ? NULL : isl_set_plain_get_val_if_fixed(r->point, isl_dim_param, position);
  double number = isl_val_is_int(value) == isl_bool_true ? fp_val_to_double(value) : NAN;
  isl_val_free(value);
  return number;
}

static double read_operand(formula_reader *r)
{
  bool is_floor = read_word(r, "floor(");
  if (is_floor || read_word(r, "(")) {
    double inside = read_formula(r, 0);
    inside = is_floor ? floor(inside) : inside;
    return read_word(r, ")") ? inside : NAN;
  }
  if (read_word(r, "-"))
    return -read_formula(r, 5);
  if (read_word(r, "true"))
    return 1;
  if (!isdigit((unsigned char)*r->at))
    return read_name(r);
  char *end;
  double number = (double)strtoll(r->at, &end, 10);
  r->at = end;
  return number;
}

static double read_formula(formula_reader *r, int precedence)
{
  static const struct {
    const char *text;
    int precedence;
  } operators[] = {{" or ", 1}, {" and ", 2}, {" >= ", 3}, {" <= ", 3}, {" == ", 3}, {" < ", 3},
                   {" + ", 4},  {" - ", 4},   {"*", 5},    {"/", 5},    {"^", 6}};
  double a = read_operand(r);
  for (size_t i = 0; i < sizeof operators / sizeof *operators;) {
    if (operators[i].precedence <= precedence || !read_word(r, operators[i].text)) {
      i++;
      continue;
    }
    double b = read_formula(r, operators[i].precedence);
    const double results[] = {a || b, a && b, a >= b, a <= b, a == b,   a < b,
                              a + b,  a - b,  a * b,  a / b,  pow(a, b)};
    a = results[i];
    i = 0;
  }
  return a;
}

/* "point" fixes the names. NaN if the text cannot be read. */
static double formula_text_value(const char *text, isl_set *point)
{
  formula_reader r = {text, point};
  double value = read_formula(&r, 0);
  return *r.at ? NAN : value;
}

#endif
