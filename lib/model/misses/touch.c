/* The line is turned into subscripts. With those, each constraint of a reference's image bounds the
 * trips that can touch it, which mostly leaves the answer at the near end. Bisection does the rest.
 */
#include "model/misses/touch.h"

#include "support/number.h"

typedef struct {
  int64_t first, last;
} trip_range;

static int64_t clamped(int64_t value, int64_t limit)
{
  return value > limit ? limit : value < -limit ? -limit : value;
}

/* The elements of the array that start in the line, or NULL if there are none. */
static const fp_line_elements *elements_of(fp_memory *memory, unsigned array, int64_t line)
{
  const fp_placement *place = &memory->places[array];
  int64_t low = line << memory->line_bits;
  int64_t high = low + (INT64_C(1) << memory->line_bits) - 1;
  if (high < place->begin || low >= place->end || place->strides[0] == 0)
    return NULL;
  fp_line_elements *found = &memory->elements;
  if (found->rank && found->array == array && found->line == line)
    return found;
  unsigned rank = memory->nest->region->arrays.items[array]->rank;
  low += place->strides[rank - 1] - 1 - place->base;
  high -= place->base;
  found->array = array;
  found->line = line;
  found->rank = rank;
  bool is_one_row = true;
  for (unsigned d = 0; d < rank; d++) {
    found->first[d] = fp_floor_divide(low, place->strides[d]);
    found->last[d] = fp_floor_divide(high, place->strides[d]);
    low -= found->first[d] * place->strides[d];
    high -= found->last[d] * place->strides[d];
    found->is_box = is_one_row && found->first[d] <= found->last[d];
    found->least[d] = is_one_row ? clamped(found->first[d], memory->nest->magnitude) : 0;
    found->most[d] =
        clamped(is_one_row ? found->last[d] : place->strides[d - 1] / place->strides[d],
                memory->nest->magnitude);
    is_one_row &= found->first[d] == found->last[d];
  }
  return found;
}

/* Does the shape, from coordinate "d" on, hold one of the elements? The flags say whether the outer
 * coordinates are those of the first element, and of the last. */
static bool reaches(const fp_polyhedron *shape, int64_t *values, const fp_line_elements *elements,
                    unsigned d, bool is_first, bool is_last)
{
  int64_t low = is_first ? elements->first[d] : 0;
  int64_t high = is_last ? elements->last[d] : elements->most[d];
  if (!fp_level_narrow(&shape->levels[d], values, &low, &high))
    return false;
  for (int64_t x = low; x <= high; x++) {
    values[shape->inputs + d] = x;
    if (fp_level_admits(&shape->levels[d], values) &&
        (d + 1 == elements->rank ||
         reaches(shape, values, elements, d + 1, is_first && x == elements->first[d],
                 is_last && x == elements->last[d])))
      return true;
  }
  return false;
}

/* One reference's images at one level, within the outer trips that "values" starts with. */
typedef struct {
  fp_memory *memory;
  const fp_line_elements *elements;
  const fp_polyhedra *images;
  const fp_plain_range *box; /* the same, or NULL */
  int level;
  int64_t values[FP_SHAPE_VALUES];
} search;

static void begin_search(search *s, fp_memory *memory, const fp_slice *slice)
{
  s->memory = memory;
  s->level = (int)slice->loop->level;
  fp_slice_inputs(slice, s->values);
}

static void aim(search *s, const fp_nest_reference *reference)
{
  s->images = &reference->images[s->level];
  s->box = s->elements->is_box ? reference->boxes[s->level] : NULL;
}

static bool box_touches(const search *s)
{
  bool does = true;
  for (unsigned d = 0; d < s->elements->rank; d++) {
    int64_t low = fp_plain_value(&s->box[d].low, s->values);
    int64_t high = fp_plain_value(&s->box[d].high, s->values);
    does &= (low <= high) & (low <= s->elements->last[d]) & (high >= s->elements->first[d]);
  }
  return does;
}

