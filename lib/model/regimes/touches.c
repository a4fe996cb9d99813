#include "model/regimes/touches.h"

#include <math.h>
#include <string.h>

/* Targets. */

static bool read_element(fp_distance_model *m, const fp_polyhedron *shape, fp_shape_values *values,
                         fp_target *target)
{
  bool happens = fp_symbolic_admits(m, &shape->given, values);
  for (unsigned d = 0; happens && d < target->array->rank; d++) {
    fp_linear *subscript = &target->element[d];
    fp_linear high;
    values->at[shape->inputs + d] = subscript;
    if (!fp_symbolic_bounds(m, &shape->levels[d], values, subscript, &high))
      return false;
    /* Floors may leave just one of the values within the bounds. */
    double last = fp_chamber_value(&m->chamber, &high);
    while (!(happens = fp_symbolic_admits(m, &shape->levels[d], values)) &&
           fp_chamber_value(&m->chamber, subscript) < last && fp_chamber_spend(&m->chamber, 1)) {
      int64_t numbers[FP_SHAPE_VALUES] = {0};
      for (unsigned v = 0; v < FP_SHAPE_VALUES; v++)
        numbers[v] = values->at[v] ? (int64_t)fp_chamber_value(&m->chamber, values->at[v]) : 0;
      subscript->constant +=
          (double)fp_level_gap(&shape->levels[d], numbers, (int)(shape->inputs + d));
    }
    double value = fp_chamber_value(&m->chamber, subscript);
    happens &= value <= last && fabs(value) <= FP_MAX_SYMBOLIC_VALUE;
    target->runs[0].first[d] = happens ? (int64_t)value : 0;
  }
  return happens;
}

bool fp_target_of(fp_distance_model *m, const fp_symbolic_moment *access, fp_target *target)
{
  const fp_nest_reference *reference = &m->nest.references[access->reference];
  const fp_polyhedra *images = &reference->images[reference->level];
  target->array = reference->source->array;
  target->run_count = 1;
  target->runs[0] = (fp_element_run){.count = 1};
  for (size_t i = 0; i < images->count; i++) {
    fp_shape_values values = {0};
    values.at[fp_set_inputs(m, access->at, reference->level + 1, &values)] =
        &access->at[reference->level];
    if (read_element(m, &images->items[i], &values, target))
      return true;
  }
  return false;
}

/* Carry what exceeds a short row into the subscripts before it. */
static void carry(const fp_dimension *dimensions, unsigned rank, int64_t *subscripts)
{
  for (unsigned d = rank - 1; d > 0 && dimensions[d].short_extent; d--) {
    int64_t excess = fp_floor_divide(subscripts[d], dimensions[d].short_extent);
    subscripts[d] -= excess * dimensions[d].short_extent;
    subscripts[d - 1] += excess;
  }
}

/* Return the element's offset in its line. */
static int64_t place_in_line(const fp_distance_model *m, const fp_target *target, double place)
{
  const fp_dimension *dimensions = m->dimensions[target->array->index];
  int64_t unit = m->line;
  int64_t address = 0;
  for (unsigned d = 0; d < target->array->rank; d++) {
    address +=
        (int64_t)fmod(dimensions[d].pitch, (double)m->line) * (target->runs[0].first[d] % m->line);
    unit = fp_gcd(unit, fp_address_unit(m, &dimensions[d], &target->element[d]));
  }
  int64_t least = ((address % unit) + unit) % unit;
  return least + (unit * (int64_t)ceil(place * (double)(m->line - unit) / (double)unit));
}

void fp_widen_to_line(const fp_distance_model *m, double place, fp_target *target)
{
  const fp_dimension *dimensions = m->dimensions[target->array->index];
  unsigned last = target->array->rank ? target->array->rank - 1 : 0;
  int64_t bytes = target->array->element_bytes;
  int64_t offset = place_in_line(m, target, place);
  fp_element_run next = target->runs[0];
  next.first[last] -= offset / bytes;
  int64_t left = (offset / bytes) + ((m->line - offset + bytes - 1) / bytes);
  int64_t row = dimensions[last].short_extent;
  for (target->run_count = 0; left > 0 && target->run_count < FP_MAX_LINE_ROWS;
       left -= next.count) {
    carry(dimensions, last + 1, next.first);
    next.count = row && row - next.first[last] < left ? row - next.first[last] : left;
    target->runs[target->run_count++] = next;
    next.first[last] += next.count;
  }
}

