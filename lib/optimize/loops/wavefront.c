/* An innermost loop that waits on its own last result leaves the core idle. Other rows can fill the
 * wait, if each stays far enough behind the one whose results it needs. */
#include "optimize/loops/distance.h"
#include "optimize/loops/estimate.h"
#include "optimize/loops/skew.h"
#include "optimize/loops/wrap.h"
#include "support/budget.h"

#include <isl/space.h>
#include <isl/val.h>
#include <math.h>
#include <stdlib.h>

enum { WAVEFRONT_BUDGET = 500000, MOST_ROWS = 8, MOST_OPERATIONS = 160 };

/* Statements that run much less often than the others leave few passes full. */
static const double LEAST_SHARE = 0.9;

static isl_multi_aff *unnamed_iterators(const fp_statement *statement)
{
  return isl_multi_aff_reset_tuple_id(
      isl_multi_aff_identity_on_domain_space(isl_set_get_space(statement->domain)), isl_dim_out);
}

static bool is_even_band(const fp_band *band)
{
  for (size_t i = 0; i < band->statements.count; i++)
    if (band->body->shapes[i]->instances < LEAST_SHARE * band->body->main->instances)
      return false;
  return llabs(fp_band_loop(band, band->first)->step) == 1 &&
         llabs(fp_band_loop(band, band->first + 1)->step) == 1;
}

static double predicted_cycles(const fp_wavefront *self)
{
  const fp_step step = {FP_STEP_SKEWED, self->band->nest, .skewing.wavefront = self};
  return fp_estimate_step(&step, self->band->first).cost.cycles;
}

static int least_lag(const fp_wavefront *self, fp_arena *arena)
{
  fp_group group = self->band->statements;
  isl_multi_aff **coordinates = FP_NEW_ARRAY(arena, isl_multi_aff *, group.count);
  if (!coordinates)
    return -1;
  for (size_t i = 0; i < group.count; i++)
    coordinates[i] = isl_multi_aff_flat_range_product(
        isl_multi_aff_from_aff(fp_progress(group.items[i], self->band->first)),
        isl_multi_aff_from_aff(fp_progress(group.items[i], self->band->first + 1)));
  fp_distances distances = fp_measure_distances(group, self->band->first, coordinates, arena);
  int lag = fp_least_lag(distances, self->rows);
  fp_distances_clear(&distances);
  for (size_t i = 0; i < group.count; i++)
    isl_multi_aff_free(coordinates[i]);
  return lag;
}

isl_multi_aff *fp_wavefront_pass(const fp_wavefront *wavefront, const fp_statement *statement)
{
  int row = (int)wavefront->band->first;
  isl_aff *position = fp_band_position(wavefront->band, row, isl_set_get_space(statement->domain));
  isl_aff *first =
      fp_aff_times(isl_aff_floor(isl_aff_scale_down_ui(isl_aff_copy(position), wavefront->rows)),
                   wavefront->rows);
  isl_aff *step =
      isl_aff_add(fp_progress(statement, row + 1), fp_aff_times(position, wavefront->lag));
  return isl_multi_aff_set_at(isl_multi_aff_set_at(unnamed_iterators(statement), row, first),
                              row + 1, step);
}

/* { [outer loops, first row, step] -> S[i] }: the instance "offset" rows below the first. */
static isl_multi_aff *instance_in_pass(const fp_wavefront *self, const fp_statement *statement,
                                       int offset)
{
  const fp_band *band = self->band;
  int row = (int)band->first;
  isl_multi_aff *instance = isl_multi_aff_identity_on_domain_space(
      isl_space_reset_tuple_id(isl_set_get_space(statement->domain), isl_dim_set));
  isl_aff *position = isl_aff_add_constant_si(isl_multi_aff_get_at(instance, row), offset);
  isl_aff *column = isl_aff_sub(isl_multi_aff_get_at(instance, row + 1),
                                fp_aff_times(isl_aff_copy(position), self->lag));
  position = isl_aff_add_constant_si(fp_aff_times(position, (int)fp_band_loop(band, row)->step),
                                     (int)band->loops[row].origin);
  instance = isl_multi_aff_set_at(instance, row, position);
  instance = isl_multi_aff_set_at(instance, row + 1,
                                  fp_aff_times(column, (int)fp_band_loop(band, row + 1)->step));
  return isl_multi_aff_set_tuple_id(instance, isl_dim_out, isl_set_get_tuple_id(statement->domain));
}

