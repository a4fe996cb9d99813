/* Arrays are walked in address order, so a line is new unless it is the last one seen. Along each
 * coordinate, the shapes' bounds cut the array into segments that the same shapes cover. A long
 * segment repeats when its rows' alignment does, so one period of rows stands for all of them. */
#include "model/misses/scan.h"

#include "model/misses/pieces.h"
#include "support/number.h"

#include <math.h>

enum { OWN, SHARED, SIDES };
enum { SHORT_PERIOD = 5 }; /* quicker to step through than to compute */
/* Rows in a thin sample. Single elements need more, to meet those that a stride picks. */
enum { THIN_ROWS = 3, THIN_ELEMENTS = 64 };
enum { LISTS_PER_COORDINATE = 3, LISTS = (LISTS_PER_COORDINATE * FP_MAX_RANK) + 1 };

/* Of bytes from the start of a row, or of lines. */
struct fp_interval {
  int64_t first, last;
};

typedef struct {
  fp_interval *items;
  size_t count;
} interval_list;

typedef struct {
  fp_memory *memory;
  const fp_scan *scan;
  const fp_placement *place;
  unsigned rank;
  int64_t thin_after; /* the work at which the limit is reached */
  interval_list row[SIDES];
  int64_t last_line[SIDES];
  double side_lines[SIDES];
  fp_scan_result result;
  bool stopped;
  bool is_outlined; /* the outline has every run of the array so far */
} scanner;

/* The rows "first" to "last" of coordinate "d", which all of "pieces" span. */
typedef struct {
  fp_piece_list pieces;
  unsigned d;
  int64_t base, first, last;
  bool has_fixed_row;    /* the scanner's row serves for all of them */
  int64_t visited, next; /* the row last visited, and the first after it that may hold anything */
} segment;

bool fp_memory_init(fp_memory *memory, const fp_compiled_nest *nest, const fp_placement *places,
                    int64_t line, fp_arena *arena)
{
  /* A window holds a reference in up to five slices a level. One more is for the last line seen.
   */
  size_t capacity = (5 * nest->shape_count) + 1;
  *memory = (fp_memory){.nest = nest,
                        .places = places,
                        .line_bits = __builtin_ctzll(line),
                        .capacity = capacity,
                        .pieces = FP_NEW_ARRAY(arena, fp_piece, capacity),
                        .lists = FP_NEW_ARRAY(arena, fp_piece *, capacity * LISTS),
                        .intervals = FP_NEW_ARRAY(arena, fp_interval, capacity * 2 * SIDES),
                        .arena = arena};
  return !arena->failed;
}

static fp_piece_list empty_list(const scanner *s, unsigned d, unsigned which)
{
  return (fp_piece_list){
      s->memory->lists + ((1 + (d * LISTS_PER_COORDINATE) + which) * s->memory->capacity), 0};
}

static void emit(scanner *s, int64_t first, int64_t last, double weight)
{
  if (first > last || weight == 0)
    return;
  s->result.lines += weight * (double)(last - first + 1);
  if (s->is_outlined) {
    fp_outline *outline = s->scan->outline;
    s->is_outlined = outline->count < FP_OUTLINE_RUNS;
    if (s->is_outlined)
      outline->runs[outline->count++] = (fp_line_run){first, last, 1};
  }
  if (s->scan->visit && !s->scan->visit(first, last, weight, s->scan->user))
    s->stopped = true;
}

/* Return the lines of one side of the row, after the last one seen before it. */
static interval_list row_lines(scanner *s, int side, int64_t base, double weight)
{
  interval_list lines = {s->memory->intervals + ((SIDES + side) * s->memory->capacity), 1};
  lines.items[0] = (fp_interval){s->last_line[side], s->last_line[side]};
  for (size_t i = 0; i < s->row[side].count; i++) {
    int64_t first = (base + s->row[side].items[i].first) >> s->memory->line_bits;
    int64_t last = (base + s->row[side].items[i].last) >> s->memory->line_bits;
    if (last > s->last_line[side]) {
      lines.items[lines.count++] =
          (fp_interval){first > s->last_line[side] ? first : s->last_line[side] + 1, last};
      s->side_lines[side] += weight * (double)(last - lines.items[lines.count - 1].first + 1);
      s->last_line[side] = last;
    }
  }
  return lines;
}

