#include "optimize/loops/restate.h"

#include "optimize/loops/block.h"
#include "optimize/loops/wrap.h"
#include "region/private.h"

#include <isl/id.h>
#include <isl/schedule_node.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>

static bool copy_array(fp_region *region, fp_array *source)
{
  fp_array *own = fp_region_add_array(region, source->name, source->element_bytes, source->rank);
  if (!own)
    return false;
  *own = *source;
  own->origin = source;
  for (unsigned r = 0; r < own->rank; r++)
    own->extents[r] = isl_pw_aff_copy(own->extents[r]);
  return true;
}

fp_restatement *fp_restatement_new(fp_planned_nest *whole)
{
  const fp_region *source = whole->region;
  fp_restatement *self = FP_NEW(&whole->arena, fp_restatement);
  if (!self || !FP_PUSH(&whole->arena, whole->restatements, self))
    return NULL;
  fp_region *region = fp_region_new(source->isl, source->function, source->file, source->position);
  *self = (fp_restatement){.whole = whole,
                           .region = region,
                           .instances = isl_union_map_empty(fp_region_parameter_space(source))};
  bool done = region;
  for (size_t i = 0; done && i < source->parameters.count; i++)
    done = FP_PUSH(&region->arena, region->parameters, source->parameters.items[i]);
  for (size_t i = 0; done && i < source->arrays.count; i++)
    done = copy_array(region, source->arrays.items[i]);
  for (size_t i = 0; done && i < source->scalars.count; i++)
    done = copy_array(region, source->scalars.items[i]);
  if (done)
    region->context = isl_set_intersect(region->context, isl_set_copy(source->context));
  return done ? self : NULL;
}

void fp_free_restatements(fp_planned_nest *whole)
{
  for (size_t i = 0; i < whole->restatements.count; i++) {
    fp_restatement *self = whole->restatements.items[i];
    fp_free_blockings(&self->nest);
    whole->arena.failed |= self->nest.arena.failed;
    fp_arena_clear(&self->nest.arena);
    isl_union_map_free(self->instances);
    fp_region_free(self->region);
  }
  whole->restatements.count = 0;
}

fp_loop *fp_restate_loop(fp_restatement *self, fp_loop *parent, const fp_loop *like,
                         const char *name, int64_t step)
{
  fp_loop *loop = fp_region_add_loop(self->region, parent, name, step);
  if (loop) {
    loop->position = like->position;
    loop->threading = like->threading;
  }
  return loop;
}

/* A piece often lies in one case of a subscript, or where a reference does not happen. */
static bool add_references(fp_region *region, fp_statement *piece, fp_reference_list list,
                           isl_map *to_source)
{
  for (size_t i = 0; i < list.count; i++) {
    fp_reference *source = list.items[i];
    isl_map *access = isl_map_apply_range(isl_map_copy(to_source), isl_map_copy(source->access));
    if (isl_map_is_empty(access) == isl_bool_true) {
      isl_map_free(access);
      continue;
    }
    isl_pw_multi_aff *element = isl_pw_multi_aff_from_map(isl_map_coalesce(access));
    element = isl_pw_multi_aff_gist(element, isl_map_domain(isl_map_copy(to_source)));
    fp_reference *own =
        fp_region_copy_reference(region, piece, source, isl_map_from_pw_multi_aff(element));
    if (!own)
      return false;
    own->origin = source;
  }
  return true;
}

bool fp_restate_piece(fp_restatement *self, fp_loop *parent, const fp_statement *source,
                      isl_map *instances)
{
  if (isl_map_is_empty(instances) != isl_bool_false) {
    isl_map_free(instances);
    return instances != NULL;
  }
  isl_set *domain = isl_set_coalesce(isl_map_range(isl_map_copy(instances)));
  fp_statement *own =
      fp_region_copy_statement(self->region, parent, source, isl_set_remove_redundancies(domain));
  if (!own) {
    isl_map_free(instances);
    return false;
  }
  own->origin = (void *)source;
  isl_map *to_source = isl_map_reverse(isl_map_copy(instances));
  bool done = add_references(self->region, own, source->references, to_source) &&
              add_references(self->region, own, source->scalars, to_source);
  isl_map_free(to_source);
  self->instances = isl_union_map_add_map(
      self->instances,
      isl_map_set_tuple_id(instances, isl_dim_out, isl_set_get_tuple_id(own->domain)));
  return done;
}

bool fp_restatement_finish(fp_restatement *self)
{
  const fp_planned_nest *whole = self->whole;
  fp_region *region = self->region;
  if (!fp_region_finish(region) || !self->instances || !region->statements.count)
    return false;
  fp_find_private_scalars(region);
  /* A reference goes to a buffer in all its instances or none. */
  if (region->statements.count == whole->statements.count)
    self->back_end = *whole->back_end;
  fp_planned_nest *nest = &self->nest;
  *nest = (fp_planned_nest){.region = region,
                            .machine = whole->machine,
                            .model = whole->model,
                            .back_end = &self->back_end,
                            .buffer_bytes = self->back_end.buffer_bytes ? whole->buffer_bytes : 0,
                            .sizes = whole->sizes};
  for (size_t i = 0; i < region->statements.count; i++)
    FP_PUSH(&nest->arena, nest->statements, region->statements.items[i]);
  nest->shapes = fp_compile_shapes(nest->region, nest->statements, &nest->arena);
  for (size_t i = 0; nest->shapes && i < nest->statements.count; i++)
    fp_shape_classify(&nest->shapes[i], region, nest->sizes);
  nest->dependences = fp_find_dependences(nest->statements, &nest->arena);
  return nest->shapes && !nest->arena.failed;
}

