#include "optimize/loops/attempt.h"

#include "optimize/loops/defend.h"
#include "optimize/loops/explain.h"
#include "optimize/loops/fusion.h"
#include "optimize/loops/guard.h"
#include "optimize/loops/pack.h"
#include "optimize/loops/privatise.h"
#include "optimize/loops/request.h"
#include "optimize/loops/schedule.h"
#include "optimize/loops/sizes.h"
#include "optimize/loops/verify.h"
#include "optimize/loops/wrap.h"
#include "region/pragma.h"
#include "region/switches.h"
#include "support/budget.h"

#include <stdlib.h>
#include <string.h>

enum {
  ANALYSIS_BUDGET = 2000000,
  TILE_BUDGET = 500000,
  GUARD_BUDGET = 500000,
  SCHEDULE_BUDGET = 4000000
};
enum { STATEMENT_LIMIT = 64 };

static bool has_clauses(const fp_text *text, const char *clauses)
{
  for (const char *at = text->data; at && (at = strstr(at, clauses)); at++)
    if (at - text->data < 2 || at[-2] == ';')
      return true;
  return false;
}

static void explain(const fp_planned_nest *nest, const fp_step *step, fp_text *text)
{
  fp_budget budget = fp_budget_begin(nest->region->isl, TILE_BUDGET);
  fp_text own = {0};
  fp_explain_step(&own, step);
  fp_budget_end(budget);
  /* The pieces of a split loop often fare alike. */
  if (step->kind == FP_STEP_BAND && own.data && has_clauses(text, own.data))
    free(fp_text_finish(&own));
  else
    fp_text_adopt(text, fp_text_finish(&own));
  for (size_t i = 0; i < step->children.count; i++)
    explain(nest, &step->children.items[i], text);
}

static int64_t buffer_bytes(const fp_plan *plan)
{
  int64_t total = 0;
  for (size_t i = 0; i < plan->buffers.count; i++)
    total += plan->buffers.items[i]->rank ? fp_buffer_bytes(plan->buffers.items[i]) : 0;
  return total;
}

static const char *find_shapes(fp_planned_nest *nest, fp_size_role **roles)
{
  const fp_region *region = nest->region;
  if (fp_region_has_symbolic_step(region))
    return "a loop's step is not a constant";
  if (nest->statements.count > STATEMENT_LIMIT)
    return fp_arena_printf(&nest->arena, "it has more than %d statements", STATEMENT_LIMIT);
  if (!nest->machine->cache_count)
    return "the machine has no cache";
  fp_budget budget = fp_budget_begin(region->isl, ANALYSIS_BUDGET);
  nest->shapes = fp_compile_shapes(nest->region, nest->statements, &nest->arena);
  *roles = nest->shapes && nest->statements.count ? fp_find_size_roles(nest) : NULL;
  return fp_budget_end(budget) && *roles ? NULL : FP_TOO_COMPLEX;
}

/* A compiler copies a nest for the sizes at which its innermost loop is empty. */
static const char *runs_only_when_idle(fp_planned_nest *nest)
{
  for (size_t i = 0; i < nest->region->parameters.count; i++) {
    const fp_parameter *size = &nest->region->parameters.items[i];
    if (size->origin == FP_VALUE_UNKNOWN && !size->is_switch && nest->sizes[i] <= 0 &&
        fp_is_only_tested(nest->statements.items, nest->statements.count, i))
      return fp_arena_printf(&nest->arena, "it runs only if %s is not positive", size->name);
  }
  return NULL;
}

void fp_attempts_shape(fp_attempts all)
{
  double lengths[FP_MAX_PARAMETERS] = {0};
  fp_size_role **roles = FP_NEW_ARRAY(&all.items->nest.arena, fp_size_role *, all.count);
  for (size_t i = 0; i < all.count; i++) {
    fp_attempt *self = &all.items[i];
    self->obstacle = roles ? find_shapes(&self->nest, &roles[i]) : FP_TOO_COMPLEX;
    if (!self->obstacle)
      fp_propose_lengths(&self->nest, roles[i], lengths);
  }
  for (size_t i = 0; roles && i < all.count; i++)
    if (!all.items[i].obstacle) {
      fp_settle_sizes(&all.items[i].nest, roles[i], lengths);
      all.items[i].obstacle = runs_only_when_idle(&all.items[i].nest);
    }
}

const char *fp_attempt_measure(fp_attempt *self)
{
  fp_planned_nest *nest = &self->nest;
  if (self->is_measured || self->obstacle)
    return self->obstacle;
  self->is_measured = true;
  fp_budget budget = fp_budget_begin(nest->region->isl, ANALYSIS_BUDGET);
  nest->dependences = fp_find_dependences(nest->statements, &nest->arena);
  self->obstacle = fp_budget_end(budget) && !nest->arena.failed ? NULL : FP_TOO_COMPLEX;
  return self->obstacle;
}

static const char *analyse(fp_attempt *self)
{
  bool is_nested = false;
  for (size_t i = 0; i < self->nest.statements.count; i++)
    is_nested |= self->nest.statements.items[i]->depth > 1;
  if (!is_nested && !fp_first_tile_request(self->decision.nest))
    return "a single loop has no other order";
  return fp_attempt_measure(self);
}

void fp_attempt_give_up(fp_attempt *self, const char *reason, fp_plan *plan)
{
  if (!self->decision.refused)
    self->decision.refused = fp_first_tile_request(self->decision.nest);
  if (self->decision.refused)
    self->decision.warning = fp_not_applied(&plan->arena, "tile", reason);
  self->decision.is_changed = false;
  self->decision.text = fp_arena_printf(&plan->arena, "left alone: %s", reason);
}

