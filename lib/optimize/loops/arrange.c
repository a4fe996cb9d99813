#include "optimize/loops/arrange.h"

#include "optimize/loops/block.h"
#include "optimize/loops/block_size.h"
#include "optimize/loops/estimate.h"
#include "optimize/loops/restate.h"
#include "optimize/loops/search.h"

#include <math.h>

/* Below this, the checks and the extra code cost as much as they could save. */
static const double SMALL_NEST_CYCLES = 100e3;
/* Parts of a nest that take less of its time than this keep their order. */
static const double NEGLIGIBLE_SHARE = 0.002;
/* What a band must gain over its source order, and one candidate over a simpler one. */
static const double BAND_GAIN = 1.25, CANDIDATE_GAIN = 1.1;
/* What scalar code must gain that leaves its rows to free a chain, and so defeats the prefetchers.
 */
static const double SCATTERING_GAIN = 2.5;
static const double SKEWING_GAIN = 1.3;
/* Candidates multiply with depth. Past this many, loops stay as they are. */
enum { CANDIDATE_LIMIT = 400, BLOCKING_LIMIT = 12 };
/* Blocks with parts, buffers or unrolled rows take long to generate, so they must gain this much on
 * the loop as it is. */
static const double BLOCKING_GAIN = 1.4;

/* A restatement is searched like a nest of its own, so none is tried after a gain like this. */
static const double AMPLE_GAIN = 40;
/* The model is rough, so a nest changes only for this much. Where memory hides the gain of a
 * restatement at the sizes planned for, it still shows at smaller ones if the core has the second.
 */
static const double CLEAR_GAIN = 1.3, CLEAR_GAIN_IN_CORE = 2;

typedef struct {
  fp_planned_nest *nest;
  unsigned candidates_left, blockings_left;
  bool may_skew;     /* not within a block */
  bool is_in_pieces; /* so a compiler will not know which of its loops are parallel */
  fp_arrangement result;
} arranger;

static fp_step arrange_loop(arranger *self, fp_group group, unsigned depth, bool may_distribute);

static void add_child(arranger *self, fp_step *parent, fp_step child)
{
  FP_PUSH(&self->nest->arena, parent->children, child);
}

static fp_step priced(fp_step step, unsigned depth)
{
  step.cycles = step.nest->arena.failed ? INFINITY : fp_estimate_step(&step, depth).cost.cycles;
  return step;
}

static bool has_one_parent(fp_group group)
{
  for (size_t i = 1; i < group.count; i++)
    if (group.items[i]->parent != group.items[0]->parent)
      return false;
  return true;
}

/* In one loop, the parts of a split statement would be told apart in every iteration. */
static bool can_form_band(fp_group group)
{
  for (size_t i = 1; i < group.count; i++)
    if (isl_set_has_equal_space(group.items[i - 1]->domain, group.items[i]->domain) ==
        isl_bool_true)
      return false;
  return has_one_parent(group);
}

/* Keep the loop at "depth", and arrange what is in it. */
static fp_step keep_loop(arranger *self, fp_group group, unsigned depth)
{
  fp_step step = {FP_STEP_LOOP, self->nest, .loop = fp_statement_loop(group.items[0], depth)};
  for (fp_group part = {0}; fp_next_node(group, depth + 1, &part);)
    add_child(self, &step,
              part.items[0]->parent == step.loop ? fp_source_step(self->nest, part, depth + 1)
                                                 : arrange_loop(self, part, depth + 1, true));
  return priced(step, depth);
}

static void note_obstacle(arranger *self, const fp_dependence *obstacle, const fp_loop *loop)
{
  if (self->result.blocked && self->result.blocked->depth >= loop->depth)
    return;
  self->result.obstacle = obstacle;
  self->result.blocked = loop;
}

static void try_band(arranger *self, fp_group group, unsigned depth, fp_step *best)
{
  const fp_band *band = fp_band_new(self->nest, group, depth);
  fp_variant *variant = FP_NEW(&self->nest->arena, fp_variant);
  if (!band || !variant)
    return;
  const fp_dependence *obstacle = fp_band_obstacle(band);
  if (obstacle)
    note_obstacle(self, obstacle, fp_band_loop(band, obstacle->level));
  *variant = fp_best_variant(band, self->nest->buffer_bytes);
  fp_variant source = fp_variant_original(band);
  bool is_risky = fp_variant_scatters(band, variant) && !fp_variant_vectorizes(band, variant);
  if (variant->cycles * (is_risky ? SCATTERING_GAIN : BAND_GAIN) <
          fp_estimate_variant(band, &source).cost.cycles &&
      variant->cycles * CANDIDATE_GAIN < best->cycles)
    *best = (fp_step){FP_STEP_BAND, self->nest, .band = band, .variant = variant,
                      .cycles = variant->cycles};
}

