/* Each loop of the tree moves some of the source's iterators, and the subscripts turn that into
 * steps of each reference. A loop over tiles also limits the trips of the loop that it cuts. */
#include "optimize/loops/estimate.h"

#include "optimize/loops/blocking.h"
#include "optimize/loops/fused.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For a copy to move an element by itself, or a vector where both sides are dense. */
static const double COPY_CYCLES = 2;
/* To work out the bounds of one sweep, in each step of a time tile or turn of a fusion. */
static const double BOUND_CYCLES = 20;

/* For the stack, prefetches and arrays that happen to meet in some sets. */
static const double CONFLICT_MARGIN = 0.2;
/* That rows of an unknown length are a multiple of a large power of two. */
static const double CONFLICT_CHANCE = 0.15;

/* A buffer, which only the tree's loops from "depth" inwards move. */
typedef struct {
  const fp_array *array;
  unsigned depth;
} local_array;

typedef struct {
  double most[FP_MAX_DEPTH];   /* trips of each source loop, or 0 for all */
  double shifts[FP_MAX_DEPTH]; /* of its first value */
  double trips[FP_MAX_DEPTH];  /* in all, where the order changes that; or 0 */
} limits;

typedef struct {
  fp_loop_tree tree;
  double (*moves)[FP_MAX_DEPTH]; /* of each iterator, in a trip of each open loop */
  limits limits;
  FP_LIST(local_array) locals;
  double row_multiple; /* of bytes, that rows of an unknown length take; or 0 */
  double tile_bytes, work;
} builder;

static void open_loop(builder *b, double trips)
{
  memset(b->moves[b->tree.depth], 0, sizeof *b->moves);
  fp_tree_open_loop(&b->tree, trips);
}

/* Return what the outermost of them touches. */
static double close_to(builder *b, unsigned depth)
{
  double bytes = 0;
  while (b->tree.depth > depth)
    bytes = fp_tree_close_loop(&b->tree);
  return bytes;
}

static double limited(const builder *b, unsigned loop, double trips)
{
  return b->limits.most[loop] ? fmin(trips, b->limits.most[loop]) : trips;
}

/* Open a loop over pieces of "size" iterations of a source loop. */
static void open_pieces(builder *b, const fp_shape *shape, unsigned loop, double size)
{
  double all = b->limits.trips[loop] ? b->limits.trips[loop] : shape->loops[loop].trips;
  double trips = limited(b, loop, all);
  b->limits.most[loop] = fmin(size, trips);
  if (trips <= size)
    return;
  open_loop(b, trips / size);
  b->moves[b->tree.depth - 1][loop] =
      size * (double)fp_statement_loop(shape->statement, loop)->step;
}

/* Where a reference goes, in elements. */
typedef struct {
  const fp_affine *subscripts;
  const double *offsets;
  double low, high;    /* beyond that, in the last subscript */
  unsigned first_loop; /* of the tree, that moves it */
} addressing;

static void add_access(builder *b, fp_tree_access access, const fp_shape *shape, addressing at)
{
  unsigned rank = access.rank, depth = shape->domain.depth;
  double *steps = FP_NEW_ARRAY(b->tree.arena, double, (size_t)b->tree.depth *rank);
  for (unsigned r = 0; steps && r < rank; r++) {
    bool is_last = r + 1 == rank;
    double unit = is_last ? access.grain : 1, first = at.offsets[r], drifts[FP_MAX_DEPTH] = {0};
    for (unsigned d = at.subscripts[r].slopes ? depth : 0; d-- > 0;) {
      const fp_loop_shape *loop = &shape->loops[d];
      double slope = at.subscripts[r].slopes[d] + drifts[d];
      first += at.subscripts[r].slopes[d] * (loop->first + b->limits.shifts[d]);
      for (unsigned outer = 0; loop->coupled && outer < d; outer++)
        drifts[outer] += slope * loop->drifts[outer];
      for (unsigned t = at.first_loop; slope != 0 && t < b->tree.depth; t++)
        steps[(t * rank) + r] += unit * slope * b->moves[t][d];
    }
    double low = unit * floor(first + (is_last ? at.low : 0));
    double width = unit * (1 + (is_last ? at.high - at.low : 0));
    access.box.sides[r] = (fp_box_side){low, low + width, width, 1};
  }
  access.steps = steps;
  b->work += b->tree.depth;
  if (steps)
    fp_tree_add_access(&b->tree, &access);
}

