/* The graph that the files of this folder build and solve. */
#ifndef FP_OPTIMIZE_CONSTANTS_GRAPH_H
#define FP_OPTIMIZE_CONSTANTS_GRAPH_H

#include "optimize/constants/flow.h"

/* What a value may be. A fixed one is the same throughout all long loops. A small one, which is not
 * 0, may bound a loop that is unrolled whole. */
enum {
  FP_MAY_BE_FIXED = 1,
  FP_MAY_BE_KNOWN = 2,
  FP_MAY_BE_SMALL = 4,
  FP_MAY_BE_ZERO = 8,
  FP_MAY_BE_PRODUCT = 16
};
enum { FP_ANY_BITS = 255 };
/* Up to this, a loop may be unrolled whole, and a stride loaded as vectors. */
enum { FP_SMALL_SIZE = 64 };

/* The first four are those of fp_flow_operator, and are known if both their inputs are. */
typedef enum {
  FP_NODE_SUM,
  FP_NODE_PRODUCT,
  FP_NODE_FUSIBLE_PRODUCT,
  FP_NODE_OTHER,
  FP_NODE_JOIN,       /* any of its inputs */
  FP_NODE_SMALL_JOIN, /* any of those that are small */
  FP_NODE_COUNTER,    /* any of those that are small or zero */
  FP_NODE_KNOWN_JOIN, /* any of those that are known */
  FP_NODE_GATE,       /* its first input, if the other is fixed */
  FP_NODE_CHOICE,     /* its first input if the other is known, and else at most fixed */
} fp_flow_node_kind;
_Static_assert((int)FP_NODE_OTHER == (int)FP_FLOW_OTHER, "operators are kinds of nodes");

typedef struct {
  fp_flow_node_kind kind;
  unsigned facts;
  unsigned bits; /* the most that it has if it is known; FP_ANY_BITS unless it is whole */
  unsigned first;
  unsigned inputs, outputs; /* lists of edges, which end at 0 */
  unsigned searches;        /* a bit for each that has passed it */
} fp_flow_node;

typedef enum {
  FP_CROSSES_NOTHING,
  FP_CROSSES_ARGUMENT,
  FP_CROSSES_RESULT,
  FP_CROSSES_MEMORY,
  FP_CROSSES_LOOP_EXIT,
  FP_CROSSINGS,
} fp_crossing;

typedef struct {
  unsigned from, to;
  unsigned next_input, next_output;
  fp_crossing crossing;
  fp_flow_function *function; /* that is called, loads, or has the loop */
} fp_flow_edge;

enum { FP_FOLDING, FP_FUSING, FP_SUMMING, FP_HAZARDS };

typedef FP_LIST(fp_flow_function *) fp_flow_function_list;

struct fp_flow_function {
  fp_flow_value result, *parameters;
  unsigned parameter_count;
  unsigned given;                 /* a constant that any call may bring */
  const void *product;            /* in it, or in a function that it may inline */
  FP_LIST(fp_flow_value) numbers; /* its parameters, as far as they sway the vectoriser */
  fp_flow_linkage linkage;
  bool is_address_taken, has_loop, has_sum;
  fp_flow_function_list callers, callees; /* one for each call */
  bool is_inlined_alike;                  /* at any size */
  const void *operations[FP_CROSSINGS][FP_HAZARDS];
};

/* Within a function, objects that one pointer may reach are merged, as in Steensgaard's analysis.
 * Calls only link them, as in Das's, or one helper would make all its arguments one object. */
typedef struct {
  unsigned parent;
  unsigned pointee; /* of the pointers in it */
  unsigned cells;   /* the first of its nodes, once it has any */
  bool has_escaped, varies;
  bool is_named; /* it is more than a call's result, which may be new each time */
} fp_flow_object;

typedef struct {
  unsigned from, to;
  bool is_result;
  const fp_flow_function *callee;
} fp_flow_link;

typedef struct {
  enum { FP_ACCESS_INITIAL, FP_ACCESS_STORE, FP_ACCESS_LOAD } kind;
  unsigned object, node;
  fp_flow_type type;
  uintptr_t field;
  fp_flow_function *function;
} fp_flow_access;

typedef struct {
  unsigned trips;
  FP_LIST(struct fp_flow_header) headers;
} fp_flow_loop;

typedef struct {
  fp_flow_use use;
  unsigned node, exact_bits;
  const void *operation;
} fp_flow_sink;

struct fp_constant_flow {
  fp_arena *arena;
  FP_LIST(fp_flow_node) nodes;
  FP_LIST(fp_flow_edge) edges;
  FP_LIST(fp_flow_object) objects;
  FP_LIST(fp_flow_link) links;
  FP_LIST(fp_flow_access) accesses;
  FP_LIST(fp_flow_sink) sinks;
  FP_LIST(fp_flow_loop) loops;
  fp_flow_function_list functions;
  fp_flow_function *function, *indirect;
  unsigned unknown, constant;
};

/* These return the new node, or "to". */
unsigned fp_add_flow_node(fp_constant_flow *flow, fp_flow_node_kind kind);
unsigned fp_combine_flow_nodes(fp_constant_flow *flow, fp_flow_node_kind kind, unsigned a,
                               unsigned b);
unsigned fp_feed_flow_node(fp_constant_flow *flow, unsigned from, unsigned to);
unsigned fp_cross_to_flow_node(fp_constant_flow *flow, unsigned from, unsigned to,
                               fp_crossing crossing, fp_flow_function *function);

/* Object 0 is none. */
unsigned fp_add_flow_object(fp_constant_flow *flow, fp_flow_object object);
unsigned fp_find_flow_object(fp_constant_flow *flow, unsigned object);
unsigned fp_merge_flow_objects(fp_constant_flow *flow, unsigned a, unsigned b);

#endif
