/* Each nest is searched by itself, and then offered to its neighbours for fusion. What is chosen
 * becomes a schedule, which is checked. Whatever fails or runs out of budget stays as it is. */
#include "optimize/loops/planner.h"

#include "optimize/loops/block.h"
#include "optimize/loops/defend.h"
#include "optimize/loops/lanes.h"
#include "optimize/loops/request.h"
#include "optimize/loops/restate.h"
#include "optimize/loops/sequence.h"
#include "optimize/loops/wrap.h"
#include "region/difficulty.h"
#include "region/pragma.h"
#include "region/private.h"
#include "region/relations.h"
#include "region/switches.h"
#include "support/budget.h"

#include <isl/union_set.h>
#include <stdlib.h>

enum { GUARD_BUDGET = 500000, NODE_BUDGET = 4000000 };

static int64_t packed_bands(const fp_step *step)
{
  if (step->kind == FP_STEP_BLOCKED && step->blocking->expansions.count)
    return 1;
  int64_t count = step->kind == FP_STEP_BAND && step->variant->packed;
  for (size_t i = 0; i < step->children.count; i++)
    count += packed_bands(&step->children.items[i]);
  return count;
}

static bool is_controlled(const fp_attempt *self)
{
  return self->decision.nest && fp_loop_is_controlled(self->decision.nest);
}

/* Search every nest. If several bands want buffers, search again with a share for each. */
static void search_all(fp_attempt *attempts, size_t count, fp_plan *plan)
{
  int64_t sharers = 0;
  for (fp_attempt *self = attempts; self < attempts + count; self++) {
    if (self->decision.nest && !is_controlled(self))
      fp_attempt_search(self, plan);
    sharers += self->is_promising ? packed_bands(&self->arrangement.root) : 0;
  }
  for (size_t i = 0; sharers > 1 && i < count; i++)
    if (attempts[i].is_promising && packed_bands(&attempts[i].arrangement.root)) {
      attempts[i].nest.buffer_bytes /= sharers;
      fp_attempt_search(&attempts[i], plan);
    }
}

static void carry_out_alone(fp_attempt *self, fp_plan *plan)
{
  fp_step *root = &self->arrangement.root;
  self->versions = fp_add_thin_version(&self->arrangement.baseline, root);
  const char *failure = fp_attempt_carry_out(self, (fp_attempts){self, 1}, root, false, plan);
  if (failure && self->versions.wide && self->versions.wide->thin) {
    self->versions.wide->thin = NULL;
    failure = fp_attempt_carry_out(self, (fp_attempts){self, 1}, root, false, plan);
  }
  if (failure && root->kind == FP_STEP_RESTATED &&
      fp_gains_clearly(&self->arrangement.as_written, &self->arrangement.baseline)) {
    *root = self->arrangement.as_written;
    carry_out_alone(self, plan);
  } else if (failure) {
    fp_attempt_give_up(self, failure, plan);
  }
}

/* Joining halves keeps isl from copying the first schedules once for each later one. */
static isl_schedule *in_turn(const fp_region *region, fp_attempt *attempts, size_t first,
                             size_t end)
{
  if (end > first + 1) {
    size_t middle = first + (end - first) / 2;
    isl_schedule *earlier = in_turn(region, attempts, first, middle);
    return fp_schedule_then(earlier, in_turn(region, attempts, middle, end));
  }
  if (attempts[first].schedule)
    return attempts[first].schedule;
  fp_region part = fp_region_part(region, first, attempts[first].is_absorbed ? first : end);
  return fp_region_schedule(&part);
}

/* Put the nests' schedules together, taking them. */
static void assemble(const fp_region *region, fp_attempt *attempts, fp_plan *plan)
{
  size_t count = region->body.count;
  bool is_changed = false;
  for (size_t i = 0; i < count; i++)
    is_changed |= attempts[i].decision.is_changed;
  if (!is_changed)
    return;
  fp_budget budget = fp_budget_begin(region->isl, NODE_BUDGET * count);
  plan->schedule = in_turn(region, attempts, 0, count);
  for (size_t i = 0; i < plan->conditions.count; i++) {
    isl_set *condition = isl_set_copy(plan->conditions.items[i]);
    plan->guard = i ? isl_set_coalesce(isl_set_intersect(plan->guard, condition)) : condition;
  }
  if (fp_budget_end(budget) && plan->schedule && (plan->guard || !plan->conditions.count))
    return;
  plan->guard = isl_set_free(plan->guard);
  plan->schedule = isl_schedule_free(plan->schedule);
  fp_plan_roll_back(plan, &(fp_plan){0});
  for (size_t i = 0; i < count; i++)
    if (attempts[i].decision.is_changed)
      fp_attempt_give_up(&attempts[i], FP_TOO_COMPLEX, plan);
}

/* Narrow the guard to where any nest gains, unless a pragma asks for the new code. If that fails,
 * the plan is still right. */
