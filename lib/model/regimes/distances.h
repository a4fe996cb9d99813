/* Finding a region's reuse distances and regimes. */
#ifndef FP_MODEL_REGIMES_DISTANCES_H
#define FP_MODEL_REGIMES_DISTANCES_H

#include "model/regimes/result.h"

/* Clear the result. */
void fp_find_reuse_distances(fp_reuse_distances *distances, const fp_reuse_analysis *analysis,
                             const fp_machine *machine);

#endif
