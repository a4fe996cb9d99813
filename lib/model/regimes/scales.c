#include "model/regimes/scales.h"

#include "model/reuse/sizes.h"

#include <isl/val.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_SMALL = 32, FAR_LARGER = 8 };
enum { UNKNOWN_SIZE = 1200, UNKNOWN_TILE = 32, TILES_IN_UNKNOWN = 16 };

/* It leaves remainders by powers of two up to 64 as they are, and so keeps alignments. */
enum { MAGNIFICATION = 65 };

/* Shapes are compiled for values up to FP_MAX_SYMBOLIC_VALUE. */
static const double most_typical = 0x1p31;
/* A larger constant in a bound is more likely the limit of a type than a distance. */
static const double most_literal = 0x1p24;

/* What the loops and subscripts do with the parameters, a bit each. */
typedef struct {
  const fp_region *region;
  fp_scales *scales;
  uint32_t ends, used;
  double largest_literal;
} usage;

static void add_slopes(const usage *u, const fp_form *form, int64_t *slopes)
{
  for (unsigned t = 0; t < form->count; t++)
    if (form->terms[t].value < (int)u->scales->count)
      slopes[form->terms[t].value] += form->terms[t].factor;
}

static void note_length(usage *u, const fp_form *lower, const fp_form *upper)
{
  fp_scales *scales = u->scales;
  int64_t slopes[FP_MAX_VARIABLES] = {0};
  add_slopes(u, lower, slopes);
  add_slopes(u, upper, slopes);
  int start = -1;
  for (unsigned p = 0; p < scales->count; p++)
    start = slopes[p] == -1 && lower->factor == -upper->factor ? (int)p : start;
  for (unsigned p = 0; p < scales->count; p++) {
    if (slopes[p] <= 0)
      continue;
    if (u->ends >> p & 1) {
      scales->starts[p] = scales->starts[p] == start ? start : -1;
    } else if (slopes[p] == 1) {
      scales->starts[p] = start;
      scales->margins[p] = lower->factor == 1 ? (double)(lower->constant + upper->constant + 1) : 0;
    }
    u->ends |= UINT32_C(1) << p;
  }
}

static void note_forms(usage *u, const fp_form_list *forms)
{
  for (size_t f = 0; f < forms->count; f++) {
    const fp_form *form = &forms->items[f];
    double literal = fmax(fabs((double)form->constant), fabs((double)form->factor));
    u->largest_literal =
        literal < most_literal ? fmax(u->largest_literal, literal) : u->largest_literal;
    for (unsigned t = 0; t < form->count; t++)
      u->used |=
          form->terms[t].value < (int)u->scales->count ? UINT32_C(1) << form->terms[t].value : 0;
  }
}

static void find_usage(usage *u, const fp_compiled_nest *nest)
{
  for (size_t l = 1; l < nest->loop_count; l++)
    for (size_t i = 0; i < nest->loops[l].trips.count; i++) {
      const fp_form_list *bounds = &nest->loops[l].trips.items[i].levels[0].bounds;
      note_forms(u, bounds);
      for (size_t a = 0; a < bounds->count; a++)
        for (size_t b = 0; b < bounds->count; b++)
          if (bounds->items[a].factor > 0 && bounds->items[b].factor < 0)
            note_length(u, &bounds->items[a], &bounds->items[b]);
    }
  for (size_t r = 0; r < u->region->references.count; r++) {
    const fp_nest_reference *reference = &nest->references[r];
    const fp_polyhedra *images = &reference->images[reference->level];
    for (size_t i = 0; i < images->count; i++)
      for (unsigned d = 0; d < reference->source->array->rank; d++) {
        note_forms(u, &images->items[i].levels[d].bounds);
        note_forms(u, &images->items[i].levels[d].floors);
      }
  }
}

