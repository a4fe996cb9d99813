/* If one trip of a loop stays in a cache, the loop fetches each of its lines once, except for those
 * that an index picks from more than the cache holds. Otherwise every trip starts cold. A dirty
 * line is written back as often as it is fetched. */
#include "layout/traffic.h"

#include <math.h>
#include <stdlib.h>

static const double USABLE_SHARE = 0.8;
/* A write-back need not be waited for. */
static const double WRITE_BACK_SHARE = 0.5;
/* Cycles for an access with its share of the arithmetic, outside a vector. */
static const double SCALAR_CYCLES = 1.5;
static const double FLOPS_A_CYCLE = 2;

double fp_traffic_total(const fp_traffic *traffic)
{
  return traffic->fetch_cycles + traffic->write_cycles + traffic->core_cycles;
}

void fp_traffic_add(fp_traffic *sum, const fp_traffic *term, double factor)
{
  for (unsigned c = 0; c < FP_MAX_CACHES; c++) {
    sum->fetched[c] += factor * term->fetched[c];
    sum->written_back[c] += factor * term->written_back[c];
  }
  sum->fetch_cycles += factor * term->fetch_cycles;
  sum->write_cycles += factor * term->write_cycles;
  sum->core_cycles += factor * term->core_cycles;
}

enum { ALL = 0, OWN = 1, WRITTEN = 2 };

/* Put those of the loop's references into the scratch, sorted, and return how many. */
static size_t collect(fp_traffic_model *model, const fp_surveyed_loop *loop,
                      const fp_placing *placings, unsigned which)
{
  size_t count = 0;
  for (size_t r = 0; r < loop->references.count; r++) {
    const fp_surveyed_reference *each = loop->references.items[r];
    if ((!(which & OWN) || each->loop == loop) && (!(which & WRITTEN) || each->is_written))
      model->scratch[count++] = fp_place_reference(each, placings);
  }
  model->work += count;
  qsort(model->scratch, count, sizeof(fp_placed), fp_compare_placed);
  return count;
}

static bool is_affine(const fp_surveyed_loop *loop)
{
  for (size_t r = 0; r < loop->references.count; r++) {
    const fp_surveyed_reference *each = loop->references.items[r];
    if ((each->row.scatters | each->column.scatters) >> loop->depth)
      return false;
  }
  return !loop->has_call;
}

static bool is_planned(const fp_traffic_model *model, const fp_surveyed_loop *loop)
{
  return loop->is_planned || (model->expects_planning && loop->children.count && is_affine(loop));
}

/* A planned loop is taken to be tiled perfectly, unless it only repeats its body. */
static bool is_tiled(const fp_traffic_model *model, const fp_surveyed_loop *loop)
{
  for (size_t r = 0; r < loop->references.count; r++) {
    const fp_surveyed_reference *each = loop->references.items[r];
    if (each->row.steps[loop->depth] || each->column.steps[loop->depth])
      return is_planned(model, loop);
  }
  return false;
}

/* Add "times" runs of "loop" at one level. */
static void add_misses(fp_traffic_model *model, const fp_surveyed_loop *loop,
                       const fp_placing *placings, unsigned level, double times, fp_traffic *sum)
{
  const fp_cache *cache = &model->machine->caches[level];
  double capacity = USABLE_SHARE * (double)fp_cache_lines(cache);
  size_t count = collect(model, loop, placings, ALL);
  fp_touched trip = fp_lines_touched(model->scratch, count, loop->depth + 1, cache);
  unsigned which = ALL;
  unsigned depth = loop->depth;
  if ((trip.lines > capacity || trip.is_crowded) && !is_tiled(model, loop)) {
    times *= loop->trips;
    for (size_t c = 0; c < loop->children.count; c++)
      add_misses(model, loop->children.items[c], placings, level, times, sum);
    which = OWN;
    depth++;
    count = collect(model, loop, placings, which);
  }
  fp_touched all = fp_lines_touched(model->scratch, count, depth, cache);
  count = collect(model, loop, placings, which | WRITTEN);
  fp_touched dirty = fp_lines_touched(model->scratch, count, depth, cache);

  double lost = all.scattered > capacity ? 1 - (capacity / all.scattered) : 0;
  double fetched = times * (all.lines + (lost * all.repeats));
  double written = times * (dirty.lines + (lost * dirty.repeats));
  fp_miss_cost cost = fp_cost_of_missing(model->machine, level);
  sum->fetched[level] += fetched * (double)cache->line;
  sum->written_back[level] += written * (double)cache->line;
  sum->fetch_cycles +=
      (fetched * cost.line) + (times * (all.runs + (lost * all.repeats)) * cost.run);
  sum->write_cycles += written * cost.line * WRITE_BACK_SHARE;
}

