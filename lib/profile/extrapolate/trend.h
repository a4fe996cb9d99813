/* A reference's spectrum at a size that was not run. */
#ifndef FP_PROFILE_EXTRAPOLATE_TREND_H
#define FP_PROFILE_EXTRAPOLATE_TREND_H

#include "profile/extrapolate/bands.h"

typedef struct {
  fp_spectrum *spectra; /* for each run */
  unsigned first;       /* from this run on, all have reuses; the cuts are of those runs */
  fp_cuts cuts;
} fp_trend;

/* Keeps "spectra". The axis's target does not matter yet. */
fp_trend fp_trend_of(const fp_size_axis *axis, fp_spectrum *spectra, fp_arena *arena);

typedef struct {
  double count;
  double doubt; /* relative, of the count of this band and all before it */
  fp_law law;
  fp_growth distance; /* of its median, in lines */
} fp_reuse_band;

typedef struct {
  fp_growth all, always;
  FP_LIST(fp_reuse_band) bands; /* from the longest distances to the shortest */
  /* In no order. The last two have each distance moved by its doubt. */
  fp_reuse_pieces likely, shorter, longer;
} fp_forecast;

/* A size to predict, and what is known of the whole program there. */
typedef struct {
  fp_size_axis axis;
  double lines; /* all the data, which no distance exceeds */
  fp_law accesses;
} fp_aim;

fp_forecast fp_trend_at(const fp_trend *trend, const fp_aim *aim, fp_arena *arena);

#endif
