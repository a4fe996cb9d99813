/* A profile has each object's distances, and sampled windows that divide a distance among the
 * objects, but no addresses. So the lines in a reuse's set are drawn from a model: an object's
 * lines are contiguous, or scattered over the object. Times are matched to distances by rank. */
#include "driver/profiled.h"

#include "profile/file/histogram.h"
#include "profile/file/losses.h"
#include "profile/measure/misses.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEW_DRAWS = 8, MANY_DRAWS = 1024, ALL_DRAWS = 200000, MOST_TRIALS = 128 };

/* The part of the misses that the model of sets may get wrong, with a simulation to compare it
 * with, and without. */
static const double checked_doubt = 0.03;
static const double unchecked_doubt = 0.1;

typedef enum { SCATTER_INDIRECT, SCATTER_NONE, SCATTER_ALL, HYPOTHESES } hypothesis;

typedef struct {
  double accesses, indirect, lines;
  double reuses[FP_COARSE_BINS];
  FP_LIST(const fp_reuse_window *) windows[FP_COARSE_BINS];
} tally;

typedef struct {
  const fp_profile *profile;
  const fp_cache *cache;
  fp_arena scratch;
  unsigned *slots; /* by object */
  tally *tallies;  /* by slot */
  unsigned slot_count, bins_in_use;
  double lines, longer[FP_COARSE_BINS + 1]; /* the reuses from each bin on */
  FP_LIST(fp_bin) times;                    /* descending */
  hypothesis spread;
  unsigned short random[3];
} converter;

static const char *object_name(const fp_profile *profile, unsigned index, fp_arena *arena)
{
  const fp_object *object = &profile->objects.items[index];
  for (size_t i = 0; i < profile->objects.count && object->path.count; i++)
    if (i != index && strcmp(profile->objects.items[i].name, object->name) == 0) {
      const fp_code_place *place = &object->path.items[object->path.count > 1];
      return fp_arena_printf(arena, "%s (%s:%u)", object->name, place->function, place->line);
    }
  return fp_arena_printf(arena, "%s", object->name);
}

/* The objects with the most lines get slots of their own, in the profile's order. */
static void assign_slots(converter *c, fp_workload *workload, fp_arena *arena)
{
  const fp_profile *profile = c->profile;
  double *lines = FP_NEW_ARRAY(&c->scratch, double, profile->objects.count);
  for (size_t i = 0; lines && i < profile->cells.count; i++)
    lines[profile->cells.items[i].object] +=
        1 + (double)profile->cells.items[i].shared.first_touches;
  for (unsigned taken = 0; lines && profile->objects.count && taken + 1 < FP_SLOTS; taken++) {
    size_t most = 0;
    for (size_t i = 1; i < profile->objects.count; i++)
      most = lines[i] > lines[most] ? i : most;
    lines[most] = lines[most] > 0 ? -1 : lines[most];
  }
  bool has_rest = false;
  for (unsigned i = 0; lines && i < profile->objects.count; i++) {
    has_rest |= lines[i] > 0;
    c->slots[i] = lines[i] < 0 ? workload->slot_count : FP_SLOTS - 1;
    if (lines[i] < 0)
      workload->slots[workload->slot_count++] = (fp_slot){
          object_name(profile, i, arena), profile->objects.items[i].kind == FP_OBJECT_OTHER};
  }
  if (has_rest)
    workload->slots[workload->slot_count++] = (fp_slot){"(the rest)", true};
  c->slot_count = workload->slot_count;
}

static unsigned bin_of(int64_t distance)
{
  return fp_bin_of(distance > 1 ? distance : 1, FP_COARSE_BITS);
}

