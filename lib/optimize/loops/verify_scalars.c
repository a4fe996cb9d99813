#include "optimize/loops/verify_scalars.h"

#include "optimize/loops/flow.h"
#include "optimize/loops/verify_arrays.h"
#include "region/relations.h"

static bool is_subset(isl_union_set *part, isl_union_set *whole)
{
  bool is_within = isl_union_set_is_subset(part, whole) == isl_bool_true;
  isl_union_set_free(part);
  isl_union_set_free(whole);
  return is_within;
}

/* Whether the final value of "buffer" is its element that the last write of all went to. */
static bool ends_right(const fp_region *region, const fp_plan *plan, const fp_buffer *buffer,
                       isl_union_map *slots)
{
  isl_union_set *wanted =
      isl_union_set_apply(fp_scalar_last_write(region, buffer->like), isl_union_map_copy(slots));
  for (size_t i = 0; !buffer->rank && i < plan->conditions.count; i++)
    wanted = isl_union_set_intersect_params(wanted, isl_set_copy(plan->conditions.items[i]));
  isl_union_set *got = isl_union_set_empty(fp_region_parameter_space(region));
  for (size_t i = 0; i < plan->final_values.count; i++)
    if (plan->final_values.items[i].buffer == buffer &&
        plan->final_values.items[i].scalar == buffer->like)
      got = isl_union_set_add_set(got, isl_set_copy(plan->final_values.items[i].element));
  bool is_right = isl_union_set_is_equal(got, wanted) == isl_bool_true;
  isl_union_set_free(got);
  isl_union_set_free(wanted);
  return is_right;
}

/* Whether each value that "slots" (kept) takes in or gives out is read where it was written. */
static bool flows_within_slots(const fp_region *region, const fp_array *scalar,
                               isl_union_map *slots, isl_union_set *readers)
{
  isl_union_map *flow = isl_union_map_intersect_domain(
      fp_scalar_flow(region, scalar), isl_union_map_domain(isl_union_map_copy(slots)));
  isl_union_map *sharing = isl_union_map_apply_range(
      isl_union_map_copy(slots), isl_union_map_reverse(isl_union_map_copy(slots)));
  bool stays = isl_union_map_is_subset(flow, sharing) == isl_bool_true;
  isl_union_map_free(sharing);
  return is_subset(readers, isl_union_map_range(flow)) && stays;
}

/* A buffer of rank 0 is checked as if its part were all the region, so it must not get the last
 * write. */
static bool keeps_values(const fp_region *region, const fp_plan *plan, const fp_buffer *buffer)
{
  const fp_array *scalar = buffer->like;
  isl_union_map *slots = isl_union_map_empty(fp_region_parameter_space(region));
  isl_union_map *all = isl_union_map_copy(slots);
  isl_union_set *readers = isl_union_set_empty(fp_region_parameter_space(region));
  bool is_right = true;
  for (size_t i = 0; i < region->scalar_references.count; i++) {
    const fp_reference *reference = region->scalar_references.items[i];
    const fp_redirection *expansion = fp_expanding_redirection(plan, reference);
    bool is_here = expansion && expansion->buffer == buffer;
    if (reference->array != scalar) {
      is_right &= !is_here;
      continue;
    }
    is_right &= buffer->rank || reference->kind == FP_READ || !reference->is_conditional;
    isl_map *elements = fp_planned_elements(plan, reference);
    if (is_here) {
      is_right &= fp_stays_in_buffer(buffer, isl_map_range(isl_map_copy(elements)));
      slots = isl_union_map_add_map(slots, isl_map_copy(elements));
    }
    if (is_here && fp_needs_value(reference))
      readers = isl_union_set_add_set(readers, isl_set_copy(reference->statement->domain));
    all = isl_union_map_add_map(all, elements);
  }
  /* An instance has one place for the scalar, so it does not matter in which order it uses it. */
  is_right &= isl_union_map_is_single_valued(all) == isl_bool_true;
  is_right &= flows_within_slots(region, scalar, slots, readers);
  is_right = is_right &&
             ((scalar->is_temporary && buffer->rank) || ends_right(region, plan, buffer, slots));
  isl_union_map_free(slots);
  isl_union_map_free(all);
  return is_right;
}

bool fp_expansions_keep_values(const fp_region *region, const fp_region *part, const fp_plan *plan)
{
  for (size_t i = 0; i < plan->buffers.count; i++) {
    const fp_buffer *buffer = plan->buffers.items[i];
    if (buffer->is_expansion && fp_is_used_in(part, plan, buffer) &&
        !(buffer->like->rank ? fp_private_array_keeps_values(region, part, plan, buffer)
                             : keeps_values(buffer->rank ? region : part, plan, buffer)))
      return false;
  }
  return true;
}
