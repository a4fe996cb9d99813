/* Building the graph. A store to a register adds to its earlier values, as it may be conditional.
 * Memory has no order: each load may see each store. */
#include "optimize/constants/graph.h"

#include <math.h>

/* Up to this, a loop may be unrolled whole, and a stride loaded as vectors. */
enum { SMALL_SIZE = 64 };

static const fp_crossing call = FP_CROSSES_CALL, memory = FP_CROSSES_MEMORY,
                         loop_exit = FP_CROSSES_LOOP_EXIT;

static fp_flow_value add_node(fp_constant_flow *flow, fp_flow_node_kind kind, unsigned facts)
{
  bool is_added = FP_PUSH(flow->arena, flow->nodes, (fp_flow_node){.kind = kind, .facts = facts});
  return is_added ? (fp_flow_value)flow->nodes.count - 1 : 0;
}

static fp_flow_value add_join(fp_constant_flow *flow)
{
  return add_node(flow, FP_NODE_JOIN, 0);
}

static fp_flow_value cross(fp_constant_flow *flow, fp_flow_value from, fp_flow_value to,
                           const fp_crossing *crossing, fp_flow_function *function)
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

static fp_flow_value feed(fp_constant_flow *flow, fp_flow_value from, fp_flow_value to)
{
  return cross(flow, from, to, NULL, NULL);
}

static fp_flow_value combine(fp_constant_flow *flow, fp_flow_node_kind kind, fp_flow_value a,
                             fp_flow_value b)
{
  return feed(flow, b, feed(flow, a, add_node(flow, kind, 0)));
}

static fp_flow_value gate(fp_constant_flow *flow, fp_flow_value value, fp_flow_value address)
{
  return value && address ? combine(flow, FP_NODE_GATE, value, address) : 0;
}

fp_constant_flow *fp_constant_flow_new(fp_arena *arena)
{
  fp_constant_flow *flow = FP_NEW(arena, fp_constant_flow);
  if (!flow)
    return NULL;
  flow->arena = arena;
  add_join(flow);
  FP_PUSH(arena, flow->edges, (fp_flow_edge){0});
  flow->small =
      add_node(flow, FP_NODE_JOIN, FP_MAY_BE_KNOWN | FP_MAY_BE_SUBSCRIPT | FP_MAY_BE_SMALL);
  flow->large = add_node(flow, FP_NODE_JOIN, FP_MAY_BE_KNOWN | FP_MAY_BE_SUBSCRIPT);
  flow->vague = add_node(flow, FP_NODE_JOIN, FP_MAY_BE_KNOWN);
  flow->product = add_node(flow, FP_NODE_JOIN, FP_MAY_BE_PRODUCT);
  flow->indirect = add_join(flow);
  for (int cell = 0; cell < FP_FLOW_CELLS; cell++) {
    flow->stored[cell] = add_join(flow);
    flow->reachable[cell] = feed(flow, flow->stored[cell], add_join(flow));
  }
  return arena->failed ? NULL : flow;
}

/* Values. */

fp_flow_value fp_flow_literal(fp_constant_flow *flow, double number)
{
  return fabs(number) > SMALL_SIZE ? flow->large : flow->small;
}

fp_flow_value fp_flow_operation(fp_constant_flow *flow, fp_flow_value a, fp_flow_value b)
{
  return a && b ? combine(flow, FP_NODE_OPERATION, a, b) : 0;
}

fp_flow_value fp_flow_either(fp_constant_flow *flow, fp_flow_value a, fp_flow_value b)
{
  if (!a || !b || a == b)
    return a ? a : b;
  return combine(flow, FP_NODE_JOIN, a, b);
}

fp_flow_value fp_flow_choice(fp_constant_flow *flow, fp_flow_value chosen, fp_flow_value condition)
{
  return chosen && condition ? combine(flow, FP_NODE_CHOICE, chosen, condition) : 0;
}

fp_flow_value fp_flow_product(fp_constant_flow *flow, fp_flow_value a, fp_flow_value b)
{
  return fp_flow_either(flow, fp_flow_operation(flow, a, b), flow->product);
}

/* Functions. */

fp_flow_function *fp_flow_add_function(fp_constant_flow *flow, unsigned parameters,
                                       fp_flow_linkage linkage)
{
  fp_flow_function *function = FP_NEW(flow->arena, fp_flow_function);
  fp_flow_value result = add_join(flow);
  for (unsigned i = 0; i < parameters; i++)
    add_join(flow);
  if (flow->arena->failed || !FP_PUSH(flow->arena, flow->functions, function))
    return NULL;
  *function = (fp_flow_function){result, result + 1, parameters, .linkage = linkage};
  return function;
}

