/* Putigny's automaton of chunk states, on sets of lines. There are two parties, the thread and all
 * the others, so the work does not grow with their number. A step is a shared loop, or a part of
 * the region without one. A loop around steps is followed in its first iteration, and in a middle
 * one that stands for the rest. */
#include "model/time/coherence.h"

#include "model/misses/predict.h"
#include "model/time/chunks.h"
#include "support/budget.h"

#include <isl/ilp.h>
#include <isl/space.h>
#include <isl/val.h>
#include <math.h>
#include <stdlib.h>

enum { STEP_OPERATIONS = 300000, MAX_VISITS = 2000 };

/* Of one array. Those in no set are invalid; FP_STATE_OWN is held by the thread alone. */
typedef struct {
  isl_set *lines[FP_STATE_INVALID];
  isl_set *others_read, *others_wrote; /* in the current step */
  isl_multi_aff *line_of;              /* { A[e] -> A[row, line in the row] } */
  double filled;                       /* the share of a line that a short row takes */
} array_state;

typedef struct {
  const fp_region *region;
  isl_set *const *own;
  array_state *arrays;
  fp_exchanges *results;
  int64_t at[FP_MAX_DEPTH]; /* the iterators around the current step */
  unsigned visits;
  bool failed;
} follower;

bool fp_is_update(const fp_reference *write)
{
  const fp_reference_list *all = &write->statement->references;
  for (size_t i = 0; i < all->count; i++)
    if (all->items[i]->kind == FP_READ && all->items[i]->array == write->array &&
        isl_map_plain_is_equal(all->items[i]->access, write->access) == isl_bool_true)
      return true;
  return false;
}

static void start_array(array_state *state, const fp_reference *reference,
                        const fp_placement *place, int64_t line)
{
  const fp_array *array = reference->array;
  int last = (int)array->rank - 1;
  isl_space *space = isl_space_range(isl_map_get_space(reference->access));
  isl_multi_aff *same = isl_multi_aff_identity_on_domain_space(isl_space_copy(space));
  int64_t elements = (int64_t)fmax(1, (double)line / (double)place->strides[last]);
  isl_aff *column = isl_aff_scale_down_ui(isl_multi_aff_get_at(same, last), elements);
  state->line_of = isl_multi_aff_set_at(same, last, isl_aff_floor(column));
  state->filled = last ? fmin(1, (double)place->strides[last - 1] / (double)line) : 1;
  for (fp_line_state s = 0; s < FP_STATE_INVALID; s++)
    state->lines[s] = isl_set_empty(isl_space_copy(space));
  state->others_read = isl_set_empty(isl_space_copy(space));
  state->others_wrote = isl_set_empty(space);
}

static isl_set *at_iterators(const follower *f, isl_set *take, unsigned depth)
{
  for (unsigned d = 0; d < depth; d++)
    take = isl_set_fix_val(take, isl_dim_set, d, isl_val_int_from_si(f->region->isl, f->at[d]));
  return take;
}

static isl_set *lines_of(const follower *f, const fp_reference *reference, unsigned depth,
                         bool is_own)
{
  const fp_statement *statement = reference->statement;
  isl_set *instances = at_iterators(f, isl_set_copy(f->own[statement->index]), depth);
  if (!is_own)
    instances =
        isl_set_subtract(at_iterators(f, isl_set_copy(statement->domain), depth), instances);
  isl_map *line_of =
      isl_map_from_multi_aff(isl_multi_aff_copy(f->arrays[reference->array->index].line_of));
  isl_set *elements = isl_set_apply(instances, isl_map_copy(reference->access));
  return isl_set_coalesce(isl_set_detect_equalities(isl_set_apply(elements, line_of)));
}

static void include(isl_set **set, isl_set *take)
{
  *set = isl_set_coalesce(isl_set_union(*set, take));
}

static isl_set *common(isl_set *keep, isl_set *also)
{
  return isl_set_intersect(isl_set_copy(keep), isl_set_copy(also));
}

/* Give the lines (taken) a new state. */
static void move(array_state *state, isl_set *take, fp_line_state to)
{
  bool is_empty = isl_set_is_empty(take) == isl_bool_true;
  for (fp_line_state s = 0; !is_empty && s < FP_STATE_INVALID; s++)
    if (s == to)
      include(&state->lines[s], isl_set_copy(take));
    else
      state->lines[s] = isl_set_coalesce(isl_set_subtract(state->lines[s], isl_set_copy(take)));
  isl_set_free(take);
}

static isl_set *invalid_among(const array_state *state, isl_set *take)
{
  for (fp_line_state s = 0; s < FP_STATE_INVALID; s++)
    take = isl_set_subtract(take, isl_set_copy(state->lines[s]));
  return take;
}

/* Counting is a phase of its own. */
static double count(follower *f, isl_set *take, double weight)
{
  fp_wide lines = 0;
  if (weight == 0 || f->failed || isl_set_is_empty(take) == isl_bool_true) {
    isl_set_free(take);
    return 0;
  }
  f->failed |= !fp_count_points(take, &lines);
  return weight * (double)lines;
}

static void touch(follower *f, const fp_reference *reference, unsigned depth, double weight)
{
  array_state *state = &f->arrays[reference->array->index];
  fp_exchanges *result = &f->results[reference->index];
  isl_set *lines = lines_of(f, reference, depth, true);
  bool writes = reference->kind == FP_WRITE;
  weight *= state->filled;
  for (fp_line_state s = FP_STATE_MODIFIED; s <= (writes ? FP_STATE_SHARED : FP_STATE_EXCLUSIVE);
       s++) {
    isl_set *found = common(lines, state->lines[s]);
    result->lines[s] += count(f, isl_set_copy(found), weight);
    move(state, found, writes ? FP_STATE_OWN : FP_STATE_SHARED);
  }
  if (writes)
    result->contested += count(f, common(lines, state->others_wrote), weight);
  move(state, invalid_among(state, lines), FP_STATE_OWN);
}

