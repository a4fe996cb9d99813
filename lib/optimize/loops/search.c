#include "optimize/loops/search.h"

#include "optimize/loops/estimate.h"
#include "optimize/loops/tile_sizes.h"
#include "region/switches.h"

#include <math.h>
#include <string.h>

enum { LARGEST_JAM = 8, LARGEST_REGISTER_TILE = 24 };
/* The code for the ends of a window grows with the square of this. */
enum { LARGEST_WINDOW_JAM = 5 };
/* Copies of the body, where a window is unrolled whole. */
enum { LARGEST_WINDOW = 36 };

/* What more code must gain over less. */
static const double WORTH_CODE = 1.04, WORTH_TILES = 1.15, WORTH_COPIES = 1.02;

typedef struct {
  const fp_band *band;
  int64_t buffer_bytes;
  fp_variant best;
} search;

static bool has_unit_step(const fp_band *band, unsigned loop)
{
  int64_t step = fp_band_loop(band, loop)->step;
  return step == 1 || step == -1;
}

static bool has_unknown_rows(const fp_band *band)
{
  for (size_t i = 0; i < band->body->streams.count; i++)
    if (band->body->streams.items[i].shape->unknown_rows)
      return true;
  return false;
}

static double wary_cycles(const fp_band *band, const fp_variant *variant)
{
  const fp_step step = {FP_STEP_BAND, band->nest, .band = band, .variant = variant};
  fp_estimate plain = fp_estimate_warily(&step, band->first);
  double cycles = fp_cycles_if_held(band->nest->machine, &plain);
  return has_unknown_rows(band) ? cycles * fp_conflict_risk(&step, band->first, plain.cost.cycles)
                                : cycles;
}

typedef struct {
  const search *search;
  fp_variant *variant;
} sizing;

static double cycles_at(const int64_t *sides, void *data)
{
  const sizing *self = data;
  const fp_band *band = self->search->band;
  memcpy(self->variant->tiles + band->first, sides, (band->depth - band->first) * sizeof *sides);
  int64_t buffers = fp_variant_buffer_bytes(band, self->variant);
  if (buffers > self->search->buffer_bytes)
    return FP_TOO_LARGE * (double)buffers;
  return wary_cycles(band, self->variant);
}

/* A side holds whole register tiles; the innermost, whole turns of an interleaved vector loop. */
static fp_tile_side side_of(const fp_band *band, const fp_variant *variant, unsigned loop)
{
  enum { INTERLEAVE = 4, FIRST_SIDE = 128, FIRST_ROWS = 8, FIRST_ROW = 256 };
  int64_t unit = variant->jams[loop];
  if (!fp_variant_can_block(band, variant, loop))
    return (fp_tile_side){unit, unit, unit, false};
  bool is_inner = loop == fp_variant_inner(band, variant);
  if (is_inner) {
    fp_variant untiled = *variant;
    untiled.is_tiled = false;
    unsigned lanes = band->nest->machine->vector_bytes / band->body->element_bytes;
    unit = (int64_t)INTERLEAVE * (lanes && fp_variant_vectorizes(band, &untiled) ? lanes : 1);
  }
  int64_t block = band->loops[loop].block, extent = (int64_t)fmin(0x1p30, band->loops[loop].extent);
  /* A loop may be longer than was planned for, and each tile would then have a remainder. */
  int64_t grain = band->loops[loop].is_constant ? variant->jams[loop] : unit;
  int64_t most = block ? block : (extent + grain - 1) / grain * grain;
  /* The search starts from a few rows, which the first cache holds for the loops further out. */
  int64_t first = loop == variant->order[band->depth - 2] ? FIRST_ROWS : FIRST_SIDE;
  return (fp_tile_side){is_inner ? FIRST_ROW : first, unit, most, block != 0};
}

