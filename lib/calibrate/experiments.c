/* The number of experiments grows only with the logarithm of the cores, and their buffers are
 * bounded, so that a round takes a few seconds at most on any host. */
#include "calibrate/experiments.h"

#include "calibrate/kernels.h"

#include <math.h>

enum { MAX_TEAMS = 8, MAX_STREAM_PROBES = 512, MAX_SIZES = 8 * FP_MAX_CACHES };
static const double MOST_BYTES = 0x1p30, MOST_TEAM_BYTES = 0x1p31, MOST_STATE_BYTES = 0x1p22;

typedef struct {
  fp_calibration *plan;
  const fp_machine *machine;
  int64_t memory;
} planner;

static int64_t whole_blocks(const planner *p, double bytes)
{
  double block = fmax(FP_KERNEL_BLOCK, (double)p->machine->caches[0].line);
  return (int64_t)(block * fmax(1, floor(bytes / block)));
}

static int64_t power_of_two(const planner *p, double bytes)
{
  return whole_blocks(p, exp2(floor(log2(bytes))));
}

/* Small caches may round two sizes to one. */
static void add(const planner *p, fp_probe probe)
{
  for (unsigned i = 0; i < p->plan->probe_count; i++) {
    const fp_probe *old = &p->plan->probes[i];
    if (fp_probes_differ_only_in_size(old, &probe) && old->bytes == probe.bytes)
      return;
  }
  if (p->plan->probe_count < FP_MAX_PROBES)
    p->plan->probes[p->plan->probe_count++] = probe;
}

static double working_set(const planner *p, unsigned level, unsigned threads)
{
  double typical = (double)fp_typical_working_set(p->machine, level, threads);
  double affordable = fmin(MOST_TEAM_BYTES, (double)p->memory / 16) / threads;
  double beyond_caches = 2 * fp_cache_share(p->machine, p->machine->cache_count - 1, threads);
  return fmin(MOST_BYTES, fmin(typical, fmax(affordable, beyond_caches)));
}

/* Speed changes most around each capacity. */
static unsigned list_sizes(const planner *p, unsigned threads, double *sizes)
{
  static const double shares[] = {0.25, 0.5, 0.75, 1, 1.5, 2, 4};
  double largest = working_set(p, p->machine->cache_count, threads);
  unsigned count = 0;
  for (unsigned level = 0; level < p->machine->cache_count; level++)
    for (size_t i = level == 0; i < FP_LENGTH(shares); i++) {
      double size = shares[i] * fp_cache_share(p->machine, level, threads);
      if (size < largest && (!count || size > sizes[count - 1]))
        sizes[count++] = size;
    }
  sizes[count] = largest;
  return count + 1;
}

static void add_streams(const planner *p, unsigned threads)
{
  double sizes[MAX_SIZES];
  unsigned count = list_sizes(p, threads, sizes);
  unsigned room = MAX_STREAM_PROBES / (FP_PROBE_CHASE * p->plan->team_count);
  unsigned kept = count < room ? count : room;
  for (fp_probe_kind kind = FP_PROBE_READ; kind < FP_PROBE_CHASE; kind++)
    for (unsigned i = 0; i < kept; i++)
      add(p, (fp_probe){kind,
                        FP_STATE_OWN,
                        threads,
                        1,
                        whole_blocks(p, sizes[kept > 1 ? i * (count - 1) / (kept - 1) : 0]),
                        {0, 0}});
}

/* A larger team's latency is measured in memory alone, where its threads compete. */
static void add_chases(const planner *p, unsigned threads)
{
  int64_t largest = power_of_two(p, working_set(p, p->machine->cache_count, threads));
  int64_t bytes = threads == 1 ? power_of_two(p, working_set(p, 0, 1)) : largest;
  for (; bytes <= largest; bytes *= 2)
    add(p, (fp_probe){FP_PROBE_CHASE, FP_STATE_OWN, threads, 1, bytes, {0, 0}});
}

/* The longer strides are odd, so that they use all sets. The last leaves a small page each time. */
static void add_strides(const planner *p)
{
  static const unsigned strides[] = {2, 4, 17, 65};
  static const fp_probe_kind kinds[] = {FP_PROBE_READ, FP_PROBE_WRITE, FP_PROBE_CHASE};
  for (const fp_probe_kind *kind = kinds; kind < kinds + FP_LENGTH(kinds); kind++)
    for (size_t i = 0; i < FP_LENGTH(strides); i++)
      for (unsigned level = 1; level <= p->machine->cache_count; level++)
        add(p, (fp_probe){*kind,
                          FP_STATE_OWN,
                          1,
                          strides[i],
                          whole_blocks(p, working_set(p, level, 1)),
                          {0, 0}});
}

static void add_state(const planner *p, fp_line_state state)
{
  for (fp_probe_kind kind = FP_PROBE_READ; kind <= FP_PROBE_CHASE; kind++)
    for (unsigned level = 0; level < p->machine->cache_count; level++)
      add(p, (fp_probe){kind,
                        state,
                        1,
                        1,
                        power_of_two(p, fmin(MOST_STATE_BYTES, working_set(p, level, 1))),
                        {0, 0}});
}

void fp_plan_experiments(fp_calibration *plan, const fp_machine *machine, unsigned cores,
                         int64_t memory, bool can_flush)
{
  const planner p = {plan, machine, memory};
  unsigned factor = cores > 1U << (MAX_TEAMS - 1) ? 4 : 2;
  for (unsigned threads = 1; threads < cores; threads *= factor)
    plan->teams[plan->team_count++].threads = threads;
  plan->teams[plan->team_count++].threads = cores;
  for (unsigned i = 0; i < plan->team_count; i++) {
    add_streams(&p, plan->teams[i].threads);
    add_chases(&p, plan->teams[i].threads);
  }
  add_strides(&p);
  for (fp_line_state state = FP_STATE_MODIFIED; state < FP_STATES; state++)
    if ((cores > 1 || state == FP_STATE_INVALID) &&
        (can_flush || state == FP_STATE_MODIFIED || state == FP_STATE_SHARED))
      add_state(&p, state);
}

unsigned fp_probe_team_size(const fp_probe *probe)
{
  return probe->state == FP_STATE_OWN || probe->state == FP_STATE_INVALID ? probe->threads : 2;
}
