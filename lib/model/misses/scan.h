/* The distinct lines that slices touch, in time that does not grow with the sizes. */
#ifndef FP_MODEL_MISSES_SCAN_H
#define FP_MODEL_MISSES_SCAN_H

#include "model/misses/memory.h"

/* The lines "first" to "last" stand for "weight" such runs. Return false to stop the scan. */
typedef bool fp_run_visitor(int64_t first, int64_t last, double weight, void *user);

/* Runs that hold every line of a scan. Those of weight 0 hold other lines too. */
enum { FP_OUTLINE_RUNS = 256 };
typedef struct {
  size_t count;
  fp_line_run runs[FP_OUTLINE_RUNS];
} fp_outline;

typedef struct {
  const fp_slice *slices;
  unsigned count;
  /* If set, visit only the lines that this slice touches too. */
  const fp_slice *shared_with;
  unsigned first_array, array_end;
  bool writes_only;

  /* Rows whose addresses differ by a multiple of this look alike to the visitor. 0: a line. */
  int64_t granule;
  /* Rows that do not repeat, as in a triangle, are sampled in so many groups. */
  int64_t groups;
  /* Up to so many rows are all visited, even if they repeat. */
  int64_t listed_rows;
  /* Where in its group, from 0 to 1, the row lies that stands for the others; by coordinate. */
  const double *positions;
  /* After so much work, the rest is sampled thinly, or with "gives_up" not at all. */
  int64_t work_limit;
  bool gives_up;

  fp_run_visitor *visit; /* may be NULL */
  void *user;
  fp_outline *outline; /* filled in unless NULL */
} fp_scan;

typedef struct {
  double lines;
  bool is_exact, gave_up;
  double smaller_side; /* the lines of the slices or of "shared_with", whichever has fewer */
} fp_scan_result;

fp_scan_result fp_scan_lines(fp_memory *memory, const fp_scan *scan);

#endif
