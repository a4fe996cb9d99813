/* The constants of the cost model: as calibration measured them, or else those of a typical
 * out-of-order core. All are in cycles. */
#ifndef FP_MACHINE_SPEEDS_H
#define FP_MACHINE_SPEEDS_H

#include "machine/machine.h"

/* To an operation's result; and for each among independent ones, on scalars and on vectors. */
typedef struct {
  double latency, scalar, vector;
} fp_operation_speed;

/* What missing one level adds to the levels inside it: to fetch a line, to write it back, and on
 * top of the fetch if no prefetcher expected it. */
typedef struct {
  double line, write_back, unexpected;
} fp_miss_price;

typedef struct {
  fp_operation_speed operations[FP_OPERATIONS];
  double issue;     /* for an instruction of any kind */
  double lookahead; /* the links of a dependence chain that overlap with the chain before */
  fp_miss_price misses[FP_MAX_CACHES];
  double fill; /* for which a line to or from the first cache holds up loads and stores */
  /* More for a miss to one of a few sets, as those overlap less; and twice that to write back. */
  double conflict;
  /* What a program can count on of the caches beyond the second. They serve other cores too, even
   * where a virtual machine hides those. */
  double outer_share;
  double page_bytes, tlb_entries, page_walk;
  double prefetch_streams; /* the runs of lines that the prefetchers follow at one time */
  double prefetch_delay;   /* the lines of a run before they do */
} fp_speeds;

fp_speeds fp_machine_speeds(const fp_machine *machine);

#endif