void fp_flow_begin_function(fp_constant_flow *flow, fp_flow_function *function)
{
  flow->function = function;
}

fp_flow_value fp_flow_parameter(fp_constant_flow *flow, unsigned place, bool is_floating)
{
  if (!flow->function || place >= flow->function->parameters)
    return 0;
  fp_flow_value value = flow->function->first_parameter + place;
  FP_PUSH(flow->arena, flow->function->numbers,
          is_floating ? value : feed(flow, value, add_node(flow, FP_NODE_SMALL_JOIN, 0)));
  return value;
}

void fp_flow_return(fp_constant_flow *flow, fp_flow_value value)
{
  if (flow->function)
    feed(flow, value, flow->function->result);
}

void fp_flow_pass(fp_constant_flow *flow, fp_flow_function *callee, unsigned place,
                  fp_flow_value argument)
{
  if (!callee)
    feed(flow, argument, flow->indirect);
  else if (place < callee->parameters)
    cross(flow, argument, callee->first_parameter + place, &call, callee);
}

fp_flow_value fp_flow_call(fp_constant_flow *flow, fp_flow_function *callee)
{
  if (!callee || !flow->function)
    return flow->indirect;
  FP_PUSH(flow->arena, callee->callers, flow->function);
  FP_PUSH(flow->arena, flow->function->callees, callee);
  return cross(flow, callee->result, add_join(flow), &call, callee);
}

/* A compiler may find out where a pointer leads, and inline that call too. */
void fp_flow_take_address(fp_constant_flow *flow, fp_flow_function *function)
{
  if (!function)
    return;
  feed(flow, fp_flow_call(flow, function), flow->indirect);
  for (unsigned i = 0; !function->is_address_taken && i < function->parameters; i++)
    fp_flow_pass(flow, function, i, flow->indirect);
  function->is_address_taken = true;
}

/* Loops. A register gets a header in a loop when the loop first uses it. */

void fp_flow_begin_loop(fp_constant_flow *flow)
{
  fp_flow_value trips = add_node(flow, FP_NODE_SMALL_JOIN, 0);
  FP_PUSH(flow->arena, flow->loops, (fp_flow_loop){.trips = trips});
}

void fp_flow_bound(fp_constant_flow *flow, fp_flow_value value)
{
  if (flow->loops.count)
    feed(flow, value, flow->loops.items[flow->loops.count - 1].trips);
}

static void add_headers(fp_constant_flow *flow, fp_flow_variable *variable, fp_flow_type type)
{
  for (; variable->depth < flow->loops.count; variable->depth++) {
    fp_flow_value before = variable->value;
    fp_flow_value incoming = feed(flow, before, add_join(flow));
    variable->value = feed(flow, incoming, add_node(flow, FP_NODE_GATE, 0));
    FP_PUSH(
        flow->arena, flow->loops.items[variable->depth].headers,
        (fp_flow_header){variable, before, incoming, variable->value, type == FP_FLOW_FLOATING});
  }
}

/* What a loop changes is known only if the loop may be unrolled whole. That also takes a counter
 * that starts small: the test of one that counts down is small at any length. */
static void close_header(fp_constant_flow *flow, const fp_flow_loop *loop, fp_flow_header header)
{
  fp_flow_variable *variable = header.variable;
  variable->depth = flow->loops.count;
  if (variable->value == header.value) {
    variable->value = header.before;
    return;
  }
  feed(flow, variable->value, header.incoming);
  feed(flow, loop->trips, header.value);
  if (header.is_floating)
    variable->value = cross(flow, variable->value, add_join(flow), &loop_exit, flow->function);
  else
    flow->nodes.items[header.incoming].kind = FP_NODE_SMALL_JOIN;
}

void fp_flow_end_loop(fp_constant_flow *flow)
{
  if (flow->arena->failed)
    return;
  const fp_flow_loop *loop = &flow->loops.items[--flow->loops.count];
  for (size_t i = 0; i < loop->headers.count; i++)
    close_header(flow, loop, loop->headers.items[i]);
}

/* Variables and memory. */

