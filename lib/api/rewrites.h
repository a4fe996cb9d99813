/* What "footprint optimize" would do, for the HTML page. */
#ifndef FP_API_REWRITES_H
#define FP_API_REWRITES_H

#include "c/emit/emit.h"

#include <jansson.h>

/* Give the document's regions in that file "decisions" and "edits". "source" has the path and
 * flags.
 */
bool fp_add_rewrites(json_t *document, fp_source source, const fp_machine *machine,
                     const fp_options *options, fp_error *error);

#endif
