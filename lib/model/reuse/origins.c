/* The region lets the origin of a tile take every value in its range, not only each Bth. Projecting
 * it out still gives the right set if a tile at an origin in between holds nothing that the tiles
 * on either side lack. That is checked, loop by loop from the inside out. */
#include "model/reuse/origins.h"

#include "formula/print.h"
#include "model/reuse/sizes.h"
#include "region/relations.h"

#include <isl/local_space.h>
#include <isl/space.h>
#include <string.h>

/* The sets here are unnamed. Their first dimensions are the iterators down to the loop's. */

static isl_pw_aff *step_on(const fp_loop *loop, isl_space *space)
{
  return isl_pw_aff_insert_domain(isl_pw_aff_copy(loop->symbolic_step), space);
}

static isl_pw_aff *dimension(isl_space *keep, unsigned position)
{
  return isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_space_copy(keep)), isl_dim_set,
                                  position);
}

typedef enum { ONE_STEP, LAST_OF_TILE, WITHIN_TILE, OTHER_TILE } move;

/* Move the origin of each point of "set" (taken) backwards by such a distance. */
static isl_set *moved_back(isl_set *set, const fp_loop *loop, move how)
{
  int count = isl_set_dim(set, isl_dim_set);
  isl_map *moves = isl_map_universe(isl_space_map_from_set(isl_set_get_space(set)));
  for (int d = 0; d < count; d++)
    if (d != (int)loop->depth)
      moves = isl_map_equate(moves, isl_dim_in, d, isl_dim_out, d);
  isl_set *pairs = isl_map_wrap(moves);
  isl_space *space = isl_set_get_space(pairs);
  isl_pw_aff *distance =
      isl_pw_aff_sub(dimension(space, loop->depth), dimension(space, count + loop->depth));
  distance = loop->step < 0 ? isl_pw_aff_neg(distance) : distance;
  isl_pw_aff *step = step_on(loop, space);
  if (how == LAST_OF_TILE)
    distance = isl_pw_aff_add_constant_val(distance, isl_val_one(isl_set_get_ctx(pairs)));
  if (how == WITHIN_TILE)
    pairs = isl_set_intersect(pairs, isl_pw_aff_pos_set(isl_pw_aff_copy(distance)));
  isl_set *allowed = how == WITHIN_TILE  ? isl_pw_aff_lt_set(distance, step)
                     : how == OTHER_TILE ? isl_pw_aff_ge_set(distance, step)
                                         : isl_pw_aff_eq_set(distance, step);
  return isl_set_apply(set, isl_set_unwrap(isl_set_intersect(pairs, allowed)));
}

/* Does the loop end exactly at an outer tile's origin, as in "jj <= ii"? Then its last tile starts
 * there, and reaches beyond the range. */
static bool ends_at_origin(const fp_loop *loop)
{
  bool found = false;
  for (const fp_loop *outer = loop->parent; outer && !found; outer = outer->parent) {
    if (!outer->symbolic_step)
      continue;
    isl_set *last = isl_set_equate(isl_set_copy(loop->range), isl_dim_set, (int)outer->depth,
                                   isl_dim_set, (int)loop->depth);
    isl_space *space = isl_set_get_space(last);
    isl_set *beyond = (loop->step > 0 ? isl_pw_aff_gt_set : isl_pw_aff_lt_set)(
        dimension(space, loop->depth), dimension(space, outer->depth));
    found = isl_set_is_empty(last) == isl_bool_false &&
            isl_set_is_disjoint(loop->range, beyond) == isl_bool_true;
    isl_space_free(space);
    isl_set_free(beyond);
    isl_set_free(last);
  }
  return found;
}

/* The origins that the loop may have, in the space of "like" (kept). */
static isl_set *origins(const fp_loop *loop, bool of_full_tiles, isl_set *like)
{
  isl_set *range = isl_set_copy(loop->range);
  range = isl_set_intersect(range, isl_pw_aff_pos_set(step_on(loop, isl_set_get_space(range))));
  if (of_full_tiles && !ends_at_origin(loop))
    range = isl_set_intersect(range, moved_back(isl_set_copy(range), loop, LAST_OF_TILE));
  return isl_set_add_dims(range, isl_dim_set, isl_set_dim(like, isl_dim_set) - loop->depth - 1);
}

