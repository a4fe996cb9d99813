#include "optimize/layout/trial.h"

#include <math.h>
#include <stdlib.h>

/* Of the cycles of the nests concerned. */
static const double LEAST_GAIN = 0.1;
/* References looked at: about a second. */
enum { WORK_BUDGET = 4000000 };

bool fp_first_visit(fp_layout_planner *p, const fp_surveyed_array *array)
{
  bool is_first = p->visits[array->index] != p->rounds;
  p->visits[array->index] = p->rounds;
  return is_first;
}

/* Steps in time over more data than any cache holds. Their inner loops are judged apart, or a gain
 * in one would be lost among all the others. */
static bool only_repeats(fp_layout_planner *p, const fp_surveyed_loop *loop)
{
  const fp_machine *machine = p->model.machine;
  p->rounds++;
  double bytes = 0;
  for (size_t r = 0; r < loop->references.count; r++) {
    const fp_surveyed_reference *each = loop->references.items[r];
    const fp_surveyed_array *array = each->array;
    if (each->loop == loop)
      continue;
    if (each->row.steps[loop->depth] || each->column.steps[loop->depth] ||
        (each->row.scatters >> loop->depth) == 1)
      return false;
    if (fp_first_visit(p, array))
      bytes += (double)(array->rows * array->columns * array->element_bytes);
  }
  return bytes > (double)machine->caches[machine->cache_count - 1].bytes;
}

static void add_nest(fp_layout_planner *p, const fp_surveyed_loop *loop)
{
  if (loop->children.count > 1 && only_repeats(p, loop)) {
    for (size_t c = 0; c < loop->children.count; c++)
      add_nest(p, loop->children.items[c]);
    return;
  }
  fp_tried_nest *nest = FP_NEW(p->arena, fp_tried_nest);
  if (!nest || !FP_PUSH(p->arena, p->nests, nest))
    return;
  nest->loop = loop;
  for (size_t r = 0; r < loop->references.count; r++) {
    fp_tried_nests *users = &p->users[loop->references.items[r]->array->index];
    if (!users->count || users->items[users->count - 1] != nest)
      FP_PUSH(p->arena, *users, nest);
  }
}

bool fp_planner_open(fp_layout_planner *p, fp_survey *survey, const fp_machine *machine)
{
  fp_arena *arena = survey->arena;
  size_t count = survey->arrays.count;
  *p = (fp_layout_planner){.survey = survey,
                           .arena = arena,
                           .model = {.machine = machine, .costs = fp_cost_model_of(machine)},
                           .placings = FP_NEW_ARRAY(arena, fp_placing, count),
                           .tried = FP_NEW_ARRAY(arena, fp_placing, count),
                           .users = FP_NEW_ARRAY(arena, fp_tried_nests, count),
                           .is_changed = FP_NEW_ARRAY(arena, bool, count),
                           .is_reported = FP_NEW_ARRAY(arena, bool, count),
                           .visits = FP_NEW_ARRAY(arena, size_t, count)};
  if (arena->failed)
    return false;
  for (size_t a = 0; a < count; a++) {
    const fp_surveyed_array *array = survey->arrays.items[a];
    p->model.bytes += (double)(array->rows * array->columns * array->element_bytes);
    p->placings[a] = p->tried[a] = (fp_placing){.block = a,
                                                .row_bytes = array->columns * array->element_bytes,
                                                .column_bytes = array->element_bytes,
                                                .align = FP_USUAL_ALIGN};
  }
  for (size_t l = 0; l < survey->loops.count; l++)
    if (!survey->loops.items[l]->parent)
      add_nest(p, survey->loops.items[l]);
  return !arena->failed;
}

void fp_expect_planning(fp_layout_planner *p, bool expects)
{
  for (size_t n = 0; expects != p->model.expects_planning && n < p->nests.count; n++)
    p->nests.items[n]->is_known = false;
  p->model.expects_planning = expects;
}

bool fp_is_out_of_work(const fp_layout_planner *p)
{
  return p->model.work > WORK_BUDGET || p->arena->failed;
}

static bool has_guess(const fp_surveyed_loop *loop)
{
  for (size_t c = 0; c < loop->children.count; c++)
    if (has_guess(loop->children.items[c]))
      return true;
  return loop->is_guessed && loop->references.count;
}

