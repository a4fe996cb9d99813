#include "source/unseen.h"

typedef struct {
  const fp_listing *listing;
  const fp_token *first, *end; /* of the function's body */
  bool *is_seen;               /* for each of those tokens */
  fp_symbol_list locals;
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
    f->is_seen[token - f->first] = true;
}

void fp_mark_unseen_names(const fp_listing *listing, const fp_symbol *function)
{
  fp_span body = fp_span_of(listing, function->definition);
  finder f = {.listing = listing,
              .first = fp_token_at(listing, body.begin),
              .end = fp_token_at(listing, body.end)};
  if (!function->definition->has_loop || f.first >= f.end)
    return;
  f.is_seen = FP_NEW_ARRAY(&listing->file->arena, bool, (size_t)(f.end - f.first));
  if (!f.is_seen)
    return;
  see(&f, function->definition);
  bool is_own_pragma = false;
  for (const fp_token *token = f.first + 1; token < f.end; token++) {
    if (token->starts_directive || !token->is_in_directive)
      is_own_pragma = token->starts_directive && fp_token_is(token + 1, "pragma") &&
                      fp_token_is(token + 2, "footprint");
    if (f.is_seen[token - f.first] || token->kind != CXToken_Identifier || is_own_pragma ||
        fp_token_is(token - 1, ".") || fp_token_is(token - 1, "->"))
      continue;
    for (size_t i = 0; i < f.locals.count; i++)
      if (fp_token_is(token, f.locals.items[i]->name))
        FP_PUSH(&listing->file->arena, f.locals.items[i]->unseen, token->span.begin);
  }
}
