#include "formula/convert.h"

#include <isl/val.h>

bool fp_row_read(fp_row *row, isl_mat *rows, int index, int symbols, int first_variable)
{
  const long limit = 1L << 60;
  int columns = isl_mat_cols(rows);
  bool fits =
      columns >= 0 && symbols <= first_variable && first_variable + columns - symbols <= FP_COLUMNS;
  *row = (fp_row){{0}};
  for (int c = 0; fits && c < columns; c++) {
    isl_val *value = isl_mat_get_element_val(rows, index, c);
    if (isl_val_is_zero(value) != isl_bool_true) {
      fits = value && isl_val_cmp_si(value, limit) < 0 && isl_val_cmp_si(value, -limit) > 0;
      row->at[c < symbols ? c : c - symbols + first_variable] =
          fits ? isl_val_get_num_si(value) : 0;
    }
    isl_val_free(value);
  }
  return fits;
}

static void read_rows(fp_system *system, isl_mat *take, bool are_equalities, int symbols,
                      int first_variable)
{
  system->failed |= !take;
  for (int r = 0; r < isl_mat_rows(take); r++) {
    fp_row row;
    system->failed |= !fp_row_read(&row, take, r, symbols, first_variable);
    fp_system_add(system, row);
    if (are_equalities)
      fp_system_add(system, fp_row_negated(&row));
  }
  isl_mat_free(take);
}

void fp_system_read(fp_system *system, isl_basic_set *set, int first_variable)
{
  int symbols = 1 + isl_basic_set_dim(set, isl_dim_param);
  read_rows(
      system,
      isl_basic_set_equalities_matrix(set, isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div),
      true, symbols, first_variable);
  read_rows(
      system,
      isl_basic_set_inequalities_matrix(set, isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div),
      false, symbols, first_variable);
}

isl_mat *fp_rows_matrix(isl_ctx *isl, const fp_row *rows, size_t count, int columns)
{
  isl_mat *matrix = isl_mat_alloc(isl, count, columns);
  for (int r = 0; r < (int)count; r++)
    for (int c = 0; c < columns; c++) {
      int64_t value = rows[r].at[c];
      matrix = value == (int)value
                   ? isl_mat_set_element_si(matrix, r, c, (int)value)
                   : isl_mat_set_element_val(matrix, r, c, fp_wide_to_val(isl, value));
    }
  return matrix;
}
