/* GCC 12.2 and 13.1 drop a conversion from double to float and back once they have packed two of
 * them into a vector, and unrolling gives them such pairs. So GCC before 14 keeps the original
 * loops of a nest that narrows a value and may widen it again. */
#include "c/emit/products.h"

#include "region/relations.h"

#include <math.h>

static bool is_float(fp_type type)
{
  return type.kind == FP_TYPE_FLOATING && type.bytes == sizeof(float);
}

static bool is_wide(const fp_syntax *node)
{
  return node->type.kind == FP_TYPE_FLOATING && node->type.bytes > sizeof(float) &&
         isnan(fp_constant_value(node));
}

static bool has_wide_child(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (is_wide(node->children.items[i]))
      return true;
  return false;
}

static bool has_float_type(const fp_syntax *node)
{
  return is_float(node->type);
}

bool fp_narrows_in_register(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++) {
    const fp_syntax *child = node->children.items[i];
    bool is_used = node->type.kind != FP_TYPE_OTHER;
    if (is_used && fp_is_assignment(child) && is_float(child->type) && has_wide_child(child))
      return true;
  }
  if (fp_callee_body(node))
    return fp_any_node(node, is_wide) && fp_any_node(node, has_float_type);
  return is_float(node->type) && has_wide_child(node) &&
         (!fp_is_assignment(node) || fp_named_variable(node->children.items[0]));
}

/* Is "read" only the old value of an element that its statement then writes once? */
static bool is_overwritten_once(const fp_reference *read, const fp_reference *write)
{
  bool is_once = read->statement == write->statement && fp_is_same_access(read, write);
  for (unsigned d = 0; is_once && d < write->statement->depth; d++)
    is_once = isl_map_involves_dims(write->access, isl_dim_in, d, 1) == isl_bool_true;
  return is_once;
}

/* Compilers forward a store to a load. */
static bool narrows_in_memory(const fp_region *region, const fp_reference *write)
{
  const fp_syntax *store = write->kind == FP_WRITE ? fp_written_value(write) : NULL;
  if (!store || !is_float(store->type) || !has_wide_child(store))
    return false;
  for (size_t r = 0; r < region->references.count; r++) {
    const fp_reference *read = region->references.items[r];
    if (read->kind == FP_READ && read->array == write->array && !is_overwritten_once(read, write))
      return true;
  }
  return false;
}

bool fp_widens(const fp_syntax *node)
{
  bool is_wider = node->kind == CXCursor_ReturnStmt || fp_callee_body(node) ||
                  (node->type.kind == FP_TYPE_FLOATING && !is_float(node->type)) ||
                  (node->kind == CXCursor_CompoundAssignOperator && has_wide_child(node));
  for (size_t i = 0; is_wider && i < node->children.count; i++)
    if (is_float(node->children.items[i]->type))
      return true;
  return false;
}

const char *fp_narrowing_condition(const fp_printer *p)
{
  bool does_narrow = false;
  bool does_widen = false;
  for (size_t i = 0; i < p->region->statements.count; i++) {
    does_narrow |= fp_any_node(p->region->statements.items[i]->origin, fp_narrows_in_register);
    does_widen |= fp_any_node(p->region->statements.items[i]->origin, fp_widens);
  }
  for (size_t r = 0; r < p->region->references.count; r++)
    does_narrow |= narrows_in_memory(p->region, p->region->references.items[r]);
  return does_narrow && does_widen
             ? "(defined __clang__ || __GNUC__ >= 14 || defined __FAST_MATH__)"
             : NULL;
}
