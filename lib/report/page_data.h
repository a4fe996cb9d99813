/* What the HTML page shows besides the fields of the JSON report. */
#ifndef FP_REPORT_PAGE_DATA_H
#define FP_REPORT_PAGE_DATA_H

#include "model/regimes/result.h"
#include "report/misses.h"

/* Add "source": {"first_line", "lines"} to a region's object, if its file can be read. */
bool fp_json_add_source(json_t *object, const fp_region *region);

/* Add "size_curves", if the region has a size to vary: {"label", "current", "caches"}. Each cache
 * has its "name", "points" of [size, misses, accesses or 0], and "cliffs" of {"size", "array"}. */
bool fp_json_add_size_curves(json_t *object, const fp_reuse_analysis *analysis,
                             const fp_reuse_distances *distances, const fp_machine *machine);

#endif
