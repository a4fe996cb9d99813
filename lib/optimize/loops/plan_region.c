#include "optimize/loops/plan_region.h"

#include "support/budget.h"

#include <isl/schedule_node.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <isl/val.h>
#include <stdlib.h>
#include <string.h>

enum { REGION_BUDGET = 10000000 };

typedef struct {
  const fp_region *source;
  const fp_plan *plan;
  isl_set *sizes; /* one point */
  fp_region *region;
  fp_loop *loop;
} builder;

static isl_map *at_sizes(const builder *b, isl_map *take)
{
  take = isl_map_intersect_params(take, isl_set_copy(b->sizes));
  return isl_map_project_out_all_params(take);
}

static isl_pw_aff *constant(const builder *b, isl_val *take)
{
  return isl_pw_aff_val_on_domain(isl_set_universe(isl_space_params_alloc(b->source->isl, 0)),
                                  take);
}

static bool add_arrays(const builder *b)
{
  for (size_t i = 0; i < b->source->arrays.count; i++) {
    const fp_array *old = b->source->arrays.items[i];
    fp_array *array = fp_region_add_array(b->region, old->name, old->element_bytes, old->rank);
    if (!array)
      return false;
    for (unsigned d = old->extents[0] ? 0 : 1; d < old->rank; d++)
      array->extents[d] =
          constant(b, isl_pw_aff_eval(isl_pw_aff_copy(old->extents[d]),
                                      isl_set_sample_point(isl_set_copy(b->sizes))));
  }
  for (size_t i = 0; i < b->plan->buffers.count; i++) {
    const fp_buffer *buffer = b->plan->buffers.items[i];
    fp_array *array =
        fp_region_add_array(b->region, buffer->name, buffer->like->element_bytes, buffer->rank);
    if (!array)
      return false;
    for (unsigned d = 0; d < buffer->rank; d++)
      array->extents[d] = constant(b, isl_val_int_from_si(b->source->isl, buffer->extents[d]));
  }
  return true;
}

/* "instances" is { [new loops] -> S[i] }. */
static bool add_access(const builder *b, fp_statement *statement, isl_map *instances,
                       isl_map *access, fp_access_kind kind)
{
  const char *name = isl_map_get_tuple_name(access, isl_dim_out);
  for (size_t i = 0; name && i < b->region->arrays.count; i++) {
    fp_array *array = b->region->arrays.items[i];
    if (strcmp(array->name, name) != 0)
      continue;
    isl_map *own = isl_map_apply_range(isl_map_copy(instances), at_sizes(b, isl_map_copy(access)));
    own = isl_map_gist_domain(own, isl_set_reset_tuple_id(isl_set_copy(statement->domain)));
    return fp_region_add_reference(b->region, statement, array, kind, name, own) != NULL;
  }
  return name != NULL;
}

static bool add_accesses(const builder *b, fp_statement *statement, isl_map *instances)
{
  const char *name = isl_map_get_tuple_name(instances, isl_dim_out);
  if (!name)
    return false;
  for (size_t i = 0; i < b->plan->copies.count; i++) {
    const fp_copy *copy = &b->plan->copies.items[i];
    bool goes_back = copy->buffer->is_expansion;
    if (strcmp(copy->name, name) == 0)
      return add_access(b, statement, instances, goes_back ? copy->to : copy->from, FP_READ) &&
             add_access(b, statement, instances, goes_back ? copy->from : copy->to, FP_WRITE);
  }
  const fp_statement *old = b->source->statements.items[strtoul(name + 1, NULL, 10)];
  bool done = true;
  for (size_t i = 0; done && i < old->references.count + old->scalars.count; i++) {
    const fp_reference *reference = i < old->references.count
                                        ? old->references.items[i]
                                        : old->scalars.items[i - old->references.count];
    const fp_redirection *redirection = fp_redirection_of(b->plan, reference);
    done = add_access(b, statement, instances,
                      redirection ? redirection->access : reference->access, reference->kind);
  }
  return done;
}

