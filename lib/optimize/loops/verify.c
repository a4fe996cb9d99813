#include "optimize/loops/verify.h"

#include "optimize/loops/verify_arrays.h"
#include "optimize/loops/verify_scalars.h"
#include "optimize/loops/verify_shrunk.h"
#include "optimize/loops/verify_unordered.h"
#include "region/private.h"
#include "region/relations.h"

#include <isl/schedule_node.h>
#include <isl/union_map.h>
#include <isl/union_set.h>

static bool is_empty(isl_union_map *take)
{
  bool empty = isl_union_map_is_empty(take) == isl_bool_true;
  isl_union_map_free(take);
  return empty;
}

static fp_reduction reduction_of(const fp_plan *plan, const fp_reference *reference)
{
  return plan->reorders_reductions ? reference->reduction : FP_NO_REDUCTION;
}

/* { S[i] -> Array[e] }, for references with those kinds of reduction, a bit each. */
static isl_union_map *accesses_in(const fp_region *part, const fp_plan *plan, bool writes_only,
                                  unsigned kinds)
{
  isl_union_map *accesses = isl_union_map_empty(fp_region_parameter_space(part));
  const fp_reference_list lists[] = {part->references, part->scalar_references};
  for (const fp_reference_list *all = lists; all < lists + FP_LENGTH(lists); all++)
    for (size_t i = 0; i < all->count; i++) {
      const fp_reference *own = all->items[i];
      if ((!writes_only || own->kind == FP_WRITE) && kinds >> reduction_of(plan, own) & 1 &&
          !fp_stays_private(plan, own))
        accesses = isl_union_map_add_map(accesses, fp_planned_elements(plan, own));
    }
  return isl_union_map_coalesce(accesses);
}

/* { Writer[i] -> User[j] }: with the updates of the writer's own reduction, or else all others. */
static isl_union_map *conflicts_in(const fp_region *part, const fp_plan *plan, bool are_unordered)
{
  isl_union_map *conflicts = isl_union_map_empty(fp_region_parameter_space(part));
  for (unsigned kind = 0; kind < (plan->reorders_reductions ? FP_REDUCTION_KINDS : 1); kind++) {
    unsigned own = kind ? 1U << kind : 0;
    isl_union_map *users = accesses_in(part, plan, false, are_unordered ? own : ~own);
    conflicts = isl_union_map_union(
        conflicts, isl_union_map_apply_range(accesses_in(part, plan, true, 1U << kind),
                                             isl_union_map_reverse(users)));
  }
  const fp_reference_list all = part->scalar_references;
  for (size_t i = 0; !are_unordered && i < all.count * all.count; i++) {
    const fp_reference *write = all.items[i / all.count], *use = all.items[i % all.count];
    if (write->kind != FP_WRITE || write->array != use->array || !fp_stays_private(plan, write) ||
        !fp_stays_private(plan, use))
      continue;
    isl_map *pairs = isl_map_apply_range(fp_reference_elements(write),
                                         isl_map_reverse(fp_reference_elements(use)));
    conflicts = isl_union_map_add_map(
        conflicts, fp_are_private_uses(write, use) ? fp_in_same_iteration(pairs) : pairs);
  }
  return isl_union_map_union(conflicts, isl_union_map_reverse(isl_union_map_copy(conflicts)));
}

/* { Earlier[i] -> Later[j] } */
static isl_union_map *dependences_in(const fp_region *part, const fp_plan *plan)
{
  isl_union_map *conflicts = conflicts_in(part, plan, false);
  isl_schedule *source = fp_region_schedule(part);
  isl_union_map *order = isl_schedule_get_map(source);
  isl_schedule_free(source);
  if (isl_union_map_is_empty(conflicts) == isl_bool_true) {
    isl_union_map_free(order);
    return conflicts;
  }
  return isl_union_map_lex_lt_at_multi_union_pw_aff(isl_union_map_coalesce(conflicts),
                                                    isl_multi_union_pw_aff_from_union_map(order));
}

