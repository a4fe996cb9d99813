/* Nested summation, after Pugh (1994). Equalities are substituted away. A variable is then summed
 * between each choice of its tightest lower and upper bound; where a bound would need a floor of
 * another variable, that one is first split into residue classes. Floors of parameters alone become
 * symbols. */
#include "formula/counter.h"
#include "support/number.h"

#include <isl/val.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RESIDUES = 256 };

typedef struct {
  fp_system system;
  uint64_t variables;
  fp_polynomial value;
} problem;

static void solve(fp_counter *counter, problem p);

static bool is_stopped(const fp_counter *counter)
{
  return counter->arena.failed;
}

static void add_row(fp_counter *counter, fp_row *row, int64_t factor, const fp_row *other)
{
  counter->arena.failed |= !fp_row_add(row, factor, other);
}

void fp_counter_define_floors(const fp_counter *counter, fp_system *system)
{
  for (int c = counter->symbol_end; c-- > counter->first_floor;) {
    bool used = false;
    for (size_t r = 0; r < system->count && !used; r++)
      used = system->rows[r].at[c] != 0;
    if (!used)
      continue;
    fp_row remainder = counter->floors[c].numerator;
    remainder.at[c] = -counter->floors[c].divisor;
    fp_system_add(system, remainder);
    remainder.at[0] -= counter->floors[c].divisor;
    fp_system_add(system, fp_row_complement(&remainder));
  }
}

bool fp_counter_excludes(fp_counter *counter, const fp_system *system, const fp_row *extra)
{
  fp_system all = {0};
  fp_system_add_all(&all, system);
  if (extra)
    fp_system_add(&all, *extra);
  fp_system_add_all(&all, &counter->known);
  fp_counter_define_floors(counter, &all);
  counter->work_left -= (long)(all.count * all.count) + 32;
  counter->arena.failed |= all.failed || counter->work_left < 0;
  bool empty = is_stopped(counter) || fp_system_is_empty(&all);
  fp_system_clear(&all);
  return empty;
}

/* Split floor(numerator / divisor) into an affine part and a floor in lowest terms. */
static fp_floor reduce_floor(const fp_row *numerator, int64_t divisor, fp_row *affine)
{
  fp_floor rest;
  for (int c = 0; c < FP_COLUMNS; c++) {
    affine->at[c] = fp_floor_divide(numerator->at[c], divisor);
    rest.numerator.at[c] = numerator->at[c] - (divisor * affine->at[c]);
  }
  int64_t common = fp_gcd(fp_row_gcd(&rest.numerator, 1), divisor);
  for (int c = 0; c < FP_COLUMNS; c++)
    rest.numerator.at[c] /= common;
  rest.divisor = divisor / common;
  return rest;
}

static bool has_smaller_coefficients(const fp_floor *a, const fp_floor *b)
{
  for (int c = 1; c < FP_COLUMNS; c++)
    if (a->numerator.at[c] != b->numerator.at[c])
      return a->numerator.at[c] < b->numerator.at[c];
  return a->numerator.at[0] < b->numerator.at[0];
}

static int floor_column(fp_counter *counter, const fp_floor *floor)
{
  for (int c = counter->first_floor; c < counter->symbol_end; c++)
    if (memcmp(&counter->floors[c], floor, sizeof *floor) == 0)
      return c;
  if (counter->symbol_end == FP_FIRST_VARIABLE) {
    counter->arena.failed = true;
    return 0;
  }
  counter->floors[counter->symbol_end] = *floor;
  counter->at_near.at[counter->symbol_end] =
      fp_floor_divide(fp_row_at(&floor->numerator, &counter->at_near), floor->divisor);
  return counter->symbol_end++;
}

/* Return floor(row / divisor), where the divisor divides every variable's coefficient. It equals
 * -floor((divisor - 1 - row) / divisor), and always taking the same of the two lets them cancel. */
