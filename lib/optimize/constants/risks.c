/* Solving the graph, and spreading what it shows over the calls. Each step takes linear time. */
#include "optimize/constants/graph.h"

typedef FP_LIST(fp_flow_value) worklist;

/* Forward: what each value may be. */

static unsigned facts_of_all(const fp_constant_flow *flow, const fp_flow_node *node)
{
  unsigned common = FP_MAY_BE_KNOWN | FP_MAY_BE_SUBSCRIPT | FP_MAY_BE_SMALL;
  for (unsigned e = node->inputs; e; e = flow->edges.items[e].next_input) {
    fp_flow_value input = flow->edges.items[e].from;
    if (node->kind == FP_NODE_OPERATION || input != node->first)
      common &= flow->nodes.items[input].facts;
  }
  if (node->kind == FP_NODE_OPERATION)
    return common;
  unsigned needed = node->kind == FP_NODE_GATE ? FP_MAY_BE_SUBSCRIPT : FP_MAY_BE_KNOWN;
  return common & needed ? flow->nodes.items[node->first].facts : 0;
}

static unsigned facts_after(const fp_constant_flow *flow, const fp_flow_node *node, unsigned input)
{
  if (node->kind == FP_NODE_JOIN)
    return input;
  if (node->kind == FP_NODE_SMALL_JOIN)
    return input & FP_MAY_BE_SMALL ? input : 0;
  return facts_of_all(flow, node);
}

static void propagate(fp_constant_flow *flow, worklist *pending)
{
  FP_PUSH(flow->arena, *pending, flow->small);
  FP_PUSH(flow->arena, *pending, flow->large);
  FP_PUSH(flow->arena, *pending, flow->vague);
  FP_PUSH(flow->arena, *pending, flow->product);
  while (pending->count) {
    const fp_flow_node *from = &flow->nodes.items[pending->items[--pending->count]];
    for (unsigned e = from->outputs; e; e = flow->edges.items[e].next_output) {
      fp_flow_node *to = &flow->nodes.items[flow->edges.items[e].to];
      unsigned added = facts_after(flow, to, from->facts) & ~to->facts;
      to->facts |= added;
      if (added)
        FP_PUSH(flow->arena, *pending, flow->edges.items[e].to);
    }
  }
}

/* Backward: what such a value crosses on its way to an operation. */

typedef struct {
  unsigned bit, fact;
  int hazard;
} search;

static const search for_folding = {1, FP_MAY_BE_KNOWN, FP_FOLDING},
                    for_rivals = {2, FP_MAY_BE_KNOWN, FP_FUSING},
                    for_products = {4, FP_MAY_BE_PRODUCT, FP_FUSING};

/* Return whether the value has what "s" looks for. */
static bool visit(fp_constant_flow *flow, search s, fp_flow_value value, worklist *pending)
{
  fp_flow_node *node = &flow->nodes.items[value];
  if (node->facts & s.fact && !(node->searches & s.bit))
    FP_PUSH(flow->arena, *pending, value);
  node->searches |= s.bit;
  return node->facts & s.fact;
}

static void trace_back(fp_constant_flow *flow, search s, const fp_flow_sink *sink,
                       worklist *pending)
{
  visit(flow, s, sink->value, pending);
  while (pending->count) {
    const fp_flow_node *node = &flow->nodes.items[pending->items[--pending->count]];
    for (unsigned e = node->inputs; e; e = flow->edges.items[e].next_input) {
      const fp_flow_edge *edge = &flow->edges.items[e];
      if (!visit(flow, s, edge->from, pending) || !edge->crossing || !edge->function)
        continue;
      /* A store that stays, like the end of a loop, keeps a product from being fused. */
      const void **operation = &edge->function->operations[*edge->crossing][s.hazard];
      if (!*operation && (s.fact == FP_MAY_BE_KNOWN || *edge->crossing < FP_CROSSES_MEMORY))
        *operation = sink->operation;
    }
  }
}

/* The calls. */

/* Compilers inline the only call of a private function at any size. That makes the caller larger,
 * so the same must hold of it, up to a function that is never inlined. */
