/* The body comes first, and each array is then declared as large as its subscripts need. */
#include "random_nest.h"

#include "support/arena.h"
#include "support/text.h"

#include <stdlib.h>

enum { MAX_ARRAYS = 5, MAX_LEVELS = 3, SIZES = 2 };

typedef enum { DOUBLE, FLOAT, INT } element_type;

static const char *const type_names[] = {"double", "float", "int"};
static const char *const size_names[] = {"n", "m"};

/* times[0]*n + times[1]*m + plus */
typedef struct {
  int times[SIZES], plus;
} extent;

typedef struct {
  char name;
  element_type type;
  int rank;
  bool is_flat;
  int row_size; /* of a flat array */
  extent extents[MAX_LEVELS];
} array;

/* Its values lie in [low, size). */
typedef struct {
  char name;
  int low, size;
} iterator;

/* The last "inputs" arrays are never written: sums and products of them cannot blow up. */
typedef struct {
  uint64_t state;
  unsigned features;
  fp_arena arena;
  fp_text body;
  array arrays[MAX_ARRAYS];
  int array_count, inputs;
  iterator iterators[MAX_LEVELS];
  int depth, statements;
  bool uses_scalar;
} generator;

#define TEXT(g, ...) fp_arena_printf(&(g)->arena, __VA_ARGS__)

/* SplitMix64. Never call it twice in one argument list: compilers differ in the order. */
static int pick(generator *g, int choices)
{
  uint64_t z = g->state += 0x9e3779b97f4a7c15U;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
  return choices > 1 ? (int)((z ^ (z >> 31)) % (unsigned)choices) : 0;
}

static bool sometimes(generator *g, unsigned feature, int one_in)
{
  return (g->features & feature) && pick(g, one_in) == 0;
}

static const char *shifted(generator *g, const char *text, int shift)
{
  return shift ? TEXT(g, "%s %c %d", text, shift < 0 ? '-' : '+', shift < 0 ? -shift : shift)
               : text;
}

static void widen(extent *declared, extent needed)
{
  for (int s = 0; s < SIZES; s++)
    if (needed.times[s] > declared->times[s])
      declared->times[s] = needed.times[s];
  if (needed.plus > declared->plus)
    declared->plus = needed.plus;
}

static const char *subscript(generator *g, int level, extent *declared)
{
  if (level < 0)
    return "0";
  iterator it = g->iterators[level];
  extent needed = {0};
  const char *text = TEXT(g, "%c", it.name);
  needed.times[it.size] = 1;
  if (sometimes(g, NEST_REVERSED, 10)) {
    text = TEXT(g, "%s - 1 - %s", size_names[it.size], text);
    it.low = 0;
  } else if (sometimes(g, NEST_SCALED, 12)) {
    needed.times[it.size] = 2 + pick(g, sometimes(g, NEST_DISTANT, 2) ? 11 : 2);
    text = TEXT(g, "%d * %s", needed.times[it.size], text);
  } else if (g->depth > 1 && sometimes(g, NEST_COUPLED, 12)) {
    iterator other = g->iterators[(level + 1) % g->depth];
    needed.times[other.size]++;
    text = TEXT(g, "%s + %c", text, other.name);
  }
  if (sometimes(g, NEST_SHIFTED, 3))
    needed.plus = pick(g, it.low + (sometimes(g, NEST_DISTANT, 2) ? 12 : 3)) - it.low;
  widen(declared, needed);
  return shifted(g, text, needed.plus);
}

/* A column must stay within its row, so it takes only an iterator of the row's size. */
static const char *flat_reference(generator *g, array *a, const int *levels)
{
  const char *row = subscript(g, levels[0], &a->extents[0]);
  int level = levels[1];
  while (level >= 0 && g->iterators[level].size != a->row_size)
    level--;
  const char *start =
      TEXT(g, row[1] ? "%c[(%s) * %s" : "%c[%s * %s", a->name, row, size_names[a->row_size]);
  return level < 0 ? TEXT(g, "%c[0]", a->name)
                   : TEXT(g, "%s + %c]", start, g->iterators[level].name);
}

