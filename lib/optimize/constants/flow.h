/* How constants travel through a file, and which roundings depend on their arrival.
 *
 * Compilers round a product of constants, or a call of the maths library on one, otherwise than
 * they do at run time. New loops can stop a constant on its way to such an operation anywhere in
 * the file: their function or its callers are no longer inlined, or they hide a store from a load.
 *
 * A front end describes each function once, in the order of its code. Values become nodes of a
 * graph. One pass forward finds those that a compiler may know, and one pass back from the
 * operations finds the calls, loads and loops that such a value crosses. */
#ifndef FP_OPTIMIZE_CONSTANTS_FLOW_H
#define FP_OPTIMIZE_CONSTANTS_FLOW_H

#include "support/arena.h"

typedef struct fp_constant_flow fp_constant_flow;
typedef struct fp_flow_function fp_flow_function;
typedef struct fp_flow_variable fp_flow_variable;

/* 0 is never a constant. An address is one if it is the same throughout all long loops. */
typedef unsigned fp_flow_value;

/* All of it lies in "arena". If that fails, the calls below do nothing and may return NULL. */
fp_constant_flow *fp_constant_flow_new(fp_arena *arena);

/* Values. */

/* Give NaN for an address, or for a number that is not at hand. */
fp_flow_value fp_flow_literal(fp_constant_flow *flow, double number);
fp_flow_value fp_flow_operation(fp_constant_flow *flow, fp_flow_value a, fp_flow_value b);
fp_flow_value fp_flow_either(fp_constant_flow *flow, fp_flow_value a, fp_flow_value b);
/* What a branch chose is known only if its condition is. */
fp_flow_value fp_flow_choice(fp_constant_flow *flow, fp_flow_value chosen, fp_flow_value condition);
/* A floating-point product that may be fused with a sum in another statement. */
fp_flow_value fp_flow_product(fp_constant_flow *flow, fp_flow_value a, fp_flow_value b);

/* Functions. */

/* Other files cannot call a private one. */
typedef enum { FP_FLOW_PUBLIC, FP_FLOW_PRIVATE, FP_FLOW_NEVER_INLINED } fp_flow_linkage;

fp_flow_function *fp_flow_add_function(fp_constant_flow *flow, unsigned parameters,
                                       fp_flow_linkage linkage);
void fp_flow_begin_function(fp_constant_flow *flow, fp_flow_function *function);
fp_flow_value fp_flow_parameter(fp_constant_flow *flow, unsigned place, bool is_floating);
void fp_flow_return(fp_constant_flow *flow, fp_flow_value value);
/* "callee" is NULL for a call through a pointer. */
void fp_flow_pass(fp_constant_flow *flow, fp_flow_function *callee, unsigned place,
                  fp_flow_value argument);
fp_flow_value fp_flow_call(fp_constant_flow *flow, fp_flow_function *callee);
void fp_flow_take_address(fp_constant_flow *flow, fp_flow_function *function);

/* Loops. */

void fp_flow_begin_loop(fp_constant_flow *flow);
/* The test of the innermost loop compares "value". */
void fp_flow_bound(fp_constant_flow *flow, fp_flow_value value);
void fp_flow_end_loop(fp_constant_flow *flow);

/* Variables and memory. */

/* A register is a local scalar whose address is not taken. */
typedef enum { FP_FLOW_REGISTER, FP_FLOW_LOCAL, FP_FLOW_STATIC } fp_flow_storage;
/* Memory of one type is taken not to hold another's values. A type is a set of these. */
enum {
  FP_FLOW_INTEGER = 1,
  FP_FLOW_FLOATING = 2,
  FP_FLOW_INTEGER_FIELD = 4,
  FP_FLOW_FLOATING_FIELD = 8,
  FP_FLOW_STRUCTURE = FP_FLOW_INTEGER_FIELD | FP_FLOW_FLOATING_FIELD
};
typedef unsigned fp_flow_type;

/* Return the type as that of a structure's member. */
static inline fp_flow_type fp_flow_field(fp_flow_type type)
{
  return type & FP_FLOW_STRUCTURE ? type : type << 2;
}

typedef struct {
  fp_flow_variable *variable; /* NULL behind a pointer */
  fp_flow_value address;
  fp_flow_type type;
  bool is_whole; /* it is all of the variable */
} fp_flow_place;

fp_flow_variable *fp_flow_add_variable(fp_constant_flow *flow, fp_flow_storage storage);
/* Compilers see from anywhere what a static one holds if it is never written. */
void fp_flow_initialise(fp_flow_variable *variable, fp_flow_type type, fp_flow_value value);
/* Its life begins anew. */
void fp_flow_declare(fp_constant_flow *flow, fp_flow_variable *variable);
/* A branch that may have stored to it has ended. */
void fp_flow_merge(fp_constant_flow *flow, fp_flow_variable *variable, fp_flow_value condition);
/* Its address is taken: if "is_lent", only to pass it to a function of the file. */
void fp_flow_expose(fp_constant_flow *flow, fp_flow_place place, bool is_lent);
fp_flow_value fp_flow_load(fp_constant_flow *flow, fp_flow_place place);
void fp_flow_store(fp_constant_flow *flow, fp_flow_place place, fp_flow_value value);

/* Operations. */

typedef enum {
  FP_FLOW_FOLDED, /* any compiler rounds otherwise if the value is a constant */
  FP_FLOW_RIVAL,  /* a factor, which as a constant may change which product is fused */
  FP_FLOW_ADDED,  /* an operand of a sum that may be fused across statements */
} fp_flow_use;

void fp_flow_use_value(fp_constant_flow *flow, fp_flow_use use, fp_flow_value value,
                       const void *operation);
/* What the function is given may change how it is unrolled and vectorised, and so what is fused. */
void fp_flow_use_parameters(fp_constant_flow *flow, const void *operation);

/* The answer: what new loops in a function put at risk. Each is an operation, or NULL. */

typedef struct {
  const void *folded;         /* in any build */
  const void *fused;          /* in builds that fuse across statements, or sum vectors in order */
  const void *behind_barrier; /* if the new code makes compilers forget what memory holds */
} fp_rounding_risks;

void fp_constant_flow_solve(fp_constant_flow *flow);
fp_rounding_risks fp_rounding_risks_of(const fp_flow_function *function);

#endif
