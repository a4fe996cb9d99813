/* A factorisation, a solve or a recurrence over intervals updates each element many times, from
 * elements that are finished. Its loops may come in any order, but the element that an instance
 * writes and the number of its update place it in all of them alike. A statement that runs once for
 * an element goes just before its first update, or just after its last. */
#include "optimize/loops/distance.h"
#include "optimize/loops/restate.h"
#include "optimize/loops/separate.h"
#include "optimize/loops/verify.h"
#include "region/relations.h"
#include "region/subscripts.h"
#include "support/budget.h"

#include <isl/space.h>
#include <isl/union_set.h>
#include <stdlib.h>

enum { ORDER_BUDGET = 2000000, MOST_STATEMENTS = 12 };

typedef struct {
  const fp_reference *write; /* its own, or else one in its body */
  isl_multi_aff *element;    /* { S[i] -> [e] } */
  const fp_loop *updates;    /* the loop that does not move the element, or NULL */
  bool comes_first;          /* without one */
} member;

typedef struct {
  fp_planned_nest *nest;
  unsigned update_axis;
  member members[MOST_STATEMENTS];
  const member *main;
  unsigned rank;
  unsigned subscripts[FP_MAX_RANK]; /* from the slowest to the fastest */
  unsigned falling;                 /* a bit for each subscript that goes downwards */
  fp_placed_pieces pieces;
} orderer;

/* Whether the body updates elements of an array from others that a whole loop shares. */
static bool is_recurrence(const fp_loop_body *body)
{
  for (const fp_stream *write = body->streams.items;
       write < body->streams.items + body->streams.count; write++)
    for (size_t i = 0; write->is_written && write->is_read && i < body->streams.count; i++) {
      const fp_access_shape *read = body->streams.items[i].shape;
      if (read->reference->array == write->shape->reference->array &&
          read->loops & ~write->shape->loops)
        return true;
    }
  return false;
}

static bool read_member(member *self, const fp_shape *shape, unsigned rank)
{
  const fp_statement *statement = shape->statement;
  self->write = fp_placing_write(statement);
  if (!self->write || self->write->array->rank != rank)
    return false;
  self->element = isl_multi_aff_reset_tuple_id(
      isl_multi_aff_set_tuple_id(fp_affine_function(self->write->access), isl_dim_in,
                                 isl_set_get_tuple_id(statement->domain)),
      isl_dim_out);
  for (const fp_loop *loop = statement->parent; self->element && loop; loop = loop->parent) {
    if (shape->loops[loop->depth].trips < 2 ||
        isl_multi_aff_involves_dims(self->element, isl_dim_in, loop->depth, 1) != isl_bool_false)
      continue;
    if (self->updates)
      return false;
    self->updates = loop;
  }
  return self->element && isl_multi_aff_involves_locals(self->element) == isl_bool_false &&
         isl_set_involves_locals(statement->domain) == isl_bool_false;
}

static const fp_statement *statement_of(const orderer *self, const member *own)
{
  return self->nest->statements.items[own - self->members];
}

/* { [e] -> [f] }: the elements of dependent instances. */
static isl_map *dependent_elements(const orderer *self, const member *source, const member *sink)
{
  isl_map *pairs =
      fp_dependent_instances(statement_of(self, source), statement_of(self, sink), 0, NULL);
  pairs = isl_map_apply_domain(pairs, isl_map_from_multi_aff(isl_multi_aff_copy(source->element)));
  return isl_map_apply_range(pairs, isl_map_from_multi_aff(isl_multi_aff_copy(sink->element)));
}

static bool may_exist(isl_set *take)
{
  bool is_empty = isl_set_is_empty(take) == isl_bool_true;
  isl_set_free(take);
  return !is_empty;
}

/* Take the subscripts in an order, and each one way, such that none of "steps" (taken) goes back.
 */
static bool find_directions(orderer *self, isl_set *steps)
{
  unsigned taken = 0, count = 0;
  for (unsigned r = 0; r < self->rank; r++) {
    bool falls = may_exist(isl_set_upper_bound_si(isl_set_copy(steps), isl_dim_set, r, -1));
    if (taken >> r & 1 ||
        (falls && may_exist(isl_set_lower_bound_si(isl_set_copy(steps), isl_dim_set, r, 1))))
      continue;
    self->subscripts[count++] = r;
    self->falling |= (unsigned)falls << r;
    taken |= 1U << r;
    steps = isl_set_fix_si(steps, isl_dim_set, r, 0);
    r = -1U;
  }
  isl_set_free(steps);
  return count == self->rank;
}

