#include "simulate/interleave.h"

#include "simulate/lines.h"

#include <math.h>

enum { MAX_RECORDED = 1 << 27, FILLS = 8, PROGRAM_SHIFT = 56 };

static const double max_accesses = 1e10;

typedef struct {
  fp_recording *recording;
  fp_arena *arena;
  uint32_t base;
  bool is_too_long;
} recorder;

static void record_line(uint32_t line, unsigned array, void *user)
{
  (void)array;
  recorder *r = user;
  r->is_too_long |= r->recording->lines.count == MAX_RECORDED || line >= UINT32_MAX - r->base;
  if (r->is_too_long)
    return;
  line += r->base;
  r->recording->end = line < r->recording->end ? r->recording->end : line + 1;
  FP_PUSH(r->arena, r->recording->lines, line);
}

bool fp_record_region(fp_recording *recording, const fp_region *region, const fp_cache *cache,
                      int64_t align, fp_arena *arena, fp_error *error)
{
  recorder r = {recording, arena, recording->end, false};
  fp_line_trace trace = {cache, align, MAX_RECORDED, record_line, &r};
  if (!fp_trace_lines(region, &trace, error))
    return false;
  if (r.is_too_long)
    return fp_fail(error, FP_BAD_INPUT, "%s is too large for --simulate (%d accesses, 2^32 lines)",
                   region->file, MAX_RECORDED);
  return !arena->failed || fp_fail_memory(error);
}

typedef struct {
  double pace, credit; /* accesses in a turn, and those that are due */
  size_t next;
  uint64_t base; /* of this run's lines, with the program's number on top */
  int64_t misses, whole_misses, whole_runs, held;
} progress;

typedef struct {
  fp_runner *runners;
  progress *states;
  size_t count, unfinished;
  uint64_t *tags;
  int64_t sets, ways, misses;
  uint64_t random;
} simulator;

static void move_data(simulator *s, size_t p)
{
  s->random = (s->random * 6364136223846793005U) + 1442695040888963407U;
  s->states[p].base += s->runners[p].recording->end + ((s->random >> 33) % s->sets);
}

static void take_turn(simulator *s, size_t p)
{
  progress *state = &s->states[p];
  const fp_recording *recording = s->runners[p].recording;
  state->credit += state->pace;
  if (state->credit < 1)
    return;
  state->credit--;
  uint64_t tag = state->base + recording->lines.items[state->next++];
  uint64_t set = s->sets & (s->sets - 1) ? tag % s->sets : tag & (s->sets - 1);
  bool misses = fp_touch_set(s->tags + (set * s->ways), s->ways, tag) == s->ways;
  state->misses += misses;
  s->misses += misses;
  if (state->next < recording->lines.count)
    return;
  s->unfinished -= state->whole_runs++ == 0;
  state->whole_misses = state->misses;
  state->next = 0;
  move_data(s, p);
}

static void run(simulator *s)
{
  int64_t lines = s->sets * s->ways;
  int64_t counted = 0;
  while (s->unfinished || s->misses < FILLS * lines) {
    for (int64_t turn = 0; turn < lines; turn++)
      for (size_t p = 0; p < s->count; p++)
        take_turn(s, p);
    for (int64_t i = 0; s->misses >= lines && i < lines; i++)
      if (s->tags[i]) {
        s->states[(s->tags[i] >> PROGRAM_SHIFT) - 1].held++;
        counted++;
      }
  }
  for (size_t p = 0; p < s->count; p++) {
    const progress *state = &s->states[p];
    s->runners[p].share = (double)state->held / (double)counted;
    s->runners[p].miss_ratio = (double)state->whole_misses / (double)state->whole_runs /
                               (double)s->runners[p].recording->lines.count;
  }
}

bool fp_simulate_corun(fp_runner *runners, size_t count, const fp_cache *cache, fp_error *error)
{
  double fastest = 0;
  double longest = 0;
  for (size_t p = 0; p < count; p++) {
    fastest = fmax(fastest, runners[p].rate);
    longest = fmax(longest, (double)runners[p].recording->lines.count / runners[p].rate);
  }
  if (fastest * longest * (double)count > max_accesses)
    return fp_fail(
        error, FP_BAD_INPUT,
        "at these rates --simulate would need over %.3g accesses for each program to end",
        max_accesses);
  fp_arena arena = {0};
  simulator s = {.runners = runners,
                 .states = FP_NEW_ARRAY(&arena, progress, count),
                 .count = count,
                 .unfinished = count,
                 .tags = FP_NEW_ARRAY(&arena, uint64_t, fp_cache_lines(cache)),
                 .sets = fp_cache_sets(cache),
                 .ways = cache->ways};
  bool done = !arena.failed;
  for (size_t p = 0; done && p < count; p++) {
    s.states[p] = (progress){.pace = runners[p].rate / fastest, .base = (p + 1) << PROGRAM_SHIFT};
    move_data(&s, p);
  }
  if (done)
    run(&s);
  fp_arena_clear(&arena);
  return done || fp_fail_memory(error);
}
