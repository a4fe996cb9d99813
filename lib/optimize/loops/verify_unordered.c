/* Both checks follow pairs of instances down the tree, and look at the node that parts each. */
#include "optimize/loops/verify_unordered.h"

#include "region/private.h"

#include <isl/schedule_node.h>
#include <isl/union_set.h>

typedef struct {
  isl_union_map *watched; /* the pairs whose parting matters */
  /* Judge a node that parts some of those. "together" holds all that reach it, for their firsts. */
  bool (*allows)(isl_schedule_node *node, isl_union_map *together, isl_union_map *watched);
} watch;

/* Takes "parted". */
static bool may_part(const watch *self, isl_schedule_node *node, isl_union_map *together,
                     isl_union_map *parted)
{
  isl_union_set *firsts = isl_union_map_domain(parted);
  bool is_allowed = isl_union_set_is_empty(firsts) == isl_bool_true;
  together = isl_union_map_intersect_domain(isl_union_map_copy(together), firsts);
  is_allowed = is_allowed || self->allows(node, together, self->watched);
  isl_union_map_free(together);
  return is_allowed;
}

static isl_union_map *watched_among(const watch *self, isl_union_map *together)
{
  return isl_union_map_intersect(isl_union_map_copy(together), isl_union_map_copy(self->watched));
}

/* Takes "node" and "together", the pairs that nothing above has parted. */
static bool follow(const watch *self, isl_schedule_node *node, isl_union_map *together)
{
  enum isl_schedule_node_type type = isl_schedule_node_get_type(node);
  bool holds = type != isl_schedule_node_error && together;
  if (type == isl_schedule_node_band) {
    isl_multi_union_pw_aff *time = isl_schedule_node_band_get_partial_schedule(node);
    holds = may_part(self, node, together,
                     isl_union_map_lex_lt_at_multi_union_pw_aff(watched_among(self, together),
                                                                isl_multi_union_pw_aff_copy(time)));
    together = isl_union_map_eq_at_multi_union_pw_aff(together, time);
  } else if (type == isl_schedule_node_filter) {
    isl_union_set *own = isl_schedule_node_filter_get_filter(node);
    together = isl_union_map_intersect_domain(together, isl_union_set_copy(own));
    holds = may_part(
        self, node, together,
        isl_union_map_subtract_range(watched_among(self, together), isl_union_set_copy(own)));
    together = isl_union_map_intersect_range(together, own);
  }
  for (int i = 0; holds && isl_union_map_plain_is_empty(together) != isl_bool_true &&
                  i < isl_schedule_node_n_children(node);
       i++)
    holds = follow(self, isl_schedule_node_get_child(node, i), isl_union_map_copy(together));
  isl_schedule_node_free(node);
  isl_union_map_free(together);
  return holds;
}

static bool is_unmarked(isl_schedule_node *node, isl_union_map *together, isl_union_map *watched)
{
  (void)together, (void)watched;
  return isl_schedule_node_get_parent_type(node) != isl_schedule_node_mark;
}

bool fp_vectors_part_none(isl_schedule_node *root, isl_union_map *pairs)
{
  bool holds =
      follow(&(watch){pairs, is_unmarked}, isl_schedule_node_copy(root), isl_union_map_copy(pairs));
  isl_union_map_free(pairs);
  return holds;
}

static bool has_one_iteration(isl_schedule_node *node, isl_union_map *together,
                              isl_union_map *same_iteration)
{
  (void)node;
  return isl_union_map_is_subset(together, same_iteration) == isl_bool_true;
}

bool fp_stays_private(const fp_plan *plan, const fp_reference *reference)
{
  return fp_are_private_uses(reference, reference) && !fp_redirection_of(plan, reference);
}

bool fp_iterations_stay_whole(const fp_region *part, const fp_plan *plan, isl_schedule_node *root)
{
  const fp_reference_list all = part->scalar_references;
  bool holds = true;
  for (size_t s = 0; holds && s < part->scalars.count; s++) {
    isl_union_map *users = isl_union_map_empty(fp_region_parameter_space(part));
    isl_union_map *same = isl_union_map_copy(users);
    for (size_t i = 0; i < all.count * all.count; i++) {
      const fp_reference *a = all.items[i / all.count], *b = all.items[i % all.count];
      if (a->array != part->scalars.items[s] || !fp_are_private_uses(a, b) ||
          !fp_stays_private(plan, a) || !fp_stays_private(plan, b))
        continue;
      isl_map *pairs = isl_map_from_domain_and_range(isl_set_copy(a->statement->domain),
                                                     isl_set_copy(b->statement->domain));
      same = isl_union_map_add_map(same, fp_in_same_iteration(isl_map_copy(pairs)));
      users = isl_union_map_add_map(users, pairs);
    }
    same = isl_union_map_coalesce(same);
    holds = follow(&(watch){same, has_one_iteration}, isl_schedule_node_copy(root),
                   isl_union_map_coalesce(users));
    isl_union_map_free(same);
  }
  return holds;
}
