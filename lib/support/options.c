#include "support/options.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_PAGE = 4096 };

static bool parse_integer(const char *text, int64_t *value)
{
  char *end;
  errno = 0;
  *value = strtoll(text, &end, 10);
  return end != text && !*end && !errno;
}

bool fp_parse_bytes(const char *text, int64_t *bytes)
{
  static const char units[] = "kmg";
  char *end;
  if (!isdigit((unsigned char)*text))
    return false;
  double value = strtod(text, &end);
  const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
  if (unit) {
    value *= (double)(1 << (10 * (unit - units + 1)));
    end += strcasecmp(end + 1, "ib") == 0 ? 2 : 1;
  }
  if ((*end && strcasecmp(end, "b") != 0) || value < 1 || value > (double)FP_MAX_CACHE_BYTES)
    return false;
  *bytes = (int64_t)value;
  return (double)*bytes == value;
}

/* Return what stands before "separator", and move "text" past it. NULL if either side is empty. */
static const char *split(fp_arena *arena, const char **text, char separator)
{
  const char *start = *text;
  const char *middle = strchr(start, separator);
  if (!middle || middle == start || !middle[1])
    return NULL;
  *text = middle + 1;
  return fp_arena_printf(arena, "%.*s", (int)(middle - start), start);
}

static bool set_function(fp_options *options, const char *value, fp_error *error)
{
  (void)error;
  options->function = fp_arena_printf(&options->arena, "%s", value);
  return true;
}

static bool set_param(fp_options *options, const char *value, fp_error *error)
{
  const char *number = value;
  fp_size_option size = {split(&options->arena, &number, '='), 0};
  if (!size.name || !parse_integer(number, &size.value))
    return fp_fail(error, FP_BAD_USAGE,
                   "param '%s': expected NAME=INTEGER within 64 bits, such as n=2000", value);
  return FP_PUSH(&options->arena, options->sizes, size);
}

static bool set_machine(fp_options *options, const char *value, fp_error *error)
{
  (void)error;
  options->machine = fp_arena_printf(&options->arena, "%s", value);
  return true;
}

static bool is_line_size(const char *text, int64_t *bytes)
{
  return fp_parse_bytes(text, bytes) && !(*bytes & (*bytes - 1)) && *bytes <= FP_MAX_LINE;
}

/* Read "rest", the "WAYS[:LINE]" at the end of "value", and check the name. */
static bool finish_level(fp_options *options, fp_cache_option *level, const char *value,
                         const char *rest, fp_error *error)
{
  const char *kind = level->is_tlb ? "TLB" : "cache";
  const char *ways = split(&options->arena, &rest, ':');
  level->line = level->is_tlb ? DEFAULT_PAGE : 0;
  if (ways && !is_line_size(rest, &level->line))
    return fp_fail(error, FP_BAD_USAGE, "%s '%s': the %s must be a power of two bytes, up to 1G",
                   kind, value, level->is_tlb ? "page" : "line");
  ways = ways ? ways : rest;
  if (strcasecmp(ways, "full") != 0 && (!parse_integer(ways, &level->ways) || level->ways < 1))
    return fp_fail(error, FP_BAD_USAGE, "%s '%s': the ways must be a positive number or 'full'",
                   kind, value);
  for (const char *letter = level->name; *letter; letter++)
    if (iscntrl((unsigned char)*letter))
      return fp_fail(error, FP_BAD_USAGE, "a %s's name cannot hold a control character", kind);
  for (size_t i = 0; i < options->caches.count; i++)
    if (strcasecmp(options->caches.items[i].name, level->name) == 0)
      return fp_fail(error, FP_BAD_USAGE, "%s '%s': %s is given twice", kind, value, level->name);
  return true;
}

