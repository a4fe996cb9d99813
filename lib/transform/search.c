#include "transform/search.h"

#include "reuse/tile.h"
#include "transform/cost.h"

#include <math.h>
#include <string.h>

enum { TILED_LEVELS = 2, LARGEST_TILE = 512, LARGEST_JAM = 8, LARGEST_REGISTER_TILE = 24 };
/* The code for the ends of a window grows with the square of this. */
enum { LARGEST_WINDOW_JAM = 5 };
/* Copies of the body, where a window is unrolled whole. */
enum { LARGEST_WINDOW = 36 };

/* A tile leaves room for the next one's lines, and for conflicts. */
static const double TILE_SHARE = 0.5;
/* One that uses each element once loses little if its first lines go before it ends. */
static const double SINGLE_USE_SHARE = 0.8;
/* What more code must gain over less. */
static const double WORTH_CODE = 1.05, WORTH_COPIES = 1.02;

typedef struct {
  const fp_band *band;
  int64_t buffer_bytes;
  isl_qpolynomial *working_set; /* NULL while it is only estimated */
  fp_variant best;
} search;

static bool has_unit_step(const fp_band *band, unsigned loop)
{
  int64_t step = fp_band_loop(band, loop)->step;
  return step == 1 || step == -1;
}

static double tile_share(const fp_band *band, const fp_variant *variant)
{
  unsigned loops = (1U << band->depth) - (1U << band->first);
  for (size_t i = 0; i < band->streams.count; i++)
    if (loops & ~band->streams.items[i].shape->loops)
      return TILE_SHARE;
  return variant->cache ? SINGLE_USE_SHARE : TILE_SHARE;
}

static bool tile_fits(const search *self, const fp_variant *variant)
{
  const fp_band *band = self->band;
  double bytes = self->working_set ? fp_tile_bytes(self->working_set, variant->tiles + band->first)
                                   : fp_tile_bytes_estimate(band, variant);
  return bytes <= tile_share(band, variant) * (double)band->machine->caches[variant->cache].bytes &&
         fp_variant_buffer_bytes(band, variant) <= self->buffer_bytes;
}

/* Double one side of the tile, but no further than its loop goes. False if it cannot grow. */
static bool grow_side(const fp_band *band, fp_variant *variant, unsigned loop)
{
  if (!fp_variant_can_block(band, variant, loop))
    return false;
  int64_t size = variant->tiles[loop], jam = variant->jams[loop], limit = LARGEST_TILE;
  if (band->loops[loop].is_constant && band->loops[loop].extent < LARGEST_TILE)
    limit = ((int64_t)band->loops[loop].extent + jam - 1) / jam * jam;
  variant->tiles[loop] = 2 * size < limit ? 2 * size : limit / jam * jam;
  return variant->tiles[loop] > size;
}

/* Grow the tile where that costs least, for as long as it fits, and keep the best size on the way:
 * the cost jumps up where part of a tile outgrows a smaller cache. False if no tile fits. */
static bool size_tiles(const search *self, fp_variant *variant)
{
  const fp_band *band = self->band;
  memcpy(variant->tiles, variant->jams, sizeof variant->tiles);
  unsigned inner = fp_variant_inner(band, variant);
  for (bool grew = true;
       grew && variant->tiles[inner] * band->element_bytes < band->machine->vector_bytes;)
    grew = grow_side(band, variant, inner);
  if (!tile_fits(self, variant))
    return false;
  variant->cycles = fp_variant_cycles(band, variant);
  for (fp_variant reached = *variant; reached.cycles < INFINITY;) {
    fp_variant next = {.cycles = INFINITY};
    for (unsigned loop = band->first; loop < band->depth; loop++) {
      fp_variant grown = reached;
      if (!grow_side(band, &grown, loop) || !tile_fits(self, &grown))
        continue;
      grown.cycles = fp_variant_cycles(band, &grown);
      /* Among equals the shortest side grows, which keeps the tile square. */
      grown.cycles *= 1 + 1e-9 * (double)grown.tiles[loop];
      next = grown.cycles < next.cycles ? grown : next;
    }
    reached = next;
    if (reached.cycles <= variant->cycles * 1.001)
      *variant = reached;
  }
  return true;
}

