/* A function with several regions opens with a table of them. A large one then shows only as much
 * of its costliest regions as fits two screens. */
#include "report/function_text.h"

#include "region/difficulty.h"
#include "report/cost.h"
#include "report/distances.h"
#include "report/findings.h"
#include "report/reuse.h"
#include "report/timing.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 12, MOST_OPENED = 3, MOST_LINES = 76 };

typedef enum { OPENING, REUSES, COUNTS, FORMULAS, TIME, PARTS } part;

/* What is kept of a region once its stage has ended. */
typedef struct {
  const fp_region *region;
  const char *parts[PARTS];
  bool is_shown[PARTS];
  const char *cause, *cliff;
  bool is_counted;
  fp_counts totals[FP_MAX_CACHES];
  double cost; /* cycles if it is counted, and otherwise its most misses at typical sizes */
  size_t rank; /* by that */
} entry;

typedef struct {
  fp_arena arena;
  const fp_machine *machine;
  const fp_options *options;
  bool is_abridged;
  FP_LIST(entry) entries;
} function;

bool fp_is_cut_short(fp_stage stage, const fp_region *region, fp_unit *unit)
{
  fp_overrun overrun = fp_stage_end(stage);
  if (overrun.reason)
    fp_unit_add_skipped(unit, (fp_skipped){region->function, region->file, region->position,
                                           overrun.reason, FP_STAGE_HINT});
  if (overrun.warning)
    fp_unit_warn(unit, region->file, region->position, overrun.warning);
  return overrun.reason != NULL;
}

/* Take what "text" holds. */
static const char *kept(function *f, fp_text *text)
{
  const char *lines = fp_arena_adopt(&f->arena, fp_text_finish(text));
  f->arena.failed |= !lines;
  return lines ? lines : "";
}

/* A first line that gives a place stays whole, as a compiler's does. */
static const char *folded(function *f, fp_text *text)
{
  const char *lines = kept(f, text);
  size_t place = *lines == ' ' ? 0 : strcspn(lines, "\n");
  fp_text_printf(text, "%.*s", (int)place, lines);
  fp_print_folded(lines + place, FP_REPORT_WIDTH, text);
  return kept(f, text);
}

static void write_parts(function *f, const fp_findings *findings, entry *own)
{
  fp_text text = {0};
  fp_print_opening(findings, &text);
  own->parts[OPENING] = folded(f, &text);
  fp_print_reuse(findings, &text);
  own->parts[REUSES] = kept(f, &text);
  fp_print_misses(&findings->misses, f->options, &text);
  own->parts[COUNTS] = folded(f, &text);
  fp_print_regimes(&findings->distances, f->machine, &text);
  own->parts[FORMULAS] = folded(f, &text);
  fp_print_time(&findings->misses, f->options, &text);
  own->parts[TIME] = folded(f, &text);
}

static entry entry_of(function *f, const fp_findings *findings)
{
  const fp_prediction *prediction = findings->misses.prediction;
  const fp_reuse_distances *distances = &findings->distances;
  entry own = {.region = findings->misses.region,
               .cause = fp_main_cause(findings, &f->arena),
               .cliff = fp_next_cliff_text(distances, f->machine, &f->arena),
               .is_counted = prediction != NULL};
  write_parts(f, findings, &own);
  for (unsigned level = 0; prediction && level < f->machine->cache_count; level++)
    own.totals[level] = prediction->caches[level].total;
  if (prediction)
    own.cost = fp_cost_cycles(prediction, f->machine);
  else if (distances->regimes.count)
    own.cost = fmax(0, fp_terms_at(distances->regimes.items[distances->regimes.count - 1].misses,
                                   &distances->scales.typical));
  return own;
}

static void add_region(function *f, const fp_region *region, fp_unit *unit, fp_advice *advice)
{
  fp_findings findings;
  fp_advice noted = *advice;
  entry own = {0};
  fp_stage stage = fp_region_stage(region, f->options);
  bool had_failed = f->arena.failed;
  bool is_made = fp_findings_make(&findings, region, f->machine, f->options, f->is_abridged);
  if (is_made) {
    own = entry_of(f, &findings);
    fp_advice_note(&noted, &findings.misses);
  }
  fp_findings_clear(&findings);
  if (fp_is_cut_short(stage, region, unit))
    f->arena.failed = had_failed;
  else if (is_made && FP_PUSH(&f->arena, f->entries, own))
    *advice = noted;
  else
    f->arena.failed = true;
}

static bool outranks(const entry *a, const entry *b)
{
  if (a->is_counted != b->is_counted)
    return a->is_counted;
  return a->cost > b->cost || (a->cost == b->cost && a < b);
}

static void rank_entries(function *f)
{
  for (size_t i = 0; i < f->entries.count; i++)
    for (size_t k = 0; k < f->entries.count; k++)
      f->entries.items[i].rank += outranks(&f->entries.items[k], &f->entries.items[i]);
}

