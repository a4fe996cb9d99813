/* "if (v < least) { least = v; where = i; }" keeps the first of equal values, and so orders a whole
 * nest. If the nest walks down columns, each column finds its own extreme and then offers that by
 * the same test. Ties and NaNs come out as before, and the columns can be searched together. */
#include "c/source/builder.h"
#include "c/source/flow.h"
#include "c/source/respelling.h"

#include <string.h>

#define TEXT(self, ...) fp_arena_printf(&(self)->file->arena, __VA_ARGS__)

enum { UNDEFINED = 1 << 10 };

typedef struct {
  fp_spelt_statement statement;
  fp_syntax_list assignments; /* to scalars; one is of the value to the extreme */
  const fp_symbol *extreme;
  const fp_syntax *value;
  const char *relation; /* of a value that is taken, to the extreme */
} search;

static const char *relation_of(const fp_syntax *test, bool is_mirrored)
{
  switch (test->binary) {
  case CXBinaryOperator_LT:
    return is_mirrored ? ">" : "<";
  case CXBinaryOperator_GT:
    return is_mirrored ? "<" : ">";
  case CXBinaryOperator_LE:
    return is_mirrored ? ">=" : "<=";
  case CXBinaryOperator_GE:
    return is_mirrored ? "<=" : ">=";
  default:
    return NULL;
  }
}

static const fp_symbol *target_of(const fp_syntax *assignment)
{
  return assignment->binary == CXBinaryOperator_Assign
             ? fp_named_variable(assignment->children.items[0])
             : NULL;
}

static bool is_repeatable(fp_file *file, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (!is_repeatable(file, node->children.items[i]))
      return false;
  unsigned flops = 0;
  return node->kind == CXCursor_CallExpr ? fp_is_pure_call(file, node, &flops) : !fp_is_store(node);
}

/* The syntax tree alone lacks the values of floating-point literals. */
static bool are_spelt_alike(const fp_respeller *self, const fp_syntax *one, const fp_syntax *other)
{
  const char *text = fp_is_same_expression(one, other) ? fp_expression_text(self, one) : "";
  return *text && strcmp(text, fp_expression_text(self, other)) == 0;
}

static bool always_evaluates(const fp_respeller *self, const fp_syntax *test, const fp_syntax *part)
{
  for (size_t i = 0; !fp_is_branch(test) && i < test->children.count; i++)
    if (always_evaluates(self, test->children.items[i], part))
      return true;
  return are_spelt_alike(self, test, part);
}

/* A column has records that the whole nest has not, so what is kept with them must have a defined
 * value in every iteration. Return how many bits it may need, or UNDEFINED. */
static unsigned defined_bits(const fp_respeller *self, const fp_syntax *test, const fp_syntax *node)
{
  if (always_evaluates(self, test, node))
    return node->type.bits + node->type.is_unsigned;
  if (!node->children.count)
    return node->kind == CXCursor_CallExpr ? UNDEFINED : node->type.bits + node->type.is_unsigned;
  const fp_syntax *left = node->children.items[0];
  unsigned bits = defined_bits(self, test, left);
  bool is_product = node->binary == CXBinaryOperator_Mul;
  if (is_product || node->binary == CXBinaryOperator_Add || node->binary == CXBinaryOperator_Sub) {
    unsigned right = defined_bits(self, test, node->children.items[1]);
    bits = is_product ? bits + right - 1 : (bits > right ? bits : right) + 1;
    bool may_overflow = node->type.kind == FP_TYPE_INTEGER && !node->type.is_unsigned;
    if (may_overflow)
      return bits > node->type.bits ? UNDEFINED : bits;
  } else if (node->kind != CXCursor_CStyleCastExpr || left->type.kind != FP_TYPE_INTEGER) {
    return UNDEFINED;
  } else if (bits < node->type.bits && !node->type.is_unsigned) {
    return bits;
  }
  return bits >= UNDEFINED / 2 ? UNDEFINED : node->type.bits + node->type.is_unsigned;
}

static size_t count_names(const fp_syntax *node, const fp_symbol *variable)
{
  size_t count = fp_named_variable(node) == variable;
  for (size_t i = 0; i < node->children.count; i++)
    count += count_names(node->children.items[i], variable);
  return count;
}

/* The extreme must hold the very value that was compared: not a rounded one. */
static bool keeps_value(const fp_respeller *self, const fp_syntax *assignment,
                        const fp_syntax *value)
{
  return are_spelt_alike(self, assignment->children.items[1], value) &&
         value->type.kind == assignment->type.kind && value->type.bytes <= assignment->type.bytes;
}

/* Its extreme is NULL unless "node" is such a search, and "loop" has no other use for its results.
 */
