/* The default view. It shows each formula's typical case, and one line for an array's reuses in a
 * loop that span about as many iterations. */
#include "report/reuse.h"

#include "formula/print.h"
#include "report/columns.h"

#include <math.h>
#include <string.h>

/* Spans that differ more get a line each. A distance must be this much longer to matter more. */
static const double like_spans = 4, longer = 1.25;

typedef struct {
  const fp_reuse_analysis *analysis;
  const fp_reuse_distances *distances;
  const fp_machine *machine;
  fp_arena arena;
  fp_text *text;
  int width;
  bool hid_cases, hid_pairs, hid_siblings, met_unknown, met_no_distance, said_fits;
} printer;

static const char *typical_text(printer *p, const fp_formula *formula, bool mark_cases)
{
  fp_cases cases = fp_formula_cases(formula, &p->arena);
  p->met_unknown |= cases.count == 0;
  if (cases.count == 0)
    return "?";
  if (!cases.items[0].when || !mark_cases)
    return cases.items[0].value;
  p->hid_cases = true;
  return fp_arena_printf(&p->arena, "%s [c]", cases.items[0].value);
}

static const char *maximum_text(printer *p, const fp_maximum *maximum, const fp_formula *formula)
{
  fp_case most = fp_maximum_case(maximum, &p->arena);
  if (!most.value || strcmp(most.value, typical_text(p, formula, false)) == 0)
    return NULL;
  if (maximum->is_reached && maximum->count > 1)
    return most.value;
  return fp_arena_printf(&p->arena, "%s %s", maximum->is_reached ? "max" : "at most", most.value);
}

/* "125 KiB, fits L2", or NULL if the sizes are not known. */
static const char *fit_text(printer *p, const char *prefix, fp_terms lines)
{
  double value = fp_known_lines(p->distances, lines);
  if (isnan(value))
    return NULL;
  p->said_fits = true;
  const fp_cache *cache = fp_cache_holding(p->distances, p->machine, value);
  return fp_arena_printf(&p->arena, "%s%s, fits %s", prefix,
                         fp_bytes_text(&p->arena, value * (double)p->distances->line),
                         cache ? cache->name : "no cache");
}

static void print_footprint(printer *p)
{
  const fp_reuse_analysis *analysis = p->analysis;
  const fp_region *region = analysis->region;
  fp_columns columns = {&p->arena, "lfll", {0}};
  const fp_terms *lines = p->distances->array_lines;
  fp_wide value;
  FP_COLUMNS_ROW(&columns, "accesses", typical_text(p, &analysis->totals.accesses, true),
                 fp_formula_evaluate(&analysis->numbers->accesses, analysis->known, &value)
                     ? fp_count_text(&p->arena, value)
                     : NULL);
  for (size_t i = 0; i <= region->arrays.count; i++) {
    const fp_formula *bytes =
        i ? fp_totals_array(&analysis->totals, i - 1) : &analysis->totals.bytes;
    bool is_known = fp_formula_evaluate(i ? fp_totals_array(analysis->numbers, i - 1)
                                          : &analysis->numbers->bytes,
                                        analysis->known, &value);
    FP_COLUMNS_ROW(
        &columns,
        i ? fp_arena_printf(&p->arena, "  %s", region->arrays.items[i - 1]->name)
          : "footprint (bytes)",
        typical_text(p, bytes, true), is_known ? fp_bytes_text(&p->arena, (double)value) : NULL,
        is_known && lines ? fit_text(p, "in lines ", i ? lines[i - 1] : p->distances->lines)
                          : NULL);
  }
  fp_text_printf(p->text, "\n");
  fp_columns_print_within(&columns, 2, p->width, p->text);
}

/* One line of a table. */
typedef struct {
  const fp_table_row *row;
  const fp_row_distance *distance; /* NULL if there is none */
  unsigned others;
} table_line;

typedef FP_LIST(table_line) table_lines;

static double typical(const printer *p, fp_terms terms)
{
  return fmax(1, fp_terms_at(terms, &p->distances->scales.typical));
}

