/*   clauses: ("off" | "tile" "(" size, ... ")" | "assume" "(" name "=" size, ... ")")+
 *   size:    integers, macros, parentheses and + - * / % << >>, as in C */
#include "region/pragma.h"

#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NESTING_LIMIT = 64, EXPANSION_LIMIT = 1000, LONGEST_EXPANSION = 8192, PRODUCT = 3 };

typedef struct {
  const char *at;
  const fp_macros *macros;
  fp_arena *arena;
  fp_error *error;
  unsigned nesting, expansions;
} parser;

/* Move to the next token, and return its length if it is a name or a number. */
static int word_length(parser *p)
{
  while (isspace((unsigned char)*p->at))
    p->at++;
  int length = 0;
  while (fp_is_word_byte(p->at[length]) || p->at[length] == '.')
    length++;
  return length;
}

static bool accept(parser *p, const char *token)
{
  size_t length = strlen(token), word = word_length(p);
  if (strncmp(p->at, token, length) != 0 || (word && word != length))
    return false;
  p->at += length;
  return true;
}

static bool fail_expecting(parser *p, const char *wanted)
{
  int length = word_length(p);
  if (!*p->at)
    return fp_fail(p->error, FP_BAD_INPUT, "expected %s at the end of the line", wanted);
  return fp_fail(p->error, FP_BAD_INPUT, "expected %s, not '%.*s'", wanted, length ? length : 1,
                 p->at);
}

static bool expect(parser *p, const char *token, const char *wanted)
{
  return accept(p, token) || fail_expecting(p, wanted);
}

static const char *take_word(parser *p)
{
  int length = word_length(p);
  p->at += length;
  return fp_arena_printf(p->arena, "%.*s", length, p->at - length);
}

static bool read_number(parser *p, int64_t *value)
{
  const char *word = take_word(p);
  char *end = NULL;
  errno = 0;
  *value = strtoll(word, &end, 0);
  return (!errno && !end[strspn(end, "uUlL")]) ||
         fp_fail(p->error, FP_BAD_INPUT, "'%s' is not an integer of up to 64 bits", word);
}

/* Put the body of the macro that comes next in its place. */
static bool expand(parser *p)
{
  const char *name = take_word(p);
  const char *body = p->macros ? p->macros->body(name, p->macros->user) : NULL;
  if (!body || ++p->expansions > EXPANSION_LIMIT)
    return fp_fail(p->error, FP_BAD_INPUT, "'%s' is not an integer, or a macro for one", name);
  /* Each expansion copies the rest of the line. */
  if (strlen(body) + strlen(p->at) > LONGEST_EXPANSION)
    return fp_fail(p->error, FP_BAD_INPUT, "with '%s' expanded, it is over %d bytes long", name,
                   LONGEST_EXPANSION);
  p->at = fp_arena_printf(p->arena, "%s %s", body, p->at);
  return true;
}

static bool read_expression(parser *p, int precedence, int64_t *value);

static bool read_operand(parser *p, int64_t *value)
{
  while (word_length(p) && !isdigit((unsigned char)*p->at))
    if (!expand(p))
      return false;
  if (accept(p, "("))
    return read_expression(p, 1, value) && expect(p, ")", "')'");
  if (accept(p, "+"))
    return read_expression(p, PRODUCT + 1, value);
  if (!accept(p, "-"))
    return word_length(p) ? read_number(p, value) : fail_expecting(p, "a size");
  return read_expression(p, PRODUCT + 1, value) &&
         (!__builtin_sub_overflow(0, *value, value) ||
          fp_fail(p->error, FP_BAD_INPUT, "a size overflows"));
}

static bool operate(char sign, int64_t *left, int64_t right)
{
  switch (sign) {
  case '+':
    return !__builtin_add_overflow(*left, right, left);
  case '-':
    return !__builtin_sub_overflow(*left, right, left);
  case '*':
    return !__builtin_mul_overflow(*left, right, left);
  case '<':
    return right >= 0 && right < 63 && !__builtin_mul_overflow(*left, INT64_C(1) << right, left);
  case '>':
    if (right < 0 || right >= 63)
      return false;
    *left >>= right;
    return true;
  default:
    if (!right || *left == INT64_MIN)
      return false;
    *left = sign == '/' ? *left / right : *left % right;
    return true;
  }
}

