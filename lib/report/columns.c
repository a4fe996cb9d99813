#include "report/columns.h"

#include <limits.h>
#include <string.h>

enum { GAP = 2, NARROWEST = 16, HANGING = 2 };

/* Where the first column and those from "first" up to "end" go. */
typedef struct {
  size_t first, end;
  int limit;                                                  /* at which cells fold */
  int widths[FP_MAX_TEXT_COLUMNS], gaps[FP_MAX_TEXT_COLUMNS]; /* a gap precedes its column */
} block;

/* Count UTF-8 characters, not bytes. */
static int width_of(const char *cell, size_t length)
{
  int width = 0;
  for (size_t i = 0; i < length; i++)
    width += ((unsigned char)cell[i] & 0xc0) != 0x80;
  return width;
}

/* How good a place to end a line is just before "at", from 0 for none. "depth" counts the brackets
 * that are open there. */
static int merit_of_break(const char *at, int depth)
{
  if (*at != ' ')
    return at[-1] != '*' ? 0 : 1 + (*at == '(');
  if (at[-1] == '+' || at[-1] == '-' || at[-1] == '>')
    return 0;
  bool is_unit = at[1] && (strncmp(at + 2, "iB", 2) == 0 || strncmp(at + 1, "B ", 2) == 0);
  bool is_term = at[1] == '+' || at[1] == '-';
  if ((is_term && depth > 0) || at[-1] == '=' || at[1] == '=' || is_unit)
    return 1;
  bool ends_clause = strchr(";,", at[-1]) || at[1] == '(';
  if (at[1] == '-' && at[2] == '>')
    return 4;
  return is_term || ends_clause ? 3 : 2;
}

/* Return how much of "words" goes on a line: up to the last of the best breaks in its second half,
 * or else the last break; a poor one only if the line would stay nearly empty. A word that is
 * longer than the line stays whole. */
static size_t line_length(const char *words, size_t length, int width)
{
  if (width_of(words, length) <= width)
    return length;
  size_t end = 0;
  int best = 0;
  int depth = 0;
  for (size_t i = 1; i < length && (!end || i <= (size_t)width); i++) {
    depth +=
        (words[i - 1] == '(' || words[i - 1] == '[') - (words[i - 1] == ')' || words[i - 1] == ']');
    int merit = merit_of_break(words + i, depth);
    if (merit && (merit >= best || (merit > 1 ? 2 : 4) * end < (size_t)width)) {
      end = i;
      best = merit;
    }
  }
  return end ? end : length;
}

void fp_print_wrapped(fp_text *text, const char *lead, const char *words)
{
  for (int indent = (int)strlen(lead); *words; lead = "") {
    size_t length = line_length(words, strlen(words), FP_REPORT_WIDTH - indent);
    fp_text_printf(text, "%*s%.*s\n", indent, lead, (int)length, words);
    words += length + strspn(words + length, " ");
  }
}

void fp_print_folded(const char *lines, int width, fp_text *text)
{
  while (*lines) {
    size_t margin = strspn(lines, " ");
    const char *end = lines + strcspn(lines, "\n");
    lines += margin;
    int indent = (int)margin;
    do {
      size_t length = line_length(lines, end - lines, width - indent);
      fp_text_printf(text, "%*s%.*s\n", indent, "", (int)length, lines);
      lines += length + strspn(lines + length, " ");
      indent = (int)margin + (2 * HANGING);
    } while (lines < end);
    lines += *lines == '\n';
  }
}

/* The widest line of a cell that is folded at "limit". */
static int folded_width(const char *cell, int limit)
{
  int widest = 0;
  for (int hanging = 0; cell && *cell; hanging = HANGING) {
    size_t length = line_length(cell, strlen(cell), limit - hanging);
    int width = hanging + width_of(cell, length);
    widest = width > widest ? width : widest;
    cell += length + strspn(cell + length, " ");
  }
  return widest;
}

static bool holds(const block *b, size_t column)
{
  return column == 0 || (column >= b->first && column < b->end);
}

/* Measure the columns, with those that may fold cut at "limit". Return the whole width. */
static int measure(block *b, const fp_columns *columns, int limit)
{
  int total = 0;
  b->limit = limit;
  for (size_t c = 0; c < b->end; c++) {
    b->widths[c] = 0;
    for (size_t r = 0; holds(b, c) && r < columns->rows.count; r++) {
      int width = folded_width(columns->rows.items[r].cells[c],
                               columns->alignment[c] == 'f' ? limit : INT_MAX);
      b->widths[c] = width > b->widths[c] ? width : b->widths[c];
    }
    b->gaps[c] = total && b->widths[c] ? GAP : 0;
    total += b->gaps[c] + b->widths[c];
  }
  return total;
}

/* Fold cells until the block fits, and then narrow the gaps before figures. */
static bool fit(block *b, const fp_columns *columns, int room)
{
  int total = measure(b, columns, INT_MAX);
  bool may_fold = strchr(columns->alignment, 'f') != NULL;
  for (int limit = room; may_fold && total > room && limit >= NARROWEST; limit--)
    total = measure(b, columns, limit);
  for (size_t c = b->end; total > room && c-- > b->first;)
    if (b->gaps[c] && columns->alignment[c] == 'r') {
      b->gaps[c]--;
      total--;
    }
  return total <= room;
}

/* Print one line of the row, and leave in it what is still to come. Return whether anything is. */
static bool print_line(const block *b, const char *alignment, fp_text_row *row, int indent,
                       int hanging, fp_text *text)
{
  bool has_more = false;
  int owed = indent; /* spaces are printed only when text follows them */
  for (size_t c = 0; c < b->end; c++) {
    const char *cell = holds(b, c) ? row->cells[c] : NULL;
    owed += b->gaps[c] + b->widths[c];
    if (!cell || !*cell)
      continue;
    size_t length =
        line_length(cell, strlen(cell), (alignment[c] == 'f' ? b->limit : INT_MAX) - hanging);
    int width = width_of(cell, length);
    int after = alignment[c] == 'r' ? 0 : b->widths[c] - hanging - width;
    fp_text_printf(text, "%*s%.*s", owed - after - width, "", (int)length, cell);
    owed = after;
    row->cells[c] = cell + length + strspn(cell + length, " ");
    has_more |= *row->cells[c] != '\0';
  }
  fp_text_printf(text, "\n");
  return has_more;
}

void fp_columns_print_within(const fp_columns *columns, int indent, int width, fp_text *text)
{
  size_t count = strlen(columns->alignment);
  block b = {.first = 1};
  do {
    for (b.end = count; !fit(&b, columns, width - indent) && b.end > b.first + 1;)
      b.end--;
    for (size_t r = 0; r < columns->rows.count; r++) {
      fp_text_row row = columns->rows.items[r];
      for (int hanging = 0; print_line(&b, columns->alignment, &row, indent, hanging, text);)
        hanging = HANGING;
    }
    b.first = b.end;
  } while (b.first < count);
}

void fp_columns_print(const fp_columns *columns, int indent, fp_text *text)
{
  fp_columns_print_within(columns, indent, INT_MAX, text);
}
