/* isl keeps equalities in echelon form, so an affine access has one for each subscript. */
#include "model/misses/subscripts.h"

#include "support/number.h"

#include <isl/constraint.h>
#include <isl/mat.h>
#include <isl/val.h>
#include <string.h>

enum { MAX_ENTRY = 1 << 30 };

static bool read_entry(isl_mat *matrix, unsigned row, unsigned column, int64_t *entry)
{
  return fp_take_integer(isl_mat_get_element_val(matrix, (int)row, (int)column), MAX_ENTRY, entry);
}

/* The columns are the subscripts, the constant, the parameters and the iterators. */
static bool read_equality(isl_mat *matrix, unsigned row, fp_affine_subscripts *found,
                          int64_t *factors)
{
  unsigned own = 0;
  int64_t sign = 0;
  for (unsigned d = 0; d < found->rank; d++) {
    int64_t entry;
    if (!read_entry(matrix, row, d, &entry) || (entry && (sign || entry * entry != 1)))
      return false;
    own = entry ? d : own;
    sign -= entry;
  }
  for (unsigned column = 0; column <= found->columns; column++) {
    int64_t *entry =
        column ? &factors[(own * found->columns) + column - 1] : &found->constants[own];
    if (!read_entry(matrix, row, found->rank + column, entry))
      return false;
    *entry *= sign;
  }
  return sign != 0;
}

fp_affine_subscripts fp_read_affine_subscripts(const fp_reference *reference, fp_arena *arena)
{
  fp_affine_subscripts found = {.rank = reference->array->rank};
  if (isl_map_n_basic_map(reference->access) != 1)
    return found;
  found.columns = isl_map_dim(reference->access, isl_dim_param) + reference->statement->depth;
  isl_basic_map_list *parts = isl_map_get_basic_map_list(reference->access);
  isl_basic_map *access = isl_basic_map_list_get_at(parts, 0);
  isl_mat *equalities = isl_basic_map_equalities_matrix(access, isl_dim_out, isl_dim_cst,
                                                        isl_dim_param, isl_dim_in, isl_dim_div);
  int64_t *factors = FP_NEW_ARRAY(arena, int64_t, (size_t)found.rank *found.columns);
  bool is_affine = factors && isl_basic_map_dim(access, isl_dim_div) == 0 &&
                   isl_basic_map_n_constraint(access) == (int)found.rank &&
                   isl_mat_rows(equalities) == (int)found.rank;
  for (unsigned row = 0; is_affine && row < found.rank; row++)
    is_affine = read_equality(equalities, row, &found, factors);
  found.factors = is_affine ? factors : NULL;
  isl_mat_free(equalities);
  isl_basic_map_free(access);
  isl_basic_map_list_free(parts);
  return found;
}

bool fp_differ_by_constant(const fp_affine_subscripts *a, const fp_affine_subscripts *b)
{
  return a->factors && b->factors && a->rank == b->rank && a->columns == b->columns &&
         !memcmp(a->factors, b->factors, sizeof *a->factors * a->rank * a->columns);
}

bool fp_have_same_iterations(const fp_statement *a, const fp_statement *b)
{
  if (a == b || a->parent != b->parent)
    return a == b;
  isl_set *first = isl_set_reset_tuple_id(isl_set_copy(a->domain));
  isl_set *second = isl_set_reset_tuple_id(isl_set_copy(b->domain));
  bool is_same = isl_set_plain_is_equal(first, second) == isl_bool_true;
  isl_set_free(first);
  isl_set_free(second);
  return is_same;
}
