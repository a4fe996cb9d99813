/* Local scalars and loops. A write adds to a register's earlier values, as it may be conditional. A
 * register gets a header in a loop when the loop first uses it. */
#include "optimize/constants/graph.h"

#include <math.h>

/* With a step of this size, a loop may be short whatever its bound. */
enum { LARGE_STEP = 16 };

struct fp_flow_register {
  fp_flow_type type;
  fp_flow_value value;
  size_t depth; /* the open loops in which it has a header */
};

/* A register before a loop, and at the start of an iteration. */
typedef struct fp_flow_header {
  fp_flow_register *variable;
  unsigned before, incoming, node;
} header;

fp_flow_register *fp_flow_add_register(fp_constant_flow *flow, fp_flow_type type)
{
  fp_flow_register *variable = FP_NEW(flow->arena, fp_flow_register);
  if (variable)
    *variable = (fp_flow_register){
        type, .value.object =
                  type == FP_FLOW_POINTER ? fp_add_flow_object(flow, (fp_flow_object){0}) : 0};
  return variable;
}

void fp_flow_declare(fp_constant_flow *flow, fp_flow_register *variable)
{
  if (!variable)
    return;
  variable->value.node = 0;
  variable->depth = flow->loops.count;
}

fp_flow_value fp_flow_read(fp_constant_flow *flow, fp_flow_register *variable)
{
  for (; variable && variable->depth < flow->loops.count; variable->depth++) {
    unsigned before = variable->value.node;
    unsigned incoming = fp_feed_flow_node(flow, before, fp_add_flow_node(flow, FP_NODE_JOIN));
    variable->value.node = fp_feed_flow_node(flow, incoming, fp_add_flow_node(flow, FP_NODE_GATE));
    FP_PUSH(flow->arena, flow->loops.items[variable->depth].headers,
            (header){variable, before, incoming, variable->value.node});
  }
  return variable ? variable->value : (fp_flow_value){0};
}

void fp_flow_write(fp_constant_flow *flow, fp_flow_register *variable, fp_flow_value value)
{
  if (!variable)
    return;
  fp_flow_value before = fp_flow_read(flow, variable);
  variable->value.node = fp_combine_flow_nodes(flow, FP_NODE_JOIN, before.node, value.node);
  fp_merge_flow_objects(flow, before.object, value.object);
}

void fp_flow_merge(fp_constant_flow *flow, fp_flow_register *variable, fp_flow_value condition)
{
  if (variable)
    variable->value = fp_flow_choice(flow, variable->value, condition);
}

/* Where a function may grow, even an argument that a loop varies counts: the loop may be peeled. */
void fp_flow_begin_loop(fp_constant_flow *flow)
{
  for (unsigned i = 0;
       flow->function && !flow->function->has_loop && i < flow->function->parameter_count; i++)
    fp_feed_flow_node(flow, flow->unknown, flow->function->parameters[i].node);
  if (flow->function)
    flow->function->has_loop = true;
  unsigned trips = fp_add_flow_node(flow, FP_NODE_SMALL_JOIN);
  FP_PUSH(flow->arena, flow->loops, (fp_flow_loop){.trips = trips});
}

void fp_flow_bound(fp_constant_flow *flow, fp_flow_value value)
{
  /* A literal 0 ends a loop that counts down. One that arrives from elsewhere makes it empty. */
  if (flow->nodes.items[value.node].facts & FP_MAY_BE_ZERO)
    value = fp_flow_literal(flow, 1);
  if (flow->loops.count)
    fp_feed_flow_node(flow, value.node, flow->loops.items[flow->loops.count - 1].trips);
}

void fp_flow_step(fp_constant_flow *flow, double number)
{
  if (flow->loops.count && !(fabs(number) < LARGE_STEP) && !flow->arena->failed)
    flow->nodes.items[flow->loops.items[flow->loops.count - 1].trips].kind = FP_NODE_KNOWN_JOIN;
}

/* What a loop changes is known only if the loop may be unrolled whole. That also takes a counter
 * that starts small: the test of one that counts down is small at any length. */
static void close_header(fp_constant_flow *flow, const fp_flow_loop *loop, header own)
{
  fp_flow_register *variable = own.variable;
  unsigned *node = &variable->value.node;
  variable->depth = flow->loops.count;
  if (*node == own.node) {
    *node = own.before;
    return;
  }
  fp_feed_flow_node(flow, *node, own.incoming);
  fp_feed_flow_node(flow, loop->trips, own.node);
  if (variable->type == FP_FLOW_FLOATING)
    *node = fp_cross_to_flow_node(flow, *node, fp_add_flow_node(flow, FP_NODE_JOIN),
                                  FP_CROSSES_LOOP_EXIT, flow->function);
  else if (flow->nodes.items[loop->trips].kind == FP_NODE_SMALL_JOIN)
    flow->nodes.items[own.incoming].kind = FP_NODE_COUNTER;
  /* Compilers find a counter's last value from the sizes. */
  if (variable->type == FP_FLOW_INTEGER)
    variable->value =
        fp_flow_either(flow, variable->value,
                       fp_flow_given_by_caller(flow, fp_flow_unknown(flow), FP_FLOW_INTEGER));
}

void fp_flow_end_loop(fp_constant_flow *flow)
{
  if (flow->arena->failed)
    return;
  const fp_flow_loop *loop = &flow->loops.items[--flow->loops.count];
  for (size_t i = 0; i < loop->headers.count; i++)
    close_header(flow, loop, loop->headers.items[i]);
}
