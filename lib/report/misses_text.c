#include "report/misses.h"

#include "model/misses/balance.h"
#include "report/columns.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>

enum { MAX_RANKED = 6 };

typedef struct {
  const fp_miss_report *report;
  const fp_prediction *prediction;
  const fp_machine *machine;
  fp_arena *arena;
  fp_text *text;
} printer;

static void print_table(const printer *p, const fp_columns *columns)
{
  fp_columns_print_within(columns, 4, p->report->width ? p->report->width : INT_MAX, p->text);
}

const char *fp_figure_text(fp_arena *arena, fp_wide count, bool is_exact)
{
  fp_wide unit = 1;
  while (!is_exact && (count / unit >= 10000 || count / unit <= -10000))
    unit *= 10;
  count = (count + (count < 0 ? -unit / 2 : unit / 2)) / unit * unit;
  return fp_arena_printf(arena, "%s%s", is_exact || !count ? "" : "~", fp_count_text(arena, count));
}

static const char *count_text(printer *p, fp_wide count, bool is_exact)
{
  return fp_figure_text(p->arena, count, is_exact);
}

/* The columns that all tables of counts end with. */
static void add_kind_headings(const printer *p, const char **cells)
{
  cells[0] = "compulsory";
  cells[1] = "capacity";
  cells[2] = "conflict";
  cells[3] = p->report->has_threads ? "invalidation" : NULL;
  cells[4] = "write-backs";
}

static void add_kinds(printer *p, const char **cells, const fp_counts *counts, bool holds_data)
{
  bool is_split = counts->is_exact && !counts->split_error;
  cells[0] = count_text(p, counts->compulsory, counts->is_compulsory_exact);
  cells[1] = count_text(p, counts->capacity, is_split);
  cells[2] = count_text(p, counts->conflict, is_split);
  if (p->report->has_threads)
    cells[3] = count_text(p, counts->truly_shared + counts->falsely_shared, is_split);
  if (holds_data)
    cells[4] = count_text(p, counts->write_backs, counts->is_exact && !counts->write_back_error);
  /* A sampled figure whose error spans every access says nothing. */
  if (p->report->has_threads && p->report->is_sampled && counts->accesses) {
    cells[3] = counts->split_error >= counts->accesses ? "?" : cells[3];
    cells[4] = counts->write_back_error >= counts->accesses ? "?" : cells[4];
  }
}

static const char *percent_text(printer *p, double part, double whole)
{
  return whole > 0 ? fp_arena_printf(p->arena, "%.3g%%", 100 * part / whole) : NULL;
}

/* In tenths, rounded up. */
static double error_percent(fp_wide error, const fp_counts *counts)
{
  return ceil(1000 * (double)error / fmax(1, (double)counts->misses)) / 10;
}

static const char *error_text(printer *p, const fp_counts *counts)
{
  if (counts->is_exact)
    return "exact";
  double error = error_percent(counts->miss_error, counts);
  double below = error_percent(counts->misses - counts->miss_range.low, counts);
  double above = error_percent(counts->miss_range.high - counts->misses, counts);
  if (!counts->has_ranges || below == above)
    return fp_arena_printf(p->arena, "+-%.1f%%", error);
  if (below == 0 || above == 0)
    return fp_arena_printf(p->arena, "%c%.1f%%", below == 0 ? '+' : '-', error);
  return fp_arena_printf(p->arena, "-%.1f/+%.1f%%", below, above);
}

static const char *geometry_text(printer *p, unsigned level)
{
  const fp_cache *cache = &p->machine->caches[level];
  const char *size = level < p->machine->cache_count
                         ? fp_bytes_text(p->arena, (double)cache->bytes)
                         : fp_arena_printf(p->arena, "%" PRId64 " entries", fp_cache_lines(cache));
  if (cache->ways * cache->line == cache->bytes)
    return fp_arena_printf(p->arena, "%s %s full", cache->name, size);
  return fp_arena_printf(p->arena, "%s %s %" PRId64 "-way", cache->name, size, cache->ways);
}