/* An odd multiple, which has the fewest conflicts. */
static const double *conflicting_pitches(const builder *b, const fp_access_shape *shape)
{
  double unit = b->row_multiple;
  const fp_array *array = shape->reference->array;
  double *pitches = FP_NEW_ARRAY(b->tree.arena, double, array->rank);
  for (unsigned r = 0; pitches && r < array->rank; r++) {
    double bytes = shape->row_bytes[r];
    pitches[r] = r < shape->unknown_rows ? unit * ((2 * floor(bytes / unit / 2)) + 1) : bytes;
  }
  return pitches ? pitches : shape->row_bytes;
}

static void add_stream(builder *b, const fp_stream *stream)
{
  const fp_access_shape *shape = stream->shape;
  const fp_array *array = shape->reference->array;
  addressing at = {shape->subscripts, shape->offsets, stream->low, stream->high, 0};
  for (size_t i = 0; i < b->locals.count; i++)
    at.first_loop = b->locals.items[i].array == array ? b->locals.items[i].depth : at.first_loop;
  const double *pitches =
      b->row_multiple && shape->unknown_rows ? conflicting_pitches(b, shape) : shape->row_bytes;
  add_access(b,
             (fp_tree_access){(uintptr_t)array, array->rank, pitches, array->element_bytes,
                              .is_written = stream->is_written},
             stream->statement, at);
}

/* The buffer of a packed stream, which is filled at "depth" in the tree. */
static void add_buffer(builder *b, const fp_band *band, const fp_variant *variant,
                       const fp_stream *stream, unsigned depth, bool is_written)
{
  static const double origin = 0;
  unsigned loops[FP_MAX_RANK];
  fp_buffer buffer = fp_variant_buffer(band, variant, stream, loops);
  double slopes[FP_MAX_DEPTH] = {0}, elements = 1;
  for (unsigned r = buffer.rank; r-- > 0; elements *= (double)buffer.extents[r])
    slopes[loops[r]] = elements;
  add_access(b,
             (fp_tree_access){(uintptr_t)stream, 1, &origin, buffer.like->element_bytes,
                              .is_written = is_written},
             stream->statement, (addressing){&(fp_affine){.slopes = slopes}, &origin, 0, 0, depth});
}

static void add_body(builder *b, const fp_loop_body *body, fp_core_load load, unsigned packed)
{
  double count = body->main->instances;
  double idle = fmax(0, load.dependences - fmax(load.arithmetic, load.accesses));
  fp_tree_add_body(&b->tree, count, count * load.cycles, count * idle);
  for (size_t i = 0; i < body->streams.count; i++)
    if (body->streams.items[i].is_leader && !fp_is_packed(&body->streams.items[i], packed))
      add_stream(b, &body->streams.items[i]);
}

static fp_loop_code limited_code(const builder *b, fp_loop_code code)
{
  code.is_tiled |= limited(b, code.inner, code.trips) < code.trips;
  code.trips = limited(b, code.inner, code.trips);
  return code;
}

static void add_source_body(builder *b, fp_planned_nest *nest, fp_group statements,
                            bool is_innermost, limits outer)
{
  const fp_loop_body *body = fp_nest_body(nest, statements, is_innermost);
  if (!body) {
    b->tree.arena->failed = true;
    return;
  }
  limits own = b->limits;
  b->limits = outer;
  fp_loop_code code = limited_code(b, fp_source_code(body));
  b->limits = own;
  add_body(b, body, fp_compiled_cycles(nest->model, body, &code), 0);
}

