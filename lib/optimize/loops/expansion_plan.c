#include "optimize/loops/expansion_plan.h"

#include "optimize/loops/expand.h"
#include "optimize/loops/flow.h"
#include "optimize/loops/pack.h"
#include "optimize/loops/privatise.h"

/* "slots" (taken) is { S[i] -> Buffer[e] }. */
static void add_final_value(const fp_region *region, const fp_buffer *buffer, isl_union_map *slots,
                            fp_plan *plan)
{
  isl_union_set *last = isl_union_set_apply(fp_scalar_last_write(region, buffer->like), slots);
  if (isl_union_set_is_empty(last) != isl_bool_false) {
    isl_union_set_free(last);
    return;
  }
  isl_set *element = isl_set_coalesce(isl_set_from_union_set(last));
  if (!FP_PUSH(&plan->arena, plan->final_values, (fp_final_value){buffer->like, buffer, element}))
    isl_set_free(element);
}

static void plan_expansion(const fp_blocking *blocking, const fp_expansion *expansion,
                           fp_plan *plan)
{
  const fp_region *region = blocking->whole->region;
  const fp_array *source = expansion->source;
  fp_buffer *buffer = FP_NEW(&plan->arena, fp_buffer);
  if (!buffer)
    return;
  *buffer = fp_expansion_buffer(blocking, expansion);
  buffer->name = fp_buffer_name(region, source, "tile", plan);
  FP_PUSH(&plan->arena, plan->buffers, buffer);
  isl_union_map *slots = isl_union_map_empty(fp_region_parameter_space(region));
  const fp_reference_list references =
      source->rank ? region->references : region->scalar_references;
  for (size_t i = 0; i < references.count; i++) {
    const fp_reference *reference = references.items[i];
    if (reference->array != source || !fp_is_blocked(blocking, reference->statement))
      continue;
    isl_map *access = fp_expanded_access(blocking, reference, buffer->name, true);
    slots = isl_union_map_add_map(slots, isl_map_copy(access));
    fp_plan_redirect(plan, (fp_redirection){reference, buffer, access, NULL});
  }
  if (source->rank)
    fp_plan_copy_back(blocking, buffer, plan);
  if (source->rank || source->is_temporary)
    isl_union_map_free(slots);
  else
    add_final_value(region, buffer, slots, plan);
}

void fp_plan_expansions(const fp_blocking *blocking, fp_plan *plan)
{
  for (size_t i = 0; i < blocking->expansions.count; i++)
    plan_expansion(blocking, &blocking->expansions.items[i], plan);
}
