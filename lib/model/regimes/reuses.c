#include "model/regimes/reuses.h"

#include "region/relations.h"

#include <math.h>
#include <string.h>

/* Choosing the second access. */

/* A shape has only so many coordinates. The trips before those are inputs. */
static unsigned input_levels(unsigned depth)
{
  return 1 + (depth > FP_MAX_RANK ? depth - FP_MAX_RANK : 0);
}

const fp_polyhedra *fp_compile_instances(fp_distance_model *m, const fp_statement *statement,
                                         isl_set *instances)
{
  instances = isl_set_align_params(isl_set_apply(instances, fp_statement_trips(statement)),
                                   fp_region_parameter_space(m->region));
  instances = isl_set_fix_si(isl_set_insert_dims(instances, isl_dim_set, 0, 1), isl_dim_set, 0, 0);
  fp_polyhedra shapes = {0};
  bool is_done = fp_shapes_compile(instances, input_levels(statement->depth), FP_MAX_SYMBOLIC_VALUE,
                                   m->arena, &shapes);
  fp_polyhedra *kept = is_done ? FP_NEW(m->arena, fp_polyhedra) : NULL;
  if (kept)
    *kept = shapes;
  return kept;
}

const fp_polyhedra *fp_all_instances(fp_distance_model *m, const fp_statement *statement)
{
  const fp_polyhedra **own = &m->instances[statement->index];
  for (unsigned i = statement->index; !*own && i-- > 0;) {
    const fp_statement *other = m->region->statements.items[i];
    if (other->parent != statement->parent || !m->instances[i])
      continue;
    isl_set *same =
        isl_set_set_tuple_id(isl_set_copy(other->domain), isl_set_get_tuple_id(statement->domain));
    *own =
        isl_set_plain_is_equal(same, statement->domain) == isl_bool_true ? m->instances[i] : NULL;
    isl_set_free(same);
    break;
  }
  if (!*own)
    *own = fp_compile_instances(m, statement, isl_set_copy(statement->domain));
  m->scratch.failed |= !*own;
  return *own;
}

/* Choose a trip from "low" to "high", and return how many there are. Its number lies a little off
 * its formula, so that the trips of two loops do not meet by chance. */
static double choose_trip(fp_distance_model *m, const fp_nest_loop *loop, const fp_pattern *pattern,
                          const fp_linear *low, fp_linear high, fp_reuse *reuse)
{
  static const double jitter[] = {0.031, -0.017, 0.047, -0.041, 0.011};
  fp_chamber *chamber = &m->chamber;
  const fp_linear *symbolic = fp_model_step(m, loop);
  fp_linear step = symbolic ? *symbolic : (fp_linear){.constant = 1};
  double first = fp_chamber_value(chamber, low);
  fp_chamber_snap(chamber, &high, -1, first, &step);
  fp_linear length = fp_linear_sum(high, -1, low);
  double steps = fp_chamber_value(chamber, &length) / fp_chamber_value(chamber, &step);
  double fraction = pattern->fractions[loop->level];
  double margin = fmin(pattern->margins[loop->level], steps) * (fraction == 1 ? -1 : 1);
  bool is_inside = fraction > 0 && fraction < 1;
  double trips =
      round((fraction + (is_inside ? jitter[loop->level % FP_LENGTH(jitter)] : 0)) * steps);
  double value = first + ((trips + margin) * fp_chamber_value(chamber, &step));
  fp_linear *position = &reuse->positions[loop->level];
  *position = fp_linear_sum(fp_linear_sum(*low, fraction, &length), margin, &step);
  if (!fp_linear_uses(&length, 0))
    fp_chamber_shift_to(chamber, position, value);
  fp_linear variable = fp_chamber_push(chamber, value, fp_model_grain(m, loop), symbolic != NULL);
  reuse->to.at[loop->level] = steps == 0 ? *low : variable;
  chamber->fixed = chamber->count;
  return steps + 1;
}

/* Go to the nearest trip that the level's tests admit. */
static bool settle_trip(fp_distance_model *m, const fp_shape_level *level, fp_shape_values *values,
                        double low, double high)
{
  enum { FARTHEST = 64 };
  double *value = &m->chamber.at.at[m->chamber.count - 1];
  double wanted = *value;
  for (int tried = 0; tried <= 2 * FARTHEST; tried++) {
    *value = wanted + (tried % 2 ? (tried + 1) / 2 : -tried / 2);
    if (*value >= low && *value <= high && fp_symbolic_admits(m, level, values))
      return true;
    if (level->period == 1)
      break;
  }
  return false;
}

