/* A region: a run of consecutive affine statements, as both front ends describe it.
 *
 * isl identifiers carry no user pointer, so equal names are the same thing. A statement's tuple is
 * "S<index>", and its dimensions are the values of the enclosing iterators, outermost first. An
 * array's tuple is the array's name. The region owns every isl object and string in it. */
#ifndef FP_REGION_REGION_H
#define FP_REGION_REGION_H

#include "support/arena.h"
#include "support/limits.h"

#include <isl/aff.h>
#include <isl/map.h>
#include <isl/set.h>
#include <stdint.h>

/* Lines and columns start at 1; 0 means unknown. */
typedef struct {
  unsigned line, column;
} fp_position;

typedef enum {
  FP_VALUE_UNKNOWN,
  FP_VALUE_GIVEN,    /* by the user, as an option */
  FP_VALUE_CONSTANT, /* a macro, an enumerator or a constant variable */
  FP_VALUE_ARGUMENT, /* the constant that every visible call passes */
  FP_VALUE_EXTENT,   /* the largest that the arrays' declared extents allow */
  FP_VALUE_ASSUMED,  /* by a pragma: for plans and predictions, never a fact */
} fp_value_origin;

typedef struct {
  const char *name;
  fp_value_origin origin;
  int64_t value;
  bool is_switch; /* as region/switches.h has it, which sets it */
} fp_parameter;

typedef struct fp_loop fp_loop;
typedef struct fp_statement fp_statement;

typedef struct {
  unsigned index;       /* in the region's arrays, or its scalars */
  const char *name;     /* unique in the region */
  const char *variable; /* the source's name, which others may share; NULL where it has none */
  unsigned element_bytes;
  unsigned rank; /* 0 for a scalar; a flat a[i*n + j] has 2 */
  /* Over the parameters. Only the first may be NULL, when it is not declared. */
  isl_pw_aff *extents[FP_MAX_RANK];
  bool is_floating;
  bool is_temporary;    /* a scalar that nothing reads after the region */
  const fp_loop *scope; /* whose body declares that scalar, if that is known */
  bool is_private;      /* as region/private.h has it, which sets it */
  bool
      is_non_escaping; /* an array whose elements no other code reads, and that starts its object */
  void *origin;        /* the front end's own */
} fp_array;

typedef enum { FP_READ, FP_WRITE } fp_access_kind;

/* Updates of one kind, to one place, give the same bits in any order, or the program lets them
 * differ. A count only rises by one, and so cannot overflow on the way as a sum can. */
typedef enum {
  FP_NO_REDUCTION,
  FP_REDUCES_SUM,
  FP_REDUCES_COUNT,
  FP_REDUCES_FLOATING_SUM,
  FP_REDUCES_AND,
  FP_REDUCES_OR,
  FP_REDUCES_XOR,
  FP_REDUCES_MIN,
  FP_REDUCES_MAX,
  FP_REDUCES_UNSIGNED_MIN,
  FP_REDUCES_UNSIGNED_MAX,
  FP_REDUCTION_KINDS
} fp_reduction;

/* Typical cycles from an operation's operands to its result. */
enum { FP_INTEGER_LATENCY = 1, FP_FLOP_LATENCY = 3, FP_DIVISION_LATENCY = 13 };

typedef struct {
  unsigned index;   /* in the region's references, or its scalar references */
  const char *text; /* as written: "A[i][k]" */
  fp_position position;
  fp_statement *statement;
  fp_array *array;
  fp_access_kind kind;
  /* { S[i] -> Array[e] }: one element an instance, not restricted to the statement's domain. */
  isl_map *access;
  bool is_conditional; /* under a data-dependent condition; counted as if it always ran */
  bool is_scaled; /* a factor of a product is its value times an invariant, as in a * x[i] * y[j] */
  bool is_alternative; /* in some iterations it takes the place of an earlier one, to another array
                        */
  bool is_pinned;      /* it cannot be sent to a copy of its array */
  fp_reduction reduction; /* it is the read or the write of such an update; only for rewriting */
  unsigned latency;       /* of a read: the cycles from its value to the statement's result */
  void *origin;
} fp_reference;

typedef FP_LIST(fp_reference *) fp_reference_list;

/* A loop or a statement: exactly one is set. */
typedef struct {
  fp_loop *loop;
  fp_statement *statement;
} fp_node;

typedef FP_LIST(fp_node) fp_body;

/* What "#pragma footprint" asks of a loop. */
typedef struct {
  bool is_off;         /* for this loop, or for one around it */
  unsigned tile_count; /* loops to tile, from this one inwards */
  int64_t tiles[FP_MAX_DEPTH];
} fp_request;

/* How OpenMP hands a loop's iterations to threads. FP_SCHEDULE_OTHER is decided at run time. */
typedef enum { FP_SCHEDULE_NONE, FP_SCHEDULE_STATIC, FP_SCHEDULE_OTHER } fp_schedule_kind;

/* What "#pragma omp" asks of a loop. Only the model of time heeds it. */
typedef struct {
  fp_schedule_kind schedule;
  int64_t chunk;      /* iterations; 0 for one block a thread */
  unsigned collapsed; /* the further loops that are shared out with this one */
  unsigned threads;   /* from num_threads; 0 if the program does not say */
  bool is_nowait;
  bool may_reorder; /* its floating-point sums: by "simd", or by the compiler's flags */
} fp_threading;

