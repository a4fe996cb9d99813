#include "optimize/loops/fusion.h"
#include "support/number.h"

#include <inttypes.h>

const char *fp_sweep_name(const fp_sweep *sweep, fp_arena *arena)
{
  return sweep->position.line ? fp_arena_printf(arena, "line %u", sweep->position.line)
                              : fp_arena_printf(arena, "S%u", sweep->statements.items[0]->index);
}

static const char *part_text(const fp_fusion *self, const fp_sweep *sweep)
{
  if (sweep->is_light && !sweep->position.line)
    return NULL;
  if (sweep->turn != FP_RUNS_WITHIN)
    return sweep->turn == FP_RUNS_BEFORE ? "runs first" : "runs last";
  if (!sweep->places[0].loop)
    return "is embedded";
  if (sweep->is_merged) {
    const fp_sweep *first = sweep;
    while (first > self->sweeps && first->is_merged)
      first--;
    bool is_last = sweep + 1 == self->sweeps + self->count || !sweep[1].is_merged;
    return is_last && !fp_fusion_is_one_nest(self)
               ? fp_arena_printf(self->arena, "shares its innermost loop with %s%s",
                                 sweep > first + 1 ? "those from " : "",
                                 fp_sweep_name(first, self->arena))
               : NULL;
  }
  const char *peeling = sweep->peeled ? " has its boundary peeled" : "";
  if (!sweep->shifts[0])
    return sweep->peeled ? peeling + 1 : NULL;
  return fp_arena_printf(self->arena, "is shifted by %" PRId64 "%s%s", sweep->shifts[0],
                         sweep->peeled ? " and" : "", peeling);
}

static void explain_loops(fp_text *text, const fp_fusion *self)
{
  const fp_fused_index *places = fp_fusion_lead(self)->places;
  size_t loops = 0;
  for (size_t i = 0; i < self->count; i++)
    loops += self->sweeps[i].turn == FP_RUNS_WITHIN && self->sweeps[i].places[0].loop;
  fp_text_printf(text, "fused %zu loops along %s", loops, places[0].loop->name);
  if (self->shares_columns)
    fp_text_printf(text, " and %s", places[1].loop->name);
  if (self->strip > 1)
    fp_text_printf(text, ", %" PRId64 " iterations at a time", self->strip);
  if (self->tile)
    fp_text_printf(text, ", in tiles of %" PRId64 " along %s", self->tile, places[1].loop->name);
  const char *separator = ": ";
  for (size_t i = 0; i < self->count; i++) {
    const char *part = part_text(self, &self->sweeps[i]);
    if (part)
      fp_text_printf(text, "%s%s %s", separator, fp_sweep_name(&self->sweeps[i], self->arena),
                     part);
    separator = part ? ", " : separator;
  }
  fp_text_printf(text, "; ");
}

static void explain_shrinking(fp_text *text, const fp_fusion *self)
{
  const char *separator = "shrank ";
  for (size_t i = 0; i < self->arrays.count; i++) {
    const fp_shared_array *shared = &self->arrays.items[i];
    if (shared->is_scalar)
      fp_text_printf(text, "%s%s to a scalar", separator, shared->array->name);
    else if (shared->rows)
      fp_text_printf(text, "%s%s to %" PRId64 " %s%s", separator, shared->array->name, shared->rows,
                     shared->array->rank > 1 ? "row" : "element", shared->rows > 1 ? "s" : "");
    separator = shared->is_scalar || shared->rows ? ", " : separator;
  }
  if (*separator == ',')
    fp_text_printf(text, "; ");
}

static void explain_whole(fp_text *text, const fp_fusion *self)
{
  const fp_shared_array *all = self->arrays.items;
  for (size_t first = 0; first < self->arrays.count; first++) {
    bool is_new = all[first].why_whole != NULL;
    for (size_t i = 0; i < first; i++)
      is_new &= all[i].why_whole != all[first].why_whole;
    if (!is_new)
      continue;
    for (size_t i = first; i < self->arrays.count; i++)
      if (all[i].why_whole == all[first].why_whole &&
          (i == first || all[i].array != all[i - 1].array))
        fp_text_printf(text, "%s%s", i == first ? "did not shrink " : ", ", all[i].array->name);
    fp_text_printf(text, ", as %s; ", all[first].why_whole);
  }
}

void fp_explain_fusion(fp_text *text, const fp_fusion *fusion)
{
  explain_loops(text, fusion);
  explain_shrinking(text, fusion);
  explain_whole(text, fusion);
  for (size_t i = 0; i < fusion->notes.count; i++)
    fp_text_printf(text, "%s; ", fusion->notes.items[i]);
  if (fusion->is_assumed)
    fp_text_printf(text, "memory traffic falls by about %.0f%% where the data outgrow the caches; ",
                   100 * (1 - fusion->after / fusion->before));
  else
    fp_text_printf(text, "data moved falls from about %s to %s%s; ",
                   fp_bytes_text(fusion->arena, fusion->before),
                   fp_bytes_text(fusion->arena, fusion->after), fusion->depth ? " a step" : "");
}
