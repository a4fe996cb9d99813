#include "optimize/loops/sizes.h"

#include "optimize/loops/estimate.h"
#include "support/number.h"

#include <isl/ilp.h>
#include <isl/val.h>
#include <math.h>

/* Lengths are this far past a multiple of the period, so that rows spread over all sets. */
enum {
  PERIOD = 32,
  PHASE = 11,
  TRIAL_LENGTH = (30 * PERIOD) + PHASE,
  LONG = 256,
  LONGEST = 1 << 26
};
/* The taps of a filter. A window along two axes has this many in all. */
enum { WINDOW_TAPS = 25 };
/* The data are this many times the last cache, and the loops long, within these bounds on the
 * instances. */
static const double OVERFLOW_FACTOR = 6, LEAST_WORK = 1e6, MOST_WORK = 1e11;

static double number(isl_val *take, double otherwise)
{
  double value = isl_val_is_rat(take) == isl_bool_true ? fp_val_to_double(take) : otherwise;
  isl_val_free(take);
  return value;
}

/* The sizes in the context at which the nest's deepest statement runs, if there are any. */
static isl_set *working_sizes(const fp_planned_nest *nest)
{
  fp_group all = nest->statements;
  const fp_statement *deepest = all.items[0];
  for (size_t i = 1; i < all.count; i++)
    deepest = all.items[i]->depth > deepest->depth ? all.items[i] : deepest;
  isl_set *sizes =
      isl_set_intersect(isl_set_remove_divs(isl_set_params(isl_set_copy(deepest->domain))),
                        isl_set_copy(nest->region->context));
  if (isl_set_is_empty(sizes) == isl_bool_false)
    return sizes;
  isl_set_free(sizes);
  return isl_set_copy(nest->region->context);
}

/* { [sizes] } among those, positive where they can be: a negative one may unbound the others. */
static isl_set *allowed_sizes(const fp_planned_nest *nest)
{
  size_t count = nest->region->parameters.count;
  isl_set *allowed = isl_set_move_dims(isl_set_from_params(working_sizes(nest)), isl_dim_set, 0,
                                       isl_dim_param, 0, count);
  for (size_t i = 0; i < count; i++) {
    isl_set *positive = isl_set_lower_bound_si(isl_set_copy(allowed), isl_dim_set, i, 1);
    bool is_possible = isl_set_is_empty(positive) == isl_bool_false;
    isl_set_free(is_possible ? allowed : positive);
    allowed = is_possible ? positive : allowed;
  }
  return allowed;
}

static void set_size(fp_planned_nest *nest, const fp_size_role *roles, size_t which, double value)
{
  nest->sizes[which] = fmax(roles[which].allowed.low, fmin(value, roles[which].allowed.high));
}

static double instances_of(const fp_planned_nest *nest)
{
  fp_nest_resize(nest, nest->sizes);
  double work = 0;
  for (size_t i = 0; i < nest->statements.count; i++)
    work += nest->shapes[i].instances;
  return work;
}

/* Whether a small size sets the length of a loop that slides, and of no other. */
static bool is_window_width(fp_shape *shape, double *sizes, size_t which)
{
  double large = sizes[which];
  sizes[which] = WINDOW_TAPS;
  fp_shape_resize(shape, sizes);
  const fp_shape wider = *shape;
  sizes[which] = sqrt(WINDOW_TAPS);
  fp_shape_resize(shape, sizes);
  sizes[which] = large;
  unsigned shortened = 0;
  for (unsigned d = 0; d < shape->statement->depth; d++)
    shortened |= 2 * shape->loops[d].trips < wider.loops[d].trips ? 1U << d : 0;
  return shortened && !(shortened & ~shape->sliding);
}

static void narrow_windows(fp_planned_nest *nest, fp_size_role *roles)
{
  for (fp_shape *shape = nest->shapes; shape < nest->shapes + nest->statements.count; shape++)
    for (size_t i = 0; shape->sliding && i < nest->region->parameters.count; i++)
      if (roles[i].is_length && is_window_width(shape, nest->sizes, i)) {
        roles[i].is_length = false;
        nest->sizes[i] = shape->sliding & (shape->sliding - 1) ? sqrt(WINDOW_TAPS) : WINDOW_TAPS;
      }
}

static bool is_cramped(const fp_planned_nest *nest)
{
  for (const fp_shape *shape = nest->shapes; shape < nest->shapes + nest->statements.count; shape++)
    for (unsigned d = 0; d < shape->statement->depth; d++)
      if (shape->loops[d].trips <= 2)
        return true;
  return false;
}

/* Where a loop starts leaves it no room when that is as large as the other sizes. The outer loops
 * may have to make room before the inner ones can. */
