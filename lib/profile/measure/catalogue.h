/* The sites, objects and cells of a run, made from its modules' descriptions as they are met. */
#ifndef FP_PROFILE_MEASURE_CATALOGUE_H
#define FP_PROFILE_MEASURE_CATALOGUE_H

#include "profile/file/profile.h"
#include "profile/measure/blocks.h"

#include <jansson.h>

#define FP_NO_INDEX UINT32_MAX

/* What one id of a module stands for. An access remembers its last object, to be quick. */
typedef struct {
  const fp_memory_block *block;
  uint32_t object, cell;
  uint32_t bytes;
  bool is_write, is_for_caller;
  bool is_range;           /* so "count" is exact */
  uint32_t site, variable; /* the profile's site or object, once it is needed */
  int64_t count;           /* of accesses, by the census of sampled mode */
  json_t *description;
} fp_catalogue_entry;

typedef struct {
  unsigned site, object;
} fp_cell_key;

/* Sites and objects go straight into the profile. Object 0 is all memory of unknown origin. */
typedef struct {
  fp_arena *arena;
  fp_profile *profile;
  FP_LIST(fp_catalogue_entry) entries;
  FP_LIST(fp_cell_key) cells;
  FP_LIST(uint64_t) starts; /* of each object's latest block */
  fp_blocks blocks;
  fp_memory_block nowhere;
  fp_hash_table cell_numbers, heap_numbers; /* each plus one */
  json_t *modules, *numbers; /* by their texts, so that what is described twice is one */
} fp_catalogue;

/* These return false when out of memory, and ignore ids that no module has described. */

/* It must not move afterwards. */
bool fp_catalogue_start(fp_catalogue *catalogue, fp_profile *profile, fp_arena *arena);
void fp_catalogue_clear(fp_catalogue *catalogue);

/* "description" is the pass's JSON. */
bool fp_add_module(fp_catalogue *catalogue, uint32_t first_id, const char *description);

/* Describe "new_id" as the access "id", but at the place of the call "caller". */
bool fp_add_moved_access(fp_catalogue *catalogue, uint32_t new_id, uint32_t id, uint32_t caller);

bool fp_add_variable(fp_catalogue *catalogue, uint64_t id, uint64_t start, uint64_t bytes);

/* "calls" are the ids of the allocation and of its callers. */
bool fp_add_allocation(fp_catalogue *catalogue, const uint64_t *calls, size_t call_count,
                       uint64_t start, uint64_t bytes);

/* Return the id of a new site of a trace, or FP_NO_INDEX. */
uint32_t fp_add_traced_site(fp_catalogue *catalogue, const char *instruction, bool is_write);

/* Point the entry at the cell of its site and "object". */
bool fp_choose_cell(fp_catalogue *catalogue, fp_catalogue_entry *entry, uint32_t object);

/* Point the entry at the cell of an access to "address". */
static inline bool fp_attribute(fp_catalogue *catalogue, fp_catalogue_entry *entry,
                                uint64_t address)
{
  uint32_t object = address - entry->block->start < entry->block->bytes
                        ? entry->block->object
                        : fp_object_at(&catalogue->blocks, address, &entry->block);
  return object == entry->object || fp_choose_cell(catalogue, entry, object);
}

#endif
