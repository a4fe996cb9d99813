/* An array is swept dimension by dimension, in the order of its addresses. Its lines hold the bytes
 * that are touched and, of each gap between those, as much as the lines at the gap's two ends
 * cover. That one rule serves rows, columns, strides, tiles and the fields of structures.
 *
 * A coordinate on which floors of period p depend is swept as p * u + t, with t from 0 to p - 1.
 * The floors are then affine in u. */
#include "model/regimes/lines.h"

#include <math.h>
#include <stdlib.h>

enum { SHORT_PERIOD = 128 };

/* A numerical offset, in bytes, that is right up to a multiple of "unit". */
typedef struct {
  double offset;
  int64_t unit;
} address;

/* What is touched in one block of an array. For a sum over trips, only "covered" counts. */
typedef struct {
  fp_terms bytes;
  fp_terms covered; /* by lines, from the first byte touched to the last */
  address begin, end;
  bool is_touched;
} block;

typedef struct axis axis;
struct axis {
  fp_distance_model *model;
  const block *(*inner)(const axis *, const fp_linear *value);
  const void *user;
  const fp_linear *step;
  double grain;
  fp_dimension dimension; /* all zero for trips */
  int64_t unit;           /* divides the address of the block that is swept */
  int64_t period;
  bool is_residue;           /* it is the t of a short period */
  const fp_linear *multiple; /* while t is swept: p * u */
  block sum;
};

/* Gaps. */

static int64_t remainder_of(double offset, int64_t unit)
{
  int64_t remainder = (int64_t)fmod(offset, (double)unit);
  return remainder < 0 ? remainder + unit : remainder;
}

/* The mean bytes that lines cover after "end" and before "begin". */
static double overhang(int64_t line, int64_t unit, address end, address begin)
{
  int64_t after = fp_gcd(unit, end.unit);
  int64_t before = fp_gcd(unit, begin.unit);
  return (double)(remainder_of(-end.offset, after) + remainder_of(begin.offset, before) + line) -
         ((double)(after + before) / 2);
}

static double covered_between(const axis *a, int64_t unit, address end, address begin)
{
  if (a->dimension.pitch == 0)
    return 0;
  return fmax(0, fmin(begin.offset - end.offset, overhang(a->model->line, unit, end, begin)));
}

/* The address of "inner" in the block with the subscript "value". */
static address address_at(const axis *a, const fp_linear *value, address inner)
{
  if (a->dimension.pitch == 0)
    return inner;
  return (address){inner.offset +
                       (fp_chamber_value(&a->model->chamber, value) * a->dimension.pitch),
                   fp_gcd(inner.unit, fp_address_unit(a->model, &a->dimension, value))};
}

/* Sweeping. */

/* Within a short period, an end that depends on the sizes does so only by chance. */
static const fp_slab *with_fixed_ends(const fp_chamber *chamber, const fp_slab *slab,
                                      fp_slab *fixed)
{
  *fixed = (fp_slab){slab->variable,
                     {.constant = fp_chamber_value(chamber, &slab->first)},
                     {.constant = fp_chamber_value(chamber, &slab->last)},
                     NULL};
  return fixed;
}

static void add_slab(void *user, const fp_slab *slab, const void *probed)
{
  axis *a = user;
  const block *inner = probed;
  fp_slab fixed;
  slab = a->is_residue ? with_fixed_ends(&a->model->chamber, slab, &fixed) : slab;
  const fp_chamber *chamber = &a->model->chamber;
  fp_arena *arena = chamber->arena;
  address next = {inner->begin.offset + a->dimension.pitch, inner->begin.unit};
  double gap = covered_between(a, fp_gcd(a->unit, a->dimension.pitch_unit), inner->end, next);
  address begin = address_at(a, &slab->first, inner->begin);
  fp_monomial each = {.coefficient = gap};
  fp_monomial once = {.coefficient = -gap};
  if (a->sum.is_touched)
    once.coefficient += covered_between(a, a->unit, a->sum.end, begin);
  else
    a->sum.begin = begin;
  fp_terms covered = fp_terms_add(arena, inner->covered, 1, (fp_terms){&each, gap != 0});
  covered = fp_terms_add(arena, a->sum.covered, 1, fp_slab_sum(chamber, slab, covered));
  a->sum.covered = fp_terms_add(arena, covered, 1, (fp_terms){&once, once.coefficient != 0});
  if (inner->bytes.count)
    a->sum.bytes = fp_terms_add(arena, a->sum.bytes, 1, fp_slab_sum(chamber, slab, inner->bytes));
  a->sum.end = address_at(a, &slab->last, inner->end);
  a->sum.is_touched = true;
}

