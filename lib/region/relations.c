#include "region/relations.h"

#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/union_set.h>
#include <isl/val.h>

isl_map *fp_reference_elements(const fp_reference *reference)
{
  return isl_map_intersect_domain(isl_map_copy(reference->access),
                                  isl_set_copy(reference->statement->domain));
}

isl_map *fp_statement_trips(const fp_statement *statement)
{
  isl_multi_aff *trips =
      isl_multi_aff_identity_on_domain_space(isl_set_get_space(statement->domain));
  for (const fp_loop *loop = statement->parent; trips && loop; loop = loop->parent) {
    isl_aff *trip = isl_multi_aff_get_at(trips, (int)loop->depth);
    trip = loop->step < 0 ? isl_aff_neg(trip) : trip;
    isl_val *step = isl_val_abs(isl_val_int_from_si(isl_multi_aff_get_ctx(trips), loop->step));
    trips = isl_multi_aff_set_at(trips, (int)loop->depth,
                                 isl_aff_floor(isl_aff_scale_down_val(trip, step)));
  }
  return isl_map_intersect_domain(isl_map_from_multi_aff(trips), isl_set_copy(statement->domain));
}

isl_map *fp_reference_by_trips(const fp_reference *reference)
{
  isl_map *elements = isl_map_apply_domain(isl_map_copy(reference->access),
                                           fp_statement_trips(reference->statement));
  return isl_map_coalesce(isl_map_detect_equalities(elements));
}

/* With no array, every statement counts. */
static bool is_user(const fp_statement *statement, const fp_array *array)
{
  fp_reference_list own = array && !array->rank ? statement->scalars : statement->references;
  for (size_t i = 0; array && i < own.count; i++)
    if (own.items[i]->array == array)
      return true;
  return !array;
}

/* { S[i] -> the loop's iterator, negated if it runs downwards } */
static isl_multi_union_pw_aff *loop_order(const fp_region *region, const fp_loop *loop,
                                          const fp_array *array)
{
  isl_union_pw_aff *order = isl_union_pw_aff_empty(fp_region_parameter_space(region));
  for (size_t i = 0; i < region->statements.count; i++) {
    const fp_statement *statement = region->statements.items[i];
    if (!fp_loop_contains(loop, statement) || !is_user(statement, array))
      continue;
    isl_aff *time = isl_aff_var_on_domain(
        isl_local_space_from_space(isl_set_get_space(statement->domain)), isl_dim_set, loop->depth);
    time = loop->step < 0 ? isl_aff_neg(time) : time;
    order = isl_union_pw_aff_add_pw_aff(order, isl_pw_aff_from_aff(time));
  }
  return isl_multi_union_pw_aff_from_union_pw_aff(order);
}

static bool holds_user(const fp_region *region, const fp_loop *loop, const fp_array *array)
{
  for (size_t i = 0; i < region->statements.count; i++)
    if (fp_loop_contains(loop, region->statements.items[i]) &&
        is_user(region->statements.items[i], array))
      return true;
  return false;
}

static isl_schedule *body_schedule(const fp_region *region, const fp_body *body,
                                   const fp_array *array)
{
  isl_schedule *schedule = NULL;
  bool started = false;
  for (size_t i = 0; i < body->count; i++) {
    fp_node node = body->items[i];
    if (node.loop ? !holds_user(region, node.loop, array) : !is_user(node.statement, array))
      continue;
    isl_schedule *next =
        node.loop
            ? isl_schedule_insert_partial_schedule(body_schedule(region, &node.loop->body, array),
                                                   loop_order(region, node.loop, array))
            : isl_schedule_from_domain(
                  isl_union_set_from_set(isl_set_copy(node.statement->domain)));
    schedule = started ? isl_schedule_sequence(schedule, next) : next;
    started = true;
  }
  return started ? schedule : isl_schedule_empty(fp_region_parameter_space(region));
}

isl_schedule *fp_region_schedule(const fp_region *region)
{
  return body_schedule(region, &region->body, NULL);
}

isl_schedule *fp_users_schedule(const fp_region *region, const fp_array *array)
{
  return body_schedule(region, &region->body, array);
}

bool fp_is_same_access(const fp_reference *a, const fp_reference *b)
{
  isl_map *first = isl_map_reset_tuple_id(isl_map_copy(a->access), isl_dim_in);
  isl_map *second = isl_map_reset_tuple_id(isl_map_copy(b->access), isl_dim_in);
  bool is_same = isl_map_is_equal(first, second) == isl_bool_true;
  isl_map_free(first);
  isl_map_free(second);
  return is_same;
}

isl_map *fp_later_along(isl_map *pairs, const fp_loop *loop)
{
  int depth = (int)loop->depth;
  return loop->step > 0 ? isl_map_order_lt(pairs, isl_dim_in, depth, isl_dim_out, depth)
                        : isl_map_order_gt(pairs, isl_dim_in, depth, isl_dim_out, depth);
}

const fp_reference *fp_first_write(const fp_statement *statement)
{
  for (size_t r = 0; r < statement->references.count; r++)
    if (statement->references.items[r]->kind == FP_WRITE)
      return statement->references.items[r];
  return NULL;
}

const fp_reference *fp_placing_write(const fp_statement *statement)
{
  const fp_reference *write = fp_first_write(statement);
  const fp_body *body = statement->parent ? &statement->parent->body : &(fp_body){0};
  for (size_t i = statement->place; !write && i < body->count; i++)
    write = body->items[i].statement ? fp_first_write(body->items[i].statement) : NULL;
  return write;
}
