/* Giving constants their macros' names back.
 *
 * Clang knows where each token was spelled. A literal spelled as the only token of a macro, or a
 * parenthesis spelled as the one that encloses its whole body, is that macro and nothing else,
 * through however many other macros it was passed. */
#include "c/source/syntax.h"

#include <stdlib.h>
#include <string.h>

static unsigned spelling_offset(CXSourceLocation location)
{
  unsigned offset = 0;
  clang_getSpellingLocation(location, NULL, NULL, NULL, &offset);
  return offset;
}

static int nesting_change(CXTranslationUnit unit, CXToken token)
{
  CXString spelling = clang_getTokenSpelling(unit, token);
  const char *text = clang_getCString(spelling);
  int change = (strcmp(text, "(") == 0) - (strcmp(text, ")") == 0);
  clang_disposeString(spelling);
  return change;
}

static bool is_enclosed(CXTranslationUnit unit, const CXToken *body, unsigned count)
{
  int depth = 0;
  for (unsigned i = 0; i < count; i++) {
    depth += nesting_change(unit, body[i]);
    if (depth <= 0)
      return i > 0 && i == count - 1;
  }
  return false;
}

void fp_macro_record(fp_file *file, CXCursor definition)
{
  if (clang_Location_isInSystemHeader(clang_getCursorLocation(definition)) ||
      clang_Cursor_isMacroFunctionLike(definition))
    return;
  CXToken *tokens = NULL;
  unsigned count = 0;
  clang_tokenize(file->unit, clang_getCursorExtent(definition), &tokens, &count);
  unsigned kept = 0;
  for (unsigned i = 1; i < count; i++)
    if (clang_getTokenKind(tokens[i]) != CXToken_Comment)
      tokens[kept++] = tokens[i];
  bool is_literal = kept == 1 && clang_getTokenKind(tokens[0]) == CXToken_Literal;
  if (is_literal || is_enclosed(file->unit, tokens, kept)) {
    fp_macro macro = {.cursor = definition};
    macro.first_token = clang_getTokenLocation(file->unit, tokens[0]);
    macro.offset = spelling_offset(macro.first_token);
    FP_PUSH(&file->arena, file->macros, macro);
  } else if (kept == 1 && clang_getTokenKind(tokens[0]) == CXToken_Identifier) {
    fp_alias alias = {.cursor = definition,
                      .name = fp_file_string(file, clang_getCursorSpelling(definition)),
                      .target =
                          fp_file_string(file, clang_getTokenSpelling(file->unit, tokens[0]))};
    FP_PUSH(&file->arena, file->aliases, alias);
  }
  clang_disposeTokens(file->unit, tokens, count);
}

static int compare_offsets(const void *a, const void *b)
{
  unsigned left = ((const fp_macro *)a)->offset;
  unsigned right = ((const fp_macro *)b)->offset;
  return (left > right) - (left < right);
}

void fp_macros_sort(fp_file *file)
{
  if (file->macros.count)
    qsort(file->macros.items, file->macros.count, sizeof(fp_macro), compare_offsets);
}

/* Offsets repeat between files, and the command line has no file: only tokens tell them apart. */
static bool is_spelled_at(const fp_file *file, CXSourceLocation location, CXSourceLocation token)
{
  CXToken *tokens = NULL;
  unsigned count = 0;
  clang_tokenize(file->unit, clang_getRange(location, location), &tokens, &count);
  bool same = count && clang_equalLocations(clang_getTokenLocation(file->unit, tokens[0]), token);
  clang_disposeTokens(file->unit, tokens, count);
  return same;
}

static fp_macro *macro_starting_at(const fp_file *file, CXSourceLocation location)
{
  fp_macro key = {.offset = spelling_offset(location)};
  fp_macro *all = file->macros.items;
  fp_macro *macro =
      all ? bsearch(&key, all, file->macros.count, sizeof key, compare_offsets) : NULL;
  if (!macro)
    return NULL;
  while (macro > all && macro[-1].offset == key.offset)
    macro--;
  for (; macro < all + file->macros.count && macro->offset == key.offset; macro++)
    if (is_spelled_at(file, location, macro->first_token))
      return macro;
  return NULL;
}