static void move_loop(fp_variant *variant, unsigned from, unsigned to)
{
  for (unsigned place = from; place < to && place < FP_MAX_DEPTH - 1; place++) {
    unsigned loop = variant->order[place];
    variant->order[place] = variant->order[place + 1];
    variant->order[place + 1] = loop;
  }
}

static double handicapped(const fp_band *band, const fp_variant *variant)
{
  double cycles = variant->cycles;
  for (unsigned d = 0; d < band->depth; d++)
    cycles *= variant->jams[d] > 1 ? WORTH_CODE : 1;
  return cycles * (variant->is_tiled ? WORTH_CODE : 1);
}

/* Try each loop next to the innermost, with the others in their source order. */
static void try_orders(search *self, fp_variant base)
{
  const fp_band *band = self->band;
  for (unsigned back = 2; back <= band->depth - band->first; back++) {
    fp_variant variant = base;
    move_loop(&variant, band->depth - back, band->depth - 2);
    if (!fp_variant_keeps_order(band, &variant) ||
        (variant.is_tiled && !size_tiles(self, &variant)))
      continue;
    variant.cycles = fp_variant_cycles(band, &variant);
    if (handicapped(band, &variant) < handicapped(band, &self->best))
      self->best = variant;
  }
}

static void try_tilings(search *self, fp_variant variant)
{
  const fp_band *band = self->band;
  if (band->instances * fp_core_cycles(band, &variant) >= self->best.cycles)
    return;
  if (!variant.packed)
    try_orders(self, variant);
  variant.is_tiled = true;
  for (; variant.cache < TILED_LEVELS && variant.cache < band->machine->cache_count;
       variant.cache++)
    try_orders(self, variant);
}

/* Full register tiles run before partial ones. That is only safe where the innermost loop is
 * parallel, or is full or partial from end to end. */
static bool can_jam(const fp_band *band, const fp_variant *variant)
{
  unsigned inner = fp_variant_inner(band, variant);
  double body = band->instructions;
  for (unsigned d = 0; d < band->depth; d++) {
    if (variant->jams[d] == 1)
      continue;
    body *= (double)variant->jams[d];
    if (body > FP_LARGEST_BODY)
      return false;
    bool is_ragged = !band->has_one_domain || band->loops[inner].coupled >> d & 1;
    if (d == inner || !fp_variant_can_block(band, variant, d) || !has_unit_step(band, d) ||
        (is_ragged && !fp_variant_is_parallel(band, variant)))
      return false;
  }
  return true;
}

/* Powers of two, six where no block would cut it, and the whole of a short loop. */
static bool is_jam_size(const fp_band *band, unsigned loop, int64_t size)
{
  if (fp_band_is_open_window(band, loop))
    return size <= LARGEST_WINDOW_JAM;
  return !(size & (size - 1)) || (size == 6 && !band->loops[loop].block) ||
         (band->loops[loop].is_constant && band->loops[loop].extent == (double)size);
}

/* Try unrolling up to "more" further loops, from "loop" inwards. Cycles are the core's alone. */
static void find_register_tile(const fp_band *band, fp_variant variant, unsigned loop,
                               unsigned more, int64_t room, fp_variant *best)
{
  if (!can_jam(band, &variant))
    return;
  variant.cycles = fp_core_cycles(band, &variant);
  if (variant.cycles * WORTH_COPIES < best->cycles)
    *best = variant;
  for (; more > 0 && loop < band->depth; loop++) {
    if (variant.jams[loop] > 1)
      continue;
    for (int64_t size = 2; size <= LARGEST_JAM && size <= room; size++) {
      variant.jams[loop] = size;
      if (is_jam_size(band, loop, size))
        find_register_tile(band, variant, loop + 1, more - 1, room / size, best);
    }
    variant.jams[loop] = 1;
  }
}

