/* A reuse belongs to the innermost run of a loop that holds both of its accesses. There it enters a
 * node of the body from some node of the same or an earlier trip: its source. Sample reuses show
 * which sources there are. Footprints then count them: if the cache reached back as far as a
 * source, the node would still fetch
 *
 *     lines(from the source through the node) - lines(from the source up to the node)
 *
 * in each trip. What one source saves over the next nearer one is the size of its class. */
#include "model/regimes/classes.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_WITNESSES = 3, MOST_SAMPLED = 48, MOST_SOURCES = 64, WORK_FOR_EXACT_COUNTS = 20000 };

typedef struct {
  bool is_scattered; /* it stands for all whose span differs from trip to trip */
  fp_linear span;
  double trips;        /* the span, at the typical sizes */
  unsigned begin, end; /* the node */
  unsigned reference;
  fp_witness witnesses[MOST_WITNESSES];
  unsigned witness_count;
  double weight;    /* of the first witness */
  bool is_at_edge;  /* only found at an end of a loop */
  bool is_measured; /* otherwise its reuses are taken to hit */
  fp_distance_range distance;
} source;

/* The lines of one array that enter one node. */
typedef struct {
  fp_distance_model *model;
  const fp_nest_loop *loop;
  unsigned begin, end;
  const fp_array *array;
  source *sources;
  unsigned count;
  bool is_rough;
  fp_class_list *classes;
} node;

/* Finding the sources. */

static source source_of(const fp_distance_model *m, const fp_reuse *reuse)
{
  source own = {.is_scattered = fp_linear_uses(&reuse->span, m->size_count),
                .span = reuse->span,
                .trips = fp_chamber_value(&m->chamber, &reuse->span),
                .reference = reuse->from.reference};
  fp_body_node(&m->nest, own.reference, reuse->level, &own.begin, &own.end);
  return own;
}

static bool are_same(const source *a, const source *b)
{
  if (a->is_scattered || b->is_scattered)
    return a->is_scattered == b->is_scattered;
  return a->trips == b->trips && a->begin == b->begin;
}

static bool comes_from(const fp_distance_model *m, const fp_reuse *reuse, const void *wanted)
{
  source own = source_of(m, reuse);
  return are_same(&own, wanted);
}

static source *add_source(node *n, const source *own)
{
  for (unsigned i = 0; i < n->count; i++)
    if (are_same(&n->sources[i], own))
      return &n->sources[i];
  if (n->count == MOST_SOURCES)
    return NULL;
  n->sources[n->count] = *own;
  return &n->sources[n->count++];
}

/* The witnesses are the references that bring most of the lines. */
static void add_witness(source *s, const fp_witness *witness, double weight, bool is_at_edge)
{
  if (!s->witness_count || (s->is_at_edge && !is_at_edge) ||
      (s->is_at_edge == is_at_edge && weight > 4 * s->weight &&
       witness->query.reference != s->witnesses[0].query.reference)) {
    s->witness_count = 0;
    s->weight = weight;
    s->is_at_edge = is_at_edge;
  }
  bool is_wanted =
      s->witness_count < MOST_WITNESSES && s->is_at_edge == is_at_edge && 4 * weight >= s->weight;
  for (unsigned i = 0; i < s->witness_count; i++)
    is_wanted &= s->witnesses[i].query.reference != witness->query.reference;
  if (is_wanted)
    s->witnesses[s->witness_count++] = *witness;
}

/* Return whether the line was there in the trip before. */
static bool sample(node *n, const fp_witness *witness, bool is_at_edge)
{
  fp_reuse reuse;
  if (!fp_find_reuse(n->model, &witness->query, &witness->pattern, &reuse))
    return false;
  source own = source_of(n->model, &reuse);
  source *known = add_source(n, &own);
  if (known)
    add_witness(known, witness, reuse.weight, is_at_edge);
  return !own.is_scattered && own.trips > 0;
}

static void sample_reference(node *n, unsigned reference, unsigned index)
{
  const fp_nest_reference *own = &n->model->nest.references[reference];
  unsigned level = n->loop->level;
  fp_witness witness = {
      {fp_all_instances(n->model, own->source->statement), reference, level, FP_REUSE_OF_LINE},
      fp_search_pattern(index, level)};
  bool is_at_edge = false;
  for (unsigned l = 1; l <= own->level; l++)
    is_at_edge |= witness.pattern.fractions[l] == 0 || witness.pattern.fractions[l] == 1;
  if (!sample(n, &witness, is_at_edge))
    return;
  witness.query.kind = FP_REUSE_OF_NEW_LINE;
  sample(n, &witness, is_at_edge);
}

static bool is_sampled(const node *n, unsigned reference)
{
  const fp_nest_reference *own = &n->model->nest.references[reference];
  return own->source->array == n->array && own->cover < (int)n->begin;
}

