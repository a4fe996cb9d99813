#include "machine/calibration_file.h"

#include "support/options.h"

#include <stdio.h>
#include <string.h>

enum { MAX_VECTOR = 1 << 16, MAX_STRIDE = 1 << 20 };

static const char *const operation_names[FP_OPERATIONS + 1] = {
    "integer_add", "add",   "multiply",   "multiply_add", "divide",
    "load",        "store", "split_load", "split_store"};
static const char *const kind_names[] = {"read", "write", "update", "chase", NULL};
static const char *const state_names[FP_STATES + 1] = {"own", "modified", "exclusive", "shared",
                                                       "invalid"};

static const char *unit_of(fp_probe_kind kind)
{
  return kind == FP_PROBE_CHASE ? "nanoseconds" : "gigabytes_per_second";
}

static fp_measured read_measured(const fp_entries *f, const char *key)
{
  const json_t *pair = fp_entry(f, key);
  fp_measured read = {json_number_value(json_array_get(pair, 0)),
                      json_number_value(json_array_get(pair, 1))};
  if (json_array_size(pair) == 2 && json_is_number(json_array_get(pair, 1)) &&
      read.value >= FP_LEAST_MEASURED && read.value <= FP_MOST_MEASURED && read.spread >= 0 &&
      read.spread <= FP_MOST_MEASURED)
    return read;
  fp_expected(f, key, "[value, spread], with a value from 1e-6 to 1e9 and a spread from 0 to 1e9");
  return (fp_measured){1, 0};
}

static unsigned read_word(const fp_entries *f, const char *key, const char *const *words)
{
  const char *word = json_string_value(fp_entry(f, key));
  char what[96] = "one of";
  for (unsigned i = 0; words[i]; i++) {
    if (word && strcmp(word, words[i]) == 0)
      return i;
    size_t length = strlen(what);
    snprintf(what + length, sizeof what - length, "%s %s", i ? "," : "", words[i]);
  }
  fp_expected(f, key, what);
  return 0;
}

static unsigned read_length(const fp_entries *f, const char *key, unsigned most)
{
  size_t length = json_array_size(fp_entry(f, key));
  if (length >= 1 && length <= most)
    return (unsigned)length;
  char what[48];
  snprintf(what, sizeof what, "a list of 1 to %u objects", most);
  fp_expected(f, key, what);
  return 0;
}

static void read_operations(fp_calibration *calibration, const fp_entries *section)
{
  const fp_entries all = fp_entries_of(section, "operations");
  fp_allow_only(&all, operation_names);
  for (unsigned i = 0; i < FP_OPERATIONS; i++) {
    const fp_entries f = fp_entries_of(&all, operation_names[i]);
    fp_operation_cost *cost = &calibration->operations[i];
    fp_allow_only(&f, FP_KEYS("latency", "scalar", "vector"));
    cost->latency = read_measured(&f, "latency");
    cost->scalar = read_measured(&f, "scalar");
    cost->vector = read_measured(&f, "vector");
  }
}

static void read_teams(fp_calibration *calibration, const fp_entries *section)
{
  calibration->team_count = read_length(section, "teams", FP_MAX_TEAMS);
  for (unsigned i = 0; i < calibration->team_count; i++) {
    const fp_entries f = fp_entries_of_item(section, "teams", i);
    fp_team_cost *team = &calibration->teams[i];
    fp_allow_only(&f, FP_KEYS("threads", "gigaflops", "fork_join_nanoseconds"));
    team->threads = fp_read_count(&f, "threads", FP_MAX_THREADS, 0);
    if (i ? team->threads <= team[-1].threads : team->threads != 1)
      fp_expected(&f, "threads", i ? "more than in the team before" : "1 in the first team");
    team->gigaflops = read_measured(&f, "gigaflops");
    team->fork_join = read_measured(&f, "fork_join_nanoseconds");
  }
}

static bool has_team(const fp_calibration *calibration, unsigned threads)
{
  for (unsigned i = 0; i < calibration->team_count; i++)
    if (calibration->teams[i].threads == threads)
      return true;
  return false;
}

static void read_probes(fp_calibration *calibration, const fp_entries *section)
{
  calibration->probe_count = read_length(section, "memory", FP_MAX_PROBES);
  for (unsigned i = 0; i < calibration->probe_count; i++) {
    const fp_entries f = fp_entries_of_item(section, "memory", i);
    fp_probe *probe = &calibration->probes[i];
    probe->kind = read_word(&f, "access", kind_names);
    fp_allow_only(
        &f, FP_KEYS("access", "state", "threads", "stride_lines", "bytes", unit_of(probe->kind)));
    probe->state = read_word(&f, "state", state_names);
    probe->threads = fp_read_count(&f, "threads", FP_MAX_THREADS, 0);
    if (!has_team(calibration, probe->threads))
      fp_expected(&f, "threads", "those of one of the teams");
    probe->stride = fp_read_count(&f, "stride_lines", MAX_STRIDE, 0);
    probe->bytes = fp_read_count(&f, "bytes", FP_MAX_CACHE_BYTES, 0);
    probe->result = read_measured(&f, unit_of(probe->kind));
    for (unsigned k = 0; k < i; k++)
      if (fp_probes_differ_only_in_size(&calibration->probes[k], probe) &&
          calibration->probes[k].bytes == probe->bytes)
        fp_fail(f.error, FP_BAD_INPUT, "%smemory[%u]: it measures the same as memory[%u]",
                section->place, i, k);
  }
}