fp_flow_variable *fp_flow_add_variable(fp_constant_flow *flow, fp_flow_storage storage)
{
  fp_flow_variable *variable = FP_NEW(flow->arena, fp_flow_variable);
  if (!variable)
    return NULL;
  variable->storage = storage;
  variable->crossing = storage == FP_FLOW_STATIC ? FP_CROSSES_MEMORY : FP_CROSSES_NOTHING;
  for (int cell = 0; storage != FP_FLOW_REGISTER && cell < FP_FLOW_CELLS; cell++)
    variable->cells[cell] = add_join(flow);
  return variable;
}

void fp_flow_initialise(fp_flow_variable *variable, fp_flow_type type, fp_flow_value value)
{
  if (!variable)
    return;
  variable->type = type;
  variable->value = value;
}

void fp_flow_declare(fp_constant_flow *flow, fp_flow_variable *variable)
{
  if (!variable || variable->storage != FP_FLOW_REGISTER)
    return;
  variable->value = 0;
  variable->depth = flow->loops.count;
}

void fp_flow_merge(fp_constant_flow *flow, fp_flow_variable *variable, fp_flow_value condition)
{
  if (variable && variable->storage == FP_FLOW_REGISTER)
    variable->value = fp_flow_choice(flow, variable->value, condition);
}

/* A pointer to a member that is no structure does not show what it points into. */
static void expose_member(fp_constant_flow *flow, fp_flow_place place)
{
  for (int cell = 2; cell < FP_FLOW_CELLS; cell++)
    if (place.type == 1U << cell) {
      feed(flow, (place.variable ? place.variable->cells : flow->reachable)[cell],
           flow->reachable[cell - 2]);
      feed(flow, flow->stored[cell - 2],
           (place.variable ? place.variable->cells : flow->stored)[cell]);
    }
}

void fp_flow_expose(fp_constant_flow *flow, fp_flow_place place, bool is_lent)
{
  fp_flow_variable *variable = place.variable;
  expose_member(flow, place);
  if (!variable)
    return;
  if (variable->crossing != FP_CROSSES_MEMORY)
    variable->crossing = is_lent ? FP_CROSSES_LOCAL_MEMORY : FP_CROSSES_MEMORY;
  for (int cell = 0; !variable->is_exposed && cell < FP_FLOW_CELLS; cell++) {
    feed(flow, flow->stored[cell], variable->cells[cell]);
    feed(flow, variable->cells[cell], flow->reachable[cell]);
    feed(flow, variable->type >> cell & 1 ? variable->value : 0, flow->reachable[cell]);
  }
  variable->is_exposed = true;
}

fp_flow_value fp_flow_load(fp_constant_flow *flow, fp_flow_place place)
{
  fp_flow_variable *variable = place.variable;
  if (variable && variable->storage == FP_FLOW_REGISTER) {
    add_headers(flow, variable, place.type);
    return variable->value;
  }
  if (!place.address)
    return 0;
  fp_flow_value held = feed(flow, variable ? variable->value : 0, add_join(flow));
  for (int cell = 0; cell < FP_FLOW_CELLS; cell++)
    if (place.type >> cell & 1)
      cross(flow, (variable ? variable->cells : flow->reachable)[cell], held,
            variable ? &variable->crossing : &memory, flow->function);
  /* Some small integer is stored in nearly every structure, which would make all loops short and
   * all elements known. */
  if (!(place.type & (FP_FLOW_FLOATING | FP_FLOW_FLOATING_FIELD)) && !place.is_whole)
    held = fp_flow_operation(flow, held, flow->vague);
  return gate(flow, held, place.address);
}

void fp_flow_store(fp_constant_flow *flow, fp_flow_place place, fp_flow_value value)
{
  fp_flow_variable *variable = place.variable;
  if (variable && variable->storage == FP_FLOW_REGISTER) {
    add_headers(flow, variable, place.type);
    variable->value = combine(flow, FP_NODE_JOIN, variable->value, value);
    return;
  }
  value = gate(flow, value, place.address);
  for (int cell = 0; cell < FP_FLOW_CELLS; cell++)
    if (place.type >> cell & 1)
      feed(flow, value, (variable ? variable->cells : flow->stored)[cell]);
}

/* Operations. */

void fp_flow_use_value(fp_constant_flow *flow, fp_flow_use use, fp_flow_value value,
                       const void *operation)
{
  if (value)
    FP_PUSH(flow->arena, flow->sinks, (fp_flow_sink){use, value, operation});
}

void fp_flow_use_parameters(fp_constant_flow *flow, const void *operation)
{
  for (fp_flow_function *own = flow->function; own && own->numbers.count;)
    fp_flow_use_value(flow, FP_FLOW_RIVAL, own->numbers.items[--own->numbers.count], operation);
}
