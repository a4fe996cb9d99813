#include "dependence/dependence.h"

#include "region/private.h"
#include "region/relations.h"

typedef struct {
  fp_arena *arena;
  fp_dependences found;
  bool wants_pairs; /* in place of "found", from level "first" */
  unsigned first;
  isl_union_map *pairs;
} finder;

/* Keep the pairs for which the loop at "depth" goes in "direction" from source to sink. */
static isl_map *going(isl_map *pairs, const fp_statement *source, unsigned depth, int direction)
{
  if (direction == FP_SAME)
    return isl_map_equate(pairs, isl_dim_in, depth, isl_dim_out, depth);
  bool rises = (direction == FP_FORWARD) == (fp_statement_loop(source, depth)->step > 0);
  return rises ? isl_map_order_lt(pairs, isl_dim_in, depth, isl_dim_out, depth)
               : isl_map_order_gt(pairs, isl_dim_in, depth, isl_dim_out, depth);
}

static bool may_exist(isl_map *take)
{
  bool is_empty = isl_map_is_empty(take) == isl_bool_true;
  isl_map_free(take);
  return !is_empty;
}

static void add_dependence(finder *self, fp_dependence dependence, isl_map *pairs)
{
  const fp_statement *source = dependence.source;
  dependence.is_private &= dependence.level < source->depth;
  if (self->wants_pairs && dependence.level >= self->first && !dependence.is_private) {
    self->pairs = isl_union_map_add_map(self->pairs, pairs);
    return;
  }
  if (self->wants_pairs || isl_map_is_empty(pairs) != isl_bool_false) {
    isl_map_free(pairs);
    return;
  }
  for (unsigned d = 0; source->parent == dependence.sink->parent && d < source->depth; d++) {
    if (d <= dependence.level) {
      dependence.directions[d] = d < dependence.level ? FP_SAME : FP_FORWARD;
      continue;
    }
    for (int direction = FP_BACKWARD; direction <= FP_FORWARD; direction *= 2)
      if (may_exist(going(isl_map_copy(pairs), source, d, direction)))
        dependence.directions[d] |= direction;
  }
  isl_map_free(pairs);
  FP_PUSH(self->arena, self->found, dependence);
}

static void add_reference_pair(finder *self, const fp_reference *from, const fp_reference *to)
{
  const fp_loop *common = fp_common_loop(from->statement, to->statement);
  unsigned loops = common ? common->depth + 1 : 0;
  fp_dependence dependence = {from->statement, to->statement, from->array,
                              .is_private = fp_are_private_uses(from, to),
                              .is_reduction = from->reduction && from->reduction == to->reduction};
  /* { Source[i] -> Sink[j] } */
  isl_map *pairs =
      isl_map_apply_range(fp_reference_elements(from), isl_map_reverse(fp_reference_elements(to)));
  for (; dependence.level < loops; dependence.level++) {
    add_dependence(self, dependence,
                   going(isl_map_copy(pairs), from->statement, dependence.level, FP_FORWARD));
    pairs = going(pairs, from->statement, dependence.level, FP_SAME);
  }
  if (from->statement->index < to->statement->index)
    add_dependence(self, dependence, pairs);
  else
    isl_map_free(pairs);
}

/* Whether another reference of the list gives all the dependences that this one does. */
static bool is_covered(fp_reference_list list, size_t index)
{
  const fp_reference *own = list.items[index];
  for (size_t i = 0; i < list.count; i++) {
    const fp_reference *other = list.items[i];
    bool is_stronger = other->kind == own->kind ? i < index : other->kind == FP_WRITE;
    if (is_stronger && other->array == own->array && other->reduction == own->reduction &&
        isl_map_plain_is_equal(other->access, own->access) == isl_bool_true)
      return true;
  }
  return false;
}

static void add_distinct(fp_reference_list *distinct, fp_reference_list list, fp_arena *arena)
{
  for (size_t i = 0; i < list.count; i++)
    if (!is_covered(list, i))
      FP_PUSH(arena, *distinct, list.items[i]);
}

static void find_all(finder *self, fp_group nest)
{
  fp_arena *arena = self->arena;
  fp_reference_list references = {0};
  for (size_t i = 0; i < nest.count; i++) {
    add_distinct(&references, nest.items[i]->references, arena);
    add_distinct(&references, nest.items[i]->scalars, arena);
  }
  for (size_t i = 0; i < references.count; i++)
    for (size_t j = 0; j < references.count; j++) {
      const fp_reference *from = references.items[i], *to = references.items[j];
      if (from->array == to->array && (from->kind == FP_WRITE || to->kind == FP_WRITE))
        add_reference_pair(self, from, to);
    }
}

fp_dependences fp_find_dependences(fp_group nest, fp_arena *arena)
{
  finder self = {.arena = arena};
  find_all(&self, nest);
  return self.found;
}

isl_union_map *fp_dependent_pairs(const fp_region *region, fp_group group, unsigned depth,
                                  fp_arena *arena)
{
  finder self = {.arena = arena,
                 .wants_pairs = true,
                 .first = depth,
                 .pairs = isl_union_map_empty(fp_region_parameter_space(region))};
  find_all(&self, group);
  return self.pairs;
}

size_t fp_group_find(fp_group group, const fp_statement *statement)
{
  size_t i = 0;
  while (i < group.count && group.items[i] != statement)
    i++;
  return i;
}

fp_dependences fp_dependences_within(fp_dependences all, fp_group group, unsigned depth,
                                     fp_arena *arena)
{
  fp_dependences within = {0};
  for (size_t i = 0; i < all.count; i++)
    if (all.items[i].level >= depth && fp_group_find(group, all.items[i].source) < group.count &&
        fp_group_find(group, all.items[i].sink) < group.count)
      FP_PUSH(arena, within, all.items[i]);
  return within;
}

/* Return a matrix whose entry [a][b] says that statement b must wait for statement a. */
static bool *reachability(fp_dependences within, fp_group group, fp_arena *arena)
{
  size_t n = group.count;
  bool *reaches = FP_NEW_ARRAY(arena, bool, (n * n));
  if (!reaches)
    return NULL;
  for (size_t i = 0; i < within.count; i++)
    reaches[fp_group_find(group, within.items[i].source) * n +
            fp_group_find(group, within.items[i].sink)] = true;
  for (size_t via = 0; via < n; via++)
    for (size_t a = 0; a < n; a++)
      for (size_t b = 0; reaches[a * n + via] && b < n; b++)
        reaches[a * n + b] |= reaches[via * n + b];
  return reaches;
}

static bool is_ready(const bool *reaches, const bool *is_placed, size_t n, size_t own)
{
  for (size_t other = 0; other < n; other++)
    if (!is_placed[other] && reaches[other * n + own] && !reaches[own * n + other])
      return false;
  return !is_placed[own];
}

fp_groups fp_dependence_components(fp_dependences within, fp_group group, fp_arena *arena)
{
  size_t n = group.count;
  fp_groups components = {0};
  const bool *reaches = reachability(within, group, arena);
  bool *is_placed = FP_NEW_ARRAY(arena, bool, n);
  for (size_t first = 0; reaches && is_placed && first < n;) {
    if (!is_ready(reaches, is_placed, n, first)) {
      first++;
      continue;
    }
    fp_group component = {0};
    for (size_t i = first; i < n; i++)
      if (i == first || (reaches[first * n + i] && reaches[i * n + first])) {
        is_placed[i] = true;
        FP_PUSH(arena, component, group.items[i]);
      }
    FP_PUSH(arena, components, component);
    first = 0;
  }
  return components;
}
