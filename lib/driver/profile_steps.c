/* What a profile suggests. A finding is weighed by its share of the cost of all misses. */
#include "driver/profile.h"
#include "report/advice.h"
#include "report/fields.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>

static const double share_to_list = 0.01, dominant_share = 0.5, close_affinity = 0.8;

enum { FEWEST_PROBES = 32 };

typedef enum { EVICTIONS, CAPACITY, CONFLICTS, TRUE_SHARING, FALSE_SHARING } cause;

static double share_of(const fp_profile_report *r, size_t cell, cause why)
{
  double cycles = 0;
  for (unsigned level = 0; level < r->machine.cache_count; level++) {
    const fp_counts *c = &r->counts.caches[level].references[cell];
    /* The model's conflicts are those of any program: they say nothing of this one's layout. */
    const fp_wide misses[] = {[EVICTIONS] = c->misses - c->truly_shared - c->falsely_shared,
                              [CAPACITY] = c->capacity + (c->conflict < 0 ? c->conflict : 0),
                              [CONFLICTS] = r->is_modelled[level] ? 0 : c->conflict,
                              [TRUE_SHARING] = c->truly_shared,
                              [FALSE_SHARING] = c->falsely_shared};
    cycles += (double)misses[why] * fp_miss_penalty(&r->machine, level);
  }
  return r->cycles > 0 ? cycles / r->cycles : 0;
}

static const fp_access_site *site_of(const fp_profile_report *r, size_t cell)
{
  return &r->profile->sites.items[r->profile->cells.items[cell].site];
}

/* A walk in order misses once a line at most. */
static bool is_scattered(const fp_profile_report *r, size_t cell)
{
  const fp_counts *counts = &r->counts.caches[0].references[cell];
  double in_order = (double)counts->accesses * site_of(r, cell)->bytes / (double)r->profile->line;
  return site_of(r, cell)->is_indirect || (double)counts->misses > 1.5 * in_order;
}

/* A function that is handed &p[index[i]] shows no sign of it. So where an object is often reached
 * indirectly, its other scattered references are taken to be indirect too. */
static const bool *find_indirect_cells(fp_profile_report *r)
{
  bool *is_indirect = FP_NEW_ARRAY(&r->arena, bool, r->profile->cells.count);
  for (size_t o = 0; is_indirect && o < r->objects.count; o++) {
    const fp_cell_group *object = &r->objects.items[o];
    double share = 0;
    for (size_t i = 0; i < object->cells.count; i++)
      share += site_of(r, object->cells.items[i])->is_indirect
                   ? fp_cell_share(r, object->cells.items[i])
                   : 0;
    bool is_often = share > FP_SHARE_WORTH_A_LOOK * object->share;
    for (size_t i = 0; i < object->cells.count; i++) {
      size_t cell = object->cells.items[i];
      is_indirect[cell] = is_often ? is_scattered(r, cell) : site_of(r, cell)->is_indirect;
    }
  }
  return is_indirect;
}

typedef struct {
  double share;
  size_t worst; /* a cell, if the share is positive */
} finding;

/* Among all cells or, with "marks", those whose mark is "wanted". */
static finding find(const fp_profile_report *r, cause why, const bool *marks, bool wanted)
{
  finding found = {0};
  double most = 0;
  for (size_t cell = 0; cell < r->profile->cells.count; cell++) {
    if (marks && marks[cell] != wanted)
      continue;
    double share = share_of(r, cell, why);
    found.share += share;
    found.worst = share > most ? cell : found.worst;
    most = fmax(most, share);
  }
  return found;
}

static void add_once(fp_profile_report *r, fp_indices *list, size_t index)
{
  size_t at = 0;
  while (at < list->count && list->items[at] < index)
    at++;
  if ((at < list->count && list->items[at] == index) || !FP_PUSH(&r->arena, *list, index))
    return;
  for (size_t i = list->count - 1; i > at; i--)
    list->items[i] = list->items[i - 1];
  list->items[at] = index;
}

/* A write that invalidates another thread's line makes that line dirty anew, as filling an array
 * does only once for each line. */
