/* A loop under a test on data. If a loop as long runs beside it anyway, the test moves into its
 * body, which at worst adds work of the same order. Otherwise the test is dropped, and new loops
 * run only once it has been seen to hold in every iteration. */
#include "c/source/flow.h"
#include "c/source/respelling.h"

#define TEXT(self, ...) fp_arena_printf(&(self)->file->arena, __VA_ARGS__)

/* "seen" has the variables of "loop" whose initialisers have been searched. */
static bool reaches_data(fp_arena *arena, const fp_syntax *node, const fp_syntax *loop,
                         fp_symbol_list *seen)
{
  enum { MOST_VARIABLES = 64 };
  for (size_t i = 0; i < node->children.count; i++)
    if (reaches_data(arena, node->children.items[i], loop, seen))
      return true;
  fp_symbol *variable = fp_named_variable(node);
  if (!variable)
    return fp_is_indirection(node) && node->type.bytes &&
           !node->children.items[node->children.count - 1]->is_constant;
  bool is_own = fp_is_declared_in(variable, loop);
  if (variable->type.kind == FP_TYPE_FLOATING)
    return is_own || fp_writes(loop, variable);
  if (!is_own || !fp_is_fixed(variable) || !variable->definition || fp_has_symbol(seen, variable))
    return false;
  return seen->count == MOST_VARIABLES || !FP_PUSH(arena, *seen, variable) ||
         reaches_data(arena, variable->definition, loop, seen);
}

bool fp_depends_on_data(fp_file *file, const fp_syntax *node, const fp_syntax *loop)
{
  return reaches_data(&file->arena, node, loop, &(fp_symbol_list){0});
}

static bool is_continue(const fp_syntax *node)
{
  if (node->kind == CXCursor_CompoundStmt && node->children.count == 1)
    node = node->children.items[0];
  return node->kind == CXCursor_ContinueStmt;
}

bool fp_tests_data_for_loop(fp_file *file, const fp_syntax *node, const fp_syntax *loop)
{
  if (node->kind != CXCursor_IfStmt || node->children.count != 2)
    return false;
  const fp_syntax *body = fp_parts_of_loop(file, loop).body;
  bool skips_loop = false;
  for (size_t i = 0; is_continue(node->children.items[1]) && i < body->children.count; i++)
    skips_loop |= body->children.items[i]->has_loop && body->children.items[i]->first > node->last;
  return (skips_loop || node->has_loop) && !fp_has_effects(node->children.items[0]) &&
         fp_depends_on_data(file, node->children.items[0], loop);
}

static const char *text_between(const fp_respeller *self, const fp_token *begin,
                                const fp_token *end)
{
  return fp_spaced_text(&self->file->arena, begin, end);
}

/* Can it be evaluated where the original would not? */
static bool is_harmless(const fp_syntax *node)
{
  for (size_t i = 0; node && i < node->children.count; i++)
    if (!is_harmless(node->children.items[i]))
      return false;
  return !node || !(fp_is_indirection(node) || node->field || node->kind == CXCursor_CallExpr ||
                    node->binary == CXBinaryOperator_Div || node->binary == CXBinaryOperator_Rem);
}

/* Does it store only to variables that nothing reads after "statement"? */
static bool leaves_no_trace(const fp_respeller *self, const fp_syntax *node,
                            const fp_syntax *statement)
{
  for (size_t i = 0; node && i < node->children.count; i++)
    if (!leaves_no_trace(self, node->children.items[i], statement))
      return false;
  if (!node || !fp_is_store(node))
    return true;
  const fp_symbol *variable = fp_named_variable(node->children.items[0]);
  return variable && fp_is_private(variable) && fp_dies_with(self, variable, statement);
}

static const char *sunk_into_loop(const fp_respeller *self, fp_spelt_statement loop,
                                  const fp_syntax *whole, const char *test)
{
  fp_loop_parts parts = fp_parts_of_loop(self->file, loop.node);
  fp_spelt_statement body = parts.body ? fp_spell_statement(self, parts.body) : loop;
  const fp_syntax *const header[] = {parts.start, parts.test, parts.step};
  for (size_t i = 0; i < FP_LENGTH(header); i++)
    if (!header[i] || !is_harmless(header[i]) || !leaves_no_trace(self, header[i], whole))
      return NULL;
  return body.node && !body.node->has_loop
             ? TEXT(self, "%s if (%s) { %s }", text_between(self, loop.begin, body.begin), test,
                    text_between(self, body.begin, body.end))
             : NULL;
}

/* Is it made of sizes, iterators and addresses alone? */
static bool names_no_data(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (!names_no_data(node->children.items[i]))
      return false;
  const fp_symbol *variable = fp_named_variable(node);
  return node->type.kind != FP_TYPE_FLOATING && node->binary != CXBinaryOperator_Shl &&
         node->binary != CXBinaryOperator_Shr &&
         (!variable || variable->is_iterator || fp_is_address(node) || variable->function ||
          fp_is_constant(variable));
}

static bool has_initialiser(const fp_syntax *list)
{
  for (size_t i = 0; i < list->children.count; i++)
    if (list->children.items[i]->children.count)
      return true;
  return false;
}

