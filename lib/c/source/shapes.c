/* Dimensions that no declaration gives: rows behind pointers, and the fields of structures. */
#include "c/source/reasons.h"

/* { [subscript] } */
static isl_set *subscripts_of(const fp_source_array *array, unsigned d)
{
  isl_set *all = NULL;
  for (size_t i = 0; i < array->accesses.count; i++) {
    const fp_pending *access = &array->accesses.items[i];
    isl_set *own = isl_set_apply(isl_set_copy(access->where),
                                 isl_map_from_pw_aff(isl_pw_aff_copy(access->subscripts[d])));
    own = isl_set_remove_divs(own);
    all = i ? isl_set_coalesce(isl_set_union(all, own)) : own;
  }
  return all;
}

/* The length does not matter at sizes where nothing is touched, so it is made as plain as can be.
 */
static isl_pw_aff *length_for(fp_builder *b, isl_set *take)
{
  isl_pw_aff *length = isl_pw_aff_add_constant_val(isl_set_dim_max(take, 0), isl_val_one(b->isl));
  length = isl_pw_aff_coalesce(length);
  length = isl_pw_aff_gist(length, isl_pw_aff_domain(isl_pw_aff_copy(length)));
  isl_set *idle = isl_set_complement(isl_pw_aff_domain(isl_pw_aff_copy(length)));
  return isl_pw_aff_union_add(length, isl_pw_aff_val_on_domain(idle, isl_val_one(b->isl)));
}

bool fp_measure_rows(fp_builder *b, fp_source_array *array)
{
  for (unsigned d = 1; d < array->array->rank; d++) {
    if (!(array->pointer_rows >> d & 1))
      continue;
    array->array->extents[d] = length_for(b, subscripts_of(array, d));
    if (!array->array->extents[d])
      return false;
    fp_note(b,
            fp_arena_printf(&b->arena,
                            "The rows of %s are assumed to lie one after another, each as long as "
                            "the loops need. Loading the row pointers is not counted.",
                            array->symbol->name));
  }
  return true;
}

static unsigned widest_field(const fp_source_array *array)
{
  unsigned bytes = 1;
  for (size_t i = 0; i < array->accesses.count; i++)
    if (array->accesses.items[i].type.bytes > bytes)
      bytes = array->accesses.items[i].type.bytes;
  return bytes;
}

/* An array has one element size, so a structure is cut into slots that hold the widest field in
 * use. A narrower field stands for its slot, which lies in the same cache line. */
bool fp_add_field_dimension(fp_builder *b, fp_source_array *array)
{
  fp_array *shape = array->array;
  if (array->element.kind != CXType_Record)
    return true;
  if (shape->rank == FP_MAX_RANK)
    return fp_refuse_past_limit(b, "dimensions in an array", FP_MAX_RANK);
  int64_t bytes = clang_Type_getSizeOf(array->element);
  unsigned slot = shape->element_bytes = widest_field(array);
  unsigned d = shape->rank++;
  shape->extents[d] = isl_pw_aff_val_on_domain(isl_set_universe(isl_space_params_alloc(b->isl, 0)),
                                               isl_val_int_from_si(b->isl, bytes / slot));
  shape->is_floating = true;
  for (size_t i = 0; i < array->accesses.count; i++) {
    fp_pending *access = &array->accesses.items[i];
    fp_type field = access->type;
    if (bytes % slot || slot % field.bytes || fp_content(access->offset) % field.bytes)
      return fp_refuse_packed(b, access->node);
    shape->is_floating &= field.kind == FP_TYPE_FLOATING;
    access->subscripts[d] =
        fp_keep(b, isl_pw_aff_floor(isl_pw_aff_scale_down_val(isl_pw_aff_copy(access->offset),
                                                              isl_val_int_from_ui(b->isl, slot))));
    if (!fp_assume(b, fp_sizes_in_row(b, access, access->subscripts[d], shape->extents[d]), NULL))
      return fp_refuse_row_overrun(b, access->node);
    if (field.bytes < slot)
      fp_note(b,
              fp_arena_printf(&b->arena,
                              "In sizes in bytes, each field of %s counts as the %u bytes around "
                              "it. Misses are not affected.",
                              array->symbol->name, slot));
  }
  return true;
}
