/* Time from counts of lines, on a calibrated machine. Nothing here needs a region. */
#ifndef FP_MODEL_TIME_TRAFFIC_H
#define FP_MODEL_TIME_TRAFFIC_H

#include "machine/machine.h"

/* What can limit speed. FP_BOUND_LEVEL + i is the supply of data by cache i, where the first means
 * loads and stores, and memory follows the last. */
typedef unsigned fp_resource;
enum {
  FP_BOUND_ARITHMETIC,
  FP_BOUND_DEPENDENCES,
  FP_BOUND_COHERENCE,
  FP_BOUND_FORK_JOIN,
  FP_BOUND_LEVEL
};
enum { FP_BOUNDS = FP_BOUND_LEVEL + FP_MAX_CACHES + 1 };

/* Every time is an estimate. */
typedef struct {
  double seconds;
  double alone[FP_BOUNDS];   /* the seconds that each resource is busy */
  double limited[FP_BOUNDS]; /* "seconds", by the resource that limits them */
} fp_time;

/* The lines that one thread moves. Any field may be 0. */
typedef struct {
  double misses[FP_MAX_CACHES], write_backs[FP_MAX_CACHES]; /* of each data cache, in its lines */
  double written_share; /* of the misses: those of writes to lines that were not read first */
  double stride;        /* in bytes, from each miss to the next of its reference */
  /* The typical reuse distance, in bytes, of the lines that each level supplies. */
  double distances[FP_MAX_CACHES + 1];
  double cold_bytes; /* the footprint, if it fits the last cache and starts in none */
} fp_line_traffic;

/* The first adds to "alone" what a thread takes while "threads" - 1 others do the like. The second
 * sets the other fields from that: the core works while lines move, but they move one at a time. */
void fp_add_transfers(fp_time *time, const fp_machine *machine, const fp_line_traffic *traffic,
                      unsigned threads);
void fp_overlap(fp_time *time);

void fp_time_add(fp_time *sum, const fp_time *part, double weight);

/* The resource that limits the most seconds. */
fp_resource fp_limiting_bound(const fp_time *time);

/* "arithmetic", "L2", "memory"... */
const char *fp_bound_name(const fp_machine *machine, fp_resource bound);

/* The most bytes a second that "level" exchanges with the one inside it, for all threads. */
double fp_level_bandwidth(const fp_machine *machine, unsigned level, unsigned threads);

#endif
