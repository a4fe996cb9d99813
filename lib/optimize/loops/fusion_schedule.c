/* A fusion becomes: what runs before; the tiles of columns; the shared loops, with each sweep's own
 * loops in turn; and what runs after. isl drops those own loops that a turn leaves one iteration.
 */
#include "optimize/loops/fusion.h"
#include "optimize/loops/schedule.h"
#include "optimize/loops/wrap.h"

#include <isl/union_set.h>

static isl_schedule *source_order(const fp_fusion *self, const fp_sweep *sweep)
{
  const fp_statement *first = sweep->statements.items[0];
  return first->depth > self->depth ? fp_source_loop(sweep->nest, sweep->statements, self->depth)
                                    : fp_schedule_leaf(isl_set_copy(first->domain));
}

/* Keep the instances of "body" that are peeled, or those that are not. */
static isl_schedule *part_of(const fp_fusion *self, const fp_sweep *sweep, isl_schedule *body,
                             bool is_peeled)
{
  if (!sweep->peeled)
    return body;
  isl_union_set *kept = isl_union_set_empty(fp_region_parameter_space(self->region));
  for (size_t i = 0; i < sweep->statements.count; i++) {
    const fp_statement *statement = sweep->statements.items[i];
    isl_set *peeled =
        isl_set_preimage_multi_aff(isl_set_copy(sweep->peeled), fp_sweep_places(sweep, statement));
    isl_set *own =
        (is_peeled ? isl_set_intersect : isl_set_subtract)(isl_set_copy(statement->domain), peeled);
    kept = isl_union_set_add_set(kept, isl_set_coalesce(own));
  }
  return isl_schedule_intersect_domain(body, kept);
}

static isl_schedule *merged_loops(const fp_fusion *self, const fp_sweep *sweeps, size_t count)
{
  fp_group all = {0};
  unsigned inner = sweeps->statements.items[0]->depth - 1;
  const char *mark = FP_MARK_VECTORIZE;
  isl_schedule *body = isl_schedule_empty(fp_region_parameter_space(self->region));
  for (const fp_sweep *sweep = sweeps; sweep < sweeps + count; sweep++) {
    mark = fp_vector_mark(sweep->nest, sweep->statements, inner) ? mark : NULL;
    for (size_t i = 0; i < sweep->statements.count; i++) {
      FP_PUSH(self->arena, all, sweep->statements.items[i]);
      body = fp_schedule_then(body,
                              fp_schedule_leaf(isl_set_copy(sweep->statements.items[i]->domain)));
    }
  }
  for (unsigned d = inner + 1; all.count && d-- > self->depth;)
    body = fp_wrap_loop(body, fp_loop_order(all, d), isl_ast_loop_atomic, d == inner ? mark : NULL);
  return body;
}

static isl_schedule *turns(const fp_fusion *self, fp_plan *plan)
{
  isl_schedule *body = isl_schedule_empty(fp_region_parameter_space(self->region));
  for (size_t first = 0, end = 1; first < self->count; first = end++) {
    const fp_sweep *sweep = &self->sweeps[first];
    while (end < self->count && self->sweeps[end].is_merged)
      end++;
    if (sweep->turn != FP_RUNS_WITHIN)
      continue;
    isl_schedule *own = end > first + 1 ? merged_loops(self, sweep, end - first)
                        : sweep->own    ? fp_step_schedule(sweep->own, plan)
                                        : source_order(self, sweep);
    body = fp_schedule_then(body, part_of(self, sweep, own, false));
  }
  return body;
}

static isl_schedule *share_loop(const fp_fusion *self, isl_schedule *body, unsigned level,
                                int64_t size)
{
  isl_union_pw_aff *order = fp_no_order(self->sweeps[0].statements);
  for (const fp_sweep *sweep = self->sweeps; sweep < self->sweeps + self->count; sweep++)
    for (size_t i = 0; sweep->turn == FP_RUNS_WITHIN && i < sweep->statements.count; i++) {
      isl_aff *place = isl_aff_add_constant_si(
          fp_sweep_place(sweep, sweep->statements.items[i], level), (int)sweep->shifts[level]);
      order = fp_add_order(order, fp_tile_start(place, size));
    }
  return fp_wrap_loop(body, order, isl_ast_loop_atomic, NULL);
}

isl_schedule *fp_fusion_schedule(const fp_fusion *fusion, fp_plan *plan)
{
  isl_schedule *all = turns(fusion, plan);
  if (!fp_fusion_is_one_nest(fusion)) {
    if (fusion->shares_columns)
      all = share_loop(fusion, all, 1, 1);
    all = share_loop(fusion, all, 0, fusion->strip);
  }
  if (fusion->tile)
    all = share_loop(fusion, all, 1, fusion->tile);
  for (size_t i = fusion->count; i-- > 0;)
    if (fusion->sweeps[i].turn == FP_RUNS_BEFORE)
      all = fp_schedule_then(source_order(fusion, &fusion->sweeps[i]), all);
  for (const fp_sweep *sweep = fusion->sweeps; sweep < fusion->sweeps + fusion->count; sweep++)
    if (sweep->turn == FP_RUNS_AFTER || sweep->peeled)
      all = fp_schedule_then(all, part_of(fusion, sweep, source_order(fusion, sweep), true));
  fp_fusion_redirect(fusion, plan);
  fp_fusion_rename(fusion, plan);
  return all;
}