static void find_false_sharing(fp_profile_report *r, const fp_cell_group *object)
{
  fp_false_sharing found = {.object = object};
  double written = 0;
  for (size_t i = 0; i < object->cells.count; i++) {
    found.share += share_of(r, object->cells.items[i], FALSE_SHARING);
    written += (double)r->profile->cells.items[object->cells.items[i]].own.first_writes;
  }
  if (found.share < share_to_list)
    return;
  for (size_t i = 0; i < object->cells.count; i++) {
    size_t cell = object->cells.items[i];
    if (share_of(r, cell, FALSE_SHARING) >= share_to_list * found.share)
      add_once(r, &found.missing, r->line_of[cell]);
    if ((double)r->profile->cells.items[cell].own.first_writes > FP_SHARE_WORTH_A_LOOK * written)
      add_once(r, &found.writing, r->line_of[cell]);
  }
  FP_PUSH(&r->arena, r->false_sharing, found);
}

static double one_way_affinity(const fp_profile *profile, size_t object, size_t other)
{
  for (size_t i = 0; i < profile->affinities.count; i++) {
    const fp_affinity *pair = &profile->affinities.items[i];
    if (pair->object == object && pair->other == other && pair->probes >= FEWEST_PROBES)
      return (double)pair->together / (double)pair->probes;
  }
  return 0;
}

/* Both ways, since a group would burden an array that is also used alone. */
static double affinity_with(const fp_profile *profile, const fp_indices *members, size_t other)
{
  double least = 1;
  for (size_t i = 0; i < members->count && least > 0; i++)
    least = fmin(least, fmin(one_way_affinity(profile, members->items[i], other),
                             one_way_affinity(profile, other, members->items[i])));
  return least;
}

/* Only scattered references gain from a group. */
static double scattered_share(const fp_profile_report *r, const fp_cell_group *object)
{
  double share = 0;
  for (size_t i = 0; i < object->cells.count; i++)
    if (is_scattered(r, object->cells.items[i]))
      share += share_of(r, object->cells.items[i], EVICTIONS);
  return share;
}

static void find_affine_groups(fp_profile_report *r)
{
  bool *is_taken = FP_NEW_ARRAY(&r->arena, bool, r->objects.count);
  const fp_cell_group *objects = r->objects.items;
  for (size_t first = 0;
       is_taken && first < r->objects.count && objects[first].share >= share_to_list; first++) {
    if (is_taken[first])
      continue;
    fp_affine_group group = {.affinity = 1};
    for (size_t next = first; next < r->objects.count; next++) {
      double affinity =
          is_taken[next] ? 0 : affinity_with(r->profile, &group.objects, objects[next].index);
      if (affinity < close_affinity)
        continue;
      is_taken[next] = true;
      add_once(r, &group.objects, objects[next].index);
      group.affinity = fmin(group.affinity, affinity);
      group.share += scattered_share(r, &objects[next]);
    }
    if (group.objects.count > 1 && group.share >= share_to_list)
      FP_PUSH(&r->arena, r->affine_groups, group);
  }
}

static void suggest(fp_profile_report *r, const char *kind, double share, const char *text,
                    const char *command)
{
  if (!FP_PUSH(&r->arena, r->steps, (fp_next_step){kind, text, command, fmin(1, share)}))
    return;
  for (fp_next_step *step = &r->steps.items[r->steps.count - 1];
       step > r->steps.items && step->share > step[-1].share; step--) {
    fp_next_step before = step[-1];
    step[-1] = *step;
    *step = before;
  }
}

static void suggest_for_threads(fp_profile_report *r)
{
  for (size_t i = 0; i < r->false_sharing.count; i++) {
    const fp_false_sharing *found = &r->false_sharing.items[i];
    if (found->share >= FP_SHARE_WORTH_A_LOOK / 2)
      suggest(r, "false_sharing", found->share,
              fp_arena_printf(
                  &r->arena,
                  "False sharing of %s, at %s: threads write to different bytes of one cache line. "
                  "Give each thread's data a line of its own with _Alignas(%" PRId64
                  "), or work on a local copy and store it once.",
                  found->object->label, fp_lines_text(r, &found->missing), r->profile->line),
              NULL);
  }
  finding shared = find(r, TRUE_SHARING, NULL, true);
  if (shared.share >= FP_SHARE_WORTH_A_LOOK)
    suggest(r, "true_sharing", shared.share,
            fp_arena_printf(&r->arena,
                            "Threads use data that others have just written, above all %s. Padding "
                            "cannot help: keep a result for each thread and combine them at the "
                            "end, or let one thread keep each part of the data.",
                            r->misses.labels[shared.worst]),
            NULL);
}

