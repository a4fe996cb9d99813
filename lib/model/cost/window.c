#include "model/cost/window.h"

#include <isl/aff.h>
#include <stdlib.h>

/* Fill in the loops that each subscript uses. */
static void subscript_loops(const fp_reference *reference, unsigned *loops)
{
  isl_pw_multi_aff *subscripts = isl_pw_multi_aff_from_map(isl_map_copy(reference->access));
  for (unsigned r = 0; r < reference->array->rank; r++) {
    isl_pw_aff *subscript = isl_pw_multi_aff_get_pw_aff(subscripts, (int)r);
    subscript = isl_pw_aff_gist(subscript, isl_pw_aff_domain(isl_pw_aff_copy(subscript)));
    for (unsigned d = 0; d < reference->statement->depth; d++)
      if (isl_pw_aff_involves_dims(subscript, isl_dim_in, d, 1) == isl_bool_true)
        loops[r] |= 1U << d;
    isl_pw_aff_free(subscript);
  }
  isl_pw_multi_aff_free(subscripts);
}

unsigned fp_sliding_loops(const fp_statement *statement)
{
  unsigned written = 0, added = 0, outermost = 0;
  for (size_t i = 0; i < statement->references.count; i++) {
    const fp_reference *reference = statement->references.items[i];
    unsigned loops[FP_MAX_RANK] = {0};
    subscript_loops(reference, loops);
    for (unsigned r = 0; r < reference->array->rank; r++) {
      if (reference->kind == FP_WRITE) {
        written |= loops[r];
      } else if (loops[r] & (loops[r] - 1)) {
        added |= loops[r];
        outermost |= loops[r] & -loops[r];
      }
    }
  }
  /* A loop with long steps goes over tiles. */
  for (const fp_loop *loop = statement->parent; loop; loop = loop->parent)
    added &= llabs(loop->step) > 1 ? ~(1U << loop->depth) : ~0U;
  /* A sum into a scalar runs inside the loops that move its window. */
  return added & ~(written ? written : outermost);
}
