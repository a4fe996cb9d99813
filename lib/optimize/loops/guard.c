/* A guard is a few corners: least sizes from which the new order gains, however they then grow. The
 * first is found by shrinking all sizes together. Each further one shrinks a single size first, for
 * long and thin data. A last one is for rows whose length makes the original's columns conflict. */
#include "optimize/loops/guard.h"

#include "optimize/loops/estimate.h"
#include "support/number.h"

#include <isl/space.h>
#include <isl/val.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VARIED = 8, MOST_CORNERS = 4 };
/* For the tests of sizes and overlap, a buffer, and code that the processor does not know. */
static const double SETUP_CYCLES = 600;
/* What must be left of the gain, as the model is least sure of short loops. */
static const double GUARD_GAIN = 1.8, LEAST_GAIN = 1.05;
/* A size is found to within this factor, and a further corner must lower one by the second. */
static const double PRECISION = 1.15, WORTH_A_CORNER = 2;
/* Of an outer cache, what a program keeps when no other competes for it. */
static const double IDLE_SHARE = 0.8;
/* Thin data are this many times longer than what was planned for. Sizes that were planned shorter
 * than the second, as windows are, stay short. */
static const double THIN_LENGTH = 8, SHORTEST_LENGTH = 32;
/* A column conflicts badly if its lines fall into no more sets than this. */
enum { FEW_SETS = 4 };
static const double MOST_WORK = 400e3;

typedef struct {
  double at[MOST_VARIED];
} point;

typedef struct {
  fp_planned_nest *const *nests;
  size_t nest_count;
  const fp_step *source, *root;
  const fp_shape *main;
  const fp_planned_nest *nest; /* that holds it */
  size_t varied[MOST_VARIED];  /* the parameters that lengthen its loops */
  unsigned count;
  point planned;
  double needed_gain, work;
  double row_multiple; /* of bytes, that rows of an unknown length take; or 0 */
  bool counts_core;    /* in place of the whole, as long as that does not lose */
} solver;

static void move_to(const solver *self, const point *sizes)
{
  for (size_t n = 0; n < self->nest_count; n++) {
    for (unsigned i = 0; i < self->count; i++)
      self->nests[n]->sizes[self->varied[i]] = sizes->at[i];
    fp_nest_resize(self->nests[n], self->nests[n]->sizes);
  }
  fp_resize_blocks(self->root);
}

/* The model credits a single step with fusing its sweeps, which the tiles' bounds then cost. */
static bool tiles_one_step(const fp_step *step)
{
  const fp_time_tiling *tiling = step->skewing.tiling;
  return tiling && fp_step_main(step)->loops[tiling->depth].trips < 2;
}

static double gain_at(solver *self, const point *sizes)
{
  move_to(self, sizes);
  fp_estimate before = fp_estimate_at_multiples(self->source, self->row_multiple);
  fp_estimate after = fp_estimate_at_multiples(self->root, self->row_multiple);
  self->work += before.work + after.work;
  if (self->counts_core && after.cost.cycles < before.cost.cycles)
    return before.cost.core_cycles / (after.cost.core_cycles + SETUP_CYCLES);
  return before.cost.cycles / (after.cost.cycles + SETUP_CYCLES);
}

/* Whether it pays when the sizes in "which", a bit each, are "factor" times those of "corner". */
static bool pays_beyond(solver *self, point corner, unsigned which, double factor)
{
  bool has_moved = factor == 1;
  for (unsigned i = 0; i < self->count; i++) {
    double size = fmin(fmax(self->planned.at[i], corner.at[i]),
                       ceil(corner.at[i] * (which >> i & 1 ? factor : 1)));
    has_moved |= size > corner.at[i];
    corner.at[i] = size;
  }
  return !has_moved ||
         (gain_at(self, &corner) >= self->needed_gain && !fp_any_step(self->root, tiles_one_step));
}

/* Try the edges and the diagonal of all that lies beyond the corner. */
static bool pays_from(solver *self, const point *corner)
{
  static const double along_diagonal[] = {1, 1.1, 2, 4, 16};
  unsigned all = (1U << self->count) - 1;
  for (size_t f = 0; f < FP_LENGTH(along_diagonal); f++)
    if (self->work > MOST_WORK || !pays_beyond(self, *corner, all, along_diagonal[f]))
      return false;
  for (unsigned i = 0; self->count > 1 && i < self->count; i++)
    if (!pays_beyond(self, *corner, 1U << i, INFINITY) ||
        (self->count > 2 && !pays_beyond(self, *corner, all & ~(1U << i), INFINITY)))
      return false;
  return true;
}

