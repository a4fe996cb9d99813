#include "model/reuse/pairs.h"
#include "region/relations.h"

#include <isl/space.h>

unsigned fp_common_depth(const fp_reference *a, const fp_reference *b)
{
  const fp_loop *loop = fp_common_loop(a->statement, b->statement);
  return loop ? loop->depth + 1 : 0;
}

isl_map *fp_access_order(const fp_reference *a, const fp_reference *b, bool or_same)
{
  isl_space *space = isl_space_map_from_domain_and_range(isl_set_get_space(a->statement->domain),
                                                         isl_set_get_space(b->statement->domain));
  isl_map *order = isl_map_empty(isl_space_copy(space));
  isl_map *same = isl_map_universe(space);
  for (int depth = 0; depth < (int)fp_common_depth(a, b); depth++) {
    order = isl_map_union_disjoint(
        order, fp_later_along(isl_map_copy(same), fp_statement_loop(a->statement, depth)));
    same = isl_map_equate(same, isl_dim_in, depth, isl_dim_out, depth);
  }
  if (a->index < b->index + or_same)
    return isl_map_union_disjoint(order, same);
  isl_map_free(same);
  return order;
}

void fp_pairs_add(fp_pairs *pairs, const fp_reference *from, const fp_reference *to, int level,
                  isl_map *instances)
{
  const fp_loop *loop =
      level < (int)fp_common_depth(from, to) ? fp_statement_loop(to->statement, level) : NULL;
  isl_bool is_empty = isl_map_is_empty(instances);
  pairs->arena.failed |= is_empty == isl_bool_error;
  if (is_empty != isl_bool_false ||
      !FP_PUSH(&pairs->arena, pairs->list, (fp_pair){from, to, loop, instances}))
    isl_map_free(instances);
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
