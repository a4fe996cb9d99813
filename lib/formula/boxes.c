/* The size of a union of boxes, by a sweep along each dimension in turn. All that the sweep needs
 * to know is the order of some bounds. Where the context leaves an order open, it takes one answer
 * into its guard, and the other answer becomes a case for a later sweep. */
#include "formula/counter.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_CASES = 40, MAX_BOUNDS = 128, MAX_DIMENSIONS = FP_COLUMNS - FP_FIRST_VARIABLE };

/* In each dimension, from one bound up to but not including another. */
typedef struct {
  uint8_t low[MAX_DIMENSIONS], end[MAX_DIMENSIONS];
} box;

typedef enum { UNASKED, AT_MOST, AT_LEAST } order;

typedef struct {
  fp_counter *counter;
  int dimensions;
  bool failed;
  fp_system guard;
  fp_system facts; /* the guard, and what it was found to imply */
  FP_LIST(fp_summand) cases;
  FP_LIST(fp_row) bounds;
  uint8_t orders[MAX_BOUNDS][MAX_BOUNDS];
} sweep;

static bool is_known(const sweep *s, const fp_row *row)
{
  return fp_system_has(&s->facts, row);
}

static bool is_implied(sweep *s, const fp_row *row)
{
  fp_row complement = fp_row_complement(row);
  if (is_known(s, &complement) || (s->counter->near && fp_row_at(row, &s->counter->at_near) < 0) ||
      !fp_counter_excludes(s->counter, &s->guard, &complement))
    return false;
  fp_system_add(&s->facts, *row);
  return true;
}

static void add_case(sweep *s, const fp_row *row)
{
  fp_summand other = {0};
  fp_system_add_all(&other.guard, &s->guard);
  fp_system_add(&other.guard, *row);
  s->failed |= s->cases.count >= MAX_CASES;
  if (s->failed || !FP_PUSH(&s->counter->arena, s->cases, other))
    fp_system_clear(&other.guard);
}

/* Return true if "row" holds in this case, and false if "otherwise" does. One of them must. */
static bool decide(sweep *s, const fp_row *row, const fp_row *otherwise)
{
  if (s->failed || is_known(s, row))
    return true;
  if (is_known(s, otherwise))
    return false;
  if (is_implied(s, row))
    return true;
  if (is_implied(s, otherwise))
    return false;
  bool holds = !s->counter->near || fp_row_at(row, &s->counter->at_near) >= 0;
  fp_row complement = fp_row_complement(row);
  if (!s->counter->near)
    add_case(s, &complement);
  fp_system_add(&s->guard, holds ? *row : *otherwise);
  fp_system_add(&s->facts, holds ? *row : *otherwise);
  return holds;
}

static bool holds(sweep *s, const fp_row *row)
{
  fp_row complement = fp_row_complement(row);
  return decide(s, row, &complement);
}

static fp_row length_between(sweep *s, int low, int end)
{
  fp_row length = s->bounds.items[end];
  s->failed |= !fp_row_add(&length, -1, &s->bounds.items[low]);
  return length;
}

/* If not, "b" is at most "a": equal bounds may give either answer. */
static bool is_at_most(sweep *s, int a, int b)
{
  if (a != b && s->orders[a][b] == UNASKED) {
    fp_row length = length_between(s, a, b);
    fp_row reverse = fp_row_negated(&length);
    bool at_most = decide(s, &length, &reverse);
    s->orders[a][b] = at_most ? AT_MOST : AT_LEAST;
    s->orders[b][a] = at_most ? AT_LEAST : AT_MOST;
  }
  return s->orders[a][b] != AT_LEAST;
}

static uint8_t bound_index(sweep *s, const fp_row *bound)
{
  for (size_t b = 0; b < s->bounds.count; b++)
    if (s->bounds.items[b].at[0] == bound->at[0] && fp_row_is_parallel(&s->bounds.items[b], bound))
      return (uint8_t)b;
  if (s->bounds.count < MAX_BOUNDS && FP_PUSH(&s->counter->arena, s->bounds, *bound))
    return (uint8_t)(s->bounds.count - 1);
  s->failed = true;
  return 0;
}

