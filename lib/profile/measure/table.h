/* A hash table from integers to zeroed values that never move. */
#ifndef FP_PROFILE_MEASURE_TABLE_H
#define FP_PROFILE_MEASURE_TABLE_H

#include "support/arena.h"

#include <stdint.h>

/* Zeroed memory that starts on a cache line, or NULL. Much of it is asked to be in huge pages. */
void *fp_aligned_alloc(fp_arena *arena, size_t bytes);

/* For the hot loops, which count and shift bits. */
#ifdef __x86_64__
#define FP_FOR_NEWER_CORES_TOO __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define FP_FOR_NEWER_CORES_TOO
#endif

#define FP_GOLDEN UINT64_C(0x9e3779b97f4a7c15)

typedef struct {
  uint64_t key;
  void *value; /* NULL in an empty row */
} fp_hash_row;

typedef struct {
  fp_arena *arena;
  size_t value_bytes;
  fp_hash_row *rows;
  size_t row_count, count;
  unsigned shift;
  char *slab; /* room for more values */
  size_t slab_count;
} fp_hash_table;

bool fp_table_start(fp_hash_table *table, size_t value_bytes, fp_arena *arena);

static inline fp_hash_row *fp_table_row_of(const fp_hash_table *table, uint64_t key)
{
  size_t row = (key * FP_GOLDEN) >> table->shift;
  while (table->rows[row].key != key && table->rows[row].value)
    row = (row + 1) & (table->row_count - 1);
  return &table->rows[row];
}

static inline void *fp_table_find(const fp_hash_table *table, uint64_t key)
{
  return fp_table_row_of(table, key)->value;
}

/* For a key that is not there yet. NULL when out of memory. */
void *fp_table_add(fp_hash_table *table, uint64_t key);

static inline void *fp_table_get(fp_hash_table *table, uint64_t key)
{
  void *value = fp_table_find(table, key);
  return value ? value : fp_table_add(table, key);
}

#endif