static bool follow_dependences(orderer *self)
{
  member *end = self->members + self->nest->statements.count;
  isl_set *steps = isl_set_empty(isl_space_set_alloc(self->nest->region->isl, 0, self->rank));
  for (member *source = self->members; source < end; source++)
    for (const member *sink = self->members; sink < end; sink++) {
      isl_set *own = fp_steps_between(dependent_elements(self, source, sink));
      bool may_wait =
          source->write->reduction && source->write->reduction == sink->write->reduction;
      isl_set *none = isl_set_from_point(isl_point_zero(isl_set_get_space(own)));
      source->comes_first |=
          sink->updates && !may_wait && isl_set_is_subset(none, own) == isl_bool_true;
      isl_set_free(none);
      steps = isl_set_union(steps, own);
    }
  return find_directions(self, isl_set_coalesce(steps));
}

/* { [e] -> [the number of an update] } */
static isl_map *all_updates(const orderer *self)
{
  isl_map *all = NULL;
  for (const member *own = self->members; own < self->members + self->nest->statements.count;
       own++) {
    if (!own->updates)
      continue;
    const fp_statement *statement = statement_of(self, own);
    isl_map *numbers = isl_map_from_aff(fp_progress(statement, own->updates->depth));
    numbers =
        isl_map_apply_domain(isl_map_intersect_domain(numbers, isl_set_copy(statement->domain)),
                             isl_map_from_multi_aff(isl_multi_aff_copy(own->element)));
    all = all ? isl_map_union(all, numbers) : numbers;
  }
  return isl_map_coalesce(all);
}

/* Return the one loop that a subscript of the main write follows, or NULL. */
static const fp_loop *loop_of_subscript(const orderer *self, unsigned subscript)
{
  isl_aff *value = isl_multi_aff_get_at(self->main->element, (int)subscript);
  const fp_loop *found = NULL;
  unsigned count = 0;
  for (const fp_loop *loop = statement_of(self, self->main)->parent; loop; loop = loop->parent)
    if (isl_aff_involves_dims(value, isl_dim_in, loop->depth, 1) == isl_bool_true && !count++)
      found = loop;
  isl_aff_free(value);
  return count == 1 ? found : NULL;
}

/* Return the subscript that an axis other than that of the updates follows. */
static unsigned subscript_along(const orderer *self, unsigned axis)
{
  return self->subscripts[axis - (axis > self->update_axis)];
}

/* Return whether the axes differ from the source's loops. */
static bool name_axes(const orderer *self, fp_new_axis *axes)
{
  const fp_loop *updates = self->main->updates;
  bool is_new = false;
  for (unsigned a = 0; a <= self->rank; a++) {
    axes[a] = (fp_new_axis){updates, updates->name, updates->step < 0};
    if (a != self->update_axis) {
      unsigned r = subscript_along(self, a);
      bool falls = self->falling >> r & 1;
      const fp_loop *loop = loop_of_subscript(self, r);
      const char *role = r + 1 == self->rank ? "column" : "row";
      axes[a] = (fp_new_axis){loop ? loop : updates, loop ? loop->name : role, falls};
    }
    is_new |= axes[a].like->depth != a;
  }
  return is_new;
}

/* { S[i] -> the number of its update }. Any function will do, as the result is checked. */
static isl_aff *update_number(const orderer *self, const member *own, isl_map *updates)
{
  const fp_statement *statement = statement_of(self, own);
  if (own->updates)
    return fp_progress(statement, own->updates->depth);
  isl_set *elements = isl_set_apply(isl_set_copy(statement->domain),
                                    isl_map_from_multi_aff(isl_multi_aff_copy(own->element)));
  isl_map *of_own = isl_map_intersect_domain(isl_map_copy(updates), elements);
  /* Elements on an edge may get none, and then follow the rule of the others. */
  if (isl_map_is_empty(of_own) == isl_bool_true) {
    isl_map_free(of_own);
    of_own = isl_map_copy(updates);
  }
  isl_pw_multi_aff *bounds =
      (own->comes_first ? isl_map_lexmin_pw_multi_aff : isl_map_lexmax_pw_multi_aff)(of_own);
  isl_pw_aff *cases = isl_pw_aff_coalesce(isl_pw_multi_aff_get_at(bounds, 0));
  isl_aff *bound = isl_aff_add_constant_si(fp_last_piece(cases), own->comes_first ? -1 : 1);
  isl_pw_aff_free(cases);
  isl_pw_multi_aff_free(bounds);
  return isl_aff_pullback_multi_aff(bound, isl_multi_aff_copy(own->element));
}

