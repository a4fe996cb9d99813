/* "footprint optimize": each nest is checked, planned and written, or left alone with a reason. */
#include "c/emit/rewriter.h"
#include "c/source/directives.h"
#include "c/source/run.h"
#include "optimize/loops/planner.h"
#include "optimize/loops/request.h"
#include "region/difficulty.h"

#include <stdlib.h>
#include <string.h>

static void summarise(fp_edit_job *job, const fp_finding *finding)
{
  fp_text_printf(&job->summary, "%s:%u:%u: %s\n", job->path, finding->position.line,
                 finding->position.column, finding->text);
}

void fp_rewriter_report(fp_rewriter *self, fp_position position, const char *text)
{
  fp_arena *arena = &self->job->arena;
  fp_finding finding = {.position = position, .text = fp_arena_printf(arena, "%s", text)};
  summarise(self->job, &finding);
  FP_PUSH(arena, self->job->findings, finding);
}

static void leave_alone(fp_rewriter *self, fp_position position, const char *reason)
{
  fp_rewriter_report(self, position, fp_arena_printf(&self->job->arena, "left alone: %s", reason));
}

static void warn(fp_rewriter *self, const fp_loop *loop, const char *text)
{
  fp_rewriter_report(self, loop->position, fp_arena_printf(&self->job->arena, "warning: %s", text));
}

/* Leave alone a nest that cannot be written, whatever its pragmas ask. */
static void give_up(fp_rewriter *self, const fp_region *region, const char *obstacle)
{
  const fp_loop *request = fp_first_tile_request(region->loops.items[0]);
  if (request)
    warn(self, request, fp_not_applied(&self->job->arena, "tile", obstacle));
  else
    leave_alone(self, region->position, obstacle);
}

fp_plan *fp_rewriter_plan(fp_rewriter *self, const fp_region *region, bool has_buffers)
{
  const fp_file *file = self->listing.file;
  const fp_symbol *function = ((const fp_region_origin *)region->origin)->function;
  /* Threads would share the rows that a shrunk array keeps. */
  if (!function->has_threads)
    fp_mark_non_escaping(&self->listing, &self->survey, region);
  for (size_t i = 0; i < region->arrays.count; i++)
    region->arrays.items[i]->is_non_escaping &= !fp_holds_pointers(region->arrays.items[i]->origin);
  const fp_back_end full = {.buffer_bytes = fp_buffer_budget(&self->listing, function),
                            .expands_scalars = true,
                            .sets_final_values = true,
                            .expands_arrays = true,
                            .shrinks_arrays = !fp_may_read_earlier_run(region),
                            .renames_scalars = true};
  fp_plan *plan = fp_plan_region(region, &self->job->machine, file->options,
                                 has_buffers ? &full : &(fp_back_end){0});
  self->job->arena.failed |= !plan;
  return plan;
}

/* Return what the new loops need besides the plan's sizes. */
static const char *further_conditions(fp_arena *arena, const fp_written_nest *nest)
{
  const char *text = "";
  for (size_t i = 0; i < nest->origin->pinned.count; i++) {
    fp_symbol *size = nest->origin->pinned.items[i];
    if (fp_symbol_value(nest->listing->file, size).origin == FP_VALUE_UNKNOWN)
      text = fp_arena_printf(arena, "%s%s %s == 1", text, *text ? " &&" : "; only if", size->name);
  }
  return fp_arena_printf(
      arena, "%s%s", text,
      nest->has_openmp ? "; not in builds with OpenMP, for which add '-- -fopenmp'" : "");
}

const char *fp_rewriter_replace(fp_rewriter *self, const fp_written_nest *nest, const fp_plan *plan)
{
  fp_edit_job *job = self->job;
  const fp_region *region = nest->region;
  fp_new_block block = fp_write_block(job, self->words, nest, plan);
  if (!block.text)
    return block.obstacle;
  const fp_decision *decision = &plan->decisions.items[0];
  if (decision->refused)
    warn(self, decision->refused, decision->warning);
  const fp_loop *request = fp_first_tile_request(region->loops.items[0]);
  fp_announcement said = {.begin = job->summary.length,
                          .finding = job->findings.count,
                          .needs_no_contraction = block.needs_no_contraction,
                          .needs_no_signed_zeros = block.needs_no_signed_zeros,
                          .request = request ? request->position : (fp_position){0}};
  fp_rewriter_report(self, region->position,
                     fp_arena_printf(&job->arena, "rewritten: %s%s", decision->text,
                                     further_conditions(&job->arena, nest)));
  if (!job->arena.failed) {
    fp_finding *finding = &job->findings.items[job->findings.count - 1], before = *finding;
    fp_stage stage = fp_region_stage(region, self->listing.file->options);
    const char *misses = fp_compare_misses(region, plan, &job->machine, &job->arena, finding);
    const char *overrun = fp_stage_end(stage).reason;
    if (overrun) {
      *finding = before;
      misses = fp_arena_printf(&job->arena, "  misses are not predicted: %s\n", overrun);
    }
    fp_text_printf(&job->summary, "%s", misses);
  }
  for (size_t i = 0; i < region->body.count; i++)
    said.nests += region->body.items[i].loop != NULL;
  said.end = job->summary.length;
  FP_PUSH(&job->arena, self->announcements, said);
  FP_PUSH(&job->arena, self->claims, fp_claim_for(nest, &block));
  return NULL;
}

