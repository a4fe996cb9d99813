/* The thread's instances become a region of their own that runs twice, so that the model of misses
 * gives a cold run and a warm one at once. */
#include "model/time/thread.h"

#include "model/misses/predict.h"
#include "model/time/chunks.h"
#include "region/bind.h"
#include "support/budget.h"

#include <math.h>

enum { SHARE_OPERATIONS = 2000000 };

typedef struct {
  const fp_timed_region *timed;
  unsigned threads;
  isl_set **own;             /* by statement */
  double *instances;         /* the same */
  fp_exchanges *cold, *warm; /* by reference */
  const fp_prediction *misses;
  double footprint;
  double distances[FP_MAX_CACHES + 1];
} thread_model;

double fp_loop_runs(const fp_region *region, const fp_loop *loop, isl_set *const *own)
{
  if (!loop || !loop->depth)
    return 1;
  fp_budget budget = fp_budget_begin(region->isl, SHARE_OPERATIONS);
  isl_set *starts =
      isl_set_project_out(fp_loop_iterations(region, loop, own), isl_dim_set, loop->depth, 1);
  fp_budget_end(budget);
  fp_wide runs = 0;
  return fp_count_points(starts, &runs) ? (double)runs : -1;
}

static bool find_instances(const thread_model *m, unsigned thread, bool heeds_chunks)
{
  const fp_region *region = m->timed->region;
  for (size_t s = 0; s < region->statements.count; s++) {
    fp_wide count = 0;
    fp_budget budget = fp_budget_begin(region->isl, SHARE_OPERATIONS);
    m->own[s] =
        fp_thread_instances(region, region->statements.items[s], thread, m->threads, heeds_chunks);
    if (!fp_budget_end(budget) || !fp_count_points(isl_set_copy(m->own[s]), &count))
      return false;
    m->instances[s] = (double)count;
  }
  return true;
}

/* The thread's part of each data cache. */
static void divide_caches(fp_machine *machine, const fp_machine *whole, unsigned threads)
{
  *machine = *whole;
  machine->level_count = machine->cache_count;
  for (unsigned level = 0; level < machine->cache_count; level++) {
    fp_cache *cache = &machine->caches[level];
    int64_t lines = (int64_t)fmax(1, fp_cache_share(whole, level, threads) / (double)cache->line);
    cache->ways = cache->ways < lines ? cache->ways : lines;
    cache->bytes = (lines - (lines % cache->ways)) * cache->line;
  }
}

/* The geometric mean of the reuse distances that end in each level. */
static void find_distances(thread_model *m, const fp_machine *machine)
{
  const fp_locality *locality = &m->misses->locality;
  double logs[FP_MAX_CACHES + 1] = {0}, reuses[FP_MAX_CACHES + 1] = {0};
  unsigned level = 0;
  m->footprint = locality->first_touches * (double)locality->line;
  for (size_t i = 1; i < locality->curve.count; i++) {
    const fp_curve_point *point = &locality->curve.items[i];
    double bytes = point->lines >= locality->first_touches
                       ? m->footprint
                       : sqrt(point->lines * point[-1].lines) * (double)locality->line;
    while (level < machine->cache_count && bytes > (double)machine->caches[level].bytes)
      level++;
    logs[level] += point->reuses * log(fmax(1, bytes));
    reuses[level] += point->reuses;
  }
  for (level = 0; level <= machine->cache_count; level++)
    m->distances[level] = reuses[level] > 0 ? exp(logs[level] / reuses[level]) : 0;
}

static bool predict_misses(thread_model *m)
{
  const fp_timed_region *timed = m->timed;
  size_t count = timed->region->statements.count;
  fp_error error = {0};
  fp_machine *machine = FP_NEW(timed->arena, fp_machine);
  fp_region *twice = machine ? fp_region_repeat(timed->source, 2, &error) : NULL;
  if (!twice)
    return false;
  for (size_t s = 0; s < twice->statements.count; s++) {
    fp_statement *statement = twice->statements.items[s];
    isl_id *name = isl_set_get_tuple_id(statement->domain);
    isl_set_free(statement->domain);
    statement->domain = isl_set_set_tuple_id(isl_set_copy(m->own[s % count]), name);
  }
  divide_caches(machine, timed->machine, m->threads);
  m->misses = fp_predict_roughly(twice, machine, timed->arena, &error);
  fp_region_free(twice);
  if (m->misses)
    find_distances(m, machine);
  return m->misses != NULL;
}

