#include "model/misses/strata.h"

#include "model/misses/occupancy.h"
#include "model/misses/touch.h"

#include <math.h>

enum { PHASES = 8, GROUPS = 3, OUTLINED_ROWS = 32, SCAN_WORK = 30000 };

static bool uses_family(const fp_compiled_nest *nest, unsigned begin, unsigned end,
                        fp_family family)
{
  for (unsigned r = begin; r < end; r++) {
    unsigned array = nest->references[r].source->array->index;
    if (array >= family.first_array && array < family.array_end)
      return true;
  }
  return false;
}

static bool is_written(const fp_compiled_nest *nest, unsigned array)
{
  for (unsigned r = nest->loops->first_of_array[array]; r < nest->loops->end;
       r = nest->references[r].next_of_array)
    if (nest->references[r].source->kind == FP_WRITE)
      return true;
  return false;
}

static void add_loop_strata(const fp_compiled_nest *nest, fp_stratum stratum, fp_arena *arena,
                            fp_stratum_list *strata)
{
  const fp_nest_loop *loop = stratum.loop;
  stratum.kind = FP_BETWEEN_TRIPS;
  for (stratum.half = 1; stratum.half < loop->most_trips; stratum.half *= 2)
    FP_PUSH(arena, *strata, stratum);
  stratum.kind = FP_BETWEEN_NODES;
  for (unsigned r = loop->begin; r < loop->end; r = stratum.node_end) {
    fp_node_of(nest, r, loop->level, &stratum.node_begin, &stratum.node_end);
    if (uses_family(nest, r, stratum.node_end, stratum.family) &&
        uses_family(nest, loop->begin, r, stratum.family))
      FP_PUSH(arena, *strata, stratum);
  }
}

fp_stratum_list fp_find_strata(const fp_memory *memory, fp_arena *arena)
{
  const fp_compiled_nest *nest = memory->nest;
  fp_stratum_list strata = {0};
  int64_t last_line = -1;
  for (unsigned a = 0; a < nest->region->arrays.count; a++) {
    if (strata.count && memory->places[a].begin >> memory->line_bits <= last_line)
      strata.items[strata.count - 1].family.array_end++;
    else
      FP_PUSH(arena, strata,
              (fp_stratum){.kind = FP_FIRST_TOUCHES, .family = {a, a + 1}, .loop = nest->loops});
    if (arena->failed)
      return strata;
    fp_stratum *own = &strata.items[strata.count - 1];
    unsigned rank = nest->region->arrays.items[a]->rank;
    own->rank = rank > own->rank ? rank : own->rank;
    own->is_written |= is_written(nest, a);
    last_line = (memory->places[a].end - 1) >> memory->line_bits;
  }
  size_t families = strata.count;
  for (size_t l = 0; l < nest->loop_count; l++)
    for (size_t f = 0; f < families; f++) {
      fp_stratum stratum = strata.items[f];
      stratum.loop = &nest->loops[l];
      if (uses_family(nest, stratum.loop->begin, stratum.loop->end, stratum.family))
        add_loop_strata(nest, stratum, arena, &strata);
    }
  return strata;
}

/* A trip of each loop, the row that stands for others, and a line. */
unsigned fp_stratum_draws(const fp_stratum *stratum)
{
  return stratum->loop->level + 2;
}

static int64_t choose(double draw, int64_t count)
{
  int64_t chosen = (int64_t)(draw * (double)count);
  return chosen < count ? chosen : count - 1;
}

static int64_t choose_with_phase(double draw, unsigned phase, int64_t count)
{
  int64_t chosen = choose(draw, count);
  int64_t block = chosen - (chosen % PHASES);
  return block + PHASES <= count ? block + (phase % PHASES) : chosen;
}

typedef struct {
  int64_t at[FP_LEVELS];
  fp_slice sides[2];
  double weight; /* the inverse of the chance that it is chosen */
} cut;

/* The trips among which a cut is chosen. Under a guard such as "i == j", few touch the family, and
 * draws from all would miss them. The trips that the stratum halves stay whole. */
static bool find_trips(fp_memory *memory, const fp_stratum *stratum, fp_slice *trips)
{
  return fp_loop_trips(trips->loop, trips->at, &trips->first, &trips->last) &&
         ((trips->loop == stratum->loop && stratum->kind == FP_BETWEEN_TRIPS) ||
          fp_narrow_to_arrays(memory, trips, stratum->loop, stratum->family.first_array,
                              stratum->family.array_end));
}

