/* Between isl's constraints and small systems. Column 0 is the constant and the parameters follow.
 */
#ifndef FP_FORMULA_CONVERT_H
#define FP_FORMULA_CONVERT_H

#include "formula/system.h"

#include <isl/mat.h>
#include <isl/set.h>

/* Add the constraints of "set". Its dimensions, then its local variables, start at the column
 * "first_variable". The system fails if they do not fit. */
void fp_system_read(fp_system *system, __isl_keep isl_basic_set *set, int first_variable);

/* Read a row of a matrix whose columns from "symbols" on are variables. False if it does not fit.
 */
bool fp_row_read(fp_row *row, __isl_keep isl_mat *rows, int index, int symbols, int first_variable);

/* Return the first "columns" columns of the rows. */
__isl_give isl_mat *fp_rows_matrix(isl_ctx *isl, const fp_row *rows, size_t count, int columns);

#endif
