/* What declarations prove about which names reach the same memory. */
#include "c/source/written.h"

#include "c/source/builder.h"

#include <string.h>

bool fp_is_pointer(const fp_symbol *variable)
{
  return variable->type.kind == FP_TYPE_POINTER ||
         (variable->type.kind == FP_TYPE_ARRAY && variable->function);
}

static bool is_unchanged_argument(const fp_symbol *variable)
{
  return variable->function && fp_is_fixed(variable);
}

static bool is_restricted(const fp_symbol *variable)
{
  CXType type = fp_declared_type(variable);
  if (type.kind == CXType_Pointer)
    return clang_isRestrictQualifiedType(type);
  /* libclang gives an argument's type as it is written, and "a[restrict 8]" only as text. */
  CXString spelling = clang_getTypeSpelling(clang_getCursorType(variable->cursor));
  const char *bracket = strchr(clang_getCString(spelling), '[');
  bool found = bracket && (strncmp(bracket, "[restrict ", strlen("[restrict ")) == 0 ||
                           strncmp(bracket, "[restrict]", strlen("[restrict]")) == 0);
  clang_disposeString(spelling);
  return found;
}

/* Any other pointer may have been derived from the restricted one. */
static bool restricts(const fp_symbol *a, const fp_symbol *b)
{
  return fp_is_pointer(a) && is_unchanged_argument(a) && is_restricted(a) &&
         (!fp_is_pointer(b) || is_unchanged_argument(b));
}

/* An argument cannot point to a variable that did not exist before the call. */
static bool is_older(const fp_symbol *a, const fp_symbol *b)
{
  return is_unchanged_argument(a) && !fp_is_pointer(b) && !b->is_static;
}

static const fp_symbol *whole(const fp_symbol *variable)
{
  while (variable->owner && !variable->is_indirect)
    variable = variable->owner;
  return variable;
}

bool fp_may_be_one_object(const fp_symbol *a, const fp_symbol *b)
{
  a = whole(a);
  b = whole(b);
  return a != b && a->is_static && b->is_static &&
         (a->is_aliased || b->is_aliased || (a->is_foreign && b->is_foreign));
}

bool fp_has_address_space(const fp_symbol *variable)
{
  CXType type = fp_declared_type(variable);
  for (;;) {
    if (type.kind == CXType_Invalid || clang_getAddressSpace(type))
      return type.kind != CXType_Invalid;
    type = type.kind == CXType_Pointer ? clang_getPointeeType(type) : clang_getElementType(type);
  }
}

bool fp_are_disjoint(const fp_symbol *a, const fp_symbol *b)
{
  return (!fp_is_pointer(a) && !fp_is_pointer(b) && !fp_may_be_one_object(a, b)) ||
         restricts(a, b) || restricts(b, a) || is_older(a, b) || is_older(b, a);
}

bool fp_may_point_to(const fp_symbol *array, const fp_symbol *variable)
{
  if (!fp_is_pointer(array))
    return fp_may_be_one_object(array, variable);
  return !(is_unchanged_argument(array) && (is_restricted(array) || !variable->is_static));
}

bool fp_is_member_exposed(fp_file *file, const fp_symbol *member)
{
  const fp_symbol *structure = whole(member);
  return member->is_indirect || !member->field || fp_is_exposed(structure) ||
         fp_has_reachable_part(file, fp_declared_type(structure));
}

bool fp_is_exposed(const fp_symbol *variable)
{
  bool is_array = variable->type.kind == FP_TYPE_ARRAY && !variable->function;
  return variable->kind == FP_VARIABLE && !is_array &&
         (variable->is_address_taken || variable->is_shared || variable->may_escape) &&
         (variable->is_aliased || !clang_isConstQualifiedType(fp_declared_type(variable)));
}
