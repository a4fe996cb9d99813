/* A region grows from a statement that holds a loop: forwards, then backwards, as far as the whole
 * can be modelled. Doubling and halving the length keeps that to O(n log n) statements read. Where
 * the first statement cannot be modelled alone, the search goes on inside it. */
#include "c/source/search.h"
#include "c/source/unwritten.h"

#include "c/source/extract.h"
#include "c/source/origin.h"
#include "c/source/pragmas.h"

#include <string.h>

typedef struct {
  isl_ctx *isl;
  fp_file *file;
  fp_symbol *function;
  fp_unit *unit;
  fp_marked_list marked;
  const fp_refusal *around; /* why the nearest skipped loop around the search was skipped */
  bool failed;
} search;

/* The statements from "begin" up to "end" of a list, and their model. */
typedef struct {
  fp_syntax *const *statements;
  size_t begin, end;
  fp_region *region;
} run;

static bool try_run(search *s, run *best, size_t begin, size_t end, fp_refusal *refusal)
{
  fp_region *region =
      fp_extract(s->isl, s->file, s->function, best->statements + begin, end - begin, refusal);
  if (!region)
    return false;
  fp_region_free(best->region);
  *best = (run){best->statements, begin, end, region};
  return true;
}

/* Add up to "room" statements at one end of "best". */
static void grow(search *s, run *best, size_t room, bool forwards)
{
  bool doubling = true;
  for (size_t step = 1; room > 0; step = doubling ? 4 * step : (room + 1) / 2) {
    step = step < room ? step : room;
    fp_refusal refusal;
    if (try_run(s, best, best->begin - (forwards ? 0 : step), best->end + (forwards ? step : 0),
                &refusal)) {
      room -= step;
    } else if (refusal.is_past_limit) {
      return; /* Attempts are costly by now, and where a limit cuts the run is arbitrary. */
    } else {
      room = step - 1;
      doubling = false;
    }
  }
}

static bool has_array_in_loop(const fp_region *region)
{
  for (size_t i = 0; i < region->references.count; i++)
    if (region->references.items[i]->statement->parent)
      return true;
  return false;
}

static void keep(search *s, const run *found)
{
  if (!has_array_in_loop(found->region)) {
    fp_region_free(found->region);
    return;
  }
  fp_settle_pragmas(s->file, found->region, found->statements[found->begin]->first,
                    found->statements[found->end - 1]->last);
  if (s->file->reading_for != FP_FOR_REWRITING)
    fp_note_unwritten_arrays(s->file, found->region);
  s->failed |= !fp_unit_add_region(s->unit, found->region);
}

static void skip(search *s, const fp_syntax *loop, const fp_refusal *refusal)
{
  s->failed |= !fp_unit_add_skipped(s->unit, (fp_skipped){.function = s->function->name,
                                                          .file = s->file->path,
                                                          .position = fp_position_of(s->file, loop),
                                                          .reason = refusal->reason,
                                                          .hint = refusal->hint});
  if (refusal->warning)
    fp_unit_warn(s->unit, s->file->path, fp_position_of(s->file, loop), refusal->warning);
  /* Comments go only above regions, so this is the one place to say it. */
  if (s->file->reading_for == FP_FOR_COMMENTS && refusal->is_past_limit)
    fp_unit_warn(s->unit, s->file->path, fp_position_of(s->file, loop),
                 fp_arena_printf(&s->file->arena, "not analysed: %s", refusal->reason));
}

static void search_inside(search *s, const fp_syntax *node);

/* One obstacle stops every loop around it, and is listed for the outermost. */
static void search_refused(search *s, const fp_syntax *node, const fp_refusal *refusal)
{
  const fp_refusal *around = s->around;
  if (fp_is_loop(node)) {
    if (!around || strcmp(around->reason, refusal->reason) != 0)
      skip(s, node, refusal);
    fp_note_obstacle(s->file, node, refusal->reason);
    s->around = refusal;
  }
  /* Each loop inside might take as long again. */
  if (!refusal->warning || !fp_is_loop(node))
    search_inside(s, node);
  s->around = around;
}

/* Return the end of the run that starts at "first", given that those before "taken" are in use. */
static size_t search_from(search *s, fp_syntax *const *statements, size_t count, size_t taken,
                          size_t first)
{
  run best = {.statements = statements};
  fp_refusal refusal;
  if (!try_run(s, &best, first, first + 1, &refusal)) {
    search_refused(s, statements[first], &refusal);
    return first + 1;
  }
  grow(s, &best, count - best.end, true);
  grow(s, &best, first - taken, false);
  keep(s, &best);
  return best.end;
}

static void search_nests(search *s, fp_syntax *const *statements, size_t count)
{
  for (size_t i = 0; i < count; i++)
    if (fp_is_loop(statements[i]))
      search_from(s, statements + i, 1, 0, 0);
    else
      search_inside(s, statements[i]);
}

static void search_sequence(search *s, fp_syntax *const *statements, size_t count)
{
  if (s->file->reading_for != FP_FOR_ANALYSIS) {
    search_nests(s, statements, count);
    return;
  }
  size_t loops = 0;
  for (size_t i = 0; i < count; i++)
    loops += statements[i]->has_loop;
  run whole = {.statements = statements};
  fp_refusal refusal;
  if (loops && count > 1 && try_run(s, &whole, 0, count, &refusal)) {
    keep(s, &whole);
    return;
  }
  size_t taken = 0;
  for (size_t i = 0; i < count; i++)
    if (i >= taken && statements[i]->has_loop)
      taken = search_from(s, statements, count, taken, i);
}

/* Return the marked part that "node" starts in, counting from 1, or 0 for none. */
static size_t part_of(const search *s, const fp_syntax *node)
{
  if (!s->marked.count)
    return 1;
  unsigned offset = fp_offset_of(node);
  for (size_t i = 0; i < s->marked.count; i++)
    if (offset >= s->marked.items[i].begin && offset < s->marked.items[i].end)
      return i + 1;
  return 0;
}

static void search_inside(search *s, const fp_syntax *node)
{
  fp_syntax *const *children = node->children.items;
  size_t end = 0;
  if (s->file->reading_for != FP_FOR_ANALYSIS && node->has_loop && fp_is_rewritten(s->file, node)) {
    s->file->rewritten_nests++;
    return;
  }
  for (size_t begin = 0; node->has_loop && begin < node->children.count; begin = end) {
    size_t part = part_of(s, children[begin]);
    end = begin + 1;
    while (part && node->kind == CXCursor_CompoundStmt && end < node->children.count &&
           part_of(s, children[end]) == part)
      end++;
    if (part)
      search_sequence(s, children + begin, end - begin);
    else
      search_inside(s, children[begin]);
  }
}

bool fp_search_function(isl_ctx *isl, fp_file *file, fp_symbol *function, fp_unit *unit)
{
  if (!function->definition->has_loop)
    return true;
  search s = {isl, file, function, unit, fp_marked_parts(file, function->definition), NULL, false};
  search_inside(&s, function->definition);
  return !s.failed && fp_warn_of_pragmas(file, function, unit);
}
