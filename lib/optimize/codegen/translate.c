/* isl cannot rename the parameters of a schedule tree, so the tree is built again. */
#include "optimize/codegen/translate.h"

#include "optimize/codegen/spellings.h"

#include <isl/id.h>
#include <isl/schedule_node.h>
#include <isl/union_set.h>
#include <string.h>

static isl_union_set *renamed_sets(const fp_translation *t, __isl_take isl_union_set *sets)
{
  isl_set_list *list = isl_union_set_get_set_list(sets);
  isl_union_set *result = list ? isl_union_set_empty_ctx(isl_union_set_get_ctx(sets)) : NULL;
  for (isl_size i = 0; i < isl_set_list_size(list); i++) {
    isl_set *set = fp_rename_in_set(isl_set_list_get_at(list, i), t->parameters);
    result = isl_union_set_union(result, isl_union_set_from_set(set));
  }
  isl_set_list_free(list);
  isl_union_set_free(sets);
  return result;
}

/* { Theirs[counters] -> [the band's member] } */
static isl_multi_union_pw_aff *translate_member(const fp_translation *t,
                                                isl_multi_union_pw_aff *band, int member)
{
  isl_union_pw_aff *planned = isl_multi_union_pw_aff_get_at(band, member);
  isl_pw_aff_list *list = isl_union_pw_aff_get_pw_aff_list(planned);
  isl_union_pw_aff *order =
      list ? isl_union_pw_aff_empty_ctx(isl_union_pw_aff_get_ctx(planned)) : NULL;
  for (isl_size i = 0; i < isl_pw_aff_list_size(list); i++)
    order = isl_union_pw_aff_add_pw_aff(
        order, fp_rename_in_function(isl_pw_aff_list_get_at(list, i), t->parameters));
  isl_pw_aff_list_free(list);
  isl_union_pw_aff_free(planned);
  return isl_multi_union_pw_aff_from_union_pw_aff(isl_union_pw_aff_pullback_union_pw_multi_aff(
      order, isl_union_pw_multi_aff_copy(t->iterators)));
}

/* Each of the following puts a copy of "from" in place of "leaf", which it takes, and returns the
 * node in that place. */

static isl_schedule_node *copy_child(const fp_translation *t, isl_schedule_node *from,
                                     isl_schedule_node *leaf);

/* Fill in what lies below "node", which stands for "from". */
static isl_schedule_node *copy_below(const fp_translation *t, isl_schedule_node *from,
                                     isl_schedule_node *node)
{
  return isl_schedule_node_parent(copy_child(t, from, isl_schedule_node_child(node, 0)));
}

static bool is_marked(isl_schedule_node *band)
{
  return isl_schedule_node_get_parent_type(band) == isl_schedule_node_mark;
}

static isl_schedule_node *copy_band(const fp_translation *t, isl_schedule_node *from,
                                    isl_schedule_node *leaf)
{
  isl_size members = isl_schedule_node_band_n_member(from);
  if (members == 0)
    return copy_child(t, from, leaf);
  isl_multi_union_pw_aff *planned = isl_schedule_node_band_get_partial_schedule(from);
  isl_multi_union_pw_aff *order = translate_member(t, planned, 0);
  for (isl_size m = 1; m < members; m++)
    order = isl_multi_union_pw_aff_flat_range_product(order, translate_member(t, planned, m));
  isl_multi_union_pw_aff_free(planned);
  isl_schedule_node *band = isl_schedule_node_insert_partial_schedule(leaf, order);
  /* The options include the members' loop types. */
  band = isl_schedule_node_band_set_ast_build_options(
      band, renamed_sets(t, isl_schedule_node_band_get_ast_build_options(from)));
  band = copy_below(t, from, band);
  if (!is_marked(from) && fp_is_unaliased_tile(t->region, t->plan, from))
    return isl_schedule_node_insert_mark(band, t->mark(FP_UNALIASED_LOOP, t->user));
  if (isl_schedule_node_band_member_get_ast_loop_type(band, 0) != isl_ast_loop_unroll)
    return band;
  /* LLVM unrolls far faster than isl does. */
  band = isl_schedule_node_band_member_set_ast_loop_type(band, 0, isl_ast_loop_atomic);
  return isl_schedule_node_insert_mark(band, t->mark(FP_UNROLLED_LOOP, t->user));
}

