#include "c/source/flow.h"

#include <limits.h>

/* Loops. */

/* libclang leaves out the empty parts of a header, so find its two semicolons. */
static bool find_semicolons(const fp_file *file, const fp_syntax *loop, unsigned *offsets)
{
  const fp_syntax *body = loop->children.items[loop->children.count - 1];
  CXSourceRange header =
      clang_getRange(clang_getLocationForOffset(file->unit, file->main, fp_offset_of(loop)),
                     clang_getLocationForOffset(file->unit, file->main, fp_offset_of(body)));
  const char *text = clang_getFileContents(file->unit, file->main, NULL);
  CXToken *tokens = NULL;
  unsigned count = 0;
  unsigned found = 0;
  bool has_directive = false;
  clang_tokenize(file->unit, header, &tokens, &count);
  for (unsigned i = 0; i < count && found < 2; i++) {
    unsigned offset = 0;
    clang_getFileLocation(clang_getTokenLocation(file->unit, tokens[i]), NULL, NULL, NULL, &offset);
    has_directive |= text[offset] == '#';
    if (text[offset] == ';' && offset < fp_offset_of(body))
      offsets[found++] = offset;
  }
  clang_disposeTokens(file->unit, tokens, count);
  return found == 2 && !has_directive;
}

fp_loop_parts fp_parts_of_loop(const fp_file *file, const fp_syntax *loop)
{
  fp_syntax *const *parts = loop->children.items;
  size_t count = loop->children.count;
  if (loop->kind == CXCursor_DoStmt)
    return (fp_loop_parts){.test = parts[1], .body = parts[0], .tests_last = true};
  if (loop->kind == CXCursor_WhileStmt)
    return (fp_loop_parts){.test = parts[0], .body = parts[count - 1]};
  if (count == 4)
    return (fp_loop_parts){parts[0], parts[1], parts[2], parts[3], false};
  unsigned semicolons[2];
  if (count > 1 && (fp_starts_in_macro(loop) || !find_semicolons(file, loop, semicolons)))
    return (fp_loop_parts){0};
  const fp_syntax *header[3] = {0};
  for (size_t i = 0; i + 1 < count; i++) {
    unsigned offset = fp_offset_of(parts[i]);
    const fp_syntax **slot = &header[(offset > semicolons[0]) + (offset > semicolons[1])];
    if (*slot)
      return (fp_loop_parts){0};
    *slot = parts[i];
  }
  return (fp_loop_parts){header[0], header[1], header[2], parts[count - 1], false};
}

bool fp_writes(const fp_syntax *node, const fp_symbol *variable)
{
  return node && fp_is_written(variable, node->first, node->last);
}

bool fp_iteration_writes(fp_loop_parts loop, const fp_symbol *variable)
{
  return fp_writes(loop.test, variable) || fp_writes(loop.step, variable) ||
         fp_writes(loop.body, variable);
}

bool fp_names_variable(const fp_syntax *node, const fp_symbol *variable)
{
  for (size_t i = 0; node && i < node->children.count; i++)
    if (fp_names_variable(node->children.items[i], variable))
      return true;
  return node && fp_named_variable(node) == variable;
}

static bool has_jump(const fp_syntax *node, enum CXCursorKind kind)
{
  for (size_t i = 0; !fp_is_loop(node) && i < node->children.count; i++)
    if (has_jump(node->children.items[i], kind))
      return true;
  return node->kind == kind;
}

bool fp_continues(const fp_syntax *body)
{
  return has_jump(body, CXCursor_ContinueStmt);
}

bool fp_is_private(const fp_symbol *variable)
{
  return variable->kind == FP_VARIABLE && !variable->owner && !variable->is_address_taken &&
         !variable->type.is_volatile && !variable->is_static;
}

static bool is_list(const fp_syntax *node)
{
  return node->kind == CXCursor_DeclStmt || node->binary == CXBinaryOperator_Comma;
}

