/* Predicted misses as text and as JSON. */
#ifndef FP_REPORT_MISSES_H
#define FP_REPORT_MISSES_H

#include "cache/predict.h"
#include "report/columns.h"
#include "report/json.h"
#include "support/text.h"

typedef struct {
  const fp_region *region;
  const fp_machine *machine;
  const fp_prediction *prediction; /* NULL if there is none */
  const char *obstacle;            /* why not */
  int width;                       /* of its tables in text; 0 for any */
  /* Only for a profile, whose "region" has nothing but the names of references and arrays. */
  const char *const *labels; /* of the references, in tables */
  bool has_threads, is_sampled;
} fp_miss_report;

/* Predict at the sizes that the region's parameters have. The result is in "arena". */
fp_miss_report fp_miss_report_make(const fp_region *region, const fp_machine *machine,
                                   fp_arena *arena);

void fp_print_misses(const fp_miss_report *report, const fp_options *options, fp_text *text);

/* Its two parts: the levels and critical references, and what the options ask for besides. */
void fp_print_miss_summary(const fp_miss_report *report, fp_text *text);
void fp_print_miss_details(const fp_miss_report *report, const fp_options *options, fp_text *text);

/* The references behind most misses, and every array and reference at one level. */
fp_columns fp_ranking_table(const fp_miss_report *report, fp_arena *arena);
fp_columns fp_detail_table(const fp_miss_report *report, unsigned level, fp_arena *arena);

/* An estimate has a tilde, and no more digits than it deserves. */
const char *fp_figure_text(fp_arena *arena, fp_wide count, bool is_exact);

/* Add the counts to "object", and return it. */
json_t *fp_json_with_counts(fp_json_writer *w, json_t *object, const fp_counts *counts);

/* Add the prediction's fields to a region's object. */
bool fp_json_add_misses(json_t *object, const fp_miss_report *report);

#endif
