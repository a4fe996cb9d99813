#include "profile/file/histogram.h"

int64_t fp_bin_end(unsigned bin, unsigned bits)
{
  unsigned shift = bin >> bits > 1 ? (bin >> bits) - 1 : 0;
  return (int64_t)(bin - (shift << bits) + 1) << shift;
}

fp_histogram fp_histogram_of(const int64_t *counts, unsigned length, unsigned bits, fp_arena *arena)
{
  fp_histogram histogram = {0};
  for (unsigned bin = 0; bin < length; bin++)
    if (counts[bin])
      FP_PUSH(
          arena, histogram,
          (fp_bin){bin ? fp_bin_end(bin - 1, bits) + 1 : 1, fp_bin_end(bin, bits), counts[bin]});
  return histogram;
}
