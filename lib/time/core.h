/* The time of a loop's own statements when all their data is in the first cache. */
#ifndef FP_TIME_CORE_H
#define FP_TIME_CORE_H

#include "time/traffic.h"
#include "transform/dependence.h"

/* The statements directly in one loop, or in none. */
typedef struct {
  const fp_loop *loop;
  fp_group statements;
  const void *shapes; /* of transform/shape.h, whose names clash with those of cache/shape.h */
  fp_dependences dependences;
} fp_loop_body;

/* Find the shapes and dependences of the body's statements, in a region without parameters. */
bool fp_measure_body(fp_loop_body *body, const fp_region *region, fp_arena *arena);

/* The stride in bytes, in the innermost loop that moves it, of a reference of one of them. */
double fp_body_stride(const fp_loop_body *body, size_t statement, size_t reference);

/* Add the core's resources to time->alone. "instances" has one count for each of the region's
 * statements, and the loop starts "runs" times. */
void fp_add_core_time(fp_time *time, const fp_machine *machine, const fp_loop_body *body,
                      const double *instances, double runs, unsigned threads, fp_arena *arena);

#endif
