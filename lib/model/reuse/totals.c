#include "model/reuse/totals.h"

#include "model/reuse/origins.h"
#include "model/reuse/sizes.h"
#include "support/budget.h"

enum { OPERATIONS_PER_REGION = 3000000 };

/* Leave out the sizes at which a reference never runs (or has no full tile), as far as any are
 * left. */
static isl_set *where_all_run(const fp_span *span, isl_set *context)
{
  for (size_t i = 0; i < span->parts.count; i++) {
    if (!span->parts.items[i].weight)
      continue;
    isl_set *runs = isl_set_params(isl_set_copy(span->parts.items[i].visits));
    if (isl_set_is_disjoint(runs, context) == isl_bool_false)
      context = isl_set_coalesce(isl_set_intersect(context, isl_set_copy(runs)));
    isl_set_free(runs);
  }
  return context;
}

fp_totals fp_region_totals(const fp_region *region, isl_set *sizes, fp_arena *arena)
{
  fp_span span = {0};
  fp_budget budget = fp_budget_begin(region->isl, OPERATIONS_PER_REGION);
  for (size_t i = 0; i < region->references.count; i++) {
    const fp_reference *reference = region->references.items[i];
    fp_span_add_tiled(&span, reference, isl_set_copy(reference->statement->domain), 0);
  }
  fp_formula scope = {.context = isl_set_copy(sizes)};
  if (fp_region_has_symbolic_step(region))
    scope.context = where_all_run(&span, scope.context);
  isl_set *known = fp_known_sizes(region);
  isl_set *usual = isl_set_copy(scope.context);
  if (isl_set_is_disjoint(usual, known) == isl_bool_false)
    usual = isl_set_intersect(usual, isl_set_copy(known));
  usual = where_all_run(&span, usual);
  scope.typical = fp_typical_point(region, usual, true);
  isl_set_free(usual);
  isl_set_free(known);
  span.arena.failed |= !fp_budget_end(budget);

  fp_totals totals = {fp_span_measure(&span, FP_VISITS, NULL, &scope),
                      fp_span_measure(&span, FP_BYTES, NULL, &scope),
                      FP_NEW_ARRAY(arena, fp_formula, region->arrays.count), 0};
  totals.array_count = totals.array_bytes ? region->arrays.count : 0;
  for (size_t i = 0; i < totals.array_count; i++)
    totals.array_bytes[i] = fp_span_measure(&span, FP_BYTES, region->arrays.items[i], &scope);
  fp_formula_clear(&scope);
  fp_span_clear(&span);
  return totals;
}

void fp_totals_clear(fp_totals *totals)
{
  fp_formula_clear(&totals->accesses);
  fp_formula_clear(&totals->bytes);
  for (size_t i = 0; i < totals->array_count; i++)
    fp_formula_clear(&totals->array_bytes[i]);
  *totals = (fp_totals){0};
}

const fp_formula *fp_totals_array(const fp_totals *totals, size_t index)
{
  static const fp_formula unknown = {0};
  return index < totals->array_count ? &totals->array_bytes[index] : &unknown;
}
