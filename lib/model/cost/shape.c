#include "model/cost/shape.h"

#include "model/cost/window.h"
#include "region/switches.h"

#include <isl/constraint.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A loop with more trips is no window, however it is used. */
enum { WIDEST_WINDOW = 99 };

static isl_stat keep_piece(isl_set *where, isl_aff *function, void *user)
{
  isl_aff **kept = user;
  isl_set_free(where);
  isl_aff_free(*kept);
  *kept = function;
  return isl_stat_ok;
}

isl_aff *fp_last_piece(isl_pw_aff *function)
{
  isl_aff *piece = NULL;
  if (function)
    isl_pw_aff_foreach_piece(function, keep_piece, (void *)&piece);
  return piece;
}

static isl_stat note_nonlinear(isl_set *where, isl_aff *piece, void *user)
{
  fp_access_shape *access = user;
  isl_set *cases = isl_set_plain_is_universe(where) == isl_bool_true
                       ? where
                       : isl_set_gist(where, isl_set_copy(access->reference->statement->domain));
  for (int d = 0; d < isl_aff_dim(piece, isl_dim_in); d++) {
    bool matters = isl_set_involves_dims(cases, isl_dim_set, d, 1) == isl_bool_true;
    for (int q = 0; q < isl_aff_dim(piece, isl_dim_div); q++) {
      isl_aff *quotient = isl_aff_get_div(piece, q);
      matters |= isl_aff_involves_dims(quotient, isl_dim_in, d, 1) == isl_bool_true;
      isl_aff_free(quotient);
    }
    access->nonlinear_loops |= matters ? 1U << d : 0;
  }
  isl_set_free(cases);
  isl_aff_free(piece);
  return isl_stat_ok;
}

static void compile_subscript(isl_pw_aff *take, unsigned position, fp_access_shape *access,
                              fp_arena *arena)
{
  isl_aff *piece = fp_last_piece(take);
  isl_aff *extent = fp_last_piece(access->reference->array->extents[position]);
  access->is_linear &= isl_pw_aff_n_piece(take) == 1 && isl_aff_dim(piece, isl_dim_div) == 0;
  for (unsigned d = 0; piece && d < access->reference->statement->depth; d++)
    if (isl_aff_involves_dims(piece, isl_dim_in, d, 1) == isl_bool_true)
      access->loops |= 1U << d;
  isl_pw_aff_foreach_piece(take, note_nonlinear, access);
  access->subscripts[position] = fp_affine_compile(piece, arena);
  access->extents[position] = fp_affine_compile(extent, arena);
  isl_aff_free(piece);
  isl_aff_free(extent);
  isl_pw_aff_free(take);
}

static fp_access_shape compile_access(const fp_reference *reference, fp_arena *arena)
{
  unsigned rank = reference->array->rank;
  fp_access_shape access = {.reference = reference,
                            .is_linear = true,
                            .subscripts = FP_NEW_ARRAY(arena, fp_affine, rank),
                            .extents = FP_NEW_ARRAY(arena, fp_affine, rank)};
  isl_pw_multi_aff *subscripts = isl_pw_multi_aff_from_map(isl_map_copy(reference->access));
  for (unsigned r = 0; r < rank && !arena->failed; r++)
    compile_subscript(isl_pw_multi_aff_get_at(subscripts, (int)r), r, &access, arena);
  isl_set *defined = isl_pw_multi_aff_domain(subscripts);
  access.is_linear &= isl_set_plain_is_universe(defined) == isl_bool_true ||
                      isl_set_is_subset(reference->statement->domain, defined) == isl_bool_true;
  isl_set_free(defined);
  return access;
}

static isl_stat note_coupling(isl_constraint *constraint, void *user)
{
  fp_loop_shape *loops = user;
  isl_size depth = isl_constraint_dim(constraint, isl_dim_set);
  unsigned involved = 0;
  for (int d = 0; d < depth; d++)
    if (isl_constraint_involves_dims(constraint, isl_dim_set, d, 1) == isl_bool_true)
      involved |= 1U << d;
  for (int d = 0; d < depth; d++)
    if (involved >> d & 1)
      loops[d].coupled |= involved & ~(1U << d);
  isl_constraint_free(constraint);
  return isl_stat_ok;
}