static const block *sweep(axis *a, const fp_linear *low, const fp_linear *high);

static const void *probe(void *user, const fp_linear *value)
{
  const axis *a = user;
  if (a->period > 1) {
    fp_linear multiple = fp_linear_sum((fp_linear){0}, (double)a->period, value);
    axis rest = *(const axis *)a->user;
    rest.unit = fp_gcd(a->unit, a->dimension.pitch_unit);
    rest.period = 1;
    rest.is_residue = a->period <= SHORT_PERIOD;
    rest.multiple = &multiple;
    return sweep(&rest, &(fp_linear){0}, &(fp_linear){.constant = (double)a->period - 1});
  }
  fp_linear whole = a->multiple ? fp_linear_sum(*value, 1, a->multiple) : *value;
  return a->inner(a, &whole);
}

/* Return NULL if nothing is touched. */
static const block *sweep(axis *a, const fp_linear *low, const fp_linear *high)
{
  fp_chamber_sweep(&a->model->chamber,
                   &(fp_summation){a->step, a->grain, !a->multiple, probe, add_slab, a}, low, high);
  block *sum = a->sum.is_touched ? FP_NEW(&a->model->scratch, block) : NULL;
  if (sum)
    *sum = a->sum;
  return sum;
}

static const block *sweep_by_periods(axis *a, const fp_linear *low, const fp_linear *high,
                                     int64_t period)
{
  fp_chamber *chamber = &a->model->chamber;
  if (period == 1 || a->step)
    return sweep(a, low, high);
  axis periods = *a;
  periods.user = a;
  periods.period = period;
  periods.dimension.pitch *= (double)period;
  if (a->dimension.pitch_unit)
    periods.dimension.pitch_unit =
        fp_gcd(a->model->line, a->dimension.pitch_unit * (period % a->model->line));
  fp_linear first = fp_chamber_floor(chamber, low, (double)period);
  fp_linear last = fp_chamber_floor(chamber, high, (double)period);
  return sweep(&periods, &first, &last);
}

static int64_t common_period(int64_t a, int64_t b)
{
  enum { LONGEST = 1 << 30 };
  return a > LONGEST || b > LONGEST ? (int64_t)LONGEST * LONGEST : a / fp_gcd(a, b) * b;
}

/* Return the period in the shape's value number "input" with which its bounds on coordinates from
 * "first" on are whole. On a diagonal such as a[2 * i][i], every other row is empty. */
static int64_t period_of_bounds(const fp_polyhedron *shape, unsigned first, unsigned rank,
                                int input)
{
  int64_t period = 1;
  for (unsigned d = first; d < rank && !shape->is_box; d++)
    for (size_t b = 0; b < shape->levels[d].bounds.count; b++) {
      const fp_form *bound = &shape->levels[d].bounds.items[b];
      for (unsigned t = 0; bound->factor > 1 && t < bound->count; t++)
        if (bound->terms[t].value == input)
          period =
              common_period(period, bound->factor / fp_gcd(bound->factor, bound->terms[t].factor));
    }
  return period;
}

/* The dimensions of an array. */

/* One shape of one reference's image in one slice. */
typedef struct {
  const fp_polyhedron *shape;
  fp_shape_values values;
  int64_t more_columns; /* that the next references of its row add to a box */
} piece;

typedef struct {
  piece *piece;
  fp_linear low, high;
  double least, most; /* their values */
  bool is_dense;      /* its strides do not matter */
} bounded_piece;

typedef struct {
  const fp_array *array;
  unsigned dimension;
  const block *element;
  bounded_piece *pieces;
  size_t count;
} row;

static const block *sweep_row(fp_distance_model *m, row *r, int64_t unit, piece *const *pieces,
                              size_t count);

