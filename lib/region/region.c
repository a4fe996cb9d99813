#include "region/region.h"

#include <isl/id.h>
#include <isl/space.h>
#include <stdlib.h>
#include <string.h>

fp_region *fp_region_new(isl_ctx *isl, const char *function, const char *file, fp_position position)
{
  fp_region *region = calloc(1, sizeof *region);
  if (!region)
    return NULL;
  region->isl = isl;
  region->function = fp_arena_printf(&region->arena, "%s", function);
  region->file = fp_arena_printf(&region->arena, "%s", file);
  region->position = position;
  region->context = isl_set_universe(isl_space_params_alloc(isl, 0));
  return region;
}

static void free_references(const fp_reference_list *references)
{
  for (size_t i = 0; i < references->count; i++)
    isl_map_free(references->items[i]->access);
}

void fp_region_free(fp_region *region)
{
  if (!region)
    return;
  isl_set_free(region->context);
  for (size_t i = 0; i < region->origin_sets.count; i++)
    isl_set_free(region->origin_sets.items[i]);
  for (size_t i = 0; i < region->arrays.count; i++)
    for (unsigned d = 0; d < region->arrays.items[i]->rank; d++)
      isl_pw_aff_free(region->arrays.items[i]->extents[d]);
  for (size_t i = 0; i < region->loops.count; i++) {
    isl_pw_aff_free(region->loops.items[i]->symbolic_step);
    isl_pw_aff_free(region->loops.items[i]->start);
    isl_set_free(region->loops.items[i]->range);
    isl_set_free(region->loops.items[i]->exits);
  }
  for (size_t i = 0; i < region->statements.count; i++)
    isl_set_free(region->statements.items[i]->domain);
  free_references(&region->references);
  free_references(&region->scalar_references);
  fp_arena_clear(&region->arena);
  free(region);
}

fp_parameter *fp_region_find_parameter(const fp_region *region, const char *name)
{
  for (size_t i = 0; i < region->parameters.count; i++)
    if (strcmp(region->parameters.items[i].name, name) == 0)
      return &region->parameters.items[i];
  return NULL;
}

fp_parameter *fp_region_add_parameter(fp_region *region, const char *name)
{
  fp_parameter *known = fp_region_find_parameter(region, name);
  if (known)
    return known;
  fp_parameter parameter = {.name = fp_arena_printf(&region->arena, "%s", name)};
  if (!FP_PUSH(&region->arena, region->parameters, parameter))
    return NULL;
  return &region->parameters.items[region->parameters.count - 1];
}

fp_array *fp_region_add_array(fp_region *region, const char *name, unsigned element_bytes,
                              unsigned rank)
{
  fp_array *array = rank <= FP_MAX_RANK ? FP_NEW(&region->arena, fp_array) : NULL;
  if (!array)
    return NULL;
  array->index = rank ? region->arrays.count : region->scalars.count;
  array->variable = array->name = fp_arena_printf(&region->arena, "%s", name);
  array->element_bytes = element_bytes;
  array->rank = rank;
  bool added = rank ? FP_PUSH(&region->arena, region->arrays, array)
                    : FP_PUSH(&region->arena, region->scalars, array);
  return added ? array : NULL;
}

fp_loop *fp_region_add_loop(fp_region *region, fp_loop *parent, const char *name, int64_t step)
{
  unsigned depth = parent ? parent->depth + 1 : 0;
  fp_body *body = parent ? &parent->body : &region->body;
  fp_loop *loop = depth < FP_MAX_DEPTH ? FP_NEW(&region->arena, fp_loop) : NULL;
  if (!loop)
    return NULL;
  *loop = (fp_loop){.index = region->loops.count,
                    .name = fp_arena_printf(&region->arena, "%s", name),
                    .parent = parent,
                    .depth = depth,
                    .place = body->count,
                    .step = step};
  bool added = FP_PUSH(&region->arena, region->loops, loop) &&
               FP_PUSH(&region->arena, *body, (fp_node){.loop = loop});
  return added ? loop : NULL;
}

fp_statement *fp_region_add_statement(fp_region *region, fp_loop *parent, isl_set *domain)
{
  fp_body *body = parent ? &parent->body : &region->body;
  fp_statement *statement = FP_NEW(&region->arena, fp_statement);
  if (!statement || !FP_PUSH(&region->arena, region->statements, statement)) {
    isl_set_free(domain);
    return NULL;
  }
  statement->index = region->statements.count - 1;
  statement->parent = parent;
  statement->depth = parent ? parent->depth + 1 : 0;
  statement->place = body->count;
  for (const fp_loop *loop = parent; loop; loop = loop->parent)
    domain = isl_set_set_dim_name(domain, isl_dim_set, loop->depth, loop->name);
  statement->domain =
      isl_set_set_tuple_name(domain, fp_arena_printf(&region->arena, "S%u", statement->index));
  return FP_PUSH(&region->arena, *body, (fp_node){.statement = statement}) ? statement : NULL;
}

fp_reference *fp_region_add_reference(fp_region *region, fp_statement *statement, fp_array *array,
                                      fp_access_kind kind, const char *text, isl_map *access)
{
  fp_reference_list *all = array->rank ? &region->references : &region->scalar_references;
  fp_reference_list *own = array->rank ? &statement->references : &statement->scalars;
  fp_reference *reference = FP_NEW(&region->arena, fp_reference);
  if (!reference || !FP_PUSH(&region->arena, *all, reference)) {
    isl_map_free(access);
    return NULL;
  }
  access = isl_map_set_tuple_id(access, isl_dim_in, isl_set_get_tuple_id(statement->domain));
  *reference = (fp_reference){.index = all->count - 1,
                              .text = fp_arena_printf(&region->arena, "%s", text),
                              .position = statement->position,
                              .statement = statement,
                              .array = array,
                              .kind = kind,
                              .access = isl_map_set_tuple_name(access, isl_dim_out, array->name)};
  return FP_PUSH(&region->arena, *own, reference) ? reference : NULL;
}

