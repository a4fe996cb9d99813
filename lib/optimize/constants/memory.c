/* Loads and stores. Memory has no order: a load at a known address may see each such store to its
 * object, of its type and in its field. At an address that is only fixed, such as a[k], it sees
 * those of its own function, which then stands in for a field. */
#include "optimize/constants/memory.h"

#include <stdlib.h>

void fp_flow_escape(fp_constant_flow *flow, fp_flow_value address)
{
  flow->objects.items[fp_find_flow_object(flow, address.object)].has_escaped = true;
}

void fp_flow_vary(fp_constant_flow *flow, fp_flow_value address)
{
  flow->objects.items[fp_find_flow_object(flow, address.object)].varies = true;
}

static unsigned pointee_of(fp_constant_flow *flow, unsigned object)
{
  unsigned holder = fp_find_flow_object(flow, object);
  if (!holder || !flow->objects.items[holder].pointee) {
    unsigned pointee = fp_flow_add_object(flow, FP_FLOW_STATIC).object;
    flow->objects.items[holder].pointee = pointee;
  }
  return flow->objects.items[holder].pointee;
}

static void add_access(fp_constant_flow *flow, fp_flow_access access, fp_flow_place place)
{
  access.object = place.address.object;
  access.field = place.field;
  access.function = flow->function;
  for (access.type = FP_FLOW_INTEGER; access.type <= FP_FLOW_FLOATING; access.type++)
    if (place.type & access.type && access.node && access.object)
      FP_PUSH(flow->arena, flow->accesses, access);
}

static void add_store(fp_constant_flow *flow, fp_flow_access access, fp_flow_place place,
                      fp_flow_value value)
{
  if (place.type == FP_FLOW_POINTER) {
    fp_merge_flow_objects(flow, pointee_of(flow, place.address.object), value.object);
    return;
  }
  access.node = fp_flow_choice(flow, value, place.address).node;
  add_access(flow, access, place);
  if (place.field || access.kind != FP_ACCESS_STORE)
    return;
  access.node = fp_combine_flow_nodes(flow, FP_NODE_GATE, value.node, place.address.node);
  place.field = (uintptr_t)flow->function;
  add_access(flow, access, place);
}

void fp_flow_initialise(fp_constant_flow *flow, fp_flow_place place, fp_flow_value value)
{
  for (place.field = FP_FLOW_NO_FIELD; place.field <= FP_FLOW_ANY_FIELD; place.field++)
    add_store(flow, (fp_flow_access){.kind = FP_ACCESS_INITIAL}, place, value);
}

void fp_flow_store(fp_constant_flow *flow, fp_flow_place place, fp_flow_value value)
{
  add_store(flow, (fp_flow_access){.kind = FP_ACCESS_STORE}, place, value);
}

static fp_flow_value add_load(fp_constant_flow *flow, fp_flow_place place)
{
  unsigned held = fp_feed_flow_node(flow, flow->unknown, fp_add_flow_node(flow, FP_NODE_JOIN));
  add_access(flow, (fp_flow_access){FP_ACCESS_LOAD, .node = held}, place);
  return (fp_flow_value){held, 0};
}

/* A pointer in memory counts as known wherever its place is. */
fp_flow_value fp_flow_load(fp_constant_flow *flow, fp_flow_place place)
{
  if (place.type == FP_FLOW_POINTER)
    return (fp_flow_value){place.address.node, pointee_of(flow, place.address.object)};
  if (!place.address.node)
    return (fp_flow_value){0};
  fp_flow_value value = fp_flow_choice(flow, add_load(flow, place), place.address);
  if (place.field)
    return value;
  place.field = (uintptr_t)flow->function;
  fp_flow_value own = add_load(flow, place);
  own.node = fp_combine_flow_nodes(flow, FP_NODE_GATE, own.node, place.address.node);
  return fp_flow_either(flow, value, own);
}

void fp_flow_copy(fp_constant_flow *flow, fp_flow_value to, fp_flow_value from)
{
  static const fp_flow_type types[] = {FP_FLOW_INTEGER, FP_FLOW_FLOATING, FP_FLOW_POINTER};
  for (size_t i = 0; i < FP_LENGTH(types); i++)
    for (uintptr_t field = FP_FLOW_NO_FIELD; field <= FP_FLOW_ANY_FIELD; field++)
      fp_flow_store(flow, (fp_flow_place){to, types[i], field},
                    fp_flow_load(flow, (fp_flow_place){from, types[i], field}));
}

/* Connecting them. */

/* An object has three nodes for each type and kind of place: what it holds at first, what is stored
 * through it or through its callees' parameters, and all that a load of it may see. */
enum { PLAIN, ANY_FIELD, SOME_FIELD, PLACES };
enum { INITIAL, STORED, VISIBLE, ROLES };
enum { CELLS = 2 * PLACES };

