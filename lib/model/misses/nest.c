/* isl projects each reference's accesses onto the loops around it. References that differ only by
 * constants share that work. */
#include "model/misses/nest.h"

#include "model/misses/subscripts.h"
#include "model/reuse/origins.h"
#include "region/relations.h"
#include "support/budget.h"
#include "support/number.h"

#include <isl/local_space.h>
#include <isl/lp.h>
#include <isl/space.h>
#include <isl/val.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OPERATIONS_PER_STEP = 2000000 };

typedef struct {
  isl_set *touched; /* { [0, trips, element] }, once it is needed */
  fp_affine_subscripts subscripts;
  unsigned domain;  /* the first of a run of references whose statements run together */
  double magnitude; /* of a leader's subscripts */
} reference_facts;

typedef struct {
  fp_compiled_nest *nest;
  fp_arena *arena;
  reference_facts *facts;
  double magnitude; /* of any trip or subscript */
  /* By loop: a convex set around { [outer trips, trip] }. NULL unless shapes are trimmed. */
  isl_basic_set **hulls;
} compiler;

/* { [0, trips, element] }, from "elements": { S[trips] -> Array[element] } */
static isl_set *flattened(isl_map *elements)
{
  isl_set *touched = isl_set_flatten(isl_map_wrap(elements));
  return isl_set_fix_si(isl_set_insert_dims(touched, isl_dim_set, 0, 1), isl_dim_set, 0, 0);
}

/* { [0, trips down to "level", element] }. The origin of a symbolic tile takes every value, and a
 * tile at some of those could reach beyond what the loop really touches. */
static isl_set *touched_in_real_tiles(const fp_reference *reference, unsigned level)
{
  const fp_statement *statement = reference->statement;
  isl_set *instances = isl_set_copy(statement->domain);
  for (const fp_loop *loop = statement->parent; loop && loop->depth >= level; loop = loop->parent)
    if (loop->symbolic_step)
      instances = fp_in_real_tiles(instances, loop);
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

static isl_set *touched_by(const compiler *c, unsigned index)
{
  if (!c->facts[index].touched)
    c->facts[index].touched = flattened(fp_reference_by_trips(c->nest->references[index].source));
  return c->facts[index].touched;
}

/* Give the reference's loops their references. */
static void place_reference(compiler *c, unsigned index)
{
  fp_nest_reference *reference = &c->nest->references[index];
  const fp_statement *statement = reference->source->statement;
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
}

/* Does an earlier reference run in all the trips of this one? */
static bool are_trips_known(const compiler *c, unsigned index)
{
  for (unsigned other = c->facts[index].domain; other < index; other++)
    if (c->facts[other].subscripts.factors)
      return true;
  return c->nest->references[index].cover >= 0;
}

/* Rational points bound it nearly as well, and are much quicker to search. */
static double magnitude_along(isl_set *set, unsigned d)
{
  isl_basic_set_list *parts = isl_set_get_basic_set_list(set);
  isl_aff *value =
      isl_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(set)), isl_dim_set, d);
  double magnitude = 0;
  for (isl_size i = 0; i < isl_basic_set_list_size(parts); i++) {
    isl_basic_set *part = isl_basic_set_list_get_at(parts, i);
    magnitude = fmax(magnitude, fmax(-finite_or_zero(isl_basic_set_min_lp_val(part, value)),
                                     finite_or_zero(isl_basic_set_max_lp_val(part, value))));
    isl_basic_set_free(part);
  }
  isl_aff_free(value);
  isl_basic_set_list_free(parts);
  return floor(magnitude) + 1;
}