static bool take_is_empty(isl_set *take)
{
  bool empty = isl_set_is_empty(take) == isl_bool_true;
  isl_set_free(take);
  return empty;
}

/* Is whatever lies at an origin between two tiles in one of those? Unless tiles are taken to be
 * full, the second of the two may be past the loop's end, and hold nothing. */
static bool is_covered(isl_set *set, const fp_loop *loop, bool full)
{
  isl_set *lacking = isl_set_subtract(origins(loop, full, set), isl_set_copy(set));
  isl_set *first = isl_set_intersect(moved_back(isl_set_copy(set), loop, WITHIN_TILE), lacking);
  if (full)
    first = isl_set_intersect(first, moved_back(origins(loop, true, set), loop, ONE_STEP));
  return take_is_empty(isl_set_subtract(first, moved_back(isl_set_copy(set), loop, ONE_STEP)));
}

static bool is_partitioned(isl_set *set, const fp_loop *loop, bool full)
{
  return take_is_empty(isl_set_intersect(moved_back(isl_set_copy(set), loop, OTHER_TILE),
                                         isl_set_copy(set))) &&
         is_covered(set, loop, full);
}

static bool is_repeated(isl_set *set, const fp_loop *loop, bool full)
{
  isl_set *everywhere = isl_set_eliminate(isl_set_copy(set), isl_dim_set, loop->depth, 1);
  return take_is_empty(
      isl_set_subtract(isl_set_intersect(everywhere, origins(loop, full, set)), isl_set_copy(set)));
}

/* Return an affine function of the parameters as an operand of a division. Takes "function". */
static const char *operand_text(fp_arena *arena, isl_pw_aff *function)
{
  function = isl_pw_aff_coalesce(function);
  if (isl_pw_aff_n_piece(function) != 1) {
    isl_pw_aff_free(function);
    return NULL;
  }
  function = isl_pw_aff_gist(function, isl_pw_aff_domain(isl_pw_aff_copy(function)));
  const char *text = fp_arena_adopt(arena, fp_affine_text(isl_pw_aff_as_aff(function)));
  return text && strpbrk(text, " *") ? fp_arena_printf(arena, "(%s)", text) : text;
}

/* Replace the origin by a dimension that counts the loop's trips. */
static isl_set *count_trips(fp_arena *arena, isl_set *set, const fp_loop *loop)
{
  /* { [outer iterators] -> [origin] }, where the set has points and the tiles are full */
  unsigned inner = isl_set_dim(set, isl_dim_set) - loop->depth;
  isl_set *outer = isl_set_project_out(isl_set_copy(set), isl_dim_set, loop->depth, inner);
  isl_map *range = isl_map_move_dims(isl_map_from_range(isl_set_copy(loop->range)), isl_dim_in, 0,
                                     isl_dim_out, 0, loop->depth);
  range = isl_map_intersect_domain(range, outer);
  isl_pw_aff *highest = isl_map_dim_max(isl_map_copy(range), 0);
  isl_pw_aff *span = isl_pw_aff_sub(highest, isl_map_dim_min(range, 0));
  span = isl_pw_aff_add_constant_val(span, isl_val_one(isl_set_get_ctx(loop->range)));
  isl_set *lengths = isl_map_range(isl_map_from_pw_aff(span));
  bool is_one_length = isl_set_is_singleton(lengths) == isl_bool_true;
  const char *length = operand_text(arena, isl_set_dim_max(lengths, 0));
  const char *step = operand_text(arena, isl_pw_aff_copy(loop->symbolic_step));
  if (!is_one_length || !length || !step)
    return isl_set_free(set);

  set = isl_set_add_dims(isl_set_project_out(set, isl_dim_set, loop->depth, 1), isl_dim_set, 1);
  int trips = fp_set_add_parameter(&set, fp_arena_printf(arena, "ceil(%s/%s)", length, step));
  unsigned last = isl_set_dim(set, isl_dim_set) - 1;
  isl_space *space = isl_set_get_space(set);
  isl_pw_aff *limit = isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_space_copy(space)),
                                               isl_dim_param, trips);
  set = isl_set_intersect(set, isl_pw_aff_lt_set(dimension(space, last), limit));
  isl_space_free(space);
  return isl_set_lower_bound_si(set, isl_dim_set, last, 0);
}

