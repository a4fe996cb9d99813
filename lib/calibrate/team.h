/* Threads that stay on cores of their own, and move in step. */
#ifndef FP_CALIBRATE_TEAM_H
#define FP_CALIBRATE_TEAM_H

#include "support/error.h"

typedef struct {
  unsigned index, size;
  struct fp_team *team;
} fp_teammate;

typedef void fp_team_job(const fp_teammate *member, void *data);

/* Run "job" on a new thread on each of the processors, and wait for all. */
bool fp_run_team(const unsigned *processors, unsigned size, fp_team_job *job, void *data,
                 fp_error *error);

/* Return once every member has called this. */
void fp_team_wait(const fp_teammate *member);

/* Seconds on a steady clock. */
double fp_now(void);

#endif
