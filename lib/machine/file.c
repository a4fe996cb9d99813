#include "machine/file.h"

#include "machine/calibration_file.h"
#include "machine/levels.h"
#include "machine/presets.h"
#include "support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION = 1, MAX_FILE_BYTES = 1 << 20, MAX_CORES = 1 << 20, MAX_VECTOR = 1 << 16 };

/* What any 64-bit processor has. */
enum { DEFAULT_VECTOR_BYTES = 16, DEFAULT_VECTOR_REGISTERS = 16 };

static int64_t read_ways(const fp_entries *f)
{
  const json_t *value = fp_entry(f, "ways");
  if (fp_is_whole(value, FP_MAX_CACHE_BYTES))
    return (int64_t)json_number_value(value);
  if (!json_is_string(value) || strcmp(json_string_value(value), "full") != 0)
    fp_expected(f, "ways", "a positive whole number or \"full\"");
  return 0;
}

static double read_latency(const fp_entries *f, const char *key)
{
  const json_t *value = fp_entry(f, key);
  double cycles = json_number_value(value);
  if (value && (cycles <= 0 || cycles > FP_MAX_LATENCY))
    fp_expected(f, key, "a number of cycles above 0, up to a million");
  return cycles;
}

static bool read_flag(const fp_entries *f, const char *key)
{
  const json_t *value = fp_entry(f, key);
  if (value && !json_is_boolean(value))
    fp_expected(f, key, "true or false");
  return json_is_true(value);
}

/* A file gives the whole cache, and the ways of it that programs do not get. */
static void reserve_ways(fp_cache *level, const fp_entries *f)
{
  const json_t *value = fp_entry(f, "reserved_ways");
  if (!value || (json_is_number(value) && json_number_value(value) == 0))
    return;
  if (!fp_is_whole(value, level->ways - 1)) {
    fp_expected(f, "reserved_ways", "a whole number below the number in \"ways\"");
    return;
  }
  if (!level->ways || level->bytes % level->ways || level->bytes / level->ways % level->line)
    return; /* refused later, by the figures that the file has */
  level->reserved_ways = (int64_t)json_number_value(value);
  level->bytes -= level->bytes / level->ways * level->reserved_ways;
  level->ways -= level->reserved_ways;
}

static void read_level(fp_machine *machine, const fp_entries *f, bool is_tlb)
{
  fp_cache level = {0};
  fp_allow_only(f, is_tlb ? FP_KEYS("name", "entries", "page_bytes", "ways", "latency")
                          : FP_KEYS("name", "bytes", "line_bytes", "ways", "shared_by", "inclusive",
                                    "latency", "reserved_ways"));
  const char *name = fp_read_label(f, "name", sizeof level.name);
  level.line = fp_read_power_of_two(f, is_tlb ? "page_bytes" : "line_bytes", FP_MAX_LINE, 0);
  level.bytes = is_tlb
                    ? level.line * fp_read_count(f, "entries", FP_MAX_CACHE_BYTES / level.line, 0)
                    : fp_read_count(f, "bytes", FP_MAX_CACHE_BYTES, 0);
  level.ways = read_ways(f);
  reserve_ways(&level, f);
  level.sharers = fp_read_count(f, "shared_by", MAX_CORES, 1);
  level.is_inclusive = read_flag(f, "inclusive");
  level.latency = read_latency(f, "latency");
  fp_add_level(machine, name, level, is_tlb, machine->cache_count, f->error);
}

static void read_levels(fp_machine *machine, const fp_entries *top, bool is_tlb)
{
  const char *key = is_tlb ? "tlbs" : "caches";
  const json_t *list = fp_entry(top, key);
  if (is_tlb ? list && !json_is_array(list) : !json_array_size(list))
    fp_expected(top, key, is_tlb ? "a list" : "a list of one or more caches");
  for (size_t i = 0; i < json_array_size(list); i++) {
    const fp_entries f = fp_entries_of_item(top, key, i);
    read_level(machine, &f, is_tlb);
  }
}

static bool read_description(fp_machine *machine, json_t *root, fp_error *error)
{
  const fp_entries top = {.object = root, .error = error};
  if (!json_is_object(root))
    return fp_fail(error, FP_BAD_INPUT, "expected an object, as 'footprint machine' writes");
  int64_t version = fp_read_count(&top, "version", INT32_MAX, 0);
  if (version > VERSION)
    return fp_fail(error, FP_BAD_INPUT,
                   "version %" PRId64 " needs a newer Footprint: this one reads up to version %d",
                   version, VERSION);
  fp_allow_only(&top, FP_KEYS("version", "name", "caches", "tlbs", "tlb_entries", "memory_latency",
                              "vector_bytes", "vector_registers", "calibration"));
  snprintf(machine->name, sizeof machine->name, "%s",
           fp_entry(&top, "name") ? fp_read_label(&top, "name", sizeof machine->name) : "custom");
  read_levels(machine, &top, false);
  read_levels(machine, &top, true);
  if (fp_entry(&top, "tlb_entries"))
    machine->tlb_entries = fp_read_count(&top, "tlb_entries", INT32_MAX, 0);
  machine->memory_latency = read_latency(&top, "memory_latency");
  machine->vector_bytes =
      fp_read_power_of_two(&top, "vector_bytes", MAX_VECTOR, DEFAULT_VECTOR_BYTES);
  machine->vector_registers =
      fp_read_count(&top, "vector_registers", MAX_VECTOR, DEFAULT_VECTOR_REGISTERS);
  if (fp_entry(&top, "calibration"))
    fp_read_calibration(&machine->calibration, &top);
  return error->status == FP_OK && fp_finish_levels(machine, error);
}