static void size_tiles(const search *self, fp_variant *variant, bool is_fine)
{
  const fp_band *band = self->band;
  fp_tile_side sides[FP_MAX_DEPTH];
  for (unsigned d = band->first; d < band->depth; d++) {
    sides[d] = side_of(band, variant, d);
    sides[d].size = is_fine ? variant->tiles[d] : sides[d].size;
  }
  variant->cycles = fp_fit_tile(sides + band->first, band->depth - band->first, is_fine, cycles_at,
                                &(sizing){self, variant});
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
  cycles *= fp_variant_inner(band, variant) + 1 < band->depth ? WORTH_CODE : 1;
  /* Tiles of two loops break up streams for little reuse. Deeper ones guard against slower memory.
   */
  bool is_deep = band->depth - band->first > 2;
  return cycles * (!variant->is_tiled ? 1 : is_deep ? WORTH_COPIES : WORTH_TILES);
}

/* Try each loop next to the innermost, with the others in their source order. */
static void try_orders(search *self, fp_variant base)
{
  const fp_band *band = self->band;
  for (unsigned back = 2; back <= band->depth - band->first; back++) {
    fp_variant variant = base;
    move_loop(&variant, band->depth - back, band->depth - 2);
    if (!fp_variant_keeps_order(band, &variant))
      continue;
    if (variant.is_tiled)
      size_tiles(self, &variant, false);
    else
      variant.cycles = wary_cycles(band, &variant);
    if (handicapped(band, &variant) < handicapped(band, &self->best))
      self->best = variant;
  }
}

static double core_cycles(const fp_band *band, const fp_variant *variant)
{
  fp_loop_code code = fp_variant_code(band, variant);
  return band->body->main->instances * fp_core_cycles(band->nest->model, band->body, &code).cycles;
}

static void try_tilings(search *self, fp_variant variant)
{
  const fp_band *band = self->band;
  variant.cycles = core_cycles(band, &variant);
  if (handicapped(band, &variant) >= handicapped(band, &self->best))
    return;
  if (!variant.packed)
    try_orders(self, variant);
  variant.is_tiled = true;
  try_orders(self, variant);
}

/* Full register tiles run before partial ones. That is only safe where the innermost loop is
 * parallel, or is full or partial from end to end. */
static bool can_jam(const fp_band *band, const fp_variant *variant)
{
  unsigned inner = fp_variant_inner(band, variant);
  double body = band->body->instructions;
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
  if (fp_is_open_window(&band->loops[loop]))
    return size <= LARGEST_WINDOW_JAM;
  return !(size & (size - 1)) ||
         (size == 6 && !band->loops[loop].block && !band->loops[loop].is_cut) ||
         (band->loops[loop].is_constant && band->loops[loop].extent == (double)size);
}