static void mark_if_vectorized(arranger *self, fp_group group, fp_step *loop)
{
  const fp_band *band = fp_band_new(self->nest, group, loop->loop->depth);
  fp_variant *variant = FP_NEW(&self->nest->arena, fp_variant);
  if (!band || !variant)
    return;
  *variant = fp_variant_original(band);
  if (fp_variant_vectorizes(band, variant))
    *loop = (fp_step){FP_STEP_BAND, self->nest, .band = band, .variant = variant,
                      .cycles = loop->cycles};
}

/* Join neighbouring parts that share their innermost loop and are still in source order. */
static fp_groups join_siblings(fp_groups parts, fp_arena *arena)
{
  fp_groups joined = {0};
  for (size_t i = 0; i < parts.count && !arena->failed; i++) {
    fp_group part = parts.items[i];
    fp_group *last = joined.count ? &joined.items[joined.count - 1] : NULL;
    if (!last || !has_one_parent(*last) || !has_one_parent(part) ||
        last->items[0]->parent != part.items[0]->parent ||
        last->items[last->count - 1]->index > part.items[0]->index) {
      if (!FP_PUSH(arena, joined, (fp_group){0}))
        break;
      last = &joined.items[joined.count - 1];
    }
    for (size_t s = 0; s < part.count; s++)
      FP_PUSH(arena, *last, part.items[s]);
  }
  return joined;
}

static void try_parts(arranger *self, fp_groups parts, unsigned depth, fp_step *best)
{
  if (parts.count < 2 || self->nest->arena.failed)
    return;
  fp_step step = {FP_STEP_DISTRIBUTED, self->nest,
                  .loop = fp_statement_loop(parts.items[0].items[0], depth)};
  for (size_t i = 0; i < parts.count; i++)
    add_child(self, &step, arrange_loop(self, parts.items[i], depth, false));
  step = priced(step, depth);
  if (step.cycles * CANDIDATE_GAIN < best->cycles)
    *best = step;
}

/* Whether the loop at "depth" carries a dependence within "part", and no other part needs it. */
static bool is_final_chain(fp_dependences within, fp_group part, unsigned depth)
{
  bool is_chain = false;
  for (const fp_dependence *own = within.items; own < within.items + within.count; own++) {
    if (fp_group_find(part, own->source) == part.count)
      continue;
    if (fp_group_find(part, own->sink) == part.count)
      return false;
    is_chain |= own->level == depth && !own->is_private;
  }
  return is_chain;
}

/* Return the parts with such chains, as running sums are, after all the rest; or none. */
static fp_groups chains_last(fp_groups parts, fp_dependences within, unsigned depth,
                             fp_arena *arena)
{
  fp_groups rest = {0}, chains = {0};
  for (size_t i = 0; i < parts.count; i++) {
    fp_groups *side = is_final_chain(within, parts.items[i], depth) ? &chains : &rest;
    FP_PUSH(arena, *side, parts.items[i]);
  }
  rest = join_siblings(rest, arena);
  chains = join_siblings(chains, arena);
  for (size_t i = 0; i < chains.count; i++)
    FP_PUSH(arena, rest, chains.items[i]);
  return chains.count && rest.count < parts.count ? rest : (fp_groups){0};
}