/* In bytes, in the innermost loop that moves it. */
static double stride_of(const fp_access_shape *shape)
{
  for (unsigned d = shape->reference->statement->depth; d-- > 0;)
    if (shape->loops >> d & 1)
      return fabs(shape->strides[d]);
  return 0;
}

/* What is written back in a run is counted in the second, since the first ends with a flush. */
static fp_line_traffic array_traffic(const thread_model *m, const fp_loop_body *body,
                                     const fp_array *array, bool is_warm)
{
  const fp_machine *machine = m->timed->machine;
  size_t second_run = m->timed->region->references.count;
  fp_line_traffic traffic = {0};
  double most = 0;
  for (size_t s = 0; s < body->statements.count; s++)
    for (size_t r = 0; r < body->statements.items[s]->references.count; r++) {
      const fp_reference *reference = body->statements.items[s]->references.items[r];
      if (reference->array != array)
        continue;
      size_t own = reference->index + (is_warm ? second_run : 0);
      for (unsigned level = 0; level < machine->cache_count; level++) {
        const fp_counts *counts = m->misses->caches[level].references;
        traffic.misses[level] += (double)counts[own].misses;
        traffic.write_backs[level] += (double)counts[reference->index + second_run].write_backs;
      }
      double misses = (double)m->misses->caches[0].references[own].misses;
      traffic.written_share += reference->kind == FP_WRITE ? misses : 0;
      traffic.stride = misses > most ? stride_of(&body->shapes[s]->accesses[r]) : traffic.stride;
      most = fmax(most, misses);
    }
  traffic.written_share /= fmax(1, traffic.misses[0]);
  for (unsigned level = 0; level < machine->cache_count + is_warm; level++)
    traffic.distances[level] = m->distances[level];
  if (!is_warm && m->footprint <= fp_cache_share(machine, machine->cache_count - 1, m->threads))
    traffic.cold_bytes = m->footprint;
  return traffic;
}

/* What the lines cost beyond their price in the thread's own caches, which is already counted. Once
 * the data outgrows the caches, no other core holds them any more. */
static double exchange_seconds(const thread_model *m, const fp_reference *reference,
                               const fp_exchanges *exchanges)
{
  const fp_machine *machine = m->timed->machine;
  const fp_calibration *calibration = &machine->calibration;
  int64_t line = machine->caches[0].line;
  fp_probe probe = {FP_PROBE_CHASE, FP_STATE_MODIFIED, .threads = 1, .stride = 1, .bytes = line};
  double seconds = exchanges->contested * fp_probe_seconds(calibration, probe, line);
  if (m->footprint > fp_cache_share(machine, machine->cache_count - 1, m->threads))
    return seconds;
  probe.kind = reference->kind == FP_READ ? FP_PROBE_READ
               : fp_is_update(reference)  ? FP_PROBE_UPDATE
                                          : FP_PROBE_WRITE;
  probe.bytes = (int64_t)m->footprint;
  probe.state = FP_STATE_OWN;
  double counted = m->footprint > (double)machine->caches[0].bytes
                       ? fp_probe_seconds(calibration, probe, line)
                       : 0;
  for (probe.state = FP_STATE_MODIFIED; probe.state <= FP_STATE_SHARED; probe.state++)
    seconds += exchanges->lines[probe.state] *
               fmax(0, fp_probe_seconds(calibration, probe, line) - counted);
  return seconds;
}

static void add_memory_time(fp_time *time, const thread_model *m, const fp_loop_body *body,
                            unsigned threads, bool is_warm)
{
  const fp_region *region = m->timed->region;
  for (size_t a = 0; a < region->arrays.count; a++) {
    fp_line_traffic traffic = array_traffic(m, body, region->arrays.items[a], is_warm);
    fp_add_transfers(time, m->timed->machine, &traffic, threads);
  }
  for (size_t r = 0; m->threads > 1 && m->warm && r < region->references.count; r++)
    if (region->references.items[r]->statement->parent == body->main->statement->parent)
      time->alone[FP_BOUND_COHERENCE] +=
          exchange_seconds(m, region->references.items[r], is_warm ? &m->warm[r] : &m->cold[r]);
  fp_overlap(time);
}