static const char *sunk_into_declaration(const fp_respeller *self, fp_spelt_statement own,
                                         const char *test)
{
  if (is_harmless(own.node) && !fp_has_effects(own.node) &&
      (names_no_data(own.node) || !has_initialiser(own.node)))
    return text_between(self, own.begin, own.end);
  const fp_token *sign = own.begin;
  while (sign < own.end && !fp_is_one_of(sign, "= { ("))
    sign++;
  return own.node->children.count == 1 && own.node->children.items[0]->type.bytes &&
                 fp_token_is(sign, "=") && !fp_token_is(sign + 1, "{")
             ? TEXT(self, "%s (%s) ? (%s) : 0;", text_between(self, own.begin, sign + 1), test,
                    text_between(self, sign + 1, own.end - 1))
             : NULL;
}

/* Return a part of the arm of "whole", with the test before each thing that it does. */
static const char *sunk_into(const fp_respeller *self, const fp_syntax *node,
                             const fp_syntax *whole, const char *test)
{
  fp_spelt_statement own = fp_spell_statement(self, node);
  if (!own.node)
    return NULL;
  if (node->kind == CXCursor_DeclStmt)
    return sunk_into_declaration(self, own, test);
  if (!node->has_loop)
    return TEXT(self, "if (%s) { %s }", test, text_between(self, own.begin, own.end));
  if (node->kind == CXCursor_ForStmt)
    return sunk_into_loop(self, own, whole, test);
  const char *text = node->kind == CXCursor_CompoundStmt ? "{" : NULL;
  for (size_t i = 0; text && i < node->children.count; i++) {
    const char *part = sunk_into(self, node->children.items[i], whole, test);
    text = part ? TEXT(self, "%s %s", text, part) : NULL;
  }
  return text ? TEXT(self, "%s }", text) : NULL;
}

/* Does it have one value throughout "arm"? */
static bool stays_the_same(const fp_syntax *node, const fp_syntax *arm)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (!stays_the_same(node->children.items[i], arm))
      return false;
  const fp_symbol *variable = fp_named_variable(node);
  return is_harmless(node) && (!variable || (fp_is_private(variable) && !fp_writes(arm, variable)));
}

static bool declares_variables(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (node->kind != CXCursor_ForStmt || i > 0)
      if (declares_variables(node->children.items[i]))
        return true;
  return node->kind == CXCursor_DeclStmt;
}

/* Does "one" count from a number to the bound of "other"? */
static bool are_alike(fp_loop_parts one, fp_loop_parts other)
{
  const fp_syntax *start = one.start;
  while (start && start->children.count &&
         (start->kind == CXCursor_DeclStmt || start->kind == CXCursor_VarDecl ||
          fp_is_assignment(start)))
    start = start->children.items[start->children.count - 1];
  return start && start->is_constant && one.test && other.test && fp_is_comparison(one.test) &&
         fp_is_comparison(other.test) &&
         fp_is_same_expression(one.test->children.items[1], other.test->children.items[1]);
}

/* Is each loop under "node" as long as one that always runs in "body"? */
static bool has_loops_beside(const fp_file *file, const fp_syntax *body, const fp_syntax *node)
{
  for (size_t i = 0; !fp_is_loop(node) && i < node->children.count; i++)
    if (!has_loops_beside(file, body, node->children.items[i]))
      return false;
  for (size_t i = 0;
       fp_is_loop(node) && body->kind == CXCursor_CompoundStmt && i < body->children.count; i++)
    if (fp_is_loop(body->children.items[i]) &&
        are_alike(fp_parts_of_loop(file, node), fp_parts_of_loop(file, body->children.items[i])))
      return true;
  return !fp_is_loop(node);
}

fp_respelling fp_respell_test(fp_respeller *self, fp_spelt_statement statement,
                              const fp_syntax *body)
{
  const fp_syntax *node = statement.node, *arm = node->children.items[1];
  const fp_token *open = statement.begin + 1, *rest = fp_after_arguments(statement.begin);
  if (!fp_token_is(statement.begin, "if") || !fp_token_is(open, "("))
    return (fp_respelling){0};
  const char *test = text_between(self, open + 1, rest - 1);
  if (is_continue(arm))
    return (fp_respelling){.kind = FP_TEST_NEVER_HOLDS,
                           .text = TEXT(self, "{ (void)(%s); }", test)};
  const char *flag = stays_the_same(node->children.items[0], arm) && !declares_variables(arm)
                         ? NULL
                         : fp_unused_word(self, "holds");
  const char *sunk = has_loops_beside(self->file, body, arm)
                         ? sunk_into(self, arm, node, flag ? flag : test)
                         : NULL;
  if (!sunk)
    return (fp_respelling){
        .kind = FP_TEST_ALWAYS_HOLDS,
        .text = TEXT(self, "{ (void)(%s); %s }", test, text_between(self, rest, statement.end))};
  return (fp_respelling){.kind = FP_TEST_SUNK,
                         .text = flag
                                     ? TEXT(self, "{ int %s = (%s) ? 1 : 0; %s }", flag, test, sunk)
                                     : TEXT(self, "{ %s }", sunk)};
}