/* Find the tightest bounds of one dimension. Return whether anything lies between them. */
static bool read_range(sweep *s, const fp_system *system, int dimension, box *own)
{
  int column = FP_FIRST_VARIABLE + dimension;
  int low = -1, end = -1;
  for (size_t r = 0; r < system->count && !s->failed; r++) {
    int64_t side = system->rows[r].at[column];
    if (!side)
      continue;
    fp_row bound = side > 0 ? fp_row_negated(&system->rows[r]) : system->rows[r];
    bound.at[column] = 0;
    bound.at[0] += side < 0;
    int index = bound_index(s, &bound);
    if (side > 0 && (low < 0 || is_at_most(s, low, index)))
      low = index;
    else if (side < 0 && (end < 0 || is_at_most(s, index, end)))
      end = index;
  }
  s->failed |= low < 0 || end < 0;
  if (s->failed)
    return false;
  own->low[dimension] = (uint8_t)low;
  own->end[dimension] = (uint8_t)end;
  fp_row spare = length_between(s, low, end);
  spare.at[0]--;
  return holds(s, &spare);
}

static bool read_box(sweep *s, const fp_system *system, box *own)
{
  for (size_t r = 0; r < system->count; r++)
    if (fp_row_gcd(&system->rows[r], FP_FIRST_VARIABLE) == 0 && !holds(s, &system->rows[r]))
      return false;
  for (int d = 0; d < s->dimensions; d++)
    if (!read_range(s, system, d, own))
      return false;
  return true;
}

/* Extend "a" over "b" if they are the same but for constant offsets in one dimension, and touch. */
static bool absorb(sweep *s, box *a, const box *b)
{
  int along = -1;
  for (int d = 0; d < s->dimensions; d++)
    if (a->low[d] != b->low[d] || a->end[d] != b->end[d]) {
      if (along >= 0)
        return false;
      along = d;
    }
  if (along < 0)
    return true;
  const fp_row *bounds = s->bounds.items;
  uint8_t *low = &a->low[along], *end = &a->end[along];
  if (!fp_row_is_parallel(&bounds[*low], &bounds[b->low[along]]) ||
      !fp_row_is_parallel(&bounds[*end], &bounds[b->end[along]]))
    return false;
  fp_row overlaps[] = {length_between(s, b->low[along], *end),
                       length_between(s, *low, b->end[along])};
  for (size_t i = 0; i < FP_LENGTH(overlaps); i++)
    if (!is_known(s, &overlaps[i]) && !is_implied(s, &overlaps[i]))
      return false;
  *low = is_at_most(s, *low, b->low[along]) ? *low : b->low[along];
  *end = is_at_most(s, *end, b->end[along]) ? b->end[along] : *end;
  return true;
}

/* Fewer boxes ask fewer questions, and so make fewer cases. Return how many are left. */
static size_t coalesce(sweep *s, box *boxes, size_t count)
{
  for (size_t before = 0; before != count;) {
    before = count;
    count = 0;
    for (size_t i = 0; i < before; i++) {
      size_t taker = count;
      while (taker > 0 && !absorb(s, &boxes[taker - 1], &boxes[i]))
        taker--;
      if (taker == 0)
        boxes[count++] = boxes[i];
    }
  }
  return count;
}

/* Sort the boxes' bounds in one dimension, and return how many differ. */
static int sort_bounds(sweep *s, const box *boxes, size_t count, int dimension, uint8_t *sorted)
{
  int total = 0;
  for (size_t i = 0; i < 2 * count; i++) {
    uint8_t bound = i < count ? boxes[i].low[dimension] : boxes[i - count].end[dimension];
    if (memchr(sorted, bound, total))
      continue;
    int at = total++;
    for (; at > 0 && !is_at_most(s, sorted[at - 1], bound); at--)
      sorted[at] = sorted[at - 1];
    sorted[at] = bound;
  }
  return total;
}

