/* Emptiness is Fourier-Motzkin elimination that rounds each new constraint to the integers. */
#include "formula/system.h"

#include <stdlib.h>
#include <string.h>

/* Products of two coefficients below this, and sums of two products, are checked; negation is safe.
 */
static const int64_t max_coefficient = INT64_C(1) << 62;

enum { FIRST_FEW = 16 };

static bool combine(int64_t *result, int64_t a, int64_t x, int64_t b, int64_t y)
{
  __int128 sum = ((__int128)a * x) + ((__int128)b * y);
  *result = (int64_t)sum;
  return sum < max_coefficient && sum > -max_coefficient;
}

bool fp_row_add(fp_row *row, int64_t factor, const fp_row *other)
{
  bool fits = true;
  for (int c = 0; c < FP_COLUMNS; c++)
    if (other->at[c])
      fits &= combine(&row->at[c], 1, row->at[c], factor, other->at[c]);
  return fits;
}

fp_row fp_row_negated(const fp_row *row)
{
  fp_row negated;
  for (int c = 0; c < FP_COLUMNS; c++)
    negated.at[c] = -row->at[c];
  return negated;
}

fp_row fp_row_complement(const fp_row *row)
{
  fp_row complement = fp_row_negated(row);
  complement.at[0]--;
  return complement;
}

int64_t fp_row_at(const fp_row *row, const fp_row *point)
{
  fp_wide sum = 0;
  for (int s = 0; s < FP_FIRST_VARIABLE; s++)
    sum += (fp_wide)row->at[s] * point->at[s];
  return (int64_t)sum;
}

static int64_t common_divisor(const int64_t *values, int first, int width)
{
  int64_t divisor = 0;
  for (int c = first; c < width && divisor != 1; c++)
    if (values[c])
      divisor = fp_gcd(values[c], divisor);
  return divisor;
}

int64_t fp_row_gcd(const fp_row *row, int first)
{
  return common_divisor(row->at, first, FP_COLUMNS);
}

/* Put a constraint in lowest terms. Return false if it always holds. */
static bool tighten(int64_t *row, int width)
{
  int64_t divisor = common_divisor(row, 1, width);
  if (divisor == 0)
    return row[0] < 0;
  for (int c = 0; divisor > 1 && c < width; c++)
    row[c] = fp_floor_divide(row[c], divisor);
  return true;
}

/* Most rows differ within their first few columns, sooner than a call to memcmp would return. */
static bool is_parallel(const int64_t *a, const int64_t *b, int width)
{
  int c = 1;
  while (c < width && c < FIRST_FEW && a[c] == b[c])
    c++;
  return c == width || (c == FIRST_FEW && memcmp(a + c, b + c, (width - c) * sizeof *a) == 0);
}

bool fp_row_is_parallel(const fp_row *a, const fp_row *b)
{
  return is_parallel(a->at, b->at, FP_COLUMNS);
}

bool fp_system_has(const fp_system *system, const fp_row *row)
{
  for (size_t r = 0; r < system->count; r++)
    if (system->rows[r].at[0] <= row->at[0] && fp_row_is_parallel(&system->rows[r], row))
      return true;
  return row->at[0] >= 0 && fp_row_gcd(row, 1) == 0;
}

/* If one of "count" rows is parallel to "row", make it the tighter of the two and return true. */
static bool merge_parallel(int64_t *rows, size_t count, const int64_t *row, int width)
{
  for (size_t r = 0; r < count; r++, rows += width)
    if (is_parallel(rows, row, width)) {
      rows[0] = row[0] < rows[0] ? row[0] : rows[0];
      return true;
    }
  return false;
}

static bool reserve(fp_system *system, size_t count)
{
  if (count <= system->capacity)
    return true;
  fp_row *rows = realloc(system->rows, (count + 8) * sizeof *rows);
  if (!rows) {
    system->failed = true;
    return false;
  }
  system->rows = rows;
  system->capacity = count + 8;
  return true;
}

static void add_tightened(fp_system *system, const fp_row *row)
{
  if (!merge_parallel((int64_t *)system->rows, system->count, row->at, FP_COLUMNS) &&
      reserve(system, system->count + 1))
    system->rows[system->count++] = *row;
}

void fp_system_add(fp_system *system, fp_row row)
{
  if (tighten(row.at, FP_COLUMNS))
    add_tightened(system, &row);
}

void fp_system_add_all(fp_system *system, const fp_system *other)
{
  system->failed |= other->failed;
  if (system->count == 0 && other->count && reserve(system, other->count)) {
    memcpy(system->rows, other->rows, other->count * sizeof *other->rows);
    system->count = other->count;
    return;
  }
  for (size_t r = 0; r < other->count; r++)
    add_tightened(system, &other->rows[r]);
}

void fp_system_remove(fp_system *system, size_t index)
{
  system->rows[index] = system->rows[--system->count];
}

void fp_system_clear(fp_system *system)
{
  free(system->rows);
  *system = (fp_system){0};
}

enum { MATRIX_CELLS = 3072 };

/* A system without its unused columns. Rows that do not fit are dropped, which only relaxes it. */
typedef struct {
  int64_t cells[MATRIX_CELLS];
  size_t count;
  int width;
  bool contradicted;
} matrix;

