/* What linking may do to a name: give its object a second name, or its function another body.
 * libclang does not expose most attributes, so they are read from the printed declaration. */
#include "c/source/syntax.h"
#include "support/text.h"

#include <string.h>

/* Is the last of these two flags the first? */
static bool has_flag(const fp_file *file, const char *flag, const char *opposite)
{
  for (int i = file->source->flag_count; i-- > 0;)
    if (strcmp(file->source->flags[i], flag) == 0 || strcmp(file->source->flags[i], opposite) == 0)
      return strcmp(file->source->flags[i], flag) == 0;
  return false;
}

static bool is_system(CXCursor cursor)
{
  return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

static const char *printed(fp_file *file, CXCursor declaration)
{
  CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
  clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
  clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_SuppressInitializers, 1);
  const char *text = fp_file_string(file, clang_getCursorPrettyPrinted(declaration, policy));
  clang_PrintingPolicy_dispose(policy);
  return text;
}

/* Return what follows the start of an attribute's name, in either syntax; or NULL. */
static const char *attribute(const char *text, const char *name)
{
  for (const char *at = strstr(text, name); at; at = strstr(at + 1, name))
    if (at - text >= 2 && (strncmp(at - 2, "((", 2) == 0 || strncmp(at - 2, "::", 2) == 0))
      return at + strlen(name);
  return NULL;
}

/* "names" ends with NULL. */
static bool has_attribute(fp_file *file, const fp_symbol *function, const char *const *names)
{
  const char *declared = printed(file, function->cursor);
  const char *defined = printed(file, clang_getCursorDefinition(function->cursor));
  for (; *names; names++)
    if (attribute(declared, *names) || attribute(defined, *names))
      return true;
  return false;
}

bool fp_is_kept_small(fp_file *file, const fp_symbol *function)
{
  static const char *const names[] = {
      "cold", "minsize", "optnone", "target(\"no-sse", "target(\"general-regs-only", NULL};
  return has_attribute(file, function, names);
}

bool fp_is_never_inlined(fp_file *file, const fp_symbol *function)
{
  static const char *const names[] = {"noinline", NULL};
  return has_attribute(file, function, names);
}

bool fp_has_own_options(fp_file *file, const fp_symbol *function)
{
  static const char *const names[] = {"target", "target_clones", "target_version", "optnone", NULL};
  return has_attribute(file, function, names);
}

void fp_add_linked_name(fp_file *file, const char *name, size_t length)
{
  FP_PUSH(&file->arena, file->linked_names,
          fp_arena_printf(&file->arena, "%.*s", (int)length, name));
}

/* An inline definition may stand in for one in another file, unless a declaration says otherwise.
 * GNU C89 gives "extern" the opposite meaning. */
static void read_inline(const fp_file *file, fp_symbol *function, CXCursor declaration,
                        const char *text)
{
  bool is_gnu = attribute(text, "gnu_inline") || has_flag(file, "-std=gnu89", "") ||
                has_flag(file, "-std=gnu90", "") || has_flag(file, "-fgnu89-inline", "");
  bool is_extern = clang_Cursor_getStorageClass(declaration) == CX_SC_Extern;
  function->is_final |= !clang_Cursor_isFunctionInlined(declaration) || is_extern != is_gnu ||
                        attribute(text, "always_inline");
}

void fp_read_linkage(fp_file *file, CXCursor declaration)
{
  if (clang_getCursorLinkage(declaration) <= CXLinkage_NoLinkage &&
      clang_Cursor_hasVarDeclGlobalStorage(declaration) != 1)
    return;
  if (is_system(declaration))
    return;
  const char *text = clang_Cursor_hasAttrs(declaration) ? printed(file, declaration) : "";
  fp_symbol *function =
      declaration.kind == CXCursor_FunctionDecl ? fp_symbol_of(file, declaration) : NULL;
  if (function) {
    read_inline(file, function, declaration, text);
    function->is_retyped |=
        !clang_equalTypes(clang_getCanonicalType(clang_getCursorType(declaration)),
                          clang_getCanonicalType(clang_getCursorType(function->cursor)));
  }
  const char *label = strstr(text, " asm(\"");
  if (!label && !attribute(text, "weak") && !attribute(text, "alias") &&
      !attribute(text, "ifunc") && !attribute(text, "common"))
    return;
  const char *name = fp_file_string(file, clang_getCursorSpelling(declaration));
  fp_add_linked_name(file, name, strlen(name));
}

bool fp_may_be_defined_elsewhere(const fp_file *file, const fp_symbol *variable)
{
  CXCursor declaration = fp_symbol_declaration(variable);
  return clang_getCursorLinkage(declaration) == CXLinkage_External &&
         clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration)) &&
         (!variable->is_final || has_flag(file, "-fcommon", "-fno-common"));
}

/* GCC lets another shared object override what position-independent code exports. */
static bool may_be_interposed(const fp_file *file, CXCursor definition)
{
  bool is_shared = has_flag(file, "-fPIC", "-fno-PIC") || has_flag(file, "-fpic", "-fno-pic");
  return is_shared && !has_flag(file, "-fno-semantic-interposition", "-fsemantic-interposition") &&
         !clang_Cursor_isFunctionInlined(definition) &&
         clang_getCursorVisibility(definition) == CXVisibility_Default;
}

bool fp_is_replaceable_function(const fp_file *file, const fp_symbol *function)
{
  if (file->reading_for != FP_FOR_REWRITING)
    return false;
  CXCursor definition = clang_getCursorDefinition(function->cursor);
  if (FP_HAS_STRING(file->linked_names, function->name))
    return true;
  return !clang_Cursor_isNull(definition) && !is_system(definition) &&
         clang_getCursorLinkage(definition) == CXLinkage_External &&
         (!function->is_final || may_be_interposed(file, definition));
}

static enum CXChildVisitResult find_attribute(CXCursor cursor, CXCursor parent, CXClientData data)
{
  (void)parent;
  *(unsigned *)data += clang_isAttribute(cursor.kind);
  return CXChildVisit_Continue;
}

/* Before a library function's first declaration Clang makes one of its own, with the standard type
 * and with attributes that it does not show. */
static bool is_recognised(CXCursor declaration)
{
  unsigned written = 0;
  clang_visitChildren(declaration, find_attribute, &written);
  return clang_Cursor_hasAttrs(declaration) && !written &&
         clang_getCursorLinkage(declaration) == CXLinkage_External;
}

bool fp_is_from_library(const fp_file *file, const fp_symbol *function)
{
  if (strncmp(function->name, "__builtin_", strlen("__builtin_")) == 0)
    return true;
  bool is_off =
      has_flag(file, "-fno-builtin", "-fbuiltin") || has_flag(file, "-ffreestanding", "-fhosted");
  for (int i = 0; i < file->source->flag_count; i++) {
    const char *flag = file->source->flags[i];
    is_off |= strncmp(flag, "-fno-builtin-", strlen("-fno-builtin-")) == 0 &&
              strcmp(flag + strlen("-fno-builtin-"), function->name) == 0;
  }
  if (is_off)
    return file->reading_for != FP_FOR_REWRITING;
  return is_system(function->cursor) || (is_recognised(function->cursor) && !function->is_retyped);
}