static isl_map *in_source_terms(const fp_restatement *self, const fp_reference *reference,
                                isl_map *take)
{
  const fp_statement *source = reference->statement->origin;
  isl_space *space = isl_space_map_from_domain_and_range(
      isl_set_get_space(source->domain), isl_set_get_space(reference->statement->domain));
  isl_map *instances = isl_union_map_extract_map(self->instances, space);
  return isl_map_apply_range(isl_map_gist_domain(instances, isl_set_copy(source->domain)), take);
}

/* { Source[i] -> Piece[j] } */
static isl_pw_multi_aff *renumbering(isl_union_map *instances, isl_space *piece)
{
  isl_map *own = isl_map_from_union_map(
      isl_union_map_intersect_range_space(isl_union_map_copy(instances), piece));
  return isl_pw_multi_aff_from_map(own);
}

/* { Source[i] -> time } */
static isl_union_pw_aff *source_order(isl_union_map *instances, isl_schedule_node *band)
{
  isl_multi_union_pw_aff *members = isl_schedule_node_band_get_partial_schedule(band);
  isl_union_pw_aff *times = isl_multi_union_pw_aff_get_at(members, 0);
  isl_pw_aff_list *list = isl_union_pw_aff_get_pw_aff_list(times);
  isl_union_pw_aff *order = isl_union_pw_aff_empty(isl_union_pw_aff_get_space(times));
  for (int i = 0; i < isl_pw_aff_list_size(list); i++) {
    isl_pw_aff *own = isl_pw_aff_list_get_at(list, i);
    own = isl_pw_aff_pullback_pw_multi_aff(
        own, renumbering(instances, isl_pw_aff_get_domain_space(own)));
    order = isl_union_pw_aff_union_add(order, isl_union_pw_aff_from_pw_aff(own));
  }
  isl_pw_aff_list_free(list);
  isl_union_pw_aff_free(times);
  isl_multi_union_pw_aff_free(members);
  return isl_union_pw_aff_coalesce(order);
}

/* isl's own pullback fails where two pieces come from one statement. Takes "node". */
static isl_schedule *source_schedule(isl_union_map *instances, isl_schedule_node *node,
                                     const char *mark)
{
  enum isl_schedule_node_type type = isl_schedule_node_get_type(node);
  isl_id *id = type == isl_schedule_node_mark ? isl_schedule_node_mark_get_id(node) : NULL;
  isl_schedule *body = NULL;
  if (type == isl_schedule_node_leaf)
    body = isl_schedule_from_domain(isl_union_map_domain(isl_union_map_intersect_range(
        isl_union_map_copy(instances), isl_schedule_node_get_domain(node))));
  for (int i = 0; i < isl_schedule_node_n_children(node); i++) {
    isl_schedule *child = source_schedule(instances, isl_schedule_node_get_child(node, i),
                                          id ? isl_id_get_name(id) : NULL);
    body = i ? fp_schedule_then(body, child) : child;
  }
  if (type == isl_schedule_node_band)
    body = fp_wrap_loop(body, source_order(instances, node),
                        isl_schedule_node_band_member_get_ast_loop_type(node, 0), mark);
  isl_id_free(id);
  isl_schedule_node_free(node);
  return body;
}

isl_schedule *fp_restatement_undo(const fp_restatement *self, isl_schedule *schedule, fp_plan *plan,
                                  const fp_plan *before)
{
  isl_union_map *instances = isl_union_map_copy(self->instances);
  for (size_t i = before->buffers.count; i < plan->buffers.count; i++)
    plan->buffers.items[i]->like = plan->buffers.items[i]->like->origin;
  for (size_t i = before->copies.count; i < plan->copies.count; i++) {
    fp_copy *copy = &plan->copies.items[i];
    copy->array = copy->array->origin;
    instances = isl_union_map_add_map(instances, isl_set_identity(isl_set_copy(copy->domain)));
  }
  for (size_t i = before->redirections.count; i < plan->redirections.count; i++) {
    fp_redirection *own = &plan->redirections.items[i];
    own->access = in_source_terms(self, own->reference, own->access);
    own->reference = own->reference->origin;
  }
  for (size_t i = before->final_values.count; i < plan->final_values.count; i++)
    plan->final_values.items[i].scalar = plan->final_values.items[i].scalar->origin;
  isl_schedule *result = source_schedule(instances, isl_schedule_get_root(schedule), NULL);
  isl_union_map_free(instances);
  isl_schedule_free(schedule);
  return result;
}