static bool holds(fp_distance_model *m, const bounded_piece *bounded, unsigned dimension,
                  const fp_linear *value)
{
  piece *p = bounded->piece;
  p->values.at[p->shape->inputs + dimension] = value;
  return fp_chamber_is_at_most(&m->chamber, &bounded->low, value) &&
         fp_chamber_is_at_most(&m->chamber, value, &bounded->high) &&
         (bounded->is_dense || fp_symbolic_admits(m, &p->shape->levels[dimension], &p->values));
}

/* One piece that holds an element is enough, and trying those that hold it first keeps the others
 * from cutting the slab short. */
static bool any_holds(fp_distance_model *m, const row *r, const fp_linear *value)
{
  double here = fp_chamber_value(&m->chamber, value);
  for (int near = 1; near >= 0; near--)
    for (size_t i = 0; i < r->count; i++) {
      bool is_near = r->pieces[i].least <= here && here <= r->pieces[i].most;
      if (is_near == near && holds(m, &r->pieces[i], r->dimension, value))
        return true;
    }
  return false;
}

static const block *within_row(const axis *a, const fp_linear *value)
{
  const row *r = a->user;
  fp_distance_model *m = a->model;
  if (!fp_chamber_spend(&m->chamber, (int64_t)r->count))
    return NULL;
  if (r->dimension + 1 == r->array->rank)
    return any_holds(m, r, value) ? r->element : NULL;
  piece **live = FP_NEW_ARRAY(&m->scratch, piece *, r->count);
  size_t count = 0;
  for (size_t i = 0; live && i < r->count; i++)
    if (holds(m, &r->pieces[i], r->dimension, value))
      live[count++] = r->pieces[i].piece;
  return sweep_row(m, &(row){r->array, r->dimension + 1, r->element, NULL, 0},
                   fp_gcd(a->unit, a->dimension.pitch_unit), live, count);
}

static const block *sweep_row(fp_distance_model *m, row *r, int64_t unit, piece *const *pieces,
                              size_t count)
{
  /* The scratch arena would keep these until the whole sum is done. */
  r->pieces = count ? malloc(count * sizeof *r->pieces) : NULL;
  m->scratch.failed |= count && !r->pieces;
  int64_t period = 1;
  fp_linear low;
  fp_linear high;
  for (size_t i = 0; r->pieces && i < count; i++) {
    bounded_piece *next = &r->pieces[r->count];
    const fp_shape_level *level = &pieces[i]->shape->levels[r->dimension];
    next->piece = pieces[i];
    if (!fp_symbolic_bounds(m, level, &pieces[i]->values, &next->low, &next->high))
      continue;
    if (r->dimension + 1 == r->array->rank)
      next->high.constant += (double)pieces[i]->more_columns;
    if (r->count++ == 0) {
      low = next->low;
      high = next->high;
    } else {
      fp_chamber_extend(&m->chamber, &low, -1, &next->low);
      fp_chamber_extend(&m->chamber, &high, 1, &next->high);
    }
    next->least = fp_chamber_value(&m->chamber, &next->low);
    next->most = fp_chamber_value(&m->chamber, &next->high);
    /* A stride of at most a line touches every line. */
    next->is_dense = r->dimension + 1 == r->array->rank && !r->element->bytes.count &&
                     next->most - next->least >= (double)level->period &&
                     level->period <= m->line / r->array->element_bytes;
    period = next->is_dense ? period : common_period(period, level->period);
    period =
        common_period(period, period_of_bounds(pieces[i]->shape, r->dimension + 1, r->array->rank,
                                               (int)(pieces[i]->shape->inputs + r->dimension)));
  }
  axis a = {m,    within_row, r, NULL, 1, m->dimensions[r->array->index][r->dimension],
            unit, .period = 1};
  const block *sum = r->count ? sweep_by_periods(&a, &low, &high, period) : NULL;
  free(r->pieces);
  return sum;
}

typedef FP_LIST(piece *) piece_list;

