/* Which calls can be replaced by the text of their functions. */
#include "c/source/builder.h"
#include "c/source/flow.h"
#include "c/source/respelling.h"

#include <string.h>

enum { DEEPEST_CALL = 4, LARGEST_BODY = 2000 };

static bool is_pure(fp_file *file, const fp_syntax *call)
{
  unsigned flops = 0;
  return fp_is_pure_call(file, call, &flops);
}

/* "room" counts the nodes that may yet be searched. */
static bool calls_visible_code(fp_file *file, const fp_syntax *node, unsigned depth, size_t *room)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (!calls_visible_code(file, node->children.items[i], depth, room))
      return false;
  if (node->kind != CXCursor_CallExpr || is_pure(file, node))
    return true;
  const fp_syntax *body = node->symbol ? fp_called_body(file, node->symbol) : NULL;
  if (!body || depth == DEEPEST_CALL || body->last - body->first >= *room)
    return false;
  *room -= body->last - body->first + 1;
  return calls_visible_code(file, body, depth + 1, room);
}

bool fp_calls_visible_code(fp_file *file, const fp_syntax *node)
{
  size_t room = FP_MAX_EXPANDED_SIZE;
  return calls_visible_code(file, node, 0, &room);
}

/* Could other code see what it stores? */
static bool has_outer_effects(fp_file *file, const fp_syntax *node, bool allows_own_variables)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (has_outer_effects(file, node->children.items[i], allows_own_variables))
      return true;
  if (fp_is_store(node)) {
    const fp_symbol *target = fp_named_variable(node->children.items[0]);
    return !allows_own_variables || !target || !fp_is_private(target);
  }
  if (node->kind == CXCursor_CallExpr && !is_pure(file, node))
    return has_outer_effects(file, node->symbol->definition, true);
  return node->type.is_volatile || node->hides_effects || node->kind == CXCursor_StmtExpr;
}

/* The model reads a function of one expression as it stands. */
static bool has_statements(const fp_syntax *body)
{
  return body->has_loop || body->children.count > 1 ||
         (body->children.count && body->children.items[0]->kind == CXCursor_IfStmt);
}

static bool is_worth_inlining(const fp_respeller *self, const fp_syntax *call)
{
  if (call->kind != CXCursor_CallExpr || is_pure(self->file, call))
    return false;
  const fp_symbol *callee = call->symbol;
  const fp_syntax *body = callee->definition;
  CXCursor definition = fp_symbol_declaration(callee);
  CXType type = clang_getCanonicalType(clang_getCursorType(definition));
  return has_statements(body) && body->last - body->first < LARGEST_BODY && !callee->has_goto &&
         !callee->hides_effects && !callee->is_retyped && !callee->is_too_deep &&
         type.kind == CXType_FunctionProto && !clang_isFunctionTypeVariadic(type) &&
         (int)call->children.count == clang_Cursor_getNumArguments(definition) &&
         !fp_is_never_inlined(self->file, callee) && !fp_has_own_options(self->file, callee) &&
         !fp_has_own_options(self->file, self->function);
}

/* Return the first that runs whenever "node" does, and holds no other. */
static const fp_syntax *first_call(const fp_respeller *self, const fp_syntax *node)
{
  if (fp_is_branch(node) || node->binary == CXBinaryOperator_Comma ||
      node->kind == CXCursor_StmtExpr || node->kind == CXCursor_GenericSelectionExpr ||
      node->kind == CXCursor_UnexposedExpr || node->kind == CXCursor_UnaryExpr)
    return NULL;
  size_t count = node->kind == CXCursor_DeclStmt ? 1 : node->children.count;
  for (size_t i = 0; i < count && i < node->children.count; i++) {
    const fp_syntax *found = first_call(self, node->children.items[i]);
    if (found)
      return found;
  }
  return is_worth_inlining(self, node) ? node : NULL;
}

/* Is all of the statement but the call free of effects, until its last store? */
static bool is_rest_quiet(fp_file *file, const fp_syntax *statement, const fp_syntax *call)
{
  if (statement == call)
    return true;
  bool is_declaration = statement->kind == CXCursor_DeclStmt;
  const fp_syntax *root = is_declaration ? statement->children.items[0] : statement;
  if (is_declaration && fp_names_variable(call, root->symbol))
    return false;
  if (!is_declaration && !fp_is_assignment(root))
    return false;
  const fp_symbol *target =
      is_declaration ? root->symbol : fp_named_variable(root->children.items[0]);
  if (target && fp_is_private(target) && root->children.items[root->children.count - 1] == call)
    return true;
  for (size_t i = 0; i < root->children.count; i++)
    if (has_outer_effects(file, root->children.items[i], false))
      return false;
  return true;
}

