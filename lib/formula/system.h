/* Small systems of integer inequalities. The counter asks thousands of questions about them, each
 * of which would cost isl a simplex tableau. */
#ifndef FP_FORMULA_SYSTEM_H
#define FP_FORMULA_SYSTEM_H

#include "support/number.h"

/* Column 0 is the constant. Symbols (parameters, then floors of them) follow, then the variables
 * that are summed over. */
enum { FP_FIRST_VARIABLE = 44, FP_COLUMNS = 64 };

/* An affine expression; as a constraint, it is at least zero. */
typedef struct {
  int64_t at[FP_COLUMNS];
} fp_row;

/* A zeroed system is empty and ready. "failed" sticks after an overflow or a failed allocation. */
typedef struct {
  fp_row *rows;
  size_t count, capacity;
  bool failed;
} fp_system;

/* row += factor * other. False on overflow. */
bool fp_row_add(fp_row *row, int64_t factor, const fp_row *other);
fp_row fp_row_negated(const fp_row *row);
/* The constraint that holds exactly where "row" does not. */
fp_row fp_row_complement(const fp_row *row);
/* The value of the constant and symbols of "row" at "point", whose column 0 is 1. */
int64_t fp_row_at(const fp_row *row, const fp_row *point);
/* The divisor common to the columns from "first" on; 0 if they are all zero. */
int64_t fp_row_gcd(const fp_row *row, int first);
/* Do they differ only by a constant? */
bool fp_row_is_parallel(const fp_row *a, const fp_row *b);

/* Is "row" true by itself, or is a parallel constraint of "system" as tight? */
bool fp_system_has(const fp_system *system, const fp_row *row);

/* Add a constraint in lowest terms, unless a parallel one is as tight. */
void fp_system_add(fp_system *system, fp_row row);
void fp_system_add_all(fp_system *system, const fp_system *other);
void fp_system_remove(fp_system *system, size_t index);
void fp_system_clear(fp_system *system);

/* Return true only if there is surely no integer solution. */
bool fp_system_is_empty(const fp_system *system);

#endif
