#include "model/misses/sample.h"

#include "model/misses/scan.h"
#include "model/misses/touch.h"

enum { MAX_WORK = 6000000 };

typedef struct {
  fp_judge *judge;
  fp_arena *arena;
  fp_sample sample;
  fp_moment now;
} walker;

static bool take_line(int64_t first, int64_t last, double weight, void *user)
{
  (void)last, (void)weight;
  *(int64_t *)user = first;
  return false;
}

static void judge_now(walker *w)
{
  fp_memory *memory = w->judge->memory;
  unsigned array = memory->nest->references[w->now.reference].source->array->index;
  int64_t line = -1;
  fp_window own = {.count = 0};
  fp_window_include(&own, memory->nest, &w->now);
  fp_scan_lines(memory, &(fp_scan){.slices = own.items,
                                   .count = 1,
                                   .first_array = array,
                                   .array_end = array + 1,
                                   .groups = 1,
                                   .work_limit = INT32_MAX,
                                   .visit = take_line,
                                   .user = &line});
  if (line < 0)
    return;
  fp_moment before;
  bool is_reuse =
      fp_find_touch_between(memory, NULL, &w->now, (fp_touch_query){line, true, false}, &before);
  fp_verdict verdict = fp_judge_access(w->judge, line, is_reuse ? &before : NULL, &w->now);
  verdict.weight = verdict.time_weight = 1;
  FP_PUSH(w->arena, w->sample.verdicts, verdict);
}

static void walk(walker *w, const fp_nest_loop *loop)
{
  const fp_compiled_nest *nest = w->judge->memory->nest;
  int64_t first;
  int64_t last;
  if (!fp_loop_trips(loop, w->now.at, &first, &last))
    return;
  for (int64_t trip = first; trip <= last && w->judge->is_exact; trip++) {
    w->now.at[loop->level] = trip;
    /* Loops may be long although their accesses are few. */
    w->judge->is_exact = ++w->judge->memory->work < MAX_WORK;
    for (unsigned r = loop->begin; r < loop->end;) {
      const fp_nest_reference *reference = &nest->references[r];
      if (reference->level > loop->level) {
        walk(w, reference->loops[loop->level + 1]);
        r = reference->loops[loop->level + 1]->end;
      } else {
        w->now.reference = r++;
        judge_now(w);
      }
    }
  }
}

fp_sample fp_sample_all(fp_judge *judge, fp_arena *arena)
{
  walker w = {.judge = judge, .arena = arena};
  judge->is_exact = true;
  walk(&w, judge->memory->nest->loops);
  return w.sample;
}
