/* isl computes with whole numbers. To rule out overflow, a walk over its loops bounds the absolute
 * value of each expression, from the bounds of the sizes and of the iterators around it. */
#include "optimize/codegen/checks.h"

#include "support/budget.h"
#include "support/number.h"

#include <isl/constraint.h>
#include <isl/id.h>
#include <isl/local_space.h>
#include <isl/map.h>
#include <isl/mat.h>
#include <isl/set.h>
#include <isl/space.h>
#include <math.h>

enum { MOST_PIECES = 8 };

static double magnitude_of(__isl_take isl_val *value)
{
  double magnitude = fabs(fp_val_to_double(value));
  isl_val_free(value);
  return magnitude;
}

static isl_stat raise_to_strides(isl_basic_map *piece, void *user)
{
  double *largest = user;
  isl_mat *rows = isl_basic_map_equalities_matrix(piece, isl_dim_in, isl_dim_param, isl_dim_out,
                                                  isl_dim_div, isl_dim_cst);
  for (int row = 0; row < isl_mat_rows(rows); row++)
    for (int d = 0; d < isl_basic_map_dim(piece, isl_dim_in); d++)
      *largest = fmax(*largest, magnitude_of(isl_mat_get_element_val(rows, row, d)));
  isl_mat_free(rows);
  isl_basic_map_free(piece);
  return isl_stat_ok;
}

double fp_largest_stride(isl_map *access)
{
  double largest = 0;
  isl_map_foreach_basic_map(access, raise_to_strides, &largest);
  return largest;
}

static isl_stat raise_to_constant(isl_constraint *constraint, void *user)
{
  double *largest = user;
  *largest = fmax(*largest, magnitude_of(isl_constraint_get_constant_val(constraint)));
  isl_constraint_free(constraint);
  return isl_stat_ok;
}

static isl_stat raise_to_constants(isl_basic_map *piece, void *user)
{
  isl_stat done = isl_basic_map_foreach_constraint(piece, raise_to_constant, user);
  isl_basic_map_free(piece);
  return done;
}

double fp_largest_constant(isl_map *access)
{
  double largest = 0;
  isl_map *explicit = isl_map_compute_divs(isl_map_copy(access));
  bool is_done = isl_map_foreach_basic_map(explicit, raise_to_constants, &largest) == isl_stat_ok;
  isl_map_free(explicit);
  return is_done ? largest : INFINITY;
}

typedef struct {
  const isl_id *id;
  double bound;
} variable;

typedef struct {
  fp_arena arena;
  FP_LIST(variable) variables;
  double stride;
  double largest; /* of all that is computed */
} magnitudes;

/* Return where its bound is kept, which is 0 at first; or NULL when out of memory. */
static double *bound_of(magnitudes *m, const isl_id *id)
{
  for (size_t i = 0; i < m->variables.count; i++)
    if (m->variables.items[i].id == id)
      return &m->variables.items[i].bound;
  return FP_PUSH(&m->arena, m->variables, (variable){id, 0}) ? bound_of(m, id) : NULL;
}

static double bound_variable(magnitudes *m, isl_ast_expr *name)
{
  isl_id *id = isl_ast_expr_id_get_id(name);
  const double *known = bound_of(m, id);
  isl_id_free(id);
  return known ? *known : 0;
}

static void set_bound(magnitudes *m, const isl_id *id, double value)
{
  double *own = bound_of(m, id);
  if (own)
    *own = value;
}

static double computed(magnitudes *m, double result)
{
  m->largest = fmax(m->largest, result);
  return result;
}

static double bound(magnitudes *m, __isl_take isl_ast_expr *expression);

static double bound_operation(magnitudes *m, isl_ast_expr *operation)
{
  double operands[2] = {0}, most = 0;
  for (isl_size i = 0; i < isl_ast_expr_op_get_n_arg(operation); i++) {
    double operand = bound(m, isl_ast_expr_op_get_arg(operation, i));
    most = fmax(most, operand);
    if (i < 2)
      operands[i] = operand;
  }
  switch (isl_ast_expr_op_get_type(operation)) {
  case isl_ast_expr_op_minus:
    return computed(m, operands[0]);
  case isl_ast_expr_op_add:
  case isl_ast_expr_op_sub:
    return computed(m, operands[0] + operands[1]);
  case isl_ast_expr_op_mul:
    return computed(m, operands[0] * operands[1]);
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_fdiv_q:
  case isl_ast_expr_op_pdiv_q:
    /* Divisors are constants. */
    return computed(m, operands[0] + operands[1]) / operands[1];
  default:
    return most;
  }
}

static double bound(magnitudes *m, isl_ast_expr *expression)
{
  enum isl_ast_expr_type type = isl_ast_expr_get_type(expression);
  double result = type == isl_ast_expr_int  ? magnitude_of(isl_ast_expr_int_get_val(expression))
                  : type == isl_ast_expr_id ? bound_variable(m, expression)
                  : type == isl_ast_expr_op ? bound_operation(m, expression)
                                            : computed(m, INFINITY);
  isl_ast_expr_free(expression);
  return result;
}

static void bound_iterator(magnitudes *m, isl_ast_node *loop)
{
  isl_ast_expr *iterator = isl_ast_node_for_get_iterator(loop);
  isl_id *id = isl_ast_expr_id_get_id(iterator);
  set_bound(m, id, bound(m, isl_ast_node_for_get_init(loop)));
  /* A comparison counts as the larger of its sides. */
  double last = bound(m, isl_ast_node_for_get_cond(loop));
  last += bound(m, isl_ast_node_for_get_inc(loop));
  set_bound(m, id, last);
  computed(m, last * m->stride);
  isl_id_free(id);
  isl_ast_expr_free(iterator);
}

