/* Arrays do not overlap, what the loop does not move stays in a register, multiplications fuse with
 * additions, and an innermost loop runs on vectors unless a value goes from one iteration to the
 * next. An iteration takes as long as its busiest resource. */
#include "model/cost/core.h"

#include <math.h>

/* Instructions to enter and leave a loop; more for the tests and remainder of a vector loop, for a
 * tile's bounds, for a row's address, and to add up the lanes of a sum. */
enum { ENTRY = 12, VECTOR_ENTRY = 30, TILE_ENTRY = 35, ROW_ENTRY = 6, SUM_EXIT = 50 };
/* Clang keeps this many vectors of partial results, where it may reorder a sum. */
enum { PARTIAL_SUMS = 4 };
/* Compilers unroll constant loops whole, up to about this many iterations in all. A window's body
 * is small, as its weights are loaded outside. */
enum { WHOLE_UNROLL = 32, WHOLE_WINDOW = 49 };
/* The general registers that are left for the addresses of rows. */
enum { ROW_REGISTERS = 12 };
/* Operations to find an address that has cases: a comparison and a choice. */
enum { ERRATIC_ADDRESS = 2 };
/* Each lane of a strided vector is moved and shuffled by itself. */
static const double ACCESSES_A_STRIDED_LANE = 2;
/* How a compiler does that varies, so such a new loop stays scalar unless it gains this much. */
static const double WORTH_GATHERS = 1.3;
/* For each row, a value that the loop keeps is found, loaded and broadcast. A filter's weight is
 * broadcast for each width of vector, and often spilled in between. */
static const double INVARIANT_CYCLES = 1.5, WEIGHT_CYCLES = 3.5;
/* Iterations overlap less, the longer the chain of updates to one element within each. */
static const double SLOWDOWN_A_LINK = 0.03;

typedef struct {
  const fp_cost_model *model;
  const fp_loop_body *body;
  const fp_loop_code *code;
  bool is_compiler_unrolled; /* the jams are inner loops of the source */
  bool is_source;            /* as the user wrote it */
} loop;

/* What one iteration asks of the core. */
typedef struct {
  fp_iteration work;
  double invariants; /* values that the loop keeps in registers */
  double shared;     /* those that one iteration keeps */
  double rows;
  double links; /* updates of one element */
} demand;

bool fp_is_packed(const fp_stream *stream, unsigned packed)
{
  return packed && stream->is_packable && stream->shape->loops == packed;
}

bool fp_is_open_window(const fp_loop_shape *loop)
{
  return loop->slides && !loop->is_constant && !loop->coupled;
}

fp_loop_code fp_source_code(const fp_loop_body *body)
{
  fp_loop_code code = {.inner = body->depth ? body->depth - 1 : 0, .trips = 1};
  if (body->depth)
    code.trips = body->main->loops[code.inner].span;
  for (unsigned d = 0; d < FP_MAX_DEPTH; d++)
    code.jams[d] = 1;
  code.around = code.inner;
  for (unsigned d = 0; d < code.inner; d++)
    code.around = body->main->loops[d].span > 1 ? d : code.around;
  return code;
}

/* Return the loops along which "dependence" moves, if it can stay within one run of the innermost
 * loop. */
static unsigned loops_within_run(const fp_loop_body *body, const fp_loop_code *code,
                                 const fp_dependence *dependence)
{
  unsigned loops = 0;
  for (unsigned d = 0; d < body->depth; d++) {
    if (d == code->inner || code->jams[d] > 1)
      loops |= dependence->directions[d] & (FP_FORWARD | FP_BACKWARD) ? 1U << d : 0;
    else if (!(dependence->directions[d] & FP_SAME))
      return 0;
  }
  return loops;
}

bool fp_code_carries(const fp_loop_body *body, const fp_loop_code *code, fp_dependences dependences)
{
  for (size_t i = 0; i < dependences.count; i++)
    if (loops_within_run(body, code, &dependences.items[i]) >> code->inner & 1)
      return true;
  return false;
}

/* Return the copies of the body in a register tile, counting only "loops". */
static double unrolled(const loop *self, unsigned loops)
{
  double copies = 1;
  for (unsigned d = 0; d < self->body->depth; d++)
    copies *= loops >> d & 1 ? (double)self->code->jams[d] : 1;
  return copies;
}

/* Return the share of the stream's vectors that straddle two lines. */
static double split_share(const loop *self, const fp_stream *stream, double bytes)
{
  const fp_access_shape *shape = stream->shape;
  if (shape->is_in_buffer)
    return 0;
  bool is_aligned = self->code->is_aligned && fmod((double)self->model->machine->align, bytes) == 0;
  double first = 0;
  for (unsigned r = 0; is_aligned && r < shape->reference->array->rank; r++)
    first += shape->offsets[r] * shape->row_bytes[r];
  for (const fp_loop *each = shape->reference->statement->parent; is_aligned && each;
       each = each->parent) {
    double stride = shape->strides[each->depth];
    first += stride * (double)stream->statement->loops[each->depth].origin / (double)each->step;
    is_aligned = each->depth == self->code->inner || fmod(stride, bytes) == 0;
  }
  return is_aligned && fmod(first, bytes) == 0
             ? 0
             : fmin(1, bytes / (double)self->model->machine->caches[0].line);
}

