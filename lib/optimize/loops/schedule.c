/* A band becomes, from the outside in: the tile loops that its copies use; the copies; the other
 * tile loops; the loops over register tiles; and a sequence that splits full tiles from partial
 * ones, each with its own innermost loop. Trees are built from the leaves up. */
#include "optimize/loops/schedule.h"

#include "optimize/loops/block.h"
#include "optimize/loops/expansion_plan.h"
#include "optimize/loops/fusion.h"
#include "optimize/loops/pack.h"
#include "optimize/loops/restate.h"
#include "optimize/loops/wrap.h"

#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/union_set.h>
#include <isl/val.h>
#include <math.h>
#include <stdlib.h>

/* A loop to wrap around a schedule, over blocks of "size" iterations of a source loop. */
typedef struct {
  const fp_loop *loop;
  const fp_band *band; /* gives the blocks' origin; not needed for single iterations */
  int64_t size;
  enum isl_ast_loop_type type;
  const char *mark;
  const fp_blocking *blocking; /* if set, the loop is over its blocks */
} wrapper;

/* { S[i] -> where the block that holds i starts } */
static isl_aff *block_start(wrapper loop, isl_space *space)
{
  if (loop.blocking)
    return fp_block_start(loop.blocking, loop.loop->depth - loop.blocking->first, space);
  if (loop.size == 1) {
    isl_aff *iterator =
        isl_aff_var_on_domain(isl_local_space_from_space(space), isl_dim_set, loop.loop->depth);
    return loop.loop->step < 0 ? isl_aff_neg(iterator) : iterator;
  }
  isl_aff *position = fp_band_position(loop.band, loop.loop->depth, space);
  if (!position)
    return NULL;
  isl_val *width = isl_val_mul_ui(isl_val_int_from_si(isl_aff_get_ctx(position), loop.size),
                                  llabs(loop.loop->step));
  position = isl_aff_floor(isl_aff_scale_down_val(position, isl_val_copy(width)));
  return isl_aff_scale_val(position, width);
}

static isl_schedule *wrap(isl_schedule *body, wrapper loop)
{
  isl_union_set *domain = isl_schedule_get_domain(body);
  isl_set_list *sets = isl_union_set_get_set_list(domain);
  isl_union_pw_aff *time = isl_union_pw_aff_empty(isl_union_set_get_space(domain));
  for (int i = 0; i < isl_set_list_size(sets); i++) {
    isl_set *set = isl_set_list_get_at(sets, i);
    time = fp_add_order(time, block_start(loop, isl_set_get_space(set)));
    isl_set_free(set);
  }
  isl_set_list_free(sets);
  isl_union_set_free(domain);
  return fp_wrap_loop(body, time, loop.type, loop.mark);
}

static wrapper blocks(const fp_band *band, unsigned loop, int64_t size)
{
  return (wrapper){fp_band_loop(band, loop), band, size, isl_ast_loop_atomic, NULL, NULL};
}

static isl_schedule *nothing(const fp_region *region)
{
  return isl_schedule_empty(fp_region_parameter_space(region));
}

static isl_set *iterations(const fp_band *band, size_t index)
{
  const fp_statement *statement = band->statements.items[index];
  const fp_blocking *blocking = band->nest->blocking;
  return isl_set_reset_tuple_id(blocking ? fp_stand_in_outline(blocking, statement)
                                         : isl_set_copy(statement->domain));
}

/* { [i] }: the points of the blocks of "sizes" in which every statement runs at every one of the
 * first "lengths" points. */
static isl_set *full_blocks(const fp_band *band, const int64_t *sizes, const int64_t *lengths)
{
  isl_set *common = iterations(band, 0);
  for (size_t i = 1; i < band->statements.count; i++)
    common = isl_set_intersect(common, iterations(band, i));
  isl_multi_aff *start = isl_multi_aff_identity_on_domain_space(isl_set_get_space(common));
  for (unsigned d = band->first; d < band->depth; d++)
    start = isl_multi_aff_set_aff(
        start, d, block_start(blocks(band, d, sizes[d]), isl_set_get_space(common)));

  /* { [block] -> [i] }, for blocks anywhere: the divisions come in only at the end. */
  isl_map *points = isl_map_universe(isl_space_map_from_set(isl_set_get_space(common)));
  for (unsigned d = 0; d < band->depth; d++) {
    if (d < band->first) {
      points = isl_map_equate(points, isl_dim_in, d, isl_dim_out, d);
      continue;
    }
    isl_space *space = isl_set_get_space(common);
    isl_aff *low =
        isl_aff_var_on_domain(isl_local_space_from_space(isl_space_copy(space)), isl_dim_set, d);
    isl_pw_aff *high =
        isl_pw_aff_from_aff(isl_aff_add_constant_si(isl_aff_copy(low), (int)lengths[d] - 1));
    isl_pw_aff *own = isl_pw_aff_from_aff(sizes[d] == 1 ? block_start(blocks(band, d, 1), space)
                                                        : fp_band_position(band, d, space));
    points = isl_map_intersect(points,
                               isl_pw_aff_le_map(isl_pw_aff_from_aff(low), isl_pw_aff_copy(own)));
    points = isl_map_intersect(points, isl_pw_aff_ge_map(high, own));
  }
  isl_set *partial = isl_map_domain(isl_map_subtract_range(points, common));
  return isl_set_preimage_multi_aff(isl_set_coalesce(isl_set_complement(partial)), start);
}

