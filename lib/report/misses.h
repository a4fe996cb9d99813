/* Predicted misses as text and as JSON. */
#ifndef FP_REPORT_MISSES_H
#define FP_REPORT_MISSES_H

#include "model/misses/miss_report.h"
#include "report/columns.h"
#include "report/json.h"
#include "support/text.h"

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
