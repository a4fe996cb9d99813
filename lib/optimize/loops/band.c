#include "optimize/loops/band.h"

#include <isl/local_space.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static unsigned loops_going(const fp_dependence *dependence, unsigned directions)
{
  unsigned loops = 0;
  for (unsigned d = 0; d < FP_MAX_DEPTH; d++)
    loops |= dependence->directions[d] & directions ? 1U << d : 0;
  return loops;
}

static bool locks(const fp_dependence *dependence)
{
  return !dependence->is_private && !dependence->is_reduction &&
         loops_going(dependence, FP_BACKWARD);
}

static bool has_one_domain(fp_group statements)
{
  isl_set *first = isl_set_reset_tuple_id(isl_set_copy(statements.items[0]->domain));
  bool is_same = true;
  for (size_t i = 1; is_same && i < statements.count; i++) {
    isl_set *own = isl_set_reset_tuple_id(isl_set_copy(statements.items[i]->domain));
    is_same = isl_set_plain_is_equal(first, own) == isl_bool_true;
    isl_set_free(own);
  }
  isl_set_free(first);
  return is_same;
}

fp_band *fp_band_new(fp_planned_nest *nest, fp_group statements, unsigned first)
{
  fp_band *band = FP_NEW(&nest->arena, fp_band);
  const fp_loop_body *body = fp_nest_body(nest, statements, true);
  if (!band || !body)
    return NULL;
  *band = (fp_band){.nest = nest,
                    .body = body,
                    .statements = statements,
                    .first = first,
                    .depth = body->depth,
                    .has_one_domain = has_one_domain(statements),
                    .loops = body->main->loops};
  fp_dependences all = fp_dependences_within(nest->dependences, statements, first, &nest->arena);
  for (size_t i = 0; i < all.count; i++) {
    if (!all.items[i].is_private)
      FP_PUSH(&nest->arena, band->dependences, all.items[i]);
    if (locks(&all.items[i]))
      band->locked |= loops_going(&all.items[i], FP_BACKWARD | FP_FORWARD);
  }
  return band;
}

const fp_loop *fp_band_loop(const fp_band *band, unsigned loop)
{
  return fp_statement_loop(band->statements.items[0], loop);
}

isl_aff *fp_band_position(const fp_band *band, unsigned loop, isl_space *space)
{
  isl_aff *position = isl_aff_var_on_domain(isl_local_space_from_space(space), isl_dim_set, loop);
  position = isl_aff_add_constant_si(position, (int)-band->loops[loop].origin);
  return fp_band_loop(band, loop)->step < 0 ? isl_aff_neg(position) : position;
}

const fp_dependence *fp_band_obstacle(const fp_band *band)
{
  for (size_t i = 0; i < band->dependences.count; i++)
    if (locks(&band->dependences.items[i]))
      return &band->dependences.items[i];
  return NULL;
}

bool fp_band_can_block(const fp_band *band, unsigned loop)
{
  unsigned from_here = band->locked >> loop;
  return !(from_here & 1) || from_here == 1;
}

fp_variant fp_variant_original(const fp_band *band)
{
  fp_variant variant = {0};
  for (unsigned d = 0; d < band->depth; d++) {
    variant.order[d] = d;
    variant.tiles[d] = variant.jams[d] = 1;
  }
  return variant;
}

bool fp_variant_can_block(const fp_band *band, const fp_variant *variant, unsigned loop)
{
  fp_band rest = *band;
  for (unsigned d = loop + 1; d < band->depth; d++)
    if (band->loops[d].is_fixed && band->loops[d].extent == (double)variant->jams[d])
      rest.locked &= ~(1U << d);
  return fp_band_can_block(&rest, loop);
}

unsigned fp_variant_inner(const fp_band *band, const fp_variant *variant)
{
  return variant->order[band->depth - 1];
}

const fp_variant *fp_variant_in_use(const fp_band *band, const fp_variant *variant)
{
  bool is_short = band->loops[fp_variant_inner(band, variant)].span < variant->least_trips;
  return variant->thin && is_short ? variant->thin : variant;
}

isl_set *fp_variant_wide_sizes(const fp_band *band, const fp_variant *variant)
{
  const fp_loop *inner = fp_band_loop(band, fp_variant_inner(band, variant));
  double distance = (variant->least_trips - 1) * (double)llabs(inner->step);
  return isl_set_from_basic_set(isl_set_simple_hull(
      fp_loop_covers(band->nest->region, band->body->main->statement, inner->depth, distance)));
}

