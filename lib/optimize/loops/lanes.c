#include "optimize/loops/lanes.h"

#include "optimize/loops/subtree.h"
#include "region/relations.h"
#include "support/budget.h"

#include <isl/id.h>
#include <isl/schedule_node.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <string.h>

/* LLVM merges accesses with strides of up to 8 elements, and an element has at most 16 bytes. */
enum { LONGEST_MERGED_ROW = 8 * 16 };
enum { LOOP_BUDGET = 1000000 };

typedef struct {
  const fp_region *region;
  const fp_plan *plan;
  isl_set *sizes; /* at which the new loops run */
  fp_subtree run, iteration;
  isl_union_map *turns; /* { S[i] -> [its turn within an iteration] } */
} vector_loop;

static isl_union_map *turns_of(const vector_loop *loop, const fp_reference *reference)
{
  return isl_union_map_intersect_domain_space(isl_union_map_copy(loop->turns),
                                              isl_set_get_space(reference->statement->domain));
}

/* Strides. */

static bool may_have_short_rows(const vector_loop *loop, const fp_reference *reference)
{
  const fp_redirection *own = fp_redirection_of(loop->plan, reference);
  const fp_array *array = reference->array;
  int longest = LONGEST_MERGED_ROW / (int)array->element_bytes;
  if (own && !own->buffer->is_in_place)
    return own->buffer->rank > 1 && own->buffer->extents[own->buffer->rank - 1] <= longest;
  if (array->rank < 2)
    return false;
  isl_set *lengths = isl_set_from_pw_aff(isl_pw_aff_copy(array->extents[array->rank - 1]));
  lengths = isl_set_intersect_params(lengths, isl_set_copy(loop->sizes));
  lengths = isl_set_upper_bound_si(lengths, isl_dim_set, 0, longest);
  bool never = isl_set_is_empty(lengths) == isl_bool_true;
  isl_set_free(lengths);
  return !never;
}

/* Whether none of "steps" (kept) skips elements of a row, or leads to another row that is near. */
static isl_bool are_never_merged(isl_set *steps, void *has_short_rows)
{
  isl_size rank = isl_set_dim(steps, isl_dim_set);
  if (rank < 1)
    return isl_bool_ok(rank == 0);
  isl_set *along = isl_set_universe(isl_set_get_space(steps));
  for (isl_size d = 0; d < rank - 1; d++)
    along = isl_set_fix_si(along, isl_dim_set, d, 0);
  steps = isl_set_copy(steps);
  if (!*(bool *)has_short_rows)
    steps = isl_set_intersect(steps, isl_set_copy(along));
  along = isl_set_lower_bound_si(along, isl_dim_set, rank - 1, -1);
  along = isl_set_upper_bound_si(along, isl_dim_set, rank - 1, 1);
  isl_bool are_adjacent = isl_set_is_subset(steps, along);
  isl_set_free(steps);
  isl_set_free(along);
  return are_adjacent;
}

/* { S[i] -> S[j] }: the same access in the nearest iteration. */
static isl_union_map *neighbours(const vector_loop *loop, const fp_reference *reference)
{
  isl_union_map *turns = turns_of(loop, reference);
  isl_union_map *takers = isl_union_map_reverse(isl_union_map_copy(turns));
  isl_map *later = isl_map_lex_lt(isl_set_get_space(reference->statement->domain));
  isl_union_map *pairs = isl_union_map_intersect(isl_union_map_from_map(later),
                                                 isl_union_map_apply_range(turns, takers));
  return isl_union_map_lexmin(fp_subtree_together(&loop->run, pairs));
}

static bool is_strided(const vector_loop *loop, const fp_reference *reference)
{
  isl_union_map *elements =
      isl_union_map_from_map(isl_map_copy(fp_planned_access(loop->plan, reference)));
  isl_union_map *moves =
      isl_union_map_apply_domain(neighbours(loop, reference), isl_union_map_copy(elements));
  isl_union_set *steps = isl_union_map_deltas(isl_union_map_apply_range(moves, elements));
  bool has_short_rows = may_have_short_rows(loop, reference);
  bool is_safe = isl_union_set_every_set(steps, are_never_merged, &has_short_rows) == isl_bool_true;
  isl_union_set_free(steps);
  return !is_safe;
}

/* Order within an iteration. */

/* Whether an iteration makes "write", and afterwards "use" of the same element. A statement's
 * references are numbered in the order in which it makes them. */
