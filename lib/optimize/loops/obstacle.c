#include "optimize/loops/obstacle.h"

#include "region/relations.h"
#include "support/number.h"

#include <isl/ilp.h>
#include <isl/space.h>
#include <isl/val.h>
#include <stdlib.h>

typedef struct {
  fp_arena *arena;
  const fp_band *band;
  const fp_loop *loop;
  const fp_reference *from, *to;
} suspect;

/* Return a description of what is wrong with "pairs" (kept), or NULL. */
typedef const char *examiner(const suspect *self, isl_map *pairs);

/* Examine the pairs that each loop from self->loop inwards carries. */
static const char *examine_levels(const suspect *self, examiner *examine)
{
  const fp_statement *source = self->from->statement;
  unsigned last = fp_common_loop(source, self->to->statement)->depth;
  /* { Source[i] -> Sink[j] } */
  isl_map *pairs = isl_map_apply_range(fp_reference_elements(self->from),
                                       isl_map_reverse(fp_reference_elements(self->to)));
  const char *found = NULL;
  for (unsigned depth = 0; depth <= last && !found; depth++) {
    if (depth >= self->loop->depth) {
      isl_map *carried = fp_later_along(isl_map_copy(pairs), fp_statement_loop(source, depth));
      found = isl_map_is_empty(carried) == isl_bool_false ? examine(self, carried) : NULL;
      isl_map_free(carried);
    }
    pairs = isl_map_equate(pairs, isl_dim_in, (int)depth, isl_dim_out, (int)depth);
  }
  isl_map_free(pairs);
  return found;
}

static const char *find(suspect self, fp_group group, examiner *examine)
{
  fp_reference_list all = {0};
  for (size_t i = 0; i < group.count; i++) {
    fp_reference_list lists[] = {group.items[i]->references, group.items[i]->scalars};
    for (size_t l = 0; l < FP_LENGTH(lists); l++)
      for (size_t r = 0; r < lists[l].count; r++)
        FP_PUSH(self.arena, all, lists[l].items[r]);
  }
  /* A flow of values, from a write to a read, is the easiest kind to recognise. */
  const char *found = NULL;
  for (int wants_flow = 1; wants_flow >= 0; wants_flow--)
    for (size_t i = 0; i < all.count * all.count && !found; i++) {
      self.from = all.items[i / all.count];
      self.to = all.items[i % all.count];
      bool is_flow = self.from->kind == FP_WRITE && self.to->kind == FP_READ;
      if (self.from->array == self.to->array && (wants_flow ? is_flow : self.to->kind == FP_WRITE))
        found = examine_levels(&self, examine);
    }
  return found;
}

static const char *reference_text(fp_arena *arena, const fp_reference *reference)
{
  unsigned line = reference->position.line;
  line = line ? line : reference->statement->position.line;
  return fp_arena_printf(arena, "the %s of %s%s", reference->kind == FP_WRITE ? "write" : "read",
                         reference->text, line ? fp_arena_printf(arena, " (line %u)", line) : "");
}

/* "distance -1" in iterations of "loop", or "varying" where it is not one number. */
static const char *distance_text(fp_arena *arena, isl_map *pairs, const fp_loop *loop,
                                 const char *varying)
{
  isl_map *along = isl_map_copy(pairs);
  for (enum isl_dim_type side = isl_dim_in; side <= isl_dim_out; side++) {
    along = isl_map_project_out(along, side, 0, loop->depth);
    along = isl_map_project_out(along, side, 1, isl_map_dim(along, side) - 1);
    along = isl_map_reset_tuple_id(along, side);
  }
  isl_set *steps = isl_set_project_out_all_params(isl_map_deltas(along));
  isl_val *least = isl_set_dim_min_val(isl_set_copy(steps), 0);
  isl_val *most = isl_set_dim_max_val(steps, 0);
  const char *text = varying;
  if (isl_val_eq(least, most) == isl_bool_true)
    text = fp_arena_printf(arena, "distance %g", fp_val_to_double(least) / (double)loop->step);
  isl_val_free(least);
  isl_val_free(most);
  return text;
}

static const char *describe(const suspect *self, isl_map *pairs, const fp_loop *loop,
                            const char *direction)
{
  return fp_arena_printf(self->arena, "the dependence from %s to %s, which has %s along loop %s",
                         reference_text(self->arena, self->from),
                         reference_text(self->arena, self->to),
                         distance_text(self->arena, pairs, loop, direction), loop->name);
}

/* { S[i] -> the number of its tile along "loop" } */
static isl_pw_aff *tile_number(const suspect *self, const fp_reference *reference,
                               const fp_loop *loop)
{
  isl_set *domain = reference->statement->domain;
  isl_val *width = isl_val_int_from_si(isl_set_get_ctx(domain),
                                       self->loop->request.tiles[loop->depth - self->loop->depth]);
  isl_aff *position = fp_band_position(self->band, loop->depth, isl_set_get_space(domain));
  return isl_pw_aff_from_aff(
      isl_aff_floor(isl_aff_scale_down_val(position, isl_val_mul_ui(width, llabs(loop->step)))));
}

static const char *reversed_by_tiles(const suspect *self, isl_map *pairs)
{
  isl_map *together = isl_map_copy(pairs);
  const char *found = NULL;
  for (unsigned i = 0; i < self->loop->request.tile_count && !found; i++) {
    const fp_loop *loop = fp_band_loop(self->band, self->loop->depth + i);
    isl_pw_aff *from = tile_number(self, self->from, loop), *to = tile_number(self, self->to, loop);
    isl_map *reversed = isl_map_intersect(
        isl_map_copy(together), isl_pw_aff_gt_map(isl_pw_aff_copy(from), isl_pw_aff_copy(to)));
    if (isl_map_is_empty(reversed) == isl_bool_false)
      found = describe(self, reversed, loop, "a backward direction");
    isl_map_free(reversed);
    together = isl_map_intersect(together, isl_pw_aff_eq_map(from, to));
  }
  isl_map_free(together);
  return found;
}

const char *fp_tiling_obstacle(fp_planned_nest *nest, fp_group group, const fp_band *band,
                               const fp_loop *loop)
{
  return find((suspect){.arena = &nest->arena, .band = band, .loop = loop}, group,
              reversed_by_tiles);
}

static const char *runs_upwards(const suspect *self, isl_map *pairs)
{
  const fp_statement *source = self->from->statement, *sink = self->to->statement;
  if (source->index <= sink->index || source->parent == sink->parent)
    return NULL;
  for (unsigned depth = self->loop->depth; depth <= fp_common_loop(source, sink)->depth; depth++) {
    const fp_loop *loop = fp_statement_loop(source, depth);
    isl_map *carried = fp_later_along(isl_map_copy(pairs), loop);
    bool is_carrier = isl_map_is_empty(carried) == isl_bool_false;
    isl_map_free(carried);
    if (is_carrier)
      return describe(self, pairs, loop, "a forward direction");
  }
  return NULL;
}

const char *fp_distribution_obstacle(fp_planned_nest *nest, fp_group cycle, const fp_loop *loop)
{
  const char *found = find((suspect){.arena = &nest->arena, .loop = loop}, cycle, runs_upwards);
  return found ? found : "a cycle of dependences";
}