static void add_core_time(fp_time *time, const thread_model *m, const fp_loop_body *body,
                          double runs, unsigned threads)
{
  const fp_calibration *c = &m->timed->machine->calibration;
  double instances = m->instances[body->main->statement->index];
  fp_loop_code code = fp_source_code(body);
  code.trips = fmax(1, instances / fmax(1, runs));
  code.is_aligned = true;
  fp_core_load load = fp_compiled_cycles(&m->timed->model, body, &code);
  /* A team may run at a lower clock. */
  double slowdown =
      fmax(1, c->teams[0].gigaflops.value * threads / fp_team_of(c, threads).gigaflops.value);
  double seconds = instances * 1e-9 * slowdown / c->gigahertz.value;
  time->alone[FP_BOUND_ARITHMETIC] += seconds * load.arithmetic;
  time->alone[FP_BOUND_DEPENDENCES] += seconds * load.dependences;
  time->alone[FP_BOUND_LEVEL] += seconds * load.accesses;
}

static bool time_bodies(fp_thread_time *result, const thread_model *m)
{
  const fp_timed_region *timed = m->timed;
  for (size_t b = 0; b < timed->bodies.count; b++) {
    const fp_loop_body *body = &timed->bodies.items[b];
    unsigned threads = fp_loop_threads(fp_shared_loop(body->statements.items[0]), m->threads);
    double runs = fp_loop_runs(timed->region, body->main->statement->parent, m->own);
    if (runs < 0)
      return false;
    add_core_time(&result->cold[b], m, body, runs, threads);
    result->warm[b] = result->cold[b];
    add_memory_time(&result->cold[b], m, body, threads, false);
    add_memory_time(&result->warm[b], m, body, threads, true);
  }
  return true;
}

static void add_totals(fp_thread_time *result, const thread_model *m)
{
  const fp_region *region = m->timed->region;
  const fp_machine *machine = m->timed->machine;
  result->flops = (double)m->misses->flops / 2;
  for (size_t r = 0; r < region->references.count; r++) {
    for (unsigned level = 0; level < machine->cache_count; level++) {
      const fp_counts *warm = &m->misses->caches[level].references[r + region->references.count];
      result->bytes[level + 1] +=
          (double)((warm->misses + warm->write_backs) * machine->caches[level].line);
      if (level == 0)
        result->bytes[0] +=
            (double)warm->accesses * region->references.items[r]->array->element_bytes;
    }
    for (fp_line_state state = 0; m->warm && state < FP_STATES; state++)
      result->exchanges.lines[state] += m->warm[r].lines[state];
    result->exchanges.contested += m->warm ? m->warm[r].contested : 0;
  }
}

static bool follow_states(const thread_model *m)
{
  const fp_timed_region *timed = m->timed;
  fp_error error = {0};
  const fp_placement *places =
      fp_region_layout(timed->region, timed->machine->align, timed->arena, &error);
  return places && fp_follow_states(timed->region, m->own, places, timed->machine->caches[0].line,
                                    m->cold, m->warm, timed->arena);
}

bool fp_time_thread(fp_thread_time *result, const fp_timed_region *timed, unsigned thread,
                    unsigned threads, bool heeds_chunks)
{
  const fp_region *region = timed->region;
  fp_arena *arena = timed->arena;
  thread_model m = {.timed = timed,
                    .threads = threads,
                    .own = FP_NEW_ARRAY(arena, isl_set *, region->statements.count),
                    .instances = FP_NEW_ARRAY(arena, double, region->statements.count),
                    .cold = FP_NEW_ARRAY(arena, fp_exchanges, region->references.count),
                    .warm = FP_NEW_ARRAY(arena, fp_exchanges, region->references.count)};
  result->cold = FP_NEW_ARRAY(arena, fp_time, timed->bodies.count);
  result->warm = FP_NEW_ARRAY(arena, fp_time, timed->bodies.count);
  if (arena->failed)
    return false;
  bool done = find_instances(&m, thread, heeds_chunks) && predict_misses(&m);
  result->knows_states = done && (threads == 1 || (!timed->skips_states && follow_states(&m)));
  if (!result->knows_states)
    m.cold = m.warm = NULL;
  done = done && time_bodies(result, &m);
  if (done)
    add_totals(result, &m);
  for (size_t s = 0; s < region->statements.count; s++)
    isl_set_free(m.own[s]);
  return done;
}
