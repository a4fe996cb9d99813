/* Arguments and results. Each parameter is one node, whatever the call. */
#include "optimize/constants/graph.h"

#include <math.h>

static fp_flow_value as_type(fp_flow_value value, fp_flow_type type)
{
  return (fp_flow_value){value.node, type == FP_FLOW_POINTER ? value.object : 0};
}

void fp_flow_begin_function(fp_constant_flow *flow, fp_flow_function *function)
{
  flow->function = function;
}

fp_flow_value fp_flow_parameter(fp_constant_flow *flow, unsigned place, fp_flow_type type)
{
  if (!flow->function || place >= flow->function->parameter_count)
    return (fp_flow_value){0};
  fp_flow_value value = as_type(flow->function->parameters[place], type);
  unsigned swaying = value.node;
  if (type == FP_FLOW_INTEGER)
    swaying = fp_feed_flow_node(flow, value.node, fp_add_flow_node(flow, FP_NODE_SMALL_JOIN));
  if (type == FP_FLOW_POINTER && flow->function->linkage != FP_FLOW_PRIVATE)
    fp_feed_flow_node(flow, flow->constant, value.node);
  if (type != FP_FLOW_POINTER)
    FP_PUSH(flow->arena, flow->function->numbers, (fp_flow_value){swaying, 0});
  return value;
}

void fp_flow_use_parameters(fp_constant_flow *flow, const void *operation)
{
  for (fp_flow_function *own = flow->function; own && own->numbers.count;)
    fp_flow_use_value(flow, FP_FLOW_RIVAL, own->numbers.items[--own->numbers.count], 0, operation);
}

static unsigned derived_node(fp_constant_flow *flow, fp_flow_function *function)
{
  if (!function->derived)
    function->derived = fp_add_flow_node(flow, FP_NODE_JOIN);
  return function->derived;
}

fp_flow_value fp_flow_derived_by_caller(fp_constant_flow *flow)
{
  return (fp_flow_value){flow->function ? derived_node(flow, flow->function) : 0, 0};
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

/* What a caller derives may come from its own arguments in turn. */
fp_flow_value fp_flow_call(fp_constant_flow *flow, fp_flow_function *callee, fp_flow_type type)
{
  if (!callee || !flow->function)
    return as_type(flow->indirect->result, type);
  FP_PUSH(flow->arena, callee->callers, flow->function);
  FP_PUSH(flow->arena, flow->function->callees, callee);
  fp_flow_value any =
      fp_flow_either(flow, fp_flow_literal(flow, INFINITY), fp_flow_derived_by_caller(flow));
  fp_cross_to_flow_node(flow, any.node, derived_node(flow, callee), FP_CROSSES_ARGUMENT, callee);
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
