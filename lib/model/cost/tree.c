/* Traffic is found from the inside out, as each loop closes. If a cache holds what one trip
 * touches, the loop fetches its footprint once, but for reuses that span more trips than the cache
 * holds. Otherwise each trip misses what the loops inside it do. In between, where sets begin to
 * overflow, it is a mixture. The TLB is one more level, whose lines are pages. */
#include "model/cost/tree.h"

#include <math.h>
#include <string.h>

/* Sets fill unevenly, so misses set in around a cache's size: from this share of it up to that.
 * Where pages choose the set, they add their own unevenness. */
static const double BY_ADDRESS[] = {0.88, 1.24}, BY_PAGE[] = {0.5, 1.5}, IN_TLB[] = {0.7, 1.2};

/* As a share of all. */
static const double FEW_SETS = 0.125;

static const size_t NONE = SIZE_MAX;

typedef struct fp_tracked_access {
  fp_tree_access own;      /* whose box grows as loops close */
  size_t previous, next;   /* of the same array */
  fp_traffic traffic;      /* in one run of the loop that closed last */
  double unexpected_share; /* of its misses, those that no prefetcher expects */
  double conflict_share;   /* of those in the first cache, the ones that only its sets cause */
  double picks;            /* at random, in such a run */
  bool outruns_prefetchers;
  bool is_counted;
  /* In a loop's first access to an array, for all of its accesses to it: */
  fp_footprint trip, whole;
} tracked;

typedef struct fp_tree_body {
  size_t first_access;
  double share, core_cycles, idle_cycles;
} body;

double fp_overlapped(double a, double b)
{
  return sqrt(sqrt((a * a * a * a) + (b * b * b * b)));
}

static fp_geometry geometry_of(const fp_loop_tree *tree, const fp_tree_access *access)
{
  const fp_cache *first = &tree->model->machine->caches[0];
  return (fp_geometry){access->rank,
                       access->pitches,
                       access->grain,
                       (double)first->line,
                       tree->model->speeds.page_bytes,
                       (double)fp_cache_way_bytes(first)};
}

static unsigned tlb_level(const fp_loop_tree *tree)
{
  return tree->model->machine->cache_count;
}

double fp_tree_instances(const fp_loop_tree *tree)
{
  return tree->depth ? tree->loops[tree->depth - 1].runs * tree->loops[tree->depth - 1].trips : 1;
}

void fp_tree_open_loop(fp_loop_tree *tree, double trips)
{
  tree->loops[tree->depth] = (fp_open_loop){fmax(1, trips), fp_tree_instances(tree), false,
                                            tree->accesses.count, tree->core_cycles};
  tree->depth++;
}

void fp_tree_add_body(fp_loop_tree *tree, double instances, double core_cycles, double idle_cycles)
{
  tree->core_cycles += core_cycles;
  FP_PUSH(
      tree->arena, tree->bodies,
      (body){tree->accesses.count, instances / fp_tree_instances(tree), core_cycles, idle_cycles});
}

void fp_tree_add_access(fp_loop_tree *tree, const fp_tree_access *access)
{
  size_t index = tree->accesses.count, previous = index;
  while (previous-- > 0 && tree->accesses.items[previous].own.array != access->array)
    continue;
  if (!FP_PUSH(tree->arena, tree->accesses,
               (tracked){.own = *access,
                         .previous = previous,
                         .next = NONE,
                         .picks = 1,
                         .unexpected_share = 1}))
    return;
  if (previous != NONE)
    tree->accesses.items[previous].next = index;
  fp_geometry geometry = geometry_of(tree, access);
  fp_footprint size = fp_box_footprint(&access->box, &geometry);
  fp_traffic *traffic = &tree->accesses.items[index].traffic;
  for (unsigned level = 0; level < tlb_level(tree); level++) {
    traffic->misses[level] = size.lines;
    traffic->write_backs[level] = access->is_written ? size.lines : 0;
  }
  traffic->misses[tlb_level(tree)] = size.pages;
}

static tracked *next_of(const fp_loop_tree *tree, const tracked *access)
{
  return access->next == NONE ? NULL : &tree->accesses.items[access->next];
}

/* Of the loop that is closing. */
static const double *steps_of(const fp_loop_tree *tree, const tracked *access)
{
  return access->own.steps + ((size_t)tree->depth * access->own.rank);
}

/* References that the first "depth" loops move differently, such as a[i] and a[j], seldom meet. */
static bool stay_together(const tracked *a, const tracked *b, unsigned depth)
{
  for (unsigned i = 0; i < depth * a->own.rank; i++)
    if (a->own.steps[i] != b->own.steps[i])
      return false;
  return a->own.key == b->own.key && a->own.scatters == b->own.scatters;
}

