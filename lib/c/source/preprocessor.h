/* What the preprocessor read and skipped in the user's own files: the branches of each #if, and the
 * directives in them. System headers are left out. A moment is a count of the directives so far. */
#ifndef FP_C_SOURCE_PREPROCESSOR_H
#define FP_C_SOURCE_PREPROCESSOR_H

#include "c/source/tokens.h"

typedef struct fp_branch {
  const struct fp_branch *parent;
  const struct fp_branch *previous; /* under the same #if */
  const fp_token *hash;             /* of its directive; NULL for a file that a flag includes */
  CXFile file;
  size_t moment;
  const char *absent; /* the X of "#ifndef X" */
  bool is_taken;
  bool is_once_only; /* it is taken, defines that X, and has no #else */
  bool is_guard;     /* and it is all of a header */
  bool is_ambiguous; /* its file is read again, and libclang shows only the first reading */
} fp_branch;

/* Where a token stands in the translation unit. */
typedef struct {
  const fp_branch *branch;
  size_t moment;
} fp_context;

typedef struct {
  CXFile file;
  fp_token_list tokens;
  fp_context *contexts; /* by token */
  bool has_guard;
} fp_inclusion;

typedef enum {
  FP_DEFINES,
  FP_UNDEFINES,
  FP_DECLARES, /* skipped text names it outside all functions and parentheses */
} fp_event_kind;

typedef struct {
  const char *name;
  fp_event_kind kind;
  const fp_token *token; /* the name */
  fp_context context;
} fp_event;

typedef FP_LIST(fp_event) fp_event_list;

typedef struct {
  const fp_token *hash;
  const fp_inclusion *inclusion;
} fp_pragma_line;

typedef struct fp_preprocessed {
  FP_LIST(fp_inclusion *) inclusions; /* in the order read */
  const fp_inclusion *main;
  fp_event_list events; /* by name, then moment */
  FP_LIST(fp_pragma_line) pragmas;
  FP_LIST(const fp_branch *) branches;
  FP_LIST(fp_context) skipped_includes; /* of "quoted" files */
} fp_preprocessed;

/* In the file's arena, and read only once. NULL when out of memory. */
const fp_preprocessed *fp_preprocessed_read(fp_file *file);
fp_event_list fp_events_of(const fp_preprocessed *all, const char *name);
/* Return the token at which "location" is expanded and its file, or NULL in a system header. */
const fp_token *fp_expansion_token(const fp_preprocessed *all, CXSourceLocation location,
                                   const fp_inclusion **inclusion);
/* Return the first token of the main file that starts at or after "offset". */
const fp_token *fp_main_token(const fp_preprocessed *all, unsigned offset);
fp_context fp_context_of(const fp_inclusion *inclusion, const fp_token *token);
bool fp_is_taken(const fp_branch *branch);
/* Is "inner" the branch "outer", or nested in it? */
bool fp_lies_in(const fp_branch *inner, const fp_branch *outer);

/* The tokens of a #define. */
typedef struct {
  const fp_token *name, *body, *end;
} fp_macro_text;

/* "name" is in a directive, or starts a list of the definition's tokens alone. */
fp_macro_text fp_macro_text_at(const fp_token *name);
bool fp_is_macro_parameter(fp_macro_text macro, const fp_token *token);
typedef bool fp_definition_test(const fp_event *definition, fp_macro_text macro, const void *data);
/* Does "test" hold for a definition, under any branch, of the user's macro "name" or of one that it
 * may expand to? Also true if those are too many to search. */
bool fp_any_definition(const fp_preprocessed *all, const char *name, fp_definition_test *test,
                       const void *data);
/* Could the user's macro "name" expand to one of the "words", under any branch? */
bool fp_may_expand_to(const fp_preprocessed *all, const char *name, const char *words);
/* Could it make a name that no text spells? */
bool fp_may_paste(const fp_preprocessed *all, const char *name);
/* Does this build skip a definition of it, or of a macro that it uses? */
bool fp_has_skipped_definition(const fp_preprocessed *all, const char *name);
/* Return the token after "name" and the arguments that follow it, if any do. */
const fp_token *fp_after_arguments(const fp_token *name);

#endif