static const int64_t *matrix_row(const matrix *m, size_t r)
{
  return &m->cells[r * m->width];
}

static void matrix_add(matrix *m, int64_t *row)
{
  if (!tighten(row, m->width) || merge_parallel(m->cells, m->count, row, m->width))
    return;
  if (common_divisor(row, 1, m->width) == 0)
    m->contradicted = true;
  else if ((m->count + 1) * m->width <= MATRIX_CELLS)
    memcpy(&m->cells[m->count++ * m->width], row, m->width * sizeof *row);
}

/* A system's rows are already in lowest terms, and no two are parallel. */
static void compact(const fp_system *system, matrix *m)
{
  int64_t used[FP_COLUMNS] = {1};
  int columns[FP_COLUMNS];
  for (size_t r = 0; r < system->count; r++)
    for (int c = 0; c < FP_COLUMNS; c++)
      used[c] |= system->rows[r].at[c];
  int width = 0;
  for (int c = 0; c < FP_COLUMNS; c++)
    if (used[c])
      columns[width++] = c;
  m->count = 0;
  m->width = width;
  m->contradicted = false;
  for (size_t r = 0; r < system->count && (r + 1) * width <= MATRIX_CELLS; r++) {
    int64_t *row = &m->cells[m->count++ * width];
    int64_t any = 0;
    row[0] = system->rows[r].at[0];
    for (int c = 1; c < width; c++)
      any |= row[c] = system->rows[r].at[columns[c]];
    m->contradicted |= !any && row[0] < 0;
  }
}

/* The columns in which a row is positive and negative, a bit each. */
typedef struct {
  uint64_t positive, negative;
} signs;

static signs signs_of(const int64_t *row, int width)
{
  signs s = {0};
  for (int c = 1; c < width; c++) {
    s.positive |= (uint64_t)(row[c] > 0) << c;
    s.negative |= (uint64_t)(row[c] < 0) << c;
  }
  return s;
}

/* A column that is bounded on one side only can satisfy all its rows, so they go. Return the
 * columns that are left. */
static uint64_t drop_one_sided(matrix *m)
{
  signs rows[MATRIX_CELLS / 2];
  signs all = {0};
  for (size_t r = 0; r < m->count; r++) {
    rows[r] = signs_of(matrix_row(m, r), m->width);
    all.positive |= rows[r].positive;
    all.negative |= rows[r].negative;
  }
  for (uint64_t loose; (loose = all.positive ^ all.negative);) {
    size_t kept = 0;
    all = (signs){0};
    for (size_t r = 0; r < m->count; r++) {
      if ((rows[r].positive | rows[r].negative) & loose)
        continue;
      all.positive |= rows[r].positive;
      all.negative |= rows[r].negative;
      if (kept != r)
        memcpy(&m->cells[kept * m->width], matrix_row(m, r), m->width * sizeof *m->cells);
      rows[kept++] = rows[r];
    }
    m->count = kept;
  }
  return all.positive;
}

/* Return the column whose elimination adds the fewest rows and loses least to rounding, or 0. */
static int cheapest_column(const matrix *m, uint64_t candidates)
{
  int best = 0;
  int64_t best_cost = INT64_MAX;
  for (int c = 1; c < m->width; c++) {
    if (!(candidates >> c & 1))
      continue;
    int64_t lower = 0;
    int64_t upper = 0;
    bool steep_lower = false;
    bool steep_upper = false;
    for (size_t r = 0; r < m->count; r++) {
      int64_t coefficient = matrix_row(m, r)[c];
      lower += coefficient > 0;
      upper += coefficient < 0;
      steep_lower |= coefficient > 1;
      steep_upper |= coefficient < -1;
    }
    int64_t cost = (lower * upper) - lower - upper + (steep_lower && steep_upper ? 16 : 0);
    if (cost < best_cost) {
      best = c;
      best_cost = cost;
    }
  }
  return best;
}

static void eliminate(const matrix *from, int column, matrix *to)
{
  int64_t row[FP_COLUMNS] = {0};
  to->count = 0;
  to->width = from->width;
  to->contradicted = false;
  for (size_t r = 0; r < from->count; r++)
    if (matrix_row(from, r)[column] == 0)
      memcpy(&to->cells[to->count++ * to->width], matrix_row(from, r), to->width * sizeof *row);
  for (size_t l = 0; l < from->count && !to->contradicted; l++) {
    const int64_t *lower = matrix_row(from, l);
    for (size_t u = 0; lower[column] > 0 && u < from->count; u++) {
      const int64_t *upper = matrix_row(from, u);
      bool fits = upper[column] < 0;
      for (int c = 0; fits && c < from->width; c++)
        fits = combine(&row[c], -upper[column], lower[c], lower[column], upper[c]);
      if (fits)
        matrix_add(to, row);
    }
  }
}

bool fp_system_is_empty(const fp_system *system)
{
  matrix stages[2];
  int now = 0;
  compact(system, &stages[now]);
  for (uint64_t left; !stages[now].contradicted && (left = drop_one_sided(&stages[now]));) {
    eliminate(&stages[now], cheapest_column(&stages[now], left), &stages[!now]);
    now = !now;
  }
  return stages[now].contradicted;
}