static bool place_in(fp_distance_model *m, const fp_polyhedron *shape, const fp_pattern *pattern,
                     fp_reuse *reuse, double *lengths)
{
  const fp_nest_reference *reference = &m->nest.references[reuse->to.reference];
  unsigned inputs = input_levels(reference->level);
  fp_shape_values values;
  fp_set_inputs(m, reuse->to.at, reference->level + 1, &values);
  reuse->to.at[0] = (fp_linear){0};
  for (unsigned level = 1; level <= reference->level + 1; level++) {
    if (level == inputs && !fp_symbolic_admits(m, &shape->given, &values))
      return false;
    if (level > reference->level)
      break;
    const fp_shape_level *own = level >= inputs ? &shape->levels[level - inputs] : NULL;
    fp_linear low;
    fp_linear high;
    if (own ? !fp_symbolic_bounds(m, own, &values, &low, &high)
            : !fp_symbolic_trips(m, reference->loops[level], reuse->to.at, &low, &high))
      return false;
    lengths[level] = choose_trip(m, reference->loops[level], pattern, &low, high, reuse);
    if (m->scratch.failed ||
        (own && !settle_trip(m, own, &values, fp_chamber_value(&m->chamber, &low),
                             fp_chamber_value(&m->chamber, &high))))
      return false;
  }
  return fp_target_of(m, &reuse->to, &reuse->target);
}

static bool moves_with(const fp_target *target, unsigned variable)
{
  for (unsigned d = 0; d < target->array->rank; d++)
    if (target->element[d].slopes[variable] != 0)
      return true;
  return false;
}

static bool place(fp_distance_model *m, const fp_reuse_query *query, const fp_pattern *pattern,
                  fp_reuse *reuse)
{
  const fp_polyhedra *shapes = query->instances;
  double lengths[FP_LEVELS] = {0};
  reuse->to.reference = query->reference;
  for (size_t i = 0; shapes && i < shapes->count; i++) {
    fp_model_reset(m);
    if (!fp_chamber_spend(&m->chamber, 4) ||
        !place_in(m, &shapes->items[(pattern->piece + i) % shapes->count], pattern, reuse, lengths))
      continue;
    reuse->weight = 1;
    for (unsigned level = 1; level <= m->nest.references[query->reference].level; level++)
      if (level <= query->level || moves_with(&reuse->target, m->size_count + level - 1))
        reuse->weight *= lengths[level];
    return true;
  }
  return false;
}

/* Finding the first access. */

void fp_body_node(const fp_compiled_nest *nest, unsigned reference, unsigned level, unsigned *begin,
                  unsigned *end)
{
  fp_node_of(nest, reference, level, begin, end);
  if (nest->references[reference].level > level)
    return;
  const fp_nest_loop *loop = nest->references[reference].loops[level];
  while (*begin > loop->begin && nest->references[*begin - 1].level == level)
    --*begin;
  while (*end < loop->end && nest->references[*end].level == level)
    ++*end;
}

static fp_linear moved(const fp_distance_model *m, const fp_nest_loop *loop, fp_linear trip,
                       double trips)
{
  const fp_linear *step = fp_model_step(m, loop);
  return fp_linear_sum(trip, trips, step ? step : &(fp_linear){.constant = 1});
}

/* Look in this run of the loop, before the reference "begin" of the second access's trip. */
static bool find_earlier(fp_distance_model *m, fp_reuse *reuse, const fp_nest_loop *loop,
                         unsigned begin)
{
  const fp_linear *trip = &reuse->to.at[loop->level];
  fp_symbolic_slice before = {loop, reuse->to.at, *trip, *trip, loop->begin, begin};
  if (begin > loop->begin && fp_find_trip(m, &reuse->target, &before, true, &reuse->from))
    return true;
  if (!fp_symbolic_trips(m, loop, reuse->to.at, &before.first, &before.last))
    return false;
  before.last = moved(m, loop, *trip, -1);
  before.end = loop->end;
  return fp_find_trip(m, &reuse->target, &before, true, &reuse->from);
}

