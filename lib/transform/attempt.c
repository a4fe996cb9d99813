#include "transform/attempt.h"

#include "region/pragma.h"
#include "support/budget.h"
#include "transform/defend.h"
#include "transform/explain.h"
#include "transform/pack.h"
#include "transform/privatise.h"
#include "transform/request.h"
#include "transform/schedule.h"
#include "transform/search.h"
#include "transform/verify.h"

enum { ANALYSIS_BUDGET = 2000000, TILE_BUDGET = 500000, SCHEDULE_BUDGET = 4000000 };
enum { STATEMENT_LIMIT = 64 };

/* The model is rough, so a nest changes only for this much. */
static const double CLEAR_GAIN = 1.4;

/* Give each band its final tile sizes, and describe the steps. */
static void settle(const fp_nest *nest, const fp_step *step, bool is_in_block, fp_text *text)
{
  isl_qpolynomial *working_set = NULL;
  fp_budget budget = fp_budget_begin(nest->region->isl, TILE_BUDGET);
  if (step->kind == FP_STEP_BAND && step->variant->is_tiled && !is_in_block)
    working_set = fp_settle_tiles(step->band, step->variant, nest->buffer_bytes);
  fp_explain_step(text, step, working_set);
  isl_qpolynomial_free(working_set);
  fp_budget_end(budget);
  for (size_t i = 0; i < step->children.count; i++)
    settle(nest, &step->children.items[i], is_in_block || step->kind == FP_STEP_BLOCKED, text);
}

static int64_t buffer_bytes(const fp_plan *plan)
{
  int64_t total = 0;
  for (size_t i = 0; i < plan->buffers.count; i++)
    total += plan->buffers.items[i]->rank ? fp_buffer_bytes(plan->buffers.items[i]) : 0;
  return total;
}

static const char *measure(fp_nest *nest)
{
  const fp_region *region = nest->region;
  if (fp_region_has_symbolic_step(region))
    return "a loop's step is not a constant";
  if (nest->statements.count > STATEMENT_LIMIT)
    return fp_arena_printf(&nest->arena, "it has more than %d statements", STATEMENT_LIMIT);
  if (!nest->machine->cache_count)
    return "the machine has no cache";
  fp_budget budget = fp_budget_begin(region->isl, ANALYSIS_BUDGET);
  nest->shapes = fp_measure_shapes(region, nest->statements, &nest->arena);
  nest->dependences = fp_find_dependences(nest->statements, &nest->arena);
  return fp_budget_end(budget) && nest->shapes && !nest->arena.failed ? NULL : FP_TOO_COMPLEX;
}

const char *fp_attempt_measure(fp_attempt *self)
{
  if (!self->nest.shapes && !self->obstacle)
    self->obstacle = measure(&self->nest);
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
  self->is_promising = !self->nest.arena.failed && self->arrangement.root.cycles * CLEAR_GAIN <
                                                       self->arrangement.original_cycles;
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
                  fp_schedule_is_legal(region, &part, plan, self->schedule);
  bool is_finished = fp_budget_end(budget);
  self->decision.is_changed = is_legal && is_finished;
  if (self->decision.is_changed)
    return NULL;
  self->schedule = isl_schedule_free(self->schedule);
  fp_plan_roll_back(plan, &before);
  return is_finished ? if_illegal : FP_TOO_COMPLEX;
}

const char *fp_attempt_carry_out(fp_attempt *self, const fp_step *root, double original_cycles,
                                 fp_plan *plan)
{
  fp_text text = {0};
  settle(&self->nest, root, false, &text);
  fp_explain_defence(&text, self->nest.machine, &self->nest.arena);
  /* A forced fusion may not run at all at the sizes that were assumed. */
  fp_text_printf(&text, "predicted %.1f times as fast",
                 root->cycles > 0 ? original_cycles / root->cycles : 1);
  const char *sentence = fp_arena_adopt(&plan->arena, fp_text_finish(&text));
  fp_budget budget = fp_budget_begin(self->nest.region->isl, SCHEDULE_BUDGET);
  const char *failure =
      build(self, root, "the chosen order could not be proved legal", budget, plan);
  if (!failure)
    self->decision.text = sentence;
  return failure;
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

void fp_attempt_admit(fp_attempt *self, isl_set *sizes)
{
  self->guard = self->guard ? isl_set_union(self->guard, sizes) : sizes;
}
