/* The flags of Intel's compilers. */
#ifndef FP_TOOL_INTEL_H
#define FP_TOOL_INTEL_H

#include "invocation.h"

/* Respell those that bear on a program's meaning as Clang's, and drop those that Clang would take
 * for something else. All other words stay. */
word_list translate_intel_flags(word_list words, fp_arena *arena);

#endif
