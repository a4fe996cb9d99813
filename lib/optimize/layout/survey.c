#include "optimize/layout/survey.h"

#include <math.h>

/* Trips of a loop that no extent bounds: steps in time, or a row of a sparse matrix. */
enum { TYPICAL_TRIPS = 16 };
/* An array of unknown length is this many times the last cache. */
enum { OUTGROWTH = 4 };
/* These keep addresses far from overflow. */
static const double MAX_BYTES = 0x1p44, MAX_RUNS = 1e15;

fp_surveyed_array *fp_survey_add_array(fp_survey *survey, const char *name)
{
  fp_surveyed_array *array = FP_NEW(survey->arena, fp_surveyed_array);
  if (!array || !FP_PUSH(survey->arena, survey->arrays, array))
    return NULL;
  array->index = survey->arrays.count - 1;
  array->name = fp_arena_printf(survey->arena, "%s", name);
  return array;
}

fp_surveyed_loop *fp_survey_add_loop(fp_survey *survey, fp_surveyed_function *function,
                                     fp_surveyed_loop *parent)
{
  unsigned depth = parent ? parent->depth + 1 : 0;
  fp_surveyed_loop *loop = depth < FP_MAX_DEPTH ? FP_NEW(survey->arena, fp_surveyed_loop) : NULL;
  if (!loop || !FP_PUSH(survey->arena, survey->loops, loop))
    return NULL;
  *loop = (fp_surveyed_loop){.function = function, .parent = parent, .depth = depth};
  if (parent)
    FP_PUSH(survey->arena, parent->children, loop);
  return loop;
}

void fp_survey_add_reference(fp_survey *survey, fp_surveyed_reference reference)
{
  if (!reference.field && reference.array->fields.count) {
    for (size_t f = 0; f < reference.array->fields.count; f++) {
      reference.field = &reference.array->fields.items[f];
      fp_survey_add_reference(survey, reference);
    }
    return;
  }
  fp_surveyed_reference *kept = FP_NEW(survey->arena, fp_surveyed_reference);
  if (!kept)
    return;
  *kept = reference;
  for (fp_surveyed_loop *loop = reference.loop; loop; loop = loop->parent)
    FP_PUSH(survey->arena, loop->references, kept);
}

void fp_survey_add_call(fp_survey *survey, fp_surveyed_function *callee, fp_call_site site)
{
  FP_PUSH(survey->arena, callee->callers, site);
}

void fp_obstruct(fp_obstacle *obstacle, fp_position position, const char *reason)
{
  if (!obstacle->reason)
    *obstacle = (fp_obstacle){reason, position};
}

uint64_t fp_mix(uint64_t hash, uint64_t value)
{
  hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
  return (hash ^ (hash >> 29)) + 1;
}

static int64_t multiply_add(int64_t sum, int64_t term, int64_t factor)
{
  return (int64_t)fmax(-MAX_BYTES, fmin(MAX_BYTES, (double)sum + ((double)term * (double)factor)));
}

void fp_subscript_add(fp_subscript *sum, const fp_subscript *term, int64_t factor)
{
  sum->constant = multiply_add(sum->constant, term->constant, factor);
  for (unsigned d = 0; d < FP_MAX_DEPTH; d++)
    sum->steps[d] = multiply_add(sum->steps[d], term->steps[d], factor);
  sum->key += term->key * (uint64_t)factor;
  sum->scatters |= term->scatters;
}

bool fp_subscript_moves(const fp_subscript *subscript, unsigned depth)
{
  return subscript->steps[depth] || subscript->scatters >> depth & 1;
}

bool fp_strains_stack(const fp_surveyed_array *array, unsigned depth, int64_t extra)
{
  enum { SPARE_BYTES = 64 << 10, SPARE_SHARE = 32 };
  double parts = 1;
  double part_bytes = (double)array->element_bytes;
  for (unsigned d = 0; d < array->rank; d++)
    *(d < depth ? &parts : &part_bytes) *= (double)array->extents[d];
  return array->is_on_stack && SPARE_SHARE * (double)extra > part_bytes &&
         (parts <= 0 || parts * (double)extra > SPARE_BYTES);
}