bool fp_is_same_expression(const fp_syntax *a, const fp_syntax *b)
{
  if (a->kind != b->kind || a->binary != b->binary || a->unary != b->unary ||
      a->symbol != b->symbol || a->field != b->field || a->type.bits != b->type.bits ||
      a->type.is_unsigned != b->type.is_unsigned || a->value != b->value ||
      a->children.count != b->children.count)
    return false;
  for (size_t i = 0; i < a->children.count; i++)
    if (!fp_is_same_expression(a->children.items[i], b->children.items[i]))
      return false;
  return true;
}

static fp_symbol *constant_for(fp_file *file, fp_symbol **known, CXCursor macro, fp_syntax *node)
{
  /* A macro that its body names may have been redefined since its first use. */
  if (*known && fp_is_same_expression((*known)->definition, node))
    return *known;
  *known = FP_NEW(&file->arena, fp_symbol);
  if (*known)
    **known = (fp_symbol){.kind = FP_CONSTANT,
                          .name = fp_file_string(file, clang_getCursorSpelling(macro)),
                          .cursor = macro,
                          .type = node->type,
                          .definition = node};
  return *known;
}

fp_symbol *fp_macro_of(fp_file *file, CXCursor cursor, fp_syntax *node)
{
  if (cursor.kind != CXCursor_IntegerLiteral && cursor.kind != CXCursor_ParenExpr)
    return NULL;
  fp_macro *macro = macro_starting_at(file, clang_getCursorLocation(cursor));
  if (!macro)
    return NULL;
  return constant_for(file, &macro->symbol, macro->cursor, node);
}

/* Aliases. Clang does not show one that another macro expands, so an alias is a size of its own
 * only if no other definition has its name. */

static bool spells(const fp_file *file, CXSourceRange range, const char *name)
{
  CXToken *tokens = NULL;
  unsigned count = 0;
  bool found = false;
  clang_tokenize(file->unit, range, &tokens, &count);
  for (unsigned i = 0; !found && i < count; i++) {
    CXString spelling = clang_getTokenSpelling(file->unit, tokens[i]);
    found = strcmp(clang_getCString(spelling), name) == 0;
    clang_disposeString(spelling);
  }
  clang_disposeTokens(file->unit, tokens, count);
  return found;
}

static bool is_plain_alias(fp_file *file, fp_alias *alias)
{
  if (alias->is_checked)
    return alias->is_plain;
  fp_cursor_list top = fp_cursor_children(file, clang_getTranslationUnitCursor(file->unit));
  alias->is_checked = alias->is_plain = true;
  for (size_t i = 0; alias->is_plain && i < top.count; i++)
    alias->is_plain = top.items[i].kind != CXCursor_MacroDefinition ||
                      clang_equalCursors(top.items[i], alias->cursor) ||
                      clang_Location_isInSystemHeader(clang_getCursorLocation(top.items[i])) ||
                      !spells(file, clang_getCursorExtent(top.items[i]), alias->name);
  return alias->is_plain;
}

fp_symbol *fp_alias_of(fp_file *file, fp_syntax *name)
{
  for (size_t i = 0; i < file->aliases.count; i++) {
    fp_alias *alias = &file->aliases.items[i];
    if (strcmp(alias->target, name->symbol->name) != 0)
      continue;
    CXFile place = NULL;
    unsigned offset = 0;
    clang_getFileLocation(clang_getCursorLocation(name->cursor), &place, NULL, NULL, &offset);
    CXSourceLocation written = clang_getLocationForOffset(file->unit, place, offset);
    if (!spells(file, clang_getRange(written, written), alias->name) ||
        !is_plain_alias(file, alias))
      continue;
    return constant_for(file, &alias->symbol, alias->cursor, name);
  }
  return NULL;
}
