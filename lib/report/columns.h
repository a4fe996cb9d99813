/* Text tables with aligned columns. */
#ifndef FP_REPORT_COLUMNS_H
#define FP_REPORT_COLUMNS_H

#include "support/arena.h"
#include "support/text.h"

enum { FP_MAX_TEXT_COLUMNS = 24, FP_REPORT_WIDTH = 100 };

typedef struct {
  const char *cells[FP_MAX_TEXT_COLUMNS]; /* NULL is blank */
} fp_text_row;

typedef struct {
  fp_arena *arena;
  const char *alignment; /* for each column 'l', 'r', or 'f' for left and free to fold */
  FP_LIST(fp_text_row) rows;
} fp_columns;

/* Add a row. The strings must last until the table is printed. */
#define FP_COLUMNS_ROW(columns, ...)                                                               \
  ((void)FP_PUSH((columns)->arena, (columns)->rows, (fp_text_row){{__VA_ARGS__}}))

/* Print the rows, each after "indent" spaces. Columns that are blank throughout take no room. */
void fp_columns_print(const fp_columns *columns, int indent, fp_text *text);

/* The same in "width" columns. What does not fit follows as another table, with the first column
 * repeated. */
void fp_columns_print_within(const fp_columns *columns, int indent, int width, fp_text *text);

/* Print "lines", each folded at "width" with its rest indented further. */
void fp_print_folded(const char *lines, int width, fp_text *text);

/* Print a paragraph. "lead" starts its first line, and as many spaces the others. */
void fp_print_wrapped(fp_text *text, const char *lead, const char *words);

#endif
