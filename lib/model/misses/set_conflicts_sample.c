/* A group is a stratum. The samples cannot be aimed at every division of the arrays, so a few stand
 * for the rest: the strata that blur their curves most, for their cost, get more. */
#include "model/misses/set_conflicts.h"

#include "model/misses/misses.h"
#include "model/misses/set_footprint.h"
#include "model/misses/tally.h"

#include <math.h>

enum { FIRST_ROUNDS = 4, SECOND_ROUNDS = 16, PROBES = 9 };
/* In the unit of fp_memory.work. A sample has costs that it does not see. */
enum { FULL_WORK = 54000000, WORK_PER_SAMPLE = 20, WORK_PER_REFERENCE = 12 };

_Static_assert((int)FP_REPLICAS == (int)FP_SEQUENCES, "each sequence is a replica");

/* The relative standard deviation at which sampling stops. */
static const double goal = 0.003;

typedef struct {
  fp_tally tally;
  fp_reuse_group group;
  fp_split_curve curves[PROBES];
  double gain;
} stratum;

typedef struct {
  const fp_cache *cache;
  fp_arena *arena, scratch;
  fp_memory memory;
  fp_judge judge;
  FP_LIST(fp_sampled_reuse) studied; /* by the notes of the latest verdicts */
  FP_LIST(fp_slot_set) probes;
  stratum *strata;
  size_t count;
  double first_touches;
} sampler;

static unsigned slot_of(size_t array)
{
  return array < FP_SLOTS ? (unsigned)array : FP_SLOTS - 1;
}

static unsigned study_window(fp_judge *judge, int64_t line, const fp_window *window)
{
  sampler *s = judge->user;
  unsigned arrays = s->memory.nest->region->arrays.count;
  int64_t references = (int64_t)s->memory.nest->region->references.count;
  fp_set_lines set_lines[FP_SLOTS];
  fp_sampled_reuse reuse = {0};
  for (unsigned slot = 0; slot <= slot_of(arrays - 1); slot++) {
    fp_family own = {slot, slot + 1 < FP_SLOTS ? slot + 1 : arrays};
    fp_window_lines lines = fp_count_window(judge, window, line, s->cache, own);
    reuse.distance += lines.in_all;
    if (lines.in_set > 0)
      set_lines[reuse.set_line_count++] = (fp_set_lines){slot, (float)lines.in_set};
  }
  fp_keep_set_lines(&reuse, set_lines, s->arena);
  s->memory.work += WORK_PER_SAMPLE + ((WORK_PER_REFERENCE + (int64_t)arrays / 4) * references);
  FP_PUSH(&s->scratch, s->studied, reuse);
  return s->studied.count - 1;
}

static void extend(sampler *s, stratum *t, int64_t rounds)
{
  double old_scale = t->tally.rounds ? fp_tally_scale(&t->tally) : 1;
  s->studied.count = t->tally.observations.count = 0;
  fp_tally_extend(&t->tally, &s->judge, rounds, &s->scratch);
  if (s->scratch.failed)
    return;
  double scale = fp_tally_scale(&t->tally);
  for (size_t i = 0; i < t->group.reuses.count; i++)
    t->group.reuses.items[i].weight *= scale / old_scale;
  for (size_t i = 0; i < t->tally.observations.count; i++) {
    const fp_observation *seen = &t->tally.observations.items[i];
    fp_sampled_reuse reuse = s->studied.items[seen->verdict.note];
    reuse.weight = scale * seen->verdict.weight;
    reuse.time = seen->verdict.time;
    reuse.slot = slot_of(t->tally.stratum->family.first_array);
    reuse.replica = seen->sequence;
    t->group.reach = fmax(t->group.reach, reuse.distance);
    s->scratch.failed |= !FP_PUSH(s->arena, t->group.reuses, reuse);
  }
  for (size_t p = 0; p < s->probes.count; p++) {
    t->curves[p] = (fp_split_curve){0};
    fp_add_group_misses(&t->curves[p], &t->group, s->cache, s->probes.items[p], FP_ALL_SLOTS);
  }
}

/* Add to each stratum's gain its part in one point's deviation, unless that is small enough. The
 * fourth power makes the worst points count most. */
static void weigh_point(const sampler *s, size_t probe, unsigned step)
{
  double misses = s->first_touches;
  double variance = 0;
  for (size_t i = 0; i < s->count; i++) {
    misses += s->strata[i].curves[probe].misses[step];
    variance += s->strata[i].curves[probe].variances[step];
  }
  for (size_t i = 0; sqrt(variance) > goal * misses && i < s->count; i++)
    s->strata[i].gain += s->strata[i].curves[probe].variances[step] * variance / pow(misses, 4);
}

