#include "optimize/loops/verify_shrunk.h"

#include "optimize/loops/verify_arrays.h"
#include "region/relations.h"

#include <isl/space.h>
#include <isl/union_set.h>

/* { [slot -> epoch] -> [slot -> a later epoch] } on "space" (taken). */
static isl_map *later_in_slot(isl_space *space)
{
  space = isl_space_unwrap(space);
  isl_map *same = isl_map_identity(isl_space_map_from_set(isl_space_domain(isl_space_copy(space))));
  return isl_map_product(same, isl_map_lex_lt(isl_space_range(space)));
}

/* Whether the source writes each slot too. Any other may not exist, or may be another thread's. */
static bool has_own_slots(const fp_region *region, const fp_plan *plan, const fp_buffer *buffer)
{
  isl_union_set *written = isl_union_set_empty(fp_region_parameter_space(region));
  isl_union_set *slots = isl_union_set_copy(written);
  for (size_t i = 0; i < region->references.count; i++) {
    const fp_reference *reference = region->references.items[i];
    if (reference->array != buffer->like || reference->kind != FP_WRITE)
      continue;
    written = isl_union_set_add_set(written, isl_map_range(fp_reference_elements(reference)));
    slots = isl_union_set_add_set(slots, isl_map_range(fp_planned_elements(plan, reference)));
  }
  bool is_own = isl_union_set_is_subset(slots, written) == isl_bool_true;
  isl_union_set_free(written);
  isl_union_set_free(slots);
  return is_own;
}

isl_union_map *fp_slot_successions(const fp_region *region, const fp_region *part,
                                   const fp_plan *plan, const fp_buffer *buffer)
{
  /* { [S[i] -> Array[e]] -> [Buffer[slot] -> [epoch]] } */
  isl_union_map *places = isl_union_map_empty(fp_region_parameter_space(region));
  isl_map *later = NULL;
  bool is_right = buffer->like->is_non_escaping;
  for (size_t i = 0; is_right && i < region->references.count; i++) {
    const fp_reference *reference = region->references.items[i];
    if (reference->array != buffer->like)
      continue;
    const fp_redirection *own = fp_redirection_of(plan, reference);
    is_right = own && own->buffer == buffer && own->epoch &&
               fp_part_contains(part, reference->statement) &&
               (reference->kind == FP_READ || !reference->is_conditional);
    if (!is_right)
      break;
    isl_map *elements = fp_reference_elements(reference);
    isl_map *place = isl_map_range_product(isl_map_copy(own->access), isl_map_copy(own->epoch));
    later = later ? later : later_in_slot(isl_space_range(isl_map_get_space(place)));
    places =
        isl_union_map_add_map(places, isl_map_apply_range(isl_map_domain_map(elements), place));
  }
  is_right = is_right && (!buffer->is_in_place || has_own_slots(region, plan, buffer));
  if (!is_right || !fp_places_keep_values(part, buffer->like, places))
    places = isl_union_map_free(places);
  places = isl_union_map_domain_factor_domain(places);
  isl_union_map *users = isl_union_map_reverse(isl_union_map_copy(places));
  return isl_union_map_apply_range(isl_union_map_apply_range(places, isl_union_map_from_map(later)),
                                   users);
}