static void add_step(builder *b, const fp_step *step);

/* The statements directly in a loop make one body. */
static void add_children(builder *b, const fp_step *step, limits outer)
{
  fp_group direct = {0};
  for (const fp_step *child = step->children.items;
       child < step->children.items + step->children.count; child++)
    if (child->kind == FP_STEP_STATEMENT && step->kind == FP_STEP_LOOP)
      FP_PUSH(b->tree.arena, direct, child->statement);
    else
      add_step(b, child);
  if (direct.count)
    add_source_body(b, step->nest, direct, direct.count == step->children.count, outer);
}

/* A copy walks its array in memory order. */
static void add_copy(builder *b, const fp_band *band, const fp_variant *variant,
                     const fp_stream *stream)
{
  unsigned depth = b->tree.depth;
  const limits outer = b->limits;
  const double *strides = stream->shape->strides;
  for (unsigned left = variant->packed >> band->first << band->first; left;) {
    unsigned next = (unsigned)__builtin_ctz(left);
    for (unsigned d = next; d < band->depth; d++)
      next = left >> d & 1 && fabs(strides[d]) > fabs(strides[next]) ? d : next;
    open_pieces(b, band->body->main, next, 1);
    left &= ~(1U << next);
  }
  double elements = fp_tree_instances(&b->tree);
  double bytes = stream->shape->reference->array->element_bytes;
  bool is_dense = strides[fp_variant_inner(band, variant)] == bytes;
  double lanes = is_dense ? fmax(1, band->nest->machine->vector_bytes / bytes) : 1;
  fp_tree_add_body(&b->tree, elements, elements * COPY_CYCLES / lanes, 0);
  add_stream(b, stream);
  add_buffer(b, band, variant, stream, depth, true);
  close_to(b, depth);
  b->limits = outer;
}

static bool is_source_order(const fp_band *band, const fp_variant *variant)
{
  for (unsigned d = band->first; d < band->depth; d++)
    if (variant->order[d] != d)
      return false;
  return !variant->is_tiled && !fp_variant_is_jammed(band, variant);
}

/* Return the depth in the tree at which the copies are made. */
static unsigned open_tiles(builder *b, const fp_band *band, const fp_variant *variant)
{
  const fp_loop_body *body = band->body;
  unsigned order[FP_MAX_DEPTH], place = band->first;
  for (unsigned copies = fp_variant_tile_order(band, variant, order); place < copies; place++)
    open_pieces(b, body->main, order[place], (double)variant->tiles[order[place]]);
  unsigned depth = b->tree.depth;
  for (size_t i = 0; i < body->streams.count; i++)
    if (fp_is_packed(&body->streams.items[i], variant->packed))
      add_copy(b, band, variant, &body->streams.items[i]);
  for (; place < band->depth && fp_variant_in_use(band, variant) == variant; place++)
    open_pieces(b, body->main, order[place], (double)variant->tiles[order[place]]);
  return depth;
}

/* A loop that moves outside those that bound it takes all its values, and they get few. */
static void find_trips(builder *b, const fp_band *band, const fp_variant *variant)
{
  unsigned outside = 0;
  for (unsigned place = 0; place < band->depth; place++) {
    unsigned d = variant->order[place], coupled = band->loops[d].coupled;
    unsigned given = outside & coupled, given_in_source = ((1U << d) - 1) & coupled;
    if (given != given_in_source && (given == coupled || !given))
      b->limits.trips[d] = given ? band->loops[d].span : band->loops[d].extent;
    outside |= 1U << d;
  }
}

