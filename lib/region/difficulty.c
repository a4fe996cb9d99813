#include "region/difficulty.h"

#include <isl/mat.h>
#include <isl/val.h>
#include <math.h>

/* isl computes with machine words up to this many bits. */
enum { SMALL_BITS = 31 };

/* Each further nest adds this share to the budget, up to this many shares. */
static const double SHARE_A_NEST = 0.2, MOST_SHARES = 3;

double fp_difficulty(fp_intricacy intricacy)
{
  /* A dependence has two instances, and so twice the constraints. */
  double words = 2 * intricacy.bits / SMALL_BITS;
  double pieces = 1 + intricacy.divisions;
  return pieces * pieces * fmax(1, words * words * words);
}

/* The first column holds the constants, which never multiply one another. Strides that divide one
 * another cost no more than the largest. */
static double coefficient_bits(__isl_take isl_mat *constraints)
{
  double bits = 0;
  for (int row = 0; row < isl_mat_rows(constraints); row++) {
    isl_val *multiple = isl_val_one(isl_mat_get_ctx(constraints));
    for (int column = 1; column < isl_mat_cols(constraints); column++) {
      isl_val *own = isl_val_abs(isl_mat_get_element_val(constraints, row, column));
      if (isl_val_cmp_si(own, 1) > 0) {
        isl_val *common = isl_val_gcd(isl_val_copy(own), isl_val_copy(multiple));
        multiple = isl_val_mul(multiple, isl_val_div(isl_val_copy(own), common));
      }
      isl_val_free(own);
    }
    bits += log2(fmax(1, isl_val_get_d(multiple)));
    isl_val_free(multiple);
  }
  isl_mat_free(constraints);
  return bits;
}

/* A stride is a division too, but isl solves its equality at once. Others have two inequalities. */
static unsigned count_divisions(__isl_keep isl_basic_map *piece)
{
  isl_mat *bounds = isl_basic_map_inequalities_matrix(piece, isl_dim_div, isl_dim_cst,
                                                      isl_dim_param, isl_dim_in, isl_dim_out);
  unsigned count = 0;
  for (int column = 0; column < isl_basic_map_dim(piece, isl_dim_div); column++) {
    bool is_bounded = false;
    for (int row = 0; row < isl_mat_rows(bounds); row++) {
      isl_val *coefficient = isl_mat_get_element_val(bounds, row, column);
      is_bounded |= isl_val_is_zero(coefficient) == isl_bool_false;
      isl_val_free(coefficient);
    }
    count += is_bounded;
  }
  isl_mat_free(bounds);
  return count;
}

static isl_stat note_piece(__isl_take isl_basic_map *piece, void *user)
{
  fp_intricacy *most = user;
  unsigned divisions = count_divisions(piece);
  double bits = coefficient_bits(isl_basic_map_equalities_matrix(
                    piece, isl_dim_cst, isl_dim_param, isl_dim_in, isl_dim_out, isl_dim_div)) +
                coefficient_bits(isl_basic_map_inequalities_matrix(
                    piece, isl_dim_cst, isl_dim_param, isl_dim_in, isl_dim_out, isl_dim_div));
  most->divisions = divisions > most->divisions ? divisions : most->divisions;
  most->bits = fmax(most->bits, bits);
  isl_basic_map_free(piece);
  return isl_stat_ok;
}

static fp_intricacy intricacy_of(__isl_take isl_map *relation)
{
  fp_intricacy most = {0};
  isl_map_foreach_basic_map(relation, note_piece, &most);
  isl_map_free(relation);
  return most;
}

double fp_access_difficulty(isl_set *domain, isl_map *access)
{
  fp_intricacy bounds = intricacy_of(isl_map_from_domain(isl_set_copy(domain)));
  fp_intricacy subscripts = intricacy_of(isl_map_copy(access));
  return fp_difficulty(
      (fp_intricacy){bounds.divisions + subscripts.divisions, bounds.bits + subscripts.bits});
}

fp_stage fp_region_stage(const fp_region *region, const fp_options *options)
{
  double difficulty = 1;
  for (size_t i = 0; i < region->references.count; i++) {
    const fp_reference *reference = region->references.items[i];
    difficulty =
        fmax(difficulty, fp_access_difficulty(reference->statement->domain, reference->access));
  }
  double nests = fmax(1, (double)fp_region_nest_count(region));
  return fp_stage_begin(region->isl, options,
                        fmin(1 + (SHARE_A_NEST * (nests - 1)), MOST_SHARES) / difficulty);
}
