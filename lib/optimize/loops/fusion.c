/* A fusion grows from the first sweep for as long as the next can join. Then it drops the sweeps at
 * its ends that share nothing, and is kept if it saves enough traffic. */
#include "optimize/loops/fusion.h"

#include "support/budget.h"

enum { SWEEP_BUDGET = 1000000, FUSION_BUDGET = 4000000, STATEMENT_LIMIT = 64 };
/* Sweeps with sizes of their own. The new loops need a case for each order of their bounds. */
enum { RANGE_LIMIT = 4 };
/* A sweep with this many times fewer instances than the first large one is a boundary. */
static const double LIGHT_RATIO = 32;

static void drop_from(fp_fusion *self, size_t count)
{
  while (self->count > count)
    isl_set_free(self->sweeps[--self->count].peeled);
}

void fp_fusion_clear(fp_fusion *fusion)
{
  if (fusion)
    drop_from(fusion, 0);
}

static bool share_an_array(const fp_sweep *a, const fp_sweep *b, bool is_written_by_a)
{
  for (size_t i = 0; i < b->statements.count; i++) {
    fp_reference_list references = b->statements.items[i]->references;
    for (size_t r = 0; r < references.count; r++)
      if (fp_sweep_uses(a, references.items[r]->array, is_written_by_a))
        return true;
  }
  return false;
}

static bool is_loop(const fp_fusion *self, const fp_sweep *sweep)
{
  return sweep->statements.count && sweep->statements.items[0]->depth > self->depth;
}

/* Return the instances of the first sweep, or of a far larger one that it prepares a boundary for.
 */
static double lead_instances(const fp_sweep *sweeps, size_t count)
{
  double first = fp_sweep_instances(&sweeps[0]);
  for (size_t i = 1; i < count; i++)
    if (fp_sweep_instances(&sweeps[i]) > LIGHT_RATIO * first)
      return share_an_array(&sweeps[0], &sweeps[i], true) ? fp_sweep_instances(&sweeps[i]) : first;
  return first;
}

/* Add the sizes that bound the sweep to "known". Return whether any is new. */
static bool brings_sizes(const fp_sweep *sweep, uint64_t *known)
{
  uint64_t before = *known;
  for (size_t i = 0; i < sweep->statements.count; i++) {
    isl_set *domain = sweep->statements.items[i]->domain;
    for (isl_size p = 0; p < isl_set_dim(domain, isl_dim_param); p++)
      if (isl_set_involves_dims(domain, isl_dim_param, (unsigned)p, 1) == isl_bool_true)
        *known |= UINT64_C(1) << p % FP_MAX_PARAMETERS;
  }
  return *known != before;
}

static size_t within_limits(const fp_fusion *self, const fp_sweep *sweeps, size_t available)
{
  size_t count = 0, loops = 0, statements = 0, ranges = 0;
  uint64_t sizes = 0;
  while (count < available && count < FP_MAX_SWEEPS &&
         (loops += is_loop(self, &sweeps[count])) <= FP_MAX_FUSED &&
         (statements += sweeps[count].statements.count) <= STATEMENT_LIMIT &&
         (ranges += brings_sizes(&sweeps[count], &sizes)) <= RANGE_LIMIT)
    count++;
  return count;
}

/* Take as many sweeps as may join, and find their places. */
static size_t line_up(fp_fusion *self, const fp_sweep *sweeps, size_t available)
{
  size_t count = 0;
  while (count < available && !sweeps[count].obstacle)
    count++;
  double lead = count ? lead_instances(sweeps, count) : 0;
  for (size_t i = 0; i < count; i++) {
    if (fp_sweep_instances(&sweeps[i]) > LIGHT_RATIO * lead)
      count = i;
    self->sweeps[i] = sweeps[i];
    self->sweeps[i].is_light =
        !is_loop(self, &sweeps[i]) || fp_sweep_instances(&sweeps[i]) * LIGHT_RATIO < lead;
  }
  fp_fusion_find_renamings(self, count);
  fp_budget budget = fp_budget_begin(self->region->isl, FUSION_BUDGET);
  for (int is_light = 0; is_light < 2; is_light++)
    for (size_t i = 0; i < count; i++)
      for (unsigned level = 0; self->sweeps[i].is_light == is_light && level < FP_FUSED_LEVELS;
           level++)
        fp_sweep_align(&self->sweeps[i], self->depth, level, &self->walks[level], self->arena);
  return fp_budget_end(budget) ? count : 0;
}

