/* One iteration of a tile loop is the nest cut down to "origin <= i < origin + size" for the tile
 * loops so far, which is affine with origins and sizes as parameters. A reuse that a loop carries
 * stays with it inside a tile, and passes to its tile loop at the tile's edge. */
#include "model/reuse/tiled_table.h"

#include "model/reuse/sizes.h"
#include "support/budget.h"

#include <isl/constraint.h>
#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <stdlib.h>
#include <string.h>

enum { OPERATIONS_PER_SPAN = 1000000, TYPICAL_TILE = 20 };

static bool is_within(const fp_table_row *row, const fp_loop *innermost)
{
  return row->loop && row->from->statement->parent == innermost &&
         row->to->statement->parent == innermost;
}

static bool is_in_subscripts(const fp_loop *innermost, unsigned depth)
{
  for (size_t s = 0; s < innermost->body.count; s++) {
    const fp_reference_list *references = &innermost->body.items[s].statement->references;
    for (size_t r = 0; r < references->count; r++)
      if (isl_map_involves_dims(references->items[r]->access, isl_dim_in, depth, 1) ==
          isl_bool_true)
        return true;
  }
  return false;
}

unsigned fp_tiled_depth(const fp_table *untiled, const fp_loop *innermost)
{
  for (size_t s = 0; s < innermost->body.count; s++)
    if (innermost->body.items[s].loop)
      return 0;
  unsigned first = 0;
  while (first < innermost->depth && !is_in_subscripts(innermost, first))
    first++;
  for (const fp_loop *loop = innermost; loop; loop = loop->parent)
    if (loop->depth < first && llabs(loop->step) > 1)
      return 0; /* it is tiled already */
  for (size_t i = 0; first < innermost->depth && i < untiled->rows.count; i++)
    if (is_within(&untiled->rows.items[i], innermost) &&
        untiled->rows.items[i].loop->depth >= first)
      return innermost->depth + 1 - first;
  return 0;
}

typedef struct {
  fp_tiled_table *tiled;
  const fp_region *region;
  const fp_table *untiled;
  const fp_loop *innermost;
  isl_set *sizes;   /* with the tile sizes */
  isl_set *typical; /* of those, the iterators and the origins */
} builder;

static bool is_taken(const builder *b, const char *name)
{
  for (const fp_loop *loop = b->innermost; loop; loop = loop->parent)
    if (strcmp(loop->name, name) == 0)
      return true;
  for (unsigned i = 0; i < b->tiled->count; i++) {
    const fp_tiled_loop *other = &b->tiled->points[i];
    if ((other->origin && strcmp(other->origin, name) == 0) ||
        (other->size && strcmp(other->size, name) == 0))
      return true;
  }
  return fp_region_find_parameter(b->region, name) != NULL;
}

static const char *fresh_name(const builder *b, const char *first, const char *second)
{
  fp_arena *arena = &b->tiled->table.arena;
  const char *name = fp_arena_printf(arena, "%s%s", first, second);
  while (!arena->failed && is_taken(b, name))
    name = fp_arena_printf(arena, "%s_", name);
  return name;
}

static void name_loops(const builder *b)
{
  const fp_loop *loop = b->innermost;
  for (unsigned i = b->tiled->count; i-- > 0; loop = loop->parent) {
    fp_tiled_loop *point = &b->tiled->points[i];
    point->loop = loop;
    point->origin = fresh_name(b, loop->name, loop->name[1] ? "_tile" : loop->name);
    point->size = fresh_name(b, "B", loop->name);
  }
}

static void order_loops(fp_tiled_table *tiled, const char *names)
{
  bool placed[FP_MAX_DEPTH] = {false};
  unsigned next = 0;
  for (size_t length; names && *names; names += length + (names[length] != '\0')) {
    length = strcspn(names, ":,");
    for (unsigned i = 0; i < tiled->count; i++) {
      const char *name = tiled->points[i].loop->name;
      if (!placed[i] && strlen(name) == length && strncmp(name, names, length) == 0) {
        tiled->order[next++] = i;
        placed[i] = true;
      }
    }
  }
  for (unsigned i = 0; i < tiled->count; i++)
    if (!placed[i])
      tiled->order[next++] = i;
}

/* A size counts iterations, so a tile of a strided loop is wider than its size. */
static isl_set *within_tile(isl_set *instances, const fp_tiled_loop *point)
{
  int size = fp_set_add_parameter(&instances, point->size);
  int origin = fp_set_add_parameter(&instances, point->origin);
  isl_ctx *isl = isl_set_get_ctx(instances);
  int direction = point->loop->step > 0 ? 1 : -1;
  isl_aff *offset =
      isl_aff_zero_on_domain(isl_local_space_from_space(isl_set_get_space(instances)));
  offset = isl_aff_set_coefficient_si(offset, isl_dim_in, (int)point->loop->depth, direction);
  offset = isl_aff_set_coefficient_si(offset, isl_dim_param, origin, -direction);
  isl_aff *room = isl_aff_set_constant_si(isl_aff_neg(isl_aff_copy(offset)), -1);
  room = isl_aff_set_coefficient_val(room, isl_dim_param, size,
                                     isl_val_abs(isl_val_int_from_si(isl, point->loop->step)));
  instances = isl_set_add_constraint(instances, isl_inequality_from_aff(offset));
  return isl_set_add_constraint(instances, isl_inequality_from_aff(room));
}

