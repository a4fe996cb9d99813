#include "model/regimes/model.h"

#include <isl/ilp.h>
#include <isl/val.h>
#include <math.h>

static double take_number(isl_val *take)
{
  double value = isl_val_is_rat(take) == isl_bool_true ? fp_val_to_double(take) : NAN;
  isl_val_free(take);
  return value;
}

static double value_at(isl_pw_aff *function, isl_set *point)
{
  return take_number(isl_pw_aff_max_val(
      isl_pw_aff_intersect_params(isl_pw_aff_copy(function), isl_set_copy(point))));
}

/* Read a positive function of the sizes. One with several pieces becomes its value at "point". */
static const fp_linear *read_length(fp_distance_model *m, isl_pw_aff *length, isl_set *point)
{
  static const fp_linear one = {.constant = 1};
  isl_pw_aff *whole =
      isl_pw_aff_gist_params(isl_pw_aff_copy(length), isl_pw_aff_params(isl_pw_aff_copy(length)));
  isl_aff *affine =
      isl_pw_aff_n_piece(whole) == 1 ? isl_pw_aff_as_aff(isl_pw_aff_copy(whole)) : NULL;
  fp_linear *form = FP_NEW(m->arena, fp_linear);
  for (unsigned p = 0; form && affine && p < m->size_count; p++)
    fp_linear_add(form, take_number(isl_aff_get_coefficient_val(affine, isl_dim_param, (int)p)),
                  &m->sizes[p]);
  if (form)
    fp_chamber_shift_to(&m->chamber, form, fmin(fmax(1, value_at(length, point)), 0x1p52));
  isl_aff_free(affine);
  isl_pw_aff_free(whole);
  return form ? form : &one;
}

static void describe_dimensions(fp_distance_model *m, const fp_array *array, isl_set *point)
{
  fp_dimension next = {array->element_bytes, fp_gcd(m->line, array->element_bytes), true, NULL, 0};
  for (unsigned d = array->rank; d-- > 0;) {
    fp_dimension *own = &m->dimensions[array->index][d];
    *own = next;
    if (d == 0)
      break;
    own->extent = read_length(m, array->extents[d], point);
    double extent = fp_chamber_value(&m->chamber, own->extent);
    bool is_known = true;
    bool grows = false;
    for (unsigned p = 0; p < m->size_count; p++)
      if (isl_pw_aff_involves_dims(array->extents[d], isl_dim_param, p, 1) == isl_bool_true) {
        is_known &= !isnan(m->scales.known.at[p]);
        grows |= m->scales.of[p] != FP_SCALE_SMALL;
      }
    own->short_extent = grows ? 0 : (int64_t)extent;
    next.pitch *= extent;
    next.is_pitch_known &= is_known;
    if (is_known)
      next.pitch_unit = fp_gcd(m->line, next.pitch_unit * ((int64_t)extent % m->line));
  }
}

static void add_sizes(fp_distance_model *m)
{
  const fp_scales *scales = &m->scales;
  for (unsigned p = 0; p < m->size_count; p++)
    m->sizes[p] = fp_chamber_push(&m->chamber, scales->typical.at[p],
                                  isnan(scales->known.at[p]) ? 1 : 0, false);
  for (unsigned p = 0; p < m->size_count; p++)
    if (scales->starts[p] >= 0) {
      m->sizes[p].slopes[scales->starts[p]] = 1;
      m->sizes[p].constant = -scales->margins[p];
    }
  m->chamber.fixed = m->size_count;
}

bool fp_distance_model_init(fp_distance_model *m, const fp_compiled_nest *nest,
                            const fp_region *region, isl_set *sizes, int64_t line, fp_arena *arena)
{
  *m = (fp_distance_model){.arena = arena,
                           .region = region,
                           .nest = *nest,
                           .line = line,
                           .chamber.arena = &m->scratch,
                           .size_count = region->parameters.count};
  m->nest.region = region;
  m->steps = FP_NEW_ARRAY(arena, const fp_linear *, region->loops.count + 1);
  m->dimensions = fp_arena_alloc(arena, region->arrays.count, sizeof *m->dimensions);
  m->instances = FP_NEW_ARRAY(arena, const fp_polyhedra *, region->statements.count);
  if (arena->failed)
    return false;
  isl_set *point = m->point = fp_find_scales(&m->scales, &m->nest, sizes, arena);
  if (!point)
    return false;
  add_sizes(m);
  for (size_t a = 0; a < region->arrays.count; a++)
    describe_dimensions(m, region->arrays.items[a], point);
  for (size_t i = 0; i < region->loops.count; i++)
    if (region->loops.items[i]->symbolic_step)
      m->steps[i + 1] = read_length(m, region->loops.items[i]->symbolic_step, point);
  return !arena->failed;
}

void fp_distance_model_clear(fp_distance_model *m)
{
  fp_arena_clear(&m->scratch);
  m->point = isl_set_free(m->point);
}

fp_terms fp_model_keep(fp_distance_model *m, fp_terms terms)
{
  return fp_terms_add(m->arena, (fp_terms){0}, 1, terms);
}

void fp_model_reset(fp_distance_model *m)
{
  bool has_failed = m->scratch.failed;
  fp_arena_clear(&m->scratch);
  m->scratch.failed = has_failed;
  m->chamber.count = m->chamber.fixed = m->size_count;
}

const fp_linear *fp_model_step(const fp_distance_model *m, const fp_nest_loop *loop)
{
  return m->steps[loop - m->nest.loops];
}

