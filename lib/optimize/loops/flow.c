#include "optimize/loops/flow.h"

#include "region/relations.h"

#include <isl/flow.h>

static isl_union_map *accesses(const fp_region *region, const fp_loop *nest, const fp_array *array,
                               fp_access_kind kind)
{
  const fp_reference_list references = array->rank ? region->references : region->scalar_references;
  isl_union_map *all = isl_union_map_empty(fp_region_parameter_space(region));
  for (size_t i = 0; i < references.count; i++) {
    const fp_reference *reference = references.items[i];
    bool is_wanted =
        kind == FP_READ && !array->rank ? fp_needs_value(reference) : reference->kind == kind;
    if (reference->array == array && is_wanted && fp_loop_contains(nest, reference->statement))
      all = isl_union_map_add_map(all, fp_reference_elements(reference));
  }
  return all;
}

static isl_union_flow *flow_in(const fp_region *region, const fp_loop *nest, const fp_array *array)
{
  isl_union_access_info *info =
      isl_union_access_info_from_sink(accesses(region, nest, array, FP_READ));
  info = isl_union_access_info_set_must_source(info, accesses(region, nest, array, FP_WRITE));
  info = isl_union_access_info_set_schedule(info, fp_users_schedule(region, array));
  return isl_union_access_info_compute_flow(info);
}

isl_union_map *fp_scalar_flow(const fp_region *region, const fp_array *scalar)
{
  isl_union_flow *flow = flow_in(region, NULL, scalar);
  isl_union_map *pairs = isl_union_flow_get_must_dependence(flow);
  isl_union_flow_free(flow);
  return pairs;
}

isl_union_set *fp_scalar_last_write(const fp_region *region, const fp_array *scalar)
{
  isl_schedule *source = fp_users_schedule(region, scalar);
  isl_union_map *times = isl_union_map_intersect_domain(
      isl_schedule_get_map(source), isl_union_map_domain(accesses(region, NULL, scalar, FP_WRITE)));
  isl_schedule_free(source);
  isl_union_set *last = isl_union_set_lexmax(isl_union_map_range(isl_union_map_copy(times)));
  return isl_union_map_domain(isl_union_map_intersect_range(times, last));
}

isl_union_map *fp_array_flow(const fp_region *region, const fp_loop *nest, const fp_array *array,
                             bool *is_closed)
{
  isl_union_flow *flow = flow_in(region, nest, array);
  isl_union_map *unserved = isl_union_flow_get_may_no_source(flow);
  *is_closed = isl_union_map_is_empty(unserved) == isl_bool_true;
  isl_union_map_free(unserved);
  isl_union_map *values = isl_union_flow_get_full_must_dependence(flow);
  isl_union_flow_free(flow);
  return isl_union_map_uncurry(values);
}

isl_union_map *fp_array_last_writes(const fp_region *region, const fp_loop *nest,
                                    const fp_array *array)
{
  isl_union_map *writes = accesses(region, nest, array, FP_WRITE);
  isl_schedule *source = fp_users_schedule(region, array);
  isl_union_map *times = isl_union_map_intersect_domain(
      isl_schedule_get_map(source), isl_union_map_domain(isl_union_map_copy(writes)));
  isl_schedule_free(source);
  /* { Array[e] -> [time] } */
  isl_union_map *last =
      isl_union_map_lexmax(isl_union_map_apply_domain(isl_union_map_copy(times), writes));
  return isl_union_map_apply_range(times, isl_union_map_reverse(last));
}
