/* Conditional text that is not whole statements, such as an "if" header or a brace under #if. In
 * another build it changes the control flow of the code around it, without naming a variable. */
#ifndef FP_C_SOURCE_FRAGMENTS_H
#define FP_C_SOURCE_FRAGMENTS_H

#include "c/source/preprocessor.h"

/* Return a token in a function's body where a branch, a macro that may vary or an #include could be
 * a fragment or hold a jump or a label. NULL if there is none. */
const fp_token *fp_find_fragment(const fp_preprocessed *all, fp_text_range body);
/* Could the statement at "offset" be the end of a longer one in another build? */
bool fp_may_follow_fragment(const fp_listing *listing, unsigned offset);
/* Does the statement end in an "if" to which another build could add an "else"? */
bool fp_may_gain_else(const fp_preprocessed *all, const fp_syntax *statement, fp_text_range span);

#endif
