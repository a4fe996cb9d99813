/* Writing HTML. */
#ifndef FP_REPORT_MARKUP_H
#define FP_REPORT_MARKUP_H

#include "machine/machine.h"
#include "report/fields.h"
#include "support/text.h"

typedef struct {
  const json_t *document;
  const fp_machine *machine;
  fp_text text;
  fp_arena arena;
} fp_page;

/* Like printf, but every string argument is escaped: markup comes only from "format". It knows %s,
 * %.*s, %d, %zu, %% and those for doubles. */
void fp_html(fp_page *page, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Everything up to the page's heading. */
void fp_html_begin(fp_page *page, const char *subject);

/* The same, and on to the inside of the paragraph that names the caches. */
void fp_html_head(fp_page *page, const char *subject, const char *manner);

/* End and clear it, and return its text for the caller to free. */
char *fp_html_finish(fp_page *page);

/* A chart of two fields of the items of a list: a curve or, with "from", bars from there to "x". */
typedef struct {
  const char *heading, *x_title;
  const char *list, *from, *x, *y;
  double x_bytes, y_bytes; /* in a unit of that field, if it is to be shown as a size */
} fp_plot;

void fp_html_plot(fp_page *page, const json_t *object, const fp_plot *plot);

/* The first of a profile's "lines", marked as a region's source is. */
void fp_html_costly_lines(fp_page *page, const json_t *document);

/* The parts of a region's section. */
void fp_html_source(fp_page *page, const json_t *region);
void fp_html_misses(fp_page *page, const json_t *region);
void fp_html_reuses(fp_page *page, const json_t *region);
void fp_html_regimes(fp_page *page, const json_t *region);
void fp_html_miss_ratio_chart(fp_page *page, const json_t *region);
void fp_html_size_chart(fp_page *page, const json_t *region);
void fp_html_time(fp_page *page, const json_t *region);
void fp_html_roofline(fp_page *page, const json_t *time);
void fp_html_rewrites(fp_page *page, const json_t *region);

extern const char fp_html_style[];

#endif