/* Whether its address follows cases or divisions along the innermost loop. */
static bool is_erratic(const loop *self, const fp_stream *stream)
{
  return stream->shape->nonlinear_loops >> self->code->inner & 1 || stream->is_chosen;
}

static void add_accesses(const loop *self, const fp_stream *stream, double count,
                         fp_iteration *work)
{
  const fp_access_shape *shape = stream->shape;
  double element = shape->reference->array->element_bytes, split = 0, strided = 0;
  if (work->lanes > 1 && !fp_is_packed(stream, self->code->packed)) {
    strided = is_erratic(self, stream) || fabs(shape->strides[self->code->inner]) != element;
    split = strided ? 0 : split_share(self, stream, element * work->lanes);
  }
  double loads = stream->is_loaded ? count : 0, stores = stream->is_written ? count : 0;
  work->loads += loads * (1 - split - strided);
  work->split_loads += loads * split;
  work->strided_loads += loads * strided;
  work->stores += stores * (1 - split - strided);
  work->split_stores += stores * split;
  work->strided_stores += stores * strided;
}

static demand demand_of(const loop *self, double lanes)
{
  const fp_loop_body *body = self->body;
  double copies = unrolled(self, ~0U);
  demand d = {
      {lanes, .operations = body->operations * copies, .divisions = body->divisions * copies},
      .links = 1};
  for (const fp_stream *stream = body->streams.items;
       stream < body->streams.items + body->streams.count; stream++) {
    if (stream->shape->reference->is_alternative)
      continue;
    double addresses = unrolled(self, stream->shape->loops);
    if (body->depth && !(stream->shape->loops >> self->code->inner & 1)) {
      d.invariants += addresses;
      continue;
    }
    double share = body->main->instances ? stream->statement->instances / body->main->instances : 1;
    add_accesses(self, stream, share * addresses, &d.work);
    d.work.operations +=
        share * addresses * (stream->is_scaled + (ERRATIC_ADDRESS * is_erratic(self, stream)));
    d.links = fmax(d.links, stream->is_written ? copies / addresses : 1);
    d.shared += addresses < copies && !stream->is_written ? addresses : copies > 1;
    if (stream->is_leader && !body->is_filter && !fp_is_packed(stream, self->code->packed))
      d.rows += addresses;
  }
  d.work.loads += (2 * fmax(0, d.invariants + d.shared - self->model->machine->vector_registers)) +
                  fmax(0, d.rows - ROW_REGISTERS);
  return d;
}

static double entry_cycles(const loop *self, const demand *d, double lanes, bool has_sum)
{
  if (!self->body->is_innermost)
    return 0;
  double instructions = ENTRY + (self->code->is_tiled ? TILE_ENTRY : 0) + (ROW_ENTRY * d->rows);
  if (lanes > 1)
    instructions += VECTOR_ENTRY + (has_sum ? SUM_EXIT : 0);
  bool has_weights = lanes > 1 && self->body->is_filter && !self->is_compiler_unrolled;
  return (instructions * self->model->speeds.issue) +
         (d->invariants * (has_weights ? WEIGHT_CYCLES : INVARIANT_CYCLES));
}

static double cycles_of(const fp_speeds *speeds, fp_operation operation, double lanes)
{
  return lanes > 1 ? speeds->operations[operation].vector : speeds->operations[operation].scalar;
}

fp_core_load fp_iteration_load(const fp_speeds *speeds, const fp_iteration *iteration)
{
  double lanes = iteration->lanes, each = lanes > 1 ? ACCESSES_A_STRIDED_LANE * lanes : 1;
  double loads = iteration->loads + (each * iteration->strided_loads);
  double stores = iteration->stores + (each * iteration->strided_stores);
  fp_core_load load = {
      .arithmetic = fmax(iteration->operations * cycles_of(speeds, FP_OP_MULTIPLY_ADD, lanes),
                         iteration->divisions * cycles_of(speeds, FP_OP_DIVIDE, lanes)),
      .accesses = fmax((loads * cycles_of(speeds, FP_OP_LOAD, lanes)) +
                           (iteration->split_loads * cycles_of(speeds, FP_OP_SPLIT_LOAD, lanes)),
                       (stores * cycles_of(speeds, FP_OP_STORE, lanes)) +
                           (iteration->split_stores * cycles_of(speeds, FP_OP_SPLIT_STORE, lanes))),
      .dependences = iteration->chain};
  double instructions = loads + iteration->split_loads + stores + iteration->split_stores +
                        iteration->operations + iteration->divisions + 1;
  load.cycles = fp_overlapped(fp_overlapped(load.arithmetic, load.accesses),
                              fp_overlapped(iteration->chain, instructions * speeds->issue));
  return load;
}

