/* The checks before new loops read the nest's pointers and sizes. A local one may have no value
 * yet, if the nest uses it only sometimes. So it must be definitely assigned, or definitely used.
 */
#include "c/source/written.h"

#include "c/source/flow.h"
#include "c/source/preprocessor.h"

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

/* Definite assignment. Each flag says that the variable has a value on every path to some place,
 * which is also true of a place that no path reaches. */
typedef struct {
  const fp_symbol *variable;
  const fp_region_origin *origin;
  const fp_preprocessed *text;
  bool at_nest, at_gotos, at_switch, at_breaks, at_continues;
} assignment;

static bool is_set_after(assignment *a, const fp_syntax *node, bool is_set);

static const fp_branch *branch_of(const assignment *a, const fp_syntax *node)
{
  return fp_context_of(a->text->main, fp_main_token(a->text, fp_offset_of(node))).branch;
}

/* Could a build that has the nest lack it? */
static bool is_optional(const assignment *a, const fp_syntax *node)
{
  return !fp_lies_in(branch_of(a, a->origin->first), branch_of(a, node));
}

/* Whoever gets its address is trusted to set it. */
static bool assigns(const assignment *a, const fp_syntax *node)
{
  bool writes = node->binary == CXBinaryOperator_Assign || node->unary == CXUnaryOperator_AddrOf;
  for (const fp_symbol *whole = a->variable; whole; whole = whole->owner)
    if (writes ? names(node->children.items[0], whole) && !fp_has_unparsed_flow(a->origin->function)
               : node->kind == CXCursor_VarDecl && node->symbol == whole && whole->definition &&
                     !is_optional(a, whole->definition))
      return true;
  return false;
}

static bool is_set_after_children(assignment *a, const fp_syntax *node, bool is_set)
{
  size_t count = node->children.count;
  /* The first part of a shortened header may be its step. */
  size_t certain =
      node->kind == CXCursor_ForStmt && count > 1 && count < 4 ? 0 : certain_children(node);
  for (size_t i = 0; i < certain; i++)
    is_set = is_set_after(a, node->children.items[i], is_set);
  if (node->kind == CXCursor_SwitchStmt)
    a->at_switch = is_set;
  bool at_end = is_set || (node->kind == CXCursor_IfStmt && count == 3);
  for (size_t i = certain; i < count; i++)
    at_end &= is_set_after(a, node->children.items[i], is_set);
  return at_end;
}

static bool is_set_after_loop_or_switch(assignment *a, const fp_syntax *node, bool is_set)
{
  assignment outer = *a;
  a->at_breaks = a->at_continues = true;
  is_set = is_set_after_children(a, node, is_set) && a->at_breaks && a->at_continues;
  a->at_continues = outer.at_continues && (node->kind != CXCursor_SwitchStmt || a->at_continues);
  a->at_breaks = outer.at_breaks;
  a->at_switch = outer.at_switch;
  return is_set;
}

static bool is_set_after_running(assignment *a, const fp_syntax *node, bool is_set)
{
  if (node->first == a->origin->first->first)
    a->at_nest &= is_set;
  switch (node->kind) {
  case CXCursor_GotoStmt:
  case CXCursor_IndirectGotoStmt:
    a->at_gotos &= is_set;
    return true;
  case CXCursor_BreakStmt:
    a->at_breaks &= is_set;
    return true;
  case CXCursor_ContinueStmt:
    a->at_continues &= is_set;
    return true;
  case CXCursor_ReturnStmt:
    is_set_after_children(a, node, is_set);
    return true;
  case CXCursor_GCCAsmStmt: /* it may be "asm goto" */
    a->at_gotos &= is_set;
    return is_set;
  case CXCursor_LabelStmt:
  case CXCursor_CaseStmt:
  case CXCursor_DefaultStmt:
    is_set &= node->kind == CXCursor_LabelStmt ? a->at_gotos : a->at_switch;
    return node->children.count
               ? is_set_after(a, node->children.items[node->children.count - 1], is_set)
               : is_set;
  case CXCursor_ForStmt:
  case CXCursor_WhileStmt:
  case CXCursor_DoStmt:
  case CXCursor_SwitchStmt:
    return is_set_after_loop_or_switch(a, node, is_set);
  default:
    return is_set_after_children(a, node, is_set) || assigns(a, node);
  }
}

static bool is_set_after(assignment *a, const fp_syntax *node, bool is_set)
{
  return is_set_after_running(a, node, is_set) && (is_set || !is_optional(a, node));
}

/* Any "goto" is taken to reach any label. The second pass is for those that jump backwards. */
static bool is_assigned_before(const fp_written_nest *nest, const fp_symbol *variable)
{
  const fp_region_origin *origin = nest->origin;
  const fp_preprocessed *text = fp_preprocessed_read(nest->listing->file);
  if (!text)
    return false;
  assignment a = {variable, origin, text, true, true, true, true, true};
  is_set_after(&a, origin->function->definition, false);
  if (!a.at_gotos)
    is_set_after(&a, origin->function->definition, false);
  return a.at_nest;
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

static bool may_be_unset(const fp_written_nest *nest, const fp_symbol *variable)
{
  const fp_region_origin *origin = nest->origin;
  const fp_symbol *whole = variable;
  while (whole->owner)
    whole = whole->owner;
  if (variable->kind != FP_VARIABLE || variable->is_derived || variable->is_static ||
      whole->function || fp_is_written(variable, origin->first->first, origin->first->last))
    return false;
  return !is_assigned_before(nest, variable) && !is_always_used(origin->first, variable);
}

bool fp_names_unset_scalar(const fp_written_nest *nest)
{
  for (size_t i = 0; i < nest->variables.count; i++) {
    const fp_symbol *variable = nest->variables.items[i];
    if (variable->type.kind != FP_TYPE_ARRAY && !fp_is_declared_in(variable, nest->origin->first) &&
        may_be_unset(nest, variable))
      return true;
  }
  return false;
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
      if (is_checked && may_be_unset(nest, variable))
        return fp_arena_printf(&nest->listing->file->arena,
                               "its checks could read '%s' before it has a value; initialise it",
                               variable->name);
    }
  return NULL;
}
