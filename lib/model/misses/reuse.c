/* An access misses an LRU cache if more lines of its set than the cache has ways were touched since
 * its own line was. Addresses are known, so those lines are counted, not guessed. */
#include "model/misses/reuse.h"

#include "model/misses/scan.h"
#include "model/misses/touch.h"
#include "support/number.h"

#include <math.h>

enum { ALL_ROWS = INT32_MAX, SCAN_WORK = 30000, EXACT_WORK = 3000000 };

typedef struct {
  int64_t line, sets, ways;
  double found;
  bool is_spoilt;
} set_count;

/* How many of the lines "first" to "last" share a set with "line". */
static inline int64_t count_alike(int64_t first, int64_t last, int64_t line, int64_t sets)
{
  if (sets & (sets - 1))
    return fp_floor_divide(last - line, sets) - fp_floor_divide(first - 1 - line, sets);
  int bits = __builtin_ctzll(sets);
  return ((last - line) >> bits) - ((first - 1 - line) >> bits);
}

static bool count_in_set(int64_t first, int64_t last, double weight, void *user)
{
  set_count *count = user;
  count->found += weight * (double)count_alike(first, last, count->line, count->sets);
  return count->found <= (double)count->ways;
}

static fp_scan scan_of(const fp_judge *judge, const fp_window *window, int64_t groups)
{
  return (fp_scan){.slices = window->items,
                   .count = window->count,
                   .array_end = judge->memory->nest->region->arrays.count,
                   .groups = judge->is_exact ? ALL_ROWS : groups,
                   .work_limit = judge->is_exact ? EXACT_WORK : SCAN_WORK};
}

static bool is_near_a_capacity(const fp_judge *judge, double distance, double tolerance)
{
  for (unsigned c = 0; c < judge->count; c++)
    if (!(judge->never_evict >> c & 1) &&
        fabs(distance - fp_cache_lines(judge->caches[c])) < tolerance * distance)
      return true;
  return false;
}

/* A distance is found only as closely as it takes to tell a hit from a miss. */
static double find_distance(fp_judge *judge, const fp_window *window, fp_outline *outline)
{
  static const struct {
    int64_t groups;
    double tolerance;
  } passes[] = {{3, 0.12}, {12, 0.02}, {ALL_ROWS, 0}};
  fp_scan_result result = {0};
  for (size_t p = 0; p < FP_LENGTH(passes); p++) {
    fp_scan scan = scan_of(judge, window, passes[p].groups);
    scan.gives_up = p > 0;
    scan.outline = p > 0 ? NULL : outline;
    fp_scan_result closer = fp_scan_lines(judge->memory, &scan);
    if (closer.gave_up)
      break;
    result = closer;
    if (result.is_exact || !is_near_a_capacity(judge, result.lines, passes[p].tolerance))
      break;
  }
  judge->is_exact &= result.is_exact;
  return result.lines > 1 ? result.lines : 1;
}

/* Ask of each line in the set whether the window touches it. */
static void try_lines_of_set(fp_memory *memory, const fp_window *window, int64_t first, int64_t end,
                             set_count *set)
{
  int64_t ahead = (set->line - first) % set->sets;
  set->found = 0;
  for (int64_t line = first + ahead + (ahead < 0 ? set->sets : 0);
       line < end && set->found <= (double)set->ways; line += set->sets) {
    memory->work += window->count;
    set->found += fp_window_touches(memory, window, line);
  }
}

/* Scanning the window is cheap if it is small, and trying the set's lines if they are few. The scan
 * goes first, until it has cost as much as the other way would. */
static double lines_in_set(fp_judge *judge, const fp_window *window, int64_t line,
                           const fp_cache *cache, fp_family arrays)
{
  fp_memory *memory = judge->memory;
  set_count set = {line, fp_cache_sets(cache), cache->ways, 0, false};
  int64_t first =
      arrays.first_array ? memory->places[arrays.first_array].begin >> memory->line_bits : 0;
  int64_t end = ((memory->places[arrays.array_end - 1].end - 1) >> memory->line_bits) + 1;
  int64_t cost_of_trying = (end - first) / set.sets * 2 * window->count;
  fp_scan scan = scan_of(judge, window, ALL_ROWS);
  scan.first_array = arrays.first_array;
  scan.array_end = arrays.array_end;
  scan.granule = set.sets << memory->line_bits;
  scan.gives_up = cost_of_trying < 4 * scan.work_limit;
  scan.work_limit = scan.gives_up ? cost_of_trying : 4 * scan.work_limit;
  scan.visit = count_in_set;
  scan.user = &set;
  fp_scan_result result = fp_scan_lines(memory, &scan);
  if (scan.gives_up && !result.is_exact)
    try_lines_of_set(memory, window, first, end, &set);
  else
    judge->is_exact &= result.is_exact;
  return set.found;
}

/* Rows that stand for others say nothing of those others' sets, and spoil the count. */
static bool count_visited_in_set(int64_t first, int64_t last, double weight, void *user)
{
  count_in_set(first, last, weight, user);
  ((set_count *)user)->is_spoilt |= weight != 1;
  return true;
}