static void emit_shared_row(scanner *s, int64_t base, double weight)
{
  interval_list own = row_lines(s, OWN, base, weight);
  interval_list shared = row_lines(s, SHARED, base, weight);
  for (size_t i = 0, j = 0; i < own.count && j < shared.count;) {
    fp_interval a = own.items[i];
    fp_interval b = shared.items[j];
    if (i || j) /* a line that both had seen is counted already */
      emit(s, a.first > b.first ? a.first : b.first, a.last < b.last ? a.last : b.last, weight);
    i += a.last <= b.last;
    j += b.last <= a.last;
  }
}

static inline void emit_row(scanner *s, int64_t base, double weight)
{
  if (s->scan->shared_with) {
    emit_shared_row(s, base, weight);
    return;
  }
  for (size_t i = 0; i < s->row[OWN].count; i++) {
    int64_t first = (base + s->row[OWN].items[i].first) >> s->memory->line_bits;
    int64_t last = (base + s->row[OWN].items[i].last) >> s->memory->line_bits;
    if (last > s->last_line[OWN]) {
      emit(s, first > s->last_line[OWN] ? first : s->last_line[OWN] + 1, last, weight);
      s->last_line[OWN] = last;
    }
  }
}

/* Set the piece's bounds along a coordinate. False if it is empty there. */
static inline bool narrow(fp_piece *piece, unsigned d)
{
  if (piece->shape->is_box)
    return true;
  piece->low[d] = INT64_MIN;
  piece->high[d] = INT64_MAX;
  return fp_level_narrow(&piece->shape->levels[d], piece->values, &piece->low[d], &piece->high[d]);
}

static void insert_sorted(interval_list *list, fp_interval interval)
{
  size_t i = list->count++;
  for (; i > 0 && list->items[i - 1].first > interval.first; i--)
    list->items[i] = list->items[i - 1];
  list->items[i] = interval;
}

static bool admits(fp_piece *piece, unsigned d, int64_t x)
{
  piece->values[piece->shape->inputs + d] = x;
  return fp_level_admits(&piece->shape->levels[d], piece->values);
}

/* Does each piece touch every line between its first and last element in a row? */
static bool are_dense(const scanner *s, fp_piece_list pieces)
{
  unsigned d = s->rank - 1;
  for (size_t i = 0; i < pieces.count; i++) {
    const fp_shape_level *level = &pieces.items[i]->shape->levels[d];
    if (!level->repeats || level->period * s->place->strides[d] > INT64_C(1)
                                                                      << s->memory->line_bits)
      return false;
  }
  return true;
}

static void find_dense_row(scanner *s, fp_piece_list pieces)
{
  unsigned d = s->rank - 1;
  s->row[OWN].count = s->row[SHARED].count = 0;
  s->memory->work += (int64_t)pieces.count;
  for (size_t i = 0; i < pieces.count; i++) {
    fp_piece *piece = pieces.items[i];
    const fp_shape_level *level = &piece->shape->levels[d];
    if (!narrow(piece, d))
      continue;
    int64_t low = piece->low[d];
    int64_t high = piece->high[d];
    if (level->tests.count) {
      int64_t end = low + level->period - 1 < high ? low + level->period - 1 : high;
      while (low <= end && !admits(piece, d, low))
        low++;
      if (low > end)
        continue;
      while (!admits(piece, d, high))
        high--;
    }
    insert_sorted(&s->row[piece->side],
                  (fp_interval){low * s->place->strides[d], high * s->place->strides[d]});
  }
}

static void scan_coordinate(scanner *s, fp_piece_list pieces, unsigned d, int64_t base,
                            double weight);

/* Also find the next row that is worth a visit: a large stride leaves most of them empty. */
static fp_piece_list pieces_in_row(scanner *s, segment *rows, int64_t x)
{
  fp_piece_list present = empty_list(s, rows->d, 2);
  int64_t gap = INT32_MAX;
  for (size_t i = 0; i < rows->pieces.count; i++) {
    fp_piece *piece = rows->pieces.items[i];
    const fp_shape_level *level = &piece->shape->levels[rows->d];
    s->memory->work += (int64_t)level->floors.count;
    if (admits(piece, rows->d, x)) {
      present.items[present.count++] = piece;
      gap = 1;
    } else if (gap > 1) {
      int64_t own = level->period < SHORT_PERIOD
                        ? 1
                        : fp_level_gap(level, piece->values, (int)(piece->shape->inputs + rows->d));
      gap = own < gap ? own : gap;
    }
  }
  rows->next = x + gap;
  return present;
}

