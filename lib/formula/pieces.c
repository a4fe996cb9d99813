/* From overlapping guarded polynomials to few disjoint pieces. The context is cut along the guards
 * into cells, each with one sum. Most cells are boundaries on which a neighbour's polynomial has
 * the same values, and those join the neighbour. */
#include "formula/counter.h"

#include "formula/convert.h"

#include <isl/aff.h>
#include <isl/local_space.h>
#include <isl/mat.h>
#include <isl/point.h>
#include <isl/space.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_REMAINDERS = 16, MAX_TERMS = 48 };

typedef struct {
  isl_set *where;
  fp_polynomial value;
  fp_row sample;
  int equalities;
  size_t order;
} cell;

typedef struct {
  fp_counter *counter;
  isl_aff *symbols[FP_FIRST_VARIABLE];
  FP_LIST(cell) cells;
  FP_LIST(cell) pieces;
  isl_pw_qpolynomial *total;
} cutter;

static isl_ctx *isl_of(const cutter *c)
{
  return isl_set_get_ctx(c->counter->context);
}

static void define_symbols(cutter *c)
{
  const fp_counter *counter = c->counter;
  isl_local_space *space = isl_local_space_from_space(isl_set_get_space(counter->context));
  c->symbols[0] = isl_aff_val_on_domain(isl_local_space_copy(space), isl_val_one(isl_of(c)));
  for (int s = 1; s < counter->first_floor; s++)
    c->symbols[s] = isl_aff_var_on_domain(isl_local_space_copy(space), isl_dim_param, s - 1);
  for (int s = counter->first_floor; s < counter->symbol_end; s++) {
    const fp_floor *floor = &counter->floors[s];
    isl_aff *sum = isl_aff_zero_on_domain(isl_local_space_copy(space));
    for (int t = 0; t < s; t++)
      if (floor->numerator.at[t])
        sum =
            isl_aff_add(sum, isl_aff_scale_val(isl_aff_copy(c->symbols[t]),
                                               fp_wide_to_val(isl_of(c), floor->numerator.at[t])));
    c->symbols[s] =
        isl_aff_floor(isl_aff_scale_down_val(sum, fp_wide_to_val(isl_of(c), floor->divisor)));
  }
  isl_local_space_free(space);
}

static isl_qpolynomial *to_isl(const cutter *c, fp_polynomial p)
{
  isl_space *space = isl_set_get_space(c->counter->context);
  isl_qpolynomial *sum = isl_qpolynomial_zero_on_domain(isl_space_copy(space));
  for (size_t i = 0; i < p.count; i++) {
    isl_qpolynomial *term = isl_qpolynomial_val_on_domain(
        isl_space_copy(space), isl_val_div(fp_wide_to_val(isl_of(c), p.terms[i].numerator),
                                           fp_wide_to_val(isl_of(c), p.denominator)));
    for (int s = 1; s < c->counter->symbol_end; s++)
      if (p.terms[i].powers[s])
        term = isl_qpolynomial_mul(
            term, isl_qpolynomial_pow(isl_qpolynomial_from_aff(isl_aff_copy(c->symbols[s])),
                                      p.terms[i].powers[s]));
    sum = isl_qpolynomial_add(sum, term);
  }
  isl_space_free(space);
  return sum;
}

/* The floors become existential variables, which their definitions pin down. */
static isl_set *to_set(const cutter *c, const fp_system *constraints)
{
  fp_system system = {0};
  fp_system_add_all(&system, constraints);
  fp_counter_define_floors(c->counter, &system);
  int columns = c->counter->symbol_end;
  isl_mat *rows =
      system.failed ? NULL : fp_rows_matrix(isl_of(c), system.rows, system.count, columns);
  fp_system_clear(&system);
  return isl_set_compute_divs(isl_set_from_basic_set(isl_basic_set_from_constraint_matrices(
      isl_set_get_space(c->counter->context), isl_mat_alloc(isl_of(c), 0, columns), rows,
      isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div)));
}

/* Find the symbols' values at some point of "set". Return false if it has none. */
static bool sample(cutter *c, isl_set *set, fp_row *values)
{
  fp_counter *counter = c->counter;
  isl_point *point = isl_set_sample_point(isl_set_copy(set));
  bool found = isl_point_is_void(point) == isl_bool_false;
  counter->arena.failed |= !point;
  *values = (fp_row){{1}};
  for (int s = 1; found && s < counter->symbol_end; s++)
    values->at[s] =
        s < counter->first_floor
            ? fp_counter_integer(counter, isl_point_get_coordinate_val(point, isl_dim_param, s - 1))
            : fp_floor_divide(fp_row_at(&counter->floors[s].numerator, values),
                              counter->floors[s].divisor);
  isl_point_free(point);
  return found;
}

