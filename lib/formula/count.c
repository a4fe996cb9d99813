#include "formula/count.h"
#include "formula/counter.h"

#include "formula/convert.h"
#include "support/number.h"

#include <isl/aff.h>
#include <isl/ilp.h>
#include <isl/point.h>
#include <isl/space.h>
#include <limits.h>
#include <stdlib.h>

/* What one sum may spend on emptiness tests, each of which costs about the square of its
 * constraints. It bounds time and memory as isl's budget does. */
enum { MAX_WORK = 6000000 };

/* A local variable is summed over like the others. Its definition leaves it one value a point. */
static void define_local(fp_counter *counter, isl_basic_set *set, int local, fp_system *system)
{
  isl_aff *quotient = isl_basic_set_get_div(set, local);
  isl_val *denominator = isl_aff_get_denominator_val(quotient);
  isl_aff *numerator = isl_aff_scale_val(quotient, isl_val_copy(denominator));
  int64_t divisor = fp_counter_integer(counter, denominator);
  int first_local = FP_FIRST_VARIABLE + isl_basic_set_dim(set, isl_dim_set);
  const struct {
    enum isl_dim_type type;
    int first;
  } parts[] = {{isl_dim_param, 1}, {isl_dim_in, FP_FIRST_VARIABLE}, {isl_dim_div, first_local}};

  fp_row remainder = {{fp_counter_integer(counter, isl_aff_get_constant_val(numerator))}};
  for (size_t p = 0; p < FP_LENGTH(parts); p++)
    for (int d = 0; d < isl_aff_dim(numerator, parts[p].type); d++)
      remainder.at[parts[p].first + d] =
          fp_counter_integer(counter, isl_aff_get_coefficient_val(numerator, parts[p].type, d));
  isl_aff_free(numerator);
  remainder.at[first_local + local] = -divisor;
  fp_system_add(system, remainder);
  remainder.at[0] -= divisor;
  fp_system_add(system, fp_row_complement(&remainder));
}

static void add_convex(fp_counter *counter, isl_basic_set *take, int64_t weight)
{
  int locals = isl_basic_set_dim(take, isl_dim_div);
  int variables = isl_basic_set_dim(take, isl_dim_set) + locals;
  counter->arena.failed |= variables < 0 || variables > FP_COLUMNS - FP_FIRST_VARIABLE;
  if (!counter->arena.failed) {
    fp_system system = {0};
    fp_system_read(&system, take, FP_FIRST_VARIABLE);
    for (int local = 0; local < locals; local++)
      define_local(counter, take, local, &system);
    fp_counter_sum(counter, &system, ((UINT64_C(1) << variables) - 1) << FP_FIRST_VARIABLE,
                   fp_polynomial_constant(&counter->arena, weight));
  }
  isl_basic_set_free(take);
}

fp_counter *fp_counter_new(isl_set *context)
{
  int parameters = isl_set_dim(context, isl_dim_param);
  fp_counter *counter =
      parameters >= 0 && parameters < FP_FIRST_VARIABLE ? calloc(1, sizeof *counter) : NULL;
  if (!counter) {
    isl_set_free(context);
    return NULL;
  }
  counter->context = isl_set_params(context);
  counter->first_floor = counter->symbol_end = 1 + parameters;
  counter->work_left = MAX_WORK;
  isl_basic_set *hull = isl_set_simple_hull(isl_set_remove_divs(isl_set_copy(counter->context)));
  fp_system_read(&counter->known, hull, FP_FIRST_VARIABLE);
  counter->arena.failed |= counter->known.failed;
  isl_basic_set_free(hull);
  return counter;
}

fp_counter *fp_counter_new_near(isl_set *context, isl_set *point)
{
  point = isl_set_align_params(point, isl_set_get_space(context));
  fp_counter *counter = fp_counter_new(context);
  if (!counter) {
    isl_set_free(point);
    return NULL;
  }
  counter->near = point;
  isl_point *sample = isl_set_sample_point(isl_set_copy(point));
  counter->at_near.at[0] = 1;
  for (int s = 1; s < counter->first_floor; s++)
    counter->at_near.at[s] =
        fp_counter_integer(counter, isl_point_get_coordinate_val(sample, isl_dim_param, s - 1));
  counter->arena.failed |= isl_point_is_void(sample) != isl_bool_false;
  isl_point_free(sample);
  return counter;
}

typedef struct {
  fp_counter *counter;
  FP_LIST(fp_system) systems;
  int dimensions;
} union_reader;