/* Return why the plan cannot be written, if one without buffers is worth a try; or else NULL. That
 * try gets the reason as "earlier". */
static const char *rewrite_with(fp_rewriter *self, const fp_written_nest *nest, const char *earlier)
{
  const fp_region *region = nest->region;
  fp_plan *plan = fp_rewriter_plan(self, region, !earlier);
  if (!plan)
    return NULL;
  const char *obstacle = plan->schedule ? fp_rewriter_replace(self, nest, plan) : earlier;
  bool is_settled = !obstacle || !plan->redirections.count;
  const fp_decision *decision = &plan->decisions.items[0];
  if (is_settled && decision->refused && (!plan->schedule || obstacle))
    warn(self, decision->refused, decision->warning);
  if (!plan->schedule && (!earlier || decision->refused))
    fp_rewriter_report(self, region->position, decision->text);
  else if (is_settled && obstacle)
    give_up(self, region, obstacle);
  if (is_settled && decision->unfused_within)
    fp_rewriter_report(self, region->position, decision->unfused_within);
  fp_plan_free(plan);
  return is_settled ? NULL : obstacle;
}

static bool is_at(fp_position a, fp_position b)
{
  return a.line == b.line && a.column == b.column;
}

static void adopt(fp_rewriter *self, const fp_outcome *outcome)
{
  fp_edit_job *job = self->job;
  fp_announcement said = outcome->said;
  said.begin += job->summary.length;
  said.end += job->summary.length;
  said.finding += job->findings.count;
  fp_text_printf(&job->summary, "%s", outcome->summary);
  for (size_t i = 0; i < outcome->findings.count; i++)
    FP_PUSH(&job->arena, job->findings, outcome->findings.items[i]);
  if (!outcome->edit.text)
    return;
  FP_PUSH(&job->arena, self->announcements, said);
  FP_PUSH(&job->arena, self->claims, (fp_claim){.edit = outcome->edit});
}

static const fp_outcome *outcome_at(fp_outcome_list all, fp_position position)
{
  for (size_t i = 0; i < all.count; i++)
    if (is_at(all.items[i].position, position))
      return &all.items[i];
  return NULL;
}

void fp_rewrite_nest(fp_rewriter *self, const fp_region *region)
{
  const fp_outcome *respelt = outcome_at(self->of_modelled, region->position);
  if (respelt && respelt->edit.text) {
    adopt(self, respelt);
    return;
  }
  fp_written_nest nest;
  const char *obstacle = fp_written_nest_read(&nest, &self->listing, region);
  if (obstacle) {
    give_up(self, region, obstacle);
    return;
  }
  obstacle = rewrite_with(self, &nest, NULL);
  if (obstacle)
    rewrite_with(self, &nest, obstacle);
}

static bool comes_before(fp_position a, fp_position b)
{
  return a.line != b.line ? a.line < b.line : a.column <= b.column;
}

/* Return where the text ends that has been dealt with. */
static fp_position settle_skipped(fp_rewriter *self, const fp_skipped *loop)
{
  const fp_outcome *respelt = outcome_at(self->of_skipped, loop->position);
  if (respelt) {
    adopt(self, respelt);
    return respelt->edit.text ? respelt->end : loop->position;
  }
  const char *reason = loop->reason;
  for (size_t i = 0; i < self->later_obstacles.count; i++)
    if (is_at(self->later_obstacles.items[i].position, loop->position))
      reason = self->later_obstacles.items[i].text;
  leave_alone(self, loop->position, reason);
  return loop->position;
}

/* Go through the regions and the skipped loops in the order of the file. Return how many are not
 * within a nest that was rewritten whole. */
