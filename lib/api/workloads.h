/* From C files and profiles to the workloads of "partition" and "corun". */
#ifndef FP_API_WORKLOADS_H
#define FP_API_WORKLOADS_H

#include "c/emit/sectors.h"
#include "driver/sharing.h"
#include "profile/file/profile.h"

#include <footprint/footprint.h>

typedef struct {
  const char *name, *path;
  const char *function; /* NULL for all */
  bool is_profile;
  fp_profile profile;
  size_t first_region, region_end; /* in the unit */
} fp_operand;

/* Start it zeroed, and end with fp_close_inputs. */
typedef struct {
  fp_sharing_study study;
  fp_arena arena;
  const fp_files *files;
  fp_operand *operands;
  isl_ctx *isl;
  fp_unit unit;
  const char *contents;  /* if set, of the one C file */
  fp_sector_sites sites; /* of one program's workloads */
} fp_sharing_inputs;

/* Read the profiles, and choose the cache. */
bool fp_open_inputs(fp_sharing_inputs *inputs, const fp_files *files, const fp_options *options,
                    fp_error *error);

/* Make a workload of each program, or of each region if there is one program. */
bool fp_load_workloads(fp_sharing_inputs *inputs, fp_error *error);

void fp_close_inputs(fp_sharing_inputs *inputs);

#endif
