/* Trying a change against the layout chosen so far. */
#ifndef FP_OPTIMIZE_LAYOUT_TRIAL_H
#define FP_OPTIMIZE_LAYOUT_TRIAL_H

#include "optimize/layout/change.h"

typedef struct {
  const fp_surveyed_loop *loop;
  fp_layout_traffic traffic; /* under the present placings, if it is known */
  bool is_known;
  size_t trial; /* the last that counted it */
} fp_tried_nest;

typedef FP_LIST(fp_tried_nest *) fp_tried_nests;

typedef struct {
  fp_survey *survey;
  fp_arena *arena;
  fp_traffic_model model;
  fp_placing *placings, *tried; /* by array; equal between trials */
  fp_tried_nests nests;
  fp_tried_nests *users; /* by array */
  bool *is_changed;      /* by array */
  bool *is_reported;     /* by array: some change has it as a member */
  size_t *visits;        /* by array: the last of the "rounds" that met it */
  size_t trials, rounds;
  double static_growth; /* bytes that the chosen changes add to static data */
  fp_layout_changes changes;
} fp_layout_planner;

typedef struct {
  fp_layout_traffic before, after;
  double saved, lost;             /* fetch cycles, in the nests that fetch less and more */
  const fp_surveyed_loop *loser;  /* of the most of those */
  const fp_surveyed_loop *slowed; /* that computes longer by the most */
  double own_before, own_after;   /* cycles, in the functions that are not left out */
  bool is_small;                  /* the arrays stay in the first cache, so a cold start misleads */
} fp_trial;

bool fp_planner_open(fp_layout_planner *p, fp_survey *survey, const fp_machine *machine);
void fp_expect_planning(fp_layout_planner *p, bool expects);
/* Searches stop once this is true. */
bool fp_is_out_of_work(const fp_layout_planner *p);

/* Return whether "array" is met for the first time since p->rounds was raised. */
bool fp_first_visit(fp_layout_planner *p, const fp_surveyed_array *array);

/* Compare p->tried, which differs only for "members", with the present layout. Then reset it. */
fp_trial fp_try_layout(fp_layout_planner *p, fp_member_list members);
double fp_trial_gain(const fp_trial *trial);
/* Is the gain beyond the model's error? */
bool fp_trial_pays(const fp_trial *trial);
/* Call this when the present placings of "members" change. */
void fp_forget_traffic(fp_layout_planner *p, fp_member_list members);
/* Count the bytes that "change", as placed in p->tried, adds to static data, or return why it may
 * not. */
const char *fp_reserve_static_data(fp_layout_planner *p, const fp_layout_change *change);
/* Make p->tried the present layout. */
void fp_adopt_layout(fp_layout_planner *p, fp_member_list members);
/* Add a copy of "change", with the trial's numbers, unless it is only advice and of no concern. */
void fp_record_change(fp_layout_planner *p, fp_layout_change change, const fp_trial *trial);

/* The three searches. */
void fp_plan_regrouping(fp_layout_planner *p, bool is_forced);
void fp_plan_padding(fp_layout_planner *p, bool is_forced);
void fp_plan_splitting(fp_layout_planner *p);

static inline int64_t fp_round_up(int64_t bytes, int64_t align)
{
  return (bytes + align - 1) / align * align;
}

#endif
