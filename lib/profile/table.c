#include "profile/table.h"

enum { FIRST_BITS = 6, ALIGNMENT = 64 };

void *fp_aligned_alloc(fp_arena *arena, size_t bytes)
{
  char *room = fp_arena_alloc(arena, bytes + ALIGNMENT, 1);
  return room ? room + (-(uintptr_t)room % ALIGNMENT) : NULL;
}

static bool resize(fp_hash_table *table, unsigned bits)
{
  fp_hash_table old = *table;
  fp_table_row *rows = FP_NEW_ARRAY(table->arena, fp_table_row, (size_t)1 << bits);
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
  if (4 * table->count >= table->row_count && !resize(table, 64 - table->shift + 1))
    return NULL;
  void *value = fp_aligned_alloc(table->arena, table->value_bytes);
  *fp_table_row_of(table, key) = (fp_table_row){key, value};
  table->count++;
  return value;
}
