/* The loop as an optimising compiler leaves it: arrays do not overlap, what the loop does not move
 * stays in a register, multiplications fuse with additions, and an innermost loop runs on vectors
 * unless a value goes from one iteration to the next. */
#include "time/core.h"

#include "support/budget.h"
#include "transform/shape.h"

#include <math.h>

/* Clang keeps this many vectors of partial results, where it may reorder a sum. */
enum { PARTIAL_SUMS = 4 };

enum { SHAPE_OPERATIONS = 4000000 };

/* A reference, of an array or of a scalar. */
typedef struct {
  const fp_reference *reference;
  const fp_shape *statement;
  const fp_access_shape *shape; /* NULL for a scalar */
  double offset, step;          /* in bytes; the step is from one iteration to the next */
  bool moves;
} use;

typedef struct {
  const fp_machine *machine;
  const fp_calibration *calibration;
  const fp_loop_body *body;
  const double *instances;
  unsigned depth;
  double iterations, trips;
  FP_LIST(use) uses; /* by statement, with reads before writes */
} model;

bool fp_measure_body(fp_loop_body *body, const fp_region *region, fp_arena *arena)
{
  fp_budget budget = fp_budget_begin(region->isl, SHAPE_OPERATIONS);
  body->shapes = fp_measure_shapes(region, body->statements, arena);
  if (!fp_budget_end(budget) || !body->shapes)
    return false;
  budget = fp_budget_begin(region->isl, SHAPE_OPERATIONS);
  body->dependences = fp_find_dependences(body->statements, arena);
  return fp_budget_end(budget);
}

double fp_body_stride(const fp_loop_body *body, size_t statement, size_t reference)
{
  const fp_access_shape *shape = &((const fp_shape *)body->shapes)[statement].accesses[reference];
  for (unsigned d = shape->reference->statement->depth; d-- > 0;)
    if (shape->loops >> d & 1)
      return fabs(shape->strides[d]);
  return 0;
}

static use array_use(const model *m, const fp_shape *statement, size_t index)
{
  const fp_access_shape *shape = &statement->accesses[index];
  use own = {shape->reference, statement, shape, .moves = !m->depth};
  for (unsigned r = 0; r < shape->reference->array->rank; r++)
    own.offset += shape->offsets[r] * shape->row_bytes[r];
  if (m->depth) {
    own.step = shape->strides[m->depth - 1];
    own.moves = shape->loops >> (m->depth - 1) & 1;
  }
  return own;
}

static void list_uses(model *m, fp_arena *arena)
{
  for (size_t s = 0; s < m->body->statements.count; s++) {
    const fp_statement *statement = m->body->statements.items[s];
    for (fp_access_kind kind = FP_READ; kind <= FP_WRITE; kind++) {
      for (size_t r = 0; r < statement->references.count; r++)
        if (statement->references.items[r]->kind == kind)
          FP_PUSH(arena, m->uses, array_use(m, (const fp_shape *)m->body->shapes + s, r));
      for (size_t r = 0; r < statement->scalars.count; r++)
        if (statement->scalars.items[r]->kind == kind)
          FP_PUSH(arena, m->uses, (use){.reference = statement->scalars.items[r]});
    }
  }
}

static bool move_alike(const model *m, const use *a, const use *b)
{
  for (unsigned d = 0; d < m->depth; d++)
    if (a->shape->strides[d] != b->shape->strides[d])
      return false;
  return true;
}

/* Return the iterations after which "later" touches what "earlier" does, or -1 if it never does. */
static double lag(const model *m, const use *earlier, const use *later)
{
  if (earlier->reference->array != later->reference->array)
    return -1;
  if (!earlier->shape)
    return 0;
  if (!move_alike(m, earlier, later))
    return -1;
  double gap = earlier->offset - later->offset;
  if (gap == 0)
    return 0;
  double steps = earlier->step == 0 ? -1 : gap / earlier->step;
  return steps > 0 && steps < m->trips && steps == floor(steps) ? steps : -1;
}

static bool is_write(const use *u)
{
  return u->reference->kind == FP_WRITE;
}

/* Return the last use before "index" of the same element, of any kind unless "only_writes". */
static const use *last_use(const model *m, size_t index, bool only_writes)
{
  for (size_t i = index; i-- > 0;)
    if ((!only_writes || is_write(&m->uses.items[i])) &&
        lag(m, &m->uses.items[i], &m->uses.items[index]) == 0)
      return &m->uses.items[i];
  return NULL;
}

static double latency(const model *m, fp_operation operation)
{
  return m->calibration->operations[operation].latency.value;
}

static bool fuses(const model *m)
{
  return latency(m, FP_OP_MULTIPLY_ADD) + 0.5 < latency(m, FP_OP_ADD) + latency(m, FP_OP_MULTIPLY);
}

