/* Where a file reads its own line numbers, so that edits can keep them. */
#ifndef FP_C_SOURCE_LINE_NUMBERS_H
#define FP_C_SOURCE_LINE_NUMBERS_H

#include "c/source/input.h"

/* The line after a #line, #else, #elif or #endif. */
typedef struct {
  unsigned offset, line;
  bool ends_group;
  unsigned group; /* the offset of the #if */
} fp_line_anchor;

typedef struct {
  FP_LIST(unsigned) uses; /* the offsets of words that may stand for __LINE__, ascending */
  FP_LIST(fp_line_anchor) anchors;
} fp_line_numbers;

fp_line_numbers fp_line_numbers_read(struct fp_file *file, fp_arena *arena);
/* Could text from "begin" up to "end" read its line number, in this build or another? */
bool fp_reads_line_number(const fp_line_numbers *numbers, size_t begin, size_t end);
/* Return the value of __LINE__ there. */
unsigned fp_presumed_line(const struct fp_file *file, unsigned offset);

#endif
