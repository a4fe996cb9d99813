#include "c/source/fragments.h"

#define JUMPS "goto break continue case default"
#define HEADERS "if else for while do switch"

static const fp_branch *branch_at(const fp_preprocessed *all, const fp_token *token)
{
  return fp_context_of(all->main, token).branch;
}

static bool ends_statement(const fp_token *token)
{
  return fp_is_one_of(token, "; { }");
}

static bool starts_include(const fp_token *token)
{
  return token->starts_directive && fp_is_one_of(token + 1, "include include_next import");
}

/* Do the brackets match, with no jump or label among them? */
static bool is_self_contained(const fp_token *first, const fp_token *end)
{
  int depth = 0;
  for (const fp_token *token = first; depth >= 0 && token < end; token++) {
    if (token->is_in_directive != first->is_in_directive)
      continue;
    bool is_label = token + 1 < end && fp_token_is(token + 1, ":") &&
                    (token == first || token[-1].is_in_directive != first->is_in_directive ||
                     fp_is_one_of(token - 1, "; { } ) else do"));
    if (is_label || fp_is_one_of(token, JUMPS))
      return false;
    depth += fp_is_one_of(token, "( { <%") - fp_is_one_of(token, ") } %>");
  }
  return !depth;
}

static bool opens_fragment(const fp_preprocessed *all, const fp_token *hash)
{
  const fp_branch *branch = branch_at(all, hash + 1);
  if (!branch || branch->hash != hash)
    return false;
  const fp_token *first = hash + 1, *end = first;
  while (*end->text && fp_lies_in(branch_at(all, end), branch))
    end++;
  while (first < end && first->is_in_directive)
    first++;
  return !is_self_contained(first, end);
}

/* A number under #if changes no control flow. */
static bool varies(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)data;
  const fp_branch *branch = definition->context.branch;
  while (branch && branch->is_guard)
    branch = branch->parent;
  return branch && !(macro.end == macro.name + 2 && macro.body->kind == CXToken_Literal);
}

static bool is_open_ended(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)definition, (void)data;
  return !is_self_contained(macro.body, macro.end);
}

static bool is_fragment_macro(const fp_preprocessed *all, const fp_token *name, bool is_conditional)
{
  if (!fp_events_of(all, name->text).count ||
      !(is_conditional || fp_any_definition(all, name->text, varies, NULL)))
    return false;
  const fp_token *after = fp_after_arguments(name);
  return !is_self_contained(name + 1, after) ||
         fp_any_definition(all, name->text, is_open_ended, NULL) ||
         (!fp_token_is(after, ";") && fp_may_expand_to(all, name->text, HEADERS));
}

const fp_token *fp_find_fragment(const fp_preprocessed *all, fp_text_range body)
{
  const fp_token *first = fp_main_token(all, body.begin), *end = fp_main_token(all, body.end);
  const fp_token *previous = first;
  int parentheses = 0;
  for (const fp_token *token = first + 1; token < end; token++) {
    if (starts_include(token) || (token->starts_directive && opens_fragment(all, token)))
      return token;
    if (token->is_in_directive)
      continue;
    const fp_branch *branch = branch_at(all, token);
    if (branch != branch_at(all, previous) && (parentheses || !ends_statement(previous)))
      return token;
    if (token->kind == CXToken_Identifier &&
        is_fragment_macro(all, token, branch != branch_at(all, first)))
      return token;
    parentheses += fp_token_is(token, "(") - fp_token_is(token, ")");
    previous = token;
  }
  return NULL;
}

/* Is it compiled whenever "other" is? */
static bool is_sure_beside(const fp_preprocessed *all, const fp_token *token, const fp_token *other)
{
  return !token->is_in_directive && fp_lies_in(branch_at(all, other), branch_at(all, token));
}

bool fp_may_follow_fragment(const fp_listing *listing, unsigned offset)
{
  const fp_preprocessed *all = fp_preprocessed_read(listing->file);
  if (!all)
    return true;
  const fp_token *first = fp_main_token(all, offset);
  for (const fp_token *next = first; next > all->main->tokens.items; next--) {
    const fp_token *token = next - 1;
    if (starts_include(token) ||
        (!token->is_in_directive && next->starts_directive && !ends_statement(token)))
      return true;
    if (is_sure_beside(all, token, first))
      break;
  }
  return false;
}

static bool ends_in_if(const fp_syntax *node)
{
  if (node->kind == CXCursor_IfStmt && node->children.count == 2)
    return true;
  return (node->kind == CXCursor_IfStmt || node->kind == CXCursor_ForStmt ||
          node->kind == CXCursor_WhileStmt) &&
         ends_in_if(node->children.items[node->children.count - 1]);
}

static bool starts_with_else(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)definition, (void)data;
  return macro.body < macro.end && fp_token_is(macro.body, "else");
}

bool fp_may_gain_else(const fp_preprocessed *all, const fp_syntax *statement, fp_text_range span)
{
  if (!ends_in_if(statement))
    return false;
  const fp_token *last = fp_main_token(all, span.end) - 1;
  for (const fp_token *token = last + 1; *token->text; token++) {
    bool may_be_next = !token->is_in_directive && (token - 1 == last || token[-1].is_in_directive);
    if (starts_include(token) ||
        (may_be_next && (fp_token_is(token, "else") ||
                         fp_any_definition(all, token->text, starts_with_else, NULL))))
      return true;
    if (is_sure_beside(all, token, last))
      break;
  }
  return false;
}