static void add_footprint(fp_footprint *sum, fp_footprint term)
{
  sum->set_share = term.lines > sum->lines ? term.set_share : sum->set_share;
  sum->lines += term.lines;
  sum->pages += term.pages;
  sum->runs += term.runs;
}

static bool scatters(const fp_loop_tree *tree, const tracked *access)
{
  return access->own.scatters >> tree->depth & 1;
}

static double distinct(double visits, double places)
{
  return -places * expm1(-visits / places);
}

/* What "picks" copies of "one" cover, each placed at random. */
static fp_footprint scattered(fp_footprint one, double picks, double reach,
                              const fp_geometry *geometry)
{
  if (picks <= 1)
    return one;
  double lines = distinct(one.lines * picks, fmax(one.lines, reach / geometry->line));
  return (fp_footprint){lines, distinct(one.pages * picks, fmax(one.pages, reach / geometry->page)),
                        lines * one.runs / one.lines, 1};
}

/* What "first" and the later accesses to its array touch in "trips" trips of the closing loop. */
static fp_footprint measure(const fp_loop_tree *tree, tracked *first, double trips,
                            bool only_written)
{
  fp_geometry geometry = geometry_of(tree, &first->own);
  fp_footprint sum = {0};
  for (tracked *each = first; each; each = next_of(tree, each))
    each->is_counted = only_written && !each->own.is_written;
  for (tracked *leader = first; leader; leader = next_of(tree, leader)) {
    if (leader->is_counted)
      continue;
    fp_box_union all;
    all.count = 0;
    for (tracked *each = leader; each; each = next_of(tree, each)) {
      if (each->is_counted || !stay_together(leader, each, tree->depth + (trips == 1)))
        continue;
      fp_box box;
      memcpy(&box, &each->own.box, geometry.rank * sizeof *box.sides);
      if (trips > 1)
        fp_box_repeat(&box, &geometry, steps_of(tree, each), trips);
      fp_box_union_add(&all, &geometry, &box);
      each->is_counted = true;
    }
    add_footprint(&sum, scattered(fp_box_union_footprint(&all, &geometry),
                                  leader->picks * (scatters(tree, leader) ? trips : 1),
                                  leader->own.reach, &geometry));
  }
  return sum;
}

static double units_at(const fp_loop_tree *tree, const fp_footprint *size, unsigned level)
{
  return level == tlb_level(tree) ? size->pages : size->lines;
}

/* Return the share of a level that would hold "all", in the sets where "own" lies. */
static double pressure(const fp_loop_tree *tree, const fp_footprint *own, const fp_footprint *all,
                       unsigned level)
{
  const fp_machine *machine = tree->model->machine;
  if (level == tlb_level(tree))
    return all->pages / tree->model->speeds.tlb_entries;
  double bytes =
      (double)machine->caches[level].bytes * (level >= 2 ? tree->model->speeds.outer_share : 1);
  return (all->lines - own->lines + (own->lines / own->set_share)) *
         (double)machine->caches[0].line / bytes;
}

static double hit_share(const fp_loop_tree *tree, double pressure, unsigned level)
{
  const fp_cache *cache = &tree->model->machine->caches[level];
  bool is_paged = (double)cache->bytes > (double)cache->ways * tree->model->speeds.page_bytes;
  const double *range = level == tlb_level(tree) ? IN_TLB : is_paged ? BY_PAGE : BY_ADDRESS;
  double share = (range[1] - (pressure * (1 + (level ? 0 : tree->margin)))) / (range[1] - range[0]);
  return share < 0 ? 0 : share > 1 ? 1 : share;
}

/* The loop that is closing, and its footprints over all arrays. */
typedef struct {
  const fp_open_loop *loop;
  fp_footprint trip, whole;
} closing;

/* Return what the loop fetches of one array from a level that holds one trip. If it holds k, each
 * further trip fetches what k + 1 touch and k do not. */
static double fetched_once(const fp_loop_tree *tree, const closing *c, tracked *first,
                           unsigned level)
{
  double trips = c->loop->trips, whole = units_at(tree, &first->whole, level);
  double least = pressure(tree, &first->trip, &c->trip, level);
  double most = pressure(tree, &first->whole, &c->whole, level);
  if (most <= 1 || most <= least || trips <= 2 || c->loop->is_tiled)
    return whole;
  if (scatters(tree, first))
    return whole + ((1 - (1 / most)) * ((trips * units_at(tree, &first->trip, level)) - whole));
  if (first->next == NONE)
    return whole;
  double held = fmax(1, floor(1 + ((1 - least) / (most - least) * (trips - 1))));
  fp_footprint before = held > 1 ? measure(tree, first, held, false) : first->trip;
  fp_footprint after = measure(tree, first, held + 1, false);
  double added = units_at(tree, &after, level) - units_at(tree, &before, level);
  return fmax(whole, units_at(tree, &before, level) + ((trips - held) * added));
}