static bool choose_cut(fp_memory *memory, const fp_stratum *stratum, const fp_draw *draw, cut *c)
{
  const fp_nest_loop *loops[FP_LEVELS] = {0};
  unsigned level = stratum->loop->level;
  for (const fp_nest_loop *loop = stratum->loop; loop->level > 0; loop = loop->parent)
    loops[loop->level] = loop;
  fp_slice trips = {.at = c->at};
  c->weight = 1;
  c->at[0] = 0;
  for (unsigned l = 1; l <= level; l++) {
    trips.loop = loops[l];
    if (!find_trips(memory, stratum, &trips))
      return false;
    int64_t count = trips.last - trips.first + 1;
    if (l == level && stratum->kind == FP_BETWEEN_TRIPS)
      count = (count - 1 + stratum->half) / (2 * stratum->half);
    if (count == 0)
      return false;
    c->at[l] = l == level ? choose_with_phase(draw->values[l - 1], draw->phase, count)
                          : choose(draw->values[l - 1], count);
    c->at[l] =
        trips.first +
        (c->at[l] * (l == level && stratum->kind == FP_BETWEEN_TRIPS ? 2 * stratum->half : 1));
    c->weight *= (double)count;
  }
  fp_slice *left = &c->sides[0];
  fp_slice *right = &c->sides[1];
  *left = *right = (fp_slice){
      stratum->loop, c->at, c->at[level], c->at[level], stratum->loop->begin, stratum->loop->end};
  if (stratum->kind == FP_BETWEEN_TRIPS) {
    right->first += stratum->half;
    left->last = right->first - 1;
    right->last = left->last + stratum->half < trips.last ? left->last + stratum->half : trips.last;
  } else if (stratum->kind == FP_BETWEEN_NODES) {
    left->end = right->begin = stratum->node_begin;
    right->end = stratum->node_end;
  }
  return true;
}

static bool keep_run(int64_t first, int64_t last, double weight, void *user)
{
  fp_memory *memory = user;
  return FP_PUSH(memory->arena, memory->runs, (fp_line_run){first, last, weight});
}

/* Return the line that lies "before" weighted lines into the runs. */
static int64_t line_at(const fp_memory *memory, double before)
{
  const fp_line_run *r = memory->runs.items;
  for (; r + 1 < memory->runs.items + memory->runs.count; r++) {
    double lines = r->weight * (double)(r->last - r->first + 1);
    if (before < lines)
      break;
    before -= lines;
  }
  int64_t line = r->first + (int64_t)(before / r->weight);
  return line < r->last ? line : r->last;
}

fp_outcome fp_stratum_sample(fp_judge *judge, const fp_stratum *stratum, const fp_draw *draw)
{
  cut c;
  judge->memory->work += stratum->loop->level + 1;
  if (!choose_cut(judge->memory, stratum, draw, &c))
    return (fp_outcome){0};
  bool is_reuse = stratum->kind != FP_FIRST_TOUCHES;
  const double *draws = &draw->values[stratum->loop->level];
  judge->memory->runs.count = 0;
  fp_scan scan = {.slices = &c.sides[1],
                  .count = 1,
                  .shared_with = is_reuse ? &c.sides[0] : NULL,
                  .first_array = stratum->family.first_array,
                  .array_end = stratum->family.array_end,
                  .groups = GROUPS,
                  .positions = draws + 1,
                  .work_limit = SCAN_WORK,
                  .visit = keep_run,
                  .user = judge->memory};
  fp_scan_result found = fp_scan_lines(judge->memory, &scan);
  fp_outcome outcome = {.cuts = found.is_exact ? c.weight : INFINITY,
                        .potential = c.weight * found.smaller_side};
  if (!judge->memory->runs.count)
    return outcome;
  int64_t line = line_at(judge->memory, draws[0] * found.lines);
  fp_moment before;
  fp_moment now;
  if (!fp_find_touch(judge->memory, &c.sides[1], (fp_touch_query){.line = line}, &now) ||
      (is_reuse &&
       !fp_find_touch(judge->memory, &c.sides[0], (fp_touch_query){line, true, false}, &before)))
    return outcome;
  judge->is_read_only = !stratum->is_written;
  outcome.verdict = fp_judge_access(judge, line, is_reuse ? &before : NULL, &now);
  outcome.verdict.weight = c.weight * found.lines;
  return outcome;
}

fp_reach fp_stratum_reach(fp_judge *judge, const fp_stratum *stratum, const fp_draw *draw)
{
  cut c;
  if (!choose_cut(judge->memory, stratum, draw, &c))
    return (fp_reach){0};
  bool has_sets = false;
  for (unsigned i = 0; i < judge->count; i++)
    has_sets |= fp_cache_sets(judge->caches[i]) > 1;
  fp_outline outline;
  fp_scan scan = {.slices = c.sides,
                  .count = 2,
                  .array_end = judge->memory->nest->region->arrays.count,
                  .groups = 1,
                  .listed_rows = has_sets ? OUTLINED_ROWS : 0,
                  .work_limit = SCAN_WORK,
                  .outline = &outline};
  fp_reach reach = {fp_scan_lines(judge->memory, &scan).lines, 0};
  for (unsigned i = 0; has_sets && i < judge->count; i++)
    reach.overflows |= fp_may_overflow(judge->memory, stratum->loop, &outline, judge->caches[i])
                       << i;
  return reach;
}