static const char *reference(generator *g, array *a)
{
  if (a->rank < 1 || a->rank > MAX_LEVELS)
    abort();
  int levels[MAX_LEVELS] = {0};
  int level = g->depth - a->rank;
  level = level > 0 ? pick(g, level + 1) : level;
  for (int d = 0; d < a->rank; d++, level++) {
    if (d > 0 && g->depth - level > a->rank - d)
      level += pick(g, 2);
    levels[d] = level;
  }
  if (g->depth > 0 && sometimes(g, NEST_TRANSPOSED, 3)) {
    int first = levels[0];
    levels[0] = levels[a->rank - 1];
    levels[a->rank - 1] = pick(g, 4) ? first : pick(g, g->depth);
  }
  if (a->is_flat)
    return flat_reference(g, a, levels);
  const char *text = TEXT(g, "%c", a->name);
  for (int d = 0; d < a->rank; d++)
    text = TEXT(g, "%s[%s]", text, subscript(g, levels[d], &a->extents[d]));
  return text;
}

static const char *input(generator *g)
{
  return reference(g, &g->arrays[g->array_count - 1 - pick(g, g->inputs)]);
}

static const char *operand(generator *g)
{
  if (g->uses_scalar && pick(g, 4) == 0)
    return "s";
  return reference(g, &g->arrays[pick(g, g->array_count)]);
}

static const char *condition(generator *g)
{
  static const char *const relations[] = {"<", "<=", ">", ">=", "==", "!="};
  int level = pick(g, g->depth);
  char name = g->iterators[level].name;
  const char *relation = relations[pick(g, FP_LENGTH(relations))];
  int constant = pick(g, 4);
  switch (pick(g, 4)) {
  case 0:
    return TEXT(g, "%c %s %d", name, relation, constant);
  case 1:
    return TEXT(g, "%c > %d && %c < %s - 1", name, constant, name, size_names[pick(g, SIZES)]);
  default:
    if (g->depth == 1)
      return TEXT(g, "2 * %c %s %s", name, relation, size_names[pick(g, SIZES)]);
    return TEXT(g, "%c %s %s", name, relation,
                shifted(g, TEXT(g, "%c", g->iterators[(level + 1) % g->depth].name), constant / 2));
  }
}

static const char *term(generator *g)
{
  const char *first = operand(g);
  if (sometimes(g, NEST_SELECTS, 8)) {
    const char *test = g->depth && pick(g, 2) ? condition(g) : TEXT(g, "%s > 0.5", operand(g));
    return TEXT(g, "(%s ? %s : %s)", test, first, operand(g));
  }
  return pick(g, 4) ? first : TEXT(g, "%s * %s", first, input(g));
}

static const char *floating_assignment(generator *g, const char *target)
{
  const char *value;
  if (pick(g, 3) == 0) {
    value = input(g);
    return pick(g, 2) ? TEXT(g, "%s += %s * %s", target, value, input(g))
                      : TEXT(g, "%s -= %s", target, value);
  }
  value = TEXT(g, "0.5 * %s", pick(g, 3) ? term(g) : target);
  for (int terms = pick(g, 3); terms > 0; terms--)
    value = TEXT(g, "%s + 0.2 * %s", value, term(g));
  return TEXT(g, "%s = %s + 0.1", target, value);
}

static const char *assignment(generator *g)
{
  if (sometimes(g, NEST_SCALARS, 6)) {
    g->uses_scalar = true;
    return floating_assignment(g, "s");
  }
  array *a = &g->arrays[pick(g, g->array_count - g->inputs)];
  const char *target = reference(g, a);
  if (a->type != INT)
    return floating_assignment(g, target);
  const char *first = reference(g, a);
  return TEXT(g, "%s = (3 * %s + %s + 1) %% 1009", target, first, reference(g, a));
}

static void add_line(generator *g, int extra_indent, const char *text)
{
  fp_text_printf(&g->body, "%*s%s\n", 2 * (g->depth + 1 + extra_indent), "", text);
}

static void add_statement(generator *g)
{
  bool is_guarded = sometimes(g, NEST_CONDITIONS, 5);
  g->statements++;
  if (is_guarded)
    add_line(g, 0, TEXT(g, "if (%s)", condition(g)));
  add_line(g, is_guarded, TEXT(g, "%s;", assignment(g)));
  if (is_guarded && pick(g, 3) == 0) {
    add_line(g, 0, "else");
    add_line(g, 1, TEXT(g, "%s;", assignment(g)));
  }
}