static double written_share(const fp_loop_tree *tree, const closing *c, tracked *first)
{
  bool reads = false, writes = false;
  for (const tracked *each = first; each; each = next_of(tree, each))
    *(each->own.is_written ? &writes : &reads) = true;
  if (!reads || !writes)
    return writes;
  return fmin(1, measure(tree, first, c->loop->trips, true).lines / first->whole.lines);
}

/* A loop of two and a half trips starts three times. */
static double repeats_of(const fp_loop_tree *tree, const closing *c, const tracked *access)
{
  for (unsigned r = 0; r < access->own.rank; r++)
    if (steps_of(tree, access)[r] != 0)
      return c->loop->trips;
  return ceil(c->loop->trips);
}

/* The accesses share what is fetched once in proportion to their misses so far. */
static void close_level(const fp_loop_tree *tree, const closing *c, tracked *first, unsigned level,
                        double written)
{
  double hits =
      c->loop->is_tiled ? 1 : hit_share(tree, pressure(tree, &first->trip, &c->trip, level), level);
  double once = hits > 0 ? hits * fetched_once(tree, c, first, level) : 0;
  double misses = 0, write_backs = 0;
  for (const tracked *each = first; each; each = next_of(tree, each)) {
    misses += each->traffic.misses[level];
    write_backs += each->traffic.write_backs[level];
  }
  for (tracked *each = first; each; each = next_of(tree, each)) {
    double again = hits < 1 ? (1 - hits) * repeats_of(tree, c, each) : 0;
    each->traffic.misses[level] *= again + (once / misses);
    if (write_backs > 0)
      each->traffic.write_backs[level] *= again + (once * written / write_backs);
  }
}

/* Return the share of the array's misses in the first cache that fetch lines again because they lie
 * in few of its sets. */
static double conflict_share(const fp_loop_tree *tree, const closing *c, const tracked *first)
{
  if (first->trip.set_share > FEW_SETS || c->loop->is_tiled)
    return 0;
  double crowded = 1 - hit_share(tree, pressure(tree, &first->trip, &c->trip, 0), 0);
  double reused = 1 - (first->whole.lines / (c->loop->trips * first->trip.lines));
  return crowded * fmax(0, reused);
}

static void close_array(const fp_loop_tree *tree, const closing *c, tracked *first)
{
  const fp_speeds *speeds = &tree->model->speeds;
  double written = written_share(tree, c, first);
  for (unsigned level = 0; level <= tlb_level(tree); level++)
    close_level(tree, c, first, level, written);
  fp_geometry geometry = geometry_of(tree, &first->own);
  double conflicts = conflict_share(tree, c, first);
  for (tracked *each = first; each; each = next_of(tree, each)) {
    each->conflict_share = fmax(each->conflict_share, conflicts);
    /* Runs that grow side by side are only followed while they are few. */
    each->outruns_prefetchers |= first->trip.runs > 2 && c->trip.runs > speeds->prefetch_streams;
    each->picks *= scatters(tree, each) ? c->loop->trips : 1;
    if (!each->outruns_prefetchers || c->loop->is_tiled)
      each->unexpected_share =
          fmin(1, speeds->prefetch_delay * first->whole.runs / first->whole.lines);
    fp_box_repeat(&each->own.box, &geometry, steps_of(tree, each), c->loop->trips);
  }
}

/* Hits in an inner cache do not refresh a line in a shared inclusive one, so it is lost when that
 * has filled, at most once between two uses. Meanwhile G - 1 neighbours stream from memory. */
static void add_inclusion_victims(fp_loop_tree *tree, const closing *c)
{
  const fp_machine *machine = tree->model->machine;
  double trips = c->loop->trips, line = (double)machine->caches[0].line;
  for (unsigned level = 1; level < machine->cache_count && trips > 1; level++) {
    const fp_cache *outer = &machine->caches[level];
    if (outer->sharers < 2 || !outer->is_inclusive)
      continue;
    double streamed = (1 - (1 / fmax(1, machine->defensiveness))) *
                      (tree->core_cycles - c->loop->earlier_cycles) / c->loop->runs /
                      tree->model->speeds.misses[machine->cache_count - 1].line;
    double held = hit_share(tree, c->trip.lines * line / (double)outer[-1].bytes, level - 1) *
                  ((trips * c->trip.lines) - c->whole.lines) / (trips - 1);
    double losses = fmin(trips - 1, fmax(c->whole.lines, streamed) * line / (double)outer->bytes);
    tree->inclusion_victims = fmax(tree->inclusion_victims, held * losses * c->loop->runs);
  }
}

