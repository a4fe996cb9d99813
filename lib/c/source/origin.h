/* What a region from C source was made of. A loop's and an array's origin is its fp_symbol, a
 * statement's and a reference's its fp_syntax, and the region's an fp_region_origin. */
#ifndef FP_C_SOURCE_ORIGIN_H
#define FP_C_SOURCE_ORIGIN_H

#include "c/source/syntax.h"
#include "region/pragma.h"

/* Rewritten loops run for no size beyond this, in either direction. */
enum { FP_MAX_SIZE = 1 << 30 };

typedef FP_LIST(fp_symbol *) fp_symbol_list;

/* The original code is sure to follow "pointer" at the sizes in one of the region's origin_sets. */
typedef struct {
  const fp_symbol *pointer;
  size_t sizes;
} fp_followed;

/* A subscript or an integer is a sum of terms, each a coefficient times some sizes. This lists how
 * many sizes each term has. One with none ends the sum. */
typedef FP_LIST(unsigned) fp_sum_shape;

/* The value of a walker before a statement, or after the region. */
typedef struct {
  fp_symbol *variable;
  const fp_statement *statement; /* NULL after the region */
  const fp_symbol *base;         /* of a pointer, which is "&base[...][...]" */
  /* Of a pointer that a loop swaps: the base in odd iterations. The first piece says if it is one.
   */
  const fp_symbol *odd_base;
  fp_sum_shape shape;
  /* Among the region's origin_sets: { [[iterators] -> [pieces]] }, or after the region { [pieces]
   * }. The pieces are the coefficients and sizes, in order. */
  size_t pieces;
} fp_walker_value;

/* An integer with products of sizes, which the model takes not to wrap around its type. */
typedef struct {
  fp_type type;
  fp_sum_shape shape;
  size_t pieces; /* among the region's origin_sets: { [pieces] }, wherever it is used */
} fp_ranged_value;

typedef struct {
  const fp_symbol *function;
  const fp_syntax *first;      /* its statement, or a made-up block around several */
  fp_symbol_list parameters;   /* in the region's order */
  fp_symbol_list pinned;       /* sizes that were read as their values */
  fp_symbol_list temporaries;  /* variables that were read as their initialisers */
  fp_syntax_list raised;       /* declarations between its statements, which must move before it */
  fp_symbol_list members;      /* of structures, with those that lead to them */
  fp_syntax_list entry_values; /* expressions before it that were read for its variables */
  /* Only when read for rewriting: */
  fp_syntax_list target_dependent; /* what was read by a size or a sign that targets differ on */
  FP_LIST(fp_followed) followed;
  fp_symbol_list walkers;
  FP_LIST(fp_walker_value) values;
  FP_LIST(fp_ranged_value) ranged;
  bool may_be_inexact; /* at some sizes a valid run differs from the model, as when a bound wraps */
} fp_region_origin;

const fp_walker_value *fp_walker_value_at(const fp_region_origin *origin, const fp_symbol *variable,
                                          const fp_statement *statement);

bool fp_has_symbol(const fp_symbol_list *list, const fp_symbol *symbol);
/* Unless it is there. */
void fp_add_symbol(fp_arena *arena, fp_symbol_list *list, fp_symbol *symbol);

/* Is it an array whose model has the fields as one more dimension? */
bool fp_holds_structures(const fp_symbol *variable);
/* Is it an array of pointers to rows? */
bool fp_holds_pointers(const fp_symbol *variable);

bool fp_syntax_contains(const fp_syntax *outer, const fp_syntax *inner);
/* Return the child that is or holds "inner", or NULL. */
const fp_syntax *fp_child_towards(const fp_syntax *node, const fp_syntax *inner);
/* Does it live only while "node" runs? */
bool fp_is_declared_in(const fp_symbol *variable, const fp_syntax *node);
/* Does it hold a label, or a case of a switch? */
bool fp_has_entry_point(const fp_syntax *node);
/* Could another build run the function's statements in an order that the tree does not show? */
bool fp_has_unparsed_flow(const fp_symbol *function);
/* Could code that is not in the syntax tree read it? */
bool fp_may_be_read_unparsed(const fp_symbol *variable, const fp_symbol *function);
/* Could the value that "nest" leaves in "iterator" be read? */
bool fp_may_be_read_after(const fp_symbol *iterator, const fp_syntax *nest,
                          const fp_symbol *function);
bool fp_starts_in_macro(const fp_syntax *node);
/* Is it a block that "footprint optimize" wrote? */
bool fp_is_rewritten(const fp_file *file, const fp_syntax *node);

#endif