static void print_levels(printer *p)
{
  const fp_prediction *prediction = p->prediction;
  enum { KINDS = 4, BALANCE = 9 };
  fp_columns columns = {p->arena, "lrlrrrrrrr", {0}};
  fp_text_row row = {
      {"cache", "misses", NULL, "ratio", [BALANCE] = prediction->flops ? "bytes/flop" : NULL}};
  add_kind_headings(p, &row.cells[KINDS]);
  FP_PUSH(p->arena, columns.rows, row);
  for (unsigned level = 0; level < p->machine->level_count; level++) {
    const fp_counts *total = &prediction->caches[level].total;
    bool holds_data = level < p->machine->cache_count;
    row = (fp_text_row){{geometry_text(p, level), count_text(p, total->misses, total->is_exact),
                         error_text(p, total),
                         percent_text(p, (double)total->misses, (double)total->accesses)}};
    add_kinds(p, &row.cells[KINDS], total, holds_data);
    if (holds_data && prediction->flops)
      row.cells[BALANCE] = fp_arena_printf(p->arena, "%.3g",
                                           (double)fp_traffic_bytes(prediction, p->machine, level) /
                                               (double)prediction->flops);
    FP_PUSH(p->arena, columns.rows, row);
  }
  print_table(p, &columns);
  double cycles = fp_mean_access_time(prediction, p->machine);
  if (cycles > 0)
    fp_text_printf(p->text, "    average memory access time: about %.3g cycles\n", cycles);
}

static const char *reference_text(printer *p, const fp_reference *reference)
{
  if (p->report->labels)
    return p->report->labels[reference->index];
  const char *kind = reference->kind == FP_WRITE ? "write" : "read";
  if (!reference->position.line)
    return fp_arena_printf(p->arena, "%s (%s)", reference->text, kind);
  return fp_arena_printf(p->arena, "%s (%s, line %u)", reference->text, kind,
                         reference->position.line);
}

/* One table for all levels, in the order of the first level that ranks each reference. */
fp_columns fp_ranking_table(const fp_miss_report *report, fp_arena *arena)
{
  printer *p = &(printer){report, report->prediction, report->machine, arena, NULL};
  const fp_reference_list *references = &p->report->region->references;
  size_t *order = FP_NEW_ARRAY(p->arena, size_t, references->count);
  bool *is_listed = FP_NEW_ARRAY(p->arena, bool, references->count);
  fp_columns columns = {
      arena, fp_arena_printf(arena, "l%.*s", (int)p->machine->level_count, "rrrrrrrr"), {0}};
  fp_text_row heading = {{"references behind 95% of the misses"}};
  for (unsigned level = 0; level < p->machine->level_count; level++)
    heading.cells[1 + level] = p->machine->caches[level].name;
  FP_PUSH(p->arena, columns.rows, heading);
  bool is_cut = false;
  for (unsigned level = 0; level < p->machine->level_count && !p->arena->failed; level++) {
    size_t critical = fp_rank_references(&p->prediction->caches[level], references->count, order);
    is_cut |= critical > MAX_RANKED;
    for (size_t rank = 0; rank < critical && rank < MAX_RANKED; rank++) {
      if (is_listed[order[rank]])
        continue;
      is_listed[order[rank]] = true;
      fp_text_row row = {
          {fp_arena_printf(p->arena, "  %s", reference_text(p, references->items[order[rank]]))}};
      for (unsigned l = 0; l < p->machine->level_count; l++) {
        const fp_cache_prediction *cache = &p->prediction->caches[l];
        row.cells[1 + l] = fp_arena_printf(p->arena, "%.0f%%",
                                           100 * (double)cache->references[order[rank]].misses /
                                               fmax(1, (double)cache->total.misses));
      }
      FP_PUSH(p->arena, columns.rows, row);
    }
  }
  if (is_cut)
    FP_COLUMNS_ROW(&columns, "  and more: see --details");
  columns.rows.count = columns.rows.count > 1 ? columns.rows.count : 0;
  return columns;
}

static void print_paddings(printer *p, unsigned level)
{
  const fp_cache *cache = &p->machine->caches[level];
  const fp_cache_prediction *result = &p->prediction->caches[level];
  for (size_t i = 0; i < result->paddings.count; i++) {
    const fp_padding *padding = &result->paddings.items[i];
    fp_text_printf(p->text,
                   "    warning: the %" PRId64 "-byte stride of %s reaches only %" PRId64
                   " of %s's %" PRId64 " sets; pad its rows from %" PRId64 " to %" PRId64
                   " elements\n",
                   padding->stride, p->report->region->arrays.items[padding->array]->name,
                   padding->sets_reached, cache->name, fp_cache_sets(cache), padding->row,
                   padding->padded_row);
  }
  if (result->paddings.count)
    fp_text_printf(p->text, "      with that padding, %s misses %s times\n", cache->name,
                   count_text(p, result->padded_misses, false));
}

static void add_detail_row(printer *p, fp_columns *columns, const char *name,
                           const fp_counts *counts)
{
  fp_text_row row = {{name, count_text(p, counts->accesses, !p->report->is_sampled),
                      count_text(p, counts->misses, counts->is_exact)}};
  add_kinds(p, &row.cells[3], counts, true);
  FP_PUSH(p->arena, columns->rows, row);
}

