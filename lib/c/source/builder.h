/* One attempt at a region. Whatever cannot be modelled records a reason and returns false or NULL.
 *
 * Sets and functions live in an unnamed space with one dimension for each enclosing loop. A size
 * that would make an expression non-affine is "pinned": the attempt is dropped, and the next one
 * reads that size as its value everywhere. */
#ifndef FP_C_SOURCE_BUILDER_H
#define FP_C_SOURCE_BUILDER_H

#include "c/source/origin.h"
#include "c/source/refusal.h"
#include "support/maths.h"

#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/val.h>

enum {
  FP_MAX_TERMS_READ = 200000, /* temporaries and calls are read again at each use */
  FP_MAX_TERMS = 8,
  FP_MAX_FACTORS = FP_MAX_RANK,
};

/* An affine coefficient times sizes. The builder owns the functions. */
typedef struct {
  isl_pw_aff *coefficient;
  unsigned count;
  isl_pw_aff *factors[FP_MAX_FACTORS]; /* over the parameters; not constant */
} fp_product;

/* A flat index such as i*n + j: its affine part, and the products that are not. */
typedef struct {
  isl_pw_aff *affine;
  unsigned count;
  fp_product terms[FP_MAX_TERMS];
} fp_index;

/* A place in an array: its name, and the subscripts so far. */
typedef struct {
  const fp_syntax *name;
  fp_symbol *variable;
  unsigned count;
  const fp_index *subscripts[FP_MAX_RANK];
  /* Once a field is selected: the element's type, and the bytes from its start. */
  CXType record;
  const fp_index *offset;
} fp_lvalue;

/* A reference whose map waits for the shape of its array. The builder owns the isl objects. */
typedef struct {
  const fp_syntax *node;
  fp_type type;
  fp_reference *reference;
  isl_set *where;          /* the instances in which it happens */
  const fp_index *leading; /* the first subscript, until it is affine */
  isl_pw_aff *subscripts[FP_MAX_RANK];
  isl_pw_aff *offset; /* in bytes, within an element that is a structure */
} fp_pending;

typedef struct fp_source_array {
  fp_symbol *symbol;
  fp_array *array;
  const fp_index *length; /* the first extent, if it is declared */
  unsigned splits;        /* dimensions after the first that were recovered, not declared */
  CXType element;
  unsigned pointer_rows; /* a bit for each dimension that a loaded pointer leads to */
  FP_LIST(fp_pending) accesses;
} fp_source_array;

/* A call whose body is being read as an expression of its arguments. */
typedef struct fp_frame {
  const fp_syntax *call;
  const struct fp_frame *caller;
} fp_frame;

/* Pointers that a loop swaps come back every "period" iterations. A place is read for one phase. */
typedef struct {
  const fp_syntax *loop; /* set by reading such a pointer */
  unsigned period, phase;
} fp_rotation;

typedef struct {
  const fp_index *value;
  fp_type type;
} fp_watched;

typedef struct {
  isl_ctx *isl;
  fp_file *file;
  const fp_symbol *function;
  fp_region *region;
  fp_region_origin *origin; /* the region's */
  fp_refusal *refusal;
  fp_arena arena;
  size_t first, last; /* the region's nodes */
  bool pinned_more;

  FP_LIST(isl_pw_aff *) functions; /* owned */
  FP_LIST(isl_set *) sets;         /* owned */
  FP_LIST(fp_symbol *) parameters;
  FP_LIST(fp_source_array *) arrays;
  FP_LIST(const char *) names; /* of parameters, arrays and scalars */

  fp_loop *loop;
  const fp_syntax *open_loops[FP_MAX_DEPTH]; /* by depth, up to that one */
  isl_set *open_domains[FP_MAX_DEPTH];       /* where each one runs; among "sets" */
  isl_set *domain;                           /* where the current node runs; one of "sets" */
  fp_statement *statement;                   /* the current one */
  isl_set *instances;                        /* its domain; one of "sets" */
  bool is_conditional;
  bool is_choosing;       /* a condition is being tried as an affine one */
  const fp_syntax *whole; /* the compound statement that is being read as one */

  const char *role; /* what the current expression is, for reasons */
  const fp_frame *frame;
  const struct fp_counting *counting; /* the loops whose iterations are being counted */
  fp_rotation rotation;
  bool names_products; /* a product of sizes is read as one size */
  unsigned nesting, terms_read, open_walks;
  unsigned trying;              /* failure is not final: record no reason, and pin only constants */
  isl_set *all_wraps;           /* when rewriting: "wraps", and those that take huge sizes */
  isl_set *wraps;               /* where a value read so far leaves its type; NULL for nowhere */
  const fp_syntax *wrap;        /* the first such value */
  FP_LIST(fp_watched) products; /* values with products that could; only for rewriting */
} fp_builder;

