#include "model/time/chunks.h"

#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/val.h>
#include <stdlib.h>

const fp_loop *fp_shared_loop(const fp_statement *statement)
{
  const fp_loop *shared = NULL;
  for (const fp_loop *loop = statement->parent; loop; loop = loop->parent)
    shared = loop->threading.schedule ? loop : shared;
  return shared;
}

unsigned fp_loop_threads(const fp_loop *loop, unsigned threads)
{
  if (!loop)
    return 1;
  return loop->threading.threads && loop->threading.threads < threads ? loop->threading.threads
                                                                      : threads;
}

isl_set *fp_loop_iterations(const fp_region *region, const fp_loop *loop, isl_set *const *own)
{
  unsigned kept = loop->depth + 1;
  isl_set *all = isl_set_empty(isl_space_set_alloc(region->isl, 0, kept));
  for (size_t i = 0; i < region->statements.count; i++) {
    const fp_statement *statement = region->statements.items[i];
    if (!fp_loop_contains(loop, statement))
      continue;
    isl_set *outer = isl_set_project_out(isl_set_copy(own ? own[i] : statement->domain),
                                         isl_dim_set, kept, statement->depth - kept);
    all = isl_set_union(all, isl_set_reset_tuple_id(outer));
  }
  return isl_set_coalesce(all);
}

/* Both are functions of a statement's iterators. */
typedef struct {
  isl_pw_aff *trip, *trips;
} numbering;

static isl_pw_aff *constant(isl_pw_aff *like, int64_t value)
{
  return isl_pw_aff_val_on_domain(isl_set_universe(isl_pw_aff_get_domain_space(like)),
                                  isl_val_int_from_si(isl_pw_aff_get_ctx(like), value));
}

static isl_pw_aff *quotient(isl_pw_aff *take, int64_t divisor)
{
  return isl_pw_aff_floor(
      isl_pw_aff_scale_down_val(take, isl_val_int_from_si(isl_pw_aff_get_ctx(take), divisor)));
}

static isl_pw_aff *remainder_of(isl_pw_aff *take, int64_t divisor)
{
  return isl_pw_aff_mod_val(take, isl_val_int_from_si(isl_pw_aff_get_ctx(take), divisor));
}

static numbering number_loop(const fp_region *region, const fp_loop *loop, unsigned depth)
{
  isl_set *all = loop->range ? isl_set_copy(loop->range) : fp_loop_iterations(region, loop, NULL);
  /* { [outer iterators] -> [own] } */
  isl_map *values =
      isl_map_move_dims(isl_map_from_range(all), isl_dim_in, 0, isl_dim_out, 0, loop->depth);
  unsigned inner = depth - loop->depth;
  isl_pw_aff *low =
      isl_pw_aff_add_dims(isl_map_dim_min(isl_map_copy(values), 0), isl_dim_in, inner);
  isl_pw_aff *high = isl_pw_aff_add_dims(isl_map_dim_max(values, 0), isl_dim_in, inner);
  isl_pw_aff *own = isl_pw_aff_var_on_domain(
      isl_local_space_from_space(isl_pw_aff_get_domain_space(low)), isl_dim_set, loop->depth);
  isl_pw_aff *gone = loop->step > 0 ? isl_pw_aff_sub(own, isl_pw_aff_copy(low))
                                    : isl_pw_aff_sub(isl_pw_aff_copy(high), own);
  isl_pw_aff *last = quotient(isl_pw_aff_sub(high, low), llabs(loop->step));
  isl_pw_aff *one = constant(last, 1);
  return (numbering){quotient(gone, llabs(loop->step)), isl_pw_aff_add(last, one)};
}

/* Collapsed loops are numbered as one, as far as their trips are constant. */
static numbering number_iterations(const fp_region *region, const fp_statement *statement,
                                   const fp_loop *loop)
{
  numbering all = number_loop(region, loop, statement->depth);
  for (unsigned left = loop->threading.collapsed;
       left && loop->body.count == 1 && loop->body.items[0].loop; left--) {
    loop = loop->body.items[0].loop;
    numbering inner = number_loop(region, loop, statement->depth);
    if (isl_pw_aff_is_cst(inner.trips) != isl_bool_true) {
      isl_pw_aff_free(inner.trip);
      isl_pw_aff_free(inner.trips);
      break;
    }
    all.trip = isl_pw_aff_add(isl_pw_aff_mul(all.trip, isl_pw_aff_copy(inner.trips)), inner.trip);
    all.trips = isl_pw_aff_mul(all.trips, inner.trips);
  }
  return all;
}

/* The first trips % threads blocks have one more trip, in GCC's run-time and in LLVM's. */
static isl_pw_aff *block_start(isl_pw_aff *trips, unsigned thread, unsigned threads)
{
  isl_pw_aff *even =
      isl_pw_aff_mul(quotient(isl_pw_aff_copy(trips), threads), constant(trips, thread));
  return isl_pw_aff_add(
      even, isl_pw_aff_min(remainder_of(isl_pw_aff_copy(trips), threads), constant(trips, thread)));
}

isl_set *fp_thread_instances(const fp_region *region, const fp_statement *statement,
                             unsigned thread, unsigned threads, bool heeds_chunks)
{
  const fp_loop *loop = fp_shared_loop(statement);
  threads = fp_loop_threads(loop, threads);
  if (thread >= threads)
    return isl_set_empty(isl_set_get_space(statement->domain));
  if (threads == 1)
    return isl_set_copy(statement->domain);
  numbering n = number_iterations(region, statement, loop);
  isl_set *own;
  if (heeds_chunks && loop->threading.chunk) {
    own = isl_pw_aff_eq_set(remainder_of(quotient(n.trip, loop->threading.chunk), threads),
                            constant(n.trips, thread));
  } else {
    own = isl_pw_aff_ge_set(isl_pw_aff_copy(n.trip), block_start(n.trips, thread, threads));
    own = isl_set_intersect(own,
                            isl_pw_aff_lt_set(n.trip, block_start(n.trips, thread + 1, threads)));
  }
  isl_pw_aff_free(n.trips);
  own = isl_set_set_tuple_id(own, isl_set_get_tuple_id(statement->domain));
  return isl_set_coalesce(isl_set_intersect(isl_set_copy(statement->domain), own));
}
