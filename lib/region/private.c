#include "region/private.h"

/* Whether "write" has set the scalar whenever "use", in the same body, runs. */
static bool precedes(const fp_reference *write, const fp_reference *use)
{
  if (write->kind != FP_WRITE || write->is_conditional)
    return false;
  isl_set *set = isl_set_intersect(isl_map_domain(isl_map_copy(write->access)),
                                   isl_set_copy(write->statement->domain));
  isl_set *used = isl_set_reset_tuple_id(isl_set_copy(use->statement->domain));
  set = isl_set_reset_tuple_id(set);
  bool covers = isl_set_is_subset(used, set) == isl_bool_true;
  isl_set_free(set);
  isl_set_free(used);
  return covers;
}

/* Return the body's first reference to the scalar; or NULL if a loop inside it has one. */
static const fp_reference *first_in_body(const fp_region *region, const fp_reference *use)
{
  const fp_loop *body = use->statement->parent;
  const fp_reference *first = NULL;
  for (size_t i = 0; i < region->scalar_references.count; i++) {
    const fp_reference *other = region->scalar_references.items[i];
    if (other->array != use->array || !fp_loop_contains(body, other->statement))
      continue;
    if (other->statement->parent != body)
      return NULL;
    first = first ? first : other;
  }
  return first;
}

static bool is_private_scalar(const fp_region *region, const fp_array *scalar)
{
  bool is_private = scalar->is_temporary;
  for (size_t i = 0; is_private && i < region->scalar_references.count; i++) {
    const fp_reference *use = region->scalar_references.items[i];
    if (use->array != scalar)
      continue;
    const fp_reference *first = use->statement->parent ? first_in_body(region, use) : NULL;
    is_private = first && (scalar->scope == use->statement->parent || precedes(first, use));
  }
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
