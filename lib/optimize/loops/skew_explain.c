/* Wavefronts and time tiles as sentences. */
#include "optimize/loops/estimate.h"
#include "optimize/loops/skew.h"
#include "optimize/loops/tile_sizes.h"

#include <inttypes.h>
#include <stdlib.h>

static void explain_wavefront(fp_text *text, const fp_wavefront *self)
{
  const char *row = fp_band_loop(self->band, self->band->first)->name;
  const char *inner = fp_band_loop(self->band, self->band->first + 1)->name;
  if (self->lag)
    fp_text_printf(text, "skewed %s by %d*%s; ", inner, self->lag, row);
  fp_text_printf(text,
                 "unrolled and jammed %s by %d: each iteration of %s waits about %.0f cycles for "
                 "the one before, so "
                 "%d independent ones now run at once; ",
                 row, self->rows, inner, self->latency, self->rows);
}

static void explain_skews(fp_text *text, const fp_time_tiling *self, const char *time)
{
  bool is_skewed = false, is_shifted = false;
  for (const fp_axis *axis = self->axes; axis < self->axes + self->axis_count; axis++) {
    if (axis->skew)
      fp_text_printf(text, "%s%s by %d*%s", is_skewed ? ", " : "skewed ", axis->loop->name,
                     axis->skew, time);
    is_skewed |= axis->skew != 0;
    for (size_t i = 0; i < self->statements.count; i++)
      is_shifted |= axis->shifts[i] != 0;
  }
  if (is_shifted)
    fp_text_printf(text, "%sshifted the sweeps against each other", is_skewed ? " and " : "");
  if (is_skewed || is_shifted)
    fp_text_printf(text, "; ");
}

static void explain_time_tiling(fp_text *text, const fp_time_tiling *self)
{
  const char *time = fp_statement_loop(self->statements.items[0], self->depth)->name;
  int64_t steps = self->steps * llabs(self->source->loop->step);
  explain_skews(text, self, time);
  fp_text_printf(text, "tiled %s", time);
  for (unsigned a = self->axis_count; a-- > 0;)
    fp_text_printf(text, ", %s", self->axes[a].loop->name);
  fp_text_printf(text, " by %" PRId64, steps);
  for (unsigned a = self->axis_count; a-- > 0;)
    fp_text_printf(text, ", %" PRId64, self->axes[a].size);
  const fp_step step = {FP_STEP_SKEWED, self->nest, .skewing.tiling = self};
  double bytes = fp_estimate_step(&step, self->depth).tile_bytes;
  fp_text_printf(text, ": one tile takes about %.0f", bytes);
  fp_explain_fit(text, self->nest->machine, bytes);
  fp_text_printf(text,
                 ", through %" PRId64 " steps of %s; each sweep keeps its own innermost loop; ",
                 steps, time);
}

void fp_explain_skewing(fp_text *text, const fp_skewing *skewing)
{
  if (skewing->wavefront)
    explain_wavefront(text, skewing->wavefront);
  else
    explain_time_tiling(text, skewing->tiling);
}
