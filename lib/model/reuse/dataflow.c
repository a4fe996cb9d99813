/* Array dataflow analysis (Feautrier, 1991) on small systems, for convex domains with unit steps.
 *
 * The last instance of a source has each iterator on one of its bounds. So every choice of bounds
 * is a candidate: an affine function of the sink's iterators, with a guard. Candidates compete for
 * the sink's instances, those of the innermost loop first, until no instance is left. Between
 * references that differ by a constant, the offsets settle this without a test of emptiness.
 *
 * The columns are the constant, the parameters, the sink's iterators, then the source's. */
#include "model/reuse/dataflow.h"

#include "formula/convert.h"

#include <isl/space.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CANDIDATES = 256, MAX_PIECES = 512 };

typedef struct {
  const fp_reference *source;
  int level; /* the loops in which it shares the sink's iteration */
  fp_system guard;
  fp_row *iterators;
} candidate;

/* Some instances of the sink, and their latest candidate so far. */
typedef struct {
  fp_system where;
  const candidate *latest;
} piece;

typedef FP_LIST(piece) piece_list;

typedef struct {
  fp_arena arena; /* its "failed" means that the sink is not plain */
  fp_dataflow *flow;
  const fp_reference *sink;
  int first_source; /* a column */
  FP_LIST(candidate *) candidates;
  size_t judged; /* candidates */
  piece_list open, settled;
} search;

static bool is_stopped(const search *s)
{
  return s->arena.failed || s->flow->work_left < 0;
}

static void add_multiple(search *s, fp_row *row, int64_t factor, const fp_row *other)
{
  s->arena.failed |= !fp_row_add(row, factor, other);
}

static int64_t direction(const fp_reference *reference, int depth)
{
  return fp_statement_loop(reference->statement, depth)->step;
}

static fp_system copy_of(const fp_system *system)
{
  fp_system copy = {0};
  fp_system_add_all(&copy, system);
  return copy;
}

/* Is "system" surely empty, with "more" unless that is NULL, and with "row" likewise? */
static bool is_empty(search *s, const fp_system *system, const fp_system *more, const fp_row *row)
{
  fp_system all = copy_of(system);
  if (more)
    fp_system_add_all(&all, more);
  if (row)
    fp_system_add(&all, *row);
  s->flow->work_left--;
  s->arena.failed |= all.failed;
  bool empty = is_stopped(s) || fp_system_is_empty(&all);
  fp_system_clear(&all);
  return empty;
}

/* Candidates. */

static fp_row with_value(search *s, fp_row row, int column, const fp_row *value)
{
  int64_t factor = row.at[column];
  row.at[column] = 0;
  if (factor)
    add_multiple(s, &row, factor, value);
  return row;
}

/* "values" gives each iterator from the level on in terms of those outside it. */
static void add_candidate(search *s, const candidate *partial, const fp_row *values)
{
  int depth = (int)partial->source->statement->depth;
  candidate *own = FP_NEW(&s->arena, candidate);
  fp_row *iterators = FP_NEW_ARRAY(&s->arena, fp_row, depth);
  if (s->candidates.count == MAX_CANDIDATES && !s->flow->innermost_only)
    s->flow->work_left = -1;
  if (s->arena.failed || !FP_PUSH(&s->arena, s->candidates, own))
    return;
  *own = (candidate){partial->source, partial->level, copy_of(&partial->guard), iterators};
  for (int d = 0; d < partial->level; d++)
    iterators[d].at[s->flow->first + d] = 1;
  for (int d = partial->level; d < depth; d++) {
    iterators[d] = values[d];
    for (int outer = partial->level; outer < d; outer++)
      iterators[d] = with_value(s, iterators[d], s->first_source + outer, &iterators[outer]);
  }
}

/* Return a row that bounds "column" in the direction "step" and is an equality, or NULL. */
static const fp_row *find_equality(const fp_system *system, int column, int64_t step)
{
  for (size_t r = 0; r < system->count; r++) {
    if (system->rows[r].at[column] != -step)
      continue;
    fp_row opposite = fp_row_negated(&system->rows[r]);
    for (size_t other = 0; other < system->count; other++)
      if (memcmp(&opposite, &system->rows[other], sizeof opposite) == 0)
        return &system->rows[r];
  }
  return NULL;
}

