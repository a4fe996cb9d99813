/* The user's text within a block. It is printed between control characters that carry its place in
 * the file, so that the finished block can be compared with the original. */
#include "c/emit/printer.h"

#include <stdlib.h>
#include <string.h>

#define OPEN "\1"
#define CLOSE "\2"

const char *fp_quoted(fp_printer *p, fp_text_range span)
{
  return FP_TEXT(p, OPEN "%u-%u:%.*s" CLOSE, span.begin, span.end, (int)(span.end - span.begin),
                 p->nest->listing->text + span.begin);
}

bool fp_holds_marks(const fp_written_nest *nest)
{
  const char *text = nest->listing->text + nest->pragmas.begin;
  size_t length = nest->span.end - nest->pragmas.begin;
  return memchr(text, *OPEN, length) || memchr(text, *CLOSE, length);
}

fp_new_block fp_unquoted(const char *text, fp_arena *arena)
{
  char *plain = FP_NEW_ARRAY(arena, char, strlen(text) + 1);
  fp_new_block block = {.text = plain};
  fp_quote quote = {0};
  for (unsigned length = 0; plain && *text; text++) {
    char *rest = NULL;
    if (*text == *OPEN) {
      quote.source.begin = strtoul(text + 1, &rest, 10);
      quote.source.end = strtoul(rest + 1, &rest, 10);
      quote.copy.begin = length;
      text = rest;
    } else if (*text == *CLOSE) {
      quote.copy.end = length;
      FP_PUSH(arena, block.quotes, quote);
    } else {
      plain[length++] = *text;
    }
  }
  return block;
}

void fp_number_line(fp_printer *p, unsigned offset)
{
  fp_line(p, "#line %u", fp_presumed_line(p->nest->listing->file, offset));
}

const char *fp_line_breaks_in(fp_printer *p, fp_text_range span)
{
  const char *breaks = "";
  for (unsigned n =
           fp_count_line_breaks(p->nest->listing->text + span.begin, span.end - span.begin);
       n; n--)
    breaks = FP_TEXT(p, "%s%s", breaks, p->newline);
  return breaks;
}
