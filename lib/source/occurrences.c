/* The index is a list, sorted by word, kind and offset. */
#include "source/occurrences.h"

#include <stdlib.h>
#include <string.h>

static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

typedef struct {
  fp_storage_file *f;
  fp_occurrences all;
  fp_branch *branch;
  int braces;
} indexer;

static void add(indexer *x, const char *word, fp_occurrence_kind kind, const fp_token *token,
                const char *owner)
{
  FP_PUSH(x->f->arena, x->all,
          (fp_occurrence){word, kind, token ? token->span.begin : 0, token, owner, x->branch});
}

/* Add the words of the string whose opening quote is at "text". */
static void add_string(indexer *x, const char *text, fp_occurrence_kind kind, const fp_token *token,
                       const char *owner)
{
  for (text++; *text && *text != '"';) {
    size_t length = strspn(text, letters);
    if (length)
      add(x, fp_arena_printf(x->f->arena, "%.*s", (int)length, text), kind, token, owner);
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

/* "macro" goes from its name on. Its pragmas could be expanded anywhere, like its other words. */
static void add_macro(indexer *x, fp_tokens macro, const fp_token *place)
{
  const fp_token *name = macro.begin;
  bool has_parameters =
      name + 1 < macro.end && fp_token_is(name + 1, "(") && name[1].span.begin == name->span.end;
  const fp_token *body = has_parameters ? fp_skip_token(name + 1) : name + 1;
  add(x, name->text, FP_IN_MACRO, place, name->text);
  for (const fp_token *token = body; token < macro.end; token++) {
    bool is_free = token->kind == CXToken_Identifier && !fp_is_one_of(token - 1, ". ->");
    for (const fp_token *parameter = name + 1; is_free && parameter < body; parameter++)
      is_free = !fp_token_is(parameter, token->text);
    if (is_free)
      add(x, token->text, FP_IN_MACRO, place, name->text);
    if (token->text[0] == '"' && token - 2 >= body && fp_token_is(token - 2, "_Pragma"))
      add_string(x, token->text, FP_IN_MACRO, place, name->text);
    else
      add_strings_after(x, token, place);
  }
}

static void follow_conditional(indexer *x, const fp_token *word)
{
  bool goes_on = fp_is_one_of(word, "elif elifdef elifndef else");
  if (x->branch && (goes_on || fp_token_is(word, "endif"))) {
    x->branch->end = word->span.begin;
    x->branch = x->branch->outer;
  }
  fp_branch *opened =
      goes_on || fp_is_one_of(word, "if ifdef ifndef") ? FP_NEW(x->f->arena, fp_branch) : NULL;
  if (opened) {
    *opened = (fp_branch){.outer = x->branch, .is_in_braces = x->braces > 0};
    x->branch = opened;
  }
}

/* Return the token after the directive. */
static const fp_token *add_directive(indexer *x, const fp_token *hash)
{
  const fp_token *end = hash + 1;
  while (end->is_in_directive && !end->starts_directive)
    end++;
  if (hash + 1 < end)
    follow_conditional(x, hash + 1);
  if (hash + 2 >= end)
    return end;
  if (fp_token_is(hash + 1, "define"))
    add_macro(x, (fp_tokens){hash + 2, end}, hash + 2);
  else if (fp_is_one_of(hash + 1, "include include_next import") && !fp_token_is(hash + 2, "<"))
    add(x, "", FP_IN_INCLUDE, hash, NULL);
  for (const fp_token *token = hash + 2; fp_token_is(hash + 1, "pragma") && token < end; token++)
    add(x, token->text, FP_IN_PRAGMA, token, NULL);
  return end;
}

static void add_main_file(indexer *x)
{
  for (const fp_token *token = x->f->listing.tokens.items; *token->text;) {
    if (token->starts_directive) {
      token = add_directive(x, token);
      continue;
    }
    x->braces += fp_token_is(token, "{") - fp_token_is(token, "}");
    if (token->kind == CXToken_Identifier)
      add(x, token->text, FP_IN_CODE, token, NULL);
    if (token->kind != CXToken_Punctuation)
      add_strings_after(x, token, token);
    token++;
  }
}

static void add_header_macros(indexer *x)
{
  fp_file *file = x->f->listing.file;
  for (size_t m = 0; m < x->f->listing.macros.count; m++) {
    CXCursor macro = x->f->listing.macros.items[m].cursor;
    if (clang_Location_isInSystemHeader(clang_getCursorLocation(macro)) ||
        fp_is_in_main_file(file, macro))
      continue;
    fp_token_list tokens = fp_tokens_in(file, clang_getCursorExtent(macro));
    if (tokens.count)
      add_macro(x, (fp_tokens){tokens.items, tokens.items + tokens.count}, NULL);
  }
}

/* Macros and headers can make these strings too. libclang shows them only in printed declarations.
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
  const char *text =
      fp_file_string(x->f->listing.file, clang_getCursorPrettyPrinted(declaration, NULL));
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
    clang_visitChildren(cursor, find_symbol_string, &may_have_string);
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

fp_occurrences fp_index_occurrences(fp_storage_file *f)
{
  indexer x = {.f = f};
  add_main_file(&x);
  add_header_macros(&x);
  clang_visitChildren(clang_getTranslationUnitCursor(f->listing.file->unit), add_declaration, &x);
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
                                         fp_occurrence_kind kind, fp_span span,
                                         const fp_occurrence **end)
{
  *end = first_from(index, (fp_occurrence){.word = word, .kind = kind, .offset = span.end});
  return first_from(index, (fp_occurrence){.word = word, .kind = kind, .offset = span.begin});
}
