#include "transform/band.h"

#include <isl/local_space.h>
#include <math.h>

/* References further apart than this, in any subscript, are not neighbours. */
enum { NEIGHBOURHOOD = 8 };

static bool writes(fp_group statements, const fp_array *array)
{
  for (size_t i = 0; i < statements.count; i++)
    for (size_t r = 0; r < statements.items[i]->references.count; r++) {
      const fp_reference *reference = statements.items[i]->references.items[r];
      if (reference->array == array && reference->kind == FP_WRITE)
        return true;
    }
  return false;
}

/* Return how far apart two accesses stay, or infinity if they do not move together. */
static double separation(const fp_access_shape *a, const fp_access_shape *b)
{
  if (a->reference->array != b->reference->array)
    return INFINITY;
  for (unsigned d = 0; d < FP_MAX_DEPTH; d++)
    if (a->strides[d] != b->strides[d])
      return INFINITY;
  double apart = 0;
  for (unsigned r = 0; r < FP_MAX_RANK; r++)
    apart = fmax(apart, fabs(a->offsets[r] - b->offsets[r]));
  return apart;
}

static void add_access(fp_band *band, const fp_access_shape *access, fp_arena *arena)
{
  const fp_reference *reference = access->reference;
  fp_stream own = {.shape = access,
                   .is_read = reference->kind == FP_READ,
                   .is_written = reference->kind == FP_WRITE,
                   .is_packable = access->is_linear && !reference->is_conditional &&
                                  !writes(band->statements, reference->array),
                   .is_leader = true};
  for (unsigned r = 0; r < FP_MAX_RANK; r++)
    own.low[r] = own.high[r] = access->offsets[r];
  for (size_t i = 0; i < band->streams.count; i++) {
    fp_stream *other = &band->streams.items[i];
    double apart = separation(other->shape, access);
    if (apart == 0) {
      other->is_read |= own.is_read;
      other->is_written |= own.is_written;
      return;
    }
    if (apart > NEIGHBOURHOOD || !other->is_leader || !own.is_leader)
      continue;
    own.is_leader = own.is_packable = other->is_packable = false;
    for (unsigned r = 0; r < FP_MAX_RANK; r++) {
      other->low[r] = fmin(other->low[r], access->offsets[r]);
      other->high[r] = fmax(other->high[r], access->offsets[r]);
    }
  }
  FP_PUSH(arena, band->streams, own);
}

static unsigned loops_going(const fp_dependence *dependence, unsigned directions)
{
  unsigned loops = 0;
  for (unsigned d = 0; d < FP_MAX_DEPTH; d++)
    loops |= dependence->directions[d] & directions ? 1U << d : 0;
  return loops;
}

static bool uses(const fp_statement *statement, const fp_array *scalar, fp_access_kind kind)
{
  for (size_t i = 0; i < statement->scalars.count; i++)
    if (statement->scalars.items[i]->array == scalar && statement->scalars.items[i]->kind == kind)
      return true;
  return false;
}

/* Whether each iteration seems to set "scalar" before it reads it. Good for costs, not legality. */
static bool seems_private(const fp_nest *nest, fp_group statements, const fp_array *scalar)
{
  double writes = 0;
  for (size_t i = 0; i < statements.count; i++) {
    const fp_statement *statement = statements.items[i];
    double instances = nest->shapes[fp_group_find(nest->statements, statement)].instances;
    if (uses(statement, scalar, FP_READ) && writes < instances)
      return false;
    writes += uses(statement, scalar, FP_WRITE) ? instances : 0;
  }
  return true;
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

fp_band fp_band_new(fp_nest *nest, fp_group statements, unsigned first)
{
  fp_band band = {.region = nest->region,
                  .machine = nest->machine,
                  .statements = statements,
                  .first = first,
                  .depth = statements.items[0]->depth,
                  .is_innermost = true,
                  .has_one_domain = has_one_domain(statements),
                  .element_bytes = 1};
  band.dependences = fp_dependences_within(nest->dependences, statements, first, &nest->arena);
  for (size_t i = 0; i < band.dependences.count; i++) {
    const fp_dependence *dependence = &band.dependences.items[i];
    if (loops_going(dependence, FP_BACKWARD))
      band.locked |= loops_going(dependence, FP_BACKWARD | FP_FORWARD);
    if (dependence->array->rank || !seems_private(nest, statements, dependence->array))
      FP_PUSH(&nest->arena, band.delays, *dependence);
  }
  for (size_t i = 0; i < statements.count; i++) {
    const fp_statement *statement = statements.items[i];
    const fp_shape *shape = &nest->shapes[fp_group_find(nest->statements, statement)];
    if (!band.loops || shape->instances > band.instances) {
      band.instances = shape->instances;
      band.loops = shape->loops;
    }
    /* A multiplication and an addition usually fuse. */
    band.operations += fmax(1, ceil(statement->flops / 2.0));
    band.instructions += statement->instructions;
    for (size_t r = 0; r < statement->references.count; r++) {
      unsigned bytes = statement->references.items[r]->array->element_bytes;
      band.element_bytes = bytes > band.element_bytes ? bytes : band.element_bytes;
      add_access(&band, &shape->accesses[r], &nest->arena);
    }
  }
  for (unsigned d = first; band.loops && d < band.depth; d++)
    band.is_filter |= band.loops[d].slides;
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
    if (loops_going(&band->dependences.items[i], FP_BACKWARD))
      return &band->dependences.items[i];
  return NULL;
}

bool fp_band_can_block(const fp_band *band, unsigned loop)
{
  unsigned from_here = band->locked >> loop;
  return !(from_here & 1) || from_here == 1;
}

bool fp_band_is_open_window(const fp_band *band, unsigned loop)
{
  const fp_loop_shape *shape = &band->loops[loop];
  return shape->slides && !shape->is_constant && !shape->coupled;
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

bool fp_variant_carries(const fp_band *band, const fp_variant *variant, fp_dependences dependences)
{
  unsigned inner = fp_variant_inner(band, variant);
  for (size_t i = 0; i < dependences.count; i++) {
    const unsigned char *directions = dependences.items[i].directions;
    bool is_carried = directions[inner] != FP_SAME;
    for (unsigned d = 0; d < band->depth; d++)
      if (d != inner && variant->jams[d] == 1 && !(directions[d] & FP_SAME))
        is_carried = false;
    if (is_carried)
      return true;
  }
  return false;
}

bool fp_variant_is_parallel(const fp_band *band, const fp_variant *variant)
{
  return !fp_variant_carries(band, variant, band->dependences);
}

bool fp_variant_packs(const fp_variant *variant, const fp_stream *stream)
{
  return variant->packed && stream->is_packable && stream->shape->loops == variant->packed;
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
  int64_t line = band->machine->caches[0].line / buffer.like->element_bytes;
  if (buffer.rank > 1 && line > 0) {
    int64_t *row = &buffer.extents[buffer.rank - 1];
    *row = ((*row + line - 1) / line | 1) * line;
  }
  return buffer;
}

int64_t fp_variant_buffer_bytes(const fp_band *band, const fp_variant *variant)
{
  double total = 0;
  for (size_t i = 0; i < band->streams.count; i++) {
    if (!fp_variant_packs(variant, &band->streams.items[i]))
      continue;
    unsigned loops[FP_MAX_RANK];
    fp_buffer buffer = fp_variant_buffer(band, variant, &band->streams.items[i], loops);
    double bytes = buffer.like->element_bytes;
    for (unsigned r = 0; r < buffer.rank; r++)
      bytes *= (double)buffer.extents[r];
    total += bytes;
  }
  return (int64_t)fmin(total, 0x1p62);
}
