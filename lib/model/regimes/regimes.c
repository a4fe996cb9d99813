/* Classes whose distances stay close at all sizes form a group. Shrinking the cache past the groups
 * one by one gives the regimes. A group that adds little joins the next one that does. */
#include "model/regimes/regimes.h"

#include "model/regimes/trim.h"

#include <math.h>
#include <stdlib.h>

/* A rise is sharp if it takes less growth than this in the sizes. */
static const double sharp_growth = 1.13;
/* A smaller rise in the misses is not worth a regime. */
static const double least_rise = 1.07;

typedef struct {
  const fp_reuse_class *class;
  double longest, central, shortest, count; /* at the typical sizes */
  double growth[FP_MAX_FORMULA_SIZES];      /* the distance's degree in each size there */
  double degree;                            /* in all together */
  size_t order, leader;                     /* of its group */
} member;

typedef struct {
  size_t leader;
  fp_regime regime;
  double bytes;        /* its distance at the usual sizes */
  fp_size_range range; /* in which it misses the first cache */
  fp_terms total;      /* the misses, with all terms */
  size_t order;
} group;

typedef struct {
  fp_reuse_distances *distances;
  fp_arena arena;
  member *members;
  size_t count;
  FP_LIST(group) groups;
} builder;

static double typical(const builder *b, fp_terms terms)
{
  return fp_terms_at(terms, &b->distances->scales.typical);
}

static member member_of(const builder *b, const fp_reuse_class *class, size_t order)
{
  const fp_scales *scales = &b->distances->scales;
  fp_terms lines = class->distance.longest.window.lines;
  member own = {class,
                typical(b, lines),
                typical(b, class->distance.central.window.lines),
                class->distance.short_lines,
                typical(b, class->count),
                .order = order};
  for (unsigned p = 0; p < scales->count; p++) {
    fp_values larger = scales->typical;
    larger.at[p] *= scales->of[p] == FP_SCALE_SMALL ? 1 : 2;
    own.growth[p] = log2(fmax(1, fp_terms_at(lines, &larger)) / fmax(1, own.longest));
    own.degree += own.growth[p];
  }
  return own;
}

static int compare_members(const void *first, const void *second)
{
  const member *a = first;
  const member *b = second;
  if (a->count != b->count)
    return a->count > b->count ? -1 : 1;
  return a->order < b->order ? -1 : 1;
}

/* The ratio of distances within which a rise is sharp. */
static double sharp_ratio(const member *m)
{
  return pow(sharp_growth, fmax(1, round(m->degree)));
}

static bool is_gradual(const member *m)
{
  return m->longest > sharp_ratio(m) * m->shortest;
}

static bool belongs_with(const builder *b, const member *m, const member *leader)
{
  for (unsigned p = 0; p < b->distances->scales.count; p++)
    if (fabs(m->growth[p] - leader->growth[p]) > 0.2)
      return false;
  if (is_gradual(leader))
    return m->longest >= leader->shortest && m->shortest <= leader->longest &&
           (is_gradual(m) || m->count < leader->count / 8 || m->longest > 0.9 * leader->longest);
  return !is_gradual(m) && fabs(log(m->central / leader->central)) <= log(sharp_ratio(m)) / 2;
}

static void name_arrays(builder *b, size_t leader, fp_regime *regime)
{
  const fp_region *region = b->distances->region;
  double *rises = FP_NEW_ARRAY(&b->arena, double, region->arrays.count);
  for (size_t i = 0; rises && i < b->count; i++)
    if (b->members[i].leader == leader)
      rises[b->members[i].class->to->array->index] += b->members[i].count;
  for (double worth_naming = 0; rises;) {
    size_t most = 0;
    for (size_t a = 1; a < region->arrays.count; a++)
      most = rises[a] > rises[most] ? a : most;
    if (!(rises[most] > worth_naming))
      break;
    FP_PUSH(&b->distances->arena, regime->arrays, region->arrays.items[most]);
    worth_naming = fmax(worth_naming, rises[most] / 4);
    rises[most] = 0;
  }
}