double fp_model_grain(const fp_distance_model *m, const fp_nest_loop *loop)
{
  const fp_linear *step = fp_model_step(m, loop);
  for (unsigned p = 0; step && p < m->size_count; p++)
    if (step->slopes[p] != 0 && m->chamber.variables[p].grain != 0)
      return 1;
  return step ? fp_chamber_value(&m->chamber, step) : 1;
}

int64_t fp_address_unit(const fp_distance_model *m, const fp_dimension *dimension,
                        const fp_linear *subscript)
{
  int64_t unit = dimension->is_pitch_known ? m->line : dimension->pitch_unit;
  for (unsigned v = 0; v < m->chamber.count && unit > dimension->pitch_unit; v++) {
    double stride = fabs(subscript->slopes[v] * m->chamber.variables[v].grain);
    if (stride > 0)
      unit =
          fp_gcd(unit, dimension->pitch_unit *
                           (stride == floor(stride) ? (int64_t)fmod(stride, (double)m->line) : 1));
  }
  return unit;
}

void fp_window_add(fp_distance_model *m, fp_symbolic_window *window, const fp_symbolic_slice *slice)
{
  if (slice->begin < slice->end && fp_chamber_is_at_most(&m->chamber, &slice->first, &slice->last))
    window->items[window->count++] = *slice;
}

/* Shapes. */

unsigned fp_set_inputs(const fp_distance_model *m, const fp_linear *trips, unsigned count,
                       fp_shape_values *values)
{
  for (unsigned p = 0; p < m->size_count; p++)
    values->at[p] = &m->sizes[p];
  for (unsigned level = 0; level < count; level++)
    values->at[m->size_count + level] = &trips[level];
  return m->size_count + count;
}

void fp_set_slice(const fp_distance_model *m, const fp_symbolic_slice *slice,
                  fp_shape_values *values)
{
  unsigned count = fp_set_inputs(m, slice->at, slice->loop->level, values);
  values->at[count] = &slice->first;
  values->at[count + 1] = &slice->last;
}

fp_linear fp_form_linear(const fp_form *form, const fp_shape_values *values)
{
  fp_linear sum = {.constant = (double)form->constant};
  for (unsigned t = 0; t < form->count; t++)
    fp_linear_add(&sum, (double)form->terms[t].factor, values->at[form->terms[t].value]);
  return sum;
}

void fp_set_floors(fp_distance_model *m, const fp_shape_level *level, fp_shape_values *values)
{
  static const fp_linear zero;
  for (size_t f = 0; f < level->floors.count; f++) {
    const fp_form *floor = &level->floors.items[f];
    fp_linear sum = fp_form_linear(floor, values);
    fp_linear *quotient = FP_NEW(&m->scratch, fp_linear);
    if (quotient)
      *quotient = fp_chamber_floor(&m->chamber, &sum, (double)floor->factor);
    values->at[floor->target] = quotient ? quotient : &zero;
  }
}

bool fp_symbolic_admits(fp_distance_model *m, const fp_shape_level *level, fp_shape_values *values)
{
  fp_set_floors(m, level, values);
  for (size_t t = 0; t < level->tests.count; t++) {
    fp_linear sum = fp_form_linear(&level->tests.items[t], values);
    if (!fp_chamber_is_nonnegative(&m->chamber, &sum))
      return false;
  }
  return true;
}

bool fp_symbolic_bounds(fp_distance_model *m, const fp_shape_level *level,
                        const fp_shape_values *values, fp_linear *low, fp_linear *high)
{
  bool is_bounded[2] = {false, false};
  for (size_t b = 0; b < level->bounds.count; b++) {
    const fp_form *bound = &level->bounds.items[b];
    bool is_lower = bound->factor > 0;
    fp_linear limit = fp_form_linear(bound, values);
    if (bound->factor != 1 && bound->factor != -1)
      limit = fp_chamber_floor(&m->chamber, &limit, fabs((double)bound->factor));
    for (unsigned v = 0; is_lower && v < m->chamber.count; v++)
      limit.slopes[v] = -limit.slopes[v];
    limit.constant = is_lower ? -limit.constant : limit.constant;
    if (is_bounded[is_lower])
      fp_chamber_extend(&m->chamber, is_lower ? low : high, is_lower ? 1 : -1, &limit);
    else
      *(is_lower ? low : high) = limit;
    is_bounded[is_lower] = true;
  }
  return is_bounded[0] && is_bounded[1] && fp_chamber_is_at_most(&m->chamber, low, high);
}

bool fp_symbolic_trips(fp_distance_model *m, const fp_nest_loop *loop, const fp_linear *at,
                       fp_linear *first, fp_linear *last)
{
  fp_shape_values values;
  fp_set_inputs(m, at, loop->level, &values);
  bool any = false;
  for (size_t i = 0; i < loop->trips.count; i++) {
    const fp_polyhedron *shape = &loop->trips.items[i];
    fp_linear low;
    fp_linear high;
    if (!fp_symbolic_admits(m, &shape->given, &values) ||
        !fp_symbolic_bounds(m, shape->levels, &values, any ? &low : first, any ? &high : last))
      continue;
    if (any) {
      fp_chamber_extend(&m->chamber, first, -1, &low);
      fp_chamber_extend(&m->chamber, last, 1, &high);
    }
    any = true;
  }
  const fp_linear *step = fp_model_step(m, loop);
  fp_linear second = any && step ? fp_linear_sum(*first, 1, step) : (fp_linear){0};
  if (any && step && !fp_chamber_is_at_most(&m->chamber, &second, last))
    *last = *first;
  else if (any && step)
    fp_chamber_snap(&m->chamber, last, -1, fp_chamber_value(&m->chamber, first), step);
  return any;
}
