/* A loop that sweeps the same arrays again and again fetches them each time. Leaning the space axes
 * against time lets a part of the arrays go through several steps while it is in a cache. */
#include "region/difficulty.h"
#include "transform/cost.h"
#include "transform/distance.h"
#include "transform/skew.h"

#include <math.h>
#include <stdlib.h>

enum { TIME_TILE_BUDGET = 1500000, MOST_STATEMENTS = 16, MOST_STEPS = 32, LONGEST_SIDE = 4096 };

/* What data can fill of a cache: a tile, of its own; whole arrays, of one that others use too. */
static const double TILE_SHARE = 0.7, OUTER_SHARE = 0.5;
/* To work out one statement's bounds, at each step of each tile. */
static const double BOUND_CYCLES = 30;
/* A piece of an innermost loop covers at least this share of the first cache. */
static const double SHORTEST_RUN = 1.0 / 16;

/* The statements of one loop body. Cycles are for an instance. */
typedef struct {
  fp_band band;
  double traffic;  /* in source order */
  double resident; /* if the second cache held everything */
} sweep;

typedef struct {
  fp_time_tiling tiling; /* with every axis that could be tiled */
  const fp_statement *main;
  const fp_shape *shapes; /* the nest's, at the sizes planned for */
  const fp_shape *shape;  /* the main statement's */
  FP_LIST(sweep) sweeps;
  double bytes;  /* that one step touches */
  bool moves_on; /* each step writes new elements */
  fp_time_tiling best;
  double best_cycles;
} tiler;

static const fp_shape *shape_of(const fp_nest *nest, const fp_statement *statement)
{
  return &nest->shapes[fp_group_find(nest->statements, statement)];
}

static const fp_reference *first_write(const fp_statement *statement)
{
  for (size_t r = 0; r < statement->references.count; r++)
    if (statement->references.items[r]->kind == FP_WRITE)
      return statement->references.items[r];
  return NULL;
}

static isl_stat keep_piece(isl_set *where, isl_aff *function, void *user)
{
  isl_aff **kept = user;
  isl_set_free(where);
  isl_aff_free(*kept);
  *kept = function;
  return isl_stat_ok;
}

/* Any function would do for legality, so where a subscript has cases, one stands for all. */
isl_aff *fp_axis_subscript(const fp_axis *axis, const fp_statement *statement)
{
  const fp_reference *write = first_write(statement);
  if (!write || write->array->rank <= axis->later)
    return NULL;
  isl_pw_multi_aff *subscripts = isl_pw_multi_aff_from_map(isl_map_copy(write->access));
  isl_pw_aff *own =
      isl_pw_multi_aff_get_at(subscripts, (int)(write->array->rank - 1 - axis->later));
  isl_aff *subscript = NULL;
  if (own)
    isl_pw_aff_foreach_piece(own, keep_piece, (void *)&subscript);
  isl_pw_aff_free(own);
  isl_pw_multi_aff_free(subscripts);
  return axis->is_downward ? isl_aff_neg(subscript) : subscript;
}

/* Give an axis to each of the main statement's first loops that moves one subscript of its write.
 */