static void lower_starts(fp_planned_nest *nest, fp_size_role *roles)
{
  double work = instances_of(nest);
  for (int round = 0; round < 2; round++)
    for (size_t i = 0; i < nest->region->parameters.count && is_cramped(nest); i++) {
      if (!roles[i].is_length || !roles[i].bounds_a_loop)
        continue;
      double large = nest->sizes[i];
      set_size(nest, roles, i, 1);
      roles[i].is_length = instances_of(nest) <= work;
      nest->sizes[i] = roles[i].is_length ? large : nest->sizes[i];
      work = instances_of(nest);
    }
}

static bool bounds_a_loop(const fp_planned_nest *nest, size_t which)
{
  for (size_t i = 0; i < nest->statements.count; i++)
    if (isl_set_involves_dims(nest->statements.items[i]->domain, isl_dim_param, which, 1) ==
        isl_bool_true)
      return true;
  return false;
}

fp_size_role *fp_find_size_roles(fp_planned_nest *nest)
{
  size_t count = nest->region->parameters.count;
  fp_size_role *roles = FP_NEW_ARRAY(&nest->arena, fp_size_role, count + 1);
  nest->sizes = FP_NEW_ARRAY(&nest->arena, double, count + 1);
  if (nest->arena.failed)
    return NULL;
  isl_set *allowed = allowed_sizes(nest);
  for (size_t i = 0; i < count; i++) {
    const fp_parameter *parameter = &nest->region->parameters.items[i];
    nest->sizes[i] = (double)parameter->value;
    if (parameter->origin != FP_VALUE_UNKNOWN)
      continue;
    roles[i] =
        (fp_size_role){{number(isl_set_dim_min_val(isl_set_copy(allowed), (int)i), -INFINITY),
                        number(isl_set_dim_max_val(isl_set_copy(allowed), (int)i), INFINITY)},
                       true,
                       bounds_a_loop(nest, i)};
    set_size(nest, roles, i, TRIAL_LENGTH);
  }
  isl_set_free(allowed);
  narrow_windows(nest, roles);
  lower_starts(nest, roles);
  return roles;
}

static double length_of(double scale)
{
  return (PERIOD * floor(scale / PERIOD)) + PHASE;
}

/* Return the nest's instances with all its lengths at that, and set the bytes that it touches. */
static double try_length(fp_planned_nest *nest, const fp_size_role *roles, double length,
                         double *bytes)
{
  for (size_t i = 0; i < nest->region->parameters.count; i++)
    if (roles[i].is_length)
      set_size(nest, roles, i, length);
  double work = instances_of(nest);
  fp_planned_nest scratch = {.region = nest->region,
                             .model = nest->model,
                             .statements = nest->statements,
                             .shapes = nest->shapes};
  fp_step source = fp_source_step(&scratch, nest->statements, 0);
  *bytes = scratch.arena.failed ? INFINITY : fp_estimate_step(&source, 0).run_bytes;
  fp_arena_clear(&scratch.arena);
  return work;
}

/* Bisect, in the logarithm. Data that hardly grow with the lengths only need enough work. */
static double needed_length(fp_planned_nest *nest, const fp_size_role *roles)
{
  const fp_machine *machine = nest->machine;
  double wanted = OVERFLOW_FACTOR * (double)machine->caches[machine->cache_count - 1].bytes;
  double low = PERIOD, high = LONGEST, bytes = 0;
  try_length(nest, roles, high, &bytes);
  wanted = bytes < wanted ? 0 : wanted;
  while (high > 1.06 * low) {
    double middle = sqrt(low * high), work = try_length(nest, roles, length_of(middle), &bytes);
    *(work > MOST_WORK || (middle >= LONG && work >= LEAST_WORK && bytes >= wanted) ? &high
                                                                                    : &low) =
        middle;
  }
  return length_of(high);
}

void fp_propose_lengths(fp_planned_nest *nest, const fp_size_role *roles, double *lengths)
{
  double needed = 0;
  for (size_t i = 0; i < nest->region->parameters.count; i++) {
    if (!roles[i].is_length || !roles[i].bounds_a_loop)
      continue;
    needed = needed ? needed : needed_length(nest, roles);
    lengths[i] = lengths[i] ? fmin(lengths[i], needed) : needed;
  }
}

void fp_settle_sizes(fp_planned_nest *nest, const fp_size_role *roles, const double *lengths)
{
  size_t count = nest->region->parameters.count;
  /* What bounds no loop is mostly the length of a row, which must hold the longest. */
  double longest = 0;
  for (size_t i = 0; i < count; i++)
    longest = roles[i].bounds_a_loop ? fmax(longest, lengths[i]) : longest;
  for (size_t i = 0; i < count; i++)
    if (roles[i].is_length)
      set_size(nest, roles, i, lengths[i] ? lengths[i] : longest ? longest : TRIAL_LENGTH);
  for (size_t i = 0; i < nest->statements.count; i++)
    fp_shape_classify(&nest->shapes[i], nest->region, nest->sizes);
}
