/* If one iteration of a loop fits the cache, each run of the loop fetches its lines once. If not,
 * nothing survives from one iteration to the next, and the same question goes to the loops in its
 * body. The region is a loop of one iteration. So each working set is a threshold, and shrinking
 * the cache past them one by one gives the regimes. */
#include "cache/regimes.h"

#include "cache/symbolic_lines.h"
#include "support/budget.h"

#include <math.h>
#include <stdlib.h>

enum { OPERATIONS = 3000000, LINES_THAT_ALWAYS_FIT = 24 };

/* A smaller rise in the misses is not worth a regime. */
static const double least_rise = 1.1;

typedef struct level level;
struct level {
  const fp_loop *loop; /* NULL for the region */
  const level *parent;
  size_t order;
  fp_terms working_set;
  double bytes; /* at the typical sizes; never above the parent's, and 0 if it always fits */
  bool is_gradual;
  fp_terms *fitting, *spilling; /* each array's lines if it fits, and if only its inner loops do */
};

/* A regime in the making. */
typedef struct {
  const level *cause;
  double cause_rise;
  const fp_terms *lines,
      *lines_before; /* of each array: beyond the threshold, and just short of it */
  fp_terms misses;
  double typical_misses;
} stage;

typedef struct {
  fp_line_counter counter;
  FP_LIST(level *) levels;
  FP_LIST(stage) stages;
} finder;

static fp_terms leading(const finder *f, fp_terms terms)
{
  return fp_terms_leading(f->counter.arena, terms, f->counter.scales->of);
}

static double typical(const finder *f, fp_terms terms)
{
  return fp_terms_at(terms, &f->counter.scales->typical);
}

static fp_terms total(const finder *f, const fp_terms *lines)
{
  fp_terms sum = {0};
  for (size_t a = 0; a < f->counter.region->arrays.count; a++)
    sum = fp_terms_add(f->counter.arena, sum, 1, lines[a]);
  return sum;
}

static bool has_loop(const fp_body *body)
{
  for (size_t i = 0; i < body->count; i++)
    if (body->items[i].loop)
      return true;
  return false;
}

static void measure_iteration(const finder *f, level *l)
{
  fp_terms lines =
      l->loop ? fp_lines_of_iteration(&f->counter, l->loop, &l->is_gradual) : total(f, l->fitting);
  l->working_set = fp_terms_add(f->counter.arena, (fp_terms){0}, (double)f->counter.line, lines);
  if (typical(f, lines) > LINES_THAT_ALWAYS_FIT)
    l->bytes = fmin(typical(f, l->working_set), l->parent ? l->parent->bytes : INFINITY);
}

/* Statements beside an inner loop touch few lines compared with it, and are left out. */
static const level *add_level(finder *f, const fp_loop *loop, const level *parent)
{
  fp_arena *arena = f->counter.arena;
  const fp_region *region = f->counter.region;
  const fp_body *body = loop ? &loop->body : &region->body;
  size_t arrays = region->arrays.count;
  level *l = FP_NEW(arena, level);
  fp_terms *lines = FP_NEW_ARRAY(arena, fp_terms, 2 * arrays);
  if (!l || !lines || arena->failed)
    return NULL;
  *l = (level){loop, parent, f->levels.count, .fitting = lines, .spilling = lines + arrays};
  FP_PUSH(arena, f->levels, l);
  bool is_whole_region = parent && !parent->loop && region->body.count == 1;
  for (size_t a = 0; a < arrays; a++)
    l->fitting[a] = is_whole_region ? parent->fitting[a]
                                    : fp_lines_of_runs(&f->counter, loop, region->arrays.items[a]);
  if (has_loop(body))
    measure_iteration(f, l);
  for (size_t i = 0; l->bytes > 0 && i < body->count; i++) {
    const level *inner = body->items[i].loop ? add_level(f, body->items[i].loop, l) : NULL;
    for (size_t a = 0; inner && a < arrays; a++)
      l->spilling[a] = fp_terms_add(arena, l->spilling[a], 1, inner->fitting[a]);
  }
  return l;
}

static int compare_levels(const void *first, const void *second)
{
  const level *a = *(level *const *)first;
  const level *b = *(level *const *)second;
  if (a->bytes != b->bytes)
    return a->bytes > b->bytes ? -1 : 1;
  return a->order < b->order ? -1 : 1;
}

static stage new_stage(const finder *f, const level *cause, const fp_terms *lines)
{
  fp_terms misses = leading(f, total(f, lines));
  return (stage){cause, 0, lines, lines, misses, typical(f, misses)};
}

static stage after_spill(const finder *f, const stage *before, const level *l)
{
  fp_arena *arena = f->counter.arena;
  fp_terms *lines = FP_NEW_ARRAY(arena, fp_terms, f->counter.region->arrays.count);
  if (!lines)
    return *before;
  for (size_t a = 0; a < f->counter.region->arrays.count; a++)
    lines[a] = fp_terms_add(arena, fp_terms_add(arena, before->lines[a], -1, l->fitting[a]), 1,
                            l->spilling[a]);
  stage after = new_stage(f, l, lines);
  after.lines_before = before->lines;
  after.cause_rise = after.typical_misses - before->typical_misses;
  return after;
}

