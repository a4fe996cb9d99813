/* The time of a region on a calibrated machine. */
#ifndef FP_MODEL_TIME_PREDICT_H
#define FP_MODEL_TIME_PREDICT_H

#include "model/time/traffic.h"
#include "region/region.h"

typedef struct {
  unsigned threads;
  fp_time cold; /* a run that finds none of its data in any cache */
  fp_time warm; /* a run straight after another */
  /* In a warm run, the lines that a thread takes from others' caches or must invalidate there: the
   * most that any thread finds in each state. */
  double exchanged[FP_STATES], contested;
} fp_team_time;

typedef struct {
  double flops;
  /* What each level exchanges with the one inside it, in a warm run on one thread. */
  double bytes[FP_MAX_CACHES + 1];
  FP_LIST(fp_team_time) teams; /* from one thread up; more only if OpenMP shares a loop */
  FP_LIST(const char *) notes; /* what had to be assumed, as sentences */
} fp_time_prediction;

/* Predict at the sizes that the region's parameters have, in "arena". "most_threads" is 0 for as
 * many as were calibrated. */
fp_time_prediction *fp_predict_time(const fp_region *region, const fp_machine *machine,
                                    unsigned most_threads, fp_arena *arena, fp_error *error);

/* Fail, with what to do about it, if the options ask for times that the machine cannot give. */
bool fp_check_time_options(const fp_machine *machine, const fp_options *options, fp_error *error);

#endif
