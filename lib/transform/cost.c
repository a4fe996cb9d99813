/* The core's side of the cost model, for the processor as calibrated, or else for a typical
 * out-of-order one. */
#include "transform/cost.h"

#include <math.h>

/* Cycles for each among independent instructions, and from an operation's operands to its result.
 */
typedef struct {
  double load, store, operation, issue, latency;
} speeds;

static const speeds TYPICAL = {
    .load = 0.5, .store = 1, .operation = 0.5, .issue = 0.25, .latency = 4};
static const double LOOP_ENTRY_CYCLES = 8;
/* A vector in the user's array often straddles two lines; one in a buffer never does. */
static const double UNALIGNED_ACCESSES = 1.5;
/* A filter's rows are a few taps longer or shorter than a round size, so few are aligned. A store
 * that straddles lines takes as long as this many more. */
static const double STRADDLING_STORES = 2;
/* For each row, a weight is loaded, broadcast for each width of vector, and often spilled in
 * between. */
static const double WEIGHT_CYCLES = 2;
/* Each lane of a strided vector is moved and shuffled by itself. */
static const double ACCESSES_A_STRIDED_LANE = 2;
static const double COPY_CYCLES = 4, PREFETCHED_ROWS = 32;
/* Iterations overlap less, the longer the chain of updates to one element within each. */
static const double SLOWDOWN_A_LINK = 0.03;
/* The share of the shorter of computing and waiting that the longer does not hide. */
static const double EXPOSED_SHARE = 0.3;
/* Compilers unroll constant loops whole, up to about this many iterations in all. A window's body
 * is small, as its weights are loaded outside. */
enum { WHOLE_UNROLL = 32, WHOLE_WINDOW = 49 };

/* A core does a whole number of instructions a cycle, or takes whole cycles for one. Rounding to
 * that keeps noise from deciding between close variants. Noise only adds time, so it starts from
 * the lower quartile. */
static double whole_cycles(fp_measured cycles)
{
  double quiet = cycles.value * fmax(0.5, 1 - (cycles.spread / 2));
  return quiet < 1 ? 1 / round(1 / quiet) : round(quiet);
}

/* Vectors narrower than those measured go at the rate of scalars. */
static double cycles_of(const fp_machine *machine, fp_operation operation, double lanes)
{
  const fp_operation_cost *cost = &machine->calibration.operations[operation];
  bool is_wide = lanes > 1 && machine->vector_bytes >= machine->calibration.vector_bytes;
  return whole_cycles(is_wide ? cost->vector : cost->scalar);
}

static speeds speeds_of(const fp_machine *machine, double lanes)
{
  if (!fp_is_calibrated(machine))
    return TYPICAL;
  return (speeds){cycles_of(machine, FP_OP_LOAD, lanes), cycles_of(machine, FP_OP_STORE, lanes),
                  cycles_of(machine, FP_OP_MULTIPLY_ADD, lanes),
                  cycles_of(machine, FP_OP_INTEGER_ADD, 1),
                  whole_cycles(machine->calibration.operations[FP_OP_MULTIPLY_ADD].latency)};
}

/* Return the copies of the body in a register tile, counting only "loops". */
static double unrolled(const fp_band *band, const fp_variant *variant, unsigned loops)
{
  double copies = 1;
  for (unsigned d = 0; d < band->depth; d++)
    if (loops >> d & 1)
      copies *= (double)variant->jams[d];
  return copies;
}

static double straddling_share(const fp_machine *machine)
{
  return fmin(1, (double)machine->vector_bytes / (double)machine->caches[0].line);
}

static double accesses_a_vector(const fp_band *band, const fp_variant *variant,
                                const fp_stream *stream, unsigned inner, double lanes)
{
  const fp_access_shape *shape = stream->shape;
  if (lanes == 1 || fp_variant_packs(variant, stream))
    return 1;
  bool is_dense =
      shape->is_linear && fabs(shape->strides[inner]) == shape->reference->array->element_bytes;
  if (!is_dense)
    return ACCESSES_A_STRIDED_LANE * lanes;
  return stream->is_written ? UNALIGNED_ACCESSES : 1 + straddling_share(band->machine);
}