static isl_stat note_couplings(isl_basic_set *piece, void *user)
{
  piece = isl_basic_set_remove_divs(piece);
  isl_stat status = isl_basic_set_foreach_constraint(piece, note_coupling, user);
  isl_basic_set_free(piece);
  return status;
}

void fp_measure_couplings(isl_set *domain, fp_loop_shape *loops)
{
  for (int d = 0; d < isl_set_dim(domain, isl_dim_set); d++)
    loops[d].coupled = 0;
  isl_set_foreach_basic_set(domain, note_couplings, loops);
}

fp_shape *fp_compile_shapes(const fp_region *region, fp_group nest, fp_arena *arena)
{
  fp_shape *shapes = FP_NEW_ARRAY(arena, fp_shape, nest.count);
  for (size_t i = 0; i < nest.count && !arena->failed; i++) {
    const fp_statement *statement = nest.items[i];
    isl_set *domain = fp_without_switches(region, isl_set_copy(statement->domain));
    shapes[i] = (fp_shape){
        .statement = statement,
        .domain = fp_domain_compile(domain, arena),
        .sliding = fp_sliding_loops(statement),
        .accesses = FP_NEW_ARRAY(arena, fp_access_shape, statement->references.count + 1)};
    fp_measure_couplings(domain, shapes[i].loops);
    isl_set_free(domain);
    for (size_t r = 0; r < statement->references.count && !arena->failed; r++)
      shapes[i].accesses[r] = compile_access(statement->references.items[r], arena);
  }
  return arena->failed ? NULL : shapes;
}

static double values_in(fp_value_range values, int64_t step)
{
  double count = floor((values.high - values.low) / (double)llabs(step)) + 1;
  return count >= 1 && isfinite(count) ? count : 1;
}

static double drift(const fp_shape *shape, unsigned loop, unsigned outer, const double *sizes,
                    double *middle)
{
  double step = (double)fp_statement_loop(shape->statement, outer)->step;
  fp_value_range own = fp_domain_values(&shape->domain, loop, FP_GIVEN_OUTER, sizes, middle);
  middle[outer] -= step;
  fp_value_range before = fp_domain_values(&shape->domain, loop, FP_GIVEN_OUTER, sizes, middle);
  middle[outer] += step;
  double low = (own.low - before.low) / step, high = (own.high - before.high) / step;
  return !(low * high > 0) || !isfinite(low * high) ? 0 : fabs(low) > fabs(high) ? low : high;
}

/* Walk to the middle of the domain, one loop at a time. */
static void resize_loops(fp_shape *shape, const double *sizes)
{
  const fp_domain *domain = &shape->domain;
  double middle[FP_MAX_DEPTH] = {0};
  shape->instances = 1;
  for (unsigned d = 0; d < domain->depth; d++) {
    fp_loop_shape *loop = &shape->loops[d];
    int64_t step = fp_statement_loop(shape->statement, d)->step;
    fp_value_range values = fp_domain_values(domain, d, FP_GIVEN_OUTER, sizes, middle);
    if (d && values.low > values.high) { /* a hole in the middle */
      middle[d - 1] = loop[-1].first;
      values = fp_domain_values(domain, d, FP_GIVEN_OUTER, sizes, middle);
    }
    bool is_bounded = isfinite(values.low) && isfinite(values.high);
    loop->trips = values_in(values, step);
    loop->first = !is_bounded ? 0 : step > 0 ? values.low : values.high;
    loop->extent = values_in(fp_domain_values(domain, d, FP_GIVEN_NONE, sizes, middle), step);
    middle[d] = loop->first + (floor(loop->trips / 2) * (double)step);
    for (unsigned outer = 0; outer < d; outer++)
      loop->drifts[outer] = loop->coupled >> outer & 1 ? drift(shape, d, outer, sizes, middle) : 0;
    shape->instances *= d || is_bounded ? loop->trips : 0;
  }
  for (unsigned d = 0; d < domain->depth; d++)
    shape->loops[d].span = values_in(fp_domain_values(domain, d, FP_GIVEN_OTHERS, sizes, middle),
                                     fp_statement_loop(shape->statement, d)->step);
}