/* A front end gives a path in typical cycles, from which its operations can be told. */
static double path_cycles(const model *m, const fp_reference *read)
{
  const fp_statement *statement = read->statement;
  if (!statement->flops)
    return read->latency;
  double divisions = fmin(statement->divisions, floor((double)read->latency / FP_DIVISION_LATENCY));
  double others = floor((read->latency - (divisions * FP_DIVISION_LATENCY)) / FP_FLOP_LATENCY);
  bool is_fused = others == 1 && statement->flops > 1 + statement->divisions && fuses(m);
  return (divisions * latency(m, FP_OP_DIVIDE)) +
         (others * latency(m, is_fused ? FP_OP_MULTIPLY_ADD : FP_OP_ADD));
}

/* Return the cycles an iteration of the longest chain from the read "start" to a write that the
 * same read takes up in a later iteration. "ready" has room for a number a use. */
static double chain_from(const model *m, size_t start, double *ready)
{
  const use *first = &m->uses.items[start];
  double longest = 0, result = -1;
  for (size_t i = 0; i < m->uses.count; i++) {
    const use *u = &m->uses.items[i];
    if (i && u[-1].reference->statement != u->reference->statement)
      result = -1;
    if (!is_write(u)) {
      const use *source = i > start ? last_use(m, i, true) : NULL;
      double arrival = i == start ? 0 : source ? ready[source - m->uses.items] : -1;
      result = arrival < 0 ? result : fmax(result, arrival + path_cycles(m, u->reference));
      continue;
    }
    ready[i] = result;
    double steps = lag(m, u, first);
    if (steps > 0 || (steps == 0 && !first->moves))
      longest = fmax(longest, result / fmax(1, steps));
  }
  return longest;
}

/* Whether each run of the loop starts a sum or recurrence of its own. */
static bool starts_anew(const model *m, const use *u)
{
  const fp_loop *outer = m->body->loop->parent;
  if (!outer)
    return false;
  if (u->shape)
    return u->shape->loops >> outer->depth & 1;
  for (size_t i = 0; i < outer->body.count; i++) {
    const fp_statement *statement = outer->body.items[i].statement;
    for (size_t r = 0; statement && r < statement->scalars.count; r++)
      if (statement->scalars.items[r]->array == u->reference->array)
        return statement->scalars.items[r]->kind == FP_WRITE;
  }
  return false;
}

/* Cycles an iteration. */
typedef struct {
  double fixed, reorderable;
} chains;

static chains find_chains(const model *m, fp_arena *arena)
{
  chains found = {0};
  double *ready = FP_NEW_ARRAY(arena, double, m->uses.count);
  const fp_loop *loop = m->body->loop;
  for (size_t i = 0; ready && loop && i < m->uses.count; i++) {
    const use *u = &m->uses.items[i];
    if (is_write(u) || last_use(m, i, true))
      continue;
    double cycles = chain_from(m, i, ready);
    if (starts_anew(m, u))
      cycles *= m->trips / (m->trips + m->calibration->lookahead.value);
    bool is_sum = !u->moves && u->reference->latency <= FP_FLOP_LATENCY;
    bool may_reorder = loop->threading.may_reorder || !u->reference->array->is_floating;
    double *kept = is_sum && may_reorder ? &found.reorderable : &found.fixed;
    *kept = fmax(*kept, cycles);
  }
  return found;
}

/* Whether the loop carries a dependence on the array that "write" moves through, at a distance that
 * varies. That makes no chain, but it forbids vectors. */
static bool is_tangled(const model *m, const use *write)
{
  const fp_array *array = write->reference->array;
  bool is_carried = false, varies = false;
  for (size_t i = 0; i < m->body->dependences.count; i++) {
    const fp_dependence *dependence = &m->body->dependences.items[i];
    is_carried |= dependence->array == array && dependence->level + 1 == m->depth;
  }
  for (size_t i = 0; i < m->uses.count; i++)
    varies |=
        m->uses.items[i].reference->array == array && !move_alike(m, write, &m->uses.items[i]);
  return is_carried && varies;
}

/* Gathering a vector from many lines gains nothing. */
static bool suits_vectors(const model *m)
{
  const fp_loop *loop = m->body->loop;
  if (!loop || loop->body.count != m->body->statements.count)
    return false;
  for (size_t i = 0; i < m->uses.count; i++) {
    const use *u = &m->uses.items[i];
    if (u->moves &&
        (fabs(u->step) >= (double)m->machine->caches[0].line || (is_write(u) && is_tangled(m, u))))
      return false;
  }
  return true;
}

/* Return the share of the vectors of "u" that straddle two lines. */
static double split_share(const model *m, const use *u, double bytes)
{
  double first = u->offset;
  bool is_aligned = fmod((double)m->machine->align, bytes) == 0;
  for (const fp_loop *loop = m->body->loop; loop; loop = loop->parent) {
    double stride = u->shape->strides[loop->depth];
    first += stride * (double)u->statement->loops[loop->depth].origin / (double)loop->step;
    is_aligned &= loop == m->body->loop || fmod(stride, bytes) == 0;
  }
  return is_aligned && fmod(first, bytes) == 0
             ? 0
             : fmin(1, bytes / (double)m->machine->caches[0].line);
}

