/* The floating-point products of the original nest, and which of them a compiler may fuse. */
#ifndef FP_C_EMIT_PRODUCTS_H
#define FP_C_EMIT_PRODUCTS_H

#include "c/emit/printer.h"

/* What is done with a value. */
typedef enum { FP_OTHER_USE, FP_ADDED, FP_COPIED, FP_STORED } fp_value_use;

typedef struct {
  const fp_syntax *node;
  bool is_added; /* in its own statement */
  bool may_fuse; /* there, or later in its loop body */
} fp_float_product;

/* A write of a product that an addition may read. */
typedef struct {
  size_t index;                          /* among its statement's references */
  bool is_fusible;                       /* in the original */
  bool is_copied;                        /* so that any statement may add it */
  FP_LIST(const fp_statement *) readers; /* those that may add it */
} fp_product_write;

struct fp_products {
  FP_LIST(fp_float_product) products;
  FP_LIST(fp_product_write) writes;
  bool adds_two; /* of which only one can be fused */
};

/* Fill in the printer's products. */
void fp_find_products(fp_printer *p);
const fp_syntax *fp_parent_of(const fp_syntax *root, const fp_syntax *node);
/* The body of the function that "node" calls, if it is a call and the file has the body. */
const fp_syntax *fp_callee_body(const fp_syntax *node);
/* Does a node in the tree, or in a function that it calls, match? Also true if it calls too much
 * code to search. */
bool fp_any_node(const fp_syntax *node, bool (*matches)(const fp_syntax *));
bool fp_calls_too_much(const fp_syntax *node);
/* Is it an element with an iterator in its subscripts? */
bool fp_is_moving_element(const fp_syntax *node);
bool fp_is_floating_scaling(const fp_syntax *node);
bool fp_is_multiplication(const fp_syntax *node);
bool fp_is_division(const fp_syntax *node);
/* Is it "*" or "/" of any type, perhaps with an assignment? */
bool fp_is_scaling(const fp_syntax *node);
/* Is it a call that compilers work out otherwise than the maths library does? */
bool fp_is_inexact_call(const fp_syntax *node);
/* Does multiplying by it round nothing? */
bool fp_is_exact_factor(const fp_syntax *node);
/* Could a compiler give its value a path for each outcome, even where it serves as a number? */
bool fp_may_branch(const fp_syntax *node);
/* Is it an addition or a subtraction, perhaps with an assignment? */
bool fp_is_sum(const fp_syntax *node);
bool fp_is_floating_sum(const fp_syntax *node);
/* Return the initialiser or the assignment that makes the write, or NULL. */
const fp_syntax *fp_written_value(const fp_reference *write);
/* Does the next iteration read the written place before it sets it? */
bool fp_is_carried(const fp_region *region, const fp_reference *write);
/* Does its loop overwrite one place, which code after the loop reads? */
bool fp_leaves_last_value(const fp_region *region, const fp_reference *write);
fp_value_use fp_value_use_of(const fp_statement *statement, const fp_syntax *node);
/* Return the region's list that holds the reference. */
fp_reference_list fp_references_like(const fp_region *region, const fp_reference *reference);

/* common_products.c */

/* Could a product that may be fused be hoisted, or computed once for two uses? */
bool fp_may_share_product(fp_printer *p);
/* Could two expressions of the statement be computed from the same elements? */
bool fp_may_be_same_value(fp_printer *p, const fp_statement *statement, const fp_syntax *a,
                          const fp_syntax *b);

/* unclear_bodies.c */

/* Could a loop body hold products, or running sums of them, that its text does not show? */
bool fp_has_unclear_body(fp_printer *p);

#endif
