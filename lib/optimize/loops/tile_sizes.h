/* The search for a tile's sizes, of any kind of tile and for any level of cache. */
#ifndef FP_OPTIMIZE_LOOPS_TILE_SIZES_H
#define FP_OPTIMIZE_LOOPS_TILE_SIZES_H

#include "optimize/loops/estimate.h"
#include "support/text.h"

/* Times how much too large a tile is, this is a price that leads the search back. */
#define FP_TOO_LARGE 1e60

/* Its size is "most", or a smaller multiple of "unit". */
typedef struct {
  int64_t size, unit, most;
  bool is_power_of_two;
} fp_tile_side;

typedef double fp_tile_price(const int64_t *sizes, void *data);

/* Move the sides to where "price" is least, and return that. It is last asked at those sizes. A
 * fine search also takes small steps. */
double fp_fit_tile(fp_tile_side *sides, unsigned count, bool is_fine, fp_tile_price *price,
                   void *data);

/* Return its cycles; a little more if a tile outgrows the second cache, and far more if the last.
 */
double fp_cycles_if_held(const fp_machine *machine, const fp_estimate *estimate);

/* Add " bytes, which fits L2 (1 MiB)". */
void fp_explain_fit(fp_text *text, const fp_machine *machine, double bytes);

#endif
