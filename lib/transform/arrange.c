#include "transform/arrange.h"

#include "transform/block.h"
#include "transform/cost.h"
#include "transform/expand.h"
#include "transform/search.h"

#include <math.h>

/* Below this, the checks and the extra code cost as much as they could save. */
static const double SMALL_NEST_CYCLES = 300e3;
/* Parts of a nest that take less of its time than this keep their order. */
static const double NEGLIGIBLE_SHARE = 0.002;
/* What a band must gain over its source order, and one candidate over a simpler one. */
static const double BAND_GAIN = 1.25, CANDIDATE_GAIN = 1.1;
static const double SKEWING_GAIN = 1.4;
/* Candidates multiply with depth. Past this many, loops stay as they are. */
enum { CANDIDATE_LIMIT = 400, BLOCKING_LIMIT = 12 };
/* Blocking takes long to plan and to generate, so it must gain this much. */
static const double BLOCKING_GAIN = 1.4;
/* A new buffer takes a fault for each page. */
static const double FAULT_CYCLES = 2500, PAGE_BYTES = 4096;

typedef struct {
  fp_nest *nest;
  unsigned candidates_left, blockings_left;
  bool may_skew; /* not within a block */
  fp_arrangement result;
} arranger;

static fp_step arrange_loop(arranger *self, fp_group group, unsigned depth, bool may_distribute);

static void add_child(arranger *self, fp_step *parent, fp_step child)
{
  parent->cycles += child.cycles;
  FP_PUSH(&self->nest->arena, parent->children, child);
}

static bool has_one_parent(fp_group group)
{
  for (size_t i = 1; i < group.count; i++)
    if (group.items[i]->parent != group.items[0]->parent)
      return false;
  return true;
}

static const fp_shape *shape_of(const arranger *self, const fp_statement *statement)
{
  return &self->nest->shapes[fp_group_find(self->nest->statements, statement)];
}

/* Whether an earlier inner loop touches the same rows in each iteration of the loop at "depth". */
static bool follows_a_sibling(const arranger *self, fp_group group, const fp_access_shape *access,
                              unsigned depth)
{
  const fp_statement *own = access->reference->statement;
  for (size_t i = 0; group.items[i] != own; i++) {
    const fp_statement *earlier = group.items[i];
    if (earlier->depth < own->depth || own->depth == depth + 1 ||
        fp_common_loop(earlier, own)->depth != depth)
      continue;
    for (size_t r = 0; r < earlier->references.count; r++) {
      const fp_access_shape *other = &shape_of(self, earlier)->accesses[r];
      if (other->reference->array == access->reference->array && access->strides[depth] != 0 &&
          other->strides[depth] == access->strides[depth])
        return true;
    }
  }
  return false;
}

/* Bands are costed one at a time. Return the fetches that they share under the loop at "depth". */
static double shared_cycles(const arranger *self, fp_group group, unsigned depth)
{
  double bytes = 0;
  for (size_t i = 0; i < group.count; i++) {
    const fp_statement *statement = group.items[i];
    const fp_shape *shape = shape_of(self, statement);
    double largest = 0;
    for (size_t r = 0; r < statement->references.count; r++) {
      const fp_access_shape *access = &shape->accesses[r];
      double touched = access->reference->array->element_bytes;
      for (unsigned d = 0; d < statement->depth; d++)
        touched *= access->loops >> d & 1 ? shape->loops[d].trips : 1;
      if (touched > largest && follows_a_sibling(self, group, access, depth))
        largest = touched;
    }
    bytes += largest;
  }
  return fp_fetch_cycles(self->nest->machine, bytes);
}

/* Keep the loop at "depth", and arrange what is in it. */
static fp_step keep_loop(arranger *self, fp_group group, unsigned depth)
{
  fp_step step = {.kind = FP_STEP_LOOP, .loop = fp_statement_loop(group.items[0], depth)};
  fp_group direct = {0};
  for (size_t start = 0, end = 0; start < group.count; start = end) {
    const fp_statement *first = group.items[start];
    while (end < group.count &&
           fp_statement_place(group.items[end], depth + 1) == fp_statement_place(first, depth + 1))
      end++;
    if (first->parent == step.loop) {
      end = start + 1; /* the parts of a split statement have one place */
      FP_PUSH(&self->nest->arena, direct, first);
      add_child(self, &step, (fp_step){.kind = FP_STEP_STATEMENT, .statement = first});
    } else {
      fp_group inner = {group.items + start, end - start, 0};
      add_child(self, &step, arrange_loop(self, inner, depth + 1, true));
    }
  }
  if (direct.count) {
    fp_band band = fp_band_new(self->nest, direct, 0);
    band.is_innermost = direct.count == group.count;
    step.cycles += fp_original_cycles(&band);
  }
  step.cycles -= fmin(step.cycles / 2, shared_cycles(self, group, depth));
  return step;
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
  fp_band *band = FP_NEW(&self->nest->arena, fp_band);
  fp_variant *variant = FP_NEW(&self->nest->arena, fp_variant);
  if (!band || !variant)
    return;
  *band = fp_band_new(self->nest, group, depth);
  const fp_dependence *obstacle = fp_band_obstacle(band);
  if (obstacle)
    note_obstacle(self, obstacle, fp_band_loop(band, obstacle->level));
  *variant = fp_best_variant(band, self->nest->buffer_bytes);
  if (variant->cycles * BAND_GAIN < fp_original_cycles(band) &&
      variant->cycles * CANDIDATE_GAIN < best->cycles)
    *best = (fp_step){
        .kind = FP_STEP_BAND, .band = band, .variant = variant, .cycles = variant->cycles};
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
  fp_step step = {.kind = FP_STEP_DISTRIBUTED,
                  .loop = fp_statement_loop(parts.items[0].items[0], depth)};
  for (size_t i = 0; i < parts.count; i++)
    add_child(self, &step, arrange_loop(self, parts.items[i], depth, false));
  if (step.cycles * CANDIDATE_GAIN < best->cycles)
    *best = step;
}