static bool set_cache(fp_options *options, const char *value, fp_error *error)
{
  const char *rest = value;
  fp_cache_option cache = {.name = split(&options->arena, &rest, '=')};
  const char *size = cache.name ? split(&options->arena, &rest, ':') : NULL;
  if (!size)
    return fp_fail(error, FP_BAD_USAGE,
                   "cache '%s': expected NAME=SIZE:WAYS[:LINE], such as L1=32K:8 or L1=32K:full",
                   value);
  if (!fp_parse_bytes(size, &cache.bytes))
    return fp_fail(error, FP_BAD_USAGE, "cache '%s': '%s' is not a size such as 32768, 32K or 1M",
                   value, size);
  cache.is_tlb = strncasecmp(cache.name, "TLB", strlen("TLB")) == 0;
  return finish_level(options, &cache, value, rest, error) &&
         FP_PUSH(&options->arena, options->caches, cache);
}

static bool set_tlb(fp_options *options, const char *value, fp_error *error)
{
  const char *rest = value;
  fp_cache_option tlb = {.name = split(&options->arena, &rest, '='), .is_tlb = true};
  const char *count = tlb.name ? split(&options->arena, &rest, ':') : NULL;
  int64_t entries = 0;
  if (!count || !parse_integer(count, &entries) || entries < 1)
    return fp_fail(
        error, FP_BAD_USAGE,
        "TLB '%s': expected NAME=ENTRIES:WAYS[:PAGE], such as TLB=64:4 or TLB=32:full:2M", value);
  if (!finish_level(options, &tlb, value, rest, error))
    return false;
  if (__builtin_mul_overflow(entries, tlb.line, &tlb.bytes) || tlb.bytes > FP_MAX_CACHE_BYTES)
    return fp_fail(error, FP_BAD_USAGE, "TLB '%s': it can cover at most 2^50 bytes", value);
  return FP_PUSH(&options->arena, options->caches, tlb);
}

static bool set_latency(fp_options *options, const char *value, fp_error *error)
{
  const char *number = value;
  char *end = NULL;
  fp_latency_option latency = {split(&options->arena, &number, '='), 0};
  latency.cycles = strtod(number, &end);
  bool is_in_range = latency.cycles > 0 && latency.cycles <= FP_MAX_LATENCY;
  if (!latency.name || *end || !is_in_range)
    return fp_fail(error, FP_BAD_USAGE,
                   "latency '%s': expected LEVEL=CYCLES, above 0 and up to a million, such as L1=4 "
                   "or memory=200",
                   value);
  return FP_PUSH(&options->arena, options->latencies, latency);
}

static bool parse_power_of_two(const char *name, const char *value, int64_t *bytes, fp_error *error)
{
  return is_line_size(value, bytes) ||
         fp_fail(error, FP_BAD_USAGE, "%s '%s': expected a power of two bytes, up to 1G", name,
                 value);
}

static bool set_line(fp_options *options, const char *value, fp_error *error)
{
  return parse_power_of_two("line", value, &options->line, error);
}

static bool set_align(fp_options *options, const char *value, fp_error *error)
{
  return parse_power_of_two("align", value, &options->align, error);
}

static bool set_defensiveness(fp_options *options, const char *value, fp_error *error)
{
  char *end = NULL;
  double parts = strtod(value, &end);
  bool is_in_range = parts >= 1 && parts <= FP_MAX_DEFENSIVENESS;
  if (*end || !is_in_range)
    return fp_fail(error, FP_BAD_USAGE, "defensiveness '%s': expected a number from 1 to %d", value,
                   FP_MAX_DEFENSIVENESS);
  options->defensiveness = parts;
  return true;
}

static bool set_time_limit(fp_options *options, const char *value, fp_error *error)
{
  char *end = NULL;
  double seconds = strtod(value, &end);
  bool is_positive = seconds > 0;
  if (strcmp(value, "none") != 0 && (*end || !is_positive))
    return fp_fail(error, FP_BAD_USAGE, "time-limit '%s': expected seconds above 0, or none",
                   value);
  options->time_limit = is_positive ? seconds : INFINITY;
  return true;
}

