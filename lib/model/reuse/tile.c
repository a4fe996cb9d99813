#include "model/reuse/tile.h"

#include "support/number.h"

#include "formula/count.h"

#include <isl/local_space.h>
#include <isl/point.h>
#include <isl/space.h>
#include <isl/val.h>
#include <math.h>
#include <stdlib.h>

/* Return values so far from each other that no tile reaches from one to the next. */
static isl_val *far_value(isl_ctx *isl, unsigned index)
{
  long rank = (long)index + 2;
  return isl_val_int_from_si(isl, (rank * rank * rank) << 16);
}

static isl_space *size_space(const fp_statement *statement, unsigned first, fp_arena *arena)
{
  isl_space *space =
      isl_space_params_alloc(isl_set_get_ctx(statement->domain), statement->depth - first);
  for (unsigned d = first; d < statement->depth; d++)
    space = isl_space_set_dim_name(
        space, isl_dim_param, d - first,
        fp_arena_printf(arena, "B%s", fp_statement_loop(statement, d)->name));
  return space;
}

static isl_point *point_at(isl_space *space, const int64_t *sizes)
{
  isl_size count = isl_space_dim(space, isl_dim_param);
  isl_point *point = isl_point_zero(space);
  for (int i = 0; point && i < count; i++)
    point = isl_point_set_coordinate_val(point, isl_dim_param, i,
                                         isl_val_int_from_si(isl_point_get_ctx(point), sizes[i]));
  return point;
}

/* [B] -> { [i] }: the iterators' values in one tile. */
static isl_set *full_tile(const fp_statement *statement, unsigned first, isl_space *sizes)
{
  isl_ctx *isl = isl_set_get_ctx(statement->domain);
  isl_space *space = isl_space_add_dims(isl_space_set_from_params(isl_space_copy(sizes)),
                                        isl_dim_set, statement->depth);
  isl_set *counts = isl_set_nat_universe(isl_space_copy(space));
  isl_multi_aff *values = isl_multi_aff_identity_on_domain_space(isl_space_copy(space));
  isl_local_space *local = isl_local_space_from_space(space);
  for (unsigned d = 0; d < statement->depth; d++) {
    isl_aff *count = isl_multi_aff_get_aff(values, d);
    isl_aff *size =
        d < first ? isl_aff_val_on_domain(isl_local_space_copy(local), isl_val_one(isl))
                  : isl_aff_var_on_domain(isl_local_space_copy(local), isl_dim_param, d - first);
    counts = isl_set_intersect(counts, isl_aff_lt_set(isl_aff_copy(count), size));
    isl_val *step = isl_val_int_from_si(isl, fp_statement_loop(statement, d)->step);
    values = isl_multi_aff_set_aff(
        values, d, isl_aff_add_constant_val(isl_aff_scale_val(count, step), far_value(isl, d)));
  }
  isl_local_space_free(local);
  return isl_set_apply(counts, isl_map_from_multi_aff(values));
}

static isl_set *touched_elements(const fp_reference *reference, isl_set *tile)
{
  isl_map *access = isl_map_reset_tuple_id(isl_map_copy(reference->access), isl_dim_in);
  isl_size count = isl_map_dim(access, isl_dim_param);
  for (int i = 0; access && i < count; i++)
    access = isl_map_fix_val(access, isl_dim_param, i,
                             far_value(isl_map_get_ctx(access), FP_MAX_DEPTH + i));
  return isl_set_apply(isl_set_copy(tile), isl_map_project_out(access, isl_dim_param, 0, count));
}

typedef struct {
  const fp_array *array;
  isl_set *elements;
} array_part;

typedef FP_LIST(array_part) array_parts;

static void add_elements(array_parts *parts, array_part added, fp_arena *arena)
{
  for (size_t i = 0; i < parts->count; i++)
    if (parts->items[i].array == added.array) {
      parts->items[i].elements = isl_set_union(parts->items[i].elements, added.elements);
      return;
    }
  if (!FP_PUSH(arena, *parts, added))
    isl_set_free(added.elements);
}

static isl_stat keep_piece(isl_set *where, isl_qpolynomial *piece, void *user)
{
  isl_qpolynomial **kept = user;
  isl_set_free(where);
  isl_qpolynomial_free(*kept);
  *kept = piece;
  return isl_stat_ok;
}

isl_qpolynomial *fp_tile_working_set(const fp_statement *const *statements, size_t count,
                                     unsigned first, const int64_t *sizes)
{
  fp_arena arena = {0};
  array_parts parts = {0};
  isl_space *space = size_space(statements[0], first, &arena);
  isl_set *tile = full_tile(statements[0], first, space);
  for (size_t i = 0; i < count; i++)
    for (size_t r = 0; r < statements[i]->references.count; r++) {
      const fp_reference *reference = statements[i]->references.items[r];
      add_elements(&parts, (array_part){reference->array, touched_elements(reference, tile)},
                   &arena);
    }

  fp_counter *counter =
      fp_counter_new_near(isl_set_params(tile), isl_set_from_point(point_at(space, sizes)));
  for (size_t i = 0; i < parts.count; i++)
    fp_counter_add(counter, parts.items[i].elements, parts.items[i].array->element_bytes);
  isl_pw_qpolynomial *bytes = fp_counter_finish(counter);
  isl_qpolynomial *piece = NULL;
  if (bytes && !arena.failed)
    isl_pw_qpolynomial_foreach_piece(bytes, keep_piece, (void *)&piece);
  isl_pw_qpolynomial_free(bytes);
  fp_arena_clear(&arena);
  return piece;
}

double fp_tile_bytes(isl_qpolynomial *working_set, const int64_t *sizes)
{
  isl_val *value =
      isl_qpolynomial_eval(isl_qpolynomial_copy(working_set),
                           point_at(isl_qpolynomial_get_domain_space(working_set), sizes));
  double bytes = isl_val_is_rat(value) == isl_bool_true ? fp_val_to_double(value) : NAN;
  isl_val_free(value);
  return bytes;
}
