/* The search among a band's legal variants. */
#ifndef FP_OPTIMIZE_LOOPS_SEARCH_H
#define FP_OPTIMIZE_LOOPS_SEARCH_H

#include "optimize/loops/band.h"

/* Return the variant with the fewest predicted cycles. */
fp_variant fp_best_variant(const fp_band *band, int64_t buffer_bytes);
/* Find the best way to use the buffers of "wide" with another loop innermost. False if there is
 * none.
 */
bool fp_best_thin_variant(const fp_band *band, const fp_variant *wide, fp_variant *thin);

#endif