static void try_distribution(arranger *self, fp_group group, unsigned depth, fp_step *best)
{
  fp_arena *arena = &self->nest->arena;
  fp_dependences within = fp_dependences_within(self->nest->dependences, group, depth, arena);
  fp_groups parts = fp_dependence_components(within, group, arena);
  for (size_t i = 0; parts.count == 1 && i < within.count; i++)
    if (within.items[i].level == depth && !within.items[i].is_private &&
        within.items[i].source->index > within.items[i].sink->index)
      note_obstacle(self, &within.items[i], fp_statement_loop(group.items[0], depth));
  fp_groups joined = join_siblings(parts, arena);
  try_parts(self, joined, depth, best);
  /* Once the chains are out of the way, more loops only let fewer misses overlap. */
  bool is_one_body = has_one_parent(group) && group.items[0]->depth == depth + 1;
  fp_groups fewest = is_one_body ? chains_last(parts, within, depth, arena) : (fp_groups){0};
  if (fewest.count > 1)
    try_parts(self, fewest, depth, best);
  else if (joined.count < parts.count)
    try_parts(self, parts, depth, best);
}

static bool changes_order(const fp_step *step)
{
  return fp_step_rearranges(step) && (!step->band || step->band->depth > step->band->first + 1);
}

/* Return the blocking, if there is one. The step's cycles are infinite if it is of no use. */
static fp_blocking *arrange_blocks(arranger *self, fp_group group, unsigned depth, unsigned count,
                                   int64_t size, double rival_cycles, fp_step *step)
{
  fp_blocking *blocking =
      self->blockings_left ? fp_try_blocking(self->nest, group, depth, count, size) : NULL;
  *step = (fp_step){FP_STEP_BLOCKED, self->nest, .blocking = blocking, .cycles = INFINITY};
  if (!blocking)
    return NULL;
  self->blockings_left--;
  arranger within = {.nest = &blocking->nest,
                     .candidates_left = CANDIDATE_LIMIT,
                     .is_in_pieces = self->is_in_pieces || blocking->splits_at_end};
  within.result.source.cycles = rival_cycles;
  add_child(self, step, arrange_loop(&within, blocking->nest.statements, depth, true));
  /* Blocks that run in source order gain nothing, whatever the model makes of their lengths. */
  if (step->children.count && fp_any_step(&step->children.items[0], changes_order))
    *step = priced(*step, depth);
  return blocking;
}

static bool try_blocking(arranger *self, fp_group group, unsigned depth, unsigned count,
                         int64_t size, double kept_cycles, fp_step *best)
{
  fp_step step, resized;
  fp_blocking *blocking = arrange_blocks(self, group, depth, count, size, best->cycles, &step);
  if (isinf(step.cycles))
    return blocking != NULL;
  bool is_plain = count > 1 && !blocking->split && !blocking->expansions.count;
  double needed = fmin(kept_cycles / (is_plain ? 1 : BLOCKING_GAIN), best->cycles / CANDIDATE_GAIN);
  double hope = step.cycles;
  int64_t fastest = size > FP_NARROW_BLOCK ? fp_fastest_block_size(&step, blocking, &hope) : size;
  bool may_gain = hope < needed && (fastest < blocking->size || fastest > size);
  if (may_gain && arrange_blocks(self, group, depth, count, fastest, best->cycles, &resized) &&
      resized.cycles < step.cycles)
    step = resized;
  *best = step.cycles < needed ? step : *best;
  return true;
}

static void try_blockings(arranger *self, fp_group group, unsigned depth, double kept_cycles,
                          fp_step *best)
{
  if (!self->blockings_left)
    return;
  int64_t size = fp_fitting_block_size(self->nest, group, depth);
  if (!try_blocking(self, group, depth, 2, size, kept_cycles, best) &&
      try_blocking(self, group, depth, 1, FP_NARROW_BLOCK, kept_cycles, best) &&
      size > FP_NARROW_BLOCK)
    try_blocking(self, group, depth, 1, size, kept_cycles, best);
}

/* A wavefront frees a chain as an interchange does, but stores along rows. So it is preferred to
 * one that stores across them, whose speed turns on where the rows fall in the cache. */
static void try_skewing(arranger *self, fp_group group, unsigned depth, fp_step *best)
{
  bool scatters = best->kind == FP_STEP_BAND && fp_variant_scatters(best->band, best->variant);
  double rival =
      scatters ? priced(fp_source_step(self->nest, group, depth), depth).cycles : best->cycles;
  fp_skewing found = fp_find_wavefront(self->nest, group, depth, rival / SKEWING_GAIN);
  if (!found.wavefront)
    found = fp_find_time_tiling(self->nest, group, depth, best->cycles / SKEWING_GAIN);
  if (found.wavefront || found.tiling)
    *best = (fp_step){FP_STEP_SKEWED, self->nest, .skewing = found, .cycles = found.cycles};
}

