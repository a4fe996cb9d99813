/* What one run measured: the contents of a profile file. Distances and footprints are in lines,
 * and times in accesses. */
#ifndef FP_PROFILE_FILE_PROFILE_H
#define FP_PROFILE_FILE_PROFILE_H

#include "machine/machine.h"

/* "count" values lie from "low" to "high", both included. */
typedef struct {
  int64_t low, high, count;
} fp_bin;

/* Ascending and disjoint, without empty bins. */
typedef FP_LIST(fp_bin) fp_histogram;

/* In a trace, "function" is the instruction's address if the trace has one; the rest is empty. */
typedef struct {
  const char *file, *function; /* "" if unknown */
  unsigned line, column;       /* 0 if unknown */
  const char *text;            /* the line of source when the program ran, or "" */
} fp_code_place;

/* One load or store of the source. */
typedef struct {
  fp_code_place place;
  unsigned bytes; /* 0 if they vary */
  bool is_write;
  bool is_indirect; /* its subscript is read from an array, or it follows a chain of pointers */
} fp_access_site;

typedef enum { FP_OBJECT_OTHER, FP_OBJECT_GLOBAL, FP_OBJECT_STACK, FP_OBJECT_HEAP } fp_object_kind;

/* A variable, or all the heap blocks of one call path, or all memory of unknown origin. */
typedef struct {
  fp_object_kind kind;
  const char *name;            /* not unique */
  FP_LIST(fp_code_place) path; /* the declaration, or the allocation and then its callers */
  int64_t blocks;              /* how many times it came into being */
  int64_t bytes;               /* of the largest block */
} fp_object;

/* The reuses of some accesses, as one kind of cache sees them. Each access is a first touch or is
 * in one of "distances", "truly_shared" and "falsely_shared". */
typedef struct {
  int64_t first_touches;
  fp_histogram distances;
  /* Another thread wrote to the line since: to the bytes now accessed, or only to others. */
  fp_histogram truly_shared, falsely_shared;
  /* Writes that cost a write-back in any cache, and the write reuse distances of the others. */
  int64_t first_writes;
  fp_histogram write_distances;
} fp_reuses;

/* Of a simulated cache. "full_misses" are those of a fully associative one of that size, first
 * touches included. The invalidations, which would have hit, are part of "misses" only. */
typedef struct {
  int64_t misses, full_misses, write_backs, truly_shared, falsely_shared;
} fp_level_counts;

/* The accesses of one site to one object, or all accesses. */
typedef struct {
  unsigned site, object;
  int64_t accesses;
  fp_reuses shared; /* in one cache for all threads */
  fp_reuses own;    /* in a cache for each thread; empty if there was one thread */
  fp_level_counts levels[FP_MAX_CACHES];
  /* Sampled, with threads: a bound on its invalidations however the threads take turns, and so on
   * the write-backs that invalidations add. */
  int64_t most_invalidations;
} fp_cell;

/* The mean number of distinct lines in all windows of a length. */
typedef struct {
  int64_t window;
  double lines;
} fp_window_footprint;

typedef struct {
  unsigned object;
  double lines;
} fp_share;

/* A sampled reuse, with its distance divided among the objects. Distances up to
 * FP_SHORTEST_WINDOW are left out. */
typedef struct {
  unsigned object;
  double weight; /* the reuses that it stands for */
  int64_t distance;
  FP_LIST(fp_share) shares; /* they add up to "distance" */
} fp_reuse_window;

enum { FP_SHORTEST_WINDOW = 64 };

/* Of "probes" sampled accesses to "object", "together" had an access to the element of "other" with
 * the same index nearby. */
typedef struct {
  unsigned object, other;
  int64_t probes, together;
} fp_affinity;

/* One place in the order of use of a cache's sets. Shorter reuse times are left out. */
typedef struct {
  fp_histogram ages;        /* of the lines there, out of "depth_looks" */
  fp_histogram reuse_times; /* of the reuses that found their line there; estimates */
} fp_depth;

enum { FP_LEAST_DEPTH_TIME = 64 };

/* Some lines of a trace. */
typedef struct {
  int64_t count, first;
} fp_input_lines;

/* Why accesses are missing from the counts, besides threads that found no lane. */
typedef struct {
  bool in_handlers;             /* a signal's handler outgrew its buffer, or never returned */
  bool before_start;            /* code ran before its module's constructor */
  unsigned running_threads;     /* that outlived the program */
  fp_input_lines damaged_lines; /* skipped, though they may have been accesses */
} fp_losses;

/* A zeroed profile is empty. Everything is in its arena. */
typedef struct {
  fp_arena arena;
  const char *command; /* or the trace's name */
  bool is_trace;
  FP_LIST(fp_size_option) sizes; /* as given by --param, to tell runs apart */
  int64_t line;
  fp_measuring mode;
  /* Approximate: a recorded distance is at most the true one, and at least 1 - this of it. */
  double relative_error;
  /* Sampled: distances up to "burst_lines" come from "bursts" stretches of the run, and longer ones
   * from one line in "sampling_rate". All counts but the total of accesses are then estimates. */
  int64_t burst_lines, bursts, sampling_rate;
  unsigned threads, lost_threads; /* a process counts as a thread; the lost were not measured */
  fp_losses lost;
  fp_input_lines skipped_lines; /* the damaged ones among them */
  bool has_invalidation_bounds; /* in its cells; the first release's sampled profiles have none */

  /* The caches that were simulated, all with lines of "line" bytes. Where "sharers" is 1, each
   * thread had its own. Only name, bytes, ways, line and sharers are kept. */
  fp_cache levels[FP_MAX_CACHES];
  unsigned level_count;

  FP_LIST(fp_access_site) sites;
  FP_LIST(fp_object) objects;
  /* Their bins are single distances up to 16, and then eight an octave. */
  FP_LIST(fp_cell) cells;
  /* In exact mode, its "distances" are single up to 65536, and then 1024 bins an octave. */
  fp_cell total;

  fp_histogram times;
  FP_LIST(fp_window_footprint) footprints; /* ascending, up to the whole run */
  FP_LIST(fp_reuse_window) windows;        /* none in approximate mode */
  FP_LIST(fp_affinity) affinities;

  /* Of the level "depth_level": each way, the newest first, and then the misses. None if sampled.
   */
  FP_LIST(fp_depth) depths;
  unsigned depth_level;
  int64_t depth_looks;
} fp_profile;

/* Whether every access was either measured or left out by sampling. */
static inline bool fp_is_profile_complete(const fp_profile *profile)
{
  const fp_losses *lost = &profile->lost;
  return !profile->lost_threads && !lost->in_handlers && !lost->before_start &&
         !lost->running_threads && !lost->damaged_lines.count;
}

#endif