static fp_row divide_row(fp_counter *counter, const fp_row *row, int64_t divisor)
{
  fp_row mirrored = fp_row_complement(row);
  mirrored.at[0] += divisor;
  fp_row affine;
  fp_row mirrored_affine;
  fp_floor rest = reduce_floor(row, divisor, &affine);
  fp_floor mirrored_rest = reduce_floor(&mirrored, divisor, &mirrored_affine);
  if (rest.divisor == 1)
    return affine;
  if (has_smaller_coefficients(&mirrored_rest, &rest)) {
    mirrored_affine.at[floor_column(counter, &mirrored_rest)]++;
    return fp_row_negated(&mirrored_affine);
  }
  affine.at[floor_column(counter, &rest)]++;
  return affine;
}

static problem substituted(fp_counter *counter, const problem *p, int column, const fp_row *value)
{
  problem result = {{.failed = p->system.failed},
                    p->variables,
                    fp_polynomial_substitute(&counter->arena, p->value, column, value)};
  for (size_t r = 0; r < p->system.count; r++) {
    fp_row row = p->system.rows[r];
    int64_t factor = row.at[column];
    row.at[column] = 0;
    add_row(counter, &row, factor, value);
    fp_system_add(&result.system, row);
  }
  return result;
}

static void substitute(fp_counter *counter, problem *p, int column, const fp_row *value)
{
  problem result = substituted(counter, p, column, value);
  fp_system_clear(&p->system);
  *p = result;
}

static const fp_row *find_equality(const fp_system *system)
{
  for (size_t r = 0; r < system->count; r++) {
    if (fp_row_gcd(&system->rows[r], FP_FIRST_VARIABLE) == 0)
      continue;
    fp_row opposite = fp_row_negated(&system->rows[r]);
    for (size_t other = r + 1; other < system->count; other++)
      if (memcmp(&opposite, &system->rows[other], sizeof opposite) == 0)
        return &system->rows[r];
  }
  return NULL;
}

static int smallest_variable(const fp_row *row)
{
  int best = 0;
  for (int c = FP_FIRST_VARIABLE; c < FP_COLUMNS; c++)
    if (row->at[c] && (!best || llabs(row->at[c]) < llabs(row->at[best])))
      best = c;
  return best;
}

/* Remove one variable. Euclid's algorithm changes variables until one has a unit coefficient. */
static void use_equality(fp_counter *counter, problem *p, const fp_row *original)
{
  fp_row equality = divide_row(counter, original, fp_row_gcd(original, FP_FIRST_VARIABLE));
  int column = smallest_variable(&equality);
  while (llabs(equality.at[column]) > 1 && !is_stopped(counter)) {
    fp_row change = {{0}};
    for (int c = FP_FIRST_VARIABLE; c < FP_COLUMNS; c++) {
      change.at[c] = c == column ? 1 : -(equality.at[c] / equality.at[column]);
      if (c != column)
        equality.at[c] %= equality.at[column];
    }
    substitute(counter, p, column, &change);
    column = smallest_variable(&equality);
  }
  fp_row value = equality.at[column] > 0 ? fp_row_negated(&equality) : equality;
  value.at[column] = 0;
  /* What is left of the original rows demands that the division was exact. */
  substitute(counter, p, column, &value);
  p->variables &= ~(UINT64_C(1) << column);
}

/* Make the variables' coefficients coprime in every row. Return whether anything changed. */
static bool divide_rows(fp_counter *counter, fp_system *system)
{
  for (size_t r = 0; r < system->count; r++) {
    int64_t divisor = fp_row_gcd(&system->rows[r], FP_FIRST_VARIABLE);
    if (divisor > 1) {
      fp_row divided = divide_row(counter, &system->rows[r], divisor);
      fp_system_remove(system, r);
      fp_system_add(system, divided);
      return true;
    }
  }
  return false;
}

/* No other row implies the only one that bounds some variable from its side. */
static bool is_sole_bound(const fp_system *others, const fp_row *row)
{
  for (int c = FP_FIRST_VARIABLE; c < FP_COLUMNS; c++) {
    bool is_sole = row->at[c] != 0;
    for (size_t r = 0; is_sole && r < others->count; r++)
      is_sole = row->at[c] > 0 ? others->rows[r].at[c] <= 0 : others->rows[r].at[c] >= 0;
    if (is_sole)
      return true;
  }
  return false;
}

