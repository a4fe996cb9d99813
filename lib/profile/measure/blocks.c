#include "profile/measure/blocks.h"

#include <search.h>
#include <string.h>

enum { LARGE = 1 << 16, PAGE_GRAINS = FP_SHADOW_PAGE / FP_SHADOW_GRAIN };

/* Blocks that overlap are equal. */
static int compare(const void *a, const void *b)
{
  const fp_memory_block *first = a;
  const fp_memory_block *second = b;
  if (first->start < second->start)
    return second->start - first->start < first->bytes ? 0 : -1;
  return first->start - second->start < second->bytes ? 0 : 1;
}

static fp_memory_block *overlapping(const fp_blocks *blocks, uint64_t start, uint64_t bytes)
{
  fp_memory_block **node =
      tfind(&(fp_memory_block){.start = start, .bytes = bytes}, &blocks->large, compare);
  return node ? *node : NULL;
}

bool fp_blocks_start(fp_blocks *blocks, fp_arena *arena)
{
  *blocks = (fp_blocks){0};
  return fp_table_start(&blocks->shadow, PAGE_GRAINS * sizeof(uint16_t), arena);
}

static void paint(uint16_t *shadow, uint64_t page, const fp_memory_block *block, uint16_t object)
{
  uint64_t first = block->start / FP_SHADOW_GRAIN;
  uint64_t last = (block->start + block->bytes - 1) / FP_SHADOW_GRAIN;
  if (!shadow || page < first / PAGE_GRAINS || page > last / PAGE_GRAINS)
    return;
  size_t end = page == last / PAGE_GRAINS ? (last % PAGE_GRAINS) + 1 : PAGE_GRAINS;
  for (size_t grain = page == first / PAGE_GRAINS ? first % PAGE_GRAINS : 0; grain < end; grain++)
    shadow[grain] = object;
}

/* A reservation may be far larger than all the shadow. */
static void erase_small_blocks(const fp_hash_table *shadow, const fp_memory_block *block)
{
  uint64_t first = block->start / FP_SHADOW_PAGE;
  uint64_t last = (block->start + block->bytes - 1) / FP_SHADOW_PAGE;
  if (last - first < shadow->row_count)
    for (uint64_t page = first; page <= last; page++)
      paint(fp_table_find(shadow, page), page, block, 0);
  else
    for (size_t row = 0; row < shadow->row_count; row++)
      paint(shadow->rows[row].value, shadow->rows[row].key, block, 0);
}

bool fp_add_block(fp_blocks *blocks, uint64_t start, uint64_t bytes, uint16_t object)
{
  fp_memory_block block = {.start = start, .bytes = bytes, .object = object};
  fp_arena *arena = blocks->shadow.arena;
  if (!bytes || start + bytes < start)
    return true;
  blocks->changes++;
  for (fp_memory_block *old; (old = overlapping(blocks, start, bytes));) {
    if (old->start == start && old->bytes == bytes) {
      old->object = object;
      return true;
    }
    tdelete(old, &blocks->large, compare);
    *old = (fp_memory_block){.next_spare = blocks->spare};
    blocks->spare = old;
  }
  if (bytes < LARGE) {
    for (uint64_t page = start / FP_SHADOW_PAGE; page <= (start + bytes - 1) / FP_SHADOW_PAGE;
         page++)
      paint(fp_table_get(&blocks->shadow, page), page, &block, object);
    return !arena->failed;
  }
  erase_small_blocks(&blocks->shadow, &block);
  fp_memory_block *stored = blocks->spare ? blocks->spare : FP_NEW(arena, fp_memory_block);
  if (!stored)
    return false;
  blocks->spare = stored->next_spare;
  *stored = block;
  return tsearch(stored, &blocks->large, compare) != NULL;
}

uint16_t fp_object_at(const fp_blocks *blocks, uint64_t address, const fp_memory_block **large)
{
  const uint16_t *shadow = fp_table_find(&blocks->shadow, address / FP_SHADOW_PAGE);
  uint16_t object = shadow ? shadow[address % FP_SHADOW_PAGE / FP_SHADOW_GRAIN] : 0;
  const fp_memory_block *found = object ? NULL : overlapping(blocks, address, 1);
  if (!found)
    return object;
  *large = found;
  return found->object;
}

bool fp_is_one_object(const fp_blocks *blocks, uint64_t start, uint64_t bytes)
{
  const uint16_t *shadow = fp_table_find(&blocks->shadow, start / FP_SHADOW_PAGE);
  if (bytes > FP_SHADOW_PAGE || bytes < FP_SHADOW_GRAIN)
    return false;
  const uint16_t *first = shadow ? &shadow[start % FP_SHADOW_PAGE / FP_SHADOW_GRAIN] : NULL;
  if (first && memcmp(first, first + 1, ((bytes / FP_SHADOW_GRAIN) - 1) * sizeof *first) != 0)
    return false;
  return (first && *first) || !overlapping(blocks, start, bytes);
}

static void leave_to_arena(void *block)
{
  (void)block;
}

void fp_blocks_clear(fp_blocks *blocks)
{
  tdestroy(blocks->large, leave_to_arena);
}
