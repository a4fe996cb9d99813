/* A second version of a nest's heaviest band, for data that are thin along its innermost loop. It
 * runs in the same tiles and reads the same buffers, with another loop innermost. */
#ifndef FP_OPTIMIZE_LOOPS_VERSIONS_H
#define FP_OPTIMIZE_LOOPS_VERSIONS_H

#include "optimize/loops/step.h"

/* Give a variant under "root" a thin one, if that pays. Return the variant that got it, or NULL. */
fp_variant *fp_add_thin_version(const fp_step *source, fp_step *root);

#endif
