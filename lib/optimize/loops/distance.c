#include "optimize/loops/distance.h"

#include "region/private.h"
#include "region/relations.h"
#include "support/number.h"

#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/val.h>
#include <math.h>

enum { LARGEST_SHIFT = 32 };

isl_aff *fp_progress(const fp_statement *statement, unsigned depth)
{
  isl_aff *iterator = isl_aff_var_on_domain(
      isl_local_space_from_space(isl_set_get_space(statement->domain)), isl_dim_set, depth);
  return fp_statement_loop(statement, depth)->step < 0 ? isl_aff_neg(iterator) : iterator;
}

static isl_map *add_conflicts(isl_map *pairs, fp_reference_list from, fp_reference_list to,
                              const fp_array *only)
{
  for (size_t i = 0; i < from.count; i++)
    for (size_t j = 0; j < to.count; j++) {
      const fp_reference *first = from.items[i], *second = to.items[j];
      if (first->array != second->array || (only && first->array != only) ||
          (first->kind != FP_WRITE && second->kind != FP_WRITE))
        continue;
      isl_map *own = isl_map_apply_range(fp_reference_elements(first),
                                         isl_map_reverse(fp_reference_elements(second)));
      pairs = isl_map_union(pairs,
                            fp_are_private_uses(first, second) ? fp_in_same_iteration(own) : own);
    }
  return pairs;
}

/* { Source[i] -> Sink[j] }: the sink runs later, in the same run of the loop at "depth". */
static isl_map *later(const fp_statement *source, const fp_statement *sink, unsigned depth)
{
  isl_space *space = isl_space_map_from_domain_and_range(isl_set_get_space(source->domain),
                                                         isl_set_get_space(sink->domain));
  isl_map *pairs = isl_map_empty(isl_space_copy(space)), *tied = isl_map_universe(space);
  const fp_loop *common = fp_common_loop(source, sink);
  for (unsigned d = 0; common && d <= common->depth; d++) {
    if (d >= depth) {
      bool rises = fp_statement_loop(source, d)->step > 0;
      pairs = isl_map_union(pairs, (rises ? isl_map_order_lt : isl_map_order_gt)(
                                       isl_map_copy(tied), isl_dim_in, d, isl_dim_out, d));
    }
    tied = isl_map_equate(tied, isl_dim_in, d, isl_dim_out, d);
  }
  if (source->index < sink->index)
    return isl_map_union(pairs, tied);
  isl_map_free(tied);
  return pairs;
}

isl_map *fp_dependent_instances(const fp_statement *source, const fp_statement *sink,
                                unsigned depth, const fp_array *only)
{
  isl_map *order = later(source, sink, depth);
  isl_map *pairs = isl_map_empty(isl_map_get_space(order));
  pairs = add_conflicts(pairs, source->references, sink->references, only);
  return isl_map_intersect(add_conflicts(pairs, source->scalars, sink->scalars, only), order);
}

isl_set *fp_steps_between(isl_map *pairs)
{
  /* Dropping the divisions only adds distances. */
  return isl_set_coalesce(
      isl_set_remove_divs(isl_set_project_out_all_params(isl_map_deltas(pairs))));
}

static isl_set *steps_of(isl_map *pairs, isl_multi_aff *from, isl_multi_aff *to)
{
  pairs = isl_map_apply_domain(pairs, isl_map_from_multi_aff(isl_multi_aff_copy(from)));
  return fp_steps_between(
      isl_map_apply_range(pairs, isl_map_from_multi_aff(isl_multi_aff_copy(to))));
}

/* A statement may not fall behind one that sets a private scalar for it, nor that one behind it. */
static isl_map *bound_instances(const fp_statement *source, const fp_statement *sink,
                                unsigned depth)
{
  isl_map *pairs = fp_dependent_instances(source, sink, depth, NULL);
  for (size_t i = 0; i < source->scalars.count; i++)
    for (size_t j = 0; source->index > sink->index && j < sink->scalars.count; j++)
      if (fp_are_private_uses(source->scalars.items[i], sink->scalars.items[j]))
        return isl_map_union(pairs, fp_in_same_iteration(isl_map_from_domain_and_range(
                                        isl_set_copy(source->domain), isl_set_copy(sink->domain))));
  return pairs;
}

