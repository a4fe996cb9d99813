/* Names for groups and macros. A name is taken if the main file spells it anywhere, a header
 * declares it, or a macro has it in its body, from where it could hide ours. */
#include "c/emit/relayout.h"

#include <string.h>

static void take(fp_relayout *r, const char *name)
{
  r->arena->failed |= json_object_set_new_nocheck(r->names, name, json_true()) != 0;
}

static void take_tokens(fp_relayout *r, fp_token_list tokens)
{
  for (size_t i = 0; i < tokens.count; i++)
    if (tokens.items[i].kind == CXToken_Identifier)
      take(r, tokens.items[i].text);
}

static enum CXChildVisitResult take_declared(CXCursor cursor, CXCursor parent, CXClientData data)
{
  (void)parent;
  fp_relayout *r = data;
  fp_file *file = r->file->listing.file;
  take(r, fp_file_string(file, clang_getCursorSpelling(cursor)));
  if (cursor.kind == CXCursor_MacroDefinition &&
      !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
    take_tokens(r, fp_tokens_in(file, clang_getCursorExtent(cursor)));
  return cursor.kind == CXCursor_EnumDecl ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

const char *fp_new_layout_name(fp_relayout *r, const char *stem)
{
  if (!r->names) {
    r->names = json_object();
    take(r, "thread_local");
    take(r, "static_assert");
    take_tokens(r, r->file->listing.tokens);
    fp_visit_children(clang_getTranslationUnitCursor(r->file->listing.file->unit), take_declared,
                      r);
  }
  /* POSIX keeps these for types, which its headers declare only in some dialects. */
  const char *suffix = strrchr(stem, '_');
  if (suffix && strcmp(suffix, "_t") == 0 && !json_object_get(r->names, stem))
    take(r, stem);
  const char *name = stem;
  /* Each stem remembers its last number, for the many functions that name their arrays alike. */
  json_int_t number = json_integer_value(json_object_get(r->names, stem));
  while (!r->arena->failed && json_object_get(r->names, name)) {
    number = number ? number + 1 : 2;
    name = fp_arena_printf(r->arena, "%s_%" JSON_INTEGER_FORMAT, stem, number);
  }
  take(r, name);
  r->arena->failed |= json_object_set_new_nocheck(r->names, stem, json_integer(number)) != 0;
  return name;
}
