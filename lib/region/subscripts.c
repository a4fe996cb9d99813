/* Any way of splitting an offset into subscripts is right as long as each subscript stays in its
 * row, and the caller checks that at run time. So the strides and splits here need only be likely.
 */
#include "region/subscripts.h"

#include "support/number.h"

#include <isl/ast_build.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <stdlib.h>

/* Below this, a[s*i + j] is more likely a window that slides by s than a row of s elements. */
enum { MIN_GUESSED_STRIDE = 16 };

static isl_stat take_function(isl_set *domain, isl_multi_aff *function, void *result)
{
  isl_set_free(domain);
  *(isl_multi_aff **)result = function;
  return isl_stat_ok;
}

isl_multi_aff *fp_affine_function(isl_map *map)
{
  isl_pw_multi_aff *pieces =
      isl_pw_multi_aff_coalesce(isl_pw_multi_aff_from_map(isl_map_copy(map)));
  isl_multi_aff *function = NULL;
  if (isl_pw_multi_aff_n_piece(pieces) == 1)
    isl_pw_multi_aff_foreach_piece(pieces, take_function, (void *)&function);
  isl_pw_multi_aff_free(pieces);
  return function;
}

static char *without_spaces(char *text)
{
  size_t length = 0;
  for (const char *at = text; at && *at; at++)
    if (*at != ' ')
      text[length++] = *at;
  if (text)
    text[length] = '\0';
  return text;
}

const char *fp_access_text(const char *array, isl_map *access, isl_set *domain, fp_arena *arena)
{
  /* isl's C printer takes a function of parameters, so the iterators become parameters. */
  isl_map *named = isl_map_copy(access);
  isl_size depth = isl_map_dim(access, isl_dim_in);
  for (isl_size d = 0; d < depth; d++)
    named = isl_map_set_dim_id(named, isl_dim_in, d, isl_set_get_dim_id(domain, isl_dim_set, d));
  named = isl_map_move_dims(named, isl_dim_param, 0, isl_dim_in, 0, depth);
  isl_pw_multi_aff *element = isl_pw_multi_aff_from_set(isl_map_range(named));
  isl_ast_build *build =
      isl_ast_build_from_context(isl_pw_multi_aff_domain(isl_pw_multi_aff_copy(element)));

  const char *text = array;
  for (isl_size d = 0; d < isl_map_dim(access, isl_dim_out); d++) {
    isl_ast_expr *value =
        isl_ast_build_expr_from_pw_aff(build, isl_pw_multi_aff_get_at(element, d));
    const char *subscript = fp_arena_adopt(arena, without_spaces(isl_ast_expr_to_C_str(value)));
    text = fp_arena_printf(arena, "%s[%s]", text, subscript ? subscript : "?");
    isl_ast_expr_free(value);
  }
  isl_ast_build_free(build);
  isl_pw_multi_aff_free(element);
  return text;
}

/* Choosing strides. */

static int64_t to_integer(__isl_take isl_val *value)
{
  int64_t number = isl_val_get_num_si(value);
  isl_val_free(value);
  return number;
}

static int64_t coefficient(isl_aff *offset, enum isl_dim_type kind, int position)
{
  return to_integer(isl_aff_get_coefficient_val(offset, kind, position));
}

/* In a[1000*i + j], every coefficient but the smallest is the length of a row. */
static void guess_strides(isl_aff *offset, fp_strides *strides, fp_arena *arena)
{
  int64_t smallest = INT64_MAX;
  for (isl_size d = 0; d < isl_aff_dim(offset, isl_dim_in); d++) {
    int64_t stride = labs(coefficient(offset, isl_dim_in, d));
    smallest = stride && stride < smallest ? stride : smallest;
  }
  for (isl_size d = 0; d < isl_aff_dim(offset, isl_dim_in); d++) {
    int64_t stride = labs(coefficient(offset, isl_dim_in, d));
    if (stride > smallest && stride >= MIN_GUESSED_STRIDE)
      FP_PUSH(arena, *strides, stride);
  }
}