static void name_variables(const usage *u, fp_arena *arena)
{
  fp_scales *scales = u->scales;
  const fp_parameter *parameters = u->region->parameters.items;
  for (unsigned p = 0; p < scales->count; p++) {
    int start = scales->starts[p];
    if (start >= 0 && (u->ends >> start & 1 || fp_is_tile_size(u->region, p)))
      start = scales->starts[p] = -1;
    scales->names[p] = parameters[p].name;
    scales->known.at[p] =
        parameters[p].origin == FP_VALUE_UNKNOWN ? NAN : (double)parameters[p].value;
    double margin = scales->margins[p] = start >= 0 && scales->margins[p] == 1;
    if (start < 0)
      continue;
    scales->names[p] = fp_arena_printf(arena, "(%s - %s%s)", parameters[p].name,
                                       parameters[start].name, margin != 0 ? " + 1" : "");
    scales->known.at[p] += parameters[start].origin == FP_VALUE_UNKNOWN
                               ? NAN
                               : margin - (double)parameters[start].value;
  }
}

static bool bounds_tile_loop(const fp_region *region, unsigned parameter)
{
  for (size_t i = 0; i < region->loops.count; i++) {
    const fp_loop *loop = region->loops.items[i];
    if (loop->symbolic_step &&
        isl_set_involves_dims(loop->range, isl_dim_param, parameter, 1) == isl_bool_true &&
        isl_pw_aff_involves_dims(loop->symbolic_step, isl_dim_param, parameter, 1) != isl_bool_true)
      return true;
  }
  return false;
}

static fp_scale scale_of(const usage *u, unsigned p)
{
  const fp_values *known = &u->scales->known;
  double value = known->at[p];
  if (fp_is_tile_size(u->region, p))
    return isnan(value) ? FP_SCALE_MEDIUM : FP_SCALE_SMALL;
  if (isnan(value) || value > MAX_SMALL)
    return FP_SCALE_LARGE;
  if (value < 1 || u->scales->offsets >> p & 1)
    return FP_SCALE_SMALL;
  for (size_t other = 0; other < u->scales->count && !bounds_tile_loop(u->region, p); other++)
    if (isnan(known->at[other]) || known->at[other] >= FAR_LARGER * value)
      return FP_SCALE_SMALL;
  return FP_SCALE_LARGE;
}

/* An outer tile is far larger than those in it. */
static void choose_tiles(const usage *u)
{
  fp_scales *scales = u->scales;
  for (unsigned p = 0; p < scales->count; p++)
    if (scales->of[p] == FP_SCALE_MEDIUM)
      scales->typical.at[p] = UNKNOWN_TILE * (bounds_tile_loop(u->region, p) ? FAR_LARGER : 1);
}

static double longest_step(const usage *u)
{
  double longest = 1;
  for (unsigned p = 0; p < u->scales->count; p++)
    longest = fp_is_tile_size(u->region, p) ? fmax(longest, u->scales->typical.at[p]) : longest;
  for (size_t i = 0; i < u->region->loops.count; i++)
    longest = fmax(longest, fabs((double)u->region->loops.items[i]->step));
  return longest;
}

/* Unknown sizes hold whole tiles, and differ enough that none meets another by chance. One that
 * only shifts subscripts or loops is well below them, and one that is only a row's length above. */
static void choose_typical(const usage *u)
{
  fp_scales *scales = u->scales;
  scales->typical = scales->known;
  choose_tiles(u);
  double step = longest_step(u);
  double large = fmax(fmax(UNKNOWN_SIZE, TILES_IN_UNKNOWN * step), FAR_LARGER * u->largest_literal);
  for (unsigned p = 0; p < scales->count; p++)
    if (scales->of[p] != FP_SCALE_LARGE || !(u->ends >> p & 1))
      large = fmax(large, FAR_LARGER * scales->known.at[p]);
  double apart = ceil(fmax(10, 4 * u->largest_literal) / step);
  for (unsigned p = 0, offsets = 0; p < scales->count; p++) {
    double *value = &scales->typical.at[p];
    double role = u->ends >> p & 1 ? 1 : 2;
    if (isnan(*value) && scales->offsets >> p & 1)
      role = (1 + (1.4 * offsets++)) / FAR_LARGER;
    if (isnan(*value))
      *value = step * (ceil(role * large / step) + (p * apart));
    *value = fmax(fmin(*value, most_typical), -most_typical);
  }
}