/* Bound the reference's trips and subscripts. */
static void measure_reference(compiler *c, unsigned index)
{
  const fp_nest_reference *reference = &c->nest->references[index];
  reference_facts *facts = &c->facts[index];
  unsigned known = are_trips_known(c, index) ? reference->level : 0;
  for (unsigned level = known + 1; level <= reference->level; level++) {
    double magnitude = magnitude_along(touched_by(c, index), level);
    fp_nest_loop *loop = (fp_nest_loop *)reference->loops[level];
    loop->most_trips = (int64_t)fmin(0x1p62, fmax((double)loop->most_trips, 2 * magnitude));
    c->magnitude = fmax(c->magnitude, magnitude);
  }
  for (unsigned d = 0; d < reference->source->array->rank; d++) {
    if (reference->leader == index)
      facts->magnitude =
          fmax(facts->magnitude, magnitude_along(touched_by(c, index), reference->level + 1 + d));
    c->magnitude = fmax(c->magnitude, c->facts[reference->leader].magnitude +
                                          fabs((double)reference->offsets[d]));
  }
}

static void find_leader(const compiler *c, unsigned index)
{
  fp_nest_reference *own = &c->nest->references[index];
  const fp_affine_subscripts *subscripts = &c->facts[index].subscripts;
  own->leader = c->facts[index].domain;
  while (own->leader < index &&
         !fp_differ_by_constant(subscripts, &c->facts[own->leader].subscripts))
    own->leader++;
  for (unsigned d = 0; d < subscripts->rank; d++)
    own->offsets[d] = subscripts->constants[d] - c->facts[own->leader].subscripts.constants[d];
}

/* Is "other", to the same array in the same body, sure to touch all that "index" does? */
static bool covers(const compiler *c, unsigned other, unsigned index)
{
  const fp_affine_subscripts *a = &c->facts[index].subscripts;
  const fp_affine_subscripts *b = &c->facts[other].subscripts;
  if (a->factors && b->factors) {
    if (!fp_differ_by_constant(a, b) ||
        memcmp(a->constants, b->constants, sizeof a->constants) != 0)
      return false;
    if (c->facts[index].domain == c->facts[other].domain)
      return true;
  }
  isl_set *own = touched_by(c, index);
  return isl_set_plain_is_equal(own, touched_by(c, other)) == isl_bool_true ||
         (c->nest->references[other].source->statement !=
              c->nest->references[index].source->statement &&
          isl_set_is_subset(own, touched_by(c, other)) == isl_bool_true);
}

