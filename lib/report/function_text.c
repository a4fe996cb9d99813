/* A function with several regions opens with a table of them. A large one then shows only as much
 * of its costliest regions as fits two screens. */
#include "report/function_text.h"

#include "report/distances.h"
#include "report/reuse.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 12, MOST_OPENED = 3, MOST_LINES = 76 };

typedef enum { OPENING, REUSES, COUNTS, FORMULAS, TIME, PARTS } part;

/* What is kept of a region once its stage has ended. */
typedef struct fp_region_text {
  const fp_region *region;
  const char *parts[PARTS];
  bool is_shown[PARTS];
  const char *cause, *cliff;
  bool is_counted;
  fp_counts totals[FP_MAX_CACHES];
  double cost; /* cycles if it is counted, and otherwise its most misses at typical sizes */
  size_t rank; /* by that */
} entry;

/* Take what "text" holds. */
static const char *kept(fp_function_text *f, fp_text *text)
{
  const char *lines = fp_arena_adopt(&f->arena, fp_text_finish(text));
  f->arena.failed |= !lines;
  return lines ? lines : "";
}

/* A first line that gives a place stays whole, as a compiler's does. */
static const char *folded(fp_function_text *f, fp_text *text)
{
  const char *lines = kept(f, text);
  size_t place = *lines == ' ' ? 0 : strcspn(lines, "\n");
  fp_text_printf(text, "%.*s", (int)place, lines);
  fp_print_folded(lines + place, FP_REPORT_WIDTH, text);
  return kept(f, text);
}

static void write_parts(fp_function_text *f, const fp_findings *findings,
                        const fp_time_report *time, entry *own)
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
  fp_print_time(time, f->machine, &text);
  own->parts[TIME] = folded(f, &text);
}

void fp_add_region_text(fp_function_text *f, const fp_findings *findings,
                        const fp_time_report *time)
{
  const fp_prediction *prediction = findings->misses.prediction;
  const fp_reuse_distances *distances = &findings->distances;
  entry own = {.region = findings->misses.region,
               .cause = fp_main_cause(findings, &f->arena),
               .cliff = fp_next_cliff_text(distances, f->machine, &f->arena),
               .is_counted = prediction != NULL};
  write_parts(f, findings, time, &own);
  for (unsigned level = 0; prediction && level < f->machine->cache_count; level++)
    own.totals[level] = prediction->caches[level].total;
  if (prediction)
    own.cost = fp_cost_cycles(prediction, f->machine);
  else if (distances->regimes.count)
    own.cost = fmax(0, fp_terms_at(distances->regimes.items[distances->regimes.count - 1].misses,
                                   &distances->scales.typical));
  FP_PUSH(&f->arena, f->entries, own);
}

static bool outranks(const entry *a, const entry *b)
{
  if (a->is_counted != b->is_counted)
    return a->is_counted;
  return a->cost > b->cost || (a->cost == b->cost && a < b);
}

static void rank_entries(fp_function_text *f)
{
  for (size_t i = 0; i < f->entries.count; i++)
    for (size_t k = 0; k < f->entries.count; k++)
      f->entries.items[i].rank += outranks(&f->entries.items[k], &f->entries.items[i]);
}

static void print_totals(fp_function_text *f, fp_text *text)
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

static void print_rows(fp_function_text *f, fp_text *text)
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

static const char *overview(fp_function_text *f)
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
static void offer(fp_function_text *f, size_t rank, part which, int *room)
{
  for (entry *e = f->entries.items; e < f->entries.items + f->entries.count; e++) {
    if (e->rank != rank || (which != OPENING && !e->is_shown[OPENING]))
      continue;
    int lines = line_count(e->parts[which]) + (which == OPENING);
    e->is_shown[which] = !f->is_abridged || lines <= *room || (rank == 0 && which == OPENING);
    *room -= e->is_shown[which] ? lines : 0;
  }
}

static void choose_parts(fp_function_text *f, int room)
{
  size_t opened = f->is_abridged ? MOST_OPENED : f->entries.count;
  for (size_t rank = 0; rank < opened; rank++)
    offer(f, rank, OPENING, &room);
  for (size_t rank = 0; rank < opened; rank++)
    for (part which = REUSES; which < PARTS; which++)
      offer(f, rank, which, &room);
}

void fp_print_function(fp_function_text *f, fp_text *text)
{
  rank_entries(f);
  const char *table = overview(f);
  choose_parts(f, MOST_LINES - line_count(table));
  fp_text_printf(text, "%s", table);
  for (size_t i = 0; i < f->entries.count; i++) {
    const entry *e = &f->entries.items[i];
    for (part which = OPENING; which < PARTS; which++)
      fp_text_printf(text, "%s", e->is_shown[which] ? e->parts[which] : "");
    fp_text_printf(text, "%s", e->is_shown[OPENING] ? "\n" : "");
  }
  if (f->is_abridged && f->entries.count)
    fp_text_printf(text, "  This function is large: --details shows %s.\n\n",
                   f->entries.count > 1 ? "every region, with all its tables" : "all its tables");
  text->failed |= f->arena.failed;
}