static bool shares_with_others(const fp_fusion *self, const fp_sweep *sweep)
{
  for (size_t i = 0; i < self->count; i++)
    if (&self->sweeps[i] != sweep && !self->sweeps[i].is_light &&
        share_an_array(&self->sweeps[i], sweep, false))
      return true;
  return false;
}

static bool is_useful(const fp_fusion *self, const fp_sweep *sweep)
{
  return sweep->turn == FP_RUNS_WITHIN &&
         (self->options->fuse == FP_CHOICE_FORCE || shares_with_others(self, sweep));
}

static size_t heavy_count(const fp_fusion *self)
{
  size_t count = 0;
  for (size_t i = 0; i < self->count; i++)
    count += !self->sweeps[i].is_light;
  return count;
}

/* Return why the sweep after the fusion could not join it, if it tried. */
static const char *grow(fp_fusion *self, const fp_sweep *sweeps, size_t available)
{
  size_t limit = within_limits(self, sweeps, available), count = line_up(self, sweeps, limit);
  while (self->count < count) {
    fp_budget budget = fp_budget_begin(self->region->isl, SWEEP_BUDGET);
    const char *obstacle = fp_fusion_place(self, self->count++);
    obstacle = fp_budget_end(budget) ? obstacle : FP_TOO_COMPLEX;
    if (obstacle) {
      drop_from(self, self->count - 1);
      return obstacle;
    }
  }
  if (count == available)
    return NULL;
  if (count == limit)
    return fp_arena_printf(self->arena, "at most %d loops and %d statements are fused into one",
                           FP_MAX_FUSED, STATEMENT_LIMIT);
  return sweeps[count].obstacle;
}

/* So that what runs first parts no neighbours. */
static void bring_forward(fp_fusion *self)
{
  for (size_t i = 1; i < self->count; i++)
    for (fp_sweep *at = &self->sweeps[i];
         at > self->sweeps && at->turn == FP_RUNS_BEFORE && at[-1].turn != FP_RUNS_BEFORE; at--) {
      fp_sweep earlier = at[-1];
      at[-1] = *at;
      *at = earlier;
    }
}

static const char *weigh(fp_fusion *self)
{
  bring_forward(self);
  fp_budget budget = fp_budget_begin(self->region->isl, FUSION_BUDGET);
  fp_fusion_measure(self);
  if (!fp_budget_end(budget) || self->arena->failed)
    return FP_TOO_COMPLEX;
  return self->options->fuse == FP_CHOICE_FORCE ? NULL : fp_fusion_drawback(self);
}

static size_t second_heavy(const fp_fusion *self)
{
  size_t i = 0;
  for (size_t seen = 0; (seen += !self->sweeps[i].is_light) < 2;)
    i++;
  return i;
}

fp_fusion_choice fp_choose_fusion(const fp_fusion *setting, const fp_sweep *sweeps, size_t count)
{
  fp_fusion_choice choice = {.count = 1};
  fp_fusion *self = FP_NEW(setting->arena, fp_fusion);
  if (!self || count < 2)
    return choice;
  *self = *setting;
  const char *too_small = fp_fusion_too_small(setting, sweeps, within_limits(self, sweeps, count));
  if (too_small) {
    bool is_related = is_loop(self, &sweeps[0]) && is_loop(self, &sweeps[1]) &&
                      share_an_array(&sweeps[0], &sweeps[1], false);
    return (fp_fusion_choice){
        .count = 1, .declined = 1, .reason = is_related ? too_small : NULL, .is_evident = true};
  }
  const char *obstacle = grow(self, sweeps, count);
  if (obstacle && self->count && shares_with_others(self, &sweeps[self->count]))
    choice = (fp_fusion_choice){.count = 1, .declined = self->count, .reason = obstacle};
  else if (sweeps[0].obstacle && share_an_array(&sweeps[0], &sweeps[1], false) &&
           is_loop(self, &sweeps[1]))
    choice = (fp_fusion_choice){
        .count = 1,
        .declined = 1,
        .reason = fp_arena_printf(self->arena, "for the earlier loop, %s", sweeps[0].obstacle)};
  while (self->count && !is_useful(self, &self->sweeps[self->count - 1]))
    drop_from(self, self->count - 1);
  if (heavy_count(self) >= 2 && is_useful(self, &self->sweeps[0])) {
    size_t second = second_heavy(self);
    const char *drawback = weigh(self);
    choice.count = self->count;
    if (!drawback) {
      choice.fusion = self;
      return choice;
    }
    choice.declined = second;
    choice.reason = drawback;
  }
  fp_fusion_clear(self);
  return choice;
}
