/* Loops often reuse one scalar for unrelated values. To let them take turns, each gets its own, and
 * the last keeps the original, which thus ends with the value that it does in the source. */
#include "optimize/loops/fusion.h"
#include "optimize/loops/pack.h"

void fp_fusion_find_renamings(fp_fusion *fusion, size_t count)
{
  for (size_t s = 0; fusion->back_end->renames_scalars && s < fusion->region->scalars.count; s++) {
    const fp_array *scalar = fusion->region->scalars.items[s];
    size_t users = 0, setters = 0;
    for (size_t i = 0; i < count; i++)
      if (fp_sweep_uses(&fusion->sweeps[i], scalar, false)) {
        users++;
        setters += fp_sweep_sets_first(&fusion->sweeps[i], scalar, fusion->depth);
      }
    if (users > 1 && setters == users)
      FP_PUSH(fusion->arena, fusion->renamed, scalar);
  }
}

bool fp_fusion_renames(const fp_fusion *fusion, const fp_array *scalar)
{
  for (size_t i = 0; i < fusion->renamed.count; i++)
    if (fusion->renamed.items[i] == scalar)
      return true;
  return false;
}

/* { [outer iterators] }: the runs of the fusion in which the sweep sets "scalar". */
static isl_set *setting_runs(const fp_fusion *self, const fp_sweep *sweep, const fp_array *scalar)
{
  const fp_statement *setter = fp_sweep_first_user(sweep, scalar);
  return isl_set_reset_tuple_id(isl_set_project_out(isl_set_copy(setter->domain), isl_dim_set,
                                                    self->depth, setter->depth - self->depth));
}

static void rename_in(const fp_fusion *self, const fp_sweep *sweep, const fp_array *scalar,
                      fp_plan *plan)
{
  fp_buffer *buffer = FP_NEW(&plan->arena, fp_buffer);
  if (!buffer)
    return;
  *buffer = (fp_buffer){.name = fp_buffer_name(self->region, scalar, "own", plan),
                        .like = scalar,
                        .is_expansion = true};
  FP_PUSH(&plan->arena, plan->buffers, buffer);
  for (size_t i = 0; i < sweep->statements.count; i++) {
    const fp_statement *statement = sweep->statements.items[i];
    for (size_t r = 0; r < statement->scalars.count; r++)
      if (statement->scalars.items[r]->array == scalar)
        fp_plan_redirect(plan, (fp_redirection){statement->scalars.items[r], buffer,
                                                fp_only_element(statement, buffer), NULL});
  }
}

void fp_fusion_rename(const fp_fusion *fusion, fp_plan *plan)
{
  for (size_t s = 0; s < fusion->renamed.count; s++) {
    const fp_array *scalar = fusion->renamed.items[s];
    const fp_sweep *keeper = NULL;
    for (size_t i = fusion->count; i-- > 0;) {
      const fp_sweep *sweep = &fusion->sweeps[i];
      if (!fp_sweep_uses(sweep, scalar, false))
        continue;
      if (!keeper) {
        keeper = sweep;
        continue;
      }
      rename_in(fusion, sweep, scalar, plan);
      isl_set *unset = isl_set_subtract(setting_runs(fusion, sweep, scalar),
                                        setting_runs(fusion, keeper, scalar));
      isl_set *condition = isl_set_coalesce(isl_set_complement(isl_set_params(unset)));
      if (!FP_PUSH(&plan->arena, plan->conditions, condition))
        isl_set_free(condition);
    }
  }
}