static bool parse_choice(const char *name, const char *value, fp_choice *choice, fp_error *error)
{
  static const char *const words[] = {
      [FP_CHOICE_AUTO] = "auto", [FP_CHOICE_OFF] = "off", [FP_CHOICE_FORCE] = "force"};
  for (fp_choice each = FP_CHOICE_AUTO; each <= FP_CHOICE_FORCE; each++)
    if (strcmp(value, words[each]) == 0) {
      *choice = each;
      return true;
    }
  return fp_fail(error, FP_BAD_USAGE, "%s '%s': expected auto, off or force", name, value);
}

static bool set_fuse(fp_options *options, const char *value, fp_error *error)
{
  return parse_choice("fuse", value, &options->fuse, error);
}

static bool set_shrink(fp_options *options, const char *value, fp_error *error)
{
  return parse_choice("shrink", value, &options->shrink, error);
}

static bool set_regroup(fp_options *options, const char *value, fp_error *error)
{
  return parse_choice("regroup", value, &options->regroup, error);
}

static bool set_pad(fp_options *options, const char *value, fp_error *error)
{
  return parse_choice("pad", value, &options->pad, error);
}

static bool set_format(fp_options *options, const char *value, fp_error *error)
{
  if (strcmp(value, "text") == 0)
    options->format = FP_FORMAT_TEXT;
  else if (strcmp(value, "json") == 0)
    options->format = FP_FORMAT_JSON;
  else if (strcmp(value, "html") == 0)
    options->format = FP_FORMAT_HTML;
  else
    return fp_fail(error, FP_BAD_USAGE, "format '%s': expected text, json or html", value);
  return true;
}

static bool set_pairs(fp_options *options, const char *value, fp_error *error)
{
  (void)value, (void)error;
  options->pairs = true;
  return true;
}

static bool set_diff(fp_options *options, const char *value, fp_error *error)
{
  (void)value, (void)error;
  options->diff = true;
  return true;
}

static bool set_tiles(fp_options *options, const char *value, fp_error *error)
{
  (void)value, (void)error;
  options->tiles = true;
  return true;
}

static bool set_details(fp_options *options, const char *value, fp_error *error)
{
  (void)value, (void)error;
  options->details = true;
  return true;
}

static bool set_curves(fp_options *options, const char *value, fp_error *error)
{
  (void)value, (void)error;
  options->curves = true;
  return true;
}

static bool set_tile_order(fp_options *options, const char *value, fp_error *error)
{
  (void)error;
  options->tile_order = fp_arena_printf(&options->arena, "%s", value);
  return true;
}

static bool set_level(fp_options *options, const char *value, fp_error *error)
{
  (void)error;
  options->level = fp_arena_printf(&options->arena, "%s", value);
  return true;
}

static bool set_rates(fp_options *options, const char *value, fp_error *error)
{
  options->rates.count = 0;
  for (const char *next = value;;) {
    char *end = NULL;
    double rate = strtod(next, &end);
    bool is_in_range = rate >= 1e-3 && rate <= 1e12;
    if (!is_in_range || (*end && *end != ':'))
      return fp_fail(error, FP_BAD_USAGE,
                     "rates '%s': expected a number from 0.001 to 1e12 for each program, such as "
                     "1:2.5",
                     value);
    if (!FP_PUSH(&options->arena, options->rates, rate) || !*end)
      return true;
    next = end + 1;
  }
}

static bool set_pragmas(fp_options *options, const char *value, fp_error *error)
{
  if (strcasecmp(value, "k-computer") == 0)
    options->pragmas = FP_PRAGMAS_K_COMPUTER;
  else if (strcasecmp(value, "a64fx") == 0)
    options->pragmas = FP_PRAGMAS_A64FX;
  else
    return fp_fail(error, FP_BAD_USAGE, "pragmas '%s': expected k-computer or a64fx", value);
  return true;
}

static bool set_simulate(fp_options *options, const char *value, fp_error *error)
{
  (void)value, (void)error;
  options->simulate = true;
  return true;
}

