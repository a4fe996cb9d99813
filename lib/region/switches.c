#include "region/switches.h"

#include <isl/constraint.h>

/* Fail at a constraint that ties the parameter to anything else. */
static isl_stat check_constraint(isl_constraint *take, void *which)
{
  int own = *(int *)which;
  bool is_tied = false;
  static const enum isl_dim_type kinds[] = {isl_dim_param, isl_dim_set, isl_dim_div};
  if (isl_constraint_involves_dims(take, isl_dim_param, own, 1) != isl_bool_false)
    for (const enum isl_dim_type *kind = kinds; kind < kinds + FP_LENGTH(kinds); kind++)
      for (int d = 0; d < isl_constraint_dim(take, *kind); d++)
        is_tied |= (*kind != isl_dim_param || d != own) &&
                   isl_constraint_involves_dims(take, *kind, d, 1) != isl_bool_false;
  isl_constraint_free(take);
  return is_tied ? isl_stat_error : isl_stat_ok;
}

static isl_stat check_piece(isl_basic_set *take, void *which)
{
  take = isl_basic_set_remove_unknown_divs(take);
  isl_stat status = isl_basic_set_foreach_constraint(take, check_constraint, which);
  isl_basic_set_free(take);
  return status;
}

bool fp_is_only_tested(const fp_statement *const *statements, size_t count, size_t parameter)
{
  int which = (int)parameter;
  bool is_tested = false;
  for (size_t i = 0; i < count; i++) {
    isl_set *domain = statements[i]->domain;
    if (isl_set_involves_dims(domain, isl_dim_param, which, 1) == isl_bool_false)
      continue;
    if (isl_set_foreach_basic_set(domain, check_piece, &which) != isl_stat_ok)
      return false;
    is_tested = true;
  }
  return is_tested;
}

void fp_find_switches(const fp_region *region)
{
  for (size_t i = 0; i < region->parameters.count; i++)
    region->parameters.items[i].is_switch =
        region->parameters.items[i].origin == FP_VALUE_UNKNOWN &&
        fp_is_only_tested((const fp_statement *const *)region->statements.items,
                          region->statements.count, i);
}

isl_set *fp_without_switches(const fp_region *region, isl_set *set)
{
  for (size_t i = 0; i < region->parameters.count; i++)
    if (region->parameters.items[i].is_switch)
      set = isl_set_coalesce(isl_set_eliminate(set, isl_dim_param, i, 1));
  return set;
}