static void add_stages(finder *f)
{
  stage now = new_stage(f, NULL, f->levels.items[0]->fitting);
  if (!FP_PUSH(f->counter.arena, f->stages, now))
    return;
  qsort((void *)f->levels.items, f->levels.count, sizeof *f->levels.items, compare_levels);
  for (size_t i = 0; i < f->levels.count && f->levels.items[i]->bytes > 0; i++) {
    const level *l = f->levels.items[i];
    stage *last = &f->stages.items[f->stages.count - 1];
    now = after_spill(f, &now, l);
    if (last->cause &&
        fp_terms_alike(leading(f, last->cause->working_set), leading(f, l->working_set), 0.02)) {
      stage merged = now;
      merged.lines_before = last->lines_before;
      if (last->cause_rise >= now.cause_rise) {
        merged.cause = last->cause;
        merged.cause_rise = last->cause_rise;
      }
      *last = merged;
    } else if (now.cause_rise > 0 && now.typical_misses > least_rise * last->typical_misses) {
      FP_PUSH(f->counter.arena, f->stages, now);
    }
  }
}

/* What leaving a stage out would cost: the rise that it brings, times the range of capacities over
 * which it holds, both as logarithms. */
static double importance(const finder *f, size_t index)
{
  const stage *s = &f->stages.items[index];
  double next = index + 1 < f->stages.count ? s[1].cause->bytes : s->cause->bytes / 16;
  return log(s->typical_misses / s[-1].typical_misses) * log(s->cause->bytes / next);
}

static void drop_minor_stages(finder *f)
{
  while (f->stages.count > FP_MAX_REGIMES) {
    size_t least = 1;
    for (size_t i = 2; i < f->stages.count; i++)
      least = importance(f, i) < importance(f, least) ? i : least;
    for (f->stages.count--; least < f->stages.count; least++)
      f->stages.items[least] = f->stages.items[least + 1];
  }
}

static void name_arrays(const finder *f, const stage *s, fp_regime *regime)
{
  const fp_region *region = f->counter.region;
  double *rises = FP_NEW_ARRAY(f->counter.arena, double, region->arrays.count);
  for (size_t a = 0; rises && a < region->arrays.count; a++)
    rises[a] = typical(f, leading(f, s->lines[a])) - typical(f, leading(f, s->lines_before[a]));
  for (double worth_naming = 0; rises;) {
    size_t most = 0;
    for (size_t a = 1; a < region->arrays.count; a++)
      most = rises[a] > rises[most] ? a : most;
    if (!(rises[most] > worth_naming))
      break;
    FP_PUSH(f->counter.arena, regime->arrays, region->arrays.items[most]);
    worth_naming = fmax(worth_naming, rises[most] / 4);
    rises[most] = 0;
  }
}

/* n^3/256 does not dwarf n^2/4 until n is large. If the arrays' own leading terms add that much at
 * the known sizes, they stay. */
static fp_terms shown_misses(const finder *f, const stage *s)
{
  const fp_values *known = &f->counter.scales->known;
  fp_terms by_array = {0};
  for (size_t a = 0; a < f->counter.region->arrays.count; a++)
    by_array = fp_terms_add(f->counter.arena, by_array, 1, leading(f, s->lines[a]));
  return fp_terms_at(by_array, known) > least_rise * fp_terms_at(s->misses, known) ? by_array
                                                                                   : s->misses;
}

static void list_regimes(const finder *f, fp_regimes *regimes)
{
  for (size_t i = 0; i < f->stages.count; i++) {
    const stage *s = &f->stages.items[i];
    fp_regime regime = {.misses = shown_misses(f, s)};
    if (s->cause) {
      regime.working_set = s->cause->working_set;
      regime.loop = s->cause->loop;
      regime.is_gradual = s->cause->is_gradual;
      name_arrays(f, s, &regime);
    }
    FP_PUSH(&regimes->arena, regimes->list, regime);
  }
}

/* The regimes take a reuse to come in the next iteration. With a[i % n], it comes n later. */
static bool has_modular_subscript(const fp_region *region)
{
  bool found = false;
  for (size_t i = 0; i < region->references.count && !found; i++) {
    isl_set *pairs = isl_map_wrap(isl_map_copy(region->references.items[i]->access));
    found = isl_set_involves_locals(pairs) != isl_bool_false;
    isl_set_free(pairs);
  }
  return found;
}

void fp_find_regimes(fp_regimes *regimes, const fp_region *region, isl_set *sizes, int64_t line)
{
  *regimes = (fp_regimes){.region = region, .line = line};
  finder f = {.counter = {&regimes->arena, region, &regimes->scales, sizes, NULL, line}};
  fp_budget budget = fp_budget_begin(region->isl, OPERATIONS);
  f.counter.typical = fp_find_scales(&regimes->scales, region, sizes);
  bool measured = f.counter.typical && !has_modular_subscript(region) && add_level(&f, NULL, NULL);
  isl_set_free(f.counter.typical);
  if (fp_budget_end(budget) && measured && !regimes->arena.failed) {
    add_stages(&f);
    drop_minor_stages(&f);
    list_regimes(&f, regimes);
  }
  if (regimes->arena.failed)
    regimes->list.count = 0;
}

void fp_regimes_clear(fp_regimes *regimes)
{
  fp_arena_clear(&regimes->arena);
  *regimes = (fp_regimes){0};
}

int fp_regime_at(const fp_regimes *regimes, const fp_values *sizes, int64_t bytes)
{
  for (size_t i = 1; i < regimes->list.count; i++) {
    double working_set = fp_terms_at(regimes->list.items[i].working_set, sizes);
    if (isnan(working_set))
      return -1;
    if (working_set <= (double)bytes)
      return (int)i - 1;
  }
  return (int)regimes->list.count - 1;
}