/* Cycles, and instructions, for "lanes" iterations. */
typedef struct {
  double loads, stores, arithmetic, divisions, accesses, operations;
} demand;

static double share_of(const model *m, const fp_statement *statement)
{
  return m->instances[statement->index] / m->iterations;
}

static void add_access(const model *m, const use *u, double lanes, demand *d)
{
  double element = u->reference->array->element_bytes;
  bool is_dense = u->shape->is_linear && fabs(u->step) == element;
  double bytes = is_dense ? element * lanes : element;
  double count = share_of(m, u->reference->statement) * (is_dense ? 1 : lanes);
  double split = is_dense && lanes > 1 ? split_share(m, u, bytes) : 0;
  fp_operation whole = is_write(u) ? FP_OP_STORE : FP_OP_LOAD;
  fp_operation straddling = is_write(u) ? FP_OP_SPLIT_STORE : FP_OP_SPLIT_LOAD;
  *(is_write(u) ? &d->stores : &d->loads) +=
      count * (((1 - split) * fp_operation_cycles(m->calibration, whole, bytes)) +
               (split * fp_operation_cycles(m->calibration, straddling, bytes)));
  d->accesses += count;
}

static demand demand_of(const model *m, double lanes, double element)
{
  const fp_calibration *c = m->calibration;
  demand d = {0};
  for (size_t i = 0; i < m->uses.count; i++) {
    const use *u = &m->uses.items[i];
    if (u->moves && !last_use(m, i, is_write(u)))
      add_access(m, u, lanes, &d);
  }
  for (size_t s = 0; s < m->body->statements.count; s++) {
    const fp_statement *statement = m->body->statements.items[s];
    double share = share_of(m, statement), bytes = lanes * element;
    double fused = ceil(fmax(0, (double)statement->flops - statement->divisions) / 2);
    d.arithmetic += share * fused * fp_operation_cycles(c, FP_OP_MULTIPLY_ADD, bytes);
    d.divisions += share * statement->divisions * fp_operation_cycles(c, FP_OP_DIVIDE, bytes);
    d.operations += share * (fused + statement->divisions);
  }
  return d;
}

/* Cycles by resource. Issuing instructions counts for the kind of which there are more. */
typedef struct {
  double arithmetic, accesses, dependences;
} load;

static load load_of(const model *m, double lanes, double element, chains waits)
{
  demand d = demand_of(m, lanes, element);
  double issue =
      (d.accesses + d.operations) * m->calibration->operations[FP_OP_INTEGER_ADD].scalar.value;
  return (load){fmax(d.operations > d.accesses ? issue : 0, fmax(d.arithmetic, d.divisions)),
                fmax(d.operations > d.accesses ? 0 : issue, fmax(d.loads, d.stores)),
                fmax(waits.fixed, waits.reorderable / PARTIAL_SUMS)};
}

static double busiest(load l)
{
  return fmax(l.arithmetic, fmax(l.accesses, l.dependences));
}

static double widest_element(const model *m)
{
  double widest = 0;
  for (size_t i = 0; i < m->uses.count; i++)
    widest = fmax(widest, m->uses.items[i].reference->array->element_bytes);
  return widest > 0 ? widest : sizeof(double);
}

static void add_load(fp_time *time, load l, double seconds)
{
  time->alone[FP_BOUND_ARITHMETIC] += seconds * l.arithmetic;
  time->alone[FP_BOUND_LEVEL] += seconds * l.accesses;
  time->alone[FP_BOUND_DEPENDENCES] += seconds * l.dependences;
}

void fp_add_core_time(fp_time *time, const fp_machine *machine, const fp_loop_body *body,
                      const double *instances, double runs, unsigned threads, fp_arena *arena)
{
  const fp_calibration *c = &machine->calibration;
  model m = {machine, c, body, instances, .depth = body->loop ? body->loop->depth + 1 : 0};
  for (size_t s = 0; s < body->statements.count; s++)
    m.iterations = fmax(m.iterations, instances[body->statements.items[s]->index]);
  if (m.iterations == 0)
    return;
  m.trips = m.iterations / fmax(1, runs);
  list_uses(&m, arena);
  chains waits = find_chains(&m, arena);
  double element = widest_element(&m), lanes = floor(machine->vector_bytes / element);
  load scalar = load_of(&m, 1, element, waits), vector = {0};
  double vectors = 0;
  if (suits_vectors(&m) && waits.fixed == 0 && lanes > 1) {
    vector = load_of(&m, lanes, element, waits);
    vectors = busiest(vector) < lanes * busiest(scalar) ? floor(m.trips / lanes) : 0;
  }
  /* A team may run at a lower clock. */
  double slowdown =
      fmax(1, c->teams[0].gigaflops.value * threads / fp_team_of(c, threads).gigaflops.value);
  double cycle = 1e-9 * slowdown / c->gigahertz.value;
  add_load(time, vector, cycle * fmax(1, runs) * vectors);
  add_load(time, scalar, cycle * fmax(1, runs) * (m.trips - (vectors * lanes)));
}