/* Make a bound of the new iterator "it" depend on an outer one. */
static void tie_bounds(generator *g, iterator *it, const char **lower, const char **upper)
{
  iterator outer = g->iterators[pick(g, g->depth)];
  const char *name = TEXT(g, "%c", outer.name);
  if (sometimes(g, NEST_TRIANGULAR, 4)) {
    const char *bound = shifted(g, name, pick(g, 2));
    if (pick(g, 2)) {
      *lower = bound;
      it->low = outer.low;
    } else {
      *upper = bound;
      it->size = outer.size;
    }
  } else if (sometimes(g, NEST_MIN_MAX, 6)) {
    int sides = 1 + pick(g, 3);
    if (sides & 1)
      *upper = TEXT(g, "MIN(%s, %s + %d)", *upper, name, 1 + pick(g, 4));
    if (sides & 2)
      *lower = TEXT(g, "MAX(%s, %s - %d)", *lower, name, 1 + pick(g, 4));
  }
}

static void open_loop(generator *g)
{
  iterator it = {.name = "ijk"[g->depth], .size = pick(g, SIZES)};
  it.low = sometimes(g, NEST_SHIFTED, 3) ? 1 + pick(g, 2) : 0;
  const char *lower = TEXT(g, "%d", it.low);
  const char *upper = shifted(g, size_names[it.size], sometimes(g, NEST_SHIFTED, 4) ? -1 : 0);
  if (g->depth > 0)
    tie_bounds(g, &it, &lower, &upper);
  bool is_downward = sometimes(g, NEST_DOWNWARD, 6);
  char sign = is_downward ? '-' : '+';
  const char *step = sometimes(g, NEST_STRIDES, 6) ? TEXT(g, " %c= %d", sign, 2 + pick(g, 2))
                                                   : TEXT(g, "%c%c", sign, sign);
  const char *range = is_downward ? TEXT(g, "%s - 1; %c >= %s", upper, it.name, lower)
                                  : TEXT(g, "%s; %c < %s", lower, it.name, upper);
  add_line(g, 0, TEXT(g, "for (int %c = %s; %c%s) {", it.name, range, it.name, step));
  g->iterators[g->depth++] = it;
}

static void add_nest(generator *g, int levels)
{
  open_loop(g);
  if (levels == 1 ? pick(g, 4) == 0 : sometimes(g, NEST_IMPERFECT, 4))
    add_statement(g);
  if (levels == 1) {
    add_statement(g);
  } else {
    add_nest(g, levels - 1);
    if (g->statements < 4 && sometimes(g, NEST_IMPERFECT, 5))
      add_nest(g, 1 + pick(g, levels - 1));
    if (sometimes(g, NEST_IMPERFECT, 6))
      add_statement(g);
  }
  g->depth--;
  add_line(g, 0, "}");
}

static void choose_arrays(generator *g, int max_rank)
{
  g->inputs = 1 + pick(g, 2);
  g->array_count = g->inputs + 1 + pick(g, MAX_ARRAYS - 2);
  for (int i = 0; i < g->array_count; i++) {
    array *a = &g->arrays[i];
    bool may_be_int = i > 0 && i < g->array_count - g->inputs;
    a->name = "ABCDE"[i];
    a->type = !sometimes(g, NEST_TYPES, 3) ? DOUBLE : may_be_int && pick(g, 2) ? INT : FLOAT;
    a->rank = pick(g, 2) ? 2 : 1 + pick(g, max_rank);
    a->is_flat = a->rank == 2 && sometimes(g, NEST_FLAT, 6);
    a->row_size = pick(g, SIZES);
    for (int d = 0; d < a->rank; d++)
      a->extents[d].plus = 1;
  }
}

static const char *extent_text(generator *g, extent e)
{
  const char *text = "";
  for (int s = 0; s < SIZES; s++)
    if (e.times[s])
      text = TEXT(g, "%s%s%s + ", text, e.times[s] > 1 ? TEXT(g, "%d * ", e.times[s]) : "",
                  size_names[s]);
  return TEXT(g, "%s%d", text, e.plus);
}

static void print_kernel(generator *g, fp_text *out)
{
  int max_levels = g->features & NEST_DEEP ? MAX_LEVELS : 2;
  choose_arrays(g, max_levels);
  do
    add_nest(g, pick(g, 6) ? 2 + pick(g, max_levels - 1) : 1);
  while (g->statements < 4 && sometimes(g, NEST_SEQUENCES, 3));
  if (g->uses_scalar)
    add_line(g, 0, TEXT(g, "%s += s;", reference(g, &g->arrays[0])));

  if (g->features & NEST_MIN_MAX)
    fp_text_printf(out, "#define MIN(a, b) ((a) < (b) ? (a) : (b))\n"
                        "#define MAX(a, b) ((a) > (b) ? (a) : (b))\n\n");
  fp_text_printf(out, "void kernel(int n, int m");
  for (const array *a = g->arrays; a < g->arrays + g->array_count; a++) {
    fp_text_printf(out, ", %s %s%c", type_names[a->type], a->is_flat ? "*" : "", a->name);
    for (int d = 0; !a->is_flat && d < a->rank; d++)
      fp_text_printf(out, "[%s]", extent_text(g, a->extents[d]));
  }
  fp_text_printf(out, ")\n{\n%s", g->uses_scalar ? "  double s = 0.75;\n" : "");
  fp_text_adopt(out, fp_text_finish(&g->body));
  fp_text_printf(out, "}\n");
}

