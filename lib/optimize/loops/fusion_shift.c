/* Where each sweep goes in a fusion. It trails the earlier ones by the least constant that respects
 * the dependences. What waits for the end of the shared loop, such as a periodic boundary, runs
 * after it, and so do the few rows of later sweeps that need it. */
#include "optimize/loops/block.h"
#include "optimize/loops/distance.h"
#include "optimize/loops/fusion.h"

#include <isl/space.h>
#include <isl/union_map.h>
#include <math.h>
#include <stdlib.h>

enum { LONGEST_LAG = 64, MOST_PEELED = 8 };

static isl_union_map *through(const fp_fusion *fusion, const fp_sweep *source, const fp_sweep *sink,
                              const fp_array *array)
{
  isl_union_map *all = isl_union_map_empty(fp_region_parameter_space(fusion->region));
  bool conflicts = (fp_sweep_uses(source, array, true) && fp_sweep_uses(sink, array, false)) ||
                   (fp_sweep_uses(sink, array, true) && fp_sweep_uses(source, array, false));
  if (!conflicts || (!array->rank && source != sink && fp_fusion_renames(fusion, array)))
    return all;
  for (size_t a = 0; a < source->statements.count; a++)
    for (size_t b = 0; b < sink->statements.count; b++)
      all = isl_union_map_add_map(all, fp_dependent_instances(source->statements.items[a],
                                                              sink->statements.items[b],
                                                              fusion->depth, array));
  return all;
}

static size_t variable_count(const fp_region *region)
{
  return region->arrays.count + region->scalars.count;
}

static const fp_array *variable_at(const fp_region *region, size_t i)
{
  return i < region->arrays.count ? region->arrays.items[i]
                                  : region->scalars.items[i - region->arrays.count];
}

isl_union_map *fp_sweep_dependences(const fp_fusion *fusion, const fp_sweep *source,
                                    const fp_sweep *sink, const fp_array *array)
{
  if (array)
    return through(fusion, source, sink, array);
  isl_union_map *all = isl_union_map_empty(fp_region_parameter_space(fusion->region));
  for (size_t i = 0; i < variable_count(fusion->region); i++)
    if (fp_sweep_uses(sink, variable_at(fusion->region, i), false))
      all = isl_union_map_union(all, through(fusion, source, sink, variable_at(fusion->region, i)));
  return all;
}

static isl_union_map *places_of(const fp_fusion *fusion, const fp_sweep *sweep)
{
  isl_union_map *places = isl_union_map_empty(fp_region_parameter_space(fusion->region));
  for (size_t i = 0; i < sweep->statements.count; i++)
    places = isl_union_map_add_map(
        places, isl_map_from_multi_aff(fp_sweep_places(sweep, sweep->statements.items[i])));
  return places;
}

static isl_space *place_space(const fp_fusion *fusion)
{
  return isl_space_add_unnamed_tuple_ui(fp_region_parameter_space(fusion->region), FP_FUSED_LEVELS);
}

/* { [the source's places] -> [the sink's] } */
static isl_map *link(const fp_fusion *fusion, const fp_sweep *source, const fp_sweep *sink,
                     const fp_array *array)
{
  isl_space *space = isl_space_map_from_set(place_space(fusion));
  if (source != sink && source->turn == FP_RUNS_BEFORE)
    return isl_map_empty(space);
  isl_union_map *pairs = fp_sweep_dependences(fusion, source, sink, array);
  pairs = isl_union_map_apply_domain(pairs, places_of(fusion, source));
  pairs = isl_union_map_apply_range(pairs, places_of(fusion, sink));
  isl_map *places = isl_union_map_extract_map(pairs, space);
  isl_union_map_free(pairs);
  return isl_map_coalesce(places);
}

/* What the earlier sweeps ask of the last. */
typedef struct {
  bool is_free;                   /* nothing */
  isl_set *peeled;                /* whole rows */
  double shifts[FP_FUSED_LEVELS]; /* infinite where none will do */
} needs;

static bool is_few_rows(isl_set *rows)
{
  isl_basic_set_list *pieces = isl_set_get_basic_set_list(rows);
  bool is_few = pieces != NULL;
  for (int i = 0; is_few && i < isl_basic_set_list_size(pieces); i++) {
    isl_set *piece = isl_set_from_basic_set(isl_basic_set_list_get_at(pieces, i));
    isl_set *steps = fp_steps_between(isl_map_from_domain_and_range(isl_set_copy(piece), piece));
    is_few = fp_shortest_step(steps, 0, 0) > -MOST_PEELED;
    isl_set_free(steps);
  }
  isl_basic_set_list_free(pieces);
  return is_few;
}

static isl_set *late_places(const fp_fusion *fusion, const fp_sweep *sweep)
{
  if (sweep->turn == FP_RUNS_AFTER)
    return isl_set_universe(place_space(fusion));
  return sweep->peeled ? isl_set_copy(sweep->peeled) : isl_set_empty(place_space(fusion));
}

