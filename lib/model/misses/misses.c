#include "model/misses/misses.h"

#include <math.h>

/* Up to so many accesses, judging them all costs no more than sampling. */
enum { FEW_ACCESSES = 20000, EXACT_SCAN_WORK = 2000000 };

static const double deviations_in_error = 3;

/* What one family of arrays touches. */
typedef struct {
  fp_family arrays;
  fp_scan_result lines, written;
} family;

typedef struct {
  const fp_miss_query *query;
  fp_arena *scratch;
  fp_memory memory;
  fp_judge judge;
  FP_LIST(family) families;
  fp_sample sample;
} model;

fp_scan_result fp_count_lines(fp_memory *memory, fp_family arrays, bool writes_only)
{
  fp_slice region = fp_whole_region(memory->nest);
  fp_scan scan = {.slices = &region,
                  .count = 1,
                  .first_array = arrays.first_array,
                  .array_end = arrays.array_end,
                  .writes_only = writes_only,
                  .groups = EXACT_SCAN_WORK,
                  .work_limit = EXACT_SCAN_WORK};
  fp_scan_result result = fp_scan_lines(memory, &scan);
  if (result.is_exact) {
    result.is_exact = result.lines <= 0x1p53;
    return result;
  }
  scan.groups = 64;
  return (fp_scan_result){.lines = fp_scan_lines(memory, &scan).lines};
}

static bool holds_region(const model *m, const fp_cache *cache)
{
  double lines = 0;
  bool is_exact = true;
  for (size_t f = 0; f < m->families.count; f++) {
    lines += m->families.items[f].lines.lines;
    is_exact &= m->families.items[f].lines.is_exact;
  }
  if (cache->ways * cache->line == cache->bytes)
    return is_exact && lines <= (double)cache->ways;
  size_t arrays = m->query->nest->region->arrays.count;
  return !arrays || m->query->places[arrays - 1].end <= cache->bytes;
}

static void take_sample(model *m)
{
  const fp_miss_query *query = m->query;
  fp_stratum_list strata = fp_find_strata(&m->memory, m->scratch);
  double *family_lines = FP_NEW_ARRAY(m->scratch, double, strata.count);
  for (size_t f = 0; family_lines && f < strata.count && strata.items[f].kind == FP_FIRST_TOUCHES;
       f++) {
    family next = {.arrays = strata.items[f].family};
    next.lines = fp_count_lines(&m->memory, next.arrays, false);
    next.written = fp_count_lines(&m->memory, next.arrays, true);
    family_lines[f] = next.lines.lines;
    FP_PUSH(m->scratch, m->families, next);
  }
  m->judge = (fp_judge){.memory = &m->memory, .count = query->count};
  for (unsigned c = 0; c < query->count; c++) {
    m->judge.caches[c] = query->caches[c];
    m->judge.never_evict |= holds_region(m, query->caches[c]) << c;
  }
  fp_wide accesses = 0;
  for (size_t r = 0; r < query->nest->region->references.count; r++)
    accesses += query->accesses[r];
  if (accesses <= FEW_ACCESSES)
    m->sample = fp_sample_all(&m->judge, m->scratch);
  if (!m->judge.is_exact && !m->scratch->failed)
    m->sample = fp_sample_strata(&m->judge, &strata, family_lines, query->work, m->scratch);
}

/* REUSE_IF_FULL is the reuses that would miss a fully associative cache. */
enum { FIRST_TOUCH, REUSE, REUSE_IF_FULL, WRITE_BACK, KINDS };

/* A reference's share of the sample, in one cache. */
typedef struct {
  double counts[KINDS];
  double miss_squares, write_back_squares;
} share;

static void add_verdict(share *shares, const fp_verdict *verdict, unsigned c)
{
  share *own = &shares[verdict->reference];
  if (verdict->distance == 0)
    own->counts[FIRST_TOUCH] += verdict->weight;
  else {
    own->counts[REUSE_IF_FULL] += verdict->capacity_misses >> c & 1 ? verdict->weight : 0;
    own->counts[REUSE] += verdict->misses >> c & 1 ? verdict->weight : 0;
  }
  own->miss_squares += verdict->misses >> c & 1 ? verdict->weight * verdict->weight : 0;
  if (verdict->write_backs >> c & 1) {
    shares[verdict->writer].counts[WRITE_BACK] += verdict->weight;
    shares[verdict->writer].write_back_squares += verdict->weight * verdict->weight;
  }
}

