/* Windows of one length start at evenly spaced accesses, and one scan of each counts its lines in
 * every set. Lengths are bisected wherever the distribution changes. */
#include "model/misses/set_footprint.h"

#include "model/misses/scan.h"

#include <math.h>
#include <string.h>

enum { STARTS = 64, EXPECTED_LENGTHS = 64, MOST_COUNTED_SETS = 1 << 16, SCAN_WORK = 30000 };

/* Neighbouring lengths differ by less than this factor, or by less than so many steps a set. */
static const double closest_lengths = 1.08;
static const double least_change = 0.1;

typedef struct {
  fp_memory *memory;
  const fp_cache *cache;
  fp_arena *arena;
  double accesses;
  int64_t sets, scan_work;
  double *changes; /* by set: its lines less those of the set before */
  int64_t shift;
  double positions[STARTS];
  fp_moment starts[STARTS];
  fp_set_footprint set_footprint;
} filler;

static double accesses_in(const fp_compiled_nest *nest, fp_slice slice)
{
  fp_window window;
  window.items[0] = slice;
  window.count = slice.first <= slice.last;
  return fp_window_accesses(nest, &window);
}

/* Positions are estimates, so two that are close may come out in the wrong order. */
static bool precedes(const fp_compiled_nest *nest, const fp_moment *a, const fp_moment *b)
{
  unsigned level = fp_parting_level(nest, a, b);
  return a->at[level] != b->at[level] ? a->at[level] < b->at[level] : a->reference < b->reference;
}

/* Find the trip that holds the access at "position", and make that relative to the trip. */
static int64_t trip_at(const fp_compiled_nest *nest, const fp_nest_loop *loop, const int64_t *at,
                       double *position)
{
  fp_slice before = {loop, at, 0, 0, loop->begin, loop->end};
  int64_t high = 0;
  fp_loop_trips(loop, at, &before.first, &high);
  int64_t low = before.first;
  double passed = 0;
  while (low < high) {
    before.last = low + ((high - low) / 2);
    double accesses = accesses_in(nest, before);
    passed = accesses <= *position ? accesses : passed;
    low = accesses <= *position ? before.last + 1 : low;
    high = accesses <= *position ? high : before.last;
  }
  *position -= passed;
  return low;
}

static fp_moment moment_at(const fp_compiled_nest *nest, double position)
{
  fp_moment moment = {0};
  for (const fp_nest_loop *loop = nest->loops;;) {
    int64_t trip = moment.at[loop->level];
    fp_slice node = {loop, moment.at, trip, trip, loop->begin, loop->begin};
    for (double accesses = 0; node.end < loop->end && position >= accesses;) {
      position -= accesses;
      fp_node_of(nest, node.end, loop->level, &node.begin, &node.end);
      accesses = accesses_in(nest, node);
    }
    const fp_nest_reference *reference = &nest->references[node.begin];
    moment.reference = node.begin;
    if (reference->level == loop->level)
      return moment;
    loop = reference->loops[loop->level + 1];
    moment.at[loop->level] = trip_at(nest, loop, moment.at, &position);
  }
}

static bool add_run(int64_t first, int64_t last, double weight, void *user)
{
  const filler *f = user;
  int64_t rounds = (last - first + 1) / f->sets;
  int64_t begin = (first + f->shift) % f->sets;
  int64_t end = begin + ((last - first + 1) % f->sets);
  f->changes[0] += weight * (double)(rounds + (end >= f->sets));
  f->changes[begin] += weight;
  f->changes[end % f->sets] -= weight;
  return true;
}

/* Add the window's lines to the sets. False if that is too much work. */
static bool scan_window(filler *f, const fp_moment *from, const fp_moment *to, double *lines)
{
  fp_window window;
  fp_window_between(&window, f->memory->nest, from, to);
  fp_scan scan = {.slices = window.items,
                  .count = window.count,
                  .array_end = f->memory->nest->region->arrays.count,
                  .groups = 4,
                  .work_limit = SCAN_WORK};
  *lines += fp_scan_lines(f->memory, &scan).lines;
  if (!f->changes || *lines > 8 * (double)fp_cache_lines(f->cache))
    return false;
  scan.granule = f->sets << f->memory->line_bits;
  scan.groups = INT32_MAX;
  scan.work_limit = f->scan_work;
  scan.gives_up = true;
  scan.visit = add_run;
  scan.user = f;
  return fp_scan_lines(f->memory, &scan).is_exact;
}

