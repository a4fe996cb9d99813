/* isl's dataflow analysis finds the pairs when every access is both a source and a sink. */
#include "reuse/pairs.h"

#include "region/relations.h"
#include "support/budget.h"

#include <isl/flow.h>
#include <isl/space.h>

enum { OPERATIONS_PER_SINK = 2000000 };

static unsigned common_depth(const fp_reference *a, const fp_reference *b)
{
  const fp_loop *loop = fp_common_loop(a->statement, b->statement);
  return loop ? loop->depth + 1 : 0;
}

/* isl's encoding: twice the common depth, plus one if the first comes first in the text. */
static int precedence(void *first, void *second)
{
  const fp_reference *a = first;
  const fp_reference *b = second;
  return (int)(2 * common_depth(a, b)) + (a->index < b->index);
}

static isl_map *later_at(isl_map *same_outer, const fp_loop *loop)
{
  int depth = (int)loop->depth;
  return loop->step > 0 ? isl_map_order_lt(same_outer, isl_dim_in, depth, isl_dim_out, depth)
                        : isl_map_order_gt(same_outer, isl_dim_in, depth, isl_dim_out, depth);
}

isl_map *fp_access_order(const fp_reference *a, const fp_reference *b, bool or_same)
{
  isl_space *space = isl_space_map_from_domain_and_range(isl_set_get_space(a->statement->domain),
                                                         isl_set_get_space(b->statement->domain));
  isl_map *order = isl_map_empty(isl_space_copy(space));
  isl_map *same = isl_map_universe(space);
  for (int depth = 0; depth < (int)common_depth(a, b); depth++) {
    order = isl_map_union_disjoint(
        order, later_at(isl_map_copy(same), fp_statement_loop(a->statement, depth)));
    same = isl_map_equate(same, isl_dim_in, depth, isl_dim_out, depth);
  }
  if (a->index < b->index + or_same)
    return isl_map_union_disjoint(order, same);
  isl_map_free(same);
  return order;
}

typedef struct {
  fp_pairs *pairs;
  const fp_reference *sink;
} collector;

static void add_pair(const collector *c, const fp_reference *from, const fp_loop *loop,
                     isl_map *trips)
{
  if (isl_map_is_empty(trips) == isl_bool_true) {
    isl_map_free(trips);
    return;
  }
  isl_map *instances = isl_map_apply_range(fp_statement_trips(from->statement), trips);
  instances =
      isl_map_apply_range(instances, isl_map_reverse(fp_statement_trips(c->sink->statement)));
  c->pairs->arena.failed |= !instances;
  if (!FP_PUSH(&c->pairs->arena, c->pairs->list, (fp_pair){from, c->sink, loop, instances}))
    isl_map_free(instances);
}

static isl_stat split_by_loop(isl_map *flow, int must, void *source, void *user)
{
  (void)must;
  const collector *c = user;
  const fp_reference *from = source;
  for (int depth = 0; depth < (int)common_depth(from, c->sink); depth++) {
    add_pair(c, from, fp_statement_loop(from->statement, depth),
             isl_map_order_lt(isl_map_copy(flow), isl_dim_in, depth, isl_dim_out, depth));
    flow = isl_map_equate(flow, isl_dim_in, depth, isl_dim_out, depth);
  }
  add_pair(c, from, NULL, flow);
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

static bool find_sources(const fp_region *region, isl_map *const *elements, fp_reference *sink,
                         fp_pairs *pairs)
{
  fp_budget budget = fp_budget_begin(region->isl, OPERATIONS_PER_SINK);
  isl_map *sinks =
      isl_map_intersect_params(isl_map_copy(elements[sink->index]), isl_set_copy(region->context));
  isl_access_info *accesses =
      isl_access_info_alloc(sinks, sink, precedence, (int)region->references.count);
  for (size_t i = 0; i < region->references.count; i++) {
    fp_reference *source = region->references.items[i];
    if (source->array == sink->array && !is_shadowed(source, sink))
      accesses = isl_access_info_add_source(accesses, isl_map_copy(elements[i]), 1, source);
  }
  isl_flow *flow = isl_access_info_compute_flow(accesses);
  collector c = {pairs, sink};
  bool found = isl_flow_foreach(flow, split_by_loop, &c) == isl_stat_ok;
  isl_flow_free(flow);
  return fp_budget_end(budget) && found && !pairs->arena.failed;
}

bool fp_find_pairs(const fp_region *region, fp_pairs *pairs)
{
  size_t count = region->references.count;
  isl_map **elements = FP_NEW_ARRAY(&pairs->arena, isl_map *, count);
  if (!elements)
    return false;
  fp_budget budget = fp_budget_begin(region->isl, OPERATIONS_PER_SINK);
  for (size_t i = 0; i < count; i++)
    elements[i] = fp_reference_by_trips(region->references.items[i]);
  bool found = fp_budget_end(budget);
  for (size_t i = 0; found && i < count; i++)
    found = find_sources(region, elements, region->references.items[i], pairs);
  for (size_t i = 0; i < count; i++)
    isl_map_free(elements[i]);
  return found;
}

void fp_pairs_clear(fp_pairs *pairs)
{
  for (size_t i = 0; i < pairs->list.count; i++)
    isl_map_free(pairs->list.items[i].instances);
  fp_arena_clear(&pairs->arena);
  *pairs = (fp_pairs){0};
}

static isl_set *reuses(const fp_pairs *pairs, const fp_reference *reference, bool forward)
{
  isl_set *all = isl_set_empty(isl_set_get_space(reference->statement->domain));
  for (size_t i = 0; i < pairs->list.count; i++) {
    const fp_pair *pair = &pairs->list.items[i];
    if ((forward ? pair->from : pair->to) == reference)
      all = isl_set_union(
          all, (forward ? isl_map_domain : isl_map_range)(isl_map_copy(pair->instances)));
  }
  return isl_set_coalesce(all);
}

isl_set *fp_forward_reuses(const fp_pairs *pairs, const fp_reference *reference)
{
  return reuses(pairs, reference, true);
}

isl_set *fp_backward_reuses(const fp_pairs *pairs, const fp_reference *reference)
{
  return reuses(pairs, reference, false);
}
