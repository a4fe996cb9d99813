/* Writing one planned nest as C.
 *
 * New loops count in "int", which compilers widen and vectorise best. Every expression printed
 * narrows the sizes for which that cannot overflow, so the guard is written last. */
#ifndef FP_C_EMIT_PRINTER_H
#define FP_C_EMIT_PRINTER_H

#include "c/emit/emit.h"
#include "c/source/names.h"
#include "optimize/constants/flow.h"
#include "optimize/loops/plan.h"
#include "support/text.h"

#include <isl/ast_build.h>

enum { FP_MAX_NEW_LOOPS = 4 * FP_MAX_DEPTH };

/* How tightly an expression binds. */
typedef enum { FP_CHOICE, FP_OR, FP_AND, FP_COMPARISON, FP_SUM, FP_PRODUCT, FP_ATOM } fp_binding;

/* If no size is beyond s, its magnitude is at most slope * s + offset. */
typedef struct {
  const char *text;
  fp_binding binding;
  double slope, offset;
} fp_expression;

typedef enum {
  FP_MIN,
  FP_MAX,
  FP_FLOOR,
  FP_VECTOR_LOOP,
  FP_SCALAR_LOOP,
  FP_NEXT_TRIP,
  FP_LOAD,
  FP_ROUND,
  FP_RARELY,
  FP_HELPERS
} fp_helper;

/* What a leaf of the tree runs: a statement or a copy. */
typedef struct {
  const fp_statement *statement;
  const fp_copy *copy;
  isl_ast_expr *call; /* its arguments are the iterators */
  isl_ast_build *build;
  isl_pw_multi_aff *iterators; /* { [counters] -> S[i] }; NULL until needed */
  /* The elements that were asked for, as isl is slow to spell one. */
  isl_map_list *accesses;
  isl_ast_expr_list *elements;
  const char **loaded; /* for each reference and then each scalar: what stands for it, or NULL */
} fp_instance;

typedef FP_LIST(fp_instance *) fp_instance_list;
typedef FP_LIST(const char *) fp_names;

/* A name for the value that a variable has before the nest. */
typedef struct {
  const fp_symbol *variable;
  const char *name;
  bool is_used;
} fp_saved_value;

typedef struct {
  const char *name;
  bool is_pooled;
  int64_t offset; /* in its slot */
  unsigned width; /* the most that an element may take there */
} fp_buffer_place;

typedef struct {
  fp_instance_list leaves;
  int level;
  bool may_be_short; /* it is within a tile, or has a constant length */
  unsigned depth;    /* the new loops up to it */
} fp_enclosing_loop;

/* Some of the user's text, and where it is in a block. */
typedef struct {
  fp_text_range source, copy;
} fp_quote;

typedef FP_LIST(fp_quote) fp_quote_list;

typedef struct {
  const char *text; /* NULL if it cannot be written */
  fp_quote_list quotes;
  bool needs_no_contraction;  /* for GCC to take its new loops */
  bool needs_no_signed_zeros; /* the same */
  const char *obstacle;
} fp_new_block;