static bool touches(search *s, int64_t first, int64_t last)
{
  s->values[s->level] = first;
  s->values[s->level + 1] = last;
  if (s->box) {
    s->memory->work++;
    return box_touches(s);
  }
  for (const fp_polyhedron *shape = s->images->items; shape < s->images->items + s->images->count;
       shape++) {
    s->memory->work++;
    /* The coordinates refuse most, so they go first unless they need floors of the inputs. */
    bool has_floors = shape->given.floors.count > 0;
    if ((!has_floors || fp_level_admits(&shape->given, s->values)) &&
        reaches(shape, s->values, s->elements, 0, true, true) &&
        (has_floors || fp_level_admits(&shape->given, s->values)))
      return true;
  }
  return false;
}

/* Keep the trips in which "form + constant >= 0" can hold for one of the elements. */
static inline bool narrow_by_form(const search *s, const fp_form *form, int64_t constant,
                                  trip_range *trips)
{
  int64_t slope = 0;
  int64_t sum = form->constant + constant;
  for (const fp_form_term *term = form->terms; term < form->terms + form->count; term++) {
    int d = term->value - s->level - 2;
    if (d < -2)
      sum += term->factor * s->values[term->value];
    else if (d < 0)
      slope += term->factor;
    else if (d < (int)s->elements->rank)
      sum += term->factor * (term->factor > 0 ? s->elements->most : s->elements->least)[d];
    else
      return true; /* a floor */
  }
  if (slope > 0) {
    int64_t limit = -(slope == 1 ? sum : fp_floor_divide(sum, slope));
    trips->first = limit > trips->first ? limit : trips->first;
  } else if (slope < 0) {
    int64_t limit = slope == -1 ? sum : fp_floor_divide(sum, -slope);
    trips->last = limit < trips->last ? limit : trips->last;
  }
  return slope ? trips->first <= trips->last : sum >= 0;
}

static bool narrow_by_tests(const search *s, const fp_polyhedron *shape, trip_range *trips)
{
  for (size_t t = 0; t < shape->given.tests.count; t++)
    if (!narrow_by_form(s, &shape->given.tests.items[t], 0, trips))
      return false;
  return true;
}

static void widen(trip_range *hull, trip_range trips)
{
  hull->first = trips.first < hull->first ? trips.first : hull->first;
  hull->last = trips.last > hull->last ? trips.last : hull->last;
}

static bool narrow_by_shape(const search *s, const fp_polyhedron *shape, trip_range *trips)
{
  for (unsigned d = 0; d < s->elements->rank; d++) {
    const fp_form_list *bounds = &shape->levels[d].bounds;
    for (const fp_form *form = bounds->items; form < bounds->items + bounds->count; form++)
      if (!narrow_by_form(
              s, form,
              form->factor * (form->factor > 0 ? s->elements->most : s->elements->least)[d], trips))
        return false;
  }
  return narrow_by_tests(s, shape, trips);
}

/* Drop trips from both ends that cannot touch the line. False if none is left. */
static bool narrow_trips(const search *s, trip_range *trips)
{
  trip_range hull = {INT64_MAX, INT64_MIN};
  for (size_t i = 0; i < s->images->count; i++) {
    trip_range own = *trips;
    s->memory->work++;
    if (narrow_by_shape(s, &s->images->items[i], &own))
      widen(&hull, own);
  }
  *trips = hull;
  return hull.first <= hull.last;
}

bool fp_narrow_to_arrays(fp_memory *memory, fp_slice *slice, const fp_nest_loop *inner,
                         unsigned first_array, unsigned array_end)
{
  static const fp_line_elements no_elements;
  const fp_nest_reference *references = memory->nest->references;
  trip_range hull = {INT64_MAX, INT64_MIN};
  search s;
  begin_search(&s, memory, slice);
  s.elements = &no_elements;
  for (unsigned a = first_array; a < array_end; a++)
    for (unsigned r = inner->first_of_array[a]; r < inner->end; r = references[r].next_of_array) {
      const fp_polyhedra *images = &references[r].images[s.level];
      for (size_t i = 0; i < images->count; i++) {
        trip_range own = {slice->first, slice->last};
        if (narrow_by_tests(&s, &images->items[i], &own))
          widen(&hull, own);
      }
      if (hull.first == slice->first && hull.last == slice->last)
        return true;
    }
  slice->first = hull.first;
  slice->last = hull.last;
  return hull.first <= hull.last;
}