fp_statement *fp_region_copy_statement(fp_region *region, fp_loop *parent, const fp_statement *like,
                                       isl_set *domain)
{
  fp_statement *copy = fp_region_add_statement(region, parent, domain);
  if (!copy)
    return NULL;
  copy->position = like->position;
  copy->flops = like->flops;
  copy->divisions = like->divisions;
  copy->instructions = like->instructions;
  copy->origin = like->origin;
  return copy;
}

fp_reference *fp_region_copy_reference(fp_region *region, fp_statement *statement,
                                       const fp_reference *like, isl_map *access)
{
  fp_array *array =
      (like->array->rank ? region->arrays.items : region->scalars.items)[like->array->index];
  fp_reference *copy =
      fp_region_add_reference(region, statement, array, like->kind, like->text, access);
  if (!copy)
    return NULL;
  const fp_reference own = *copy;
  *copy = *like;
  copy->index = own.index;
  copy->text = own.text;
  copy->statement = statement;
  copy->array = array;
  copy->access = own.access;
  return copy;
}

isl_space *fp_region_parameter_space(const fp_region *region)
{
  isl_space *space = isl_space_params_alloc(region->isl, 0);
  for (size_t i = 0; i < region->parameters.count; i++)
    space = isl_space_add_param_id(
        space, isl_id_alloc(region->isl, region->parameters.items[i].name, NULL));
  return space;
}

static bool align_set(isl_set **set, isl_space *space)
{
  *set = isl_set_align_params(*set, isl_space_copy(space));
  return *set != NULL;
}

static bool align_function(isl_pw_aff **function, isl_space *space)
{
  *function = isl_pw_aff_align_params(*function, isl_space_copy(space));
  return *function != NULL;
}

static bool align_references(const fp_reference_list *references, isl_space *space)
{
  bool done = true;
  for (size_t i = 0; i < references->count; i++) {
    fp_reference *reference = references->items[i];
    reference->access = isl_map_align_params(reference->access, isl_space_copy(space));
    done &= reference->access != NULL;
  }
  return done;
}

bool fp_region_finish(fp_region *region)
{
  isl_space *space = fp_region_parameter_space(region);
  bool done = align_set(&region->context, space);
  for (size_t i = 0; i < region->arrays.count; i++) {
    fp_array *array = region->arrays.items[i];
    for (unsigned d = array->extents[0] ? 0 : 1; d < array->rank; d++)
      done &= align_function(&array->extents[d], space);
  }
  for (size_t i = 0; i < region->loops.count; i++) {
    fp_loop *loop = region->loops.items[i];
    if (loop->symbolic_step)
      done &= align_function(&loop->symbolic_step, space) && align_function(&loop->start, space);
    if (loop->range)
      done &= align_set(&loop->range, space);
    if (loop->exits)
      done &= align_set(&loop->exits, space);
  }
  for (size_t i = 0; i < region->statements.count; i++)
    done &= align_set(&region->statements.items[i]->domain, space);
  done &= align_references(&region->references, space);
  done &= align_references(&region->scalar_references, space);
  isl_space_free(space);
  return done && !region->arena.failed;
}

size_t fp_region_nest_count(const fp_region *region)
{
  size_t count = 0;
  for (size_t i = 0; i < region->body.count; i++)
    count += region->body.items[i].loop != NULL;
  return count;
}

bool fp_region_has_symbolic_step(const fp_region *region)
{
  for (size_t i = 0; i < region->loops.count; i++)
    if (region->loops.items[i]->symbolic_step)
      return true;
  return false;
}

fp_loop *fp_statement_loop(const fp_statement *statement, unsigned depth)
{
  fp_loop *loop = statement->parent;
  while (loop && loop->depth > depth)
    loop = loop->parent;
  return loop;
}

static fp_reference_list references_in(const fp_region *part, fp_reference_list all)
{
  while (all.count && !fp_part_contains(part, all.items[all.count - 1]->statement))
    all.count--;
  for (; all.count && !fp_part_contains(part, all.items[0]->statement); all.count--)
    all.items++;
  return all;
}

fp_region fp_region_part(const fp_region *region, size_t first, size_t end)
{
  fp_region part = *region;
  part.body = (fp_body){region->body.items + first, end - first, 0};
  while (part.statements.count &&
         fp_statement_place(part.statements.items[part.statements.count - 1], 0) >= end)
    part.statements.count--;
  for (; part.statements.count && fp_statement_place(part.statements.items[0], 0) < first;
       part.statements.count--)
    part.statements.items++;
  part.references = references_in(&part, region->references);
  part.scalar_references = references_in(&part, region->scalar_references);
  return part;
}

bool fp_part_contains(const fp_region *part, const fp_statement *statement)
{
  return part->statements.count &&
         statement->index - part->statements.items[0]->index < part->statements.count;
}

bool fp_loop_contains(const fp_loop *loop, const fp_statement *statement)
{
  return !loop || fp_statement_loop(statement, loop->depth) == loop;
}

fp_loop *fp_common_loop(const fp_statement *a, const fp_statement *b)
{
  fp_loop *loop = a->parent;
  while (!fp_loop_contains(loop, b))
    loop = loop->parent;
  return loop;
}

unsigned fp_statement_place(const fp_statement *statement, unsigned depth)
{
  return depth < statement->depth ? fp_statement_loop(statement, depth)->place : statement->place;
}