static needs needs_of(const fp_fusion *fusion, size_t last, const fp_array *array)
{
  const fp_sweep *sink = &fusion->sweeps[last];
  needs found = {.is_free = true, .peeled = isl_set_empty(place_space(fusion))};
  isl_map *links[FP_MAX_SWEEPS];
  for (size_t i = 0; i <= last; i++) {
    links[i] = link(fusion, &fusion->sweeps[i], sink, array);
    if (i == last)
      break;
    found.is_free &= isl_map_is_empty(links[i]) == isl_bool_true;
    isl_set *waiting =
        isl_set_apply(late_places(fusion, &fusion->sweeps[i]), isl_map_copy(links[i]));
    found.peeled = isl_set_union(found.peeled, waiting);
  }
  found.peeled =
      isl_set_coalesce(isl_set_eliminate(found.peeled, isl_dim_set, 1, FP_FUSED_LEVELS - 1));
  isl_set *following = isl_set_apply(isl_set_copy(found.peeled), isl_map_copy(links[last]));
  if (isl_set_is_subset(following, found.peeled) != isl_bool_true || !is_few_rows(found.peeled))
    found.shifts[0] = INFINITY;
  isl_set_free(following);

  for (size_t i = 0; i <= last; i++) {
    const fp_sweep *source = &fusion->sweeps[i];
    isl_set *steps = fp_steps_between(isl_map_subtract_range(links[i], isl_set_copy(found.peeled)));
    for (unsigned level = 0; level < FP_FUSED_LEVELS; level++) {
      double back = fmax(0, -fp_shortest_step(steps, level, 0));
      if (back > (i == last ? 0 : LONGEST_LAG))
        found.shifts[level] = INFINITY;
      else if (i < last && source->turn == FP_RUNS_WITHIN)
        found.shifts[level] = fmax(found.shifts[level], (double)source->shifts[level] + back);
    }
    isl_set_free(steps);
  }
  return found;
}

static const char *why_not(const fp_fusion *fusion, size_t last)
{
  const fp_sweep *sweep = &fusion->sweeps[last];
  if (!sweep->places[0].is_known)
    return "no one loop of it walks through its data";
  for (size_t i = 0; i < variable_count(fusion->region); i++) {
    const fp_array *array = variable_at(fusion->region, i);
    if (!fp_sweep_uses(sweep, array, false))
      continue;
    needs own = needs_of(fusion, last, array);
    isl_set_free(own.peeled);
    if (isinf(own.shifts[0]))
      return fp_arena_printf(fusion->arena, "no constant shift respects a dependence through %s",
                             array->name);
  }
  return "no constant shift respects its dependences";
}

static int64_t jam_of(const fp_step *step, const fp_loop *loop)
{
  const fp_wavefront *wavefront = step->skewing.wavefront;
  if (step->kind == FP_STEP_SKEWED && wavefront)
    return wavefront->band->first == loop->depth ? wavefront->rows : 1;
  for (unsigned b = 0; step->kind == FP_STEP_BLOCKED && b < step->blocking->count; b++)
    if (step->blocking->loops[b] == loop)
      return step->blocking->size;
  if (step->kind == FP_STEP_BAND && step->band->first <= loop->depth) {
    if (step->variant->is_tiled)
      return step->variant->tiles[loop->depth];
    /* Where its own order has this loop further in, a turn must leave it some length. */
    bool is_inside = step->variant->order[step->band->first] != loop->depth;
    return step->variant->jams[loop->depth] * (is_inside ? LONGEST_LAG : 1);
  }
  int64_t jam = 1;
  for (size_t i = 0; i < step->children.count; i++) {
    int64_t child = jam_of(&step->children.items[i], loop);
    jam = child > jam ? child : jam;
  }
  return jam;
}

int64_t fp_sweep_jam(const fp_sweep *sweep)
{
  const fp_fused_index *place = &sweep->places[0];
  if (!sweep->own || !place->loop || sweep->turn != FP_RUNS_WITHIN)
    return 1;
  return jam_of(sweep->own, place->loop) * llabs(place->scale * place->loop->step);
}

/* Wait a little longer, so that turns begin where the sweep's register tiles do. */
static int64_t aligned_shift(const fp_sweep *sweep, int64_t least)
{
  int64_t jam = fp_sweep_jam(sweep);
  if (jam == 1)
    return least;
  const fp_fused_index *place = &sweep->places[0];
  int64_t origin = fp_sweep_shape(sweep, fp_sweep_main(sweep))->loops[place->loop->depth].origin;
  return least + ((-place->scale * origin - least) % jam + jam) % jam;
}

static bool uses_a_temporary(const fp_fusion *fusion, const fp_sweep *sweep)
{
  for (size_t i = 0; i < fusion->region->arrays.count; i++)
    if (fusion->region->arrays.items[i]->is_non_escaping &&
        fp_sweep_uses(sweep, fusion->region->arrays.items[i], false))
      return true;
  return false;
}

const char *fp_fusion_place(fp_fusion *fusion, size_t last)
{
  fp_sweep *sweep = &fusion->sweeps[last];
  needs found = needs_of(fusion, last, NULL);
  bool is_whole = isl_set_is_empty(found.peeled) == isl_bool_true;
  bool fits = sweep->places[0].is_known && !isinf(found.shifts[0]);
  /* A lone row that waits for nothing is simplest ahead of the loop. */
  bool is_apart = found.is_free && !sweep->places[0].loop && !uses_a_temporary(fusion, sweep);
  if (sweep->is_light && (!fits || !is_whole || is_apart))
    sweep->turn = found.is_free ? FP_RUNS_BEFORE : FP_RUNS_AFTER;
  if (sweep->turn != FP_RUNS_WITHIN || !fits) {
    isl_set_free(found.peeled);
    return sweep->is_light ? NULL : why_not(fusion, last);
  }
  sweep->peeled = is_whole ? isl_set_free(found.peeled) : found.peeled;
  sweep->shifts[0] = aligned_shift(sweep, (int64_t)found.shifts[0]);
  for (unsigned level = 1; level < FP_FUSED_LEVELS; level++) {
    sweep->places[level].is_known &= !isinf(found.shifts[level]);
    sweep->shifts[level] = sweep->places[level].is_known ? (int64_t)found.shifts[level] : 0;
  }
  return NULL;
}
