/* Index-set splitting. An edge, a wrap-around or one element that the whole loop reads makes a few
 * iterations special, and keeps all the others from vectors. A cut is a value of the iterator, as a
 * function of the outer ones. Pieces run in order wherever the cuts fall, so any cuts are legal. */
#include "optimize/loops/restate.h"
#include "support/budget.h"

#include <isl/constraint.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/val.h>
#include <stdlib.h>

enum { SPLIT_BUDGET = 4000000, MOST_CUTS = 4, MOST_STATEMENTS = 64 };
/* A loop is split only if it has this share of the instances, and this many trips. */
static const double LEAST_SHARE = 0.05, LEAST_TRIPS = 16;

typedef struct {
  isl_aff *beyond; /* { [i] -> how far the loop is past the cut } */
  double at;       /* that, where the iterator is 0, in the middle of the outer loops */
} cut;

typedef struct {
  const fp_planned_nest *nest;
  const fp_shape *shape; /* of the loop's heaviest statement */
  cut cuts[MOST_CUTS];
  unsigned count;
  bool is_full;
} cut_list;

static double value_in_middle(const cut_list *self, isl_aff *function)
{
  fp_arena arena = {0};
  const fp_shape *shape = self->shape;
  fp_affine form = fp_affine_compile(function, &arena);
  double value = fp_affine_offset(&form, self->nest->sizes, shape->domain.parameter_count);
  for (const fp_loop *loop = shape->statement->parent->parent; form.slopes && loop;
       loop = loop->parent)
    value +=
        form.slopes[loop->depth] * (shape->loops[loop->depth].first +
                                    (shape->loops[loop->depth].trips / 2 * (double)loop->step));
  fp_arena_clear(&arena);
  return value;
}

static void add_cut(cut_list *self, isl_aff *take)
{
  bool is_known = false;
  for (unsigned i = 0; i < self->count; i++)
    is_known |= isl_aff_plain_is_equal(self->cuts[i].beyond, take) == isl_bool_true;
  self->is_full |= !is_known && self->count == MOST_CUTS;
  if (is_known || self->is_full)
    isl_aff_free(take);
  else
    self->cuts[self->count++] = (cut){take, value_in_middle(self, take)};
}

static isl_stat cut_at_constraint(isl_constraint *constraint, void *user)
{
  cut_list *self = user;
  const fp_loop *loop = self->shape->statement->parent;
  isl_aff *form = isl_constraint_get_aff(constraint);
  bool is_equality = isl_constraint_is_equality(constraint) == isl_bool_true;
  isl_constraint_free(constraint);
  isl_val *slope = isl_aff_get_coefficient_val(form, isl_dim_in, (int)loop->depth);
  bool is_unit =
      isl_val_is_one(slope) == isl_bool_true || isl_val_is_negone(slope) == isl_bool_true;
  bool ends = (isl_val_is_neg(slope) == isl_bool_true) == (loop->step > 0);
  isl_val_free(slope);
  form = ends ? isl_aff_neg(form) : form;
  if (is_unit && (is_equality || !ends))
    add_cut(self, isl_aff_copy(form));
  if (is_unit && (is_equality || ends))
    add_cut(self, isl_aff_add_constant_si(isl_aff_copy(form), -1));
  isl_aff_free(form);
  return isl_stat_ok;
}

/* Cut where "take" begins and ends within "all". */
static void cut_around(cut_list *self, isl_set *take, isl_set *all)
{
  take = isl_set_align_params(isl_set_reset_tuple_id(take), isl_set_get_space(all));
  isl_basic_set_list *pieces = isl_set_get_basic_set_list(take);
  for (int i = 0; i < isl_basic_set_list_size(pieces); i++) {
    isl_basic_set *piece = isl_basic_set_remove_divs(isl_basic_set_list_get_at(pieces, i));
    piece = isl_basic_set_gist(piece, isl_set_simple_hull(isl_set_copy(all)));
    isl_basic_set_foreach_constraint(piece, cut_at_constraint, self);
    isl_basic_set_free(piece);
  }
  isl_basic_set_list_free(pieces);
  isl_set_free(take);
}

static void cut_at_cases(cut_list *self, const fp_reference *reference, isl_set *all)
{
  isl_basic_map_list *cases = isl_map_get_basic_map_list(reference->access);
  for (int i = 0; i < isl_basic_map_list_size(cases); i++)
    cut_around(self,
               isl_set_from_basic_set(isl_basic_map_domain(isl_basic_map_list_get_at(cases, i))),
               all);
  isl_basic_map_list_free(cases);
}

/* Cut where the loop writes the one element that "read" gets throughout. */
static void cut_at_hub(cut_list *self, const fp_loop_body *body, const fp_reference *read,
                       isl_set *all)
{
  for (size_t i = 0; i < body->streams.count; i++) {
    const fp_access_shape *write = body->streams.items[i].shape;
    if (!body->streams.items[i].is_written || write->reference->array != read->array ||
        !(write->loops >> (body->depth - 1) & 1))
      continue;
    isl_map *written = isl_map_reset_tuple_id(isl_map_copy(write->reference->access), isl_dim_in);
    isl_map *wanted = isl_map_reset_tuple_id(isl_map_copy(read->access), isl_dim_in);
    isl_set *meeting = isl_map_domain(isl_map_intersect(written, wanted));
    if (isl_set_is_disjoint(meeting, all) == isl_bool_false)
      cut_around(self, isl_set_copy(meeting), all);
    isl_set_free(meeting);
  }
}

static int compare_cuts(const void *a, const void *b)
{
  return (((const cut *)a)->at < ((const cut *)b)->at) -
         (((const cut *)a)->at > ((const cut *)b)->at);
}

