/* Schedules for wavefronts and time tiles, built from the leaves up. */
#include "optimize/loops/distance.h"
#include "optimize/loops/skew.h"
#include "optimize/loops/step.h"
#include "optimize/loops/wrap.h"

#include <isl/space.h>
#include <stdlib.h>

/* The statements in source order, in "passes" (taken). */
static isl_schedule *statements_in(const fp_wavefront *self, isl_set *passes)
{
  isl_schedule *body = NULL;
  for (size_t i = 0; i < self->band->statements.count; i++) {
    const fp_statement *statement = self->band->statements.items[i];
    isl_set *part =
        isl_set_preimage_multi_aff(isl_set_copy(passes), fp_wavefront_pass(self, statement));
    isl_schedule *next = fp_schedule_leaf(isl_set_intersect(part, isl_set_copy(statement->domain)));
    body = i ? fp_schedule_then(body, next) : next;
  }
  isl_set_free(passes);
  return body;
}

static isl_union_pw_aff *pass_order(const fp_wavefront *self, unsigned depth)
{
  isl_union_pw_aff *order = fp_no_order(self->band->statements);
  for (size_t i = 0; i < self->band->statements.count; i++) {
    isl_multi_aff *pass = fp_wavefront_pass(self, self->band->statements.items[i]);
    order = fp_add_order(order, isl_multi_aff_get_at(pass, (int)depth));
    isl_multi_aff_free(pass);
  }
  return order;
}

static isl_schedule *row_by_row(const fp_wavefront *self, isl_set *passes)
{
  fp_group group = self->band->statements;
  isl_schedule *body =
      fp_wrap_loop(statements_in(self, passes), fp_loop_order(group, self->band->first + 1),
                   isl_ast_loop_default, NULL);
  return fp_wrap_loop(body, fp_loop_order(group, self->band->first), isl_ast_loop_default, NULL);
}

/* The passes at or after one of "passes" (taken), in the same rows. */
static isl_set *from_then_on(isl_set *passes, unsigned step)
{
  isl_map *later = isl_map_universe(isl_space_map_from_set(isl_set_get_space(passes)));
  for (unsigned d = 0; d < step; d++)
    later = isl_map_equate(later, isl_dim_in, d, isl_dim_out, d);
  return isl_set_apply(passes, isl_map_order_le(later, isl_dim_in, step, isl_dim_out, step));
}

/* For each block of rows: their starts, the full passes, and their ends. A block with no full
 * pass runs as in the source. */
static isl_schedule *wavefront_schedule(const fp_wavefront *self)
{
  unsigned row = self->band->first;
  isl_set *full = fp_wavefront_full_passes(self);
  isl_set *started = from_then_on(isl_set_copy(full), row + 1);
  isl_set *ends = isl_set_subtract(isl_set_copy(started), isl_set_copy(full));
  isl_schedule *jammed =
      fp_wrap_loop(statements_in(self, full), fp_loop_order(self->band->statements, row),
                   isl_ast_loop_unroll, NULL);
  isl_set *blocks = isl_set_eliminate(isl_set_copy(started), isl_dim_set, row + 1, 1);
  isl_schedule *body = row_by_row(self, isl_set_subtract(isl_set_copy(blocks), started));
  body = fp_schedule_then(
      body, fp_wrap_loop(jammed, pass_order(self, row + 1), isl_ast_loop_atomic, NULL));
  body = fp_schedule_then(body, row_by_row(self, ends));
  body = fp_schedule_then(body, row_by_row(self, isl_set_complement(blocks)));
  return fp_wrap_loop(body, pass_order(self, row), isl_ast_loop_atomic, NULL);
}

/* { S[i] -> the steps of time since the first } */
static isl_aff *time_of(const fp_time_tiling *self, const fp_statement *statement)
{
  return isl_aff_add_constant_si(fp_progress(statement, self->depth), -self->first_step);
}

/* The values of time in a tile. */
static int64_t steps_of(const fp_time_tiling *self)
{
  return self->steps * llabs(self->source->loop->step);
}

/* Each tile of time leans from its own first step, so its tiles in space start at one place. */
static isl_union_pw_aff *tiles_along(const fp_time_tiling *self, const fp_axis *axis)
{
  isl_union_pw_aff *order = fp_no_order(self->statements);
  for (size_t i = 0; i < self->statements.count; i++) {
    const fp_statement *statement = self->statements.items[i];
    isl_aff *time = isl_aff_sub(time_of(self, statement),
                                fp_tile_start(time_of(self, statement), steps_of(self)));
    isl_aff *place =
        isl_aff_add(fp_axis_subscript(axis, statement), fp_aff_times(time, axis->skew));
    order = fp_add_order(
        order, fp_tile_start(isl_aff_add_constant_si(place, axis->shifts[i]), axis->size));
  }
  return order;
}

static isl_schedule *time_tile_schedule(const fp_time_tiling *self)
{
  isl_schedule *body = fp_source_loop(self->nest, self->statements, self->depth);
  for (unsigned a = 0; a < self->axis_count; a++)
    body = fp_wrap_loop(body, tiles_along(self, &self->axes[a]), isl_ast_loop_atomic, NULL);
  isl_union_pw_aff *order = fp_no_order(self->statements);
  for (size_t i = 0; i < self->statements.count; i++)
    order = fp_add_order(order,
                         fp_tile_start(time_of(self, self->statements.items[i]), steps_of(self)));
  return fp_wrap_loop(body, order, isl_ast_loop_atomic, NULL);
}

isl_schedule *fp_skewing_schedule(const fp_skewing *skewing)
{
  return skewing->wavefront ? wavefront_schedule(skewing->wavefront)
                            : time_tile_schedule(skewing->tiling);
}