static void visit_row(scanner *s, segment *rows, int64_t x, double weight)
{
  int64_t base = rows->base + (x * s->place->strides[rows->d]);
  rows->visited = x;
  rows->next = x + 1;
  s->memory->work++;
  if (s->memory->most_work && s->memory->work > s->memory->most_work)
    s->stopped = s->memory->is_spent = s->memory->arena->failed = true;
  if (s->scan->gives_up && s->memory->work > s->thin_after) {
    s->stopped = s->result.gave_up = true;
    s->result.is_exact = false;
  }
  if (rows->has_fixed_row) {
    emit_row(s, base, weight);
    return;
  }
  fp_piece_list present = pieces_in_row(s, rows, x);
  if (rows->d + 1 < s->rank) {
    scan_coordinate(s, present, rows->d + 1, base, weight);
    return;
  }
  s->row[OWN].count = s->row[SHARED].count = 0;
  for (size_t i = 0; i < present.count; i++) {
    interval_list *element = &s->row[present.items[i]->side];
    element->items[0] = (fp_interval){0, 0};
    element->count = 1;
  }
  emit_row(s, base, weight);
}

/* The rows before a row that can share a line with it. */
static int64_t rows_in_reach(const scanner *s, unsigned d)
{
  int64_t line = INT64_C(1) << s->memory->line_bits;
  return s->place->strides[d] >= line ? 1 : ((line - 1) / s->place->strides[d]) + 1;
}

/* Make the last lines seen what they would be had every row before "x" been visited. */
static void skip_to(scanner *s, segment *rows, int64_t x)
{
  if (rows->visited < x && x <= rows->next)
    return;
  s->last_line[OWN] = s->last_line[SHARED] = -1;
  for (int64_t before = x - rows_in_reach(s, rows->d); before < x; before = rows->next)
    visit_row(s, rows, before, 0);
}

/* Visit one row of each residue modulo "period" among the rows "first" to "last". */
static void visit_group(scanner *s, segment *rows, int64_t first, int64_t last, int64_t period,
                        double weight)
{
  for (int64_t x = first; x < first + period && x <= last && !s->stopped;
       x += rows->next - rows->visited) {
    /* An even number of rows has two in the middle, which take turns. */
    double position = s->scan->positions         ? s->scan->positions[rows->d]
                      : 2 * (x - first) < period ? 0.5
                                                 : 0.5 - 0x1p-30;
    int64_t alike = ((last - x) / period) + 1;
    int64_t chosen = x + (period * (int64_t)(position * (double)alike));
    skip_to(s, rows, chosen);
    visit_row(s, rows, chosen, weight * (double)alike);
  }
}

typedef struct {
  int64_t period;  /* after so many rows, alignment and the pieces' strides repeat */
  int64_t spacing; /* of the densest piece's stride */
  bool repeats;    /* the pieces themselves do */
} pattern;

static pattern find_pattern(const scanner *s, const segment *rows)
{
  int64_t granule = s->scan->granule ? s->scan->granule : INT64_C(1) << s->memory->line_bits;
  int64_t count = rows->last - rows->first + 1;
  int64_t stride = s->place->strides[rows->d];
  pattern found = {granule & (granule - 1) ? granule / fp_gcd(granule, stride)
                                           : granule >> __builtin_ctzll(granule | stride),
                   INT32_MAX, true};
  for (size_t i = 0; i < rows->pieces.count; i++) {
    const fp_shape_level *level = &rows->pieces.items[i]->shape->levels[rows->d];
    found.repeats &= level->repeats;
    found.spacing = level->period < found.spacing ? level->period : found.spacing;
    if (level->period > 1) {
      int64_t factor = level->period / fp_gcd(found.period, level->period);
      found.period = factor > count / found.period ? count : found.period * factor;
    }
  }
  return found;
}

