/* Headings, sentences and tables that come out as text or as a page. */
#ifndef FP_REPORT_SHEET_H
#define FP_REPORT_SHEET_H

#include "report/columns.h"
#include "report/markup.h"

/* Start it zeroed but for "is_html". */
typedef struct {
  bool is_html, has_section;
  fp_page page;
} fp_sheet;

void fp_sheet_section(fp_sheet *sheet, const char *heading);

/* A paragraph, which text breaks into lines. */
void fp_sheet_say(fp_sheet *sheet, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A line to be copied as it is. */
void fp_sheet_code(fp_sheet *sheet, const char *line);

/* The first row has the headings. */
void fp_sheet_table(fp_sheet *sheet, const fp_columns *table);

/* Return the whole for the caller to free, or NULL. */
char *fp_sheet_finish(fp_sheet *sheet);

/* The same tables, for other reports. */
void fp_html_table(fp_page *page, const fp_columns *table);

#endif