/* The value before a region. */

typedef struct {
  const fp_file *file;
  const fp_symbol *variable;
  size_t first;
  size_t until; /* the last node that may run between the assignment and the region */
  unsigned end; /* no text from this offset on may */
  const fp_syntax *value;
} entry_search;

/* "node" writes the variable. Return the value that it is sure to leave, or NULL. */
static const fp_syntax *assigned_value(const fp_syntax *node, const fp_symbol *variable)
{
  for (size_t i = node->children.count; is_list(node) && i-- > 0;)
    if (fp_writes(node->children.items[i], variable))
      return assigned_value(node->children.items[i], variable);
  if (node->kind == CXCursor_VarDecl && node->symbol == variable)
    return variable->definition;
  bool assigns = node->binary == CXBinaryOperator_Assign &&
                 fp_named_variable(node->children.items[0]) == variable;
  return assigns ? node->children.items[1] : NULL;
}

/* Return true if the search must go on before "node". */
static bool search_back(entry_search *s, const fp_syntax *node)
{
  if (node->first == s->first) {
    s->end = fp_offset_of(node);
    return true;
  }
  size_t own = 0;
  while (own < node->children.count && node->children.items[own]->last < s->first)
    own++;
  if (own == node->children.count || !search_back(s, node->children.items[own]))
    return false;
  if (fp_is_loop(node)) {
    s->until = node->last;
    s->end = UINT_MAX;
    return !fp_writes(node, s->variable) && !fp_has_entry_point(node);
  }
  if (node->kind != CXCursor_CompoundStmt)
    return node->kind == CXCursor_IfStmt && !fp_writes(node->children.items[0], s->variable);
  while (own-- > 0) {
    const fp_syntax *earlier = node->children.items[own];
    if (fp_has_entry_point(earlier))
      return false;
    if (fp_writes(earlier, s->variable)) {
      s->value = assigned_value(earlier, s->variable);
      return false;
    }
  }
  return true;
}

/* Could a later build, with other flags, change the variable between the value and the region? */
static bool may_change_unparsed(const entry_search *s, const fp_symbol *variable)
{
  for (size_t i = 0; i < variable->unparsed_uses.count; i++)
    if (variable->unparsed_uses.items[i] > fp_offset_of(s->value) &&
        variable->unparsed_uses.items[i] < s->end)
      return true;
  return false;
}

/* Is it arithmetic on names that nothing changes between the value and the region? */
static bool is_stable(const entry_search *s, const fp_syntax *node)
{
  const fp_symbol *variable = fp_named_variable(node);
  if (variable)
    return (fp_is_private(variable) || fp_is_surely_fixed(s->file, variable) ||
            (variable->type.kind == FP_TYPE_ARRAY && !variable->function)) &&
           !fp_is_written(variable, s->value->first, s->until) && !may_change_unparsed(s, variable);
  if (node->unary == CXUnaryOperator_AddrOf &&
      node->children.items[0]->kind == CXCursor_ArraySubscriptExpr)
    node = node->children.items[0];
  else if (node->field || node->kind == CXCursor_CallExpr || node->unary == CXUnaryOperator_Deref ||
           (node->kind == CXCursor_ArraySubscriptExpr && node->type.kind != FP_TYPE_ARRAY))
    return false;
  for (size_t i = 0; i < node->children.count; i++)
    if (!is_stable(s, node->children.items[i]))
      return false;
  return true;
}

const fp_syntax *fp_entry_value(const fp_file *file, const fp_symbol *function,
                                const fp_symbol *variable, size_t first)
{
  entry_search s = {.file = file, .variable = variable, .first = first, .until = first - 1};
  if (fp_is_private(variable))
    search_back(&s, function->definition);
  if (s.value && fp_has_unparsed_flow(function) &&
      (variable->type.kind != FP_TYPE_INTEGER ||
       fp_without_casts(s.value)->kind != CXCursor_IntegerLiteral))
    return NULL;
  return s.value && is_stable(&s, s.value) && !may_change_unparsed(&s, variable) ? s.value : NULL;
}

