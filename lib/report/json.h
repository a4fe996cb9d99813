/* The parts of JSON that all reports share. Like jansson's own, these return new references. */
#ifndef FP_REPORT_JSON_H
#define FP_REPORT_JSON_H

#include "region/unit.h"
#include "support/json.h"
#include "support/number.h"

#include <jansson.h>

enum { FP_JSON_SCHEMA = 1 };

/* For building a document with one check at the end. A zeroed writer is ready. */
typedef struct {
  fp_arena arena; /* for strings along the way */
  bool failed;
} fp_json_writer;

/* These take "value". */
void fp_json_put(fp_json_writer *writer, json_t *object, const char *key, json_t *value);
void fp_json_append(fp_json_writer *writer, json_t *array, json_t *value);

/* Clear the writer, and return whether everything was written. */
bool fp_json_finish(fp_json_writer *writer);

/* A number, or a decimal string above 2^53. */
json_t *fp_json_count(fp_wide count);

/* {"function", "file", "line", "column", "parameters"} */
json_t *fp_json_region(const fp_region *region);

/* {"id", "text", "array", "kind", "line", "column"} */
json_t *fp_json_reference(const fp_reference *reference);

/* {"schema", "regions", "skipped", "layouts"}. Takes "regions", and "layouts", which may be NULL.
 */
json_t *fp_json_document(json_t *regions, json_t *layouts, const fp_skipped *skipped,
                         size_t skipped_count);

/* Return the document (taken) as text for the caller to free. */
char *fp_json_dump(json_t *take);

/* Both at once. */
char *fp_json_report(json_t *regions, json_t *layouts, const fp_skipped *skipped,
                     size_t skipped_count);

#endif