static bool is_first_in(const tracked *access, size_t first_access)
{
  return access->previous == NONE || access->previous < first_access;
}

double fp_tree_close_loop(fp_loop_tree *tree)
{
  closing c = {.loop = &tree->loops[--tree->depth]};
  size_t first = c.loop->first_access, end = tree->accesses.count;
  bool is_perfect = first == tree->measured_first && end == tree->measured_end;
  for (tracked *each = tree->accesses.items + first; each < tree->accesses.items + end; each++) {
    if (!is_first_in(each, first))
      continue;
    each->trip = is_perfect ? each->whole : measure(tree, each, 1, false);
    each->whole = c.loop->trips > 1 ? measure(tree, each, c.loop->trips, false) : each->trip;
    add_footprint(&c.trip, each->trip);
    add_footprint(&c.whole, each->whole);
  }
  for (size_t i = first; i < end && (c.loop->trips > 1 || !is_perfect); i++)
    if (is_first_in(&tree->accesses.items[i], first))
      close_array(tree, &c, &tree->accesses.items[i]);
  add_inclusion_victims(tree, &c);
  tree->measured_first = first;
  tree->measured_end = end;
  return c.whole.lines * (double)tree->model->machine->caches[0].line;
}

/* Cycles that the core can work through, and that it must wait. */
typedef struct {
  double hidden, exposed;
  double writing; /* of both */
} transfers;

/* "kept" is the share of each level's misses that the run before has spared this one. */
static void add_transfers(const fp_loop_tree *tree, const tracked *access, double share,
                          const double *kept, fp_traffic *traffic, transfers *sum)
{
  const fp_speeds *speeds = &tree->model->speeds;
  for (unsigned level = 0; level <= tlb_level(tree); level++) {
    fp_miss_price price =
        level < tlb_level(tree) ? speeds->misses[level] : (fp_miss_price){speeds->page_walk, 0, 0};
    double misses = share * (1 - kept[level]) * access->traffic.misses[level];
    double write_backs = share * (1 - kept[level]) * access->traffic.write_backs[level];
    traffic->misses[level] += misses;
    traffic->write_backs[level] += write_backs;
    sum->hidden += (misses * price.line) + (write_backs * price.write_back);
    sum->writing += write_backs * (price.write_back + (level ? 0 : speeds->fill));
    sum->exposed += misses * access->unexpected_share * price.unexpected;
    sum->exposed += level ? 0 : (misses + write_backs) * speeds->fill;
    sum->exposed +=
        level ? 0 : (misses + (2 * write_backs)) * access->conflict_share * speeds->conflict;
  }
}

static void find_kept(const fp_loop_tree *tree, const tracked *access, const fp_footprint *all,
                      double *kept)
{
  while (access->previous != NONE)
    access = &tree->accesses.items[access->previous];
  for (unsigned level = 0; level <= tlb_level(tree); level++)
    kept[level] = hit_share(tree, pressure(tree, &access->whole, all, level), level);
}

fp_cost fp_tree_cost(const fp_loop_tree *tree, double other_bytes)
{
  fp_footprint all = {0};
  for (size_t i = 0; i < tree->accesses.count; i++)
    if (tree->accesses.items[i].previous == NONE)
      add_footprint(&all, tree->accesses.items[i].whole);
  fp_cost cost = {.core_cycles = tree->core_cycles,
                  .bytes = all.lines * (double)tree->model->machine->caches[0].line};
  all.lines += other_bytes / (double)tree->model->machine->caches[0].line;
  all.pages += other_bytes / tree->model->speeds.page_bytes;
  for (size_t b = 0; b < tree->bodies.count; b++) {
    const body *own = &tree->bodies.items[b];
    size_t end = b + 1 < tree->bodies.count ? own[1].first_access : tree->accesses.count;
    double kept[FP_MAX_CACHES + 1] = {0};
    transfers moved = {0};
    for (size_t i = own->first_access; i < end; i++) {
      find_kept(tree, &tree->accesses.items[i], &all, kept);
      add_transfers(tree, &tree->accesses.items[i], own->share, kept, &cost.traffic, &moved);
    }
    cost.write_cycles += moved.writing;
    cost.transfer_cycles += moved.hidden + moved.exposed;
    cost.cycles +=
        fmax(fp_overlapped(own->core_cycles, moved.hidden),
             fp_overlapped(own->core_cycles - own->idle_cycles, moved.hidden) + moved.exposed);
  }
  const fp_miss_price *memory = &tree->model->speeds.misses[tlb_level(tree) - 1];
  cost.cycles += tree->inclusion_victims * (memory->line + memory->unexpected);
  return cost;
}