/* An unknown length does not matter to a plain walk of known trips that runs once. */
static bool needs_guessed_extent(const fp_surveyed_reference *reference)
{
  const fp_surveyed_array *array = reference->array;
  for (unsigned d = 1; d < array->rank; d++)
    if (array->extents[d] <= 0)
      return true;
  bool is_plain = !reference->row.scatters && reference->loop->function->runs <= 1;
  for (unsigned d = 0; d < FP_MAX_DEPTH; d++)
    is_plain &= llabs(reference->row.steps[d]) < FP_TYPICAL_SIZE;
  return array->extents[0] <= 0 && !is_plain;
}

static bool rests_on_guess(const fp_surveyed_loop *nest, const fp_surveyed_array *member)
{
  for (const fp_surveyed_loop *outer = nest->parent; outer; outer = outer->parent)
    if (outer->is_guessed)
      return true;
  for (size_t r = 0; r < nest->references.count; r++)
    if (nest->references.items[r]->array == member &&
        needs_guessed_extent(nest->references.items[r]))
      return true;
  return nest->function->is_guessed || has_guess(nest);
}

fp_trial fp_try_layout(fp_layout_planner *p, fp_member_list members)
{
  fp_trial trial = {0};
  double most_lost = 0;
  double most_slowed = 0;
  p->trials++;
  for (size_t m = 0; m < members.count; m++) {
    const fp_tried_nests *users = &p->users[members.items[m].array->index];
    for (size_t n = 0; n < users->count; n++) {
      fp_tried_nest *nest = users->items[n];
      if (nest->trial == p->trials)
        continue;
      if (!nest->is_known)
        nest->traffic = fp_nest_traffic(&p->model, nest->loop, p->placings);
      nest->is_known = true;
      nest->trial = p->trials;
      fp_layout_traffic after = fp_nest_traffic(&p->model, nest->loop, p->tried);
      fp_traffic_add(&trial.before, &nest->traffic, 1);
      fp_traffic_add(&trial.after, &after, 1);
      if (!nest->loop->function->is_left_out) {
        trial.own_before += nest->traffic.cycles;
        trial.own_after += after.cycles;
      }
      double lost = after.fetch_cycles - nest->traffic.fetch_cycles;
      double slowed = after.core_cycles - nest->traffic.core_cycles;
      trial.saved += lost < 0 ? -lost : 0;
      trial.lost += lost > 0 ? lost : 0;
      if (lost > most_lost) {
        most_lost = lost;
        trial.loser = nest->loop;
      }
      if (slowed > most_slowed) {
        most_slowed = slowed;
        trial.slowed = nest->loop;
      }
    }
  }
  double bytes = 0;
  for (size_t m = 0; m < members.count; m++) {
    const fp_surveyed_array *array = members.items[m].array;
    p->tried[array->index] = p->placings[array->index];
    bytes += (double)(array->rows * array->columns * array->element_bytes);
  }
  p->arena->failed |= p->model.failed;
  trial.is_small = bytes <= (double)p->model.machine->caches[0].bytes;
  return trial;
}

double fp_trial_gain(const fp_trial *trial)
{
  return trial->before.cycles - trial->after.cycles;
}

bool fp_trial_pays(const fp_trial *trial)
{
  return !trial->is_small && fp_trial_gain(trial) > LEAST_GAIN * trial->before.cycles;
}

void fp_forget_traffic(fp_layout_planner *p, fp_member_list members)
{
  for (size_t m = 0; m < members.count; m++) {
    const fp_tried_nests *users = &p->users[members.items[m].array->index];
    for (size_t n = 0; n < users->count; n++)
      users->items[n]->is_known = false;
  }
}

void fp_adopt_layout(fp_layout_planner *p, fp_member_list members)
{
  fp_forget_traffic(p, members);
  for (size_t m = 0; m < members.count; m++) {
    unsigned a = members.items[m].array->index;
    p->placings[a] = p->tried[a];
    p->is_changed[a] = true;
  }
}

/* Return the bytes of the arrays in "nest" that this round has not met. */
static double unvisited_bytes(fp_layout_planner *p, const fp_surveyed_loop *nest)
{
  double bytes = 0;
  for (size_t r = 0; r < nest->references.count; r++) {
    const fp_surveyed_array *array = nest->references.items[r]->array;
    if (fp_first_visit(p, array))
      bytes += (double)(array->rows * array->columns * array->element_bytes);
  }
  return bytes;
}