/* Put the source's iterators from "depth" outwards on their last values. */
static void choose_bounds(search *s, const candidate *partial, int depth, fp_row *values)
{
  if (depth < partial->level) {
    add_candidate(s, partial, values);
    return;
  }
  const fp_system *system = &partial->guard;
  int column = s->first_source + depth;
  int64_t step = direction(partial->source, depth);
  const fp_row *equality = find_equality(system, column, step);
  bool is_bounded = false;
  for (size_t b = 0; b < system->count && !is_stopped(s); b++) {
    const fp_row *bound = &system->rows[b];
    if (equality ? bound != equality : bound->at[column] * step >= 0)
      continue;
    is_bounded = true;
    s->arena.failed |= bound->at[column] != -step;
    values[depth] = step > 0 ? *bound : fp_row_negated(bound);
    values[depth].at[column] = 0;
    candidate outer = {partial->source, partial->level, {.failed = system->failed}, NULL};
    for (size_t r = 0; r < system->count; r++)
      fp_system_add(&outer.guard, with_value(s, system->rows[r], column, &values[depth]));
    s->flow->work_left--;
    if (equality || !is_empty(s, &outer.guard, s->flow->accesses[s->sink->index].domain, NULL))
      choose_bounds(s, &outer, depth - 1, values);
    fp_system_clear(&outer.guard);
  }
  s->arena.failed |= !is_bounded;
}

/* Move the iterators from "level" on to the source's columns. */
static fp_row as_source(const search *s, const candidate *c, const fp_row *row)
{
  fp_row moved = *row;
  for (int d = (int)c->source->statement->depth; d-- > c->level;) {
    int64_t coefficient = moved.at[s->flow->first + d];
    moved.at[s->flow->first + d] = 0;
    moved.at[s->first_source + d] = coefficient;
  }
  return moved;
}

/* Do the offsets alone show that "source" has no instance at this level? */
static bool offsets_exclude(const search *s, const fp_reference *source, int level, bool is_carried)
{
  const fp_row *from = s->flow->accesses[source->index].subscripts;
  const fp_row *to = s->flow->accesses[s->sink->index].subscripts;
  int column = s->flow->first + level;
  for (unsigned d = 0; d < source->array->rank; d++) {
    if (!fp_row_is_parallel(&from[d], &to[d]) || fp_row_gcd(&from[d], column + is_carried))
      continue;
    int64_t lead = from[d].at[0] - to[d].at[0];
    int64_t slope = is_carried ? from[d].at[column] * direction(source, level) : 0;
    if ((lead > 0) != (slope > 0) || (lead < 0) != (slope < 0))
      return true;
  }
  return false;
}

static void add_source(search *s, const fp_reference *source, int level, bool is_carried)
{
  const fp_affine_access *from = &s->flow->accesses[source->index];
  int depth = (int)source->statement->depth;
  s->arena.failed |= !from->domain || s->first_source + depth > FP_COLUMNS;
  if (is_stopped(s) || offsets_exclude(s, source, level, is_carried))
    return;
  candidate partial = {source, level, {0}, NULL};
  for (size_t r = 0; r < from->domain->count; r++)
    fp_system_add(&partial.guard, as_source(s, &partial, &from->domain->rows[r]));
  for (unsigned d = 0; d < source->array->rank; d++) {
    fp_row same = as_source(s, &partial, &from->subscripts[d]);
    add_multiple(s, &same, -1, &s->flow->accesses[s->sink->index].subscripts[d]);
    fp_system_add(&partial.guard, same);
    fp_system_add(&partial.guard, fp_row_negated(&same));
  }
  if (is_carried) {
    fp_row earlier = {{-1}};
    earlier.at[s->flow->first + level] = direction(source, level);
    earlier.at[s->first_source + level] = -direction(source, level);
    fp_system_add(&partial.guard, earlier);
  }
  fp_row values[FP_MAX_DEPTH];
  choose_bounds(s, &partial, depth - 1, values);
  fp_system_clear(&partial.guard);
}

/* Competition. */

static void push(search *s, piece_list *list, fp_system where, const candidate *latest)
{
  s->arena.failed |= where.failed || list->count >= MAX_PIECES;
  if (!FP_PUSH(&s->arena, *list, (piece){where, latest}))
    fp_system_clear(&where);
}