void fp_attempt_search(fp_attempt *self, fp_plan *plan)
{
  const char *refusal = analyse(self);
  if (refusal) {
    fp_attempt_give_up(self, refusal, plan);
    return;
  }
  self->arrangement = fp_arrange(&self->nest);
  self->is_promising = !self->nest.arena.failed &&
                       fp_gains_clearly(&self->arrangement.root, &self->arrangement.baseline);
  if (self->is_promising)
    return;
  fp_text text = {0};
  fp_text_printf(&text, "left alone: ");
  fp_explain_no_gain(&text, &self->arrangement);
  self->decision.text = fp_arena_adopt(&plan->arena, fp_text_finish(&text));
}

/* Give it the schedule of "root" if that is legal. Ends the budget. Return NULL, or why not. */
static const char *build(fp_attempt *self, const fp_step *root, const char *if_illegal,
                         fp_budget budget, fp_plan *plan)
{
  const fp_region *region = self->nest.region;
  const fp_plan before = *plan;
  self->schedule = fp_step_schedule(root, plan);
  for (size_t i = before.copies.count; i < plan->copies.count; i++)
    if (plan->copies.items[i].buffer->is_expansion)
      self->schedule = fp_schedule_then(self->schedule, fp_copy_back_order(&plan->copies.items[i]));
  fp_region part = fp_region_part(region, self->decision.first, self->decision.end);
  bool is_legal = buffer_bytes(plan) <= self->nest.back_end->buffer_bytes &&
                  fp_prove_schedule(region, &part, plan, self->schedule);
  bool is_finished = fp_budget_end(budget);
  self->decision.is_changed = is_legal && is_finished;
  if (self->decision.is_changed)
    return NULL;
  self->schedule = isl_schedule_free(self->schedule);
  fp_plan_roll_back(plan, &before);
  return is_finished ? if_illegal : FP_TOO_COMPLEX;
}

/* Return the sizes at which "root" gains on "source", or NULL for all. If that fails, the plan is
 * still right. A thin version that those sizes never reach is dropped. */
static isl_set *find_guard(fp_attempts members, const fp_step *source, const fp_step *root)
{
  fp_planned_nest *nests[FP_MAX_SWEEPS];
  for (size_t i = 0; i < members.count; i++)
    nests[i] = &members.items[i].nest;
  fp_budget budget = fp_budget_begin(members.items->nest.region->isl, GUARD_BUDGET);
  isl_set *guard = fp_solve_guard(nests, members.count, source, root);
  fp_drop_idle_version(members.items->versions, guard);
  return fp_budget_end(budget) ? guard : isl_set_free(guard);
}

const char *fp_attempt_carry_out(fp_attempt *self, fp_attempts members, const fp_step *root,
                                 bool is_forced, fp_plan *plan)
{
  fp_step each[FP_MAX_SWEEPS];
  for (size_t i = 0; i < members.count; i++)
    each[i] = members.items[i].arrangement.baseline;
  const fp_step source = {FP_STEP_DISTRIBUTED, &self->nest, .children = {each, members.count, 0}};
  bool had_reordered = plan->reorders_reductions;
  isl_set *guard = is_forced ? NULL : find_guard(members, &source, root);
  fp_budget budget = fp_budget_begin(self->nest.region->isl, SCHEDULE_BUDGET);
  const char *failure =
      build(self, root, "the chosen order could not be proved legal", budget, plan);
  if (failure) {
    isl_set_free(guard);
    return failure;
  }
  self->guard = guard;
  fp_text text = {0};
  if (plan->reorders_reductions && !had_reordered)
    fp_text_printf(&text, "changed the order of a reduction; ");
  explain(&self->nest, root, &text);
  fp_explain_defence(&text, self->nest.machine, &self->nest.arena);
  fp_explain_gain(&text, &source, root);
  budget = fp_budget_begin(self->nest.region->isl, GUARD_BUDGET);
  if (guard)
    fp_explain_guard(&text, self->nest.region, guard);
  if (self->decision.nest->lacks_test)
    fp_text_printf(&text, "; only for data at which its test never skips a loop");
  fp_budget_end(budget);
  self->decision.text = fp_arena_adopt(&plan->arena, fp_text_finish(&text));
  return NULL;
}

/* Give the nest the schedule that its pragmas ask for. Return NULL, or why not. */
static const char *carry_out_answer(fp_attempt *self, fp_plan *plan, bool is_plain)
{
  isl_ctx *isl = self->nest.region->isl;
  fp_budget budget = fp_budget_begin(isl, SCHEDULE_BUDGET);
  fp_answer answer = fp_answer_requests(&self->nest, is_plain);
  const char *failure = answer.text;
  if (answer.root)
    failure = build(self, answer.root, "the tiled order could not be proved legal", budget, plan);
  else if (!fp_budget_end(budget))
    failure = FP_TOO_COMPLEX;
  if (failure)
    self->decision.refused = answer.refused;
  else
    self->decision.text = fp_arena_printf(&plan->arena, "%s", answer.text);
  return failure;
}

void fp_attempt_obey(fp_attempt *self, fp_plan *plan)
{
  const char *refusal = fp_first_tile_request(self->decision.nest)
                            ? analyse(self)
                            : "a pragma turns one of its loops off";
  self->nest.buffer_bytes -= buffer_bytes(plan);
  if (!refusal)
    refusal = carry_out_answer(self, plan, false) ? carry_out_answer(self, plan, true) : NULL;
  if (refusal)
    fp_attempt_give_up(self, refusal, plan);
}
