/* Clang drops pragmas it does not know. "#pragma" lines are read from tokens. _Pragma may come from
 * any macro, so the file is preprocessed again with each turned into an error that quotes it. */
#include "c/source/directives.h"

#include "support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char NAME[] = "footprint";

typedef struct {
  fp_file *file;
  const char *contents;
  CXToken *items;
  unsigned count;
} token_list;

static fp_directive directive_at(CXSourceLocation location, const char *text)
{
  fp_directive directive = {.text = text};
  clang_getExpansionLocation(location, NULL, &directive.position.line, &directive.position.column,
                             &directive.offset);
  return directive;
}

static unsigned offset_at(CXSourceLocation location)
{
  return directive_at(location, NULL).offset;
}

/* The length of the backslash and line break at "text", or 0. */
static size_t continuation_length(const char *text)
{
  if (*text != '\\')
    return 0;
  size_t length = 1 + strspn(text + 1, " \t\r");
  return text[length] == '\n' ? length + 1 : 0;
}

static const char *spelling(fp_file *file, CXToken token)
{
  char *text = (char *)fp_file_string(file, clang_getTokenSpelling(file->unit, token));
  for (char *slash = strchr(text, '\\'); slash;) {
    size_t length = continuation_length(slash);
    memmove(slash, slash + length, strlen(slash + length) + 1);
    slash = strchr(slash + !length, '\\');
  }
  return text;
}

static bool starts_line(const token_list *tokens, unsigned index)
{
  CXTranslationUnit unit = tokens->file->unit;
  unsigned at = offset_at(clang_getRangeEnd(clang_getTokenExtent(unit, tokens->items[index - 1])));
  unsigned end = offset_at(clang_getTokenLocation(unit, tokens->items[index]));
  while (at < end && tokens->contents[at] != '\n' && tokens->contents[at] != '\r') {
    size_t length = continuation_length(tokens->contents + at);
    at += length ? length : 1;
  }
  return at < end;
}

/* Return the tokens from "first" up to "end", with a space after each. */
static const char *joined(const token_list *tokens, unsigned first, unsigned end)
{
  fp_text text = {0};
  for (unsigned i = first; i < end; i++)
    if (clang_getTokenKind(tokens->items[i]) != CXToken_Comment)
      fp_text_printf(&text, "%s ", spelling(tokens->file, tokens->items[i]));
  const char *line = fp_arena_adopt(&tokens->file->arena, fp_text_finish(&text));
  return line ? line : "";
}

/* Return what follows "word" at the start of "text", or NULL. */
static const char *after(const char *text, const char *word)
{
  if (!text)
    return NULL;
  text += strspn(text, " \t");
  size_t length = strlen(word);
  if (strncmp(text, word, length) != 0 || isalnum((unsigned char)text[length]) ||
      text[length] == '_')
    return NULL;
  return text + length;
}

static void add_pragma_lines(fp_file *file, fp_directives *found)
{
  size_t size = 0;
  token_list tokens = {file, clang_getFileContents(file->unit, file->main, &size), NULL, 0};
  clang_tokenize(file->unit,
                 clang_getRange(clang_getLocationForOffset(file->unit, file->main, 0),
                                clang_getLocationForOffset(file->unit, file->main, size)),
                 &tokens.items, &tokens.count);
  for (unsigned first = 0, end = 1; first < tokens.count; first = end++) {
    while (end < tokens.count && !starts_line(&tokens, end))
      end++;
    while (first + 1 < end && clang_getTokenKind(tokens.items[first]) == CXToken_Comment)
      first++;
    if (strcmp(spelling(file, tokens.items[first]), "#") != 0)
      continue;
    fp_directive directive =
        directive_at(clang_getTokenLocation(file->unit, tokens.items[first]),
                     after(after(joined(&tokens, first + 1, end), "pragma"), NAME));
    if (directive.text && fp_is_compiled(file, directive.offset))
      FP_PUSH(&file->arena, *found, directive);
  }
  clang_disposeTokens(file->unit, tokens.items, tokens.count);
}

static void add_operator(fp_file *file, fp_directive directive, fp_directives *found)
{
  if (!directive.text) {
    FP_PUSH(&file->arena, file->foreign_operators, directive.offset);
    return;
  }
  FP_PUSH(&file->arena, file->own_operators, directive.offset);
  FP_PUSH(&file->arena, *found, directive);
}

bool fp_has_only_own_operators(const fp_file *file, unsigned begin, unsigned end)
{
  for (size_t i = 0; i < file->foreign_operators.count; i++)
    if (begin <= file->foreign_operators.items[i] && file->foreign_operators.items[i] < end)
      return false;
  for (size_t i = 0; i < file->own_operators.count; i++)
    if (begin <= file->own_operators.items[i] && file->own_operators.items[i] < end)
      return true;
  return false;
}