void fp_counter_drop_redundant(fp_counter *counter, fp_system *system)
{
  for (size_t r = system->count; r-- > 0;) {
    fp_row row = system->rows[r];
    fp_row complement = fp_row_complement(&row);
    fp_system_remove(system, r);
    if (is_sole_bound(system, &row) || !fp_counter_excludes(counter, system, &complement))
      fp_system_add(system, row);
  }
}

/* Return the number of residue classes of "other" that make it no obstacle to summing "column". */
static int64_t residues_needed(const fp_system *system, int column, int other)
{
  int64_t classes = 1;
  for (size_t r = 0; r < system->count && classes <= MAX_RESIDUES; r++) {
    int64_t own = llabs(system->rows[r].at[column]);
    if (own <= 1)
      continue;
    int64_t needed = own / fp_gcd(own, system->rows[r].at[other]);
    classes = needed > MAX_RESIDUES ? needed : classes / fp_gcd(classes, needed) * needed;
  }
  return classes;
}

/* Return the number of cases that summing "column" leads to, and in "obstacle" a variable to split.
 */
static double cases_for(const problem *p, int column, int *obstacle)
{
  double lower = 0;
  double upper = 0;
  for (size_t r = 0; r < p->system.count; r++) {
    lower += p->system.rows[r].at[column] > 0;
    upper += p->system.rows[r].at[column] < 0;
  }
  double cases = lower * upper;
  *obstacle = 0;
  for (int other = FP_FIRST_VARIABLE; other < FP_COLUMNS; other++) {
    int64_t classes = p->variables >> other & 1 ? residues_needed(&p->system, column, other) : 1;
    cases *= (double)classes;
    *obstacle = classes > 1 ? other : *obstacle;
  }
  return cases;
}

typedef struct {
  int column, obstacle;
  double cases;
} choice;

static choice choose_variable(const problem *p)
{
  choice best = {0};
  for (int column = FP_COLUMNS; column-- > FP_FIRST_VARIABLE;) {
    if (!(p->variables >> column & 1))
      continue;
    choice next = {.column = column};
    next.cases = cases_for(p, column, &next.obstacle);
    if (!best.column || next.cases < best.cases)
      best = next;
  }
  return best;
}

static void split_residues(fp_counter *counter, const problem *p, int column, int64_t classes)
{
  counter->arena.failed |= classes > MAX_RESIDUES;
  for (int64_t residue = 0; residue < classes && !is_stopped(counter); residue++) {
    fp_row value = {{residue}};
    value.at[column] = classes;
    solve(counter, substituted(counter, p, column, &value));
  }
}

/* Sum "column" where rows "lower" and "upper" bind it. Of tied bounds, the first is the one. */
static void sum_between(fp_counter *counter, const problem *p, int column, size_t lower,
                        size_t upper)
{
  const fp_row *rows = p->system.rows;
  problem inner = {{0}, p->variables & ~(UINT64_C(1) << column), p->value};
  for (size_t r = 0; r < p->system.count; r++) {
    fp_row row = rows[r];
    if (row.at[column]) {
      size_t chosen = row.at[column] > 0 ? lower : upper;
      add_row(counter, &row, -1, &rows[chosen]);
      row.at[0] -= r < chosen;
    }
    fp_system_add(&inner.system, row);
  }
  fp_row length = rows[lower];
  add_row(counter, &length, 1, &rows[upper]);
  fp_system_add(&inner.system, length);

  fp_row low = fp_row_negated(&rows[lower]);
  fp_row high = rows[upper];
  low.at[column] = high.at[column] = 0;
  if (fp_counter_excludes(counter, &inner.system, NULL)) {
    fp_system_clear(&inner.system);
    return;
  }
  /* A range of one value is a condition, which reads better than a factor that is 0 or 1. */
  length.at[0]--;
  bool is_single = fp_row_gcd(&length, 1) && fp_counter_excludes(counter, &inner.system, &length);
  inner.value = is_single ? fp_polynomial_substitute(&counter->arena, p->value, column, &low)
                          : fp_polynomial_sum(&counter->arena, p->value, column, &low, &high);
  solve(counter, inner);
}