static void add_pieces(fp_distance_model *m, const fp_symbolic_slice *slice, const fp_array *array,
                       piece_list *pieces)
{
  const fp_nest_reference *references = m->nest.references;
  for (unsigned r = slice->loop->first_of_array[array->index]; r < slice->end;
       r = references[r].next_of_array) {
    const fp_nest_reference *reference = &references[r];
    if (r < slice->begin || reference->cover >= (int)slice->begin)
      continue;
    const fp_polyhedra *images = &reference->images[slice->loop->level];
    while (images->count == 1 && images->items[0].is_box && r < reference->last_in_row &&
           references[r].next_of_array < slice->end)
      r = references[r].next_of_array;
    for (size_t i = 0; i < images->count && fp_chamber_spend(&m->chamber, 1); i++) {
      piece *p = FP_NEW(&m->scratch, piece);
      if (!p)
        return;
      p->shape = &images->items[i];
      p->more_columns =
          references[r].offsets[array->rank - 1] - reference->offsets[array->rank - 1];
      fp_set_slice(m, slice, &p->values);
      if (fp_symbolic_admits(m, &p->shape->given, &p->values))
        FP_PUSH(&m->scratch, *pieces, p);
    }
  }
}

fp_footprint_terms fp_symbolic_footprint(fp_distance_model *m, const fp_symbolic_window *window,
                                         const fp_array *array, bool with_bytes)
{
  piece_list pieces = {0};
  for (unsigned i = 0; i < window->count; i++)
    add_pieces(m, &window->items[i], array, &pieces);
  fp_monomial bytes = {.coefficient = array->element_bytes};
  block element = {
      {&bytes, with_bytes}, {&bytes, 1}, {0, m->line}, {array->element_bytes, m->line}, true};
  const block *all =
      sweep_row(m, &(row){array, 0, &element, NULL, 0}, m->line, pieces.items, pieces.count);
  if (!all)
    return (fp_footprint_terms){0};
  fp_terms ends = fp_terms_constant(&m->scratch, overhang(m->line, m->line, all->end, all->begin) /
                                                     (double)m->line);
  return (fp_footprint_terms){all->bytes,
                              fp_terms_add(&m->scratch, ends, 1 / (double)m->line, all->covered)};
}

/* The trips of loops. */

typedef struct {
  const fp_nest_loop *loops[FP_LEVELS];
  unsigned depth;
  int64_t periods[FP_LEVELS];
  fp_linear at[FP_LEVELS];
  fp_trip_function *function;
  const void *user;
} trip_sum;

typedef struct {
  trip_sum *sum;
  unsigned level;
} trip_level;

static const block *within_trip(const axis *a, const fp_linear *value);

static const block *sum_from(fp_distance_model *m, trip_sum *sum, unsigned level)
{
  if (level > sum->depth) {
    block *own = FP_NEW(&m->scratch, block);
    if (own)
      own->covered = sum->function(m, sum->at, sum->user);
    return own && own->covered.count ? own : NULL;
  }
  const fp_nest_loop *loop = sum->loops[level];
  fp_linear first;
  fp_linear last;
  if (!fp_symbolic_trips(m, loop, sum->at, &first, &last))
    return NULL;
  axis a = {m,
            within_trip,
            &(trip_level){sum, level},
            fp_model_step(m, loop),
            fp_model_grain(m, loop),
            .period = 1};
  return sweep_by_periods(&a, &first, &last, sum->periods[level]);
}

static const block *within_trip(const axis *a, const fp_linear *value)
{
  const trip_level *own = a->user;
  own->sum->at[own->level] = *value;
  return sum_from(a->model, own->sum, own->level + 1);
}

