/* A stage is the modelling, the analysis or the planning of one region. One budget bounds the sum
 * of its phases, so that the same input stops at the same place on any computer. A watchdog stands
 * far behind it, as a single operation on huge numbers can take any time. */
#ifndef FP_SUPPORT_STAGE_H
#define FP_SUPPORT_STAGE_H

#include "support/budget.h"
#include "support/options.h"
#include "support/watchdog.h"

#define FP_STAGE_HINT "simplify or split the nest, or raise the option time-limit"
#define FP_OVER_BUDGET "it takes more work than the limit allows"

typedef struct {
  fp_budget budget;
  fp_watchdog *watchdog;
} fp_stage;

/* Why a stage was cut short. Whatever it computed must then be thrown away. */
typedef struct {
  const char *reason;  /* NULL if it was not */
  const char *warning; /* set if the watchdog did it: another run may have another result */
} fp_overrun;

/* Return the option time-limit in nominal seconds; infinity for none. */
double fp_time_limit(const fp_options *options);

/* Return the operations that a stage may use. "share" is 1 for an ordinary nest. */
unsigned long fp_stage_operations(const fp_options *options, double share);

/* The calling thread does the work. One context has one stage at a time. */
fp_stage fp_stage_begin(isl_ctx *isl, const fp_options *options, double share);
fp_overrun fp_stage_end(fp_stage stage);

#endif
