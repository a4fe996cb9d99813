#include "model/cost/body.h"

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

bool fp_move_alike(const fp_access_shape *a, const fp_access_shape *b)
{
  for (unsigned d = 0; d < a->reference->statement->depth; d++)
    if (a->strides[d] != b->strides[d])
      return false;
  /* Sizes that happen to be equal here need not be so at run time. */
  for (unsigned r = 0; r < a->reference->array->rank; r++)
    for (const double *x = a->subscripts[r].factors, *y = b->subscripts[r].factors;
         x && y && x < a->subscripts[r].slopes; x++, y++)
      if (*x != *y)
        return false;
  return true;
}

/* Return how far apart two accesses stay in their first "rank" subscripts. */
static double separation(const fp_access_shape *a, const fp_access_shape *b, unsigned rank)
{
  double apart = 0;
  for (unsigned r = 0; r < rank; r++)
    apart = fmax(apart, fabs(a->offsets[r] - b->offsets[r]));
  return apart;
}

static void add_stream(fp_loop_body *body, fp_stream own, fp_arena *arena)
{
  const fp_array *array = own.shape->reference->array;
  unsigned last = array->rank - 1;
  fp_stream *leader = NULL;
  for (size_t i = 0; i < body->streams.count; i++) {
    fp_stream *other = &body->streams.items[i];
    if (other->shape->reference->array != array || !fp_move_alike(other->shape, own.shape))
      continue;
    double apart = separation(other->shape, own.shape, array->rank);
    if (apart == 0) {
      other->is_read |= own.is_read;
      other->is_written |= own.is_written;
      other->is_scaled |= own.is_scaled;
      return;
    }
    if (apart > NEIGHBOURHOOD)
      continue;
    own.is_packable = other->is_packable = false;
    if (other->is_leader && !leader && separation(other->shape, own.shape, last) == 0)
      leader = other;
  }
  if (leader) {
    double offset = own.shape->offsets[last] - leader->shape->offsets[last];
    leader->low = fmin(leader->low, offset);
    leader->high = fmax(leader->high, offset);
  }
  own.is_leader = !leader;
  FP_PUSH(arena, body->streams, own);
}

static bool uses(const fp_statement *statement, const fp_array *scalar, fp_access_kind kind)
{
  for (size_t i = 0; i < statement->scalars.count; i++)
    if (statement->scalars.items[i]->array == scalar && statement->scalars.items[i]->kind == kind)
      return true;
  return false;
}

/* Whether each iteration seems to set "scalar" before it reads it. Good for costs, not legality. */
static bool seems_private(const fp_loop_body *body, const fp_array *scalar)
{
  double writes = 0;
  for (size_t i = 0; i < body->statements.count; i++) {
    if (uses(body->statements.items[i], scalar, FP_READ) && writes < body->shapes[i]->instances)
      return false;
    writes += uses(body->statements.items[i], scalar, FP_WRITE) ? body->shapes[i]->instances : 0;
  }
  return true;
}

/* Whether the statement only loads a value, and does so in a part of the innermost loop. */
static bool is_one_case(const fp_loop_body *body, const fp_shape *shape)
{
  const fp_statement *statement = shape->statement;
  return body->depth && !statement->flops && statement->references.count == 1 &&
         statement->references.items[0]->kind == FP_READ &&
         shape->loops[body->depth - 1].span < body->main->loops[body->depth - 1].span;
}

static void add_statement(fp_loop_body *body, const fp_shape *shape, fp_arena *arena)
{
  const fp_statement *statement = shape->statement;
  double share = body->main->instances > 0 ? shape->instances / body->main->instances : 1;
  double others = fmax(0, (double)statement->flops - statement->divisions);
  for (size_t r = 0; r < statement->references.count; r++)
    others -= statement->references.items[r]->is_scaled;
  body->operations += share * fmax(1, floor(others / 2));
  body->divisions += share * statement->divisions;
  body->instructions += statement->instructions;
  for (size_t r = 0; r < statement->references.count; r++) {
    const fp_access_shape *access = &shape->accesses[r];
    const fp_reference *reference = access->reference;
    if (reference->array->element_bytes > body->element_bytes)
      body->element_bytes = reference->array->element_bytes;
    bool is_read = reference->kind == FP_READ;
    add_stream(body,
               (fp_stream){.shape = access,
                           .statement = shape,
                           .is_read = is_read,
                           .is_written = !is_read,
                           .is_loaded = is_read,
                           .is_scaled = reference->is_scaled,
                           .is_chosen = is_one_case(body, shape),
                           .is_packable = access->is_linear && !reference->is_conditional &&
                                          !reference->is_pinned &&
                                          !writes(body->statements, reference->array)},
               arena);
  }
}

fp_loop_body fp_loop_body_new(fp_group statements, const fp_shape **shapes,
                              fp_dependences dependences, const fp_speeds *speeds, fp_arena *arena)
{
  fp_loop_body body = {.statements = statements,
                       .shapes = shapes,
                       .main = shapes[0],
                       .depth = statements.items[0]->depth,
                       .is_innermost = statements.items[0]->depth > 0,
                       .element_bytes = 1};
  for (size_t i = 1; i < statements.count; i++)
    body.main = shapes[i]->instances > body.main->instances ? shapes[i] : body.main;
  for (size_t i = 0; i < statements.count; i++)
    add_statement(&body, shapes[i], arena);
  for (size_t i = 0; i < dependences.count; i++)
    if (dependences.items[i].array->rank)
      body.array_delays += FP_PUSH(arena, body.delays, dependences.items[i]);
  for (size_t i = 0; i < dependences.count; i++)
    if (!dependences.items[i].array->rank && !seems_private(&body, dependences.items[i].array))
      FP_PUSH(arena, body.delays, dependences.items[i]);
  for (unsigned d = 0; d < body.depth; d++)
    body.is_filter |= body.main->loops[d].slides;
  fp_find_chains(&body, speeds, arena);
  return body;
}