static void add_band(builder *b, const fp_band *band, const fp_variant *variant, fp_core_load load)
{
  const fp_loop_body *body = band->body;
  const fp_variant *within = fp_variant_in_use(band, variant);
  find_trips(b, band, within);
  unsigned copies = variant->is_tiled ? open_tiles(b, band, variant) : 0, tile = b->tree.depth;
  for (unsigned place = band->first; place < band->depth; place++)
    open_pieces(b, body->main, within->order[place], (double)within->jams[within->order[place]]);
  for (unsigned d = band->first; d < band->depth; d++)
    open_pieces(b, body->main, d, 1);
  add_body(b, body, load, variant->packed);
  for (size_t i = 0; i < body->streams.count; i++)
    if (fp_is_packed(&body->streams.items[i], variant->packed))
      add_buffer(b, band, variant, &body->streams.items[i], copies, false);
  double bytes = close_to(b, tile);
  b->tile_bytes = variant->is_tiled ? bytes : b->tile_bytes;
}

static void add_variant(builder *b, const fp_band *band, const fp_variant *variant)
{
  const fp_variant *within = fp_variant_in_use(band, variant);
  fp_loop_code code = limited_code(b, fp_variant_code(band, within));
  if (variant->packed >> code.inner & 1)
    code.trips = fmin(code.trips, (double)variant->tiles[code.inner]);
  fp_core_load load = (is_source_order(band, within) ? fp_compiled_cycles : fp_core_cycles)(
      band->nest->model, band->body, &code);
  add_band(b, band, variant, load);
}

static void add_wavefront(builder *b, const fp_wavefront *self)
{
  const fp_band *band = self->band;
  fp_variant variant = fp_variant_original(band);
  fp_loop_code alone = limited_code(b, fp_variant_code(band, &variant)), together = alone;
  together.is_wavefront = true;
  together.jams[band->first] = variant.jams[band->first] = self->rows;
  /* The ends of the rows run one at a time. */
  double ends = fmin(1, self->lag * (self->rows - 1) / alone.trips);
  fp_core_load load = fp_core_cycles(band->nest->model, band->body, &together);
  load.cycles +=
      ends * (fp_core_cycles(band->nest->model, band->body, &alone).cycles - load.cycles);
  add_band(b, band, &variant, load);
}

/* Make the tree's loop at "depth" move a sweep by "size" places a trip. Each iteration of "loop"
 * goes "scale" places. */
static void cut_sweep(builder *b, unsigned depth, const fp_loop *loop, double scale, double size)
{
  b->moves[depth][loop->depth] = size / scale;
  b->limits.most[loop->depth] = fmax(1, size / fabs(scale * (double)loop->step));
}

static void add_sweep(builder *b, const fp_step *sweep)
{
  double runs = fp_tree_instances(&b->tree);
  fp_tree_add_body(&b->tree, runs, runs * BOUND_CYCLES, 0);
  add_step(b, sweep);
}

/* Return the loop that moves the statement along "axis", and set how far an iteration does. */
static const fp_loop *loop_along(const fp_shape *shape, const fp_axis *axis, unsigned time,
                                 double *scale)
{
  for (size_t r = 0; r < shape->statement->references.count; r++) {
    const fp_access_shape *access = &shape->accesses[r];
    unsigned rank = access->reference->array->rank;
    if (access->reference->kind != FP_WRITE || rank <= axis->later)
      continue;
    const double *slopes = access->subscripts[rank - 1 - axis->later].slopes;
    for (unsigned d = time + 1; slopes && d < shape->domain.depth; d++) {
      *scale = axis->is_downward ? -slopes[d] : slopes[d];
      if (*scale != 0)
        return fp_statement_loop(shape->statement, d);
    }
  }
  return NULL;
}

