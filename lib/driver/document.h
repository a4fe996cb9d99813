/* The analysis in the forms that only the command needs. */
#ifndef FP_DRIVER_DOCUMENT_H
#define FP_DRIVER_DOCUMENT_H

#include "machine/machine.h"
#include "region/unit.h"

#include <jansson.h>

/* As fp_report_analysis, but text ends with the commands to try next. */
char *fp_report_with_advice(fp_unit *unit, const fp_machine *machine, const fp_options *options,
                            fp_error *error);

/* Return what options->format needs of the analysis, or NULL. For text that is only the regions'
 * places and sizes. */
json_t *fp_analysis_document(fp_unit *unit, const fp_machine *machine, const fp_options *options,
                             bool with_costs);

/* Return "document" (kept) as JSON or HTML, for the caller to free. */
char *fp_render_document(json_t *document, const fp_machine *machine, const fp_options *options);

#endif
