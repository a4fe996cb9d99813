#include "model/misses/slice.h"

fp_slice fp_whole_region(const fp_compiled_nest *nest)
{
  static const int64_t no_trips[FP_LEVELS] = {0};
  return (fp_slice){nest->loops, no_trips, 0, 0, 0, nest->loops->end};
}

static void append(fp_window *window, fp_slice slice)
{
  if (slice.first <= slice.last && slice.begin < slice.end)
    window->items[window->count++] = slice;
}

/* The trip of the loop at "level" that holds "moment", and the node in it that does. */
static fp_slice trip_of(const fp_compiled_nest *nest, const fp_moment *moment, unsigned level,
                        unsigned *node_begin, unsigned *node_end)
{
  const fp_nest_loop *loop = nest->references[moment->reference].loops[level];
  fp_node_of(nest, moment->reference, level, node_begin, node_end);
  return (fp_slice){loop, moment->at, moment->at[level], moment->at[level], loop->begin, loop->end};
}

/* Add what lies between the two in one run of the loop at "level". NULL stands for the run's ends.
 */
static void append_level(fp_window *window, const fp_compiled_nest *nest, const fp_moment *from,
                         const fp_moment *to, unsigned level)
{
  unsigned unused;
  unsigned after = 0;
  unsigned before = 0;
  fp_slice rest = from ? trip_of(nest, from, level, &unused, &after) : (fp_slice){0};
  fp_slice start = to ? trip_of(nest, to, level, &before, &unused) : (fp_slice){0};
  fp_slice middle = from ? rest : start;
  if (!from || !to)
    fp_loop_trips(middle.loop, middle.at, &middle.first, &middle.last);
  middle.first = from ? rest.last + 1 : middle.first;
  middle.last = to ? start.first - 1 : middle.last;
  rest.begin = after;
  start.end = before;
  if (from && to && rest.first == start.first) {
    rest.end = before;
    append(window, rest);
    return;
  }
  append(window, rest);
  append(window, middle);
  append(window, start);
}

unsigned fp_parting_level(const fp_compiled_nest *nest, const fp_moment *a, const fp_moment *b)
{
  const fp_nest_reference *first = &nest->references[a->reference];
  const fp_nest_reference *second = &nest->references[b->reference];
  unsigned level = 0;
  while (level < first->level && level < second->level && a->at[level] == b->at[level] &&
         first->loops[level + 1] == second->loops[level + 1])
    level++;
  return level;
}

void fp_window_between(fp_window *window, const fp_compiled_nest *nest, const fp_moment *from,
                       const fp_moment *to)
{
  unsigned parting = from && to ? fp_parting_level(nest, from, to) : 0;
  window->count = 0;
  for (unsigned level = from ? nest->references[from->reference].level : 0; level > parting;
       level--)
    append_level(window, nest, from, NULL, level);
  if (from || to)
    append_level(window, nest, from, to, parting);
  else
    append(window, fp_whole_region(nest));
  for (unsigned level = parting + 1; to && level <= nest->references[to->reference].level; level++)
    append_level(window, nest, NULL, to, level);
}

void fp_window_include(fp_window *window, const fp_compiled_nest *nest, const fp_moment *moment)
{
  unsigned begin;
  unsigned end;
  fp_slice own = trip_of(nest, moment, nest->references[moment->reference].level, &begin, &end);
  own.begin = begin;
  own.end = end;
  append(window, own);
}

static bool happens(const fp_nest_reference *reference, const int64_t *at)
{
  int64_t values[FP_SHAPE_VALUES];
  fp_copy_trips(values, at, reference->level + 1);
  values[reference->level + 1] = at[reference->level];
  const fp_polyhedra *images = &reference->images[reference->level];
  for (size_t i = 0; i < images->count; i++) {
    int64_t low = INT64_MIN;
    int64_t high = INT64_MAX;
    if (fp_level_admits(&images->items[i].given, values) &&
        fp_level_narrow(images->items[i].levels, values, &low, &high))
      return true;
  }
  return false;
}

/* Two-point Gauss quadrature, which is exact for the cubics that triangular nests give. */
static double slice_accesses(const fp_compiled_nest *nest, const fp_slice *slice, int64_t *at)
{
  static const double nodes[] = {0.2113, 0.7887};
  unsigned level = slice->loop->level;
  double trips = (double)(slice->last - slice->first + 1);
  int probes = trips > 1 ? 2 : 1;
  double sum = 0;
  bool does_happen = false;
  for (int probe = 0; probe < probes; probe++) {
    at[level] = slice->first + (int64_t)(nodes[probe] * trips);
    for (unsigned r = slice->begin; r < slice->end;) {
      const fp_nest_reference *reference = &nest->references[r];
      if (reference->level == level) {
        /* A leader's followers happen when it does. */
        if (r == slice->begin || reference->leader != reference[-1].leader)
          does_happen = happens(reference, at);
        sum += does_happen;
        r++;
        continue;
      }
      const fp_nest_loop *loop = reference->loops[level + 1];
      fp_slice inner = {loop, at, 0, 0, loop->begin, loop->end};
      if (fp_loop_trips(loop, at, &inner.first, &inner.last))
        sum += slice_accesses(nest, &inner, at);
      r = loop->end;
    }
  }
  return sum * trips / probes;
}

double fp_window_accesses(const fp_compiled_nest *nest, const fp_window *window)
{
  double sum = 0;
  for (unsigned i = 0; i < window->count; i++) {
    int64_t at[FP_LEVELS];
    fp_copy_trips(at, window->items[i].at, window->items[i].loop->level);
    sum += slice_accesses(nest, &window->items[i], at);
  }
  return sum;
}
