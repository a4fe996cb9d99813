#include "report/columns.h"
#include "report/fields.h"
#include "report/timing.h"

#include <math.h>

const char *fp_seconds_text(double seconds, fp_arena *arena)
{
  static const char *const units[] = {"s", "ms", "us", "ns"};
  size_t unit = 0;
  for (; seconds > 0 && seconds < 0.9995 && unit + 1 < FP_LENGTH(units); unit++)
    seconds *= 1000;
  return fp_arena_printf(arena, "~%.3g %s", seconds, units[unit]);
}

const char *fp_exchanges_text(const json_t *team, fp_arena *arena)
{
  const char *text = "", *state;
  json_t *lines;
  json_object_foreach(json_object_get(team, "exchanged_lines"), state,
                      lines) if (fp_number_of(lines) >= 0.5) text =
      fp_arena_printf(arena, "%s%s%s %s", text, *text ? ", " : "",
                      fp_count_text(arena, (fp_wide)round(fp_number_of(lines))), state);
  return text;
}

const char *fp_peak_text(const json_t *time, fp_arena *arena)
{
  return fp_arena_printf(
      arena, "One thread does ~%.3g of its peak of %.3g Gflop/s, which assumes doubles and %s.",
      1e-9 * fp_number_field(time, "flops") / fmax(1e-12, fp_number_field(time, "seconds")),
      1e-9 * fp_number_field(time, "peak_flops_per_second"),
      fp_string_field(time, "instruction_set"));
}

static void print_teams(const json_t *time, fp_arena *arena, fp_text *text)
{
  size_t count = fp_length_field(time, "teams");
  fp_columns columns = {arena, "rrlrrll", {0}};
  FP_COLUMNS_ROW(&columns, "threads", "warm", "limited by", count > 1 ? "speed-up" : NULL, "cold",
                 "limited by", count > 1 ? "lines exchanged" : NULL);
  for (size_t i = 0; i < count; i++) {
    const json_t *team = fp_item(time, "teams", i);
    const json_t *warm = json_object_get(team, "warm"), *cold = json_object_get(team, "cold");
    double seconds = fp_number_field(warm, "seconds");
    FP_COLUMNS_ROW(&columns, fp_arena_printf(arena, "%.0f", fp_number_field(team, "threads")),
                   fp_seconds_text(seconds, arena), fp_string_field(warm, "bound"),
                   i && seconds > 0
                       ? fp_arena_printf(arena, "~%.2f", fp_number_field(time, "seconds") / seconds)
                       : NULL,
                   fp_seconds_text(fp_number_field(cold, "seconds"), arena),
                   fp_string_field(cold, "bound"), i ? fp_exchanges_text(team, arena) : NULL);
  }
  fp_columns_print(&columns, 2, text);
}

static void print_balance(const json_t *time, fp_arena *arena, fp_text *text)
{
  fp_columns columns = {arena, "lrrl", {0}};
  FP_COLUMNS_ROW(&columns, "bytes/flop", "program", "machine");
  for (size_t i = 0; i < fp_length_field(time, "balance"); i++) {
    const json_t *level = fp_item(time, "balance", i);
    double needed = fp_number_field(level, "program_bytes_per_flop");
    double supplied = fp_number_field(level, "machine_bytes_per_flop");
    FP_COLUMNS_ROW(&columns, fp_string_field(level, "level"),
                   fp_arena_printf(arena, "%.3g", needed), fp_arena_printf(arena, "%.3g", supplied),
                   needed > supplied ? fp_arena_printf(arena, "allows %.2g%% of the peak",
                                                       fmin(99, 100 * supplied / needed))
                                     : NULL);
  }
  fp_text_printf(text, "\n");
  fp_columns_print(&columns, 2, text);
  fp_text_printf(text, "  %s\n", fp_peak_text(time, arena));
}

void fp_print_time(const fp_time_report *report, const fp_machine *machine, fp_text *text)
{
  if (!fp_is_calibrated(machine))
    return;
  fp_arena arena = {0};
  json_t *object = json_object();
  text->failed |= !fp_json_add_time(object, report, machine);
  const json_t *time = json_object_get(object, "time");
  if (time) {
    fp_text_printf(text, "\n  estimated time of a run, straight after another (warm) and with "
                         "empty caches (cold):\n");
    print_teams(time, &arena, text);
  } else {
    fp_text_printf(text, "\n  no time: %s\n", fp_string_field(object, "no_time"));
  }
  for (size_t i = 0; i < fp_length_field(time, "notes"); i++)
    fp_text_printf(text, "  note: %s\n", json_string_value(fp_item(time, "notes", i)));
  if (fp_number_field(time, "flops") > 0)
    print_balance(time, &arena, text);
  text->failed |= arena.failed;
  json_decref(object);
  fp_arena_clear(&arena);
}
