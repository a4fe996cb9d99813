#include "c/source/unwritten.h"

#include <string.h>

/* A smaller array costs little either way. */
enum { LEAST_BYTES = 1 << 20 };

static bool is_selection(const fp_syntax *node)
{
  return node->children.count &&
         (node->kind == CXCursor_ArraySubscriptExpr || node->kind == CXCursor_MemberRefExpr);
}

static bool is_part_of(const fp_syntax *node, const fp_symbol *array)
{
  while (is_selection(node))
    node = node->children.items[0];
  return node->kind == CXCursor_DeclRefExpr && node->symbol == array;
}

/* Does it do more with the array than read numbers from it? */
static bool may_write(const fp_syntax *node, const fp_symbol *array)
{
  if ((fp_is_store(node) || node->unary == CXUnaryOperator_AddrOf) &&
      is_part_of(node->children.items[0], array))
    return true;
  if (is_part_of(node, array)) {
    if (node->type.kind != FP_TYPE_INTEGER && node->type.kind != FP_TYPE_FLOATING)
      return true;
    for (; is_selection(node); node = node->children.items[0])
      if (node->children.count > 1 && may_write(node->children.items[1], array))
        return true;
    return false;
  }
  for (size_t i = 0; i < node->children.count; i++)
    if (may_write(node->children.items[i], array))
      return true;
  return false;
}

static enum CXChildVisitResult find_name(CXCursor cursor, CXCursor parent, CXClientData array)
{
  (void)parent;
  if (cursor.kind == CXCursor_FunctionDecl)
    return CXChildVisit_Continue;
  bool names_it = cursor.kind == CXCursor_DeclRefExpr &&
                  clang_equalCursors(clang_getCanonicalCursor(clang_getCursorReferenced(cursor)),
                                     ((const fp_symbol *)array)->cursor);
  return names_it ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static bool is_never_written(fp_file *file, fp_symbol *array)
{
  CXCursor declaration = fp_symbol_declaration(array);
  if (array->owner || !array->is_static || array->type.kind != FP_TYPE_ARRAY ||
      !fp_is_in_main_file(file, declaration) || (array->is_shared && !array->is_final) ||
      !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration)) ||
      clang_Type_getSizeOf(fp_declared_type(array)) < LEAST_BYTES)
    return false;
  /* Without main, a visible array is most likely filled by another file. */
  bool is_program = false;
  for (size_t i = 0; i < file->functions.count; i++) {
    fp_symbol *function = file->functions.items[i];
    const fp_syntax *body = fp_function_body(file, function);
    if (!body || may_write(body, array))
      return false;
    is_program |= strcmp(function->name, "main") == 0;
  }
  /* An initialiser outside the functions may take its address. */
  return (is_program || !array->is_shared) &&
         !fp_visit_children(clang_getTranslationUnitCursor(file->unit), find_name, array);
}

void fp_note_unwritten_arrays(fp_file *file, fp_region *region)
{
  for (size_t i = 0; i < region->arrays.count; i++) {
    const fp_array *array = region->arrays.items[i];
    if (array->origin && is_never_written(file, array->origin))
      FP_PUSH(&region->arena, region->notes,
              fp_arena_printf(&region->arena,
                              "This file never writes %s, which starts as zeros. On hardware its "
                              "pages then all map to one, and it hardly misses the caches.",
                              array->name));
  }
}
