/* "#pragma scop" and "#pragma endscop". Clang drops pragmas it does not know, so read tokens. */
#include "c/source/syntax.h"

#include <limits.h>
#include <string.h>

static unsigned offset_at(CXSourceLocation location)
{
  unsigned offset = 0;
  clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
  return offset;
}

unsigned fp_offset_of(const fp_syntax *node)
{
  return offset_at(clang_getRangeStart(clang_getCursorExtent(node->cursor)));
}

static bool token_is(const fp_file *file, CXToken token, const char *text)
{
  CXString spelling = clang_getTokenSpelling(file->unit, token);
  bool same = strcmp(clang_getCString(spelling), text) == 0;
  clang_disposeString(spelling);
  return same;
}

bool fp_is_compiled(const fp_file *file, unsigned offset)
{
  CXSourceRangeList *skipped = clang_getSkippedRanges(file->unit, file->main);
  bool compiled = true;
  for (unsigned i = 0; i < skipped->count; i++)
    if (offset >= offset_at(clang_getRangeStart(skipped->ranges[i])) &&
        offset < offset_at(clang_getRangeEnd(skipped->ranges[i])))
      compiled = false;
  clang_disposeSourceRangeList(skipped);
  return compiled;
}

fp_marked_list fp_marked_parts(fp_file *file, const fp_syntax *body)
{
  fp_marked_list parts = {0};
  CXSourceRange extent = clang_getCursorExtent(body->cursor);
  CXSourceRange written = clang_getRange(
      clang_getLocationForOffset(file->unit, file->main, fp_offset_of(body)),
      clang_getLocationForOffset(file->unit, file->main, offset_at(clang_getRangeEnd(extent))));
  CXToken *tokens = NULL;
  unsigned count = 0;
  clang_tokenize(file->unit, written, &tokens, &count);
  bool open = false;
  for (unsigned i = 0; i + 2 < count; i++) {
    if (!token_is(file, tokens[i], "#") || !token_is(file, tokens[i + 1], "pragma") ||
        !token_is(file, tokens[i + 2], open ? "endscop" : "scop"))
      continue;
    unsigned offset = offset_at(clang_getTokenLocation(file->unit, tokens[i]));
    if (!fp_is_compiled(file, offset))
      continue;
    if (open)
      parts.items[parts.count - 1].end = offset;
    open = !open && FP_PUSH(&file->arena, parts, (fp_marked){offset, UINT_MAX});
  }
  clang_disposeTokens(file->unit, tokens, count);
  return parts;
}
