#include "optimize/loops/sweep.h"

#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/val.h>
#include <math.h>
#include <stdlib.h>

/* Larger coefficients are no sweep's, and their products could overflow. */
enum { LARGEST_COEFFICIENT = 1 << 24, LARGEST_SCALE = 16 };

const fp_shape *fp_sweep_shape(const fp_sweep *sweep, const fp_statement *statement)
{
  return fp_shape_of(sweep->nest, statement);
}

const fp_statement *fp_sweep_main(const fp_sweep *sweep)
{
  return fp_heaviest(sweep->nest, sweep->statements)->statement;
}

double fp_sweep_instances(const fp_sweep *sweep)
{
  return fp_sweep_shape(sweep, fp_sweep_main(sweep))->instances;
}

static const fp_loop_shape *loop_at(const fp_sweep *sweep, unsigned level)
{
  return &fp_heaviest(sweep->nest, sweep->statements)->loops[sweep->places[level].loop->depth];
}

double fp_sweep_places_count(const fp_sweep *sweep, unsigned level)
{
  const fp_fused_index *place = &sweep->places[level];
  return loop_at(sweep, level)->trips * (double)llabs(place->scale * place->loop->step);
}

double fp_sweep_first_place(const fp_sweep *sweep, unsigned level)
{
  const fp_fused_index *place = &sweep->places[level];
  double first = ((double)place->scale * loop_at(sweep, level)->first) +
                 (double)(place->constant + sweep->shifts[level]);
  for (size_t i = 0; place->factors && i < sweep->nest->region->parameters.count; i++)
    first += (double)place->factors[i] * sweep->nest->sizes[i];
  return first;
}

/* Ranks references by how much of their arrays the loops from "depth" inwards reach. */
static double reach(const fp_shape *shape, const fp_access_shape *access, unsigned depth)
{
  double bytes = access->reference->array->element_bytes;
  for (unsigned d = depth; d < shape->statement->depth; d++)
    bytes *= access->loops >> d & 1 && !shape->loops[d].slides ? shape->loops[d].trips : 1;
  return bytes;
}

bool fp_sweep_uses(const fp_sweep *sweep, const fp_array *array, bool writes_only)
{
  for (size_t i = 0; i < sweep->statements.count; i++) {
    const fp_statement *statement = sweep->statements.items[i];
    fp_reference_list list = array->rank ? statement->references : statement->scalars;
    for (size_t r = 0; r < list.count; r++)
      if (list.items[r]->array == array && (!writes_only || list.items[r]->kind == FP_WRITE))
        return true;
  }
  return false;
}

const fp_statement *fp_sweep_first_user(const fp_sweep *sweep, const fp_array *scalar)
{
  for (size_t i = 0; i < sweep->statements.count; i++)
    for (size_t r = 0; r < sweep->statements.items[i]->scalars.count; r++)
      if (sweep->statements.items[i]->scalars.items[r]->array == scalar)
        return sweep->statements.items[i];
  return NULL;
}

bool fp_sweep_sets_first(const fp_sweep *sweep, const fp_array *scalar, unsigned depth)
{
  const fp_statement *setter = fp_sweep_first_user(sweep, scalar);
  if (!setter || setter->depth <= depth)
    return false;
  for (size_t i = 0; i < sweep->statements.count; i++) {
    const fp_statement *statement = sweep->statements.items[i];
    for (size_t r = 0; r < statement->scalars.count; r++) {
      const fp_reference *reference = statement->scalars.items[r];
      if (reference->array == scalar &&
          (!fp_loop_contains(setter->parent, statement) ||
           (reference->kind == FP_WRITE ? reference->is_conditional : statement == setter)))
        return false;
    }
  }
  return true;
}

const fp_array_alignment *fp_alignment_of(fp_array_alignments walks, const fp_array *array)
{
  for (size_t i = 0; i < walks.count; i++)
    if (walks.items[i].array == array)
      return &walks.items[i];
  return NULL;
}

static int64_t coefficient(isl_val *take, bool *is_plain)
{
  bool is_small = isl_val_is_int(take) == isl_bool_true &&
                  isl_val_cmp_si(take, LARGEST_COEFFICIENT) < 0 &&
                  isl_val_cmp_si(take, -LARGEST_COEFFICIENT) > 0;
  int64_t value = is_small ? isl_val_get_num_si(take) : 0;
  *is_plain &= is_small;
  isl_val_free(take);
  return value;
}

