/* Loops that Clang must not vectorise.
 *
 * LLVM 22 moves a masked load down to the select that takes its value, even past a store to the
 * same elements. New loops can be vectorised where the original could not, and C cannot pin a load
 * as the plugin does. So a loop with branches stays scalar if it may overwrite what it has loaded
 * before it uses the value. Unconditional loads count too: LLVM may sink them into a branch. */
#include "c/emit/products.h"
#include "region/private.h"
#include "region/relations.h"

/* Does the tree have a condition directly around statements? "is_guarded": one is around it. */
static bool has_guard(__isl_take isl_ast_node *node, bool is_guarded)
{
  bool has = false;
  switch (isl_ast_node_get_type(node)) {
  case isl_ast_node_for:
    has = has_guard(isl_ast_node_for_get_body(node), false);
    break;
  case isl_ast_node_mark:
    has = has_guard(isl_ast_node_mark_get_node(node), is_guarded);
    break;
  case isl_ast_node_if:
    has = has_guard(isl_ast_node_if_get_then_node(node), true) ||
          (isl_ast_node_if_has_else_node(node) == isl_bool_true &&
           has_guard(isl_ast_node_if_get_else_node(node), true));
    break;
  case isl_ast_node_block: {
    isl_ast_node_list *children = isl_ast_node_block_get_children(node);
    for (int i = 0; !has && i < isl_ast_node_list_size(children); i++)
      has = has_guard(isl_ast_node_list_get_at(children, i), is_guarded);
    isl_ast_node_list_free(children);
    break;
  }
  default:
    has = is_guarded;
  }
  isl_ast_node_free(node);
  return has;
}

/* Vector code keeps the order of the leaves, but for those in a loop or around an "else". */
static isl_bool check_order(isl_ast_node *node, void *user)
{
  enum isl_ast_node_type type = isl_ast_node_get_type(node);
  if (type == isl_ast_node_for ||
      (type == isl_ast_node_if && isl_ast_node_if_has_else_node(node) != isl_bool_false))
    *(bool *)user = false;
  return isl_bool_ok(*(bool *)user);
}

static bool is_in_memory(const fp_printer *p, const fp_reference *reference)
{
  const fp_redirection *redirection = fp_redirection_of(p->plan, reference);
  return redirection ? redirection->buffer->rank || redirection->buffer->is_in_place
                     : reference->array->rank;
}

/* Does the write wait for the value that is read, as its own or as its condition? */
static bool waits_for(const fp_syntax *node, const fp_syntax *write, const fp_syntax *read)
{
  if (!fp_syntax_contains(node, write) || !fp_syntax_contains(node, read))
    return false;
  if (node->kind == CXCursor_IfStmt && fp_syntax_contains(node->children.items[0], read))
    return !fp_any_node(node->children.items[0], fp_is_store);
  bool is_plain = fp_is_store(node);
  for (size_t i = 0; i < node->children.count; i++) {
    if (waits_for(node->children.items[i], write, read))
      return true;
    is_plain = is_plain && !fp_any_node(node->children.items[i], fp_is_store);
  }
  return is_plain;
}

static bool is_one_iteration(const fp_instance *a, const fp_instance *b)
{
  bool is_same = a->statement->parent == b->statement->parent;
  for (int d = 1; is_same && d <= (int)a->statement->depth; d++) {
    isl_ast_expr *left = isl_ast_expr_op_get_arg(a->call, d),
                 *right = isl_ast_expr_op_get_arg(b->call, d);
    is_same = isl_ast_expr_is_equal(left, right) == isl_bool_true;
    isl_ast_expr_free(left);
    isl_ast_expr_free(right);
  }
  return is_same;
}

static bool may_meet_in_iteration(const fp_printer *p, const fp_reference *write,
                                  const fp_reference *read)
{
  if (fp_redirection_of(p->plan, write) || fp_redirection_of(p->plan, read))
    return true;
  isl_map *pairs = fp_in_same_iteration(isl_map_apply_range(
      fp_reference_elements(write), isl_map_reverse(fp_reference_elements(read))));
  bool never = isl_map_is_empty(pairs) == isl_bool_true;
  isl_map_free(pairs);
  return !never;
}

/* "is_alone": no other iteration of the source can write what is read. */
static bool may_overtake(const fp_printer *p, const fp_statement *writer, const fp_reference *read,
                         bool is_alone)
{
  for (size_t r = 0; writer && r < fp_reference_count(writer); r++) {
    const fp_reference *write = fp_reference_at(writer, r);
    if (write->kind == FP_WRITE && write->array == read->array &&
        !waits_for(writer->origin, write->origin, read->origin) &&
        (!is_alone || may_meet_in_iteration(p, write, read)))
      return true;
  }
  return false;
}

static bool has_branch(fp_instance_list leaves)
{
  for (size_t i = 0; i < leaves.count; i++)
    if (leaves.items[i]->statement && fp_any_node(leaves.items[i]->statement->origin, fp_is_branch))
      return true;
  return false;
}

/* An outer loop counts as well, since those in it may be unrolled. */
bool fp_may_misplace_load(fp_printer *p, __isl_keep isl_ast_node *body, bool is_parallel)
{
  fp_instance_list leaves = fp_instances_in(p, body, NULL);
  if (!has_branch(leaves) && !has_guard(isl_ast_node_copy(body), false))
    return false;
  bool is_ordered = true;
  isl_ast_node_foreach_descendant_top_down(body, check_order, &is_ordered);
  for (size_t i = 0; i < leaves.count; i++) {
    const fp_statement *reader = leaves.items[i]->statement;
    for (size_t r = 0; reader && r < fp_reference_count(reader); r++) {
      const fp_reference *read = fp_reference_at(reader, r);
      if (read->kind != FP_READ || !is_in_memory(p, read))
        continue;
      for (size_t w = is_ordered ? i : 0; w < leaves.count; w++) {
        const fp_instance *writer = leaves.items[w];
        bool is_alone = is_parallel && is_ordered && writer->statement &&
                        is_one_iteration(writer, leaves.items[i]);
        if (may_overtake(p, writer->statement, read, is_alone))
          return true;
      }
    }
  }
  return false;
}
