/* Side effects that the syntax tree has no node for: those of a variable's attributes, such as
 * "cleanup", and those in the sizes of a variably modified type. */
#include "c/source/tokens.h"

static bool is_harmless(fp_file *file, CXCursor attribute)
{
  CXSourceLocation start = clang_getCursorLocation(attribute);
  fp_token_list tokens = fp_tokens_in(file, clang_getRange(start, start));
  return attribute.kind == CXCursor_AlignedAttr ||
         (tokens.count &&
          fp_is_one_of(tokens.items, "unused __unused__ maybe_unused __maybe_unused__ deprecated "
                                     "__deprecated__ uninitialized annotate mode __mode__"));
}

bool fp_has_active_attribute(fp_file *file, CXCursor variable)
{
  if (!clang_Cursor_hasAttrs(variable) || clang_Cursor_hasVarDeclGlobalStorage(variable) == 1)
    return false;
  fp_cursor_list parts = fp_cursor_children(file, variable);
  for (size_t i = 0; i < parts.count; i++)
    if (clang_isAttribute(parts.items[i].kind) && !is_harmless(file, parts.items[i]))
      return true;
  return false;
}

bool fp_has_effects(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (fp_has_effects(node->children.items[i]))
      return true;
  return fp_is_store(node) || node->kind == CXCursor_CallExpr || node->kind == CXCursor_StmtExpr ||
         node->type.is_volatile || node->hides_effects;
}

typedef struct {
  fp_file *file;
  bool found;
} search;

/* Reading a size also records the variables that it writes. */
static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
  (void)parent;
  search *s = data;
  if (!clang_isExpression(cursor.kind))
    return cursor.kind == CXCursor_EnumDecl ? CXChildVisit_Continue : CXChildVisit_Recurse;
  const fp_syntax *size = fp_syntax_read(s->file, cursor);
  s->found |= !size || fp_has_effects(size);
  return CXChildVisit_Continue;
}

bool fp_sizes_have_effects(fp_file *file, CXCursor cursor)
{
  search s = {file, false};
  fp_visit_children(cursor, visit, &s);
  return s.found;
}
