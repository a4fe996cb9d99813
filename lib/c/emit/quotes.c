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

/* With arguments in place of parameters, comparisons and operands may look pointless. The
 * function's own text still gets every warning. */
void fp_quiet_respelt(fp_printer *p)
{
  static const char *const of_gcc[] = {"address",
                                       "bool-compare",
                                       "div-by-zero",
                                       "logical-op",
                                       "overflow",
                                       "shift-count-negative",
                                       "type-limits",
                                       "shift-count-overflow",
                                       "tautological-compare",
                                       "duplicated-branches",
                                       "int-in-bool-context",
                                       "unused-variable",
                                       "cast-qual"};
  if (!p->respelt.count)
    return;
  fp_line(p, "#ifdef __clang__");
  fp_ignore_warning(p, "everything");
  fp_line(p, "#else");
  for (size_t i = 0; i < FP_LENGTH(of_gcc); i++)
    fp_ignore_warning(p, of_gcc[i]);
  fp_line(p, "#endif");
}
