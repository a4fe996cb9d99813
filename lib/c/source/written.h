/* How a nest is written: all that moving its statements needs besides its model. */
#ifndef FP_C_SOURCE_WRITTEN_H
#define FP_C_SOURCE_WRITTEN_H

#include "c/source/preprocessor.h"

typedef struct {
  const fp_symbol *variable;
  unsigned offset;
} fp_name_use;

typedef FP_LIST(fp_name_use) fp_name_use_list;

typedef struct {
  fp_text_range span; /* of a declaration, from its name on */
  fp_name_use_list mentions;
  bool is_plain; /* it has no calls, and no types that vectors cannot hold */
} fp_written_statement;

/* A variable of the nest that only names a value or a place. */
typedef struct {
  const fp_symbol *variable;
  const char *declaration; /* without the semicolon */
  fp_name_use_list mentions;
} fp_temporary;

/* The model holds only while "text"... */
typedef enum {
  FP_HAS_VALUE,     /* has the modelled value, which a compiler can check */
  FP_HAS_VALUE_NOW, /* has it when the nest starts */
  FP_IF_HOLDS,      /* is true in #if */
  FP_EXPANDS_TO,    /* is a macro with the modelled body */
  FP_IS_SIZE,       /* is one constant operand, of the modelled type */
  FP_IS_CONSTANT,
  FP_IS_TYPE, /* names the modelled type */
} fp_premise_kind;

typedef struct {
  fp_premise_kind kind;
  const char *text, *modelled;
  const char *parameters; /* of a macro, with their parentheses; or empty */
} fp_premise;

/* All of it is in the file's arena. */
typedef struct {
  const fp_listing *listing;
  const fp_region *region;
  const fp_region_origin *origin;
  fp_text_range span;
  fp_text_range pragmas;             /* the lines of its preamble, up to the nest */
  fp_written_statement *statements;  /* by index */
  FP_LIST(fp_temporary) temporaries; /* in source order */
  FP_LIST(fp_temporary) arrays;      /* that it declares */
  FP_LIST(fp_text_range) raised;     /* the declarations that move before it */
  FP_LIST(fp_premise) premises;
  fp_symbol_list variables;    /* all that it names */
  FP_LIST(const char *) words; /* the identifiers in it and in the macros that it uses */
  bool declares_structure;
  bool has_openmp; /* that is switched off, and that the new loops lack */
} fp_written_nest;

/* written.c */

/* Describe a region that was read for rewriting. Return NULL, or why it cannot be rewritten. */
const char *fp_written_nest_read(fp_written_nest *nest, const fp_listing *listing,
                                 const fp_region *region);
/* Return the nest, or the nests and statements of a run. */
fp_syntax_list fp_parts_of(const fp_region_origin *origin);
/* Return "reason" with the line that "offset" is on. */
const char *fp_at_line(const fp_written_nest *nest, const char *reason, unsigned offset);

/* enclosing.c */

/* Return NULL, or why the pragmas around the nest forbid rewriting it. */
const char *fp_check_enclosing(const fp_written_nest *nest);

/* folded.c */

/* List the words and what is folded. Return as above. */
const char *fp_find_folded(fp_written_nest *nest);
bool fp_uses_word(const fp_written_nest *nest, const char *word);

/* name_clashes.c */

/* New loops find the nest's own variables by name. Return NULL if that is enough, or why not. */
const char *fp_check_names(const fp_written_nest *nest);

/* replaceable.c */

/* Return the text that can stand for a reference, or none. */
fp_text_range fp_replaceable_span(const fp_written_nest *nest, const fp_reference *reference);
/* Return the text of what fp_signed_addend gives, or none. */
fp_text_range fp_addend_span(const fp_written_nest *nest, const fp_reference *write);
/* Tell the planner which references, and which sums, have none. */
void fp_pin_references(const fp_written_nest *nest);

/* premises.c */

/* Add the premises about macros and declarations. Return as above. */
const char *fp_find_premises(fp_written_nest *nest);

/* aliasing.c */

/* Is it a pointer to memory, rather than the memory itself? */
bool fp_is_pointer(const fp_symbol *variable);
/* Could linking make the two variables one? */
bool fp_may_be_one_object(const fp_symbol *a, const fp_symbol *b);
/* Is it, or what it leads to, in an address space whose addresses cannot be compared? */
bool fp_has_address_space(const fp_symbol *variable);
/* Do the declarations prove that what is written through one is not reached through the other? */
bool fp_are_disjoint(const fp_symbol *a, const fp_symbol *b);
/* Could an element of "array" be the variable itself? */
bool fp_may_point_to(const fp_symbol *array, const fp_symbol *variable);
/* Could a pointer reach the variable itself? */
bool fp_is_exposed(const fp_symbol *variable);
bool fp_is_member_exposed(fp_file *file, const fp_symbol *member);

/* uninitialised.c */

/* Return why the checks before the new loops could read a variable that has no value, or NULL. */
const char *fp_check_initialised(const fp_written_nest *nest);
/* Does the nest sometimes read a local that is not definitely assigned? */
bool fp_names_unset_scalar(const fp_written_nest *nest);

#endif