bool fp_scalars_are_faster(const fp_machine *machine, fp_iteration work, unsigned element_bytes)
{
  const fp_speeds speeds = fp_machine_speeds(machine);
  work.lanes = 1;
  double scalar = fp_iteration_load(&speeds, &work).cycles;
  work.lanes = fmax(1, floor((double)machine->vector_bytes / element_bytes));
  return scalar < WORTH_GATHERS * fp_iteration_load(&speeds, &work).cycles / work.lanes;
}

static fp_core_load iteration(const loop *self, demand *d, double chain)
{
  d->work.chain = chain;
  fp_core_load load = fp_iteration_load(&self->model->speeds, &d->work);
  load.cycles *= 1 + (SLOWDOWN_A_LINK * (d->links - 1));
  return load;
}

static void add_load(fp_core_load *sum, fp_core_load term, double weight)
{
  sum->cycles += weight * term.cycles;
  sum->arithmetic += weight * term.arithmetic;
  sum->accesses += weight * term.accesses;
  sum->dependences += weight * term.dependences;
}

/* Whether the loops from "depth" inwards all update one element. */
static bool sums_from(const fp_loop_body *body, unsigned depth)
{
  for (size_t i = 0; i < body->streams.count; i++)
    if (body->streams.items[i].is_written && !(body->streams.items[i].shape->loops >> depth))
      return true;
  return false;
}

/* The cycles that one scalar iteration waits for the one before. */
static double chain_cycles(const loop *self)
{
  const fp_loop_body *body = self->body;
  const fp_speeds *speeds = &self->model->speeds;
  const fp_chains *chains = &body->chains[self->code->inner];
  double chain = fmax(chains->sum, chains->recurrence), copies = unrolled(self, ~0U);
  /* Rows in flight pass through memory what one row would keep in a register. */
  if (self->code->is_wavefront)
    return chain + speeds->operations[FP_OP_STORE].latency;
  unsigned carrying = 0;
  for (size_t i = 0; copies > 1 && i < body->delays.count; i++) {
    unsigned loops = loops_within_run(body, self->code, &body->delays.items[i]);
    carrying |= loops >> self->code->inner & 1 ? loops : 0;
  }
  if (copies > 1)
    chain = fmax(chain, speeds->operations[FP_OP_ADD].latency) * unrolled(self, carrying);
  double span = body->main->loops[self->code->inner].span;
  /* A sum may go on through the loops around. */
  bool is_in_order = self->is_compiler_unrolled || self->code->inner + 1 == body->depth;
  for (unsigned d = self->code->inner; is_in_order && d-- > 0 && sums_from(body, d);)
    span *= body->main->loops[d].span;
  if (chains->starts_anew)
    chain *= span / (span + (speeds->lookahead / copies));
  return chain;
}

static bool stores_across_rows(const loop *self)
{
  double line = (double)self->model->machine->caches[0].line;
  for (size_t i = 0; i < self->body->streams.count; i++) {
    const fp_stream *stream = &self->body->streams.items[i];
    if (stream->is_written && fabs(stream->shape->strides[self->code->inner]) > line)
      return true;
  }
  return false;
}

static bool suits_vectors(const loop *self, bool carries)
{
  const fp_chains *chains = &self->body->chains[self->code->inner];
  if (!self->body->is_innermost || self->code->is_wavefront ||
      (!self->is_source && !self->model->scatters && stores_across_rows(self)))
    return false;
  /* A compiler cannot bound such addresses, and so cannot check for overlap. */
  for (size_t i = 0; self->is_source && i < self->body->streams.count; i++)
    if (is_erratic(self, &self->body->streams.items[i]))
      return false;
  return !carries || ((self->is_compiler_unrolled || unrolled(self, ~0U) == 1) &&
                      !chains->is_irregular && chains->recurrence == 0 && chains->may_reorder);
}