/* Return false once nothing is left to gain. */
static bool refine(sampler *s, int64_t limit)
{
  unsigned steps = fp_steps_of(s->cache);
  for (size_t i = 0; i < s->count; i++)
    s->strata[i].gain = 0;
  for (size_t p = 0; p < s->probes.count; p++)
    for (unsigned step = 1; step < steps + (s->probes.items[p] == FP_ALL_SLOTS); step++)
      weigh_point(s, p, step);
  double best = 0;
  for (stratum *t = s->strata; t < s->strata + s->count; t++) {
    t->gain =
        t->tally.work / 2 < limit - s->memory.work ? t->gain / (double)(t->tally.work + 1) : 0;
    best = fmax(best, t->gain);
  }
  /* Multiples of eight rounds keep a stratum's phases balanced. */
  for (stratum *t = s->strata; best > 0 && t < s->strata + s->count; t++)
    if (t->gain > best / 2 && s->memory.work < limit)
      extend(s, t, (8 * (1 + (t->tally.rounds / 16))) - (t->tally.rounds % 8));
  return best > 0;
}

/* All arrays together, then each by itself; or, of many, random halves. */
static void choose_probes(sampler *s, size_t arrays, bool by_array)
{
  uint64_t random = 1;
  FP_PUSH(&s->scratch, s->probes, FP_ALL_SLOTS);
  for (size_t a = 0; by_array && arrays > 1 && a < arrays && a + 1 < PROBES; a++) {
    random = (random * 6364136223846793005U) + 1442695040888963407U;
    FP_PUSH(&s->scratch, s->probes, arrays < PROBES ? UINT64_C(1) << a : random ^ (random >> 32));
  }
}

static void take_sample(sampler *s, fp_set_conflicts *conflicts, int64_t limit)
{
  fp_stratum_list strata = fp_find_strata(&s->memory, &s->scratch);
  s->strata = FP_NEW_ARRAY(&s->scratch, stratum, strata.count);
  for (size_t i = 0; i < strata.count && !s->scratch.failed; i++) {
    const fp_stratum *next = &strata.items[i];
    if (next->kind == FP_FIRST_TOUCHES) {
      double lines = fp_count_lines(&s->memory, next->family, false).lines;
      conflicts->first_touches[slot_of(next->family.first_array)] += lines;
      s->first_touches += lines;
      continue;
    }
    s->strata[s->count].tally = fp_tally_new(next, i);
    extend(s, &s->strata[s->count++], FIRST_ROUNDS);
  }
  /* This finds the strata that only seemed empty. */
  for (stratum *t = s->strata; t < s->strata + s->count; t++)
    if (t->tally.work * (SECOND_ROUNDS / FIRST_ROUNDS) < limit / 2 / (int64_t)s->count)
      extend(s, t, SECOND_ROUNDS - FIRST_ROUNDS);
  while (!s->scratch.failed && refine(s, limit))
    ;
  for (stratum *t = s->strata; t < s->strata + s->count; t++)
    if (t->group.reuses.count)
      FP_PUSH(s->arena, conflicts->groups, t->group);
}

bool fp_sample_set_conflicts(fp_set_conflicts *conflicts, const fp_region *region,
                             const fp_conflict_query *query, fp_arena *arena, fp_error *error)
{
  sampler s = {.cache = query->cache, .arena = arena};
  s.judge = (fp_judge){.memory = &s.memory, .study = study_window, .user = &s};
  fp_compiled_nest nest;
  fp_prediction counts = {0};
  fp_wide *accesses = FP_NEW_ARRAY(&s.scratch, fp_wide, region->references.count);
  const fp_placement *places = fp_region_layout(region, query->align, &s.scratch, error);
  bool done = accesses && places &&
              fp_prepare_prediction(region, false, &nest, &counts, accesses, &s.scratch, error) &&
              fp_memory_init(&s.memory, &nest, places, query->cache->line, &s.scratch);
  if (done) {
    conflicts->cache = *query->cache;
    conflicts->accesses += (double)counts.accesses;
    choose_probes(&s, region->arrays.count, query->by_array);
    take_sample(&s, conflicts, (int64_t)(query->effort * FULL_WORK));
  }
  if (done && !query->by_array) {
    fp_set_footprint set_footprint =
        fp_find_set_footprint(&s.memory, query->cache, (double)counts.accesses,
                              (int64_t)(2 * query->effort * FULL_WORK), arena);
    FP_PUSH(arena, conflicts->set_footprints, set_footprint);
  }
  done = done && !s.scratch.failed && !arena->failed;
  fp_arena_clear(&s.scratch);
  return done || fp_fail_memory(error);
}
