#include "optimize/loops/blocking.h"

#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/val.h>
#include <stdlib.h>

isl_aff *fp_rising_iterator(isl_space *space, unsigned depth, int64_t step)
{
  isl_aff *value = isl_aff_var_on_domain(isl_local_space_from_space(space), isl_dim_set, depth);
  return step < 0 ? isl_aff_neg(value) : value;
}

int64_t fp_block_trips(const fp_blocking *blocking, unsigned which)
{
  int64_t step = llabs(blocking->loops[which]->step);
  return (blocking->size + step - 1) / step;
}

/* Whether blocked loop "which" cuts the statement of "space". */
static bool is_cut(const fp_blocking *blocking, unsigned which, isl_space *space)
{
  bool cuts = isl_space_dim(space, isl_dim_set) > (isl_size)(blocking->first + which);
  for (size_t i = 0; which && cuts && i < blocking->pivots.count; i++) {
    isl_space *pivot = isl_set_get_space(blocking->pivots.items[i]->domain);
    cuts = isl_space_has_equal_tuples(space, pivot) == isl_bool_false;
    isl_space_free(pivot);
  }
  return cuts;
}

/* A statement outside the second loop goes on the diagonal, as the pivot of a factorisation. */
isl_aff *fp_block_position(const fp_blocking *blocking, unsigned which, isl_space *space)
{
  if (!is_cut(blocking, which, space))
    which = 0;
  return fp_rising_iterator(space, blocking->first + which, blocking->loops[which]->step);
}

isl_aff *fp_block_start(const fp_blocking *blocking, unsigned which, isl_space *space)
{
  isl_val *size = isl_val_int_from_si(blocking->whole->region->isl, blocking->size);
  isl_aff *position = fp_block_position(blocking, which, space);
  position = isl_aff_floor(isl_aff_scale_down_val(position, isl_val_copy(size)));
  return isl_aff_scale_val(position, size);
}
