/* What a survey's loops cost under a layout, by the cost model. Always an estimate. */
#ifndef FP_OPTIMIZE_LAYOUT_TRAFFIC_H
#define FP_OPTIMIZE_LAYOUT_TRAFFIC_H

#include "model/cost/tree.h"
#include "optimize/layout/survey.h"

/* What malloc, and a compiler for a large array, can be trusted to give. */
enum { FP_USUAL_ALIGN = 16 };

/* Element (r, c) is at offset + r * row_bytes + c * column_bytes in its block. */
typedef struct fp_placing {
  size_t block;
  int64_t row_bytes, column_bytes, offset;
  int64_t align; /* of the block */
  bool is_grouped;
  const struct fp_placing *fields; /* if set, each field lies by itself */
} fp_placing;

typedef struct {
  double fetched[FP_MAX_CACHES], written_back[FP_MAX_CACHES]; /* bytes, below each cache */
  double cycles;
  double fetch_cycles, write_cycles, core_cycles; /* what each would take by itself */
} fp_layout_traffic;

void fp_traffic_add(fp_layout_traffic *sum, const fp_layout_traffic *term, double factor);

typedef struct {
  const fp_machine *machine;
  fp_cost_model costs;
  bool expects_planning; /* take affine nests as the loop optimiser will leave them */
  double bytes;          /* of all the arrays */
  size_t work;           /* references looked at so far */
  bool failed;           /* for lack of memory */
} fp_traffic_model;

/* Could a compiler vectorise "loop", with a gather for this reference? */
bool fp_is_gathered(const fp_surveyed_reference *reference, const fp_surveyed_loop *loop);

/* For all runs of a loop, with all other arrays touched between them. "placings" has an entry for
 * each array. */
fp_layout_traffic fp_nest_traffic(fp_traffic_model *model, const fp_surveyed_loop *nest,
                                  const fp_placing *placings);

/* Return the share of a cache that one run of "nest" fills: over 1 if its lines do not stay. */
double fp_nest_occupancy(fp_traffic_model *model, const fp_surveyed_loop *nest,
                         const fp_placing *placings, unsigned level);

#endif
