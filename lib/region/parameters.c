#include "region/parameters.h"

#include <isl/constraint.h>
#include <isl/val.h>
#include <stdbool.h>

enum { LEAST_TYPE_LIMIT = 1 << 28 };

isl_map *fp_rename_in_map(isl_map *map, fp_renaming renaming)
{
  map = isl_map_drop_unused_params(map);
  for (isl_size p = 0; p < isl_map_dim(map, isl_dim_param); p++) {
    isl_id *id = renaming.rename(isl_map_get_dim_id(map, isl_dim_param, p), renaming.user);
    map = isl_map_set_dim_id(map, isl_dim_param, p, id);
  }
  return map;
}

isl_set *fp_rename_in_set(isl_set *set, fp_renaming renaming)
{
  set = isl_set_drop_unused_params(set);
  for (isl_size p = 0; p < isl_set_dim(set, isl_dim_param); p++) {
    isl_id *id = renaming.rename(isl_set_get_dim_id(set, isl_dim_param, p), renaming.user);
    set = isl_set_set_dim_id(set, isl_dim_param, p, id);
  }
  return set;
}

isl_pw_aff *fp_rename_in_function(isl_pw_aff *function, fp_renaming renaming)
{
  function = isl_pw_aff_drop_unused_params(function);
  for (isl_size p = 0; p < isl_pw_aff_dim(function, isl_dim_param); p++) {
    isl_id *id = renaming.rename(isl_pw_aff_get_dim_id(function, isl_dim_param, p), renaming.user);
    function = isl_pw_aff_set_dim_id(function, isl_dim_param, p, id);
  }
  return function;
}

isl_set *fp_hull_without_type_limits(isl_set *sizes)
{
  isl_basic_set *hull = isl_set_simple_hull(isl_set_remove_divs(sizes));
  isl_basic_set *kept = isl_basic_set_universe(isl_basic_set_get_space(hull));
  isl_constraint_list *constraints = isl_basic_set_get_constraint_list(hull);
  for (isl_size i = 0; i < isl_constraint_list_size(constraints); i++) {
    isl_constraint *constraint = isl_constraint_list_get_at(constraints, i);
    isl_val *constant = isl_val_abs(isl_constraint_get_constant_val(constraint));
    if (isl_val_cmp_si(constant, LEAST_TYPE_LIMIT) < 0)
      kept = isl_basic_set_add_constraint(kept, isl_constraint_copy(constraint));
    isl_val_free(constant);
    isl_constraint_free(constraint);
  }
  isl_constraint_list_free(constraints);
  isl_basic_set_free(hull);
  return isl_set_from_basic_set(kept);
}

isl_set *fp_sizes_within(isl_space *parameters, int bits)
{
  isl_set *box = isl_set_universe(parameters);
  for (isl_size p = 0; p < isl_set_dim(box, isl_dim_param); p++) {
    isl_val *limit = isl_val_int_from_si(isl_set_get_ctx(box), 1L << bits);
    box = isl_set_lower_bound_val(box, isl_dim_param, p, isl_val_neg(isl_val_copy(limit)));
    box = isl_set_upper_bound_val(box, isl_dim_param, p, limit);
  }
  return box;
}

/* Return the complement of "piece", simplified for sizes in "hull" if that lets none of it in. */
static isl_set *outside(__isl_take isl_set *piece, isl_set *context, isl_set *hull)
{
  isl_set *exact = isl_set_complement(isl_set_copy(piece));
  isl_set *simpler = isl_set_coalesce(isl_set_gist_params(isl_set_copy(exact), isl_set_copy(hull)));
  isl_set *admitted = isl_set_intersect_params(isl_set_copy(simpler), isl_set_copy(context));
  bool is_stronger = isl_set_is_disjoint(admitted, piece) == isl_bool_true;
  isl_set_free(admitted);
  isl_set_free(piece);
  isl_set_free(is_stronger ? exact : simpler);
  return is_stronger ? simpler : exact;
}

typedef struct {
  isl_set *context, *hull, *good;
} avoidance;

static isl_stat avoid_piece(isl_basic_set *piece, void *user)
{
  avoidance *a = user;
  a->good = isl_set_coalesce(
      isl_set_intersect(a->good, outside(isl_set_from_basic_set(piece), a->context, a->hull)));
  return isl_stat_ok;
}

isl_set *fp_sizes_outside(isl_set *bad, isl_set *context, isl_set *wanted)
{
  avoidance a = {context, isl_set_from_basic_set(isl_set_simple_hull(isl_set_copy(wanted))),
                 isl_set_universe(isl_set_get_space(bad))};
  /* Piece by piece, because the complement of the whole has a power of their number. */
  isl_set_foreach_basic_set(bad, avoid_piece, &a);
  isl_set *left = isl_set_intersect_params(isl_set_copy(wanted), isl_set_copy(a.good));
  bool is_any_left = isl_set_is_empty(left) == isl_bool_false;
  isl_set_free(left);
  isl_set_free(a.hull);
  if (is_any_left)
    return a.good;
  isl_set_free(a.good);
  return isl_set_coalesce(isl_set_complement(isl_set_copy(bad)));
}
