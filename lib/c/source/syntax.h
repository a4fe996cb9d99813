/* A file's functions as plain trees. libclang's cursors are slow to revisit and say nothing of
 * macros or of who writes a variable, so they are read once. Parentheses are dropped, and so are
 * the implicit conversions that cannot change a value. */
#ifndef FP_C_SOURCE_SYNTAX_H
#define FP_C_SOURCE_SYNTAX_H

#include "c/source/input.h"

#include <clang-c/Index.h>

typedef enum {
  FP_TYPE_OTHER,
  FP_TYPE_INTEGER,
  FP_TYPE_FLOATING,
  FP_TYPE_POINTER,
  FP_TYPE_ARRAY,
} fp_type_kind;

typedef struct {
  fp_type_kind kind;
  unsigned bytes, bits; /* of a number */
  bool is_unsigned;
  bool is_volatile; /* or atomic */
} fp_type;

typedef struct fp_syntax fp_syntax;
typedef struct fp_symbol fp_symbol;
typedef FP_LIST(fp_syntax *) fp_syntax_list;

/* Kinds are libclang's. Any cast is a CStyleCastExpr, any integer known to Clang an IntegerLiteral,
 * and a macro that stands for a constant a DeclRefExpr. A call's children are its arguments. */
struct fp_syntax {
  enum CXCursorKind kind;
  enum CXBinaryOperatorKind binary;
  enum CXUnaryOperatorKind unary;
  CXCursor cursor;
  fp_type type;
  fp_syntax_list children;
  fp_symbol *symbol; /* named, declared or called */
  fp_symbol *field;  /* that a member expression selects */
  int64_t value;
  size_t first, last; /* its number, and its last descendant's, in the order of the file */
  const fp_threading *threading; /* of a loop with an OpenMP directive, unless rewriting */
  bool has_loop;
  bool hides_effects;   /* it or a descendant has a side effect that no node shows */
  bool is_threaded;     /* an OpenMP loop; only marked for rewriting */
  bool is_collapsed;    /* such a loop, by a directive above one around it */
  bool is_switched_off; /* such a loop, only under flags that were not given */
  bool is_constant;     /* an integer made of literals, macros and enumerators alone */
};

typedef enum { FP_VARIABLE, FP_CONSTANT, FP_FUNCTION } fp_symbol_kind;

typedef struct {
  fp_value_origin origin;
  int64_t value;
} fp_value;

/* What the current attempt at a region has made of a symbol. */
typedef struct {
  unsigned attempt;
  const char *parameter;
  bool is_needed;      /* the finished region depends on that parameter */
  const fp_loop *loop; /* while it is an iterator */
  bool was_iterator, was_read, is_temporary, has_final_value;
  fp_array *scalar;
  struct fp_source_array *array;
} fp_use;

struct fp_symbol {
  fp_symbol_kind kind;
  const char *name;
  CXCursor cursor;
  fp_type type;
  size_t declared;       /* as fp_syntax.first */
  fp_syntax *definition; /* an initialiser, a constant's expression or a function's body */
  bool is_static;        /* it outlives a call */
  bool is_shared;        /* another file may write it */
  bool is_final;         /* this file defines it, if only tentatively, and not merely inline */
  bool is_foreign;       /* another file defines it; only for rewriting */
  bool may_escape;       /* a static whose address unseen code may take; only for rewriting */
  bool is_aliased;       /* it may have a second name; only for rewriting */
  bool is_iterator;
  bool is_address_taken;
  FP_LIST(unsigned) unparsed_uses; /* offsets, as in unparsed_names.h; only for rewriting */
  FP_LIST(size_t) writes; /* ascending; taking the address counts, the initialiser does not */

  fp_syntax_list sizes; /* of an array, once asked for */
  bool has_sizes;

  fp_symbol *function; /* of an argument, with its place */
  unsigned place;

  /* Of a member such as "m->cols": m, the field cols, and "m_cols". */
  fp_symbol *owner, *field;
  const char *identifier;
  bool is_indirect; /* a pointer leads to it */
  FP_LIST(fp_symbol *) members;

  /* Of a size that no variable holds, such as "(end - p)". It has an identifier too. */
  bool is_derived;
  const fp_symbol *end, *begin;

  fp_syntax_list calls; /* of a function */
  bool is_retyped;      /* a declaration gives it another type than its first does */
  bool hides_effects;   /* in its body, or in the types of its arguments */
  bool is_read, has_goto, has_threads, is_too_deep;
  enum { FP_PURITY_UNKNOWN, FP_PURE, FP_IMPURE } purity;
  unsigned flops;
  size_t expanded_size; /* once its purity is known */

