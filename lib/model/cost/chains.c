/* A chain runs from a read, through the statements that use its value, to a write that the same
 * read takes up in a later iteration. */
#include "model/cost/body.h"

#include <math.h>

/* A reference, of an array or of a scalar. */
typedef struct use {
  const fp_reference *reference;
  const fp_access_shape *shape; /* NULL for a scalar */
  double offset;                /* in bytes */
  const struct use *source;     /* of a read: the write earlier in the iteration that it takes up */
  double ready;                 /* of a write: cycles after the chain's start, or -1 */
} use;

typedef struct {
  const fp_loop_body *body;
  const fp_speeds *speeds;
  FP_LIST(use) uses; /* by statement, with reads before writes */
} finder;

static bool is_write(const use *u)
{
  return u->reference->kind == FP_WRITE;
}

static bool moves(const use *u, unsigned loop)
{
  return u->shape && u->shape->loops >> loop & 1;
}

static bool keep_distance(const use *a, const use *b)
{
  return a->reference->array == b->reference->array &&
         (!a->shape || fp_move_alike(a->shape, b->shape));
}

static void add_uses(finder *f, const fp_shape *shape, fp_access_kind kind, fp_arena *arena)
{
  const fp_statement *statement = shape->statement;
  for (size_t r = 0; r < statement->references.count; r++) {
    use own = {.reference = statement->references.items[r], .shape = &shape->accesses[r]};
    for (unsigned d = 0; d < own.reference->array->rank; d++)
      own.offset += own.shape->offsets[d] * own.shape->row_bytes[d];
    if (own.reference->kind == kind)
      FP_PUSH(arena, f->uses, own);
  }
  for (size_t r = 0; r < statement->scalars.count; r++)
    if (statement->scalars.items[r]->kind == kind)
      FP_PUSH(arena, f->uses, (use){.reference = statement->scalars.items[r]});
}

static void find_sources(const finder *f)
{
  const use *end = f->uses.items + f->uses.count;
  for (use *write = f->uses.items; write < end; write++)
    for (use *later = write + 1; is_write(write) && later < end; later++)
      if (later->offset == write->offset && keep_distance(write, later))
        later->source = write;
}

/* Return the iterations of "loop" after which "read" takes up "write", or 0 if it never does. */
static double lag(const finder *f, const use *write, const use *read, unsigned loop)
{
  if (!keep_distance(write, read))
    return 0;
  if (!moves(write, loop) || write->shape->strides[loop] == 0)
    return write->offset == read->offset;
  double steps = (write->offset - read->offset) / write->shape->strides[loop];
  return steps > 0 && steps < f->body->main->loops[loop].span && steps == floor(steps) ? steps : 0;
}

/* A front end gives a path in typical cycles, from which its operations can be told. */
static double path_cycles(const finder *f, const fp_reference *read)
{
  const fp_statement *statement = read->statement;
  const fp_operation_speed *speeds = f->speeds->operations;
  if (!statement->flops)
    return read->latency;
  double divisions = fmin(statement->divisions, floor((double)read->latency / FP_DIVISION_LATENCY));
  double others = floor((read->latency - (divisions * FP_DIVISION_LATENCY)) / FP_FLOP_LATENCY);
  bool is_fused = others == 1 && statement->flops > 1 + statement->divisions &&
                  speeds[FP_OP_MULTIPLY_ADD].latency + 0.5 <
                      speeds[FP_OP_ADD].latency + speeds[FP_OP_MULTIPLY].latency;
  return (divisions * speeds[FP_OP_DIVIDE].latency) +
         (others * speeds[is_fused ? FP_OP_MULTIPLY_ADD : FP_OP_ADD].latency);
}

/* Set when each write is ready, if "start" arrives at 0. */
static void follow(const finder *f, const use *start)
{
  double result = -1;
  for (use *u = f->uses.items; u < f->uses.items + f->uses.count; u++) {
    if (u > f->uses.items && u[-1].reference->statement != u->reference->statement)
      result = -1;
    double arrival = u == start ? 0 : u->source && !is_write(u) ? u->source->ready : -1;
    if (arrival >= 0)
      result = fmax(result, arrival + path_cycles(f, u->reference));
    u->ready = result;
  }
}

/* Whether each run of "loop" starts a sum or recurrence of its own. */
static bool starts_anew(const use *u, unsigned loop)
{
  if (u->shape)
    return u->shape->loops & ~(1U << loop);
  const fp_loop *outer = fp_statement_loop(u->reference->statement, loop)->parent;
  for (size_t i = 0; outer && i < outer->body.count; i++) {
    const fp_statement *statement = outer->body.items[i].statement;
    for (size_t r = 0; statement && r < statement->scalars.count; r++)
      if (statement->scalars.items[r]->array == u->reference->array)
        return statement->scalars.items[r]->kind == FP_WRITE;
  }
  return false;
}

static void add_chain(const finder *f, const use *write, const use *read, unsigned loop,
                      fp_chains *chains)
{
  chains->is_irregular |= moves(write, loop) && !keep_distance(write, read);
  double steps = lag(f, write, read, loop);
  if (steps == 0 || write->ready < 0)
    return;
  bool is_sum = !moves(read, loop) && read->reference->latency <= FP_FLOP_LATENCY;
  double *longest = is_sum ? &chains->sum : &chains->recurrence;
  *longest = fmax(*longest, fmax(1, write->ready) / steps);
  chains->starts_anew &= starts_anew(read, loop);
  chains->may_reorder &= !read->reference->array->is_floating ||
                         read->reference->statement->parent->threading.may_reorder;
}

void fp_find_chains(fp_loop_body *body, const fp_speeds *speeds, fp_arena *arena)
{
  finder f = {.body = body, .speeds = speeds};
  for (size_t i = 0; i < body->statements.count; i++) {
    add_uses(&f, body->shapes[i], FP_READ, arena);
    add_uses(&f, body->shapes[i], FP_WRITE, arena);
  }
  find_sources(&f);
  for (unsigned d = 0; d < body->depth; d++)
    body->chains[d] = (fp_chains){.may_reorder = true, .starts_anew = true};
  const use *end = f.uses.items + f.uses.count;
  for (const use *read = f.uses.items; read < end; read++) {
    bool is_followed = false;
    for (const use *write = f.uses.items; !is_write(read) && !read->source && write < end;
         write++) {
      if (!is_write(write) || write->reference->array != read->reference->array)
        continue;
      if (!is_followed)
        follow(&f, read);
      is_followed = true;
      for (unsigned d = 0; d < body->depth; d++)
        add_chain(&f, write, read, d, &body->chains[d]);
    }
  }
}
