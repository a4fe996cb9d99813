#include "c/source/tokens.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

static unsigned file_offset(CXSourceLocation location)
{
  unsigned offset = 0;
  clang_getFileLocation(location, NULL, NULL, NULL, &offset);
  return offset;
}

static fp_text_range written_extent(CXSourceRange range)
{
  return (fp_text_range){file_offset(clang_getRangeStart(range)),
                         file_offset(clang_getRangeEnd(range))};
}

/* Is there a line break that no backslash hides? */
static bool ends_line(const char *text, unsigned begin, unsigned end)
{
  bool is_hidden = false;
  for (unsigned i = begin; i < end; i++) {
    if (text[i] == '\n' && !is_hidden)
      return true;
    is_hidden = text[i] == '\\' || (is_hidden && text[i] != '\n');
  }
  return false;
}

/* Directives are marked only if the file's "text" is given. */
static fp_token_list read_tokens(fp_file *file, CXSourceRange range, const char *text)
{
  fp_token_list list = {0};
  CXToken *tokens = NULL;
  unsigned count = 0;
  clang_tokenize(file->unit, range, &tokens, &count);
  unsigned end = 0;
  bool starts_line = true;
  bool is_in_directive = false;
  for (unsigned i = 0; i < count; i++) {
    fp_token token = {.text = fp_file_string(file, clang_getTokenSpelling(file->unit, tokens[i])),
                      .span = written_extent(clang_getTokenExtent(file->unit, tokens[i])),
                      .kind = clang_getTokenKind(tokens[i])};
    /* A token that starts a continued line is spelled with the backslash before it. */
    while (token.text[0] == '\\' && strchr(token.text, '\n'))
      token.text = strchr(token.text, '\n') + 1;
    starts_line |= text && ends_line(text, end, token.span.begin);
    end = token.span.end;
    if (token.kind == CXToken_Comment)
      continue;
    if (starts_line)
      is_in_directive = token.starts_directive =
          fp_token_is(&token, "#") || fp_token_is(&token, "%:");
    token.is_in_directive = is_in_directive;
    starts_line = false;
    FP_PUSH(&file->arena, list, token);
  }
  clang_disposeTokens(file->unit, tokens, count);
  if (FP_PUSH(&file->arena, list, (fp_token){.text = "", .span = {end, end}}))
    list.count--;
  return list;
}

fp_token_list fp_tokens_in(fp_file *file, CXSourceRange range)
{
  return read_tokens(file, range, NULL);
}

static int compare_names(const void *a, const void *b)
{
  return strcmp(((const fp_definition *)a)->name, ((const fp_definition *)b)->name);
}

fp_token_list fp_tokens_of_file(fp_file *file, CXFile source)
{
  size_t size = 0;
  const char *text = clang_getFileContents(file->unit, source, &size);
  CXSourceRange all = clang_getRange(clang_getLocationForOffset(file->unit, source, 0),
                                     clang_getLocationForOffset(file->unit, source, size));
  return read_tokens(file, all, text);
}

fp_listing fp_listing_read(fp_file *file)
{
  fp_listing listing = {.file = file,
                        .text = clang_getFileContents(file->unit, file->main, NULL),
                        .tokens = fp_tokens_of_file(file, file->main)};
  fp_cursor_list top = fp_cursor_children(file, clang_getTranslationUnitCursor(file->unit));
  for (size_t i = 0; i < top.count; i++)
    if (top.items[i].kind == CXCursor_MacroDefinition)
      FP_PUSH(&file->arena, listing.macros,
              (fp_definition){fp_file_string(file, clang_getCursorSpelling(top.items[i])),
                              top.items[i]});
  if (listing.macros.count)
    qsort(listing.macros.items, listing.macros.count, sizeof(fp_definition), compare_names);
  return listing;
}

bool fp_token_is(const fp_token *token, const char *text)
{
  return strcmp(token->text, text) == 0;
}

bool fp_is_one_of(const fp_token *token, const char *words)
{
  size_t length = strlen(token->text);
  for (const char *at = words; length && (at = strstr(at, token->text)); at++)
    if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
      return true;
  return false;
}

bool fp_continues_directive(const fp_token *token)
{
  return token->is_in_directive && !token->starts_directive;
}

const fp_token *fp_find_in_directive(const fp_token *token, const char *words)
{
  for (; fp_continues_directive(token); token++)
    if (fp_is_one_of(token, words))
      return token;
  return NULL;
}

bool fp_is_renaming_word(const fp_token *token)
{
  return fp_token_is(token, "weak") || fp_token_is(token, "redefine_extname");
}

const char *fp_spaced_text(fp_arena *arena, const fp_token *begin, const fp_token *end)
{
  fp_text text = {0};
  for (const fp_token *token = begin; token < end; token++)
    fp_text_printf(&text, "%s%s",
                   token > begin && token->span.begin > token[-1].span.end ? " " : "", token->text);
  const char *line = fp_arena_adopt(arena, fp_text_finish(&text));
  return line ? line : "";
}

