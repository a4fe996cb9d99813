#include "optimize/loops/block_size.h"

#include "optimize/loops/block.h"
#include "optimize/loops/estimate.h"

#include <math.h>
#include <stdlib.h>

enum { LARGEST_BLOCK = 1024 };
/* Another size must be analysed and searched again. */
static const double WORTH_A_SEARCH = 1.05;

static double bytes_within(const fp_step *source, unsigned depth, int64_t size)
{
  const fp_planned_nest *nest = source->nest;
  for (fp_shape *shape = nest->shapes; shape < nest->shapes + nest->statements.count; shape++)
    for (unsigned d = depth; d < shape->statement->depth; d++)
      shape->loops[d].trips =
          fmin(shape->loops[d].trips,
               ceil((double)size / (double)llabs(fp_statement_loop(shape->statement, d)->step)));
  return fp_estimate_step(source, depth).run_bytes;
}

int64_t fp_fitting_block_size(fp_planned_nest *nest, fp_group group, unsigned depth)
{
  const fp_step source = fp_source_step(nest, group, depth);
  const fp_cache *cache = &nest->machine->caches[nest->machine->cache_count > 1];
  int64_t size = LARGEST_BLOCK;
  while (size > FP_SMALLEST_BLOCK && !nest->arena.failed &&
         bytes_within(&source, depth, size) > (double)cache->bytes)
    size /= 2;
  fp_nest_resize(nest, nest->sizes);
  return size;
}

static double cycles_at(const fp_step *step, fp_blocking *blocking, int64_t size)
{
  blocking->size = size;
  fp_resize_blocks(step);
  return fp_estimate_step(step, blocking->first).cost.cycles;
}

int64_t fp_fastest_block_size(const fp_step *step, fp_blocking *blocking, double *cycles)
{
  int64_t own = blocking->size, best = own;
  double least = step->cycles / WORTH_A_SEARCH;
  for (int64_t size = FP_SMALLEST_BLOCK; size <= 2 * own && size <= LARGEST_BLOCK; size *= 2) {
    double trial = cycles_at(step, blocking, size);
    best = trial < least ? size : best;
    least = fmin(least, trial);
  }
  cycles_at(step, blocking, own);
  *cycles = best == own ? step->cycles : least;
  return best;
}
