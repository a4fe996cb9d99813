/* One reference's reuse distances in one run, ranked from the longest. */
#ifndef FP_PROFILE_EXTRAPOLATE_SPECTRUM_H
#define FP_PROFILE_EXTRAPOLATE_SPECTRUM_H

#include "profile/file/profile.h"

/* Reuses spread evenly over distances above "low" and up to "high". A single distance d lies from
 * d - 1 to d. */
typedef struct {
  double low, high, count;
  double longer; /* the accesses of all later pieces, and those that always miss */
} fp_reuse_piece;

typedef FP_LIST(fp_reuse_piece) fp_reuse_pieces;

typedef struct {
  double always;          /* accesses that miss in any cache */
  fp_reuse_pieces pieces; /* ascending */
} fp_spectrum;

/* Make a spectrum of the sum of "parts". The whole run's histogram, "fine", has narrower bins, and
 * says where in each wide bin its reuses lie. */
fp_spectrum fp_spectrum_of(double always, const fp_histogram *const *parts, size_t part_count,
                           const fp_histogram *fine, fp_arena *arena);

/* The accesses that always miss or whose distance is above "distance". */
double fp_spectrum_beyond(const fp_spectrum *spectrum, double distance);

/* The inverse: the distance that has "rank" accesses beyond it. There must be pieces. */
double fp_spectrum_distance(const fp_spectrum *spectrum, double rank);

#endif