static bool has_fixed_row(const scanner *s, const segment *rows)
{
  for (size_t i = 0; i < rows->pieces.count; i++) {
    const fp_shape_level *level = &rows->pieces.items[i]->shape->levels[rows->d];
    if (level->period > 1 || !level->repeats)
      return false;
  }
  return rows->d + 2 == s->rank && are_dense(s, rows->pieces);
}

/* Do the intervals of one side's row, repeated at "stride", skip no line? */
static bool leaves_no_gap(const scanner *s, int side, int64_t stride, int64_t *last)
{
  int64_t line = INT64_C(1) << s->memory->line_bits;
  const interval_list *row = &s->row[side];
  for (size_t i = 0; i < row->count; i++) {
    if (i && row->items[i].first > *last + line)
      return false;
    *last = i && *last > row->items[i].last ? *last : row->items[i].last;
  }
  return !row->count || row->items[0].first + stride <= *last + line;
}

/* Fixed rows that skip no line make one run. */
static bool emit_as_one_run(scanner *s, const segment *rows, double weight)
{
  int64_t stride = s->place->strides[rows->d];
  int64_t last[SIDES] = {0, 0};
  if (!leaves_no_gap(s, OWN, stride, &last[OWN]) ||
      !leaves_no_gap(s, SHARED, stride, &last[SHARED]))
    return false;
  for (int side = 0; side < SIDES; side++) {
    s->row[side].count = s->row[side].count > 0;
    s->row[side].items[0].last = last[side] + ((rows->last - rows->first) * stride);
  }
  emit_row(s, rows->base + (rows->first * stride), weight);
  return true;
}

static void scan_segment(scanner *s, segment *rows, double weight)
{
  if (rows->first == rows->last) {
    visit_row(s, rows, rows->first, weight);
    return;
  }
  rows->has_fixed_row = has_fixed_row(s, rows);
  if (rows->has_fixed_row) {
    find_dense_row(s, pieces_in_row(s, rows, rows->first));
    if (emit_as_one_run(s, rows, weight))
      return;
  }
  int64_t reach = rows_in_reach(s, rows->d);
  int64_t count = rows->last - rows->first + 1;
  pattern p = count > 3 * reach ? find_pattern(s, rows) : (pattern){count, 1, true};
  int64_t groups = p.repeats ? 1 : s->scan->groups;
  int64_t to_visit = (groups < count / p.period ? groups * p.period : count) / p.spacing;
  if (!s->scan->gives_up && s->memory->work + to_visit > s->thin_after) {
    int64_t thin = p.spacing * (rows->d + 1 == s->rank ? THIN_ELEMENTS : THIN_ROWS);
    p.repeats &= p.period <= thin;
    p.period = p.period > thin ? thin : p.period;
    groups = 1;
  }
  bool visits_all = (s->is_outlined && count <= s->scan->listed_rows) ||
                    (count - reach) / (p.period + reach + reach) < groups;
  int64_t start = visits_all ? rows->last + 1 : rows->first + reach;
  for (int64_t x = rows->first; x < start && !s->stopped; x = rows->next)
    visit_row(s, rows, x, weight);
  if (visits_all)
    return;
  s->result.is_exact &= p.repeats;
  s->is_outlined = false;
  int64_t size = (count - reach) / groups;
  /* A scan without weight is there only for the last line that it sees. */
  for (int64_t g = 0; weight > 0 && g < groups; g++)
    visit_group(s, rows, start + (g * size),
                g + 1 < groups ? start + ((g + 1) * size) - 1 : rows->last, p.period, weight);
  skip_to(s, rows, rows->last + 1);
}