/* The cycles that one iteration of a sequential innermost loop waits for the one before. */
static double chain_cycles(const fp_band *band, const fp_variant *variant)
{
  unsigned inner = fp_variant_inner(band, variant);
  double links = 0, latency = speeds_of(band->machine, 1).latency;
  for (size_t i = 0; i < band->streams.count; i++) {
    const fp_stream *stream = &band->streams.items[i];
    if (stream->is_written && stream->is_read && !(stream->shape->loops >> inner & 1))
      links = fmax(links, unrolled(band, variant, ~stream->shape->loops));
  }
  double flops = 2;
  for (size_t i = 0; i < band->statements.count; i++)
    flops = fmax(flops, band->statements.items[i]->flops);
  /* An update goes through about half of a statement's fused operations. */
  if (links)
    return latency * links * ceil(flops / 4);
  /* A recurrence may run through all of it. Only copies that depend on each other lengthen it. */
  unsigned carrying = 0;
  for (size_t i = 0; i < band->delays.count; i++)
    for (unsigned d = band->first; d < band->depth; d++)
      carrying |= band->delays.items[i].directions[d] != FP_SAME ? 1U << d : 0;
  return latency * (flops - 1) * unrolled(band, variant, carrying);
}

/* Cycles an instance when the innermost loop runs on "lanes" lanes and waits "chain" cycles. */
static double loop_cycles(const fp_band *band, const fp_variant *variant, double lanes,
                          double chain)
{
  unsigned inner = fp_variant_inner(band, variant);
  double copies = unrolled(band, variant, ~0U);
  double loads = 0, stores = 0, invariants = 0, shared = 0, links = 1;
  for (size_t i = 0; i < band->streams.count; i++) {
    const fp_stream *stream = &band->streams.items[i];
    double addresses = unrolled(band, variant, stream->shape->loops);
    if (!(stream->shape->loops >> inner & 1)) {
      invariants += addresses;
      continue;
    }
    double accesses = addresses * accesses_a_vector(band, variant, stream, inner, lanes);
    links = fmax(links, stream->is_written ? copies / addresses : 1);
    loads += stream->is_read ? accesses : 0;
    stores += stream->is_written ? accesses : 0;
    shared += addresses < copies && !stream->is_written ? addresses : 1;
  }
  double entry = LOOP_ENTRY_CYCLES + invariants;
  if (lanes > 1 && band->is_filter) {
    stores *= 1 + STRADDLING_STORES * straddling_share(band->machine);
    entry += WEIGHT_CYCLES * invariants;
  }
  loads += 2 * fmax(0, invariants + shared - band->machine->vector_registers);
  double operations = band->operations * copies;
  const speeds each = speeds_of(band->machine, lanes);
  double busiest =
      fmax(fmax(loads * each.load, stores * each.store), fmax(operations * each.operation, chain));
  double issue = (loads + stores + operations + 1) * each.issue;
  double iteration = fmax(busiest, issue) + EXPOSED_SHARE * fmin(busiest, issue);
  iteration *= 1 + SLOWDOWN_A_LINK * (links - 1);

  double span = band->loops[inner].span;
  double trips = variant->is_tiled ? fmin(span, (double)variant->tiles[inner]) : span;
  double iterations = floor(trips / lanes) + fmod(trips, lanes);
  /* The last tile has the whole loop's odd iterations. */
  if (trips < span && fmod(trips, lanes) == 0)
    iterations += fmod(span, lanes) * trips / span;
  return (iterations * iteration + entry) / (trips * copies);
}

static double vector_cycles(const fp_band *band, const fp_variant *variant)
{
  double lanes = floor((double)band->machine->vector_bytes / band->element_bytes);
  return loop_cycles(band, variant, fmax(1, lanes), 0);
}

/* Whether all that the innermost loop writes is integer sums, which compilers reorder if
 * the loop is left plain. */
static bool only_sums_integers(const fp_band *band, unsigned inner)
{
  for (size_t i = 0; i < band->delays.count; i++)
    if (band->delays.items[i].array->is_floating)
      return false;
  for (size_t i = 0; i < band->streams.count; i++)
    if (band->streams.items[i].is_written && band->streams.items[i].shape->loops >> inner & 1)
      return false;
  return true;
}

static double full_tile_cycles(const fp_band *band, const fp_variant *variant)
{
  if (!band->is_innermost)
    return loop_cycles(band, variant, 1, 0);
  if (!fp_variant_carries(band, variant, band->delays) ||
      (unrolled(band, variant, ~0U) == 1 &&
       only_sums_integers(band, fp_variant_inner(band, variant))))
    return fmin(vector_cycles(band, variant), loop_cycles(band, variant, 1, 0));
  return loop_cycles(band, variant, 1, chain_cycles(band, variant));
}

bool fp_variant_vectorizes(const fp_band *band, const fp_variant *variant)
{
  return fp_variant_is_parallel(band, variant) &&
         vector_cycles(band, variant) < loop_cycles(band, variant, 1, 0);
}

