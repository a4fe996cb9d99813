#include "transform/sequence.h"

#include "support/budget.h"
#include "transform/block.h"
#include "transform/fusion.h"
#include "transform/guard.h"
#include "transform/request.h"

#include <stdlib.h>

enum { GUARD_BUDGET = 500000 };
/* A loop that uses each byte of its data more often than this does not wait for memory. */
static const double MOST_USES = 8;

/* One try at fusing: the fusions that it holds, and what it declined first. */
typedef struct {
  const fp_options *options;
  fp_plan *plan;
  FP_LIST(fp_fusion *) fusions;
  const char *declined;
} fuser;

static void add_statements(const fp_step *step, fp_group *all, fp_arena *arena)
{
  const fp_skewing *skewing = &step->skewing;
  fp_group own = {0};
  if (step->kind == FP_STEP_BAND)
    own = step->band->statements;
  else if (step->kind == FP_STEP_BLOCKED)
    own = step->blocking->statements;
  else if (step->kind == FP_STEP_SKEWED)
    own = skewing->wavefront ? skewing->wavefront->band.statements : skewing->tiling->statements;
  else if (step->kind == FP_STEP_STATEMENT)
    FP_PUSH(arena, *all, step->statement);
  for (size_t i = 0; i < own.count; i++)
    FP_PUSH(arena, *all, own.items[i]);
  for (size_t i = 0; !own.count && i < step->children.count; i++)
    add_statements(&step->children.items[i], all, arena);
}

static int compare_statements(const void *a, const void *b)
{
  unsigned left = (*(const fp_statement *const *)a)->index;
  unsigned right = (*(const fp_statement *const *)b)->index;
  return (left > right) - (left < right);
}

static bool privatises_an_array(const fp_blocking *blocking)
{
  for (size_t i = 0; i < blocking->expansions.count; i++)
    if (blocking->expansions.items[i].source->rank)
      return true;
  return false;
}

/* Other tiles fit in a turn of the fused loop. */
static bool needs_its_own_tiles(const fp_step *step)
{
  if (step->kind == FP_STEP_BLOCKED)
    return step->blocking->split || privatises_an_array(step->blocking);
  return (step->kind == FP_STEP_SKEWED && step->skewing.tiling) ||
         (step->kind == FP_STEP_BAND && step->variant->packed);
}

static bool reuses_its_data(const fp_sweep *sweep, unsigned depth)
{
  const fp_statement *main = fp_sweep_main(sweep);
  const fp_shape *shape = fp_sweep_shape(sweep, main);
  double instances = 1, bytes = 0;
  for (unsigned d = depth; d < main->depth; d++)
    instances *= shape->loops[d].trips;
  for (size_t r = 0; r < main->references.count; r++)
    bytes += fp_sweep_bytes(sweep, &shape->accesses[r], depth);
  return bytes > 0 && instances > MOST_USES * bytes;
}

static fp_sweep sweep_of(fp_nest *nest, const fp_step *step, unsigned depth,
                         const fp_options *options)
{
  fp_sweep sweep = {.nest = nest, .cycles = step->cycles};
  add_statements(step, &sweep.statements, &nest->arena);
  if (nest->arena.failed || !sweep.statements.items)
    return (fp_sweep){.obstacle = FP_TOO_COMPLEX};
  qsort((void *)sweep.statements.items, sweep.statements.count, sizeof(void *), compare_statements);
  const fp_statement *first = sweep.statements.items[0];
  sweep.position =
      first->depth > depth ? fp_statement_loop(first, depth)->position : first->position;
  bool is_forced = options->fuse == FP_CHOICE_FORCE;
  if (fp_any_step(step, needs_its_own_tiles))
    sweep.obstacle = is_forced ? NULL : "it gains more from tiles of its own";
  else if (!is_forced && reuses_its_data(&sweep, depth))
    sweep.obstacle = "arithmetic bounds it, and not memory";
  else if (fp_any_step(step, fp_step_rearranges))
    sweep.own = step;
  return sweep;
}

static fp_fusion setting_of(const fuser *self, fp_nest *nest, unsigned depth)
{
  return (fp_fusion){.arena = &nest->arena,
                     .region = nest->region,
                     .machine = nest->machine,
                     .back_end = nest->back_end,
                     .options = self->options,
                     .depth = depth};
}