const fp_token *fp_token_at(const fp_listing *listing, unsigned offset)
{
  size_t low = 0;
  size_t high = listing->tokens.count;
  while (low < high) {
    size_t middle = low + ((high - low) / 2);
    if (listing->tokens.items[middle].span.begin < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return &listing->tokens.items[low];
}

const fp_definition *fp_definitions_of(const fp_listing *listing, const char *name, size_t *count)
{
  const fp_definition *all = listing->macros.items;
  fp_definition key = {.name = name};
  const fp_definition *first =
      all ? bsearch(&key, all, listing->macros.count, sizeof key, compare_names) : NULL;
  *count = 0;
  while (first && first > all && compare_names(first - 1, &key) == 0)
    first--;
  while (first && first + *count < all + listing->macros.count &&
         compare_names(first + *count, &key) == 0)
    ++*count;
  return first;
}

static int nesting_change(const fp_token *token)
{
  return (fp_token_is(token, "(") || fp_token_is(token, "[")) -
         (fp_token_is(token, ")") || fp_token_is(token, "]"));
}

fp_text_range fp_text_range_of(const fp_listing *listing, const fp_syntax *node)
{
  fp_text_range span = {fp_offset_of(node), 0};
  unsigned end = written_extent(clang_getCursorExtent(node->cursor)).end;
  int depth = 0;
  for (const fp_token *token = fp_token_at(listing, span.begin);
       *token->text && (token->span.begin < end || depth > 0); token++) {
    depth += nesting_change(token);
    span.end = token->span.end;
  }
  return span.end > span.begin && fp_is_in_main_file(listing->file, node->cursor)
             ? span
             : (fp_text_range){0};
}

static bool lies_outside(const fp_listing *listing, const fp_syntax *other, const fp_syntax *node,
                         fp_text_range span)
{
  if (other == node)
    return true;
  unsigned begin = fp_offset_of(other);
  bool starts_inside = begin >= span.begin && begin < span.end;
  if (fp_syntax_contains(other, node)) {
    /* "a[i] = 0" starts where "a[i]" does, but goes on. Conversions have no text of their own. */
    bool is_infix = other->binary || other->kind == CXCursor_ConditionalOperator;
    if (starts_inside && other->cursor.kind != CXCursor_UnexposedExpr &&
        (!is_infix || fp_text_range_of(listing, other).end <= span.end))
      return false;
  } else if (starts_inside) {
    return false;
  } else if (other->first > node->last) {
    return true;
  }
  /* Of the statements before the node, only the last can reach it. */
  for (size_t i = 0; i < other->children.count; i++) {
    bool is_far = other->kind == CXCursor_CompoundStmt && i + 1 < other->children.count &&
                  other->children.items[i + 1]->last < node->first;
    if (!is_far && !lies_outside(listing, other->children.items[i], node, span))
      return false;
  }
  return true;
}

fp_text_range fp_own_span(const fp_listing *listing, const fp_syntax *root, const fp_syntax *node)
{
  fp_text_range span = fp_text_range_of(listing, node);
  return lies_outside(listing, root, node, span) ? span : (fp_text_range){0};
}

/* Return the text of a name, or of a name and its subscripts, if it is all in one place. */
static fp_text_range plain_span(const fp_listing *listing, const fp_syntax *node)
{
  CXSourceRange range = clang_getCursorExtent(node->cursor);
  fp_text_range span = written_extent(range);
  unsigned spelled = 0;
  clang_getSpellingLocation(clang_getRangeStart(range), NULL, NULL, NULL, &spelled);
  const fp_token *token = fp_token_at(listing, span.begin);
  if (spelled != span.begin || token->kind != CXToken_Identifier)
    return (fp_text_range){0};
  const fp_syntax *name = node;
  for (; name->kind == CXCursor_ArraySubscriptExpr; name = name->children.items[0]) {
    if (!fp_token_is(++token, "["))
      return (fp_text_range){0};
    for (int depth = 1; depth > 0 && *token->text;)
      depth += nesting_change(++token);
  }
  return name->kind == CXCursor_DeclRefExpr && token->span.end == span.end ? span
                                                                           : (fp_text_range){0};
}

fp_text_range fp_reference_span(const fp_listing *listing, const fp_syntax *statement,
                                const fp_syntax *reference)
{
  if (reference->kind == CXCursor_VarDecl)
    return fp_token_at(listing, file_offset(clang_getCursorLocation(reference->cursor)))->span;
  fp_text_range span = plain_span(listing, reference);
  return span.end ? span : fp_own_span(listing, statement, reference);
}

const char *fp_span_text(const fp_listing *listing, fp_text_range span)
{
  return fp_arena_printf(&listing->file->arena, "%.*s", (int)(span.end - span.begin),
                         listing->text + span.begin);
}