static bool set_lines(fp_options *options, const char *value, fp_error *error)
{
  const char *colon = strrchr(value, ':');
  const char *last = colon ? colon + 1 : value;
  const char *first = split(&options->arena, &last, '-');
  int64_t from = 0;
  int64_t to = 0;
  if (!parse_integer(first ? first : last, &from) || !parse_integer(last, &to) || from < 1 ||
      to < from || to > INT32_MAX)
    return fp_fail(error, FP_BAD_USAGE,
                   "lines '%s': expected [FILE:]FIRST-LAST, such as 20-45 or mesh.c:20-45", value);
  const char *file =
      fp_arena_printf(&options->arena, "%.*s", colon ? (int)(colon - value) : 0, value);
  options->lines = (fp_line_range){file, (unsigned)from, (unsigned)to};
  return true;
}

static bool set_data_size(fp_options *options, const char *value, fp_error *error)
{
  return fp_parse_bytes(value, &options->data_size) ||
         fp_fail(error, FP_BAD_USAGE, "data-size '%s': expected a size such as 64M", value);
}

static bool set_scale(fp_options *options, const char *value, fp_error *error)
{
  char *end = NULL;
  options->scale = strtod(value, &end);
  return (!*end && options->scale >= 1e-6 && options->scale <= 1e9) ||
         fp_fail(error, FP_BAD_USAGE, "scale '%s': expected a factor from 1e-6 to 1e9", value);
}

static bool set_trace(fp_options *options, const char *value, fp_error *error)
{
  (void)error;
  options->trace = fp_arena_printf(&options->arena, "%s", value);
  return true;
}

static bool set_mode(fp_options *options, const char *value, fp_error *error)
{
  if (strcmp(value, "exact") == 0)
    options->mode = FP_MEASURE_EXACT;
  else if (strcmp(value, "approximate") == 0)
    options->mode = FP_MEASURE_APPROXIMATE;
  else if (strcmp(value, "sampled") == 0)
    options->mode = FP_MEASURE_SAMPLED;
  else
    return fp_fail(error, FP_BAD_USAGE, "mode '%s': expected exact, approximate or sampled", value);
  return true;
}

static bool set_relative_error(fp_options *options, const char *value, fp_error *error)
{
  char *end = NULL;
  options->relative_error = strtod(value, &end);
  return (!*end && options->relative_error >= 0.0001 && options->relative_error <= 0.5) ||
         fp_fail(error, FP_BAD_USAGE, "error '%s': expected a fraction from 0.0001 to 0.5", value);
}

static bool set_calibrate(fp_options *options, const char *value, fp_error *error)
{
  (void)value, (void)error;
  options->calibrate = true;
  return true;
}

static bool set_time(fp_options *options, const char *value, fp_error *error)
{
  (void)value, (void)error;
  options->time = true;
  return true;
}

static bool set_threads(fp_options *options, const char *value, fp_error *error)
{
  int64_t count = 0;
  if (!parse_integer(value, &count) || count < 1 || count > FP_MAX_THREADS)
    return fp_fail(error, FP_BAD_USAGE, "threads '%s': expected a number from 1 to %d", value,
                   FP_MAX_THREADS);
  options->threads = (unsigned)count;
  return true;
}

static bool set_duration(fp_options *options, const char *value, fp_error *error)
{
  char *end = NULL;
  double seconds = strtod(value, &end);
  bool is_in_range = seconds > 0 && seconds <= FP_MAX_DURATION;
  if (*end || !is_in_range)
    return fp_fail(error, FP_BAD_USAGE, "duration '%s': expected seconds, above 0 and up to %d",
                   value, FP_MAX_DURATION);
  options->duration = seconds;
  return true;
}

