#include "optimize/loops/expand.h"

#include "optimize/loops/flow.h"
#include "optimize/loops/pack.h"

#include <isl/id.h>
#include <isl/space.h>
#include <isl/val.h>
#include <stdlib.h>

bool fp_is_blocked(const fp_blocking *blocking, const fp_statement *statement)
{
  return fp_group_find(blocking->statements, statement) < blocking->statements.count;
}

/* Whether the blocked statements use "scalar", and only within all the blocked loops. One that is
 * private to a deeper loop is in nobody's way. */
static bool is_candidate(const fp_blocking *blocking, const fp_array *scalar)
{
  const fp_reference_list references = blocking->whole->region->scalar_references;
  bool is_used = false;
  for (size_t i = 0; i < references.count; i++) {
    const fp_reference *reference = references.items[i];
    if (reference->array != scalar || !fp_is_blocked(blocking, reference->statement))
      continue;
    unsigned depth = reference->statement->depth;
    if (depth < blocking->first + blocking->count)
      return false;
    is_used |= !scalar->is_private || depth == blocking->first + blocking->count;
  }
  return is_used && (scalar->is_temporary || blocking->whole->back_end->sets_final_values);
}

isl_map *fp_blocked_iteration(const fp_blocking *blocking, const fp_statement *statement)
{
  unsigned kept = blocking->first + blocking->count;
  isl_map *same = isl_set_identity(isl_set_copy(statement->domain));
  return isl_map_reset_tuple_id(
      isl_map_project_out(same, isl_dim_out, kept, statement->depth - kept), isl_dim_out);
}

/* Whether every value that the blocked statements read or write stays within one iteration. */
static bool is_private(const fp_blocking *blocking, const fp_array *scalar)
{
  const fp_region *region = blocking->whole->region;
  isl_union_map *iterations = isl_union_map_empty(fp_region_parameter_space(region));
  isl_union_set *readers = isl_union_set_empty(fp_region_parameter_space(region));
  for (size_t i = 0; i < region->scalar_references.count; i++) {
    const fp_reference *reference = region->scalar_references.items[i];
    if (reference->array != scalar || !fp_is_blocked(blocking, reference->statement))
      continue;
    iterations =
        isl_union_map_add_map(iterations, fp_blocked_iteration(blocking, reference->statement));
    if (fp_needs_value(reference))
      readers = isl_union_set_add_set(readers, isl_set_copy(reference->statement->domain));
  }
  isl_union_map *flow = isl_union_map_intersect_domain(
      fp_scalar_flow(region, scalar), isl_union_map_domain(isl_union_map_copy(iterations)));
  isl_union_map *together = isl_union_map_reverse(isl_union_map_copy(iterations));
  together = isl_union_map_apply_range(iterations, together);
  bool stays = isl_union_map_is_subset(flow, together) == isl_bool_true;
  isl_union_set *served = isl_union_map_range(flow);
  stays = stays && isl_union_set_is_subset(readers, served) == isl_bool_true;
  isl_union_map_free(together);
  isl_union_set_free(served);
  isl_union_set_free(readers);
  return stays;
}

void fp_find_expansions(fp_blocking *blocking)
{
  const fp_region *region = blocking->whole->region;
  for (size_t i = 0; blocking->whole->back_end->expands_scalars && i < region->scalars.count; i++) {
    const fp_array *scalar = region->scalars.items[i];
    if (is_candidate(blocking, scalar) && is_private(blocking, scalar))
      FP_PUSH(&blocking->nest.arena, blocking->expansions, (fp_expansion){.source = scalar});
  }
}

/* An odd number of lines a row spreads a column over the cache's sets. */
fp_buffer fp_expansion_buffer(const fp_blocking *blocking, const fp_expansion *expansion)
{
  const fp_array *source = expansion->source;
  fp_buffer buffer = {.like = source, .rank = blocking->count + source->rank, .is_expansion = true};
  /* With two blocked loops, the element stands between them. */
  unsigned first = blocking->count > 1 || !expansion->is_interleaved;
  buffer.extents[0] = fp_block_trips(blocking, 0);
  if (expansion->is_interleaved || blocking->count > 1)
    buffer.extents[buffer.rank - 1] = fp_block_trips(blocking, blocking->count - 1);
  for (unsigned r = 0; r < source->rank; r++)
    buffer.extents[first + r] = expansion->lengths[r];
  int64_t line = blocking->whole->machine->caches[0].line / source->element_bytes;
  int64_t *row = &buffer.extents[buffer.rank - 1];
  if (blocking->count > 1)
    *row += line;
  else if (source->rank && line > 0 && *row > 2 * line)
    *row = ((*row + line - 1) / line | 1) * line;
  return buffer;
}

