#include "model/reuse/sizes.h"

#include "support/number.h"

#include <isl/ilp.h>
#include <isl/space.h>
#include <isl/val.h>

enum { MAX_ASSUMED = 16, TYPICAL_SIZE = 1200, TYPICAL_TILE = 24 };

isl_set *fp_known_sizes(const fp_region *region)
{
  isl_set *sizes = isl_set_universe(fp_region_parameter_space(region));
  for (size_t i = 0; i < region->parameters.count; i++)
    if (region->parameters.items[i].origin != FP_VALUE_UNKNOWN)
      sizes = isl_set_fix_val(sizes, isl_dim_param, i,
                              isl_val_int_from_si(region->isl, region->parameters.items[i].value));
  return sizes;
}

bool fp_is_tile_size(const fp_region *region, unsigned parameter)
{
  for (size_t i = 0; i < region->loops.count; i++) {
    isl_pw_aff *step = region->loops.items[i]->symbolic_step;
    if (step && isl_pw_aff_involves_dims(step, isl_dim_param, parameter, 1) == isl_bool_true)
      return true;
  }
  return false;
}

static isl_set *parameters_as_dimensions(isl_set *parameters)
{
  isl_size count = isl_set_dim(parameters, isl_dim_param);
  return isl_set_move_dims(isl_set_from_params(parameters), isl_dim_set, 0, isl_dim_param, 0,
                           count);
}

/* Free "take", and return its value, or "otherwise" if it is infinite or out of range. */
static int64_t finite(isl_val *take, int64_t otherwise)
{
  int64_t value;
  return fp_take_integer(take, 1L << 62, &value) ? value : otherwise;
}

isl_set *fp_assumed_sizes(const fp_region *region)
{
  isl_set *assumed = isl_set_universe(fp_region_parameter_space(region));
  for (size_t s = 0; s < region->statements.count; s++) {
    isl_set *runs =
        parameters_as_dimensions(isl_set_params(isl_set_copy(region->statements.items[s]->domain)));
    for (size_t i = 0; i < region->parameters.count; i++) {
      const fp_parameter *parameter = &region->parameters.items[i];
      int64_t least = finite(isl_set_dim_min_val(isl_set_copy(runs), (int)i), -1);
      if (parameter->origin != FP_VALUE_UNKNOWN && parameter->value < least)
        least = parameter->value;
      if (least >= 0 && least <= MAX_ASSUMED)
        assumed = isl_set_lower_bound_si(assumed, isl_dim_param, i, (int)least);
    }
    isl_set_free(runs);
  }
  return assumed;
}

/* Return the value of dimension "d" of "set" that is "wanted", or the next above, or the last. */
static isl_val *nearest_value(isl_set *set, int d, int64_t wanted)
{
  isl_val *low = isl_val_int_from_si(isl_set_get_ctx(set), wanted);
  isl_val *value =
      isl_set_dim_min_val(isl_set_lower_bound_val(isl_set_copy(set), isl_dim_set, d, low), d);
  if (isl_val_is_int(value) == isl_bool_true)
    return value;
  isl_val_free(value);
  return isl_set_dim_max_val(isl_set_copy(set), d);
}

/* Each iterator gets a different fraction of its range, so that none meets another by chance. */
static int64_t inside_range(isl_set *set, int d, size_t ordinal)
{
  static const double fractions[] = {0.61, 0.43, 0.53, 0.37, 0.57, 0.47};
  int64_t low = finite(isl_set_dim_min_val(isl_set_copy(set), d), 0);
  int64_t high = finite(isl_set_dim_max_val(isl_set_copy(set), d), low + TYPICAL_SIZE);
  return low + (int64_t)((double)(high - low + 1) * fractions[ordinal % FP_LENGTH(fractions)]);
}

/* Does it only shift subscripts or loops? Raising it then lengthens no loop. */
static bool is_offset(const fp_region *region, int parameter)
{
  bool shifts = false;
  for (size_t i = 0; i < region->references.count; i++) {
    const fp_reference *reference = region->references.items[i];
    shifts |=
        isl_map_involves_dims(reference->access, isl_dim_param, parameter, 1) == isl_bool_true;
  }
  const fp_statement *seen = NULL;
  for (size_t i = 0; shifts && i < region->statements.count; i++) {
    const fp_statement *statement = region->statements.items[i];
    if ((seen && seen->parent == statement->parent) ||
        isl_set_involves_dims(statement->domain, isl_dim_param, parameter, 1) != isl_bool_true)
      continue;
    seen = statement;
    isl_set *spans = isl_map_deltas(isl_map_from_domain_and_range(isl_set_copy(statement->domain),
                                                                  isl_set_copy(statement->domain)));
    shifts = isl_set_involves_dims(spans, isl_dim_param, parameter, 1) == isl_bool_false;
    isl_set_free(spans);
  }
  return shifts;
}

static int64_t wanted_size(const fp_region *region, isl_set *set, int d, bool use_known)
{
  const fp_parameter *parameter = &region->parameters.items[d];
  if (use_known && parameter->origin != FP_VALUE_UNKNOWN)
    return parameter->value;
  int64_t large = fp_is_tile_size(region, d) ? TYPICAL_TILE + d : TYPICAL_SIZE + (100 * d);
  large /= is_offset(region, d) ? 8 : 1;
  /* One that lies between others, as the ends of a loop do, typically leaves room on both sides. */
  int64_t least = finite(isl_set_dim_min_val(isl_set_copy(set), d), 0);
  int64_t most = finite(isl_set_dim_max_val(isl_set_copy(set), d), INT64_MAX);
  least = least > MAX_ASSUMED ? least : 0;
  if (most < large)
    return least + ((most - least) * 2 / 7);
  return least < large ? large : least + large;
}

isl_set *fp_typical_point(const fp_region *region, isl_set *context, bool use_known)
{
  isl_set *point = isl_set_universe(isl_set_get_space(context));
  isl_set *rest = parameters_as_dimensions(isl_set_copy(context));
  for (int d = 0; d < isl_set_dim(context, isl_dim_param); d++) {
    int64_t wanted = (size_t)d < region->parameters.count
                         ? wanted_size(region, rest, d, use_known)
                         : inside_range(rest, d, d - region->parameters.count);
    isl_val *value = nearest_value(rest, d, wanted);
    if (isl_val_is_nan(value) == isl_bool_true) { /* the context is empty */
      isl_val_free(value);
      break;
    }
    point = isl_set_fix_val(point, isl_dim_param, d, isl_val_copy(value));
    rest = isl_set_fix_val(rest, isl_dim_set, d, value);
  }
  isl_set_free(rest);
  return point;
}

int fp_set_add_parameter(isl_set **set, const char *name)
{
  int position = isl_set_find_dim_by_name(*set, isl_dim_param, name);
  if (position >= 0)
    return position;
  position = isl_set_dim(*set, isl_dim_param);
  *set =
      isl_set_set_dim_name(isl_set_add_dims(*set, isl_dim_param, 1), isl_dim_param, position, name);
  return position;
}

isl_set *fp_pin_iterators(isl_set *instances, const fp_loop *loop)
{
  if (!loop)
    return instances;
  instances = fp_pin_iterators(instances, loop->parent);
  int parameter = fp_set_add_parameter(&instances, loop->name);
  return isl_set_equate(instances, isl_dim_param, parameter, isl_dim_set, (int)loop->depth);
}
