/* The test that this build is the one that was modelled. Compilers fold it to a constant, and
 * call no library function for it even without optimising. */
#include "c/emit/premises.h"

#include <string.h>

/* Numbers can be pasted to more kinds of token than names can. */
enum { FIRST_ARGUMENT = 7001 };

typedef struct {
  fp_printer *printer;
  fp_names macros;                 /* that have been defined */
  const char *same_text, *is_size; /* their names; NULL until used */
} tester;

static const char *define(tester *t, const char *wanted, const char *rest)
{
  const char *name = fp_new_name(t->printer, wanted);
  fp_line(t->printer, "#define %s%s", name, rest);
  FP_PUSH(&t->printer->arena, t->macros, name);
  return name;
}

static const char *arguments_for(fp_printer *p, const char *parameters)
{
  if (!parameters[strspn(parameters, "( )")])
    return parameters;
  int number = FIRST_ARGUMENT;
  const char *text = FP_TEXT(p, "(%d", number);
  for (const char *comma = strchr(parameters, ','); comma; comma = strchr(comma + 1, ','))
    text = FP_TEXT(p, "%s, %d", text, ++number);
  return FP_TEXT(p, "%s)", text);
}

/* The parentheses keep commas within one argument. */
static const char *expansion_test(tester *t, const fp_premise *premise)
{
  fp_printer *p = t->printer;
  if (!t->same_text) {
    const char *quote = define(t, "FP_QUOTE", "(a) #a");
    t->same_text = define(t, "FP_SAME_TEXT",
                          FP_TEXT(p, "(a, b) (__builtin_strcmp(%s(a), %s(b)) == 0)", quote, quote));
  }
  const char *modelled = premise->modelled;
  if (*premise->parameters || strchr(modelled, '#'))
    modelled = define(t, FP_TEXT(p, "FP_MODELLED_%s", premise->text),
                      FP_TEXT(p, "%s %s", premise->parameters, modelled));
  const char *arguments = arguments_for(p, premise->parameters);
  return FP_TEXT(p, "%s((%s%s), (%s%s))", t->same_text, premise->text, arguments, modelled,
                 arguments);
}

/* "sizeof" binds tighter than any operator that an unenclosed definition could hold. */
static const char *size_test(tester *t, const fp_premise *premise)
{
  if (!t->is_size)
    t->is_size = define(t, "FP_IS_SIZE",
                        "(n, t) (__builtin_constant_p(n) && (sizeof +n) == sizeof(t) && "
                        "__builtin_types_compatible_p(__typeof__(+n), t))");
  return FP_TEXT(t->printer, "%s(%s, %s)", t->is_size, premise->text, premise->modelled);
}

static const char *test_of(tester *t, const fp_premise *premise)
{
  fp_printer *p = t->printer;
  switch (premise->kind) {
  case FP_EXPANDS_TO:
    return expansion_test(t, premise);
  case FP_IS_SIZE:
    return size_test(t, premise);
  case FP_IS_CONSTANT:
    return FP_TEXT(p, "__builtin_constant_p(%s)", premise->text);
  case FP_IS_TYPE:
    return FP_TEXT(p, "__builtin_types_compatible_p(%s *, %s *)", premise->text, premise->modelled);
  default:
    return FP_TEXT(p, "(%s) == (%s)", premise->text, premise->modelled);
  }
}

static void print_tests(fp_printer *p, const char *flag)
{
  tester t = {.printer = p};
  fp_names tests = {0};
  for (size_t i = 0; i < p->nest->premises.count; i++) {
    const fp_premise *premise = &p->nest->premises.items[i];
    const char *test = premise->kind == FP_IF_HOLDS || premise->kind == FP_HAS_VALUE_NOW
                           ? NULL
                           : test_of(&t, premise);
    if (test)
      FP_PUSH(&p->arena, tests, test);
  }
  if (tests.count)
    fp_wrapped(p, FP_TEXT(p, "__extension__ int %s = ", flag), tests, " &&", ";");
  else
    fp_line(p, "int %s = 1;", flag);
  for (size_t i = 0; i < t.macros.count; i++)
    fp_line(p, "#undef %s", t.macros.items[i]);
}

fp_names fp_print_premises(fp_printer *p)
{
  const char *condition = NULL;
  bool has_tests = false;
  for (size_t i = 0; i < p->nest->premises.count; i++) {
    const fp_premise *premise = &p->nest->premises.items[i];
    has_tests |= premise->kind != FP_HAS_VALUE_NOW;
    if (premise->kind == FP_IF_HOLDS)
      condition = condition ? FP_TEXT(p, "%s && %s", condition, premise->text) : premise->text;
  }
  fp_names conditions = {0};
  if (!has_tests)
    return conditions;
  const char *flag = fp_new_name(p, "as_modelled");
  if (condition)
    fp_line(p, "#if %s", condition);
  print_tests(p, flag);
  if (condition) {
    fp_line(p, "#else");
    fp_line(p, "int %s = 0;", flag);
    fp_line(p, "#endif");
  }
  FP_PUSH(&p->arena, conditions, flag);
  return conditions;
}