static fp_step fused_step(fuser *self, fp_fusion *fusion)
{
  fp_step step = {.kind = FP_STEP_FUSED, .fusion = fusion, .cycles = fusion->cycles};
  for (size_t i = 0; i < fusion->count; i++)
    if (fusion->sweeps[i].own)
      FP_PUSH(fusion->arena, step.children, *fusion->sweeps[i].own);
  if (!FP_PUSH(fusion->arena, self->fusions, fusion))
    fp_fusion_clear(fusion);
  return step;
}

/* Carry out "root" if it has fusions, and clear them. Return NULL, or why it failed. */
static const char *carry_out(fuser *self, fp_attempt *attempt, const fp_step *root,
                             double original_cycles)
{
  const char *failure = NULL;
  if (self->fusions.count)
    failure = fp_attempt_carry_out(attempt, root, original_cycles, self->plan);
  /* Shrinking may be all that is wrong. */
  bool shrank = false;
  for (size_t i = 0; failure && i < self->fusions.count; i++)
    shrank |= fp_fusion_keep_arrays(self->fusions.items[i]);
  if (shrank)
    failure = fp_attempt_carry_out(attempt, root, original_cycles, self->plan);
  fp_budget budget = fp_budget_begin(attempt->nest.region->isl, GUARD_BUDGET);
  for (size_t i = 0; i < self->fusions.count; i++) {
    if (!failure)
      fp_attempt_admit(attempt, fp_fusion_guard(self->fusions.items[i]));
    fp_fusion_clear(self->fusions.items[i]);
  }
  fp_budget_end(budget);
  return failure;
}

static void admit_own_gain(fp_attempt *owner, const fp_attempt *member)
{
  if (!member->is_promising || !owner->guard)
    return;
  fp_budget budget = fp_budget_begin(owner->nest.region->isl, GUARD_BUDGET);
  fp_attempt_admit(owner, fp_step_guard(&member->nest, &member->arrangement.root));
  fp_budget_end(budget);
}

/* Within a loop. */

static fp_step fuse_within(fuser *self, fp_nest *nest, const fp_step *step)
{
  if (step->kind != FP_STEP_LOOP && step->kind != FP_STEP_DISTRIBUTED)
    return *step;
  size_t count = step->children.count, loops = 0;
  for (size_t i = 0; step->kind == FP_STEP_LOOP && i < count; i++)
    loops += step->children.items[i].kind != FP_STEP_STATEMENT;
  const fp_fusion setting = setting_of(self, nest, step->loop->depth + 1);
  fp_sweep *sweeps = loops > 1 ? FP_NEW_ARRAY(&nest->arena, fp_sweep, count) : NULL;
  for (size_t i = 0; sweeps && i < count; i++)
    sweeps[i] = sweep_of(nest, &step->children.items[i], setting.depth, self->options);

  fp_step result = {.kind = step->kind, .loop = step->loop, .cycles = step->cycles};
  for (size_t first = 0, end = 0; first < count; first = end) {
    fp_fusion_choice choice = sweeps ? fp_choose_fusion(&setting, sweeps + first, count - first)
                                     : (fp_fusion_choice){.count = 1};
    end = first + choice.count;
    if (choice.reason && !self->declined && !choice.is_evident)
      self->declined =
          fp_arena_printf(&self->plan->arena, "%s is not fused with %s: %s",
                          fp_sweep_name(&sweeps[first + choice.declined], &nest->arena),
                          fp_sweep_name(&sweeps[first], &nest->arena), choice.reason);
    double apart = 0, together = 0;
    for (size_t i = first; i < end; i++) {
      apart += step->children.items[i].cycles;
      if (choice.fusion && i > first)
        continue;
      fp_step child = choice.fusion ? fused_step(self, choice.fusion)
                                    : fuse_within(self, nest, &step->children.items[i]);
      together += child.cycles;
      FP_PUSH(&nest->arena, result.children, child);
    }
    /* In proportion, as the loop's own cost may allow for some of that sharing already. */
    if (together < apart)
      result.cycles -= (apart - together) * (apart > result.cycles ? result.cycles / apart : 1);
  }
  return result;
}

static fp_step best_alone(fp_attempt *attempt)
{
  return attempt->is_promising ? attempt->arrangement.root : fp_source_step(&attempt->nest);
}

