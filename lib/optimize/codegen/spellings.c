#include "optimize/codegen/spellings.h"

#include <isl/schedule_node.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>

typedef struct {
  const fp_plan *plan;
  isl_union_set *instances;
  isl_multi_union_pw_aff *run; /* { S[i] -> [the loops outside] } */
} tile_loop;

static isl_union_map *elements_of(const tile_loop *loop, const fp_reference *reference)
{
  isl_map *access = isl_map_copy(fp_planned_access(loop->plan, reference));
  return isl_union_map_intersect_domain(isl_union_map_from_map(access),
                                        isl_union_set_copy(loop->instances));
}

/* { Writer[i] -> User[j] }, for one element in one run. */
static isl_union_map *meetings(const tile_loop *loop, const fp_reference *write,
                               const fp_reference *use)
{
  return isl_union_map_eq_at_multi_union_pw_aff(
      isl_union_map_apply_range(elements_of(loop, write),
                                isl_union_map_reverse(elements_of(loop, use))),
      isl_multi_union_pw_aff_copy(loop->run));
}

/* { S[i] -> S[j] }, where they agree on the iterators that "access" uses. */
static isl_union_map *same_spelling(isl_map *access)
{
  isl_space *instance = isl_space_domain(isl_map_get_space(access));
  isl_map *same = isl_map_universe(isl_space_map_from_set(instance));
  for (isl_size d = 0; d < isl_map_dim(access, isl_dim_in); d++)
    if (isl_map_involves_dims(access, isl_dim_in, d, 1) != isl_bool_false)
      same = isl_map_equate(same, isl_dim_in, d, isl_dim_out, d);
  return isl_union_map_from_map(same);
}

static bool has_one_spelling(const tile_loop *loop, const fp_reference *write,
                             fp_reference_list all)
{
  isl_map *access = fp_planned_access(loop->plan, write);
  unsigned reads = 0;
  bool holds = true;
  for (size_t i = 0; holds && i < all.count; i++) {
    const fp_reference *use = all.items[i];
    if (use->array != write->array)
      continue;
    bool is_twin =
        use == write ||
        (use->kind == FP_READ && use->statement == write->statement &&
         isl_map_is_equal(access, fp_planned_access(loop->plan, use)) == isl_bool_true && !reads++);
    isl_union_map *met = meetings(loop, write, use);
    isl_union_map *allowed =
        is_twin ? same_spelling(access) : isl_union_map_empty_ctx(isl_map_get_ctx(access));
    holds = isl_union_map_is_subset(met, allowed) == isl_bool_true;
    isl_union_map_free(met);
    isl_union_map_free(allowed);
  }
  return holds;
}

static bool runs_within(const tile_loop *loop, const fp_statement *statement)
{
  isl_set *own = isl_union_set_extract_set(loop->instances, isl_set_get_space(statement->domain));
  bool is_absent = isl_set_plain_is_empty(own) == isl_bool_true;
  isl_set_free(own);
  return !is_absent;
}

static bool is_unrolled(isl_schedule_node *node)
{
  return isl_schedule_node_get_type(node) == isl_schedule_node_band &&
         isl_schedule_node_band_member_get_ast_loop_type(node, 0) == isl_ast_loop_unroll;
}

bool fp_is_unaliased_tile(const fp_region *region, const fp_plan *plan, isl_schedule_node *band)
{
  isl_schedule_node *body = isl_schedule_node_get_child(band, 0);
  bool holds = !is_unrolled(band) && is_unrolled(body);
  isl_schedule_node_free(body);
  if (!holds)
    return false;
  tile_loop loop = {plan, isl_schedule_node_get_domain(band),
                    isl_schedule_node_get_prefix_schedule_multi_union_pw_aff(band)};
  const fp_reference_list lists[] = {region->references, region->scalar_references};
  for (const fp_reference_list *all = lists; all < lists + FP_LENGTH(lists); all++)
    for (size_t i = 0; holds && i < all->count; i++) {
      const fp_reference *own = all->items[i];
      bool is_in_memory = own->array->rank || fp_redirection_of(plan, own);
      if (own->kind == FP_WRITE && is_in_memory && runs_within(&loop, own->statement))
        holds = has_one_spelling(&loop, own, *all);
    }
  isl_union_set_free(loop.instances);
  isl_multi_union_pw_aff_free(loop.run);
  return holds;
}

static isl_bool is_rolled(isl_schedule_node *node, void *user)
{
  (void)user;
  return isl_bool_ok(!is_unrolled(node));
}

bool fp_has_register_tile(isl_schedule *schedule)
{
  isl_schedule_node *root = isl_schedule_get_root(schedule);
  bool has_none = isl_schedule_node_every_descendant(root, is_rolled, NULL) == isl_bool_true;
  isl_schedule_node_free(root);
  return !has_none;
}