const fp_syntax *fp_call_to_inline(const fp_respeller *self, const fp_syntax *statement)
{
  const fp_syntax *call = first_call(self, statement);
  for (size_t i = 0; call && i < call->children.count; i++)
    if (has_outer_effects(self->file, call->children.items[i], false))
      return NULL;
  return call && is_rest_quiet(self->file, statement, call) &&
                 self->may_inline(self->file, call->symbol)
             ? call
             : NULL;
}

/* Macros. */

typedef struct {
  const fp_preprocessed *all;
  size_t from, to; /* moments */
} way;

static bool lies_on(const way *own, size_t moment)
{
  return (moment < own->from) != (moment < own->to);
}

static bool changes_on(const way *own, const char *word)
{
  fp_event_list events = fp_events_of(own->all, word);
  for (size_t i = 0; i < events.count; i++)
    if (events.items[i].kind <= FP_UNDEFINES && lies_on(own, events.items[i].context.moment))
      return true;
  return false;
}

static bool has_changing_word(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)definition;
  for (const fp_token *token = macro.body; token < macro.end; token++)
    if (token->kind != CXToken_Punctuation && changes_on(data, token->text))
      return true;
  return false;
}

static bool sets_options(const fp_token *token)
{
  static const char *const kinds[] = {"STDC",     "float_control", "pop_macro", "clang fp",
                                      "optimize", "attribute",     "GCC target"};
  if (fp_token_is(token, "_Pragma") && fp_token_is(token + 1, "("))
    for (size_t i = 0; i < FP_LENGTH(kinds); i++)
      if (strstr(token[2].text, kinds[i]))
        return true;
  return fp_is_one_of(token, "STDC float_control pop_macro") ||
         (fp_is_one_of(token, "clang GCC") &&
          fp_is_one_of(token + 1, "fp optimize attribute target")) ||
         (fp_is_one_of(token, "( ,") && fp_is_one_of(token + 1, "optimize __optimize__"));
}

bool fp_has_local_options(const fp_preprocessed *all)
{
  for (size_t i = 0; i < all->inclusions.count; i++)
    for (const fp_token *token = all->inclusions.items[i]->tokens.items; *token->text; token++)
      if (sets_options(token))
        return true;
  return false;
}

bool fp_means_the_same_at(const fp_respeller *self, const fp_symbol *callee,
                          const fp_inclusion *inclusion, const fp_token *begin, const fp_token *end,
                          const fp_token *site)
{
  static const char bound_words[] =
      "__LINE__ __FILE__ __func__ __FUNCTION__ __COUNTER__ "
      "__PRETTY_FUNCTION__ __FILE_NAME__ __INCLUDE_LEVEL__ __builtin_LINE "
      "__builtin_COLUMN __builtin_FILE __builtin_FUNCTION return";
  const fp_preprocessed *all = self->all;
  fp_context from = fp_context_of(inclusion, begin);
  fp_context to = fp_context_of(all->main, fp_main_token(all, site->span.begin));
  for (const fp_branch *branch = from.branch; branch; branch = branch->parent)
    if (!branch->is_guard && !fp_lies_in(to.branch, branch))
      return false;
  way own = {all, from.moment, to.moment};
  for (size_t i = 0; i < all->pragmas.count; i++) {
    fp_pragma_line pragma = all->pragmas.items[i];
    if (fp_token_is(pragma.hash + 3, "diagnostic") &&
        lies_on(&own, fp_context_of(pragma.inclusion, pragma.hash).moment))
      return false;
  }
  for (const fp_token *token = begin; token < end; token++) {
    if (token->is_in_directive ||
        (fp_is_one_of(token, bound_words) && !fp_token_is(token, "return")))
      return false;
    if (token->kind != CXToken_Punctuation &&
        (changes_on(&own, token->text) || fp_may_paste(all, token->text) ||
         fp_may_expand_to(all, token->text, bound_words) ||
         fp_any_definition(all, token->text, has_changing_word, &own)))
      return false;
  }
  return !fp_events_of(all, callee->name).count;
}
