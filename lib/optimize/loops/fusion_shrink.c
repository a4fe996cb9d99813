/* Once its writer and its readers take turns, a temporary array needs only the rows between them.
 * Those go round in the first rows that the loops write, as other threads may be using the rest.
 * One that never leaves an iteration becomes a scalar. */
#include "optimize/loops/distance.h"
#include "optimize/loops/fusion.h"
#include "optimize/loops/pack.h"
#include "region/relations.h"

#include <isl/id.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/val.h>
#include <stdlib.h>

/* The references of a fusion to one array, in source order. */
typedef struct {
  FP_LIST(const fp_reference *) all;
  const fp_sweep *first, *last;
} usage;

static usage usage_of(const fp_fusion *self, const fp_array *array)
{
  usage found = {0};
  for (const fp_sweep *sweep = self->sweeps; sweep < self->sweeps + self->count; sweep++)
    for (size_t i = 0; i < sweep->statements.count; i++) {
      fp_reference_list references = sweep->statements.items[i]->references;
      for (size_t r = 0; r < references.count; r++)
        if (references.items[r]->array == array &&
            FP_PUSH(self->arena, found.all, references.items[r])) {
          found.first = found.first ? found.first : sweep;
          found.last = sweep;
        }
    }
  return found;
}

static bool passes_values_on(usage uses)
{
  for (size_t i = 1; i < uses.all.count && uses.all.items[0]->kind == FP_WRITE; i++)
    if (uses.all.items[i]->kind == FP_READ && uses.first != uses.last)
      return true;
  return false;
}

/* Whether the rest of the region has references of this kind to the array. */
static bool has_other_uses(const fp_fusion *self, const fp_array *array, usage uses, int kind)
{
  fp_reference_list all = self->region->references;
  size_t count = 0;
  for (size_t i = 0; i < all.count; i++)
    count += all.items[i]->array == array && (int)all.items[i]->kind == kind;
  for (size_t i = 0; i < uses.all.count; i++)
    count -= (int)uses.all.items[i]->kind == kind;
  return count > 0;
}

/* { S[i] -> [its progress in the outer "depth" loops] } */
static isl_map *progress(const fp_statement *statement, unsigned depth)
{
  isl_map *all = isl_map_from_domain(isl_set_universe(isl_set_get_space(statement->domain)));
  for (unsigned d = 0; d < depth; d++)
    all = isl_map_flat_range_product(all, isl_map_from_aff(fp_progress(statement, d)));
  return all;
}

/* Whether a statement before each read writes its element, in the same run of the fusion. */
static bool is_set_before_use(const fp_fusion *self, usage uses)
{
  isl_set *written = NULL;
  bool is_set = true;
  for (int kind = FP_WRITE; kind >= FP_READ; kind--)
    for (size_t i = 0; is_set && i < uses.all.count; i++) {
      const fp_reference *reference = uses.all.items[i];
      if ((int)reference->kind != kind)
        continue;
      isl_set *own = isl_map_range(isl_map_flat_range_product(
          progress(reference->statement, self->depth), fp_reference_elements(reference)));
      if (kind == FP_WRITE) {
        written = i ? isl_set_union(written, own) : own;
        is_set = !reference->is_conditional;
        continue;
      }
      is_set = isl_set_is_subset(own, written) == isl_bool_true;
      isl_set_free(own);
    }
  isl_set_free(written);
  return is_set;
}

static bool stays_in_an_iteration(usage uses)
{
  for (const fp_sweep *sweep = uses.last; sweep > uses.first; sweep--)
    if (!sweep->is_merged)
      return false;
  isl_map *first = isl_map_reset_tuple_id(isl_map_copy(uses.all.items[0]->access), isl_dim_in);
  bool stays = true;
  for (size_t i = 1; stays && i < uses.all.count; i++) {
    isl_map *own = isl_map_reset_tuple_id(isl_map_copy(uses.all.items[i]->access), isl_dim_in);
    stays = isl_map_is_equal(first, own) == isl_bool_true;
    isl_map_free(own);
  }
  isl_map_free(first);
  return stays;
}

static bool has_parts(const fp_fusion *self, const fp_shared_array *shared)
{
  for (size_t i = 0; i < self->arrays.count; i++)
    if (self->arrays.items[i].array == shared->array && &self->arrays.items[i] != shared)
      return true;
  return false;
}

static isl_set *written_elements(usage uses)
{
  isl_set *all = NULL;
  for (size_t i = 0; i < uses.all.count; i++)
    if (uses.all.items[i]->kind == FP_WRITE) {
      isl_set *own = isl_map_range(fp_reference_elements(uses.all.items[i]));
      all = i ? isl_set_union(all, own) : own;
    }
  return isl_set_coalesce(all);
}

typedef struct {
  isl_set *written;
  int dimension;
  int64_t rows;
  isl_map *slots;
} ring_search;

