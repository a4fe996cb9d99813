/* The last resort against a nest that explodes isl.
 *
 * A budget counts operations, but one operation on numbers of a thousand digits takes long, and a
 * region has many budgeted phases. A watchdog makes every isl call fail once a stage has used too
 * much processor time or memory. Whatever that stage computed must then be thrown away. */
#ifndef FP_SUPPORT_WATCHDOG_H
#define FP_SUPPORT_WATCHDOG_H

#include "support/options.h"

#include <isl/ctx.h>

typedef struct fp_watchdog fp_watchdog;

#define FP_WATCHDOG_HINT "simplify or split the nest, or raise the option time-limit"

/* Return the seconds that one nest may take in one stage; infinity for no limit. */
double fp_time_limit(const fp_options *options);

/* Watch the calling thread's work on "nests" loop nests. NULL watches nothing: the options ask for
 * that, or there is no thread to spare. One context has one watchdog at a time. */
fp_watchdog *fp_watchdog_start(isl_ctx *isl, const fp_options *options, size_t nests);

/* Take the watchdog, and let isl work again. Return NULL, or why the stage was cut short. */
const char *fp_watchdog_stop(fp_watchdog *watchdog);

#endif