static fp_surveyed_loops nests_using(fp_layout_planner *p, fp_member_list members)
{
  fp_surveyed_loops nests = {0};
  p->trials++;
  for (size_t m = 0; m < members.count; m++) {
    const fp_tried_nests *users = &p->users[members.items[m].array->index];
    for (size_t n = 0; n < users->count; n++) {
      if (users->items[n]->trial != p->trials)
        FP_PUSH(p->arena, nests, users->items[n]->loop);
      users->items[n]->trial = p->trials;
    }
  }
  return nests;
}

/* Does the data of "nests" stay in "cache"? One that runs again may touch other parts of its
 * arrays. */
static bool stays_in(fp_layout_planner *p, fp_surveyed_loops nests, const fp_cache *cache)
{
  fp_traffic_model model = p->model; /* so that the searches keep their budget */
  double touched = 0;
  double bytes = 0;
  p->rounds++;
  for (size_t n = 0; n < nests.count; n++) {
    const fp_surveyed_loop *nest = nests.items[n];
    double share =
        fp_nest_occupancy(&model, nest, p->placings, (unsigned)(cache - model.machine->caches));
    if (share > 1 || nest->parent)
      return false;
    touched += nest->function->runs > 1 ? INFINITY : share;
    bytes += unvisited_bytes(p, nest);
  }
  return touched <= 1 || bytes <= (double)cache->bytes;
}

static bool guesses_sizes(const fp_layout_change *change)
{
  for (size_t n = 0; n < change->nests.count; n++)
    for (size_t m = 0; m < change->members.count; m++)
      if (rests_on_guess(change->nests.items[n], change->members.items[m].array))
        return true;
  return false;
}

/* Advice must gain in the chosen functions, on data that outgrows the first cache. */
static bool is_of_concern(const fp_layout_change *change, const fp_trial *trial)
{
  if (change->verdict == FP_LAYOUT_ADVISED)
    return change->home > 0 && trial->own_after < (1 - LEAST_GAIN) * trial->own_before;
  return change->verdict == FP_LAYOUT_CHOSEN || trial->own_before > 0;
}

void fp_record_change(fp_layout_planner *p, fp_layout_change change, const fp_trial *trial)
{
  const fp_machine *machine = p->model.machine;
  const fp_surveyed_array *first = change.members.items[0].array;
  for (size_t m = 0; m < change.members.count; m++) {
    const fp_surveyed_array *array = change.members.items[m].array;
    p->is_reported[array->index] = true;
    first = array->index < first->index ? array : first;
  }
  change.nests = nests_using(p, change.members);
  /* Rows that crowd into a few sets leave a cache however little they hold. */
  change.home = change.kind == FP_PADDED ? machine->cache_count : 0;
  while (change.home < machine->cache_count &&
         !stays_in(p, change.nests, &machine->caches[change.home]))
    change.home++;
  fp_layout_change *kept =
      is_of_concern(&change, trial) ? FP_NEW(p->arena, fp_layout_change) : NULL;
  if (!kept || !FP_PUSH(p->arena, p->changes, kept))
    return;
  *kept = change;
  kept->file = p->survey->file;
  kept->position = first->position;
  kept->before = trial->before;
  kept->after = trial->after;
  kept->guesses_sizes = guesses_sizes(&change);
}

static double bytes_of(const fp_surveyed_array *array, unsigned depth, int64_t unit_bytes)
{
  double bytes = (double)unit_bytes;
  for (unsigned d = 0; d < depth; d++)
    bytes *= (double)array->extents[d];
  return bytes;
}

/* Static data must start within 2 GiB of the code, and other files have theirs. So it may grow only
 * a little, and no group may be so large that what follows it is out of reach. */
const char *fp_reserve_static_data(fp_layout_planner *p, const fp_layout_change *change)
{
  enum { MOST_GROWTH = 32 << 20, LARGEST_GROUP = 1 << 30 };
  const fp_surveyed_array *first = change->members.items[0].array;
  if (first->is_on_stack || first->is_on_heap)
    return NULL;
  bool is_padded = change->kind == FP_PADDED;
  double bytes = is_padded ? bytes_of(first, first->rank - 1, p->tried[first->index].row_bytes)
                           : bytes_of(first, change->depth, change->struct_bytes);
  double growth = bytes;
  for (size_t m = 0; m < change->members.count; m++) {
    const fp_surveyed_array *array = change->members.items[m].array;
    growth -= bytes_of(array, array->rank, array->element_bytes);
  }
  if (p->static_growth + growth > MOST_GROWTH || (!is_padded && bytes > LARGEST_GROUP))
    return "the static data could grow past what the linker can reach";
  p->static_growth += growth;
  return NULL;
}
