/* An array's declaration as tokens. Only plain ones can be taken apart:
 *
 *     static double a[N][M] = {...}, *b = malloc(...), (*c)[M];
 */
#include "c/source/storage.h"

#include <stdlib.h>
#include <string.h>

static const char plain_keywords[] =
    "static const signed unsigned char short int long float double "
    "_Bool bool _Complex _Float16 __int128 struct union enum";

static bool is_word(const fp_token *token)
{
  return token->kind == CXToken_Identifier || token->kind == CXToken_Keyword;
}

/* Return where the first declarator starts, or NULL. */
static const fp_token *skip_specifiers(const fp_token *token)
{
  for (; *token->text && is_word(token); token++) {
    if (token->kind == CXToken_Identifier && fp_is_one_of(token + 1, "[ , ; ="))
      return token;
    if (token->kind == CXToken_Keyword && !fp_is_one_of(token, plain_keywords))
      return NULL;
  }
  return fp_token_is(token, "*") || (fp_token_is(token, "(") && fp_token_is(token + 1, "*")) ? token
                                                                                             : NULL;
}

static bool read_declarator(fp_storage *s)
{
  const fp_token *token = s->declarator.begin;
  bool is_enclosed = s->is_heap && s->array->rank > 1;
  if ((is_enclosed && !fp_token_is(token++, "(")) || (s->is_heap && !fp_token_is(token++, "*")))
    return false;
  while (s->is_heap && token < s->name && is_word(token))
    token++;
  if (token++ != s->name || (is_enclosed && !fp_token_is(token++, ")")))
    return false;
  for (unsigned d = s->is_heap; d < s->array->rank; d++) {
    s->extents[d] = (fp_tokens){token + 1, fp_skip_token(token) - 1};
    if (!fp_token_is(token, "[") || s->extents[d].begin >= s->extents[d].end)
      return false;
    token = s->extents[d].end + 1;
  }
  if (fp_token_is(token, "="))
    s->initialiser = (fp_tokens){token + 1, s->declarator.end};
  return token == s->declarator.end || s->initialiser.begin;
}

/* A macro among the specifiers may stand for more than a type, or for nothing in this build. */
static bool says_everything(const fp_storage *s)
{
  CXCursor cursor = fp_symbol_declaration(s->symbol);
  bool says_static = false;
  unsigned names = 0;
  bool has_type_keyword = false;
  for (const fp_token *token = s->specifiers.begin; token < s->specifiers.end; token++) {
    says_static |= fp_token_is(token, "static");
    names += token->kind == CXToken_Identifier && !fp_token_is(token, "complex");
    has_type_keyword |=
        token->kind == CXToken_Keyword && !fp_is_one_of(token, "static const struct union enum");
  }
  return names + has_type_keyword <= 1 &&
         clang_Cursor_getStorageClass(cursor) == (says_static ? CX_SC_Static : CX_SC_None) &&
         clang_getCursorTLSKind(cursor) == CXTLS_None && !clang_Cursor_hasAttrs(cursor);
}

/* Return the tokens of the statement that starts at "first", or none. */
static fp_tokens statement_at(const fp_storage_file *f, const fp_token *first)
{
  if (!first || (first > f->listing.tokens.items && !first[-1].is_in_directive &&
                 !fp_is_one_of(first - 1, "; { }")))
    return (fp_tokens){0};
  const fp_token *semicolon = fp_find_token(first, ";");
  for (const fp_token *token = first; token < semicolon; token++)
    if (token->is_in_directive)
      return (fp_tokens){0};
  return fp_token_is(semicolon, ";") ? (fp_tokens){first, semicolon + 1} : (fp_tokens){0};
}

/* One statement may declare thousands, so this goes on from the "previous" array in it. */
static bool read_declaration(fp_storage *s, const fp_token *first, const fp_storage *previous)
{
  bool goes_on = previous && previous->declared.tokens.begin == first && previous->name < s->name;
  fp_tokens statement = goes_on ? previous->declared.tokens : statement_at(s->file, first);
  if (!statement.begin || !fp_token_is(s->name, s->array->name))
    return false;
  s->specifiers = (fp_tokens){first, skip_specifiers(first)};
  if (!s->specifiers.end || s->specifiers.end == first || s->name + 1 >= statement.end)
    return false;
  s->declared.tokens = statement;
  s->declarator.end = goes_on ? previous->declarator.end : s->specifiers.end - 1;
  while (s->declarator.end < s->name)
    s->declarator = (fp_tokens){s->declarator.end + 1, fp_find_token(s->declarator.end + 1, ", ;")};
  return s->declarator.begin && read_declarator(s) && says_everything(s);
}

static void name_parts(fp_storage *s)
{
  fp_arena *arena = s->file->survey.arena;
  const char *type = "";
  for (const fp_token *token = s->specifiers.begin; token < s->specifiers.end; token++)
    if (!fp_token_is(token, "static"))
      type = fp_arena_printf(arena, "%s%s%s", type, *type ? " " : "", token->text);
  s->array->type = type;
  for (unsigned d = s->is_heap; d < s->array->rank; d++)
    s->array->extent_texts[d] = fp_tokens_text(arena, s->extents[d]);
}

static void find_local_declarations(fp_storage_file *f, const fp_symbol *function,
                                    const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++) {
    const fp_syntax *child = node->children.items[i];
    bool declares = node->kind == CXCursor_CompoundStmt && child->kind == CXCursor_DeclStmt;
    for (size_t v = 0; declares && v < child->children.count; v++) {
      const fp_syntax *variable = child->children.items[v];
      fp_storage *s =
          variable->kind == CXCursor_VarDecl ? fp_storage_of(f, variable->symbol, false) : NULL;
      if (s) {
        s->function = function;
        s->declared = (fp_site){.block = node, .place = i};
      }
    }
    find_local_declarations(f, function, child);
  }
}