static void add_time_tiles(builder *b, const fp_time_tiling *self)
{
  const fp_shape *main = fp_step_main(self->source);
  open_pieces(b, main, self->depth, (double)self->steps);
  double steps = b->limits.most[self->depth];
  unsigned time = b->tree.depth + self->axis_count;
  for (const fp_axis *axis = self->axes + self->axis_count; axis-- > self->axes;) {
    double places = main->loops[axis->loop->depth].trips * (double)llabs(axis->loop->step);
    open_loop(b, places / (double)axis->size);
  }
  open_loop(b, steps);
  const limits outer = b->limits;
  for (size_t i = 0; i < self->source->children.count; i++) {
    const fp_step *sweep = &self->source->children.items[i];
    memset(b->moves[time - self->axis_count], 0, (self->axis_count + 1) * sizeof *b->moves);
    b->moves[time][self->depth] = (double)self->source->loop->step;
    for (unsigned a = 0; a < self->axis_count; a++) {
      double scale = 0;
      const fp_loop *loop = loop_along(fp_step_main(sweep), &self->axes[a], self->depth, &scale);
      if (!loop)
        continue;
      cut_sweep(b, time - 1 - a, loop, scale, (double)self->axes[a].size);
      b->moves[time][loop->depth] =
          -self->axes[a].skew * (double)llabs(self->source->loop->step) / scale;
    }
    add_sweep(b, sweep);
    b->limits = outer;
  }
  b->tile_bytes = close_to(b, time);
}

/* Shift a sweep so that, when the lead is at its first place, it is as far behind as planned. */
static void place_sweep(builder *b, const fp_sweep *lead, const fp_sweep *sweep, unsigned level)
{
  const fp_fused_index *own = &sweep->places[level];
  double gap = fp_sweep_first_place(lead, level) - fp_sweep_first_place(sweep, level);
  b->limits.shifts[own->loop->depth] = round(gap / (double)own->scale);
}

/* The shared loops: the tiles of columns, the rows, and the columns. */
static void add_turns(builder *b, const fp_fusion *self)
{
  const fp_sweep *lead = fp_fusion_lead(self);
  double columns = self->tile || self->shares_columns ? fp_sweep_places_count(lead, 1) : 1;
  const double sizes[] = {self->tile ? (double)self->tile : columns, (double)self->turn, 1};
  const unsigned levels[] = {1, 0, 1}, first = b->tree.depth;
  const bool is_cut[] = {self->tile != 0, true, self->shares_columns};
  open_loop(b, columns / sizes[0]);
  open_loop(b, fp_sweep_places_count(lead, 0) / sizes[1]);
  open_loop(b, self->shares_columns ? sizes[0] : 1);
  const limits outer = b->limits;
  for (size_t i = 0; i < self->arrays.count; i++)
    if (self->arrays.items[i].rows || self->arrays.items[i].is_scalar)
      FP_PUSH(b->tree.arena, b->locals, (local_array){self->arrays.items[i].array, first + 2});
  for (const fp_sweep *sweep = self->sweeps; sweep < self->sweeps + self->count; sweep++) {
    memset(b->moves[first], 0, FP_LENGTH(levels) * sizeof *b->moves);
    for (unsigned i = 0; i < FP_LENGTH(levels) && sweep->turn == FP_RUNS_WITHIN; i++) {
      const fp_fused_index *place = &sweep->places[levels[i]];
      if (!is_cut[i] || !place->loop)
        continue;
      cut_sweep(b, first + i, place->loop, (double)place->scale, sizes[i]);
      place_sweep(b, lead, sweep, levels[i]);
    }
    if (sweep->turn == FP_RUNS_WITHIN)
      (sweep->is_merged || sweep->is_light ? add_step : add_sweep)(b, sweep->step);
    b->limits = outer;
  }
  b->tile_bytes = close_to(b, first + 2);
  close_to(b, first);
}

static void add_fusion(builder *b, const fp_fusion *self)
{
  add_turns(b, self);
  for (size_t i = 0; i < self->count; i++)
    if (self->sweeps[i].turn != FP_RUNS_WITHIN)
      add_step(b, self->sweeps[i].step);
}