static void add_up(converter *c)
{
  const fp_profile *profile = c->profile;
  for (size_t i = 0; i < profile->cells.count; i++) {
    const fp_cell *cell = &profile->cells.items[i];
    tally *t = &c->tallies[c->slots[cell->object]];
    t->accesses += (double)cell->accesses;
    t->indirect += profile->sites.items[cell->site].is_indirect ? (double)cell->accesses : 0;
    t->lines += (double)cell->shared.first_touches;
    c->lines += (double)cell->shared.first_touches;
    for (size_t b = 0; b < cell->shared.distances.count; b++) {
      const fp_bin *bin = &cell->shared.distances.items[b];
      c->bins_in_use += t->reuses[bin_of(bin->high)] == 0;
      t->reuses[bin_of(bin->high)] += (double)bin->count;
      c->longer[bin_of(bin->high)] += (double)bin->count;
    }
  }
  for (unsigned bin = FP_COARSE_BINS; bin-- > 0;)
    c->longer[bin] += c->longer[bin + 1];
  for (size_t i = 0; i < profile->windows.count; i++) {
    const fp_reuse_window *window = &profile->windows.items[i];
    FP_PUSH(&c->scratch, c->tallies[c->slots[window->object]].windows[bin_of(window->distance)],
            window);
  }
}

/* The sum of min(gap, window) over the gaps between a line's accesses and to the run's ends, or 0
 * if the profile has no footprint for that window. */
static double gaps_within(const converter *c, int64_t window)
{
  const fp_profile *profile = c->profile;
  for (size_t i = 0; i < profile->footprints.count; i++)
    if (profile->footprints.items[i].window == window)
      return (profile->footprints.items[i].lines * (double)(profile->total.accesses - window + 1)) +
             (c->lines * (double)window);
  return 0;
}

/* A loop's reuses all have about one time, which a bin blurs. The footprints at a bin's ends give
 * the mean of its times, where those outnumber the gaps to the run's ends. */
static void narrow_times(converter *c)
{
  const fp_histogram *times = &c->profile->times;
  double longer = c->lines;
  for (size_t i = times->count; i-- > 0; longer += (double)times->items[i].count) {
    fp_bin bin = times->items[i];
    double width = (double)(bin.high - bin.low + 1);
    double low = gaps_within(c, bin.low - 1);
    double high = gaps_within(c, bin.high);
    double mean = (high - low - (width * longer)) / (double)bin.count;
    if (low > 0 && high > 0 && (double)bin.count > 4 * c->lines &&
        c->profile->mode != FP_MEASURE_SAMPLED) {
      mean = fmax(1, fmin(width, mean));
      double reach = fmin(mean - 1, width - mean) / 2;
      bin = (fp_bin){bin.low - 1 + llround(mean - reach), bin.low - 1 + llround(mean + reach),
                     bin.count};
    }
    FP_PUSH(&c->scratch, c->times, bin);
  }
}

/* The reuse time that "longer" reuses exceed. */
static double time_at_rank(const converter *c, double longer)
{
  for (const fp_bin *bin = c->times.items; bin < c->times.items + c->times.count; bin++) {
    if (longer < (double)bin->count)
      return (double)bin->high - ((double)(bin->high - bin->low) * longer / (double)bin->count);
    longer -= (double)bin->count;
  }
  return 1;
}

/* The lines in one set, of "lines" contiguous ones. The set of one of them is likelier to be full.
 */
static double draw_contiguous(converter *c, double lines, bool is_own)
{
  double mean = lines / (double)fp_cache_sets(c->cache);
  double whole = floor(mean);
  return whole + (erand48(c->random) < (mean - whole) * (is_own ? (whole + 1) / mean : 1));
}

static double draw_in_set(converter *c, const tally *t, double lines, bool is_own)
{
  bool is_scattered =
      c->spread == SCATTER_INDIRECT ? 4 * t->indirect > t->accesses : c->spread == SCATTER_ALL;
  if (!is_scattered || t->lines <= lines ||
      4 * lines > (double)(MOST_TRIALS * fp_cache_sets(c->cache)))
    return draw_contiguous(c, lines, is_own);
  double candidates = draw_contiguous(c, t->lines, is_own) - is_own;
  int trials = (int)fmin(candidates, MOST_TRIALS);
  double mean = candidates * (lines - is_own) / (t->lines - is_own);
  double found = is_own;
  for (int i = 0; i < trials; i++)
    found += erand48(c->random) * trials < mean;
  return found;
}