fp_distances fp_measure_distances(fp_group group, unsigned depth, isl_multi_aff *const *coordinates,
                                  fp_arena *arena)
{
  fp_distances distances = {0};
  for (size_t a = 0; a < group.count; a++)
    for (size_t b = 0; b < group.count; b++) {
      isl_set *steps = steps_of(bound_instances(group.items[a], group.items[b], depth),
                                coordinates[a], coordinates[b]);
      if (isl_set_is_empty(steps) == isl_bool_true ||
          !FP_PUSH(arena, distances, (fp_distance){a, b, steps}))
        isl_set_free(steps);
    }
  return distances;
}

void fp_distances_clear(fp_distances *distances)
{
  while (distances->count)
    isl_set_free(distances->items[--distances->count].steps);
}

double fp_shortest_step(isl_set *steps, unsigned axis, int skew)
{
  isl_aff *length = isl_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(steps)),
                                          isl_dim_set, axis);
  if (axis)
    length = isl_aff_set_coefficient_si(length, isl_dim_in, 0, skew);
  length = isl_aff_neg(length);
  /* A piece at a time, since isl_set_min_val can take an empty piece for a zero. */
  isl_basic_set_list *pieces = isl_set_get_basic_set_list(steps);
  double least = pieces ? INFINITY : -INFINITY;
  for (int i = 0; i < isl_basic_set_list_size(pieces); i++) {
    isl_basic_set *piece = isl_basic_set_list_get_at(pieces, i);
    isl_val *most = isl_basic_set_max_val(piece, length);
    if (isl_val_is_nan(most) != isl_bool_true)
      least =
          fmin(least, isl_val_is_int(most) == isl_bool_true ? -fp_val_to_double(most) : -INFINITY);
    isl_val_free(most);
    isl_basic_set_free(piece);
  }
  isl_basic_set_list_free(pieces);
  isl_aff_free(length);
  return least;
}

/* Push sinks on until no step is negative. A cycle that stays negative runs past the limit. */
static bool find_shifts(fp_distances distances, const double *lengths, size_t count, int *shifts)
{
  for (size_t i = 0; i < count; i++)
    shifts[i] = 0;
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (size_t i = 0; i < distances.count; i++) {
      double needed = shifts[distances.items[i].source] - lengths[i];
      if (needed > LARGEST_SHIFT)
        return false;
      if (needed > shifts[distances.items[i].sink]) {
        shifts[distances.items[i].sink] = (int)needed;
        has_moved = true;
      }
    }
  }
  return true;
}

static bool is_feasible(fp_distances distances, unsigned axis, int skew, double *lengths,
                        size_t count, int *shifts)
{
  for (size_t i = 0; i < distances.count; i++)
    lengths[i] = fp_shortest_step(distances.items[i].steps, axis, skew);
  return find_shifts(distances, lengths, count, shifts);
}

int fp_least_skew(fp_distances distances, unsigned axis, size_t count, int *shifts, fp_arena *arena)
{
  double *lengths = FP_NEW_ARRAY(arena, double, distances.count + 1);
  /* No dependence goes back in time, so a steeper skew never does worse. */
  if (!lengths || !is_feasible(distances, axis, FP_STEEPEST_SKEW, lengths, count, shifts))
    return -1;
  for (int skew = 0; skew <= FP_STEEPEST_SKEW; skew++)
    if (is_feasible(distances, axis, skew, lengths, count, shifts))
      return skew;
  return -1;
}

int fp_least_lag(fp_distances distances, int rows)
{
  int lag = 0;
  for (size_t i = 0; i < distances.count; i++) {
    isl_set *steps =
        isl_set_lower_bound_si(isl_set_copy(distances.items[i].steps), isl_dim_set, 0, 1);
    steps = isl_set_upper_bound_si(steps, isl_dim_set, 0, rows - 1);
    while (lag <= FP_STEEPEST_SKEW && fp_shortest_step(steps, 1, lag) < 1)
      lag++;
    isl_set_free(steps);
  }
  return lag <= FP_STEEPEST_SKEW ? lag : -1;
}
