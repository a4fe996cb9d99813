#include "profile/measure/windows.h"

#include <stdlib.h>

/* A long window is judged by runs of consecutive lines, which keep the pattern of a loop's body. */
enum { MOST_TAKEN = 512, RUNS = 64, RUN_LINES = 16 };

static int64_t below(fp_window_sample *sample, int64_t limit)
{
  return (int64_t)(erand48(sample->random) * (double)limit);
}

typedef struct {
  uint16_t objects[(2 * RUNS * RUN_LINES) + 1];
  unsigned count;
} census;

FP_FOR_NEWER_CORES_TOO static void look_into(fp_window_sample *sample, fp_window_contents contents,
                                             uint32_t distance, census *seen)
{
  const fp_stack *stack = contents.stack;
  uint32_t old = contents.old;
  uint32_t gap = distance / RUNS > RUN_LINES ? (distance / RUNS) - RUN_LINES : 0;
  uint32_t skip = below(sample, gap + 1);
  uint32_t run = 0;
  for (uint32_t word = old / 64; word <= (stack->now - 1) / 64; word++) {
    uint64_t live = ~stack->holes[word];
    if (word == old / 64)
      live &= UINT64_MAX << (old % 64);
    if (word == stack->now / 64)
      live &= (UINT64_C(1) << (stack->now % 64)) - 1;
    if (skip >= (uint32_t)__builtin_popcountll(live)) {
      skip -= __builtin_popcountll(live);
      continue;
    }
    for (; live && seen->count < FP_LENGTH(seen->objects); live &= live - 1) {
      if (skip) {
        skip--;
        continue;
      }
      seen->objects[seen->count++] = stack->objects[(word * 64) + __builtin_ctzll(live)];
      if (++run % RUN_LINES == 0)
        skip = gap;
    }
  }
  for (unsigned i = skip; i < contents.recent_count && seen->count < FP_LENGTH(seen->objects);
       i++) {
    seen->objects[seen->count++] = contents.recent_objects[i];
    i += ++run % RUN_LINES ? 0 : gap;
  }
}

static void divide(fp_window_sample *sample, const census *seen, fp_reuse_window *window)
{
  uint16_t met[FP_LENGTH(seen->objects)];
  unsigned met_count = 0;
  for (unsigned i = 0; i < seen->count; i++)
    if (!sample->counts[seen->objects[i]]++)
      met[met_count++] = seen->objects[i];
  double lines_each = (double)(window->distance - 1) / seen->count;
  fp_share own = {window->object, 1 + (sample->counts[window->object] * lines_each)};
  FP_PUSH(sample->arena, window->shares, own);
  sample->counts[window->object] = 0;
  for (unsigned i = 0; i < met_count; i++) {
    unsigned object = met[i];
    if (sample->counts[object])
      FP_PUSH(sample->arena, window->shares,
              (fp_share){object, sample->counts[object] * lines_each});
    sample->counts[object] = 0;
  }
}

static void halve(fp_window_sample *sample, fp_window_stratum *stratum)
{
  fp_reuse_window *taken = stratum->taken.items;
  stratum->taken.count /= 2;
  for (size_t i = 0; i < stratum->taken.count; i++) {
    double weight = taken[2 * i].weight + taken[(2 * i) + 1].weight;
    taken[i] = taken[(2 * i) + (erand48(sample->random) * weight >= taken[2 * i].weight)];
    taken[i].weight = weight;
  }
  stratum->stride *= 2;
}

void fp_take_window(fp_window_sample *sample, fp_window_contents contents, uint32_t distance,
                    unsigned object)
{
  fp_window_stratum *stratum = &sample->strata[31 - __builtin_clz(distance - 1)];
  if (!sample->counts && !(sample->counts = FP_NEW_ARRAY(sample->arena, uint32_t, FP_MOST_OBJECTS)))
    return;
  /* Looking takes time in proportion to the distance, and so the strides start there. */
  if (!stratum->stride)
    stratum->stride = stratum->strides_end =
        -stratum->countdown * (1 + (distance / (MOST_TAKEN / 4)));
  fp_reuse_window window = {.object = object, .distance = distance};
  while (stratum->countdown < 0) {
    int64_t due = stratum->strides_end + below(sample, stratum->stride);
    stratum->countdown += due - stratum->next_due;
    stratum->next_due = due;
    stratum->strides_end += stratum->stride;
    window.weight += (double)stratum->stride;
  }
  census seen;
  seen.count = 0;
  look_into(sample, contents, distance, &seen);
  divide(sample, &seen, &window);
  if (FP_PUSH(sample->arena, stratum->taken, window) && stratum->taken.count == MOST_TAKEN)
    halve(sample, stratum);
}

void fp_store_windows(const fp_window_sample *sample, int64_t scale, int64_t shortest,
                      int64_t longest, fp_profile *profile)
{
  for (const fp_window_stratum *s = sample->strata; s < sample->strata + FP_OCTAVES; s++) {
    double weights = 0;
    for (size_t i = 0; i < s->taken.count; i++)
      weights += s->taken.items[i].weight;
    double reuses = (double)s->next_due - (double)s->countdown;
    for (size_t i = 0; i < s->taken.count; i++) {
      const fp_reuse_window *taken = &s->taken.items[i];
      fp_reuse_window window = {.object = taken->object,
                                .weight = taken->weight * reuses / weights,
                                .distance = taken->distance * scale};
      if (window.distance < shortest || window.distance > longest)
        continue;
      for (const fp_share *share = taken->shares.items;
           share < taken->shares.items + taken->shares.count; share++)
        FP_PUSH(&profile->arena, window.shares,
                (fp_share){share->object, share->lines * (double)scale});
      FP_PUSH(&profile->arena, profile->windows, window);
    }
  }
}