static void scan_coordinate(scanner *s, fp_piece_list pieces, unsigned d, int64_t base,
                            double weight)
{
  if (d + 1 == s->rank && are_dense(s, pieces)) {
    find_dense_row(s, pieces);
    emit_row(s, base, weight);
    return;
  }
  fp_piece_list spanning = empty_list(s, d, 0);
  int64_t next = INT64_MAX;
  s->memory->work += (int64_t)pieces.count;
  for (size_t i = 0; i < pieces.count; i++) {
    fp_piece *piece = pieces.items[i];
    if (narrow(piece, d)) {
      spanning.items[spanning.count++] = piece;
      next = piece->low[d] < next ? piece->low[d] : next;
    }
  }
  while (next != INT64_MAX && !s->stopped) {
    segment rows = {empty_list(s, d, 1), d, base, next, INT64_MAX - 1, false, next - 1, next};
    for (size_t i = 0; i < spanning.count; i++) {
      fp_piece *piece = spanning.items[i];
      int64_t end = piece->low[d] > next ? piece->low[d] - 1 : piece->high[d];
      if (end >= next && end < rows.last)
        rows.last = end;
      if (piece->low[d] <= next && next <= piece->high[d])
        rows.pieces.items[rows.pieces.count++] = piece;
    }
    if (rows.pieces.count)
      scan_segment(s, &rows, weight);
    next = rows.last + 1;
  }
}

/* Put the array's whole span in place of its runs, which start at "kept". */
static void outline_span(const scanner *s, const fp_array *array, fp_piece_list pieces, size_t kept)
{
  fp_outline *outline = s->scan->outline;
  fp_line_run span = fp_span_of_pieces(s->memory, array, pieces);
  if (kept == FP_OUTLINE_RUNS)
    span.first = outline->runs[--kept].first;
  outline->runs[kept] = span;
  outline->count = kept + (span.first <= span.last);
}

/* Is the piece a box within one row, which skips no line? */
static bool is_in_one_row(const scanner *s, const fp_piece *box)
{
  bool is = box->shape->is_box && s->place->strides[s->rank - 1] <= INT64_C(1)
                                                                        << s->memory->line_bits;
  for (unsigned d = 0; d + 1 < s->rank; d++)
    is &= box->low[d] == box->high[d];
  return is;
}

/* What scan_coordinate does, for the commonest case. */
static void scan_one_row(scanner *s, const fp_piece *box)
{
  unsigned last = s->rank - 1;
  int64_t base = s->place->base;
  for (unsigned d = 0; d < last; d++)
    base += box->low[d] * s->place->strides[d];
  s->memory->work += (2 * last) + 1;
  s->row[OWN].items[0] = (fp_interval){box->low[last] * s->place->strides[last],
                                       box->high[last] * s->place->strides[last]};
  s->row[OWN].count = 1;
  emit_row(s, base, 1);
}

static void scan_array(scanner *s, const fp_array *array)
{
  const fp_scan *scan = s->scan;
  fp_piece_list pieces = {s->memory->lists, 0};
  for (unsigned i = 0; i < scan->count; i++)
    if (fp_first_of_array(s->memory->nest, &scan->slices[i], array->index) < scan->slices[i].end)
      fp_open_pieces(s->memory, &scan->slices[i], array, OWN, scan->writes_only, &pieces);
  if (scan->shared_with)
    fp_open_pieces(s->memory, scan->shared_with, array, SHARED, scan->writes_only, &pieces);
  s->place = &s->memory->places[array->index];
  s->rank = array->rank;
  if (!pieces.count || !s->place->strides[0])
    return;
  size_t kept = scan->outline ? scan->outline->count : 0;
  s->is_outlined = scan->outline != NULL;
  if (pieces.count == 1 && !scan->shared_with && is_in_one_row(s, pieces.items[0]))
    scan_one_row(s, pieces.items[0]);
  else
    scan_coordinate(s, pieces, 0, s->place->base, 1);
  if (scan->outline && !s->is_outlined)
    outline_span(s, array, pieces, kept);
}

fp_scan_result fp_scan_lines(fp_memory *memory, const fp_scan *scan)
{
  scanner s = {.memory = memory,
               .scan = scan,
               .thin_after = memory->work + scan->work_limit,
               .row = {{memory->intervals, 0}, {memory->intervals + memory->capacity, 0}},
               .last_line = {-1, -1},
               .result = {.is_exact = true}};
  if (scan->outline)
    scan->outline->count = 0;
  for (unsigned a = scan->first_array; a < scan->array_end && !s.stopped; a++)
    scan_array(&s, memory->nest->region->arrays.items[a]);
  s.result.smaller_side = s.side_lines[s.side_lines[SHARED] < s.side_lines[OWN]];
  return s.result;
}
