#include "region/private.h"

/* { [i] }: the iterations of its body in which the reference happens. */
static isl_set *iterations_of(const fp_reference *reference)
{
  return isl_set_reset_tuple_id(isl_set_intersect(isl_map_domain(isl_map_copy(reference->access)),
                                                  isl_set_copy(reference->statement->domain)));
}

/* Whether "use" can only meet a value that its own iteration has set, and no loop beside it has
 * another use. */
static bool stays_in_iteration(const fp_region *region, const fp_reference *use)
{
  const fp_loop *body = use->statement->parent;
  bool is_fresh = use->array->scope == body || (use->kind == FP_WRITE && !use->is_conditional);
  isl_set *unset = iterations_of(use);
  for (size_t i = 0; unset && i < region->scalar_references.count; i++) {
    const fp_reference *other = region->scalar_references.items[i];
    if (other->array != use->array || !fp_loop_contains(body, other->statement))
      continue;
    if (other->statement->parent != body)
      unset = isl_set_free(unset);
    else if (!is_fresh && i < use->index && other->kind == FP_WRITE && !other->is_conditional)
      unset = isl_set_subtract(unset, iterations_of(other));
  }
  bool stays = body && unset && (is_fresh || isl_set_is_empty(unset) == isl_bool_true);
  isl_set_free(unset);
  return stays;
}

static bool is_private_scalar(const fp_region *region, const fp_array *scalar)
{
  bool is_private = scalar->is_temporary;
  for (size_t i = 0; is_private && i < region->scalar_references.count; i++)
    if (region->scalar_references.items[i]->array == scalar)
      is_private = stays_in_iteration(region, region->scalar_references.items[i]);
  return is_private;
}

void fp_find_private_scalars(const fp_region *region)
{
  for (size_t i = 0; i < region->scalars.count; i++)
    region->scalars.items[i]->is_private = is_private_scalar(region, region->scalars.items[i]);
}

bool fp_are_private_uses(const fp_reference *a, const fp_reference *b)
{
  return a->array == b->array && !a->array->rank && a->array->is_private &&
         a->statement->parent == b->statement->parent;
}

isl_map *fp_in_same_iteration(isl_map *pairs)
{
  for (isl_size d = isl_map_dim(pairs, isl_dim_in); d-- > 0;)
    pairs = isl_map_equate(pairs, isl_dim_in, d, isl_dim_out, d);
  return pairs;
}