static void resize_access(fp_access_shape *access, const double *sizes, unsigned parameter_count)
{
  const fp_statement *statement = access->reference->statement;
  double bytes = access->reference->array->element_bytes;
  memset(access->strides, 0, sizeof access->strides);
  for (unsigned r = access->reference->array->rank; r-- > 0;) {
    const fp_affine *subscript = &access->subscripts[r];
    access->row_bytes[r] = bytes;
    access->offsets[r] = fp_affine_offset(subscript, sizes, parameter_count);
    for (const fp_loop *loop = statement->parent; loop && subscript->slopes; loop = loop->parent)
      access->strides[loop->depth] += subscript->slopes[loop->depth] * bytes * (double)loop->step;
    bytes *= fmax(1, fp_affine_offset(&access->extents[r], sizes, parameter_count));
  }
}

void fp_shape_resize(fp_shape *shape, const double *sizes)
{
  resize_loops(shape, sizes);
  for (size_t r = 0; r < shape->statement->references.count; r++)
    resize_access(&shape->accesses[r], sizes, shape->domain.parameter_count);
}

/* Return the values of a loop over all sizes but those with "fixed" origins, a bit each. Moving
 * each both ways, and then all together, shows what depends on them. */
static fp_value_range widest_values(const fp_shape *shape, const fp_region *region, unsigned loop,
                                    const double *sizes, unsigned fixed)
{
  double other[FP_MAX_PARAMETERS + 1] = {0}, iterators[FP_MAX_DEPTH] = {0};
  unsigned count = shape->domain.parameter_count;
  fp_value_range hull = fp_domain_values(&shape->domain, loop, FP_GIVEN_NONE, sizes, iterators);
  for (unsigned changed = 0; changed < 2 * (count + 1); changed++) {
    for (unsigned p = 0; p < count; p++) {
      bool stays = (changed / 2 != p && changed / 2 != count) ||
                   fixed >> region->parameters.items[p].origin & 1;
      other[p] = sizes[p] + (stays ? 0 : changed % 2 ? -1 : 1 + fabs(sizes[p]));
    }
    fp_value_range own = fp_domain_values(&shape->domain, loop, FP_GIVEN_NONE, other, iterators);
    hull = (fp_value_range){fmin(hull.low, own.low), fmax(hull.high, own.high)};
  }
  return hull;
}

static unsigned unknown_rows(const fp_access_shape *access, const fp_region *region)
{
  for (unsigned r = access->reference->array->rank; r-- > 1;)
    for (size_t p = 0; access->extents[r].factors && p < region->parameters.count; p++)
      if (access->extents[r].factors[p] != 0 &&
          region->parameters.items[p].origin == FP_VALUE_UNKNOWN)
        return r;
  return 0;
}

void fp_shape_classify(fp_shape *shape, const fp_region *region, const double *sizes)
{
  const double iterators[FP_MAX_DEPTH] = {0};
  fp_shape_resize(shape, sizes);
  for (size_t r = 0; r < shape->statement->references.count; r++)
    shape->accesses[r].unknown_rows = unknown_rows(&shape->accesses[r], region);
  for (unsigned d = 0; d < shape->domain.depth; d++) {
    fp_loop_shape *loop = &shape->loops[d];
    bool rises = fp_statement_loop(shape->statement, d)->step > 0;
    fp_value_range usual = fp_domain_values(&shape->domain, d, FP_GIVEN_NONE, sizes, iterators);
    fp_value_range widest = widest_values(shape, region, d, sizes, ~(1U << FP_VALUE_UNKNOWN));
    fp_value_range compiled =
        widest_values(shape, region, d, sizes, 1U << FP_VALUE_CONSTANT | 1U << FP_VALUE_ARGUMENT);
    fp_value_range always = widest_values(shape, region, d, sizes, 0);
    loop->is_constant = usual.low == widest.low && usual.high == widest.high;
    loop->is_known_to_compiler = usual.low == compiled.low && usual.high == compiled.high;
    loop->slides = shape->sliding >> d & 1 && loop->extent <= WIDEST_WINDOW;
    loop->is_fixed = loop->slides && usual.low == always.low && usual.high == always.high;
    double first = rises ? usual.low : usual.high;
    bool is_origin = first == (rises ? widest.low : widest.high) && fabs(first) < 0x1p30;
    loop->origin = is_origin ? (int64_t)first : 0;
  }
}
