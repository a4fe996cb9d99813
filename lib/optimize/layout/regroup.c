/* Regrouping, after Ding and Kennedy. Arrays of one shape have affinity if a loop gives them the
 * same subscripts, affine or not. Each such set is a seed, which then loses or gains one array at a
 * time while the predicted cost falls. The best groups are taken first. */
#include "optimize/layout/trial.h"

#include "support/number.h"

#include <stdlib.h>
#include <string.h>

/* Each member is compared with every other, and a struct of more fills several lines anyway. */
enum { MAX_MEMBERS = 32 };

typedef struct {
  fp_layout_change change;
  fp_trial trial;
  size_t order;
} group;

typedef FP_LIST(group) group_list;
typedef FP_LIST(size_t) index_list;

typedef struct {
  fp_layout_planner *p;
  bool is_forced;
  bool is_advice; /* obstacles are ignored */
  group_list seeds;
  index_list *seeds_of; /* by array */
} search;

static unsigned depth_of(const fp_surveyed_array *array, fp_layout_kind kind)
{
  return kind == FP_BY_ELEMENT ? array->rank : fp_row_rank(array);
}

static bool holds(const group *g, const fp_surveyed_array *array)
{
  for (size_t m = 0; m < g->change.members.count; m++)
    if (g->change.members.items[m].array == array)
      return true;
  return false;
}

static const char *regroup_obstacle(const search *s, const fp_surveyed_array *a,
                                    const fp_surveyed_array *b, unsigned depth)
{
  s->p->model.work++;
  const char *reason = s->p->survey->regroup_obstacle(a, b, depth);
  int64_t gap = llabs(a->element_align - b->element_align);
  if (!reason && fp_strains_stack(a->element_align > b->element_align ? a : b, depth, gap))
    return "the gaps in their struct could overflow the stack";
  return reason;
}

/* Return what keeps "array" from the first "count" members. */
static fp_obstacle why_not_joined(const search *s, const group *g, size_t count,
                                  const fp_surveyed_array *array)
{
  fp_obstacle obstacle = array->obstacle;
  if (!obstacle.reason && g->change.kind == FP_BY_ROW)
    obstacle = array->row_obstacle;
  for (size_t m = 0; m < count && !obstacle.reason; m++) {
    const fp_surveyed_array *other = g->change.members.items[m].array;
    obstacle = (fp_obstacle){regroup_obstacle(s, other, array, g->change.depth),
                             (other->index > array->index ? other : array)->position};
  }
  return obstacle;
}

static bool can_join(const search *s, const group *g, const fp_surveyed_array *array)
{
  if (s->p->is_changed[array->index] || depth_of(array, g->change.kind) != g->change.depth ||
      g->change.members.count == MAX_MEMBERS || holds(g, array))
    return false;
  for (size_t m = 0; m < g->change.members.count; m++)
    for (unsigned d = 0; d < g->change.depth; d++)
      if (g->change.members.items[m].array->extents[d] != array->extents[d])
        return false;
  /* A struct's members have fixed sizes. */
  if (g->change.depth < array->rank && array->extents[array->rank - 1] <= 0)
    return false;
  return s->is_advice || !why_not_joined(s, g, g->change.members.count, array).reason;
}

/* The strictest alignment first, so that the struct has no holes. */
static int compare_members(const void *left, const void *right)
{
  const fp_surveyed_array *a = ((const fp_member *)left)->array;
  const fp_surveyed_array *b = ((const fp_member *)right)->array;
  if (a->element_align != b->element_align)
    return a->element_align > b->element_align ? -1 : 1;
  return (a->index > b->index) - (a->index < b->index);
}

/* Lay out the struct as C does, into p->tried. */
static void place(fp_layout_planner *p, fp_layout_change *change)
{
  fp_member *members = change->members.items;
  qsort(members, change->members.count, sizeof *members, compare_members);
  bool is_by_row = change->kind == FP_BY_ROW;
  bool can_be_aligned = true;
  int64_t bytes = 0;
  for (size_t m = 0; m < change->members.count; m++) {
    const fp_surveyed_array *array = members[m].array;
    members[m].offset = fp_round_up(bytes, array->element_align);
    bytes = members[m].offset + (array->element_bytes * (is_by_row ? array->columns : 1));
    can_be_aligned &= array->can_be_aligned;
  }
  bytes = change->struct_bytes = fp_round_up(bytes, members[0].array->element_align);
  int64_t align = fp_gcd(bytes, p->model.machine->caches[0].line);
  change->align = can_be_aligned && align > FP_USUAL_ALIGN ? align : FP_USUAL_ALIGN;
  for (size_t m = 0; m < change->members.count; m++) {
    const fp_surveyed_array *array = members[m].array;
    p->tried[array->index] = (fp_placing){.block = members[0].array->index,
                                          .row_bytes = is_by_row ? bytes : bytes * array->columns,
                                          .column_bytes = is_by_row ? array->element_bytes : bytes,
                                          .offset = members[m].offset,
                                          .align = change->align,
                                          .is_grouped = true};
  }
}

