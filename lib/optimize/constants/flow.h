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

#include <stdint.h>

typedef struct fp_constant_flow fp_constant_flow;
typedef struct fp_flow_function fp_flow_function;
typedef struct fp_flow_register fp_flow_register;

/* Node 0 differs from one iteration of a long loop to the next. Only a pointer has an object. A
 * structure is represented by its address. */
typedef struct {
  unsigned node, object;
} fp_flow_value;

/* All of it lies in "arena". If that fails, the calls below do nothing and may return NULL. */
fp_constant_flow *fp_constant_flow_new(fp_arena *arena);

/* Values. */

/* Give NaN for a number that is not at hand. */
fp_flow_value fp_flow_literal(fp_constant_flow *flow, double number);
/* A number that no compiler knows, but that may serve twice as a subscript. */
fp_flow_value fp_flow_unknown(fp_constant_flow *flow);

/* A fusible product is one that may be fused with a sum in another statement. */
typedef enum {
  FP_FLOW_SUM,
  FP_FLOW_PRODUCT,
  FP_FLOW_FUSIBLE_PRODUCT,
  FP_FLOW_OTHER
} fp_flow_operator;

fp_flow_value fp_flow_operation(fp_constant_flow *flow, fp_flow_operator operation, fp_flow_value a,
                                fp_flow_value b);
fp_flow_value fp_flow_either(fp_constant_flow *flow, fp_flow_value a, fp_flow_value b);
/* What a branch chose is known only if its condition is. */
fp_flow_value fp_flow_choice(fp_constant_flow *flow, fp_flow_value chosen, fp_flow_value condition);

/* Functions. A NULL callee stands for all that are called through pointers. */

/* Other files cannot call a private one. */
typedef enum { FP_FLOW_PUBLIC, FP_FLOW_PRIVATE, FP_FLOW_NEVER_INLINED } fp_flow_linkage;

fp_flow_function *fp_flow_add_function(fp_constant_flow *flow, unsigned parameters,
                                       fp_flow_linkage linkage);
void fp_flow_begin_function(fp_constant_flow *flow, fp_flow_function *function);

typedef enum {
  FP_FLOW_INTEGER = 1,
  FP_FLOW_FLOATING,
  FP_FLOW_NUMBER,
  FP_FLOW_POINTER
} fp_flow_type;

/* Compilers have too many ways to learn an argument. So in a function that may be inlined, any
 * number that a caller gives may be a constant, though only a real one counts as small. */
fp_flow_value fp_flow_parameter(fp_constant_flow *flow, unsigned place, fp_flow_type type);
/* Say the same of another value that the caller may know, if it is fixed. */
fp_flow_value fp_flow_given_by_caller(fp_constant_flow *flow, fp_flow_value value,
                                      fp_flow_type type);
void fp_flow_return(fp_constant_flow *flow, fp_flow_value value);
void fp_flow_pass(fp_constant_flow *flow, fp_flow_function *callee, unsigned place,
                  fp_flow_value argument);
fp_flow_value fp_flow_call(fp_constant_flow *flow, fp_flow_function *callee, fp_flow_type type);
void fp_flow_take_address(fp_constant_flow *flow, fp_flow_function *function);
/* The address of an inexact function of the maths library is taken. */
void fp_flow_take_library_address(fp_constant_flow *flow, const void *operation);

/* Loops and registers, which are local scalars whose address is not taken. */

void fp_flow_begin_loop(fp_constant_flow *flow);
/* The innermost loop compares "value" in its test, or adds "number" to its counter. */
void fp_flow_bound(fp_constant_flow *flow, fp_flow_value value);
void fp_flow_step(fp_constant_flow *flow, double number);
void fp_flow_end_loop(fp_constant_flow *flow);

fp_flow_register *fp_flow_add_register(fp_constant_flow *flow, fp_flow_type type);
/* Its life begins anew. */
void fp_flow_declare(fp_constant_flow *flow, fp_flow_register *variable);
fp_flow_value fp_flow_read(fp_constant_flow *flow, fp_flow_register *variable);
void fp_flow_write(fp_constant_flow *flow, fp_flow_register *variable, fp_flow_value value);
/* A branch that may have written it has ended. */
void fp_flow_merge(fp_constant_flow *flow, fp_flow_register *variable, fp_flow_value condition);

/* Memory. */

typedef struct {
  fp_flow_value address;
  fp_flow_type type;
  uintptr_t field; /* a number for each field of a structure, or one of those below */
} fp_flow_place;

enum { FP_FLOW_NO_FIELD, FP_FLOW_ANY_FIELD };

typedef enum { FP_FLOW_LOCAL, FP_FLOW_STATIC, FP_FLOW_ALLOCATED } fp_flow_storage;

/* Return its address. */
fp_flow_value fp_flow_add_object(fp_constant_flow *flow, fp_flow_storage storage);
/* Code that the file does not show gets the address. */
void fp_flow_escape(fp_constant_flow *flow, fp_flow_value address);
/* Compilers see from anywhere what a static variable holds if it is never written. */
void fp_flow_initialise(fp_constant_flow *flow, fp_flow_place place, fp_flow_value value);
fp_flow_value fp_flow_load(fp_constant_flow *flow, fp_flow_place place);
void fp_flow_store(fp_constant_flow *flow, fp_flow_place place, fp_flow_value value);
/* It counts, or is the state of a generator, and so keeps no constant. */
void fp_flow_vary(fp_constant_flow *flow, fp_flow_value address);
void fp_flow_copy(fp_constant_flow *flow, fp_flow_value to, fp_flow_value from);

/* Operations. */

typedef enum {
  FP_FLOW_FOLDED,   /* any compiler rounds otherwise if the value is a constant */
  FP_FLOW_COMPARED, /* by fmin or fmax, which treat a constant zero otherwise */
  FP_FLOW_RIVAL,    /* a factor, which as a constant may change which product is fused */
  FP_FLOW_ADDED,    /* an operand of a sum that may be fused across statements */
} fp_flow_use;

/* A whole number of up to "exact_bits" does no harm. */
void fp_flow_use_value(fp_constant_flow *flow, fp_flow_use use, fp_flow_value value,
                       unsigned exact_bits, const void *operation);
/* The function has a fusible product. */
void fp_flow_multiply(fp_constant_flow *flow, const void *operation);

/* The answer: what new loops in a function put at risk. Each is an operation, or NULL. */

typedef struct {
  const void *folded;         /* in any build */
  const void *fused;          /* in builds that fuse across statements */
  const void *summed;         /* in those, and in builds that sum vectors in order */
  const void *behind_barrier; /* if the new code makes compilers forget what memory holds */
} fp_rounding_risks;

void fp_constant_flow_solve(fp_constant_flow *flow);
fp_rounding_risks fp_rounding_risks_of(const fp_flow_function *function);

#endif
