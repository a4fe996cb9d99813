#include "optimize/layout/layout.h"

#include "optimize/layout/trial.h"

static bool comes_after(fp_position a, fp_position b)
{
  return a.line != b.line ? a.line > b.line : a.column > b.column;
}

/* Stable, unlike qsort. */
static void sort_by_position(fp_layout_changes changes)
{
  for (size_t i = 1; i < changes.count; i++) {
    fp_layout_change *moved = changes.items[i];
    size_t place = i;
    for (; place > 0 && comes_after(changes.items[place - 1]->position, moved->position); place--)
      changes.items[place] = changes.items[place - 1];
    changes.items[place] = moved;
  }
}

fp_layout_changes fp_plan_layouts(fp_survey *survey, const fp_machine *machine,
                                  const fp_options *options)
{
  fp_layout_planner p = {0};
  if (!machine->cache_count || !survey->arrays.count || survey->arena->failed)
    return p.changes;
  fp_survey_finish(survey, machine->caches[machine->cache_count - 1].bytes);
  if (!fp_planner_open(&p, survey, machine))
    return p.changes;
  if (options->regroup != FP_CHOICE_OFF) {
    /* Reordering a nest cures a strided walk better, and regrouping would hinder it. */
    fp_expect_planning(&p, survey->plans_loops_later);
    fp_plan_regrouping(&p, options->regroup == FP_CHOICE_FORCE);
    p.model.work = 0;
    fp_plan_splitting(&p);
  }
  if (options->pad != FP_CHOICE_OFF) {
    p.model.work = 0;
    fp_expect_planning(&p, false);
    fp_plan_padding(&p, options->pad == FP_CHOICE_FORCE);
  }
  sort_by_position(p.changes);
  return p.changes;
}