static void add_guard(const fp_region *region, const fp_attempt *attempts, fp_plan *plan)
{
  if (!plan->schedule)
    return;
  for (size_t i = 0; i < region->body.count; i++)
    if (attempts[i].decision.is_changed && !attempts[i].guard)
      return;
  fp_budget budget = fp_budget_begin(region->isl, GUARD_BUDGET);
  isl_set *guard = isl_set_empty(fp_region_parameter_space(region));
  for (size_t i = 0; i < region->body.count; i++)
    if (attempts[i].decision.is_changed)
      guard = isl_set_union(guard, isl_set_copy(attempts[i].guard));
  if (plan->guard)
    guard = isl_set_intersect(guard, isl_set_copy(plan->guard));
  guard = isl_set_coalesce(guard);
  bool is_idle = isl_set_is_subset(region->context, guard) != isl_bool_false;
  bool is_kept = fp_budget_end(budget) && !is_idle;
  isl_set_free(is_kept ? plan->guard : guard);
  if (is_kept)
    plan->guard = guard;
}

static fp_attempt begin(fp_planned_nest nest, size_t place)
{
  const fp_loop *loop = nest.region->body.items[place].loop;
  fp_region part = fp_region_part(nest.region, place, place + 1);
  for (size_t i = 0; i < part.statements.count; i++)
    FP_PUSH(&nest.arena, nest.statements, part.statements.items[i]);
  fp_decision decision = {.nest = loop, .first = place, .end = place + 1};
  if (loop)
    decision.position = loop->position;
  return (fp_attempt){.nest = nest, .decision = decision};
}

/* Record the decisions and clear the attempts. Return false if memory ran out. */
static bool finish(fp_attempt *attempts, size_t count, fp_plan *plan)
{
  bool has_failed = false;
  for (fp_attempt *self = attempts; self < attempts + count; self++) {
    fp_free_blockings(&self->nest);
    fp_free_restatements(&self->nest);
    if (self->decision.nest && !self->is_absorbed) {
      has_failed |= !self->decision.text;
      FP_PUSH(&plan->arena, plan->decisions, self->decision);
    }
    has_failed |= self->nest.arena.failed;
    isl_set_free(self->guard);
    fp_arena_clear(&self->nest.arena);
  }
  return !has_failed && !plan->arena.failed;
}

static fp_plan *search_for_plan(const fp_region *region, const fp_machine *machine,
                                const fp_options *options, const fp_back_end *back_end)
{
  const fp_machine defended = fp_defended_machine(machine, options);
  fp_cost_model model = fp_cost_model_of(&defended);
  model.scatters = back_end->scatters;
  size_t count = region->body.count;
  fp_plan *plan = calloc(1, sizeof *plan);
  fp_attempt *attempts = plan ? FP_NEW_ARRAY(&plan->arena, fp_attempt, count + 1) : NULL;
  if (!attempts) {
    fp_plan_free(plan);
    return NULL;
  }
  for (size_t i = 0; i < count; i++)
    attempts[i] = begin((fp_planned_nest){.region = region,
                                          .machine = &defended,
                                          .model = &model,
                                          .back_end = back_end,
                                          .buffer_bytes = back_end->buffer_bytes},
                        i);
  fp_find_private_scalars(region);
  fp_find_switches(region);
  fp_attempts_shape((fp_attempts){attempts, count});
  search_all(attempts, count, plan);
  if (options->fuse != FP_CHOICE_OFF)
    fp_fuse_sequences(attempts, count, options, plan);
  for (fp_attempt *self = attempts; self < attempts + count; self++)
    if (self->is_promising && !self->is_absorbed && !self->decision.is_changed)
      carry_out_alone(self, plan);
  for (size_t i = 0; i < count; i++)
    if (is_controlled(&attempts[i]))
      fp_attempt_obey(&attempts[i], plan);
  assemble(region, attempts, plan);
  add_guard(region, attempts, plan);
  if (plan->schedule && !fp_drop_unsafe_marks(region, plan))
    plan->arena.failed = true;
  if (finish(attempts, count, plan))
    return plan;
  fp_plan_free(plan);
  return NULL;
}

static fp_plan *leave_all_alone(const fp_region *region, fp_overrun overrun)
{
  fp_plan *plan = calloc(1, sizeof *plan);
  for (size_t i = 0; plan && i < region->body.count; i++) {
    const fp_loop *nest = region->body.items[i].loop;
    if (!nest)
      continue;
    fp_decision decision = {.nest = nest, .first = i, .end = i + 1, .position = nest->position};
    decision.text = fp_arena_printf(&plan->arena, "left alone: %s; " FP_STAGE_HINT, overrun.reason);
    decision.refused = fp_first_tile_request(nest);
    if (decision.refused) {
      decision.warning = fp_not_applied(&plan->arena, "tile", overrun.reason);
    } else if (overrun.warning) {
      decision.refused = nest;
      decision.warning = overrun.warning;
    }
    FP_PUSH(&plan->arena, plan->decisions, decision);
  }
  if (!plan || !plan->arena.failed)
    return plan;
  fp_plan_free(plan);
  return NULL;
}

fp_plan *fp_plan_region(const fp_region *region, const fp_machine *machine,
                        const fp_options *options, const fp_back_end *back_end)
{
  fp_stage stage = fp_region_stage(region, options);
  fp_plan *plan = search_for_plan(region, machine, options, back_end);
  fp_overrun overrun = fp_stage_end(stage);
  if (!overrun.reason)
    return plan;
  fp_plan_free(plan);
  return leave_all_alone(region, overrun);
}
