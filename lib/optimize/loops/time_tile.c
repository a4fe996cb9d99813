/* A loop that sweeps the same arrays again and again fetches them each time. Leaning the space axes
 * against time lets a part of the arrays go through several steps while it is in a cache. */
#include "optimize/loops/distance.h"
#include "optimize/loops/estimate.h"
#include "optimize/loops/skew.h"
#include "optimize/loops/tile_sizes.h"
#include "region/difficulty.h"
#include "region/relations.h"

#include <isl/val.h>
#include <math.h>
#include <stdlib.h>

enum { TIME_TILE_BUDGET = 1500000, MOST_STATEMENTS = 16, MOST_STEPS = 64 };
/* Steps that take turns at their arrays come in pairs. */
enum { LONGEST_STEP = 2 };

typedef struct {
  fp_time_tiling tiling; /* with every axis that could be tiled */
  const fp_statement *main;
  const fp_shape *shape; /* its own */
} tiler;

/* Any function would do for legality, so where a subscript has cases, one stands for all. */
isl_aff *fp_axis_subscript(const fp_axis *axis, const fp_statement *statement)
{
  const fp_reference *write = fp_placing_write(statement);
  if (!write || write->array->rank <= axis->later)
    return NULL;
  isl_pw_multi_aff *subscripts = isl_pw_multi_aff_from_map(isl_map_set_tuple_id(
      isl_map_copy(write->access), isl_dim_in, isl_set_get_tuple_id(statement->domain)));
  isl_pw_aff *own =
      isl_pw_multi_aff_get_at(subscripts, (int)(write->array->rank - 1 - axis->later));
  isl_aff *subscript = fp_last_piece(own);
  isl_pw_aff_free(own);
  isl_pw_multi_aff_free(subscripts);
  /* Sweeps may take turns at the parts of one array, which lie a size apart. */
  isl_size sizes = isl_aff_dim(subscript, isl_dim_param);
  isl_val *slope = isl_aff_get_coefficient_val(subscript, isl_dim_in,
                                               (int)fmin(axis->loop->depth, statement->depth - 1));
  for (int p = 0; isl_val_is_pos(slope) == isl_bool_true && p < sizes; p++)
    subscript = isl_aff_set_coefficient_si(subscript, isl_dim_param, p, 0);
  isl_val_free(slope);
  return axis->is_downward ? isl_aff_neg(subscript) : subscript;
}

/* Give an axis to each of the main statement's first loops that moves one subscript of its write.
 */
static void find_axes(tiler *self)
{
  fp_time_tiling *tiling = &self->tiling;
  const fp_reference *write = fp_first_write(self->main);
  if (!write)
    return;
  const fp_access_shape *access = self->shape->accesses;
  while (access->reference != write)
    access++;
  for (unsigned d = tiling->depth + 1; d < self->main->depth && tiling->axis_count < FP_TILED_AXES;
       d++) {
    const fp_loop *loop = fp_statement_loop(self->main, d);
    unsigned r = 0, rank = write->array->rank;
    while (r < rank && fabs(access->strides[d]) != access->row_bytes[r] * (double)llabs(loop->step))
      r++;
    if (r == rank)
      return;
    tiling->axes[tiling->axis_count++] =
        (fp_axis){.loop = loop, .later = rank - 1 - r, .is_downward = access->strides[d] < 0};
  }
}

/* The sides are the steps, and then the axes. */
static double cycles_at(const int64_t *sides, void *data)
{
  fp_time_tiling *tiling = data;
  tiling->steps = sides[0];
  for (unsigned a = 0; a < tiling->axis_count; a++)
    tiling->axes[a].size = sides[a + 1];
  const fp_step step = {FP_STEP_SKEWED, tiling->nest, .skewing.tiling = tiling};
  fp_estimate estimate = fp_estimate_warily(&step, tiling->depth);
  return fp_cycles_if_held(tiling->nest->machine, &estimate);
}

/* Tile the first axes, as many as pays. Return the cycles. */
static double choose_sizes(const tiler *self, bool is_fine, fp_time_tiling *best)
{
  /* Each further axis makes the bounds of every loop harder. But without a second, a tile grows
   * with rows that may be far longer than was planned for. */
  static const double worth_an_axis = 1.05, worth_a_bound = 0.8;
  fp_time_tiling tiling = self->tiling;
  const fp_loop_shape *loops = self->shape->loops;
  fp_tile_side sides[FP_TILED_AXES + 1] = {
      {8, 2,
       (int64_t)fmax(2, fmin((double)MOST_STEPS / (double)llabs(tiling.source->loop->step),
                             loops[tiling.depth].extent)),
       false}};
  double least = INFINITY;
  for (tiling.axis_count = 1; tiling.axis_count <= self->tiling.axis_count; tiling.axis_count++) {
    const fp_loop *loop = tiling.axes[tiling.axis_count - 1].loop;
    bool is_innermost = loop == self->main->parent;
    double length = fmin(0x1p30, loops[loop->depth].extent * (double)llabs(loop->step));
    sides[tiling.axis_count] =
        (fp_tile_side){is_innermost ? 512 : 8, is_innermost ? 32 : 2, (int64_t)length, false};
    double cycles = fp_fit_tile(sides, tiling.axis_count + 1, is_fine, cycles_at, &tiling);
    bool bounds_rows = tiling.axis_count == 2 && !loops[loop->depth].is_constant;
    if (cycles * (bounds_rows ? worth_a_bound : worth_an_axis) < least) {
      least = cycles;
      *best = tiling;
    }
  }
  return least;
}