/* A width that can only be 0 or 1 is a condition, which reads better than a factor. */
static fp_row slab_width(sweep *s, int low, int end)
{
  fp_row width = length_between(s, low, end);
  fp_row spare = width, excess = width;
  spare.at[0] -= 1;
  excess.at[0] -= 2;
  if (s->counter->near || fp_row_gcd(&width, 1) == 0 || is_known(s, &excess) ||
      !fp_counter_excludes(s->counter, &s->guard, &excess))
    return width;
  return (fp_row){{holds(s, &spare)}};
}

/* The size of the union in the dimensions from "dimension" on. It reorders the boxes. */
static fp_polynomial volume(sweep *s, box *boxes, size_t count, int dimension)
{
  fp_arena *arena = &s->counter->arena;
  if (count == 0 || dimension == s->dimensions || s->failed)
    return fp_polynomial_constant(arena, count > 0);
  uint8_t sorted[MAX_BOUNDS] = {0}, rank[MAX_BOUNDS] = {0};
  int total = sort_bounds(s, boxes, count, dimension, sorted);
  for (int i = 0; i < total; i++)
    rank[sorted[i]] = (uint8_t)i;
  fp_polynomial sum = {.denominator = 1};
  for (int slab = 0; slab + 1 < total && !arena->failed; slab++) {
    size_t inside = 0;
    for (size_t i = 0; i < count; i++)
      if (rank[boxes[i].low[dimension]] <= slab && slab < rank[boxes[i].end[dimension]]) {
        box swapped = boxes[i];
        boxes[i] = boxes[inside];
        boxes[inside++] = swapped;
      }
    s->counter->work_left -= (long)count + 32;
    arena->failed |= s->counter->work_left < 0;
    if (!inside)
      continue;
    fp_row width = slab_width(s, sorted[slab], sorted[slab + 1]);
    sum = fp_polynomial_add(arena, sum, 1,
                            fp_polynomial_multiply(arena, fp_polynomial_affine(arena, &width),
                                                   volume(s, boxes, inside, dimension + 1)));
  }
  return sum;
}

static void sweep_case(sweep *s, size_t index, const fp_system *systems, size_t count, box *boxes)
{
  s->guard = s->cases.items[index].guard;
  fp_system_add_all(&s->facts, &s->guard);
  fp_system_add_all(&s->facts, &s->counter->known);
  memset(s->orders, UNASKED, sizeof s->orders);
  size_t present = 0;
  for (size_t i = 0; i < count; i++)
    present += read_box(s, &systems[i], &boxes[present]);
  fp_polynomial size = volume(s, boxes, coalesce(s, boxes, present), 0);
  s->cases.items[index] = (fp_summand){s->guard, size};
  /* A summand of zero is dropped, and its guard would then not bound the piece near the point. */
  s->failed |= s->counter->arena.failed || (s->counter->near && !size.count);
  fp_system_clear(&s->facts);
}

static bool is_box(const fp_system *system)
{
  for (size_t r = 0; r < system->count; r++) {
    int variables = 0;
    for (int c = FP_FIRST_VARIABLE; c < FP_COLUMNS; c++)
      variables += llabs(system->rows[r].at[c]) > 1 ? 2 : system->rows[r].at[c] != 0;
    if (variables > 1)
      return false;
  }
  return !system->failed;
}

bool fp_counter_add_boxes(fp_counter *counter, const fp_system *systems, size_t count,
                          int dimensions, int64_t weight)
{
  for (size_t i = 0; i < count; i++)
    if (!is_box(&systems[i]))
      return false;
  fp_arena *arena = &counter->arena;
  sweep s = {.counter = counter, .dimensions = dimensions};
  box *boxes = FP_NEW_ARRAY(arena, box, count);
  s.failed = !boxes || !FP_PUSH(arena, s.cases, (fp_summand){0});
  for (size_t i = 0; i < s.cases.count && !s.failed; i++)
    sweep_case(&s, i, systems, count, boxes);
  for (size_t i = 0; i < s.cases.count; i++) {
    fp_summand *one = &s.cases.items[i];
    if (!s.failed)
      fp_counter_sum(
          counter, &one->guard, 0,
          fp_polynomial_multiply(arena, one->value, fp_polynomial_constant(arena, weight)));
    fp_system_clear(&one->guard);
  }
  return !s.failed;
}