static bool share_a_line(const printer *p, const table_line *a, const table_line *b)
{
  if (a->row->cost != b->row->cost || a->row->from->array != b->row->from->array)
    return false;
  if (!a->distance || !b->distance)
    return true;
  double ratio = typical(p, a->distance->iterations) / typical(p, b->distance->iterations);
  return fmax(ratio, 1 / ratio) <= like_spans;
}

static bool is_longer(const printer *p, const table_line *a, const table_line *b)
{
  if (!a->distance || !b->distance)
    return a->distance != NULL;
  double own = typical(p, a->distance->lines);
  double other = typical(p, b->distance->lines);
  return own > (longer * other) + 2 ||
         (own > other && fp_cache_holding(p->distances, p->machine, own) !=
                             fp_cache_holding(p->distances, p->machine, other));
}

static bool is_self_reuse(const table_line *line)
{
  return strcmp(line->row->from->text, line->row->to->text) == 0;
}

/* A line shows its longest reuse, or among about equal ones a reference's reuse of itself. */
static void add_to_lines(printer *p, table_lines *lines, table_line own)
{
  for (size_t i = lines->count; i-- > 0 && lines->items[i].row->cost == own.row->cost;) {
    table_line *line = &lines->items[i];
    if (!share_a_line(p, line, &own))
      continue;
    own.others = ++line->others;
    if (is_longer(p, &own, line) ||
        (!is_longer(p, line, &own) && is_self_reuse(&own) && !is_self_reuse(line)))
      *line = own;
    p->hid_pairs = true;
    return;
  }
  FP_PUSH(&p->arena, *lines, own);
}

/* Between plain statements of one body, a reuse is as good as a register. */
static bool is_minor(const fp_table_row *row)
{
  const fp_statement *from = row->from->statement;
  const fp_statement *to = row->to->statement;
  const fp_loop *common = fp_common_loop(from, to);
  return !row->loop && (from->parent == common || to->parent == common);
}

static const char *line_text(printer *p, const fp_table_row *row)
{
  if (row->loop)
    return row->loop->position.line ? fp_arena_printf(&p->arena, "%u", row->loop->position.line)
                                    : NULL;
  unsigned from = row->from->position.line;
  return from ? fp_arena_printf(&p->arena, "%u-%u", from, row->to->position.line) : NULL;
}

/* "distances" has one for each row, or is NULL. */
static table_lines lines_of(printer *p, const fp_table *table, const fp_row_distance *distances,
                            bool all)
{
  table_lines lines = {0};
  for (size_t i = 0; i < table->rows.count; i++) {
    const fp_table_row *row = &table->rows.items[i];
    if (is_minor(row) && !all)
      p->hid_siblings = true;
    else
      add_to_lines(p, &lines,
                   (table_line){row, distances && distances[i].is_known ? &distances[i] : NULL, 0});
  }
  return lines;
}

static bool starts_span(const table_lines *lines, size_t index)
{
  return index == 0 || index == lines->count ||
         lines->items[index].row->cost != lines->items[index - 1].row->cost;
}

/* The columns that both tables start with. */
static fp_text_row row_start(printer *p, const table_lines *lines, size_t index, bool is_tiled)
{
  const fp_table_row *row = lines->items[index].row;
  unsigned others = lines->items[index].others;
  fp_text_row start = {{[2] = fp_arena_printf(&p->arena, others ? "%s -> %s (+%u)" : "%s -> %s",
                                              row->from->text, row->to->text, others)}};
  if (starts_span(lines, index)) {
    start.cells[0] = is_tiled ? NULL : line_text(p, row);
    start.cells[1] = row->loop ? row->loop_name : "none";
  }
  return start;
}

static void print_columns(printer *p, fp_columns *columns)
{
  for (size_t i = 1; i < columns->rows.count; i++)
    if (columns->rows.items[i].cells[0])
      columns->rows.items[0].cells[0] = "line";
  fp_columns_print_within(columns, 4, p->width, p->text);
}

