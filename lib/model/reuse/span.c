#include "model/reuse/span.h"

#include "formula/count.h"
#include "support/budget.h"

enum { OPERATIONS_PER_COUNT = 500000 };

/* Return the first part with the visits of the last. Those of one statement are often one object.
 */
static size_t find_leader(const fp_span *span)
{
  const fp_span_part *parts = span->parts.items;
  size_t last = span->parts.count - 1;
  if (last > 0 && parts[last - 1].visits == parts[last].visits)
    return parts[last - 1].leader;
  isl_set *own = NULL;
  size_t leader = last;
  for (size_t i = last; leader == last && i-- > 0;) {
    if (!parts[i].weight ||
        parts[i].reference->statement->parent != parts[last].reference->statement->parent)
      continue;
    own = own ? own : isl_set_reset_tuple_id(isl_set_copy(parts[last].visits));
    isl_set *other = isl_set_reset_tuple_id(isl_set_copy(parts[i].visits));
    leader = isl_set_plain_is_equal(own, other) == isl_bool_true ? i : last;
    isl_set_free(other);
  }
  isl_set_free(own);
  return leader;
}

void fp_span_add_part(fp_span *span, const fp_reference *reference, isl_set *elements,
                      isl_set *visits)
{
  if (!elements || !visits ||
      !FP_PUSH(&span->arena, span->parts, (fp_span_part){reference, elements, visits, 0, 0})) {
    span->arena.failed = true;
    isl_set_free(elements);
    isl_set_free(visits);
    return;
  }
  size_t leader = find_leader(span);
  span->parts.items[span->parts.count - 1].leader = leader;
  span->parts.items[leader].weight++;
}

void fp_span_add(fp_span *span, const fp_reference *reference, isl_set *instances)
{
  isl_set *defined = isl_map_domain(isl_map_copy(reference->access));
  if (isl_set_plain_is_universe(defined) != isl_bool_true)
    instances = isl_set_intersect(instances, isl_set_copy(defined));
  isl_set_free(defined);
  isl_map *access =
      isl_map_intersect_domain(isl_map_copy(reference->access), isl_set_copy(instances));
  fp_span_add_part(span, reference, isl_map_range(access), instances);
}

void fp_span_clear(fp_span *span)
{
  for (size_t i = 0; i < span->parts.count; i++) {
    isl_set_free(span->parts.items[i].elements);
    isl_set_free(span->parts.items[i].visits);
  }
  fp_arena_clear(&span->arena);
  *span = (fp_span){0};
}

bool fp_reference_is_update(const fp_reference *reference)
{
  const fp_reference_list *siblings = &reference->statement->references;
  for (size_t i = 0; reference->kind == FP_WRITE && i < siblings->count; i++)
    if (siblings->items[i]->kind == FP_READ && siblings->items[i]->array == reference->array &&
        isl_map_is_equal(siblings->items[i]->access, reference->access) == isl_bool_true)
      return true;
  return false;
}

isl_set *fp_span_nonempty(const fp_span *span, isl_set *context)
{
  isl_set *any = isl_set_empty(isl_set_get_space(context));
  for (size_t i = 0; i < span->parts.count; i++)
    if (span->parts.items[i].weight)
      any = isl_set_union(any, isl_set_params(isl_set_copy(span->parts.items[i].visits)));
  return isl_set_coalesce(isl_set_intersect(any, context));
}

static void add_visits(const fp_span *span, fp_counter *counter)
{
  for (size_t i = 0; i < span->parts.count; i++) {
    const fp_span_part *part = &span->parts.items[i];
    if (part->weight)
      fp_counter_add(counter, isl_set_copy(part->visits), part->weight);
  }
}

/* Return the elements of each part that has the array of part "first". */
static isl_set_list *array_elements(const fp_span *span, size_t first)
{
  const fp_span_part *parts = span->parts.items;
  isl_set_list *elements = isl_set_list_from_set(isl_set_copy(parts[first].elements));
  for (size_t i = first + 1; i < span->parts.count; i++)
    if (parts[i].reference->array == parts[first].reference->array)
      elements = isl_set_list_add(elements, isl_set_copy(parts[i].elements));
  return elements;
}

static void add_data(const fp_span *span, fp_measure measure, const fp_array *only,
                     fp_counter *counter)
{
  for (size_t i = 0; i < span->parts.count; i++) {
    const fp_array *array = span->parts.items[i].reference->array;
    size_t first = 0;
    while (span->parts.items[first].reference->array != array)
      first++;
    if (first == i && (!only || array == only))
      fp_counter_add_union(counter, array_elements(span, i),
                           measure == FP_BYTES ? array->element_bytes : 1);
  }
}

fp_formula fp_span_measure(const fp_span *span, fp_measure measure, const fp_array *array,
                           const fp_formula *scope)
{
  if (span->arena.failed || !scope->context || !scope->typical)
    return (fp_formula){0};
  isl_ctx *isl = isl_set_get_ctx(scope->context);
  fp_formula result = {NULL, isl_set_copy(scope->context), isl_set_copy(scope->typical),
                       scope->is_partial};
  fp_budget budget = fp_budget_begin(isl, OPERATIONS_PER_COUNT);
  fp_counter *counter = scope->is_partial ? fp_counter_new_near(isl_set_copy(scope->context),
                                                                isl_set_copy(scope->typical))
                                          : fp_counter_new(isl_set_copy(scope->context));
  if (measure == FP_VISITS)
    add_visits(span, counter);
  else
    add_data(span, measure, array, counter);
  result.value = fp_counter_finish(counter);
  if (fp_budget_end(budget) && result.value)
    return result;
  fp_formula_clear(&result);
  fp_formula one_case = *scope;
  one_case.is_partial = true;
  return scope->is_partial ? result : fp_span_measure(span, measure, array, &one_case);
}