/* Return one of the slot's windows from "bin", or else from the nearest bin within an octave. */
static const fp_reuse_window *window_near(const tally *t, unsigned bin, unsigned turn)
{
  for (unsigned step = 0; step <= 2 << FP_COARSE_BITS; step++) {
    unsigned near = step % 2 ? bin - ((step + 1) / 2) : bin + (step / 2);
    if (near < FP_COARSE_BINS && t->windows[near].count)
      return t->windows[near].items[turn % t->windows[near].count];
  }
  return NULL;
}

/* Without a window, a long distance is divided as all the lines are. */
static void divide_distance(const converter *c, const fp_sampled_reuse *reuse,
                            const fp_reuse_window *window, double *lines)
{
  if (window) {
    for (size_t i = 0; i < window->shares.count; i++)
      lines[c->slots[window->shares.items[i].object]] +=
          window->shares.items[i].lines * reuse->distance / fmax(1, (double)window->distance);
  } else if (reuse->distance > FP_SHORTEST_WINDOW) {
    for (unsigned slot = 0; slot < c->slot_count; slot++)
      lines[slot] = reuse->distance * c->tallies[slot].lines / fmax(1, c->lines);
  } else {
    lines[reuse->slot] = reuse->distance;
  }
  lines[reuse->slot] = fmax(1, lines[reuse->slot]);
}

/* "place" runs from 0 to 1 through the bin. */
static fp_sampled_reuse draw_reuse(converter *c, unsigned slot, unsigned bin, unsigned turn,
                                   double place, fp_arena *arena)
{
  double low = bin ? (double)fp_bin_end(bin - 1, FP_COARSE_BITS) : 0;
  double high = (double)fp_bin_end(bin, FP_COARSE_BITS);
  fp_sampled_reuse reuse = {
      .slot = slot, .replica = turn % FP_REPLICAS, .distance = ceil(low + (place * (high - low)))};
  const fp_reuse_window *window =
      high > FP_SHORTEST_WINDOW ? window_near(&c->tallies[slot], bin, turn) : NULL;
  if (window && bin_of(window->distance) == bin)
    reuse.distance = (double)window->distance;
  double longer = c->longer[bin] - (place * (c->longer[bin] - c->longer[bin + 1]));
  reuse.time = fmax(reuse.distance, time_at_rank(c, longer));
  double lines[FP_SLOTS] = {0};
  divide_distance(c, &reuse, window, lines);
  fp_set_lines set_lines[FP_SLOTS];
  for (unsigned other = 0; other < c->slot_count; other++) {
    double found =
        lines[other] > 0 ? draw_in_set(c, &c->tallies[other], lines[other], other == slot) : 0;
    if (found > 0)
      set_lines[reuse.set_line_count++] =
          (fp_set_lines){other, (float)fmin(found, (double)c->cache->ways + 1)};
  }
  fp_keep_set_lines(&reuse, set_lines, arena);
  return reuse;
}

/* Even a short reuse may meet another array's line, and miss in a sector of one way. Arrays that
 * advance in step never meet, and others do by chance: half of the replicas assume each. */
static fp_reuse_group short_meetings(const converter *c, fp_arena *arena)
{
  fp_reuse_group group = {0};
  for (unsigned slot = 0; slot < c->slot_count && fp_cache_sets(c->cache) > 1; slot++) {
    double meetings = 0;
    for (unsigned others = 1; others < FP_SHORTEST_WINDOW; others++)
      meetings += c->tallies[slot].reuses[bin_of(others + 1)] *
                  fmin(1, others / (double)fp_cache_sets(c->cache));
    for (unsigned other = 0; other < c->slot_count && meetings > 0; other++) {
      fp_sampled_reuse reuse = {.weight = meetings * c->tallies[other].accesses /
                                          (double)c->profile->total.accesses / FP_REPLICAS,
                                .distance = 2,
                                .time = 2,
                                .set_line_count = 2,
                                .slot = slot};
      fp_keep_set_lines(&reuse, (fp_set_lines[]){{slot, 1}, {other, 1}}, arena);
      for (; other != slot && reuse.replica < FP_REPLICAS / 2; reuse.replica++)
        FP_PUSH(arena, group.reuses, reuse);
    }
  }
  return group;
}