/* Narrow "where" to "row". What that cuts off becomes a piece with the candidate "otherwise". */
static void narrow(search *s, fp_system *where, const fp_row *row, const candidate *otherwise)
{
  fp_row complement = fp_row_complement(row);
  if (fp_system_has(where, row) || is_empty(s, where, NULL, &complement))
    return;
  fp_system rest = copy_of(where);
  fp_system_add(&rest, complement);
  push(s, &s->open, rest, otherwise);
  fp_system_add(where, *row);
}

/* How many iterations "a" comes after "b" in their common loop at "depth". */
static fp_row lead_over(search *s, const candidate *a, const candidate *b, int depth)
{
  fp_row lead = a->iterators[depth];
  add_multiple(s, &lead, -1, &b->iterators[depth]);
  return direction(a->source, depth) > 0 ? lead : fp_row_negated(&lead);
}

static bool is_always_earlier(search *s, const candidate *a, const candidate *b)
{
  for (int depth = a->level; depth < (int)fp_common_depth(a->source, b->source); depth++) {
    if (!fp_row_is_parallel(&a->iterators[depth], &b->iterators[depth]))
      return false;
    int64_t lead = lead_over(s, a, b, depth).at[0];
    if (lead)
      return lead < 0;
  }
  return a->source->index <= b->source->index;
}

/* Give each instance in "where" (taken) to the later of two candidates that both exist there. */
static void split_by_order(search *s, fp_system where, const candidate *a, const candidate *b)
{
  for (int depth = a->level; depth < (int)fp_common_depth(a->source, b->source); depth++) {
    fp_row lead = lead_over(s, a, b, depth);
    fp_row sides[] = {lead, fp_row_negated(&lead)};
    for (int side = 0; side < 2; side++) {
      if (is_empty(s, &where, NULL, &sides[side])) {
        push(s, &s->open, where, side ? a : b);
        return;
      }
      narrow(s, &where, &sides[side], side ? a : b);
    }
  }
  push(s, &s->open, where, a->source->index > b->source->index ? a : b);
}

static void compete(search *s, const candidate *c)
{
  for (size_t p = s->open.count; p-- > 0 && !is_stopped(s);) {
    piece old = s->open.items[p];
    if ((old.latest && is_always_earlier(s, c, old.latest)) ||
        is_empty(s, &old.where, &c->guard, NULL))
      continue;
    s->open.items[p] = s->open.items[--s->open.count];
    for (size_t r = 0; r < c->guard.count; r++)
      narrow(s, &old.where, &c->guard.rows[r], old.latest);
    if (old.latest)
      split_by_order(s, old.where, c, old.latest);
    else
      push(s, &s->open, old.where, c);
  }
}

/* A guess at which comes later. The fewest pieces result if the latest competes first. */
static bool seems_later(const candidate *a, const candidate *b)
{
  unsigned depth = a->level;
  for (; depth < a->source->statement->depth && depth < b->source->statement->depth; depth++) {
    int64_t x = a->iterators[depth].at[0] * direction(a->source, (int)depth);
    int64_t y = b->iterators[depth].at[0] * direction(b->source, (int)depth);
    if (x != y || a->source->statement->parent != b->source->statement->parent)
      return x > y;
  }
  return a->source->index > b->source->index;
}

/* Let the new candidates compete. No candidate to come is later than they are. */
static void judge(search *s)
{
  /* By insertion, as the guess is no total order. */
  candidate **all = s->candidates.items;
  for (size_t i = s->judged + 1; i < s->candidates.count; i++)
    for (size_t j = i; j > s->judged && seems_later(all[j], all[j - 1]); j--) {
      candidate *swapped = all[j];
      all[j] = all[j - 1];
      all[j - 1] = swapped;
    }
  for (; s->judged < s->candidates.count; s->judged++)
    compete(s, all[s->judged]);
  for (size_t p = s->open.count; p-- > 0;)
    if (s->open.items[p].latest) {
      push(s, &s->settled, s->open.items[p].where, s->open.items[p].latest);
      s->open.items[p] = s->open.items[--s->open.count];
    }
}

