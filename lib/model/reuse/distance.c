/* With the second access's iterators as parameters, the first access is one point, and the accesses
 * after it up to the second are a span like any other. */
#include "model/reuse/distance.h"

#include "model/reuse/sizes.h"
#include "model/reuse/span.h"
#include "support/budget.h"

enum { OPERATIONS_PER_WINDOW = 2000000 };

static void add_window(fp_span *span, const fp_pair *pair, const fp_reference *reference,
                       isl_set *first, isl_set *second)
{
  isl_set *after =
      isl_set_apply(isl_set_copy(first), fp_access_order(pair->from, reference, false));
  isl_set *until = isl_set_apply(isl_set_copy(second),
                                 isl_map_reverse(fp_access_order(reference, pair->to, true)));
  isl_set *between = isl_set_intersect(isl_set_intersect(after, until),
                                       isl_set_copy(reference->statement->domain));
  fp_span_add(span, reference, isl_set_coalesce(between));
}

fp_exact_reuse fp_pair_measure(const fp_region *region, const fp_pair *pair, isl_set *sizes)
{
  const fp_statement *sink = pair->to->statement;
  const fp_loop *around = fp_common_loop(pair->from->statement, sink);
  fp_span span = {0};
  fp_budget budget = fp_budget_begin(region->isl, OPERATIONS_PER_WINDOW);
  isl_set *second =
      fp_pin_iterators(isl_set_universe(isl_set_get_space(sink->domain)), sink->parent);
  isl_set *first =
      isl_set_apply(isl_set_copy(second), isl_map_reverse(isl_map_copy(pair->instances)));
  first = isl_set_align_params(isl_set_intersect_params(first, isl_set_copy(sizes)),
                               isl_set_get_space(second));
  fp_formula scope = {.context = isl_set_coalesce(isl_set_params(isl_set_copy(first)))};
  scope.typical = fp_typical_point(region, scope.context, true);
  if (pair->loop)
    around = pair->loop;
  for (size_t i = 0; i < region->references.count && !span.arena.failed; i++)
    if (fp_loop_contains(around, region->references.items[i]->statement))
      add_window(&span, pair, region->references.items[i], first, second);
  span.arena.failed |= !fp_budget_end(budget);

  fp_exact_reuse exact = {fp_span_measure(&span, FP_ELEMENTS, NULL, &scope),
                          fp_span_measure(&span, FP_VISITS, NULL, &scope)};
  fp_formula_clear(&scope);
  fp_span_clear(&span);
  isl_set_free(first);
  isl_set_free(second);
  return exact;
}
