/* A reference's spectrum at a size that was not run. */
#ifndef FP_EXTRAPOLATE_TREND_H
#define FP_EXTRAPOLATE_TREND_H

#include "extrapolate/bands.h"

typedef struct {
  fp_spectrum *spectra; /* for each run */
  unsigned first;       /* from this run on, all have reuses; the cuts are of those runs */
  fp_cuts cuts;
} fp_trend;

/* Keeps "spectra". The axis's target does not matter yet. */
fp_trend fp_trend_of(const fp_axis *axis, fp_spectrum *spectra, fp_arena *arena);

typedef struct {
  double count;
  double doubt; /* relative, of the count of this band and all before it */
  fp_law law;
  fp_growth distance; /* of its median, in lines */
} fp_band;

typedef struct {
  fp_growth all, always;
  FP_LIST(fp_band) bands; /* from the longest distances to the shortest */
  /* In no order. The last two have each distance moved by its doubt. */
  fp_pieces likely, shorter, longer;
} fp_forecast;

/* No distance will exceed "lines". */
fp_forecast fp_trend_at(const fp_trend *trend, const fp_axis *axis, double lines, fp_arena *arena);

#endif
