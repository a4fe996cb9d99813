#include "optimize/loops/privatise.h"

#include "optimize/loops/expand.h"
#include "optimize/loops/flow.h"
#include "region/relations.h"
#include "support/number.h"

#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/val.h>
#include <math.h>

/* A row of unknown length gets at least this many elements, and one of likely length a margin. */
static const double UNKNOWN_ROW = 2048, MARGIN = 1.25;
enum { MOST_ACCUMULATORS = 64 };

static const fp_loop *nest_of(const fp_blocking *blocking)
{
  return fp_statement_loop(blocking->statements.items[0], 0);
}

static const fp_access_shape *accesses_of(const fp_blocking *blocking,
                                          const fp_statement *statement)
{
  return blocking->whole->shapes[fp_group_find(blocking->whole->statements, statement)].accesses;
}

/* Whether only blocked statements of the nest use "array", with subscripts that ignore the blocked
 * loops; they start with a write; and they always make the writes that they might. */
static bool is_candidate(const fp_blocking *blocking, const fp_array *array)
{
  const fp_group nest = blocking->whole->statements;
  bool is_written = false, is_read = false;
  for (size_t i = 0; i < nest.count; i++)
    for (size_t r = 0; r < nest.items[i]->references.count; r++) {
      const fp_reference *reference = nest.items[i]->references.items[r];
      if (reference->array != array)
        continue;
      is_written |= reference->kind == FP_WRITE;
      is_read |= reference->kind == FP_READ;
      if (!is_written || (reference->kind == FP_WRITE && reference->is_conditional) ||
          fp_group_find(blocking->statements, nest.items[i]) == blocking->statements.count ||
          nest.items[i]->depth < blocking->first + blocking->count ||
          accesses_of(blocking, nest.items[i])[r].loops >> blocking->first &
              ((1U << blocking->count) - 1))
        return false;
    }
  return is_read && array->rank + blocking->count <= FP_MAX_RANK;
}

static isl_set *elements_used(const fp_blocking *blocking, const fp_array *array)
{
  const fp_region *region = blocking->whole->region;
  isl_set *used =
      isl_set_empty(isl_space_add_unnamed_tuple_ui(fp_region_parameter_space(region), array->rank));
  for (size_t i = 0; i < region->references.count; i++) {
    const fp_reference *reference = region->references.items[i];
    if (reference->array == array && fp_loop_contains(nest_of(blocking), reference->statement))
      used = isl_set_union(used,
                           isl_set_reset_tuple_id(isl_map_range(fp_reference_elements(reference))));
  }
  return isl_set_intersect_params(used, isl_set_copy(region->context));
}

/* Return NaN if there is none, or none but the limits of types. */
static double extreme(isl_set *keep, unsigned dimension, bool is_greatest)
{
  isl_val *found =
      (is_greatest ? isl_set_dim_max_val : isl_set_dim_min_val)(isl_set_copy(keep), (int)dimension);
  double value = isl_val_is_int(found) == isl_bool_true ? fp_val_to_double(found) : NAN;
  isl_val_free(found);
  return fabs(value) < 0x1p24 ? value : NAN;
}

/* Choose the box of elements to make room for. False if it is far too large. */
static bool choose_box(const fp_blocking *blocking, fp_expansion *expansion)
{
  const fp_region *region = blocking->whole->region;
  isl_set *possible = elements_used(blocking, expansion->source);
  isl_set *likely = isl_set_copy(possible);
  for (size_t i = 0; i < region->parameters.count; i++)
    if (region->parameters.items[i].origin != FP_VALUE_UNKNOWN)
      likely = isl_set_fix_val(likely, isl_dim_param, i,
                               isl_val_int_from_si(region->isl, region->parameters.items[i].value));
  double bytes = expansion->source->element_bytes;
  for (unsigned r = 0; r < expansion->source->rank; r++) {
    double low = extreme(likely, r, false);
    low = isnan(low) ? 0 : low;
    double needed = extreme(likely, r, true) - low + 1, most = extreme(possible, r, true) - low + 1;
    double length = fmax(1, fmin(most, isnan(needed) ? UNKNOWN_ROW : ceil(MARGIN * needed)));
    expansion->low[r] = (int64_t)low;
    expansion->lengths[r] = (int64_t)length;
    expansion->open |= (unsigned)(length != most) << r;
    bytes *= length;
  }
  isl_set_free(possible);
  isl_set_free(likely);
  /* A square block has room only for a few accumulators an iteration. */
  if (blocking->count > 1)
    return !expansion->open &&
           bytes <= MOST_ACCUMULATORS * (double)expansion->source->element_bytes;
  return bytes * FP_SMALLEST_BLOCK <= (double)blocking->whole->buffer_bytes;
}

