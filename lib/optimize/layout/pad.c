/* Longer rows for arrays whose rows fall into few of a cache's sets. */
#include "model/misses/padding.h"
#include "optimize/layout/trial.h"

static bool has_conflicting_rows(const fp_machine *machine, const fp_surveyed_array *array)
{
  if (array->rank < 2 || array->extents[array->rank - 1] <= 0)
    return false;
  for (unsigned c = 0; c < machine->cache_count; c++)
    if (fp_is_conflicting_stride(&machine->caches[c], array->columns * array->element_bytes))
      return true;
  return false;
}

/* Whole lines keep long rows aligned. */
static int64_t place(fp_layout_planner *p, const fp_surveyed_array *array)
{
  int64_t per_line = p->model.machine->caches[0].line / array->element_bytes;
  int64_t padding = per_line > 1 && array->columns > 4 * per_line ? per_line : 1;
  p->tried[array->index].row_bytes = (array->columns + padding) * array->element_bytes;
  return padding;
}

static void decide(fp_layout_planner *p, fp_surveyed_array *array, const fp_trial *trial,
                   bool is_forced)
{
  bool pays = fp_trial_pays(trial);
  fp_layout_change change = {
      .kind = FP_PADDED, .why_not = array->obstacle.reason ? array->obstacle : array->row_obstacle};
  if (!FP_PUSH(p->arena, change.members, (fp_member){.array = array}))
    return;
  change.padding = place(p, array);
  if (fp_strains_stack(array, array->rank - 1, change.padding * array->element_bytes))
    fp_obstruct(&change.why_not, array->position, "longer rows could overflow the stack");
  if (!change.why_not.reason && (pays || is_forced))
    change.why_not = (fp_obstacle){fp_reserve_static_data(p, &change), array->position};
  if (!change.why_not.reason && (pays || is_forced)) {
    change.is_forced = !pays;
    fp_adopt_layout(p, change.members);
    fp_record_change(p, change, trial);
    return;
  }
  p->tried[array->index] = p->placings[array->index];
  if ((change.why_not.reason || trial->is_small) && !pays && !is_forced)
    return;
  change.verdict = pays ? FP_LAYOUT_ADVISED : FP_LAYOUT_DECLINED;
  fp_obstruct(&change.why_not, (fp_position){0},
              "its loops, as they will run, lose few lines to conflicts");
  fp_record_change(p, change, trial);
}

static fp_trial try_padding(fp_layout_planner *p, fp_member_list members)
{
  for (size_t m = 0; m < members.count; m++)
    place(p, members.items[m].array);
  return fp_try_layout(p, members);
}

static bool is_candidate(const fp_layout_planner *p, const fp_surveyed_array *array)
{
  return !p->is_changed[array->index] && p->users[array->index].count &&
         has_conflicting_rows(p->model.machine, array);
}

/* Return the other candidates in the nests that use "own". */
static fp_member_list neighbours_of(fp_layout_planner *p, const fp_surveyed_array *own)
{
  fp_member_list others = {0};
  const fp_tried_nests *users = &p->users[own->index];
  p->rounds++;
  for (size_t n = 0; n < users->count; n++)
    for (size_t r = 0; r < users->items[n]->loop->references.count; r++) {
      fp_surveyed_array *other = users->items[n]->loop->references.items[r]->array;
      if (other != own && fp_first_visit(p, other) && is_candidate(p, other) &&
          (own->obstacle.reason || !other->obstacle.reason))
        FP_PUSH(p->arena, others, (fp_member){.array = other});
    }
  return others;
}

/* Two arrays in one loop may gain only if both are padded. So each is also judged by what it adds
 * once the others are. */
static fp_trial try_with_others(fp_layout_planner *p, fp_surveyed_array *own)
{
  fp_member_list alone = {&(fp_member){.array = own}, 1, 1};
  fp_trial trial = try_padding(p, alone);
  fp_member_list others = fp_trial_pays(&trial) ? (fp_member_list){0} : neighbours_of(p, own);
  if (!others.count)
    return trial;
  for (size_t m = 0; m < others.count; m++) {
    unsigned other = others.items[m].array->index;
    place(p, others.items[m].array);
    p->placings[other] = p->tried[other];
  }
  fp_forget_traffic(p, alone);
  fp_trial together = try_padding(p, alone);
  for (size_t m = 0; m < others.count; m++) {
    const fp_surveyed_array *other = others.items[m].array;
    p->placings[other->index].row_bytes = other->columns * other->element_bytes;
    p->tried[other->index] = p->placings[other->index];
  }
  fp_forget_traffic(p, alone);
  return fp_trial_pays(&together) ? together : trial;
}

void fp_plan_padding(fp_layout_planner *p, bool is_forced)
{
  for (size_t a = 0; a < p->survey->arrays.count && !fp_is_out_of_work(p); a++) {
    fp_surveyed_array *array = p->survey->arrays.items[a];
    if (!is_candidate(p, array))
      continue;
    fp_trial trial = try_with_others(p, array);
    decide(p, array, &trial, is_forced);
  }
}