static void clear_cuts(cut_list *self)
{
  while (self->count)
    isl_aff_free(self->cuts[--self->count].beyond);
}

static cut_list find_cuts(fp_planned_nest *nest, fp_group group)
{
  const fp_loop_body *body = fp_nest_body(nest, group, true);
  cut_list self = {nest, body ? body->main : NULL, .count = 0};
  if (!body || body->main->loops[body->depth - 1].trips < LEAST_TRIPS ||
      body->main->instances < LEAST_SHARE * fp_heaviest(nest, nest->statements)->instances)
    return self;
  isl_set *all = isl_set_reset_tuple_id(isl_set_copy(group.items[0]->domain));
  for (size_t i = 1; i < group.count; i++)
    all = isl_set_union(all, isl_set_reset_tuple_id(isl_set_copy(group.items[i]->domain)));
  all = isl_set_coalesce(all);
  for (size_t i = 0; i < group.count; i++) {
    if (body->shapes[i]->instances < body->main->instances)
      cut_around(&self, isl_set_copy(group.items[i]->domain), all);
    for (size_t r = 0; r < group.items[i]->references.count; r++) {
      const fp_access_shape *access = &body->shapes[i]->accesses[r];
      if (access->nonlinear_loops >> (body->depth - 1) & 1)
        cut_at_cases(&self, access->reference, all);
      else if (!(access->loops >> (body->depth - 1) & 1))
        cut_at_hub(&self, body, access->reference, all);
    }
  }
  isl_set_free(all);
  if (self.is_full)
    clear_cuts(&self);
  qsort(self.cuts, self.count, sizeof *self.cuts, compare_cuts);
  return self;
}

static bool is_innermost(const fp_loop *loop)
{
  for (size_t i = 0; i < loop->body.count; i++)
    if (loop->body.items[i].loop)
      return false;
  return true;
}

typedef struct {
  fp_planned_nest *nest;
  fp_restatement *result; /* NULL while only looking for cuts */
  const fp_loop *split;
  unsigned pieces; /* at most: some are empty */
} splitter;

/* { S[i] -> [i] } in "where" (kept), or everywhere if that is NULL. */
static isl_map *instances_in(const fp_statement *statement, isl_set *where)
{
  isl_map *same = isl_set_identity(isl_set_copy(statement->domain));
  same = isl_map_reset_tuple_id(same, isl_dim_out);
  return where ? isl_map_intersect_range(same, isl_set_copy(where)) : same;
}

/* Add the loop's iterations in "take", if there are any. */
static bool add_stretch(const splitter *self, fp_loop *parent, fp_group group, isl_set *take)
{
  const fp_loop *like = group.items[0]->parent;
  fp_loop *loop = NULL;
  bool done = take;
  for (size_t i = 0; done && i < group.count; i++) {
    isl_map *instances = instances_in(group.items[i], take);
    if (!loop && isl_map_is_empty(instances) == isl_bool_false)
      loop = fp_restate_loop(self->result, parent, like, like->name, like->step);
    done = fp_restate_piece(self->result, loop, group.items[i], instances);
  }
  isl_set_free(take);
  return done;
}

static bool add_innermost(splitter *self, fp_loop *parent, fp_group group)
{
  cut_list found = find_cuts(self->nest, group);
  if (found.count && !self->split)
    self->split = group.items[0]->parent;
  self->pieces += (found.count + 1) * (unsigned)group.count;
  isl_set *rest = isl_set_universe(
      isl_space_reset_tuple_id(isl_set_get_space(group.items[0]->domain), isl_dim_set));
  bool done = true;
  for (unsigned i = 0; self->result && done && i < found.count; i++) {
    isl_set *beyond =
        isl_pw_aff_nonneg_set(isl_pw_aff_from_aff(isl_aff_copy(found.cuts[i].beyond)));
    done = add_stretch(self, parent, group,
                       isl_set_subtract(isl_set_copy(rest), isl_set_copy(beyond)));
    rest = isl_set_intersect(rest, beyond);
  }
  done = done && (!self->result || add_stretch(self, parent, group, isl_set_copy(rest)));
  isl_set_free(rest);
  clear_cuts(&found);
  return done;
}

static bool add_node(splitter *self, fp_loop *parent, fp_group group, unsigned depth)
{
  if (group.items[0]->depth == depth)
    return !self->result || fp_restate_piece(self->result, parent, group.items[0],
                                             instances_in(group.items[0], NULL));
  const fp_loop *like = fp_statement_loop(group.items[0], depth);
  if (is_innermost(like))
    return add_innermost(self, parent, group);
  fp_loop *loop =
      self->result ? fp_restate_loop(self->result, parent, like, like->name, like->step) : NULL;
  bool done = loop || !self->result;
  for (fp_group part = {0}; done && fp_next_node(group, depth + 1, &part);)
    done = add_node(self, loop, part, depth + 1);
  return done;
}

fp_restatement *fp_split_loops(fp_planned_nest *nest)
{
  fp_budget budget = fp_budget_begin(nest->region->isl, SPLIT_BUDGET);
  splitter self = {.nest = nest};
  if (add_node(&self, NULL, nest->statements, 0) && self.split &&
      self.pieces <= 2 * MOST_STATEMENTS)
    self.result = fp_restatement_new(nest);
  bool done = self.result && add_node(&self, NULL, nest->statements, 0) &&
              self.result->region->statements.count <= MOST_STATEMENTS &&
              fp_restatement_finish(self.result);
  if (!fp_budget_end(budget) || !done)
    return NULL;
  self.result->text =
      fp_arena_printf(&nest->arena, "split %s around its special iterations", self.split->name);
  return self.result;
}
