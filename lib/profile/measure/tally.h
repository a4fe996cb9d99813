/* The counts of a run while it is measured. */
#ifndef FP_PROFILE_MEASURE_TALLY_H
#define FP_PROFILE_MEASURE_TALLY_H

#include "profile/file/histogram.h"
#include "profile/measure/windows.h"

enum {
  FP_DISTANCE_BINS = 272, /* enough for any that the stack can hold, at any sampling rate */
  FP_SHORT = 64,
  FP_FINE_BITS = 10,
  FP_SINGLE_DISTANCES = 1 << 16
};

typedef struct {
  bool is_write;
  uint16_t object;
  /* Distances below FP_SHORT, until fp_fold_findings moves them to the bins. */
  int64_t short_distances[FP_SHORT], short_write_distances[FP_SHORT];
  int64_t first_touches, first_writes;
  int64_t rewrites; /* the first writes that are so only because of an invalidation */
  fp_level_counts levels[FP_MAX_CACHES];
  int64_t distances[FP_DISTANCE_BINS], write_distances[FP_DISTANCE_BINS];
  int64_t truly_shared[FP_DISTANCE_BINS], falsely_shared[FP_DISTANCE_BINS];
} fp_cell_tally;

typedef struct {
  int64_t count;
  unsigned __int128 sum;
} fp_gaps;

static inline void fp_add_gap(fp_gaps bins[FP_COARSE_BINS], uint64_t gap, int64_t weight)
{
  fp_gaps *bin = &bins[fp_bin_of(gap, FP_COARSE_BITS)];
  bin->count += weight;
  bin->sum += (unsigned __int128)gap * (uint64_t)weight;
}

typedef struct {
  int64_t shorts[FP_SHORT];
  fp_gaps reuses[FP_COARSE_BINS],
      firsts[FP_COARSE_BINS]; /* between accesses, and before the first */
} fp_times;

/* What is counted for all cells together. */
typedef struct {
  fp_times times;
  int64_t single_distances[FP_SINGLE_DISTANCES + 1];
  int64_t long_distances[(32 - FP_FINE_BITS + 1) << FP_FINE_BITS];
} fp_total_tally;

/* Where a view's counts go. */
typedef struct {
  FP_LIST(fp_cell_tally *) cells; /* by the catalogue's; NULL for those not met */
  fp_total_tally *totals;
  fp_window_sample *windows; /* may be NULL */
  int64_t weight;            /* of an access; 0 while the caches warm up */
  unsigned scale_bits;       /* the view sees one line in 2^scale_bits */
} fp_tallies;

/* Return the cell's tally, which is zeroed if it is new, or NULL. */
fp_cell_tally *fp_tally_of(fp_tallies *findings, size_t cell, fp_arena *arena);

/* Whether the misses of a fully associative cache of that size are left for folding to find. */
static inline bool fp_has_binned_full_misses(const fp_cache *level)
{
  return level->bytes && fp_cache_sets(level) > 1 &&
         fp_bin_end(fp_bin_of(fp_cache_lines(level), FP_COARSE_BITS), FP_COARSE_BITS) ==
             fp_cache_lines(level);
}

/* Those that a fully associative cache of "lines" misses, to the nearest bin. */
int64_t fp_accesses_beyond(const fp_cell_tally *tally, int64_t lines);

/* Complete the counts, once all have been made. */
void fp_fold_findings(const fp_tallies *findings, const fp_cache levels[FP_MAX_CACHES]);

#endif
