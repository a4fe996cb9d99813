#include "profile/measure/table.h"

#include <sys/mman.h>

enum { FIRST_BITS = 6, CACHE_LINE = 64, HUGE_PAGE = 1 << 21, LARGEST_SLAB = 1 << 24 };

void *fp_aligned_alloc(fp_arena *arena, size_t bytes)
{
  size_t alignment = bytes < HUGE_PAGE / 4 ? CACHE_LINE : HUGE_PAGE;
  bytes += -bytes % alignment;
  char *room = fp_arena_alloc(arena, bytes + alignment, 1);
  if (!room)
    return NULL;
  room += -(uintptr_t)room % alignment;
  if (alignment == HUGE_PAGE)
    madvise(room, bytes, MADV_HUGEPAGE);
  return room;
}

static bool resize(fp_hash_table *table, unsigned bits)
{
  fp_hash_table old = *table;
  fp_hash_row *rows = fp_aligned_alloc(table->arena, sizeof *rows << bits);
  if (!rows)
    return false;
  table->rows = rows;
  table->row_count = (size_t)1 << bits;
  table->shift = 64 - bits;
  for (size_t row = 0; row < old.row_count; row++)
    if (old.rows[row].value)
      *fp_table_row_of(table, old.rows[row].key) = old.rows[row];
  return true;
}

bool fp_table_start(fp_hash_table *table, size_t value_bytes, fp_arena *arena)
{
  *table = (fp_hash_table){.arena = arena, .value_bytes = value_bytes};
  return resize(table, FIRST_BITS);
}

void *fp_table_add(fp_hash_table *table, uint64_t key)
{
  if (2 * table->count >= table->row_count && !resize(table, 64 - table->shift + 1))
    return NULL;
  if (!table->slab_count) {
    size_t most = LARGEST_SLAB / table->value_bytes;
    size_t count = table->count < most ? table->count + 1 : most;
    if (!(table->slab = fp_aligned_alloc(table->arena, count * table->value_bytes)))
      return NULL;
    table->slab_count = count;
  }
  void *value = table->slab;
  table->slab += table->value_bytes;
  table->slab_count--;
  *fp_table_row_of(table, key) = (fp_hash_row){key, value};
  table->count++;
  return value;
}