static double extent_or_typical(const fp_surveyed_array *array, unsigned d)
{
  return array->extents[d] > 0 ? (double)array->extents[d] : FP_TYPICAL_SIZE;
}

static void settle_shape(fp_surveyed_array *array, int64_t cache_bytes)
{
  double columns = array->rank > 1 ? extent_or_typical(array, array->rank - 1) : 1;
  columns = fmax(1, fmin(columns, MAX_BYTES / (double)array->element_bytes));
  double rows = 1;
  for (unsigned d = 0; d < fp_row_rank(array); d++)
    rows *= extent_or_typical(array, d);
  /* Whatever the elements' size, so that arrays of one length keep one length. */
  if (array->extents[0] <= 0 && columns < FP_TYPICAL_SIZE)
    rows = fmax(rows, OUTGROWTH * (double)cache_bytes / sizeof(double));
  array->columns = (int64_t)columns;
  array->rows = (int64_t)fmax(1, fmin(rows, MAX_BYTES / columns / (double)array->element_bytes));
}

/* Return the trips after which "subscript" leaves its extent, or runs into a larger step. */
static double most_trips(const fp_subscript *subscript, unsigned depth, int64_t extent)
{
  double step = fabs((double)subscript->steps[depth]);
  if (step == 0)
    return INFINITY;
  if (subscript->scatters & ((1U << depth) - 1))
    return TYPICAL_TRIPS;
  double room = (double)extent;
  for (unsigned d = 0; d < FP_MAX_DEPTH; d++)
    if (fabs((double)subscript->steps[d]) > step)
      room = fmin(room, fabs((double)subscript->steps[d]));
  return fmax(1, room / step);
}

static double guess_trips(const fp_surveyed_loop *loop)
{
  double trips = INFINITY;
  double picks = TYPICAL_TRIPS;
  /* A time loop may log a value a step, and is not as long as that array could be. */
  bool repeats = false, moves_inner = false;
  for (size_t r = 0; r < loop->references.count; r++) {
    const fp_surveyed_reference *each = loop->references.items[r];
    trips = fmin(trips, most_trips(&each->row, loop->depth, each->array->rows));
    trips = fmin(trips, most_trips(&each->column, loop->depth, each->array->columns));
    repeats |= each->loop != loop;
    moves_inner |= each->loop != loop && (fp_subscript_moves(&each->row, loop->depth) ||
                                          fp_subscript_moves(&each->column, loop->depth));
    /* An innermost loop that only picks, as by a hash, is taken to pick each row once. */
    if (!loop->children.count && each->row.scatters >> loop->depth)
      picks = fmax(picks, (double)each->array->rows);
  }
  return isinf(trips) || (repeats && !moves_inner && trips > FP_TYPICAL_SIZE) ? picks : trips;
}

/* A function that nothing here calls runs once. A recursive call adds what is known so far. */
static double runs_of(fp_surveyed_function *function, unsigned nesting)
{
  enum { MAX_NESTING = 256 };
  if (function->runs > 0 || nesting == MAX_NESTING)
    return fmax(1, function->runs);
  function->runs = 1;
  double runs = 0;
  for (size_t c = 0; c < function->callers.count; c++) {
    double calls = runs_of(function->callers.items[c].function, nesting + 1);
    for (const fp_surveyed_loop *loop = function->callers.items[c].loop; loop;
         loop = loop->parent) {
      calls *= loop->trips;
      function->is_guessed |= loop->is_guessed;
    }
    function->is_guessed |= function->callers.items[c].function->is_guessed;
    runs += calls;
  }
  function->runs = fmin(MAX_RUNS, fmax(1, runs));
  return function->runs;
}

void fp_survey_finish(fp_survey *survey, int64_t cache_bytes)
{
  for (size_t a = 0; a < survey->arrays.count; a++)
    settle_shape(survey->arrays.items[a], cache_bytes);
  for (size_t l = 0; l < survey->loops.count; l++) {
    fp_surveyed_loop *loop = survey->loops.items[l];
    loop->is_guessed = loop->trips <= 0;
    loop->trips = fmin(MAX_RUNS, loop->is_guessed ? guess_trips(loop) : loop->trips);
  }
  for (size_t l = 0; l < survey->loops.count; l++)
    runs_of(survey->loops.items[l]->function, 0);
}
