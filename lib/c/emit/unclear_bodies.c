/* The other rules for contraction read products and sums off the text. GCC finds more: it makes
 * x + x a product, sees through calls, puts a branch around sqrt, and closes a running sum through
 * memory. So a loop body in which a product may reach a sum must be plain arithmetic on values that
 * no other iteration of it wrote. */
#include "c/emit/products.h"

#include "region/relations.h"

typedef struct {
  bool adds_product;
  bool calls; /* a function that does more than pick an element */
  bool adds_doubled;
} contents;

static bool is_reference(const fp_statement *statement, const fp_syntax *node)
{
  for (size_t i = 0; i < statement->references.count; i++)
    if (statement->references.items[i]->origin == node)
      return true;
  return false;
}

/* Does a later statement of its loop body read what it writes? */
static bool feeds_body(const fp_region *region, const fp_statement *statement)
{
  for (size_t i = 0; i < fp_reference_count(statement); i++) {
    const fp_reference *write = fp_reference_at(statement, i);
    fp_reference_list all = fp_references_like(region, write);
    for (size_t r = write->index + 1; write->kind == FP_WRITE && r < all.count; r++)
      if (all.items[r]->kind == FP_READ && all.items[r]->array == write->array &&
          all.items[r]->statement->parent == statement->parent)
        return true;
  }
  return false;
}

/* "may_be_added" says that the value of the node may reach a sum. */
static void survey(fp_printer *p, const fp_statement *statement, const fp_syntax *node,
                   bool may_be_added, contents *found)
{
  if (is_reference(statement, node))
    return;
  bool is_call = node->kind == CXCursor_CallExpr;
  const fp_syntax *body = fp_callee_body(node);
  /* As in fma, or a helper. */
  may_be_added |= body ? fp_any_node(body, fp_is_floating_sum)
                       : is_call && node->symbol && node->children.count > 2;
  found->calls |= is_call && (!body || node->symbol->flops || fp_any_node(body, fp_may_branch));
  found->adds_product |=
      may_be_added && (body ? fp_any_node(body, fp_is_multiplication) : fp_is_multiplication(node));
  found->adds_doubled |=
      may_be_added && fp_is_floating_sum(node) && node->kind == CXCursor_BinaryOperator &&
      fp_may_be_same_value(p, statement, node->children.items[0], node->children.items[1]);
  for (size_t i = 0; i < node->children.count; i++)
    survey(p, statement, node->children.items[i], may_be_added || fp_is_floating_sum(node), found);
}

/* Does one instance read what another wrote under other subscripts? */
static bool reads_other_instance(const fp_reference *read, const fp_reference *write)
{
  if (fp_is_same_access(read, write))
    return false;
  /* { [i] -> [i'] }: i' reads what i writes */
  isl_map *flow = isl_map_apply_range(
      isl_map_reset_tuple_id(isl_map_copy(write->access), isl_dim_in),
      isl_map_reverse(isl_map_reset_tuple_id(isl_map_copy(read->access), isl_dim_in)));
  bool reads = isl_map_is_identity(flow) != isl_bool_true;
  isl_map_free(flow);
  return reads;
}

static bool has_recurrence(const fp_region *region, const fp_loop *loop)
{
  const fp_reference_list *all = &region->references;
  for (size_t w = 0; w < all->count; w++) {
    const fp_reference *write = all->items[w];
    if (write->kind != FP_WRITE || write->statement->parent != loop || !write->array->is_floating)
      continue;
    for (size_t r = 0; r < all->count; r++)
      if (all->items[r]->kind == FP_READ && all->items[r]->array == write->array &&
          all->items[r]->statement->parent == loop && reads_other_instance(all->items[r], write))
        return true;
  }
  return false;
}

bool fp_has_unclear_body(fp_printer *p)
{
  const fp_region *region = p->region;
  for (size_t l = 0; l < region->loops.count; l++) {
    const fp_loop *loop = region->loops.items[l];
    contents found = {0};
    for (size_t s = 0; s < region->statements.count; s++) {
      const fp_statement *statement = region->statements.items[s];
      if (statement->parent == loop)
        survey(p, statement, statement->origin, feeds_body(region, statement), &found);
    }
    if (found.adds_doubled || (found.adds_product && (found.calls || has_recurrence(region, loop))))
      return true;
  }
  return false;
}