/* Takes { S[i] -> [new loops] }. */
static isl_stat add_statement(isl_map *times, void *user)
{
  const builder *b = user;
  isl_map *instances = isl_map_coalesce(isl_map_detect_equalities(
      isl_map_reverse(isl_map_reset_tuple_id(at_sizes(b, times), isl_dim_out))));
  bool done = isl_map_is_empty(instances) == isl_bool_true;
  if (!done) {
    isl_set *domain = isl_set_coalesce(isl_map_domain(isl_map_copy(instances)));
    fp_statement *statement = fp_region_add_statement(b->region, b->loop, domain);
    done = statement && add_accesses(b, statement, instances);
  }
  isl_map_free(instances);
  return done ? isl_stat_ok : isl_stat_error;
}

/* Return the spacing of the values that a member of the band takes. */
static int64_t step_of(isl_schedule_node *band, int member)
{
  isl_union_map *times = isl_schedule_node_band_get_partial_schedule_union_map(band);
  isl_set *values = isl_set_from_union_set(isl_union_map_range(times));
  isl_val *stride = isl_set_get_stride(values, member);
  int64_t step = stride ? isl_val_get_num_si(stride) : 1;
  isl_val_free(stride);
  isl_set_free(values);
  return step > 0 ? step : 1;
}

static bool add_node(builder *b, isl_schedule_node *take)
{
  fp_loop *outer = b->loop;
  enum isl_schedule_node_type type = isl_schedule_node_get_type(take);
  bool done = type != isl_schedule_node_error;
  if (type == isl_schedule_node_leaf) {
    isl_union_map *times = isl_schedule_node_get_prefix_schedule_relation(take);
    times = isl_union_map_intersect_domain(times, isl_schedule_node_get_domain(take));
    done = isl_union_map_foreach_map(times, add_statement, b) == isl_stat_ok;
    isl_union_map_free(times);
  }
  int members = type == isl_schedule_node_band ? isl_schedule_node_band_n_member(take) : 0;
  for (int m = 0; done && m < members; m++) {
    const char *name = fp_arena_printf(&b->region->arena, "loop%zu", b->region->loops.count);
    b->loop = fp_region_add_loop(b->region, b->loop, name, step_of(take, m));
    done = b->loop != NULL;
  }
  for (int i = 0; done && i < isl_schedule_node_n_children(take); i++)
    done = add_node(b, isl_schedule_node_get_child(take, i));
  b->loop = outer;
  isl_schedule_node_free(take);
  return done;
}

static isl_set *known_sizes(const fp_region *region)
{
  isl_set *sizes = isl_set_universe(fp_region_parameter_space(region));
  for (size_t i = 0; i < region->parameters.count; i++)
    sizes = isl_set_fix_val(sizes, isl_dim_param, i,
                            isl_val_int_from_si(region->isl, region->parameters.items[i].value));
  return sizes;
}

fp_region *fp_plan_as_region(const fp_region *region, const fp_plan *plan, fp_error *error)
{
  fp_budget budget = fp_budget_begin(region->isl, REGION_BUDGET);
  builder b = {region, plan, known_sizes(region),
               fp_region_new(region->isl, region->function, region->file, region->position), NULL};
  bool is_guarded = plan->guard && isl_set_is_subset(b.sizes, plan->guard) == isl_bool_false;
  bool is_built = !is_guarded && b.region && add_arrays(&b) &&
                  add_node(&b, isl_schedule_get_root(plan->schedule)) && fp_region_finish(b.region);
  isl_set_free(b.sizes);
  if (fp_budget_end(budget) && is_built)
    return b.region;
  fp_fail(error, FP_BAD_INPUT, "%s",
          is_guarded ? "at these sizes the original loops run" : "the new loops are too complex");
  fp_region_free(b.region);
  return NULL;
}