static long standard_of(const fp_storage_file *f)
{
  size_t count = 0;
  const fp_definition *version = fp_definitions_of(&f->listing, "__STDC_VERSION__", &count);
  if (!count)
    return 0;
  fp_token_list tokens = fp_tokens_in(f->listing.file, clang_getCursorExtent(version->cursor));
  return tokens.count > 1 ? strtol(tokens.items[1].text, NULL, 10) : 0;
}

void fp_read_declarations(fp_storage_file *f)
{
  const fp_file *file = f->listing.file;
  for (size_t i = 0; i < file->functions.count; i++)
    find_local_declarations(f, file->functions.items[i], file->functions.items[i]->definition);
  f->standard = standard_of(f);
  f->has_layout_operator = fp_has_layout_operator(f);
  bool can_align = f->standard >= FP_C11;
  const fp_storage *previous = NULL;
  for (size_t i = 0; i < f->all.count; i++) {
    fp_storage *s = f->all.items[i];
    s->array->can_be_aligned = can_align && !s->is_heap && s->symbol->is_static;
    if (s->array->obstacle.reason)
      continue;
    CXCursor statement = fp_symbol_declaration(s->symbol);
    bool is_global = clang_getCursorSemanticParent(statement).kind == CXCursor_TranslationUnit;
    if (s->declared.block)
      statement = s->declared.block->children.items[s->declared.place]->cursor;
    const fp_token *first =
        fp_written_token(f, clang_getRangeStart(clang_getCursorExtent(statement)));
    if ((is_global || s->declared.block) && read_declaration(s, first, previous))
      name_parts(s);
    else
      fp_block_storage(s, s->name, "the declaration of %s is not a plain type, name and sizes",
                       s->array->name);
    previous = s->declared.tokens.begin ? s : previous;
  }
}

/* Initialisers. */

bool fp_is_zero_initialiser(fp_tokens initialiser)
{
  for (const fp_token *token = initialiser.begin; token < initialiser.end; token++)
    if (!fp_is_one_of(token, "{ } 0 ,"))
      return false;
  return true;
}

static bool is_constant(fp_file *file, CXCursor cursor, unsigned nesting)
{
  if (nesting > FP_MAX_NESTING || cursor.kind == CXCursor_CallExpr ||
      cursor.kind == CXCursor_StringLiteral || cursor.kind == CXCursor_StmtExpr ||
      cursor.kind == CXCursor_CompoundLiteralExpr ||
      (cursor.kind == CXCursor_DeclRefExpr &&
       clang_getCursorReferenced(cursor).kind != CXCursor_EnumConstantDecl))
    return false;
  fp_cursor_list parts = fp_cursor_children(file, cursor);
  for (size_t i = 0; i < parts.count; i++)
    if (!is_constant(file, parts.items[i], nesting + 1))
      return false;
  return true;
}

static bool has_number_elements(const fp_storage *s)
{
  CXType type = clang_getCanonicalType(clang_getCursorType(fp_symbol_declaration(s->symbol)));
  for (unsigned d = 0; d < s->array->rank; d++)
    type = clang_getCanonicalType(clang_getArrayElementType(type));
  return fp_type_of(type).bytes > 0;
}

/* Is it a list with braces for each of "rank" dimensions, whose items are just those written? */
static bool is_plain_list(const fp_storage *s, CXCursor list, const fp_token *brace, unsigned rank)
{
  fp_file *file = s->file->listing.file;
  if (!rank)
    return !fp_is_one_of(brace, "[ .") && !fp_token_is(brace + 1, ":") &&
           is_constant(file, list, 0) &&
           (list.kind == CXCursor_InitListExpr || has_number_elements(s));
  if (list.kind != CXCursor_InitListExpr || !fp_token_is(brace, "{"))
    return false;
  fp_cursor_list items = fp_cursor_children(file, list);
  const fp_token *token = brace + 1;
  for (size_t i = 0; i < items.count; i++) {
    if (fp_token_is(token, "}") || !is_plain_list(s, items.items[i], token, rank - 1))
      return false;
    token = fp_find_token(token, ",");
    token += fp_token_is(token, ",");
  }
  return items.count && fp_token_is(token, "}");
}

static bool has_plain_initialiser(const fp_storage *s)
{
  if (!s->initialiser.begin || fp_is_zero_initialiser(s->initialiser))
    return true;
  return is_plain_list(s, clang_Cursor_getVarDeclInitializer(fp_symbol_declaration(s->symbol)),
                       s->initialiser.begin, s->array->rank);
}

static void check_independent(fp_storage *s, fp_tokens moved)
{
  for (const fp_token *token = moved.begin; token < moved.end; token++)
    if (token != s->name &&
        (*fp_marks_of(s->file, token) & (FP_NAMES_STORAGE | FP_IS_EXPLAINED)) == FP_NAMES_STORAGE)
      fp_block_storage(s, token, "the size or the first value of %s depends on %s", s->array->name,
                       token->text);
}

void fp_check_declaration(fp_storage *s)
{
  if (s->array->obstacle.reason)
    return;
  check_independent(s, s->declarator);
  check_independent(s, s->call);
  fp_check_movable(s);
  if (!s->is_heap && !has_plain_initialiser(s))
    fp_block_storage(s, s->name, "the initialiser of %s is not a fully braced list of constants",
                     s->array->name);
}