static bool respects(isl_schedule_node *node, isl_union_map *open, bool is_vector);

static bool child_respects(isl_schedule_node *node, int position, isl_union_map *open,
                           bool is_vector)
{
  isl_schedule_node *child = isl_schedule_node_get_child(node, position);
  bool is_legal = respects(child, open, is_vector);
  isl_schedule_node_free(child);
  return is_legal;
}

static bool band_respects(isl_schedule_node *node, isl_union_map *open, bool is_vector)
{
  isl_multi_union_pw_aff *time = isl_schedule_node_band_get_partial_schedule(node);
  bool is_legal = is_empty(isl_union_map_lex_gt_at_multi_union_pw_aff(
      isl_union_map_copy(open), isl_multi_union_pw_aff_copy(time)));
  if (is_vector)
    is_legal &= is_empty(isl_union_map_lex_lt_at_multi_union_pw_aff(
        isl_union_map_copy(open), isl_multi_union_pw_aff_copy(time)));
  open = isl_union_map_eq_at_multi_union_pw_aff(open, time);
  return child_respects(node, 0, open, false) && is_legal;
}

static bool sequence_respects(isl_schedule_node *node, isl_union_map *open)
{
  bool is_legal = true;
  isl_union_set *earlier = isl_union_set_empty(isl_union_map_get_space(open));
  for (int i = 0; is_legal && i < isl_schedule_node_n_children(node); i++) {
    isl_schedule_node *child = isl_schedule_node_get_child(node, i);
    /* isl simplifies filters, so they may overlap outside the instances that reach them. */
    isl_union_set *own = isl_union_set_intersect(isl_schedule_node_filter_get_filter(child),
                                                 isl_schedule_node_get_domain(node));
    isl_union_map *leaving =
        isl_union_map_intersect_domain(isl_union_map_copy(open), isl_union_set_copy(own));
    is_legal = is_empty(
        isl_union_map_intersect_range(isl_union_map_copy(leaving), isl_union_set_copy(earlier)));
    is_legal &= isl_union_set_is_disjoint(own, earlier) == isl_bool_true;
    is_legal &= child_respects(
        child, 0, isl_union_map_intersect_range(leaving, isl_union_set_copy(own)), false);
    earlier = isl_union_set_union(earlier, own);
    isl_schedule_node_free(child);
  }
  isl_union_set_free(earlier);
  isl_union_map_free(open);
  return is_legal;
}

/* "open" (taken) holds the dependences that nothing above "node" has ordered. */
static bool respects(isl_schedule_node *node, isl_union_map *open, bool is_vector)
{
  if (open && isl_union_map_plain_is_empty(open) == isl_bool_false)
    switch (isl_schedule_node_get_type(node)) {
    case isl_schedule_node_band:
      return band_respects(node, open, is_vector);
    case isl_schedule_node_sequence:
      return sequence_respects(node, open);
    case isl_schedule_node_mark:
      return child_respects(node, 0, open, true);
    case isl_schedule_node_domain:
      return child_respects(node, 0, open, false);
    default:
      break;
    }
  return is_empty(open);
}

static bool holds_some(isl_union_set *take, isl_set *instances)
{
  isl_set *part = isl_union_set_extract_set(take, isl_set_get_space(instances));
  bool holds = isl_set_is_empty(part) == isl_bool_false;
  isl_set_free(part);
  isl_union_set_free(take);
  return holds;
}

static int child_holding(isl_schedule_node *node, isl_set *instances)
{
  if (isl_schedule_node_get_type(node) != isl_schedule_node_sequence)
    return 0;
  for (int i = 0; i < isl_schedule_node_n_children(node); i++) {
    isl_schedule_node *child = isl_schedule_node_get_child(node, i);
    bool holds = holds_some(isl_schedule_node_filter_get_filter(child), instances);
    isl_schedule_node_free(child);
    if (holds)
      return i;
  }
  return -1;
}

