/* Everything that the reuse stage knows about a region. */
#ifndef FP_MODEL_REUSE_ANALYSIS_H
#define FP_MODEL_REUSE_ANALYSIS_H

#include "model/reuse/distance.h"
#include "model/reuse/tiled_table.h"
#include "model/reuse/totals.h"
#include "support/options.h"

typedef struct {
  fp_arena arena;
  const fp_region *region;
  isl_set *known;   /* the parameters' values */
  isl_set *assumed; /* what the formulas take for granted, beyond the region's context */
  isl_set *sizes;   /* the two together: the formulas' context */

  fp_totals totals;
  /* Where to read numbers: "totals" takes symbolic tiles to be full, and at the known sizes they
   * need not be. */
  const fp_totals *numbers;

  /* Pairs need numbers for symbolic steps: they are those of this copy, if it is not NULL. */
  fp_region *stepped;
  fp_totals stepped_totals;
  bool has_stand_in_steps; /* some of its steps are made up */
  bool has_pairs;          /* false if finding them was too much work */
  fp_pairs pairs;
  fp_exact_reuse *exact; /* one a pair, if the options ask and no step is made up */

  fp_table table;
  FP_LIST(fp_tiled_table *) tiled;
  unsigned tiled_left_out; /* nests shallower than those in "tiled" */
} fp_reuse_analysis;

/* A part that is too much work is left unknown. Return false only when out of memory. Clear the
 * analysis either way. */
bool fp_analyze_reuse(fp_reuse_analysis *analysis, const fp_region *region,
                      const fp_options *options);
void fp_reuse_analysis_clear(fp_reuse_analysis *analysis);

#endif
