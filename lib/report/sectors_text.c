#include "report/sharing.h"

#include <math.h>

enum { WAYS_PER_TABLE = 16 };

static const char *count_text(double count, fp_arena *arena)
{
  return fp_count_text(arena, (fp_wide)count);
}

static const char *percent_text(double part, fp_arena *arena)
{
  return fp_arena_printf(arena, "%.1f%%", 100 * part);
}

static void print_arrays(fp_sheet *sheet, const json_t *region)
{
  fp_arena *arena = &sheet->page.arena;
  fp_columns table = {.arena = arena, .alignment = "lrll"};
  FP_COLUMNS_ROW(&table, "array", "misses");
  for (size_t i = 0; i < fp_length_field(region, "arrays"); i++) {
    const json_t *array = fp_item(region, "arrays", i);
    FP_COLUMNS_ROW(
        &table, fp_string_field(array, "name"),
        fp_estimate_text(array, "misses", count_text, arena),
        json_is_true(json_object_get(array, "streaming")) ? "streams: one way is enough" : NULL,
        json_is_true(json_object_get(array, "movable")) ? NULL : "no pragma can name it");
  }
  fp_sheet_table(sheet, &table);
}

typedef struct {
  const json_t *region;
  size_t first, count; /* columns; the first of all is for one way */
  fp_columns table;
} block;

/* "field" is "value" or "simulated". */
static void add_row(block *b, size_t index, const char *field, const char *label)
{
  const json_t *row = fp_item(b->region, "table", index);
  double whole = fmax(1, fp_number_field(json_object_get(b->region, "undivided"), field));
  size_t best = (size_t)fp_number_field(json_object_get(b->region, "best"), "ways");
  fp_text_row cells = {{label}};
  double error = 0;
  for (size_t c = 0; c < b->count; c++) {
    const json_t *misses = fp_item(row, "misses", b->first + c);
    error =
        fmax(error, fp_number_field(misses, "error") / fmax(1, fp_number_field(misses, "value")));
    cells.cells[c + 1] =
        fp_arena_printf(b->table.arena, "%s%.0f", !index && b->first + c + 1 == best ? "*" : "",
                        100 * fp_number_field(misses, field) / whole);
  }
  cells.cells[b->count + 1] = *field == 'v' ? percent_text(error, b->table.arena) : NULL;
  FP_PUSH(b->table.arena, b->table.rows, cells);
}

static void print_block(fp_sheet *sheet, const json_t *region, size_t first, size_t count)
{
  fp_arena *arena = &sheet->page.arena;
  block b = {region, first, count, {.arena = arena}};
  b.table.alignment = fp_arena_printf(arena, "l%.*s", (int)count + 1, "rrrrrrrrrrrrrrrrr");
  fp_text_row headings = {{"sector 1"}};
  for (size_t c = 0; c < count; c++)
    headings.cells[c + 1] = fp_arena_printf(arena, "%zu", first + c + 1);
  headings.cells[count + 1] = "+/-";
  FP_PUSH(arena, b.table.rows, headings);
  for (size_t i = 0; i < fp_length_field(region, "table"); i++) {
    add_row(&b, i, "value",
            fp_names_text(json_object_get(fp_item(region, "table", i), "arrays"), arena));
    if (json_object_get(json_object_get(region, "undivided"), "simulated"))
      add_row(&b, i, "simulated", "  simulated");
  }
  fp_sheet_table(sheet, &b.table);
}

static void print_table(fp_sheet *sheet, const json_t *region)
{
  size_t rows = fp_length_field(region, "table");
  size_t splits = fp_length_field(fp_item(region, "table", 0), "misses");
  double searched = fp_number_field(region, "sets_searched");
  fp_sheet_say(sheet, "Estimated misses by the arrays and the ways of sector 1, with the undivided "
                      "cache's as 100:");
  for (size_t first = 0; first < splits; first += WAYS_PER_TABLE)
    print_block(sheet, region, first,
                splits - first < WAYS_PER_TABLE ? splits - first : WAYS_PER_TABLE);
  if (!json_is_true(json_object_get(region, "exhaustive")))
    fp_sheet_say(sheet,
                 "There are too many sets of arrays to try all. These are the best %zu of "
                 "the %.0f that a local search met.",
                 rows, searched);
  else if ((double)rows < searched)
    fp_sheet_say(sheet, "These are the best %zu of all %.0f sets of arrays.", rows, searched);
}

static void print_choice(fp_sheet *sheet, const json_t *region)
{
  fp_arena *arena = &sheet->page.arena;
  const json_t *best = json_object_get(region, "best");
  double ways = fp_number_field(best, "ways");
  if (!fp_length_field(region, "table"))
    fp_sheet_say(sheet, "Nothing gains: there is no way to divide these arrays.");
  else if (json_is_null(best))
    fp_sheet_say(sheet,
                 "Nothing gains: no division has clearly fewer misses than the whole cache.");
  else
    fp_sheet_say(sheet, "Best: %s in sector 1 with %.0f way%s, and the rest in %.0f.",
                 fp_names_text(json_object_get(best, "arrays"), arena), ways, ways == 1 ? "" : "s",
                 fp_number_field(best, "other_ways"));
  if (!json_is_null(best))
    fp_sheet_say(sheet, "That has %s misses: %s fewer.",
                 fp_estimate_text(best, "misses", count_text, arena),
                 fp_estimate_text(best, "gain", percent_text, arena));
  if (json_object_get(region, "pragmas"))
    fp_sheet_say(sheet, "Pragmas: %s.", fp_string_field(region, "pragmas"));
}

void fp_print_sectors(fp_sheet *sheet, const json_t *document, const char *cache)
{
  fp_arena *arena = &sheet->page.arena;
  for (size_t i = 0; i < fp_length_field(document, "regions"); i++) {
    const json_t *region = fp_item(document, "regions", i);
    fp_sheet_section(sheet,
                     json_object_get(region, "function")
                         ? fp_arena_printf(arena, "%s: region in %s", fp_place_text(region, arena),
                                           fp_string_field(region, "function"))
                         : fp_string_field(region, "name"));
    if (*fp_sizes_text(region, arena))
      fp_sheet_say(sheet, "sizes: %s", fp_sizes_text(region, arena));
    fp_print_notes(sheet, region, "");
    fp_sheet_say(sheet, "%s, undivided: %s misses", cache,
                 fp_estimate_text(region, "undivided", count_text, arena));
    print_arrays(sheet, region);
    if (fp_length_field(region, "table"))
      print_table(sheet, region);
    print_choice(sheet, region);
  }
}