/* The statements in source order, at the iterations in "where" (taken). */
static isl_schedule *statements_at(const fp_band *band, isl_set *where)
{
  isl_schedule *body = nothing(band->nest->region);
  for (size_t i = 0; i < band->statements.count; i++) {
    isl_set *domain = band->statements.items[i]->domain;
    isl_set *part = isl_set_set_tuple_id(isl_set_copy(where), isl_set_get_tuple_id(domain));
    body = fp_schedule_then(body, fp_schedule_leaf(isl_set_intersect(isl_set_copy(domain), part)));
  }
  isl_set_free(where);
  return body;
}

static bool moves_a_write(const fp_band *band, unsigned loop)
{
  for (size_t i = 0; i < band->body->streams.count; i++)
    if (band->body->streams.items[i].is_written &&
        band->body->streams.items[i].shape->loops >> loop & 1)
      return true;
  return false;
}

/* Wrap the loops of a register tile around "body". Updates of one element end up side by side,
 * where the compiler keeps it in a register without having to tell rows apart. */
static isl_schedule *wrap_register_tile(const fp_band *band, const fp_variant *variant,
                                        isl_schedule *body, enum isl_ast_loop_type type)
{
  for (int moves = 0; moves < 2; moves++)
    for (unsigned d = band->depth; d-- > band->first;)
      if (variant->jams[d] > 1 && moves_a_write(band, d) == moves)
        body = wrap(body, (wrapper){fp_band_loop(band, d), band, 1, type, NULL, NULL});
  return body;
}

static isl_schedule *innermost_part(const fp_band *band, const fp_variant *variant, isl_set *where,
                                    bool is_unrolled)
{
  wrapper inner = blocks(band, fp_variant_inner(band, variant), 1);
  if (fp_variant_is_parallel(band, variant))
    inner.mark = fp_variant_vectorizes(band, variant) ? FP_MARK_VECTORIZE : FP_MARK_SCALAR;
  /* One loop over a union of ranges would test every iteration. */
  inner.type = band->statements.count == 1 ? isl_ast_loop_separate : isl_ast_loop_default;
  isl_schedule *body = statements_at(band, where);
  if (is_unrolled)
    return wrap(wrap_register_tile(band, variant, body, isl_ast_loop_unroll), inner);
  return wrap_register_tile(band, variant, wrap(body, inner), isl_ast_loop_atomic);
}

static isl_set *iterations_anywhere(const fp_band *band)
{
  isl_space *space = isl_set_get_space(band->statements.items[0]->domain);
  return isl_set_universe(isl_space_reset_tuple_id(space, isl_dim_set));
}

/* Full register tiles, or without them full tiles of constant length; then the ends of
 * windows; then the rest. */
static isl_schedule *split_innermost(const fp_band *band, const fp_variant *variant)
{
  unsigned inner = fp_variant_inner(band, variant);
  fp_variant box = *variant;
  bool is_jammed = fp_variant_is_jammed(band, variant);
  if (!is_jammed && variant->is_tiled && llabs(fp_band_loop(band, inner)->step) == 1)
    box.jams[inner] = variant->tiles[inner];
  else if (!is_jammed)
    return innermost_part(band, variant, iterations_anywhere(band), false);
  isl_set *full = full_blocks(band, box.jams, box.jams);
  isl_set *rest = isl_set_complement(isl_set_copy(full));
  isl_schedule *body = innermost_part(band, variant, full, true);
  for (unsigned d = band->first; is_jammed && d < band->depth; d++) {
    fp_variant end = box;
    while (fp_is_open_window(&band->loops[d]) && --end.jams[d] > 1) {
      isl_set *part = isl_set_intersect(full_blocks(band, box.jams, end.jams), isl_set_copy(rest));
      rest = isl_set_coalesce(isl_set_subtract(rest, isl_set_copy(part)));
      body = fp_schedule_then(body, innermost_part(band, variant, part, true));
    }
  }
  return fp_schedule_then(body, innermost_part(band, variant, rest, false));
}

