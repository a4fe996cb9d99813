/* Finding the text of each "#pragma footprint" that the preprocessor meets. */
#ifndef FP_C_SOURCE_DIRECTIVES_H
#define FP_C_SOURCE_DIRECTIVES_H

#include "c/source/syntax.h"

typedef struct {
  unsigned offset; /* in the main file; of the macro's name if one made it */
  fp_position position;
  const char *text; /* after "footprint", without comments */
} fp_directive;

typedef FP_LIST(fp_directive) fp_directives;

/* Return them in the order of the file. "flags" are those that it was parsed with. */
fp_directives fp_find_directives(fp_file *file, CXIndex index, const char *const *flags,
                                 size_t flag_count);

/* Whether _Pragma makes one of ours between those offsets, and no other pragma. */
bool fp_has_only_own_operators(const fp_file *file, unsigned begin, unsigned end);

/* Return the body of the object-like macro "name" as last defined before "offset", or NULL. */
const char *fp_macro_body(fp_file *file, const char *name, unsigned offset);

#endif