static json_t *parse(const char *path, const char *text, size_t length, fp_error *error)
{
  size_t skip = fp_byte_order_mark(text);
  json_error_t problem;
  json_t *root = json_loadb(text + skip, length - skip, JSON_REJECT_DUPLICATES, &problem);
  if (!root)
    fp_fail(error, FP_BAD_INPUT, "%s:%d:%d: malformed JSON: %s", path, problem.line, problem.column,
            problem.text);
  return root;
}

static void cannot_read(const char *path, int cause, fp_arena *arena, fp_error *error)
{
  if (cause == ENOENT)
    fp_fail(error, FP_BAD_INPUT, "machine '%s' is neither a file nor a preset (presets: %s)", path,
            fp_preset_names(arena));
  else
    fp_fail(error, FP_BAD_INPUT, "cannot read machine file %s: %s", path, strerror(cause));
}

static json_t *load(const char *path, fp_arena *arena, fp_error *error)
{
  char *text = FP_NEW_ARRAY(arena, char, MAX_FILE_BYTES + 1);
  FILE *stream = text ? fopen(path, "rb") : NULL;
  if (!stream) {
    cannot_read(path, errno, arena, error);
    return NULL;
  }
  json_t *root = NULL;
  size_t length = fread(text, 1, MAX_FILE_BYTES + 1, stream);
  if (ferror(stream))
    cannot_read(path, errno, arena, error);
  else if (length > MAX_FILE_BYTES)
    fp_fail(error, FP_BAD_INPUT, "%s: a machine file can be at most 1 MiB long", path);
  else
    root = parse(path, text, length, error);
  fclose(stream);
  return root;
}

bool fp_machine_read(fp_machine *machine, const char *path, fp_error *error)
{
  fp_arena arena = {0};
  fp_error problem = {0};
  json_t *root = load(path, &arena, error);
  bool done = root && (read_description(machine, root, &problem) ||
                       fp_fail(error, FP_BAD_INPUT, "%s: %s", path, problem.message));
  json_decref(root);
  fp_arena_clear(&arena);
  return done;
}

/* NULL, which leaves the field out, if unknown. */
static json_t *latency_json(double cycles)
{
  if (cycles == 0)
    return NULL;
  return cycles == floor(cycles) ? json_integer((json_int_t)cycles) : json_real(cycles);
}

static json_t *level_json(const fp_cache *level, bool is_tlb, json_error_t *problem)
{
  json_int_t reserved = level->reserved_ways;
  json_int_t bytes = level->bytes + (level->bytes / level->ways * reserved);
  json_int_t line = level->line;
  json_int_t ways = level->ways + reserved;
  if (is_tlb)
    return json_pack_ex(problem, 0, "{ss sI sI sI so*}", "name", level->name, "entries",
                        bytes / line, "page_bytes", line, "ways", ways, "latency",
                        latency_json(level->latency));
  return json_pack_ex(problem, 0, "{ss sI sI sI so* si sb so*}", "name", level->name, "bytes",
                      bytes, "line_bytes", line, "ways", ways, "reserved_ways",
                      reserved ? json_integer(reserved) : NULL, "shared_by", level->sharers,
                      "inclusive", level->is_inclusive, "latency", latency_json(level->latency));
}

char *fp_machine_json(const fp_machine *machine, fp_error *error)
{
  json_t *root =
      json_pack("{si ss s[] s[] so* si si}", "version", VERSION, "name", machine->name, "caches",
                "tlbs", "memory_latency", latency_json(machine->memory_latency), "vector_bytes",
                machine->vector_bytes, "vector_registers", machine->vector_registers);
  fp_text text = {0};
  if (machine->tlb_entries)
    text.failed = json_object_set_new(root, "tlb_entries", json_integer(machine->tlb_entries)) != 0;
  for (unsigned i = 0; i < machine->level_count; i++) {
    bool is_tlb = i >= machine->cache_count;
    json_error_t problem;
    json_t *level = level_json(&machine->caches[i], is_tlb, &problem);
    if (!level)
      fp_fail(error, FP_BAD_USAGE, "cannot write level %u as JSON: %s", i + 1, problem.text);
    text.failed |=
        json_array_append_new(json_object_get(root, is_tlb ? "tlbs" : "caches"), level) != 0;
  }
  fp_text_adopt(&text, json_dumps(root, JSON_INDENT(2)));
  if (fp_is_calibrated(machine) && !text.failed) {
    text.length -= strlen("\n}");
    fp_text_printf(&text, ",\n  \"calibration\": ");
    fp_write_calibration(&machine->calibration, &text);
    fp_text_printf(&text, "\n}");
  }
  fp_text_printf(&text, "\n");
  json_decref(root);
  char *result = fp_text_finish(&text);
  if (!result)
    fp_fail_memory(error); /* unless a cause was given */
  return result;
}