static fp_wide rounded(double value)
{
  return (fp_wide)round(value);
}

static fp_wide at_most(fp_wide value, fp_wide limit)
{
  return value < limit ? value : limit;
}

static void add_counts(fp_counts *sum, const fp_counts *part)
{
  sum->accesses += part->accesses;
  sum->misses += part->misses;
  sum->compulsory += part->compulsory;
  sum->capacity += part->capacity;
  sum->conflict += part->conflict;
  sum->write_backs += part->write_backs;
  sum->miss_error += part->miss_error;
  sum->write_back_error += part->write_back_error;
}

static bool is_in(const family *f, const fp_reference *reference)
{
  return reference->array->index >= f->arrays.first_array &&
         reference->array->index < f->arrays.array_end;
}

static double limit_of(const model *m, size_t r, const share *own, int kind)
{
  double accesses = (double)m->query->accesses[r];
  if (kind == WRITE_BACK)
    return m->query->nest->region->references.items[r]->kind == FP_WRITE ? accesses : 0;
  return kind == FIRST_TOUCH ? accesses : fmax(0, accesses - own->counts[FIRST_TOUCH]);
}

/* Give up to "excess" to the family's references that have room, and return what is left. */
static double hand_out(const model *m, const family *f, share *shares, int kind, double excess,
                       bool to_any)
{
  const fp_reference_list *references = &m->query->nest->region->references;
  double *room = FP_NEW_ARRAY(m->scratch, double, references->count);
  double all_room = 0;
  for (size_t r = 0; room && r < references->count; r++) {
    double own = shares[r].counts[kind];
    if (is_in(f, references->items[r]))
      room[r] = fmin(limit_of(m, r, &shares[r], kind) - own, to_any ? INFINITY : own);
    all_room += room[r];
  }
  for (size_t r = 0; room && all_room > 0 && r < references->count; r++)
    shares[r].counts[kind] += room[r] * fmin(1, excess / all_room);
  return fmax(0, excess - all_room);
}

/* Chance may give a reference more misses than it has accesses. The family's total is sound, so the
 * excess goes to others, and first to those that were seen to miss. "total" is negative unless it
 * is known. */
static void fit_shares(const model *m, const family *f, share *shares, int kind, double total)
{
  const fp_reference_list *references = &m->query->nest->region->references;
  double sampled = 0;
  for (size_t r = 0; r < references->count; r++)
    sampled += is_in(f, references->items[r]) ? shares[r].counts[kind] : 0;
  double excess = total < 0 ? sampled : total;
  double scale = sampled > 0 ? excess / sampled : 0;
  for (size_t r = 0; r < references->count; r++)
    if (is_in(f, references->items[r])) {
      shares[r].counts[kind] =
          fmin(scale * shares[r].counts[kind], limit_of(m, r, &shares[r], kind));
      excess -= shares[r].counts[kind];
    }
  for (int to_any = 0; to_any <= 1 && excess > 0.01; to_any++)
    excess = hand_out(m, f, shares, kind, excess, to_any);
}

/* Each written line leaves at least once, and again only after it has missed again. */
static double possible_write_backs(const model *m, const family *f, const share *shares)
{
  const fp_reference_list *references = &m->query->nest->region->references;
  double sampled = 0;
  double most = f->written.lines;
  for (size_t r = 0; r < references->count; r++)
    if (is_in(f, references->items[r])) {
      sampled += shares[r].counts[WRITE_BACK];
      most += shares[r].counts[REUSE];
    }
  return m->judge.is_exact ? sampled : fmin(most, fmax(sampled, f->written.lines));
}

