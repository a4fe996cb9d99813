/* From a plan's schedule to isl's tree of loops, with an fp_instance at each leaf. */
#include "c/emit/printer.h"

#include <isl/id.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <stdlib.h>
#include <string.h>

size_t fp_reference_count(const fp_statement *statement)
{
  return statement->references.count + statement->scalars.count;
}

const fp_reference *fp_reference_at(const fp_statement *statement, size_t index)
{
  size_t arrays = statement->references.count;
  return index < arrays ? statement->references.items[index]
                        : statement->scalars.items[index - arrays];
}

isl_ast_expr *fp_element_of(fp_instance *instance, isl_map *keep)
{
  for (int i = 0; i < isl_ast_expr_list_size(instance->elements); i++) {
    isl_map *known = isl_map_list_get_at(instance->accesses, i);
    bool is_same = isl_map_plain_is_equal(known, keep) == isl_bool_true;
    isl_map_free(known);
    if (is_same)
      return isl_ast_expr_list_get_at(instance->elements, i);
  }
  if (!instance->iterators)
    instance->iterators = isl_pw_multi_aff_from_map(
        isl_map_reverse(isl_map_from_union_map(isl_ast_build_get_schedule(instance->build))));
  isl_ast_expr *element = isl_ast_build_access_from_pw_multi_aff(
      instance->build,
      isl_pw_multi_aff_pullback_pw_multi_aff(isl_pw_multi_aff_from_map(isl_map_copy(keep)),
                                             isl_pw_multi_aff_copy(instance->iterators)));
  instance->accesses = isl_map_list_add(instance->accesses, isl_map_copy(keep));
  instance->elements = isl_ast_expr_list_add(instance->elements, isl_ast_expr_copy(element));
  return element;
}

static void identify(const fp_printer *p, fp_instance *instance)
{
  isl_ast_expr *callee = isl_ast_expr_op_get_arg(instance->call, 0);
  isl_id *id = isl_ast_expr_id_get_id(callee);
  const char *name = id ? isl_id_get_name(id) : "";
  for (size_t i = 0; i < p->plan->copies.count; i++)
    if (strcmp(p->plan->copies.items[i].name, name) == 0)
      instance->copy = &p->plan->copies.items[i];
  if (!instance->copy && name[0] == 'S')
    instance->statement = p->region->statements.items[strtoul(name + 1, NULL, 10)];
  isl_id_free(id);
  isl_ast_expr_free(callee);
}

static isl_ast_node *at_leaf(isl_ast_node *node, isl_ast_build *build, void *user)
{
  fp_printer *p = user;
  fp_instance *instance = FP_NEW(&p->arena, fp_instance);
  if (!instance || !FP_PUSH(&p->arena, p->instances, instance))
    return isl_ast_node_free(node);
  instance->call = isl_ast_node_user_get_expr(node);
  identify(p, instance);
  instance->build = isl_ast_build_copy(build);
  instance->accesses = isl_map_list_alloc(p->region->isl, 0);
  instance->elements = isl_ast_expr_list_alloc(p->region->isl, 0);
  if (instance->statement)
    instance->loaded =
        FP_NEW_ARRAY(&p->arena, const char *, fp_reference_count(instance->statement) + 1);
  if (p->arena.failed || (!instance->copy && !instance->statement))
    return isl_ast_node_free(node);
  return isl_ast_node_set_annotation(node, isl_id_alloc(p->region->isl, NULL, instance));
}

/* A copy runs only where the reference that it serves does. */
static isl_schedule *without_idle_copies(const fp_plan *plan)
{
  isl_schedule *schedule = isl_schedule_copy(plan->schedule);
  for (size_t i = 0; i < plan->copies.count; i++) {
    const fp_copy *copy = &plan->copies.items[i];
    isl_set *idle =
        isl_set_subtract(isl_set_copy(copy->domain), isl_map_domain(isl_map_copy(copy->from)));
    if (isl_set_is_empty(idle) != isl_bool_true)
      schedule = isl_schedule_intersect_domain(
          schedule, isl_union_set_subtract(isl_schedule_get_domain(schedule),
                                           isl_union_set_from_set(isl_set_copy(idle))));
    isl_set_free(idle);
  }
  return schedule;
}

isl_ast_node *fp_build_tree(fp_printer *p)
{
  isl_ctx *isl = p->region->isl;
  isl_id_list *counters = isl_id_list_alloc(isl, FP_MAX_NEW_LOOPS);
  for (int level = 0; level < FP_MAX_NEW_LOOPS; level++)
    counters = isl_id_list_add(counters, isl_id_alloc(isl, FP_TEXT(p, "#%d", level), NULL));
  isl_ast_build *build = isl_ast_build_set_iterators(isl_ast_build_copy(p->outside), counters);
  build = isl_ast_build_set_at_each_domain(build, at_leaf, p);
  isl_ast_node *tree = isl_ast_build_node_from_schedule(build, without_idle_copies(p->plan));
  isl_ast_build_free(build);
  return tree;
}

void fp_free_instances(fp_printer *p)
{
  for (size_t i = 0; i < p->instances.count; i++) {
    fp_instance *instance = p->instances.items[i];
    isl_ast_expr_free(instance->call);
    isl_ast_build_free(instance->build);
    isl_pw_multi_aff_free(instance->iterators);
    isl_map_list_free(instance->accesses);
    isl_ast_expr_list_free(instance->elements);
  }
}

fp_instance *fp_instance_at(isl_ast_node *leaf)
{
  isl_id *annotation = isl_ast_node_get_annotation(leaf);
  fp_instance *instance = isl_id_get_user(annotation);
  isl_id_free(annotation);
  return instance;
}

typedef struct {
  fp_printer *printer;
  fp_instance_list found;
  bool is_flat;
} collector;

static isl_bool collect(isl_ast_node *node, void *user)
{
  collector *c = user;
  enum isl_ast_node_type type = isl_ast_node_get_type(node);
  if (type == isl_ast_node_user)
    FP_PUSH(&c->printer->arena, c->found, fp_instance_at(node));
  c->is_flat &= type != isl_ast_node_for && type != isl_ast_node_if;
  return isl_bool_true;
}

fp_instance_list fp_instances_in(fp_printer *p, isl_ast_node *node, bool *is_flat)
{
  collector c = {.printer = p, .is_flat = true};
  isl_ast_node_foreach_descendant_top_down(node, collect, &c);
  if (is_flat)
    *is_flat = c.is_flat;
  return c.found;
}

bool fp_may_write(fp_instance_list instances, const fp_array *array)
{
  for (size_t i = 0; i < instances.count; i++) {
    const fp_statement *statement = instances.items[i]->statement;
    if (!statement)
      return true;
    for (size_t r = 0; r < fp_reference_count(statement); r++)
      if (fp_reference_at(statement, r)->array == array &&
          fp_reference_at(statement, r)->kind == FP_WRITE)
        return true;
  }
  return false;
}
