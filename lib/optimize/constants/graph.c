/* Nodes, edges and objects, and the values that are made of them. */
#include "optimize/constants/graph.h"

#include <math.h>

enum { INDIRECT_PARAMETERS = 32 };

unsigned fp_add_flow_node(fp_constant_flow *flow, fp_flow_node_kind kind)
{
  return FP_PUSH(flow->arena, flow->nodes, (fp_flow_node){.kind = kind})
             ? (unsigned)flow->nodes.count - 1
             : 0;
}

unsigned fp_cross_to_flow_node(fp_constant_flow *flow, unsigned from, unsigned to,
                               fp_crossing crossing, fp_flow_function *function)
{
  if (!from || !to)
    return to;
  fp_flow_node *source = &flow->nodes.items[from];
  fp_flow_node *target = &flow->nodes.items[to];
  if (FP_PUSH(flow->arena, flow->edges,
              (fp_flow_edge){from, to, target->inputs, source->outputs, crossing, function}))
    target->inputs = source->outputs = (unsigned)flow->edges.count - 1;
  target->first = target->first ? target->first : from;
  return to;
}

unsigned fp_feed_flow_node(fp_constant_flow *flow, unsigned from, unsigned to)
{
  return fp_cross_to_flow_node(flow, from, to, FP_CROSSES_NOTHING, NULL);
}

unsigned fp_combine_flow_nodes(fp_constant_flow *flow, fp_flow_node_kind kind, unsigned a,
                               unsigned b)
{
  if (kind != FP_NODE_JOIN && (!a || !b))
    return 0;
  return fp_feed_flow_node(flow, b, fp_feed_flow_node(flow, a, fp_add_flow_node(flow, kind)));
}

static unsigned add_source(fp_constant_flow *flow, unsigned facts, unsigned bits)
{
  unsigned node = fp_add_flow_node(flow, FP_NODE_JOIN);
  if (node)
    flow->nodes.items[node] = (fp_flow_node){FP_NODE_JOIN, facts, .bits = bits};
  return node;
}

/* Objects. */

unsigned fp_add_flow_object(fp_constant_flow *flow, fp_flow_object object)
{
  object.parent = (unsigned)flow->objects.count;
  return FP_PUSH(flow->arena, flow->objects, object) ? object.parent : 0;
}

fp_flow_value fp_flow_add_object(fp_constant_flow *flow, fp_flow_storage storage)
{
  fp_flow_object object = {.has_escaped = storage != FP_FLOW_LOCAL,
                           .is_named = storage != FP_FLOW_ALLOCATED};
  return (fp_flow_value){flow->constant, fp_add_flow_object(flow, object)};
}

unsigned fp_find_flow_object(fp_constant_flow *flow, unsigned object)
{
  fp_flow_object *all = flow->objects.items;
  while (all[object].parent != object)
    object = all[object].parent = all[all[object].parent].parent;
  return object;
}

unsigned fp_merge_flow_objects(fp_constant_flow *flow, unsigned a, unsigned b)
{
  unsigned merged = a ? a : b;
  while (a && b && fp_find_flow_object(flow, a) != fp_find_flow_object(flow, b)) {
    fp_flow_object *kept = &flow->objects.items[fp_find_flow_object(flow, a)];
    fp_flow_object *other = &flow->objects.items[fp_find_flow_object(flow, b)];
    other->parent = kept->parent;
    kept->has_escaped |= other->has_escaped;
    kept->is_named |= other->is_named;
    a = kept->pointee;
    b = other->pointee;
    kept->pointee = a ? a : b;
  }
  return merged;
}

/* Values. */

fp_flow_value fp_flow_literal(fp_constant_flow *flow, double number)
{
  unsigned facts = FP_MAY_BE_FIXED | FP_MAY_BE_KNOWN;
  facts |= fabs(number) > FP_SMALL_SIZE || number == 0 ? 0 : FP_MAY_BE_SMALL;
  facts |= fabs(number) > 0 ? 0 : FP_MAY_BE_ZERO;
  double bits = number == floor(number) ? fmax(0, logb(number) + 1) : FP_ANY_BITS;
  return (fp_flow_value){add_source(flow, facts, (unsigned)fmin(bits, FP_ANY_BITS)), 0};
}

