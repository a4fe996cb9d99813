/* The report in text on one function. */
#ifndef FP_REPORT_FUNCTION_TEXT_H
#define FP_REPORT_FUNCTION_TEXT_H

#include "report/advice.h"
#include "support/stage.h"

/* Print the function whose regions start at "*next" in the unit, and move past them. Return whether
 * it was abridged. */
bool fp_print_function(fp_unit *unit, size_t *next, const fp_machine *machine,
                       const fp_options *options, fp_advice *advice, fp_text *text);

/* End the stage. If it was cut short, the region joins the skipped loops. */
bool fp_is_cut_short(fp_stage stage, const fp_region *region, fp_unit *unit);

#endif