/* Lower the sizes in "which" to a common bound, as far as that pays. */
static void lower(solver *self, point *corner, unsigned which)
{
  double low = 0.9, high = 0;
  for (unsigned i = 0; i < self->count; i++)
    high = which >> i & 1 ? fmax(high, corner->at[i]) : high;
  /* Often the size is as low as it can be already. */
  double middle = high / WORTH_A_CORNER;
  while (high > PRECISION * low && high > floor(low) + 1) {
    double bound = fmax(round(middle), floor(low) + 1);
    point trial = *corner;
    for (unsigned i = 0; i < self->count; i++)
      trial.at[i] = which >> i & 1 ? fmin(trial.at[i], bound) : trial.at[i];
    if (pays_from(self, &trial)) {
      *corner = trial;
      high = bound;
    } else {
      low = fmin(high - 1, bound);
    }
    middle = sqrt(low * high);
  }
}

/* Lower all sizes but those in "thin" together, and then each by itself. */
static point find_corner(solver *self, point corner, unsigned thin)
{
  unsigned all = (1U << self->count) - 1;
  lower(self, &corner, all & ~thin);
  for (unsigned i = 0; self->count > 1 + (thin != 0) && i < self->count; i++)
    if (!(thin >> i & 1))
      lower(self, &corner, 1U << i);
  return corner;
}

/* Lengths of loops are tested, and not sizes, as a loop may start at one. */
static isl_set *beyond(const solver *self, const point *corner)
{
  const fp_statement *statement = self->main->statement;
  isl_set *sizes = isl_set_universe(fp_region_parameter_space(self->nests[0]->region));
  move_to(self, corner);
  for (const fp_loop *loop = statement->parent; loop; loop = loop->parent) {
    double distance = (self->main->loops[loop->depth].extent - 1) * (double)llabs(loop->step);
    sizes = isl_set_intersect(
        sizes, fp_loop_covers(self->nests[0]->region, statement, loop->depth, distance));
  }
  return isl_set_from_basic_set(isl_set_simple_hull(sizes));
}

static void find_varied(solver *self, const fp_planned_nest *nest)
{
  self->nest = nest;
  fp_shape trial = *self->main;
  trial.statement = &(fp_statement){.parent = trial.statement->parent};
  for (size_t p = 0; p < nest->region->parameters.count && self->count < MOST_VARIED; p++) {
    double size = nest->sizes[p];
    nest->sizes[p] = floor(size / 2);
    fp_shape_resize(&trial, nest->sizes);
    nest->sizes[p] = size;
    if (size > 1 && trial.instances < self->main->instances) {
      self->planned.at[self->count] = size;
      self->varied[self->count++] = p;
    }
  }
}

static void use_model(const solver *self, const fp_cost_model *model)
{
  for (size_t n = 0; n < self->nest_count; n++)
    self->nests[n]->model = model;
}

/* Whether some size of "corner" is much lower than in each of the others. */
static bool adds_much(const solver *self, const point *corner, const point *others, unsigned count)
{
  for (const point *other = others; other < others + count; other++) {
    bool is_lower = false;
    for (unsigned i = 0; i < self->count; i++)
      is_lower |= corner->at[i] * WORTH_A_CORNER <= other->at[i];
    if (!is_lower)
      return false;
  }
  return true;
}

/* Return the sizes at which the main body's rows of an unknown length take a multiple of "bytes",
 * or NULL if it has none. With "shortest", only rows that its innermost loop crosses count, and
 * that is set to the least such length. */
static isl_set *rows_take(const solver *self, int64_t bytes, double *shortest)
{
  const fp_loop *inner = self->main->statement->parent;
  isl_set *sizes = NULL;
  for (size_t s = 0; bytes && self->count && s < self->nest->statements.count; s++) {
    const fp_shape *shape = &self->nest->shapes[s];
    for (size_t r = 0; shape->statement->parent == inner && r < shape->statement->references.count;
         r++) {
      const fp_access_shape *access = &shape->accesses[r];
      unsigned rows = access->unknown_rows;
      if (!rows || (shortest && fabs(access->strides[inner->depth]) < access->row_bytes[rows - 1]))
        continue;
      isl_pw_aff *length = isl_pw_aff_copy(access->reference->array->extents[rows]);
      int64_t period = bytes / fp_gcd(bytes, (int64_t)access->row_bytes[rows]);
      if (shortest)
        *shortest = fmin(*shortest, (double)period);
      isl_set *own = isl_set_params(isl_pw_aff_zero_set(
          isl_pw_aff_mod_val(length, isl_val_int_from_si(isl_pw_aff_get_ctx(length), period))));
      sizes = sizes ? isl_set_intersect(sizes, own) : own;
    }
  }
  return sizes;
}

