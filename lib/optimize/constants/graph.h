/* The graph that graph.c builds and risks.c reads. */
#ifndef FP_OPTIMIZE_CONSTANTS_GRAPH_H
#define FP_OPTIMIZE_CONSTANTS_GRAPH_H

#include "optimize/constants/flow.h"

/* What a value may be. A small one may bound a loop that is unrolled whole, and a subscript may
 * pick an element whose contents are known. */
enum { FP_MAY_BE_KNOWN = 1, FP_MAY_BE_SMALL = 2, FP_MAY_BE_SUBSCRIPT = 4, FP_MAY_BE_PRODUCT = 8 };

typedef enum {
  FP_NODE_JOIN,       /* any of its inputs */
  FP_NODE_SMALL_JOIN, /* any of those that are small */
  FP_NODE_OPERATION,  /* known if all its inputs are */
  FP_NODE_GATE,       /* its first input, if the others may be subscripts */
  FP_NODE_CHOICE,     /* the same, if the other is known */
} fp_flow_node_kind;

typedef struct {
  fp_flow_node_kind kind;
  unsigned facts;
  fp_flow_value first;
  unsigned inputs, outputs; /* lists of edges, which end at 0 */
  unsigned searches;        /* a bit for each that has passed it */
} fp_flow_node;

/* What a value crosses on an edge. Local memory is lent to callees, but does not escape. */
typedef enum {
  FP_CROSSES_NOTHING,
  FP_CROSSES_CALL,
  FP_CROSSES_LOCAL_MEMORY,
  FP_CROSSES_MEMORY,
  FP_CROSSES_LOOP_EXIT,
  FP_CROSSINGS,
} fp_crossing;

typedef struct {
  fp_flow_value from, to;
  unsigned next_input, next_output;
  const fp_crossing *crossing; /* NULL for nothing; a variable's is settled last */
  fp_flow_function *function;  /* that is called, loads, or has the loop */
} fp_flow_edge;

enum { FP_FLOW_CELLS = 4 }; /* one for each bit of a type */
enum { FP_FOLDING, FP_FUSING, FP_HAZARDS };

typedef FP_LIST(fp_flow_function *) fp_flow_function_list;

struct fp_flow_function {
  fp_flow_value result, first_parameter;
  unsigned parameters;
  FP_LIST(fp_flow_value) numbers; /* its parameters, as far as they sway the vectoriser */
  fp_flow_linkage linkage;
  bool is_address_taken;
  fp_flow_function_list callers, callees; /* one for each call */
  bool is_inlined_alike;                  /* at any size */
  const void *operations[FP_CROSSINGS][FP_HAZARDS];
};

struct fp_flow_variable {
  fp_flow_storage storage;
  fp_crossing crossing;
  bool is_exposed;
  fp_flow_type type;                  /* of a first value */
  fp_flow_value value;                /* of a register, so far; of a static variable, at first */
  fp_flow_value cells[FP_FLOW_CELLS]; /* what is stored in it */
  size_t depth;                       /* the open loops in which a register has a header */
};

/* A register at the start of an iteration. */
typedef struct {
  fp_flow_variable *variable;
  fp_flow_value before, incoming, value;
  bool is_floating;
} fp_flow_header;

typedef struct {
  fp_flow_value trips;
  FP_LIST(fp_flow_header) headers;
} fp_flow_loop;

typedef struct {
  fp_flow_use use;
  fp_flow_value value;
  const void *operation;
} fp_flow_sink;

struct fp_constant_flow {
  fp_arena *arena;
  FP_LIST(fp_flow_node) nodes;
  FP_LIST(fp_flow_edge) edges;
  FP_LIST(fp_flow_sink) sinks;
  fp_flow_function_list functions;
  fp_flow_function *function;
  FP_LIST(fp_flow_loop) loops;
  fp_flow_value small, large, vague, product; /* the sources of those facts */
  fp_flow_value indirect;                     /* the arguments and results of such calls */
  fp_flow_value stored[FP_FLOW_CELLS], reachable[FP_FLOW_CELLS]; /* through pointers */
};

#endif
