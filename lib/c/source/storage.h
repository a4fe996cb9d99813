/* A file's arrays for the layout stage: how each is declared, allocated and used, down to the
 * tokens that a change would edit. Whatever is not understood is an obstacle. */
#ifndef FP_C_SOURCE_STORAGE_H
#define FP_C_SOURCE_STORAGE_H

#include "c/source/preprocessor.h"
#include "optimize/layout/survey.h"

enum { FP_C99 = 199901, FP_C11 = 201112 };

/* From "begin" up to "end". */
typedef struct {
  const fp_token *begin, *end;
} fp_tokens;

typedef enum {
  FP_MENTION_ELEMENT,   /* x[i][j], whose address goes nowhere */
  FP_MENTION_SIZE,      /* sizeof x, sizeof x[i] */
  FP_MENTION_NULL_TEST, /* !x, x == NULL */
  FP_MENTION_OVERLAP,   /* in a bound for the overlap check of a rewritten nest */
} fp_mention_kind;

typedef struct {
  fp_mention_kind kind;
  const fp_token *name;
  unsigned subscripts;
  bool may_leave_row; /* its last subscript is not proved to stay in the row */
  fp_tokens whole;    /* the sizeof expression, or the bound */
} fp_mention;

/* A statement directly in a block. */
typedef struct {
  const fp_syntax *block;
  size_t place;
  fp_tokens tokens; /* with the semicolon, if it is an allocation or a call of free */
} fp_site;

typedef struct fp_storage_file fp_storage_file;

typedef struct fp_storage {
  fp_storage_file *file;
  fp_surveyed_array *array; /* its origin points back here */
  fp_symbol *symbol;
  bool is_heap;
  FP_LIST(fp_mention) mentions;

  fp_site declared; /* no block at file scope */
  const fp_symbol *function;
  const fp_token *name;
  fp_tokens specifiers, declarator; /* the latter with any initialiser */
  fp_tokens extents[FP_MAX_RANK];   /* inside the brackets; not the first of a pointer */
  fp_tokens initialiser;
  FP_LIST(const fp_token *) words; /* that the declaration and the allocation may expand to */
  const char *why_alone;           /* why it can join no group, or NULL */
  bool is_near_contraction;        /* it is used beside a product and a sum */

  fp_site allocated; /* the declaration, or an assignment */
  const fp_syntax *allocation;
  fp_tokens call;     /* with any cast */
  const char *length; /* in rows, as C */
  FP_LIST(fp_site) releases;
} fp_storage;

struct fp_storage_file {
  fp_listing listing;
  fp_arena *arena; /* the front end's */
  fp_survey survey;
  FP_LIST(fp_storage *) all;
  unsigned char *marks; /* by token */
  long standard;        /* __STDC_VERSION__, or 0 in C89 */
  bool has_layout_operator;
  const fp_preprocessed *preprocessed;
  FP_LIST(const fp_token *)
  barriers; /* what a declaration may not be able to move across, in order */
};

enum {
  FP_NAMES_OTHER = 1,    /* the syntax tree has it as the name of something else */
  FP_NAMES_STORAGE = 2,  /* or of a surveyed array */
  FP_IS_EXPLAINED = 4,   /* as part of an allocation or a release */
  FP_DECLARES_VALUE = 8, /* a variable or an enumerator */
  FP_DECLARES_TYPE = 16,
  /* Of an array's name before its subscripts. A macro that repeats its argument can set several. */
  FP_STAYS_IN_ROW = 32,
  FP_MAY_LEAVE_ROW = 64,
  FP_HAS_EFFECTS = 128, /* in the last subscript */
};

/* The values of a loop's iterator in its body lie from "first" up to "limit", or down to it. */
typedef struct fp_counted_loop {
  const struct fp_counted_loop *outer;
  const fp_symbol *iterator; /* NULL if the loop is not of that form */
  const fp_syntax *first, *limit, *body;
  bool counts_down, excludes_limit;
  bool has_conditional; /* an #if or a macro in it could hide a write */
} fp_counted_loop;

/* Where a subscript is evaluated. */
typedef struct {
  const fp_storage_file *f;
  const fp_counted_loop *loops; /* the innermost */
  bool has_conditional;         /* of the function */
} fp_subscript_context;