static void find_sources(node *n)
{
  unsigned count = 0;
  for (unsigned r = n->begin; r < n->end; r++)
    count += is_sampled(n, r);
  /* Among many references, each pattern takes others. */
  unsigned stride = 1 + (count / MOST_SAMPLED);
  for (unsigned index = 0; index < FP_SEARCH_PATTERNS; index++)
    for (unsigned r = n->begin, seen = 0; r < n->end; r++)
      if (is_sampled(n, r) && (seen++ + index) % stride == 0)
        sample_reference(n, r, index);
}

static int compare_sources(const void *first, const void *second)
{
  const source *a = first;
  const source *b = second;
  if (a->is_scattered != b->is_scattered)
    return a->is_scattered - b->is_scattered;
  if (a->trips != b->trips)
    return a->trips < b->trips ? -1 : 1;
  return (a->begin < b->begin) - (a->begin > b->begin);
}

/* Counting. */

/* The cache reaches back to the reference "begin", "span" ago; without a span, to the run's start.
 */
typedef struct {
  const node *node;
  const fp_linear *span;
  unsigned begin;
} reach;

static fp_terms fetched_in_trip(fp_distance_model *m, const fp_linear *at, const void *user)
{
  const reach *r = user;
  const node *n = r->node;
  const fp_nest_loop *loop = n->loop;
  const fp_linear *step =
      fp_model_step(m, loop) ? fp_model_step(m, loop) : &(fp_linear){.constant = 1};
  const fp_linear *trip = &at[loop->level];
  fp_symbolic_window window;
  window.count = 0;
  fp_symbolic_slice whole = {loop, at, .begin = loop->begin, .end = loop->end};
  fp_symbolic_slice own = {loop, at, *trip, *trip, loop->begin, n->begin};
  if (!r->span) {
    fp_symbolic_trips(m, loop, at, &whole.first, &whole.last);
  } else if (fp_chamber_value(&m->chamber, r->span) == 0) {
    own.begin = r->begin;
    whole.first = *trip;
  } else {
    whole.first = fp_linear_sum(*trip, -1, r->span);
    if (r->begin > loop->begin) {
      fp_window_add(m, &window,
                    &(fp_symbolic_slice){loop, at, whole.first, whole.first, r->begin, loop->end});
      fp_linear_add(&whole.first, 1, step);
    }
  }
  whole.last = fp_linear_sum(*trip, -1, step);
  fp_window_add(m, &window, &whole);
  fp_window_add(m, &window, &own);
  fp_terms before = fp_symbolic_footprint(m, &window, n->array, false).lines;
  fp_window_add(m, &window, &(fp_symbolic_slice){loop, at, *trip, *trip, n->begin, n->end});
  return fp_terms_add(&m->scratch, fp_symbolic_footprint(m, &window, n->array, false).lines, -1,
                      before);
}

static fp_terms fetched_in_run(fp_distance_model *m, const fp_linear *at, const void *user)
{
  const node *n = user;
  fp_symbolic_window window;
  window.count = 0;
  fp_symbolic_slice run = {n->loop, at, .begin = n->loop->begin, .end = n->loop->end};
  if (fp_symbolic_trips(m, n->loop, at, &run.first, &run.last))
    fp_window_add(m, &window, &run);
  return fp_symbolic_footprint(m, &window, n->array, false).lines;
}

static bool has_whole_array(const node *n)
{
  const fp_nest_reference *references = n->model->nest.references;
  unsigned r = n->loop->first_of_array[n->array->index];
  while (r >= n->begin && r < n->end)
    r = references[r].next_of_array;
  return r >= n->loop->end;
}

static fp_terms fetched(const node *n, const fp_linear *span, unsigned begin)
{
  fp_model_reset(n->model);
  if (!span && n->loop->parent && !n->is_rough && has_whole_array(n))
    return fp_model_keep(
        n->model, fp_sum_over_trips(n->model, n->loop->parent, n->array, fetched_in_run, n, false));
  return fp_model_keep(n->model, fp_sum_over_trips(n->model, n->loop, n->array, fetched_in_trip,
                                                   &(reach){n, span, begin}, n->is_rough));
}

static bool can_miss(const node *n, const source *s)
{
  return s->is_measured && !fp_always_fits(n->model, s->distance.longest.window.lines);
}

static void add_class(const node *n, const source *s, fp_terms count)
{
  const fp_distance_model *m = n->model;
  if (!can_miss(n, s) || !(fp_terms_at(count, &m->scales.typical) > 0))
    return;
  const fp_reference *to = m->nest.references[s->witnesses[0].query.reference].source;
  const fp_loop *loop = s->trips > 0 ? fp_statement_loop(to->statement, n->loop->level - 1) : NULL;
  FP_PUSH(m->arena, *n->classes,
          (fp_reuse_class){m->nest.references[s->reference].source, to, loop, count, s->distance});
}

/* Each source also takes the reuses that the samples missed between it and the one before, and the
 * last takes all that are left. */
