/* The reports of "partition" and "corun". Text and pages are made from the JSON. */
#ifndef FP_REPORT_SHARING_H
#define FP_REPORT_SHARING_H

#include "model/sharing/workload.h"
#include "report/json.h"
#include "report/sheet.h"

typedef struct {
  const fp_options *options;
  fp_machine machine;
  unsigned level;
  int64_t align;
  unsigned most_ways;             /* that sector 1 can have */
  FP_LIST(fp_workload) workloads; /* one program's regions, or several programs */
  FP_LIST(fp_skipped) skipped;
} fp_sharing_study;

typedef void fp_sharing_printer(fp_sheet *sheet, const json_t *document, const char *cache);
fp_sharing_printer fp_print_sectors, fp_print_ways, fp_print_corun;

/* Return the document in the options' format, for the caller to free. */
char *fp_sharing_report(const fp_sharing_study *study, json_t *document, fp_sharing_printer *print);

/* What those share. */

/* {"value", "error", "exact": false}, in whole numbers if it "is_count". */
json_t *fp_json_estimate(fp_approximation estimate, bool is_count);
/* {"name", "accesses", "notes"}, and a region's place and sizes. */
json_t *fp_json_workload(fp_json_writer *writer, const fp_workload *workload);
/* {"schema", "cache", "skipped"} */
json_t *fp_json_study(fp_json_writer *writer, const fp_sharing_study *study);
/* Return "document" (taken) if it "is_done" and wholly written. Clears the writer. */
json_t *fp_json_conclude(fp_json_writer *writer, json_t *document, bool is_done, fp_error *error);

typedef const char *fp_number_style(double value, fp_arena *arena);
/* "~VALUE +/- ERROR", with what was simulated. */
const char *fp_estimate_text(const json_t *object, const char *key, fp_number_style *style,
                             fp_arena *arena);
void fp_print_notes(fp_sheet *sheet, const json_t *workload, const char *about);

/* The strings of a list, with commas between. */
const char *fp_names_text(const json_t *names, fp_arena *arena);

#endif