static bool place(orderer *self, const member *own, isl_map *updates)
{
  const fp_statement *statement = statement_of(self, own);
  isl_map *places = isl_map_from_domain(isl_set_copy(statement->domain));
  for (unsigned a = 0; a <= self->rank; a++) {
    bool is_update = a == self->update_axis;
    isl_aff *value = is_update ? update_number(self, own, updates)
                               : isl_multi_aff_get_at(own->element, (int)subscript_along(self, a));
    if (!is_update && self->falling >> subscript_along(self, a) & 1)
      value = isl_aff_neg(value);
    places = isl_map_flat_range_product(places, isl_map_from_aff(value));
  }
  if (isl_map_is_injective(places) == isl_bool_true &&
      FP_PUSH(&self->nest->arena, self->pieces, (fp_placed_piece){statement, places}))
    return true;
  isl_map_free(places);
  return false;
}

static bool place_all(orderer *self)
{
  isl_map *updates = all_updates(self);
  bool done = true;
  for (size_t i = 0; done && i < self->nest->statements.count; i++)
    done = place(self, &self->members[i], updates);
  isl_map_free(updates);
  return done;
}

static bool is_legal(const fp_restatement *self)
{
  const fp_planned_nest *whole = self->whole;
  unsigned place = fp_statement_place(whole->statements.items[0], 0);
  fp_region part = fp_region_part(whole->region, place, place + 1);
  fp_plan plan = {0};
  isl_schedule *order = fp_restatement_undo(self, fp_region_schedule(self->region), &plan, &plan);
  bool holds = fp_prove_schedule(whole->region, &part, &plan, order);
  isl_schedule_free(order);
  return holds;
}

static fp_restatement *restate(orderer *self)
{
  fp_planned_nest *nest = self->nest;
  for (size_t i = 0; i < nest->statements.count; i++)
    if (!read_member(&self->members[i], &nest->shapes[i], self->rank))
      return NULL;
  fp_new_axis axes[FP_MAX_RANK + 1];
  if (!self->main->updates || !follow_dependences(self) || !name_axes(self, axes) ||
      !place_all(self))
    return NULL;
  fp_restatement *result = fp_restatement_new(nest);
  if (!result || !fp_separate_pieces(result, self->pieces, axes) ||
      !fp_restatement_finish(result) || !is_legal(result))
    return NULL;
  result->text =
      fp_arena_printf(&nest->arena, "ordered the updates of %s by", self->main->write->array->name);
  for (unsigned a = 0; a <= self->rank; a++)
    result->text = fp_arena_printf(&nest->arena, "%s%s %s%s", result->text, a ? "," : "",
                                   axes[a].name, axes[a].is_downward ? " downwards" : "");
  return result;
}

fp_restatement *fp_order_by_element(fp_planned_nest *nest, bool updates_outermost)
{
  fp_group all = nest->statements, inner = {0};
  const fp_statement *main = fp_heaviest(nest, all)->statement;
  for (size_t i = 0; i < all.count; i++)
    if (all.items[i]->parent == main->parent)
      FP_PUSH(&nest->arena, inner, all.items[i]);
  const fp_loop_body *body = nest->arena.failed ? NULL : fp_nest_body(nest, inner, true);
  const fp_reference *write = fp_placing_write(main);
  if (all.count > MOST_STATEMENTS || !body || !write || !is_recurrence(body) ||
      main->depth != write->array->rank + 1)
    return NULL;
  unsigned rank = write->array->rank;
  orderer self = {nest, updates_outermost ? 0 : rank - (rank > 1), .rank = rank};
  self.main = &self.members[fp_group_find(all, main)];
  fp_budget budget = fp_budget_begin(nest->region->isl, ORDER_BUDGET);
  fp_restatement *result = restate(&self);
  for (size_t i = 0; i < all.count; i++)
    isl_multi_aff_free(self.members[i].element);
  for (size_t i = 0; i < self.pieces.count; i++)
    isl_map_free(self.pieces.items[i].places);
  return fp_budget_end(budget) ? result : NULL;
}
