#include "c/source/unparsed_names.h"

#include "c/source/fragments.h"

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
      FP_PUSH(&f->listing->file->arena, f->locals.items[i]->unparsed_uses, f->token->span.begin);
}

static bool mark_body(const fp_event *definition, fp_macro_text macro, const void *data)
{
  (void)definition;
  for (const fp_token *token = macro.body; token < macro.end; token++)
    if (!fp_is_macro_parameter(macro, token))
      mark(data, token);
  return false;
}

/* Return the outermost of the nodes that start first from "offset" on, or NULL. */
static const fp_syntax *node_from(const fp_syntax *node, unsigned offset)
{
  if (fp_offset_of(node) >= offset)
    return node;
  const fp_syntax *found = NULL;
  for (size_t i = 0; !found && i < node->children.count; i++)
    if (i + 1 == node->children.count || fp_offset_of(node->children.items[i + 1]) >= offset)
      found = node_from(node->children.items[i], offset);
  return found;
}

static void mark_written(const finder *f, const fp_syntax *statement, unsigned offset)
{
  for (size_t i = 0; i < f->locals.count; i++) {
    fp_symbol *local = f->locals.items[i];
    if (local->declared < statement->first &&
        fp_is_written(local, statement->first, statement->last))
      FP_PUSH(&f->listing->file->arena, local->unparsed_uses, offset);
  }
}

/* Each thread of a team runs the statement under its directive, after what the others wrote. */
static void mark_repeated(const finder *f, const fp_syntax *body, const fp_token *word)
{
  const fp_syntax *statement = node_from(body, word->span.begin);
  if (statement)
    mark_written(f, statement, word->span.begin);
}

/* Could a pragma that is not ours govern the statement that starts at "first"? */
static bool follows_pragma(fp_file *file, const fp_token *first)
{
  const fp_token *token = first - 1;
  for (; token->is_in_directive; token--)
    if (token->starts_directive && fp_token_is(token + 1, "pragma") &&
        !fp_is_one_of(token + 2, "footprint scop endscop"))
      return true;
  /* Within a block, any other compiled text is a _Pragma or a macro that this build drops. */
  return !fp_is_one_of(token, "; { }") && fp_is_compiled(file, token->span.begin);
}

/* An assignment under a directive may be to a task's own copy, or run on another thread. */
static void mark_governed(const finder *f, const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++) {
    const fp_syntax *own = node->children.items[i];
    const fp_token *first = fp_token_at(f->listing, fp_offset_of(own));
    if (node->kind == CXCursor_CompoundStmt && own->binary && first > f->first && first < f->end &&
        follows_pragma(f->listing->file, first)) {
      const fp_token *end = first;
      while (end + 1 < f->end && !fp_token_is(end, ";"))
        end++;
      mark_written(f, own, end->span.begin);
    }
    if (own->has_loop)
      mark_governed(f, own);
  }
}

void fp_mark_unparsed_names(const fp_listing *listing, fp_symbol *function)
{
  fp_arena *arena = &listing->file->arena;
  fp_text_range body = fp_text_range_of(listing, function->definition);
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
  mark_governed(&f, function->definition);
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
    if (token->is_in_directive && fp_is_one_of(token, "parallel teams"))
      mark_repeated(&f, function->definition, token);
    if (fp_any_definition(all, token->text, mark_body, &f))
      doubt = token;
  }
  if (doubt)
    FP_PUSH(arena, function->unparsed_uses, doubt->span.begin);
}
