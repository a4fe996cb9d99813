#include "model/reuse/table.h"

#include "model/reuse/origins.h"
#include "model/reuse/sizes.h"
#include "support/budget.h"

#include <limits.h>

enum { OPERATIONS_PER_SPAN = 2000000, OPERATIONS_PER_MAXIMUM = 300000 };

/* The accesses of the nodes "first" to "last" in one iteration of "loop" (NULL: in the region). */
static fp_span body_span(const fp_region *region, const fp_loop *loop, unsigned first,
                         unsigned last)
{
  fp_span span = {0};
  unsigned fixed = loop ? loop->depth + 1 : 0;
  fp_budget budget = fp_budget_begin(region->isl, OPERATIONS_PER_SPAN);
  for (size_t s = 0; s < region->statements.count && !span.arena.failed; s++) {
    const fp_statement *statement = region->statements.items[s];
    if (!fp_loop_contains(loop, statement) || fp_statement_place(statement, fixed) < first ||
        fp_statement_place(statement, fixed) > last || !statement->references.count)
      continue;
    isl_set *instances = fp_pin_iterators(isl_set_copy(statement->domain), loop);
    for (size_t r = 0; r < statement->references.count; r++)
      if (!fp_reference_is_update(statement->references.items[r]))
        fp_span_add_tiled(&span, statement->references.items[r], isl_set_copy(instances), fixed);
    isl_set_free(instances);
  }
  span.arena.failed |= !fp_budget_end(budget);
  return span;
}

static fp_maximum find_maximum(const fp_region *region, const fp_formula *formula)
{
  fp_budget budget = fp_budget_begin(region->isl, OPERATIONS_PER_MAXIMUM);
  fp_maximum maximum = fp_formula_maximum(formula, region->parameters.count);
  if (!fp_budget_end(budget))
    fp_maximum_clear(&maximum);
  return maximum;
}

const fp_span_size *fp_table_add_cost(fp_table *table, const fp_region *region, fp_span *span,
                                      const fp_formula *scope)
{
  static const fp_span_size unknown = {0};
  fp_span_size *cost = FP_NEW(&table->arena, fp_span_size);
  if (cost && FP_PUSH(&table->arena, table->costs, cost)) {
    cost->bytes = fp_span_measure(span, FP_BYTES, NULL, scope);
    cost->references = fp_span_measure(span, FP_VISITS, NULL, scope);
    cost->most_bytes = find_maximum(region, &cost->bytes);
    cost->most_references = find_maximum(region, &cost->references);
  }
  fp_span_clear(span);
  return cost ? cost : &unknown;
}

static const fp_span_size *add_body(fp_table *table, const fp_region *region, const fp_loop *loop,
                                    unsigned first, unsigned last, isl_set *sizes)
{
  fp_span span = body_span(region, loop, first, last);
  fp_budget budget = fp_budget_begin(region->isl, OPERATIONS_PER_SPAN);
  fp_formula scope = {.context = fp_span_nonempty(&span, isl_set_copy(sizes))};
  scope.typical = fp_typical_point(region, scope.context, true);
  span.arena.failed |= !fp_budget_end(budget);
  const fp_span_size *cost = fp_table_add_cost(table, region, &span, &scope);
  fp_formula_clear(&scope);
  return cost;
}

typedef struct {
  fp_table *table;
  const fp_region *region;
  const fp_pairs *pairs;
  isl_set *sizes;
} builder;

static bool same_loop(const fp_loop *a, const fp_loop *b)
{
  return a && b ? a->index == b->index : a == b;
}

static void add_row(const builder *b, const fp_pair *pair, const fp_loop *loop,
                    const fp_span_size *cost)
{
  fp_reference **references = b->region->references.items;
  FP_PUSH(&b->table->arena, b->table->rows,
          (fp_table_row){loop, loop ? loop->name : NULL, references[pair->from->index],
                         references[pair->to->index], cost});
}

/* Add the reuses from node "first" to node "last" of the body of "loop". */
static void add_sibling_rows(const builder *b, const fp_loop *loop, unsigned first, unsigned last)
{
  unsigned depth = loop ? loop->depth + 1 : 0;
  const fp_span_size *cost = NULL;
  for (size_t i = 0; i < b->pairs->list.count; i++) {
    const fp_pair *pair = &b->pairs->list.items[i];
    const fp_statement *from = pair->from->statement;
    const fp_statement *to = pair->to->statement;
    if (pair->loop || !same_loop(fp_common_loop(from, to), loop) ||
        fp_statement_place(from, depth) != first || fp_statement_place(to, depth) != last)
      continue;
    cost = cost ? cost : add_body(b->table, b->region, loop, first, last, b->sizes);
    add_row(b, pair, NULL, cost);
  }
}

static void add_rows(const builder *b, const fp_loop *loop)
{
  const fp_body *body = loop ? &loop->body : &b->region->body;
  for (unsigned last = 0; last < body->count; last++) {
    if (body->items[last].loop)
      add_rows(b, body->items[last].loop);
    for (unsigned first = last; first-- > 0;)
      add_sibling_rows(b, loop, first, last);
  }
  if (!loop)
    return;
  const fp_span_size *cost = add_body(b->table, b->region, loop, 0, UINT_MAX, b->sizes);
  b->table->iterations[loop->index] = cost;
  for (size_t i = 0; i < b->pairs->list.count; i++)
    if (same_loop(b->pairs->list.items[i].loop, loop))
      add_row(b, &b->pairs->list.items[i], loop, cost);
}

void fp_table_build(fp_table *table, const fp_region *region, const fp_pairs *pairs, isl_set *sizes)
{
  table->iterations = FP_NEW_ARRAY(&table->arena, const fp_span_size *, region->loops.count);
  if (table->iterations)
    add_rows(&(builder){table, region, pairs, sizes}, NULL);
}

void fp_table_clear(fp_table *table)
{
  for (size_t i = 0; i < table->costs.count; i++) {
    fp_span_size *cost = table->costs.items[i];
    fp_formula_clear(&cost->bytes);
    fp_formula_clear(&cost->references);
    fp_maximum_clear(&cost->most_bytes);
    fp_maximum_clear(&cost->most_references);
  }
  fp_arena_clear(&table->arena);
  *table = (fp_table){0};
}