static void open_blocks(builder *b, const fp_blocking *blocking)
{
  const fp_shape *main = fp_heaviest(blocking->whole, blocking->statements);
  for (unsigned d = blocking->first; d < blocking->first + blocking->count; d++)
    if (d < main->domain.depth)
      open_pieces(b, main, d, (double)fp_block_trips(blocking, d - blocking->first));
  for (size_t i = 0; i < blocking->expansions.count; i++)
    FP_PUSH(b->tree.arena, b->locals,
            (local_array){blocking->expansions.items[i].expanded, b->tree.depth});
}

static void add_step(builder *b, const fp_step *step)
{
  unsigned depth = b->tree.depth;
  size_t locals = b->locals.count;
  const limits outer = b->limits;
  const fp_statement *alone = step->statement;
  if (step->kind == FP_STEP_LOOP)
    open_pieces(b, fp_step_main(step), step->loop->depth, 1);
  if (step->kind == FP_STEP_BLOCKED)
    open_blocks(b, step->blocking);
  if (step->kind == FP_STEP_STATEMENT)
    add_source_body(b, step->nest, (fp_group){&alone, 1, 0}, false, outer);
  else if (step->kind == FP_STEP_BAND)
    add_variant(b, step->band, step->variant);
  else if (step->kind == FP_STEP_FUSED)
    add_fusion(b, step->fusion);
  else if (step->kind != FP_STEP_SKEWED)
    add_children(b, step, outer);
  else if (step->skewing.wavefront)
    add_wavefront(b, step->skewing.wavefront);
  else
    add_time_tiles(b, step->skewing.tiling);
  close_to(b, depth);
  b->limits = outer;
  b->locals.count = locals;
}

static fp_estimate estimate_of(const fp_step *step, unsigned depth, double margin,
                               double row_multiple)
{
  fp_arena arena = {0};
  double moves[FP_MAX_TREE_DEPTH][FP_MAX_DEPTH];
  const fp_planned_nest *nest = step->nest;
  builder b = {.tree = {.model = nest->model, .arena = &arena, .margin = margin},
               .moves = moves,
               .row_multiple = row_multiple};
  const fp_shape *main = fp_step_main(step);
  open_loop(&b, 1);
  for (unsigned d = 0; d <= depth; d++) {
    if (nest->blocking && d == nest->blocking->first)
      open_blocks(&b, nest->blocking);
    if (d < depth)
      open_pieces(&b, main, d, 1);
  }
  fp_estimate estimate = {.runs = fp_tree_instances(&b.tree)};
  open_loop(&b, 1);
  add_step(&b, step);
  estimate.run_bytes = fp_tree_close_loop(&b.tree);
  close_to(&b, 0);
  estimate.cost = fp_tree_cost(&b.tree, 0);
  estimate.cost.cycles = arena.failed ? INFINITY : estimate.cost.cycles;
  estimate.tile_bytes = b.tile_bytes;
  estimate.work = b.work;
  fp_arena_clear(&arena);
  return estimate;
}

fp_estimate fp_estimate_step(const fp_step *step, unsigned depth)
{
  return estimate_of(step, depth, 0, 0);
}

fp_estimate fp_estimate_at_multiples(const fp_step *step, double row_multiple)
{
  return estimate_of(step, 0, 0, row_multiple);
}

fp_estimate fp_estimate_variant(const fp_band *band, const fp_variant *variant)
{
  const fp_step step = {FP_STEP_BAND, band->nest, .band = band, .variant = variant};
  return fp_estimate_step(&step, band->first);
}

fp_estimate fp_estimate_warily(const fp_step *step, unsigned depth)
{
  return estimate_of(step, depth, CONFLICT_MARGIN, 0);
}

/* The mean is geometric, as for speed-ups. */
double fp_conflict_risk(const fp_step *step, unsigned depth, double wary_cycles)
{
  double way = (double)fp_cache_way_bytes(&step->nest->model->machine->caches[0]);
  return pow(estimate_of(step, depth, CONFLICT_MARGIN, way).cost.cycles / wary_cycles,
             CONFLICT_CHANCE);
}