double fp_parameter_value(const fp_scales *scales, const fp_values *values, unsigned p)
{
  return values->at[p] +
         (scales->starts[p] >= 0 ? values->at[scales->starts[p]] - scales->margins[p] : 0);
}

static isl_set *settle_typical(const usage *u, isl_set *sizes)
{
  fp_scales *scales = u->scales;
  double *values = scales->typical.at;
  fp_parameter wanted[FP_MAX_VARIABLES];
  for (unsigned p = 0; p < scales->count; p++)
    wanted[p] = (fp_parameter){u->region->parameters.items[p].name, FP_VALUE_GIVEN,
                               .value = (int64_t)fp_parameter_value(scales, &scales->typical, p)};
  fp_region resized = *u->region;
  resized.parameters.items = wanted;
  isl_set *point = fp_typical_point(&resized, sizes, true);
  for (unsigned p = 0; p < scales->count; p++) {
    isl_val *value = isl_set_plain_get_val_if_fixed(point, isl_dim_param, p);
    values[p] = isl_val_is_int(value) == isl_bool_true ? fp_val_to_double(value) : NAN;
    point = fabs(values[p]) <= FP_MAX_SYMBOLIC_VALUE ? point : isl_set_free(point);
    isl_val_free(value);
  }
  for (unsigned p = 0; p < scales->count; p++)
    values[p] -= scales->starts[p] >= 0 ? values[scales->starts[p]] - scales->margins[p] : 0;
  return point;
}

/* In short loops, subscripts meet by chance, and a case may hold for just one size. But sizes that
 * are close to the constants in the code have to keep their own case. */
static bool should_magnify(const usage *u)
{
  const fp_scales *scales = u->scales;
  double least = INFINITY;
  double most = 0;
  double constant = u->largest_literal;
  for (unsigned p = 0; p < scales->count; p++)
    if (scales->of[p] != FP_SCALE_LARGE) {
      constant = fmax(constant, fabs(scales->usual.at[p]));
    } else {
      least = u->ends >> p & 1 ? fmin(least, scales->usual.at[p]) : least;
      most = fmax(most, scales->usual.at[p]);
    }
  double step = longest_step(u);
  return least < UNKNOWN_SIZE / 2.0 && most * MAGNIFICATION < most_typical &&
         least >= fmax(FP_LEAST_SIZE, 3 * constant) && least >= (step > 4 ? FAR_LARGER * step : 0);
}

/* Return the magnified point, or "point" if the region does not allow it. */
static isl_set *magnify(const usage *u, isl_set *sizes, __isl_take isl_set *point)
{
  fp_scales *scales = u->scales;
  for (unsigned p = 0; p < scales->count; p++)
    scales->typical.at[p] *= scales->of[p] == FP_SCALE_LARGE ? MAGNIFICATION : 1;
  fp_values wanted = scales->typical;
  isl_set *magnified = settle_typical(u, sizes);
  bool is_allowed = magnified != NULL;
  for (unsigned p = 0; p < scales->count; p++)
    is_allowed &= scales->typical.at[p] == wanted.at[p];
  scales->typical = is_allowed ? wanted : scales->usual;
  scales->magnification = is_allowed ? MAGNIFICATION : 1;
  isl_set_free(is_allowed ? point : magnified);
  return is_allowed ? magnified : point;
}

isl_set *fp_find_scales(fp_scales *scales, const fp_compiled_nest *nest, isl_set *sizes,
                        fp_arena *arena)
{
  *scales = (fp_scales){.count = nest->region->parameters.count};
  for (unsigned p = 0; p < FP_MAX_VARIABLES; p++)
    scales->starts[p] = -1;
  usage u = {.region = nest->region, .scales = scales};
  find_usage(&u, nest);
  scales->offsets = u.used & ~u.ends;
  name_variables(&u, arena);
  for (unsigned p = 0; p < scales->count; p++)
    scales->of[p] = scale_of(&u, p);
  choose_typical(&u);
  isl_set *point = settle_typical(&u, sizes);
  scales->usual = scales->typical;
  scales->magnification = 1;
  return point && should_magnify(&u) ? magnify(&u, sizes, point) : point;
}