/* The value after it. */

/* What a piece of code may do first with a variable: "SETS" only if it is sure to. */
typedef enum { LEAVES, READS, SETS } first_use;

static first_use first_use_in(const fp_syntax *node, const fp_symbol *variable);

static first_use first_use_from(const fp_syntax *list, size_t from, bool may_jump,
                                const fp_symbol *variable)
{
  for (size_t i = from; i < list->children.count; i++) {
    const fp_syntax *node = list->children.items[i];
    first_use use = first_use_in(node, variable);
    if (use == READS || (use == SETS && !may_jump))
      return use;
    if (use == SETS)
      return LEAVES;
    may_jump |= has_jump(node, CXCursor_BreakStmt) || fp_continues(node);
  }
  return LEAVES;
}

static bool any_part_reads(const fp_syntax *node, size_t from, const fp_symbol *variable)
{
  for (size_t i = from; i < node->children.count; i++)
    if (first_use_in(node->children.items[i], variable) == READS)
      return true;
  return false;
}

static first_use first_use_in(const fp_syntax *node, const fp_symbol *variable)
{
  /* The size of a variable-length array type is evaluated, but is not in the tree. */
  if (fp_named_variable(node) == variable ||
      (node->kind == CXCursor_UnexposedExpr && node->cursor.kind == CXCursor_UnaryExpr))
    return READS;
  if (node->kind == CXCursor_SwitchStmt)
    return fp_names_variable(node, variable) ? READS : LEAVES;
  if (node->kind == CXCursor_CompoundStmt || is_list(node))
    return first_use_from(node, 0, false, variable);
  if (node->binary == CXBinaryOperator_Assign &&
      fp_named_variable(node->children.items[0]) == variable)
    return any_part_reads(node, 1, variable) ? READS : SETS;
  if (node->kind == CXCursor_ForStmt && node->children.count == 4 &&
      first_use_in(node->children.items[0], variable) == SETS)
    return SETS;
  if (node->kind == CXCursor_IfStmt && node->children.count == 3) {
    first_use test = first_use_in(node->children.items[0], variable);
    first_use yes = first_use_in(node->children.items[1], variable);
    first_use no = first_use_in(node->children.items[2], variable);
    return test == READS || yes == READS || no == READS ? READS : yes == no ? yes : LEAVES;
  }
  return any_part_reads(node, 0, variable) ? READS : LEAVES;
}

/* What the rest of "node" does first, once "statement" in it has run. */
static first_use first_use_after(const fp_syntax *node, const fp_syntax *statement,
                                 const fp_symbol *variable)
{
  size_t own = 0;
  while (own < node->children.count && !fp_syntax_contains(node->children.items[own], statement))
    own++;
  if (own == node->children.count)
    return LEAVES;
  const fp_syntax *inner = node->children.items[own];
  first_use use = first_use_after(inner, statement, variable);
  if (use != LEAVES)
    return use;
  if (node->kind == CXCursor_CompoundStmt)
    return first_use_from(node, own + 1, has_jump(inner, CXCursor_BreakStmt) || fp_continues(inner),
                          variable);
  if (node->kind == CXCursor_IfStmt && own)
    return LEAVES;
  bool is_plain = fp_is_loop(node) && !fp_has_entry_point(node);
  return (is_plain ? any_part_reads(node, 0, variable) : fp_names_variable(node, variable))
             ? READS
             : LEAVES;
}

bool fp_is_live_after(const fp_symbol *function, const fp_symbol *variable,
                      const fp_syntax *statement)
{
  return function->has_goto || function->has_threads ||
         fp_may_be_read_unparsed(variable, function) ||
         first_use_after(function->definition, statement, variable) == READS;
}
