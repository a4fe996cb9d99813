/* Which static variables a pointer could reach, though the syntax tree shows none that does. */
#ifndef FP_C_SOURCE_ESCAPES_H
#define FP_C_SOURCE_ESCAPES_H

#include "c/source/preprocessor.h"

/* Set "may_escape" on the file's variables. */
void fp_mark_escapes(fp_file *file);

#endif
