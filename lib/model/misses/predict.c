#include "model/misses/predict.h"

#include "formula/count.h"
#include "model/misses/padding.h"
#include "model/misses/subscripts.h"
#include "region/relations.h"
#include "support/budget.h"

#include <isl/point.h>
#include <isl/space.h>

/* The most that sampling may take: about a fifth of a second. */
enum { SAMPLING_WORK = 11000000, ROUGH_WORK = 2000000, OPERATIONS_PER_COUNT = 2000000 };

bool fp_count_points(isl_set *take, fp_wide *points)
{
  if (!take)
    return false;
  isl_ctx *isl = isl_set_get_ctx(take);
  isl_space *no_parameters = isl_space_params_alloc(isl, 0);
  fp_budget budget = fp_budget_begin(isl, OPERATIONS_PER_COUNT);
  isl_pw_qpolynomial *count = fp_count(take, isl_set_universe(isl_space_copy(no_parameters)));
  isl_val *value = isl_pw_qpolynomial_eval(count, isl_point_zero(no_parameters));
  bool counted = isl_val_is_int(value) == isl_bool_true && fp_wide_from_val(value, points) &&
                 *points >> 100 == 0;
  isl_val_free(value);
  return fp_budget_end(budget) && counted;
}

static bool count_statement(const fp_statement *statement, fp_wide instances,
                            fp_prediction *prediction, fp_wide *accesses)
{
  prediction->flops += instances * statement->flops;
  for (size_t r = 0; r < statement->references.count; r++) {
    const fp_reference *reference = statement->references.items[r];
    fp_wide *own = &accesses[reference->index];
    isl_set *defined = isl_map_domain(isl_map_copy(reference->access));
    bool is_always = isl_set_plain_is_universe(defined) == isl_bool_true ||
                     isl_set_is_subset(statement->domain, defined) == isl_bool_true;
    isl_set_free(defined);
    *own = instances;
    if (!is_always && !fp_count_points(isl_map_domain(fp_reference_elements(reference)), own))
      return false;
    prediction->accesses += *own;
  }
  return true;
}

bool fp_prepare_prediction(const fp_region *region, bool is_trimmed, fp_compiled_nest *nest,
                           fp_prediction *prediction, fp_wide *accesses, fp_arena *arena,
                           fp_error *error)
{
  bool done = (is_trimmed ? fp_nest_compile_trimmed : fp_nest_compile)(nest, region, arena);
  fp_wide instances = 0;
  for (size_t s = 0; done && s < region->statements.count; s++) {
    const fp_statement *statement = region->statements.items[s];
    bool is_counted = s && fp_have_same_iterations(region->statements.items[s - 1], statement);
    done = (is_counted || fp_count_points(isl_set_copy(statement->domain), &instances)) &&
           count_statement(statement, instances, prediction, accesses);
  }
  return done || fp_fail(error, FP_BAD_INPUT,
                         "the loops are too intricate, or too long to compute with (2^52 trips, "
                         "2^100 accesses)");
}

static void clear_counts(fp_counts *counts)
{
  counts->write_backs = counts->write_back_error = 0;
  counts->write_back_range = (fp_count_range){0, 0};
}

/* A TLB holds no data to write back. */
static void clear_write_backs(const fp_region *region, fp_cache_prediction *tlb)
{
  clear_counts(&tlb->total);
  for (size_t r = 0; r < region->references.count; r++)
    clear_counts(&tlb->references[r]);
  for (size_t a = 0; a < region->arrays.count; a++)
    clear_counts(&tlb->arrays[a]);
}

/* Predict for level "first" and the later ones with its line size. */
static bool predict_levels(fp_prediction *prediction, const fp_machine *machine, unsigned first,
                           fp_miss_query query, bool with_padding, fp_arena *arena)
{
  unsigned data_caches = 0;
  for (unsigned level = first; level < machine->level_count; level++)
    if (machine->caches[level].line == machine->caches[first].line) {
      query.caches[query.count] = &machine->caches[level];
      query.results[query.count++] = &prediction->caches[level];
      data_caches += level < machine->cache_count;
    }
  query.locality = first == 0 ? &prediction->locality : NULL;
  bool done = fp_find_misses(&query, arena);
  for (unsigned c = 0; done && c < query.count; c++) {
    if (c < data_caches)
      done = !with_padding || fp_advise_padding(&query, c, machine->align, arena);
    else
      clear_write_backs(query.nest->region, query.results[c]);
  }
  return done;
}

static fp_prediction *predict(const fp_region *region, const fp_machine *machine, int64_t work,
                              bool with_padding, fp_arena *arena, fp_error *error)
{
  fp_prediction *prediction = FP_NEW(arena, fp_prediction);
  fp_wide *accesses = FP_NEW_ARRAY(arena, fp_wide, region->references.count);
  const fp_placement *places = fp_region_layout(region, machine->align, arena, error);
  if (!places || arena->failed) {
    fp_fail_memory(error); /* unless a cause was given */
    return NULL;
  }
  fp_compiled_nest nest;
  if (!fp_prepare_prediction(region, true, &nest, prediction, accesses, arena, error))
    return NULL;
  bool done = true;
  fp_miss_query query = {
      .nest = &nest, .places = places, .accesses = accesses, .work = work, .error = error};
  for (unsigned level = 0; done && level < machine->level_count; level++)
    if (!prediction->caches[level].references)
      done = predict_levels(prediction, machine, level, query, with_padding, arena);
  if (!done)
    fp_fail_memory(error);
  return done ? prediction : NULL;
}

fp_prediction *fp_predict(const fp_region *region, const fp_machine *machine, fp_arena *arena,
                          fp_error *error)
{
  return predict(region, machine, SAMPLING_WORK, true, arena, error);
}

fp_prediction *fp_predict_roughly(const fp_region *region, const fp_machine *machine,
                                  fp_arena *arena, fp_error *error)
{
  return predict(region, machine, ROUGH_WORK, false, arena, error);
}