/* Members come by falling count, so the leader is the costliest. */
static group group_of(builder *b, size_t leader)
{
  const member *first = &b->members[leader];
  const member *longest = first;
  double shortest = first->shortest;
  group g = {leader,
             {.loop = first->class->loop, .from = first->class->from, .to = first->class->to},
             .order = b->groups.count};
  for (const member *m = first; m < b->members + b->count; m++) {
    if (m->leader != leader)
      continue;
    g.regime.rise = fp_terms_add(&b->arena, g.regime.rise, 1, m->class->count);
    longest = m->longest > longest->longest && m->count > first->count / 16 ? m : longest;
    shortest = m->count > first->count / 4 ? fmin(shortest, m->shortest) : shortest;
  }
  fp_terms lines = is_gradual(first) ? longest->class->distance.longest.window.lines
                                     : first->class->distance.central.window.lines;
  g.regime.short_share = is_gradual(first) ? shortest / longest->longest : 1;
  g.regime.distance = fp_terms_add(&b->arena, (fp_terms){0}, (double)b->distances->line, lines);
  g.bytes = fp_terms_at(g.regime.distance, &b->distances->scales.usual);
  g.range = fp_sizes_beyond(b->distances, g.regime.distance, 1);
  return g;
}

static int compare_groups(const void *first, const void *second)
{
  const group *a = first;
  const group *b = second;
  if (a->bytes != b->bytes)
    return a->bytes > b->bytes ? -1 : 1;
  return a->order < b->order ? -1 : 1;
}

/* The first group is that of the first touches. */
static void form_groups(builder *b, fp_terms first_touches)
{
  group first = {.bytes = INFINITY,
                 .range = fp_sizes_beyond(b->distances, (fp_terms){0}, 1),
                 .regime.short_share = 1};
  first.regime.rise = first_touches;
  FP_PUSH(&b->arena, b->groups, first);
  qsort(b->members, b->count, sizeof *b->members, compare_members);
  for (size_t i = 0; i < b->count; i++) {
    size_t leader = 0;
    while (leader < i && !(b->members[leader].leader == leader &&
                           belongs_with(b, &b->members[i], &b->members[leader])))
      leader++;
    b->members[i].leader = leader;
  }
  for (size_t i = 0; i < b->count; i++)
    if (b->members[i].leader == i) {
      group next = group_of(b, i);
      FP_PUSH(&b->arena, b->groups, next);
    }
  if (b->arena.failed)
    return;
  qsort(b->groups.items, b->groups.count, sizeof *b->groups.items, compare_groups);
  fp_terms total = {0};
  for (group *g = b->groups.items; g < b->groups.items + b->groups.count; g++)
    total = g->total = fp_terms_add(&b->arena, total, 1, g->regime.rise);
}

/* By how much the misses rise from "before" to "g", where that is most. */
static double rise(const group *before, const group *g)
{
  double most = 0;
  for (size_t p = 0; p < g->range.count; p++)
    most = fmax(most, fp_terms_at(g->total, &g->range.points[p]) /
                          fmax(1, fp_terms_at(before->total, &g->range.points[p])));
  return most;
}

static void drop_minor_groups(builder *b)
{
  group *groups = b->groups.items;
  while (b->groups.count > 1) {
    size_t least = 1;
    for (size_t i = 2; i < b->groups.count; i++)
      least =
          rise(&groups[i - 1], &groups[i]) < rise(&groups[least - 1], &groups[least]) ? i : least;
    if (b->groups.count <= FP_MAX_REGIMES && rise(&groups[least - 1], &groups[least]) >= least_rise)
      break;
    for (b->groups.count--; least < b->groups.count; least++)
      groups[least] = groups[least + 1];
  }
}

void fp_form_regimes(fp_reuse_distances *d, fp_terms first_touches, const fp_class_list *classes)
{
  builder b = {.distances = d, .count = classes->count};
  b.members = FP_NEW_ARRAY(&b.arena, member, b.count);
  for (size_t i = 0; b.members && i < b.count; i++)
    b.members[i] = member_of(&b, &classes->items[i], i);
  if (b.members)
    form_groups(&b, first_touches);
  if (!b.arena.failed)
    drop_minor_groups(&b);
  for (size_t i = 0; !b.arena.failed && i < b.groups.count; i++) {
    const group *g = &b.groups.items[i];
    fp_regime regime = g->regime;
    regime.misses = i ? fp_trimmed_lines(d, g->total, &g->range) : d->lines;
    regime.distance = fp_trimmed_distance(d, regime.distance, &g->range);
    regime.rise = fp_terms_add(&d->arena, (fp_terms){0}, 1, regime.rise);
    if (i > 0)
      name_arrays(&b, g->leader, &regime);
    FP_PUSH(&d->arena, d->regimes, regime);
  }
  d->arena.failed |= b.arena.failed;
  fp_arena_clear(&b.arena);
}