static int count_equalities(isl_set *set)
{
  isl_basic_set *hull = isl_set_affine_hull(isl_set_copy(set));
  isl_mat *rows =
      isl_basic_set_equalities_matrix(hull, isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div);
  int count = isl_mat_rows(rows) - isl_basic_set_dim(hull, isl_dim_div);
  isl_mat_free(rows);
  isl_basic_set_free(hull);
  return count;
}

/* Return "p" where the numerator of the floor in "column" leaves "remainder". That makes affine the
 * floors whose numerators differ from it by a constant. */
static fp_polynomial at_remainder(fp_counter *counter, fp_polynomial p, int column,
                                  int64_t remainder)
{
  const fp_floor *own = &counter->floors[column];
  for (int c = counter->first_floor; c < counter->symbol_end; c++) {
    fp_floor other = counter->floors[c];
    if (other.divisor != own->divisor || !fp_row_is_parallel(&other.numerator, &own->numerator))
      continue;
    if (!fp_polynomial_degree_in(p, c))
      continue;
    int64_t left = remainder + other.numerator.at[0] - own->numerator.at[0];
    other.numerator.at[0] -= left - (other.divisor * fp_floor_divide(left, other.divisor));
    p = fp_polynomial_substitute_quotient(&counter->arena, p, c, &other.numerator, other.divisor);
  }
  return p;
}

/* A set cut along a slanted line has floors in the size of each part, which cancel in the sum. They
 * do if it is the same polynomial for every remainder. */
static fp_polynomial without_idle_floors(fp_counter *counter, fp_polynomial p)
{
  for (int c = counter->symbol_end; p.count <= MAX_TERMS && c-- > counter->first_floor;) {
    if (!fp_polynomial_degree_in(p, c) || counter->floors[c].divisor > MAX_REMAINDERS)
      continue;
    fp_polynomial first = at_remainder(counter, p, c, 0);
    bool is_idle = true;
    for (int64_t remainder = 1; is_idle && remainder < counter->floors[c].divisor; remainder++)
      is_idle = fp_polynomial_equal(first, at_remainder(counter, p, c, remainder));
    p = is_idle ? first : p;
  }
  return p;
}

static void add_cell(cutter *c, const fp_system *constraints, fp_polynomial value)
{
  cell next = {.value = value, .order = c->cells.count};
  next.where = isl_set_intersect(to_set(c, constraints), isl_set_copy(c->counter->context));
  if (sample(c, next.where, &next.sample)) {
    next.equalities = c->counter->near ? 0 : count_equalities(next.where);
    if (FP_PUSH(&c->counter->arena, c->cells, next))
      return;
  }
  isl_set_free(next.where);
}

/* Near a point there is one cell, which is neither empty nor to be joined. Without floors its
 * condition needs no more of isl. */
static void set_only_piece(cutter *c, fp_system *constraints, fp_polynomial value)
{
  fp_counter_drop_redundant(c->counter, constraints);
  isl_set *where = to_set(c, constraints);
  isl_qpolynomial *sum = isl_qpolynomial_gist(
      to_isl(c, value), isl_set_intersect(isl_set_copy(where), isl_set_copy(c->counter->context)));
  c->total = isl_pw_qpolynomial_alloc(where, sum);
  c->counter->arena.failed |= !c->total;
}

/* Return a row of "guard" that cuts "within", or NULL. Near a point, one that fails there comes
 * first: it settles the guard at once. */
static const fp_row *find_cut(cutter *c, const fp_system *within, const fp_system *guard)
{
  for (size_t r = 0; c->counter->near && r < guard->count; r++)
    if (fp_row_at(&guard->rows[r], &c->counter->at_near) < 0)
      return &guard->rows[r];
  for (size_t r = 0; r < guard->count; r++) {
    fp_row outside = fp_row_complement(&guard->rows[r]);
    if (!fp_counter_excludes(c->counter, within, &outside))
      return &guard->rows[r];
  }
  return NULL;
}

static bool meets(cutter *c, const fp_system *within, const fp_system *guard)
{
  fp_system both = {0};
  fp_system_add_all(&both, within);
  fp_system_add_all(&both, guard);
  bool met = !fp_counter_excludes(c->counter, &both, NULL);
  fp_system_clear(&both);
  return met;
}

/* Cut "within" (cleared) along the guards from "next" on. "sum" is that of the earlier summands. */
static void cut(cutter *c, fp_system within, size_t next, fp_polynomial sum)
{
  fp_counter *counter = c->counter;
  for (; next < counter->summands.count && !counter->arena.failed; next++) {
    const fp_summand *summand = &counter->summands.items[next];
    if (!summand->value.count || !meets(c, &within, &summand->guard))
      continue;
    const fp_row *row;
    while ((row = find_cut(c, &within, &summand->guard)) && !within.failed) {
      if (counter->near && fp_row_at(row, &c->counter->at_near) < 0) {
        fp_system_add(&within, fp_row_complement(row));
        break;
      }
      if (!counter->near) {
        fp_system outside = {0};
        fp_system_add_all(&outside, &within);
        fp_system_add(&outside, fp_row_complement(row));
        cut(c, outside, next + 1, sum);
      }
      fp_system_add(&within, *row);
    }
    if (!row)
      sum = fp_polynomial_add(&counter->arena, sum, 1, summand->value);
  }
  if (!counter->arena.failed && counter->near && counter->symbol_end == counter->first_floor)
    set_only_piece(c, &within, sum);
  else if (!counter->arena.failed)
    add_cell(c, &within, sum);
  fp_system_clear(&within);
}