typedef struct {
  fp_arena arena;
  fp_vocabulary words;
  const fp_line_numbers *line_numbers;
  fp_respelt_list respelt;
  fp_respelling_list tests;
  const fp_written_nest *nest;
  const fp_region *region;
  const fp_plan *plan;
  const char *obstacle; /* the first reason why it cannot be written */

  isl_set *admitted;      /* the sizes at which the new loops run */
  isl_set *sizes;         /* those and some more, in fewer pieces */
  isl_ast_build *outside; /* for expressions in those sizes */
  fp_instance_list instances;
  bool may_overlap; /* as far as the compiler can tell */
  bool may_alias;   /* the same, with the pool as one more array */
  double size_limit;

  fp_names names;                  /* the new ones in scope */
  const char *helpers[FP_HELPERS]; /* the macros' names; NULL until used */
  const char **scalars;            /* names, by index */
  FP_LIST(fp_saved_value) entries;
  fp_expression loops[FP_MAX_NEW_LOOPS];
  fp_enclosing_loop innermost;     /* of those being printed */
  fp_instance_list outermost;      /* its leaves */
  fp_enclosing_loop unrolled;      /* the last one that held a statement several times */
  unsigned deepest;                /* the most new loops around a statement, remainders aside */
  FP_LIST(unsigned) excess_depths; /* of each innermost loop so far */
  bool is_c89;       /* the original declares nothing in a "for", so the new loops may not */
  fp_names counters; /* then those that are yet to be declared */

  fp_buffer_place *buffers; /* by index */
  const char *pool, *slot;  /* names; NULL if all buffers are on the stack */
  int64_t stack_room;

  struct fp_products *products; /* by statement */
  bool multiplies;              /* in floating point, or does what a compiler may turn into that */
  bool branches;                /* the nest holds an "if", "?:", "&&" or "||" */
  bool calls_inexact;       /* in a loop, a library function that compilers work out otherwise */
  bool sums_products;       /* in an innermost loop, old or new */
  bool changes_contraction; /* in a way that FP_ROUND does not undo */
  bool reorders_zeros;      /* in fmax or fmin, even under Clang */
  fp_symbol_list opaque_iterators; /* which must not become constants */
  const char *opaque_zero;         /* the name of what is added to them, or NULL */

  fp_text out;
  const char *margin, *step, *newline;
  unsigned depth;
} fp_printer;

#define FP_TEXT(p, ...) fp_arena_printf(&(p)->arena, __VA_ARGS__)

/* printer.c */

