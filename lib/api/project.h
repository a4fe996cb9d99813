/* The part of the API that only the command uses. */
#ifndef FP_API_PROJECT_H
#define FP_API_PROJECT_H

#include "support/arena.h"

#include <footprint/footprint.h>
#include <jansson.h>

/* Return the analysis of one file, for fp_project_add. Here it is no error that the file lacks the
 * function or the sizes that the options name: others in the project may have them. */
json_t *fp_analyze_for_project(const fp_files *file, const fp_options *options, fp_error *error);

/* Return the FILE of "FILE:FUNCTION", or "word" itself if it has no function. */
const char *fp_operand_path(const char *word, fp_arena *arena);

#endif
