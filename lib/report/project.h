/* The report on a whole build: its regions, the costliest first. */
#ifndef FP_REPORT_PROJECT_H
#define FP_REPORT_PROJECT_H

#include "machine/machine.h"

#include <jansson.h>

/* Start it zeroed, but for the first two fields. */
typedef struct {
  const char *build; /* as the user named it */
  size_t other_languages;
  size_t analysed;
  json_t *document;
  bool failed;
} fp_project;

/* The text, from the ranked document. */
char *fp_project_text(const fp_project *project, const fp_options *options);

#endif