static void count_in_turn(const node *n)
{
  fp_terms before = {0};
  for (unsigned i = 0; i < n->count; i++) {
    const source *s = &n->sources[i];
    if (!can_miss(n, s))
      continue;
    if (i == 0)
      before = fetched(n, &(fp_linear){0}, n->begin);
    else if (!can_miss(n, s - 1))
      before = fetched(n, &s[-1].span, s[-1].begin);
    fp_terms after = fetched(n, i + 1 < n->count ? &s->span : NULL, s->begin);
    add_class(n, s, fp_terms_add(n->model->arena, before, -1, after));
    before = after;
  }
}

/* Scattered reuses lie between the others, and are what those leave. */
static void count_with_scattered(const node *n)
{
  fp_arena *arena = n->model->arena;
  fp_terms left =
      fp_terms_add(arena, fetched(n, &(fp_linear){0}, n->begin), -1, fetched(n, NULL, 0));
  for (const source *s = n->sources; !s->is_scattered; s++) {
    fp_terms count =
        fp_terms_add(arena, fetched(n, &s->span, s->end), -1, fetched(n, &s->span, s->begin));
    add_class(n, s, count);
    left = fp_terms_add(arena, left, -1, count);
  }
  add_class(n, &n->sources[n->count - 1], left);
}

/* Where many references cross, the trips fall into too many slabs. */
static void count_sources(node *n)
{
  fp_distance_model *m = n->model;
  size_t known = n->classes->count;
  for (int is_rough = 0; is_rough <= 1 && n->count && !m->scratch.failed; is_rough++) {
    int64_t kept = is_rough || !n->loop->level ? 0 : m->chamber.work_left - WORK_FOR_EXACT_COUNTS;
    kept = kept > 0 ? kept : 0;
    m->chamber.work_left -= kept;
    n->is_rough = is_rough;
    n->classes->count = known;
    (n->sources[n->count - 1].is_scattered ? count_with_scattered : count_in_turn)(n);
    m->chamber.work_left += kept;
    if (!m->scratch.failed || !kept)
      return;
    fp_arena_clear(&m->scratch);
  }
}

/* A line that ends one row and starts the next is touched at both ends of a walk down the columns.
 * If that walk repeats at once, the line misses within it and hits between two. The loop around
 * counts it as a miss like the others, so this loop must not. */
static bool is_counted_outside(const node *n, const source *s)
{
  fp_witness outer = s->witnesses[0];
  if (!s->is_at_edge || s->is_scattered || s->trips <= 1 || !can_miss(n, s))
    return false;
  outer.query.level--;
  outer.query.kind = FP_REUSE_OF_LINE;
  fp_reuse reuse;
  fp_reuse_measure measure;
  return fp_find_reuse(n->model, &outer.query, &outer.pattern, &reuse) &&
         fp_measure_reuse(n->model, &reuse, &measure) &&
         2 * fp_terms_at(measure.window.lines, &n->model->scales.typical) < s->distance.short_lines;
}

static void classify(node *n)
{
  fp_distance_model *m = n->model;
  n->count = 0;
  find_sources(n);
  /* One row's last line is often the next row's first, which no sample shows. */
  const fp_linear *step = fp_model_step(m, n->loop);
  source next = {
      .span = step ? *step : (fp_linear){.constant = 1}, .begin = n->begin, .end = n->end};
  next.trips = fp_chamber_value(&m->chamber, &next.span);
  if (n->loop->level > 0)
    add_source(n, &next);
  qsort(n->sources, n->count, sizeof *n->sources, compare_sources);
  for (source *s = n->sources; s < n->sources + n->count; s++)
    s->is_measured = s->witness_count && fp_survey_distance(m, s->witnesses, s->witness_count,
                                                            comes_from, s, &s->distance);
  for (source *s = n->sources; s < n->sources + n->count; s++)
    s->is_measured &= !is_counted_outside(n, s);
  count_sources(n);
}

static bool is_first_of_array(const fp_compiled_nest *nest, unsigned begin, unsigned reference)
{
  for (unsigned r = reference; r-- > begin;)
    if (nest->references[r].source->array == nest->references[reference].source->array)
      return false;
  return true;
}

fp_class_list fp_find_classes(fp_distance_model *m)
{
  fp_class_list classes = {0};
  node n = {
      .model = m, .sources = FP_NEW_ARRAY(m->arena, source, MOST_SOURCES), .classes = &classes};
  for (size_t l = 0; n.sources && l < m->nest.loop_count; l++) {
    n.loop = &m->nest.loops[l];
    for (n.end = n.loop->begin; n.end < n.loop->end && !m->scratch.failed;) {
      fp_body_node(&m->nest, n.end, n.loop->level, &n.begin, &n.end);
      /* Nothing comes before the region's first node. */
      for (unsigned r = n.begin; r < n.end && (l > 0 || n.begin > 0); r++) {
        n.array = m->nest.references[r].source->array;
        if (is_first_of_array(&m->nest, n.begin, r))
          classify(&n);
      }
    }
  }
  return classes;
}

fp_terms fp_region_lines(fp_distance_model *m, const fp_array *array)
{
  const fp_nest_loop *region = m->nest.loops;
  return fetched(&(node){.model = m, .loop = region, .end = region->end, .array = array},
                 &(fp_linear){0}, 0);
}