static fp_terms estimate_from(fp_distance_model *m, trip_sum *sum, unsigned level)
{
  if (level > sum->depth)
    return sum->function(m, sum->at, sum->user);
  fp_chamber *chamber = &m->chamber;
  const fp_nest_loop *loop = sum->loops[level];
  const fp_linear *step =
      fp_model_step(m, loop) ? fp_model_step(m, loop) : &(fp_linear){.constant = 1};
  fp_linear first;
  fp_linear last;
  if (!fp_symbolic_trips(m, loop, sum->at, &first, &last))
    return (fp_terms){0};
  fp_linear length = fp_linear_sum(fp_linear_sum(last, -1, &first), 1, step);
  double trips = ceil(fp_chamber_value(chamber, &length) / fp_chamber_value(chamber, step));
  int nodes = (int)fmin(trips, sum->depth > 3 ? 2 : 5 - sum->depth + 1);
  fp_terms mean = {0};
  for (int node = 0; node < nodes && fp_chamber_spend(chamber, 1); node++) {
    /* Neighbouring nodes differ in their remainders. */
    double trip = fmin(trips - 1, (6 * floor((node + 0.5) * trips / nodes / 6)) + node + level);
    trip = trips < 6 * nodes ? floor((node + 0.5) * trips / nodes) : trip;
    double value = fp_chamber_value(chamber, &first) + (trip * fp_chamber_value(chamber, step));
    fp_linear position = fp_linear_sum(first, (node + 0.5) / nodes, &length);
    position.constant -= 0.5;
    unsigned variable = chamber->count;
    sum->at[level] = fp_chamber_push(chamber, value, fp_model_grain(m, loop), false);
    chamber->fixed = chamber->count;
    fp_terms own = estimate_from(m, sum, level + 1);
    chamber->fixed = chamber->count = variable;
    own = fp_terms_substitute(&m->scratch, own, variable, fp_linear_terms(&m->scratch, &position));
    mean = fp_terms_add(&m->scratch, mean, 1.0 / nodes, own);
  }
  mean = fp_terms_multiply(&m->scratch, mean, fp_linear_terms(&m->scratch, &length));
  return fp_terms_multiply(&m->scratch, mean, fp_chamber_inverse(chamber, step));
}

/* Each form matters modulo "divisor", or if that is 0 modulo its own. */
static void note_periods(const fp_distance_model *m, trip_sum *sum, const fp_form_list *forms,
                         int64_t divisor)
{
  for (size_t f = 0; f < forms->count; f++) {
    const fp_form *form = &forms->items[f];
    int64_t modulus = divisor ? divisor : form->factor;
    for (unsigned t = 0; t < form->count; t++) {
      int input = form->terms[t].value - (int)m->size_count;
      if (input < 0 || input > (int)sum->depth + 1)
        continue;
      int64_t *period = &sum->periods[input > (int)sum->depth ? (int)sum->depth : input];
      *period = common_period(*period, modulus / fp_gcd(modulus, llabs(form->terms[t].factor)));
    }
  }
}

/* Return the period of the strides that skip lines in one dimension. Whether a[i] finds a line that
 * a[5*i] brought depends on the remainder of i. */
static int64_t period_of_strides(const fp_distance_model *m, const fp_nest_loop *loop,
                                 const fp_array *array, unsigned dimension)
{
  int64_t period = 1;
  for (unsigned r = loop->first_of_array[array->index]; r < loop->end;
       r = m->nest.references[r].next_of_array) {
    const fp_polyhedra *images = &m->nest.references[r].images[loop->level];
    for (size_t i = 0; i < images->count; i++) {
      int64_t own = images->items[i].levels[dimension].period;
      if ((double)own * m->dimensions[array->index][dimension].pitch > (double)m->line)
        period = common_period(period, own);
    }
  }
  return period;
}

fp_terms fp_sum_over_trips(fp_distance_model *m, const fp_nest_loop *loop, const fp_array *array,
                           fp_trip_function *function, const void *user, bool is_rough)
{
  trip_sum sum = {.depth = loop->level, .function = function, .user = user};
  for (const fp_nest_loop *outer = loop; outer; outer = outer->parent) {
    sum.loops[outer->level] = outer;
    sum.periods[outer->level] = 1;
  }
  if (is_rough)
    return estimate_from(m, &sum, 1);
  int64_t strides[FP_MAX_RANK];
  for (unsigned d = 0; d < array->rank; d++)
    strides[d] = period_of_strides(m, loop, array, d);
  for (unsigned r = loop->begin; r < loop->end; r++) {
    const fp_polyhedra *images = &m->nest.references[r].images[loop->level];
    for (size_t i = 0; m->nest.references[r].source->array == array && i < images->count; i++) {
      note_periods(m, &sum, &images->items[i].given.floors, 0);
      for (unsigned d = 0; d < array->rank; d++) {
        note_periods(m, &sum, &images->items[i].levels[d].floors, 0);
        note_periods(m, &sum, &images->items[i].levels[d].bounds, strides[d]);
      }
    }
  }
  m->chamber.keeps_rooms = true;
  const block *total = sum_from(m, &sum, 1);
  m->chamber.keeps_rooms = false;
  return total ? total->covered : (fp_terms){0};
}
