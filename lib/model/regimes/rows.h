/* The real distances of the rows of the reuse table. */
#ifndef FP_MODEL_REGIMES_ROWS_H
#define FP_MODEL_REGIMES_ROWS_H

#include "model/regimes/model.h"
#include "model/regimes/result.h"

void fp_find_row_distances(fp_reuse_distances *distances, fp_distance_model *model,
                           const fp_reuse_analysis *analysis);

#endif