static void add_quoted(fp_file *file, CXTranslationUnit unit, fp_directives *found)
{
  CXFile main = clang_getFile(unit, file->path);
  for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
    CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
    const char *text =
        after(fp_file_string(file, clang_getDiagnosticSpelling(diagnostic)), "_Pragma");
    CXFile place = NULL;
    clang_getExpansionLocation(location, &place, NULL, NULL, NULL);
    if (text && clang_File_isEqual(place, main))
      add_operator(file, directive_at(location, after(text, NAME)), found);
    clang_disposeDiagnostic(diagnostic);
  }
}

static void add_pragma_operators(fp_file *file, CXIndex index, const char *const *flags,
                                 size_t flag_count, fp_directives *found)
{
  static const char *const quoting[] = {"-fms-extensions",
                                        "-D_Pragma(text)=__pragma(GCC error \"_Pragma \" text)"};
  FP_LIST(const char *) all = {0};
  for (size_t i = 0; i < flag_count + FP_LENGTH(quoting); i++)
    FP_PUSH(&file->arena, all, i < flag_count ? flags[i] : quoting[i - flag_count]);
  size_t size = 0;
  struct CXUnsavedFile contents = {file->path, clang_getFileContents(file->unit, file->main, &size),
                                   0};
  contents.Length = size;
  CXTranslationUnit unit = clang_parseTranslationUnit(
      index, file->path, all.items, (int)all.count, &contents, 1,
      CXTranslationUnit_SkipFunctionBodies | CXTranslationUnit_KeepGoing);
  /* The file parsed before, so only memory can be lacking. */
  file->arena.failed |= !unit;
  if (unit)
    add_quoted(file, unit, found);
  clang_disposeTranslationUnit(unit);
}

typedef struct {
  CXTranslationUnit unit;
  bool has_name, has_operator;
} mentions;

static void note_text(mentions *seen, const char *text)
{
  seen->has_name |= text && strstr(text, NAME);
  seen->has_operator |= text && strstr(text, "_Pragma");
}

static void note_file(CXFile included, CXSourceLocation *stack, unsigned depth, CXClientData user)
{
  (void)stack, (void)depth;
  mentions *seen = user;
  note_text(seen, clang_getFileContents(seen->unit, included, NULL));
}

static int compare_offsets(const void *a, const void *b)
{
  unsigned left = ((const fp_directive *)a)->offset, right = ((const fp_directive *)b)->offset;
  return (left > right) - (left < right);
}

fp_directives fp_find_directives(fp_file *file, CXIndex index, const char *const *flags,
                                 size_t flag_count)
{
  fp_directives found = {0};
  mentions seen = {.unit = file->unit};
  clang_getInclusions(file->unit, note_file, &seen);
  for (size_t i = 0; i < flag_count; i++)
    note_text(&seen, flags[i]);
  if (seen.has_name)
    add_pragma_lines(file, &found);
  if (seen.has_name && seen.has_operator)
    add_pragma_operators(file, index, flags, flag_count, &found);
  if (found.count)
    qsort(found.items, found.count, sizeof(fp_directive), compare_offsets);
  return found;
}

typedef struct {
  fp_file *file;
  const char *name;
  unsigned offset;
  CXCursor definition;
} macro_search;

/* The preprocessor's cursors come in the order in which it met them. */
static enum CXChildVisitResult visit_definition(CXCursor cursor, CXCursor parent, CXClientData user)
{
  (void)parent;
  macro_search *search = user;
  if (!clang_isPreprocessing(cursor.kind))
    return CXChildVisit_Continue;
  if (fp_is_in_main_file(search->file, cursor) &&
      offset_at(clang_getCursorLocation(cursor)) > search->offset)
    return CXChildVisit_Break;
  CXString name = clang_getCursorSpelling(cursor);
  if (cursor.kind == CXCursor_MacroDefinition && strcmp(clang_getCString(name), search->name) == 0)
    search->definition = cursor;
  clang_disposeString(name);
  return CXChildVisit_Continue;
}

const char *fp_macro_body(fp_file *file, const char *name, unsigned offset)
{
  macro_search search = {file, name, offset, clang_getNullCursor()};
  clang_visitChildren(clang_getTranslationUnitCursor(file->unit), visit_definition, &search);
  if (clang_Cursor_isNull(search.definition) || clang_Cursor_isMacroFunctionLike(search.definition))
    return NULL;
  token_list tokens = {.file = file};
  clang_tokenize(file->unit, clang_getCursorExtent(search.definition), &tokens.items,
                 &tokens.count);
  const char *body = joined(&tokens, 1, tokens.count);
  clang_disposeTokens(file->unit, tokens.items, tokens.count);
  return body;
}