/* The maxima of a span go on its second line, which may be there only for them. */
static void print_costs(printer *p, const table_lines *lines, bool is_tiled)
{
  fp_columns columns = {&p->arena, "rlfff", {0}};
  FP_COLUMNS_ROW(&columns, NULL, "loop", "reuse", "working set (bytes)", "references");
  fp_text_row maxima = {0};
  for (size_t i = 0; i < lines->count; i++) {
    const fp_span_size *cost = lines->items[i].row->cost;
    fp_text_row row = row_start(p, lines, i, is_tiled);
    bool is_first = starts_span(lines, i);
    row.cells[3] = is_first ? typical_text(p, &cost->bytes, !is_tiled) : maxima.cells[3];
    row.cells[4] = is_first ? typical_text(p, &cost->references, !is_tiled) : maxima.cells[4];
    FP_PUSH(&p->arena, columns.rows, row);
    maxima.cells[3] = is_first ? maximum_text(p, &cost->most_bytes, &cost->bytes) : NULL;
    maxima.cells[4] = is_first ? maximum_text(p, &cost->most_references, &cost->references) : NULL;
    if (starts_span(lines, i + 1) && (maxima.cells[3] || maxima.cells[4]))
      FP_PUSH(&p->arena, columns.rows, maxima);
  }
  if (lines->count)
    print_columns(p, &columns);
  else
    fp_text_printf(p->text, "    no loop reuses an element\n");
}

static void print_distances(printer *p, const table_lines *lines)
{
  fp_columns columns = {&p->arena, "rlffffl", {0}};
  FP_COLUMNS_ROW(&columns, NULL, "loop", "reuse", "span", "bytes", "lines");
  for (size_t i = 0; i < lines->count && !p->arena.failed; i++) {
    const fp_row_distance *distance = lines->items[i].distance;
    fp_text_row row = row_start(p, lines, i, false);
    row.cells[3] = row.cells[4] = row.cells[5] = "-";
    p->met_no_distance |= !distance;
    if (distance) {
      const char *prefix = distance->short_share < 1 ? "up to " : "";
      row.cells[3] = fp_distance_text(p->distances, distance->iterations, &p->arena);
      row.cells[4] = fp_distance_text(p->distances, distance->bytes, &p->arena);
      row.cells[5] = fp_arena_printf(&p->arena, "%s%s", prefix,
                                     fp_distance_text(p->distances, distance->lines, &p->arena));
      row.cells[6] = fit_text(p, prefix, distance->lines);
    }
    if (row.cells[6])
      columns.rows.items[0].cells[6] = "at these sizes";
    FP_PUSH(&p->arena, columns.rows, row);
  }
  fp_text_printf(p->text, "\n  Reuses, with the iterations that each spans and its distance\n");
  print_columns(p, &columns);
}

/* "ii, jj, i, j" */
static const char *tiled_loops_text(const fp_tiled_table *tiled, fp_arena *arena)
{
  fp_text text = {0};
  for (unsigned i = 0; i < tiled->count; i++)
    fp_text_printf(&text, "%s, ", tiled->points[tiled->order[i]].origin);
  for (unsigned i = 0; i < tiled->count; i++)
    fp_text_printf(&text, "%s%s", i ? ", " : "", tiled->points[i].loop->name);
  arena->failed |= text.failed;
  return text.failed ? "" : fp_arena_adopt(arena, fp_text_finish(&text));
}

static void print_tiled(printer *p, const fp_tiled_table *tiled)
{
  unsigned line = tiled->points[tiled->count - 1].loop->position.line;
  fp_text_printf(p->text, line ? "\n  If the nest at line %u" : "\n  If the nest", line);
  fp_text_printf(p->text, " were tiled as %s, for a full tile of ",
                 tiled_loops_text(tiled, &p->arena));
  for (unsigned i = 0; i < tiled->count; i++)
    fp_text_printf(p->text, "%s%s", i ? " x " : "", tiled->points[i].size);
  fp_text_printf(p->text, "\n");
  table_lines lines = lines_of(p, &tiled->table, NULL, true);
  print_costs(p, &lines, true);
}

