/* Solving the graph, and spreading what it shows over the calls. Each step takes linear time. */
#include "optimize/constants/memory.h"

typedef FP_LIST(unsigned) worklist;

/* Forward: what each value may be. */

static unsigned larger(unsigned a, unsigned b)
{
  return a > b ? a : b;
}

/* Return a node with the facts and the bits that "node" gets, now that "input" has changed. */
static fp_flow_node evaluate(const fp_constant_flow *flow, const fp_flow_node *node,
                             const fp_flow_node *input)
{
  static const fp_flow_node nothing;
  const fp_flow_node *a = &flow->nodes.items[node->first];
  const fp_flow_node *b = &flow->nodes.items[flow->edges.items[node->inputs].from];
  unsigned both = a->facts & b->facts & ~FP_MAY_BE_PRODUCT;
  const unsigned slight = FP_MAY_BE_SMALL | FP_MAY_BE_ZERO;
  if (a->facts & slight && b->facts & slight)
    both |= (a->facts | b->facts) & FP_MAY_BE_SMALL;
  switch (node->kind) {
  case FP_NODE_SUM:
    return (fp_flow_node){.facts = both, .bits = larger(a->bits, b->bits) + (a->bits && b->bits)};
  case FP_NODE_PRODUCT:
  case FP_NODE_FUSIBLE_PRODUCT:
    return (fp_flow_node){.facts = both, .bits = a->bits + b->bits};
  case FP_NODE_OTHER:
    return (fp_flow_node){.facts = both, .bits = FP_ANY_BITS};
  case FP_NODE_SMALL_JOIN:
    return input->facts & FP_MAY_BE_SMALL ? *input : nothing;
  case FP_NODE_COUNTER:
    return input->facts & slight ? *input : nothing;
  case FP_NODE_KNOWN_JOIN:
    return input->facts & FP_MAY_BE_KNOWN ? *input : nothing;
  case FP_NODE_GATE:
    return a == b || b->facts & FP_MAY_BE_FIXED ? *a : nothing;
  case FP_NODE_CHOICE:
    return b->facts & FP_MAY_BE_KNOWN ? *a : (fp_flow_node){.facts = both & FP_MAY_BE_FIXED};
  default:
    return *input;
  }
}

/* A counter goes round its loop once for each bit, so they are capped. */
static bool update(fp_flow_node *node, fp_flow_node found)
{
  enum { MOST_EXACT_BITS = 64 };
  unsigned bits = found.facts & FP_MAY_BE_KNOWN ? found.bits : 0;
  bits = bits > MOST_EXACT_BITS ? FP_ANY_BITS : bits;
  bool changes = found.facts & ~node->facts || bits > node->bits;
  node->facts |= found.facts;
  node->bits = larger(node->bits, bits);
  return changes;
}

