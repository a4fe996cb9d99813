#include "report/timing.h"

/* What the model is meant to stay within on half of all loops. It is no bound. */
static const double TYPICAL_ERROR = 0.25;

json_t *fp_json_time(const fp_time *time, const fp_machine *machine)
{
  json_t *busy = json_array();
  for (fp_resource bound = 0; bound < FP_BOUNDS; bound++)
    if (time->alone[bound] > 0)
      json_array_append_new(busy, json_pack("{so sf}", "resource",
                                            fp_json_text(fp_bound_name(machine, bound)), "seconds",
                                            time->alone[bound]));
  json_t *bound = time->seconds > 0 ? fp_json_text(fp_bound_name(machine, fp_limiting_bound(time)))
                                    : json_null();
  return json_pack("{sf sb sf so so}", "seconds", time->seconds, "exact", false, "error",
                   TYPICAL_ERROR * time->seconds, "bound", bound, "busy", busy);
}

static json_t *team_json(const fp_team_time *team, const fp_machine *machine)
{
  return json_pack("{si so so s{sf sf sf sf}}", "threads", team->threads, "warm",
                   fp_json_time(&team->warm, machine), "cold", fp_json_time(&team->cold, machine),
                   "exchanged_lines", "modified", team->exchanged[FP_STATE_MODIFIED], "exclusive",
                   team->exchanged[FP_STATE_EXCLUSIVE], "shared", team->exchanged[FP_STATE_SHARED],
                   "contested", team->contested);
}

static json_t *balance_json(const fp_time_prediction *prediction, const fp_machine *machine,
                            unsigned level)
{
  double bandwidth = fp_level_bandwidth(machine, level, 1);
  double peak = 1e9 * machine->calibration.teams[0].gigaflops.value;
  return json_pack(
      "{so sf sf so sf}", "level", fp_json_text(fp_bound_name(machine, FP_BOUND_LEVEL + level)),
      "bytes", prediction->bytes[level], "bytes_per_second", bandwidth, "program_bytes_per_flop",
      prediction->flops > 0 ? json_real(prediction->bytes[level] / prediction->flops) : json_null(),
      "machine_bytes_per_flop", bandwidth / peak);
}

static json_t *prediction_json(const fp_time_prediction *prediction, const fp_machine *machine,
                               fp_json_writer *w)
{
  const fp_calibration *calibration = &machine->calibration;
  json_t *time = fp_json_time(&prediction->teams.items[0].warm, machine);
  json_t *teams = json_array(), *balance = json_array(), *notes = json_array();
  for (size_t i = 0; i < prediction->teams.count; i++)
    fp_json_append(w, teams, team_json(&prediction->teams.items[i], machine));
  for (unsigned level = 0; level <= machine->cache_count; level++)
    fp_json_append(w, balance, balance_json(prediction, machine, level));
  for (size_t i = 0; i < prediction->notes.count; i++)
    fp_json_append(w, notes, json_string(prediction->notes.items[i]));
  fp_json_put(w, time, "flops", json_real(prediction->flops));
  fp_json_put(w, time, "peak_flops_per_second",
              json_real(1e9 * calibration->teams[0].gigaflops.value));
  fp_json_put(w, time, "instruction_set", fp_json_text(calibration->instruction_set));
  fp_json_put(w, time, "balance", balance);
  fp_json_put(w, time, "teams", teams);
  fp_json_put(w, time, "notes", notes);
  return time;
}

bool fp_json_add_time(json_t *object, const fp_time_report *report, const fp_machine *machine)
{
  fp_json_writer w = {0};
  if (report->prediction)
    fp_json_put(&w, object, "time", prediction_json(report->prediction, machine, &w));
  else if (fp_is_calibrated(machine))
    fp_json_put(&w, object, "no_time", fp_json_text(report->obstacle));
  return fp_json_finish(&w);
}
