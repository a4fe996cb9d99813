/* Limits on isl's work. They count operations, not time, so that results repeat. */
#ifndef FP_SUPPORT_BUDGET_H
#define FP_SUPPORT_BUDGET_H

#include <isl/ctx.h>
#include <stdbool.h>

typedef struct {
  isl_ctx *isl;
  unsigned long limit, outer_limit; /* on isl's counter; 0 for none */
  bool had_failed;                  /* isl had an error, which is the outer budget's */
} fp_budget;

/* Return an isl context whose errors give NULL results, silently. */
isl_ctx *fp_isl_context_new(void);

/* Once "operations" are used, every isl call fails. Budgets nest, and an inner one spends the outer
 * one's operations too. */
fp_budget fp_budget_begin(isl_ctx *isl, unsigned long operations);

/* Begin a budget of "share", below 1, of what the current one has left. */
fp_budget fp_budget_begin_share(isl_ctx *isl, double share);

/* Has the innermost budget run out? */
bool fp_budget_is_spent(isl_ctx *isl);

/* Return false if the budget ran out or isl failed under it. Clear that error. */
bool fp_budget_end(fp_budget budget);

#endif