/* The planner may move any loop innermost. */
static bool is_contiguous(const fp_placed *touch, const fp_surveyed_loop *loop, bool in_any_loop)
{
  for (; loop; loop = in_any_loop ? loop->parent : NULL)
    if (fabs(fp_placed_stride(touch, loop->depth)) == touch->bytes)
      return true;
  return false;
}

/* Compilers unroll short loops whole, and then vectorise the loop around them. */
static bool ends_up_innermost(const fp_surveyed_loop *loop)
{
  enum { WHOLE_UNROLL = 32 };
  for (size_t c = 0; c < loop->children.count; c++) {
    const fp_surveyed_loop *child = loop->children.items[c];
    if (child->is_guessed || child->trips > WHOLE_UNROLL || !ends_up_innermost(child))
      return false;
  }
  return !loop->has_call;
}

bool fp_is_gathered(const fp_surveyed_reference *reference, const fp_surveyed_loop *loop)
{
  return reference->row.scatters >> loop->depth & 1 && ends_up_innermost(loop);
}

static double flops_of_a_trip(const fp_surveyed_loop *loop)
{
  double flops = loop->flops;
  for (size_t c = 0; c < loop->children.count; c++)
    flops += loop->children.items[c]->trips * flops_of_a_trip(loop->children.items[c]);
  return flops;
}

/* A loop that gathers from a group is kept scalar, and its arithmetic with it. */
static double cycles_lost_to_scalars(const fp_traffic_model *model, const fp_surveyed_loop *loop,
                                     const fp_placing *placings)
{
  for (size_t r = 0; r < loop->references.count; r++) {
    const fp_surveyed_reference *each = loop->references.items[r];
    double lanes = fmax(1, model->machine->vector_bytes / (double)each->array->element_bytes);
    if (placings[each->array->index].is_grouped && fp_is_gathered(each, loop))
      return flops_of_a_trip(loop) / FLOPS_A_CYCLE * (1 - (1 / lanes));
  }
  return 0;
}

/* A check of the column costs a branch an access, and the loop its vectors. */
static size_t count_checks(const fp_placed *touches, size_t count)
{
  size_t checks = 0;
  for (const fp_placed *touch = touches; touch < touches + count; touch++) {
    const fp_surveyed_reference *each = touch->reference;
    checks += each->is_checked && fp_subscript_moves(&each->column, each->loop->depth) &&
              touch->placing->row_bytes != touch->placing->column_bytes * each->array->columns;
  }
  return checks;
}

static double core_cycles(fp_traffic_model *model, const fp_surveyed_loop *loop,
                          const fp_placing *placings, bool is_in_plan)
{
  is_in_plan |= is_planned(model, loop);
  size_t count = collect(model, loop, placings, OWN);
  size_t checks = count_checks(model->scratch, count);
  bool has_vectors = !loop->children.count && is_affine(loop) && !checks;
  double cycles = cycles_lost_to_scalars(model, loop, placings) + (double)checks;
  for (size_t i = 0; i < count; i++) {
    const fp_placed *touch = &model->scratch[i];
    if (i && !fp_compare_placed(touch - 1, touch))
      continue;
    double lanes = fmin(loop->trips, model->machine->vector_bytes / touch->bytes);
    bool is_vector = has_vectors && is_contiguous(touch, loop, is_in_plan);
    cycles += SCALAR_CYCLES / (is_vector ? fmax(1, lanes) : 1);
  }
  for (size_t c = 0; c < loop->children.count; c++)
    cycles += core_cycles(model, loop->children.items[c], placings, is_in_plan);
  return cycles * loop->trips;
}

fp_traffic fp_nest_traffic(fp_traffic_model *model, const fp_surveyed_loop *nest,
                           const fp_placing *placings)
{
  double runs = nest->function->runs;
  for (const fp_surveyed_loop *outer = nest->parent; outer; outer = outer->parent)
    runs *= outer->trips;
  fp_traffic traffic = {.core_cycles = runs * core_cycles(model, nest, placings, false)};
  for (unsigned level = 0; level < model->machine->cache_count; level++) {
    bool stays_warm = model->bytes <= USABLE_SHARE * (double)model->machine->caches[level].bytes;
    add_misses(model, nest, placings, level, stays_warm ? 1 : runs, &traffic);
  }
  return traffic;
}

double fp_nest_occupancy(fp_traffic_model *model, const fp_surveyed_loop *nest,
                         const fp_placing *placings, const fp_cache *cache)
{
  size_t count = collect(model, nest, placings, ALL);
  fp_touched all = fp_lines_touched(model->scratch, count, nest->depth, cache);
  return all.is_crowded ? INFINITY : fmax(all.lines, all.scattered) / (double)fp_cache_lines(cache);
}