static void mark_inlined_alike(fp_flow_function *function)
{
  function->is_inlined_alike = true;
  for (size_t i = 0; i < function->callees.count; i++) {
    fp_flow_function *callee = function->callees.items[i];
    if (callee->linkage == FP_FLOW_PRIVATE && !callee->is_address_taken &&
        callee->callers.count == 1)
      mark_inlined_alike(callee);
  }
}

static void spread(const fp_flow_function *from, fp_crossing crossing, int hazard, bool to_callers)
{
  const void *operation = from->operations[crossing][hazard];
  const fp_flow_function_list *next = to_callers ? &from->callers : &from->callees;
  if (to_callers && from->linkage == FP_FLOW_NEVER_INLINED)
    return;
  for (size_t i = 0; operation && i < next->count; i++)
    if (!next->items[i]->operations[crossing][hazard] &&
        (crossing != FP_CROSSES_CALL || next->items[i]->linkage != FP_FLOW_NEVER_INLINED)) {
      next->items[i]->operations[crossing][hazard] = operation;
      spread(next->items[i], crossing, hazard, to_callers);
    }
}

/* A function grows with all that it may inline, and compilers specialise one that they never
 * inline only while it is small. Any loop that runs under a function that may inline a load may lie
 * between the load and its store. */
static void spread_over_calls(const fp_flow_function_list *all, int hazard)
{
  for (size_t i = 0; i < all->count; i++) {
    if (!all->items[i]->callers.count ||
        (all->items[i]->is_inlined_alike && all->items[i]->linkage == FP_FLOW_PRIVATE))
      all->items[i]->operations[FP_CROSSES_CALL][hazard] = NULL;
    spread(all->items[i], FP_CROSSES_LOCAL_MEMORY, hazard, true);
    spread(all->items[i], FP_CROSSES_MEMORY, hazard, true);
  }
  for (size_t i = 0; i < all->count; i++)
    for (fp_crossing crossing = FP_CROSSES_CALL; crossing <= FP_CROSSES_MEMORY; crossing++)
      spread(all->items[i], crossing, hazard, false);
}

void fp_constant_flow_solve(fp_constant_flow *flow)
{
  if (flow->arena->failed)
    return;
  worklist pending = {0};
  propagate(flow, &pending);
  for (size_t i = 0; i < flow->sinks.count; i++) {
    const fp_flow_sink *sink = &flow->sinks.items[i];
    if (sink->use == FP_FLOW_ADDED)
      trace_back(flow, for_products, sink, &pending);
    if (sink->use != FP_FLOW_ADDED || flow->nodes.items[sink->value].facts & FP_MAY_BE_PRODUCT)
      trace_back(flow, sink->use == FP_FLOW_FOLDED ? for_folding : for_rivals, sink, &pending);
  }
  for (size_t i = 0; i < flow->functions.count; i++)
    if (!flow->functions.items[i]->callers.count ||
        flow->functions.items[i]->linkage == FP_FLOW_NEVER_INLINED)
      mark_inlined_alike(flow->functions.items[i]);
  for (int hazard = 0; hazard < FP_HAZARDS; hazard++)
    spread_over_calls(&flow->functions, hazard);
}

static const void *operation_at_risk(const fp_flow_function *function, int hazard)
{
  for (fp_crossing crossing = FP_CROSSES_CALL; crossing < FP_CROSSINGS; crossing++) {
    bool is_memory = crossing == FP_CROSSES_LOCAL_MEMORY || crossing == FP_CROSSES_MEMORY;
    if (function->operations[crossing][hazard] && !(is_memory && function->is_inlined_alike))
      return function->operations[crossing][hazard];
  }
  return NULL;
}

fp_rounding_risks fp_rounding_risks_of(const fp_flow_function *function)
{
  return (fp_rounding_risks){operation_at_risk(function, FP_FOLDING),
                             operation_at_risk(function, FP_FUSING),
                             function->operations[FP_CROSSES_MEMORY][FP_FOLDING]};
}
