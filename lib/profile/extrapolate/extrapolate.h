/* The misses of a program at a size that was never run, from profiles at other sizes. */
#ifndef FP_PROFILE_EXTRAPOLATE_EXTRAPOLATE_H
#define FP_PROFILE_EXTRAPOLATE_EXTRAPOLATE_H

#include "profile/extrapolate/reference_model.h"

/* The largest run's misses, and what the other runs predict for it. */
typedef struct {
  double measured, predicted;
  bool is_exact; /* of "measured", in the total */
} fp_check;

typedef struct {
  double accesses, accesses_error;
  double measured_accesses; /* of the largest run */
  fp_expected_misses caches[FP_MAX_CACHES];
  fp_check checks[FP_MAX_CACHES];
} fp_expectation;

typedef struct {
  const fp_access_site *site;
  const fp_object *object; /* NULL if there are several */
  fp_expectation estimate;
  fp_forecast forecast; /* without its pieces */
  unsigned runs;        /* that have it */
  double misfit;        /* the worst of its main counts and distances */
  bool fits_badly;
} fp_expected_reference;

typedef struct {
  double size, accesses, misses[FP_MAX_CACHES];
} fp_size_point;

/* Point i of the miss curve is for a fully associative cache of fp_curve_lines(i). */
enum { FP_MISS_CURVE_POINTS = 160 };
double fp_curve_lines(unsigned point);

typedef struct {
  fp_arena arena;
  fp_runs runs;
  fp_data_growth scale;
  fp_machine machine;
  double data_bytes;
  fp_expectation total;
  FP_LIST(fp_expected_reference) references; /* those with the most misses first */
  double miss_curve[FP_MISS_CURVE_POINTS];
  FP_LIST(fp_size_point) size_curve; /* through the runs to the target, for charts and --curves */
  FP_LIST(const char *) notes;
} fp_extrapolation;

/* "result" is zeroed but for the count, paths and profiles of three or more runs, which it keeps.
 * The caller clears its arena, even after a failure. */
bool fp_extrapolate(fp_extrapolation *result, const fp_options *options, fp_error *error);

#endif
