/* Tile loops go around the source's own loops. Where a request covers all the loops of a band that
 * may be permuted, the search's order, register tile and copies are kept within the tile. */
#include "optimize/loops/request.h"

#include "optimize/loops/arrange.h"
#include "optimize/loops/explain.h"
#include "optimize/loops/obstacle.h"
#include "optimize/loops/search.h"
#include "support/number.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
  fp_planned_nest *nest;
  bool is_plain;
  fp_text done;
  fp_answer answer;
} responder;

static bool holds_off(const fp_loop *loop)
{
  bool found = loop->request.is_off;
  for (size_t i = 0; i < loop->body.count; i++)
    found |= loop->body.items[i].loop && holds_off(loop->body.items[i].loop);
  return found;
}

const fp_loop *fp_first_tile_request(const fp_loop *loop)
{
  const fp_loop *found = loop->request.tile_count ? loop : NULL;
  for (size_t i = 0; !found && i < loop->body.count; i++)
    if (loop->body.items[i].loop)
      found = fp_first_tile_request(loop->body.items[i].loop);
  return found;
}

bool fp_loop_is_controlled(const fp_loop *loop)
{
  return holds_off(loop) || fp_first_tile_request(loop);
}

static fp_step refuse(responder *self, const fp_loop *loop, const char *reason)
{
  if (!self->answer.refused)
    self->answer = (fp_answer){.refused = loop, .text = reason};
  return (fp_step){0};
}

static fp_step arrange(responder *self, fp_group group, unsigned depth);

/* Keep the loop at "depth", and obey the requests inside it. */
static fp_step keep(responder *self, fp_group group, unsigned depth)
{
  fp_step step = {.kind = FP_STEP_LOOP, .loop = fp_statement_loop(group.items[0], depth)};
  for (size_t start = 0, end = 0; start < group.count; start = end) {
    const fp_statement *first = group.items[start];
    while (end < group.count &&
           fp_statement_place(group.items[end], depth + 1) == fp_statement_place(first, depth + 1))
      end++;
    fp_step child = {.kind = FP_STEP_STATEMENT, .statement = first};
    if (first->parent != step.loop)
      child = arrange(self, (fp_group){group.items + start, end - start, 0}, depth + 1);
    FP_PUSH(&self->nest->arena, step.children, child);
  }
  return step;
}

/* Return the innermost of the loops around "statement" that "loop" asks to tile; or NULL if there
 * are too few. */
static const fp_loop *last_tiled(const fp_loop *loop, const fp_statement *statement)
{
  unsigned end = loop->depth + loop->request.tile_count;
  return statement->depth >= end ? fp_statement_loop(statement, end - 1) : NULL;
}

static bool is_uniform(const fp_loop *loop, fp_group group)
{
  for (size_t i = 1; i < group.count; i++)
    if (last_tiled(loop, group.items[i]) != last_tiled(loop, group.items[0]))
      return false;
  return true;
}

static bool is_whole_band(const fp_loop *loop, fp_group group)
{
  const fp_loop *last = last_tiled(loop, group.items[0]);
  for (size_t i = 0; i < group.count; i++)
    if (group.items[i]->parent != last)
      return false;
  for (const fp_loop *inner = last; inner != loop; inner = inner->parent)
    if (inner->request.tile_count)
      return false;
  return last != loop;
}

/* Give the search's best variant the requested tiles. False if they do not suit it. */
static bool adapt_best(const responder *self, const fp_band *band, fp_variant *variant)
{
  const fp_request *request = &fp_band_loop(band, band->first)->request;
  *variant = fp_best_variant(band, self->nest->buffer_bytes);
  variant->is_tiled = true;
  for (unsigned d = band->first; d < band->depth; d++) {
    variant->tiles[d] = request->tiles[d - band->first];
    variant->jams[d] = fp_gcd(variant->jams[d], variant->tiles[d]);
    if (variant->tiles[d] > 1 && !fp_band_can_block(band, d))
      return false;
  }
  if (fp_variant_buffer_bytes(band, variant) > self->nest->buffer_bytes)
    variant->packed = 0;
  return fp_variant_keeps_order(band, variant);
}

static void describe_tiles(fp_text *text, const fp_band *band)
{
  const fp_request *request = &fp_band_loop(band, band->first)->request;
  for (unsigned i = 0; i < request->tile_count; i++)
    fp_text_printf(text, "%s%s", i ? ", " : "; tiled ", fp_band_loop(band, band->first + i)->name);
  for (unsigned i = 0; i < request->tile_count; i++)
    fp_text_printf(text, "%s%" PRId64, i ? ", " : " by ", request->tiles[i]);
  fp_text_printf(text, ", as a pragma asks");
}

static void describe_inside(fp_text *text, const fp_step *step)
{
  fp_variant untiled = *step->variant;
  untiled.is_tiled = false;
  fp_step inside = *step;
  inside.variant = &untiled;
  fp_text clauses = {0};
  fp_explain_step(&clauses, &inside);
  if (clauses.length > 2)
    fp_text_printf(text, "; %.*s", (int)clauses.length - 2, clauses.data);
  free(fp_text_finish(&clauses));
}