/* A group is one bin of one slot. */
static fp_set_conflicts draw_conflicts(converter *c, hypothesis spread, fp_arena *arena)
{
  fp_set_conflicts conflicts = {.cache = *c->cache, .accesses = (double)c->profile->total.accesses};
  double most_draws = fmin(MANY_DRAWS, (double)ALL_DRAWS / (c->bins_in_use + 1));
  c->spread = spread;
  memset(c->random, 1, sizeof c->random);
  for (unsigned slot = 0; slot < c->slot_count; slot++) {
    conflicts.first_touches[slot] = c->tallies[slot].lines;
    for (unsigned bin = 0; bin < FP_COARSE_BINS; bin++) {
      double reuses = c->tallies[slot].reuses[bin];
      if (reuses == 0)
        continue;
      double wanted = bin < FP_SHORTEST_WINDOW ? most_draws / 16 : fmin(most_draws, reuses);
      unsigned draws = FEW_DRAWS * (1 + (unsigned)(wanted / FEW_DRAWS));
      fp_reuse_group group = {0};
      for (unsigned turn = 0; turn < draws; turn++) {
        fp_sampled_reuse reuse = draw_reuse(c, slot, bin, turn, (turn + 0.5) / draws, arena);
        reuse.weight = reuses / draws;
        FP_PUSH(arena, group.reuses, reuse);
      }
      FP_PUSH(arena, conflicts.groups, group);
    }
  }
  fp_reuse_group meetings = short_meetings(c, arena);
  FP_PUSH(arena, conflicts.groups, meetings);
  return conflicts;
}

/* If the run simulated this cache, take the hypothesis that comes closest to it. */
static hypothesis choose_spread(converter *c, fp_workload *workload, fp_arena *arena)
{
  fp_cache shared = *c->cache;
  shared.sharers = 2;
  fp_profile_misses known = fp_cell_misses(c->profile, &c->profile->total, &shared);
  double misses = fmax(1, (double)known.misses);
  if (known.is_modelled) {
    workload->doubt = unchecked_doubt;
    FP_PUSH(arena, workload->notes,
            "the run did not simulate this cache, so strides that crowd a few sets go unseen");
    return SCATTER_INDIRECT;
  }
  hypothesis best = SCATTER_INDIRECT;
  double least = INFINITY;
  for (hypothesis spread = 0; spread < HYPOTHESES && least > checked_doubt / 3; spread++) {
    fp_arena scratch = {0};
    fp_set_conflicts conflicts = draw_conflicts(c, spread, &scratch);
    double drawn =
        scratch.failed
            ? 0
            : fp_split_misses(&conflicts, FP_ALL_SLOTS, FP_ALL_SLOTS).misses[fp_steps_of(c->cache)];
    double gap = fabs(drawn - misses) / fmax(1, drawn);
    best = gap < least ? spread : best;
    least = fmin(least, gap);
    arena->failed |= scratch.failed;
    fp_arena_clear(&scratch);
  }
  workload->doubt = checked_doubt + least + (known.error / misses);
  if (known.misses && least > unchecked_doubt + (known.error / misses))
    FP_PUSH(arena, workload->notes,
            fp_arena_printf(arena,
                            "the run's own simulation had %.0f misses, which distances do not "
                            "explain: strides may crowd a few sets, as the source would show",
                            misses));
  return best;
}

void fp_workload_from_profile(fp_workload *workload, const fp_profile *profile,
                              const fp_cache *cache, fp_arena *arena)
{
  converter c = {.profile = profile, .cache = cache};
  const char *losses = fp_loss_note(profile, arena);
  if (losses)
    FP_PUSH(arena, workload->notes, losses);
  c.slots = FP_NEW_ARRAY(&c.scratch, unsigned, profile->objects.count);
  c.tallies = FP_NEW_ARRAY(&c.scratch, tally, FP_SLOTS);
  if (!c.scratch.failed)
    assign_slots(&c, workload, arena);
  if (!c.scratch.failed) {
    add_up(&c);
    narrow_times(&c);
    workload->conflicts = draw_conflicts(&c, choose_spread(&c, workload, arena), arena);
  }
  arena->failed |= c.scratch.failed;
  fp_arena_clear(&c.scratch);
}
