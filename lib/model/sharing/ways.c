/* Curves of misses have cliffs, so handing out ways greedily goes wrong. This is the dynamic
 * programme over programs and ways. */
#include "model/sharing/ways.h"

#include <math.h>

/* This much of a program's misses with one way less counts too, so that spare ways go where
 * they leave a margin. */
static const double margin = 1e-3;

static double cost_of(const fp_tenant *tenant, unsigned ways)
{
  return tenant->workload->rate * (tenant->by_steps[ways].value +
                                   (margin * tenant->by_steps[ways > 1 ? ways - 1 : 1].value));
}

static void divide(const fp_tenant *tenants, size_t count, unsigned all, fp_way_plan *plan)
{
  double least[FP_MAX_STEPS + 1] = {0}; /* for the programs so far, in exactly so many ways */
  uint8_t given[FP_MAX_PROGRAMS][FP_MAX_STEPS + 1] = {0};
  for (unsigned ways = 1; ways <= all; ways++)
    least[ways] = INFINITY;
  for (size_t p = 0; p < count; p++)
    for (unsigned ways = all + 1; ways-- > 0;) {
      least[ways] = INFINITY;
      for (unsigned own = 1; own <= ways; own++) {
        double cost = least[ways - own] + cost_of(&tenants[p], own);
        given[p][ways] = cost < least[ways] ? own : given[p][ways];
        least[ways] = fmin(least[ways], cost);
      }
    }
  for (size_t p = count; p-- > 0;) {
    plan->ways[p] = given[p][all];
    all -= plan->ways[p];
    for (unsigned way = all; way < all + plan->ways[p]; way++)
      plan->masks[p] |= UINT64_C(1) << way;
  }
}

static void add_part(fp_approximation *sum, fp_approximation part, double weight)
{
  *sum = (fp_approximation){sum->value + (weight * part.value),
                            hypot(sum->error, weight * part.error)};
}

fp_way_plan fp_plan_ways(const fp_tenant *tenants, size_t count)
{
  fp_way_plan plan = {0};
  const fp_tenant *group[FP_MAX_PROGRAMS] = {0};
  double rate = 0;
  for (size_t p = 0; p < count; p++) {
    group[p] = &tenants[p];
    rate += tenants[p].workload->rate;
  }
  divide(tenants, count, fp_steps_of(&tenants->workload->conflicts.cache), &plan);
  fp_predict_corun(group, count, plan.sharing);
  for (size_t p = 0; p < count; p++) {
    add_part(&plan.divided, tenants[p].by_steps[plan.ways[p]], tenants[p].workload->rate / rate);
    add_part(&plan.undivided, plan.sharing[p].together, tenants[p].workload->rate / rate);
  }
  plan.gains =
      plan.undivided.value - plan.divided.value > hypot(plan.undivided.error, plan.divided.error);
  return plan;
}
