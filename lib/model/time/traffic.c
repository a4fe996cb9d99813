/* A line that is reused after d bytes costs what a line cost calibration in passes over d bytes.
 * That carries the real prefetchers, replacement, TLBs and neighbours into a model of LRU. */
#include "model/time/traffic.h"

#include "model/cost/tree.h"

#include <math.h>

static double probe_seconds(const fp_machine *machine, fp_probe probe)
{
  return fp_probe_seconds(&machine->calibration, probe, machine->caches[0].line);
}

/* The measured stride that is nearest in ratio. */
static unsigned nearest_stride(const fp_machine *machine, double bytes)
{
  double lines = fmax(1, bytes / (double)machine->caches[0].line);
  unsigned nearest = 1;
  for (unsigned i = 0; lines > 1 && i < machine->calibration.probe_count; i++) {
    unsigned stride = machine->calibration.probes[i].stride;
    if (fabs(log(stride / lines)) < fabs(log(nearest / lines)))
      nearest = stride;
  }
  return nearest;
}

/* Strides and states are measured on one thread, so a team's own speed limits them too. */
static double line_seconds(const fp_machine *machine, const fp_line_traffic *traffic,
                           fp_probe_kind kind, unsigned level, unsigned threads)
{
  double distance = traffic->distances[level];
  fp_probe probe = {.kind = kind, .threads = threads, .stride = 1};
  probe.bytes = distance > 0 ? (int64_t)fmin(distance, FP_MAX_CACHE_BYTES)
                             : fp_typical_working_set(machine, level, threads);
  double seconds = probe_seconds(machine, probe);
  probe.stride = nearest_stride(machine, traffic->stride);
  if (probe.stride > 1) {
    probe.kind = kind == FP_PROBE_READ ? kind : FP_PROBE_WRITE;
    return fmax(seconds, probe_seconds(machine, probe));
  }
  if (level < machine->cache_count || traffic->cold_bytes == 0)
    return seconds;
  probe.state = FP_STATE_INVALID;
  probe.bytes = (int64_t)traffic->cold_bytes;
  double invalid = probe_seconds(machine, probe);
  return threads == 1 && invalid > 0 ? invalid : fmax(seconds, invalid);
}

/* Of "counts" by cache, those that reach "level" and go no further, in the first cache's lines. */
static double ending_at(const fp_machine *machine, const double *counts, unsigned level)
{
  double reaching = INFINITY, passing = 0;
  for (unsigned i = 0; i <= level && i < machine->cache_count; i++) {
    double lines = counts[i] * (double)machine->caches[i].line / (double)machine->caches[0].line;
    if (i < level)
      reaching = fmin(reaching, lines);
    else
      passing = lines;
  }
  return fmax(0, reaching - passing);
}

void fp_add_transfers(fp_time *time, const fp_machine *machine, const fp_line_traffic *traffic,
                      unsigned threads)
{
  for (unsigned level = 1; level <= machine->cache_count; level++) {
    double lines = ending_at(machine, traffic->misses, level);
    double dirty = fmin(lines, ending_at(machine, traffic->write_backs, level));
    double written = fmin(dirty, traffic->written_share * lines);
    const double counts[] = {[FP_PROBE_READ] = lines - dirty,
                             [FP_PROBE_WRITE] = written,
                             [FP_PROBE_UPDATE] = dirty - written};
    for (fp_probe_kind kind = FP_PROBE_READ; kind < FP_LENGTH(counts); kind++)
      if (counts[kind] > 0)
        time->alone[FP_BOUND_LEVEL + level] +=
            counts[kind] * line_seconds(machine, traffic, kind, level, threads);
  }
}

static bool is_in_core(fp_resource bound)
{
  return bound == FP_BOUND_ARITHMETIC || bound == FP_BOUND_DEPENDENCES || bound == FP_BOUND_LEVEL;
}

void fp_overlap(fp_time *time)
{
  fp_resource core = FP_BOUND_ARITHMETIC;
  double moving = 0;
  for (fp_resource bound = 0; bound < FP_BOUNDS; bound++)
    if (!is_in_core(bound))
      moving += time->alone[bound];
    else if (time->alone[bound] >= time->alone[core])
      core = bound;
  bool waits = moving > time->alone[core];
  double longer = waits ? moving : time->alone[core];
  time->seconds = fp_overlapped(time->alone[core], moving);
  for (fp_resource bound = 0; bound < FP_BOUNDS; bound++)
    time->limited[bound] = (waits ? !is_in_core(bound) : bound == core) && longer > 0
                               ? time->alone[bound] * time->seconds / longer
                               : 0;
}

void fp_time_add(fp_time *sum, const fp_time *part, double weight)
{
  sum->seconds += weight * part->seconds;
  for (fp_resource bound = 0; bound < FP_BOUNDS; bound++) {
    sum->alone[bound] += weight * part->alone[bound];
    sum->limited[bound] += weight * part->limited[bound];
  }
}

fp_resource fp_limiting_bound(const fp_time *time)
{
  fp_resource most = 0;
  for (fp_resource bound = 0; bound < FP_BOUNDS; bound++)
    most = time->limited[bound] > time->limited[most] ? bound : most;
  return most;
}

const char *fp_bound_name(const fp_machine *machine, fp_resource bound)
{
  static const char *const names[] = {[FP_BOUND_ARITHMETIC] = "arithmetic",
                                      [FP_BOUND_DEPENDENCES] = "dependences",
                                      [FP_BOUND_COHERENCE] = "coherence",
                                      [FP_BOUND_FORK_JOIN] = "fork-join"};
  if (bound < FP_BOUND_LEVEL)
    return names[bound];
  unsigned level = bound - FP_BOUND_LEVEL;
  return level < machine->cache_count ? machine->caches[level].name : "memory";
}

/* An update moves each line both ways. */
double fp_level_bandwidth(const fp_machine *machine, unsigned level, unsigned threads)
{
  const fp_line_traffic plain = {0};
  double seconds = fmin(line_seconds(machine, &plain, FP_PROBE_READ, level, threads),
                        line_seconds(machine, &plain, FP_PROBE_UPDATE, level, threads) / 2);
  return (double)machine->caches[0].line * threads / seconds;
}