/* builder.c */

fp_use *fp_use_of(const fp_builder *b, fp_symbol *symbol);
/* Take the object, and return it for as long as the builder lasts. */
__isl_keep isl_pw_aff *fp_keep(fp_builder *b, __isl_take isl_pw_aff *take);
__isl_keep isl_set *fp_keep_set(fp_builder *b, __isl_take isl_set *take);
__isl_give isl_pw_aff *fp_number(const fp_builder *b, int64_t value);
__isl_give isl_pw_aff *fp_iterator(const fp_builder *b, unsigned depth);
bool fp_is_number(__isl_keep isl_pw_aff *keep, int64_t *value);
bool fp_involves_iterators(__isl_keep isl_pw_aff *keep);
bool fp_is_empty(__isl_keep isl_set *keep);
/* Return the same set in fewer pieces: in one, if it is convex. */
__isl_give isl_set *fp_tidy(__isl_take isl_set *take);
/* Return the points that lie in "take" once dimension "depth" becomes "value". */
__isl_give isl_set *fp_preimage(__isl_take isl_set *take, unsigned depth,
                                __isl_take isl_pw_aff *value);
/* Return a name like "name" that no parameter, array or loop has, and reserve it. */
const char *fp_unique_name(fp_builder *b, const char *name);
const char *fp_iterator_name(fp_builder *b, const char *name);
const char *fp_text_of(fp_builder *b, const fp_syntax *node);
/* Add a note to the region, unless it has that one. */
void fp_note(fp_builder *b, const char *note);

/* parameters.c */

fp_symbol *fp_parameter_named(const fp_builder *b, const char *name);
/* Return a size that the region does not change: by name, or its value if it is pinned. */
__isl_give isl_pw_aff *fp_size(fp_builder *b, fp_symbol *symbol);
/* Pin all the sizes in "keep", if they have values; those of variables only when "variables". */
bool fp_pin(fp_builder *b, __isl_keep isl_pw_aff *keep, bool variables);
/* Of two or more strides in "x", take the one that is declared last to be 1. */
bool fp_pin_unit_stride(fp_builder *b, const fp_index *x);
bool fp_pin_expression(fp_builder *b, const fp_syntax *node);
/* Record that the model takes the value of "node" itself, if that depends on the target. */
void fp_note_value(fp_builder *b, const fp_syntax *node);
/* Fix the parameters of "take" that have values. */
__isl_give isl_set *fp_at_known_sizes(fp_builder *b, __isl_take isl_set *take);
/* Restrict "take" to what the types of its parameters allow. */
__isl_give isl_set *fp_within_types(fp_builder *b, __isl_take isl_set *take);
bool fp_declare_parameters(fp_builder *b);

/* extents.c */

void fp_sizes_from_extents(fp_builder *b);

/* index.c. NULL in, NULL out. */

const fp_index *fp_index_from(fp_builder *b, __isl_take isl_pw_aff *take);
const fp_index *fp_index_number(fp_builder *b, int64_t value);
const fp_index *fp_index_add(fp_builder *b, const fp_index *x, const fp_index *y);
const fp_index *fp_index_negate(fp_builder *b, const fp_index *x);
/* Return "x" in "where" and "y" elsewhere; NULL too if that is too long. */
const fp_index *fp_index_choose(fp_builder *b, __isl_keep isl_set *where, const fp_index *x,
                                const fp_index *y);
/* NULL too if both involve iterators, or the result is too long. */
const fp_index *fp_index_multiply(fp_builder *b, const fp_index *x, const fp_index *y);
/* Divide the terms of "x", but not its affine part, by "factor"; NULL if one lacks it. */
const fp_index *fp_index_divide(fp_builder *b, const fp_index *x, __isl_keep isl_pw_aff *factor);
/* Is it free of the iterators from "depth" inwards? */
bool fp_index_is_fixed_from(const fp_index *x, unsigned depth);
/* Pin enough sizes to make one of its products affine. */
bool fp_index_pin(fp_builder *b, const fp_index *x, bool variables);
/* Return the greatest common divisor of the coefficients and constants of "keep". */
int64_t fp_content(__isl_keep isl_pw_aff *keep);
/* Return "size", a function of the parameters, on the space of "like". */
__isl_give isl_pw_aff *fp_lift(__isl_keep isl_pw_aff *size, __isl_keep isl_pw_aff *like);

/* affine.c */

const fp_index *fp_read_index(fp_builder *b, const fp_syntax *node);
/* These two also record where the value wraps. */
const fp_index *fp_read_value(fp_builder *b, const fp_syntax *node);
__isl_give isl_pw_aff *fp_read_affine(fp_builder *b, const fp_syntax *node);
__isl_give isl_pw_aff *fp_require_affine(fp_builder *b, const fp_index *x, const fp_syntax *node);