static const char harness[] =
    "\n#include <stdio.h>\n#include <stdlib.h>\n\n"
    "#define FILL(a, count, scale) \\\n"
    "  for (size_t e = 0; e < count; e++) \\\n"
    "    a[e] = ((state = state * 1664525u + 1013904223u) >> 22) * scale\n"
    "#define HASH(a, count) \\\n"
    "  for (size_t e = 0; e < count; e++) \\\n"
    "    for (size_t b = 0; b < sizeof *a; b++) \\\n"
    "      hash = (hash ^ (a[e] == a[e] ? ((unsigned char *)&a[e])[b] : 1)) * 1099511628211u\n\n"
    "int main(int argc, char **argv)\n{\n"
    "  if (argc < 3)\n    return 2;\n"
    "  int n = atoi(argv[1]), m = atoi(argv[2]);\n"
    "  size_t gap = argc > 3 ? atoi(argv[3]) : 0, all = 0;\n"
    "  unsigned state = 1;\n"
    "  unsigned long long hash = 14695981039346656037u;\n"
    "  __typeof__(kernel) *volatile run = kernel;\n";

static const char *element_count(generator *g, const array *a)
{
  const char *text = TEXT(g, "(size_t)(%s)", extent_text(g, a->extents[0]));
  if (a->is_flat)
    return TEXT(g, "%s * %s + 1", text, size_names[a->row_size]);
  for (int d = 1; d < a->rank; d++)
    text = TEXT(g, "%s * (%s)", text, extent_text(g, a->extents[d]));
  return text;
}

/* Arrays that do not overlap get a block each, so that a sanitizer sees any stray access. */
static void print_main(generator *g, fp_text *out)
{
  const array *end = g->arrays + g->array_count;
  const array *previous[FP_LENGTH(type_names)] = {0};
  const char *arguments = "";
  const char *ending = "";
  fp_text_printf(out, "%s", harness);
  for (const array *a = g->arrays; a < end; a++)
    fp_text_printf(out, "  size_t count%c = %s;\n  all += count%c + gap;\n", a->name,
                   element_count(g, a), a->name);
  for (const array *a = g->arrays; a < end; a++) {
    const char *type = type_names[a->type];
    const char *name = TEXT(g, "%c", a->name);
    const char *shared = previous[a->type] ? TEXT(g, "%c + gap", previous[a->type]->name)
                                           : TEXT(g, "malloc(all * sizeof(%s))", type);
    fp_text_printf(out, "  %s *%s = argc > 3 ? %s : malloc(count%s * sizeof(%s));\n", type, name,
                   shared, name, type);
    fp_text_printf(out, "  FILL(%s, count%s, %s);\n", name, name, a->type == INT ? "1" : "0.00097");
    arguments = TEXT(g, "%s, (void *)%s", arguments, name);
    ending = TEXT(g, "  HASH(%s, count%s);\n%s  %sfree(%s);\n", name, name, ending,
                  previous[a->type] ? "if (argc <= 3)\n    " : "", name);
    previous[a->type] = a;
  }
  fp_text_printf(out, "  run(n, m%s);\n%s  printf(\"%%016llx\\n\", hash);\n  return 0;\n}\n",
                 arguments, ending);
}

static char *generate(uint64_t seed, unsigned features, bool with_main)
{
  generator g = {.state = seed, .features = features};
  fp_text out = {0};
  print_kernel(&g, &out);
  if (with_main)
    print_main(&g, &out);
  out.failed |= g.arena.failed;
  fp_arena_clear(&g.arena);
  return fp_text_finish(&out);
}

char *random_nest_kernel(uint64_t seed, unsigned features)
{
  return generate(seed, features, false);
}

char *random_nest_program(uint64_t seed, unsigned features)
{
  return generate(seed, features, true);
}
