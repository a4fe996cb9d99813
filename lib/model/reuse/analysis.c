#include "model/reuse/analysis.h"

#include "model/reuse/find_pairs.h"
#include "model/reuse/sizes.h"
#include "region/bind.h"
#include "support/budget.h"

enum { STAND_IN_STEP = 8 };

/* Of the stage for all formulas, and of what is left of that for the totals and for the pairs. */
static const double FORMULA_SHARE = 0.5, PHASE_SHARE = 0.5;

static isl_set *formula_context(const fp_region *region)
{
  return isl_set_intersect(fp_assumed_sizes(region), isl_set_copy(region->context));
}

/* Which reference meets which is the same for all but tiny tiles, so any sizes will do for the
 * table. Exact distances in partial tiles have too many cases, so for them "bind_known" fixes the
 * extents too. */
static void bind_steps(fp_reuse_analysis *analysis, bool bind_known)
{
  const fp_region *region = analysis->region;
  fp_parameter *values = FP_NEW_ARRAY(&analysis->arena, fp_parameter, region->parameters.count);
  for (size_t i = 0; values && i < region->parameters.count; i++) {
    bool is_step = fp_is_tile_size(region, i);
    if (is_step || bind_known)
      values[i] = region->parameters.items[i];
    if (is_step && values[i].origin == FP_VALUE_UNKNOWN) {
      values[i] = (fp_parameter){.origin = FP_VALUE_GIVEN, .value = STAND_IN_STEP};
      analysis->has_stand_in_steps = true;
    }
  }
  fp_error ignored = {0}; /* without the copy there are no pairs, which the report says */
  analysis->stepped = values ? fp_region_bind(region, values, &ignored) : NULL;
  analysis->numbers = &analysis->stepped_totals;
  if (analysis->stepped && !analysis->has_stand_in_steps) {
    isl_set *known =
        isl_set_intersect(fp_known_sizes(analysis->stepped), formula_context(analysis->stepped));
    analysis->stepped_totals = fp_region_totals(analysis->stepped, known, &analysis->arena);
    isl_set_free(known);
  }
}

static const fp_region *find_pairs(fp_reuse_analysis *analysis, const fp_options *options)
{
  const fp_region *region = analysis->region;
  if (fp_region_has_symbolic_step(region)) {
    bind_steps(analysis, options->pairs);
    region = analysis->stepped;
  }
  analysis->has_pairs = region && fp_find_pairs(region, &analysis->pairs, !options->pairs);
  if (!analysis->has_pairs)
    fp_pairs_clear(&analysis->pairs);
  return region;
}

static void measure_pairs(fp_reuse_analysis *analysis, const fp_region *region)
{
  isl_set *sizes = formula_context(region);
  analysis->exact = FP_NEW_ARRAY(&analysis->arena, fp_exact_reuse, analysis->pairs.list.count);
  for (size_t i = 0; analysis->exact && i < analysis->pairs.list.count; i++)
    analysis->exact[i] = fp_pair_measure(region, &analysis->pairs.list.items[i], sizes);
  isl_set_free(sizes);
}

static void add_tiled_tables(fp_reuse_analysis *analysis, const fp_options *options)
{
  const fp_region *region = analysis->region;
  unsigned deepest = 0;
  for (size_t i = 0; i < region->loops.count; i++) {
    unsigned depth = fp_tiled_depth(&analysis->table, region->loops.items[i]);
    deepest = depth > deepest ? depth : deepest;
  }
  for (size_t i = 0; i < region->loops.count; i++) {
    const fp_loop *loop = region->loops.items[i];
    unsigned depth = fp_tiled_depth(&analysis->table, loop);
    if (depth && depth < deepest && !options->tiles) {
      analysis->tiled_left_out++;
    } else if (depth) {
      fp_tiled_table *tiled = FP_NEW(&analysis->arena, fp_tiled_table);
      if (tiled && FP_PUSH(&analysis->arena, analysis->tiled, tiled))
        fp_tiled_table_build(tiled, region, &analysis->table, loop, options->tile_order,
                             analysis->sizes);
    }
  }
}

bool fp_analyze_reuse(fp_reuse_analysis *analysis, const fp_region *region,
                      const fp_options *options)
{
  *analysis = (fp_reuse_analysis){
      .region = region, .known = fp_known_sizes(region), .assumed = fp_assumed_sizes(region)};
  analysis->sizes =
      isl_set_intersect(isl_set_copy(analysis->assumed), isl_set_copy(region->context));
  analysis->numbers = &analysis->totals;
  /* A formula may stay unknown, so that enough of the budget is left for counting misses. */
  fp_budget formulas = fp_budget_begin_share(region->isl, FORMULA_SHARE);
  fp_budget budget = fp_budget_begin_share(region->isl, PHASE_SHARE);
  analysis->totals = fp_region_totals(region, analysis->sizes, &analysis->arena);
  fp_budget_end(budget);
  budget = fp_budget_begin_share(region->isl, PHASE_SHARE);
  const fp_region *with_pairs = find_pairs(analysis, options);
  fp_budget_end(budget);
  fp_table_build(&analysis->table, region, &analysis->pairs, analysis->sizes);
  if (!fp_region_has_symbolic_step(region))
    add_tiled_tables(analysis, options);
  if (options->pairs && analysis->has_pairs && !analysis->has_stand_in_steps)
    measure_pairs(analysis, with_pairs);
  fp_budget_end(formulas);
  return !analysis->arena.failed && !analysis->table.arena.failed;
}

void fp_reuse_analysis_clear(fp_reuse_analysis *analysis)
{
  for (size_t i = 0; analysis->exact && i < analysis->pairs.list.count; i++) {
    fp_formula_clear(&analysis->exact[i].distance);
    fp_formula_clear(&analysis->exact[i].time);
  }
  for (size_t i = 0; i < analysis->tiled.count; i++)
    fp_table_clear(&analysis->tiled.items[i]->table);
  fp_table_clear(&analysis->table);
  fp_pairs_clear(&analysis->pairs);
  fp_region_free(analysis->stepped);
  fp_totals_clear(&analysis->totals);
  fp_totals_clear(&analysis->stepped_totals);
  isl_set_free(analysis->known);
  isl_set_free(analysis->assumed);
  isl_set_free(analysis->sizes);
  fp_arena_clear(&analysis->arena);
  *analysis = (fp_reuse_analysis){0};
}
