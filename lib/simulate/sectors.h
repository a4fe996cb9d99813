/* A set-associative cache of two sectors, each LRU by itself, by enumeration. */
#ifndef FP_SIMULATE_SECTORS_H
#define FP_SIMULATE_SECTORS_H

#include "machine/machine.h"
#include "region/region.h"

enum { FP_MAX_SECTOR_WAYS = 64 };

typedef struct {
  uint64_t arrays; /* those of sector 1, a bit each; the last bit stands for all further ones */
  /* By the ways of sector 1. With every array in it, these are the misses of an undivided cache. */
  int64_t misses[FP_MAX_SECTOR_WAYS + 1];
} fp_sector_trial;

/* Add to each trial the misses of a region without parameters, from an empty cache. */
bool fp_simulate_sectors(const fp_region *region, const fp_cache *cache, int64_t align,
                         fp_sector_trial *trials, size_t count, fp_error *error);

#endif
