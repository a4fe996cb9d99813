#include "profile/measure/contention.h"

#include "runtime/profile/sieve.h"

#include <math.h>
#include <stdlib.h>

/* A sample may well miss what it expects to meet up to RARE times. */
enum { DEVIATIONS = 3, RARE = 3 };

bool fp_contention_start(fp_contention *contention, fp_catalogue *catalogue)
{
  contention->catalogue = catalogue;
  return fp_table_start(&contention->places, sizeof(size_t), catalogue->arena);
}

/* NULL when out of memory. */
static fp_line_use *use_of(fp_contention *contention, fp_record record, fp_actor actor)
{
  fp_catalogue *catalogue = contention->catalogue;
  fp_catalogue_entry *entry = &catalogue->entries.items[record.id];
  if (!fp_attribute(catalogue, entry, record.address))
    return NULL;
  uint64_t line = (record.address >> __builtin_ctzll(catalogue->profile->line)) ^
                  ((uint64_t)actor.process << FP_PROCESS_SHIFT);
  uint64_t key = (line * FP_GOLDEN) + ((uint64_t)entry->cell * FP_CORES) + actor.core;
  size_t *place = fp_table_get(&contention->places, key);
  if (place && !*place &&
      FP_PUSH(catalogue->arena, contention->uses,
              (fp_line_use){.line = line, .cell = entry->cell, .core = actor.core}))
    *place = contention->uses.count;
  return place && *place ? &contention->uses.items[*place - 1] : NULL;
}

void fp_note_census_use(fp_contention *contention, fp_record record, fp_actor actor, int64_t weight)
{
  fp_line_use *use = use_of(contention, record, actor);
  if (use)
    use->by_census += weight;
}

void fp_note_sampled_uses(fp_contention *contention, const fp_record *records, size_t count,
                          fp_actor actor)
{
  for (size_t i = 0; i < count; i++) {
    fp_line_use *use = use_of(contention, records[i], actor);
    if (use)
      use->counted++;
  }
}

void fp_note_turns(fp_contention *contention, const fp_record *records, size_t count)
{
  const fp_catalogue *catalogue = contention->catalogue;
  uint64_t line = catalogue->profile->line;
  while (contention->turns.count < catalogue->profile->sites.count)
    if (!FP_PUSH(catalogue->arena, contention->turns, (fp_turn_count){0}))
      return;
  for (size_t i = 0; i < count; i++) {
    bool is_first = true;
    for (size_t j = i; is_first && j-- > i - (i % FP_TURN);)
      is_first =
          records[j].id != records[i].id || (records[j].address ^ records[i].address) >= line;
    fp_turn_count *site = &contention->turns.items[catalogue->entries.items[records[i].id].site];
    site->accesses++;
    site->turns += is_first;
  }
}

typedef struct {
  double likely, variance;
} estimate;

typedef struct {
  double turns_per_access;
  bool is_write;
  estimate invalidations;
  double accesses, rare_accesses; /* by the census; the second to lines that it seldom met */
  double busiest;                 /* the most accesses to one sampled line */
} cell_state;

/* Turns on one line, by the census and by the count of a sampled line. */
typedef struct {
  double census, counted;
} turns;

static turns turns_of(const fp_line_use *use, const cell_state *cells)
{
  double factor = cells[use->cell].turns_per_access;
  return (turns){factor * (double)use->by_census, factor * (double)use->counted};
}

static void add_turns(turns *sum, turns part)
{
  sum->census += part.census;
  sum->counted += part.counted;
}

/* A sampled line stands for FP_RATE lines, in as far as the census fails to see its like. */
static void add_invalidations(estimate *sum, turns own, turns others_writes)
{
  double hot = fmin(own.census, others_writes.census);
  double counted = fmin(own.counted, others_writes.counted);
  double noise = DEVIATIONS * sqrt(hot * FP_CENSUS_STEP);
  double cold = FP_RATE * fmax(0, counted - hot - noise);
  sum->likely += hot + cold;
  sum->variance += (hot * FP_CENSUS_STEP) + (cold * cold);
}

