/* What linking may do to a name: give its object a second name, or its function another body. */
#ifndef FP_C_SOURCE_LINKAGE_H
#define FP_C_SOURCE_LINKAGE_H

#include "c/source/tokens.h"

/* Note the attributes of one declaration of a variable or function. */
void fp_read_linkage(fp_file *file, CXCursor declaration);
/* Add what pragmas and the assembler's strings say, and mark the variables. Call it once the file
 * is read. */
void fp_mark_aliases(const fp_listing *listing);
/* Could a call run something other than the function's definition here, or the C library's? */
bool fp_is_replaceable_function(const fp_file *file, const fp_symbol *function);
/* Given that the C library has a function of this name, is it that one? */
bool fp_is_from_library(const fp_file *file, const fp_symbol *function);
/* Does an attribute make compilers optimise the function for size, or not at all? */
bool fp_is_kept_small(fp_file *file, const fp_symbol *function);
/* Does IEEE 754 fix every bit that the library function returns? */
bool fp_rounds_correctly(const fp_symbol *function);

#endif