/* Find the first or the last of the trips that touches the line. */
static bool find_trip(search *s, trip_range trips, bool is_last, int64_t *found)
{
  if (trips.first > trips.last || (trips.first < trips.last && !narrow_trips(s, &trips)))
    return false;
  int64_t near = is_last ? trips.last : trips.first;
  if (touches(s, near, near)) {
    *found = near;
    return true;
  }
  if (trips.first == trips.last || !touches(s, trips.first, trips.last))
    return false;
  while (trips.first < trips.last) {
    int64_t middle = trips.first + ((trips.last - trips.first) / 2);
    if (is_last ? touches(s, middle + 1, trips.last) : !touches(s, trips.first, middle))
      trips.first = middle + 1;
    else
      trips.last = middle;
  }
  *found = trips.first;
  return true;
}

bool fp_window_touches(fp_memory *memory, const fp_window *window, int64_t line)
{
  const fp_compiled_nest *nest = memory->nest;
  search s;
  for (unsigned a = 0; a < nest->region->arrays.count; a++) {
    s.elements = elements_of(memory, a, line);
    for (unsigned i = 0; s.elements && i < window->count; i++) {
      const fp_slice *slice = &window->items[i];
      begin_search(&s, memory, slice);
      for (unsigned r = fp_first_of_array(nest, slice, a); r < slice->end;
           r = nest->references[r].next_of_array) {
        aim(&s, &nest->references[r]);
        if (nest->references[r].cover < (int)slice->begin && touches(&s, slice->first, slice->last))
          return true;
      }
    }
  }
  return false;
}

static bool can_answer(const fp_nest_reference *reference, const fp_slice *slice,
                       fp_touch_query query)
{
  if (query.writes_only)
    return reference->source->kind == FP_WRITE;
  return query.is_last || reference->cover < (int)slice->begin;
}

/* Find the trip that is asked for, and the first or last reference that touches the line in it. */
static bool find_at_level(fp_memory *memory, const fp_slice *slice, fp_touch_query query,
                          int64_t *trip, unsigned *reference)
{
  const fp_compiled_nest *nest = memory->nest;
  bool is_found = false;
  search s;
  begin_search(&s, memory, slice);
  for (unsigned a = 0; a < nest->region->arrays.count; a++) {
    s.elements = elements_of(memory, a, query.line);
    for (unsigned r = s.elements ? fp_first_of_array(nest, slice, a) : slice->end; r < slice->end;
         r = nest->references[r].next_of_array) {
      trip_range trips = {slice->first, slice->last};
      if (is_found && query.is_last)
        trips.first = *trip + (r < *reference);
      else if (is_found)
        trips.last = *trip - (r > *reference);
      aim(&s, &nest->references[r]);
      if (can_answer(&nest->references[r], slice, query) &&
          find_trip(&s, trips, query.is_last, trip)) {
        *reference = r;
        is_found = true;
      }
    }
  }
  return is_found;
}

bool fp_find_touch(fp_memory *memory, const fp_slice *slice, fp_touch_query query, fp_moment *found)
{
  fp_slice rest = *slice;
  int64_t trip = 0;
  unsigned index = 0;
  while (find_at_level(memory, &rest, query, &trip, &index)) {
    unsigned level = rest.loop->level;
    for (unsigned outer = 0; rest.at != found->at && outer < level; outer++)
      found->at[outer] = rest.at[outer];
    found->at[level] = trip;
    found->reference = index;
    const fp_nest_reference *reference = &memory->nest->references[index];
    if (reference->level == level)
      return true;
    rest.loop = reference->loops[level + 1];
    rest.at = found->at;
    rest.begin = query.is_last ? rest.loop->begin : index;
    rest.end = query.is_last ? index + 1 : rest.loop->end;
    if (!fp_loop_trips(rest.loop, rest.at, &rest.first, &rest.last))
      break;
  }
  return false;
}

bool fp_find_touch_between(fp_memory *memory, const fp_moment *from, const fp_moment *to,
                           fp_touch_query query, fp_moment *found)
{
  fp_window window;
  fp_window_between(&window, memory->nest, from, to);
  for (unsigned i = 0; i < window.count; i++)
    if (fp_find_touch(memory, &window.items[query.is_last ? window.count - 1 - i : i], query,
                      found))
      return true;
  return false;
}
