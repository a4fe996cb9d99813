/* Naming the dependence that rules a request out. Results are in the nest's arena. */
#ifndef FP_OPTIMIZE_LOOPS_OBSTACLE_H
#define FP_OPTIMIZE_LOOPS_OBSTACLE_H

#include "optimize/loops/band.h"

/* Describe a dependence in "group" that the tiles requested at "loop" would reverse, or return
 * NULL if there is none. "band" gives the tiles' origins. */
const char *fp_tiling_obstacle(fp_planned_nest *nest, fp_group group, const fp_band *band,
                               const fp_loop *loop);

/* Describe a dependence that ties the inner loops of "cycle" to each other under "loop". */
const char *fp_distribution_obstacle(fp_planned_nest *nest, fp_group cycle, const fp_loop *loop);

#endif
