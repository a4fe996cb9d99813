#include "cache/nest.h"

#include "support/number.h"

#include "region/relations.h"
#include "reuse/origins.h"
#include "support/budget.h"

#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/val.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OPERATIONS_PER_STEP = 2000000 };

typedef struct {
  fp_nest *nest;
  fp_arena *arena;
  isl_set **touched; /* by reference: { [trips, element] } */
  int *twins;        /* by reference: its cover if that touches no more, or -1 */
  double magnitude;  /* of any trip or subscript */
} compiler;

/* { [0, trips, element] }, from "elements": { S[trips] -> Array[element] } */
static isl_set *flattened(isl_map *elements)
{
  isl_set *touched = isl_set_flatten(isl_map_wrap(elements));
  return isl_set_fix_si(isl_set_insert_dims(touched, isl_dim_set, 0, 1), isl_dim_set, 0, 0);
}

/* { [0, trips down to "level", element] }. The origin of a symbolic tile takes every value, and
 * only the full tiles among those stay within what the loop really touches. */
static isl_set *touched_in_full_tiles(const fp_reference *reference, unsigned level)
{
  const fp_statement *statement = reference->statement;
  isl_set *instances = isl_set_copy(statement->domain);
  for (const fp_loop *loop = statement->parent; loop && loop->depth >= level; loop = loop->parent)
    if (loop->symbolic_step)
      instances = fp_in_full_tiles(instances, loop);
  isl_map *elements = isl_map_intersect_domain(
      fp_reference_by_trips(reference), isl_set_apply(instances, fp_statement_trips(statement)));
  return isl_set_project_out(flattened(elements), isl_dim_set, level + 1, statement->depth - level);
}

static double finite_or_zero(isl_val *take)
{
  double value = isl_val_is_rat(take) == isl_bool_true ? fp_val_to_double(take) : 0;
  isl_val_free(take);
  return value;
}

/* Give the reference's loops their references and the breadth of their trips. */
static void place_reference(compiler *c, unsigned index)
{
  fp_nest_reference *reference = &c->nest->references[index];
  const fp_statement *statement = reference->source->statement;
  isl_set *touched = c->touched[index];
  reference->level = statement->depth;
  for (unsigned level = 0; level <= reference->level; level++) {
    fp_nest_loop *loop =
        &c->nest->loops[level ? fp_statement_loop(statement, level - 1)->index + 1 : 0];
    reference->loops[level] = loop;
    loop->begin = loop->end ? loop->begin : index;
    loop->end = index + 1;
    loop->level = level;
    loop->parent = level ? reference->loops[level - 1] : NULL;
  }
  bool has_sizes = c->nest->region->parameters.count == 0;
  for (int d = 1; has_sizes && reference->cover < 0 && d < isl_set_dim(touched, isl_dim_set); d++) {
    double low = finite_or_zero(isl_set_dim_min_val(isl_set_copy(touched), d));
    double high = finite_or_zero(isl_set_dim_max_val(isl_set_copy(touched), d));
    c->magnitude = fmax(c->magnitude, fmax(fabs(low), fabs(high)) + 1);
    fp_nest_loop *loop = d <= (int)reference->level ? (fp_nest_loop *)reference->loops[d] : NULL;
    if (loop)
      loop->most_trips = (int64_t)fmin(
          0x1p62, fmax((double)loop->most_trips, 2 * (fmax(fabs(low), fabs(high)) + 1)));
  }
}

static void find_cover(const compiler *c, unsigned index)
{
  fp_nest_reference *own = &c->nest->references[index];
  own->cover = c->twins[index] = -1;
  for (unsigned other = index; other-- > 0 && own->cover < 0;) {
    const fp_reference *earlier = c->nest->references[other].source;
    if (earlier->statement->parent != own->source->statement->parent)
      break;
    if (earlier->array != own->source->array)
      continue;
    if (isl_set_plain_is_equal(c->touched[index], c->touched[other]) == isl_bool_true)
      own->cover = c->twins[index] = (int)other;
    else if (earlier->statement != own->source->statement &&
             isl_set_is_subset(c->touched[index], c->touched[other]) == isl_bool_true)
      own->cover = (int)other;
  }
}

/* { [outer trips, trip, element] } becomes { [outer trips, first trip, last trip, element] }. */
static isl_set *over_trips(isl_set *set, int level)
{
  set = isl_set_insert_dims(set, isl_dim_set, level + 1, 2);
  isl_map *order = isl_map_from_range(set);
  order = isl_map_order_ge(order, isl_dim_out, level, isl_dim_out, level + 1);
  order = isl_map_order_le(order, isl_dim_out, level, isl_dim_out, level + 2);
  return isl_set_project_out(isl_map_range(order), isl_dim_set, level, 1);
}

