#include "machine/speeds.h"

#include <math.h>

static const fp_speeds TYPICAL = {.operations = {[FP_OP_INTEGER_ADD] = {1, 0.25, 0.33},
                                                 [FP_OP_ADD] = {3, 0.5, 0.5},
                                                 [FP_OP_MULTIPLY] = {3, 0.5, 0.5},
                                                 [FP_OP_MULTIPLY_ADD] = {4, 0.5, 0.5},
                                                 [FP_OP_DIVIDE] = {13, 4.5, 5},
                                                 [FP_OP_LOAD] = {4, 0.5, 0.5},
                                                 [FP_OP_STORE] = {8, 1, 1.3},
                                                 [FP_OP_SPLIT_LOAD] = {5, 1, 1},
                                                 [FP_OP_SPLIT_STORE] = {10, 2, 2.5}},
                                  .issue = 0.2,
                                  .lookahead = 32,
                                  .page_bytes = 4096,
                                  .tlb_entries = 2048,
                                  .page_walk = 18,
                                  .prefetch_streams = 20,
                                  .prefetch_delay = 12,
                                  .fill = 0.4,
                                  .conflict = 2.5,
                                  .outer_share = 0.6};

static fp_miss_price typical_price(const fp_machine *machine, unsigned level)
{
  static const fp_miss_price to_second = {1.5, 0.5, 0.25}, to_outer = {1.5, 0.5, 4},
                             to_memory = {4, 1.5, 3}, straight_to_memory = {6, 2, 7};
  if (level + 1 == machine->cache_count)
    return level < 2 ? straight_to_memory : to_memory;
  return level == 0 ? to_second : to_outer;
}

/* A core does a whole number of instructions a cycle, or takes whole cycles for one. Rounding to
 * that keeps noise from deciding between close candidates. Noise only adds time, so it starts from
 * the lower quartile. */
static double whole_cycles(fp_measured cycles)
{
  double quiet = cycles.value * fmax(0.5, 1 - (cycles.spread / 2));
  return quiet < 1 ? 1 / round(1 / quiet) : round(quiet);
}

static void take_operations(fp_speeds *speeds, const fp_machine *machine)
{
  const fp_calibration *calibration = &machine->calibration;
  for (fp_operation kind = 0; kind < FP_OPERATIONS; kind++) {
    const fp_operation_cost *cost = &calibration->operations[kind];
    double scalar = whole_cycles(cost->scalar), vector = whole_cycles(cost->vector);
    double width = (double)machine->vector_bytes / calibration->vector_bytes;
    speeds->operations[kind] = (fp_operation_speed){whole_cycles(cost->latency), scalar,
                                                    fmax(fmin(scalar, vector), vector * width)};
  }
  speeds->issue = fmin(TYPICAL.issue, speeds->operations[FP_OP_INTEGER_ADD].scalar);
  speeds->lookahead = calibration->lookahead.value;
}

/* Cycles a line for passes over data that "level" holds. */
static double pass_cycles(const fp_machine *machine, fp_probe_kind kind, unsigned level,
                          unsigned stride)
{
  fp_probe probe = {.kind = kind,
                    .threads = 1,
                    .stride = stride,
                    .bytes = fp_typical_working_set(machine, level, 1)};
  return fp_probe_seconds(&machine->calibration, probe, machine->caches[0].line) * 1e9 *
         machine->calibration.gigahertz.value;
}

/* A prefetcher follows the one stride of a probe better than a tile's runs, so a probe can only
 * raise their price. */
static void take_prices(fp_speeds *speeds, const fp_machine *machine)
{
  static const double least = 0.25;
  unsigned far = 1;
  for (unsigned i = 0; i < machine->calibration.probe_count; i++)
    far = (unsigned)fmax(far, machine->calibration.probes[i].stride);
  fp_miss_price inner = {0};
  for (unsigned level = 0; level < machine->cache_count; level++) {
    double line = pass_cycles(machine, FP_PROBE_READ, level + 1, 1);
    fp_miss_price whole = {line, pass_cycles(machine, FP_PROBE_UPDATE, level + 1, 1) - line,
                           pass_cycles(machine, FP_PROBE_READ, level + 1, far) - line};
    speeds->misses[level] = (fp_miss_price){
        fmax(least, whole.line - inner.line), fmax(least, whole.write_back - inner.write_back),
        fmax(speeds->misses[level].unexpected, whole.unexpected - inner.unexpected)};
    inner = whole;
  }
}

/* Of the targets with so few and short vectors, none fuses a multiplication with an addition.
 * Some cores add on ports of their own, so the addition counts half. */
static void unfuse_products(fp_speeds *speeds, const fp_machine *machine)
{
  if (machine->vector_bytes > 16 || machine->vector_registers > 16)
    return;
  const fp_operation_speed add = speeds->operations[FP_OP_ADD],
                           multiply = speeds->operations[FP_OP_MULTIPLY];
  speeds->operations[FP_OP_MULTIPLY_ADD] =
      (fp_operation_speed){add.latency + multiply.latency, multiply.scalar + (add.scalar / 2),
                           multiply.vector + (add.vector / 2)};
}

fp_speeds fp_machine_speeds(const fp_machine *machine)
{
  fp_speeds speeds = TYPICAL;
  for (unsigned level = 0; level < machine->cache_count; level++)
    speeds.misses[level] = typical_price(machine, level);
  if (machine->tlb_entries)
    speeds.tlb_entries = (double)machine->tlb_entries;
  for (unsigned level = machine->cache_count; level < machine->level_count; level++) {
    speeds.page_bytes = (double)machine->caches[level].line;
    speeds.tlb_entries = (double)fp_cache_lines(&machine->caches[level]);
  }
  if (fp_is_calibrated(machine)) {
    take_operations(&speeds, machine);
    take_prices(&speeds, machine);
  }
  unfuse_products(&speeds, machine);
  return speeds;
}
