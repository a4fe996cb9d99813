/* Turns records into a profile. In exact and approximate mode, one meter takes every access. In
 * sampled mode it takes bursts, and two more take a part of the lines (see sampling.h). */
#ifndef FP_PROFILE_MEASURE_PROFILER_H
#define FP_PROFILE_MEASURE_PROFILER_H

#include "profile/measure/affinity.h"
#include "profile/measure/meter.h"
#include "profile/measure/sampling.h"
#include "runtime/profile/records.h"

typedef struct {
  fp_arena arena; /* its failure is the profiler's */
  fp_profile *profile;
  fp_catalogue catalogue;
  fp_affinity_probe affinity;
  fp_meter meter;
  fp_sampling *sampling; /* NULL in the other modes */
  uint64_t accesses;     /* those that were skipped too */
  int64_t uncounted;     /* an estimate of the further lines of skipped accesses that straddle */
  uint64_t bursts_end;
} fp_profiler;

/* One thread's records. Start it zeroed but for the actor, with a weight of 1. */
typedef struct {
  fp_actor actor;
  int32_t weight;        /* as the sieve last said */
  uint32_t census_id;    /* of the coming access that the census chose */
  int64_t census_weight; /* 0 if there is none */
} fp_thread_records;

/* Measure into a zeroed "profile", as the options say. The profile outlives the profiler. */
fp_profiler *fp_profiler_new(fp_profile *profile, const fp_options *options, fp_error *error);
void fp_profiler_free(fp_profiler *profiler);

/* Take records up to the first event that is not the sieve's, and return how many. In sampled mode
 * they have been through the sieve. An access that straddles lines counts once for each. */
size_t fp_profile_records(fp_profiler *profiler, const fp_record *records, size_t count,
                          fp_thread_records *stream);

/* Take accesses that have not been through the sieve. */
void fp_profile_accesses(fp_profiler *profiler, const fp_record *records, size_t count,
                         fp_actor actor);

/* One access to each line of a copy or a fill. */
void fp_profile_range(fp_profiler *profiler, fp_record start, uint64_t bytes,
                      fp_thread_records *stream);

#endif
