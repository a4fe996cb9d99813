/* What the names and numbers in a piece of code resolve to, as plain data that outlives the parse,
 * so that two parses can be compared. */
#ifndef FP_C_SOURCE_REFERENTS_H
#define FP_C_SOURCE_REFERENTS_H

#include "c/source/syntax.h"

typedef enum {
  FP_REFERS_TO_VARIABLE,
  FP_REFERS_TO_FUNCTION,
  FP_REFERS_TO_FIELD,
  FP_REFERS_TO_OTHER, /* a type, a tag or an enumerator */
  FP_REFERS_TO_NUMBER,
  FP_REFERS_TO_MACRO /* parentheses that a macro wrote, or its definition */
} fp_referent_kind;

typedef struct {
  fp_referent_kind kind;
  unsigned offset; /* of the word in the main file that writes it, which may be a macro */
  const char *name;
  const char *file; /* of its declaration; NULL for the main file */
  unsigned declared_at;
  unsigned type; /* equal for equal canonical types, less qualifiers and extents */
  bool has_value;
  int64_t value;
} fp_referent;

typedef FP_LIST(fp_referent) fp_referent_list;

/* Add those in and under "cursor", in the order of the syntax tree. Declarations of variables count
 * as uses. All is in the file's arena. */
void fp_add_referents(fp_file *file, CXCursor cursor, fp_referent_list *list);
fp_referent fp_referent_of(fp_file *file, const fp_symbol *symbol);

#endif