static bool compile_images(compiler *c, unsigned index)
{
  fp_nest_reference *reference = &c->nest->references[index];
  if (c->twins[index] >= 0)
    memcpy(reference->images, c->nest->references[c->twins[index]].images,
           sizeof reference->images);
  bool done = true;
  isl_set *set = isl_set_copy(c->touched[index]);
  for (int level = (int)reference->level; level >= 0 && done; level--) {
    if (c->twins[index] < 0) {
      done = fp_shapes_compile(over_trips(isl_set_copy(set), level), level + 2, c->magnitude,
                               c->arena, &reference->images[level]);
      set = isl_set_project_out(set, isl_dim_set, level, 1);
      if (level && fp_statement_loop(reference->source->statement, level - 1)->symbolic_step) {
        isl_set_free(set);
        set = touched_in_full_tiles(reference->source, level - 1);
      }
    }
    c->nest->shape_count += reference->images[level].count;
  }
  isl_set_free(set);
  return done;
}

static bool compile_trips(compiler *c, unsigned index)
{
  fp_nest_loop *loop = &c->nest->loops[index];
  unsigned kept = loop->level + 1;
  isl_set *trips = isl_set_empty(isl_space_add_dims(
      isl_space_set_from_params(fp_region_parameter_space(c->nest->region)), isl_dim_set, kept));
  for (unsigned r = loop->begin; r < loop->end; r++) {
    if (c->nest->references[r].cover >= 0)
      continue;
    isl_set *own = isl_set_copy(c->touched[r]);
    own =
        isl_set_project_out(own, isl_dim_set, kept, isl_set_dim(c->touched[r], isl_dim_set) - kept);
    /* Trips without accesses do no harm. */
    trips = isl_set_union(trips, isl_set_remove_divs(own));
  }
  return fp_shapes_compile(trips, loop->level, c->magnitude, c->arena, &loop->trips);
}

static bool read_reference(compiler *c, unsigned index)
{
  fp_nest_reference *reference = &c->nest->references[index];
  reference->source = c->nest->region->references.items[index];
  c->touched[index] = flattened(fp_reference_by_trips(reference->source));
  find_cover(c, index);
  place_reference(c, index);
  return c->touched[index] != NULL;
}

static bool for_each(compiler *c, size_t count, bool (*step)(compiler *, unsigned))
{
  bool done = true;
  for (unsigned i = 0; done && i < count; i++) {
    fp_budget budget = fp_budget_begin(c->nest->region->isl, OPERATIONS_PER_STEP);
    done = step(c, i);
    done &= fp_budget_end(budget);
  }
  return done;
}

bool fp_nest_compile(fp_nest *nest, const fp_region *region, fp_arena *arena)
{
  size_t count = region->references.count;
  *nest = (fp_nest){region, FP_NEW_ARRAY(arena, fp_nest_loop, region->loops.count + 1),
                    region->loops.count + 1, FP_NEW_ARRAY(arena, fp_nest_reference, count), 0};
  compiler c = {nest, arena, FP_NEW_ARRAY(arena, isl_set *, count), FP_NEW_ARRAY(arena, int, count),
                1};
  if (arena->failed)
    return false;
  bool done = for_each(&c, count, read_reference) && c.magnitude < 0x1p52 &&
              for_each(&c, count, compile_images) && for_each(&c, nest->loop_count, compile_trips);
  for (size_t i = 0; i < count; i++)
    isl_set_free(c.touched[i]);
  return done;
}

bool fp_loop_trips(const fp_nest_loop *loop, const int64_t *at, int64_t *first, int64_t *last)
{
  int64_t values[FP_SHAPE_VALUES];
  memcpy(values, at, loop->level * sizeof *at);
  *first = INT64_MAX;
  *last = INT64_MIN;
  for (size_t i = 0; i < loop->trips.count; i++) {
    const fp_shape *shape = &loop->trips.items[i];
    int64_t low = INT64_MIN;
    int64_t high = INT64_MAX;
    if (fp_level_admits(&shape->given, values) &&
        fp_level_narrow(shape->levels, values, &low, &high)) {
      *first = low < *first ? low : *first;
      *last = high > *last ? high : *last;
    }
  }
  return *first <= *last;
}

void fp_node_of(const fp_nest *nest, unsigned reference, unsigned level, unsigned *begin,
                unsigned *end)
{
  const fp_nest_reference *own = &nest->references[reference];
  *begin = level < own->level ? own->loops[level + 1]->begin : reference;
  *end = level < own->level ? own->loops[level + 1]->end : reference + 1;
}