static void evaluate(fp_layout_planner *p, group *g)
{
  place(p, &g->change);
  g->trial = fp_try_layout(p, g->change.members);
}

/* Seeds. */

static bool are_alike(const fp_subscript *a, const fp_subscript *b)
{
  return a->key == b->key && a->scatters == b->scatters &&
         memcmp(a->steps, b->steps, sizeof a->steps) == 0;
}

static bool go_together(const fp_surveyed_reference *a, const fp_surveyed_reference *b,
                        fp_layout_kind kind)
{
  return are_alike(&a->row, &b->row) &&
         (kind == FP_BY_ROW || (a->loop == b->loop && are_alike(&a->column, &b->column)));
}

static size_t shared_members(const group *a, const group *b)
{
  size_t count = 0;
  for (size_t m = 0; m < a->change.members.count; m++)
    count += holds(b, a->change.members.items[m].array);
  return count;
}

static bool is_new(const search *s, const group *g)
{
  size_t count = g->change.members.count;
  const index_list *rivals = &s->seeds_of[g->change.members.items[count - 1].array->index];
  s->p->model.work += rivals->count / 8;
  for (size_t i = 0; i < rivals->count; i++) {
    const group *known = &s->seeds.items[rivals->items[i]];
    if (known->change.kind == g->change.kind && known->change.members.count == count &&
        shared_members(known, g) == count)
      return false;
  }
  return true;
}

/* Rows of single elements are the other kind. */
static bool is_group(const group *g)
{
  for (size_t m = 0; g->change.members.count > 1 && m < g->change.members.count; m++)
    if (g->change.kind == FP_BY_ELEMENT || g->change.members.items[m].array->rank > 1)
      return true;
  return false;
}

static void add_seeds(search *s, const fp_surveyed_loop *loop, fp_layout_kind kind)
{
  size_t count = loop->references.count;
  bool *is_seeded = FP_NEW_ARRAY(s->p->arena, bool, count + 1);
  for (size_t r = 0; r < count && !fp_is_out_of_work(s->p); r++) {
    const fp_surveyed_reference *first = loop->references.items[r];
    if (is_seeded[r] ||
        !(fp_subscript_moves(&first->row, loop->depth) ||
          (kind == FP_BY_ELEMENT && fp_subscript_moves(&first->column, loop->depth))))
      continue;
    group g = {.change = {.kind = kind, .depth = depth_of(first->array, kind)}};
    if (!can_join(s, &g, first->array))
      continue;
    size_t o = r;
    for (; o < count && g.change.members.count < MAX_MEMBERS; o++) {
      const fp_surveyed_reference *other = loop->references.items[o];
      if (!go_together(first, other, kind))
        continue;
      if (can_join(s, &g, other->array))
        FP_PUSH(s->p->arena, g.change.members, (fp_member){.array = other->array});
      is_seeded[o] |= holds(&g, other->array);
    }
    s->p->model.work += (o - r) / 8;
    g.order = s->seeds.count;
    if (is_group(&g) && is_new(s, &g) && FP_PUSH(s->p->arena, s->seeds, g))
      for (size_t m = 0; m < g.change.members.count; m++)
        FP_PUSH(s->p->arena, s->seeds_of[g.change.members.items[m].array->index], g.order);
  }
}

/* Improving. */

/* Return "g" without the arrays that are taken, and with "toggled" added or removed. */
static group varied(const search *s, const group *g, fp_surveyed_array *toggled)
{
  group other = {.change = {.kind = g->change.kind, .depth = g->change.depth}, .order = g->order};
  for (size_t m = 0; m < g->change.members.count; m++) {
    fp_member member = g->change.members.items[m];
    if (member.array != toggled && !s->p->is_changed[member.array->index])
      FP_PUSH(s->p->arena, other.change.members, member);
  }
  if (toggled && !holds(g, toggled))
    FP_PUSH(s->p->arena, other.change.members, (fp_member){.array = toggled});
  return other;
}

