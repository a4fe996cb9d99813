#include "profile/measure/stack.h"

/* Packing visits every line, and so must be rare beside the accesses. */
enum { FEWEST_SLOTS = 1 << 16, SLOTS_A_LINE = 4, MOST_SLOTS = INT32_MAX };

static bool allocate(fp_stack *stack, uint64_t slots)
{
  stack->capacity = slots;
  size_t words = (slots / 64) + 1;
  stack->holes = FP_NEW_ARRAY(&stack->arena, uint64_t, words);
  stack->objects = FP_NEW_ARRAY(&stack->arena, uint16_t, slots);
  while (words > 1) {
    words = (words + FP_FAN - 1) / FP_FAN;
    stack->tiers[stack->tier_count++] =
        fp_aligned_alloc(&stack->arena, words * FP_FAN * sizeof(uint32_t));
  }
  return !stack->arena.failed;
}

FP_FOR_NEWER_CORES_TOO static void pack(const fp_stack *old, const uint32_t *holes_before,
                                        fp_stack *packed, const fp_hash_table *lines,
                                        uint64_t latest)
{
  for (fp_line_walk walk = {.lines = lines}; fp_next_line(&walk);) {
    if (walk.state->last > latest)
      continue;
    uint32_t slot = walk.state->slot;
    uint64_t earlier = old->holes[slot / 64] & ((UINT64_C(1) << (slot % 64)) - 1);
    walk.state->slot = slot - holes_before[slot / 64] - __builtin_popcountll(earlier);
    packed->objects[walk.state->slot] = old->objects[slot];
  }
}

bool fp_stack_reserve(fp_stack *stack, uint32_t needed, const fp_hash_table *lines, uint64_t latest)
{
  if (stack->now + needed <= stack->capacity)
    return true;
  size_t words = stack->holes ? (stack->now / 64) + 1 : 0;
  uint32_t *holes_before = FP_NEW_ARRAY(&stack->arena, uint32_t, words + 1);
  if (!holes_before)
    return false;
  for (size_t word = 0; word < words; word++)
    holes_before[word + 1] = holes_before[word] + __builtin_popcountll(stack->holes[word]);

  fp_stack packed = {.now = stack->now - holes_before[words]};
  uint64_t slots = FEWEST_SLOTS - 64 + ((uint64_t)SLOTS_A_LINE * packed.now) + needed +
                   (lines->count * FP_PAGE_LINES);
  slots = slots < MOST_SLOTS ? slots : MOST_SLOTS;
  if (packed.now + needed > slots / 2 || !allocate(&packed, slots)) {
    fp_arena_clear(&packed.arena);
    return false;
  }
  if (stack->now)
    pack(stack, holes_before, &packed, lines, latest);
  fp_arena_clear(&stack->arena);
  *stack = packed;
  return true;
}