static bool has_locked_order(const fp_band *band, const unsigned *order)
{
  unsigned seen = 0;
  for (unsigned place = band->first; place < band->depth; place++) {
    unsigned bit = band->locked & 1U << order[place];
    if (bit && bit < seen)
      return false;
    seen |= bit;
  }
  return true;
}

bool fp_variant_keeps_order(const fp_band *band, const fp_variant *variant)
{
  unsigned tile_order[FP_MAX_DEPTH];
  fp_variant_tile_order(band, variant, tile_order);
  return has_locked_order(band, variant->order) && has_locked_order(band, tile_order);
}

bool fp_variant_is_jammed(const fp_band *band, const fp_variant *variant)
{
  for (unsigned d = 0; d < band->depth; d++)
    if (variant->jams[d] > 1)
      return true;
  return false;
}

fp_loop_code fp_variant_code(const fp_band *band, const fp_variant *variant)
{
  fp_loop_code code = {.inner = fp_variant_inner(band, variant),
                       .packed = variant->packed,
                       .is_tiled = variant->is_tiled};
  code.trips = band->loops[code.inner].span;
  if (variant->is_tiled)
    code.trips = fmin(code.trips, (double)variant->tiles[code.inner]);
  memcpy(code.jams, variant->jams, sizeof code.jams);
  code.around = code.inner;
  for (unsigned place = 0; place + 1 < band->depth; place++) {
    unsigned loop = variant->order[place];
    double trips = band->loops[loop].span;
    if (variant->is_tiled && place >= band->first)
      trips = fmin(trips, (double)variant->tiles[loop]);
    code.around = trips > (double)variant->jams[loop] ? loop : code.around;
  }
  return code;
}

bool fp_variant_is_parallel(const fp_band *band, const fp_variant *variant)
{
  fp_loop_code code = fp_variant_code(band, variant);
  return !fp_code_carries(band->body, &code, band->dependences);
}

bool fp_variant_vectorizes(const fp_band *band, const fp_variant *variant)
{
  fp_loop_code code = fp_variant_code(band, variant);
  return fp_variant_is_parallel(band, variant) &&
         fp_core_cycles(band->nest->model, band->body, &code).is_vectorized;
}

unsigned fp_variant_tile_order(const fp_band *band, const fp_variant *variant, unsigned *order)
{
  /* The loops that a copy does not use go inside it, so that it is made once for all of them. */
  unsigned count = 0;
  for (unsigned place = 0; place < band->depth; place++)
    if (place < band->first || variant->packed >> variant->order[place] & 1)
      order[count++] = variant->order[place];
  unsigned copies = count;
  for (unsigned place = band->first; place < band->depth; place++)
    if (!(variant->packed >> variant->order[place] & 1))
      order[count++] = variant->order[place];
  return copies;
}

fp_buffer fp_variant_buffer(const fp_band *band, const fp_variant *variant, const fp_stream *stream,
                            unsigned *loops)
{
  fp_buffer buffer = {.like = stream->shape->reference->array};
  for (unsigned place = band->first; place < band->depth && buffer.rank < FP_MAX_RANK; place++) {
    unsigned loop = variant->order[place];
    if (variant->packed >> loop & 1) {
      loops[buffer.rank] = loop;
      buffer.extents[buffer.rank++] = variant->tiles[loop];
    }
  }
  /* An odd number of lines a row spreads a column over all the cache's sets. */
  int64_t line = band->nest->machine->caches[0].line / buffer.like->element_bytes;
  if (buffer.rank > 1 && line > 0) {
    int64_t *row = &buffer.extents[buffer.rank - 1];
    *row = ((*row + line - 1) / line | 1) * line;
  }
  return buffer;
}

int64_t fp_variant_buffer_bytes(const fp_band *band, const fp_variant *variant)
{
  double total = 0;
  for (size_t i = 0; i < band->body->streams.count; i++) {
    if (!fp_is_packed(&band->body->streams.items[i], variant->packed))
      continue;
    unsigned loops[FP_MAX_RANK];
    fp_buffer buffer = fp_variant_buffer(band, variant, &band->body->streams.items[i], loops);
    double bytes = buffer.like->element_bytes;
    for (unsigned r = 0; r < buffer.rank; r++)
      bytes *= (double)buffer.extents[r];
    total += bytes;
  }
  return (int64_t)fmin(total, 0x1p62);
}