  bool is_evaluated;
  fp_value value;
  unsigned pinned; /* the extraction in which it stands for its value */
  unsigned walks;  /* the extraction in which it is a counter that the model follows */
  fp_use use;
  struct fp_storage *storage;  /* once the survey for layouts has met it */
  struct fp_flow_symbol *flow; /* once the flow of constants has met it */
  fp_symbol *next;             /* in its bucket */
};

typedef struct {
  unsigned offset; /* of the first token of its body */
  CXSourceLocation first_token;
  CXCursor cursor;
  fp_symbol *symbol;
} fp_macro;

/* "#define ROWS N". */
typedef struct {
  CXCursor cursor;
  const char *name, *target;
  bool is_checked, is_plain;
  fp_symbol *symbol;
} fp_alias;

/* Of a function with its calls written out, in nodes. Later stages follow each call anew. */
enum { FP_MAX_EXPANDED_SIZE = 20000 };
enum { FP_SYMBOL_BUCKETS = 1 << 14 };

typedef struct fp_file {
  fp_arena arena;
  const fp_options *options;
  fp_purpose reading_for;
  bool reorders_sums; /* its flags let the compiler */
  bool has_openmp;    /* its flags switch it on */
  const fp_source *source;
  const char *path;
  CXTranslationUnit unit;
  CXFile main;
  FP_LIST(fp_macro) macros;       /* by offset */
  FP_LIST(fp_symbol *) functions; /* defined in the main file */
  FP_LIST(fp_alias) aliases;
  FP_LIST(fp_symbol *) derived;
  FP_LIST(const char *) linked_names; /* weak, or one of two for the same thing */
  FP_LIST(struct fp_loop_pragma) pragmas;
  /* The offsets at which _Pragma makes our pragmas, and others. Only found if there are ours. */
  FP_LIST(unsigned) own_operators, foreign_operators;
  const struct fp_preprocessed *preprocessed; /* once asked for */
  const struct fp_offloading *offloading;     /* the same */
  fp_symbol **buckets;
  fp_symbol *reading; /* the function whose body is being read */
  size_t nodes, rewritten_nests;
  unsigned nesting, extractions, attempts;
} fp_file;

/* syntax.c */

/* Read the macros and the main file's functions. False when out of memory. */
bool fp_file_read(fp_file *file);
fp_syntax *fp_syntax_read(fp_file *file, CXCursor cursor);
/* Return the function's body, wherever it is defined, or NULL. */
const fp_syntax *fp_function_body(fp_file *file, fp_symbol *function);
/* The same, or NULL if a call could run another. */
const fp_syntax *fp_called_body(fp_file *file, fp_symbol *function);
bool fp_is_in_main_file(const fp_file *file, CXCursor cursor);
fp_type fp_type_of(CXType type);
/* Unlike libclang's, it accepts an invalid type. */
CXType fp_unqualified(CXType type);
/* Return the canonical type that a pointer points to, or that an array holds. It is invalid for
 * anything else, such as a 0 or a function that is converted to a pointer. */
CXType fp_pointee(CXCursor cursor);
const fp_syntax *fp_without_casts(const fp_syntax *node);
bool fp_is_address(const fp_syntax *node);
bool fp_is_loop(const fp_syntax *node);
/* Is it "a[i]" or "*p"? */
bool fp_is_indirection(const fp_syntax *node);
bool fp_is_assignment(const fp_syntax *node);
bool fp_is_increment(const fp_syntax *node);
/* Is it either of those two? */
bool fp_is_store(const fp_syntax *node);
bool fp_is_comparison(const fp_syntax *node);
/* Is it an "if", "?:", "&&" or "||"? */
bool fp_is_branch(const fp_syntax *node);
/* Return the variable that "node" is the name of, or NULL. */
fp_symbol *fp_named_variable(const fp_syntax *node);

/* variables.c */

typedef FP_LIST(CXCursor) fp_cursor_list;

fp_cursor_list fp_cursor_children(fp_file *file, CXCursor cursor);
/* Like clang_visitChildren, which visits the first operand of "a ?: b" three times at each level.
 */
bool fp_visit_children(CXCursor cursor, CXCursorVisitor visitor, void *data);
const char *fp_file_string(fp_file *file, CXString take);
fp_symbol *fp_symbol_of(fp_file *file, CXCursor declaration);
/* Return its name, or for a member a word that stands for it. */
const char *fp_identifier(const fp_symbol *symbol);
/* Is it assigned, or declared, in the nodes from "first" to "last"? A member is if its owner is, or
 * its field in any structure. */
bool fp_is_written(const fp_symbol *variable, size_t first, size_t last);
/* Does it keep the value that it is given at its declaration? */
bool fp_is_fixed(const fp_symbol *symbol);
/* The same, but for rewriting in every build. Another may assign a static variable in any function,
 * through a branch of #if or a macro. */