/* Take an operator that binds at least as tightly as "least". Return its precedence, or 0. */
static int accept_operator(parser *p, int least, char *sign)
{
  static const struct {
    const char *token;
    int precedence;
  } operators[] = {{"<<", 1},      {">>", 1},      {"+", 2},      {"-", 2},
                   {"*", PRODUCT}, {"/", PRODUCT}, {"%", PRODUCT}};
  for (size_t i = 0; i < FP_LENGTH(operators); i++)
    if (operators[i].precedence >= least && accept(p, operators[i].token)) {
      *sign = operators[i].token[0];
      return operators[i].precedence;
    }
  return 0;
}

static bool read_expression(parser *p, int precedence, int64_t *value)
{
  if (++p->nesting > NESTING_LIMIT)
    return fp_fail(p->error, FP_BAD_INPUT, "a size is nested more than %d deep", NESTING_LIMIT);
  if (!read_operand(p, value))
    return false;
  char sign = 0;
  for (int own; (own = accept_operator(p, precedence, &sign)) != 0;) {
    int64_t right = 0;
    if (!read_expression(p, own + 1, &right))
      return false;
    if (!operate(sign, value, right))
      return fp_fail(p->error, FP_BAD_INPUT, "a size overflows or divides by zero");
  }
  p->nesting--;
  return true;
}

static bool read_tile(parser *p, fp_request *request)
{
  if (request->tile_count)
    return fp_fail(p->error, FP_BAD_INPUT, "'tile' is given twice for one loop");
  if (!expect(p, "(", "'(' after 'tile'"))
    return false;
  do {
    int64_t size = 0;
    if (!read_expression(p, 1, &size))
      return false;
    if (size < 1 || size > FP_MAX_TILE)
      return fp_fail(p->error, FP_BAD_INPUT, "a tile size must be from 1 to %d, not %" PRId64,
                     FP_MAX_TILE, size);
    if (request->tile_count == FP_MAX_DEPTH)
      return fp_fail(p->error, FP_BAD_INPUT, "'tile' takes at most %d sizes", FP_MAX_DEPTH);
    request->tiles[request->tile_count++] = size;
  } while (accept(p, ","));
  return expect(p, ")", "',' or ')'");
}

static bool read_assume(parser *p, fp_pragma *pragma)
{
  if (!expect(p, "(", "'(' after 'assume'"))
    return false;
  do {
    if (!word_length(p) || isdigit((unsigned char)*p->at))
      return fail_expecting(p, "the name of a size");
    fp_size_option size = {take_word(p), 0};
    if (!expect(p, "=", "'='") || !read_expression(p, 1, &size.value))
      return false;
    for (size_t i = 0; i < pragma->assumed.count; i++)
      if (strcmp(pragma->assumed.items[i].name, size.name) == 0)
        return fp_fail(p->error, FP_BAD_INPUT, "'%s' is given twice for one loop", size.name);
    FP_PUSH(p->arena, pragma->assumed, size);
  } while (accept(p, ","));
  return expect(p, ")", "',' or ')'");
}

static bool read_clause(parser *p, fp_pragma *pragma)
{
  if (accept(p, "tile"))
    return read_tile(p, &pragma->request);
  if (accept(p, "assume"))
    return read_assume(p, pragma);
  pragma->request.is_off = true;
  return expect(p, "off", "'off', 'tile' or 'assume'");
}

bool fp_pragma_parse(fp_pragma *pragma, const char *text, const fp_macros *macros, fp_arena *arena,
                     fp_error *error)
{
  parser p = {.at = text, .macros = macros, .arena = arena, .error = error};
  do {
    if (!read_clause(&p, pragma))
      return false;
  } while (word_length(&p) || *p.at);
  if (pragma->request.is_off && pragma->request.tile_count)
    return fp_fail(error, FP_BAD_INPUT, "'off' and 'tile' are both given for one loop");
  return !arena->failed || fp_fail_memory(error);
}

const char *fp_region_assume(fp_region *region, fp_size_option size)
{
  fp_parameter *parameter = fp_region_find_parameter(region, size.name);
  if (!parameter)
    return fp_arena_printf(&region->arena, "'%s' is not a size that these loops depend on",
                           size.name);
  if (parameter->origin == FP_VALUE_ASSUMED && parameter->value != size.value)
    return fp_arena_printf(&region->arena, "an earlier pragma in this region assumes %s = %" PRId64,
                           size.name, parameter->value);
  if (parameter->origin != FP_VALUE_GIVEN)
    *parameter = (fp_parameter){parameter->name, FP_VALUE_ASSUMED, .value = size.value};
  return NULL;
}

const char *fp_not_applied(fp_arena *arena, const char *clause, const char *cause)
{
  return fp_arena_printf(arena, "'#pragma footprint %s' was not applied: %s", clause, cause);
}
