#include "optimize/codegen/spellings.h"

#include "optimize/loops/subtree.h"

#include <isl/schedule_node.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>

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

static bool has_one_spelling(const fp_subtree *loop, const fp_reference *write,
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
    isl_union_map *met = fp_subtree_meetings(loop, write, use);
    isl_union_map *allowed =
        is_twin ? same_spelling(access) : isl_union_map_empty_ctx(isl_map_get_ctx(access));
    holds = isl_union_map_is_subset(met, allowed) == isl_bool_true;
    isl_union_map_free(met);
    isl_union_map_free(allowed);
  }
  return holds;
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
  fp_subtree loop = fp_subtree_at(plan, band);
  const fp_reference_list lists[] = {region->references, region->scalar_references};
  for (const fp_reference_list *all = lists; all < lists + FP_LENGTH(lists); all++)
    for (size_t i = 0; holds && i < all->count; i++) {
      const fp_reference *own = all->items[i];
      bool is_in_memory = own->array->rank || fp_redirection_of(plan, own);
      if (own->kind == FP_WRITE && is_in_memory && fp_subtree_holds(&loop, own->statement))
        holds = has_one_spelling(&loop, own, *all);
    }
  fp_subtree_clear(&loop);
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
