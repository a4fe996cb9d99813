/* The default view. It shows each formula's typical case, and one line for an array's reuses in a
 * loop. */
#include "report/reuse.h"

#include "formula/print.h"
#include "report/columns.h"

#include <math.h>
#include <string.h>

typedef struct {
  const fp_reuse_analysis *analysis;
  const fp_reuse_distances *distances;
  const fp_machine *machine;
  fp_arena arena;
  fp_text *text;
  bool hid_cases, hid_pairs, hid_siblings, met_unknown;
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
  const fp_cache *cache = fp_cache_holding(p->distances, p->machine, value);
  return fp_arena_printf(&p->arena, "%s%s, fits %s", prefix,
                         fp_bytes_text(&p->arena, value * (double)p->distances->line),
                         cache ? cache->name : "no cache");
}

static void print_footprint(printer *p)
{
  const fp_reuse_analysis *analysis = p->analysis;
  const fp_region *region = analysis->region;
  fp_columns columns = {&p->arena, "llll", {0}};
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
  fp_columns_print(&columns, 2, p->text);
}

static bool share_a_line(const fp_table_row *a, const fp_table_row *b)
{
  return a->cost == b->cost && a->from->array == b->from->array;
}

/* Return the text for the rows from "first" on that share its line, or NULL if an earlier one does.
 */
static const char *reuse_text(printer *p, const fp_table *table, size_t first)
{
  const fp_table_row *rows = table->rows.items;
  const fp_table_row *shown = &rows[first];
  unsigned others = 0;
  for (size_t i = 0; i < table->rows.count; i++) {
    if (!share_a_line(&rows[i], &rows[first]))
      continue;
    if (i < first)
      return NULL;
    others += i > first;
    if (strcmp(shown->from->text, shown->to->text) != 0 &&
        strcmp(rows[i].from->text, rows[i].to->text) == 0)
      shown = &rows[i];
  }
  p->hid_pairs |= others > 0;
  return fp_arena_printf(&p->arena, others ? "%s -> %s (+%u)" : "%s -> %s", shown->from->text,
                         shown->to->text, others);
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

static void add_span_lines(printer *p, fp_columns *columns, const fp_table *table, size_t first,
                           bool is_tiled)
{
  const fp_table_row *row = &table->rows.items[first];
  const fp_cost *cost = row->cost;
  const char *most_bytes = maximum_text(p, &cost->most_bytes, &cost->bytes);
  const char *most_references = maximum_text(p, &cost->most_references, &cost->references);
  fp_text_row line = {{is_tiled ? NULL : line_text(p, row), row->loop ? row->loop_name : "none",
                       NULL, typical_text(p, &cost->bytes, !is_tiled),
                       typical_text(p, &cost->references, !is_tiled)}};
  bool has_maximum = most_bytes || most_references;
  for (size_t i = first; i < table->rows.count && table->rows.items[i].cost == cost; i++) {
    line.cells[2] = reuse_text(p, table, i);
    if (!line.cells[2])
      continue;
    const fp_row_distance *distance =
        is_tiled || !p->distances->rows ? NULL : &p->distances->rows[i];
    if (distance && distance->is_known) {
      const char *prefix = distance->short_share < 1 ? "up to " : "";
      line.cells[5] = fp_distance_text(p->distances, distance->iterations, &p->arena);
      line.cells[6] = fp_arena_printf(&p->arena, "%s%s", prefix,
                                      fp_distance_text(p->distances, distance->lines, &p->arena));
      line.cells[7] = fit_text(p, prefix, distance->lines);
    }
    FP_PUSH(&p->arena, columns->rows, line);
    has_maximum &= i == first;
    line = has_maximum ? (fp_text_row){{NULL, NULL, NULL, most_bytes, most_references}}
                       : (fp_text_row){0};
  }
  if (has_maximum)
    FP_PUSH(&p->arena, columns->rows, line);
}

static void print_table(printer *p, const fp_table *table, bool is_tiled, bool all)
{
  fp_columns columns = {&p->arena, "rlllllll", {0}};
  FP_COLUMNS_ROW(&columns, NULL, "loop", "reuse", "working set (bytes)", "references");
  for (size_t i = 0; i < table->rows.count; i++) {
    const fp_table_row *row = &table->rows.items[i];
    if (i && row->cost == row[-1].cost)
      continue;
    if (is_minor(row) && !all)
      p->hid_siblings = true;
    else
      add_span_lines(p, &columns, table, i, is_tiled);
  }
  for (size_t i = 1; i < columns.rows.count; i++) {
    if (columns.rows.items[i].cells[0])
      columns.rows.items[0].cells[0] = "line";
    if (columns.rows.items[i].cells[5]) {
      columns.rows.items[0].cells[5] = "span";
      columns.rows.items[0].cells[6] = "distance (lines)";
    }
    if (columns.rows.items[i].cells[7])
      columns.rows.items[0].cells[7] = "at these sizes";
  }
  if (columns.rows.count > 1)
    fp_columns_print(&columns, 4, p->text);
  else
    fp_text_printf(p->text, "    no loop reuses an element\n");
}

const char *fp_tiled_loops_text(const fp_tiled_table *tiled, fp_arena *arena)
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
                 fp_tiled_loops_text(tiled, &p->arena));
  for (unsigned i = 0; i < tiled->count; i++)
    fp_text_printf(p->text, "%s%s", i ? " x " : "", tiled->points[i].size);
  fp_text_printf(p->text, "\n");
  print_table(p, &tiled->table, true, true);
}

static void print_footnotes(const printer *p, const fp_options *options)
{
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

void fp_print_reuse(const fp_reuse_analysis *analysis, const fp_reuse_distances *distances,
                    const fp_machine *machine, const fp_options *options, fp_text *text)
{
  printer p = {.analysis = analysis, .distances = distances, .machine = machine, .text = text};
  const char *assumed = fp_arena_adopt(&p.arena, fp_condition_text(analysis->assumed));
  if (assumed && isl_set_plain_is_universe(analysis->assumed) == isl_bool_false)
    fp_text_printf(text, "  formulas assume %s%s\n", assumed,
                   fp_region_has_symbolic_step(analysis->region) ? ", and full tiles" : "");
  print_footprint(&p);
  fp_text_printf(
      text, "\n  Reuses, with the data and references of one iteration of the carrying loop\n");
  if (analysis->has_pairs)
    print_table(&p, &analysis->table, false, options->pairs);
  else
    fp_text_printf(text, "    unknown: finding the reuse pairs took too much work\n");
  for (size_t i = 0; i < analysis->tiled.count; i++)
    print_tiled(&p, analysis->tiled.items[i]);
  print_footnotes(&p, options);
  if (options->pairs)
    fp_print_pairs(analysis, &p.arena, text);
  text->failed |= p.arena.failed;
  fp_arena_clear(&p.arena);
}