static void add_level(const filler *f, fp_set_footprint_point *point, double lines, double weight)
{
  unsigned steps = fp_steps_of(f->cache);
  double level = lines < (double)f->cache->ways ? lines * steps / (double)f->cache->ways : steps;
  unsigned whole = (unsigned)level;
  point->chances[whole] += weight * (1 - (level - whole));
  point->chances[whole < steps ? whole + 1 : steps] += weight * (level - whole);
}

/* Lines that cannot be counted by set are taken as spread evenly. */
static void add_window(filler *f, fp_set_footprint_point *point, unsigned start)
{
  double end = f->positions[start] + point->window + 1;
  bool wraps = end >= f->accesses;
  fp_moment to = moment_at(f->memory->nest, wraps ? end - f->accesses : end);
  double lines = 0;
  if (f->changes)
    memset(f->changes, 0, f->sets * sizeof *f->changes);
  f->shift = 0;
  bool is_counted = true;
  if (wraps || precedes(f->memory->nest, &f->starts[start], &to))
    is_counted = scan_window(f, &f->starts[start], wraps ? NULL : &to, &lines);
  f->shift = (start * INT64_C(2654435761)) % f->sets;
  if (wraps)
    is_counted &= scan_window(f, NULL, &to, &lines);
  if (!is_counted || !f->changes) {
    add_level(f, point, lines / (double)f->sets, 1.0 / STARTS);
    return;
  }
  lines = 0;
  for (int64_t set = 0, next = 0; set < f->sets; set = next) {
    lines += f->changes[set];
    for (next = set + 1; next < f->sets && f->changes[next] == 0;)
      next++;
    add_level(f, point, fmax(0, lines), (double)(next - set) / (double)f->sets / STARTS);
  }
}

static fp_set_footprint_point point_at(filler *f, double window)
{
  fp_set_footprint_point point = {.window = window};
  for (unsigned start = 0; start < STARTS; start++)
    add_window(f, &point, start);
  return point;
}

/* List the points after "low", up to "high". */
static void bisect(filler *f, const fp_set_footprint_point *low, const fp_set_footprint_point *high)
{
  double change = 0;
  for (unsigned step = 1; step <= FP_MAX_STEPS; step++)
    change += step * (high->chances[step] - low->chances[step]);
  if (change < least_change || high->window < 2 + (closest_lengths * low->window)) {
    FP_PUSH(f->arena, f->set_footprint.points, *high);
    return;
  }
  fp_set_footprint_point middle = point_at(f, floor(sqrt((1 + low->window) * high->window)));
  bisect(f, low, &middle);
  bisect(f, &middle, high);
}

fp_set_footprint fp_find_set_footprint(fp_memory *memory, const fp_cache *cache, double accesses,
                                       int64_t work, fp_arena *arena)
{
  filler f = {.memory = memory,
              .cache = cache,
              .arena = arena,
              .accesses = accesses,
              .sets = fp_cache_sets(cache),
              .scan_work = work / STARTS / EXPECTED_LENGTHS,
              .set_footprint.accesses = accesses};
  if (accesses < STARTS)
    return f.set_footprint;
  if (f.sets > 1 && f.sets <= MOST_COUNTED_SETS)
    f.changes = FP_NEW_ARRAY(arena, double, f.sets);
  for (unsigned start = 0; start < STARTS; start++) {
    double jitter = fmod(0.5 + (0.6180339887 * start * start), 1);
    f.positions[start] = floor(accesses * (start + jitter) / STARTS);
    f.starts[start] = moment_at(memory->nest, f.positions[start]);
  }
  fp_set_footprint_point none = {.chances = {1}};
  fp_set_footprint_point all = point_at(&f, accesses - 1);
  FP_PUSH(arena, f.set_footprint.points, none);
  bisect(&f, &none, &all);
  return f.set_footprint;
}
