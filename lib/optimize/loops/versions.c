/* The size that sets the innermost loop's length is made small, and the band is searched again.
 * That size then grows until the first version is the faster. */
#include "optimize/loops/versions.h"

#include "optimize/loops/block.h"
#include "optimize/loops/estimate.h"
#include "optimize/loops/search.h"

#include <math.h>

/* The trips that the search is for, and the range of the most at which the thin version is tried.
 */
enum { THIN_TRIPS = 3, SHORT_TRIPS = 8, MOST_TRIPS = 32 };
/* What the whole nest must gain, on the source and on the first version, for the extra code. */
static const double WORTH_A_VERSION = 1.6;

typedef struct {
  const fp_step *source, *root, *step;
  size_t size;    /* the parameter that sets the loop's length */
  double planned; /* its value */
  double offset;  /* by which it exceeds the loop's trips */
} trial;

static fp_step *heaviest_band(fp_step *step)
{
  fp_step *heaviest = NULL;
  for (size_t i = 0; step->kind != FP_STEP_FUSED && i < step->children.count; i++) {
    fp_step *own = heaviest_band(&step->children.items[i]);
    if (own && (!heaviest || fp_step_main(own)->instances > fp_step_main(heaviest)->instances))
      heaviest = own;
  }
  return step->kind == FP_STEP_BAND ? step : heaviest;
}

static void set_size(const trial *self, double value)
{
  self->root->nest->sizes[self->size] = value;
  fp_nest_resize(self->root->nest, self->root->nest->sizes);
  fp_resize_blocks(self->root);
}

/* Whether the size makes the innermost loop short, by a trip for each unit, and no other. */
static bool thins_inner_loop(trial *self)
{
  const fp_band *band = self->step->band;
  const fp_shape before = *band->body->main;
  unsigned inner = fp_variant_inner(band, self->step->variant);
  set_size(self, MOST_TRIPS);
  self->offset = MOST_TRIPS - band->loops[inner].span;
  set_size(self, THIN_TRIPS + self->offset);
  bool thins = band->loops[inner].span == THIN_TRIPS && before.loops[inner].span > MOST_TRIPS;
  for (unsigned d = band->first; d < band->depth; d++)
    thins &= d == inner || band->loops[d].span == before.loops[d].span;
  return thins;
}

static double cycles_with(const trial *self, fp_variant *variant, double least_trips)
{
  variant->least_trips = least_trips;
  return fp_estimate_step(self->root, 0).cost.cycles;
}

/* Set where the thin version ends. Return whether it pays. */
static bool find_least_trips(const trial *self, fp_variant *variant)
{
  double rival = fmin(fp_estimate_step(self->source, 0).cost.cycles, cycles_with(self, variant, 0));
  if (cycles_with(self, variant, INFINITY) * WORTH_A_VERSION > rival)
    return false;
  /* The model takes the mean over remainders, but a whole vector has none. */
  const fp_band *band = self->step->band;
  unsigned trips = THIN_TRIPS + 1;
  double lanes = (double)band->nest->machine->vector_bytes / band->body->element_bytes;
  double most = fmin(MOST_TRIPS, fmax(SHORT_TRIPS, lanes));
  for (; trips < most; trips += trips / 4) {
    set_size(self, trips + self->offset);
    if (cycles_with(self, variant, 0) < cycles_with(self, variant, INFINITY))
      break;
  }
  variant->least_trips = fmin(trips, most);
  return true;
}

fp_versions fp_add_thin_version(const fp_step *source, fp_step *root)
{
  fp_planned_nest *nest = root->nest;
  fp_step *step = heaviest_band(root);
  if (!step || step->band->loops[fp_variant_inner(step->band, step->variant)].coupled)
    return (fp_versions){0};
  fp_variant *pair = FP_NEW_ARRAY(&nest->arena, fp_variant, 2);
  for (size_t p = 0; pair && p < nest->region->parameters.count; p++) {
    fp_value_origin origin = nest->region->parameters.items[p].origin;
    if (origin != FP_VALUE_UNKNOWN && origin != FP_VALUE_EXTENT)
      continue;
    trial self = {source, root, step, p, nest->sizes[p], 0};
    bool pays =
        thins_inner_loop(&self) && fp_best_thin_variant(step->band, step->variant, &pair[1]);
    if (pays) {
      pair[0] = *step->variant;
      pair[0].thin = &pair[1];
      step->variant = pair;
      pays = find_least_trips(&self, pair);
      pair[0].thin = pays ? pair[0].thin : NULL;
    }
    set_size(&self, self.planned);
    if (pays)
      return (fp_versions){step->band, pair};
  }
  return (fp_versions){0};
}

void fp_drop_idle_version(fp_versions versions, isl_set *guard)
{
  if (!versions.wide || !versions.wide->thin)
    return;
  isl_set *wide = fp_variant_wide_sizes(versions.band, versions.wide);
  if (isl_set_is_subset(guard, wide) != isl_bool_false)
    versions.wide->thin = NULL;
  isl_set_free(wide);
}
