/* Reuse distances, misses as formulas and the cliffs between them, as text and as JSON. */
#ifndef FP_REPORT_DISTANCES_H
#define FP_REPORT_DISTANCES_H

#include "distance/distances.h"
#include "support/text.h"

#include <jansson.h>

void fp_print_regimes(const fp_reuse_distances *distances, const fp_machine *machine,
                      fp_text *text);

/* Add the distances to a region's object, which has the fields of its reuse analysis. */
bool fp_json_add_distances(json_t *object, const fp_reuse_distances *distances,
                           const fp_machine *machine);

#endif