static isl_stat read_part(isl_basic_set *part, void *user)
{
  union_reader *u = user;
  part = isl_basic_set_align_params(part, isl_set_get_space(u->counter->context));
  u->dimensions = isl_basic_set_dim(part, isl_dim_set);
  bool is_plain = isl_basic_set_dim(part, isl_dim_div) == 0 &&
                  isl_basic_set_dim(part, isl_dim_param) == u->counter->first_floor - 1 &&
                  u->dimensions <= FP_COLUMNS - FP_FIRST_VARIABLE &&
                  FP_PUSH(&u->counter->arena, u->systems, (fp_system){0});
  if (is_plain)
    fp_system_read(&u->systems.items[u->systems.count - 1], part, FP_FIRST_VARIABLE);
  isl_basic_set_free(part);
  return is_plain ? isl_stat_ok : isl_stat_error;
}

static isl_stat read_parts(isl_set *set, void *user)
{
  isl_stat status = isl_set_foreach_basic_set(set, read_part, user);
  isl_set_free(set);
  return status;
}

static bool add_as_boxes(fp_counter *counter, isl_set_list *sets, int64_t weight)
{
  union_reader u = {.counter = counter};
  bool added =
      isl_set_list_foreach(sets, read_parts, &u) == isl_stat_ok &&
      fp_counter_add_boxes(counter, u.systems.items, u.systems.count, u.dimensions, weight);
  for (size_t i = 0; i < u.systems.count; i++)
    fp_system_clear(&u.systems.items[i]);
  return added;
}

/* Return a coordinate with a few values, as the row of a ring buffer has, or -1. */
static int short_coordinate(isl_set *set, int64_t *low, int64_t *high)
{
  enum { FEW_VALUES = 8 };
  for (isl_size d = 0; d < isl_set_dim(set, isl_dim_set); d++)
    if (fp_take_integer(isl_set_dim_min_val(isl_set_copy(set), d), INT_MAX, low) &&
        fp_take_integer(isl_set_dim_max_val(isl_set_copy(set), d), INT_MAX, high) && *low < *high &&
        *high - *low < FEW_VALUES)
      return d;
  return -1;
}

static void add_disjoint_parts(fp_counter *counter, isl_set *set, int64_t weight)
{
  /* Overlapping remainders are hard to make disjoint, and vanish once their value is fixed. */
  int64_t low = 0, high = 0;
  int d = isl_set_n_basic_set(set) > 1 && isl_set_involves_locals(set) == isl_bool_true
              ? short_coordinate(set, &low, &high)
              : -1;
  if (d >= 0) {
    for (; low <= high; low++)
      add_disjoint_parts(counter, isl_set_fix_si(isl_set_copy(set), isl_dim_set, d, (int)low),
                         weight);
    isl_set_free(set);
    return;
  }
  set = isl_set_align_params(set, isl_set_get_space(counter->context));
  set = isl_set_make_disjoint(isl_set_coalesce(isl_set_compute_divs(set)));
  isl_basic_set_list *parts = isl_set_get_basic_set_list(set);
  counter->arena.failed |= !parts || isl_set_dim(set, isl_dim_param) != counter->first_floor - 1;
  for (int i = 0; i < isl_basic_set_list_size(parts); i++)
    add_convex(counter, isl_basic_set_list_get_at(parts, i), weight);
  isl_basic_set_list_free(parts);
  isl_set_free(set);
}

void fp_counter_add_union(fp_counter *counter, isl_set_list *sets, int64_t weight)
{
  if (counter && !counter->arena.failed && !add_as_boxes(counter, sets, weight) &&
      !counter->arena.failed) {
    isl_set *all = isl_set_list_get_at(sets, 0);
    for (int i = 1; i < isl_set_list_size(sets); i++)
      all = isl_set_union(all, isl_set_list_get_at(sets, i));
    add_disjoint_parts(counter, all, weight);
  }
  isl_set_list_free(sets);
}

void fp_counter_add(fp_counter *counter, isl_set *set, int64_t weight)
{
  fp_counter_add_union(counter, set ? isl_set_list_from_set(set) : NULL, weight);
}

static void free_counter(fp_counter *counter)
{
  for (size_t i = 0; i < counter->summands.count; i++)
    fp_system_clear(&counter->summands.items[i].guard);
  fp_system_clear(&counter->known);
  isl_set_free(counter->context);
  isl_set_free(counter->near);
  fp_arena_clear(&counter->arena);
  free(counter);
}

isl_pw_qpolynomial *fp_counter_finish(fp_counter *counter)
{
  if (!counter)
    return NULL;
  isl_pw_qpolynomial *total = counter->arena.failed ? NULL : fp_counter_pieces(counter);
  free_counter(counter);
  return total;
}

isl_pw_qpolynomial *fp_count(isl_set *set, isl_set *context)
{
  fp_counter *counter = fp_counter_new(context);
  fp_counter_add(counter, set, 1);
  return fp_counter_finish(counter);
}
