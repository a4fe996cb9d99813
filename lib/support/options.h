/* The one table of options, for the command, the passes and the Clang plugin. */
#ifndef FP_SUPPORT_OPTIONS_H
#define FP_SUPPORT_OPTIONS_H

#include "support/arena.h"
#include "support/error.h"

#include <footprint/options.h>
#include <stdint.h>

typedef enum { FP_FORMAT_TEXT, FP_FORMAT_JSON, FP_FORMAT_HTML } fp_format;

/* Forcing a change overrides the model's verdict, and never a proof of safety. */
typedef enum { FP_CHOICE_AUTO, FP_CHOICE_OFF, FP_CHOICE_FORCE } fp_choice;

typedef enum { FP_MEASURE_EXACT, FP_MEASURE_APPROXIMATE, FP_MEASURE_SAMPLED } fp_measuring;

/* Whose pragmas ask for a sector cache. By default the machine's name decides. */
typedef enum { FP_PRAGMAS_BY_MACHINE, FP_PRAGMAS_K_COMPUTER, FP_PRAGMAS_A64FX } fp_sector_pragmas;

/* Lines "first" to "last" of the files whose names end in "file". Zeroed, it is every line. */
typedef struct {
  const char *file;
  unsigned first, last;
} fp_line_range;

typedef struct {
  const char *name;
  int64_t value;
} fp_size_option;

typedef struct {
  const char *name;
  int64_t bytes;
  int64_t ways; /* 0 when fully associative */
  int64_t line; /* 0 if not given; a TLB's page, which is never 0 */
  bool is_tlb;
} fp_cache_option;

typedef struct {
  const char *name;
  double cycles;
} fp_latency_option;

#define FP_MAX_CACHE_BYTES (INT64_C(1) << 50)
enum { FP_MAX_LINE = 1 << 30, FP_MAX_LATENCY = 1000000, FP_MAX_DEFENSIVENESS = 1024 };
enum { FP_MAX_THREADS = 4096, FP_MAX_DURATION = 3600 };

/* Zeroed options are the defaults. */
struct fp_options {
  fp_arena arena;
  const char *function;
  FP_LIST(fp_size_option) sizes;
  const char *machine;
  FP_LIST(fp_cache_option) caches;
  FP_LIST(fp_latency_option) latencies;
  int64_t line, align;
  double defensiveness; /* 0 stands for 1 */
  double time_limit;    /* seconds; 0 stands for the default, infinity for none */
  fp_choice fuse, shrink, regroup, pad;
  fp_format format;
  bool pairs, diff;
  bool tiles, details, curves;
  const char *tile_order;
  const char *level;     /* the cache to share or split */
  FP_LIST(double) rates; /* of each program's accesses */
  fp_sector_pragmas pragmas;
  bool simulate;
  fp_line_range lines;
  int64_t data_size; /* this and "scale" are 0 if not given */
  double scale;
  const char *trace;
  fp_measuring mode;
  double relative_error; /* 0 if not given */
  bool calibrate, time;
  unsigned threads; /* 0 if not given */
  double duration;  /* seconds; 0 if not given */
};

typedef struct {
  const char *name;
  const char *argument; /* its name in help; NULL for a flag */
  const char *help;
  bool (*set)(fp_options *options, const char *value, fp_error *error);
} fp_option;

/* Read a positive size such as 32768, 32K, 32kb, 32KiB or 1.25M. Units are powers of 1024. */
bool fp_parse_bytes(const char *text, int64_t *bytes);

/* Return the table; an entry with no name ends it. */
const fp_option *fp_option_table(void);

/* Set an option from "name" or "name=value". */
bool fp_options_parse(fp_options *options, const char *setting, fp_error *error);

void fp_options_clear(fp_options *options);

#endif
