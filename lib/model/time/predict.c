/* A shared loop takes as long as its slowest thread. The first, the middle and the last stand for
 * all: they have the edges, an inner block, and both ends of a triangle. */
#include "model/time/predict.h"

#include "model/time/chunks.h"
#include "model/time/thread.h"
#include "region/bind.h"
#include "support/budget.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

enum { EXAMINED = 3, BODY_OPERATIONS = 8000000 };

static bool add_body(fp_timed_region *timed, const fp_body *nodes)
{
  fp_arena *arena = timed->arena;
  fp_group statements = {0};
  for (size_t i = 0; i < nodes->count; i++)
    if (nodes->items[i].statement)
      FP_PUSH(arena, statements, nodes->items[i].statement);
  if (!statements.count)
    return true;
  fp_budget budget = fp_budget_begin(timed->region->isl, BODY_OPERATIONS);
  fp_shape *shapes = fp_compile_shapes(timed->region, statements, arena);
  fp_dependences dependences = fp_find_dependences(statements, arena);
  const fp_shape **each = FP_NEW_ARRAY(arena, const fp_shape *, statements.count);
  if (!fp_budget_end(budget) || arena->failed)
    return false;
  for (size_t i = 0; i < statements.count; i++) {
    fp_shape_classify(&shapes[i], timed->region, NULL);
    each[i] = &shapes[i];
  }
  fp_loop_body body = fp_loop_body_new(statements, each, dependences, &timed->model.speeds, arena);
  body.is_innermost &= statements.count == nodes->count;
  return FP_PUSH(arena, timed->bodies, body);
}

static void note(fp_time_prediction *prediction, const char *sentence, fp_arena *arena)
{
  if (!FP_HAS_STRING(prediction->notes, sentence))
    FP_PUSH(arena, prediction->notes, sentence);
}

static const fp_loop *step_of(const fp_loop_body *body)
{
  return fp_shared_loop(body->statements.items[0]);
}

/* Add the slowest thread's time in the bodies of one shared loop, or in those of none. A schedule
 * that is decided at run time evens the threads out. */
static void add_step(fp_time *sum, const fp_timed_region *timed, const fp_loop *step,
                     const fp_thread_time *threads, unsigned count, bool is_warm)
{
  fp_time slowest = {0}, mean = {0};
  for (unsigned t = 0; t < count; t++) {
    fp_time own = {0};
    for (size_t b = 0; b < timed->bodies.count; b++)
      if (step_of(&timed->bodies.items[b]) == step)
        fp_time_add(&own, is_warm ? &threads[t].warm[b] : &threads[t].cold[b], 1);
    slowest = own.seconds > slowest.seconds ? own : slowest;
    fp_time_add(&mean, &own, 1.0 / count);
  }
  bool is_even = step && step->threading.schedule == FP_SCHEDULE_OTHER && !step->threading.threads;
  fp_time_add(sum, is_even ? &mean : &slowest, 1);
}

static bool add_fork_join(fp_team_time *team, const fp_timed_region *timed, const fp_loop *step)
{
  unsigned threads = fp_loop_threads(step, team->threads);
  if (threads == 1 || step->threading.is_nowait)
    return true;
  double runs = fp_loop_runs(timed->region, step, NULL);
  fp_time wait = {0};
  wait.alone[FP_BOUND_FORK_JOIN] =
      1e-9 * runs * fp_team_of(&timed->machine->calibration, threads).fork_join.value;
  fp_overlap(&wait);
  fp_time_add(&team->cold, &wait, 1);
  fp_time_add(&team->warm, &wait, 1);
  return runs >= 0;
}

static bool add_steps(fp_team_time *team, const fp_timed_region *timed,
                      const fp_thread_time *threads, unsigned count)
{
  for (size_t b = 0; b < timed->bodies.count; b++) {
    const fp_loop *step = step_of(&timed->bodies.items[b]);
    size_t first = 0;
    while (step_of(&timed->bodies.items[first]) != step)
      first++;
    if (first < b)
      continue;
    add_step(&team->cold, timed, step, threads, count, false);
    add_step(&team->warm, timed, step, threads, count, true);
    if (!add_fork_join(team, timed, step))
      return false;
  }
  return true;
}

