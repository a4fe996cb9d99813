#include "profile/measure/footprints.h"

#include <math.h>

/* A window lacks a line only if it fits in a gap between that line's accesses, or at either end. A
 * line's gaps add up to the run's length plus one, which turns the sum of (gap - window) into one
 * of min(gap, window), and that does not cancel. It is exact for a window that ends a bin. */
static double sum_of_least(const fp_gaps *gaps, unsigned window_bin)
{
  double window = (double)fp_bin_end(window_bin, FP_COARSE_BITS);
  double sum = 0;
  for (unsigned bin = 0; bin < FP_COARSE_BINS; bin++)
    sum += bin <= window_bin ? (double)gaps[bin].sum : (double)gaps[bin].count * window;
  return sum;
}

/* Bursts see no ends of the run, and whatever has no short time in them has a long one. */
static double footprint_in_bursts(const fp_times *bursts, unsigned window_bin)
{
  double accesses = 0;
  double firsts = 0;
  for (unsigned bin = 0; bin < FP_COARSE_BINS; bin++) {
    accesses += (double)(bursts->reuses[bin].count + bursts->firsts[bin].count);
    firsts += (double)bursts->firsts[bin].count;
  }
  return (sum_of_least(bursts->reuses, window_bin) +
          (firsts * (double)fp_bin_end(window_bin, FP_COARSE_BITS))) /
         accesses;
}

static void store_times(const fp_times *short_ones, const fp_times *long_ones, unsigned first_long,
                        fp_profile *profile)
{
  int64_t counts[FP_COARSE_BINS];
  for (unsigned bin = 0; bin < FP_COARSE_BINS; bin++)
    counts[bin] = (bin < first_long ? short_ones : long_ones)->reuses[bin].count;
  profile->times = fp_histogram_of(counts, FP_COARSE_BINS, FP_COARSE_BITS, &profile->arena);
}

void fp_store_footprints(const fp_meter *meter, const fp_sampling *sampling, int64_t accesses,
                         fp_profile *profile)
{
  const fp_times *measured = &meter->shared.totals->times;
  const fp_times *whole = sampling ? &sampling->times : measured;
  unsigned burst_bins = sampling ? fp_bin_of(FP_BURST, FP_COARSE_BITS) + 1 : 0;
  store_times(measured, whole, burst_bins, profile);

  fp_gaps lasts[FP_COARSE_BINS] = {0};
  int64_t rate = sampling ? FP_RATE : 1;
  double lines = 0;
  for (fp_line_walk walk = {.lines = &(sampling ? &sampling->lines : meter)->all.view.lines};
       fp_next_line(&walk);) {
    uint64_t last =
        sampling ? fp_extras_of(walk.state)->last_in_run : walk.state->last - FP_TIME_ZERO;
    fp_add_gap(lasts, accesses + 1 - last, rate);
    lines += (double)rate;
  }
  double correction = 0;
  double footprint = 0;
  for (unsigned bin = 0; fp_bin_end(bin, FP_COARSE_BITS) < accesses; bin++) {
    int64_t window = fp_bin_end(bin, FP_COARSE_BITS);
    double mean = (sum_of_least(whole->reuses, bin) + sum_of_least(whole->firsts, bin) +
                   sum_of_least(lasts, bin) - (lines * (double)window)) /
                  (double)(accesses - window + 1);
    if (bin < burst_bins)
      correction = footprint_in_bursts(measured, bin) - mean;
    footprint =
        fmax(footprint, bin < burst_bins ? mean + correction : fmin(mean + correction, lines));
    FP_PUSH(&profile->arena, profile->footprints, (fp_window_footprint){window, footprint});
  }
  if (accesses)
    FP_PUSH(&profile->arena, profile->footprints,
            (fp_window_footprint){accesses, fmax(footprint, lines)});
}