fp_flow_value fp_flow_unknown(fp_constant_flow *flow)
{
  return (fp_flow_value){flow->unknown, 0};
}

fp_flow_value fp_flow_operation(fp_constant_flow *flow, fp_flow_operator operation, fp_flow_value a,
                                fp_flow_value b)
{
  unsigned node = fp_combine_flow_nodes(flow, (fp_flow_node_kind)operation, a.node, b.node);
  if (operation == FP_FLOW_FUSIBLE_PRODUCT)
    node = fp_feed_flow_node(flow, node, add_source(flow, FP_MAY_BE_PRODUCT, 0));
  return (fp_flow_value){
      node, operation == FP_FLOW_SUM ? fp_merge_flow_objects(flow, a.object, b.object) : 0};
}

fp_flow_value fp_flow_either(fp_constant_flow *flow, fp_flow_value a, fp_flow_value b)
{
  unsigned node = a.node && b.node ? fp_combine_flow_nodes(flow, FP_NODE_JOIN, a.node, b.node)
                                   : a.node + b.node;
  return (fp_flow_value){node, fp_merge_flow_objects(flow, a.object, b.object)};
}

fp_flow_value fp_flow_choice(fp_constant_flow *flow, fp_flow_value chosen, fp_flow_value condition)
{
  chosen.node = fp_combine_flow_nodes(flow, FP_NODE_CHOICE, chosen.node, condition.node);
  return chosen;
}

void fp_flow_use_value(fp_constant_flow *flow, fp_flow_use use, fp_flow_value value,
                       unsigned exact_bits, const void *operation)
{
  if (use == FP_FLOW_ADDED && flow->function)
    flow->function->has_sum = true;
  if (value.node)
    FP_PUSH(flow->arena, flow->sinks, (fp_flow_sink){use, value.node, exact_bits, operation});
}

/* Its parameters may be fixed whatever the file passes, as other files may call it. */
fp_flow_function *fp_flow_add_function(fp_constant_flow *flow, unsigned parameters,
                                       fp_flow_linkage linkage)
{
  fp_flow_function *function = FP_NEW(flow->arena, fp_flow_function);
  fp_flow_value *values = FP_NEW_ARRAY(flow->arena, fp_flow_value, parameters + 1);
  if (flow->arena->failed || !FP_PUSH(flow->arena, flow->functions, function))
    return NULL;
  for (unsigned i = 0; i <= parameters; i++)
    values[i] = (fp_flow_value){
        add_source(flow, linkage == FP_FLOW_PRIVATE ? 0 : FP_MAY_BE_FIXED, 0),
        fp_add_flow_object(flow, (fp_flow_object){.has_escaped = linkage != FP_FLOW_PRIVATE,
                                                  .is_named = i < parameters})};
  *function = (fp_flow_function){values[parameters], values, parameters, .linkage = linkage};
  return function;
}

fp_constant_flow *fp_constant_flow_new(fp_arena *arena)
{
  fp_constant_flow *flow = FP_NEW(arena, fp_constant_flow);
  if (!flow)
    return NULL;
  flow->arena = arena;
  FP_PUSH(arena, flow->edges, (fp_flow_edge){0});
  fp_add_flow_node(flow, FP_NODE_JOIN);
  fp_flow_add_object(flow, FP_FLOW_LOCAL);
  flow->unknown = add_source(flow, FP_MAY_BE_FIXED, 0);
  flow->constant = fp_flow_literal(flow, NAN).node;
  flow->indirect = fp_flow_add_function(flow, INDIRECT_PARAMETERS, FP_FLOW_PUBLIC);
  return arena->failed ? NULL : flow;
}