/* Round the shares of a family's references so that they add up to what is known exactly. */
static void count_references(const model *m, const family *f, unsigned c, share *shares)
{
  const fp_reference_list *references = &m->query->nest->region->references;
  fit_shares(m, f, shares, FIRST_TOUCH, f->lines.lines);
  fit_shares(m, f, shares, REUSE, -1);
  fit_shares(m, f, shares, REUSE_IF_FULL, -1);
  fit_shares(m, f, shares, WRITE_BACK, possible_write_backs(m, f, shares));
  double first_touches = 0;
  double writes = 0;
  for (size_t r = 0; r < references->count; r++) {
    if (!is_in(f, references->items[r]))
      continue;
    fp_counts *counts = &m->query->results[c]->references[r];
    share own = shares[r];
    *counts = (fp_counts){.accesses = m->query->accesses[r],
                          .compulsory = rounded(first_touches + own.counts[FIRST_TOUCH]) -
                                        rounded(first_touches),
                          .write_backs = rounded(writes + own.counts[WRITE_BACK]) - rounded(writes),
                          .is_exact = m->judge.is_exact,
                          .is_compulsory_exact = m->judge.is_exact};
    first_touches += own.counts[FIRST_TOUCH];
    writes += own.counts[WRITE_BACK];
    fp_wide reuses = counts->accesses - at_most(counts->compulsory, counts->accesses);
    counts->capacity = at_most(rounded(own.counts[REUSE_IF_FULL]), reuses);
    counts->misses = counts->compulsory + at_most(rounded(own.counts[REUSE]), reuses);
    counts->conflict = counts->misses - counts->compulsory - counts->capacity;
    if (!counts->is_exact) {
      counts->miss_error =
          1 + rounded((deviations_in_error * sqrt(own.miss_squares)) + (f->lines.lines / 50));
      counts->write_back_error = 1 + rounded(deviations_in_error * sqrt(own.write_back_squares));
    }
  }
}

/* The total's error, from the spread between sequences, is far tighter than the sum of its parts'.
 */
static void settle(fp_counts *counts, const fp_counts *total, bool is_exact,
                   bool is_compulsory_exact)
{
  counts->is_exact = is_exact;
  counts->is_compulsory_exact = is_compulsory_exact;
  counts->miss_error = is_exact ? 0 : at_most(counts->miss_error, total->miss_error);
  counts->write_back_error =
      is_exact ? 0 : at_most(counts->write_back_error, total->write_back_error);
}

/* "allowance" is for rows that stand for others in a distance, an error independent of chance. */
static fp_wide error_of(double deviation, double allowance)
{
  return 1 + rounded(hypot(deviations_in_error * deviation, allowance));
}

/* Cut the error on each side to what is possible. The larger side is the new error. */
static fp_count_range cut_error(fp_wide count, fp_wide *error, fp_wide least, fp_wide most)
{
  fp_wide below = at_most(*error, count - at_most(least, count));
  fp_wide above = at_most(*error, most - at_most(count, most));
  *error = below > above ? below : above;
  return (fp_count_range){count - below, count + above};
}

/* "written" is the lines that are written, or negative if that is not known. */
static void find_ranges(fp_counts *counts, fp_wide writes, fp_wide written)
{
  fp_wide compulsory = counts->is_compulsory_exact ? counts->compulsory : 0;
  counts->has_ranges = true;
  counts->miss_range = cut_error(counts->misses, &counts->miss_error, compulsory, counts->accesses);
  fp_wide most =
      written < 0 ? writes : at_most(writes, written + counts->miss_range.high - compulsory);
  counts->write_back_range =
      cut_error(counts->write_backs, &counts->write_back_error, written < 0 ? 0 : written, most);
}

static fp_wide writes_of(const model *m, size_t r)
{
  return m->query->nest->region->references.items[r]->kind == FP_WRITE ? m->query->accesses[r] : 0;
}

