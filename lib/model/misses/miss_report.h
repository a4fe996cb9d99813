/* A region's misses at its known sizes, and what they cost. */
#ifndef FP_MODEL_MISSES_MISS_REPORT_H
#define FP_MODEL_MISSES_MISS_REPORT_H

#include "model/misses/predict.h"

typedef struct {
  const fp_region *region;
  const fp_machine *machine;
  const fp_prediction *prediction; /* NULL if there is none */
  const char *obstacle;            /* why not */
  int width;                       /* of its tables in text; 0 for any */
  /* Only for a profile, whose "region" has nothing but the names of references and arrays. */
  const char *const *labels; /* of the references, in tables */
  bool has_threads, is_sampled;
} fp_miss_report;

/* Predict at the sizes that the region's parameters have. The result is in "arena". */
fp_miss_report fp_miss_report_make(const fp_region *region, const fp_machine *machine,
                                   fp_arena *arena);

/* The cycles that a miss waits for the next level. Unknown latencies are taken to be typical. */
double fp_miss_penalty(const fp_machine *machine, unsigned level);

/* For one run: a cycle for each access, and the penalty of each miss. */
double fp_cost_cycles(const fp_prediction *prediction, const fp_machine *machine);

/* The share of the cost that is due to misses other than first touches. */
double fp_avoidable_share(const fp_prediction *prediction, const fp_machine *machine);

/* The cache whose misses cost most. */
unsigned fp_costliest_level(const fp_miss_report *misses);

#endif
