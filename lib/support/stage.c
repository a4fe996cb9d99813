#include "support/stage.h"

#include <limits.h>
#include <math.h>

enum { DEFAULT_SECONDS = 5, OPERATIONS_A_SECOND = 3000000 };

/* The watchdog waits this many times the nominal limit. A sanitized build is slower. */
#ifdef FP_SANITIZED
enum { BACKSTOP = 60 };
#else
enum { BACKSTOP = 12 };
#endif

double fp_time_limit(const fp_options *options)
{
  return options->time_limit > 0 ? options->time_limit : DEFAULT_SECONDS;
}

unsigned long fp_stage_operations(const fp_options *options, double share)
{
  double operations = fp_time_limit(options) * share * OPERATIONS_A_SECOND;
  return (unsigned long)fmin(ceil(operations), (double)(ULONG_MAX / 2));
}

fp_stage fp_stage_begin(isl_ctx *isl, const fp_options *options, double share)
{
  /* A small limit does not bring the clock any nearer. */
  double seconds = BACKSTOP * fmax(DEFAULT_SECONDS, fp_time_limit(options)) * fmax(1, share);
  return (fp_stage){fp_budget_begin(isl, fp_stage_operations(options, share)),
                    isinf(seconds) ? NULL : fp_watchdog_start(isl, seconds)};
}

fp_overrun fp_stage_end(fp_stage stage)
{
  fp_watchdog_verdict verdict = fp_watchdog_stop(stage.watchdog);
  bool is_spent = fp_budget_is_spent(stage.budget.isl);
  fp_budget_end(stage.budget);
  if (verdict == FP_OUT_OF_TIME)
    return (fp_overrun){"it takes more time than the limit allows",
                        "the clock stopped the work on this nest, so another run may differ"};
  if (verdict == FP_OUT_OF_MEMORY)
    return (fp_overrun){
        "it takes more memory than the limit allows",
        "its use of memory stopped the work on this nest, so another run may differ"};
  return (fp_overrun){is_spent ? FP_OVER_BUDGET : NULL, NULL};
}