static bool is_private(const fp_blocking *blocking, const fp_array *array)
{
  const fp_region *region = blocking->whole->region;
  isl_union_map *iterations = isl_union_map_empty(fp_region_parameter_space(region));
  for (size_t i = 0; i < blocking->statements.count; i++)
    iterations = isl_union_map_add_map(
        iterations, fp_blocked_iteration(blocking, blocking->statements.items[i]));
  isl_union_map *together = isl_union_map_reverse(isl_union_map_copy(iterations));
  together = isl_union_map_apply_range(iterations, together);
  bool is_closed = false;
  isl_union_map *flow = isl_union_set_unwrap(
      isl_union_map_domain(fp_array_flow(region, nest_of(blocking), array, &is_closed)));
  bool stays = is_closed && isl_union_map_is_subset(flow, together) == isl_bool_true;
  isl_union_map_free(flow);
  isl_union_map_free(together);
  return stays;
}

static bool is_dense_along(const fp_access_shape *access, unsigned loop)
{
  return fabs(access->strides[loop]) == access->reference->array->element_bytes;
}

/* Return how many accesses of "statement" would rather have the blocked loop innermost than the
 * loop that walks along "array". A recurrence along it outweighs them all. */
static double votes_to_interleave(const fp_blocking *blocking, const fp_statement *statement,
                                  const fp_array *array)
{
  const fp_access_shape *accesses = accesses_of(blocking, statement);
  const fp_access_shape *own = NULL;
  size_t count = statement->references.count;
  for (size_t r = 0; r < count; r++) {
    if (accesses[r].reference->array != array)
      continue;
    if (own && own->reference->kind != accesses[r].reference->kind &&
        own->offsets[array->rank - 1] != accesses[r].offsets[array->rank - 1])
      return INFINITY;
    own = own ? own : &accesses[r];
  }
  double votes = 0;
  for (size_t r = 0; own && r < count; r++) {
    if (accesses[r].reference->array == array)
      continue;
    votes += is_dense_along(&accesses[r], blocking->first);
    for (unsigned d = blocking->first + 1; d < statement->depth; d++)
      votes -= is_dense_along(own, d) && is_dense_along(&accesses[r], d);
  }
  return votes;
}

/* Arrays of one block share their vector loops, so they all get one layout. */
static void choose_layout(fp_blocking *blocking, size_t first)
{
  double votes = 0;
  for (size_t e = first; e < blocking->expansions.count; e++)
    for (size_t i = 0; i < blocking->statements.count; i++)
      votes += votes_to_interleave(blocking, blocking->statements.items[i],
                                   blocking->expansions.items[e].source);
  for (size_t e = first; e < blocking->expansions.count; e++)
    blocking->expansions.items[e].is_interleaved = votes > 0;
}

void fp_find_private_arrays(fp_blocking *blocking)
{
  const fp_region *region = blocking->whole->region;
  if (!blocking->whole->back_end->expands_arrays)
    return;
  size_t scalars = blocking->expansions.count;
  blocking->size = FP_SMALLEST_BLOCK;
  for (size_t i = 0; i < region->arrays.count; i++) {
    fp_expansion expansion = {.source = region->arrays.items[i]};
    if (is_candidate(blocking, expansion.source) && choose_box(blocking, &expansion) &&
        is_private(blocking, expansion.source))
      FP_PUSH(&blocking->nest.arena, blocking->expansions, expansion);
  }
  choose_layout(blocking, scalars);
  if (fp_expansion_bytes(blocking) > blocking->whole->buffer_bytes)
    blocking->expansions.count = scalars;
}

