/* Accesses are gathered in batches, which each cache then runs through. A regular loop is not
 * interpreted: its first two iterations give each access's address and stride. */
#include "simulate/simulate.h"

#include "region/layout.h"
#include "simulate/lru.h"
#include "simulate/walk.h"

enum { BATCH = 1024 };

static const double max_accesses = 1e10;
static const double max_bytes = 1 << 30;

typedef struct {
  const fp_region *region;
  const fp_machine *machine;
  fp_arena arena;
  const fp_placement *places;
  int64_t span;

  /* Of each level, the cache itself and a fully associative twin, which may be the same. */
  fp_lru *actual[FP_MAX_CACHES], *associative[FP_MAX_CACHES];
  int64_t least_line, least_ways;

  int64_t total;
  int64_t *accesses; /* of each reference */
  fp_lru_access *batch;
  size_t count;
  fp_lru_access *iteration; /* of the regular loop that is running */
  int64_t *strides;
} simulator;

static void flush(simulator *s)
{
  for (unsigned level = 0; level < s->machine->level_count; level++) {
    fp_lru_feed(s->actual[level], s->batch, s->count);
    if (s->associative[level] != s->actual[level])
      fp_lru_feed(s->associative[level], s->batch, s->count);
  }
  s->count = 0;
}

/* Append the instance's accesses to the batch, which has room for two iterations beyond BATCH. */
static void gather_instance(fp_interpreter *walk, const fp_instruction *step)
{
  simulator *s = walk->user;
  for (size_t i = 0; i < step->touches->count; i++) {
    const fp_touch *touch = &step->touches->items[i];
    if (touch->guard && !fp_expression_value(touch->guard, walk->variables))
      continue;
    const fp_reference *reference = touch->reference;
    const fp_placement *place = &s->places[reference->array->index];
    int64_t address = place->base;
    for (unsigned d = 0; d < reference->array->rank; d++)
      address += place->strides[d] * fp_expression_value(touch->subscripts[d], walk->variables);
    s->batch[s->count++] = (fp_lru_access){address, reference->index, reference->kind == FP_WRITE};
  }
}

/* The estimate is from a sample, so a region may prove too long only as it runs. */
static bool count_accesses(fp_interpreter *walk, const fp_lru_access *first, size_t width,
                           int64_t times)
{
  simulator *s = walk->user;
  walk->stopped |= (double)s->total + (double)width * (double)times > 2 * max_accesses;
  if (walk->stopped)
    return false;
  for (size_t i = 0; i < width; i++)
    s->accesses[first[i].reference] += times;
  s->total += (int64_t)width * times;
  return true;
}

static void run_instance(fp_interpreter *walk, const fp_instruction *step)
{
  simulator *s = walk->user;
  size_t start = s->count;
  gather_instance(walk, step);
  count_accesses(walk, s->batch + start, s->count - start, 1);
  if (s->count >= BATCH)
    flush(s);
}

/* Set "iteration" and "strides", leave the first iteration in the batch, and return its length. */
static size_t measure_strides(fp_interpreter *walk, const fp_instruction *loop)
{
  simulator *s = walk->user;
  size_t start = s->count;
  walk->instance = gather_instance;
  fp_walk_run(walk, loop->body);
  size_t width = s->count - start;
  walk->variables[loop->counter] += loop->increment;
  fp_walk_run(walk, loop->body);
  walk->instance = run_instance;
  s->count = start + width;
  for (size_t i = 0; i < width; i++) {
    s->iteration[i] = s->batch[start + i];
    s->strides[i] = s->batch[start + width + i].address - s->iteration[i].address;
  }
  return width;
}

/* An iteration that touches the same lines as the one before, and no more of them than a set holds,
 * only hits and leaves every cache as it was. It is dropped. */
static void run_regular_loop(fp_interpreter *walk, const fp_instruction *loop, int64_t trips)
{
  simulator *s = walk->user;
  size_t width = measure_strides(walk, loop);
  if (!count_accesses(walk, s->iteration, width, trips) || !width)
    return;
  const int64_t line = s->least_line;
  const int64_t may_evict = (int64_t)width > s->least_ways ? line : 0;
  fp_lru_access *restrict iteration = s->iteration;
  const int64_t *restrict strides = s->strides;
  for (int64_t trip = 1;; trip++) {
    if (s->count >= BATCH)
      flush(s);
    if (trip == trips)
      return;
    fp_lru_access *restrict out = s->batch + s->count;
    int64_t changed_bits = may_evict;
    for (size_t i = 0; i < width; i++) {
      int64_t address = iteration[i].address + strides[i] * trip;
      changed_bits |= address ^ (address - strides[i]);
      out[i] = iteration[i];
      out[i].address = address;
    }
    s->count += changed_bits >= line ? width : 0;
  }
}

static fp_cache fully_associative(fp_cache cache)
{
  cache.ways = cache.bytes / cache.line;
  return cache;
}

static bool refuse(const fp_region *region, const char *verb, double amount, const char *unit,
                   double limit, fp_error *error)
{
  return fp_fail(error, FP_BAD_INPUT,
                 "%s:%u:%u: '%s' %s %.3g %s, and the limit for simulation is %.3g: give smaller "
                 "sizes with --param",
                 region->file, region->position.line, region->position.column, region->function,
                 verb, amount, unit, limit);
}

