#include "optimize/loops/sequence.h"

#include "optimize/loops/block.h"
#include "optimize/loops/fusion.h"
#include "optimize/loops/request.h"

#include <stdlib.h>

/* A loop that uses each byte of its data more often than this does not wait for memory. */
static const double MOST_USES = 8;

/* Of a fusion. A restated nest cannot fuse, so one that gains less is offered as it is written. */
static const double USUAL_GAIN = 2;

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
  else if (step->kind == FP_STEP_RESTATED)
    own = step->nest->statements;
  else if (step->kind == FP_STEP_SKEWED)
    own = skewing->wavefront ? skewing->wavefront->band->statements : skewing->tiling->statements;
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
  return step->kind == FP_STEP_RESTATED || (step->kind == FP_STEP_SKEWED && step->skewing.tiling) ||
         (step->kind == FP_STEP_BAND && step->variant->packed);
}

static bool reuses_its_data(const fp_sweep *sweep, unsigned depth)
{
  fp_estimate alone = fp_estimate_step(sweep->step, depth);
  return alone.run_bytes > 0 &&
         fp_sweep_instances(sweep) > MOST_USES * alone.runs * alone.run_bytes;
}

static fp_sweep sweep_of(fp_planned_nest *nest, const fp_step *step, unsigned depth,
                         const fp_options *options)
{
  fp_sweep sweep = {.nest = nest, .step = step};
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

static fp_fusion setting_of(const fuser *self, fp_planned_nest *nest, unsigned depth)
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
  fp_step step = fp_fused_step(fusion);
  for (size_t i = 0; i < fusion->count; i++)
    if (fusion->sweeps[i].own)
      FP_PUSH(fusion->arena, step.children, *fusion->sweeps[i].own);
  if (!FP_PUSH(fusion->arena, self->fusions, fusion))
    fp_fusion_clear(fusion);
  return step;
}

/* Carry out "root" if it has fusions, and clear them. Return NULL, or why it failed. */
static const char *carry_out(fuser *self, fp_attempt *owner, fp_attempts members,
                             const fp_step *root)
{
  const char *failure = NULL;
  bool is_forced = self->options->fuse == FP_CHOICE_FORCE;
  if (self->fusions.count)
    failure = fp_attempt_carry_out(owner, members, root, is_forced, self->plan);
  /* Shrinking may be all that is wrong. */
  bool shrank = false;
  for (size_t i = 0; failure && i < self->fusions.count; i++)
    shrank |= fp_fusion_keep_arrays(self->fusions.items[i]);
  if (shrank)
    failure = fp_attempt_carry_out(owner, members, root, is_forced, self->plan);
  for (size_t i = 0; i < self->fusions.count; i++)
    fp_fusion_clear(self->fusions.items[i]);
  return failure;
}

/* Within a loop. */

static fp_step fuse_within(fuser *self, fp_planned_nest *nest, const fp_step *step)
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

  fp_step result = {step->kind, nest, .loop = step->loop};
  for (size_t first = 0, end = 0; first < count; first = end) {
    fp_fusion_choice choice = sweeps ? fp_choose_fusion(&setting, sweeps + first, count - first)
                                     : (fp_fusion_choice){.count = 1};
    end = first + choice.count;
    if (choice.reason && !self->declined && !choice.is_evident)
      self->declined =
          fp_arena_printf(&self->plan->arena, "%s is not fused with %s: %s",
                          fp_sweep_name(&sweeps[first + choice.declined], &nest->arena),
                          fp_sweep_name(&sweeps[first], &nest->arena), choice.reason);
    for (size_t i = first; i < (choice.fusion ? first + 1 : end); i++) {
      fp_step child = choice.fusion ? fused_step(self, choice.fusion)
                                    : fuse_within(self, nest, &step->children.items[i]);
      FP_PUSH(&nest->arena, result.children, child);
    }
  }
  return result;
}

static const fp_step *best_alone(fp_attempt *attempt)
{
  const fp_arrangement *own = &attempt->arrangement;
  if (!own->source.nest)
    attempt->arrangement = fp_leave_unarranged(&attempt->nest);
  if (own->root.kind == FP_STEP_RESTATED && own->root.cycles * USUAL_GAIN > own->as_written.cycles)
    return fp_gains_clearly(&own->as_written, &own->source) ? &own->as_written : &own->source;
  return attempt->is_promising ? &own->root : &own->source;
}

static void fuse_inside(fp_attempt *attempt, const fp_options *options, fp_plan *plan)
{
  fuser self = {.options = options, .plan = plan};
  fp_step root = fuse_within(&self, &attempt->nest, best_alone(attempt));
  const char *failure = carry_out(&self, attempt, (fp_attempts){attempt, 1}, &root);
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
  return apart.obstacle ? apart : sweep_of(&attempt->nest, best_alone(attempt), 0, options);
}

static void note_unfused(fp_attempt *attempt, const fp_sweep *other, const char *reason,
                         fp_plan *plan)
{
  /* A compiler may have made several versions of one loop. */
  fp_position own = attempt->decision.position;
  bool is_same =
      own.line && own.line == other->position.line && own.column == other->position.column;
  if (!attempt->decision.unfused && !is_same)
    attempt->decision.unfused = fp_arena_printf(&plan->arena, "not fused with %s: %s",
                                                fp_sweep_name(other, &plan->arena), reason);
}

static void fuse_at_top(fuser *self, fp_attempt *members, fp_fusion *fusion)
{
  size_t count = fusion->count, second = 0;
  fp_attempt *owner = members;
  while (!owner->decision.nest)
    owner++;
  for (size_t i = 0; i < count; i++)
    second = !second && members[i].decision.nest && &members[i] != owner ? i : second;
  const fp_decision alone = owner->decision;
  owner->decision.first = members->decision.first;
  owner->decision.end = owner->decision.first + count;
  fp_step root = fused_step(self, fusion);
  const char *failure = carry_out(self, owner, (fp_attempts){members, count}, &root);
  if (failure) {
    owner->decision = alone;
    note_unfused(&members[second], fp_fusion_lead(fusion), failure, self->plan);
  }
  for (size_t i = 0; !failure && i < count; i++)
    members[i].is_absorbed = &members[i] != owner;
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
    if (self->decision.nest && self->is_measured && !self->obstacle && !self->is_absorbed &&
        !self->decision.is_changed && !fp_loop_is_controlled(self->decision.nest))
      fuse_inside(self, options, plan);
}
