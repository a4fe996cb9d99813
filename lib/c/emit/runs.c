/* Neighbouring nests are planned together to see which of them fuse. Each such group is then read,
 * planned and written by itself, so that it has checks of its own and the rest keep their text. */
#include "c/emit/rewriter.h"

#include "c/source/run.h"

/* More than can be fused into one, and few enough that the time stays linear. */
enum { LONGEST_RUN = 32 };

typedef struct {
  fp_rewriter *rewriter;
  fp_region *const *nests;
  size_t count;
  fp_region *region;
} run;

static bool is_movable(fp_rewriter *self, const fp_region *region)
{
  fp_written_nest nest;
  return !fp_written_nest_read(&nest, &self->listing, region);
}

static fp_region *read_nests(fp_rewriter *self, fp_region *const *nests, size_t count)
{
  fp_region *region =
      fp_read_run(&self->listing, nests[0], fp_run_statements(nests[0], nests[count - 1]));
  size_t loops = 0;
  for (size_t i = 0; region && i < region->body.count; i++)
    loops += region->body.items[i].loop != NULL;
  if (loops == count && is_movable(self, region))
    return region;
  fp_region_free(region);
  return NULL;
}

/* Take the most nests that make one region: all, or else by bisection. */
static run longest_run(fp_rewriter *self, fp_region *const *nests, size_t available)
{
  size_t most = 1;
  while (most < available && most < LONGEST_RUN &&
         fp_are_neighbours(&self->listing, nests[most - 1], nests[most]))
    most++;
  run best = {self, nests, 1, NULL};
  for (size_t count = most; best.count < most; count = (best.count + most + 1) / 2) {
    fp_region *region = read_nests(self, nests, count);
    if (!region) {
      most = count - 1;
      continue;
    }
    fp_region_free(best.region);
    best = (run){self, nests, count, region};
  }
  return best;
}

static size_t loops_in(const fp_region *region, size_t first, size_t end)
{
  size_t count = 0;
  for (size_t i = first; i < end; i++)
    count += region->body.items[i].loop != NULL;
  return count;
}

/* Return NULL, or why the plan cannot be written. */
static const char *write_fused(fp_rewriter *self, const fp_region *region, const fp_plan *plan)
{
  if (!plan || plan->decisions.count != 1 || !plan->schedule)
    return "it is too complex to analyse within the budget";
  fp_written_nest nest;
  const char *obstacle = fp_written_nest_read(&nest, &self->listing, region);
  return obstacle ? obstacle : fp_rewriter_replace(self, &nest, plan);
}

static const char *fuse(fp_rewriter *self, fp_region *const *nests, size_t count)
{
  fp_region *region = read_nests(self, nests, count);
  const char *obstacle = "they cannot be moved together";
  for (int has_buffers = 1; region && obstacle && has_buffers >= 0; has_buffers--) {
    fp_plan *plan = fp_rewriter_plan(self, region, has_buffers);
    const char *own = write_fused(self, region, plan);
    obstacle = has_buffers || !own ? own : obstacle;
    fp_plan_free(plan);
  }
  fp_region_free(region);
  return obstacle;
}

/* Rewrite the nests that "decision" covers, and return how many they are. */
static size_t follow(const run *whole, const fp_plan *outline, const fp_decision *decision)
{
  fp_rewriter *self = whole->rewriter;
  fp_region *const *nests = whole->nests + loops_in(whole->region, 0, decision->first);
  size_t count = loops_in(whole->region, decision->first, decision->end);
  if (count == whole->count && !write_fused(self, whole->region, outline))
    return count;
  const char *obstacle = count > 1 ? fuse(self, nests, count) : NULL;
  if (obstacle)
    fp_rewriter_report(
        self, decision->position,
        fp_arena_printf(&self->job->arena, "not fused with the loops that follow: %s", obstacle));
  for (size_t i = 0; (count == 1 || obstacle) && i < count; i++)
    fp_rewrite_nest(self, nests[i]);
  return count;
}

size_t fp_rewrite_run(fp_rewriter *self, fp_region *const *nests, size_t count)
{
  bool may_fuse = self->listing.file->options->fuse != FP_CHOICE_OFF;
  run whole = longest_run(self, nests, may_fuse ? count : 1);
  fp_plan *outline = whole.region ? fp_rewriter_plan(self, whole.region, true) : NULL;
  size_t done = 0;
  for (size_t i = 0; outline && i < outline->decisions.count; i++) {
    /* A group that the limit may have cut short is looked at again. */
    if (done > LONGEST_RUN / 2 && whole.count == LONGEST_RUN && i + 1 == outline->decisions.count)
      break;
    const fp_decision *decision = &outline->decisions.items[i];
    done += follow(&whole, outline, decision);
    if (decision->unfused)
      fp_rewriter_report(self, decision->position, decision->unfused);
  }
  fp_plan_free(outline);
  fp_region_free(whole.region);
  if (!done)
    fp_rewrite_nest(self, nests[0]);
  done = done ? done : 1;
  if (may_fuse && done < count && fp_is_parted_by_declaration(nests[done - 1], nests[done]))
    fp_rewriter_report(self, nests[done]->position,
                       fp_arena_printf(&self->job->arena,
                                       "not considered for fusion with line %u: a declaration "
                                       "stands between them; move it above both",
                                       nests[done - 1]->position.line));
  return done;
}