void fp_match_layout(fp_printer *p);
void fp_line(fp_printer *p, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Return what has been written, and start again. */
const char *fp_take_output(fp_printer *p);
/* Write a line that ends in "{" and go deeper, or come back and write "}". For C89, the variables
 * of a "for (int ..." are left to fp_declare_counters. */
void fp_open(fp_printer *p, const char *head);
void fp_close(fp_printer *p);
/* Write the declaration of the counters so far, if there are any. */
void fp_declare_counters(fp_printer *p);
void fp_ignore_warning(fp_printer *p, const char *warning);
/* Is it among the flags of the build that is modelled? */
bool fp_has_flag(const fp_printer *p, const char *flag);
/* Return the type of a number, or of an array's elements, spelt to mean that within the nest. */
const char *fp_type_here(fp_printer *p, const fp_symbol *variable);
/* Write the parts with "joint" between them, on as many lines as they need. */
void fp_wrapped(fp_printer *p, const char *head, fp_names parts, const char *joint,
                const char *tail);
void fp_comment(fp_printer *p, const char *text);
/* Return text that started at "offset" in the file, with its later lines at the current depth. */
const char *fp_reindented(fp_printer *p, const char *text, unsigned offset);
/* Return an unused name like "wanted", and bring it into scope. */
const char *fp_new_name(fp_printer *p, const char *wanted);
bool fp_is_in_scope(const fp_printer *p, const char *name);
void fp_give_up(fp_printer *p, const char *obstacle);
const char *fp_helper_name(fp_printer *p, fp_helper helper);

/* frequencies.c */

void fp_note_innermost_loop(fp_printer *p, fp_enclosing_loop loop);
/* Return by how many loops the innermost ones are all too deep, from p->excess_depths[first] on.
 * Only the nearest test around them gets that answer. */
unsigned fp_take_excess_depth(fp_printer *p, size_t first);
/* By how many the new loops are deeper than the original ones. */
unsigned fp_added_depth(const fp_printer *p);
/* Return "condition" with a hint that what it guards counts as if in that many loops fewer. */
const char *fp_rarely(fp_printer *p, const char *condition, unsigned loops);

/* quotes.c */

/* Switch off the warnings that only respelt text would bring. */
void fp_quiet_respelt(fp_printer *p);
/* Return the user's text between marks, which pass through the printer with it. */
const char *fp_quoted(fp_printer *p, fp_text_range span);
/* Take the marks out of a finished text, and note where they were. */
fp_new_block fp_unquoted(const char *text, fp_arena *arena);
/* Could the marks be mistaken for the nest's own bytes? */
bool fp_holds_marks(const fp_written_nest *nest);
/* Return as many line breaks as the text has, for what replaces it. */
const char *fp_line_breaks_in(fp_printer *p, fp_text_range span);
/* Give the next line the number of the one that holds "offset". */
void fp_number_line(fp_printer *p, unsigned offset);

/* expression.c */

fp_expression fp_print_expression(fp_printer *p, __isl_take isl_ast_expr *take);
/* Return its text, in parentheses if it binds less tightly than "least". */
const char *fp_enclosed(fp_printer *p, fp_expression value, fp_binding least);
const char *fp_operand_text(fp_printer *p, __isl_take isl_ast_expr *take, fp_binding least);
/* Record that "value" is computed in an int. */
void fp_require_fit(fp_printer *p, fp_expression value);
/* Return the level of the new loop that the expression is the counter of, or -1. */
int fp_counter_level(__isl_keep isl_ast_expr *keep);
bool fp_uses_counter(__isl_keep isl_ast_expr *keep, int level);
/* Return an element, given as an access expression, of an array or else of a buffer. */
const char *fp_element_text(fp_printer *p, const fp_array *array, const fp_buffer *buffer,
                            __isl_take isl_ast_expr *take);
/* Return the length of a recovered row, as an operand of "*". */
const char *fp_extent_text(fp_printer *p, const fp_array *array, unsigned dimension);

/* tree.c */

__isl_give isl_ast_node *fp_build_tree(fp_printer *p);
void fp_free_instances(fp_printer *p);
fp_instance *fp_instance_at(__isl_keep isl_ast_node *leaf);
/* Return, as an access expression, the element that the instance reaches through "keep". */
__isl_give isl_ast_expr *fp_element_of(fp_instance *instance, __isl_keep isl_map *keep);
/* Return the leaves below "node". "is_flat" is cleared if any is under a loop or a condition. */
fp_instance_list fp_instances_in(fp_printer *p, __isl_keep isl_ast_node *node, bool *is_flat);
bool fp_may_write(fp_instance_list instances, const fp_array *array);
size_t fp_reference_count(const fp_statement *statement);
/* Count the statement's references first, then its scalars. */
const fp_reference *fp_reference_at(const fp_statement *statement, size_t index);

/* counters.c */

int fp_level_of(__isl_keep isl_ast_node *loop);
const fp_symbol *fp_iterator_of(const fp_instance *instance, unsigned depth);
/* Is the iterator at "depth" computed from the counter at "level", or "exactly" that counter? */
bool fp_gives_counter(const fp_instance *instance, unsigned depth, int level, bool exactly);
/* Return a name for the loop's counter, and bring it into scope. */
const char *fp_loop_name(fp_printer *p, __isl_keep isl_ast_node *loop, bool has_unit_step);

/* walkers.c */

bool fp_is_induction_variable(const fp_printer *p, const fp_symbol *variable);
void fp_name_entry_values(fp_printer *p);
/* Return a name for the variable's value before the nest. */
const char *fp_entry_name(fp_printer *p, const fp_symbol *variable);
/* Declare those that were asked for. */
void fp_declare_entry_values(fp_printer *p);
const char *fp_walker_declaration(fp_printer *p, fp_instance *instance,
                                  const fp_walker_value *value);
/* "take" is an access expression whose subscripts are the value's pieces. */
const char *fp_walker_text(fp_printer *p, const fp_walker_value *value,
                           __isl_take isl_ast_expr *take);

/* loops.c, statement.c */

void fp_print_tree(fp_printer *p, __isl_keep isl_ast_node *keep);
const char *fp_temporary_text(fp_printer *p, const fp_temporary *temporary);
void fp_print_instance(fp_printer *p, fp_instance *instance, bool is_alone);
/* Return an lvalue for what a reference has just written, or NULL if it may not have. */
const char *fp_written_element(fp_printer *p, fp_instance *instance, size_t index);
/* Does every instance of its statement reach one known element, and not in a buffer? */
bool fp_always_reaches_array(const fp_printer *p, const fp_reference *reference);
/* Could a variable stand for it: anywhere; in its own array; and as a read there? */
bool fp_fits_variable(const fp_printer *p, const fp_reference *reference);
bool fp_is_replaceable(const fp_printer *p, const fp_reference *reference);
bool fp_is_movable(const fp_printer *p, const fp_reference *reference);

/* rows.c and preload.c. "body" is the leaves of the loop being printed, whose counter is at
 * "level". It is empty if the loop holds another loop or a condition. */

/* Whether crossing rows would take most of a vector loop's time, and whether only to read. */
typedef enum { FP_FEW_STRIDES, FP_STRIDED_READS, FP_STRIDED_ACCESSES } fp_stride_kind;

/* "bytes" gets the size of the strided elements of one iteration. */
fp_stride_kind fp_classify_strides(fp_printer *p, fp_instance_list body, int level, int64_t *bytes);
/* "keep" is an element of "array", or of a buffer if that is NULL. */
bool fp_crosses_rows(const fp_array *array, __isl_keep isl_ast_expr *keep, int level);
/* Does the statement cross rows in only some iterations, so that no run can collect the values?
 * "is_guarded" says that the new loop itself may put it under a condition. */
bool fp_has_conditional_stride(const fp_printer *p, const fp_instance *instance, int level,
                               bool is_guarded);
/* Does it write a scalar, or an element that the loop does not move? */
bool fp_writes_fixed_place(const fp_printer *p, const fp_instance *instance, int level);
const char *fp_single_load(fp_printer *p, const char *element);
/* Keep the copies of a statement in a scalar loop from being joined by a gather. */
void fp_prevent_gathers(fp_printer *p, fp_instance_list body, int level);

/* Variables that hold elements of one array. */
typedef struct {
  const fp_array *array;
  fp_names declarators;
} fp_declaration;

typedef FP_LIST(fp_declaration) fp_declarations;

/* Elements that a loop keeps outside their arrays. */
typedef struct {
  fp_declarations before, inside; /* the loop, and at its top */
  /* If the loop has strided reads: the counter of its runs, arrays that hold a run's values, and
   * the assignments that fill them. */
  const char *run;
  int run_length;
  fp_declarations arrays;
  fp_names collected;
  fp_names stores; /* after the loop, which then changes the variables in "before" */
} fp_preloads;

/* Strided reads stay in their statements if "run_length" is 0. */
fp_preloads fp_find_preloads(fp_printer *p, fp_instance_list body, int level, int run_length);
/* Put the elements that a scalar loop updates in every iteration into variables. */
fp_preloads fp_find_accumulators(fp_printer *p, fp_instance_list body, int level);
void fp_print_declarations(fp_printer *p, const char *qualifier, fp_declarations list);

/* masked_loads.c */

/* Could Clang's vector code for a loop with this body load an element after overwriting it? */
bool fp_may_misplace_load(fp_printer *p, __isl_keep isl_ast_node *body, bool is_parallel);

/* buffers.c */

/* For #if: whether a build can have the pool. */
extern const char fp_pool_condition[];
/* Return the bytes that the buffers of a plan may take. */
int64_t fp_buffer_budget(const fp_listing *listing, const fp_symbol *function);
void fp_place_buffers(fp_printer *p);
/* Return NULL for one that is in place. */
const fp_buffer_place *fp_place_of(const fp_printer *p, const fp_buffer *buffer);
bool fp_may_point_to_pool(const fp_printer *p);
void fp_declare_buffers(fp_printer *p);
void fp_declare_pool(fp_printer *p);
/* Clear the variable "flag" if no slot is free. */
void fp_claim_slot(fp_printer *p, const char *flag);
void fp_release_slot(fp_printer *p);

/* signed_zeros.c */

bool fp_waives_signed_zeros(const fp_file *file);
/* Does it call fmax or fmin with a constant zero? */
bool fp_clamps_at_zero(const fp_syntax *node);
/* Could the order of the operands of fmax or fmin decide the sign of a zero in it? */
bool fp_orders_zeros(const fp_file *file, const fp_syntax *node);
/* Count such calls, of "fmax" or "fmin", of which none is an operand of another. */
size_t fp_parallel_extremes(const fp_syntax *node, const char *stem);
/* Return the condition for the builds in which the new loops keep that order, or NULL for all. */
const char *fp_signed_zero_condition(const fp_printer *p);

/* narrowing.c */

/* By a cast, a local, a helper, or an assignment whose value is used. */
bool fp_narrows_in_register(const fp_syntax *node);
bool fp_widens(const fp_syntax *node);
/* Return the condition for the builds that keep each rounding to float, or NULL for all. */
const char *fp_narrowing_condition(const fp_printer *p);

/* forwarding.c */

bool fp_holds_statement(fp_instance_list instances, const fp_statement *statement);
/* Could the new loops show the written value to a read from which the original hid it? If they hide
 * one that it showed, set changes_contraction. */
bool fp_needs_barrier(fp_printer *p, const fp_reference *write);
/* Could the stores that reach it in a register change the sign of a zero from fmax or fmin? */
bool fp_forwarding_may_flip_zero(fp_printer *p, const fp_statement *statement);

/* contraction.c */

/* Return the statements that must follow the instance. */
fp_names fp_keep_contraction(fp_printer *p, fp_instance *instance);
/* A real product beside complex values counts too, as it is not followed through them. */
bool fp_has_complex_product(const fp_region *region);
void fp_define_rounding(fp_printer *p);
/* Return a condition for #if on the builds that may see the new loops, or NULL. */
const char *fp_contraction_condition(const fp_printer *p);
const char *fp_ordered_sum_condition(const fp_printer *p);
/* Give up if those conditions hide the new loops from the very build that is modelled. */
void fp_refuse_unseen_loops(fp_printer *p);
/* Clear "flag" in the builds that would round otherwise. Call it once the loops are printed. */
void fp_exclude_other_rounding(fp_printer *p, const char *flag);

/* Does Clang vectorise sums in order on the file's target? */
bool fp_orders_sums(fp_file *file);
/* Do the flags let a compiler fuse a multiplication and an addition? */
bool fp_may_contract(const fp_file *file);

/* folding.c */

/* Choose the opaque iterators, or give up. Call it once the products are found. */
void fp_check_folding(fp_printer *p);
/* Might a compiler unroll the loop at "depth" whole? */
bool fp_has_few_trips(const fp_region *region, const fp_statement *statement, unsigned depth);
/* Might it know how long that loop is? */
bool fp_may_know_trips(const fp_region *region, const fp_statement *statement, unsigned depth);
void fp_declare_opaque_zero(fp_printer *p);

/* constant_flow.c */

fp_rounding_risks fp_risks_in(fp_file *file, const fp_symbol *function);
/* Return the reason to give for an operation at risk, or NULL if there is none. */
const char *fp_constant_obstacle(fp_file *file, const fp_syntax *operation);

/* inspector.c */

/* Clear "flag" unless each test that the new loops lack has its expected outcome throughout. */
void fp_print_inspectors(fp_printer *p, const char *flag);

/* guard.c, overlap.c */

__isl_give isl_set *fp_suitable_sizes(const fp_printer *p, bool is_exact);
/* Return the conditions on sizes. Call it once all other expressions are printed. */
fp_names fp_size_conditions(fp_printer *p);
/* Give the iterators and the expanded scalars the values that the original leaves in them. */
void fp_print_final_values(fp_printer *p);
bool fp_needs_overlap_check(fp_printer *p);
/* Clear the variable "flag" if anything written overlaps anything else. */
void fp_print_overlap_check(fp_printer *p, const char *flag);

/* block.c */

/* Return the block that replaces the nest, in the job's arena. Sets an isl budget. */
fp_new_block fp_write_block(fp_edit_job *job, fp_vocabulary words, const fp_written_nest *nest,
                            const fp_plan *plan);

/* predict.c */

/* Return the misses before and after, a line a level, or why they are not predicted. Put the
 * numbers in "finding". */
const char *fp_compare_misses(const fp_region *region, const fp_plan *plan,
                              const fp_machine *machine, fp_arena *arena, fp_finding *finding);

#endif