static void find_cover(const compiler *c, unsigned index)
{
  fp_nest_reference *own = &c->nest->references[index];
  own->cover = -1;
  for (unsigned other = index; other-- > 0 && own->cover < 0;) {
    const fp_reference *earlier = c->nest->references[other].source;
    if (earlier->statement->parent != own->source->statement->parent)
      break;
    if (earlier->array == own->source->array && covers(c, other, index))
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

/* Drop from "image" what holds in every slice of the loop. That is most of its constraints, but
 * among divisions they take longer to find than to test. */
static isl_set *trimmed(const compiler *c, isl_set *image, const fp_nest_loop *loop)
{
  if (!c->hulls)
    return image;
  image = isl_set_coalesce(isl_set_compute_divs(image));
  if (isl_set_involves_locals(image) != isl_bool_false)
    return image;
  int level = (int)loop->level;
  isl_basic_set *hull = c->hulls[loop - c->nest->loops];
  isl_basic_map *slices = isl_basic_map_from_range(isl_basic_set_intersect(
      isl_basic_set_insert_dims(isl_basic_set_copy(hull), isl_dim_set, level, 1),
      isl_basic_set_add_dims(isl_basic_set_copy(hull), isl_dim_set, 1)));
  slices = isl_basic_map_order_ge(slices, isl_dim_out, level + 1, isl_dim_out, level);
  isl_basic_set *context = isl_basic_set_add_dims(isl_basic_map_range(slices), isl_dim_set,
                                                  isl_set_dim(image, isl_dim_set) - level - 2);
  return isl_set_gist_basic_set(image, context);
}

static bool compile_own_images(compiler *c, unsigned index)
{
  fp_nest_reference *reference = &c->nest->references[index];
  bool done = true;
  isl_set *set = isl_set_copy(touched_by(c, index));
  for (int level = (int)reference->level; level >= 0 && done; level--) {
    isl_set *image = trimmed(c, over_trips(isl_set_copy(set), level), reference->loops[level]);
    done = fp_shapes_compile(image, level + 2, c->magnitude, c->arena, &reference->images[level]);
    set = isl_set_project_out(set, isl_dim_set, level, 1);
    if (level && fp_statement_loop(reference->source->statement, level - 1)->symbolic_step) {
      isl_set_free(set);
      set = touched_in_real_tiles(reference->source, level - 1);
    }
  }
  isl_set_free(set);
  return done;
}

static bool compile_images(compiler *c, unsigned index)
{
  fp_nest_reference *reference = &c->nest->references[index];
  const fp_nest_reference *leader = &c->nest->references[reference->leader];
  bool done = leader != reference || compile_own_images(c, index);
  for (unsigned level = 0; done && level <= reference->level; level++) {
    done = leader == reference || fp_shapes_move(&leader->images[level], reference->offsets,
                                                 c->arena, &reference->images[level]);
    reference->boxes[level] =
        fp_plain_box(&reference->images[level], reference->source->array->rank, c->arena);
    c->nest->shape_count += reference->images[level].count;
  }
  return done;
}

/* Keep the loop's hull, and drop from "trips" what the outer loops ensure. */
static isl_set *trimmed_trips(const compiler *c, isl_set *trips, const fp_nest_loop *loop)
{
  isl_basic_set **hull = &c->hulls[loop - c->nest->loops];
  if (!loop->parent) {
    *hull =
        isl_basic_set_fix_si(isl_basic_set_universe(isl_set_get_space(trips)), isl_dim_set, 0, 0);
    return trips;
  }
  isl_basic_set *outer = isl_basic_set_add_dims(
      isl_basic_set_copy(c->hulls[loop->parent - c->nest->loops]), isl_dim_set, 1);
  trips = isl_set_coalesce(trips);
  *hull =
      isl_basic_set_intersect(isl_basic_set_remove_divs(isl_set_simple_hull(isl_set_copy(trips))),
                              isl_basic_set_copy(outer));
  return isl_set_gist_basic_set(trips, outer);
}

static bool compile_trips(compiler *c, unsigned index)
{
  fp_nest_loop *loop = &c->nest->loops[index];
  unsigned kept = loop->level + 1;
  isl_set *trips = isl_set_empty(isl_space_add_dims(
      isl_space_set_from_params(fp_region_parameter_space(c->nest->region)), isl_dim_set, kept));
  for (unsigned r = loop->begin; r < loop->end; r++) {
    if (are_trips_known(c, r))
      continue;
    isl_set *own = isl_set_copy(touched_by(c, r));
    own = isl_set_project_out(own, isl_dim_set, kept, isl_set_dim(own, isl_dim_set) - kept);
    /* Trips without accesses do no harm. */
    trips = isl_set_union(trips, isl_set_remove_divs(own));
  }
  trips = c->hulls ? trimmed_trips(c, trips, loop) : trips;
  return fp_shapes_compile(trips, loop->level, c->magnitude, c->arena, &loop->trips);
}

static bool read_reference(compiler *c, unsigned index)
{
  fp_nest_reference *reference = &c->nest->references[index];
  reference->source = c->nest->region->references.items[index];
  c->facts[index].subscripts = fp_read_affine_subscripts(reference->source, c->arena);
  c->facts[index].domain = index && fp_have_same_iterations(reference[-1].source->statement,
                                                            reference->source->statement)
                               ? c->facts[index - 1].domain
                               : index;
  place_reference(c, index);
  find_leader(c, index);
  find_cover(c, index);
  if (!c->nest->region->parameters.count)
    measure_reference(c, index);
  return true;
}

static bool is_next_in_row(const fp_nest_reference *own, const fp_nest_reference *next)
{
  unsigned last = own->source->array->rank - 1;
  return own->leader == next->leader && own->offsets[last] + 1 == next->offsets[last] &&
         !memcmp(own->offsets, next->offsets, last * sizeof *own->offsets);
}

/* Chain the references of each array. */
static bool link_references(fp_compiled_nest *nest, fp_arena *arena)
{
  size_t arrays = nest->region->arrays.count;
  unsigned count = nest->region->references.count;
  unsigned *next = FP_NEW_ARRAY(arena, unsigned, arrays *(nest->loop_count + 1));
  for (size_t a = 0; next && a < arrays * (nest->loop_count + 1); a++)
    next[a] = count;
  for (size_t l = 0; next && l < nest->loop_count; l++)
    nest->loops[l].first_of_array = next + ((l + 1) * arrays);
  for (unsigned r = count; next && r-- > 0;) {
    fp_nest_reference *reference = &nest->references[r];
    unsigned array = reference->source->array->index;
    reference->next_of_array = next[array];
    reference->last_in_row =
        next[array] < count && is_next_in_row(reference, &nest->references[next[array]])
            ? nest->references[next[array]].last_in_row
            : r;
    next[array] = r;
    for (unsigned level = 0; level <= reference->level; level++)
      reference->loops[level]->first_of_array[array] = r;
  }
  return next != NULL;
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

static bool compile(fp_compiled_nest *nest, const fp_region *region, bool is_trimmed,
                    fp_arena *arena)
{
  size_t count = region->references.count;
  *nest = (fp_compiled_nest){region,
                             FP_NEW_ARRAY(arena, fp_nest_loop, region->loops.count + 1),
                             region->loops.count + 1,
                             FP_NEW_ARRAY(arena, fp_nest_reference, count),
                             0,
                             0};
  compiler c = {nest, arena, FP_NEW_ARRAY(arena, reference_facts, count),
                region->parameters.count ? FP_MAX_SYMBOLIC_VALUE : 1,
                is_trimmed ? FP_NEW_ARRAY(arena, isl_basic_set *, nest->loop_count) : NULL};
  if (arena->failed)
    return false;
  bool done = for_each(&c, count, read_reference) && c.magnitude < 0x1p52 &&
              for_each(&c, nest->loop_count, compile_trips) && for_each(&c, count, compile_images);
  for (size_t i = 0; c.hulls && i < nest->loop_count; i++)
    isl_basic_set_free(c.hulls[i]);
  for (size_t i = 0; i < count; i++)
    isl_set_free(c.facts[i].touched);
  nest->magnitude = done ? (int64_t)c.magnitude : 0;
  return done && link_references(nest, arena);
}

bool fp_nest_compile(fp_compiled_nest *nest, const fp_region *region, fp_arena *arena)
{
  return compile(nest, region, false, arena);
}

bool fp_nest_compile_trimmed(fp_compiled_nest *nest, const fp_region *region, fp_arena *arena)
{
  return compile(nest, region, true, arena);
}

bool fp_loop_trips(const fp_nest_loop *loop, const int64_t *at, int64_t *first, int64_t *last)
{
  int64_t values[FP_SHAPE_VALUES];
  fp_copy_trips(values, at, loop->level);
  values[0] = 0; /* a form without terms reads it */
  *first = INT64_MAX;
  *last = INT64_MIN;
  for (size_t i = 0; i < loop->trips.count; i++) {
    const fp_polyhedron *shape = &loop->trips.items[i];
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

void fp_node_of(const fp_compiled_nest *nest, unsigned reference, unsigned level, unsigned *begin,
                unsigned *end)
{
  const fp_nest_reference *own = &nest->references[reference];
  *begin = level < own->level ? own->loops[level + 1]->begin : reference;
  *end = level < own->level ? own->loops[level + 1]->end : reference + 1;
}
