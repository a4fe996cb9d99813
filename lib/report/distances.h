/* Reuse distances, misses as formulas and the cliffs between them, as text and as JSON. */
#ifndef FP_REPORT_DISTANCES_H
#define FP_REPORT_DISTANCES_H

#include "model/regimes/result.h"
#include "support/text.h"

#include <jansson.h>

void fp_print_regimes(const fp_reuse_distances *distances, const fp_machine *machine,
                      fp_text *text);

/* The nearest cliff above the known sizes, or without them the first: as a line of a report, and as
 * "L2 above n = 360" or NULL. */
void fp_print_next_cliff(const fp_reuse_distances *distances, const fp_machine *machine,
                         fp_text *text);
const char *fp_next_cliff_text(const fp_reuse_distances *distances, const fp_machine *machine,
                               fp_arena *arena);

/* "in loop i, line 5" or "between nests, lines 3-8" */
const char *fp_carrier_text(const fp_regime *regime, fp_arena *arena);
/* "a, b and c", or past "most" names "a, b and 5 more". */
const char *fp_arrays_text(fp_array *const *arrays, size_t count, size_t most, fp_arena *arena);

/* Add the distances to a region's object, which has the fields of its reuse analysis. */
bool fp_json_add_distances(json_t *object, const fp_reuse_distances *distances,
                           const fp_machine *machine);

#endif
