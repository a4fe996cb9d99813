/* What a survey's loops cost under a layout. Always an estimate. */
#ifndef FP_LAYOUT_TRAFFIC_H
#define FP_LAYOUT_TRAFFIC_H

#include "layout/lines.h"

typedef struct {
  double fetched[FP_MAX_CACHES], written_back[FP_MAX_CACHES]; /* bytes, below each cache */
  double fetch_cycles, write_cycles, core_cycles;
} fp_traffic;

double fp_traffic_total(const fp_traffic *traffic);
void fp_traffic_add(fp_traffic *sum, const fp_traffic *term, double factor);

typedef struct {
  const fp_machine *machine;
  fp_placed *scratch;    /* room for the references of any nest */
  bool expects_planning; /* take affine nests as the loop optimiser will leave them */
  double bytes;          /* of all the arrays */
  size_t work;           /* references looked at so far */
} fp_traffic_model;

/* Could a compiler vectorise "loop", with a gather for this reference? */
bool fp_is_gathered(const fp_surveyed_reference *reference, const fp_surveyed_loop *loop);

/* For all runs of a loop, each from cold caches unless all arrays fit. "placings" has an entry for
 * each array. */
fp_traffic fp_nest_traffic(fp_traffic_model *model, const fp_surveyed_loop *nest,
                           const fp_placing *placings);

/* Return the share of a cache that one run of "nest" fills: over 1 if its lines do not stay. */
double fp_nest_occupancy(fp_traffic_model *model, const fp_surveyed_loop *nest,
                         const fp_placing *placings, const fp_cache *cache);

#endif