static bool comes_back(const vector_loop *loop, const fp_reference *write, const fp_reference *use)
{
  if (write->kind != FP_WRITE || write->array != use->array)
    return false;
  isl_union_map *pairs = fp_subtree_meetings(&loop->iteration, write, use);
  isl_union_map *order =
      (write->index < use->index ? isl_union_map_lex_le_union_map : isl_union_map_lex_lt_union_map)(
          turns_of(loop, write), turns_of(loop, use));
  bool is_apart = isl_union_map_is_disjoint(pairs, order) == isl_bool_true;
  isl_union_map_free(pairs);
  isl_union_map_free(order);
  return !is_apart;
}

static bool is_written(fp_reference_list references, const fp_array *array)
{
  for (size_t i = 0; i < references.count; i++)
    if (references.items[i]->array == array && references.items[i]->kind == FP_WRITE)
      return true;
  return false;
}

/* The read and the write in c[i] += x have one access, and so one stride. */
static bool has_access_of(const vector_loop *loop, const fp_reference *own,
                          fp_reference_list others)
{
  for (size_t i = 0; i < others.count; i++)
    if (others.items[i]->statement == own->statement && others.items[i]->array == own->array &&
        isl_map_plain_is_equal(fp_planned_access(loop->plan, others.items[i]),
                               fp_planned_access(loop->plan, own)) == isl_bool_true)
      return true;
  return false;
}

static bool may_be_reordered(const vector_loop *loop, fp_reference_list all, fp_arena *arena)
{
  fp_reference_list inside = {0}, dense = {0};
  for (size_t i = 0; i < all.count; i++)
    if (fp_subtree_holds(&loop->run, all.items[i]->statement))
      FP_PUSH(arena, inside, all.items[i]);
  for (size_t i = 0; i < inside.count; i++) {
    fp_reference *own = inside.items[i];
    if (!is_written(inside, own->array) || has_access_of(loop, own, dense))
      continue;
    if (!is_strided(loop, own)) {
      FP_PUSH(arena, dense, own);
      continue;
    }
    for (size_t o = 0; o < inside.count; o++)
      if (comes_back(loop, own, inside.items[o]) || comes_back(loop, inside.items[o], own))
        return true;
  }
  return arena->failed;
}

/* The tree. */

static bool is_vector_mark(isl_schedule_node *node)
{
  if (isl_schedule_node_get_type(node) != isl_schedule_node_mark)
    return false;
  isl_id *id = isl_schedule_node_mark_get_id(node);
  bool is_vector = id && strcmp(isl_id_get_name(id), FP_MARK_VECTORIZE) == 0;
  isl_id_free(id);
  return is_vector;
}

static isl_schedule_node *drop_if_unsafe(isl_schedule_node *node, void *user)
{
  if (!is_vector_mark(node))
    return node;
  vector_loop *loop = user;
  fp_arena arena = {0};
  fp_budget budget = fp_budget_begin(loop->region->isl, LOOP_BUDGET);
  isl_schedule_node *band = isl_schedule_node_get_child(node, 0);
  isl_schedule_node *body = isl_schedule_node_get_child(band, 0);
  loop->run = fp_subtree_at(loop->plan, band);
  loop->iteration = fp_subtree_at(loop->plan, body);
  loop->turns = isl_union_map_gist_domain(isl_schedule_node_get_subtree_schedule_union_map(body),
                                          isl_union_set_copy(loop->run.instances));
  bool is_unsafe = may_be_reordered(loop, loop->region->references, &arena) ||
                   may_be_reordered(loop, loop->region->scalar_references, &arena);
  isl_schedule_node_free(band);
  isl_schedule_node_free(body);
  fp_subtree_clear(&loop->run);
  fp_subtree_clear(&loop->iteration);
  isl_union_map_free(loop->turns);
  fp_arena_clear(&arena);
  return fp_budget_end(budget) && !is_unsafe ? node : isl_schedule_node_delete(node);
}

bool fp_drop_unsafe_marks(const fp_region *region, fp_plan *plan)
{
  vector_loop loop = {.region = region, .plan = plan, .sizes = isl_set_copy(region->context)};
  if (plan->guard)
    loop.sizes = isl_set_intersect(loop.sizes, isl_set_copy(plan->guard));
  plan->schedule = isl_schedule_map_schedule_node_bottom_up(plan->schedule, drop_if_unsafe, &loop);
  isl_set_free(loop.sizes);
  return plan->schedule != NULL;
}
