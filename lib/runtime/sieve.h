/* What sampled mode keeps of a run. Short distances need every line but only some of the time, so
 * they come from bursts. Long ones need all the time but only some lines: one from each aligned
 * group, which is nearly exact for contiguous data. Conflicts in large caches need whole sets.
 * Sending a record to another core costs more than sifting it, so the program does that itself. */
#ifndef FP_RUNTIME_SIEVE_H
#define FP_RUNTIME_SIEVE_H

#include "runtime/records.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __x86_64__
#define FP_FOR_NEWER_CORES_TOO __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define FP_FOR_NEWER_CORES_TOO
#endif

enum {
  FP_RATE_BITS = 5,
  FP_RATE = 1 << FP_RATE_BITS,
  FP_BURST = 1 << 15, /* accesses measured, after as many that warm the caches */
  FP_BETWEEN_BURSTS = -1,
  FP_SIEVE_EVENTS = 4 /* the most that it adds */
};

typedef struct {
  uint32_t line_shift;
  uint32_t group_mask; /* the bits of a group's number that choose its line, for whole sets */
} fp_sieve;

static inline bool fp_is_sampled_line(fp_sieve sieve, uint32_t address)
{
  uint32_t line = address >> sieve.line_shift;
  uint32_t hash = (line >> FP_RATE_BITS) * 0x9e3779b1U;
  return ((hash ^ hash >> 15) * 0x85ebca6bU) >> (32 - FP_RATE_BITS) == line % FP_RATE;
}

static inline bool fp_is_in_sampled_set(fp_sieve sieve, uint32_t address)
{
  uint32_t line = address >> sieve.line_shift;
  return ((((line >> FP_RATE_BITS) & sieve.group_mask) * 5) - line) % FP_RATE == 0;
}

/* How many accesses the one at "position" stands for in the bursts: 0 while they warm up, and
 * FP_BETWEEN_BURSTS outside them. */
int32_t footprint_rt_burst_weight(uint64_t position);

/* Copy the events, and the accesses that are needed, from up to a chunk of records at "position" in
 * the run. Return how many "kept" then has. */
size_t footprint_rt_sift(fp_sieve sieve, uint64_t position, const fp_record *records, size_t count,
                         fp_record *kept);

#endif