/* Lengthen each open dimension by an eighth, for as long as that fits. */
void fp_lengthen_private_arrays(fp_blocking *blocking)
{
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t e = 0; e < blocking->expansions.count; e++) {
      fp_expansion *expansion = &blocking->expansions.items[e];
      for (unsigned r = 0; expansion->open >> r; r++) {
        int64_t step = expansion->open >> r & 1 ? expansion->lengths[r] / 8 + 1 : 0;
        expansion->lengths[r] += step;
        if (fp_expansion_bytes(blocking) > fp_expansion_limit(blocking))
          expansion->lengths[r] -= step;
        else
          grew |= step > 0;
      }
    }
  }
}

/* Return the sizes at which "slots" (taken) all exist, or some fewer that are simpler to test. */
static isl_set *sizes_that_fit(const fp_buffer *buffer, isl_set *slots)
{
  isl_set *used = isl_set_params(isl_set_copy(slots));
  isl_set *room = isl_set_universe(isl_set_get_space(slots));
  for (unsigned r = 0; r < buffer->rank; r++)
    room = isl_set_upper_bound_si(isl_set_lower_bound_si(room, isl_dim_set, r, 0), isl_dim_set, r,
                                  (int)buffer->extents[r] - 1);
  isl_set *outside = isl_set_subtract(slots, room);
  outside = isl_set_coalesce(isl_set_remove_divs(isl_set_params(outside)));
  outside = isl_set_gist(outside, isl_set_from_basic_set(isl_set_simple_hull(used)));
  return isl_set_coalesce(isl_set_complement(outside));
}

void fp_plan_copy_back(const fp_blocking *blocking, const fp_buffer *buffer, fp_plan *plan)
{
  const fp_region *region = blocking->whole->region;
  isl_union_map *last = fp_array_last_writes(region, nest_of(blocking), buffer->like);
  isl_map *places = NULL; /* { Array[e] -> Buffer[slot] } */
  isl_set *slots = NULL;
  bool is_first = true;
  for (size_t i = 0; i < plan->redirections.count; i++) {
    const fp_redirection *each = &plan->redirections.items[i];
    if (each->buffer != buffer || each->reference->kind != FP_WRITE)
      continue;
    isl_map *writes = fp_reference_elements(each->reference);
    isl_set *own = isl_set_apply(isl_map_domain(isl_map_copy(writes)), isl_map_copy(each->access));
    slots = is_first ? own : isl_set_union(slots, own);
    isl_map *final = isl_union_map_extract_map(last, isl_map_get_space(writes));
    final = isl_map_apply_domain(isl_map_copy(each->access), isl_map_intersect(final, writes));
    places = is_first ? final : isl_map_union(places, final);
    is_first = false;
  }
  isl_union_map_free(last);
  if (!slots || !places) {
    isl_set_free(slots);
    isl_map_free(places);
    return;
  }
  isl_set *condition = sizes_that_fit(buffer, slots);
  if (isl_set_is_subset(region->context, condition) == isl_bool_true ||
      !FP_PUSH(&plan->arena, plan->conditions, condition))
    isl_set_free(condition);

  fp_copy copy = {.name = fp_arena_printf(&plan->arena, "Copy%zu", plan->copies.count),
                  .array = buffer->like,
                  .buffer = buffer};
  isl_space *elements = isl_space_domain(isl_map_get_space(places));
  copy.from = isl_map_set_tuple_name(isl_map_identity(isl_space_map_from_set(elements)), isl_dim_in,
                                     copy.name);
  copy.to = isl_map_set_tuple_name(isl_map_coalesce(places), isl_dim_in, copy.name);
  copy.domain = isl_set_coalesce(isl_map_domain(isl_map_copy(copy.to)));
  if (FP_PUSH(&plan->arena, plan->copies, copy))
    return;
  isl_set_free(copy.domain);
  isl_map_free(copy.from);
  isl_map_free(copy.to);
}

isl_schedule *fp_copy_back_order(const fp_copy *copy)
{
  isl_schedule *order =
      isl_schedule_from_domain(isl_union_set_from_set(isl_set_copy(copy->domain)));
  for (unsigned r = copy->array->rank; r-- > 0;) {
    isl_pw_aff *subscript = isl_pw_aff_var_on_domain(
        isl_local_space_from_space(isl_set_get_space(copy->domain)), isl_dim_set, r);
    order = isl_schedule_insert_partial_schedule(
        order, isl_multi_union_pw_aff_from_union_pw_aff(isl_union_pw_aff_from_pw_aff(subscript)));
  }
  return order;
}
