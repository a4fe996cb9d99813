/* Reading between the measurements. */
#include "machine/calibration.h"

#include <math.h>

bool fp_probes_differ_only_in_size(const fp_probe *a, const fp_probe *b)
{
  return a->kind == b->kind && a->state == b->state && a->threads == b->threads &&
         a->stride == b->stride;
}

/* The known points on either side of "at". */
typedef struct {
  double at, low, high; /* 0 for none */
  double low_value, high_value;
} bracket;

static void offer(bracket *b, double at, double value)
{
  if (at <= b->at && at > b->low) {
    b->low = at;
    b->low_value = value;
  }
  if (at >= b->at && (b->high == 0 || at < b->high)) {
    b->high = at;
    b->high_value = value;
  }
}

/* Sizes and thread counts are measured in geometric steps, so they are joined by power laws. */
static double between(const bracket *b)
{
  if (b->low == 0 || b->high == 0 || b->low == b->high)
    return b->low > 0 ? b->low_value : b->high_value;
  return b->low_value *
         pow(b->high_value / b->low_value, log(b->at / b->low) / log(b->high / b->low));
}

static double seconds_by_size(const fp_calibration *calibration, fp_probe wanted, int64_t line)
{
  bracket sizes = {.at = (double)wanted.bytes};
  for (unsigned i = 0; i < calibration->probe_count; i++) {
    const fp_probe *probe = &calibration->probes[i];
    if (!fp_probes_differ_only_in_size(probe, &wanted))
      continue;
    double nanoseconds = probe->kind == FP_PROBE_CHASE
                             ? probe->result.value
                             : (double)line * probe->threads / probe->result.value;
    offer(&sizes, (double)probe->bytes, 1e-9 * nanoseconds);
  }
  return between(&sizes);
}

double fp_probe_seconds(const fp_calibration *calibration, fp_probe wanted, int64_t line)
{
  bracket teams = {.at = wanted.threads};
  for (unsigned i = 0; i < calibration->team_count; i++) {
    wanted.threads = calibration->teams[i].threads;
    double seconds = seconds_by_size(calibration, wanted, line);
    if (seconds > 0)
      offer(&teams, wanted.threads, seconds);
  }
  return between(&teams);
}

fp_team_cost fp_team_of(const fp_calibration *calibration, unsigned threads)
{
  bracket peaks = {.at = threads}, waits = {.at = threads};
  for (unsigned i = 0; i < calibration->team_count; i++) {
    const fp_team_cost *team = &calibration->teams[i];
    offer(&peaks, team->threads, team->gigaflops.value);
    offer(&waits, team->threads, team->fork_join.value);
  }
  return (fp_team_cost){threads, {between(&peaks), 0}, {between(&waits), 0}};
}