/* Any reuse into a node ends at the node's first touch. */
static bool complete(fp_distance_model *m, fp_reuse *reuse)
{
  if (reuse->is_complete)
    return true;
  const fp_linear *trip = &reuse->to.at[reuse->level];
  fp_symbolic_slice node = {m->nest.references[reuse->to.reference].loops[reuse->level],
                            reuse->to.at,
                            *trip,
                            *trip,
                            reuse->node_begin,
                            reuse->node_end};
  reuse->is_complete = fp_find_trip(m, &reuse->target, &node, false, &reuse->to) &&
                       fp_find_access(m, &reuse->target, reuse->level, false, &reuse->to) &&
                       fp_find_access(m, &reuse->target, reuse->level, true, &reuse->from);
  return reuse->is_complete;
}

/* Look only so far back, as a ring comes to one line again and again. */
static bool go_to_first_trip(fp_distance_model *m, fp_reuse *reuse, const fp_nest_loop *loop)
{
  enum { MOST_TRIPS_IN_LINE = 256 };
  unsigned reference = reuse->to.reference;
  fp_symbolic_slice own = {loop, reuse->to.at, .begin = reference, .end = reference + 1};
  if (!fp_symbolic_trips(m, loop, reuse->to.at, &own.first, &own.last))
    return false;
  fp_linear recent = moved(m, loop, reuse->to.at[loop->level], -MOST_TRIPS_IN_LINE);
  fp_chamber_extend(&m->chamber, &own.first, 1, &recent);
  return fp_find_trip(m, &reuse->target, &own, false, &reuse->to);
}

bool fp_find_reuse(fp_distance_model *m, const fp_reuse_query *query, const fp_pattern *pattern,
                   fp_reuse *reuse)
{
  const fp_nest_loop *loop = m->nest.references[query->reference].loops[query->level];
  reuse->is_of_element = query->kind == FP_REUSE_OF_ELEMENT;
  reuse->level = query->level;
  reuse->is_complete = false;
  (reuse->is_of_element ? fp_node_of : fp_body_node)(&m->nest, query->reference, query->level,
                                                     &reuse->node_begin, &reuse->node_end);
  if (!place(m, query, pattern, reuse))
    return false;
  if (!reuse->is_of_element)
    fp_widen_to_line(m, pattern->place_in_line, &reuse->target);
  if (query->kind == FP_REUSE_OF_NEW_LINE && !go_to_first_trip(m, reuse, loop))
    return false;
  if (!reuse->is_of_element)
    fp_wrap_line(m, &reuse->target);
  if (!find_earlier(m, reuse, loop, reuse->node_begin) ||
      (reuse->is_of_element && !complete(m, reuse)))
    return false;
  reuse->span = fp_linear_sum(reuse->to.at[reuse->level], -1, &reuse->from.at[reuse->level]);
  return true;
}

/* The window. */

/* Add what follows the first access, or leads up to the second, within its node at "level". Beside
 * many whole trips a part of one is not worth its terms: the second access's trip then stands in
 * for the two parts. */
static void add_side(fp_distance_model *m, fp_symbolic_window *window,
                     const fp_symbolic_moment *access, unsigned level, bool is_second)
{
  enum { MANY_TRIPS = 12 };
  const fp_nest_reference *reference = &m->nest.references[access->reference];
  while (level++ < reference->level) {
    const fp_nest_loop *loop = reference->loops[level];
    const fp_linear *trip = &access->at[level];
    fp_symbolic_slice whole = {loop, access->at, .begin = loop->begin, .end = loop->end};
    if (!fp_symbolic_trips(m, loop, access->at, &whole.first, &whole.last))
      return;
    fp_linear far = moved(m, loop, *trip, is_second ? -MANY_TRIPS : MANY_TRIPS);
    bool has_many = is_second ? fp_chamber_is_at_most(&m->chamber, &whole.first, &far)
                              : fp_chamber_is_at_most(&m->chamber, &far, &whole.last);
    if (is_second)
      whole.last = moved(m, loop, *trip, has_many ? 0 : -1);
    else
      whole.first = moved(m, loop, *trip, 1);
    fp_window_add(m, window, &whole);
    if (has_many)
      return;
    fp_symbolic_slice part = {loop, access->at, *trip, *trip, loop->begin, loop->end};
    unsigned unused;
    fp_node_of(&m->nest, access->reference, level, is_second ? &part.end : &unused,
               is_second ? &unused : &part.begin);
    part.end += is_second && level == reference->level;
    fp_window_add(m, window, &part);
  }
}

