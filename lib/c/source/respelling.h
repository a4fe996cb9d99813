/* Some statements keep a nest from being modelled, or reordered, only by how they are spelt. Each
 * is given an equivalent text, on the same lines, for a second parse. New loops are made from that
 * text, and the user's own stays beside them. */
#ifndef FP_C_SOURCE_RESPELLING_H
#define FP_C_SOURCE_RESPELLING_H

#include "c/source/names.h"

typedef enum {
  FP_CALL_INLINED,
  FP_LOAD_FORWARDED,
  FP_EXTREME_SPLIT,
  FP_CHOICE_SPLIT,
  FP_TEST_SUNK, /* into the loops that it governs */
  /* These are equivalent only if that is so. The text starts with "{ (void)(test);". */
  FP_TEST_ALWAYS_HOLDS,
  FP_TEST_NEVER_HOLDS,
} fp_respelling_kind;

typedef struct {
  fp_respelling_kind kind;
  fp_text_range span; /* of a statement, or a part of one */
  const char *text;   /* on one line */
} fp_respelling;

/* In the order of the file. */
typedef FP_LIST(fp_respelling) fp_respelling_list;

/* All are in the file's arena. "may_inline" has the last word on each function. */
fp_respelling_list fp_respell_calls(const fp_listing *listing,
                                    bool (*may_inline)(fp_file *, const fp_symbol *));
fp_respelling_list fp_respell_tests(const fp_listing *listing);
/* These hold only within the nests of "unit", whose models they rest on. */
fp_respelling_list fp_respell_scalars(const fp_listing *listing, const fp_unit *unit);

/* The search within one function. */
typedef struct {
  const fp_listing *listing;
  fp_file *file;
  const fp_preprocessed *all;
  fp_vocabulary words;
  bool (*may_inline)(fp_file *, const fp_symbol *); /* NULL in a search for tests */
  const fp_symbol *function;
  FP_LIST(const char *) used;     /* the names in it, and those that respelt text adds to a block */
  FP_LIST(const char *) declared; /* those that it declares */
  fp_respelling_list found;
} fp_respeller;

/* A statement of a loop's body. */
typedef struct {
  const fp_syntax *node;
  const fp_token *begin, *end;
} fp_spelt_statement;

/* respelling.c */

/* Fill in the names of the function, unless that is done. */
void fp_list_names(fp_respeller *self);
/* Return a name like "wish" that neither the file, a macro nor respelt text uses. */
const char *fp_unused_word(const fp_respeller *self, const char *wish);
/* Return the tokens of a statement of the function, or none if it shares them with other code. */
fp_spelt_statement fp_spell_statement(const fp_respeller *self, const fp_syntax *node);
fp_spelt_statement fp_spell_expression(const fp_respeller *self, const fp_syntax *node);
/* Return "" if it has no tokens of its own. */
const char *fp_expression_text(const fp_respeller *self, const fp_syntax *node);
/* Does nothing read the value that a private variable has after "statement"? */
bool fp_dies_with(const fp_respeller *self, const fp_symbol *variable, const fp_syntax *statement);
/* Is there a macro, of any build, among the tokens that are not those of the "kept" expressions? */
bool fp_would_lose_macro(const fp_respeller *self, fp_spelt_statement text, fp_syntax_list kept);
const fp_syntax *fp_loop_around(const fp_region *region, const fp_statement *statement,
                                unsigned depth);

/* inlinable.c */

/* Does it make only calls whose bodies can be seen, or that touch no memory? */
bool fp_calls_visible_code(fp_file *file, const fp_syntax *node);
/* Return a call that can be written out before the rest of the statement, or NULL. */
const fp_syntax *fp_call_to_inline(const fp_respeller *self, const fp_syntax *statement);
/* Might a pragma or an attribute have some of the file read or compiled otherwise than the rest? */
bool fp_has_local_options(const fp_preprocessed *all);
/* Do the tokens of a function mean at "site" what they do where they stand, in every build? */
bool fp_means_the_same_at(const fp_respeller *self, const fp_symbol *callee,
                          const fp_inclusion *inclusion, const fp_token *begin, const fp_token *end,
                          const fp_token *site);

/* inlined.c */

/* Return the statement with the body of a function in place of its call, or NULL. */
const char *fp_inlined_text(fp_respeller *respeller, fp_spelt_statement statement);

/* data_tests.c */

bool fp_depends_on_data(fp_file *file, const fp_syntax *node, const fp_syntax *loop);
/* Is it an "if" on data that decides whether a loop runs, in the body of "loop"? */
bool fp_tests_data_for_loop(fp_file *file, const fp_syntax *node, const fp_syntax *loop);
/* Return the kind and the text, which may be NULL. */
fp_respelling fp_respell_test(fp_respeller *self, fp_spelt_statement statement,
                              const fp_syntax *body);

/* choices.c, scalar_loads.c and extremes.c add to what is found. */

void fp_split_choice(fp_respeller *respeller, const fp_syntax *loop);
void fp_forward_loads(fp_respeller *self, const fp_region *region);
/* Return whether there were any. */
bool fp_split_extremes(fp_respeller *self, const fp_region *region);

#endif