static void apply_others(array_state *state)
{
  move(state, common(state->others_read, state->lines[FP_STATE_OWN]), FP_STATE_SHARED);
  move(state, invalid_among(state, isl_set_copy(state->others_read)), FP_STATE_EXCLUSIVE);
  move(state, isl_set_copy(state->others_wrote), FP_STATE_MODIFIED);
  isl_space *space = isl_set_get_space(state->others_read);
  isl_set_free(state->others_read);
  isl_set_free(state->others_wrote);
  state->others_read = isl_set_empty(isl_space_copy(space));
  state->others_wrote = isl_set_empty(space);
}

static bool holds(fp_node node, const fp_statement *statement)
{
  return node.loop ? fp_loop_contains(node.loop, statement) : node.statement == statement;
}

/* Writes go first, so that an update fetches its line once. */
static void step(follower *f, fp_node node, unsigned depth, double weight)
{
  const fp_reference_list *all = &f->region->references;
  enum { OTHERS, WRITES, READS };
  for (int pass = OTHERS; pass <= READS; pass++)
    for (size_t r = 0; r < all->count && !f->failed; r++) {
      const fp_reference *reference = all->items[r];
      array_state *state = &f->arrays[reference->array->index];
      bool writes = reference->kind == FP_WRITE;
      if (!holds(node, reference->statement) || (pass != OTHERS && writes != (pass == WRITES)))
        continue;
      fp_budget budget = fp_budget_begin(f->region->isl, STEP_OPERATIONS);
      if (pass == OTHERS)
        include(writes ? &state->others_wrote : &state->others_read,
                lines_of(f, reference, depth, false));
      else
        touch(f, reference, depth, weight);
      f->failed |= !fp_budget_end(budget) || ++f->visits > MAX_VISITS;
    }
  fp_budget budget = fp_budget_begin(f->region->isl, STEP_OPERATIONS);
  for (size_t a = 0; a < f->region->arrays.count && !f->failed; a++)
    if (f->arrays[a].line_of)
      apply_others(&f->arrays[a]);
  f->failed |= !fp_budget_end(budget);
}

static bool encloses_shared_loop(const follower *f, const fp_loop *loop)
{
  for (size_t i = 0; loop && i < f->region->statements.count; i++) {
    const fp_loop *shared = fp_shared_loop(f->region->statements.items[i]);
    if (shared && shared->depth > loop->depth &&
        fp_loop_contains(loop, f->region->statements.items[i]))
      return true;
  }
  return false;
}

static void follow_body(follower *f, const fp_body *body, unsigned depth, double weight);

static void follow_loop(follower *f, const fp_loop *loop, double weight)
{
  fp_budget budget = fp_budget_begin(f->region->isl, STEP_OPERATIONS);
  isl_set *values = at_iterators(f, fp_loop_iterations(f->region, loop, NULL), loop->depth);
  isl_val *low = isl_set_dim_min_val(isl_set_copy(values), (int)loop->depth);
  isl_val *high = isl_set_dim_max_val(values, (int)loop->depth);
  fp_wide from = 0, to = 0;
  bool runs = isl_val_is_int(low) == isl_bool_true && isl_val_is_int(high) == isl_bool_true &&
              fp_wide_from_val(low, &from) && fp_wide_from_val(high, &to);
  isl_val_free(low);
  isl_val_free(high);
  f->failed |= !fp_budget_end(budget);
  int64_t trips = runs ? (int64_t)((to - from) / llabs(loop->step)) + 1 : 0;
  const int64_t followed[] = {0, (trips / 2) - 1, trips / 2, trips - 1};
  const double stands_for[] = {1, 0, (double)trips - 1, 0};
  for (size_t i = 0; trips && i < FP_LENGTH(followed); i++) {
    if (i && followed[i] <= (i == 1 ? 0 : (int64_t)fmax(0, (double)followed[i - 1])))
      continue;
    f->at[loop->depth] = (int64_t)(loop->step > 0 ? from : to) + (followed[i] * loop->step);
    follow_body(f, &loop->body, loop->depth + 1, weight * stands_for[i]);
  }
}

static void follow_body(follower *f, const fp_body *body, unsigned depth, double weight)
{
  for (size_t i = 0; i < body->count && !f->failed; i++)
    if (encloses_shared_loop(f, body->items[i].loop))
      follow_loop(f, body->items[i].loop, weight);
    else
      step(f, body->items[i], depth, weight);
}

bool fp_follow_states(const fp_region *region, isl_set *const *own, const fp_placement *places,
                      int64_t line, fp_exchanges *cold, fp_exchanges *warm, fp_arena *arena)
{
  follower f = {region, own, FP_NEW_ARRAY(arena, array_state, region->arrays.count),
                .results = cold};
  if (arena->failed)
    return false;
  for (size_t r = 0; r < region->references.count; r++) {
    unsigned array = region->references.items[r]->array->index;
    if (!f.arrays[array].line_of)
      start_array(&f.arrays[array], region->references.items[r], &places[array], line);
  }
  follow_body(&f, &region->body, 0, 1);
  f.results = warm;
  follow_body(&f, &region->body, 0, 1);
  for (array_state *state = f.arrays; state < f.arrays + region->arrays.count; state++) {
    for (fp_line_state s = 0; s < FP_STATE_INVALID; s++)
      isl_set_free(state->lines[s]);
    isl_set_free(state->others_read);
    isl_set_free(state->others_wrote);
    isl_multi_aff_free(state->line_of);
  }
  return !f.failed;
}
