/* Parts of the run-time check before loops that are compiled to 64 bits. */
#ifndef FP_OPTIMIZE_CODEGEN_CHECKS_H
#define FP_OPTIMIZE_CODEGEN_CHECKS_H

#include <isl/aff.h>
#include <isl/ast.h>
#include <stdbool.h>

typedef struct {
  isl_id *id; /* not owned */
  int bits;   /* of its type, without the sign */
} fp_typed_size;

/* Return the most by which a subscript multiplies an iterator. */
double fp_largest_stride(__isl_keep isl_map *access);
/* Return the largest magnitude of a constant in its subscripts and conditions. */
double fp_largest_constant(__isl_keep isl_map *access);

/* If no size is beyond 2^bits, does all fit that the loops compute? That includes each iterator
 * times "stride". */
bool fp_loops_fit(__isl_keep isl_ast_node *loops, double stride, const fp_typed_size *sizes,
                  size_t count, int bits);

/* Add to "check" that no size is beyond 2^bits, unless its type ensures it. */
__isl_give isl_ast_expr *fp_limit_sizes(__isl_take isl_ast_expr *check, const fp_typed_size *sizes,
                                        size_t count, int bits);

/* Does a constant in it need more than "bits", with its sign? They are fewer than 64. */
bool fp_has_wide_constant(__isl_keep isl_ast_expr *expression, unsigned bits);

/* Return "elements" without the gaps that strides leave, and if that is easy, with no more rows
 * after the last: those could reach into the next array. */
__isl_give isl_set *fp_fill_gaps(__isl_take isl_set *elements);

/* Elements of an array, as functions of the sizes. The caller frees both. */
typedef struct {
  isl_pw_multi_aff *first, *end; /* "end" is the one after the last */
} fp_element_range;

/* Return a range that holds "elements". On failure a member is NULL. */
fp_element_range fp_range_of_elements(__isl_keep isl_set *elements);

#endif
