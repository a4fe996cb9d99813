#include "driver/streams.h"

#include "model/cost/shape.h"
#include "support/budget.h"

#include <math.h>

/* A prefetcher needs a few lines to learn a stream. */
enum { LEAST_LINES = 8, OPERATIONS = 300000 };

/* Follow the loops outwards while each goes on about where those inside it stopped. */
static bool is_stream(const fp_shape *shape, const fp_access_shape *access, double line)
{
  double run = 0;
  for (unsigned d = access->reference->statement->depth; access->is_linear && d-- > 0;) {
    double stride = fabs(access->strides[d]);
    if (stride > run + line)
      break;
    run += stride * shape->loops[d].trips;
  }
  return run >= LEAST_LINES * line;
}

const bool *fp_find_streams(const fp_region *region, const fp_statement *statement, int64_t line,
                            fp_arena *arena)
{
  fp_budget budget = fp_budget_begin(region->isl, OPERATIONS);
  fp_shape *shape = fp_compile_shapes(region, (fp_group){&statement, 1, 1}, arena);
  if (!fp_budget_end(budget) || !shape)
    return NULL;
  double sizes[FP_MAX_PARAMETERS];
  for (size_t i = 0; i < region->parameters.count; i++)
    sizes[i] = (double)region->parameters.items[i].value;
  fp_shape_resize(shape, sizes);
  bool *streams = FP_NEW_ARRAY(arena, bool, statement->references.count);
  for (size_t r = 0; streams && r < statement->references.count; r++)
    streams[r] = is_stream(shape, &shape->accesses[r], (double)line);
  return streams;
}
