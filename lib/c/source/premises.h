/* A search for all that a nest's model took from this build, and that another build may change.
 * It starts from the nest's words and declarations and follows them through macros, types and
 * called functions. What it finds goes into the nest's premises. */
#ifndef FP_C_SOURCE_PREMISES_H
#define FP_C_SOURCE_PREMISES_H

#include "c/source/written.h"

/* A word, and the directive for it that came last before its use. */
typedef struct {
  const char *name;
  const fp_event *latest;
  bool is_exact;
} fp_searched_word;

typedef struct {
  fp_written_nest *nest;
  fp_file *file;
  const fp_preprocessed *all;
  fp_context site; /* the nest's */
  FP_LIST(fp_searched_word) words;
  FP_LIST(const char *) declared; /* the names of the declarations found */
  fp_cursor_list declarations;
  bool is_exact; /* numbers here give a layout, and do not stay symbolic */
  bool is_in_union, has_pasting;
  const char *obstacle;
} fp_premise_search;

/* premises.c */

/* Record that the nest depends on "name" in a way that its block cannot check. */
void fp_cannot_check(fp_premise_search *s, const char *name);
/* Add a condition for #if. */
void fp_require_directive(fp_premise_search *s, const char *condition);
/* Is it one of the characters in "set", outside directives? */
bool fp_is_punctuator_in(const fp_token *token, const char *set);

/* surroundings.c */

/* Call it once the declarations are found. */
void fp_require_surroundings(fp_premise_search *s, fp_text_range function);

/* hints.c */

/* Return the token after a hint that starts at "token" and means nothing to the model in any build,
 * or else "token". */
const fp_token *fp_skip_hint(const fp_premise_search *s, const fp_token *token);
/* Is each definition of the macro a spelling of "restrict" or empty, and one not empty? */
bool fp_stands_for_restrict(const fp_premise_search *s, const char *name);

/* branches.c */

/* Could a build that compiles the nest treat the branch otherwise? */
bool fp_is_conditional(const fp_premise_search *s, const fp_branch *branch);
/* Require that the branch, which concerns "name", is taken or skipped as it is now. */
void fp_require_branch(fp_premise_search *s, const fp_branch *branch, const char *name);
/* Is there a #define or #undef of the macro between "moment" and the nest? */
bool fp_changes_on_the_way(const fp_premise_search *s, const char *name, size_t moment);

/* expansions.c */

/* Require that a word used at "moment" expands as it does now. */
void fp_require_expansion(fp_premise_search *s, const char *name, size_t moment);
/* The same, but not for the macros in its definition. */
void fp_require_definition(fp_premise_search *s, const char *name, size_t moment);
/* Require that a name that is no macro at the nest does not become one. */
void fp_require_no_macro(fp_premise_search *s, const char *name);
/* Require the expansion of every macro whose name "##" could make from the words so far. */
void fp_require_pasted(fp_premise_search *s);
/* Require that a size is still one constant of its type. */
void fp_require_size(fp_premise_search *s, const fp_symbol *size);

#endif