static void find_axes(tiler *self)
{
  fp_time_tiling *tiling = &self->tiling;
  const fp_reference *write = first_write(self->main);
  if (!write)
    return;
  const fp_access_shape *access = self->shape->accesses;
  while (access->reference != write)
    access++;
  /* The model counts elements, so it holds only for sweeps along rows. */
  if (fabs(access->strides[self->main->depth - 1]) >
          (double)tiling->nest->machine->caches[0].line / 2 &&
      fabs(access->strides[self->main->depth - 1]) > write->array->element_bytes)
    return;
  self->moves_on = access->is_linear && access->loops >> tiling->depth & 1;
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

static double bytes_a_step(const fp_shape *shape, const fp_access_shape *access, unsigned depth)
{
  double bytes = access->reference->array->element_bytes;
  for (unsigned d = depth + 1; d < access->reference->statement->depth; d++)
    bytes *= access->loops >> d & 1 ? shape->loops[d].trips : 1;
  /* Planes that take turns, as in u[t % 2], both stay in use. */
  return access->loops >> depth & 1 ? 2 * bytes : bytes;
}

static double data_bytes(const fp_time_tiling *tiling)
{
  const fp_region *region = tiling->nest->region;
  double total = 0;
  for (size_t a = 0; a < region->arrays.count; a++) {
    double most = 0;
    for (size_t i = 0; i < tiling->statements.count; i++) {
      const fp_statement *statement = tiling->statements.items[i];
      const fp_shape *shape = shape_of(tiling->nest, statement);
      for (size_t r = 0; r < statement->references.count; r++)
        if (statement->references.items[r]->array == region->arrays.items[a])
          most = fmax(most, bytes_a_step(shape, &shape->accesses[r], tiling->depth));
    }
    total += most;
  }
  return total;
}

static double traffic_on(fp_band band, const fp_machine *machine)
{
  band.machine = machine;
  fp_variant source = fp_variant_original(&band);
  return fp_traffic_cycles(&band, &source);
}

/* A band's model sees only its own arrays. So shrink the caches that cannot hold all of them.
 * Return the source order's cycles at typical sizes. */
static double measure_sweeps(tiler *self)
{
  fp_nest *nest = self->tiling.nest;
  fp_group group = self->tiling.statements;
  fp_machine crowded = *nest->machine, roomy = *nest->machine;
  for (unsigned level = 1; level < crowded.cache_count; level++) {
    if (self->bytes > OUTER_SHARE * (double)crowded.caches[level].bytes && level > 1)
      crowded.caches[level].bytes = crowded.caches[level - 1].bytes;
    roomy.caches[level].bytes = (int64_t)fmin(0x1p62, 4 * self->bytes);
  }
  double original = 0;
  for (size_t start = 0, end = 0; start < group.count; start = end) {
    while (end < group.count && group.items[end]->parent == group.items[start]->parent)
      end++;
    fp_band band = fp_band_new(nest, (fp_group){group.items + start, end - start, 0}, 0);
    original += fp_original_cycles(&band);
    if (self->shapes != nest->shapes) {
      const fp_shape *shape = &self->shapes[fp_group_find(nest->statements, group.items[start])];
      band.loops = shape->loops;
      band.instances = shape->instances;
    }
    FP_PUSH(&nest->arena, self->sweeps,
            (sweep){band, traffic_on(band, &crowded), traffic_on(band, &roomy)});
  }
  return original;
}

static double trips_along(const tiler *self, const fp_axis *axis)
{
  return self->shape->loops[axis->loop->depth].trips * (double)llabs(axis->loop->step);
}

/* How far a tile leans along "axis", from its first step to its last. */
static double lean(const fp_time_tiling *tiling, const fp_axis *axis)
{
  return (double)(axis->skew * tiling->steps);
}

static double tile_bytes(const tiler *self, const fp_time_tiling *tiling)
{
  double bytes = self->bytes;
  for (const fp_axis *axis = tiling->axes; axis < tiling->axes + tiling->axis_count; axis++)
    bytes *= fmin(1, ((double)axis->size + lean(tiling, axis)) / trips_along(self, axis));
  return bytes;
}

static bool is_innermost(const tiler *self, const fp_axis *axis)
{
  return axis->loop == self->main->parent;
}

/* With no axes, this is the source order. */
static double predicted_cycles(const tiler *self, const fp_time_tiling *tiling)
{
  /* Tiles follow each other along the first axis. Along the others, their overlap is fetched twice.
   */
  double fetched = 1 / fmin((double)tiling->steps, self->shape->loops[tiling->depth].trips);
  double refetched = 1, visits = tiling->axis_count ? self->shape->instances : 0;
  int64_t run = 0;
  for (unsigned d = tiling->depth + 1 + tiling->axis_count; d < self->main->depth; d++)
    visits /= self->shape->loops[d].trips;
  for (const fp_axis *axis = tiling->axes; axis < tiling->axes + tiling->axis_count; axis++) {
    fetched *= axis == tiling->axes ? 1 : 1 + lean(tiling, axis) / (double)axis->size;
    refetched *= 1 + axis->skew / (2.0 * (double)axis->size);
    visits /= fmin((double)axis->size, trips_along(self, axis));
    run = is_innermost(self, axis) ? axis->size : run;
  }
  double cycles = visits * BOUND_CYCLES * (double)self->sweeps.count;
  for (size_t i = 0; i < self->sweeps.count; i++) {
    const sweep *own = &self->sweeps.items[i];
    fp_variant variant = fp_variant_original(&own->band);
    variant.is_tiled = run > 0;
    variant.tiles[own->band.depth - 1] = run;
    double near = tiling->cache ? own->resident : 0;
    cycles +=
        own->band.instances * fp_overlapped(fp_core_cycles(&own->band, &variant),
                                            near * refetched + (own->traffic - near) * fetched);
  }
  return cycles;
}

static bool fits(const tiler *self, fp_time_tiling *tiling)
{
  const fp_machine *machine = tiling->nest->machine;
  tiling->bytes = tile_bytes(self, tiling);
  for (tiling->cache = 0; tiling->cache < 2 && tiling->cache < machine->cache_count;
       tiling->cache++)
    if (tiling->bytes <= TILE_SHARE * (double)machine->caches[tiling->cache].bytes)
      return true;
  return false;
}

/* Try every size of the next axis, and then of those after it. */
static void try_sizes(tiler *self, fp_time_tiling tiling)
{
  if (tiling.axis_count && fits(self, &tiling)) {
    double cycles = predicted_cycles(self, &tiling);
    if (cycles * 1.01 < self->best_cycles) {
      self->best = tiling;
      self->best_cycles = cycles;
    }
    return;
  }
  if (tiling.axis_count == self->tiling.axis_count)
    return;
  fp_axis *axis = &tiling.axes[tiling.axis_count++];
  double shortest = SHORTEST_RUN * (double)tiling.nest->machine->caches[0].bytes /
                    first_write(self->main)->array->element_bytes;
  for (axis->size = 2; axis->size <= LONGEST_SIDE && (double)axis->size < trips_along(self, axis);
       axis->size *= 2)
    if (!is_innermost(self, axis) || (double)axis->size >= shortest)
      try_sizes(self, tiling);
}

/* Return the best tiles' share of the source order's time. */
static double choose_sizes(tiler *self)
{
  fp_time_tiling tiling = self->tiling;
  tiling.axis_count = 0;
  self->best_cycles = INFINITY;
  for (tiling.steps = 2; tiling.steps <= MOST_STEPS; tiling.steps *= 2)
    try_sizes(self, tiling);
  tiling.steps = 1;
  return self->best_cycles / predicted_cycles(self, &tiling);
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
    if (first_write(group.items[i]) && first_write(group.items[i])->array == array)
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
  return is_carried && (self->sweeps.count > 1 ||
                        (self->sweeps.count && self->sweeps.items[0].band.locked >> tiling->depth));
}

/* A typical size makes a small line of data, where it makes a large plane. So plan for a line that
 * no cache holds, and leave shorter ones to the guard. */
static bool stretch_line(tiler *self)
{
  fp_nest *nest = self->tiling.nest;
  unsigned line = self->tiling.depth + 1;
  if (self->main->depth != line + 1 || self->shape->loops[line].is_constant || self->moves_on)
    return false;
  fp_shape *shapes = FP_NEW_ARRAY(&nest->arena, fp_shape, nest->statements.count);
  if (!shapes)
    return false;
  double factor = fmax(1, 2 * (double)nest->machine->caches[nest->machine->cache_count - 1].bytes /
                              self->bytes);
  for (size_t i = 0; i < nest->statements.count; i++) {
    shapes[i] = nest->shapes[i];
    if (nest->statements.items[i]->depth > line && !shapes[i].loops[line].is_constant) {
      shapes[i].instances *= factor;
      shapes[i].loops[line].trips *= factor;
      shapes[i].loops[line].span *= factor;
    }
  }
  self->shape = shapes + (self->shape - nest->shapes);
  self->shapes = shapes;
  self->bytes *= factor;
  return true;
}

/* The trips of each loop in space at which the data outgrows the cache that holds a tile. */
static double break_even(const tiler *self)
{
  double points = OUTER_SHARE * (double)self->best.nest->machine->caches[1].bytes / self->bytes;
  for (unsigned d = self->best.depth + 1; d < self->main->depth; d++)
    points *= self->shape->loops[d].trips;
  return pow(points, 1.0 / (self->main->depth - self->best.depth - 1));
}

static const fp_statement *heaviest(const fp_nest *nest, fp_group group)
{
  const fp_statement *found = group.items[0];
  for (size_t i = 1; i < group.count; i++)
    if (shape_of(nest, group.items[i])->instances > shape_of(nest, found)->instances)
      found = group.items[i];
  return found;
}

/* Skewed tiles cut across a pattern such as (i + j) % 3 in more ways than isl can list in time. */
static bool has_hard_domain(fp_group group)
{
  for (size_t i = 0; i < group.count; i++) {
    const fp_statement *statement = group.items[i];
    if (statement->references.count &&
        fp_access_difficulty(statement->domain, statement->references.items[0]->access) >=
            fp_difficulty((fp_intricacy){.divisions = 1}))
      return true;
  }
  return false;
}

fp_skewing fp_find_time_tiling(fp_nest *nest, fp_group group, unsigned depth, double limit)
{
  tiler self = {.tiling = {.nest = nest, .statements = group, .depth = depth},
                .main = heaviest(nest, group),
                .shapes = nest->shapes};
  self.shape = shape_of(nest, self.main);
  self.tiling.first_step = (int)(self.shape->loops[depth].origin *
                                 (fp_statement_loop(self.main, depth)->step < 0 ? -1 : 1));
  find_axes(&self);
  if (group.count > MOST_STATEMENTS || nest->machine->cache_count < 2 || !self.tiling.axis_count ||
      has_hub(&self) || llabs(fp_statement_loop(self.main, depth)->step) != 1)
    return (fp_skewing){0};
  self.bytes = data_bytes(&self.tiling);
  bool is_stretched = stretch_line(&self);
  double original = measure_sweeps(&self);
  /* With no skew yet, the tiles are at their best. */
  if (!needs_skewing(&self) || !(original * choose_sizes(&self) < limit) || has_hard_domain(group))
    return (fp_skewing){0};
  fp_budget budget = fp_budget_begin(nest->region->isl, TIME_TILE_BUDGET);
  find_skews(&self.tiling);
  bool is_finished = fp_budget_end(budget);
  double cycles = original * choose_sizes(&self);
  fp_time_tiling *best = FP_NEW(&nest->arena, fp_time_tiling);
  if (!is_finished || !best || !(cycles < limit))
    return (fp_skewing){0};
  *best = self.best;
  return (fp_skewing){.tiling = best,
                      .cycles = cycles,
                      .main = self.main,
                      .first = depth + 1,
                      .trips = break_even(&self),
                      .is_stretched = is_stretched};
}
