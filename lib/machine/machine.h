/* The machine that predictions and plans are for. */
#ifndef FP_MACHINE_MACHINE_H
#define FP_MACHINE_MACHINE_H

#include "machine/calibration.h"
#include "support/options.h"

enum { FP_MAX_CACHES = 8 }; /* data caches and TLBs together */
/* Not the host's, so that the same options describe the same caches everywhere. */
enum { FP_DEFAULT_LINE = 64 };

/* A TLB is a cache whose line is the page and whose bytes are entries * page. */
typedef struct {
  char name[16];
  int64_t bytes, line;
  int64_t ways;     /* bytes / line when fully associative; sets = bytes / line / ways */
  unsigned sharers; /* cores that share it */
  bool is_inclusive;
  double latency;        /* cycles from a load to its use when it hits here; 0 if unknown */
  int64_t reserved_ways; /* that the system keeps; "bytes" and "ways" are what a program gets */
} fp_cache;

static inline int64_t fp_cache_lines(const fp_cache *cache)
{
  return cache->bytes / cache->line;
}

static inline int64_t fp_cache_sets(const fp_cache *cache)
{
  return fp_cache_lines(cache) / cache->ways;
}

/* Addresses this far apart share a set. */
static inline int64_t fp_cache_way_bytes(const fp_cache *cache)
{
  return fp_cache_sets(cache) * cache->line;
}

/* A plain value: copy it freely. */
typedef struct {
  char name[64];
  /* The data caches, smallest first, and from cache_count up to level_count the TLBs. Their lines
   * may differ. */
  fp_cache caches[FP_MAX_CACHES];
  unsigned cache_count, level_count;
  double memory_latency; /* cycles; 0 if unknown */
  int64_t align;         /* each array starts at a multiple of this */
  unsigned vector_bytes, vector_registers;
  int64_t tlb_entries;  /* of the last TLB, for costs alone, if no level is one; 0 if unknown */
  double defensiveness; /* the planner has divided the shared caches by this; otherwise 0 */
  fp_calibration calibration;
} fp_machine;

static inline bool fp_is_calibrated(const fp_machine *machine)
{
  return machine->calibration.team_count > 0;
}

/* The bytes of a data cache that each of "threads" threads on neighbouring cores can count on. */
double fp_cache_share(const fp_machine *machine, unsigned level, unsigned threads);

/* A working set of each thread that lies well within "level", and well beyond the one before. The
 * level after the last data cache is memory. */
int64_t fp_typical_working_set(const fp_machine *machine, unsigned level, unsigned threads);

#endif