/* Return the members of the seeds that share one with "g", and so its own too. */
static fp_member_list neighbours_of(const search *s, const group *g)
{
  fp_member_list found = {0};
  s->p->rounds++;
  for (size_t m = 0; m < g->change.members.count; m++) {
    const index_list *seeds = &s->seeds_of[g->change.members.items[m].array->index];
    s->p->model.work += seeds->count;
    for (size_t i = 0; i < seeds->count; i++) {
      const fp_layout_change *seed = &s->seeds.items[seeds->items[i]].change;
      for (size_t o = 0; seed->kind == g->change.kind && o < seed->members.count; o++)
        if (fp_first_visit(s->p, seed->members.items[o].array))
          FP_PUSH(s->p->arena, found, seed->members.items[o]);
    }
  }
  return found;
}

/* A seed that saves no fetch anywhere has no part or neighbour that another seed does not reach. */
static void improve(const search *s, group *g)
{
  bool is_better = g->trial.saved > g->trial.before.fetch_cycles / 100;
  while (is_better && !fp_is_out_of_work(s->p)) {
    is_better = false;
    fp_member_list neighbours = neighbours_of(s, g);
    for (size_t a = 0; a < neighbours.count && !fp_is_out_of_work(s->p); a++) {
      fp_surveyed_array *array = neighbours.items[a].array;
      if (!holds(g, array) && !can_join(s, g, array))
        continue;
      group other = varied(s, g, array);
      if (!is_group(&other))
        continue;
      evaluate(s->p, &other);
      if (fp_trial_gain(&other.trial) > fp_trial_gain(&g->trial) + g->trial.before.cycles / 1000) {
        *g = other;
        is_better = true;
      }
    }
  }
}

/* Deciding. */

static fp_obstacle why_declined(const fp_trial *trial)
{
  double writes = trial->after.write_cycles - trial->before.write_cycles;
  double core = trial->after.core_cycles - trial->before.core_cycles;
  bool would_pay = trial->saved > trial->before.cycles / 10;
  bool fetches_more = trial->after.fetch_cycles > 1.1 * trial->before.fetch_cycles;
  if (trial->loser && (fetches_more || trial->lost > core) && trial->lost > writes &&
      (would_pay || trial->lost > trial->before.fetch_cycles / 10))
    return (fp_obstacle){"a loop that uses only some of them would fetch the others too",
                         trial->loser->position};
  if (writes > core && (would_pay || writes > trial->before.write_cycles / 10))
    return (fp_obstacle){"what is only read would be written back with what is written", {0}};
  if (trial->slowed && core > 0)
    return (fp_obstacle){"a loop would lose more in vectorisation than all save in traffic",
                         trial->slowed->position};
  return (fp_obstacle){"it would save too little traffic", {0}};
}

static void add_gathering(fp_layout_planner *p, group *g, const fp_surveyed_loop *loop)
{
  bool gathers = false;
  for (size_t r = 0; r < loop->references.count && !gathers; r++)
    gathers = holds(g, loop->references.items[r]->array) &&
              fp_is_gathered(loop->references.items[r], loop);
  if (gathers)
    FP_PUSH(p->arena, g->change.gathering, loop);
  for (size_t c = 0; c < loop->children.count; c++)
    add_gathering(p, g, loop->children.items[c]);
}

static void find_gathering(fp_layout_planner *p, group *g)
{
  p->trials++;
  for (size_t m = 0; m < g->change.members.count; m++) {
    const fp_tried_nests *users = &p->users[g->change.members.items[m].array->index];
    for (size_t n = 0; n < users->count; n++) {
      if (users->items[n]->trial != p->trials)
        add_gathering(p, g, users->items[n]->loop);
      users->items[n]->trial = p->trials;
    }
  }
}

static bool is_wanted(const search *s, const group *g)
{
  return s->is_forced || fp_trial_pays(&g->trial);
}

static int compare_gains(const void *left, const void *right)
{
  const group *a = left;
  const group *b = right;
  double more = fp_trial_gain(&a->trial) - fp_trial_gain(&b->trial);
  if (more != 0)
    return more > 0 ? -1 : 1;
  return (a->order > b->order) - (a->order < b->order);
}

