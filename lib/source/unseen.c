#include "source/unseen.h"

#include "source/fragments.h"

typedef struct {
  const fp_listing *listing;
  const fp_token *first, *end; /* of the function's body */
  fp_symbol_list *seen;        /* the variables that the tree shows at each of those tokens */
  fp_symbol_list locals;
  const fp_token *token; /* the one being marked */
} finder;

static void see(finder *f, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    see(f, node->children.items[i]);
  fp_symbol *variable = node->kind == CXCursor_VarDecl ? node->symbol : fp_named_variable(node);
  if (!variable)
    return;
  if (!variable->is_static)
    fp_add_symbol(&f->listing->file->arena, &f->locals, variable);
  unsigned offset = 0;
  clang_getFileLocation(clang_getCursorLocation(node->cursor), NULL, NULL, NULL, &offset);
  const fp_token *token = fp_token_at(f->listing, offset);
  if (token >= f->first && token < f->end)
    fp_add_symbol(&f->listing->file->arena, &f->seen[token - f->first], variable);
}

/* "name" is the current token, or in a macro that it may expand to. */
static void mark(const finder *f, const fp_token *name)
{
  if (name->kind != CXToken_Identifier || fp_is_one_of(name - 1, ". ->"))
    return;
  const fp_symbol_list *seen = &f->seen[f->token - f->first];
  for (size_t i = 0; i < seen->count; i++)
    if (fp_token_is(name, seen->items[i]->name))
      return;
  for (size_t i = 0; i < f->locals.count; i++)
    if (fp_token_is(name, f->locals.items[i]->name))
      FP_PUSH(&f->listing->file->arena, f->locals.items[i]->unseen, f->token->span.begin);
}

static bool mark_body(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)definition;
  for (const fp_token *token = macro.body; token < macro.end; token++)
    if (!fp_is_macro_parameter(macro, token))
      mark(data, token);
  return false;
}

void fp_mark_unseen_names(const fp_listing *listing, fp_symbol *function)
{
  fp_arena *arena = &listing->file->arena;
  fp_span body = fp_span_of(listing, function->definition);
  finder f = {.listing = listing,
              .first = fp_token_at(listing, body.begin),
              .end = fp_token_at(listing, body.end)};
  if (!function->definition->has_loop || f.first >= f.end)
    return;
  f.seen = FP_NEW_ARRAY(arena, fp_symbol_list, (size_t)(f.end - f.first));
  const fp_preprocessed *all = fp_preprocessed_read(listing->file);
  if (!all)
    return;
  see(&f, function->definition);
  const fp_token *doubt = fp_find_fragment(all, body);
  bool is_own_pragma = false;
  for (const fp_token *token = f.first + 1; token < f.end; token++) {
    if (token->starts_directive || !token->is_in_directive)
      is_own_pragma = token->starts_directive && fp_token_is(token + 1, "pragma") &&
                      fp_token_is(token + 2, "footprint");
    if (token->kind != CXToken_Identifier || is_own_pragma)
      continue;
    f.token = token;
    mark(&f, token);
    if (fp_any_definition(all, token->text, mark_body, &f))
      doubt = token;
  }
  if (doubt)
    FP_PUSH(arena, function->unseen, doubt->span.begin);
}
