#include "optimize/loops/pack.h"

#include "region/relations.h"

#include <isl/id.h>
#include <isl/space.h>
#include <isl/val.h>
#include <string.h>

/* { S[i] -> Buffer[each loop's position within its tile] } */
static isl_map *buffer_access(const fp_band *band, const fp_variant *variant,
                              const fp_buffer *buffer, const unsigned *loops, isl_set *domain)
{
  if (!domain)
    return NULL;
  isl_ctx *isl = isl_set_get_ctx(domain);
  isl_space *space = isl_space_add_named_tuple_id_ui(
      isl_set_get_space(domain), isl_id_alloc(isl, buffer->name, NULL), buffer->rank);
  isl_multi_aff *element = isl_multi_aff_zero(space);
  for (unsigned r = 0; r < buffer->rank; r++) {
    isl_aff *position = fp_band_position(band, loops[r], isl_set_get_space(domain));
    isl_val *size = isl_val_int_from_si(isl, variant->tiles[loops[r]]);
    element = isl_multi_aff_set_aff(element, r, isl_aff_mod_val(position, size));
  }
  return isl_map_from_multi_aff(element);
}

static bool reads_same(const fp_reference *a, const fp_reference *b)
{
  return a->array == b->array && !a->is_conditional && !a->is_pinned && fp_is_same_access(a, b);
}

static bool is_taken(const fp_region *region, const fp_plan *plan, const char *name)
{
  for (size_t i = 0; i < plan->buffers.count; i++)
    if (strcmp(plan->buffers.items[i]->name, name) == 0)
      return true;
  for (size_t i = 0; i < region->arrays.count; i++)
    if (strcmp(region->arrays.items[i]->name, name) == 0)
      return true;
  for (size_t i = 0; i < region->scalars.count; i++)
    if (strcmp(region->scalars.items[i]->name, name) == 0)
      return true;
  return false;
}

const char *fp_buffer_name(const fp_region *region, const fp_array *array, const char *role,
                           fp_plan *plan)
{
  const char *name = fp_arena_printf(&plan->arena, "%s_%s", array->name, role);
  for (unsigned n = 2; !plan->arena.failed && is_taken(region, plan, name); n++)
    name = fp_arena_printf(&plan->arena, "%s_%s%u", array->name, role, n);
  return name;
}

isl_map *fp_only_element(const fp_statement *statement, const fp_buffer *buffer)
{
  isl_set *instances = isl_set_universe(isl_set_get_space(statement->domain));
  return isl_map_set_tuple_name(isl_map_from_domain(instances), isl_dim_out, buffer->name);
}

int64_t fp_buffer_bytes(const fp_buffer *buffer)
{
  int64_t bytes = buffer->like->element_bytes;
  for (unsigned r = 0; r < buffer->rank; r++)
    bytes *= buffer->extents[r];
  return bytes;
}

/* One copy serves all iterations of "loop", or all in one of its blocks. */
static isl_set *once_for_loop(const fp_band *band, unsigned loop, isl_set *domain)
{
  isl_ctx *isl = band->nest->region->isl;
  int64_t block = band->loops[loop].block;
  isl_aff *start = fp_band_position(band, loop, isl_set_get_space(domain));
  if (block)
    start = isl_aff_floor(isl_aff_scale_down_ui(start, (unsigned)block));
  start =
      isl_aff_scale_val(start, isl_val_int_from_si(isl, block * fp_band_loop(band, loop)->step));
  isl_multi_aff *moved = isl_multi_aff_identity_on_domain_space(isl_set_get_space(domain));
  return isl_set_apply(domain,
                       isl_map_from_multi_aff(isl_multi_aff_set_aff(moved, (int)loop, start)));
}

/* Redirect the references that read what "model" does. Return the instances that hold them. */
static isl_set *redirect(const fp_band *band, const fp_variant *variant, const fp_reference *model,
                         const fp_buffer *buffer, const unsigned *loops, fp_plan *plan)
{
  isl_set *readers = isl_set_reset_tuple_id(isl_set_copy(model->statement->domain));
  for (size_t i = 0; i < band->statements.count; i++) {
    const fp_statement *statement = band->statements.items[i];
    for (size_t r = 0; r < statement->references.count; r++) {
      const fp_reference *reference = statement->references.items[r];
      if (!reads_same(reference, model))
        continue;
      isl_map *access = buffer_access(band, variant, buffer, loops, statement->domain);
      fp_plan_redirect(plan, (fp_redirection){reference, buffer, access, NULL});
      readers = isl_set_union(readers, isl_set_reset_tuple_id(isl_set_copy(statement->domain)));
    }
  }
  return isl_set_coalesce(readers);
}

isl_set *fp_pack_stream(const fp_band *band, const fp_variant *variant, const fp_stream *stream,
                        fp_plan *plan)
{
  const fp_reference *model = stream->shape->reference;
  unsigned loops[FP_MAX_RANK];
  fp_buffer *buffer = FP_NEW(&plan->arena, fp_buffer);
  if (!buffer)
    return NULL;
  *buffer = fp_variant_buffer(band, variant, stream, loops);
  buffer->name = fp_buffer_name(band->nest->region, model->array, "tile", plan);
  FP_PUSH(&plan->arena, plan->buffers, buffer);

  fp_copy copy = {.name = fp_arena_printf(&plan->arena, "Copy%zu", plan->copies.count),
                  .array = model->array,
                  .buffer = buffer};
  /* An exact projection, so that the copy reads nothing that the source does not. */
  isl_set *domain = redirect(band, variant, model, buffer, loops, plan);
  for (unsigned d = band->first; d < band->depth; d++)
    if (!(variant->packed >> d & 1))
      domain = once_for_loop(band, d, domain);
  copy.domain = isl_set_set_tuple_name(isl_set_coalesce(domain), copy.name);
  copy.from = isl_map_set_tuple_name(isl_map_copy(model->access), isl_dim_in, copy.name);
  copy.to = buffer_access(band, variant, buffer, loops, copy.domain);
  if (FP_PUSH(&plan->arena, plan->copies, copy))
    return isl_set_copy(copy.domain);
  isl_set_free(copy.domain);
  isl_map_free(copy.from);
  isl_map_free(copy.to);
  return NULL;
}