static search read_search(const fp_respeller *self, const fp_syntax *node, const fp_syntax *loop)
{
  if (node->kind != CXCursor_IfStmt || node->children.count != 2)
    return (search){0};
  const fp_syntax *test = node->children.items[0], *arm = node->children.items[1];
  if (!relation_of(test, false) || !is_repeatable(self->file, test))
    return (search){0};
  search own = {fp_spell_statement(self, node),
                .assignments = arm->kind == CXCursor_CompoundStmt
                                   ? arm->children
                                   : (fp_syntax_list){node->children.items + 1, 1, 0}};
  fp_syntax_list kept = {0};
  for (size_t i = 0; own.statement.node && i < own.assignments.count; i++) {
    const fp_syntax *each = own.assignments.items[i];
    const fp_symbol *target = target_of(each);
    if (!target || !fp_is_private(target) || !target->type.bytes ||
        fp_is_declared_in(target, loop) ||
        defined_bits(self, test, each->children.items[1]) == UNDEFINED ||
        !*fp_expression_text(self, each->children.items[1]))
      return (search){0};
    for (int side = 0; !own.extreme && side < 2; side++)
      if (fp_named_variable(test->children.items[side]) == target &&
          keeps_value(self, each, test->children.items[!side])) {
        own.extreme = target;
        own.value = test->children.items[!side];
        own.relation = relation_of(test, !side);
      }
    if (count_names(loop, target) != (target == own.extreme ? 2 : 1))
      return (search){0};
    FP_PUSH(&self->file->arena, kept, each->children.items[1]);
  }
  return own.extreme && FP_PUSH(&self->file->arena, kept, (fp_syntax *)own.value) &&
                 !fp_would_lose_macro(self, own.statement, kept)
             ? own
             : (search){0};
}

/* Return the depth of the outer loop along which the statement's innermost loop has its arrays in
 * order, or -1 if that is the innermost loop itself. */
static int contiguous_depth(const fp_region *region, const fp_statement *statement)
{
  int depth = -1;
  for (size_t i = 0; i < region->references.count; i++) {
    const fp_reference *each = region->references.items[i];
    if (each->statement->parent != statement->parent || each->array->rank < 2)
      continue;
    isl_map *last =
        isl_map_project_out(isl_map_copy(each->access), isl_dim_out, 0, each->array->rank - 1);
    for (unsigned d = 0; d < statement->depth; d++)
      if (isl_map_involves_dims(last, isl_dim_in, d, 1) == isl_bool_true && (int)d > depth)
        depth = (int)d;
    isl_map_free(last);
  }
  return depth + 1 < (int)statement->depth ? depth : -1;
}

/* The pieces of a loop's new text. */
typedef struct {
  const char *declarations, *loop, *offers;
  const fp_token *copied; /* up to here */
} new_text;

static const char *declare(fp_respeller *self, new_text *text, const char *type, const char *wish)
{
  fp_list_names(self);
  const char *name = fp_unused_word(self, wish);
  FP_PUSH(&self->file->arena, self->used, name);
  text->declarations = TEXT(self, "%s %s %s = 0;", text->declarations, type, name);
  return name;
}

/* A flag stands in for a first value, as no number is beyond all others in every build. */
static void split_search(fp_respeller *self, search own, new_text *text)
{
  const char *found = declare(self, text, "int", TEXT(self, "has_%s", own.extreme->name));
  const char *value = fp_expression_text(self, own.value), *partial = "", *takes = "", *offers = "";
  for (size_t i = 0; i < own.assignments.count; i++) {
    const fp_symbol *target = target_of(own.assignments.items[i]);
    const char *name = declare(self, text, fp_type_text(self->listing, target),
                               TEXT(self, "own_%s", target->name));
    partial = target == own.extreme ? name : partial;
    takes = TEXT(self, "%s %s = %s;", takes, name,
                 fp_expression_text(self, own.assignments.items[i]->children.items[1]));
    offers = TEXT(self, "%s %s = %s;", offers, target->name, name);
  }
  const char *is_first = own.value->type.kind == FP_TYPE_FLOATING
                             ? TEXT(self, "(!%s & ((%s) >= (%s)))", found, value, value)
                             : TEXT(self, "!%s", found);
  text->loop = TEXT(self, "%s %s if (((%s) %s %s) | %s) { %s = 1;%s }", text->loop,
                    fp_spaced_text(&self->file->arena, text->copied, own.statement.begin), value,
                    own.relation, partial, is_first, found, takes);
  text->copied = own.statement.end;
  text->offers = TEXT(self, "%s if (%s && %s %s %s) {%s }", text->offers, found, partial,
                      own.relation, own.extreme->name, offers);
}

static bool is_exact_reduction(const fp_statement *statement)
{
  return statement->scalars.count && statement->scalars.items[0]->reduction;
}

bool fp_split_extremes(fp_respeller *self, const fp_region *region)
{
  fp_spelt_statement loop = {0};
  new_text text = {"", "", "", NULL};
  for (size_t i = 0; i < region->statements.count; i++) {
    const fp_statement *statement = region->statements.items[i];
    const fp_syntax *node = statement->origin;
    int depth = node && node->kind == CXCursor_IfStmt && !is_exact_reduction(statement)
                    ? contiguous_depth(region, statement)
                    : -1;
    const fp_syntax *column =
        depth < 0 ? NULL : fp_loop_around(region, statement, (unsigned)depth + 1);
    search own = column && (!loop.node || loop.node == column) ? read_search(self, node, column)
                                                               : (search){0};
    if (!own.extreme)
      continue;
    loop = fp_spell_statement(self, column);
    if (!loop.node || loop.begin[-1].is_in_directive)
      return false;
    text.copied = text.copied ? text.copied : loop.begin;
    split_search(self, own, &text);
  }
  return loop.node &&
         FP_PUSH(&self->file->arena, self->found,
                 (fp_respelling){FP_EXTREME_SPLIT,
                                 {loop.begin->span.begin, loop.end[-1].span.end},
                                 TEXT(self, "{%s%s %s%s }", text.declarations, text.loop,
                                      fp_spaced_text(&self->file->arena, text.copied, loop.end),
                                      text.offers)});
}
