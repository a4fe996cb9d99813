#include "model/misses/shape.h"

#include <isl/constraint.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_PERIOD = 1 << 30 };

/* How a value or a form depends on the coordinates. */
typedef struct {
  int level; /* the last coordinate that it uses, or -1 */
  double magnitude;
  double slopes[FP_MAX_RANK];   /* its mean growth with each */
  int64_t periods[FP_MAX_RANK]; /* of the floors through which it uses each; 0 if it does not */
} dependence;

typedef struct {
  fp_arena *arena;
  fp_polyhedron shape;
  int dimensions;
  dependence values[FP_SHAPE_VALUES];
  bool failed;
} compiler;

static int64_t lcm_within_limit(int64_t a, int64_t b)
{
  int64_t lcm = a > MAX_PERIOD || b > MAX_PERIOD ? MAX_PERIOD + 1 : a / fp_gcd(a, b) * b;
  return lcm > MAX_PERIOD ? MAX_PERIOD + 1 : lcm;
}

static int64_t integer(compiler *c, isl_val *take)
{
  fp_wide value = 0;
  c->failed |= isl_val_is_int(take) != isl_bool_true || !fp_wide_from_val(take, &value) ||
               value != (int64_t)value;
  isl_val_free(take);
  return (int64_t)value;
}

/* Read the terms of "take", all but that of the value "except", whose factor goes in the form's. */
static fp_form read_form(compiler *c, isl_aff *take, int except, dependence *depends)
{
  int count = c->dimensions + isl_aff_dim(take, isl_dim_div);
  fp_form_term terms[FP_SHAPE_VALUES];
  fp_form form = {.constant = integer(c, isl_aff_get_constant_val(take))};
  *depends = (dependence){.level = -1, .magnitude = fabs((double)form.constant)};
  for (int v = 0; v < count && !c->failed; v++) {
    int64_t factor = integer(
        c, v < c->dimensions ? isl_aff_get_coefficient_val(take, isl_dim_in, v)
                             : isl_aff_get_coefficient_val(take, isl_dim_div, v - c->dimensions));
    if (!factor)
      continue;
    const dependence *value = &c->values[v];
    c->failed |= value->magnitude == 0; /* a floor that is not defined yet */
    depends->level = value->level > depends->level ? value->level : depends->level;
    depends->magnitude += fabs((double)factor) * value->magnitude;
    for (int d = 0; d < FP_MAX_RANK; d++) {
      depends->slopes[d] += (double)factor * value->slopes[d];
      if (value->periods[d])
        depends->periods[d] =
            lcm_within_limit(value->periods[d], depends->periods[d] ? depends->periods[d] : 1);
    }
    if (v == except)
      form.factor = factor;
    else
      terms[form.count++] = (fp_form_term){factor, v};
  }
  isl_aff_free(take);
  fp_form_term *kept = FP_NEW_ARRAY(c->arena, fp_form_term, form.count + FP_UNROLLED_TERMS);
  for (unsigned t = 0; kept && t < form.count; t++)
    kept[t] = terms[t];
  form.terms = kept;
  c->failed |= !kept || depends->magnitude > 0x1p62;
  return form;
}

static fp_shape_level *level_of(compiler *c, int level)
{
  return level < 0 ? &c->shape.given : &c->shape.levels[level];
}

static void add_floor(compiler *c, isl_aff *quotient, int target)
{
  isl_val *denominator = isl_aff_get_denominator_val(quotient);
  quotient = isl_aff_scale_val(quotient, isl_val_copy(denominator));
  int64_t divisor = integer(c, denominator);
  dependence depends;
  fp_form form = read_form(c, quotient, -1, &depends);
  if (c->failed)
    return;
  form.factor = divisor;
  form.target = target;
  /* isl may leave a divisor of 1. A period of 1 would make a bound of what needs this floor. */
  int64_t period = divisor > 1 ? divisor : 2;
  depends.magnitude = (depends.magnitude / (double)divisor) + 1;
  for (int d = 0; d < FP_MAX_RANK; d++) {
    depends.slopes[d] /= (double)divisor;
    depends.periods[d] =
        divisor > MAX_PERIOD && depends.periods[d] ? MAX_PERIOD + 1 : depends.periods[d] * period;
  }
  c->values[target] = depends;
  FP_PUSH(c->arena, level_of(c, depends.level)->floors, form);
}

static void note_period(fp_shape_level *level, const dependence *depends, int d)
{
  if (!depends->periods[d])
    return;
  level->period = lcm_within_limit(level->period, depends->periods[d]);
  level->repeats &= fabs(depends->slopes[d]) < 1e-12 && level->period <= MAX_PERIOD;
}

