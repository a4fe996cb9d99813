#include "optimize/loops/plan.h"

#include <stdlib.h>

void fp_plan_roll_back(fp_plan *plan, const fp_plan *before)
{
  while (plan->copies.count > before->copies.count) {
    fp_copy *copy = &plan->copies.items[--plan->copies.count];
    isl_set_free(copy->domain);
    isl_map_free(copy->from);
    isl_map_free(copy->to);
  }
  while (plan->redirections.count > before->redirections.count) {
    fp_redirection *redirection = &plan->redirections.items[--plan->redirections.count];
    isl_map_free(redirection->access);
    isl_map_free(redirection->epoch);
  }
  while (plan->final_values.count > before->final_values.count)
    isl_set_free(plan->final_values.items[--plan->final_values.count].element);
  while (plan->conditions.count > before->conditions.count)
    isl_set_free(plan->conditions.items[--plan->conditions.count]);
  plan->buffers.count = before->buffers.count;
  plan->reorders_reductions = before->reorders_reductions;
}

const fp_redirection *fp_redirection_of(const fp_plan *plan, const fp_reference *reference)
{
  for (size_t i = 0; i < plan->redirections.count; i++)
    if (plan->redirections.items[i].reference == reference)
      return &plan->redirections.items[i];
  return NULL;
}

isl_map *fp_planned_access(const fp_plan *plan, const fp_reference *reference)
{
  const fp_redirection *own = fp_redirection_of(plan, reference);
  return own ? own->access : reference->access;
}

void fp_plan_redirect(fp_plan *plan, fp_redirection redirection)
{
  if (FP_PUSH(&plan->arena, plan->redirections, redirection))
    return;
  isl_map_free(redirection.access);
  isl_map_free(redirection.epoch);
}

void fp_plan_free(fp_plan *plan)
{
  if (!plan)
    return;
  isl_schedule_free(plan->schedule);
  isl_set_free(plan->guard);
  fp_plan_roll_back(plan, &(fp_plan){0});
  fp_arena_clear(&plan->arena);
  free(plan);
}
