/* The second names that only a file's tokens show. */
#ifndef FP_C_SOURCE_LINKED_NAMES_H
#define FP_C_SOURCE_LINKED_NAMES_H

#include "c/source/tokens.h"

/* Add what pragmas and the assembler's strings say to the linked names, and mark the variables.
 * Call it once the file is read. */
void fp_mark_aliases(const fp_listing *listing);

#endif