static void try_distribution(arranger *self, fp_group group, unsigned depth, fp_step *best)
{
  fp_arena *arena = &self->nest->arena;
  fp_dependences within = fp_dependences_within(self->nest->dependences, group, depth, arena);
  fp_groups parts = fp_dependence_components(within, group, arena);
  for (size_t i = 0; parts.count == 1 && i < within.count; i++)
    if (within.items[i].level == depth &&
        within.items[i].source->index > within.items[i].sink->index)
      note_obstacle(self, &within.items[i], fp_statement_loop(group.items[0], depth));
  fp_groups joined = join_siblings(parts, arena);
  try_parts(self, joined, depth, best);
  if (joined.count < parts.count)
    try_parts(self, parts, depth, best);
}

bool fp_any_step(const fp_step *step, bool (*holds)(const fp_step *))
{
  for (size_t i = 0; i < step->children.count; i++)
    if (fp_any_step(&step->children.items[i], holds))
      return true;
  return holds(step);
}

bool fp_step_rearranges(const fp_step *step)
{
  return step->kind != FP_STEP_LOOP && step->kind != FP_STEP_STATEMENT;
}

static bool try_blocking(arranger *self, fp_group group, unsigned depth, unsigned count,
                         bool is_narrow, fp_step *best)
{
  fp_blocking *blocking =
      self->blockings_left ? fp_try_blocking(self->nest, group, depth, count, is_narrow) : NULL;
  if (!blocking)
    return false;
  self->blockings_left--;
  arranger within = {.nest = &blocking->nest, .candidates_left = CANDIDATE_LIMIT};
  within.result.original_cycles = best->cycles;
  fp_step step = {.kind = FP_STEP_BLOCKED, .blocking = blocking};
  add_child(self, &step, arrange_loop(&within, blocking->nest.statements, depth, true));
  /* Blocks that run in source order gain nothing, whatever the model makes of their lengths. */
  if (!step.children.count || !fp_any_step(&step.children.items[0], fp_step_rearranges))
    return true;
  if (is_narrow && step.children.items[0].kind == FP_STEP_DISTRIBUTED)
    step.cycles -= fmin(step.cycles / 2, shared_cycles(self, group, depth));
  step.cycles += FAULT_CYCLES * floor((double)fp_expansion_bytes(blocking) / PAGE_BYTES);
  if (step.cycles * (best->kind == FP_STEP_BLOCKED ? CANDIDATE_GAIN : BLOCKING_GAIN) < best->cycles)
    *best = step;
  return true;
}

static void try_blockings(arranger *self, fp_group group, unsigned depth, fp_step *best)
{
  if (!try_blocking(self, group, depth, 2, false, best) &&
      try_blocking(self, group, depth, 1, true, best))
    try_blocking(self, group, depth, 1, false, best);
}

/* A wavefront frees a chain as an interchange does, but stores along rows. So it is preferred to
 * one that stores across them, whose speed turns on where the rows fall in the cache. */
static void try_skewing(arranger *self, fp_group group, unsigned depth, fp_step *best)
{
  bool scatters = best->kind == FP_STEP_BAND && fp_variant_scatters(best->band, best->variant);
  double rival = scatters ? fp_original_cycles(best->band) : best->cycles;
  fp_skewing found = fp_find_wavefront(self->nest, group, depth, rival / SKEWING_GAIN);
  if (!found.wavefront)
    found = fp_find_time_tiling(self->nest, group, depth, best->cycles / SKEWING_GAIN);
  if (found.wavefront || found.tiling)
    *best = (fp_step){.kind = FP_STEP_SKEWED, .skewing = found, .cycles = found.cycles};
}

static fp_step arrange_loop(arranger *self, fp_group group, unsigned depth, bool may_distribute)
{
  fp_step best = keep_loop(self, group, depth);
  if (!self->candidates_left || best.cycles < NEGLIGIBLE_SHARE * self->result.original_cycles)
    return best;
  self->candidates_left--;
  if (has_one_parent(group) && group.items[0]->depth >= depth + 2)
    try_band(self, group, depth, &best);
  if (may_distribute && group.count > 1)
    try_distribution(self, group, depth, &best);
  if (may_distribute && group.count > 1)
    try_blockings(self, group, depth, &best);
  if (self->may_skew)
    try_skewing(self, group, depth, &best);
  return best;
}

fp_step fp_source_step(fp_nest *nest)
{
  if (!nest->statements.items[0]->depth)
    return (fp_step){.kind = FP_STEP_STATEMENT, .statement = nest->statements.items[0]};
  return keep_loop(&(arranger){.nest = nest}, nest->statements, 0);
}

fp_arrangement fp_arrange(fp_nest *nest)
{
  arranger self = {.nest = nest};
  self.result.root = fp_source_step(nest);
  self.result.original_cycles = self.result.root.cycles;
  self.result.is_small = self.result.original_cycles < SMALL_NEST_CYCLES;
  if (!self.result.is_small) {
    self.candidates_left = CANDIDATE_LIMIT;
    self.blockings_left = BLOCKING_LIMIT;
    self.may_skew = true;
    self.result.root = arrange_loop(&self, nest->statements, 0, true);
  }
  return self.result;
}
