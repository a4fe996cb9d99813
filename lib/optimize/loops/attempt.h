/* The way of one top-level loop or statement through the planner. */
#ifndef FP_OPTIMIZE_LOOPS_ATTEMPT_H
#define FP_OPTIMIZE_LOOPS_ATTEMPT_H

#include "optimize/loops/arrange.h"
#include "optimize/loops/versions.h"

typedef struct {
  fp_planned_nest nest;
  fp_arrangement arrangement;
  fp_versions versions;
  bool is_promising; /* by itself */
  bool is_measured;
  const char *obstacle; /* why it could not be measured, or NULL */
  fp_decision decision;
  bool is_absorbed; /* by the schedule of an earlier one */
  isl_schedule *schedule;
  isl_set *guard; /* the sizes at which that gains; NULL for all */
} fp_attempt;

/* Neighbours in a region. */
typedef struct {
  fp_attempt *items;
  size_t count;
} fp_attempts;

/* Give the nests of a region their shapes, at the sizes to plan for. */
void fp_attempts_shape(fp_attempts all);
/* Find its dependences, once. Return NULL, or why not. */
const char *fp_attempt_measure(fp_attempt *self);
/* Find its best order, or else give the decision its reason. */
void fp_attempt_search(fp_attempt *self, fp_plan *plan);
/* Give it the schedule of "root", which covers "members", and say what that does. It runs where it
 * is predicted to gain, unless it is forced. Return NULL; or why not, with "plan" as it was. */
const char *fp_attempt_carry_out(fp_attempt *self, fp_attempts members, const fp_step *root,
                                 bool is_forced, fp_plan *plan);
/* Do what its pragmas ask, and nothing else. It gets the buffer space that is left. */
void fp_attempt_obey(fp_attempt *self, fp_plan *plan);
/* Leave it alone, with a warning if a pragma asked otherwise. */
void fp_attempt_give_up(fp_attempt *self, const char *reason, fp_plan *plan);

#endif