/* Wide cells come first, so that the boundaries join them and not the other way round. */
static int compare_cells(const void *first, const void *second)
{
  const cell *a = first;
  const cell *b = second;
  if (a->equalities != b->equalities)
    return a->equalities - b->equalities;
  if (!a->value.count != !b->value.count)
    return a->value.count ? -1 : 1;
  return a->order < b->order ? -1 : 1;
}

static bool agrees_on(cutter *c, fp_polynomial value, const cell *part)
{
  if (fp_polynomial_equal(value, part->value))
    return true;
  fp_polynomial difference = fp_polynomial_add(&c->counter->arena, value, -1, part->value);
  if (fabsl(fp_polynomial_at(difference, &part->sample)) > 0.25L)
    return false;
  isl_qpolynomial *rest = isl_qpolynomial_gist(to_isl(c, difference), isl_set_copy(part->where));
  bool agrees = isl_qpolynomial_is_zero(rest) == isl_bool_true;
  isl_qpolynomial_free(rest);
  return agrees;
}

static void join(cutter *c, const cell *part)
{
  for (size_t i = 0; i < c->pieces.count; i++) {
    cell *piece = &c->pieces.items[i];
    if (agrees_on(c, piece->value, part)) {
      piece->where = isl_set_union(piece->where, part->where);
      return;
    }
  }
  if (!FP_PUSH(&c->counter->arena, c->pieces, *part))
    isl_set_free(part->where);
}

/* Return one conjunction in place of "where" (taken) if, within the context, that adds nothing. */
static isl_set *as_one_conjunction(isl_set *where, isl_set *context)
{
  if (isl_set_n_basic_set(where) <= 1)
    return where;
  isl_set *hull = isl_set_from_basic_set(isl_set_unshifted_simple_hull(isl_set_copy(where)));
  hull = isl_set_intersect(hull, isl_set_copy(context));
  bool same = isl_set_is_subset(hull, where) == isl_bool_true;
  isl_set_free(same ? where : hull);
  return same ? hull : where;
}

static isl_stat simplify_condition(isl_set *where, isl_qpolynomial *value, void *user)
{
  cutter *c = user;
  where = as_one_conjunction(where, c->counter->context);
  where = isl_set_coalesce(isl_set_gist(where, isl_set_copy(c->counter->context)));
  c->total = isl_pw_qpolynomial_add_disjoint(c->total, isl_pw_qpolynomial_alloc(where, value));
  return c->total ? isl_stat_ok : isl_stat_error;
}

/* Values that a piece's equalities simplify may turn out equal, so conditions come last. */
static void simplify(cutter *c, fp_polynomial nothing)
{
  c->total = isl_pw_qpolynomial_from_qpolynomial(to_isl(c, nothing));
  isl_pw_qpolynomial *all = isl_pw_qpolynomial_copy(c->total);
  for (size_t i = 0; i < c->pieces.count; i++) {
    isl_set *where = isl_set_coalesce(c->pieces.items[i].where);
    fp_polynomial sum = without_idle_floors(c->counter, c->pieces.items[i].value);
    isl_qpolynomial *value = isl_qpolynomial_gist(to_isl(c, sum), isl_set_copy(where));
    all = isl_pw_qpolynomial_add_disjoint(all, isl_pw_qpolynomial_alloc(where, value));
  }
  all = isl_pw_qpolynomial_coalesce(all);
  c->counter->arena.failed |= isl_pw_qpolynomial_foreach_piece(all, simplify_condition, c) < 0;
  isl_pw_qpolynomial_free(all);
}

isl_pw_qpolynomial *fp_counter_pieces(fp_counter *counter)
{
  cutter c = {.counter = counter};
  fp_polynomial nothing = fp_polynomial_constant(&counter->arena, 0);
  define_symbols(&c);
  cut(&c, (fp_system){0}, 0, nothing);
  if (c.cells.count)
    qsort(c.cells.items, c.cells.count, sizeof *c.cells.items, compare_cells);
  for (size_t i = 0; i < c.cells.count; i++)
    join(&c, &c.cells.items[i]);
  if (!c.total)
    simplify(&c, nothing);
  for (int s = 0; s < counter->symbol_end; s++)
    isl_aff_free(c.symbols[s]);
  return counter->arena.failed ? isl_pw_qpolynomial_free(c.total) : c.total;
}