/* Add "take >= 0". If "only_level" is not negative, the constraint is implied by the others, and is
 * wanted only as a bound on that coordinate. */
static void add_inequality(compiler *c, isl_aff *take, int only_level)
{
  dependence depends;
  fp_form form = read_form(c, isl_aff_copy(take), -1, &depends);
  int level = depends.level;
  bool is_bound = level >= 0 && depends.periods[level] == 1;
  if (is_bound)
    form = read_form(c, isl_aff_copy(take), (int)c->shape.inputs + level, &depends);
  isl_aff_free(take);
  if (only_level >= 0 && level != only_level)
    return;
  if (is_bound)
    FP_PUSH(c->arena, level_of(c, level)->bounds, form);
  else
    FP_PUSH(c->arena, level_of(c, level)->tests, form);
  for (int d = 0; only_level < 0 && d <= level - is_bound; d++)
    note_period(&c->shape.levels[d], &depends, d);
}

static void add_constraints(compiler *c, isl_basic_set *set, int only_level)
{
  isl_constraint_list *list = isl_basic_set_get_constraint_list(set);
  c->failed |= !list;
  for (int i = 0; i < isl_constraint_list_size(list) && !c->failed; i++) {
    isl_constraint *constraint = isl_constraint_list_get_at(list, i);
    if (isl_constraint_is_equality(constraint) == isl_bool_true)
      add_inequality(c, isl_aff_neg(isl_constraint_get_aff(constraint)), only_level);
    if (isl_constraint_is_div_constraint(constraint) != isl_bool_true)
      add_inequality(c, isl_constraint_get_aff(constraint), only_level);
    isl_constraint_free(constraint);
  }
  isl_constraint_list_free(list);
}

/* A coordinate that later ones or floors constrain gets its bounds from the shape's shadow. */
static void add_shadow_bounds(compiler *c, isl_basic_set *set, int level)
{
  int first_inner = (int)c->shape.inputs + level + 1;
  isl_basic_set *shadow = isl_basic_set_remove_divs(isl_basic_set_copy(set));
  shadow = isl_basic_set_remove_dims(shadow, isl_dim_set, first_inner, c->dimensions - first_inner);
  shadow = isl_basic_set_add_dims(shadow, isl_dim_set, c->dimensions - first_inner);
  add_constraints(c, shadow, level);
  isl_basic_set_free(shadow);
}

static bool compile_convex(isl_basic_set *set, unsigned inputs, double magnitude, fp_arena *arena,
                           fp_polyhedra *shapes)
{
  compiler c = {arena, {.inputs = inputs}, isl_basic_set_dim(set, isl_dim_set), {{0}}, false};
  int floors = isl_basic_set_dim(set, isl_dim_div);
  int rank = c.dimensions - (int)inputs;
  if (!set || c.dimensions + floors > FP_SHAPE_VALUES)
    return false;
  for (int v = 0; v < c.dimensions; v++)
    c.values[v] = (dependence){.level = -1, .magnitude = magnitude};
  for (int d = 0; d < rank; d++) {
    dependence *coordinate = &c.values[inputs + d];
    coordinate->level = d;
    c.shape.levels[d].repeats = true;
    coordinate->slopes[d] = 1;
    coordinate->periods[d] = c.shape.levels[d].period = 1;
  }
  for (int f = 0; f < floors && !c.failed; f++)
    add_floor(&c, isl_basic_set_get_div(set, f), c.dimensions + f);
  add_constraints(&c, set, -1);
  c.shape.is_box = true;
  for (int d = 0; d < rank; d++) {
    const fp_shape_level *level = &c.shape.levels[d];
    c.shape.is_box &=
        level->period == 1 && level->repeats && !level->tests.count && !level->floors.count;
    if (level->period > 1 || !level->repeats)
      add_shadow_bounds(&c, set, d);
  }
  return !c.failed && FP_PUSH(arena, *shapes, c.shape);
}

bool fp_shapes_compile(isl_set *set, unsigned inputs, double magnitude, fp_arena *arena,
                       fp_polyhedra *shapes)
{
  unsigned parameters = isl_set_dim(set, isl_dim_param);
  inputs += parameters;
  set = isl_set_move_dims(set, isl_dim_set, 0, isl_dim_param, 0, parameters);
  set = isl_set_compute_divs(isl_set_coalesce(isl_set_compute_divs(set)));
  isl_basic_set_list *parts = isl_set_get_basic_set_list(set);
  bool done = parts != NULL;
  for (int i = 0; done && i < isl_basic_set_list_size(parts); i++) {
    isl_basic_set *part = isl_basic_set_list_get_at(parts, i);
    done = compile_convex(part, inputs, magnitude, arena, shapes);
    isl_basic_set_free(part);
  }
  isl_basic_set_list_free(parts);
  isl_set_free(set);
  return done && !arena->failed;
}