/* All of "group" lies in the same tiled loops. */
static fp_step tile(responder *self, fp_group group, const fp_loop *loop)
{
  fp_arena *arena = &self->nest->arena;
  bool is_whole = is_whole_band(loop, group);
  const fp_band *band =
      fp_band_new(self->nest, is_whole ? group : (fp_group){group.items, 1, 0}, loop->depth);
  fp_variant *variant = FP_NEW(arena, fp_variant);
  if (!band || !variant)
    return (fp_step){0};
  const char *obstacle = fp_tiling_obstacle(self->nest, group, band, loop);
  if (obstacle)
    return refuse(self, loop, fp_arena_printf(arena, "the tiles would reverse %s", obstacle));
  describe_tiles(&self->done, band);
  fp_step step = {.kind = FP_STEP_BAND, .band = band, .variant = variant};
  if (is_whole && !self->is_plain && adapt_best(self, band, variant)) {
    describe_inside(&self->done, &step);
    return step;
  }
  step = keep(self, group, loop->depth);
  for (unsigned i = loop->request.tile_count; i-- > 0;) {
    fp_step around = {.kind = FP_STEP_LOOP,
                      .loop = fp_band_loop(band, loop->depth + i),
                      .band = band,
                      .tile_size = loop->request.tiles[i]};
    FP_PUSH(arena, around.children, step);
    step = around;
  }
  return step;
}

/* Split "group" into as few parts as dependences allow, such that each is uniform. */
static fp_groups uniform_parts(responder *self, fp_group group, const fp_loop *loop)
{
  fp_arena *arena = &self->nest->arena;
  fp_groups cycles = fp_dependence_components(
      fp_dependences_within(self->nest->dependences, group, loop->depth, arena), group, arena);
  fp_groups parts = {0};
  const fp_statement *previous = NULL;
  for (size_t i = 0; i < cycles.count && !arena->failed; i++) {
    fp_group cycle = cycles.items[i];
    if (!is_uniform(loop, cycle)) {
      refuse(self, loop,
             fp_arena_printf(arena,
                             "the loops are not perfectly nested, and separating them would "
                             "reverse %s",
                             fp_distribution_obstacle(self->nest, cycle, loop)));
      return (fp_groups){0};
    }
    bool continues = previous && previous->index < cycle.items[0]->index &&
                     last_tiled(loop, previous) == last_tiled(loop, cycle.items[0]);
    if (!continues && !FP_PUSH(arena, parts, (fp_group){0}))
      break;
    for (size_t s = 0; s < cycle.count; s++)
      FP_PUSH(arena, parts.items[parts.count - 1], cycle.items[s]);
    previous = cycle.items[cycle.count - 1];
  }
  return arena->failed ? (fp_groups){0} : parts;
}

static fp_step distribute(responder *self, fp_group group, const fp_loop *loop)
{
  fp_groups parts = uniform_parts(self, group, loop);
  fp_step step = {.kind = FP_STEP_DISTRIBUTED, .loop = loop};
  fp_text_printf(&self->done, "; distributed %s into %zu loops", loop->name, parts.count);
  for (size_t i = 0; i < parts.count; i++) {
    fp_group part = parts.items[i];
    fp_step child =
        last_tiled(loop, part.items[0]) ? tile(self, part, loop) : keep(self, part, loop->depth);
    FP_PUSH(&self->nest->arena, step.children, child);
  }
  return step;
}

static unsigned height(const fp_loop *loop)
{
  unsigned inner = 0;
  for (size_t i = 0; i < loop->body.count; i++) {
    unsigned own = loop->body.items[i].loop ? height(loop->body.items[i].loop) : 0;
    inner = own > inner ? own : inner;
  }
  return inner + 1;
}

static fp_step arrange(responder *self, fp_group group, unsigned depth)
{
  const fp_loop *loop = fp_statement_loop(group.items[0], depth);
  unsigned count = loop->request.tile_count;
  if (!count)
    return keep(self, group, depth);
  if (holds_off(loop))
    return refuse(self, loop, "another pragma turns a loop of its nest off");
  if (count > height(loop))
    return refuse(self, loop,
                  fp_arena_printf(&self->nest->arena,
                                  "it gives %u sizes, but the nest from loop %s is %u deep", count,
                                  loop->name, height(loop)));
  if (!is_uniform(loop, group))
    return distribute(self, group, loop);
  return last_tiled(loop, group.items[0]) ? tile(self, group, loop) : keep(self, group, depth);
}

fp_answer fp_answer_requests(fp_planned_nest *nest, bool is_plain)
{
  responder self = {.nest = nest, .is_plain = is_plain};
  fp_step root = arrange(&self, nest->statements, 0);
  const char *done = fp_arena_adopt(&nest->arena, fp_text_finish(&self.done));
  if (self.answer.refused)
    return self.answer;
  self.answer.root = FP_NEW(&nest->arena, fp_step);
  if (nest->arena.failed || !done || !*done)
    return (fp_answer){.text = "its loop holds no statement that runs"};
  *self.answer.root = root;
  self.answer.text = done + 2; /* past the first "; " */
  return self.answer;
}