bool fp_is_surely_fixed(const fp_file *file, const fp_symbol *symbol);
/* Is its value the same in every run of the program? */
bool fp_is_constant(const fp_symbol *symbol);
/* Return the value of a constant, or NaN. */
double fp_constant_value(const fp_syntax *node);
/* Is it a constant that is one, but for its sign? A division by it compiles to a product. */
bool fp_is_power_of_two(const fp_syntax *node);
/* Return the sizes written in an array's declaration and its typedefs, innermost first. */
fp_syntax_list fp_declared_sizes(fp_file *file, fp_symbol *array);
/* Do two pointers or arrays lead to the same numbers, in rows of the same lengths? If "call" is not
 * NULL, "one" is a parameter of its function. */
bool fp_lead_to_same_rows(fp_file *file, fp_symbol *one, fp_symbol *other, const fp_syntax *call);
/* Return its most complete declaration. */
CXCursor fp_symbol_declaration(const fp_symbol *symbol);
/* Return its canonical type. */
CXType fp_declared_type(const fp_symbol *variable);

/* linkage.c */

/* Note the attributes of one declaration of a variable or function. */
void fp_read_linkage(fp_file *file, CXCursor declaration);
/* Could a call run something other than the function's definition here, or the C library's? */
bool fp_is_replaceable_function(const fp_file *file, const fp_symbol *function);
/* Given that the C library has a function of this name, is it that one? */
bool fp_is_from_library(const fp_file *file, const fp_symbol *function);
/* Does an attribute make compilers optimise the function for size, not at all, or without vectors?
 */
bool fp_is_kept_small(fp_file *file, const fp_symbol *function);
bool fp_is_never_inlined(fp_file *file, const fp_symbol *function);
/* Does an attribute compile it for another target, or without optimisation? */
bool fp_has_own_options(fp_file *file, const fp_symbol *function);
void fp_add_linked_name(fp_file *file, const char *name, size_t length);
/* Another file then defines it, and may do so under two names. */
bool fp_may_be_defined_elsewhere(const fp_file *file, const fp_symbol *variable);

/* calls.c */

/* Is it named like a function of the C library that touches no memory? */
bool fp_has_library_name(const fp_symbol *function);
/* Does IEEE 754 fix every bit that the library function returns? */
bool fp_rounds_correctly(const fp_symbol *function);

/* side_effects.c */

bool fp_has_effects(const fp_syntax *node);
/* Could an attribute of this local variable run code? */
bool fp_has_active_attribute(fp_file *file, CXCursor variable);
/* Does an expression in this declaration of a type or an argument, or in this sizeof, have any? */
bool fp_sizes_have_effects(fp_file *file, CXCursor cursor);

/* macros.c */

void fp_macro_record(fp_file *file, CXCursor definition);
bool fp_is_same_expression(const fp_syntax *a, const fp_syntax *b);
void fp_macros_sort(fp_file *file);
/* Return the macro whose whole expansion is "cursor", which was read as "node"; or NULL. */
fp_symbol *fp_macro_of(fp_file *file, CXCursor cursor, fp_syntax *node);
/* Return the macro that is written in place of the one that "name" names, or NULL. */
fp_symbol *fp_alias_of(fp_file *file, fp_syntax *name);

/* values.c */

/* Return the option that names it, or NULL. */
const fp_size_option *fp_given_size(const fp_file *file, const fp_symbol *symbol);
fp_value fp_symbol_value(fp_file *file, fp_symbol *symbol);
/* Return its value, or 1 for a stride that has none. */
int64_t fp_pinned_value(fp_file *file, fp_symbol *size);
fp_value fp_evaluate(fp_file *file, const fp_syntax *node);

/* spelling.c */

/* "offset" is in the main file. */
fp_position fp_position_at(const fp_file *file, unsigned offset);
fp_position fp_position_of(const fp_file *file, const fp_syntax *node);
/* Return an expression as it is written, or as it would be where a macro made it. */
const char *fp_spelling(const fp_file *file, fp_arena *arena, const fp_syntax *node);

/* markers.c */

/* The bytes between "#pragma scop" and "#pragma endscop". */
typedef struct {
  unsigned begin, end;
} fp_marked;

typedef FP_LIST(fp_marked) fp_marked_list;

fp_marked_list fp_marked_parts(fp_file *file, const fp_syntax *body);
unsigned fp_offset_of(const fp_syntax *node);
/* Is that place in the main file outside every inactive #if branch? */
bool fp_is_compiled(const fp_file *file, unsigned offset);

#endif
