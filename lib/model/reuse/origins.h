/* Loops with symbolic steps, in spans. */
#ifndef FP_MODEL_REUSE_ORIGINS_H
#define FP_MODEL_REUSE_ORIGINS_H

#include "model/reuse/span.h"

/* Like fp_span_add, where the first "fixed" loops are pinned and their tiles full. Some counts need
 * the trips of a tile loop, which are not affine: they become a parameter named "ceil(n/B)". The
 * span fails if a loop's tiles do not fit together in a way that is understood. */
void fp_span_add_tiled(fp_span *span, const fp_reference *reference, __isl_take isl_set *instances,
                       unsigned fixed);

/* Keep those of a statement's instances that real tiles of "loop" could hold: all if the code clips
 * its tiles, and otherwise those in full ones. */
__isl_give isl_set *fp_in_real_tiles(__isl_take isl_set *instances, const fp_loop *loop);

/* Is each symbolic step that of tiles which leave nothing out between them? A stride is not. */
bool fp_steps_make_tiles(const fp_region *region);

#endif