static bool add_team(fp_time_prediction *prediction, fp_timed_region *timed, unsigned size,
                     bool heeds_chunks)
{
  fp_thread_time threads[EXAMINED] = {0};
  const unsigned examined[EXAMINED] = {0, size - 1, size / 2};
  unsigned count = size < EXAMINED ? size : EXAMINED;
  fp_team_time team = {.threads = size};
  for (unsigned t = 0; t < count; t++) {
    if (!fp_time_thread(&threads[t], timed, examined[t], size, heeds_chunks))
      return false;
    timed->skips_states |= !threads[t].knows_states;
    if (timed->skips_states)
      note(prediction,
           "The lines that threads exchange were too intricate to follow, and are left out.",
           timed->arena);
    for (fp_line_state state = 0; state < FP_STATES; state++)
      team.exchanged[state] = fmax(team.exchanged[state], threads[t].exchanges.lines[state]);
    team.contested = fmax(team.contested, threads[t].exchanges.contested);
  }
  if (size == 1) {
    prediction->flops = threads[0].flops;
    memcpy(prediction->bytes, threads[0].bytes, sizeof prediction->bytes);
  }
  return add_steps(&team, timed, threads, count) && FP_PUSH(timed->arena, prediction->teams, team);
}

static void add_larger_teams(fp_time_prediction *prediction, fp_timed_region *timed,
                             unsigned most_threads)
{
  const fp_calibration *calibration = &timed->machine->calibration;
  bool is_shared = false, heeds_chunks = true;
  for (size_t b = 0; b < timed->bodies.count; b++) {
    const fp_loop *step = step_of(&timed->bodies.items[b]);
    is_shared |= step != NULL;
    if (step && step->threading.schedule == FP_SCHEDULE_OTHER)
      note(prediction,
           "A schedule that is decided at run time is taken to give each thread one block, of "
           "equal work.",
           timed->arena);
  }
  unsigned most = calibration->teams[calibration->team_count - 1].threads;
  most = most_threads && most_threads < most ? most_threads : most;
  for (unsigned size = 1; is_shared && size < most;) {
    size = 2 * size < most ? 2 * size : most;
    if (heeds_chunks && add_team(prediction, timed, size, true))
      continue;
    heeds_chunks = false;
    if (!add_team(prediction, timed, size, false)) {
      note(prediction, "The threads' shares are too intricate to predict for more threads.",
           timed->arena);
      return;
    }
    note(prediction, "The chunks were too intricate to follow, so each thread is given one block.",
         timed->arena);
  }
}

fp_time_prediction *fp_predict_time(const fp_region *region, const fp_machine *machine,
                                    unsigned most_threads, fp_arena *arena, fp_error *error)
{
  fp_time_prediction *prediction = FP_NEW(arena, fp_time_prediction);
  fp_region *bound = prediction ? fp_region_repeat(region, 1, error) : NULL;
  fp_timed_region timed = {region, bound, machine, fp_cost_model_of(machine), .arena = arena};
  bool done = bound && add_body(&timed, &bound->body);
  for (size_t i = 0; done && i < bound->loops.count; i++)
    done = add_body(&timed, &bound->loops.items[i]->body);
  done = done && add_team(prediction, &timed, 1, true);
  if (done)
    add_larger_teams(prediction, &timed, most_threads);
  fp_region_free(bound);
  if (arena->failed)
    fp_fail_memory(error);
  else if (!done)
    fp_fail(error, FP_BAD_INPUT, "the loops are too intricate to time");
  return done && !arena->failed ? prediction : NULL;
}

bool fp_check_time_options(const fp_machine *machine, const fp_options *options, fp_error *error)
{
  const fp_calibration *calibration = &machine->calibration;
  if (!options->time && !options->threads)
    return true;
  if (!fp_is_calibrated(machine))
    return fp_fail(error, FP_BAD_INPUT,
                   "machine '%s' is not calibrated, so it gives no time: run 'footprint machine "
                   "--calibrate -o machine.json' on it, and give --machine machine.json%s",
                   machine->name,
                   options->caches.count || options->line ? " without --cache or --line" : "");
  unsigned most = calibration->teams[calibration->team_count - 1].threads;
  return options->threads <= most ||
         fp_fail(error, FP_BAD_INPUT, "threads '%u': machine '%s' was calibrated with at most %u",
                 options->threads, machine->name, most);
}
