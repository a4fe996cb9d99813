/* Deciding on layouts: which arrays to regroup, pad or split. */
#ifndef FP_OPTIMIZE_LAYOUT_LAYOUT_H
#define FP_OPTIMIZE_LAYOUT_LAYOUT_H

#include "optimize/layout/change.h"

/* Finish the survey, and return the decisions by position, in its arena. */
fp_layout_changes fp_plan_layouts(fp_survey *survey, const fp_machine *machine,
                                  const fp_options *options);

#endif