/* conditions.c */

/* Is it a comparison, or one of ! && and ||? */
bool fp_is_logical(const fp_syntax *node);
__isl_give isl_set *fp_read_condition(fp_builder *b, const fp_syntax *node);
/* Return "yes" where "test" holds and "no" elsewhere. */
const fp_index *fp_read_choice(fp_builder *b, const fp_syntax *test, const fp_syntax *yes,
                               const fp_syntax *no);

/* Where, in the current domain, a condition may be true and may be false. The builder owns both. */
typedef struct {
  isl_set *yes, *no;
  bool is_exact; /* they do not overlap */
} fp_outcomes;

fp_outcomes fp_read_outcomes(fp_builder *b, const fp_syntax *node);

/* calls.c */

/* Return its name without "__builtin_". */
const char *fp_library_name(const fp_symbol *function);
const fp_index *fp_read_call(fp_builder *b, const fp_syntax *call);
/* Does the call touch no memory? If so, add its floating-point operations to "flops". */
bool fp_is_pure_call(fp_file *file, const fp_syntax *call, unsigned *flops);
/* Return the set of errors that the calls in a modelled "node" may report in errno. */
unsigned fp_possible_errors(const fp_syntax *node);
bool fp_is_flop(const fp_syntax *node);

/* members.c */

/* Does each field in "a.b->c" have bytes of its own, or share them only within a union? */
bool fp_selects_plain_fields(const fp_syntax *node, bool allows_unions);
/* Return the member that "node" names without a subscript, such as "m->cols"; or NULL. */
fp_symbol *fp_member_named(fp_builder *b, const fp_syntax *node);
/* The same for a fixed element of a static array, such as "extent[0]". It has no field. */
fp_symbol *fp_element_named(fp_builder *b, const fp_syntax *node);
/* Record the pointers that "node" follows, given that it runs throughout the current domain. */
void fp_note_evaluated(fp_builder *b, const fp_syntax *node);
/* Can the members be read before the region, if it is to be rewritten? */
bool fp_check_members(fp_builder *b);

/* accessors.c */

/* Return the one expression that the called function consists of, or NULL. */
const fp_syntax *fp_accessor_body(fp_builder *b, const fp_syntax *call);
bool fp_is_stored_element(const fp_syntax *target);
/* Is it a structure or an affine place, which passing does not touch any array for? */
bool fp_is_plain_argument(fp_builder *b, const fp_syntax *given);
bool fp_add_accessor(fp_builder *b, const fp_syntax *call);

/* helpers.c */

/* Return "in 'function' at line 7". */
const char *fp_place_in_helper(fp_builder *b, const fp_symbol *function, const fp_syntax *node);
/* Return the first thing in what it calls that cannot be modelled, and where; or NULL. */
const char *fp_obstacle_in_helper(fp_builder *b, const fp_syntax *call);

/* copies.c */

/* Add an access to each field of the structure at a place. */
bool fp_add_structure(fp_builder *b, const fp_syntax *node, const fp_lvalue *whole,
                      fp_access_kind kind);
/* Could a subscript or a pointer reach a part of a variable of this type? */
bool fp_has_reachable_part(fp_file *file, CXType type);
/* Is it a call such as memcpy, where that can be modelled as a loop? */
bool fp_is_block_call(const fp_builder *b, const fp_syntax *node);
bool fp_add_block_call(fp_builder *b, const fp_syntax *call);

/* derived.c */

/* Return the size "end - begin" of two pointers. */
fp_symbol *fp_distance_size(fp_file *file, const fp_symbol *end, const fp_symbol *begin);
/* Read an expression that the region does not change as one size. Records no reason. */
const fp_index *fp_read_derived(fp_builder *b, const fp_syntax *node);
/* Refuse the region if it stores to the array, and such a size is loaded from it. */
bool fp_check_derived(fp_builder *b, const fp_source_array *array);

/* distances.c */

/* Return "one - other" for two addresses in one row of an array, or NULL. */
const fp_index *fp_read_distance(fp_builder *b, const fp_syntax *one, const fp_syntax *other);
/* Return a function with the sign of the distance between the two sides. */
__isl_give isl_pw_aff *fp_read_order(fp_builder *b, const fp_syntax *comparison);

/* reductions.c */

void fp_mark_reductions(const fp_statement *statement);
/* If "write" is that of a signed sum, return the operand to make unsigned so that it may wrap. */
const fp_syntax *fp_signed_addend(const fp_reference *write);

/* shapes.c: dimensions that no declaration gives. */

