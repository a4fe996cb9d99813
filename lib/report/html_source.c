/* A region's source, with its costly references marked. */
#include "model/misses/miss_report.h"
#include "report/markup.h"

#include <ctype.h>
#include <string.h>

static const double warm_share = 0.05, hot_share = 0.33, least_share = 0.005;

enum { MOST_COSTLY_LINES = 12 };

/* The references at one place: "a[i] += x" has two, and a macro may have many. */
typedef struct {
  size_t line, column;
  const char *text;
  double cycles, misses[FP_MAX_CACHES];
} spot;

typedef struct {
  FP_LIST(spot) all;
  double cycles;
} spots;

static spot *find_spot(const spots *found, size_t line, size_t column)
{
  for (size_t i = 0; i < found->all.count; i++)
    if (found->all.items[i].line == line && found->all.items[i].column == column)
      return &found->all.items[i];
  return NULL;
}

/* A profile's lines come from many files, and go by their place in its list. */
static spots find_spots(fp_page *page, const json_t *region, bool is_profile)
{
  spots found = {0};
  for (unsigned level = 0; level < page->machine->cache_count; level++) {
    const json_t *cache = fp_item(region, "caches", level);
    for (size_t r = 0; r < fp_length_field(cache, "references"); r++) {
      const json_t *reference = fp_item(cache, "references", r);
      spot fresh = {.line = (size_t)fp_number_field(reference, is_profile ? "line_id" : "line"),
                    .column = (size_t)fp_number_field(reference, "column"),
                    .text = fp_string_field(reference, "text")};
      double misses = fp_number_field(reference, "misses");
      found.cycles += misses * fp_miss_penalty(page->machine, level);
      if (is_profile && fresh.line >= MOST_COSTLY_LINES)
        continue;
      if (!find_spot(&found, fresh.line, fresh.column))
        FP_PUSH(&page->arena, found.all, fresh);
      spot *place = find_spot(&found, fresh.line, fresh.column);
      if (!place)
        return found;
      place->misses[level] += misses;
      place->cycles += misses * fp_miss_penalty(page->machine, level);
    }
  }
  return found;
}

/* Return how much of "code" spells the reference, spaces aside; or else the macro that hides it. */
static size_t spelt_length(const char *code, const char *text)
{
  const char *at = code;
  for (; *text; text++) {
    if (isspace((unsigned char)*text))
      continue;
    at += strspn(at, " \t");
    if (*at++ != *text)
      return strcspn(code, " \t()[];,+-*/=");
  }
  return at - code;
}

static void print_mark(fp_page *page, const spot *place, double share, const char *code,
                       size_t length)
{
  fp_html(page, "<mark class=\"%s\" title=\"%.0f%% of the cost of misses",
          share >= hot_share ? "hot" : "warm", 100 * share);
  for (unsigned level = 0; level < page->machine->cache_count; level++)
    fp_html(page, "; %s: about %s", page->machine->caches[level].name,
            fp_rough_text(place->misses[level], &page->arena));
  fp_html(page, "\">%.*s</mark>", (int)length, code);
}

static void print_line(fp_page *page, const spots *found, size_t number, const char *label,
                       const char *code)
{
  double share = 0;
  for (size_t i = 0; found->cycles > 0 && i < found->all.count; i++)
    share += found->all.items[i].line == number ? found->all.items[i].cycles / found->cycles : 0;
  fp_html(page, "<tr><td class=\"n\">%s</td><td class=\"n\">", label);
  if (share >= least_share)
    fp_html(page, "%.0f%%", 100 * share);
  fp_html(page, "</td><td>");
  size_t printed = 0;
  for (size_t at = 0; share > 0 && code[at]; at++) {
    const spot *place = at >= printed ? find_spot(found, number, at + 1) : NULL;
    size_t length = place ? spelt_length(code + at, place->text) : 0;
    if (!length || place->cycles < warm_share * found->cycles)
      continue;
    fp_html(page, "%.*s", (int)(at - printed), code + printed);
    print_mark(page, place, place->cycles / found->cycles, code + at, length);
    printed = at + length;
  }
  fp_html(page, "%s</td></tr>\n", code + printed);
}

static void end_lines(fp_page *page, const spots *found)
{
  fp_html(page, "</table>\n");
  if (found->cycles > 0)
    fp_html(page,
            "<p class=\"note\">Shares of the cost of misses: <mark class=\"hot\">%.0f%% or "
            "more</mark>, <mark>%.0f%% or more</mark>. Point at a reference for its misses.</p>\n",
            100 * hot_share, 100 * warm_share);
}

void fp_html_source(fp_page *page, const json_t *region)
{
  const json_t *source = json_object_get(region, "source");
  if (!fp_length_field(source, "lines"))
    return;
  spots found = find_spots(page, region, false);
  fp_html(page, "<table class=\"source\">\n");
  for (size_t i = 0; i < fp_length_field(source, "lines"); i++) {
    size_t number = (size_t)fp_number_field(source, "first_line") + i;
    print_line(page, &found, number, fp_arena_printf(&page->arena, "%zu", number),
               json_string_value(fp_item(source, "lines", i)));
  }
  end_lines(page, &found);
}

void fp_html_costly_lines(fp_page *page, const json_t *document)
{
  if (!*fp_string_field(fp_item(document, "lines", 0), "source"))
    return;
  spots found = find_spots(page, document, true);
  fp_html(page, "<table class=\"source\">\n");
  for (size_t i = 0; i < MOST_COSTLY_LINES; i++) {
    const json_t *line = fp_item(document, "lines", i);
    if (fp_number_field(line, "cost_share") >= least_share)
      print_line(page, &found, i, fp_string_field(line, "name"), fp_string_field(line, "source"));
  }
  end_lines(page, &found);
}
