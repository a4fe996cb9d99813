#include "simulate/walk.h"

enum { SAMPLES = 1 << 15, SAMPLES_A_LOOP = 13 };

/* Set the loop's counter to its first value, and return the number of iterations. */
static int64_t enter_loop(const fp_instruction *loop, int64_t *variables)
{
  int64_t first = fp_expression_value(loop->first, variables);
  int64_t last = fp_expression_value(loop->bound, variables) + loop->slack;
  variables[loop->counter] = first;
  return last < first ? 0 : (last - first) / loop->increment + 1;
}

static const fp_instruction *chosen_body(const fp_instruction *step, const int64_t *variables)
{
  return !step->condition || fp_expression_value(step->condition, variables) ? step->body
                                                                             : step->otherwise;
}

static void run_loop(fp_interpreter *walk, const fp_instruction *loop)
{
  int64_t trips = enter_loop(loop, walk->variables);
  if (trips > 1 && loop->is_regular && walk->regular_loop) {
    walk->regular_loop(walk, loop, trips);
    return;
  }
  for (; trips > 0 && !walk->stopped; trips--) {
    fp_walk_run(walk, loop->body);
    walk->variables[loop->counter] += loop->increment;
  }
}

void fp_walk_run(fp_interpreter *walk, const fp_instruction *step)
{
  for (; step; step = step->next) {
    if (step->kind == FP_RUN_LOOP) {
      run_loop(walk, step);
    } else if (step->kind == FP_RUN_INSTANCE) {
      for (unsigned d = 0; d < step->depth; d++)
        walk->variables[FP_FIRST_ITERATOR + d] =
            fp_expression_value(step->iterators[d], walk->variables);
      walk->instance(walk, step);
    } else {
      fp_walk_run(walk, chosen_body(step, walk->variables));
    }
  }
}

static double estimate(const fp_instruction *step, int64_t *variables, int64_t samples);

/* Take the middle iteration of each of a few equal parts. */
static double estimate_loop(const fp_instruction *loop, int64_t *variables, int64_t samples)
{
  int64_t trips = enter_loop(loop, variables);
  int64_t first = variables[loop->counter];
  int64_t parts = samples < SAMPLES_A_LOOP ? samples : SAMPLES_A_LOOP;
  parts = trips < parts ? trips : parts;
  double sum = 0;
  for (int64_t part = 0; part < parts; part++) {
    int64_t trip = (int64_t)(((double)part + 0.5) * (double)trips / (double)parts);
    variables[loop->counter] = first + trip * loop->increment;
    double body = estimate(loop->body, variables, samples / parts);
    sum += (body > 1 ? body : 1) * (double)trips / (double)parts;
  }
  return sum;
}

static double estimate(const fp_instruction *step, int64_t *variables, int64_t samples)
{
  double sum = 0;
  for (; step; step = step->next) {
    if (step->kind == FP_RUN_LOOP)
      sum += estimate_loop(step, variables, samples);
    else if (step->kind == FP_RUN_INSTANCE)
      sum += (double)step->touches->count;
    else
      sum += estimate(chosen_body(step, variables), variables, samples);
  }
  return sum;
}

double fp_walk_estimate(const fp_instruction *program)
{
  int64_t variables[FP_VARIABLES] = {0};
  return estimate(program, variables, SAMPLES);
}