static isl_bool visit(isl_ast_node *node, void *user)
{
  enum isl_ast_node_type type = isl_ast_node_get_type(node);
  if (type == isl_ast_node_if)
    bound(user, isl_ast_node_if_get_cond(node));
  else if (type == isl_ast_node_user)
    bound(user, isl_ast_node_user_get_expr(node));
  else if (type == isl_ast_node_for)
    bound_iterator(user, node);
  return isl_bool_true;
}

bool fp_loops_fit(isl_ast_node *loops, double stride, const fp_typed_size *sizes, size_t count,
                  int bits)
{
  /* This leaves room for the sum of a subscript's terms. */
  const double most = 0x1p59;
  magnitudes m = {.stride = stride};
  for (size_t i = 0; i < count; i++)
    set_bound(&m, sizes[i].id, ldexp(1, bits < sizes[i].bits ? bits : sizes[i].bits));
  bool fits = isl_ast_node_foreach_descendant_top_down(loops, visit, &m) == isl_stat_ok &&
              !m.arena.failed && m.largest <= most;
  fp_arena_clear(&m.arena);
  return fits;
}

isl_ast_expr *fp_limit_sizes(isl_ast_expr *check, const fp_typed_size *sizes, size_t count,
                             int bits)
{
  for (size_t i = 0; i < count; i++) {
    if (sizes[i].bits <= bits)
      continue;
    isl_ast_expr *size = isl_ast_expr_from_id(isl_id_copy(sizes[i].id));
    isl_val *limit = isl_val_int_from_si(isl_id_get_ctx(sizes[i].id), 1L << bits);
    isl_ast_expr *least = isl_ast_expr_from_val(isl_val_neg(isl_val_copy(limit)));
    isl_ast_expr *above = isl_ast_expr_ge(isl_ast_expr_copy(size), least);
    isl_ast_expr *below = isl_ast_expr_le(size, isl_ast_expr_from_val(limit));
    check = isl_ast_expr_and(check, isl_ast_expr_and(above, below));
  }
  return check;
}

bool fp_has_wide_constant(isl_ast_expr *expression, unsigned bits)
{
  enum isl_ast_expr_type type = isl_ast_expr_get_type(expression);
  bool found = false;
  if (type == isl_ast_expr_int) {
    long end = 1L << (bits - 1);
    isl_val *number = isl_ast_expr_int_get_val(expression);
    found = !number || isl_val_cmp_si(number, -end) < 0 || isl_val_cmp_si(number, end) >= 0;
    isl_val_free(number);
  }
  isl_size operands = type == isl_ast_expr_op ? isl_ast_expr_op_get_n_arg(expression) : 0;
  for (isl_size i = 0; !found && i < operands; i++) {
    isl_ast_expr *operand = isl_ast_expr_op_get_arg(expression, i);
    found = fp_has_wide_constant(operand, bits);
    isl_ast_expr_free(operand);
  }
  return found;
}

static isl_bool has_no_floor(isl_set *where, isl_aff *value, void *user)
{
  (void)where, (void)user;
  return isl_bool_not(isl_aff_involves_locals(value));
}

/* Return the set whose first subscript is at most the greatest in "elements" (taken), or NULL
 * if that is complex, or no stride rounds it down. */
static isl_set *up_to_last_row(isl_set *elements)
{
  enum { OPERATIONS = 60000, MOST_CASES = 4 };
  isl_space *space = isl_set_get_space(elements);
  fp_budget budget = fp_budget_begin(isl_set_get_ctx(elements), OPERATIONS);
  isl_pw_aff *last = isl_pw_aff_coalesce(isl_set_dim_max(elements, 0));
  bool is_useful = isl_pw_aff_n_piece(last) <= MOST_CASES &&
                   isl_pw_aff_every_piece(last, has_no_floor, NULL) == isl_bool_false;
  isl_pw_aff *row =
      isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_space_copy(space)), isl_dim_set, 0);
  isl_set *rows = isl_pw_aff_le_set(row, isl_pw_aff_insert_domain(last, space));
  return fp_budget_end(budget) && is_useful ? rows : isl_set_free(rows);
}

isl_set *fp_fill_gaps(isl_set *elements)
{
  isl_set *filled = isl_set_coalesce(isl_set_remove_divs(isl_set_copy(elements)));
  bool has_gaps =
      isl_set_involves_locals(elements) == isl_bool_true && isl_set_dim(elements, isl_dim_set) > 0;
  isl_set *rows = has_gaps ? up_to_last_row(isl_set_copy(elements)) : NULL;
  isl_set_free(elements);
  return rows ? isl_set_intersect(filled, rows) : filled;
}

fp_element_range fp_range_of_elements(isl_set *elements)
{
  isl_set *simple = fp_fill_gaps(isl_set_copy(elements));
  if (isl_set_n_basic_set(simple) > MOST_PIECES)
    simple = isl_set_from_basic_set(isl_set_simple_hull(simple));
  isl_pw_multi_aff *last =
      isl_pw_multi_aff_coalesce(isl_set_lexmax_pw_multi_aff(isl_set_copy(simple)));
  isl_size rank = isl_pw_multi_aff_dim(last, isl_dim_out);
  if (rank < 1) {
    isl_set_free(simple);
    isl_pw_multi_aff_free(last);
    return (fp_element_range){0};
  }
  isl_pw_aff *end = isl_pw_aff_add_constant_val(isl_pw_multi_aff_get_at(last, rank - 1),
                                                isl_val_one(isl_set_get_ctx(elements)));
  return (fp_element_range){isl_pw_multi_aff_coalesce(isl_set_lexmin_pw_multi_aff(simple)),
                            isl_pw_multi_aff_set_pw_aff(last, rank - 1, end)};
}