static isl_stat try_first_row(isl_set *sizes, isl_aff *first, void *user)
{
  ring_search *search = user;
  isl_set_free(sizes);
  isl_multi_aff *slot = isl_multi_aff_identity_on_domain_space(isl_set_get_space(search->written));
  isl_aff *row = isl_aff_sub(isl_multi_aff_get_at(slot, search->dimension), isl_aff_copy(first));
  row = isl_aff_mod_val(row, isl_val_int_from_si(isl_set_get_ctx(search->written), search->rows));
  isl_map *slots = isl_map_from_multi_aff(
      isl_multi_aff_set_at(slot, search->dimension, isl_aff_add(row, first)));
  isl_set *used = isl_set_apply(isl_set_copy(search->written), isl_map_copy(slots));
  if (!search->slots && isl_set_is_subset(used, search->written) == isl_bool_true)
    search->slots = isl_map_copy(slots);
  isl_set_free(used);
  isl_map_free(slots);
  return isl_stat_ok;
}

/* Return { Array[e] -> Array[its slot] }, or NULL if some slot is not written in the source. */
static isl_map *ring_of(usage uses, const fp_array_alignment *walk, int64_t rows)
{
  ring_search search = {written_elements(uses), (int)walk->dimension, rows, NULL};
  isl_pw_aff *first =
      isl_pw_aff_insert_domain(isl_set_dim_min(isl_set_copy(search.written), search.dimension),
                               isl_set_get_space(search.written));
  isl_pw_aff_foreach_piece(first, try_first_row, &search);
  isl_pw_aff_free(first);
  isl_set_free(search.written);
  return search.slots;
}

/* Return NULL, or why the array keeps its size. */
static const char *shrink(const fp_fusion *self, fp_shared_array *shared, usage uses)
{
  const fp_array_alignment *walk = fp_alignment_of(self->walks[0], shared->array);
  if (!shared->array->is_non_escaping || has_other_uses(self, shared->array, uses, FP_READ))
    return "other code may read the values";
  if (!is_set_before_use(self, uses))
    return "the loops may read what they have not written";
  if (has_other_uses(self, shared->array, uses, FP_WRITE))
    return "a loop beside them writes to it too";
  shared->is_scalar = stays_in_an_iteration(uses);
  if (shared->is_scalar)
    return NULL;
  if (!walk || shared->has_stray || has_parts(self, shared))
    return "not all uses follow the fused loop";
  if (walk->dimension + 1 == shared->array->rank && self->options->shrink != FP_CHOICE_FORCE)
    return "wrapping round within a row would cost vectorisation";
  int64_t places = shared->most_lag - shared->least_lag + self->strip;
  int64_t rows = (places - 1) / llabs(walk->factor) + 1;
  isl_map *ring = ring_of(uses, walk, rows);
  shared->rows = ring ? rows : 0;
  isl_map_free(ring);
  return shared->rows ? NULL : "its first rows have gaps, which another thread could be using";
}

void fp_fusion_shrink(fp_fusion *fusion)
{
  if (fusion->options->shrink == FP_CHOICE_OFF || !fusion->back_end->shrinks_arrays)
    return;
  for (size_t i = 0; i < fusion->arrays.count; i++) {
    fp_shared_array *shared = &fusion->arrays.items[i];
    usage uses = usage_of(fusion, shared->array);
    if (passes_values_on(uses))
      shared->why_whole = shrink(fusion, shared, uses);
  }
}

static fp_redirection into_scalar(const fp_reference *reference, const fp_buffer *buffer)
{
  const fp_statement *statement = reference->statement;
  return (fp_redirection){reference, buffer, fp_only_element(statement, buffer),
                          progress(statement, statement->depth)};
}

static fp_redirection into_rows(const fp_fusion *self, const fp_reference *reference,
                                const fp_buffer *buffer, const fp_array_alignment *walk,
                                isl_map *ring)
{
  isl_aff *row = isl_aff_var_on_domain(
      isl_local_space_from_space(isl_space_range(isl_map_get_space(reference->access))),
      isl_dim_set, walk->dimension);
  isl_aff *turn = walk->factor < 0 ? isl_aff_neg(row) : row;
  isl_map *epoch = isl_map_apply_range(isl_map_copy(reference->access), isl_map_from_aff(turn));
  return (fp_redirection){
      reference, buffer, isl_map_apply_range(isl_map_copy(reference->access), isl_map_copy(ring)),
      isl_map_flat_range_product(progress(reference->statement, self->depth), epoch)};
}

void fp_fusion_redirect(const fp_fusion *fusion, fp_plan *plan)
{
  for (size_t i = 0; i < fusion->arrays.count; i++) {
    const fp_shared_array *shared = &fusion->arrays.items[i];
    const fp_array *array = shared->array;
    fp_buffer *buffer = shared->is_scalar || shared->rows ? FP_NEW(&plan->arena, fp_buffer) : NULL;
    if (!buffer)
      continue;
    *buffer = (fp_buffer){.name = array->name, .like = array, .is_in_place = !shared->is_scalar};
    if (shared->is_scalar) {
      buffer->name = fp_buffer_name(fusion->region, array, "value", plan);
      FP_PUSH(&plan->arena, plan->buffers, buffer);
    }
    usage uses = usage_of(fusion, array);
    const fp_array_alignment *walk = fp_alignment_of(fusion->walks[0], array);
    isl_map *ring = shared->is_scalar ? NULL : ring_of(uses, walk, shared->rows);
    for (size_t r = 0; r < uses.all.count; r++)
      fp_plan_redirect(plan, shared->is_scalar
                                 ? into_scalar(uses.all.items[r], buffer)
                                 : into_rows(fusion, uses.all.items[r], buffer, walk, ring));
    isl_map_free(ring);
  }
}
