/* The checks before new loops read the nest's pointers and sizes. A local one may have no value
 * yet, if the nest uses it only sometimes. So it must be definitely assigned, or definitely used.
 */
#include "source/written.h"

#include "source/flow.h"

static bool names(const fp_syntax *node, const fp_symbol *variable)
{
  return variable->owner
             ? node->field == variable->field && names(node->children.items[0], variable->owner)
             : fp_named_variable(node) == variable;
}

/* How many of its first children run whenever it does. */
static size_t certain_children(const fp_syntax *node)
{
  bool is_sequence = node->kind == CXCursor_CompoundStmt || node->kind == CXCursor_DeclStmt ||
                     node->kind == CXCursor_DoStmt || !clang_isStatement(node->kind);
  bool is_choice = node->kind == CXCursor_ConditionalOperator ||
                   node->binary == CXBinaryOperator_LAnd || node->binary == CXBinaryOperator_LOr;
  return is_sequence && !is_choice ? node->children.count : node->children.count > 0;
}

/* Whoever gets its address is trusted to set it. */
static bool assigns(const fp_syntax *node, const fp_symbol *variable)
{
  fp_syntax *const *parts = node->children.items;
  if (node->binary == CXBinaryOperator_Assign || node->unary == CXUnaryOperator_AddrOf)
    for (const fp_symbol *whole = variable; whole; whole = whole->owner)
      if (names(parts[0], whole))
        return true;
  for (size_t i = 0; i < certain_children(node); i++)
    if (assigns(parts[i], variable))
      return true;
  return node->kind == CXCursor_ReturnStmt ||
         (node->kind == CXCursor_IfStmt && node->children.count == 3 &&
          assigns(parts[1], variable) && assigns(parts[2], variable));
}

static bool is_assigned_before(const fp_syntax *node, const fp_syntax *nest,
                               const fp_symbol *variable)
{
  for (size_t i = 0; i < node->children.count && node->children.items[i]->first < nest->first;
       i++) {
    const fp_syntax *child = node->children.items[i];
    if (child->last >= nest->first)
      return is_assigned_before(child, nest, variable);
    if (i < certain_children(node) && assigns(child, variable))
      return true;
  }
  return false;
}

/* Is it used whenever any statement in "node" runs? */
static bool is_always_used(const fp_syntax *node, const fp_symbol *variable)
{
  size_t loops = 0, using_loops = 0;
  size_t count = fp_is_loop(node) ? node->children.count : certain_children(node);
  for (size_t i = 0; i < count; i++) {
    const fp_syntax *child = node->children.items[i];
    bool is_used = is_always_used(child, variable);
    if (is_used && (!child->has_loop || fp_is_loop(node)))
      return true;
    loops += child->kind != CXCursor_DeclStmt;
    using_loops += is_used;
    if (node->kind == CXCursor_CompoundStmt && fp_continues(child))
      return false;
  }
  return names(node, variable) || (loops && loops == using_loops);
}

static bool may_be_unset(const fp_region_origin *origin, const fp_symbol *variable)
{
  const fp_symbol *whole = variable;
  while (whole->owner)
    whole = whole->owner;
  if (variable->kind != FP_VARIABLE || variable->is_derived || variable->is_static ||
      whole->function || whole->definition ||
      fp_is_written(variable, origin->first->first, origin->first->last))
    return false;
  return !is_assigned_before(origin->function->definition, origin->first, variable) &&
         !is_always_used(origin->first, variable);
}

const char *fp_check_initialised(const fp_written_nest *nest)
{
  const fp_region_origin *origin = nest->origin;
  const fp_symbol_list *lists[] = {&nest->variables, &origin->members};
  for (size_t l = 0; l < FP_LENGTH(lists); l++)
    for (size_t i = 0; i < lists[l]->count; i++) {
      const fp_symbol *variable = lists[l]->items[i];
      bool is_checked = variable->type.kind == FP_TYPE_POINTER;
      for (size_t p = 0; p < origin->parameters.count; p++)
        is_checked |= origin->parameters.items[p] == variable;
      if (is_checked && may_be_unset(origin, variable))
        return fp_arena_printf(&nest->listing->file->arena,
                               "its checks could read '%s' before it has a value; initialise it",
                               variable->name);
    }
  return NULL;
}
