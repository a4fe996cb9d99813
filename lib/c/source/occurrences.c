/* The index is a list, sorted by word, kind and offset. */
#include "c/source/occurrences.h"

#include <stdlib.h>
#include <string.h>

static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

typedef struct {
  fp_file *file;
  fp_arena *arena;
  fp_occurrences all;
} indexer;

static void add(indexer *x, const char *word, fp_occurrence_kind kind, const fp_token *token,
                const char *owner)
{
  FP_PUSH(x->arena, x->all,
          (fp_occurrence){word, kind, token ? token->span.begin : 0, token, owner});
}

/* Add the words of the string whose opening quote is at "text". */
static void add_string(indexer *x, const char *text, fp_occurrence_kind kind, const fp_token *token,
                       const char *owner)
{
  for (text++; *text && *text != '"';) {
    size_t length = strspn(text, letters);
    if (length)
      add(x, fp_arena_printf(x->arena, "%.*s", (int)length, text), kind, token, owner);
    text += length ? length : 1U + (text[0] == '\\' && text[1]);
  }
}

/* The template of an asm ends at its first colon. */
static void add_strings_after(indexer *x, const fp_token *keyword, const fp_token *place)
{
  if (!fp_is_one_of(keyword, "_Pragma alias __alias__ weakref __weakref__ asm __asm __asm__"))
    return;
  fp_occurrence_kind kind = fp_token_is(keyword, "_Pragma") ? FP_IN_PRAGMA : FP_IN_SYMBOL;
  const fp_token *token = keyword + 1;
  while (token->kind == CXToken_Keyword && *token->text)
    token++;
  if (!fp_token_is(token, "("))
    return;
  for (const fp_token *end = fp_find_token(token + 1, ": ::"); token < end; token++)
    if (token->text[0] == '"')
      add_string(x, token->text, kind, place, keyword->text);
}

/* A macro's pragmas could be expanded anywhere, like its other words. */
static void add_macro(indexer *x, fp_macro_text macro, const fp_token *place)
{
  const char *name = macro.name->text;
  add(x, name, FP_IN_MACRO, place, name);
  for (const fp_token *token = macro.body; token < macro.end; token++) {
    if (token->kind == CXToken_Identifier && !fp_is_one_of(token - 1, ". ->") &&
        !fp_is_macro_parameter(macro, token))
      add(x, token->text, FP_IN_MACRO, place, name);
    if (token->text[0] == '"' && token - 2 >= macro.body && fp_token_is(token - 2, "_Pragma"))
      add_string(x, token->text, FP_IN_MACRO, place, name);
    else
      add_strings_after(x, token, place);
  }
}

/* Return the token after the directive. A header's pragma reaches an array only by renaming it. */
static const fp_token *add_directive(indexer *x, const fp_token *hash, bool is_main)
{
  const fp_token *end = hash + 1;
  while (fp_continues_directive(end))
    end++;
  if (hash + 2 >= end)
    return end;
  if (fp_token_is(hash + 1, "define"))
    add_macro(x, fp_macro_text_at(hash + 2), is_main ? hash + 2 : NULL);
  else if (is_main && fp_is_one_of(hash + 1, "include include_next import") &&
           !fp_token_is(hash + 2, "<"))
    add(x, "", FP_IN_INCLUDE, hash, NULL);
  else if (fp_token_is(hash + 1, "pragma") && (is_main || fp_is_renaming_word(hash + 2)))
    for (const fp_token *token = hash + 2; token < end; token++)
      add(x, token->text, FP_IN_PRAGMA, is_main ? token : NULL, NULL);
  return end;
}

static void add_file(indexer *x, const fp_token *token, bool is_main)
{
  while (token && *token->text) {
    if (token->starts_directive) {
      token = add_directive(x, token, is_main);
      continue;
    }
    if (is_main && token->kind == CXToken_Identifier)
      add(x, token->text, FP_IN_CODE, token, NULL);
    if (token->kind != CXToken_Punctuation)
      add_strings_after(x, token, is_main ? token : NULL);
    token++;
  }
}

/* Macros can make these strings too. libclang shows them only in printed declarations.
 */

static enum CXChildVisitResult find_symbol_string(CXCursor cursor, CXCursor parent,
                                                  CXClientData found)
{
  (void)parent;
  *(bool *)found = cursor.kind == CXCursor_GCCAsmStmt || clang_isAttribute(cursor.kind);
  return *(bool *)found ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static void add_printed_strings(indexer *x, CXCursor declaration)
{
  static const char *const keywords[] = {"asm", "alias", "weakref"};
  const char *text = fp_file_string(x->file, clang_getCursorPrettyPrinted(declaration, NULL));
  for (size_t k = 0; k < FP_LENGTH(keywords); k++)
    for (const char *at = text; (at = strstr(at, keywords[k])); at++) {
      const char *open = at + strcspn(at, "(\n");
      if (open[0] == '(' && open[1] == '"')
        add_string(x, open + 1, FP_IN_SYMBOL, NULL, keywords[k]);
    }
}

static enum CXChildVisitResult add_declaration(CXCursor cursor, CXCursor parent, CXClientData data)
{
  (void)parent;
  bool may_have_string = cursor.kind == CXCursor_UnexposedDecl;
  if (!clang_isDeclaration(cursor.kind) ||
      (cursor.kind == CXCursor_FunctionDecl &&
       clang_Location_isInSystemHeader(clang_getCursorLocation(cursor))))
    return CXChildVisit_Continue;
  if (!may_have_string)
    fp_visit_children(cursor, find_symbol_string, &may_have_string);
  if (may_have_string)
    add_printed_strings(data, cursor);
  return CXChildVisit_Continue;
}

static int compare_places(const fp_occurrence *a, const fp_occurrence *b)
{
  int order = strcmp(a->word, b->word);
  order = order ? order : (int)a->kind - (int)b->kind;
  return order ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

/* The owner breaks ties, so that messages do not depend on the C library's sort. */
static int compare_occurrences(const void *left, const void *right)
{
  const fp_occurrence *a = left;
  const fp_occurrence *b = right;
  int order = compare_places(a, b);
  return order || !a->owner || !b->owner ? order : strcmp(a->owner, b->owner);
}

fp_occurrences fp_index_occurrences(const fp_listing *listing, fp_arena *arena)
{
  indexer x = {.file = listing->file, .arena = arena};
  const fp_preprocessed *all = fp_preprocessed_read(listing->file);
  add_file(&x, listing->tokens.items, true);
  for (size_t i = 0; all && i < all->inclusions.count; i++)
    if (all->inclusions.items[i] != all->main)
      add_file(&x, all->inclusions.items[i]->tokens.items, false);
  fp_visit_children(clang_getTranslationUnitCursor(x.file->unit), add_declaration, &x);
  if (x.all.count)
    qsort(x.all.items, x.all.count, sizeof(fp_occurrence), compare_occurrences);
  return x.all;
}

static const fp_occurrence *first_from(const fp_occurrences *index, fp_occurrence key)
{
  size_t low = 0;
  for (size_t high = index->count; low < high;) {
    size_t middle = low + ((high - low) / 2);
    if (compare_places(&index->items[middle], &key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return &index->items[low];
}

const fp_occurrence *fp_find_occurrences(const fp_occurrences *index, const char *word,
                                         fp_occurrence_kind kind, fp_text_range span,
                                         const fp_occurrence **end)
{
  *end = first_from(index, (fp_occurrence){.word = word, .kind = kind, .offset = span.end});
  return first_from(index, (fp_occurrence){.word = word, .kind = kind, .offset = span.begin});
}
