/* Dataflow analysis finds the pairs when every access is both a source and a sink. dataflow.c does
 * it for plain references, and isl for those with strides, divisions or unions. */
#include "model/reuse/find_pairs.h"

#include "model/reuse/dataflow.h"
#include "region/relations.h"
#include "support/budget.h"

#include <isl/flow.h>

enum { OPERATIONS_PER_SINK = 2000000 };

/* isl's encoding: twice the common depth, plus one if the first comes first in the text. */
static int precedence(void *first, void *second)
{
  const fp_reference *a = first;
  const fp_reference *b = second;
  return (int)(2 * fp_common_depth(a, b)) + (a->index < b->index);
}

typedef struct {
  fp_pairs *pairs;
  const fp_reference *sink;
} collector;

static void add_trips(const collector *c, const fp_reference *from, int level, isl_map *trips)
{
  if (isl_map_is_empty(trips) == isl_bool_true) {
    isl_map_free(trips);
    return;
  }
  isl_map *instances = isl_map_apply_range(fp_statement_trips(from->statement), trips);
  fp_pairs_add(
      c->pairs, from, c->sink, level,
      isl_map_apply_range(instances, isl_map_reverse(fp_statement_trips(c->sink->statement))));
}

static isl_stat split_by_loop(isl_map *flow, int must, void *source, void *user)
{
  (void)must;
  const collector *c = user;
  const fp_reference *from = source;
  int common = (int)fp_common_depth(from, c->sink);
  for (int depth = 0; depth < common; depth++) {
    add_trips(c, from, depth,
              isl_map_order_lt(isl_map_copy(flow), isl_dim_in, depth, isl_dim_out, depth));
    flow = isl_map_equate(flow, isl_dim_in, depth, isl_dim_out, depth);
  }
  add_trips(c, from, common, flow);
  return isl_stat_ok;
}

/* Is the element that "source" touches always touched again in the same statement, before "sink"
 * can see it? */
static bool is_shadowed(const fp_reference *source, const fp_reference *sink)
{
  const fp_reference_list *siblings = &source->statement->references;
  bool precedes_in_statement = source->statement == sink->statement && source->index < sink->index;
  for (size_t i = 0; i < siblings->count; i++) {
    const fp_reference *later = siblings->items[i];
    if (later->index > source->index && (!precedes_in_statement || later->index < sink->index) &&
        isl_map_plain_is_equal(later->access, source->access) == isl_bool_true)
      return true;
  }
  return false;
}

typedef struct {
  const fp_region *region;
  fp_dataflow *plain;
  isl_map **elements; /* by reference, once isl needs them */
  fp_pairs *pairs;
} finder;

static isl_map *elements_of(const finder *f, const fp_reference *reference)
{
  if (!f->elements[reference->index])
    f->elements[reference->index] = fp_reference_by_trips(reference);
  return isl_map_copy(f->elements[reference->index]);
}

static bool find_with_isl(const finder *f, fp_reference *sink)
{
  const fp_region *region = f->region;
  isl_map *sinks = isl_map_intersect_params(elements_of(f, sink), isl_set_copy(region->context));
  isl_access_info *accesses =
      isl_access_info_alloc(sinks, sink, precedence, (int)region->references.count);
  for (size_t i = 0; i < region->references.count; i++) {
    fp_reference *source = region->references.items[i];
    if (fp_dataflow_may_meet(f->plain, source, sink) && !is_shadowed(source, sink))
      accesses = isl_access_info_add_source(accesses, elements_of(f, source), 1, source);
  }
  isl_flow *flow = isl_access_info_compute_flow(accesses);
  collector c = {f->pairs, sink};
  bool found = isl_flow_foreach(flow, split_by_loop, &c) == isl_stat_ok;
  isl_flow_free(flow);
  return found;
}

static fp_flow_result find_sources(const finder *f, fp_reference *sink)
{
  fp_budget budget = fp_budget_begin(f->region->isl, OPERATIONS_PER_SINK);
  fp_flow_result result = fp_dataflow_add_pairs(f->plain, sink, f->pairs);
  if (result == FP_FLOW_NOT_PLAIN && find_with_isl(f, sink))
    result = FP_FLOW_FOUND;
  return fp_budget_end(budget) && !f->pairs->arena.failed ? result : FP_FLOW_NOT_PLAIN;
}

/* FP_FLOW_NOT_PLAIN here means that isl gave up. */
static fp_flow_result find_all(const fp_region *region, fp_pairs *pairs)
{
  size_t count = region->references.count;
  fp_budget budget = fp_budget_begin(region->isl, OPERATIONS_PER_SINK);
  finder f = {region, fp_dataflow_new(region, pairs->is_partial),
              FP_NEW_ARRAY(&pairs->arena, isl_map *, count), pairs};
  fp_flow_result result =
      fp_budget_end(budget) && f.plain && f.elements ? FP_FLOW_FOUND : FP_FLOW_NOT_PLAIN;
  for (size_t i = 0; result == FP_FLOW_FOUND && i < count; i++)
    result = find_sources(&f, region->references.items[i]);
  for (size_t i = 0; f.elements && i < count; i++)
    isl_map_free(f.elements[i]);
  fp_dataflow_free(f.plain);
  return result;
}

bool fp_find_pairs(const fp_region *region, fp_pairs *pairs, bool may_be_partial)
{
  fp_flow_result result = find_all(region, pairs);
  if (result == FP_FLOW_TOO_MUCH_WORK && may_be_partial) {
    fp_pairs_clear(pairs);
    pairs->is_partial = true;
    result = find_all(region, pairs);
  }
  return result == FP_FLOW_FOUND;
}