/* Unroll a window of fixed size whole. Return the copies that this makes. */
static int64_t unroll_window(const fp_band *band, fp_variant *variant)
{
  int64_t copies = 1;
  for (unsigned d = band->depth; d-- > band->first;) {
    const fp_loop_shape *loop = &band->loops[d];
    if (!loop->is_fixed || loop->coupled || d == fp_variant_inner(band, variant) ||
        (double)copies * loop->extent > LARGEST_WINDOW)
      continue;
    variant->jams[d] = (int64_t)loop->extent;
    copies *= variant->jams[d];
  }
  return copies;
}

/* Telling full register tiles from partial ones splits each convex piece of a domain by each size
 * that bounds it, and isl then takes seconds to write the loops. */
static bool has_intricate_domain(const fp_band *band)
{
  enum { MOST_CASES = 12 };
  for (size_t i = 0; i < band->statements.count; i++) {
    isl_set *domain = band->statements.items[i]->domain;
    int sizes = 0;
    for (isl_size p = 0; p < isl_set_dim(domain, isl_dim_param); p++)
      sizes += isl_set_involves_dims(domain, isl_dim_param, p, 1) == isl_bool_true;
    if ((isl_set_n_basic_set(domain) - 1) * sizes > MOST_CASES)
      return true;
  }
  return false;
}

static void try_register_tiles(search *self, fp_variant variant)
{
  if (has_intricate_domain(self->band)) {
    try_tilings(self, variant);
    return;
  }
  fp_variant jammed = variant;
  jammed.cycles = INFINITY;
  find_register_tile(self->band, variant, self->band->first, 2, LARGEST_REGISTER_TILE, &jammed);
  fp_variant whole = variant;
  int64_t copies = unroll_window(self->band, &whole);
  if (copies > 1)
    find_register_tile(self->band, whole, self->band->first, 1, LARGEST_WINDOW / copies, &jammed);
  try_tilings(self, jammed);
  if (memcmp(jammed.jams, variant.jams, sizeof variant.jams) != 0)
    try_tilings(self, variant);
}

/* A copy pays where the innermost loop walks through it, and another loop uses it again. */
static bool can_pack(const fp_band *band, const fp_stream *stream, unsigned inner)
{
  unsigned used = 0;
  for (unsigned d = band->first; d < band->depth; d++) {
    if (!(stream->shape->loops >> d & 1))
      continue;
    if (!has_unit_step(band, d))
      return false;
    used++;
  }
  return stream->is_packable && stream->shape->loops >> inner & 1 && used <= FP_MAX_RANK &&
         used < band->depth - band->first;
}

fp_variant fp_best_variant(const fp_band *band, int64_t buffer_bytes)
{
  search self = {band, buffer_bytes, NULL, fp_variant_original(band)};
  self.best.cycles = fp_original_cycles(band);
  for (unsigned inner = band->depth; inner-- > band->first;) {
    fp_variant variant = fp_variant_original(band);
    move_loop(&variant, inner, band->depth - 1);
    if (!fp_variant_keeps_order(band, &variant))
      continue;
    try_register_tiles(&self, variant);
    for (size_t i = 0; buffer_bytes > 0 && i < band->streams.count; i++) {
      const fp_stream *stream = &band->streams.items[i];
      if (variant.packed == stream->shape->loops || !can_pack(band, stream, inner))
        continue;
      variant.packed = stream->shape->loops;
      try_register_tiles(&self, variant);
    }
  }
  return self.best;
}

static isl_qpolynomial *count_tile(const fp_band *band, const fp_variant *variant)
{
  return fp_tile_working_set(band->statements.items, band->statements.count, band->first,
                             variant->tiles + band->first);
}

isl_qpolynomial *fp_settle_tiles(const fp_band *band, fp_variant *variant, int64_t buffer_bytes)
{
  search self = {band, buffer_bytes, count_tile(band, variant), *variant};
  if (!self.working_set || !size_tiles(&self, &self.best) ||
      memcmp(self.best.tiles, variant->tiles, sizeof variant->tiles) == 0)
    return self.working_set;
  /* The formula has pieces, and the new sizes may lie in another. */
  isl_qpolynomial_free(self.working_set);
  self.working_set = count_tile(band, &self.best);
  if (self.working_set)
    *variant = self.best;
  return self.working_set;
}