fp_window_lines fp_count_window(fp_judge *judge, const fp_window *window, int64_t line,
                                const fp_cache *cache, fp_family arrays)
{
  set_count set = {line, fp_cache_sets(cache), cache->ways, 0, false};
  fp_scan scan = scan_of(judge, window, set.sets > 1 ? 2 : 8);
  scan.first_array = arrays.first_array;
  scan.array_end = arrays.array_end;
  scan.visit = count_visited_in_set;
  scan.user = &set;
  fp_scan_result all = fp_scan_lines(judge->memory, &scan);
  if (set.sets == 1)
    return (fp_window_lines){all.lines, all.lines};
  if (set.is_spoilt || !all.is_exact)
    set.found = round(lines_in_set(judge, window, line, cache, arrays));
  return (fp_window_lines){all.lines, fmin(set.found, (double)set.ways + 1)};
}

/* The outline mostly decides, without another scan. */
static bool overflows_set(fp_judge *judge, const fp_window *window, const fp_outline *outline,
                          int64_t line, const fp_cache *cache)
{
  int64_t sets = fp_cache_sets(cache);
  int64_t least = 0;
  int64_t most = 0;
  for (const fp_line_run *run = outline->runs; run < outline->runs + outline->count; run++) {
    int64_t lines = count_alike(run->first, run->last, line, sets);
    least += run->weight > 0 ? lines : 0;
    most += lines;
  }
  judge->memory->work += (int64_t)outline->count / 8;
  if (least > cache->ways || most <= cache->ways)
    return least > cache->ways;
  fp_family all = {0, judge->memory->nest->region->arrays.count};
  return lines_in_set(judge, window, line, cache, all) > (double)cache->ways;
}

/* Fill in the distance, and the misses among the caches "asked". */
static void judge_window(fp_judge *judge, int64_t line, const fp_window *window, unsigned asked,
                         fp_verdict *verdict)
{
  fp_outline outline;
  verdict->distance = find_distance(judge, window, &outline);
  for (unsigned c = 0; c < judge->count; c++) {
    const fp_cache *cache = judge->caches[c];
    if (!((asked & ~judge->never_evict) >> c & 1))
      continue;
    bool misses = verdict->distance > fp_cache_lines(cache);
    verdict->capacity_misses |= misses << c;
    if (cache->ways * cache->line < cache->bytes && verdict->distance > (double)cache->ways)
      misses = overflows_set(judge, window, &outline, line, cache);
    verdict->misses |= misses << c;
  }
}

static void reuse_window(fp_window *window, const fp_judge *judge, const fp_moment *before,
                         const fp_moment *now)
{
  fp_window_between(window, judge->memory->nest, before, now);
  fp_window_include(window, judge->memory->nest, now);
}

/* Return those of the caches "asked" in which the accesses between two touches of "line" are enough
 * to evict it. They do if no other touch lies between. */
static unsigned can_evict(fp_judge *judge, int64_t line, const fp_moment *before,
                          const fp_moment *now, unsigned asked)
{
  fp_window window;
  fp_verdict wait = {0};
  reuse_window(&window, judge, before, now);
  judge_window(judge, line, &window, asked, &wait);
  return wait.misses;
}

/* The most parts that are looked into. */
enum { PARTS = 256, PARTS_WITHOUT_SETS = 4 };

/* The longest waits on the way to "write" are those that leave the largest part of the nest that
 * holds only "touch", and those that enter the one that holds only "write". Move "touch" to where
 * one starts, and return whether it moved. */
static bool skip_towards(fp_judge *judge, int64_t line, fp_moment *touch, const fp_moment *write,
                         bool is_leaving)
{
  const fp_compiled_nest *nest = judge->memory->nest;
  unsigned level = fp_parting_level(nest, touch, write);
  bool same_trip = touch->at[level] == write->at[level];
  fp_window window;
  fp_window_between(&window, nest, touch, write);
  for (unsigned i = window.count; i-- > 0;) {
    const fp_slice *slice = &window.items[i];
    const fp_moment *owner = slice->at == write->at ? write : touch;
    bool is_between =
        slice->loop->level == level && (same_trip || slice->first != owner->at[level]);
    fp_moment later;
    if ((is_between ? !is_leaving : owner == touch) &&
        fp_find_touch(judge->memory, slice, (fp_touch_query){line, true, false}, &later)) {
      *touch = later;
      return true;
    }
  }
  return false;
}

/* Follow the longest waits, or all if the judge is exact. "has_skipped" says if any was left out.
 */
static unsigned survives_longest(fp_judge *judge, int64_t line, fp_moment touch,
                                 const fp_moment *write, unsigned resident, bool *has_skipped)
{
  for (int step = 0; resident & ~judge->never_evict; step++) {
    if (!judge->is_exact && step > 0)
      *has_skipped |= skip_towards(judge, line, &touch, write, step % 2);
    fp_moment next;
    bool has_more =
        fp_find_touch_between(judge->memory, &touch, write, (fp_touch_query){.line = line}, &next);
    resident &= ~can_evict(judge, line, &touch, has_more ? &next : write, resident);
    if (!has_more)
      break;
    touch = next;
  }
  return resident;
}

