#include "optimize/loops/verify_arrays.h"

#include "optimize/loops/flow.h"
#include "region/relations.h"

const fp_redirection *fp_expanding_redirection(const fp_plan *plan, const fp_reference *reference)
{
  const fp_redirection *own = fp_redirection_of(plan, reference);
  return own && own->buffer->is_expansion ? own : NULL;
}

isl_map *fp_planned_elements(const fp_plan *plan, const fp_reference *reference)
{
  const fp_redirection *expansion = fp_expanding_redirection(plan, reference);
  if (!expansion)
    return fp_reference_elements(reference);
  return isl_map_intersect_domain(isl_map_copy(expansion->access),
                                  isl_set_copy(reference->statement->domain));
}

bool fp_stays_in_buffer(const fp_buffer *buffer, isl_set *elements)
{
  isl_set *room = isl_set_universe(isl_set_get_space(elements));
  for (unsigned r = 0; r < buffer->rank; r++)
    room = isl_set_upper_bound_si(isl_set_lower_bound_si(room, isl_dim_set, r, 0), isl_dim_set, r,
                                  (int)buffer->extents[r] - 1);
  bool stays = isl_set_is_subset(elements, room) == isl_bool_true;
  isl_set_free(elements);
  isl_set_free(room);
  return stays;
}

bool fp_is_used_in(const fp_region *part, const fp_plan *plan, const fp_buffer *buffer)
{
  for (size_t i = 0; i < plan->redirections.count; i++) {
    const fp_reference *reference = plan->redirections.items[i].reference;
    if (plan->redirections.items[i].buffer == buffer &&
        fp_part_contains(part, reference->statement))
      return true;
  }
  return false;
}

static bool is_equal(isl_union_map *a, isl_union_map *b)
{
  bool equal = isl_union_map_is_equal(a, b) == isl_bool_true;
  isl_union_map_free(a);
  isl_union_map_free(b);
  return equal;
}

/* Whether "slots" (kept) gives one slot that exists to just the instances of "elements" (kept). */
static bool is_placed(const fp_region *region, const fp_plan *plan, const fp_buffer *buffer,
                      isl_map *elements, isl_map *slots)
{
  isl_set *users = isl_map_domain(isl_map_copy(elements));
  isl_set *placed = isl_map_domain(isl_map_copy(slots));
  bool is_same = isl_set_is_equal(users, placed) == isl_bool_true;
  isl_set_free(users);
  isl_set_free(placed);
  isl_set *used =
      isl_set_intersect_params(isl_map_range(isl_map_copy(slots)), isl_set_copy(region->context));
  for (size_t i = 0; i < plan->conditions.count; i++)
    used = isl_set_intersect_params(used, isl_set_copy(plan->conditions.items[i]));
  return fp_stays_in_buffer(buffer, used) && is_same;
}

/* "places" (kept) is { [S[i] -> Array[e]] -> Buffer[slot] }. As a slot then holds one element only,
 * no write can come between one to that element and a read of it. */
static bool is_unambiguous(isl_union_map *places)
{
  isl_union_map *holders = isl_union_map_domain_factor_range(isl_union_map_copy(places));
  bool is_clear = isl_union_map_is_single_valued(places) == isl_bool_true &&
                  isl_union_map_is_injective(holders) == isl_bool_true;
  isl_union_map_free(holders);
  return is_clear;
}

static bool flows_within_slots(const fp_region *part, const fp_array *array, isl_union_map *places)
{
  bool is_closed = false;
  isl_union_map *flow = fp_array_flow(part, NULL, array, &is_closed);
  /* { [Writer[i] -> Reader[j]] -> [Array[e] -> Array[e]] }, for those that share a slot */
  isl_union_map *sharing = isl_union_map_zip(isl_union_map_apply_range(
      isl_union_map_copy(places), isl_union_map_reverse(isl_union_map_copy(places))));
  sharing = isl_union_map_range_factor_range(sharing);
  bool stays = is_closed && isl_union_map_is_subset(flow, sharing) == isl_bool_true;
  isl_union_map_free(flow);
  isl_union_map_free(sharing);
  return stays;
}

bool fp_places_keep_values(const fp_region *part, const fp_array *array, isl_union_map *places)
{
  return is_unambiguous(places) && flows_within_slots(part, array, places);
}

static bool ends_right(const fp_region *region, const fp_region *part, const fp_plan *plan,
                       const fp_buffer *buffer, isl_union_map *places)
{
  /* { Array[e] -> Buffer[slot] } */
  isl_union_map *wanted = isl_union_map_domain_factor_range(isl_union_map_intersect_domain(
      isl_union_map_copy(places),
      isl_union_map_wrap(fp_array_last_writes(part, NULL, buffer->like))));
  isl_union_map *got = isl_union_map_empty(fp_region_parameter_space(region));
  for (size_t i = 0; i < plan->copies.count; i++) {
    const fp_copy *copy = &plan->copies.items[i];
    if (copy->buffer != buffer || copy->array != buffer->like)
      continue;
    isl_map *elements =
        isl_map_intersect_domain(isl_map_copy(copy->from), isl_set_copy(copy->domain));
    got = isl_union_map_add_map(got, isl_map_apply_domain(isl_map_copy(copy->to), elements));
  }
  return is_equal(got, wanted);
}

bool fp_private_array_keeps_values(const fp_region *region, const fp_region *part,
                                   const fp_plan *plan, const fp_buffer *buffer)
{
  isl_union_map *places = isl_union_map_empty(fp_region_parameter_space(region));
  bool is_right = true;
  for (size_t i = 0; is_right && i < region->references.count; i++) {
    const fp_reference *reference = region->references.items[i];
    bool is_here = reference->array == buffer->like && fp_part_contains(part, reference->statement);
    const fp_redirection *own = fp_redirection_of(plan, reference);
    is_right = is_here == (own && own->buffer == buffer);
    if (!is_here || !is_right)
      continue;
    isl_map *elements = fp_reference_elements(reference);
    isl_map *slots = fp_planned_elements(plan, reference);
    is_right = (reference->kind == FP_READ || !reference->is_conditional) &&
               is_placed(region, plan, buffer, elements, slots);
    places =
        isl_union_map_add_map(places, isl_map_apply_range(isl_map_domain_map(elements), slots));
  }
  is_right = is_right && fp_places_keep_values(part, buffer->like, places) &&
             ends_right(region, part, plan, buffer, places);
  isl_union_map_free(places);
  return is_right;
}