static int compare_strides(const void *a, const void *b)
{
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* Keep the strides that nest: each a multiple of the next smaller one. */
static fp_strides nested_strides(fp_strides candidates, fp_arena *arena)
{
  if (candidates.count)
    qsort(candidates.items, candidates.count, sizeof *candidates.items, compare_strides);
  fp_strides kept = {0};
  for (size_t i = 0; i < candidates.count; i++) {
    int64_t inner = kept.count ? kept.items[kept.count - 1] : 1;
    if (candidates.items[i] > inner && candidates.items[i] % inner == 0)
      FP_PUSH(arena, kept, candidates.items[i]);
  }
  return kept;
}

/* Splitting. */

static isl_aff *plus(__isl_take isl_aff *sum, int64_t number)
{
  return isl_aff_add_constant_val(sum, isl_val_int_from_si(isl_aff_get_ctx(sum), number));
}

static isl_aff *column_of(isl_aff *offset, isl_aff *row, int64_t length)
{
  isl_val *scale = isl_val_int_from_si(isl_aff_get_ctx(row), length);
  return isl_aff_sub(isl_aff_copy(offset), isl_aff_scale_val(isl_aff_copy(row), scale));
}

/* Return the sizes at which "column" is outside [0, length) somewhere in "domain". */
static isl_set *overflowing_sizes(__isl_take isl_aff *column, int64_t length, isl_set *domain)
{
  isl_aff *zero = isl_aff_sub(isl_aff_copy(column), isl_aff_copy(column));
  isl_set *before = isl_aff_lt_set(isl_aff_copy(column), isl_aff_copy(zero));
  isl_set *after = isl_aff_ge_set(column, plus(zero, length));
  return isl_set_params(isl_set_intersect(isl_set_union(before, after), isl_set_copy(domain)));
}

/* Do some sizes, none negative, run the statement without being in "overflows"? */
static bool is_plausible(__isl_take isl_set *overflows, isl_set *domain)
{
  isl_set *good = isl_set_subtract(isl_set_params(isl_set_copy(domain)), overflows);
  for (isl_size p = 0; p < isl_set_dim(good, isl_dim_param); p++)
    good = isl_set_lower_bound_si(good, isl_dim_param, p, 0);
  bool exists = isl_set_is_empty(good) == isl_bool_false;
  isl_set_free(good);
  return exists;
}

static int64_t nearest_quotient(int64_t value, int64_t divisor)
{
  return fp_floor_divide(value + ((divisor - 1) / 2), divisor);
}

/* Return the row of "offset" in rows of "length" elements, or NULL if none is plausible. */
static isl_aff *find_row(isl_aff *offset, int64_t length, isl_set *domain)
{
  static const enum isl_dim_type kinds[] = {isl_dim_param, isl_dim_in, isl_dim_div};
  isl_aff *terms = isl_aff_zero_on_domain(isl_aff_get_domain_local_space(offset));
  for (size_t k = 0; k < FP_LENGTH(kinds); k++)
    for (isl_size d = 0; d < isl_aff_dim(offset, kinds[k]); d++) {
      int64_t rows = nearest_quotient(coefficient(offset, kinds[k], d), length);
      terms = isl_aff_set_coefficient_val(terms, kinds[k], d,
                                          isl_val_int_from_si(isl_aff_get_ctx(offset), rows));
    }
  /* A[i][999 - j] and A[i + 1][-1 - j] are the same offset: only one of them stays in its row. */
  static const int shifts[] = {0, -1, 1};
  int64_t nearest = nearest_quotient(to_integer(isl_aff_get_constant_val(offset)), length);
  isl_aff *row = NULL;
  for (size_t i = 0; !row && i < FP_LENGTH(shifts); i++) {
    row = plus(isl_aff_copy(terms), nearest + shifts[i]);
    if (!is_plausible(overflowing_sizes(column_of(offset, row, length), length, domain), domain))
      row = isl_aff_free(row);
  }
  isl_aff_free(terms);
  return row;
}

/* Return { S[i] -> [subscripts] } and add to "*overflows", or return NULL: isl passes on a row
 * that is missing. */
static isl_map *split(const fp_flat_access *access, __isl_take isl_aff *offset, fp_strides strides,
                      isl_set **overflows)
{
  isl_set *instances = isl_map_domain(isl_map_copy(access->elements));
  isl_set *domain = isl_set_intersect(isl_set_copy(instances), isl_set_copy(access->domain));
  isl_map *subscripts = isl_map_from_domain(isl_set_universe(isl_set_get_space(domain)));
  for (size_t i = strides.count; subscripts && i-- > 0;) {
    int64_t length = strides.items[i];
    isl_aff *row = find_row(offset, length, domain);
    isl_aff *column = column_of(offset, row, length);
    isl_aff_free(offset);
    offset = column;
    *overflows = isl_set_coalesce(
        isl_set_union(*overflows, overflowing_sizes(isl_aff_copy(column), length, domain)));
    subscripts = isl_map_flat_range_product(subscripts, isl_map_from_aff(row));
  }
  isl_set_free(domain);
  return isl_map_intersect_domain(isl_map_flat_range_product(subscripts, isl_map_from_aff(offset)),
                                  instances);
}

/* Split all the accesses and add to "*overflows", or change nothing and return false. */
static bool split_all(fp_flat_access *accesses, isl_aff_list *offsets, fp_strides strides,
                      isl_set **overflows)
{
  if (!strides.count)
    return false;
  isl_size count = isl_aff_list_size(offsets);
  isl_map_list *results = isl_map_list_alloc(isl_aff_list_get_ctx(offsets), count);
  isl_set *added = isl_set_copy(*overflows);
  for (isl_size i = 0; results && i < count; i++)
    results = isl_map_list_add(
        results, split(&accesses[i], isl_aff_list_get_at(offsets, i), strides, &added));
  if (!results) {
    isl_set_free(added);
    return false;
  }
  for (isl_size i = 0; i < count; i++) {
    isl_map_free(accesses[i].elements);
    accesses[i].elements = isl_map_list_get_at(results, i);
  }
  isl_map_list_free(results);
  isl_set_free(*overflows);
  *overflows = added;
  return true;
}

/* Return NULL unless one affine function with whole coefficients gives it. */
static isl_aff *offset_of(const fp_flat_access *access)
{
  isl_multi_aff *function = fp_affine_function(access->elements);
  isl_aff *offset = isl_multi_aff_get_at(function, 0);
  isl_multi_aff_free(function);
  return to_integer(isl_aff_get_denominator_val(offset)) == 1 ? offset : isl_aff_free(offset);
}

fp_strides fp_recover_rows(fp_flat_access *accesses, size_t count, fp_strides declared,
                           isl_set **overflows, fp_arena *arena)
{
  isl_aff_list *offsets = isl_aff_list_alloc(isl_set_get_ctx(*overflows), (int)count);
  fp_strides guessed = {0};
  for (size_t i = 0; offsets && i < count; i++) {
    isl_aff *offset = offset_of(&accesses[i]);
    guess_strides(offset, &guessed, arena);
    offsets = isl_aff_list_add(offsets, offset);
  }
  const fp_strides candidates[] = {declared, guessed};
  fp_strides found = {0};
  for (size_t i = 0; offsets && !found.count && i < FP_LENGTH(candidates); i++) {
    fp_strides strides = nested_strides(candidates[i], arena);
    if (split_all(accesses, offsets, strides, overflows))
      found = strides;
  }
  isl_aff_list_free(offsets);
  return found;
}

isl_map *fp_flatten_rows(isl_map *elements, const fp_array *array)
{
  isl_local_space *space = isl_local_space_from_space(isl_space_range(isl_map_get_space(elements)));
  isl_aff *offset = isl_aff_var_on_domain(isl_local_space_copy(space), isl_dim_set, 0);
  for (unsigned d = 1; d < array->rank; d++) {
    isl_point *anywhere = isl_point_zero(isl_pw_aff_get_domain_space(array->extents[d]));
    isl_val *length = isl_pw_aff_eval(isl_pw_aff_copy(array->extents[d]), anywhere);
    offset = isl_aff_add(isl_aff_scale_val(offset, length),
                         isl_aff_var_on_domain(isl_local_space_copy(space), isl_dim_set, d));
  }
  isl_local_space_free(space);
  return isl_map_apply_range(elements, isl_map_from_aff(offset));
}
