/* A C file to be read, and what for. */
#ifndef FP_C_SOURCE_INPUT_H
#define FP_C_SOURCE_INPUT_H

#include "region/unit.h"

/* Only analysis joins consecutive statements. Otherwise a region is one nest. */
typedef enum { FP_FOR_ANALYSIS, FP_FOR_COMMENTS, FP_FOR_REWRITING } fp_purpose;

struct fp_file;

typedef struct {
  const char *path;
  const char *contents;     /* read in place of the file when not NULL */
  const char *const *flags; /* for Clang */
  int flag_count;
  fp_purpose purpose;
  bool skips_regions; /* only parse it, for "use" */
  /* If set, called once the regions are found: their origins last only until it returns. */
  bool (*use)(struct fp_file *file, const fp_unit *unit, void *data, fp_error *error);
  void *data;
} fp_source;

#endif
