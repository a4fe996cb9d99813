/* Which reuses of one run correspond to which of another. */
#ifndef FP_PROFILE_EXTRAPOLATE_BANDS_H
#define FP_PROFILE_EXTRAPOLATE_BANDS_H

#include "profile/extrapolate/growth.h"
#include "profile/extrapolate/spectrum.h"

/* A rank in each run's spectrum. Between two cuts lies a band, whose quantiles correspond. */
typedef struct {
  double ranks[FP_MAX_RUNS];
} fp_cut;

typedef FP_LIST(fp_cut) fp_cuts;

/* Cut spectra that all have pieces into the bands that grow most regularly. The first cut is at the
 * accesses that always miss, the last at all accesses, and every band has reuses in every run. */
fp_cuts fp_find_bands(const fp_size_axis *axis, const fp_spectrum *spectra, fp_arena *arena);

/* Find each run's distance at the "share" of the way from one cut to a later one. */
void fp_band_distances(const fp_size_axis *axis, const fp_spectrum *spectra, const fp_cut *from,
                       const fp_cut *to, double share, double *distances);

#endif
