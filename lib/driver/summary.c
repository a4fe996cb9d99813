/* Loops in a few strings each, for annotations. */
#include "driver/analysis.h"

#include "model/regimes/distances.h"

#include <string.h>

static const char *formula_text(const fp_formula *formula, fp_arena *arena)
{
  fp_cases cases = fp_formula_cases(formula, arena);
  return fp_cases_text(&cases, arena);
}

static const char *reuse_text(const fp_table_row *row, fp_arena *arena)
{
  return fp_arena_printf(arena, "%s -> %s", row->from->text, row->to->text);
}

static bool read_alike(const fp_table_row *a, const fp_table_row *b)
{
  return a->loop == b->loop && strcmp(a->from->text, b->from->text) == 0 &&
         strcmp(a->to->text, b->to->text) == 0;
}

/* The first of the rows that read alike stands for them all, with the longest distance. */
static void add_reuse(fp_loop_summary *summary, const fp_table *table, size_t first,
                      const fp_reuse_distances *distances, fp_arena *arena)
{
  const fp_values *sizes = &distances->scales.typical;
  const fp_row_distance *longest = NULL;
  for (size_t i = 0; i < table->rows.count; i++) {
    if (!read_alike(&table->rows.items[i], &table->rows.items[first]))
      continue;
    if (i < first)
      return;
    const fp_row_distance *own = distances->rows ? &distances->rows[i] : NULL;
    if (own && own->is_known &&
        (!longest || fp_terms_at(own->lines, sizes) > fp_terms_at(longest->lines, sizes)))
      longest = own;
  }
  FP_PUSH(arena, summary->reuses, reuse_text(&table->rows.items[first], arena));
  FP_PUSH(arena, summary->distance_bytes,
          longest ? fp_distance_text(distances, longest->bytes, arena) : "?");
  FP_PUSH(arena, summary->distance_lines,
          longest ? fp_distance_text(distances, longest->lines, arena) : "?");
  FP_PUSH(arena, summary->iterations,
          longest ? fp_distance_text(distances, longest->iterations, arena) : "?");
}

static void summarize(fp_loop_summary *summary, const fp_table *table,
                      const fp_reuse_distances *distances, fp_arena *arena)
{
  for (size_t i = 0; i < table->rows.count; i++)
    if (table->rows.items[i].loop == summary->loop)
      add_reuse(summary, table, i, distances, arena);
  const fp_span_size *cost = table->iterations[summary->loop->index];
  summary->working_set_bytes = formula_text(&cost->bytes, arena);
  summary->references_per_iteration = formula_text(&cost->references, arena);
}

fp_loop_summary *fp_summarize_loops(const fp_region *region, const fp_machine *machine,
                                    fp_arena *arena)
{
  fp_reuse_analysis analysis;
  fp_reuse_distances distances = {0};
  fp_loop_summary *summaries = fp_analyze_reuse(&analysis, region, &(fp_options){0})
                                   ? FP_NEW_ARRAY(arena, fp_loop_summary, region->loops.count)
                                   : NULL;
  if (summaries)
    fp_find_reuse_distances(&distances, &analysis, machine);
  for (size_t i = 0; summaries && i < region->loops.count; i++) {
    summaries[i].loop = region->loops.items[i];
    summarize(&summaries[i], &analysis.table, &distances, arena);
  }
  fp_reuse_distances_clear(&distances);
  fp_reuse_analysis_clear(&analysis);
  return arena->failed ? NULL : summaries;
}