/* Find a touch near the middle of the slice. */
static bool find_middle_of(fp_memory *memory, const fp_slice *slice, int64_t line,
                           fp_moment *middle)
{
  fp_slice early = *slice;
  fp_slice late = *slice;
  early.last = early.first + ((early.last - early.first) / 2);
  late.first = early.last + 1;
  return fp_find_touch(memory, &early, (fp_touch_query){line, true, false}, middle) ||
         (late.first <= late.last &&
          fp_find_touch(memory, &late, (fp_touch_query){.line = line}, middle));
}

/* Find a touch between the two, in the outermost loop that has one. */
static bool find_middle(fp_memory *memory, int64_t line, const fp_moment *from, const fp_moment *to,
                        fp_moment *middle)
{
  fp_window window;
  fp_window_between(&window, memory->nest, from, to);
  for (unsigned rank = 0; rank < 2 * FP_LEVELS; rank++)
    for (const fp_slice *slice = window.items; slice < window.items + window.count; slice++)
      if ((2 * slice->loop->level) + (slice->first == slice->last) == rank &&
          find_middle_of(memory, slice, line, middle))
        return true;
  return false;
}

/* Return those of the caches "asked" that are seen to evict the line between the two touches. Each
 * part that is looked into costs one of "parts". */
static unsigned find_evictions(fp_judge *judge, int64_t line, const fp_moment *from,
                               const fp_moment *to, unsigned asked, int *parts)
{
  --*parts;
  asked = can_evict(judge, line, from, to, asked);
  fp_moment middle;
  if (!asked || !find_middle(judge->memory, line, from, to, &middle))
    return asked;
  if (*parts < 2) {
    bool has_skipped = false;
    return asked & ~survives_longest(judge, line, *from, to, asked, &has_skipped);
  }
  int later = *parts / 2;
  *parts -= later;
  unsigned evicted = find_evictions(judge, line, from, &middle, asked, parts);
  *parts += later;
  if (asked & ~evicted)
    evicted |= find_evictions(judge, line, &middle, to, asked & ~evicted, parts);
  return evicted;
}

/* Return those of the caches "resident" in which the line stays from "touch" until "write".
 *
 * The line leaves if any wait between two of its touches is too long, and there may be millions.
 * The longest are tried first. A set conflict can strike in any of the others, so their time is
 * halved until each part is too short to evict the line, or is a single wait. */
static unsigned stays_until(fp_judge *judge, int64_t line, const fp_moment *touch,
                            const fp_moment *write, unsigned resident)
{
  bool has_skipped = false;
  resident = survives_longest(judge, line, *touch, write, resident, &has_skipped);
  unsigned asked = resident & ~judge->never_evict;
  int parts = PARTS_WITHOUT_SETS;
  for (unsigned c = 0; c < judge->count; c++)
    if (asked >> c & 1 && fp_cache_sets(judge->caches[c]) > 1)
      parts = PARTS;
  if (has_skipped && asked)
    resident &= ~find_evictions(judge, line, touch, write, asked, &parts);
  return resident;
}

/* Each miss starts a stay in the cache, which ends with a write-back if it holds a write. */
static void find_write_backs(fp_judge *judge, int64_t line, const fp_moment *now,
                             fp_verdict *verdict)
{
  fp_moment write = *now;
  if (judge->memory->nest->references[now->reference].source->kind == FP_WRITE)
    verdict->write_backs = verdict->misses;
  else if (fp_find_touch_between(judge->memory, now, NULL, (fp_touch_query){line, false, true},
                                 &write))
    verdict->write_backs = stays_until(judge, line, now, &write, verdict->misses);
  verdict->writer = write.reference;
}

static double time_after_last_touch(fp_memory *memory, int64_t line, fp_moment touch)
{
  fp_window window;
  fp_slice region = fp_whole_region(memory->nest);
  fp_find_touch(memory, &region, (fp_touch_query){line, true, false}, &touch);
  fp_window_between(&window, memory->nest, &touch, NULL);
  return 1 + fp_window_accesses(memory->nest, &window);
}

fp_verdict fp_judge_access(fp_judge *judge, int64_t line, const fp_moment *before,
                           const fp_moment *now)
{
  const fp_compiled_nest *nest = judge->memory->nest;
  unsigned all = (1U << judge->count) - 1;
  fp_verdict verdict = {.reference = now->reference};
  fp_window window;
  reuse_window(&window, judge, before, now);
  if (!judge->skips_times)
    verdict.time = fmax(1, fp_window_accesses(nest, &window));
  if (before && judge->study) {
    verdict.note = judge->study(judge, line, &window);
  } else if (before) {
    judge_window(judge, line, &window, all, &verdict);
  } else {
    verdict.time_after = judge->skips_times ? 0 : time_after_last_touch(judge->memory, line, *now);
    verdict.misses = verdict.capacity_misses = all;
  }
  if (verdict.misses && !judge->is_read_only)
    find_write_backs(judge, line, now, &verdict);
  return verdict;
}