int64_t fp_expansion_bytes(const fp_blocking *blocking)
{
  int64_t total = 0;
  for (size_t i = 0; i < blocking->expansions.count; i++) {
    fp_buffer buffer = fp_expansion_buffer(blocking, &blocking->expansions.items[i]);
    total += fp_buffer_bytes(&buffer);
  }
  return total;
}

/* Arrays would take all there is, so they leave a quarter for packing. */
int64_t fp_expansion_limit(const fp_blocking *blocking)
{
  for (size_t i = 0; i < blocking->expansions.count; i++)
    if (blocking->expansions.items[i].source->rank)
      return blocking->whole->buffer_bytes / 4 * 3;
  return blocking->whole->buffer_bytes;
}

void fp_shape_expansions(fp_blocking *blocking)
{
  const fp_region *region = blocking->whole->region;
  for (size_t i = 0; i < blocking->expansions.count; i++) {
    fp_expansion *expansion = &blocking->expansions.items[i];
    fp_buffer buffer = fp_expansion_buffer(blocking, expansion);
    expansion->expanded = FP_NEW(&blocking->nest.arena, fp_array);
    if (!expansion->expanded)
      return;
    *expansion->expanded = *expansion->source;
    expansion->expanded->rank = buffer.rank;
    for (unsigned r = 0; r < buffer.rank; r++)
      expansion->expanded->extents[r] =
          isl_pw_aff_val_on_domain(isl_set_universe(fp_region_parameter_space(region)),
                                   isl_val_int_from_si(region->isl, buffer.extents[r]));
  }
}

static const fp_expansion *expansion_of(const fp_blocking *blocking, const fp_array *source)
{
  for (size_t i = 0; i < blocking->expansions.count; i++)
    if (blocking->expansions.items[i].source == source)
      return &blocking->expansions.items[i];
  return NULL;
}

fp_array *fp_expanded_array(const fp_blocking *blocking, const fp_array *source)
{
  const fp_expansion *expansion = expansion_of(blocking, source);
  return expansion ? expansion->expanded : NULL;
}

/* { S[i] -> [the element's place in the box] } */
static isl_map *place_in_box(const fp_expansion *expansion, const fp_reference *reference)
{
  isl_multi_aff *shift =
      isl_multi_aff_identity_on_domain_space(isl_space_range(isl_map_get_space(reference->access)));
  for (int r = 0; r < (int)expansion->source->rank; r++)
    shift = isl_multi_aff_set_at(
        shift, r, isl_aff_add_constant_si(isl_multi_aff_get_at(shift, r), (int)-expansion->low[r]));
  return isl_map_apply_range(isl_map_copy(reference->access), isl_map_from_multi_aff(shift));
}

/* { S[i] -> [its iteration of blocked loop "which"] } */
static isl_map *trip_of(const fp_blocking *blocking, unsigned which, isl_set *domain,
                        bool is_folded)
{
  isl_ctx *isl = blocking->whole->region->isl;
  isl_aff *position = fp_block_position(blocking, which, isl_set_get_space(domain));
  if (is_folded)
    position = isl_aff_mod_val(position, isl_val_int_from_si(isl, blocking->size));
  unsigned step = (unsigned)llabs(blocking->loops[which]->step);
  return isl_map_from_aff(isl_aff_floor(isl_aff_scale_down_ui(position, step)));
}

isl_map *fp_expanded_access(const fp_blocking *blocking, const fp_reference *reference,
                            const char *name, bool is_folded)
{
  isl_set *domain = reference->statement->domain;
  isl_map *access = trip_of(blocking, 0, domain, is_folded);
  const fp_expansion *expansion = expansion_of(blocking, reference->array);
  if (expansion && reference->array->rank) {
    isl_map *place = place_in_box(expansion, reference);
    access = expansion->is_interleaved && blocking->count == 1
                 ? isl_map_flat_range_product(place, access)
                 : isl_map_flat_range_product(access, place);
  }
  if (blocking->count > 1)
    access = isl_map_flat_range_product(access, trip_of(blocking, 1, domain, is_folded));
  return isl_map_set_tuple_name(access, isl_dim_out, name);
}