isl_set *fp_wavefront_full_passes(const fp_wavefront *wavefront)
{
  isl_set *full = NULL;
  for (size_t i = 0; i < wavefront->band->statements.count; i++)
    for (int offset = 0; offset < wavefront->rows; offset++) {
      const fp_statement *statement = wavefront->band->statements.items[i];
      isl_set *runs = isl_set_preimage_multi_aff(isl_set_copy(statement->domain),
                                                 instance_in_pass(wavefront, statement, offset));
      full = i || offset ? isl_set_intersect(full, runs) : runs;
    }
  return isl_set_remove_redundancies(full);
}

/* The full passes must be one unbroken stretch, since all others run before or after them. */
static bool has_convex_domains(fp_group group)
{
  for (size_t i = 0; i < group.count; i++)
    if (isl_set_n_basic_set(group.items[i]->domain) != 1 ||
        isl_set_involves_locals(group.items[i]->domain) != isl_bool_false)
      return false;
  return true;
}

bool fp_variant_scatters(const fp_band *band, const fp_variant *variant)
{
  for (size_t i = 0; i < band->body->streams.count; i++) {
    const double *strides = band->body->streams.items[i].shape->strides;
    if (band->body->streams.items[i].is_written &&
        fabs(strides[fp_variant_inner(band, variant)]) > fabs(strides[band->depth - 1]))
      return true;
  }
  return false;
}

/* As many as registers for their addresses and the size of the code allow. */
static int rows_for(const fp_band *band)
{
  double size = band->body->operations + (double)band->body->streams.count;
  return MOST_ROWS * size <= MOST_OPERATIONS ? MOST_ROWS : MOST_ROWS / 2;
}

static bool pays(fp_wavefront *self, double limit, fp_arena *arena)
{
  if (rows_for(self->band) * self->band->body->instructions > FP_LARGEST_BODY)
    return false;
  self->latency = self->band->body->chains[self->band->depth - 1].recurrence;
  /* One floating-point addition is quicker than the trip through memory that would replace it. */
  double quick = self->band->statements.items[0]->flops
                     ? self->band->nest->model->speeds.operations[FP_OP_ADD].latency
                     : 0;
  if (self->latency <= quick || !(predicted_cycles(self) < limit) ||
      !has_convex_domains(self->band->statements))
    return false;
  self->lag = least_lag(self, arena);
  return self->lag >= 0 && predicted_cycles(self) < limit;
}

fp_skewing fp_find_wavefront(fp_planned_nest *nest, fp_group group, unsigned depth, double limit)
{
  for (size_t i = 0; i < group.count; i++)
    if (group.items[i]->parent != group.items[0]->parent || group.items[i]->depth != depth + 2)
      return (fp_skewing){0};
  fp_wavefront *self = FP_NEW(&nest->arena, fp_wavefront);
  const fp_band *band = fp_band_new(nest, group, depth);
  if (!self || !band || !is_even_band(band))
    return (fp_skewing){0};
  self->band = band;
  self->rows = rows_for(self->band);
  fp_budget budget = fp_budget_begin(nest->region->isl, WAVEFRONT_BUDGET);
  bool is_found = pays(self, limit, &nest->arena);
  if (!fp_budget_end(budget) || !is_found)
    return (fp_skewing){0};
  return (fp_skewing){.wavefront = self, .cycles = predicted_cycles(self)};
}
