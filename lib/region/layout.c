#include "region/layout.h"

#include "region/relations.h"
#include "support/number.h"

#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/val.h>

/* Far beyond any memory, and small enough that sums of addresses cannot overflow. */
static const int64_t max_address = INT64_C(1) << 56;

/* Set the strides, and "end" to the declared size. */
static bool measure_declaration(const fp_array *array, fp_placement *place)
{
  int64_t bytes = array->element_bytes;
  for (unsigned d = array->rank; d-- > 0;) {
    int64_t extent = 0;
    place->strides[d] = bytes;
    if (array->extents[d] &&
        !fp_take_integer(isl_pw_aff_max_val(isl_pw_aff_copy(array->extents[d])), max_address,
                         &extent))
      return false;
    if (__builtin_mul_overflow(bytes, extent < 0 ? 0 : extent, &bytes) || bytes >= max_address)
      return false;
  }
  place->end = bytes;
  return true;
}

/* Widen [begin, end) to the offsets that "reference" touches. */
static bool cover_reference(const fp_reference *reference, fp_placement *place)
{
  isl_set *elements = isl_map_range(fp_reference_elements(reference));
  isl_aff *offset = isl_aff_zero_on_domain(isl_local_space_from_space(isl_set_get_space(elements)));
  for (unsigned d = 0; offset && d < reference->array->rank; d++)
    offset = isl_aff_set_coefficient_val(
        offset, isl_dim_in, (int)d,
        isl_val_int_from_si(isl_aff_get_ctx(offset), place->strides[d]));
  int64_t low;
  int64_t high;
  bool fits = isl_set_is_empty(elements) == isl_bool_true;
  if (!fits && fp_take_integer(isl_set_min_val(elements, offset), max_address, &low) &&
      fp_take_integer(isl_set_max_val(elements, offset), max_address, &high)) {
    high += reference->array->element_bytes;
    place->begin = low < place->begin ? low : place->begin;
    place->end = high > place->end ? high : place->end;
    fits = true;
  }
  isl_aff_free(offset);
  isl_set_free(elements);
  return fits;
}

int64_t fp_place_after(fp_placement *place, int64_t next, int64_t align)
{
  int64_t base = (next + place->base - place->begin + align - 1) / align * align;
  place->begin += base - place->base;
  place->end += base - place->base;
  place->base = base;
  return place->end;
}

fp_placement *fp_region_layout(const fp_region *region, int64_t align, fp_arena *arena,
                               fp_error *error)
{
  fp_placement *places = FP_NEW_ARRAY(arena, fp_placement, region->arrays.count);
  if (!places) {
    fp_fail_memory(error);
    return NULL;
  }
  int64_t next = 0;
  for (size_t a = 0; a < region->arrays.count; a++) {
    const fp_array *array = region->arrays.items[a];
    fp_placement *place = &places[a];
    bool fits = measure_declaration(array, place);
    for (size_t r = 0; fits && r < region->references.count; r++)
      if (region->references.items[r]->array == array)
        fits = cover_reference(region->references.items[r], place);
    next = fp_place_after(place, next, align);
    if (!fits || next >= max_address) {
      fp_fail(error, FP_BAD_INPUT, "%s:%u:%u: at these sizes '%s' ends beyond 2^56 bytes",
              region->file, region->position.line, region->position.column, array->name);
      return NULL;
    }
  }
  return places;
}