static bool check_limits(const simulator *s, const fp_instruction *program, fp_error *error)
{
  double accesses = fp_walk_estimate(program);
  if (accesses > max_accesses)
    return refuse(s->region, "makes about", accesses, "accesses", max_accesses, error);
  double bytes = 0;
  for (unsigned level = 0; level < s->machine->level_count; level++) {
    const fp_cache *cache = &s->machine->caches[level];
    fp_cache twin = fully_associative(*cache);
    bytes += fp_lru_bytes(cache, s->span);
    bytes += twin.ways == cache->ways ? 0 : fp_lru_bytes(&twin, s->span);
  }
  return bytes <= max_bytes || refuse(s->region, "has arrays so large that it needs",
                                      bytes / 0x1p30, "GiB", max_bytes / 0x1p30, error);
}

/* A loop's body may hold a statement several times, but runs at most one copy an iteration. */
static bool allocate(simulator *s)
{
  size_t references = s->region->references.count;
  s->least_line = s->least_ways = INT64_MAX;
  for (unsigned level = 0; level < s->machine->level_count; level++) {
    const fp_cache *cache = &s->machine->caches[level];
    fp_cache twin = fully_associative(*cache);
    s->actual[level] = fp_lru_new(cache, s->span, references, &s->arena);
    s->associative[level] = twin.ways == cache->ways
                                ? s->actual[level]
                                : fp_lru_new(&twin, s->span, references, &s->arena);
    s->least_line = cache->line < s->least_line ? cache->line : s->least_line;
    s->least_ways = cache->ways < s->least_ways ? cache->ways : s->least_ways;
  }
  s->accesses = FP_NEW_ARRAY(&s->arena, int64_t, references);
  s->batch = FP_NEW_ARRAY(&s->arena, fp_lru_access, BATCH + 2 * references);
  s->iteration = FP_NEW_ARRAY(&s->arena, fp_lru_access, references);
  s->strides = FP_NEW_ARRAY(&s->arena, int64_t, references);
  return !s->arena.failed;
}

/* Return the program if it is within the limits. */
static const fp_instruction *prepare(simulator *s, fp_error *error)
{
  const fp_region *region = s->region;
  const fp_instruction *program = fp_program_compile(region, &s->arena, error);
  s->places = program ? fp_region_layout(region, s->machine->align, &s->arena, error) : NULL;
  if (!s->places)
    return NULL;
  s->span = region->arrays.count ? s->places[region->arrays.count - 1].end : 0;
  return check_limits(s, program, error) ? program : NULL;
}

bool fp_can_simulate(const fp_region *region, const fp_machine *machine, fp_error *error)
{
  simulator s = {.region = region, .machine = machine};
  bool can = prepare(&s, error) != NULL;
  fp_arena_clear(&s.arena);
  return can;
}

static bool run(simulator *s, fp_error *error)
{
  const fp_instruction *program = prepare(s, error);
  if (!program)
    return false;
  if (!allocate(s))
    return fp_fail_memory(error);
  fp_interpreter walk = {.instance = run_instance, .regular_loop = run_regular_loop, .user = s};
  fp_walk_run(&walk, program);
  if (walk.stopped)
    return refuse(s->region, "makes over", 2 * max_accesses, "accesses", max_accesses, error);
  flush(s);
  return true;
}

static void add_traffic(fp_simulated_counts *sum, fp_simulated_counts part)
{
  sum->accesses += part.accesses;
  sum->misses += part.misses;
  sum->compulsory += part.compulsory;
  sum->capacity += part.capacity;
  sum->conflict += part.conflict;
  sum->write_backs += part.write_backs;
}

static bool collect(const simulator *s, unsigned level, fp_simulated_cache *cache, fp_arena *arena)
{
  const fp_region *region = s->region;
  cache->references = FP_NEW_ARRAY(arena, fp_simulated_counts, region->references.count);
  cache->arrays = FP_NEW_ARRAY(arena, fp_simulated_counts, region->arrays.count);
  if (!cache->references || !cache->arrays)
    return false;
  for (size_t r = 0; r < region->references.count; r++) {
    fp_lru_counts actual = fp_lru_reference_counts(s->actual[level], r);
    fp_lru_counts associative = fp_lru_reference_counts(s->associative[level], r);
    if (level >= s->machine->cache_count)
      actual.write_backs = 0; /* a TLB holds no data */
    cache->references[r] = (fp_simulated_counts){.accesses = s->accesses[r],
                                                 .misses = actual.misses,
                                                 .compulsory = actual.compulsory,
                                                 .capacity = associative.misses - actual.compulsory,
                                                 .conflict = actual.misses - associative.misses,
                                                 .write_backs = actual.write_backs};
    add_traffic(&cache->arrays[region->references.items[r]->array->index], cache->references[r]);
    add_traffic(&cache->total, cache->references[r]);
  }
  return true;
}

fp_simulation *fp_simulate(const fp_region *region, const fp_machine *machine, fp_arena *arena,
                           fp_error *error)
{
  simulator s = {.region = region, .machine = machine};
  fp_simulation *result = FP_NEW(arena, fp_simulation);
  bool done = result && run(&s, error);
  for (unsigned level = 0; done && level < machine->level_count; level++)
    done = collect(&s, level, &result->caches[level], arena);
  fp_arena_clear(&s.arena);
  if (!done) {
    fp_fail_memory(error); /* unless "run" gave a cause */
    return NULL;
  }
  result->accesses = s.total;
  return result;
}
