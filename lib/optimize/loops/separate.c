/* After Quilleré: along each axis, pieces share a loop only if their places interleave. A loop of
 * one iteration is left out, unless there are others in it: they keep their depths for blocking. */
#include "optimize/loops/separate.h"

#include <isl/space.h>

typedef struct {
  fp_restatement *result;
  fp_placed_pieces pieces;
  const fp_new_axis *axes;
  unsigned count;     /* of axes */
  fp_statement *keys; /* one for each piece, to stand for it in groups */
  fp_arena arena;
} separator;

static const fp_placed_piece *piece_of(const separator *self, const fp_statement *key)
{
  return &self->pieces.items[key - self->keys];
}

/* { [outer places] -> [its place along "axis"] } */
static isl_map *places_along(const separator *self, const fp_statement *key, unsigned axis)
{
  isl_set *places = isl_map_range(isl_map_copy(piece_of(self, key)->places));
  places = isl_set_project_out(places, isl_dim_set, axis + 1, self->count - axis - 1);
  return isl_map_move_dims(isl_map_from_range(places), isl_dim_in, 0, isl_dim_out, 0, axis);
}

static fp_groups interleaved_groups(separator *self, fp_group group, unsigned axis)
{
  fp_dependences order = {0};
  for (size_t i = 0; i < group.count * group.count; i++) {
    const fp_statement *a = group.items[i / group.count], *b = group.items[i % group.count];
    isl_map *pairs = isl_map_apply_range(isl_map_reverse(places_along(self, a, axis)),
                                         places_along(self, b, axis));
    pairs = isl_map_order_le(pairs, isl_dim_in, 0, isl_dim_out, 0);
    if (isl_map_is_empty(pairs) != isl_bool_true)
      FP_PUSH(&self->arena, order, (fp_dependence){.source = a, .sink = b});
    isl_map_free(pairs);
  }
  return fp_dependence_components(order, group, &self->arena);
}

static bool needs_loop(const separator *self, fp_group group, unsigned axis)
{
  if (axis + 1 < self->count && needs_loop(self, group, axis + 1))
    return true;
  isl_map *all = places_along(self, group.items[0], axis);
  for (size_t i = 1; i < group.count; i++)
    all = isl_map_union(all, places_along(self, group.items[i], axis));
  bool is_single = isl_map_is_single_valued(all) == isl_bool_true;
  isl_map_free(all);
  return !is_single;
}

/* "kept" has a bit for each axis with a loop. */
static bool add_piece(const separator *self, fp_loop *parent, const fp_statement *key,
                      unsigned kept)
{
  isl_map *instances = isl_map_copy(piece_of(self, key)->places);
  isl_multi_aff *iterators =
      isl_multi_aff_identity_on_domain_space(isl_space_range(isl_map_get_space(instances)));
  const fp_loop *loop = parent;
  for (int a = (int)self->count; a-- > 0;) {
    if (!loop || !(kept >> a & 1)) {
      iterators = isl_multi_aff_drop_dims(iterators, isl_dim_out, a, 1);
      continue;
    }
    if (loop->step < 0)
      iterators =
          isl_multi_aff_set_at(iterators, a, isl_aff_neg(isl_multi_aff_get_at(iterators, a)));
    loop = loop->parent;
  }
  return fp_restate_piece(self->result, parent, piece_of(self, key)->source,
                          isl_map_apply_range(instances, isl_map_from_multi_aff(iterators)));
}

static bool separate(separator *self, fp_loop *parent, fp_group group, unsigned axis, unsigned kept)
{
  bool done = true;
  for (size_t i = 0; done && axis == self->count && i < group.count; i++)
    done = add_piece(self, parent, group.items[i], kept);
  fp_groups parts = axis < self->count ? interleaved_groups(self, group, axis) : (fp_groups){0};
  for (size_t i = 0; done && !self->arena.failed && i < parts.count; i++) {
    const fp_new_axis *own = &self->axes[axis];
    if (!needs_loop(self, parts.items[i], axis)) {
      done = separate(self, parent, parts.items[i], axis + 1, kept);
      continue;
    }
    fp_loop *loop =
        fp_restate_loop(self->result, parent, own->like, own->name, own->is_downward ? -1 : 1);
    done = loop && separate(self, loop, parts.items[i], axis + 1, kept | 1U << axis);
  }
  return done;
}

bool fp_separate_pieces(fp_restatement *result, fp_placed_pieces pieces, const fp_new_axis *axes)
{
  if (!pieces.count)
    return false;
  separator self = {result, pieces, axes, .count = isl_map_dim(pieces.items->places, isl_dim_out)};
  self.keys = FP_NEW_ARRAY(&self.arena, fp_statement, pieces.count);
  fp_group all = {0};
  for (size_t i = 0; self.keys && i < pieces.count; i++)
    FP_PUSH(&self.arena, all, &self.keys[i]);
  bool done = self.keys && !self.arena.failed && separate(&self, NULL, all, 0, 0) &&
              !self.arena.failed && result->region->body.count == 1 &&
              result->region->body.items->loop;
  fp_arena_clear(&self.arena);
  return done;
}