static isl_multi_aff *coordinates_of(const fp_time_tiling *tiling, const fp_statement *statement)
{
  isl_multi_aff *all = isl_multi_aff_from_aff(fp_progress(statement, tiling->depth));
  for (unsigned a = 0; a < tiling->axis_count; a++)
    all = isl_multi_aff_flat_range_product(
        all, isl_multi_aff_from_aff(fp_axis_subscript(&tiling->axes[a], statement)));
  return all;
}

/* Keep the first axes for which a skew exists. */
static void find_skews(fp_time_tiling *tiling)
{
  fp_arena *arena = &tiling->nest->arena;
  fp_group group = tiling->statements;
  isl_multi_aff *coordinates[MOST_STATEMENTS] = {0};
  for (size_t i = 0; i < group.count; i++)
    coordinates[i] = coordinates_of(tiling, group.items[i]);
  fp_distances distances = fp_measure_distances(group, tiling->depth, coordinates, arena);
  for (unsigned a = 0; a < tiling->axis_count; a++) {
    fp_axis *axis = &tiling->axes[a];
    axis->shifts = FP_NEW_ARRAY(arena, int, group.count);
    axis->skew =
        axis->shifts ? fp_least_skew(distances, a + 1, group.count, axis->shifts, arena) : -1;
    if (axis->skew < 0)
      tiling->axis_count = a;
  }
  fp_distances_clear(&distances);
  for (size_t i = 0; i < group.count; i++)
    isl_multi_aff_free(coordinates[i]);
}

static bool is_written(fp_group group, const fp_array *array)
{
  for (size_t i = 0; i < group.count; i++)
    if (fp_first_write(group.items[i]) && fp_first_write(group.items[i])->array == array)
      return true;
  return false;
}

/* An element that a whole row of instances reads or writes puts no bound on distances. Finding
 * that out here spares most nests the work in isl. */
static bool has_hub(const tiler *self)
{
  unsigned loops = 1U << self->tiling.axes[0].loop->depth;
  for (size_t r = 0; r < self->main->references.count; r++)
    if (!(self->shape->accesses[r].loops & loops) &&
        is_written(self->tiling.statements, self->main->references.items[r]->array))
      return true;
  return false;
}

/* Whether the loop carries a dependence, and the ordinary tiling of a band cannot deal with it. */
static bool needs_skewing(const tiler *self)
{
  const fp_time_tiling *tiling = &self->tiling;
  fp_dependences within = fp_dependences_within(tiling->nest->dependences, tiling->statements,
                                                tiling->depth, &tiling->nest->arena);
  bool is_carried = false;
  for (size_t i = 0; i < within.count; i++)
    is_carried |= within.items[i].level == tiling->depth;
  for (size_t i = 1; is_carried && i < tiling->statements.count; i++)
    if (tiling->statements.items[i]->parent != tiling->statements.items[0]->parent)
      return true;
  const fp_band *band = is_carried ? fp_band_new(tiling->nest, tiling->statements, 0) : NULL;
  return band && band->locked >> tiling->depth;
}

/* Skewed tiles cut across a pattern such as (i + j) % 3 in more ways than isl can list in time. */
static bool has_hard_domain(fp_group group, unsigned depth)
{
  for (size_t i = 0; i < group.count; i++) {
    const fp_statement *statement = group.items[i];
    if (!statement->references.count)
      continue;
    isl_set *domain = isl_set_copy(statement->domain);
    if (llabs(fp_statement_loop(statement, depth)->step) > 1)
      domain = isl_set_remove_redundancies(isl_set_eliminate(domain, isl_dim_set, depth, 1));
    double difficulty = fp_access_difficulty(domain, statement->references.items[0]->access);
    isl_set_free(domain);
    if (difficulty >= fp_difficulty((fp_intricacy){.divisions = 1}))
      return true;
  }
  return false;
}

fp_skewing fp_find_time_tiling(fp_planned_nest *nest, fp_group group, unsigned depth, double limit)
{
  const fp_shape *shape = fp_heaviest(nest, group);
  const fp_reference *write = fp_placing_write(shape->statement);
  if (write && fp_group_find(group, write->statement) < group.count)
    shape = fp_shape_of(nest, write->statement);
  tiler self = {{.nest = nest, .statements = group, .depth = depth}, shape->statement, shape};
  int64_t step = fp_statement_loop(self.main, depth)->step;
  self.tiling.first_step = (int)(shape->loops[depth].origin * (step < 0 ? -1 : 1));
  find_axes(&self);
  if (group.count > MOST_STATEMENTS || nest->machine->cache_count < 2 || !self.tiling.axis_count ||
      has_hub(&self) || llabs(step) > LONGEST_STEP || !needs_skewing(&self))
    return (fp_skewing){0};
  fp_step *source = FP_NEW(&nest->arena, fp_step);
  fp_time_tiling *best = FP_NEW(&nest->arena, fp_time_tiling);
  if (!source || !best)
    return (fp_skewing){0};
  *source = fp_source_step(nest, group, depth);
  self.tiling.source = source;
  /* With no skew yet, the tiles are at their best. */
  if (nest->arena.failed || !(choose_sizes(&self, false, best) < limit) ||
      has_hard_domain(group, depth))
    return (fp_skewing){0};
  fp_budget budget = fp_budget_begin(nest->region->isl, TIME_TILE_BUDGET);
  find_skews(&self.tiling);
  double cycles = fp_budget_end(budget) ? choose_sizes(&self, true, best) : INFINITY;
  return cycles < limit ? (fp_skewing){.tiling = best, .cycles = cycles} : (fp_skewing){0};
}
