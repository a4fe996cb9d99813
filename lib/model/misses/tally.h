/* The samples of one stratum, or of a box of its draws.
 *
 * They come from a few low-discrepancy sequences with different random shifts. The spread between
 * those gives the error. */
#ifndef FP_MODEL_MISSES_TALLY_H
#define FP_MODEL_MISSES_TALLY_H

#include "model/misses/strata.h"

enum { FP_SEQUENCES = 4 };

typedef enum { FP_MISSES, FP_WRITE_BACKS, FP_QUANTITIES } fp_quantity;

typedef struct {
  fp_verdict verdict;
  float draws[FP_LEVELS + 1];
  unsigned sequence;
} fp_observation;

typedef struct {
  const fp_stratum *stratum;
  uint64_t seed;
  double low[FP_LEVELS + 1], width[FP_LEVELS + 1], volume;
  int64_t rounds; /* each a sample from every sequence */
  int64_t work;
  FP_LIST(fp_observation) observations; /* those with any weight */
  double size, sums[FP_QUANTITIES][FP_MAX_CACHES][FP_SEQUENCES];
  double cuts, potential;                       /* sums, like those */
  double shortest, longest;                     /* distances seen */
  fp_reach reach;                               /* about the most that any window can hold */
  double spreads[FP_QUANTITIES][FP_MAX_CACHES]; /* the variances that the sequences show */
  double means[FP_QUANTITIES][FP_MAX_CACHES], variances[FP_QUANTITIES][FP_MAX_CACHES];
} fp_tally;

fp_tally fp_tally_new(const fp_stratum *stratum, uint64_t seed);

void fp_tally_extend(fp_tally *tally, fp_judge *judge, int64_t rounds, fp_arena *arena);

/* Cut the box in two if its misses crowd into one half, which is then worth more samples than the
 * other. "tolerances" has the error that matters in each cache. Return whether "other" was filled
 * in. The halves start without samples: those that prompted the cut would bias them. */
bool fp_tally_split(fp_tally *tally, const fp_judge *judge, const double *tolerances,
                    fp_tally *other);

/* The accesses that a unit of an observation's weight stands for. */
double fp_tally_scale(const fp_tally *tally);

#endif