static void bound_line(const fp_line_use *uses, size_t count, cell_state *cells, estimate *total)
{
  turns all_writes = {0};
  for (size_t i = 0; i < count; i++)
    if (cells[uses[i].cell].is_write)
      add_turns(&all_writes, turns_of(&uses[i], cells));
  for (size_t first = 0, end = 0; first < count; first = end) {
    turns own = {0};
    turns writes = {0};
    for (; end < count && uses[end].core == uses[first].core; end++) {
      add_turns(&own, turns_of(&uses[end], cells));
      if (cells[uses[end].cell].is_write)
        add_turns(&writes, turns_of(&uses[end], cells));
    }
    turns others = {all_writes.census - writes.census, all_writes.counted - writes.counted};
    add_invalidations(total, own, others);
    for (size_t i = first; i < end; i++)
      add_invalidations(&cells[uses[i].cell].invalidations, turns_of(&uses[i], cells), others);
  }
}

static int by_line_and_core(const void *first, const void *second)
{
  const fp_line_use *a = first;
  const fp_line_use *b = second;
  if (a->line != b->line)
    return a->line < b->line ? -1 : 1;
  return (a->core > b->core) - (a->core < b->core);
}

static void describe_cells(const fp_contention *contention, cell_state *cells, bool *is_written)
{
  const fp_catalogue *catalogue = contention->catalogue;
  for (size_t i = 0; i < catalogue->cells.count; i++) {
    unsigned site = catalogue->cells.items[i].site;
    fp_turn_count seen =
        site < contention->turns.count ? contention->turns.items[site] : (fp_turn_count){0};
    cells[i].turns_per_access = (double)(seen.turns + 1) / (double)(seen.accesses + 1);
    cells[i].is_write = catalogue->profile->sites.items[site].is_write;
  }
  for (size_t i = 0; i < contention->uses.count; i++) {
    const fp_line_use *use = &contention->uses.items[i];
    cell_state *cell = &cells[use->cell];
    is_written[catalogue->cells.items[use->cell].object] |= cell->is_write;
    cell->accesses += (double)use->by_census;
    cell->rare_accesses +=
        use->by_census <= (int64_t)RARE * FP_CENSUS_STEP ? (double)use->by_census : 0;
    cell->busiest = fmax(cell->busiest, (double)use->counted);
  }
}

/* The turns on lines that are too few to be sampled, and too cool for the census. */
static double unseen_turns(const cell_state *cell)
{
  double cool = RARE * FP_CENSUS_STEP;
  double each = cell->busiest > 0 ? fmin(cell->busiest, cool) : cool;
  return cell->turns_per_access * (cool + fmin(cell->rare_accesses, RARE * FP_RATE * each));
}

static int64_t upper_end(estimate e, double unseen)
{
  return (int64_t)ceil(e.likely + (DEVIATIONS * sqrt(e.variance)) + unseen);
}

const fp_contention_bound *fp_bound_contention(fp_contention *contention)
{
  const fp_catalogue *catalogue = contention->catalogue;
  size_t count = catalogue->cells.count;
  cell_state *cells = FP_NEW_ARRAY(catalogue->arena, cell_state, count);
  bool *is_written = FP_NEW_ARRAY(catalogue->arena, bool, catalogue->profile->objects.count);
  fp_contention_bound *bounds = FP_NEW_ARRAY(catalogue->arena, fp_contention_bound, count + 1);
  if (catalogue->arena->failed)
    return NULL;
  describe_cells(contention, cells, is_written);
  fp_line_use *uses = contention->uses.items;
  if (contention->uses.count)
    qsort(uses, contention->uses.count, sizeof *uses, by_line_and_core);
  estimate total = {0};
  for (size_t first = 0, end = 0; first < contention->uses.count; first = end) {
    while (end < contention->uses.count && uses[end].line == uses[first].line)
      end++;
    bound_line(&uses[first], end - first, cells, &total);
  }
  /* A write that no sample met may take a line from every other core. */
  double unseen_writes = RARE * FP_CENSUS_STEP * (fmin(catalogue->profile->threads, FP_CORES) - 1);
  double all_unseen = 0;
  for (size_t i = 0; i < count; i++) {
    double unseen = is_written[catalogue->cells.items[i].object] ? unseen_turns(&cells[i]) : 0;
    all_unseen = hypot(all_unseen, unseen);
    bounds[i] = (fp_contention_bound){upper_end(cells[i].invalidations, unseen),
                                      (int64_t)cells[i].accesses};
  }
  bounds[count].most_invalidations = upper_end(total, all_unseen + unseen_writes);
  return bounds;
}