/* A subscript times "factor". It is known if it uses at most one loop, none outside "depth". */
static fp_fused_index subscript_of(const fp_reference *reference, unsigned dimension,
                                   int64_t factor, unsigned depth, fp_arena *arena)
{
  isl_pw_multi_aff *all = isl_pw_multi_aff_from_map(isl_map_copy(reference->access));
  isl_pw_aff *pieces = isl_pw_multi_aff_get_at(all, (int)dimension);
  isl_pw_multi_aff_free(all);
  if (isl_pw_aff_isa_aff(pieces) != isl_bool_true) {
    isl_pw_aff_free(pieces);
    return (fp_fused_index){0};
  }
  isl_aff *subscript = isl_pw_aff_as_aff(pieces);
  isl_size count = isl_aff_dim(subscript, isl_dim_param);
  int64_t *factors = count >= 0 ? FP_NEW_ARRAY(arena, int64_t, (size_t)count + 1) : NULL;
  fp_fused_index place = {.is_known = factors && isl_aff_dim(subscript, isl_dim_div) == 0,
                          .factors = factors};
  place.constant = factor * coefficient(isl_aff_get_constant_val(subscript), &place.is_known);
  for (int i = 0; factors && i < count; i++)
    factors[i] = factor * coefficient(isl_aff_get_coefficient_val(subscript, isl_dim_param, i),
                                      &place.is_known);
  for (unsigned d = 0; d < reference->statement->depth; d++) {
    int64_t scale = factor * coefficient(isl_aff_get_coefficient_val(subscript, isl_dim_in, (int)d),
                                         &place.is_known);
    if (!scale)
      continue;
    place.is_known &= !place.loop && d >= depth && llabs(scale) <= LARGEST_SCALE;
    place.loop = fp_statement_loop(reference->statement, d);
    place.scale = scale;
  }
  isl_aff_free(subscript);
  return place;
}

static fp_fused_index walked_place(const fp_sweep *sweep, const fp_reference *reference,
                                   const fp_array_alignment *walk, unsigned depth, fp_arena *arena)
{
  fp_fused_index place = subscript_of(reference, walk->dimension, walk->factor, depth, arena);
  size_t count = place.is_known && walk->offsets ? sweep->nest->region->parameters.count : 0;
  for (size_t i = 0; i < count; i++) {
    place.factors[i] += walk->offsets[i];
    place.is_known &= llabs(place.factors[i]) < LARGEST_COEFFICIENT;
  }
  return place;
}

/* Whether "place" can serve all of the sweep at "level". */
static bool suits(const fp_sweep *sweep, unsigned level, fp_fused_index place)
{
  if (!place.is_known || !place.loop)
    return place.is_known && sweep->is_light;
  for (size_t i = 0; i < sweep->statements.count; i++)
    if (!fp_loop_contains(place.loop, sweep->statements.items[i]))
      return false;
  return !level || place.loop != sweep->places[0].loop;
}

/* The first subscript that a loop moves, other than the loop of the level above. */
static fp_fused_index first_moving(const fp_sweep *sweep, const fp_reference *reference,
                                   unsigned depth, unsigned level, unsigned *dimension,
                                   fp_arena *arena)
{
  bool is_past = !level;
  for (*dimension = 0; *dimension < reference->array->rank; ++*dimension) {
    fp_fused_index place = subscript_of(reference, *dimension, 1, depth, arena);
    if (place.is_known && place.loop && is_past)
      return place;
    is_past |= place.loop && place.loop == sweep->places[0].loop;
  }
  return (fp_fused_index){0};
}

/* Where the reference puts the sweep: by the walk of its array, or else along its own rows. */
static fp_fused_index offer(const fp_sweep *sweep, const fp_reference *reference, unsigned depth,
                            unsigned level, const fp_array_alignment *walk, fp_arena *arena)
{
  if (walk)
    return walked_place(sweep, reference, walk, depth, arena);
  unsigned dimension = 0;
  const fp_loop *loop = first_moving(sweep, reference, depth, level, &dimension, arena).loop;
  return (fp_fused_index){.is_known = loop, .loop = loop, .scale = loop && loop->step < 0 ? -1 : 1};
}