static void find_all_ranges(const model *m, fp_cache_prediction *result)
{
  const fp_reference_list *references = &m->query->nest->region->references;
  fp_wide all_writes = 0;
  fp_wide all_written = 0;
  for (const family *f = m->families.items; f < m->families.items + m->families.count; f++) {
    fp_wide written = f->written.is_exact ? rounded(f->written.lines) : -1;
    bool is_alone = f->arrays.array_end == f->arrays.first_array + 1;
    for (unsigned a = f->arrays.first_array; a < f->arrays.array_end; a++) {
      fp_wide writes = 0;
      for (size_t r = 0; r < references->count; r++)
        writes += references->items[r]->array->index == a ? writes_of(m, r) : 0;
      find_ranges(&result->arrays[a], writes, is_alone ? written : -1);
      all_writes += writes;
    }
    all_written = written < 0 || all_written < 0 ? -1 : all_written + written;
  }
  for (size_t r = 0; r < references->count; r++)
    find_ranges(&result->references[r], writes_of(m, r), -1);
  find_ranges(&result->total, all_writes, all_written);
}

static void count_cache(const model *m, unsigned c, share *shares)
{
  const fp_region *region = m->query->nest->region;
  fp_cache_prediction *result = m->query->results[c];
  bool is_kept = m->judge.never_evict >> c & 1;
  for (size_t f = 0; f < m->families.count; f++)
    count_references(m, &m->families.items[f], c, shares);
  for (size_t r = 0; r < region->references.count; r++) {
    add_counts(&result->arrays[region->references.items[r]->array->index], &result->references[r]);
    add_counts(&result->total, &result->references[r]);
  }
  fp_counts bounds = {
      .miss_error = error_of(m->sample.miss_deviations[c], (double)result->total.misses / 1000),
      .write_back_error =
          error_of(m->sample.write_back_deviations[c], (double)result->total.write_backs / 100)};
  bool all_exact = true;
  bool all_compulsory = true;
  for (const family *f = m->families.items; f < m->families.items + m->families.count; f++) {
    bool is_alone = f->arrays.array_end == f->arrays.first_array + 1;
    bool is_exact = is_kept && f->lines.is_exact && f->written.is_exact;
    for (unsigned a = f->arrays.first_array; a < f->arrays.array_end; a++)
      settle(&result->arrays[a], is_alone ? &bounds : &result->arrays[a],
             m->judge.is_exact || (is_exact && is_alone),
             m->judge.is_exact || (f->lines.is_exact && is_alone));
    all_exact &= is_exact;
    all_compulsory &= f->lines.is_exact;
  }
  result->total.miss_error = bounds.miss_error;
  result->total.write_back_error = bounds.write_back_error;
  settle(&result->total, &bounds, m->judge.is_exact || all_exact,
         m->judge.is_exact || all_compulsory);
}

/* Thin samples keep a scan short, but not where a remainder scatters elements over a long period.
 * This is about three seconds. */
static const int64_t MOST_WORK = 250000000;

bool fp_find_misses(const fp_miss_query *query, fp_arena *arena)
{
  const fp_region *region = query->nest->region;
  fp_arena scratch = {0};
  model m = {.query = query, .scratch = &scratch};
  bool is_ready =
      fp_memory_init(&m.memory, query->nest, query->places, query->caches[0]->line, &scratch);
  m.memory.most_work = MOST_WORK;
  if (is_ready)
    take_sample(&m);
  for (unsigned c = 0; c < query->count && !scratch.failed; c++) {
    fp_cache_prediction *result = query->results[c];
    share *shares = FP_NEW_ARRAY(&scratch, share, region->references.count);
    result->references = FP_NEW_ARRAY(arena, fp_counts, region->references.count);
    result->arrays = FP_NEW_ARRAY(arena, fp_counts, region->arrays.count);
    if (!shares || arena->failed)
      break;
    for (size_t v = 0; v < m.sample.verdicts.count; v++)
      add_verdict(shares, &m.sample.verdicts.items[v], c);
    count_cache(&m, c, shares);
    find_all_ranges(&m, result);
  }
  if (m.memory.is_spent)
    fp_fail(query->error, FP_BAD_INPUT,
            "the lines that its subscripts touch take too much work to follow");
  bool done = !scratch.failed && !arena->failed;
  if (done && query->locality)
    fp_find_locality(query->locality, &m.sample, (double)query->results[0]->total.accesses,
                     query->caches[0]->line, m.judge.is_exact, arena);
  fp_arena_clear(&scratch);
  return done && !arena->failed;
}
