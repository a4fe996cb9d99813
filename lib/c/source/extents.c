/* Values for sizes that have none: the largest that keep subscripts within declared extents. */
#include "c/source/builder.h"
#include "region/bind.h"

#include <isl/ilp.h>

/* A size makes loops longer as it grows. A lower bound, an offset or an outer iterator does not. */
static bool is_size(const fp_builder *b, unsigned position)
{
  const fp_region *region = b->region;
  const fp_symbol *symbol = fp_parameter_named(b, region->parameters.items[position].name);
  if (!symbol || symbol->is_iterator)
    return false;
  bool grows = false;
  for (size_t i = 0; i < region->statements.count && !grows; i++) {
    isl_set *domain = region->statements.items[i]->domain;
    if (isl_set_involves_dims(domain, isl_dim_param, position, 1) != isl_bool_true)
      continue;
    isl_set *runs = isl_set_params(isl_set_copy(domain));
    grows = isl_set_dim_has_any_upper_bound(runs, isl_dim_param, position) == isl_bool_false &&
            isl_set_dim_has_any_lower_bound(runs, isl_dim_param, position) == isl_bool_true;
    isl_set_free(runs);
  }
  return grows;
}

/* Not the region's context, which also keeps each size within the types of the iterators. */
static isl_set *sizes_that_fit(fp_builder *b)
{
  isl_set *sizes = isl_set_universe(fp_region_parameter_space(b->region));
  for (size_t i = 0; i < b->arrays.count; i++) {
    const fp_source_array *array = b->arrays.items[i];
    isl_pw_aff *const *extents = array->array->extents;
    for (size_t a = 0; a < array->accesses.count; a++) {
      const fp_pending *access = &array->accesses.items[a];
      for (unsigned d = extents[0] ? 0 : 1; d < array->array->rank; d++)
        if (!fp_repeats_subscript(array, a, d))
          sizes = isl_set_coalesce(isl_set_intersect(
              sizes, fp_sizes_in_row(b, access, access->subscripts[d], extents[d])));
    }
  }
  return isl_set_align_params(fp_at_known_sizes(b, sizes), fp_region_parameter_space(b->region));
}

static bool has_constant_extent(fp_builder *b)
{
  for (size_t i = 0; i < b->arrays.count; i++) {
    const fp_array *array = b->arrays.items[i]->array;
    for (unsigned d = array->extents[0] ? 0 : 1 + b->arrays.items[i]->splits; d < array->rank;
         d++) {
      isl_set *values =
          fp_at_known_sizes(b, isl_set_from_pw_aff(isl_pw_aff_copy(array->extents[d])));
      isl_val *most = isl_set_dim_max_val(values, 0);
      bool is_known = isl_val_is_int(most) == isl_bool_true;
      isl_val_free(most);
      if (is_known)
        return true;
    }
  }
  return false;
}

static int64_t largest(isl_set *keep, unsigned position)
{
  isl_aff *size = isl_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(keep)),
                                        isl_dim_param, position);
  isl_val *most = isl_set_max_val(keep, size);
  bool is_finite = isl_val_is_int(most) == isl_bool_true && isl_val_cmp_si(most, INT64_MAX) < 0;
  int64_t value = is_finite ? isl_val_get_num_si(most) : 0;
  isl_val_free(most);
  isl_aff_free(size);
  return value;
}

void fp_sizes_from_extents(fp_builder *b)
{
  fp_parameter *parameters = b->region->parameters.items;
  size_t count = b->region->parameters.count;
  if (!fp_region_unknown_parameter(b->region) || !has_constant_extent(b))
    return;
  isl_set *sizes = sizes_that_fit(b);
  for (size_t i = 0; i < count; i++)
    if (parameters[i].origin == FP_VALUE_UNKNOWN)
      sizes = isl_set_lower_bound_si(sizes, isl_dim_param, i, 0);
  isl_set *fitting = isl_set_copy(sizes);
  sizes = isl_set_intersect(sizes, isl_set_copy(b->region->context));
  int64_t values[FP_MAX_PARAMETERS] = {0};
  for (size_t i = 0; i < count; i++)
    if (parameters[i].origin == FP_VALUE_UNKNOWN && is_size(b, i) && largest(fitting, i) > 0)
      values[i] = largest(sizes, i);
  isl_set_free(fitting);
  for (size_t i = 0; i < count; i++)
    if (values[i] > 0)
      sizes = isl_set_fix_val(sizes, isl_dim_param, i, isl_val_int_from_si(b->isl, values[i]));
  /* Sizes that trade against each other have no one largest choice. */
  bool agree = isl_set_is_empty(sizes) == isl_bool_false;
  for (size_t i = 0; agree && i < count; i++)
    if (values[i] > 0)
      parameters[i] = (fp_parameter){parameters[i].name, FP_VALUE_EXTENT, .value = values[i]};
  isl_set_free(sizes);
}