static int64_t way_bytes(const solver *self)
{
  return fp_cache_way_bytes(&self->nests[0]->machine->caches[0]);
}

/* Add the sizes at which the original's columns conflict to "guard" (taken). */
static isl_set *add_conflicts(const solver *self, isl_set *guard, const point *corners,
                              unsigned count)
{
  move_to(self, &self->planned);
  double shortest = INFINITY;
  isl_set *multiples = rows_take(self, way_bytes(self) / FEW_SETS, &shortest);
  if (!multiples)
    return guard;
  solver strict = *self;
  strict.row_multiple = (double)way_bytes(self) / FEW_SETS;
  strict.needed_gain = GUARD_GAIN;
  point corner = find_corner(&strict, corners[0], 0);
  /* The other corners may already hold from the shortest multiple on. */
  point least = corner;
  for (unsigned i = 0; i < self->count; i++)
    if (isl_set_involves_dims(multiples, isl_dim_param, self->varied[i], 1) == isl_bool_true)
      least.at[i] = fmax(least.at[i], shortest);
  if (adds_much(self, &least, corners, count))
    return isl_set_union(guard, isl_set_intersect(multiples, beyond(self, &corner)));
  isl_set_free(multiples);
  return guard;
}

/* Take those out of "guard" (taken) at which the new loops' rows all fall into one set, and
 * most of the gain is lost.
 */
static isl_set *remove_conflicts(solver *self, isl_set *guard)
{
  self->row_multiple = (double)way_bytes(self);
  isl_set *multiples = gain_at(self, &self->planned) < sqrt(self->needed_gain)
                           ? rows_take(self, way_bytes(self), NULL)
                           : NULL;
  return multiples ? isl_set_subtract(guard, multiples) : guard;
}

isl_set *fp_solve_guard(fp_planned_nest *const *nests, size_t count, const fp_step *source,
                        const fp_step *root)
{
  solver self = {nests, count, source, root, .main = fp_step_main(source)};
  for (size_t n = 0; n < count; n++)
    if (fp_group_find(nests[n]->statements, self.main->statement) < nests[n]->statements.count)
      find_varied(&self, nests[n]);
  /* The original runs best where it has the caches to itself. */
  const fp_cost_model *model = nests[0]->model;
  fp_cost_model alone = *model;
  alone.speeds.outer_share = IDLE_SHARE;
  use_model(&self, &alone);
  /* Such a restatement was chosen for the sizes at which memory does not hide its gain. */
  double gain = gain_at(&self, &self.planned);
  self.counts_core = root->kind == FP_STEP_RESTATED && gain < GUARD_GAIN;
  gain = self.counts_core ? gain_at(&self, &self.planned) : gain;
  self.needed_gain = fmin(GUARD_GAIN, fmax(LEAST_GAIN, pow(gain, 0.6)));
  point corners[MOST_CORNERS] = {find_corner(&self, self.planned, 0)};
  unsigned found = 1;
  for (unsigned i = self.count; self.count > 1 && found < MOST_CORNERS && i-- > 0;) {
    point thin = self.planned;
    for (unsigned other = 0; other < self.count; other++)
      thin.at[other] = other == i || thin.at[other] < SHORTEST_LENGTH
                           ? corners[0].at[other]
                           : THIN_LENGTH * thin.at[other];
    lower(&self, &thin, 1U << i);
    if (thin.at[i] * WORTH_A_CORNER > corners[0].at[i])
      continue;
    corners[found] = find_corner(&self, thin, 1U << i);
    found += adds_much(&self, &corners[found], corners, found);
  }
  isl_set *guard = beyond(&self, &corners[0]);
  for (unsigned i = 1; i < found; i++)
    guard = isl_set_union(guard, beyond(&self, &corners[i]));
  guard = remove_conflicts(&self, add_conflicts(&self, guard, corners, found));
  move_to(&self, &self.planned);
  use_model(&self, model);
  return guard;
}
