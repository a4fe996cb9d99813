#include "profile/extrapolate/spectrum.h"

#include "profile/file/histogram.h"

#include <math.h>

/* Pieces are no narrower than this share of their distance. */
static const double resolution = 1. / 64;

/* Divide "count" reuses from "low" to "high" as "fine" divides its own, from its bin "*next" on. */
static void add_bin(fp_spectrum *spectrum, fp_bin bin, const fp_histogram *fine, size_t *next,
                    fp_arena *arena)
{
  while (*next < fine->count && fine->items[*next].low < bin.low)
    ++*next;
  size_t end = *next;
  double all = 0;
  for (; end < fine->count && fine->items[end].high <= bin.high; end++)
    all += (double)fine->items[end].count;
  if (all < (double)bin.count) {
    FP_PUSH(arena, spectrum->pieces, (fp_reuse_piece){bin.low - 1, bin.high, bin.count, 0});
    return;
  }
  while (*next < end) {
    fp_reuse_piece piece = {.low = fine->items[*next].low - 1};
    do {
      piece.high = fine->items[*next].high;
      piece.count += (double)fine->items[*next].count / all * bin.count;
    } while (++*next < end && fine->items[*next].high <= piece.low * (1 + resolution));
    FP_PUSH(arena, spectrum->pieces, piece);
  }
}

fp_spectrum fp_spectrum_of(double always, const fp_histogram *const *parts, size_t part_count,
                           const fp_histogram *fine, fp_arena *arena)
{
  double counts[FP_COARSE_BINS] = {0};
  for (size_t i = 0; i < part_count; i++)
    for (size_t j = 0; j < parts[i]->count; j++) {
      const fp_bin *bin = &parts[i]->items[j];
      int64_t middle = bin->low + (bin->high - bin->low) / 2;
      counts[fp_bin_of(middle < 1 ? 1 : middle, FP_COARSE_BITS)] += (double)bin->count;
    }
  fp_spectrum spectrum = {.always = always};
  size_t next = 0;
  /* No run has 2^56 lines, or 2^62 accesses. */
  for (unsigned i = 0; i < fp_bin_of(INT64_C(1) << 56, FP_COARSE_BITS); i++)
    if (counts[i] > 0)
      add_bin(&spectrum,
              (fp_bin){i ? fp_bin_end(i - 1, FP_COARSE_BITS) + 1 : 1, fp_bin_end(i, FP_COARSE_BITS),
                       (int64_t)fmin(counts[i], 0x1p62)},
              fine, &next, arena);
  double longer = always;
  for (size_t i = spectrum.pieces.count; i--;) {
    spectrum.pieces.items[i].longer = longer;
    longer += spectrum.pieces.items[i].count;
  }
  return spectrum;
}

double fp_spectrum_beyond(const fp_spectrum *spectrum, double distance)
{
  size_t low = 0, high = spectrum->pieces.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (spectrum->pieces.items[middle].high <= distance)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == spectrum->pieces.count)
    return spectrum->always;
  const fp_reuse_piece *p = &spectrum->pieces.items[low];
  return p->longer + p->count * fmin(1, (p->high - distance) / (p->high - p->low));
}

double fp_spectrum_distance(const fp_spectrum *spectrum, double rank)
{
  size_t low = 0, high = spectrum->pieces.count - 1;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (spectrum->pieces.items[middle].longer > rank)
      low = middle + 1;
    else
      high = middle;
  }
  const fp_reuse_piece *p = &spectrum->pieces.items[low];
  return p->high - (p->high - p->low) * fmax(0, fmin(1, (rank - p->longer) / p->count));
}