/* The sources in earlier iterations of the loop at "level", or else in the nodes before it. */
static void search_level(search *s, int level, bool is_carried)
{
  const fp_reference_list *all = &s->flow->region->references;
  const fp_reference *previous = NULL;
  for (size_t i = is_carried ? all->count : s->sink->index; i-- > 0 && !is_stopped(s);) {
    const fp_reference *source = all->items[i];
    if (!fp_dataflow_may_meet(s->flow, source, s->sink))
      continue;
    int common = (int)fp_common_depth(source, s->sink);
    if (is_carried ? common <= level : common != level)
      continue;
    if (!is_carried && previous && (int)fp_common_depth(source, previous) == level)
      judge(s);
    if (!s->open.count)
      return;
    add_source(s, source, level, is_carried);
    previous = source;
  }
  judge(s);
}

/* Results. */

/* { Source[i] -> Sink[j] } */
static isl_map *piece_map(search *s, const piece *p)
{
  const fp_statement *from = p->latest->source->statement;
  isl_ctx *isl = s->flow->region->isl;
  int columns = s->first_source + (int)from->depth;
  fp_row definitions[FP_MAX_DEPTH];
  for (int d = 0; d < (int)from->depth; d++) {
    definitions[d] = p->latest->iterators[d];
    definitions[d].at[s->first_source + d] = -1;
  }
  isl_space *space = isl_space_map_from_domain_and_range(
      isl_set_get_space(from->domain), isl_set_get_space(s->sink->statement->domain));
  return isl_map_from_basic_map(isl_basic_map_from_constraint_matrices(
      space, fp_rows_matrix(isl, definitions, from->depth, columns),
      fp_rows_matrix(isl, p->where.rows, p->where.count, columns), isl_dim_cst, isl_dim_param,
      isl_dim_out, isl_dim_in, isl_dim_div));
}

static int compare_pieces(const void *first, const void *second)
{
  const candidate *a = ((const piece *)first)->latest;
  const candidate *b = ((const piece *)second)->latest;
  return a->source == b->source ? a->level - b->level
                                : (int)a->source->index - (int)b->source->index;
}

static void add_pairs(search *s, fp_pairs *pairs)
{
  const piece *pieces = s->settled.items;
  if (s->settled.count)
    qsort(s->settled.items, s->settled.count, sizeof *pieces, compare_pieces);
  for (size_t p = 0; p < s->settled.count;) {
    const piece *head = &pieces[p];
    isl_map *instances = piece_map(s, head);
    while (++p < s->settled.count && compare_pieces(head, &pieces[p]) == 0)
      instances = isl_map_union_disjoint(instances, piece_map(s, &pieces[p]));
    if (s->flow->is_relaxed)
      instances = isl_map_intersect_params(instances, isl_set_copy(s->flow->region->context));
    fp_pairs_add(pairs, head->latest->source, s->sink, head->latest->level, instances);
  }
}

static void clear_pieces(piece_list *list)
{
  for (size_t p = 0; p < list->count; p++)
    fp_system_clear(&list->items[p].where);
}

fp_flow_result fp_dataflow_add_pairs(fp_dataflow *flow, const fp_reference *sink, fp_pairs *pairs)
{
  const fp_system *domain = flow->accesses[sink->index].domain;
  int depth = (int)sink->statement->depth;
  if (!domain || flow->context.failed)
    return FP_FLOW_NOT_PLAIN;
  search s = {.flow = flow, .sink = sink, .first_source = flow->first + depth};
  fp_system all = copy_of(domain);
  fp_system_add_all(&all, &flow->context);
  push(&s, &s.open, all, NULL);
  for (int level = depth; level >= 0 && !(flow->innermost_only && s.settled.count); level--) {
    if (level < depth)
      search_level(&s, level, true);
    search_level(&s, level, false);
  }
  fp_flow_result result = s.arena.failed ? FP_FLOW_NOT_PLAIN : FP_FLOW_FOUND;
  if (flow->work_left < 0)
    result = FP_FLOW_TOO_MUCH_WORK;
  if (result == FP_FLOW_FOUND)
    add_pairs(&s, pairs);
  clear_pieces(&s.open);
  clear_pieces(&s.settled);
  for (size_t i = 0; i < s.candidates.count; i++)
    fp_system_clear(&s.candidates.items[i]->guard);
  fp_arena_clear(&s.arena);
  return result;
}
