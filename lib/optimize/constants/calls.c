/* Arguments and results. Each parameter is one node, whatever the call. */
#include "optimize/constants/graph.h"

static fp_flow_value as_type(fp_flow_value value, fp_flow_type type)
{
  return (fp_flow_value){value.node, type == FP_FLOW_POINTER ? value.object : 0};
}

void fp_flow_begin_function(fp_constant_flow *flow, fp_flow_function *function)
{
  flow->function = function;
}

static unsigned given_node(fp_constant_flow *flow, fp_flow_function *function)
{
  if (!function->given)
    function->given = fp_add_flow_node(flow, FP_NODE_JOIN);
  return function->given;
}

/* An integer that only a compiler finds is taken to be short enough to multiply exactly. */
fp_flow_value fp_flow_given_by_caller(fp_constant_flow *flow, fp_flow_value value,
                                      fp_flow_type type)
{
  unsigned given = flow->function ? given_node(flow, flow->function) : 0;
  if (type != FP_FLOW_INTEGER)
    given = fp_combine_flow_nodes(flow, FP_NODE_OTHER, given, given);
  given = fp_combine_flow_nodes(flow, FP_NODE_GATE, given, value.node);
  return fp_flow_either(flow, value, (fp_flow_value){given, 0});
}

fp_flow_value fp_flow_parameter(fp_constant_flow *flow, unsigned place, fp_flow_type type)
{
  if (!flow->function || place >= flow->function->parameter_count)
    return (fp_flow_value){0};
  fp_flow_value value = as_type(flow->function->parameters[place], type);
  if (type == FP_FLOW_POINTER) {
    if (flow->function->linkage != FP_FLOW_PRIVATE)
      fp_feed_flow_node(flow, flow->constant, value.node);
    return value;
  }
  unsigned small = fp_feed_flow_node(flow, value.node, fp_add_flow_node(flow, FP_NODE_SMALL_JOIN));
  FP_PUSH(flow->arena, flow->function->numbers, (fp_flow_value){small, 0});
  return fp_flow_given_by_caller(flow, value, type);
}

/* Small constants sway how it is unrolled and vectorised, and so what is fused. */
void fp_flow_multiply(fp_constant_flow *flow, const void *operation)
{
  fp_flow_function *own = flow->function;
  if (!own || own->product)
    return;
  own->product = operation;
  for (size_t i = 0; i < own->numbers.count; i++)
    fp_flow_use_value(flow, FP_FLOW_RIVAL, own->numbers.items[i], 0, operation);
}

void fp_flow_return(fp_constant_flow *flow, fp_flow_value value)
{
  if (!flow->function)
    return;
  fp_feed_flow_node(flow, value.node, flow->function->result.node);
  fp_merge_flow_objects(flow, value.object, flow->function->result.object);
}

void fp_flow_pass(fp_constant_flow *flow, fp_flow_function *callee, unsigned place,
                  fp_flow_value argument)
{
  callee = callee ? callee : flow->indirect;
  if (place >= callee->parameter_count)
    return;
  fp_cross_to_flow_node(flow, argument.node, callee->parameters[place].node, FP_CROSSES_ARGUMENT,
                        callee);
  if (argument.object)
    FP_PUSH(flow->arena, flow->links,
            (fp_flow_link){argument.object, callee->parameters[place].object, false, callee});
}

/* What a caller gives may come from its own arguments in turn. */
fp_flow_value fp_flow_call(fp_constant_flow *flow, fp_flow_function *callee, fp_flow_type type)
{
  if (!callee || !flow->function)
    return as_type(flow->indirect->result, type);
  FP_PUSH(flow->arena, callee->callers, flow->function);
  FP_PUSH(flow->arena, flow->function->callees, callee);
  if (callee->linkage != FP_FLOW_NEVER_INLINED) {
    unsigned any =
        fp_combine_flow_nodes(flow, FP_NODE_JOIN, fp_flow_literal(flow, FP_SMALL_SIZE + 1).node,
                              given_node(flow, flow->function));
    fp_cross_to_flow_node(flow, any, given_node(flow, callee), FP_CROSSES_ARGUMENT, callee);
  }
  unsigned result = fp_cross_to_flow_node(
      flow, callee->result.node, fp_add_flow_node(flow, FP_NODE_JOIN), FP_CROSSES_RESULT, callee);
  unsigned object = type == FP_FLOW_POINTER ? fp_add_flow_object(flow, (fp_flow_object){0}) : 0;
  if (object)
    FP_PUSH(flow->arena, flow->links, (fp_flow_link){callee->result.object, object, true, callee});
  return (fp_flow_value){result, object};
}

/* A compiler may find out where a pointer leads, and inline that call too. */
void fp_flow_take_address(fp_constant_flow *flow, fp_flow_function *function)
{
  if (!function)
    return;
  fp_flow_value result = fp_flow_call(flow, function, FP_FLOW_POINTER);
  fp_feed_flow_node(flow, result.node, flow->indirect->result.node);
  fp_merge_flow_objects(flow, result.object, flow->indirect->result.object);
  for (unsigned i = 0; !function->is_address_taken && i < flow->indirect->parameter_count; i++)
    fp_flow_pass(flow, function, i, flow->indirect->parameters[i]);
  function->is_address_taken = true;
}

void fp_flow_take_library_address(fp_constant_flow *flow, const void *operation)
{
  for (unsigned i = 0; i < 2; i++)
    fp_flow_use_value(flow, FP_FLOW_FOLDED, flow->indirect->parameters[i], 0, operation);
}
