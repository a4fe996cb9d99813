/* Advice on layouts, in the report of "footprint analyze". */
#ifndef FP_DRIVER_LAYOUTS_H
#define FP_DRIVER_LAYOUTS_H

#include "optimize/layout/layout.h"
#include "region/unit.h"
#include "support/text.h"

#include <jansson.h>

void fp_print_layouts(const fp_unit *unit, const fp_machine *machine, fp_text *text);
/* Return an array with an object for each decision, or NULL. */
json_t *fp_json_layouts(const fp_unit *unit, const fp_machine *machine, bool with_explanations);

#endif
