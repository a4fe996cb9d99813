/* Turning a compiler's command line into flags for reading the same file. */
#ifndef FP_TOOL_FLAGS_H
#define FP_TOOL_FLAGS_H

#include "invocation.h"

#include <footprint/footprint.h>

typedef struct {
  const char *path; /* from the current folder if the file is below it */
  word_list flags;  /* they work from any folder, and write no file */
} compilation;

/* Drop the inputs, outputs and plugins from a command that runs in "folder". */
word_list reading_flags(const invocation *command, const char *folder, fp_arena *arena);

/* Return those of the file's flags that Clang accepts, and then the user's own. */
fp_flags flags_for(const compilation *file, const fp_files *given, fp_arena *arena);

#endif