void fp_wrap_line(const fp_distance_model *m, fp_target *target)
{
  unsigned last = target->array->rank - 1;
  const fp_dimension *columns = &m->dimensions[target->array->index][last];
  if (!columns->extent || columns->short_extent)
    return;
  int64_t extent = (int64_t)fp_chamber_value(&m->chamber, columns->extent);
  fp_element_run other = target->runs[0];
  other.wraps = other.first[last] < 0 ? -1 : other.first[last] + other.count > extent;
  other.first[last] -= other.wraps * extent;
  other.first[last - 1] += other.wraps;
  if (other.wraps)
    target->runs[target->run_count++] = other;
}

/* The search, on numbers. */

typedef struct {
  const fp_polyhedron *shape;
  int64_t element[FP_MAX_RANK];
  int wraps;
} witness;

typedef struct {
  fp_distance_model *model;
  const fp_target *target;
  unsigned level;
  int64_t values[FP_SHAPE_VALUES];
  witness latest; /* of the last call of "touches" that found one */
} search;

static bool holds_run(const fp_polyhedron *shape, unsigned rank, const fp_element_run *run,
                      int64_t *values)
{
  bool holds = true;
  for (unsigned d = 0; holds && d < rank; d++) {
    int64_t *subscript = &values[shape->inputs + d];
    int64_t low = run->first[d];
    int64_t high = low + (d + 1 == rank ? run->count - 1 : 0);
    if (!fp_level_narrow(&shape->levels[d], values, &low, &high))
      return false;
    for (*subscript = low;
         !(holds = fp_level_admits(&shape->levels[d], values)) && *subscript < high;)
      ++*subscript;
  }
  return holds;
}

static bool touches(search *s, unsigned reference, int64_t first, int64_t last)
{
  const fp_polyhedra *images = &s->model->nest.references[reference].images[s->level];
  unsigned rank = s->target->array->rank;
  s->values[s->model->size_count + s->level] = first;
  s->values[s->model->size_count + s->level + 1] = last;
  for (size_t i = 0; first <= last && i < images->count; i++) {
    const fp_polyhedron *shape = &images->items[i];
    bool runs = fp_level_admits(&shape->given, s->values);
    for (unsigned r = 0; runs && r < s->target->run_count; r++)
      if (holds_run(shape, rank, &s->target->runs[r], s->values)) {
        s->latest.shape = shape;
        s->latest.wraps = s->target->runs[r].wraps;
        memcpy(s->latest.element, &s->values[shape->inputs], rank * sizeof(int64_t));
        return true;
      }
  }
  return false;
}

/* Return how far from the trip "end", against the direction "sign", the nearest touch lies. One
 * lies within "reach". */
static int64_t nearest_touch(search *s, unsigned reference, int64_t end, int64_t sign,
                             int64_t reach)
{
  int64_t low = 0;
  for (int64_t gallop = 0; low < reach; gallop = (4 * gallop) + 2) {
    int64_t middle = gallop < (reach - low) / 2 ? low + gallop : low + ((reach - low) / 2);
    int64_t other = end - (sign * middle);
    if (touches(s, reference, sign > 0 ? other : end, sign > 0 ? end : other))
      reach = middle;
    else
      low = middle + 1;
    gallop = gallop > reach ? reach : gallop;
  }
  return reach;
}

/* From numbers to a formula. */

/* If "constraint" fails and uses "variable", give the value at which it just holds. */
static bool solve_if_broken(const fp_chamber *chamber, fp_linear constraint, unsigned variable,
                            fp_linear *root)
{
  if (fp_chamber_value(chamber, &constraint) >= 0 || !fp_linear_uses(&constraint, variable))
    return false;
  *root = fp_linear_sum((fp_linear){0}, -1 / constraint.slopes[variable], &constraint);
  root->slopes[variable] = 0;
  return true;
}

static bool solve_level(fp_distance_model *m, const fp_shape_level *level, fp_shape_values *values,
                        const fp_linear *subscript, fp_linear *root)
{
  unsigned variable = m->chamber.count - 1;
  for (size_t b = 0; subscript && b < level->bounds.count; b++) {
    const fp_form *bound = &level->bounds.items[b];
    fp_linear sum = fp_linear_sum(fp_form_linear(bound, values), (double)bound->factor, subscript);
    if (solve_if_broken(&m->chamber, sum, variable, root))
      return true;
  }
  fp_set_floors(m, level, values);
  for (size_t t = 0; t < level->tests.count; t++)
    if (solve_if_broken(&m->chamber, fp_form_linear(&level->tests.items[t], values), variable,
                        root))
      return true;
  return false;
}

/* A slice that began just beyond "trip" would miss the witness, by the constraint that sets it.
 */