static fp_step arrange_loop(arranger *self, fp_group group, unsigned depth, bool may_distribute)
{
  fp_step best = keep_loop(self, group, depth);
  /* The edge of a split loop has one iteration, and so no other order. */
  bool is_edge = has_one_parent(group) && group.items[0]->depth == depth + 1 &&
                 fp_heaviest(self->nest, group)->loops[depth].trips < 2;
  if (is_edge || !self->candidates_left ||
      best.cycles < NEGLIGIBLE_SHARE * self->result.source.cycles)
    return best;
  self->candidates_left--;
  double kept_cycles = best.cycles;
  if (self->is_in_pieces && has_one_parent(group) && group.items[0]->depth == depth + 1)
    mark_if_vectorized(self, group, &best);
  if (can_form_band(group) && group.items[0]->depth >= depth + 2)
    try_band(self, group, depth, &best);
  if (may_distribute && group.count > 1)
    try_distribution(self, group, depth, &best);
  if (may_distribute && group.count > 1)
    try_blockings(self, group, depth, kept_cycles, &best);
  if (self->may_skew)
    try_skewing(self, group, depth, &best);
  return best;
}

fp_arrangement fp_leave_unarranged(fp_planned_nest *nest)
{
  fp_step source = priced(fp_source_step(nest, nest->statements, 0), 0);
  fp_group sure = {0};
  for (size_t i = 0; i < nest->statements.count; i++)
    if (!nest->statements.items[i]->parent || !nest->statements.items[i]->parent->may_be_skipped)
      FP_PUSH(&nest->arena, sure, nest->statements.items[i]);
  fp_step baseline = source;
  if (sure.count < nest->statements.count)
    baseline = sure.count ? priced(fp_source_step(nest, sure, 0), 0) : (fp_step){.nest = nest};
  return (fp_arrangement){source, source, baseline,
                          .is_small = baseline.cycles < SMALL_NEST_CYCLES};
}

static fp_step arrange_nest(arranger *self)
{
  self->candidates_left = CANDIDATE_LIMIT;
  self->blockings_left = BLOCKING_LIMIT;
  self->may_skew = true;
  return arrange_loop(self, self->nest->statements, 0, true);
}

static bool frees_core(const fp_step *step, const fp_step *rival)
{
  return step->kind == FP_STEP_RESTATED && step->cycles < rival->cycles &&
         fp_estimate_step(step, 0).cost.core_cycles * CLEAR_GAIN_IN_CORE <
             fp_estimate_step(rival, 0).cost.core_cycles;
}

static double with_risk(const fp_step *step)
{
  return step->cycles * fp_conflict_risk(step, 0, fp_estimate_warily(step, 0).cost.cycles);
}

static void try_restatement(arranger *self, fp_restatement *restatement)
{
  if (!restatement)
    return;
  arranger within = {.nest = &restatement->nest, .is_in_pieces = true};
  within.result.source.cycles = self->result.source.cycles;
  fp_step step = {FP_STEP_RESTATED, self->nest, .restatement = restatement};
  add_child(self, &step, arrange_nest(&within));
  step = restatement->nest.arena.failed ? self->result.root : priced(step, 0);
  const fp_step *rival = &self->result.root;
  if ((step.cycles < rival->cycles && with_risk(&step) * CANDIDATE_GAIN < with_risk(rival)) ||
      frees_core(&step, rival))
    self->result.root = step;
}

static bool gains_amply(const fp_arrangement *result)
{
  return result->root.cycles * AMPLE_GAIN < result->source.cycles;
}

fp_arrangement fp_arrange(fp_planned_nest *nest)
{
  arranger self = {.nest = nest, .result = fp_leave_unarranged(nest)};
  if (self.result.is_small)
    return self.result;
  self.result.root = self.result.as_written = arrange_nest(&self);
  if (gains_amply(&self.result))
    return self.result;
  try_restatement(&self, fp_split_loops(nest));
  try_restatement(&self, fp_order_by_element(nest, true));
  try_restatement(&self, fp_order_by_element(nest, false));
  return self.result;
}

bool fp_gains_clearly(const fp_step *root, const fp_step *source)
{
  return root->cycles * CLEAR_GAIN < source->cycles || frees_core(root, source);
}