static void find_window(fp_distance_model *m, const fp_reuse *reuse, fp_symbolic_window *window)
{
  unsigned level = reuse->level;
  const fp_nest_reference *second = &m->nest.references[reuse->to.reference];
  const fp_nest_loop *loop = second->loops[level];
  const fp_linear *from = &reuse->from.at[level];
  const fp_linear *to = &reuse->to.at[level];
  unsigned after;
  unsigned before;
  unsigned unused;
  fp_node_of(&m->nest, reuse->from.reference, level, &unused, &after);
  fp_node_of(&m->nest, reuse->to.reference, level, &before, &unused);
  before += second->level == level;
  window->count = 0;
  add_side(m, window, &reuse->from, level, false);
  add_side(m, window, &reuse->to, level, true);
  if (fp_chamber_value(&m->chamber, &reuse->span) == 0) {
    fp_window_add(m, window, &(fp_symbolic_slice){loop, reuse->to.at, *to, *to, after, before});
    return;
  }
  fp_window_add(m, window,
                &(fp_symbolic_slice){loop, reuse->to.at, *from, *from, after, loop->end});
  fp_window_add(m, window,
                &(fp_symbolic_slice){loop, reuse->to.at, moved(m, loop, *from, 1),
                                     moved(m, loop, *to, -1), loop->begin, loop->end});
  fp_window_add(m, window, &(fp_symbolic_slice){loop, reuse->to.at, *to, *to, loop->begin, before});
}

static fp_terms in_sizes(fp_distance_model *m, const fp_reuse *reuse, fp_terms terms)
{
  for (unsigned v = m->chamber.count; v-- > m->size_count;)
    if (fp_terms_use(terms, v))
      terms = fp_terms_substitute(
          &m->scratch, terms, v,
          fp_linear_terms(&m->scratch, &reuse->positions[v - m->size_count + 1]));
  return fp_model_keep(m, terms);
}

static uint64_t mix(uint64_t hash, double value)
{
  hash = (hash ^ (uint64_t)(int64_t)value) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ (hash >> 29);
}

/* Many reuses of a nest have one window. */
static uint64_t key_of(const fp_distance_model *m, const fp_symbolic_window *window)
{
  uint64_t hash = 1;
  for (unsigned i = 0; i < window->count; i++) {
    const fp_symbolic_slice *slice = &window->items[i];
    hash = mix(mix(mix(hash, slice->loop->level), slice->begin), slice->end);
    hash = mix(mix(hash, fp_chamber_value(&m->chamber, &slice->first)),
               fp_chamber_value(&m->chamber, &slice->last));
    for (unsigned level = 1; level < slice->loop->level; level++)
      hash = mix(hash, fp_chamber_value(&m->chamber, &slice->at[level]));
  }
  return hash;
}

static fp_footprint_terms measure_window(fp_distance_model *m, const fp_reuse *reuse,
                                         const fp_symbolic_window *window)
{
  uint64_t key = key_of(m, window) + reuse->is_of_element;
  for (size_t i = m->windows.count; i-- > 0;)
    if (m->windows.items[i].key == key)
      return m->windows.items[i].footprint;
  fp_footprint_terms sum = {0};
  for (size_t a = 0; a < m->region->arrays.count; a++) {
    fp_footprint_terms own =
        fp_symbolic_footprint(m, window, m->region->arrays.items[a], reuse->is_of_element);
    sum.bytes = fp_terms_add(&m->scratch, sum.bytes, 1, own.bytes);
    sum.lines = fp_terms_add(&m->scratch, sum.lines, 1, own.lines);
  }
  sum = (fp_footprint_terms){in_sizes(m, reuse, sum.bytes), in_sizes(m, reuse, sum.lines)};
  if (!m->scratch.failed)
    FP_PUSH(m->arena, m->windows, (fp_measured_window){key, sum});
  return sum;
}

bool fp_measure_reuse(fp_distance_model *m, fp_reuse *reuse, fp_reuse_measure *measure)
{
  if (!complete(m, reuse))
    return false;
  fp_symbolic_window window;
  find_window(m, reuse, &window);
  measure->window = measure_window(m, reuse, &window);
  const fp_linear *step =
      fp_model_step(m, m->nest.references[reuse->to.reference].loops[reuse->level]);
  fp_terms span = fp_linear_terms(&m->scratch, &reuse->span);
  if (step && fp_chamber_value(&m->chamber, &reuse->span) == fp_chamber_value(&m->chamber, step))
    span = fp_terms_constant(&m->scratch, 1);
  else if (step)
    span = fp_terms_multiply(&m->scratch, span, fp_chamber_inverse(&m->chamber, step));
  measure->iterations = in_sizes(m, reuse, span);
  return !m->scratch.failed;
}
