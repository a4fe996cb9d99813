/* The field "calibration" of a machine file. */
#ifndef FP_MACHINE_CALIBRATION_FILE_H
#define FP_MACHINE_CALIBRATION_FILE_H

#include "machine/calibration.h"
#include "machine/entries.h"
#include "support/text.h"

/* Fill a zeroed calibration from the file's top object. */
void fp_read_calibration(fp_calibration *calibration, const fp_entries *top);

/* Append its value, a measurement a line. */
void fp_write_calibration(const fp_calibration *calibration, fp_text *text);

#endif