static void choose_place(fp_sweep *sweep, unsigned depth, unsigned level, fp_array_alignments walks,
                         fp_arena *arena)
{
  double best = 0;
  sweep->places[level] = (fp_fused_index){0};
  for (size_t i = 0; i < sweep->statements.count; i++) {
    const fp_statement *statement = sweep->statements.items[i];
    for (size_t r = 0; r < statement->references.count; r++) {
      const fp_reference *reference = statement->references.items[r];
      const fp_array_alignment *walk = fp_alignment_of(walks, reference->array);
      /* Large arrays decide; then those that others walk, best with no offset; then those that are
       * written. */
      const fp_shape *shape = fp_sweep_shape(sweep, statement);
      double weight = reach(shape, &shape->accesses[r], depth) *
                      (walk ? LARGEST_SCALE - (walk->offsets != NULL) : 1) *
                      (reference->kind == FP_WRITE ? 2 : 1);
      if (weight <= best || (!walk && sweep->is_light))
        continue;
      fp_fused_index place = offer(sweep, reference, depth, level, walk, arena);
      if (!suits(sweep, level, place))
        continue;
      best = weight;
      place.constant = place.loop ? 0 : place.constant; /* shifts take its part */
      sweep->places[level] = place;
    }
  }
}

/* Return the walk that puts "reference" at the sweep's place. Its factor is 0 if there is none. */
static fp_array_alignment walk_at(const fp_sweep *sweep, const fp_reference *reference,
                                  unsigned depth, unsigned level, fp_arena *arena)
{
  const fp_fused_index *own = &sweep->places[level];
  fp_array_alignment walk = {.array = reference->array};
  fp_fused_index place = first_moving(sweep, reference, depth, level, &walk.dimension, arena);
  if (!place.scale || place.loop != own->loop || own->scale % place.scale != 0)
    return walk;
  walk.factor = own->scale / place.scale;
  for (size_t i = 0; i < sweep->nest->region->parameters.count; i++) {
    place.factors[i] = (own->factors ? own->factors[i] : 0) - (walk.factor * place.factors[i]);
    walk.offsets = place.factors[i] ? place.factors : walk.offsets;
  }
  return walk;
}

void fp_sweep_align(fp_sweep *sweep, unsigned depth, unsigned level, fp_array_alignments *walks,
                    fp_arena *arena)
{
  choose_place(sweep, depth, level, *walks, arena);
  if (!sweep->places[level].is_known || sweep->is_light)
    return;
  for (int allows_offsets = 0; allows_offsets < 2; allows_offsets++)
    for (size_t i = 0; i < sweep->statements.count; i++) {
      fp_reference_list references = sweep->statements.items[i]->references;
      for (size_t r = 0; r < references.count; r++) {
        if (fp_alignment_of(*walks, references.items[r]->array))
          continue;
        fp_array_alignment walk = walk_at(sweep, references.items[r], depth, level, arena);
        if (walk.factor && (allows_offsets || !walk.offsets))
          FP_PUSH(arena, *walks, walk);
      }
    }
}

bool fp_sweep_follows(const fp_sweep *sweep, const fp_reference *reference, unsigned depth,
                      const fp_array_alignment *walk, int64_t *lag)
{
  const fp_fused_index *own = &sweep->places[0];
  if (!walk || sweep->turn != FP_RUNS_WITHIN)
    return false;
  fp_fused_index place = walked_place(sweep, reference, walk, depth, &sweep->nest->arena);
  if (!place.is_known || place.loop != own->loop || place.scale != own->scale)
    return false;
  for (size_t i = 0; i < sweep->nest->region->parameters.count; i++)
    if (place.factors[i] != (own->factors ? own->factors[i] : 0))
      return false;
  *lag = own->constant + sweep->shifts[0] - place.constant;
  return true;
}

isl_aff *fp_sweep_place(const fp_sweep *sweep, const fp_statement *statement, unsigned level)
{
  const fp_fused_index *place = &sweep->places[level];
  isl_aff *value =
      isl_aff_zero_on_domain(isl_local_space_from_space(isl_set_get_space(statement->domain)));
  if (place->loop)
    value =
        isl_aff_set_coefficient_si(value, isl_dim_in, (int)place->loop->depth, (int)place->scale);
  for (size_t i = 0; place->factors && i < sweep->nest->region->parameters.count; i++)
    value = isl_aff_set_coefficient_si(value, isl_dim_param, (int)i, (int)place->factors[i]);
  return isl_aff_set_constant_si(value, (int)place->constant);
}

isl_multi_aff *fp_sweep_places(const fp_sweep *sweep, const fp_statement *statement)
{
  isl_multi_aff *places = isl_multi_aff_from_aff(fp_sweep_place(sweep, statement, 0));
  for (unsigned level = 1; level < FP_FUSED_LEVELS; level++)
    places = isl_multi_aff_flat_range_product(
        places, isl_multi_aff_from_aff(fp_sweep_place(sweep, statement, level)));
  return places;
}
