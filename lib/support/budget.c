#include "support/budget.h"

#include <isl/options.h>
#include <limits.h>
#include <stdlib.h>

isl_ctx *fp_isl_context_new(void)
{
  isl_ctx *isl = isl_ctx_alloc();
  if (isl)
    isl_options_set_on_error(isl, ISL_ON_ERROR_CONTINUE);
  return isl;
}

/* Spend one operation, if the limit allows. */
static bool try_operation(isl_ctx *isl)
{
  void *block = isl_malloc_or_die(isl, 1);
  free(block);
  return block != NULL;
}

/* isl does not show its counter, so find it by bisection, to within a few operations. */
static unsigned long operations_used(isl_ctx *isl, unsigned long limit)
{
  enum { NEAR = 16 };
  unsigned long low = 0, high = limit;
  while (high - low > NEAR) {
    unsigned long middle = low + ((high - low) / 2);
    isl_ctx_set_max_operations(isl, middle);
    if (try_operation(isl))
      high = middle;
    else
      low = middle;
  }
  return high;
}

fp_budget fp_budget_begin(isl_ctx *isl, unsigned long operations)
{
  fp_budget budget = {isl, operations, isl_ctx_get_max_operations(isl), false};
  isl_options_set_on_error(isl, ISL_ON_ERROR_CONTINUE);
  if (budget.outer_limit) {
    budget.had_failed = isl_ctx_last_error(isl) != isl_error_none;
    unsigned long used = operations_used(isl, budget.outer_limit);
    budget.limit = operations < budget.outer_limit - used ? used + operations : budget.outer_limit;
  } else {
    isl_ctx_reset_operations(isl);
  }
  isl_ctx_reset_error(isl);
  isl_ctx_set_max_operations(isl, budget.limit);
  return budget;
}

fp_budget fp_budget_begin_share(isl_ctx *isl, double share)
{
  unsigned long limit = isl_ctx_get_max_operations(isl);
  unsigned long left = limit ? limit - operations_used(isl, limit) : ULONG_MAX;
  isl_ctx_set_max_operations(isl, limit);
  return fp_budget_begin(isl, (unsigned long)((double)left * share));
}

bool fp_budget_is_spent(isl_ctx *isl)
{
  return !try_operation(isl);
}

bool fp_budget_end(fp_budget budget)
{
  bool is_clean = isl_ctx_last_error(budget.isl) == isl_error_none;
  isl_ctx_set_max_operations(budget.isl, budget.outer_limit);
  isl_ctx_set_error(budget.isl, budget.had_failed ? isl_error_unknown : isl_error_none);
  return is_clean;
}
