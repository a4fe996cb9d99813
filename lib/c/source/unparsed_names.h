/* Names that the syntax tree does not show: in the size of a type, as in "(double (*)[k])a", in an
 * OpenMP clause, or in text that these flags leave out, such as an assertion or a branch of #if.
 * A directive also counts as naming the variables whose assignments it repeats or makes private. */
#ifndef FP_C_SOURCE_UNPARSED_NAMES_H
#define FP_C_SOURCE_UNPARSED_NAMES_H

#include "c/source/tokens.h"

/* Add each such name to "unparsed_uses" of the local variables of "function" that it could mean,
 * and a place where another build may change its control flow to "unparsed_uses" of the function.
 */
void fp_mark_unparsed_names(const fp_listing *listing, fp_symbol *function);

#endif