static void propagate(fp_constant_flow *flow, worklist *pending)
{
  for (unsigned node = 0; node < flow->nodes.count; node++)
    if (flow->nodes.items[node].facts)
      FP_PUSH(flow->arena, *pending, node);
  while (pending->count) {
    const fp_flow_node *from = &flow->nodes.items[pending->items[--pending->count]];
    for (unsigned e = from->outputs; e; e = flow->edges.items[e].next_output) {
      fp_flow_node *to = &flow->nodes.items[flow->edges.items[e].to];
      if (update(to, evaluate(flow, to, from)))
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
                    for_rivals = {2, FP_MAY_BE_KNOWN, FP_SUMMING},
                    for_products = {4, FP_MAY_BE_PRODUCT, FP_FUSING},
                    for_folded_products = {16, FP_MAY_BE_KNOWN, FP_FUSING},
                    for_zeros = {8, FP_MAY_BE_ZERO, FP_FOLDING};

/* Return whether the value has what "s" looks for. */
static bool visit(fp_constant_flow *flow, search s, unsigned value, worklist *pending)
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
  visit(flow, s, sink->node, pending);
  while (pending->count) {
    const fp_flow_node *node = &flow->nodes.items[pending->items[--pending->count]];
    for (unsigned e = node->inputs; e; e = flow->edges.items[e].next_input) {
      const fp_flow_edge *edge = &flow->edges.items[e];
      if (!visit(flow, s, edge->from, pending) || !edge->function)
        continue;
      /* A store that stays, like the end of a loop, keeps a product from being fused. */
      const void **operation = &edge->function->operations[edge->crossing][s.hazard];
      if (!*operation && (s.fact != FP_MAY_BE_PRODUCT || edge->crossing < FP_CROSSES_MEMORY))
        *operation = sink->operation;
    }
  }
}

/* The calls. */

/* Compilers inline the only call of a private function at almost any size, and otherwise still give
 * it the arguments that are constants. Inlining makes the caller larger,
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

/* Inlining shows equal arguments, unused results and the caller's own products, and any of those
 * may change what is fused. */
static void mark_products(fp_flow_function *function)
{
  if (function->linkage == FP_FLOW_NEVER_INLINED || !function->callers.count)
    return;
  function->operations[FP_CROSSES_ARGUMENT][FP_FUSING] = function->product;
  for (size_t i = 0; i < function->callers.count; i++) {
    fp_flow_function *caller = function->callers.items[i];
    if (!caller->product || !caller->has_sum) {
      caller->product = function->product;
      caller->has_sum = true;
      mark_products(caller);
    }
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
        (crossing == FP_CROSSES_MEMORY || next->items[i]->linkage != FP_FLOW_NEVER_INLINED)) {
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
      all->items[i]->operations[FP_CROSSES_ARGUMENT][hazard] = NULL;
    spread(all->items[i], FP_CROSSES_MEMORY, hazard, true);
  }
  for (size_t i = 0; i < all->count; i++)
    for (fp_crossing crossing = FP_CROSSES_ARGUMENT; crossing <= FP_CROSSES_MEMORY; crossing++)
      spread(all->items[i], crossing, hazard, false);
}

static void trace_sink(fp_constant_flow *flow, const fp_flow_sink *sink, worklist *pending)
{
  const fp_flow_node *node = &flow->nodes.items[sink->node];
  if (sink->use == FP_FLOW_FOLDED && node->bits > sink->exact_bits)
    trace_back(flow, for_folding, sink, pending);
  else if (sink->use == FP_FLOW_COMPARED)
    trace_back(flow, for_zeros, sink, pending);
  else if (sink->use == FP_FLOW_RIVAL)
    trace_back(flow, for_rivals, sink, pending);
  else if (sink->use == FP_FLOW_ADDED) {
    trace_back(flow, for_products, sink, pending);
    if (node->facts & FP_MAY_BE_PRODUCT && node->bits > sink->exact_bits)
      trace_back(flow, for_folded_products, sink, pending);
  }
}

void fp_constant_flow_solve(fp_constant_flow *flow)
{
  fp_connect_accesses(flow);
  if (flow->arena->failed)
    return;
  worklist pending = {0};
  propagate(flow, &pending);
  for (size_t i = 0; i < flow->sinks.count; i++)
    trace_sink(flow, &flow->sinks.items[i], &pending);
  for (size_t i = 0; i < flow->functions.count; i++)
    if (!flow->functions.items[i]->callers.count ||
        flow->functions.items[i]->linkage == FP_FLOW_NEVER_INLINED)
      mark_inlined_alike(flow->functions.items[i]);
  for (size_t i = 0; i < flow->functions.count; i++)
    if (flow->functions.items[i]->product && flow->functions.items[i]->has_sum)
      mark_products(flow->functions.items[i]);
  for (int hazard = 0; hazard < FP_HAZARDS; hazard++)
    spread_over_calls(&flow->functions, hazard);
}

static const void *operation_at_risk(const fp_flow_function *function, int hazard)
{
  for (fp_crossing crossing = FP_CROSSES_ARGUMENT; crossing < FP_CROSSINGS; crossing++)
    if (function->operations[crossing][hazard] &&
        !(crossing == FP_CROSSES_MEMORY && function->is_inlined_alike))
      return function->operations[crossing][hazard];
  return NULL;
}

fp_rounding_risks fp_rounding_risks_of(const fp_flow_function *function)
{
  return (fp_rounding_risks){
      operation_at_risk(function, FP_FOLDING), operation_at_risk(function, FP_FUSING),
      operation_at_risk(function, FP_SUMMING), function->operations[FP_CROSSES_MEMORY][FP_FOLDING]};
}