/* The instances of "statement" in one iteration of the loop at "level" of the tiled nest. */
static isl_set *one_iteration(const builder *b, const fp_statement *statement, unsigned level)
{
  const fp_tiled_table *tiled = b->tiled;
  isl_set *instances =
      isl_set_align_params(isl_set_copy(statement->domain), isl_set_get_space(b->sizes));
  instances =
      fp_pin_iterators(instances, level < tiled->count ? tiled->points[0].loop->parent
                                                       : tiled->points[level - tiled->count].loop);
  for (unsigned i = 0; i < tiled->count && i <= level; i++)
    if (tiled->order[i] + tiled->count > level)
      instances = within_tile(instances, &tiled->points[tiled->order[i]]);
  return instances;
}

static isl_set *with_value(isl_set *point, const char *name, isl_val *value)
{
  int position = fp_set_add_parameter(&point, name);
  return isl_set_fix_val(point, isl_dim_param, position, value);
}

/* Put a tile's corner on a typical instance. The tile is small enough to be full there. */
static void find_typical_tile(builder *b)
{
  const fp_statement *statement = b->innermost->body.items[0].statement;
  isl_set *instances =
      isl_set_intersect_params(isl_set_copy(statement->domain), isl_set_copy(b->sizes));
  isl_set *iterations = isl_set_params(fp_pin_iterators(isl_set_copy(instances), b->innermost));
  b->typical = fp_typical_point(b->region, iterations, false);
  isl_set_free(iterations);
  isl_set *corner = isl_set_intersect_params(
      fp_pin_iterators(isl_set_copy(instances), b->innermost), isl_set_copy(b->typical));
  for (unsigned i = 0; i < b->tiled->count; i++) {
    const fp_tiled_loop *point = &b->tiled->points[i];
    int depth = (int)point->loop->depth;
    isl_val *origin = isl_set_dim_min_val(isl_set_copy(corner), depth);
    isl_val *end = (point->loop->step > 0 ? isl_set_dim_max_val
                                          : isl_set_dim_min_val)(isl_set_copy(instances), depth);
    /* Only a loop with literal bounds may be too short for the usual size. */
    isl_val *size = isl_val_int_from_si(b->region->isl, TYPICAL_TILE + (long)i);
    if (isl_val_is_int(end) == isl_bool_true) {
      isl_val *left = isl_val_div(isl_val_sub(isl_val_copy(end), isl_val_copy(origin)),
                                  isl_val_int_from_si(b->region->isl, point->loop->step));
      size = isl_val_min(
          size, isl_val_max(isl_val_floor(isl_val_abs(left)), isl_val_one(b->region->isl)));
    }
    isl_val_free(end);
    b->typical = with_value(with_value(b->typical, point->size, size), point->origin, origin);
  }
  for (unsigned i = 0; i < b->tiled->count; i++) {
    int size = fp_set_add_parameter(&b->sizes, b->tiled->points[i].size);
    b->sizes = isl_set_lower_bound_si(b->sizes, isl_dim_param, size, 1);
  }
  isl_set_free(corner);
  isl_set_free(instances);
}

static const fp_span_size *measure_level(const builder *b, unsigned level)
{
  fp_span span = {0};
  fp_budget budget = fp_budget_begin(b->region->isl, OPERATIONS_PER_SPAN);
  for (size_t s = 0; s < b->innermost->body.count; s++) {
    const fp_statement *statement = b->innermost->body.items[s].statement;
    isl_set *instances = one_iteration(b, statement, level);
    for (size_t r = 0; r < statement->references.count; r++)
      if (!fp_reference_is_update(statement->references.items[r]))
        fp_span_add(&span, statement->references.items[r], isl_set_copy(instances));
    isl_set_free(instances);
  }
  fp_formula scope = {.context = fp_span_nonempty(&span, isl_set_copy(b->sizes)),
                      .is_partial = true};
  isl_set *typical =
      isl_set_align_params(isl_set_copy(b->typical), isl_set_get_space(scope.context));
  int used = isl_set_dim(scope.context, isl_dim_param);
  scope.typical =
      isl_set_project_out(typical, isl_dim_param, used, isl_set_dim(typical, isl_dim_param) - used);
  span.arena.failed |= !fp_budget_end(budget);
  const fp_span_size *cost = fp_table_add_cost(&b->tiled->table, b->region, &span, &scope);
  fp_formula_clear(&scope);
  return cost;
}

static void add_level(const builder *b, unsigned level)
{
  fp_tiled_table *tiled = b->tiled;
  const fp_tiled_loop *point =
      &tiled->points[level < tiled->count ? tiled->order[level] : level - tiled->count];
  const fp_span_size *cost = NULL;
  for (size_t i = 0; i < b->untiled->rows.count; i++) {
    fp_table_row row = b->untiled->rows.items[i];
    if (row.loop != point->loop || !is_within(&row, b->innermost))
      continue;
    row.cost = cost = cost ? cost : measure_level(b, level);
    row.loop_name = level < tiled->count ? point->origin : point->loop->name;
    FP_PUSH(&tiled->table.arena, tiled->table.rows, row);
  }
}

void fp_tiled_table_build(fp_tiled_table *tiled, const fp_region *region, const fp_table *untiled,
                          const fp_loop *innermost, const char *order, isl_set *sizes)
{
  builder b = {tiled, region, untiled, innermost, isl_set_copy(sizes), NULL};
  tiled->count = fp_tiled_depth(untiled, innermost);
  name_loops(&b);
  order_loops(tiled, order);
  fp_budget budget = fp_budget_begin(region->isl, OPERATIONS_PER_SPAN);
  find_typical_tile(&b);
  if (!fp_budget_end(budget))
    b.typical = isl_set_free(b.typical);
  for (unsigned level = 2 * tiled->count; level-- > 0;)
    add_level(&b, level);
  isl_set_free(b.sizes);
  isl_set_free(b.typical);
}