/* A copy walks its array in memory order. */
static isl_schedule *copy_schedule(const fp_band *band, const fp_variant *variant,
                                   const fp_stream *stream, fp_plan *plan)
{
  const double *strides = stream->shape->strides;
  isl_schedule *copy = fp_schedule_leaf(fp_pack_stream(band, variant, stream, plan));
  for (unsigned left = variant->packed;;) {
    unsigned next = band->depth;
    for (unsigned d = band->first; d < band->depth; d++)
      if (left >> d & 1 && (next == band->depth || fabs(strides[d]) <= fabs(strides[next])))
        next = d;
    if (next >= band->depth)
      return copy;
    wrapper loop = blocks(band, next, 1);
    /* In one that transposes, vectors would only be taken apart again. */
    if (left == variant->packed && next != fp_variant_inner(band, variant))
      loop.mark = FP_MARK_SCALAR;
    copy = wrap(copy, loop);
    left &= ~(1U << next);
  }
}

static isl_schedule *wrap_tiles(const fp_band *band, const fp_variant *variant, unsigned loop,
                                isl_schedule *body)
{
  bool is_whole_block = variant->tiles[loop] == band->loops[loop].block;
  return is_whole_block ? body : wrap(body, blocks(band, loop, variant->tiles[loop]));
}

static isl_schedule *within_tile(const fp_band *band, const fp_variant *variant)
{
  isl_schedule *body = split_innermost(band, variant);
  for (unsigned place = band->depth; place > band->first; place--) {
    unsigned loop = variant->order[place - 1];
    if (place < band->depth && (!variant->is_tiled || variant->tiles[loop] > variant->jams[loop]))
      body = wrap(body, blocks(band, loop, variant->jams[loop]));
  }
  return body;
}

/* Takes both. */
static isl_schedule *only_at(isl_schedule *schedule, isl_set *sizes)
{
  return isl_schedule_intersect_domain(
      schedule, isl_union_set_intersect_params(isl_schedule_get_domain(schedule), sizes));
}

/* Run the thin version in place of "body" (taken) at its sizes. */
static isl_schedule *or_thin(const fp_band *band, const fp_variant *variant, isl_schedule *body)
{
  if (!variant->thin)
    return body;
  isl_set *wide = fp_variant_wide_sizes(band, variant);
  isl_schedule *thin =
      only_at(within_tile(band, variant->thin), isl_set_complement(isl_set_copy(wide)));
  return fp_schedule_then(only_at(body, wide), thin);
}

static isl_schedule *band_schedule(const fp_band *band, const fp_variant *variant, fp_plan *plan)
{
  isl_schedule *body = within_tile(band, variant);
  if (!variant->is_tiled)
    return or_thin(band, variant, body);
  unsigned order[FP_MAX_DEPTH];
  unsigned place = band->depth, copies = fp_variant_tile_order(band, variant, order);
  for (; place > copies; place--)
    body = wrap_tiles(band, variant, order[place - 1], body);
  body = or_thin(band, variant, body);
  for (size_t i = band->body->streams.count; i-- > 0;)
    if (fp_is_packed(&band->body->streams.items[i], variant->packed))
      body =
          fp_schedule_then(copy_schedule(band, variant, &band->body->streams.items[i], plan), body);
  for (; place > band->first; place--)
    body = wrap_tiles(band, variant, order[place - 1], body);
  return body;
}

static isl_schedule *blocked_schedule(const fp_step *step, fp_plan *plan)
{
  const fp_blocking *blocking = step->blocking;
  size_t known = plan->redirections.count;
  isl_schedule *body = fp_step_schedule(&step->children.items[0], plan);
  for (size_t i = known; i < plan->redirections.count; i++)
    plan->redirections.items[i].reference = plan->redirections.items[i].reference->origin;
  fp_plan_expansions(blocking, plan);
  for (unsigned b = blocking->count; b-- > 0;)
    body = wrap(
        body,
        (wrapper){.loop = blocking->loops[b], .type = isl_ast_loop_atomic, .blocking = blocking});
  return body;
}

isl_schedule *fp_step_schedule(const fp_step *step, fp_plan *plan)
{
  if (step->kind == FP_STEP_BLOCKED)
    return blocked_schedule(step, plan);
  if (step->kind == FP_STEP_RESTATED) {
    const fp_plan before = *plan;
    return fp_restatement_undo(step->restatement, fp_step_schedule(step->children.items, plan),
                               plan, &before);
  }
  if (step->kind == FP_STEP_FUSED)
    return fp_fusion_schedule(step->fusion, plan);
  if (step->kind == FP_STEP_STATEMENT)
    return fp_schedule_leaf(isl_set_copy(step->statement->domain));
  if (step->kind == FP_STEP_SKEWED)
    return fp_skewing_schedule(&step->skewing);
  if (step->kind == FP_STEP_BAND)
    return band_schedule(step->band, step->variant, plan);
  isl_schedule *body = NULL;
  for (size_t i = 0; i < step->children.count; i++) {
    isl_schedule *child = fp_step_schedule(&step->children.items[i], plan);
    body = i ? fp_schedule_then(body, child) : child;
  }
  if (step->kind == FP_STEP_DISTRIBUTED)
    return body;
  if (step->tile_size)
    return wrap(body, blocks(step->band, step->loop->depth, step->tile_size));
  return wrap(body, (wrapper){.loop = step->loop, .size = 1, .type = isl_ast_loop_default});
}
