/* What the names in a nest mean, and what their declarations say. */
#include "c/source/names.h"

#include <stdlib.h>
#include <string.h>

#define TEXT(listing, ...) fp_arena_printf(&(listing)->file->arena, __VA_ARGS__)

static int compare_words(const void *a, const void *b)
{
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

fp_vocabulary fp_vocabulary_of(const fp_listing *listing)
{
  fp_vocabulary words = {0};
  for (size_t i = 0; i < listing->tokens.count; i++)
    if (listing->tokens.items[i].kind == CXToken_Identifier)
      FP_PUSH(&listing->file->arena, words, listing->tokens.items[i].text);
  if (words.count)
    qsort((void *)words.items, words.count, sizeof *words.items, compare_words);
  return words;
}

bool fp_is_identifier(fp_vocabulary words, const char *text)
{
  return words.count && bsearch((const void *)&text, (const void *)words.items, words.count,
                                sizeof *words.items, compare_words);
}

bool fp_is_name_taken(const fp_written_nest *nest, fp_vocabulary words, const char *name)
{
  size_t macros = 0;
  fp_definitions_of(nest->listing, name, &macros);
  if (fp_is_identifier(words, name))
    return true;
  for (size_t i = 0; i < nest->variables.count; i++)
    if (strcmp(nest->variables.items[i]->name, name) == 0)
      return true;
  return macros || fp_uses_word(nest, name) || fp_region_find_parameter(nest->region, name);
}

/* Types. */

static CXType element_type(const fp_symbol *variable, unsigned *rank, bool *is_const)
{
  CXType type = fp_declared_type(variable);
  for (*rank = 0;; ++*rank) {
    fp_type_kind kind = fp_type_of(type).kind;
    if (kind != FP_TYPE_POINTER)
      *is_const |= clang_isConstQualifiedType(type);
    if (kind != FP_TYPE_POINTER && kind != FP_TYPE_ARRAY)
      return type;
    type = clang_getCanonicalType(kind == FP_TYPE_POINTER ? clang_getPointeeType(type)
                                                          : clang_getElementType(type));
  }
}

unsigned fp_declared_rank(const fp_symbol *variable)
{
  unsigned rank = 0;
  bool is_const = false;
  element_type(variable, &rank, &is_const);
  return rank;
}

static bool is_qualifier(const fp_token *token)
{
  return fp_token_is(token, "const") || fp_token_is(token, "static") ||
         fp_token_is(token, "extern") || fp_token_is(token, "register");
}

/* Is "token" all that precedes the first name in the declaration? A macro may instead write the
 * whole declaration, as in "EACH_ROW sum = 0", or only an attribute, as in "UNUSED real x". */
static bool is_whole_type(const fp_token *token, CXCursor declaration)
{
  unsigned name = 0;
  clang_getExpansionLocation(clang_getCursorLocation(declaration), NULL, NULL, NULL, &name);
  return token[1].kind == CXToken_Identifier && token[1].span.begin <= name &&
         token[2].kind == CXToken_Punctuation && strchr("=,;)[", token[2].text[0]);
}

const char *fp_type_text(const fp_listing *listing, const fp_symbol *variable)
{
  unsigned rank = 0;
  bool is_const = false;
  CXType type = element_type(variable, &rank, &is_const);
  if (type.kind == CXType_Enum)
    type = clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type));
  const char *plain = fp_file_string(listing->file, clang_getTypeSpelling(fp_unqualified(type)));
  fp_syntax declaration = {.cursor = fp_symbol_declaration(variable)};
  const fp_token *token = fp_is_in_main_file(listing->file, declaration.cursor)
                              ? fp_token_at(listing, fp_offset_of(&declaration))
                              : NULL;
  bool says_const = false;
  for (; token && is_qualifier(token); token++)
    says_const |= fp_token_is(token, "const");
  if (token && token->kind == CXToken_Keyword)
    return plain;
  if (!rank) {
    bool is_named = token && is_whole_type(token, declaration.cursor) && says_const == is_const;
    return is_named ? token->text : plain;
  }
  const char *element = variable->name;
  for (unsigned d = 0; d < rank; d++)
    element = TEXT(listing, "%s[0]", element);
  return TEXT(listing, is_const ? "__typeof__((__typeof__(%s))0)" : "__typeof__(%s)", element);
}
