/* Regimes and cliffs against simulation of fully associative caches, as sizes grow.
 *
 * A jump is a rise of the miss ratio over a tenth more of the size. It counts only if it lasts, so
 * that a size that happens to align well makes none, and if some reuse misses after it. */
#ifndef FP_TEST_SIZE_SWEEP_H
#define FP_TEST_SIZE_SWEEP_H

#include "machine/machine.h"
#include "region/region.h"
#include "support/text.h"

/* How many were checked, and how many of them were right. */
typedef struct {
  unsigned all, right;
} sweep_score;

typedef struct {
  sweep_score sweeps;   /* right: it has formulas */
  sweep_score cliffs;   /* sharp ones; right: within 10% of a jump of 5% or more */
  sweep_score jumps;    /* of 25% or more; right: within 10% of a cliff, or in a gradual rise */
  sweep_score formulas; /* at sizes 10% or more from all rises; right: within 15% */
  unsigned rising;      /* sizes left out because they lie in a gradual rise */
  fp_text faults;       /* a line for each */
} sweep_results;

/* Sweep each of the region's sizes while the others keep their values, which must be known. Then
 * take them to be unknown, and sweep all but tile sizes together. A sweep ends at "most_accesses".
 */
void sweep_sizes(fp_region *region, const fp_machine *machine, double most_accesses,
                 sweep_results *results);

#endif