/* Each of these tries the loop as it is first, which is exact for all sizes, then with full tiles.
 */

static isl_set *merge_visits(fp_arena *arena, isl_set *set, const fp_loop *loop)
{
  for (int full = 0; full <= 1 && set; full++) {
    set = isl_set_intersect(set, origins(loop, full, set));
    if (is_partitioned(set, loop, full))
      return isl_set_coalesce(isl_set_project_out(set, isl_dim_set, loop->depth, 1));
    if (is_repeated(set, loop, full))
      return count_trips(arena, set, loop);
  }
  return isl_set_free(set);
}

static isl_set *merge_elements(isl_set *set, const fp_loop *loop)
{
  for (int full = 0; full <= 1 && set; full++) {
    set = isl_set_intersect(set, origins(loop, full, set));
    if (is_covered(set, loop, full))
      return set;
  }
  return isl_set_free(set);
}

void fp_span_add_tiled(fp_span *span, const fp_reference *reference, isl_set *instances,
                       unsigned fixed)
{
  const fp_statement *statement = reference->statement;
  const fp_loop *tile_loop = statement->parent;
  while (tile_loop && !tile_loop->symbolic_step)
    tile_loop = tile_loop->parent;
  if (!tile_loop) {
    fp_span_add(span, reference, instances);
    return;
  }
  isl_map *access = isl_map_intersect_domain(isl_map_copy(reference->access), instances);
  access = isl_map_reset_tuple_id(isl_map_reset_tuple_id(access, isl_dim_in), isl_dim_out);
  /* { [iterators, element] } */
  isl_set *elements = isl_set_flatten(isl_map_wrap(access));
  for (const fp_loop *loop = statement->parent; loop; loop = loop->parent)
    if (loop->symbolic_step && loop->depth < fixed)
      elements = isl_set_intersect(elements, origins(loop, true, elements));
  isl_set *visits = isl_set_project_out(isl_set_copy(elements), isl_dim_set, statement->depth,
                                        reference->array->rank);
  for (const fp_loop *loop = statement->parent; loop; loop = loop->parent) {
    if (loop->symbolic_step && loop->depth >= fixed) {
      visits = merge_visits(&span->arena, visits, loop);
      elements = merge_elements(elements, loop);
    }
    elements = isl_set_coalesce(isl_set_project_out(elements, isl_dim_set, loop->depth, 1));
  }
  elements = isl_set_set_tuple_name(elements, reference->array->name);
  fp_span_add_part(span, reference, elements, visits);
}

isl_set *fp_in_real_tiles(isl_set *instances, const fp_loop *loop)
{
  isl_id *name = isl_set_get_tuple_id(instances);
  isl_set *all = isl_set_reset_tuple_id(instances);
  isl_set *positive = isl_set_intersect(isl_set_copy(all), origins(loop, false, all));
  if (!is_covered(positive, loop, false))
    all = isl_set_intersect(all, origins(loop, true, positive));
  isl_set_free(positive);
  return isl_set_set_tuple_id(all, name);
}

static bool lies_in_tiles(const fp_reference *reference)
{
  isl_map *access = fp_reference_elements(reference);
  access = isl_map_reset_tuple_id(isl_map_reset_tuple_id(access, isl_dim_in), isl_dim_out);
  isl_set *elements = isl_set_flatten(isl_map_wrap(access));
  for (const fp_loop *loop = reference->statement->parent; loop; loop = loop->parent) {
    elements = loop->symbolic_step ? merge_elements(elements, loop) : elements;
    elements = isl_set_coalesce(isl_set_project_out(elements, isl_dim_set, loop->depth, 1));
  }
  bool is_merged = elements != NULL;
  isl_set_free(elements);
  return is_merged;
}

bool fp_steps_make_tiles(const fp_region *region)
{
  bool are_tiles = true;
  for (size_t i = 0; are_tiles && i < region->references.count; i++) {
    const fp_loop *loop = region->references.items[i]->statement->parent;
    while (loop && !loop->symbolic_step)
      loop = loop->parent;
    are_tiles = !loop || lies_in_tiles(region->references.items[i]);
  }
  return are_tiles;
}
