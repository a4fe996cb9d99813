/* Samples are short, and their median is kept, so that an interruption spoils only one. All members
 * run the same code, and the first records the results. */
#include "calibrate/probes.h"

#include "calibrate/experiments.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 7, OPERATION_UNITS = 2000, CHASED_LOADS = 4096, FORKS = 32 };
enum { SHORT_CHAIN = 128, LONG_CHAIN = 2048, CHAIN_LINKS = 1 << 16 };
enum { SAMPLE_BYTES = 1 << 22, SLICES = 15 };
static const double SHORTEST = 1e-9;

static int by_value(const void *a, const void *b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(const double *sorted, unsigned count, double share)
{
  double place = share * (count - 1), below = sorted[(unsigned)place];
  return below + ((place - floor(place)) * (sorted[(unsigned)ceil(place)] - below));
}

fp_measured fp_summarize(double *values, unsigned count)
{
  qsort(values, count, sizeof *values, by_value);
  double median = quantile(values, count, 0.5);
  return (fp_measured){median,
                       (quantile(values, count, 0.75) - quantile(values, count, 0.25)) / median};
}

/* Seconds a unit, with all members running. */
static double time_kernel(const fp_teammate *member, fp_kernel *kernel, fp_probed *buffer,
                          long units, unsigned samples)
{
  double seconds[SAMPLES];
  for (unsigned i = 0; i < samples; i++) {
    fp_team_wait(member);
    double start = fp_now();
    kernel(buffer, units);
    fp_team_wait(member);
    seconds[i] = fmax(SHORTEST, fp_now() - start);
  }
  return fp_summarize(seconds, samples).value / (double)units;
}

static double instruction_nanoseconds(const fp_teammate *member, fp_kernel *kernel,
                                      fp_probed *buffer)
{
  return 1e9 * time_kernel(member, kernel, buffer, OPERATION_UNITS, SAMPLES) / FP_KERNEL_UNIT;
}

static double link_seconds(const fp_teammate *member, const fp_kernels *kernels, fp_probed buffer,
                           int links)
{
  buffer.bytes = links * sizeof(double);
  memset(buffer.data, 0x3f, buffer.bytes); /* ordinary numbers */
  return time_kernel(member, kernels->sums, &buffer, CHAIN_LINKS / links, SAMPLES) / links;
}

/* Adding integers takes one cycle on every processor, which gives the clock. */
static void measure_core(const fp_teammate *member, const fp_laboratory *lab, fp_probed *buffer)
{
  const fp_kernels *kernels = lab->kernels;
  fp_calibration *round = lab->round;
  double cycle =
      instruction_nanoseconds(member, kernels->operations[FP_OP_INTEGER_ADD].latency, buffer);
  round->gigahertz.value = 1 / cycle;
  for (unsigned i = 0; i < FP_OPERATIONS; i++) {
    fp_operation_cost *cost = &round->operations[i];
    cost->latency.value =
        instruction_nanoseconds(member, kernels->operations[i].latency, buffer) / cycle;
    cost->scalar.value =
        instruction_nanoseconds(member, kernels->operations[i].scalar, buffer) / cycle;
    cost->vector.value =
        instruction_nanoseconds(member, kernels->operations[i].vector, buffer) / cycle;
  }
  double gain = link_seconds(member, kernels, *buffer, LONG_CHAIN) /
                link_seconds(member, kernels, *buffer, SHORT_CHAIN);
  round->lookahead.value = fmax(1, SHORT_CHAIN * (gain - 1));
}

static void measure_team(const fp_teammate *member, const fp_laboratory *lab, fp_probed *buffer)
{
  const fp_kernels *kernels = lab->kernels;
  double flops = 2.0 * member->size * kernels->vector_bytes / sizeof(double);
  double nanoseconds =
      instruction_nanoseconds(member, kernels->operations[FP_OP_MULTIPLY_ADD].vector, buffer);
  double seconds[SAMPLES];
  for (unsigned i = 0; i < SAMPLES; i++) {
    double start = fp_now();
    for (unsigned k = 0; k < 2 * FORKS; k++)
      fp_team_wait(member);
    seconds[i] = fmax(SHORTEST, (fp_now() - start) / FORKS);
  }
  for (unsigned i = 0; member->index == 0 && i < lab->round->team_count; i++) {
    fp_team_cost *team = &lab->round->teams[i];
    if (team->threads == member->size) {
      team->gigaflops.value = flops / nanoseconds;
      team->fork_join.value = 1e9 * fp_summarize(seconds, SAMPLES).value;
    }
  }
}

/* Seconds a pass, from slices of one: a whole pass would seldom go uninterrupted. */
static double time_slices(const fp_teammate *member, fp_kernel *kernel, const fp_probed *buffer)
{
  double seconds[SLICES];
  size_t row = buffer->stride * buffer->line, span = buffer->stride * SAMPLE_BYTES;
  size_t slices = (buffer->bytes + span - 1) / span;
  fp_probed slice = *buffer;
  slice.bytes = buffer->bytes / slices / (buffer->stride * FP_KERNEL_BLOCK) * buffer->stride *
                FP_KERNEL_BLOCK;
  slice.columns = 1;
  for (size_t i = 0; i < SLICES; i++) {
    slice.data = buffer->data + (i % slices * slice.bytes) + (i / slices * buffer->line % row);
    seconds[i] = time_kernel(member, kernel, &slice, 1, 1);
  }
  return fp_summarize(seconds, SLICES).value * (double)(buffer->bytes * buffer->stride) /
         (double)slice.bytes;
}

/* Seconds a unit in the steady state. A cache may take several passes to settle on what it keeps.
 */
static double time_own(const fp_teammate *member, const fp_kernels *kernels, const fp_probe *probe,
                       fp_probed *buffer)
{
  long passes = (long)ceil(SAMPLE_BYTES / (double)probe->bytes);
  fp_kernel *stream = kernels->streams[probe->kind == FP_PROBE_CHASE ? FP_PROBE_READ : probe->kind];
  fp_kernel *kernel =
      probe->stride > 1 ? kernels->strided[probe->kind] : kernels->streams[probe->kind];
  stream(buffer, probe->bytes > (int64_t)SLICES * SAMPLE_BYTES ? 1 : passes + 2);
  if (probe->kind == FP_PROBE_CHASE)
    return time_kernel(member, kernel, buffer, CHASED_LOADS, SAMPLES);
  if (probe->bytes > SAMPLE_BYTES)
    return time_slices(member, kernel, buffer);
  return time_kernel(member, kernel, buffer, passes, SAMPLES);
}

/* Put the first member's buffer into "state". */
static void prepare(const fp_teammate *member, const fp_kernels *kernels, fp_line_state state,
                    fp_probed *buffer)
{
  fp_team_wait(member);
  if (member->index == member->size - 1) {
    bool writes = state == FP_STATE_MODIFIED || !kernels->flush;
    (writes ? kernels->streams[FP_PROBE_WRITE] : kernels->flush)(buffer, 1);
    if (state == FP_STATE_EXCLUSIVE || state == FP_STATE_SHARED)
      kernels->streams[FP_PROBE_READ](buffer, 1);
  }
  fp_team_wait(member);
  if (member->index == 0 && state == FP_STATE_SHARED)
    kernels->streams[FP_PROBE_READ](buffer, 1);
}

/* A pass changes the state, so a sample is one pass, and short enough for the clock to matter. */
static double time_state(const fp_teammate *member, const fp_kernels *kernels,
                         const fp_probe *probe, fp_probed *buffer)
{
  long lines = (long)(buffer->bytes / buffer->line);
  long units = probe->kind != FP_PROBE_CHASE ? 1 : lines < CHASED_LOADS ? lines : CHASED_LOADS;
  unsigned samples = (unsigned)fmin(SAMPLES, ceil(SAMPLE_BYTES / (double)probe->bytes));
  double seconds[SAMPLES];
  for (unsigned i = 0; i < samples; i++) {
    prepare(member, kernels, probe->state, buffer);
    double before = fp_now(), start = fp_now();
    if (member->index == 0)
      kernels->streams[probe->kind](buffer, units);
    double taken = fp_now() - start;
    seconds[i] = fmax(SHORTEST, fmax(taken / 2, taken - (start - before)));
  }
  fp_team_wait(member);
  return fp_summarize(seconds, samples).value / (double)units;
}

static void measure_probe(const fp_teammate *member, const fp_laboratory *lab, fp_probe *probe)
{
  bool is_own = probe->state == FP_STATE_OWN;
  fp_probed buffer = lab->buffers[is_own ? member->index : 0];
  buffer.bytes = probe->bytes;
  buffer.stride = buffer.columns = probe->stride;
  double nanoseconds = 1e9 * (is_own ? time_own : time_state)(member, lab->kernels, probe, &buffer);
  if (member->index != 0)
    return;
  probe->result.value = probe->kind == FP_PROBE_CHASE
                            ? fmax(nanoseconds / 2, nanoseconds - (1 / lab->round->gigahertz.value))
                            : (double)probe->bytes * probe->threads / nanoseconds;
}

void fp_run_experiments(const fp_teammate *member, void *laboratory)
{
  const fp_laboratory *lab = laboratory;
  fp_probed buffer = lab->buffers[member->index];
  if (member->size == 1)
    measure_core(member, lab, &buffer);
  for (unsigned i = 0; i < lab->round->probe_count; i++)
    if (fp_probe_team_size(&lab->round->probes[i]) == member->size)
      measure_probe(member, lab, &lab->round->probes[i]);
  measure_team(member, lab, &buffer);
}
