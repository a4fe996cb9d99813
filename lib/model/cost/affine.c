#include "model/cost/affine.h"

#include "support/number.h"

#include <isl/mat.h>
#include <isl/val.h>
#include <math.h>

enum { MOST_PIECES = 8, SHORTEST_RING = 8 };

static double number(isl_val *take)
{
  double value = isl_val_is_rat(take) == isl_bool_true ? fp_val_to_double(take) : 0;
  isl_val_free(take);
  return value;
}

static fp_affine zero(isl_size parameters, isl_size depth, fp_arena *arena)
{
  double *numbers =
      parameters < 0 || depth < 0 ? NULL : FP_NEW_ARRAY(arena, double, parameters + depth + 1);
  return (fp_affine){0, numbers, numbers ? numbers + parameters : NULL};
}

static void add_rows(fp_constraints *all, isl_mat *rows, double sign, isl_size parameters,
                     fp_arena *arena)
{
  isl_size columns = isl_mat_cols(rows);
  for (int r = 0; r < isl_mat_rows(rows); r++) {
    fp_affine form = zero(parameters, columns - 1 - parameters, arena);
    if (!form.factors)
      return;
    form.constant = sign * number(isl_mat_get_element_val(rows, r, 0));
    for (int c = 1; c < columns; c++)
      form.factors[c - 1] = sign * number(isl_mat_get_element_val(rows, r, c));
    FP_PUSH(arena, *all, form);
  }
}

static fp_constraints constraints_of(isl_basic_set *keep, fp_arena *arena)
{
  fp_constraints all = {0};
  isl_size parameters = isl_basic_set_dim(keep, isl_dim_param);
  isl_mat *equalities =
      isl_basic_set_equalities_matrix(keep, isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div);
  isl_mat *inequalities =
      isl_basic_set_inequalities_matrix(keep, isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div);
  add_rows(&all, equalities, 1, parameters, arena);
  add_rows(&all, equalities, -1, parameters, arena);
  add_rows(&all, inequalities, 1, parameters, arena);
  isl_mat_free(equalities);
  isl_mat_free(inequalities);
  return all;
}

/* Rationally, which leaves no divisions. */
static isl_basic_set *without_loops(isl_basic_set *take, unsigned first, unsigned count)
{
  return isl_basic_set_insert_dims(isl_basic_set_remove_dims(take, isl_dim_set, first, count),
                                   isl_dim_set, first, count);
}

static void add_piece(fp_domain *domain, isl_basic_set *take, fp_arena *arena)
{
  take = isl_basic_set_remove_divs(take);
  fp_domain_piece piece = {constraints_of(take, arena),
                           FP_NEW_ARRAY(arena, fp_constraints, domain->depth + 1),
                           FP_NEW_ARRAY(arena, fp_constraints, domain->depth + 1)};
  for (unsigned d = domain->depth; !arena->failed && d-- > 0;) {
    piece.outer[d] = constraints_of(take, arena);
    isl_basic_set *alone = without_loops(isl_basic_set_copy(take), 0, d);
    piece.alone[d] = constraints_of(alone, arena);
    isl_basic_set_free(alone);
    take = without_loops(take, d, 1);
  }
  isl_basic_set_free(take);
  if (!arena->failed)
    FP_PUSH(arena, domain->pieces, piece);
}

fp_domain fp_domain_compile(isl_set *set, fp_arena *arena)
{
  if (!set)
    return (fp_domain){0};
  fp_domain domain = {.parameter_count = (unsigned)isl_set_dim(set, isl_dim_param),
                      .depth = (unsigned)isl_set_dim(set, isl_dim_set)};
  isl_basic_set_list *pieces = isl_set_get_basic_set_list(set);
  for (int i = 0; i < isl_basic_set_list_size(pieces) && i < MOST_PIECES; i++)
    add_piece(&domain, isl_basic_set_list_get_at(pieces, i), arena);
  isl_basic_set_list_free(pieces);
  return domain;
}

double fp_affine_offset(const fp_affine *form, const double *sizes, unsigned parameter_count)
{
  double value = form->constant;
  for (unsigned p = 0; form->factors && p < parameter_count; p++)
    value += form->factors[p] * sizes[p];
  return value;
}