const fp_option *fp_option_table(void)
{
  static const fp_option table[] = {
      {"function", "NAME", "look at this function only", set_function},
      {"param", "NAME=N", "give a size its value (repeatable)", set_param},
      {"machine", "FILE|PRESET", "a saved machine, or a preset such as a64fx (default: host)",
       set_machine},
      {"cache", "NAME=SIZE:WAYS[:LINE]", "a cache, such as L1=32K:8 or L2=1M:full (repeatable)",
       set_cache},
      {"tlb", "NAME=ENTRIES:WAYS[:PAGE]", "a TLB, such as TLB=64:4 or TLB=32:full:2M (repeatable)",
       set_tlb},
      {"line", "BYTES", "the line size of the data caches", set_line},
      {"latency", "LEVEL=CYCLES", "such as L1=4 or memory=200 (repeatable)", set_latency},
      {"calibrate", NULL, "measure this machine's speeds, for predicting time", set_calibrate},
      {"duration", "SECONDS", "how long to calibrate for (default: 20)", set_duration},
      {"time", NULL, "predict time, or fail if the machine is not calibrated", set_time},
      {"threads", "N", "use up to N threads (default: one a core)", set_threads},
      {"align", "BYTES", "the boundary at which each array starts (default: a line)", set_align},
      {"defensiveness", "G", "count on 1/G of each shared cache (default: 1, as if alone)",
       set_defensiveness},
      {"fuse", "auto|off|force", "fuse consecutive loops", set_fuse},
      {"shrink", "auto|off|force", "shrink the temporary arrays of fused loops", set_shrink},
      {"regroup", "auto|off|force", "interleave arrays that are used together", set_regroup},
      {"pad", "auto|off|force", "pad arrays against conflict misses", set_pad},
      {"time-limit", "SECONDS|none", "work for one nest, in nominal seconds (default: 5)",
       set_time_limit},
      {"format", "text|json|html", "the form of the report (html: analyze and report)", set_format},
      {"diff", NULL, "write a patch in place of the new source", set_diff},
      {"pairs", NULL, "show reuse pairs as polytopes, with exact distances and times", set_pairs},
      {"details", NULL, "show large functions in full, and the misses of every reference",
       set_details},
      {"curves", NULL, "show reuse distances, the miss-ratio curve and the footprint function",
       set_curves},
      {"tiles", NULL, "show the tiled table of every nest, not only the deepest", set_tiles},
      {"tile-order", "i:k:j", "the order of the tile loops in tiled tables", set_tile_order},
      {"level", "NAME", "the cache to share or split (default: the last)", set_level},
      {"rates", "R1:R2...", "each program's accesses in a unit of time (default: equal)",
       set_rates},
      {"pragmas", "k-computer|a64fx", "whose sector pragmas to write (default: the machine's)",
       set_pragmas},
      {"simulate", NULL, "also count the misses by running every access", set_simulate},
      {"lines", "[FILE:]FIRST-LAST", "look at these lines only", set_lines},
      {"data-size", "BYTES", "predict the run that touches this much data", set_data_size},
      {"scale", "FACTOR", "predict for this many times the largest run's data", set_scale},
      {"trace", "FILE", "read addresses from FILE, or - for standard input", set_trace},
      {"mode", "exact|approximate|sampled", "how to measure distances (default: exact)", set_mode},
      {"error", "FRACTION", "the most that an approximate distance is short by (default: 0.01)",
       set_relative_error},
      {0}};
  return table;
}

bool fp_options_set(fp_options *options, const char *name, const char *value, fp_error *error)
{
  const fp_option *option = fp_option_table();
  while (option->name && strcmp(option->name, name) != 0)
    option++;
  if (!option->name)
    return fp_fail(error, FP_BAD_USAGE, "unknown option '%s'", name);
  if (option->argument && !value)
    return fp_fail(error, FP_BAD_USAGE, "option '%s' needs a value: %s", name, option->argument);
  if (!option->argument && value)
    return fp_fail(error, FP_BAD_USAGE, "option '%s' takes no value", name);
  bool done = option->set(options, value, error);
  return options->arena.failed ? fp_fail_memory(error) : done;
}

bool fp_options_parse(fp_options *options, const char *setting, fp_error *error)
{
  const char *value = setting;
  const char *name = split(&options->arena, &value, '=');
  return name ? fp_options_set(options, name, value, error)
              : fp_options_set(options, setting, NULL, error);
}

void fp_options_clear(fp_options *options)
{
  fp_arena_clear(&options->arena);
  *options = (fp_options){0};
}

fp_options *fp_options_new(void)
{
  return calloc(1, sizeof(fp_options));
}

void fp_options_free(fp_options *options)
{
  if (options)
    fp_options_clear(options);
  free(options);
}
