/* What the questions about sharing need to know of a region or a program, from source or from a
 * profile. */
#ifndef FP_MODEL_SHARING_WORKLOAD_H
#define FP_MODEL_SHARING_WORKLOAD_H

#include "model/misses/set_conflicts.h"

enum { FP_MAX_PROGRAMS = 64 };

/* Stated errors are so many standard deviations. */
#define FP_DEVIATIONS 3.0

typedef struct {
  const char *name;
  bool is_fixed; /* it has no name that a pragma could give, and stays in sector 0 */
} fp_slot;

typedef struct {
  const char *name;
  double rate; /* of its accesses, beside other programs */
  fp_set_conflicts conflicts;
  fp_slot slots[FP_SLOTS];
  unsigned slot_count;
  double doubt; /* the part of its misses that may be wrong for other reasons than sampling */
  const fp_region *origin;      /* the first region, with its parameters; NULL for a profile */
  FP_LIST(fp_region *) regions; /* without parameters */
  FP_LIST(const char *) notes;
} fp_workload;

typedef struct {
  double value, error;
} fp_approximation;

static inline double fp_first_touches(const fp_set_conflicts *conflicts)
{
  double lines = 0;
  for (unsigned slot = 0; slot < FP_SLOTS; slot++)
    lines += conflicts->first_touches[slot];
  return lines;
}

static inline fp_approximation fp_misses_at(const fp_workload *workload,
                                            const fp_split_curve *curve, unsigned step)
{
  double misses = curve->misses[step];
  return (fp_approximation){misses, (FP_DEVIATIONS * __builtin_sqrt(curve->variances[step])) +
                                        (workload->doubt * misses)};
}

#endif