static const char *command_for(fp_profile_report *r, const char *name, size_t cell)
{
  const fp_code_place *place = &site_of(r, cell)->place;
  if (fnmatch("*.c", place->file, 0) != 0 || !*place->function)
    return NULL;
  return fp_arena_printf(&r->arena, "footprint %s %s --function %s", name,
                         fp_shell_word(place->file, &r->arena),
                         fp_shell_word(place->function, &r->arena));
}

static void suggest_for_evictions(fp_profile_report *r)
{
  const bool *is_indirect = find_indirect_cells(r);
  finding indirect = find(r, EVICTIONS, is_indirect, true);
  if (indirect.share > dominant_share)
    suggest(r, "reorder", indirect.share,
            fp_arena_printf(&r->arena,
                            "Indirect references dominate, above all %s. Their order is known only "
                            "at run time: renumber the data and sort the work with "
                            "<footprint/reorder.h>, by first touch or along a Hilbert curve.",
                            r->misses.labels[indirect.worst]),
            NULL);
  finding conflicts = find(r, CONFLICTS, NULL, true);
  if (conflicts.share >= FP_SHARE_WORTH_A_LOOK)
    suggest(r, "conflict", conflicts.share,
            fp_arena_printf(
                &r->arena,
                "Data that would fit is crowded into a few sets, above all by %s. Pad rows, and "
                "the gaps between arrays, so that they are not multiples of a large power of two.",
                r->misses.labels[conflicts.worst]),
            command_for(r, "analyze", conflicts.worst));
  finding capacity = find(r, CAPACITY, is_indirect, false);
  if (capacity.share >= FP_SHARE_WORTH_A_LOOK && indirect.share <= dominant_share)
    suggest(r, "capacity", capacity.share,
            fp_arena_printf(&r->arena,
                            "Data leaves the cache before it is used again, above all for %s. "
                            "Interchange, tile or fuse the loops to bring its uses closer.",
                            r->misses.labels[capacity.worst]),
            command_for(r, "analyze", capacity.worst));
  for (size_t i = 0; i < r->affine_groups.count; i++) {
    const fp_affine_group *group = &r->affine_groups.items[i];
    if (group->share >= FP_SHARE_WORTH_A_LOOK)
      suggest(r, "regroup", group->share,
              fp_arena_printf(&r->arena,
                              "%s are used together, out of order. Make them one array of structs, "
                              "so that one miss fetches an element of each.",
                              fp_objects_text(r, &group->objects)),
              NULL);
  }
}

void fp_find_next_steps(fp_profile_report *r)
{
  for (size_t i = 0; i < r->objects.count; i++)
    find_false_sharing(r, &r->objects.items[i]);
  find_affine_groups(r);
  if (!r->counts.accesses) {
    suggest(r, "no_accesses", 0,
            r->profile->is_trace
                ? "The trace has no accesses to data."
                : "No access was measured. Build the code of interest with 'footprint cc', and "
                  "check that its --function or --lines cover code that ran.",
            NULL);
    return;
  }
  if (r->cycles < FP_SHARE_WORTH_A_LOOK * fp_cost_cycles(&r->counts, &r->machine)) {
    suggest(r, "none", 0,
            "Misses cost little in this run. Profile a larger input, or leave it as it is.", NULL);
    return;
  }
  suggest_for_threads(r);
  suggest_for_evictions(r);
  if (!r->steps.count)
    suggest(
        r, "none", 0,
        "No avoidable cause stands out: first touches fall only with less data, or smaller types.",
        NULL);
  if (r->profile->is_trace)
    suggest(r, "instrument", 0,
            "For source lines and the names of data, build the program with 'footprint cc'.", NULL);
}