/* With a "sign" of -1: do the sets save many misses? */
static bool has_conflicts(const fp_miss_report *misses, int sign)
{
  for (unsigned level = 0; misses->prediction && level < misses->machine->cache_count; level++) {
    const fp_counts *total = &misses->prediction->caches[level].total;
    if (10 * total->conflict * sign > total->misses)
      return true;
  }
  return false;
}

static void print_footnotes(const printer *p, const fp_findings *findings)
{
  const fp_options *options = findings->options;
  const struct {
    bool applies;
    const char *note;
  } notes[] = {
      {p->hid_cases && !options->pairs,
       "[c] the usual case of a piecewise formula: --pairs shows all."},
      {p->hid_pairs && !options->pairs,
       "(+n) further pairs of references to that array: --pairs lists them."},
      {p->hid_siblings,
       "Reuses between a statement and its neighbours are left out: --pairs shows them."},
      {p->analysis->pairs.is_partial,
       "Reuses at the edges of loops are left out: finding them all took too much work."},
      {p->met_no_distance, "- the reuse does not occur at these sizes, or took too much work."},
      {p->said_fits && has_conflicts(&findings->misses, 1),
       "\"fits\" holds for a fully associative cache: here set conflicts evict data that fits."},
      {p->said_fits && has_conflicts(&findings->misses, -1),
       "\"fits\" holds for a fully associative cache: here the sets keep some data that does not."},
      {p->analysis->tiled_left_out > 0,
       "--tiles shows the tiled tables of the shallower nests too."},
      {p->met_unknown, "? a formula that took too much work, or whose tiles do not fit together."},
  };
  const char *separator = "\n";
  for (size_t i = 0; i < FP_LENGTH(notes); i++)
    if (notes[i].applies) {
      fp_text_printf(p->text, "%s  %s\n", separator, notes[i].note);
      separator = "";
    }
}

static void print_tables(printer *p, const fp_findings *findings)
{
  const fp_reuse_analysis *analysis = p->analysis;
  print_footprint(p);
  fp_text_printf(
      p->text, "\n  Reuses, with the data and references of one iteration of the carrying loop\n");
  table_lines lines = lines_of(p, &analysis->table, p->distances->rows, findings->options->pairs);
  if (analysis->has_pairs)
    print_costs(p, &lines, false);
  else
    fp_text_printf(p->text, "    unknown: finding the reuse pairs took too much work\n");
  if (lines.count)
    print_distances(p, &lines);
  for (size_t i = 0; i < analysis->tiled.count; i++)
    print_tiled(p, analysis->tiled.items[i]);
  print_footnotes(p, findings);
}

void fp_print_reuse(const fp_findings *findings, fp_text *text)
{
  const fp_reuse_analysis *analysis = &findings->reuse;
  fp_text own = {0};
  printer p = {.analysis = analysis,
               .distances = &findings->distances,
               .machine = findings->misses.machine,
               .text = &own,
               .width = findings->misses.width};
  const char *assumed = fp_arena_adopt(&p.arena, fp_condition_text(analysis->assumed));
  if (assumed && isl_set_plain_is_universe(analysis->assumed) == isl_bool_false)
    fp_text_printf(&own, "  formulas assume %s%s\n", assumed,
                   fp_region_has_symbolic_step(analysis->region) ? ", and full tiles" : "");
  if (!findings->is_abridged)
    print_tables(&p, findings);
  const char *lines = fp_arena_adopt(&p.arena, fp_text_finish(&own));
  text->failed |= !lines;
  fp_print_folded(lines ? lines : "", p.width, text);
  /* Polytopes stay on one line each, to be copied. */
  if (findings->options->pairs)
    fp_print_pairs(analysis, &p.arena, text);
  text->failed |= p.arena.failed;
  fp_arena_clear(&p.arena);
}
