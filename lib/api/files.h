/* What the API's functions share in reading C files. */
#ifndef FP_API_FILES_H
#define FP_API_FILES_H

#include "c/source/source.h"
#include "machine/machine.h"

#include <footprint/footprint.h>

/* Give "source" the path and the flags of one of the files. */
void fp_select_file(fp_source *source, const fp_files *files, int index);

/* A report is for one machine, so the first file's target decides. */
bool fp_machine_for_files(fp_machine *machine, const fp_files *files, const fp_options *options,
                          fp_error *error);

/* Fail if the options give a size that no region has. */
bool fp_check_sizes(fp_unit *unit, const fp_options *options, fp_error *error);

void fp_pass_on_warnings(const fp_files *files, const fp_unit *unit);

#endif