typedef enum {
  FP_ROW_UNKNOWN,
  FP_ROW_KEPT_HERE, /* with this build's macros and the arguments that this file passes */
  FP_ROW_KEPT,      /* in any build */
} fp_row_proof;

/* Survey "file". The survey goes into "arena", and its origins last as long as the file. */
fp_storage_file *fp_survey_file(fp_file *file, fp_arena *arena);

/* storage.c */

/* Return the array that "variable" is or points to, which is added if "adds" is set; or NULL. */
fp_storage *fp_storage_of(fp_storage_file *f, fp_symbol *variable, bool adds);
void fp_block_storage(fp_storage *s, const fp_token *where, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The same for padding and for regrouping by row only. */
void fp_block_rows(fp_storage *s, const fp_token *where, const char *reason);
/* Return the token at which "location" is written in the main file, or NULL. */
const fp_token *fp_written_token(const fp_storage_file *f, CXSourceLocation location);
unsigned char *fp_marks_of(const fp_storage_file *f, const fp_token *token);
/* Return the token after the bracket that "token" opens, or just the next. */
const fp_token *fp_skip_token(const fp_token *token);
/* Return the first of "words" from "token" on outside brackets, or the end of what encloses it. */
const fp_token *fp_find_token(const fp_token *token, const char *words);
/* On one line, without comments. */
const char *fp_tokens_text(fp_arena *arena, fp_tokens tokens);
bool fp_same_tokens(fp_tokens a, fp_tokens b);

/* declarators.c */

void fp_read_declarations(fp_storage_file *f);
/* Check what has to move with the declaration. The mentions are known by now. */
void fp_check_declaration(fp_storage *s);
bool fp_is_zero_initialiser(fp_tokens initialiser);

/* movable.c */

/* Could a _Pragma in the user's files change a new struct, or what a macro means? */
bool fp_has_layout_operator(const fp_storage_file *f);
/* Fill in the array's words, and why it must stay as it is or alone. */
void fp_check_movable(fp_storage *s);
bool fp_declaration_uses(const fp_storage *s, const char *word);

/* allocations.c */

void fp_read_allocations(fp_storage_file *f);
bool fp_calls_library(const fp_syntax *node, const char *name);

/* mentions.c */

void fp_read_mentions(fp_storage_file *f);

/* inactive_uses.c */

/* Block the arrays that text outside the syntax tree may use. */
void fp_find_inactive_uses(fp_storage_file *f);
/* Block the array if another build's macros could do more with "name" than use its value. This
 * build's macros around it start at "outermost". */
void fp_check_macros_around(fp_storage *s, const fp_token *outermost, const fp_token *name);
/* Could a macro among them assign something in another build? With "or_call", or call a function?
 */
bool fp_may_gain_effects(const fp_storage_file *f, fp_tokens tokens, bool or_call);
/* Could a macro among them make another expression of its variables in another build? */
bool fp_may_change_form(const fp_storage_file *f, fp_tokens tokens);
/* May the macros around "token", which start at "outermost", quote it or paste it? */
bool fp_may_be_quoted(const fp_storage_file *f, const fp_token *outermost, const fp_token *token);

/* row_bounds.c */

bool fp_has_conditional(const fp_storage_file *f, const fp_syntax *node);
fp_counted_loop fp_read_counted_loop(const fp_storage_file *f, const fp_syntax *loop,
                                     const fp_counted_loop *outer);
/* Does "column", the last subscript of "array", lie from 0 to the row's length less one? */
fp_row_proof fp_prove_row(fp_subscript_context context, fp_symbol *array, const fp_syntax *column);

/* regroup_legality.c */

/* Call it once the mentions are known. */
void fp_find_barriers(fp_storage_file *f);
const char *fp_regroup_obstacle(const fp_surveyed_array *a, const fp_surveyed_array *b,
                                unsigned depth);

/* vouched.c */

/* Keep arrays alone whose accesses compilers could reorder once they are strided. */
void fp_check_vouched_loops(fp_storage_file *f);

/* sweeps.c */

void fp_survey_loops(fp_storage_file *f);

#endif