static isl_schedule_node *copy_branches(const fp_translation *t, isl_schedule_node *from,
                                        isl_schedule_node *leaf)
{
  isl_size count = isl_schedule_node_n_children(from);
  isl_union_set_list *filters = isl_union_set_list_alloc(isl_schedule_node_get_ctx(from), count);
  for (isl_size c = 0; c < count; c++) {
    isl_schedule_node *branch = isl_schedule_node_get_child(from, c);
    isl_union_set *filter = renamed_sets(t, isl_schedule_node_filter_get_filter(branch));
    filter = isl_union_set_preimage_union_pw_multi_aff(filter,
                                                       isl_union_pw_multi_aff_copy(t->iterators));
    filters = isl_union_set_list_add(filters, filter);
    isl_schedule_node_free(branch);
  }
  isl_schedule_node *node = isl_schedule_node_insert_sequence(leaf, filters);
  /* Last first: isl merges a sequence into a sequence just above it, which moves later children. */
  for (isl_size c = count; c-- > 0;) {
    isl_size depth = isl_schedule_node_get_tree_depth(node);
    isl_schedule_node *branch = isl_schedule_node_get_child(from, c);
    node = copy_child(t, branch, isl_schedule_node_grandchild(node, c, 0));
    node = isl_schedule_node_ancestor(node, isl_schedule_node_get_tree_depth(node) - depth);
    isl_schedule_node_free(branch);
  }
  return node;
}

static isl_schedule_node *copy_mark(const fp_translation *t, isl_schedule_node *from,
                                    isl_schedule_node *leaf)
{
  isl_id *id = isl_schedule_node_mark_get_id(from);
  bool is_vector = id && strcmp(isl_id_get_name(id), FP_MARK_VECTORIZE) == 0;
  isl_id_free(id);
  isl_schedule_node *band = isl_schedule_node_get_child(from, 0);
  unsigned unaliased = fp_is_unaliased_tile(t->region, t->plan, band) ? FP_UNALIASED_LOOP : 0;
  isl_schedule_node_free(band);
  isl_id *mark = t->mark((is_vector ? FP_VECTOR_LOOP : FP_SCALAR_LOOP) | unaliased, t->user);
  return copy_below(t, from, isl_schedule_node_insert_mark(leaf, mark));
}

static isl_schedule_node *copy_tree(const fp_translation *t, isl_schedule_node *from,
                                    isl_schedule_node *leaf)
{
  switch (isl_schedule_node_get_type(from)) {
  case isl_schedule_node_leaf:
    return leaf;
  case isl_schedule_node_band:
    return copy_band(t, from, leaf);
  case isl_schedule_node_sequence:
  case isl_schedule_node_set:
    return copy_branches(t, from, leaf);
  case isl_schedule_node_mark:
    return copy_mark(t, from, leaf);
  default:
    return isl_schedule_node_free(leaf);
  }
}

/* Copy the only child of "from". */
static isl_schedule_node *copy_child(const fp_translation *t, isl_schedule_node *from,
                                     isl_schedule_node *leaf)
{
  isl_schedule_node *child = isl_schedule_node_get_child(from, 0);
  isl_schedule_node *copy = copy_tree(t, child, leaf);
  isl_schedule_node_free(child);
  return copy;
}

isl_schedule *fp_translate_schedule(isl_union_set *domains, const fp_translation *translation)
{
  isl_schedule_node *from = isl_schedule_get_root(translation->plan->schedule);
  isl_schedule_node *root = copy_below(translation, from, isl_schedule_node_from_domain(domains));
  isl_schedule *schedule = isl_schedule_node_get_schedule(root);
  isl_schedule_node_free(root);
  isl_schedule_node_free(from);
  return schedule;
}
