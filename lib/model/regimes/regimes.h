/* The few regimes that a region passes through as its data outgrows a fully associative cache. */
#ifndef FP_MODEL_REGIMES_REGIMES_H
#define FP_MODEL_REGIMES_REGIMES_H

#include "model/regimes/classes.h"
#include "model/regimes/result.h"

void fp_form_regimes(fp_reuse_distances *distances, fp_terms first_touches,
                     const fp_class_list *classes);

#endif
