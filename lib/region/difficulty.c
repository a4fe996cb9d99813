#include "region/difficulty.h"

#include "support/number.h"

#include <isl/mat.h>
#include <isl/val.h>
#include <math.h>

/* isl computes with machine words up to this many bits. */
enum { SMALL_BITS = 31 };

/* Each further nest adds this share to the budget, up to this many shares. */
static const double SHARE_A_NEST = 0.2, MOST_SHARES = 3;

/* A remainder of a multiple scrambles elements as a hash does. To project one out, isl makes cuts
 * with ever longer numbers. From so many bits in factor and divisor together, each bit of the
 * smaller that the larger lacks slows it by this factor. */
static const double SCRAMBLING_BITS = 9, SLOWDOWN_A_BIT = 4;

double fp_difficulty(fp_intricacy intricacy)
{
  /* A dependence has two instances, and so twice the constraints. */
  double words = 2 * intricacy.bits / SMALL_BITS;
  double pieces = 1 + intricacy.divisions;
  return pieces * pieces * fmax(1, words * words * words) *
         pow(SLOWDOWN_A_BIT, intricacy.coprime_bits);
}

/* One constraint. Its constant does not count, as constants never multiply one another. */
typedef struct {
  unsigned variables;
  double bits;        /* strides that divide one another cost no more than the largest */
  uint64_t divisions; /* a bit for each that it involves */
  double coprime_bits;
} constraint;

/* The columns are the constant, then "divisions" of those, then the other variables. */
static constraint measure(__isl_keep isl_mat *rows, int row, int divisions)
{
  constraint own = {0};
  double largest = 1;
  isl_val *multiple = isl_val_one(isl_mat_get_ctx(rows));
  for (int column = 1; column < isl_mat_cols(rows); column++) {
    isl_val *coefficient = isl_val_abs(isl_mat_get_element_val(rows, row, column));
    if (isl_val_is_zero(coefficient) == isl_bool_false) {
      isl_val *common = isl_val_gcd(isl_val_copy(coefficient), isl_val_copy(multiple));
      multiple = isl_val_mul(multiple, isl_val_div(isl_val_copy(coefficient), common));
      own.variables++;
      largest = fmax(largest, fp_val_to_double(coefficient));
      own.divisions |= column <= divisions ? UINT64_C(1) << column % 64 : 0;
    }
    isl_val_free(coefficient);
  }
  own.bits = log2(fmax(1, fp_val_to_double(multiple)));
  own.coprime_bits = own.divisions && own.bits > SCRAMBLING_BITS ? own.bits - log2(largest) : 0;
  isl_val_free(multiple);
  return own;
}

/* Short ones are cheap if they tie only two variables, or scale only by powers of two. */
static bool is_costly(constraint own)
{
  bool is_binary = own.bits == floor(own.bits);
  return is_binary ? own.bits >= SMALL_BITS : own.variables > 2 || 2 * own.bits > SMALL_BITS;
}

static constraint measure_all(__isl_take isl_mat *rows, int divisions)
{
  constraint all = {0};
  for (int row = 0; row < isl_mat_rows(rows); row++) {
    constraint own = measure(rows, row, divisions);
    if (is_costly(own)) {
      all.bits += own.bits;
      all.divisions |= own.divisions;
      all.coprime_bits = fmax(all.coprime_bits, own.coprime_bits);
    }
  }
  isl_mat_free(rows);
  return all;
}

static isl_stat note_piece(__isl_take isl_basic_map *piece, void *user)
{
  fp_intricacy *most = user;
  isl_size existentials = isl_basic_map_dim(piece, isl_dim_div);
  constraint equalities =
      measure_all(isl_basic_map_equalities_matrix(piece, isl_dim_cst, isl_dim_div, isl_dim_param,
                                                  isl_dim_in, isl_dim_out),
                  existentials);
  constraint bounds =
      measure_all(isl_basic_map_inequalities_matrix(piece, isl_dim_cst, isl_dim_div, isl_dim_param,
                                                    isl_dim_in, isl_dim_out),
                  existentials);
  unsigned divisions = (unsigned)__builtin_popcountll(equalities.divisions | bounds.divisions);
  most->divisions = divisions > most->divisions ? divisions : most->divisions;
  most->bits = fmax(most->bits, equalities.bits + bounds.bits);
  most->coprime_bits = fmax(most->coprime_bits, fmax(equalities.coprime_bits, bounds.coprime_bits));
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
  return fp_difficulty((fp_intricacy){bounds.divisions + subscripts.divisions,
                                      bounds.bits + subscripts.bits,
                                      fmax(bounds.coprime_bits, subscripts.coprime_bits)});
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
