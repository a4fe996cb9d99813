/* Gathering a build's files, and ranking their regions. */
#ifndef FP_DRIVER_PROJECT_H
#define FP_DRIVER_PROJECT_H

#include "report/project.h"

/* Add a file's "document" (kept) from fp_analysis_document, or else the "failure" that it met. */
void fp_project_add(fp_project *project, const char *path, const json_t *document,
                    const char *failure);

/* Return the report in options->format for the caller to free. Fails if every file did. */
char *fp_report_project(fp_project *project, const fp_machine *machine, const fp_options *options,
                        fp_error *error);

void fp_project_clear(fp_project *project);

#endif