static void print_totals(function *f, fp_text *text)
{
  size_t counted = 0;
  for (size_t i = 0; i < f->entries.count; i++)
    counted += f->entries.items[i].is_counted;
  for (unsigned level = 0; counted && level < f->machine->cache_count; level++) {
    fp_wide misses = 0;
    bool is_exact = true;
    for (const entry *e = f->entries.items; e < f->entries.items + f->entries.count; e++) {
      misses += e->totals[level].misses;
      is_exact &= !e->is_counted || e->totals[level].is_exact;
    }
    fp_text_printf(text, "%s%s%s in %s", level ? ", " : "  ",
                   fp_figure_text(&f->arena, misses, is_exact), level ? "" : " misses",
                   f->machine->caches[level].name);
  }
  if (counted == f->entries.count)
    fp_text_printf(text, ", if each runs once from empty caches\n");
  else if (counted)
    fp_text_printf(text, ", if each of the %zu with counts runs once from empty caches\n", counted);
}

static void print_rows(function *f, fp_text *text)
{
  unsigned levels = f->machine->cache_count;
  fp_columns columns = {
      &f->arena, fp_arena_printf(&f->arena, "r%.*sff", (int)levels, "rrrrrrrr"), {0}};
  fp_text_row heading = {{"line"}};
  for (size_t i = 0; i <= f->entries.count; i++) {
    const entry *e = i ? &f->entries.items[i - 1] : NULL;
    if (e && f->is_abridged && e->rank >= MOST_ROWS)
      continue;
    fp_text_row row = {{e ? fp_arena_printf(&f->arena, "%u", e->region->position.line) : NULL}};
    for (unsigned level = 0; e && e->is_counted && level < levels; level++) {
      heading.cells[1 + level] = f->machine->caches[level].name;
      row.cells[1 + level] =
          fp_figure_text(&f->arena, e->totals[level].misses, e->totals[level].is_exact);
    }
    row.cells[1 + levels] = e ? e->cause : NULL;
    row.cells[2 + levels] = e ? e->cliff : NULL;
    if (e && e->cliff)
      heading.cells[2 + levels] = "next cliff";
    FP_PUSH(&f->arena, columns.rows, row);
  }
  heading.cells[1 + levels] = "main cause";
  if (columns.rows.count)
    columns.rows.items[0] = heading;
  fp_columns_print_within(&columns, 4, FP_REPORT_WIDTH, text);
  if (f->is_abridged && f->entries.count > MOST_ROWS)
    fp_text_printf(text, "    and %zu more\n", f->entries.count - MOST_ROWS);
}

static const char *overview(function *f)
{
  if (f->entries.count < 2)
    return "";
  fp_text text = {0};
  const fp_region *first = f->entries.items[0].region;
  fp_text_printf(&text, "%s: %zu regions of %s\n", first->file, f->entries.count, first->function);
  print_totals(f, &text);
  print_rows(f, &text);
  fp_text_printf(&text, "\n");
  return folded(f, &text);
}

static int line_count(const char *lines)
{
  int count = 0;
  for (; *lines; lines++)
    count += *lines == '\n';
  return count;
}

/* Show a part of the region of that rank, if its opening is shown and there is room. */
static void offer(function *f, size_t rank, part which, int *room)
{
  for (entry *e = f->entries.items; e < f->entries.items + f->entries.count; e++) {
    if (e->rank != rank || (which != OPENING && !e->is_shown[OPENING]))
      continue;
    int lines = line_count(e->parts[which]) + (which == OPENING);
    e->is_shown[which] = !f->is_abridged || lines <= *room || (rank == 0 && which == OPENING);
    *room -= e->is_shown[which] ? lines : 0;
  }
}

static void choose_parts(function *f, int room)
{
  size_t opened = f->is_abridged ? MOST_OPENED : f->entries.count;
  for (size_t rank = 0; rank < opened; rank++)
    offer(f, rank, OPENING, &room);
  for (size_t rank = 0; rank < opened; rank++)
    for (part which = REUSES; which < PARTS; which++)
      offer(f, rank, which, &room);
}

static bool share_a_function(const fp_region *a, const fp_region *b)
{
  return strcmp(a->function, b->function) == 0 && strcmp(a->file, b->file) == 0;
}

bool fp_print_function(fp_unit *unit, size_t *next, const fp_machine *machine,
                       const fp_options *options, fp_advice *advice, fp_text *text)
{
  fp_region *const *regions = &unit->regions.items[*next];
  size_t count = 1;
  while (*next + count < unit->regions.count && share_a_function(regions[0], regions[count]))
    count++;
  *next += count;
  function f = {.machine = machine,
                .options = options,
                .is_abridged = fp_needs_abridging(regions, count, options)};
  for (size_t i = 0; i < count && !f.arena.failed; i++)
    add_region(&f, regions[i], unit, advice);
  rank_entries(&f);
  const char *table = overview(&f);
  choose_parts(&f, MOST_LINES - line_count(table));
  fp_text_printf(text, "%s", table);
  for (size_t i = 0; i < f.entries.count; i++) {
    const entry *e = &f.entries.items[i];
    for (part which = OPENING; which < PARTS; which++)
      fp_text_printf(text, "%s", e->is_shown[which] ? e->parts[which] : "");
    fp_text_printf(text, "%s", e->is_shown[OPENING] ? "\n" : "");
  }
  if (f.is_abridged && f.entries.count)
    fp_text_printf(text, "  This function is large: --details shows %s.\n\n",
                   f.entries.count > 1 ? "every region, with all its tables" : "all its tables");
  text->failed |= f.arena.failed;
  fp_arena_clear(&f.arena);
  return f.is_abridged;
}
