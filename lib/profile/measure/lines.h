/* What is remembered of each line that has been touched. */
#ifndef FP_PROFILE_MEASURE_LINES_H
#define FP_PROFILE_MEASURE_LINES_H

#include "profile/measure/table.h"

enum { FP_PAGE_LINES = 64, FP_MAX_SET_LEVELS = 7, FP_MAX_WAYS = 256 };

/* Beside the bits of the levels. */
enum { FP_INVALIDATED = 1 << FP_MAX_SET_LEVELS };

typedef struct {
  uint64_t last; /* the time of the last access; 0 before the first */
  uint64_t line;
  uint32_t slot;
  uint32_t longest; /* distance since the last write; UINT32_MAX before the first */
  uint8_t dirty;    /* a bit for each level */
  uint8_t lost;     /* the levels that do not hold it */
  uint16_t object;
} fp_seen_line;

/* What only some runs need. */
typedef struct {
  /* In the view of all threads, the cores that have touched it. In a core's, the 64ths of it that
   * others have written since. */
  uint64_t sharing;
  uint64_t last_in_run; /* where the view's own time leaves out other lines */
} fp_line_extras;

/* A page's extras follow its states. */
static inline fp_line_extras *fp_extras_of(fp_seen_line *state)
{
  return (fp_line_extras *)(state - (state->line % FP_PAGE_LINES) + FP_PAGE_LINES) +
         (state->line % FP_PAGE_LINES);
}

enum { FP_PAGE_BYTES = FP_PAGE_LINES * (sizeof(fp_seen_line) + sizeof(fp_line_extras)) };

/* NULL when out of memory. */
static inline fp_seen_line *fp_seen_line_of(fp_hash_table *lines, uint64_t line)
{
  fp_seen_line *page = fp_table_find(lines, line / FP_PAGE_LINES);
  if (!page && (page = fp_table_add(lines, line / FP_PAGE_LINES)))
    for (unsigned i = 0; i < FP_PAGE_LINES; i++)
      page[i] =
          (fp_seen_line){.line = line - (line % FP_PAGE_LINES) + i, .lost = FP_INVALIDATED - 1};
  return page ? &page[line % FP_PAGE_LINES] : NULL;
}

/* Start it zeroed but for the table. */
typedef struct {
  const fp_hash_table *lines;
  size_t next;
  fp_seen_line *state;
} fp_line_walk;

/* Move to another line that has been touched. */
static inline bool fp_next_line(fp_line_walk *walk)
{
  while (walk->next / FP_PAGE_LINES < walk->lines->row_count) {
    fp_seen_line *page = walk->lines->rows[walk->next / FP_PAGE_LINES].value;
    walk->state = page ? &page[walk->next % FP_PAGE_LINES] : NULL;
    walk->next += page ? 1 : FP_PAGE_LINES;
    if (page && walk->state->last)
      return true;
  }
  return false;
}

#endif