static void sum_one_variable(fp_counter *counter, problem *p)
{
  choice next = choose_variable(p);
  if (next.cases > 1) {
    fp_counter_drop_redundant(counter, &p->system);
    next = choose_variable(p);
  }
  if (next.cases == 0) {
    counter->arena.failed |= !fp_counter_excludes(counter, &p->system, NULL); /* unbounded */
  } else if (next.obstacle) {
    split_residues(counter, p, next.obstacle,
                   residues_needed(&p->system, next.column, next.obstacle));
  } else {
    for (size_t l = 0; l < p->system.count; l++)
      for (size_t u = 0; p->system.rows[l].at[next.column] > 0 && u < p->system.count; u++)
        if (p->system.rows[u].at[next.column] < 0)
          sum_between(counter, p, next.column, l, u);
  }
}

static int compare_rows(const void *a, const void *b)
{
  return memcmp(a, b, sizeof(fp_row));
}

static void record(fp_counter *counter, problem *p)
{
  fp_system *guard = &p->system;
  if (fp_counter_excludes(counter, guard, NULL))
    return;
  fp_counter_drop_redundant(counter, guard);
  if (guard->count)
    qsort(guard->rows, guard->count, sizeof *guard->rows, compare_rows);
  for (size_t i = 0; i < counter->summands.count; i++) {
    fp_summand *known = &counter->summands.items[i];
    if (known->guard.count == guard->count &&
        (!guard->count ||
         memcmp(known->guard.rows, guard->rows, guard->count * sizeof(fp_row)) == 0)) {
      known->value = fp_polynomial_add(&counter->arena, known->value, 1, p->value);
      return;
    }
  }
  if (FP_PUSH(&counter->arena, counter->summands, (fp_summand){*guard, p->value}))
    *guard = (fp_system){.failed = guard->failed};
}

/* If the conditions on the symbols alone already fail at the point of interest, they are all that
 * matters: the piece there must stay clear of them, whatever the sum would be. */
static void give_up_if_far(fp_counter *counter, problem *p)
{
  bool is_far = false;
  for (size_t r = 0; counter->near && !is_far && r < p->system.count; r++)
    is_far = fp_row_gcd(&p->system.rows[r], FP_FIRST_VARIABLE) == 0 &&
             fp_row_at(&p->system.rows[r], &counter->at_near) < 0;
  if (!is_far)
    return;
  for (size_t r = p->system.count; r-- > 0;)
    if (fp_row_gcd(&p->system.rows[r], FP_FIRST_VARIABLE))
      fp_system_remove(&p->system, r);
  p->variables = 0;
  p->value = fp_polynomial_constant(&counter->arena, 1);
}

static void solve(fp_counter *counter, problem p)
{
  while (!is_stopped(counter)) {
    const fp_row *equality = find_equality(&p.system);
    if (equality)
      use_equality(counter, &p, equality);
    else if (!divide_rows(counter, &p.system))
      break;
  }
  if (!is_stopped(counter) && p.value.count) {
    give_up_if_far(counter, &p);
    if (p.variables)
      sum_one_variable(counter, &p);
    else
      record(counter, &p);
  }
  counter->arena.failed |= p.system.failed;
  fp_system_clear(&p.system);
}

void fp_counter_sum(fp_counter *counter, fp_system *system, uint64_t variables, fp_polynomial value)
{
  solve(counter, (problem){*system, variables, value});
  *system = (fp_system){0};
}

int64_t fp_counter_integer(fp_counter *counter, isl_val *take)
{
  int64_t value;
  counter->arena.failed |= !fp_take_integer(take, 1L << 60, &value);
  return value;
}
