/* What holds for every cache size at once: distances, the miss-ratio curve and the footprint
 * function. */
#ifndef FP_MODEL_MISSES_LOCALITY_H
#define FP_MODEL_MISSES_LOCALITY_H

#include "model/misses/sample.h"

/* One cache size, in lines, and one bin of the histogram. */
typedef struct {
  double lines;
  double reuses; /* with a distance up to "lines", and above the size before */
  double misses; /* of a fully associative cache */
  double error;  /* of either */
} fp_curve_point;

typedef struct {
  double window; /* accesses */
  double lines;  /* that a window of that length touches, on average */
} fp_footprint_point;

typedef struct {
  int64_t line;
  bool is_exact; /* the curve; times, and so footprints, are always estimates */
  double first_touches;
  FP_LIST(fp_curve_point) curve; /* up to a size that holds every reuse */
  FP_LIST(fp_footprint_point) footprints;
} fp_locality;

/* Sizes go 1, 2, 3, 4, 6, 8, 12...: those that caches have. */
double fp_next_curve_size(double size);

void fp_find_locality(fp_locality *locality, const fp_sample *sample, double accesses, int64_t line,
                      bool is_exact, fp_arena *arena);

/* The accesses it takes to touch "lines" lines, on average. 0 if the region never does. */
double fp_fill_time(const fp_locality *locality, double lines);

#endif
