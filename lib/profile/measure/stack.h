/* Exact reuse distances in O(log M), after Bennett and Kruskal. A line that is pushed takes the
 * next slot, and leaves a hole there when it is taken. A distance is the slots since the old one,
 * less the holes among them. A tree counts the holes, and the slots are packed when they run out.
 */
#ifndef FP_PROFILE_MEASURE_STACK_H
#define FP_PROFILE_MEASURE_STACK_H

#include "profile/measure/lines.h"

enum { FP_FAN = 16, FP_MAX_TIERS = 7 };

typedef struct {
  uint32_t now, capacity; /* the next slot, and how many there are */
  uint64_t *holes;        /* a bit a slot */
  /* tiers[0][w] counts the holes in the words after w in its group of FP_FAN, tiers[1] does that
   * for groups, and so on. The word of "now" is added when it is full. */
  uint32_t *tiers[FP_MAX_TIERS];
  unsigned tier_count;
  uint16_t *objects; /* by slot */
  fp_arena arena;
} fp_stack;

/* Make room for "needed" more slots, renumbering those of the lines that it holds: the ones last
 * accessed no later than "latest". A zeroed stack is empty. */
bool fp_stack_reserve(fp_stack *stack, uint32_t needed, const fp_hash_table *lines,
                      uint64_t latest);

/* Return the holes in the full words after "word", and add "count" to that word's. */
static inline uint32_t fp_stack_add_holes(const fp_stack *stack, uint32_t word, uint32_t count)
{
  typedef int32_t half __attribute__((vector_size(FP_FAN * 2), aligned(4), may_alias));
  static const int32_t before[2 * FP_FAN] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                             -1, -1, -1, -1, -1, -1, -1, -1};
  uint32_t later = 0;
  for (unsigned tier = 0; tier < stack->tier_count; tier++, word /= FP_FAN) {
    half *group = (half *)&stack->tiers[tier][word - (word % FP_FAN)];
    const half *mask = (const half *)&before[FP_FAN - (word % FP_FAN)];
    later += stack->tiers[tier][word];
    group[0] += mask[0] & (int32_t)count;
    group[1] += mask[1] & (int32_t)count;
  }
  return later;
}

/* Return the distance of the line in slot "old", and leave a hole there. */
static inline uint32_t fp_stack_take(const fp_stack *stack, uint32_t old)
{
  uint64_t *word = &stack->holes[old / 64];
  uint32_t holes = __builtin_popcountll(*word >> (old % 64));
  *word |= UINT64_C(1) << (old % 64);
  if (old / 64 != stack->now / 64)
    holes += __builtin_popcountll(stack->holes[stack->now / 64]) +
             fp_stack_add_holes(stack, old / 64, 1);
  return stack->now - old - holes;
}

/* Return the new slot. */
static inline uint32_t fp_stack_push(fp_stack *stack, uint16_t object)
{
  uint32_t slot = stack->now++;
  stack->objects[slot] = object;
  if (stack->now % 64 == 0)
    fp_stack_add_holes(stack, slot / 64, __builtin_popcountll(stack->holes[slot / 64]));
  return slot;
}

#endif
