/* Which object an address belongs to. A new block replaces whatever it overlaps, so nothing needs
 * to be freed. Large blocks are in a tree, and small ones are painted onto a shadow of memory. */
#ifndef FP_PROFILE_MEASURE_BLOCKS_H
#define FP_PROFILE_MEASURE_BLOCKS_H

#include "profile/measure/table.h"

enum { FP_SHADOW_PAGE = 4096, FP_SHADOW_GRAIN = 4 };

/* Its memory stays valid, and always describes a current block or one of no bytes. */
typedef struct fp_memory_block {
  uint64_t start, bytes;
  uint16_t object;
  struct fp_memory_block *next_spare;
} fp_memory_block;

typedef struct {
  fp_hash_table shadow;
  void *large;
  fp_memory_block *spare;
  uint64_t changes;
} fp_blocks;

bool fp_blocks_start(fp_blocks *blocks, fp_arena *arena);
bool fp_add_block(fp_blocks *blocks, uint64_t start, uint64_t bytes, uint16_t object);

/* Return the object, or 0. If it is in a large block, point "large" there. */
uint16_t fp_object_at(const fp_blocks *blocks, uint64_t address, const fp_memory_block **large);

/* Whether an aligned range outside the large blocks surely has one object. */
bool fp_is_one_object(const fp_blocks *blocks, uint64_t start, uint64_t bytes);

void fp_blocks_clear(fp_blocks *blocks);

#endif
