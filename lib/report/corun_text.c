#include "report/sharing.h"

static const char *ratio_text(double ratio, fp_arena *arena)
{
  return fp_arena_printf(arena, "%.2f%%", 100 * ratio);
}

static const char *share_text(double share, fp_arena *arena)
{
  return fp_arena_printf(arena, "%.0f%%", 100 * share);
}

static void print_heading(fp_sheet *sheet, const json_t *document, const char *cache)
{
  fp_arena *arena = &sheet->page.arena;
  size_t count = fp_length_field(document, "programs");
  const char *rates = "";
  fp_sheet_section(sheet, fp_arena_printf(arena, "%zu programs in %s", count, cache));
  for (size_t p = 0; p < count; p++) {
    const json_t *program = fp_item(document, "programs", p);
    rates = fp_arena_printf(arena, "%s%s%g", rates, p ? ":" : "", fp_number_field(program, "rate"));
    fp_print_notes(sheet, program, fp_string_field(program, "name"));
  }
  fp_sheet_say(sheet,
               "Estimates. They assume that the programs share no data, run all the time, and make "
               "accesses at %s.",
               json_is_true(json_object_get(document, "rates_given"))
                   ? fp_arena_printf(arena, "the rates %s", rates)
                   : "equal rates (--rates gives others)");
}

static void print_pairs(fp_sheet *sheet, const json_t *document)
{
  fp_arena *arena = &sheet->page.arena;
  fp_columns table = {.arena = arena, .alignment = "llrrr"};
  const char *chosen = "";
  FP_COLUMNS_ROW(&table, "first", "second", "harm", "first's miss ratio", "second's miss ratio");
  for (size_t i = 0; i < fp_length_field(document, "pairs"); i++) {
    const json_t *pair = fp_item(document, "pairs", i);
    const json_t *first = fp_item(pair, "programs", 0);
    const json_t *second = fp_item(pair, "programs", 1);
    FP_COLUMNS_ROW(&table, fp_string_field(first, "name"), fp_string_field(second, "name"),
                   fp_estimate_text(pair, "harm", ratio_text, arena),
                   fp_estimate_text(first, "miss_ratio", ratio_text, arena),
                   fp_estimate_text(second, "miss_ratio", ratio_text, arena));
    if (json_is_true(json_object_get(pair, "chosen")))
      chosen = fp_arena_printf(arena, "%s%s%s with %s", chosen, *chosen ? "; " : "",
                               fp_string_field(first, "name"), fp_string_field(second, "name"));
  }
  fp_sheet_section(sheet, "Pairs, the best first");
  fp_sheet_say(sheet, "The harm is the mean rise in the two miss ratios, weighted by rate.");
  fp_sheet_table(sheet, &table);
  if (*chosen)
    fp_sheet_say(sheet, "With two programs to a cache, run %s%s.", chosen,
                 fp_length_field(document, "programs") % 2 ? "; and the other alone" : "");
  else
    fp_sheet_say(sheet, "There are too many programs to pair off.");
}

void fp_print_corun(fp_sheet *sheet, const json_t *document, const char *cache)
{
  fp_arena *arena = &sheet->page.arena;
  fp_columns table = {.arena = arena, .alignment = "lrrrr"};
  FP_COLUMNS_ROW(&table, "program", "miss ratio alone", "together", "share", "defensiveness");
  for (size_t p = 0; p < fp_length_field(document, "programs"); p++) {
    const json_t *program = fp_item(document, "programs", p);
    FP_COLUMNS_ROW(&table, fp_string_field(program, "name"),
                   fp_estimate_text(program, "alone", ratio_text, arena),
                   fp_estimate_text(program, "miss_ratio", ratio_text, arena),
                   fp_estimate_text(program, "share", share_text, arena),
                   fp_arena_printf(arena, "%g", fp_number_field(program, "defensiveness")));
  }
  print_heading(sheet, document, cache);
  fp_sheet_table(sheet, &table);
  fp_sheet_say(sheet, "To tile a program for these neighbours, give its figure to 'footprint "
                      "optimize --defensiveness'.");
  if (fp_length_field(document, "programs") > 2)
    print_pairs(sheet, document);
}

void fp_print_ways(fp_sheet *sheet, const json_t *document, const char *cache)
{
  fp_arena *arena = &sheet->page.arena;
  size_t count = fp_length_field(document, "programs");
  fp_columns table = {.arena = arena, .alignment = "lrrr"};
  FP_COLUMNS_ROW(&table, "program", "miss ratio undivided", "ways", "divided");
  for (size_t p = 0; p < count; p++) {
    const json_t *program = fp_item(document, "programs", p);
    FP_COLUMNS_ROW(&table, fp_string_field(program, "name"),
                   fp_estimate_text(program, "miss_ratio", ratio_text, arena),
                   fp_arena_printf(arena, "%.0f", fp_number_field(program, "ways")),
                   fp_estimate_text(program, "divided", ratio_text, arena));
  }
  FP_COLUMNS_ROW(&table, "all", fp_estimate_text(document, "undivided", ratio_text, arena), NULL,
                 fp_estimate_text(document, "divided", ratio_text, arena));
  print_heading(sheet, document, cache);
  fp_sheet_table(sheet, &table);
  if (!json_is_true(json_object_get(document, "gains"))) {
    fp_sheet_say(sheet, "Nothing gains: the best division has not clearly fewer misses than the "
                        "whole cache.");
    return;
  }
  fp_sheet_say(sheet, "Each program needs a resctrl group with this line in its schemata file. The "
                      "0 is the cache's id. Nothing was applied.");
  for (size_t p = 0; p < count; p++) {
    const json_t *program = fp_item(document, "programs", p);
    fp_sheet_say(sheet, "%s:", fp_string_field(program, "name"));
    fp_sheet_code(sheet, fp_string_field(program, "schemata"));
  }
}