/* The model of time can do without any other probe. */
static void require_streams(const fp_calibration *calibration, fp_error *error)
{
  for (unsigned t = 0; t < calibration->team_count; t++)
    for (fp_probe_kind kind = FP_PROBE_READ; kind < FP_PROBE_CHASE; kind++) {
      fp_probe wanted = {.kind = kind, .threads = calibration->teams[t].threads, .stride = 1};
      unsigned i = 0;
      while (i < calibration->probe_count &&
             !fp_probes_differ_only_in_size(&calibration->probes[i], &wanted))
        i++;
      if (i == calibration->probe_count)
        fp_fail(error, FP_BAD_INPUT,
                "calibration.memory: no %s has the state \"own\", a stride of 1 and %u as its "
                "threads",
                kind_names[kind], wanted.threads);
    }
}

void fp_read_calibration(fp_calibration *calibration, const fp_entries *top)
{
  const fp_entries f = fp_entries_of(top, "calibration");
  fp_allow_only(&f, FP_KEYS("instruction_set", "vector_bytes", "gigahertz", "lookahead",
                            "operations", "teams", "memory"));
  snprintf(calibration->instruction_set, sizeof calibration->instruction_set, "%s",
           fp_read_label(&f, "instruction_set", sizeof calibration->instruction_set));
  calibration->vector_bytes = fp_read_power_of_two(&f, "vector_bytes", MAX_VECTOR, 0);
  calibration->gigahertz = read_measured(&f, "gigahertz");
  calibration->lookahead = read_measured(&f, "lookahead");
  read_operations(calibration, &f);
  read_teams(calibration, &f);
  read_probes(calibration, &f);
  require_streams(calibration, f.error);
}

static json_t *measured_json(fp_measured measured)
{
  return json_pack("[ff]", measured.value, measured.spread);
}

/* Takes "value". */
static void write_line(fp_text *text, const char *before, const char *key, json_t *value)
{
  fp_text_printf(text, "%s", before);
  if (key)
    fp_text_printf(text, "\"%s\": ", key);
  fp_text_adopt(text, json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
  json_decref(value);
}

static const char *row_start(unsigned index)
{
  return index ? ",\n      " : "\n      ";
}

void fp_write_calibration(const fp_calibration *calibration, fp_text *text)
{
  write_line(text, "{\n    ", "instruction_set", json_string(calibration->instruction_set));
  write_line(text, ",\n    ", "vector_bytes", json_integer(calibration->vector_bytes));
  write_line(text, ",\n    ", "gigahertz", measured_json(calibration->gigahertz));
  write_line(text, ",\n    ", "lookahead", measured_json(calibration->lookahead));
  fp_text_printf(text, ",\n    \"operations\": {");
  for (unsigned i = 0; i < FP_OPERATIONS; i++) {
    const fp_operation_cost *cost = &calibration->operations[i];
    write_line(text, row_start(i), operation_names[i],
               json_pack("{so so so}", "latency", measured_json(cost->latency), "scalar",
                         measured_json(cost->scalar), "vector", measured_json(cost->vector)));
  }
  fp_text_printf(text, "\n    },\n    \"teams\": [");
  for (unsigned i = 0; i < calibration->team_count; i++) {
    const fp_team_cost *team = &calibration->teams[i];
    write_line(text, row_start(i), NULL,
               json_pack("{si so so}", "threads", team->threads, "gigaflops",
                         measured_json(team->gigaflops), "fork_join_nanoseconds",
                         measured_json(team->fork_join)));
  }
  fp_text_printf(text, "\n    ],\n    \"memory\": [");
  for (unsigned i = 0; i < calibration->probe_count; i++) {
    const fp_probe *probe = &calibration->probes[i];
    write_line(text, row_start(i), NULL,
               json_pack("{ss ss si si sI so}", "access", kind_names[probe->kind], "state",
                         state_names[probe->state], "threads", probe->threads, "stride_lines",
                         probe->stride, "bytes", (json_int_t)probe->bytes, unit_of(probe->kind),
                         measured_json(probe->result)));
  }
  fp_text_printf(text, "\n    ]\n  }");
}