/* Make each row that a pointer leads to as long as its subscripts need. */
bool fp_measure_rows(fp_builder *b, fp_source_array *array);
/* Make the fields of an array of structures its last dimension. */
bool fp_add_field_dimension(fp_builder *b, fp_source_array *array);

/* assume.c */

bool fp_is_narrow(fp_type type);
/* Record where "value" lies outside the range of "type". */
void fp_watch_range(fp_builder *b, __isl_keep isl_pw_aff *value, fp_type type,
                    const fp_syntax *node);
/* The same for a value that may have products, or be NULL. */
void fp_watch_index(fp_builder *b, const fp_index *value, fp_type type, const fp_syntax *node);
/* Assume that nothing recorded wraps within "where", and clear the record. */
bool fp_assume_no_wrap(fp_builder *b, __isl_keep isl_set *where);
/* Record that at these points the program is valid, but does not do what the model says. */
void fp_note_inexact(fp_builder *b, __isl_take isl_set *take);
void fp_forget_wraps(fp_builder *b);
/* Return the sizes for which "where" holds nothing of "bad": empty if they are only those
 * for which "where" is empty too. */
__isl_give isl_set *fp_sizes_avoiding(fp_builder *b, __isl_keep isl_set *where,
                                      __isl_take isl_set *bad);
/* Return the sizes for which "subscript" stays from 0 up to "extent" in the access. */
__isl_give isl_set *fp_sizes_in_row(fp_builder *b, const fp_pending *access,
                                    __isl_keep isl_pw_aff *subscript,
                                    __isl_keep isl_pw_aff *extent);
/* Add "sizes" to the context. False if the program's own sizes are not among them. */
bool fp_assume(fp_builder *b, __isl_take isl_set *sizes, const char *note);

/* header.c, loops.c, statements.c, expressions.c, references.c, arrays.c, delinearise.c */

bool fp_add_loop(fp_builder *b, const fp_syntax *node);
/* Add the body of the current loop. */
bool fp_add_body(fp_builder *b, const fp_syntax *body);
bool fp_begin_statement(fp_builder *b, const fp_syntax *node);
bool fp_add_statement(fp_builder *b, const fp_syntax *node);
/* Call "add" for a node that runs only "where", and unless that is exact, not always there. */
bool fp_add_branch(fp_builder *b, bool (*add)(fp_builder *, const fp_syntax *),
                   const fp_syntax *node, __isl_keep isl_set *where, bool is_exact);
/* Has an earlier access, under the same conditions, the same subscript "d"? */
bool fp_repeats_subscript(const fp_source_array *array, size_t index, unsigned d);
/* Add the reads and writes of an expression to the current statement. */
bool fp_add_effects(fp_builder *b, const fp_syntax *node);
bool fp_add_scalar(fp_builder *b, const fp_syntax *name, fp_access_kind kind);
bool fp_add_element(fp_builder *b, const fp_syntax *node, fp_access_kind kind);
/* Is the pointer initialised to an affine place in an array? */
bool fp_is_affine_pointer(fp_builder *b, const fp_symbol *pointer);
/* Accept "pointer = value", or with no value a step, if the pointer's uses can follow it. */
bool fp_add_pointer_move(fp_builder *b, const fp_syntax *pointer, const fp_syntax *value);
/* Add an access to a number of that type. "node" is what the report shows. */
bool fp_add_place(fp_builder *b, const fp_syntax *node, const fp_lvalue *p, fp_type type,
                  fp_access_kind kind);
bool fp_read_place(fp_builder *b, const fp_syntax *node, fp_lvalue *p);
struct fp_induction;
/* Read where a pointer has walked to. Records no reason if the walk is lost. */
bool fp_read_walk(fp_builder *b, fp_symbol *pointer, const struct fp_induction *walk, fp_lvalue *p);
/* Is the address one? */
bool fp_is_place(fp_builder *b, const fp_syntax *address);
/* Do two pointers or arrays lead to the same kind of thing? */
bool fp_point_alike(CXCursor one, CXCursor other);
/* The same, with rows of variable length too. */
bool fp_variables_point_alike(const fp_builder *b, fp_symbol *one, fp_symbol *other);
fp_array *fp_new_array(fp_builder *b, fp_symbol *variable, fp_type element, unsigned rank);
fp_source_array *fp_array_of(fp_builder *b, const fp_syntax *name, fp_symbol *variable);
/* Return the variable whose memory a fixed pointer is set to, or else the one given. */
const fp_symbol *fp_storage_behind(const fp_symbol *variable);
bool fp_is_stored_to(const fp_source_array *array);
bool fp_finish_arrays(fp_builder *b);
/* Split the first subscript of every access until it is affine, and further where that is exact. */
bool fp_delinearise(fp_builder *b, fp_source_array *array);

#endif