static size_t settle_nests(fp_rewriter *self, const fp_unit *unit)
{
  fp_position done = {0};
  size_t count = 0;
  for (size_t r = 0, s = 0;
       r + s < unit->regions.count + unit->skipped.count && !self->listing.file->arena.failed;) {
    const fp_region *region = r < unit->regions.count ? unit->regions.items[r] : NULL;
    const fp_skipped *loop = s < unit->skipped.count ? &unit->skipped.items[s] : NULL;
    if (loop && (!region || comes_before(loop->position, region->position))) {
      count += comes_before(done, loop->position);
      done = comes_before(done, loop->position) ? settle_skipped(self, loop) : done;
      s++;
    } else if (region && comes_before(done, region->position)) {
      size_t run = fp_rewrite_run(self, unit->regions.items + r, unit->regions.count - r);
      r += run;
      count += run;
    } else {
      r++;
    }
  }
  return count;
}

static void take_back(fp_edit_job *job, fp_announcement said, const char *flaw)
{
  fp_arena *arena = &job->arena;
  fp_finding *finding = &job->findings.items[said.finding];
  *finding =
      said.request.line
          ? (fp_finding){said.request, .text = fp_arena_printf(arena, "warning: %s",
                                                               fp_not_applied(arena, "tile", flaw))}
          : (fp_finding){finding->position, .text = fp_arena_printf(arena, "left alone: %s", flaw)};
  summarise(job, finding);
}

/* Make edits of the claims that hold. Return how many nests they rewrite. */
static size_t settle_claims(fp_rewriter *self)
{
  fp_edit_job *job = self->job;
  fp_check_claims(job, self->listing.file, self->claims);
  char *summary = fp_text_finish(&job->summary);
  job->arena.failed |= !summary;
  size_t nests = 0, unfused = 0, ordered = 0, copied = 0;
  for (size_t i = 0; !job->arena.failed && i < self->claims.count; i++) {
    fp_announcement said = self->announcements.items[i];
    if (!self->claims.items[i].flaw) {
      FP_PUSH(&job->arena, job->edits, self->claims.items[i].edit);
      nests += said.nests;
      unfused += said.needs_no_contraction ? said.nests : 0;
      ordered += said.needs_no_signed_zeros ? said.nests : 0;
      continue;
    }
    fp_text_printf(&job->summary, "%.*s", (int)(said.begin - copied), summary + copied);
    take_back(job, said, self->claims.items[i].flaw);
    copied = said.end;
  }
  fp_text_printf(&job->summary, "%s", summary ? summary + copied : "");
  free(summary);
  if (unfused)
    fp_text_printf(&job->summary,
                   "%s: GCC with FMA would round %zu of the nests otherwise, so it keeps their "
                   "loops; to avoid that, give -ffp-contract=off both here and to GCC\n",
                   job->path, unfused);
  if (ordered)
    fp_text_printf(&job->summary,
                   "%s: GCC could give a zero from fmax or fmin another sign in %zu of the nests, "
                   "so it keeps their loops; to avoid that, give it -fno-signed-zeros\n",
                   job->path, ordered);
  return nests;
}

/* Flags that choose an optimisation level or an instruction set are taken to be the build's own. A
 * build that does not ask for the machine's wide vectors will not get them. */
static void narrow_vectors(fp_machine *machine, fp_file *file)
{
  bool has_build_flags = false;
  for (int i = 0; i < file->source->flag_count; i++)
    has_build_flags |= strncmp(file->source->flags[i], "-O", 2) == 0 ||
                       strncmp(file->source->flags[i], "-march=", 7) == 0;
  if (!has_build_flags || !fp_macro_body(file, "__x86_64__", 0) ||
      fp_macro_body(file, "__AVX512F__", 0))
    return;
  unsigned bytes = fp_macro_body(file, "__AVX__", 0) ? 32 : 16;
  machine->vector_bytes = bytes < machine->vector_bytes ? bytes : machine->vector_bytes;
  machine->vector_registers = 16;
}

bool fp_rewrite_nests(fp_file *file, const fp_unit *unit, void *data, fp_error *error)
{
  fp_edit_job *job = data;
  fp_rewriter self = {.job = job, .listing = fp_listing_read(file)};
  narrow_vectors(&job->machine, file);
  self.words = fp_vocabulary_of(&self.listing);
  job->line_numbers = fp_line_numbers_read(file, &job->arena);
  fp_rewrite_respelt(&self, unit);
  size_t nests = settle_nests(&self, unit);
  size_t rewritten = settle_claims(&self);
  job->found_rewritten = file->rewritten_nests > 0;
  fp_text_printf(&job->summary, "%s: %zu of %zu nests rewritten", job->path, rewritten, nests);
  if (file->rewritten_nests)
    fp_text_printf(&job->summary, ", besides %zu from an earlier run", file->rewritten_nests);
  fp_text_printf(&job->summary, "\n");
  return (!file->arena.failed && !job->arena.failed) || fp_fail_memory(error);
}