/* "own" is the offset of the coordinate that the forms bound, if they do. */
static void move_forms(fp_form_list *forms, unsigned inputs, const int64_t *offsets, int64_t own,
                       fp_arena *arena)
{
  fp_form *moved = forms->count ? FP_NEW_ARRAY(arena, fp_form, forms->count) : NULL;
  for (size_t f = 0; moved && f < forms->count; f++) {
    moved[f] = forms->items[f];
    moved[f].constant -= moved[f].factor * own;
    for (const fp_form_term *term = moved[f].terms; term < moved[f].terms + moved[f].count; term++)
      if (term->value >= (int)inputs && term->value < (int)inputs + FP_MAX_RANK)
        moved[f].constant -= term->factor * offsets[term->value - inputs];
  }
  *forms = (fp_form_list){moved, forms->count, forms->count};
}

/* Offsets beyond the rank are 0, which leaves the floors' values alone. */
bool fp_shapes_move(const fp_polyhedra *shapes, const int64_t *offsets, fp_arena *arena,
                    fp_polyhedra *moved)
{
  for (size_t i = 0; i < shapes->count; i++) {
    fp_polyhedron shape = shapes->items[i];
    for (unsigned d = 0; d < FP_MAX_RANK; d++) {
      move_forms(&shape.levels[d].bounds, shape.inputs, offsets, offsets[d], arena);
      move_forms(&shape.levels[d].floors, shape.inputs, offsets, 0, arena);
      move_forms(&shape.levels[d].tests, shape.inputs, offsets, 0, arena);
    }
    FP_PUSH(arena, *moved, shape);
  }
  return !arena->failed;
}

static bool read_plain_bound(const fp_form *form, fp_plain_range *range)
{
  if (form->count > 1 || llabs(form->factor) != 1 || llabs(form->terms[0].factor) > INT32_MAX)
    return false;
  *(form->factor > 0 ? &range->low : &range->high) =
      (fp_plain_bound){-form->factor * form->constant,
                       (int32_t)(-form->factor * form->terms[0].factor), form->terms[0].value};
  return true;
}

const fp_plain_range *fp_plain_box(const fp_polyhedra *shapes, unsigned rank, fp_arena *arena)
{
  const fp_polyhedron *shape = shapes->items;
  if (shapes->count != 1 || !shape->is_box || shape->given.floors.count || shape->given.tests.count)
    return NULL;
  fp_plain_range *ranges = FP_NEW_ARRAY(arena, fp_plain_range, rank);
  for (unsigned d = 0; ranges && d < rank; d++) {
    const fp_form_list *bounds = &shape->levels[d].bounds;
    if (bounds->count != 2 || bounds->items[0].factor != -bounds->items[1].factor ||
        !read_plain_bound(&bounds->items[0], &ranges[d]) ||
        !read_plain_bound(&bounds->items[1], &ranges[d]))
      return NULL;
  }
  return ranges;
}

static int64_t factor_of(const fp_form *form, int value)
{
  for (unsigned t = 0; t < form->count; t++)
    if (form->terms[t].value == value)
      return form->terms[t].factor;
  return 0;
}

/* Until a floor changes, the failed test is linear in the coordinate. */
int64_t fp_level_gap(const fp_shape_level *level, const int64_t *values, int coordinate)
{
  int64_t gap = MAX_PERIOD;
  const fp_form *test = level->tests.items;
  while (fp_form_sum(test, values) >= 0)
    test++;
  if (factor_of(test, coordinate) > 0)
    gap = -fp_floor_divide(fp_form_sum(test, values), factor_of(test, coordinate));
  for (size_t f = 0; f < level->floors.count; f++) {
    const fp_form *floor = &level->floors.items[f];
    int64_t slope = factor_of(floor, coordinate);
    int64_t remainder = fp_form_sum(floor, values) - (floor->factor * values[floor->target]);
    int64_t room = slope > 0 ? floor->factor - 1 - remainder : remainder;
    if (slope && room / llabs(slope) + 1 < gap)
      gap = (room / llabs(slope)) + 1;
  }
  return gap;
}
