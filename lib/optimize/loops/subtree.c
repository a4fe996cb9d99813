/* The set of instances holds the divisions of every tile around it. Pairs are therefore formed
 * without it, and cut down to it last. */
#include "optimize/loops/subtree.h"

#include <isl/union_map.h>
#include <isl/union_set.h>

fp_subtree fp_subtree_at(const fp_plan *plan, isl_schedule_node *node)
{
  isl_union_set *instances = isl_schedule_node_get_domain(node);
  isl_multi_union_pw_aff *outer = isl_schedule_node_get_prefix_schedule_multi_union_pw_aff(node);
  return (fp_subtree){plan, instances,
                      isl_multi_union_pw_aff_gist(outer, isl_union_set_copy(instances))};
}

void fp_subtree_clear(fp_subtree *self)
{
  isl_union_set_free(self->instances);
  isl_multi_union_pw_aff_free(self->outer);
}

bool fp_subtree_holds(const fp_subtree *self, const fp_statement *statement)
{
  isl_set *own = isl_union_set_extract_set(self->instances, isl_set_get_space(statement->domain));
  bool is_absent = isl_set_plain_is_empty(own) == isl_bool_true;
  isl_set_free(own);
  return !is_absent;
}

isl_union_map *fp_subtree_together(const fp_subtree *self, isl_union_map *pairs)
{
  pairs = isl_union_map_eq_at_multi_union_pw_aff(pairs, isl_multi_union_pw_aff_copy(self->outer));
  pairs = isl_union_map_intersect_domain(pairs, isl_union_set_copy(self->instances));
  return isl_union_map_intersect_range(pairs, isl_union_set_copy(self->instances));
}

isl_union_map *fp_subtree_meetings(const fp_subtree *self, const fp_reference *write,
                                   const fp_reference *use)
{
  isl_union_map *writes =
      isl_union_map_from_map(isl_map_copy(fp_planned_access(self->plan, write)));
  isl_union_map *uses = isl_union_map_from_map(isl_map_copy(fp_planned_access(self->plan, use)));
  return fp_subtree_together(self, isl_union_map_apply_range(writes, isl_union_map_reverse(uses)));
}