static fp_value_range solve(const fp_domain *domain, fp_constraints all, unsigned depth,
                            const double *sizes, const double *iterators)
{
  fp_value_range values = {-INFINITY, INFINITY};
  for (const fp_affine *form = all.items; form < all.items + all.count; form++) {
    double rest = fp_affine_offset(form, sizes, domain->parameter_count);
    for (unsigned d = 0; d < domain->depth; d++)
      rest += d == depth || form->slopes[d] == 0 ? 0 : form->slopes[d] * iterators[d];
    double slope = form->slopes[depth];
    if (slope > 0)
      values.low = fmax(values.low, ceil(-rest / slope));
    else if (slope < 0)
      values.high = fmin(values.high, floor(rest / -slope));
    else if (rest < 0)
      return (fp_value_range){INFINITY, -INFINITY};
  }
  return values;
}

fp_value_range fp_domain_values(const fp_domain *domain, unsigned depth, fp_given_loops given,
                                const double *sizes, const double *iterators)
{
  fp_value_range hull = {INFINITY, -INFINITY};
  for (size_t i = 0; i < domain->pieces.count; i++) {
    const fp_domain_piece *piece = &domain->pieces.items[i];
    fp_constraints all = given == FP_GIVEN_NONE    ? piece->alone[depth]
                         : given == FP_GIVEN_OUTER ? piece->outer[depth]
                                                   : piece->whole;
    fp_value_range own = solve(domain, all, depth, sizes, iterators);
    if (own.low <= own.high)
      hull = (fp_value_range){fmin(hull.low, own.low), fmax(hull.high, own.high)};
  }
  return hull;
}

/* x % m is x - m * floor(x / m). With a large m it mostly moves as x does. */
static bool is_long_ring(isl_aff *keep, const fp_affine *quotient, double scale)
{
  for (int d = 0; fabs(scale) >= SHORTEST_RING && d < isl_aff_dim(keep, isl_dim_in); d++)
    if (scale * quotient->slopes[d] * number(isl_aff_get_coefficient_val(keep, isl_dim_in, d)) < 0)
      return true;
  return false;
}

/* "quotients" has the first "known" divisions of the function. */
static void read_function(fp_affine *sum, isl_aff *keep, const fp_affine *quotients, int known)
{
  isl_size parameters = isl_aff_dim(keep, isl_dim_param), depth = isl_aff_dim(keep, isl_dim_in);
  sum->constant = number(isl_aff_get_constant_val(keep));
  for (int p = 0; p < parameters; p++)
    sum->factors[p] = number(isl_aff_get_coefficient_val(keep, isl_dim_param, p));
  for (int d = 0; d < depth; d++)
    sum->slopes[d] = number(isl_aff_get_coefficient_val(keep, isl_dim_in, d));
  for (int q = 0; q < known && q < isl_aff_dim(keep, isl_dim_div); q++) {
    double scale = number(isl_aff_get_coefficient_val(keep, isl_dim_div, q));
    if (is_long_ring(keep, &quotients[q], scale))
      continue;
    sum->constant += scale * floor(quotients[q].constant);
    for (int c = 0; c < parameters + depth; c++)
      sum->factors[c] += scale * quotients[q].factors[c];
  }
}

fp_affine fp_affine_compile(isl_aff *function, fp_arena *arena)
{
  isl_size count = function ? isl_aff_dim(function, isl_dim_div) : -1;
  fp_affine *forms = count < 0 ? NULL : FP_NEW_ARRAY(arena, fp_affine, count + 1);
  for (int q = 0; forms && q <= count; q++) {
    forms[q] = zero(isl_aff_dim(function, isl_dim_param), isl_aff_dim(function, isl_dim_in), arena);
    if (!forms[q].factors)
      return (fp_affine){0};
    isl_aff *own = q < count ? isl_aff_get_div(function, q) : isl_aff_copy(function);
    read_function(&forms[q], own, forms, q);
    isl_aff_free(own);
  }
  return forms ? forms[count] : (fp_affine){0};
}