/* Return the sequence that runs "copy" before all of "readers", or NULL. */
static isl_schedule_node *parting(isl_schedule *schedule, isl_set *copy, isl_set *readers)
{
  isl_schedule_node *node = isl_schedule_get_root(schedule);
  while (isl_schedule_node_has_children(node) == isl_bool_true) {
    int first = child_holding(node, copy), second = child_holding(node, readers);
    if (first < 0 || first > second)
      break;
    if (first < second)
      return node;
    node = isl_schedule_node_child(node, first);
  }
  return isl_schedule_node_free(node);
}

static bool is_written_under(const fp_region *region, isl_schedule_node *node,
                             const fp_array *array)
{
  for (size_t i = 0; i < region->references.count; i++) {
    const fp_reference *reference = region->references.items[i];
    if (reference->array == array && reference->kind == FP_WRITE &&
        holds_some(isl_schedule_node_get_domain(node), reference->statement->domain))
      return true;
  }
  return false;
}

/* Whether the slot that each instance reads was just filled with its element, and no other. */
static bool delivers(const fp_region *region, isl_schedule *schedule, const fp_copy *copy,
                     const fp_redirection *redirection)
{
  isl_set *readers = redirection->reference->statement->domain;
  isl_schedule_node *node = parting(schedule, copy->domain, readers);
  if (!node)
    return false;
  /* { S[i] -> Copy[j] } */
  isl_union_map *fillers = isl_union_map_from_map(isl_map_apply_range(
      isl_map_intersect_domain(isl_map_copy(redirection->access), isl_set_copy(readers)),
      isl_map_reverse(
          isl_map_intersect_domain(isl_map_copy(copy->to), isl_set_copy(copy->domain)))));
  fillers = isl_union_map_eq_at_multi_union_pw_aff(
      fillers, isl_schedule_node_get_prefix_schedule_multi_union_pw_aff(node));
  isl_union_map *got =
      isl_union_map_apply_range(fillers, isl_union_map_from_map(isl_map_copy(copy->from)));
  isl_union_map *wanted = isl_union_map_from_map(fp_reference_elements(redirection->reference));
  bool is_right = isl_union_map_is_equal(got, wanted) == isl_bool_true &&
                  !is_written_under(region, node, copy->array) &&
                  fp_stays_in_buffer(copy->buffer, isl_set_apply(isl_set_copy(copy->domain),
                                                                 isl_map_copy(copy->to)));
  isl_union_map_free(got);
  isl_union_map_free(wanted);
  isl_schedule_node_free(node);
  return is_right;
}

static bool copies_deliver(const fp_region *region, const fp_region *part, const fp_plan *plan,
                           isl_schedule *schedule)
{
  for (size_t r = 0; r < plan->redirections.count; r++) {
    const fp_redirection *redirection = &plan->redirections.items[r];
    if (redirection->buffer->is_expansion || redirection->epoch ||
        !fp_part_contains(part, redirection->reference->statement))
      continue;
    size_t copies = 0;
    for (size_t c = 0; c < plan->copies.count; c++)
      if (plan->copies.items[c].buffer == redirection->buffer &&
          (++copies > 1 || !delivers(region, schedule, &plan->copies.items[c], redirection)))
        return false;
    if (!copies)
      return false;
  }
  return true;
}

/* Whether all of "copy" runs, and after every statement of "part". */
static bool ends_part(const fp_region *part, isl_schedule *schedule, const fp_copy *copy)
{
  isl_schedule_node *node = isl_schedule_node_child(isl_schedule_get_root(schedule), 0);
  isl_union_set *scheduled = isl_schedule_get_domain(schedule);
  isl_set *own = isl_union_set_extract_set(scheduled, isl_set_get_space(copy->domain));
  int first = child_holding(node, copy->domain);
  bool ends = isl_set_is_equal(own, copy->domain) == isl_bool_true && first > 0;
  for (int i = first; ends && i < isl_schedule_node_n_children(node); i++) {
    isl_schedule_node *child = isl_schedule_node_get_child(node, i);
    for (size_t s = 0; s < part->statements.count; s++)
      ends &= !holds_some(isl_schedule_node_filter_get_filter(child),
                          part->statements.items[s]->domain);
    isl_schedule_node_free(child);
  }
  isl_set_free(own);
  isl_union_set_free(scheduled);
  isl_schedule_node_free(node);
  return ends;
}