static fp_core_load run_load(const loop *self, bool carries)
{
  const fp_loop_body *body = self->body;
  double trips = self->code->trips, instances = trips * unrolled(self, ~0U);
  double lanes = floor((double)self->model->machine->vector_bytes / body->element_bytes);
  demand few = demand_of(self, 1);
  fp_core_load one = iteration(self, &few, carries ? chain_cycles(self) : 0);
  fp_core_load scalar = {.cycles = entry_cycles(self, &few, 1, false) / instances};
  add_load(&scalar, one, trips / instances);
  if (lanes < 2 || !suits_vectors(self, carries))
    return scalar;
  demand many = demand_of(self, lanes);
  double sum = carries ? body->chains[self->code->inner].sum : 0;
  /* Only the last tile has the loop's odd iterations. */
  const fp_loop_shape *inner = &body->main->loops[self->code->inner];
  double odd = inner->is_constant && !inner->coupled ? fmod(inner->span, lanes) : (lanes - 1) / 2;
  odd = trips < 2 * lanes
            ? trips
            : fmax(fmod(trips, lanes) * (trips < inner->span), odd * trips / inner->span);
  fp_core_load vector = {.cycles = entry_cycles(self, &many, lanes, sum > 0) / instances,
                         .is_vectorized = true};
  add_load(&vector, iteration(self, &many, sum / PARTIAL_SUMS), (trips - odd) / lanes / instances);
  add_load(&vector, one, odd / instances);
  /* A new loop that is too short for vectors still prepares for them. */
  vector.is_vectorized = odd < trips;
  bool is_strided = many.work.strided_loads + many.work.strided_stores > 0;
  double needed = is_strided && !self->is_source ? WORTH_GATHERS : 1;
  return vector.cycles * needed < scalar.cycles ||
                 (odd == trips && !inner->is_constant && !self->is_source)
             ? vector
             : scalar;
}

/* If each run of the loop updates the elements of the run before, it waits for them to pass through
 * memory, however few they are. Return those cycles for a run. */
static double wait_between_runs(const loop *self)
{
  const fp_loop_body *body = self->body;
  const fp_loop_code *code = self->code;
  double links = 0;
  for (const fp_stream *stream = body->streams.items;
       stream < body->streams.items + body->streams.count; stream++)
    if (stream->is_written && stream->is_loaded && stream->shape->loops >> code->inner & 1 &&
        !(stream->shape->loops >> code->around & 1))
      links = fmax(links, unrolled(self, ~stream->shape->loops));
  if (links == 0 || self->is_compiler_unrolled || !body->is_innermost)
    return 0;
  return (links * body->chains[code->around].sum) +
         self->model->speeds.operations[FP_OP_STORE].latency;
}

static fp_core_load full_tile_load(const loop *self)
{
  const fp_loop_body *body = self->body;
  fp_core_load load =
      run_load(self, body->is_innermost && fp_code_carries(body, self->code, body->delays));
  double wait = wait_between_runs(self) / (self->code->trips * unrolled(self, ~0U));
  load.cycles = fp_overlapped(load.cycles, wait);
  return load;
}

fp_core_load fp_core_cycles(const fp_cost_model *model, const fp_loop_body *body,
                            const fp_loop_code *code)
{
  fp_loop_code partial = *code;
  double full_share = 1;
  for (unsigned d = 0; d < body->depth; d++) {
    const fp_loop_shape *each = &body->main->loops[d];
    double trips = each->span, jam = (double)code->jams[d];
    if (fp_is_open_window(each) && trips > 1 && trips < jam) {
      fp_loop_code end = *code;
      end.jams[d] = (int64_t)trips;
      return fp_core_cycles(model, body, &end);
    }
    bool is_exact = (each->is_constant && !each->coupled) || fp_is_open_window(each) || trips < jam;
    full_share *= fmax(0, 1 - ((is_exact ? fmod(trips, jam) : (jam - 1) / 2) / trips));
    partial.jams[d] = 1;
  }
  partial.is_wavefront = false;
  fp_core_load full = full_tile_load(&(loop){model, body, code, false, false});
  fp_core_load all = {.is_vectorized = full.is_vectorized};
  add_load(&all, full, full_share);
  if (full_share < 1)
    add_load(&all, full_tile_load(&(loop){model, body, &partial, false, false}), 1 - full_share);
  return all;
}

fp_core_load fp_compiled_cycles(const fp_cost_model *model, const fp_loop_body *body,
                                const fp_loop_code *code)
{
  fp_core_load best = full_tile_load(&(loop){model, body, code, false, true});
  fp_loop_code unrolled_code = *code;
  /* Once its loops are unrolled, a local sum is a value of one iteration. */
  fp_loop_body flat = *body;
  flat.delays.count = body->array_delays;
  double copies = 1;
  for (unsigned d = body->depth; body->is_innermost && d-- > 1;) {
    const fp_loop_shape *each = &body->main->loops[d];
    copies *= each->extent;
    if (!each->is_known_to_compiler || copies > (each->slides ? WHOLE_WINDOW : WHOLE_UNROLL))
      break;
    unrolled_code.jams[d] = (int64_t)each->extent;
    unrolled_code.inner = d - 1;
    unrolled_code.trips = body->main->loops[d - 1].span;
    fp_core_load own = full_tile_load(&(loop){model, &flat, &unrolled_code, true, true});
    best = own.cycles < best.cycles ? own : best;
  }
  return best;
}
