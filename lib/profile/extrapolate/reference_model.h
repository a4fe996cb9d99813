/* A reference's misses in some caches, at any size. */
#ifndef FP_PROFILE_EXTRAPOLATE_REFERENCE_MODEL_H
#define FP_PROFILE_EXTRAPOLATE_REFERENCE_MODEL_H

#include "profile/extrapolate/matching.h"
#include "profile/extrapolate/trend.h"
#include "profile/measure/misses.h"

/* As in fp_profile_misses. The misses that are of none of these kinds are for capacity. */
typedef struct {
  double misses, compulsory, conflict, truly_shared, falsely_shared, write_backs;
  double error, write_back_error;
  bool is_modelled;
} fp_expected_misses;

void fp_expected_add(fp_expected_misses *sum, const fp_expected_misses *part);

/* Caches of [0] see the reuses that the first cache does, and those of [1] the other kind. */
typedef struct {
  const fp_runs *runs;
  const fp_match *match;
  const fp_machine *machine;
  fp_trend misses[2], write_backs[2];
  fp_profile_misses (*measured)[FP_MAX_CACHES]; /* by run */
} fp_reference_model;

/* Fit to the runs on "axis", which are the smallest of "runs". "measured" covers them all. */
fp_reference_model fp_model_reference(const fp_runs *runs, const fp_size_axis *axis,
                                      const fp_match *match, const fp_machine *machine,
                                      fp_arena *arena);

typedef struct {
  fp_forecast forecast; /* as the first cache sees it */
  fp_expected_misses caches[FP_MAX_CACHES];
} fp_reference_forecast;

fp_reference_forecast fp_forecast_reference(const fp_reference_model *model, const fp_aim *aim,
                                            fp_arena *arena);

/* The reuses among "pieces" that miss in a fully associative cache. */
double fp_pieces_beyond(const fp_reuse_pieces *pieces, double lines);

#endif