static bool copies_back_last(const fp_region *part, const fp_plan *plan, isl_schedule *schedule)
{
  for (size_t c = 0; c < plan->copies.count; c++) {
    const fp_copy *copy = &plan->copies.items[c];
    if (copy->buffer->is_expansion && fp_is_used_in(part, plan, copy->buffer) &&
        !ends_part(part, schedule, copy))
      return false;
  }
  return true;
}

static isl_schedule_node *drop_mark(isl_schedule_node *node, void *user)
{
  (void)user;
  return isl_schedule_node_get_type(node) == isl_schedule_node_mark ? isl_schedule_node_delete(node)
                                                                    : node;
}

static bool slots_take_turns(const fp_region *region, const fp_region *part, const fp_plan *plan,
                             isl_schedule_node *root)
{
  bool is_legal = true;
  for (size_t i = 0; is_legal && i < plan->redirections.count; i++) {
    const fp_redirection *own = &plan->redirections.items[i];
    if (!own->epoch || (i && own[-1].buffer == own->buffer) ||
        !fp_part_contains(part, own->reference->statement))
      continue;
    isl_schedule_node *order = isl_schedule_node_copy(root);
    /* Vectors give each lane its own scalar. */
    if (!own->buffer->is_in_place)
      order = isl_schedule_node_map_descendant_bottom_up(order, drop_mark, NULL);
    is_legal = respects(order, fp_slot_successions(region, part, plan, own->buffer), false);
    isl_schedule_node_free(order);
  }
  return is_legal;
}

static bool runs_all(const fp_region *part, isl_schedule *schedule)
{
  bool is_whole = true;
  isl_union_set *scheduled = isl_schedule_get_domain(schedule);
  for (size_t i = 0; is_whole && i < part->statements.count; i++) {
    const fp_statement *statement = part->statements.items[i];
    isl_set *own = isl_union_set_extract_set(scheduled, isl_set_get_space(statement->domain));
    is_whole = isl_set_is_equal(own, statement->domain) == isl_bool_true;
    isl_set_free(own);
  }
  isl_union_set_free(scheduled);
  return is_whole;
}

bool fp_schedule_is_legal(const fp_region *region, const fp_region *part, const fp_plan *plan,
                          isl_schedule *schedule)
{
  isl_schedule_node *root = isl_schedule_get_root(schedule);
  bool is_legal =
      root && runs_all(part, schedule) && respects(root, dependences_in(part, plan), false) &&
      fp_vectors_part_none(root, conflicts_in(part, plan, true)) &&
      fp_iterations_stay_whole(part, plan, root) && slots_take_turns(region, part, plan, root) &&
      copies_deliver(region, part, plan, schedule) && copies_back_last(part, plan, schedule) &&
      fp_expansions_keep_values(region, part, plan);
  isl_schedule_node_free(root);
  return is_legal;
}

static bool has_reduction(fp_reference_list references)
{
  for (size_t i = 0; i < references.count; i++)
    if (references.items[i]->reduction)
      return true;
  return false;
}

bool fp_prove_schedule(const fp_region *region, const fp_region *part, fp_plan *plan,
                       isl_schedule *schedule)
{
  if (fp_schedule_is_legal(region, part, plan, schedule))
    return true;
  if (plan->reorders_reductions ||
      !(has_reduction(part->references) || has_reduction(part->scalar_references)))
    return false;
  plan->reorders_reductions = true;
  return fp_schedule_is_legal(region, part, plan, schedule);
}