static fp_linear formula_of(const search *s, const fp_symbolic_slice *slice, int64_t sign,
                            int64_t trip)
{
  fp_distance_model *m = s->model;
  const fp_polyhedron *shape = s->latest.shape;
  fp_linear root = sign > 0 ? slice->last : slice->first;
  if (fp_chamber_value(&m->chamber, &root) == (double)trip)
    return root;
  unsigned count = m->chamber.count;
  fp_linear beyond = fp_chamber_push(&m->chamber, (double)(trip + sign), 1, true);
  m->chamber.fixed = m->chamber.count;
  fp_shape_values values;
  fp_set_slice(m, slice, &values);
  values.at[m->size_count + s->level + (sign < 0)] = &beyond;
  fp_linear element[FP_MAX_RANK];
  bool is_solved = solve_level(m, &shape->given, &values, NULL, &root);
  for (unsigned d = 0; !is_solved && d < s->target->array->rank; d++) {
    element[d] = s->target->element[d];
    if (s->latest.wraps && d + 1 == s->target->array->rank)
      fp_linear_add(&element[d], -s->latest.wraps,
                    m->dimensions[s->target->array->index][d].extent);
    fp_chamber_shift_to(&m->chamber, &element[d], (double)s->latest.element[d]);
    values.at[shape->inputs + d] = &element[d];
    is_solved = solve_level(m, &shape->levels[d], &values, &element[d], &root);
  }
  m->chamber.fixed = m->chamber.count = count;
  fp_chamber_shift_to(&m->chamber, &root, (double)trip);
  return root;
}

/* Of the tiles that hold an element, the real one is usually that of the access it came from. */
static void snap_to_origin(const fp_distance_model *m, fp_linear *trip, double sign, double first,
                           const fp_linear *step)
{
  const fp_chamber *chamber = &m->chamber;
  double found = fp_chamber_value(chamber, trip);
  fp_chamber_snap(chamber, trip, sign, first, step);
  double origin = fp_chamber_value(chamber, trip);
  for (unsigned v = m->size_count; origin != found && v < chamber->count; v++)
    if (chamber->variables[v].is_smooth && chamber->at.at[v] == origin)
      *trip = fp_linear_variable(v);
}

static bool read_numbers(search *s, const fp_symbolic_slice *slice)
{
  fp_shape_values forms;
  fp_set_slice(s->model, slice, &forms);
  for (unsigned v = 0; v < s->model->size_count + s->level + 2; v++) {
    double value = fp_chamber_value(&s->model->chamber, forms.at[v]);
    if (!(fabs(value) <= FP_MAX_SYMBOLIC_VALUE))
      return false;
    s->values[v] = (int64_t)value;
  }
  return true;
}

bool fp_find_trip(fp_distance_model *m, const fp_target *target, const fp_symbolic_slice *slice,
                  bool is_last, fp_symbolic_moment *found)
{
  search s = {m, target, slice->loop->level, {0}, {0}};
  m->scratch.failed |= !read_numbers(&s, slice);
  if (!fp_chamber_spend(&m->chamber, 1 + ((slice->end - slice->begin) / 16)))
    return false;
  int64_t first = s.values[m->size_count + s.level];
  int64_t last = s.values[m->size_count + s.level + 1];
  int64_t sign = is_last ? 1 : -1;
  int64_t end = is_last ? last : first;
  int64_t best = last - first + 1;
  for (unsigned i = slice->begin; i < slice->end && best > 0; i++) {
    unsigned r = is_last ? slice->end - 1 - (i - slice->begin) : i;
    if (m->nest.references[r].source->array != target->array ||
        !touches(&s, r, is_last ? last - best + 1 : first, is_last ? last : first + best - 1))
      continue;
    best = nearest_touch(&s, r, end, sign, best - 1);
    found->reference = r;
  }
  if (!s.latest.shape)
    return false;
  if (found->at != slice->at)
    memcpy(found->at, slice->at, s.level * sizeof *found->at);
  found->at[s.level] = formula_of(&s, slice, sign, end - (sign * best));
  const fp_linear *step = fp_model_step(m, slice->loop);
  if (step)
    snap_to_origin(m, &found->at[s.level], (double)-sign, (double)first, step);
  return true;
}

bool fp_find_access(fp_distance_model *m, const fp_target *target, unsigned level, bool is_last,
                    fp_symbolic_moment *found)
{
  while (level++ < m->nest.references[found->reference].level) {
    const fp_nest_loop *loop = m->nest.references[found->reference].loops[level];
    fp_symbolic_slice run = {loop, found->at, .begin = loop->begin, .end = loop->end};
    if (!fp_symbolic_trips(m, loop, found->at, &run.first, &run.last) ||
        !fp_find_trip(m, target, &run, is_last, found))
      return false;
  }
  return true;
}
