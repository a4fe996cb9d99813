/* The interpreter of programs. */
#ifndef FP_SIMULATE_WALK_H
#define FP_SIMULATE_WALK_H

#include "simulate/program.h"

typedef struct fp_interpreter fp_interpreter;
struct fp_interpreter {
  /* Called for a statement's instance, with its iterators among the variables. */
  void (*instance)(fp_interpreter *walk, const fp_instruction *step);
  /* If set, called in place of running a regular loop of two or more trips, its counter set. */
  void (*regular_loop)(fp_interpreter *walk, const fp_instruction *loop, int64_t trips);
  void *user;
  bool stopped; /* a callback sets it to end the walk */
  int64_t variables[FP_VARIABLES];
};

/* Run "step" and those after it. */
void fp_walk_run(fp_interpreter *walk, const fp_instruction *step);

/* Estimate the accesses from a sample of iterations, in milliseconds whatever the sizes. An
 * iteration without any counts as one, since it takes time too. */
double fp_walk_estimate(const fp_instruction *program);

#endif