/* Return the seeds, improved, best first. */
static group_list find_groups(search *s)
{
  const fp_survey *survey = s->p->survey;
  s->seeds_of = FP_NEW_ARRAY(s->p->arena, index_list, survey->arrays.count);
  for (size_t l = 0; l < survey->loops.count; l++) {
    add_seeds(s, survey->loops.items[l], FP_BY_ELEMENT);
    add_seeds(s, survey->loops.items[l], FP_BY_ROW);
  }
  group_list groups = {0};
  for (size_t i = 0; i < s->seeds.count && !fp_is_out_of_work(s->p); i++) {
    group g = s->seeds.items[i];
    evaluate(s->p, &g);
    FP_PUSH(s->p->arena, groups, g);
  }
  if (groups.count)
    qsort(groups.items, groups.count, sizeof(group), compare_gains);
  for (size_t i = 0; i < groups.count; i++) {
    group better = groups.items[i];
    improve(s, &better);
    if (fp_trial_pays(&better.trial))
      groups.items[i] = better;
  }
  if (groups.count)
    qsort(groups.items, groups.count, sizeof(group), compare_gains);
  return groups;
}

static bool is_reported(const fp_layout_planner *p, const group *g)
{
  for (size_t m = 0; m < g->change.members.count; m++)
    if (p->is_reported[g->change.members.items[m].array->index])
      return true;
  return false;
}

/* Report those of the groups that have an obstacle, and that gain if the verdict is advice. */
static void report_blocked(const search *s, group_list groups, fp_layout_verdict verdict)
{
  for (size_t i = 0; i < groups.count; i++) {
    group *g = &groups.items[i];
    fp_layout_change *change = &g->change;
    if ((verdict == FP_LAYOUT_ADVISED && !fp_trial_pays(&g->trial)) || is_reported(s->p, g))
      continue;
    for (size_t m = 0; m < change->members.count && !change->why_not.reason; m++)
      change->why_not = why_not_joined(s, g, m, change->members.items[m].array);
    change->verdict = verdict;
    if (change->why_not.reason)
      fp_record_change(s->p, *change, &g->trial);
  }
}

/* Nobody wonders about arrays that stay in the first cache. */
static void report_declined(fp_layout_planner *p, group_list groups, fp_layout_kind kind)
{
  for (size_t i = 0; i < groups.count; i++) {
    group *g = &groups.items[i];
    if (g->change.kind != kind || g->trial.is_small || is_reported(p, g))
      continue;
    g->change.verdict = FP_LAYOUT_DECLINED;
    g->change.why_not = why_declined(&g->trial);
    fp_record_change(p, g->change, &g->trial);
  }
}

void fp_plan_regrouping(fp_layout_planner *p, bool is_forced)
{
  search unhindered = {.p = p, .is_advice = true};
  group_list ideal = find_groups(&unhindered);
  report_blocked(&unhindered, ideal, FP_LAYOUT_ADVISED);
  p->model.work = 0;
  search s = {.p = p, .is_forced = is_forced};
  group_list groups = find_groups(&s);
  for (size_t i = 0; i < groups.count; i++) {
    group g = varied(&s, &groups.items[i], NULL);
    if (!is_group(&g) || !is_wanted(&s, &groups.items[i]))
      continue;
    evaluate(p, &g);
    if (!is_wanted(&s, &g))
      continue;
    g.change.why_not.reason = fp_reserve_static_data(p, &g.change);
    if (g.change.why_not.reason) {
      g.change.verdict = fp_trial_pays(&g.trial) ? FP_LAYOUT_ADVISED : FP_LAYOUT_DECLINED;
      fp_record_change(p, g.change, &g.trial);
      continue;
    }
    g.change.is_forced = !fp_trial_pays(&g.trial);
    place(p, &g.change);
    fp_adopt_layout(p, g.change.members);
    find_gathering(p, &g);
    fp_record_change(p, g.change, &g.trial);
  }
  report_declined(p, groups, FP_BY_ELEMENT);
  report_declined(p, groups, FP_BY_ROW);
  /* Force asks for every group, so it hears of each that is not safe. */
  if (is_forced)
    report_blocked(&unhindered, ideal, FP_LAYOUT_DECLINED);
}
