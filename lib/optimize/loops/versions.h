/* A second version of a nest's heaviest band, for data that are thin along its innermost loop. It
 * reads the same buffers, with another loop innermost. */
#ifndef FP_OPTIMIZE_LOOPS_VERSIONS_H
#define FP_OPTIMIZE_LOOPS_VERSIONS_H

#include "optimize/loops/step.h"

/* Zeroed, none. */
typedef struct {
  const fp_band *band;
  fp_variant *wide; /* which holds the thin one */
} fp_versions;

/* Give a variant under "root" a thin one, if that pays. */
fp_versions fp_add_thin_version(const fp_step *source, fp_step *root);
/* Remove it if it runs at none of the sizes in "guard". Call it under a budget. */
void fp_drop_idle_version(fp_versions versions, __isl_keep isl_set *guard);

#endif