static double copy_cycles(const fp_band *band, const fp_variant *variant)
{
  double cycles = 0;
  for (size_t i = 0; i < band->streams.count; i++)
    cycles += fp_variant_packs(variant, &band->streams.items[i]) ? COPY_CYCLES : 0;
  for (unsigned d = band->first; d < band->depth; d++)
    if (!(variant->packed >> d & 1))
      cycles /= band->loops[d].span;
  return cycles;
}

double fp_core_cycles(const fp_band *band, const fp_variant *variant)
{
  fp_variant partial = *variant;
  double full_share = 1;
  for (unsigned d = 0; d < band->depth; d++) {
    double trips = band->loops[d].span, jam = (double)variant->jams[d];
    bool is_exact = band->loops[d].is_constant && !band->loops[d].coupled;
    if (fp_band_is_open_window(band, d) && trips > 1 && trips < jam) {
      fp_variant end = *variant;
      end.jams[d] = (int64_t)trips;
      return fp_core_cycles(band, &end);
    }
    is_exact |= fp_band_is_open_window(band, d);
    full_share *= fmax(0, 1 - (is_exact ? fmod(trips, jam) : (jam - 1) / 2) / trips);
    partial.jams[d] = 1;
  }
  double cycles = full_share * full_tile_cycles(band, variant) + copy_cycles(band, variant);
  return full_share < 1 ? cycles + (1 - full_share) * full_tile_cycles(band, &partial) : cycles;
}

double fp_overlapped(double core, double traffic)
{
  return fmax(core, traffic) + EXPOSED_SHARE * fmin(core, traffic);
}

/* Cycles an instance to first fetch the arrays whose columns the innermost loop walks down. Their
 * rows are long runs, but come a line at a time from more rows than a prefetcher follows. Typical
 * costs of a line are high enough to cover that, and measured ones are not. */
static double column_cycles(const fp_band *band, const fp_variant *variant)
{
  const fp_machine *machine = band->machine;
  unsigned inner = fp_variant_inner(band, variant);
  double rows = band->loops[inner].span, line = (double)machine->caches[0].line, cycles = 0;
  rows = variant->is_tiled ? fmin(rows, (double)variant->tiles[inner]) : rows;
  if (!fp_is_calibrated(machine) || rows <= PREFETCHED_ROWS)
    return 0;
  for (size_t i = 0; i < band->streams.count; i++) {
    const fp_stream *stream = &band->streams.items[i];
    if (!stream->is_leader || fp_variant_packs(variant, stream) ||
        fabs(stream->shape->strides[inner]) < line)
      continue;
    double bytes = stream->shape->reference->array->element_bytes, instances = 1;
    for (unsigned d = 0; d < band->depth; d++) {
      bytes *= stream->shape->loops >> d & 1 ? band->loops[d].trips : 1;
      instances *= band->loops[d].trips;
    }
    for (unsigned level = 1;
         level < machine->cache_count && bytes > (double)machine->caches[level].bytes; level++)
      cycles += fp_cost_of_missing(machine, level).run * bytes / line / instances;
  }
  return cycles;
}

double fp_variant_cycles(const fp_band *band, const fp_variant *variant)
{
  double core = fp_core_cycles(band, variant), traffic = fp_traffic_cycles(band, variant);
  return band->instances * fp_overlapped(core, traffic + column_cycles(band, variant));
}

static bool depends_only_through_scalars(const fp_band *band)
{
  for (size_t i = 0; i < band->delays.count; i++)
    if (band->delays.items[i].array->rank)
      return false;
  return true;
}

double fp_original_cycles(const fp_band *band)
{
  fp_variant variant = fp_variant_original(band);
  double cycles = fp_variant_cycles(band, &variant), copies = 1;
  /* Once its loops are unrolled, a local sum is a value of one iteration. */
  fp_band flat = *band;
  if (depends_only_through_scalars(band))
    flat.delays.count = 0;
  /* The compiler's own filter sets up its weights once, and its one store hides behind the loads.
   */
  flat.is_filter = false;
  for (unsigned end = band->depth; end > 1 && band->is_innermost; end--) {
    unsigned d = end - 1;
    copies *= band->loops[d].extent;
    if (!band->loops[d].is_constant ||
        copies > (band->loops[d].slides ? WHOLE_WINDOW : WHOLE_UNROLL))
      break;
    variant.jams[d] = (int64_t)band->loops[d].extent;
    variant.order[d - 1] = d;
    variant.order[band->depth - 1] = d - 1;
    cycles = fmin(cycles, fp_variant_cycles(&flat, &variant));
  }
  return cycles;
}
