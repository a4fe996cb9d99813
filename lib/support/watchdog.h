/* The backstop behind a stage's budget: a thread that makes every isl call fail once the stage has
 * used too much processor time or memory. */
#ifndef FP_SUPPORT_WATCHDOG_H
#define FP_SUPPORT_WATCHDOG_H

#include <isl/ctx.h>

typedef struct fp_watchdog fp_watchdog;
typedef enum { FP_WITHIN_LIMITS, FP_OUT_OF_TIME, FP_OUT_OF_MEMORY } fp_watchdog_verdict;

/* Watch the calling thread. NULL watches nothing: there was no thread to spare. */
fp_watchdog *fp_watchdog_start(isl_ctx *isl, double seconds);

/* Take the watchdog, and let isl work again. */
fp_watchdog_verdict fp_watchdog_stop(fp_watchdog *watchdog);

#endif