static unsigned cells_of(fp_constant_flow *flow, unsigned object)
{
  fp_flow_object *own = &flow->objects.items[fp_find_flow_object(flow, object)];
  if (own->cells)
    return own->cells;
  unsigned first = (unsigned)flow->nodes.count;
  for (int node = 0; node < CELLS * ROLES; node++)
    fp_add_flow_node(flow, FP_NODE_JOIN);
  for (unsigned cell = first; cell < first + (CELLS * ROLES) && !flow->arena->failed; cell += ROLES)
    fp_feed_flow_node(flow, cell + STORED, cell + VISIBLE);
  return own->cells = first;
}

/* Return 0 if memory has run out. */
static unsigned cell_of(fp_constant_flow *flow, const fp_flow_access *access, int place, int role)
{
  unsigned first = cells_of(flow, access->object);
  unsigned cell = (access->type == FP_FLOW_FLOATING ? PLACES : 0) + place;
  return flow->arena->failed ? 0 : first + (cell * ROLES) + role;
}

static void connect_link(fp_constant_flow *flow, fp_flow_link link)
{
  unsigned from = cells_of(flow, link.from);
  unsigned to = cells_of(flow, link.to);
  bool is_shared =
      !link.is_result || flow->objects.items[fp_find_flow_object(flow, link.from)].is_named;
  for (unsigned cell = 0; cell < CELLS * ROLES && !flow->arena->failed; cell += ROLES) {
    fp_feed_flow_node(flow, from + cell + INITIAL, to + cell + INITIAL);
    if (link.callee->linkage == FP_FLOW_NEVER_INLINED)
      continue;
    fp_feed_flow_node(flow, from + cell + VISIBLE, to + cell + VISIBLE);
    fp_feed_flow_node(flow, is_shared ? to + cell + STORED : 0, from + cell + STORED);
  }
}

/* "field" holds what is stored in that field of any object. Return what a load may see there. */
static unsigned connect_access(fp_constant_flow *flow, const fp_flow_access *access, unsigned field)
{
  int place = access->field < SOME_FIELD ? (int)access->field : SOME_FIELD;
  if (access->kind != FP_ACCESS_LOAD) {
    fp_feed_flow_node(
        flow, access->node,
        cell_of(flow, access, place, access->kind == FP_ACCESS_STORE ? STORED : INITIAL));
    fp_feed_flow_node(flow, access->node, field);
    return 0;
  }
  if (access->field == (uintptr_t)access->function)
    return fp_combine_flow_nodes(flow, FP_NODE_CHOICE, field,
                                 cell_of(flow, access, SOME_FIELD, VISIBLE));
  fp_feed_flow_node(flow, cell_of(flow, access, place == PLAIN ? PLAIN : ANY_FIELD, INITIAL),
                    access->node);
  if (place == PLAIN)
    return cell_of(flow, access, PLAIN, VISIBLE);
  unsigned some = cell_of(flow, access, SOME_FIELD, VISIBLE);
  if (place == SOME_FIELD)
    some = fp_combine_flow_nodes(flow, FP_NODE_CHOICE, field, some);
  return fp_combine_flow_nodes(flow, FP_NODE_JOIN, cell_of(flow, access, ANY_FIELD, VISIBLE), some);
}

/* The order of the fields decides nothing, so it may differ between runs. */
static int compare_fields(const void *first, const void *second)
{
  const fp_flow_access *a = first;
  const fp_flow_access *b = second;
  if (a->field != b->field)
    return a->field < b->field ? -1 : 1;
  return (a->node > b->node) - (a->node < b->node);
}

void fp_connect_accesses(fp_constant_flow *flow)
{
  fp_flow_access *all = flow->accesses.items;
  const fp_flow_link *links = flow->links.items;
  unsigned *seen = FP_NEW_ARRAY(flow->arena, unsigned, flow->accesses.count);
  if (!all || !seen)
    return;
  for (size_t i = 0; i < flow->links.count; i++)
    fp_merge_flow_objects(flow, pointee_of(flow, links[i].from), pointee_of(flow, links[i].to));
  for (size_t i = 0; i < flow->links.count; i++)
    connect_link(flow, links[i]);
  qsort(all, flow->accesses.count, sizeof *all, compare_fields);
  unsigned field = 0;
  for (size_t i = 0; i < flow->accesses.count; i++) {
    if (all[i].field >= SOME_FIELD && (!i || all[i].field != all[i - 1].field))
      field = fp_add_flow_node(flow, FP_NODE_JOIN);
    if (!flow->objects.items[all[i].object].varies)
      seen[i] = connect_access(flow, &all[i], field);
  }
  /* Linked objects escape together. */
  for (size_t i = 0; i < flow->links.count; i++)
    fp_merge_flow_objects(flow, links[i].from, links[i].to);
  for (size_t i = 0; i < flow->accesses.count; i++) {
    bool has_escaped = flow->objects.items[fp_find_flow_object(flow, all[i].object)].has_escaped;
    fp_cross_to_flow_node(flow, seen[i], all[i].node,
                          has_escaped ? FP_CROSSES_MEMORY : FP_CROSSES_NOTHING, all[i].function);
  }
}