static void fuse_inside(fp_attempt *attempt, const fp_options *options, fp_plan *plan)
{
  fuser self = {.options = options, .plan = plan};
  fp_step alone = best_alone(attempt), root = fuse_within(&self, &attempt->nest, &alone);
  const char *failure = carry_out(&self, attempt, &root, attempt->arrangement.original_cycles);
  admit_own_gain(attempt, attempt);
  if (failure)
    self.declined = fp_arena_printf(&plan->arena, "its inner loops are not fused: %s", failure);
  attempt->decision.unfused_within = self.declined;
}

/* At the top. */

static fp_sweep top_sweep(fp_attempt *attempt, const fp_options *options)
{
  const fp_loop *loop = attempt->decision.nest;
  fp_sweep apart = {.nest = &attempt->nest,
                    .statements = attempt->nest.statements,
                    .position = attempt->decision.position};
  if (!apart.statements.count)
    apart.obstacle = "it does nothing";
  else if (loop && fp_loop_is_controlled(loop))
    apart.obstacle = "a pragma controls it";
  else
    apart.obstacle = fp_attempt_measure(attempt);
  fp_step *step = apart.obstacle ? NULL : FP_NEW(&attempt->nest.arena, fp_step);
  if (!step)
    return apart;
  *step = best_alone(attempt);
  if (!attempt->is_promising)
    attempt->arrangement.original_cycles = step->cycles;
  return sweep_of(&attempt->nest, step, 0, options);
}

static void note_unfused(fp_attempt *attempt, const fp_sweep *other, const char *reason,
                         fp_plan *plan)
{
  if (!attempt->decision.unfused)
    attempt->decision.unfused = fp_arena_printf(&plan->arena, "not fused with %s: %s",
                                                fp_sweep_name(other, &plan->arena), reason);
}

static void fuse_at_top(fuser *self, fp_attempt *members, fp_fusion *fusion)
{
  size_t count = fusion->count, second = 0;
  fp_attempt *owner = members;
  while (!owner->decision.nest)
    owner++;
  double original_cycles = 0;
  for (size_t i = 0; i < count; i++) {
    original_cycles += members[i].arrangement.original_cycles;
    second = !second && members[i].decision.nest && &members[i] != owner ? i : second;
  }
  const fp_decision alone = owner->decision;
  owner->decision.first = members->decision.first;
  owner->decision.end = owner->decision.first + count;
  fp_step root = fused_step(self, fusion);
  const char *failure = carry_out(self, owner, &root, original_cycles);
  if (failure) {
    owner->decision = alone;
    note_unfused(&members[second], fp_fusion_lead(fusion), failure, self->plan);
  }
  for (size_t i = 0; !failure && i < count; i++) {
    members[i].is_absorbed = &members[i] != owner;
    admit_own_gain(owner, &members[i]);
  }
}

static void fuse_neighbours(fp_attempt *attempts, size_t count, const fp_options *options,
                            fp_plan *plan)
{
  fp_sweep *sweeps = FP_NEW_ARRAY(&attempts->nest.arena, fp_sweep, count);
  for (size_t i = 0; sweeps && i < count; i++)
    sweeps[i] = top_sweep(&attempts[i], options);
  for (size_t first = 0; sweeps && first < count && !attempts[first].nest.arena.failed;) {
    fuser self = {.options = options, .plan = plan};
    const fp_fusion setting = setting_of(&self, &attempts[first].nest, 0);
    fp_fusion_choice choice = fp_choose_fusion(&setting, sweeps + first, count - first);
    if (choice.reason)
      note_unfused(&attempts[first + choice.declined], &sweeps[first], choice.reason, plan);
    if (choice.fusion)
      fuse_at_top(&self, attempts + first, choice.fusion);
    first += choice.count;
  }
}

void fp_fuse_sequences(fp_attempt *attempts, size_t count, const fp_options *options, fp_plan *plan)
{
  size_t loops = 0;
  for (size_t i = 0; i < count; i++)
    loops += attempts[i].decision.nest != NULL;
  if (loops > 1)
    fuse_neighbours(attempts, count, options, plan);
  for (fp_attempt *self = attempts; self < attempts + count; self++)
    if (self->decision.nest && self->nest.shapes && !self->obstacle && !self->is_absorbed &&
        !self->decision.is_changed && !fp_loop_is_controlled(self->decision.nest))
      fuse_inside(self, options, plan);
}