struct fp_loop {
  unsigned index;
  const char *name; /* the iterator's; differs from enclosing loops' and from parameters */
  fp_position position;
  fp_loop *parent;
  unsigned depth; /* enclosing loops, which is also its iterator's dimension */
  unsigned place; /* in the parent's body */
  fp_body body;
  /* Negative downwards. Domains include the stride; the field only gives order and spacing. */
  int64_t step;
  /* "jj += Bj" is not affine. There "step" is 1 or -1, domains let jj take every value in its
   * range, and these three say what is left out. fp_region_bind restores the stride. */
  isl_pw_aff *symbolic_step; /* over the parameters; positive */
  isl_pw_aff *start;         /* { [outer iterators] -> first value }, an unnamed tuple */
  isl_set *range;            /* { [outer iterators, own] } within the loop's bounds, unnamed */
  bool
      may_be_skipped; /* the source runs it under a test on data, which the model has in its body */
  bool lacks_test; /* on data, which is seen to hold throughout before this outermost loop runs */
  fp_request request;
  fp_threading threading;
  /* { [outer iterators, own] }, unnamed: the value left each time the loop ends. NULL unless the
   * loop was read for rewriting and its iterator outlives it. */
  isl_set *exits;
  void *origin;
};

struct fp_statement {
  unsigned index;
  fp_position position;
  fp_loop *parent;
  unsigned depth;
  unsigned place;
  isl_set *domain;              /* { S[i] }: the instances that run */
  fp_reference_list references; /* to arrays, in the order they happen */
  fp_reference_list scalars;    /* to scalars that the region writes: dependences, not traffic */
  unsigned flops;               /* floating-point operations of one instance */
  unsigned divisions;           /* those among them that divide or call a function */
  unsigned instructions;        /* of any kind, roughly: what each copy adds to the code */
  void *origin;
};

typedef struct {
  isl_ctx *isl; /* not owned */
  fp_arena arena;
  const char *function, *file;
  fp_position position;
  /* The sizes for which the model is right: those that keep subscripts in their rows, say. */
  isl_set *context;
  fp_body body;
  FP_LIST(fp_parameter) parameters;
  FP_LIST(fp_parameter) fixed; /* sizes that were given, and went into the model as numbers */
  FP_LIST(fp_array *) arrays;  /* in declaration order */
  FP_LIST(fp_array *) scalars;
  FP_LIST(fp_loop *) loops; /* in source order, like statements and references */
  FP_LIST(fp_statement *) statements;
  fp_reference_list references;
  fp_reference_list scalar_references;
  FP_LIST(const char *) notes; /* what the model assumes, as sentences for the report */
  void *origin;
  FP_LIST(isl_set *) origin_sets; /* the front end's own, freed with the region */
} fp_region;

/* Building. Add things in source order, then fill in their other fields. Strings are copied.
 * A function returns NULL when out of memory or past FP_MAX_DEPTH or FP_MAX_RANK. */

fp_region *fp_region_new(isl_ctx *isl, const char *function, const char *file,
                         fp_position position);
void fp_region_free(fp_region *region);

/* Return the parameter of that name, new or not. The pointer lasts until the next one is added. */
fp_parameter *fp_region_add_parameter(fp_region *region, const char *name);
fp_array *fp_region_add_array(fp_region *region, const char *name, unsigned element_bytes,
                              unsigned rank);
fp_loop *fp_region_add_loop(fp_region *region, fp_loop *parent, const char *name, int64_t step);
/* Names the tuple and dimensions of "domain". */
fp_statement *fp_region_add_statement(fp_region *region, fp_loop *parent,
                                      __isl_take isl_set *domain);
/* Names both tuples of "access". A reference to an array of rank 0 joins the scalar lists. */
fp_reference *fp_region_add_reference(fp_region *region, fp_statement *statement, fp_array *array,
                                      fp_access_kind kind, const char *text,
                                      __isl_take isl_map *access);
/* Add a statement that does what "like" does at the instances in "domain", as yet without
 * references. */
fp_statement *fp_region_copy_statement(fp_region *region, fp_loop *parent, const fp_statement *like,
                                       __isl_take isl_set *domain);
/* Add a reference like one of another region, which has the same arrays. */
fp_reference *fp_region_copy_reference(fp_region *region, fp_statement *statement,
                                       const fp_reference *like, __isl_take isl_map *access);
/* Give every isl object the region's parameters, in order. False if anything before it failed. */
bool fp_region_finish(fp_region *region);

/* Looking. */

fp_parameter *fp_region_find_parameter(const fp_region *region, const char *name);
__isl_give isl_space *fp_region_parameter_space(const fp_region *region);
bool fp_region_has_symbolic_step(const fp_region *region);
size_t fp_region_nest_count(const fp_region *region);

/* Return a view of the nodes of the body from "first" up to "end", with just their statements and
 * references. It owns nothing, and indices stay the region's. */
fp_region fp_region_part(const fp_region *region, size_t first, size_t end);
bool fp_part_contains(const fp_region *part, const fp_statement *statement);

/* Return the loop at "depth" around "statement". */
fp_loop *fp_statement_loop(const fp_statement *statement, unsigned depth);
/* A NULL loop stands for the whole region. */
bool fp_loop_contains(const fp_loop *loop, const fp_statement *statement);
/* Return the innermost loop around both, or NULL. */
fp_loop *fp_common_loop(const fp_statement *a, const fp_statement *b);
/* Return the place, in the body at "depth", of the node that is or holds "statement". */
unsigned fp_statement_place(const fp_statement *statement, unsigned depth);

#endif