/* Try unrolling up to "more" further loops, from "loop" inwards. Cycles are the core's alone. */
static void find_register_tile(const fp_band *band, fp_variant variant, unsigned loop,
                               unsigned more, int64_t room, fp_variant *best)
{
  if (!can_jam(band, &variant))
    return;
  variant.cycles = core_cycles(band, &variant);
  if (variant.cycles * WORTH_COPIES < best->cycles)
    *best = variant;
  for (; more > 0 && loop < band->depth; loop++) {
    if (variant.jams[loop] > 1)
      continue;
    for (int64_t size = 2; size <= LARGEST_JAM && size <= room; size++) {
      variant.jams[loop] = size;
      if (is_jam_size(band, loop, size) &&
          (variant.tiles[loop] == 1 || variant.tiles[loop] % size == 0))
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
    isl_set *domain =
        fp_without_switches(band->nest->region, isl_set_copy(band->statements.items[i]->domain));
    int sizes = 0;
    for (isl_size p = 0; p < isl_set_dim(domain, isl_dim_param); p++)
      sizes += isl_set_involves_dims(domain, isl_dim_param, p, 1) == isl_bool_true;
    int cases = (isl_set_n_basic_set(domain) - 1) * sizes;
    isl_set_free(domain);
    if (cases > MOST_CASES)
      return true;
  }
  return false;
}

/* Where the innermost loop crosses rows, enough of them in each iteration use up its line at once.
 * The core alone does not show that gain. */
static void try_whole_lines(search *self, fp_variant variant, const fp_variant *tried)
{
  const fp_band *band = self->band;
  unsigned inner = fp_variant_inner(band, &variant), crossing = 0;
  double line = (double)band->nest->machine->caches[0].line;
  for (size_t i = 0; i < band->body->streams.count; i++) {
    const fp_stream *stream = &band->body->streams.items[i];
    if (fp_is_packed(stream, variant.packed) || fabs(stream->shape->strides[inner]) < line)
      continue;
    for (unsigned d = band->first; d < band->depth; d++) {
      double stride = fabs(stream->shape->strides[d]);
      crossing |= stride > 0 && stride * LARGEST_JAM <= line ? 1U << d : 0;
    }
  }
  /* Copies that wait for each other gain nothing. */
  for (size_t i = 0; i < band->dependences.count; i++)
    for (unsigned d = band->first; d < band->depth; d++)
      crossing &=
          band->dependences.items[i].directions[d] & (FP_FORWARD | FP_BACKWARD) ? ~(1U << d) : ~0U;
  /* More rows than a cache has ways are safe only if the model knows where they fall. */
  int64_t most = has_unknown_rows(band) ? LARGEST_JAM : 2 * LARGEST_JAM;
  for (; crossing; crossing &= crossing - 1) {
    fp_variant wide = variant;
    unsigned loop = (unsigned)__builtin_ctz(crossing);
    for (wide.jams[loop] = LARGEST_JAM / 2; wide.jams[loop] <= most; wide.jams[loop] *= 2)
      if (tried->jams[loop] < wide.jams[loop] && can_jam(band, &wide))
        try_tilings(self, wide);
  }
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
  try_whole_lines(self, variant, &jammed);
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
  search self = {band, buffer_bytes, fp_variant_original(band)};
  self.best.cycles = wary_cycles(band, &self.best);
  for (unsigned inner = band->depth; inner-- > band->first;) {
    fp_variant variant = fp_variant_original(band);
    move_loop(&variant, inner, band->depth - 1);
    if (!fp_variant_keeps_order(band, &variant))
      continue;
    try_register_tiles(&self, variant);
    for (size_t i = 0; buffer_bytes > 0 && i < band->body->streams.count; i++) {
      const fp_stream *stream = &band->body->streams.items[i];
      if (variant.packed == stream->shape->loops || !can_pack(band, stream, inner))
        continue;
      variant.packed = stream->shape->loops;
      try_register_tiles(&self, variant);
    }
  }
  if (self.best.is_tiled)
    size_tiles(&self, &self.best, true);
  self.best.cycles = fp_estimate_variant(band, &self.best).cost.cycles;
  return self.best;
}

bool fp_best_thin_variant(const fp_band *band, const fp_variant *wide, fp_variant *thin)
{
  thin->cycles = INFINITY;
  for (unsigned place = band->first; place + 1 < band->depth; place++) {
    fp_variant variant = fp_variant_original(band), jammed = {.cycles = INFINITY};
    memcpy(variant.order, wide->order, sizeof variant.order);
    move_loop(&variant, place, band->depth - 1);
    for (unsigned d = band->first; d < band->depth; d++)
      variant.tiles[d] = wide->packed >> d & 1 ? wide->tiles[d] : 1;
    if (!fp_variant_keeps_order(band, &variant) || has_intricate_domain(band))
      continue;
    find_register_tile(band, variant, band->first, 1, LARGEST_JAM, &jammed);
    fp_variant both = *wide;
    both.thin = &jammed;
    both.least_trips = INFINITY;
    jammed.cycles = fp_estimate_variant(band, &both).cost.cycles;
    *thin = jammed.cycles < thin->cycles ? jammed : *thin;
  }
  return thin->cycles < INFINITY;
}