fp_columns fp_detail_table(const fp_miss_report *report, unsigned level, fp_arena *arena)
{
  printer *p = &(printer){report, report->prediction, report->machine, arena, NULL};
  const fp_region *region = p->report->region;
  const fp_cache_prediction *result = &p->prediction->caches[level];
  fp_columns columns = {p->arena, "lrrrrrrr", {0}};
  fp_text_row heading = {{NULL, "accesses", "misses"}};
  add_kind_headings(p, &heading.cells[3]);
  FP_PUSH(p->arena, columns.rows, heading);
  for (size_t a = 0; a < region->arrays.count; a++) {
    add_detail_row(p, &columns, region->arrays.items[a]->name, &result->arrays[a]);
    for (size_t r = 0; r < region->references.count; r++)
      if (region->references.items[r]->array->index == a)
        add_detail_row(
            p, &columns,
            fp_arena_printf(p->arena, "  %s", reference_text(p, region->references.items[r])),
            &result->references[r]);
  }
  return columns;
}

static void print_curve(printer *p)
{
  const fp_locality *locality = &p->prediction->locality;
  fp_columns columns = {p->arena, "rrrrrr", {0}};
  FP_COLUMNS_ROW(&columns, "lines", "size", "reuses up to there", "misses", "miss ratio",
                 "fill time");
  for (size_t i = 0; i < locality->curve.count; i++) {
    const fp_curve_point *point = &locality->curve.items[i];
    double fill_time = fp_fill_time(locality, point->lines);
    if (point->reuses > 0)
      FP_COLUMNS_ROW(&columns, count_text(p, (fp_wide)point->lines, true),
                     fp_bytes_text(p->arena, point->lines * (double)locality->line),
                     count_text(p, (fp_wide)round(point->reuses), locality->is_exact),
                     count_text(p, (fp_wide)round(point->misses), locality->is_exact),
                     percent_text(p, point->misses, (double)p->prediction->accesses),
                     fill_time > 0 ? count_text(p, (fp_wide)round(fill_time), false) : "never");
  }
  fp_text_printf(p->text,
                 "\n  Reuse distances, and the misses of a fully associative cache of each size\n");
  print_table(p, &columns);
}

static void print_footprints(printer *p)
{
  const fp_locality *locality = &p->prediction->locality;
  fp_columns columns = {p->arena, "rrr", {0}};
  FP_COLUMNS_ROW(&columns, "w", "fp(w) in lines", "size");
  for (size_t i = 0; i < locality->footprints.count; i++) {
    const fp_footprint_point *point = &locality->footprints.items[i];
    if (fmod(log2(point->window), 2) == 0 || i + 1 == locality->footprints.count)
      FP_COLUMNS_ROW(&columns, count_text(p, (fp_wide)point->window, point->window <= 0x1p53),
                     point->lines < 100 ? fp_arena_printf(p->arena, "~%.3g", point->lines)
                                        : count_text(p, (fp_wide)round(point->lines), false),
                     fp_bytes_text(p->arena, point->lines * (double)locality->line));
  }
  fp_text_printf(p->text, "\n  Mean footprint of a window of w accesses\n");
  print_table(p, &columns);
}

void fp_print_miss_summary(const fp_miss_report *report, fp_text *text)
{
  fp_arena arena = {0};
  printer p = {report, report->prediction, report->machine, &arena, text};
  print_levels(&p);
  fp_columns critical = fp_ranking_table(report, &arena);
  print_table(&p, &critical);
  for (unsigned level = 0; level < p.machine->cache_count; level++)
    print_paddings(&p, level);
  text->failed |= arena.failed;
  fp_arena_clear(&arena);
}

void fp_print_miss_details(const fp_miss_report *report, const fp_options *options, fp_text *text)
{
  fp_arena arena = {0};
  printer p = {report, report->prediction, report->machine, &arena, text};
  for (unsigned level = 0; options->details && level < p.machine->level_count; level++) {
    fp_columns table = fp_detail_table(report, level, &arena);
    fp_text_printf(text, "\n  %s by array and reference\n", p.machine->caches[level].name);
    print_table(&p, &table);
  }
  if (options->curves) {
    print_curve(&p);
    print_footprints(&p);
  }
  text->failed |= arena.failed;
  fp_arena_clear(&arena);
}

void fp_print_misses(const fp_miss_report *report, const fp_options *options, fp_text *text)
{
  if (!report->prediction) {
    fp_text_printf(text, "\n  No miss counts: %s\n", report->obstacle);
    return;
  }
  fp_text_printf(text, "\n  Misses at these sizes\n");
  fp_print_miss_summary(report, text);
  fp_print_miss_details(report, options, text);
}
