#include "c/emit/sectors.h"

#include <string.h>

const char *fp_sector_word(fp_sector_pragmas dialect, bool opens, bool is_size)
{
  static const char *const words[2][2][2] = {
      {{"end_cache_subsector", "end_cache_sector_size"},
       {"cache_subsector_assign", "cache_sector_size"}},
      {{"end_scache_isolate_assign", "end_scache_isolate_way"},
       {"scache_isolate_assign", "scache_isolate_way"}}};
  return words[dialect == FP_PRAGMAS_A64FX][opens][is_size];
}

typedef struct {
  fp_edit_job *job;
  const char *margin, *newline;
} writer;

static const char *two_pragmas(const writer *w, const char *first, const char *second)
{
  return fp_arena_printf(&w->job->arena, "%s#pragma statement %s%s%s#pragma statement %s%s",
                         w->margin, first, w->newline, w->margin, second, w->newline);
}

/* Does a line start at "offset", and not go on from the one before? */
static bool starts_line(const char *text, size_t offset)
{
  if (offset == 0 || text[offset - 1] != '\n')
    return false;
  size_t end = offset - 1;
  while (end > 0 && strchr(" \t\r", text[end - 1]))
    end--;
  return end == 0 || text[end - 1] != '\\';
}

static fp_edit opening(const writer *w, const fp_sector_site *site, fp_sector_request request)
{
  fp_arena *arena = &w->job->arena;
  const char *word = fp_sector_word(request.dialect, true, true);
  const char *size =
      request.dialect == FP_PRAGMAS_A64FX
          ? fp_arena_printf(arena, "%s L2=%u", word, request.ways)
          : fp_arena_printf(arena, "%s %u %u", word, request.other_ways, request.ways);
  const char *pragmas =
      two_pragmas(w, size,
                  fp_arena_printf(arena, "%s %s", fp_sector_word(request.dialect, true, false),
                                  request.arrays));
  size_t at = site->begin;
  while (at > 0 && strchr(" \t", w->job->text[at - 1]))
    at--;
  if (!starts_line(w->job->text, at))
    return (fp_edit){site->begin, site->begin,
                     fp_arena_printf(arena, "%s%s%s%s", site->needs_braces ? "{" : "", w->newline,
                                     pragmas, w->margin)};
  if (site->needs_braces)
    pragmas = fp_arena_printf(arena, "%s{%s%s", w->margin, w->newline, pragmas);
  return (fp_edit){at, at, pragmas};
}

/* A comment that ends the nest's last line stays on it. */
static fp_edit closing(const writer *w, const fp_sector_site *site, fp_sector_request request)
{
  fp_arena *arena = &w->job->arena;
  const char *pragmas = two_pragmas(w, fp_sector_word(request.dialect, false, false),
                                    fp_sector_word(request.dialect, false, true));
  const char *text = w->job->text;
  size_t at = site->end + strspn(text + site->end, " \t");
  size_t line_end = at + strcspn(text + at, "\n");
  const char *comment_end = strncmp(text + at, "/*", 2) == 0 ? strstr(text + at + 2, "*/") : NULL;
  if (comment_end)
    at = comment_end + 2 - text;
  at += strspn(text + at, " \t\r");
  bool ends_line = at == line_end || (at < line_end && strncmp(text + at, "//", 2) == 0);
  if (!ends_line || !text[line_end] || !starts_line(text, line_end + 1))
    return (fp_edit){site->end, site->end,
                     fp_arena_printf(arena, "%s%s%s%s", w->newline, pragmas, w->margin,
                                     site->needs_braces ? "}" : "")};
  if (site->needs_braces)
    pragmas = fp_arena_printf(arena, "%s%s}%s", pragmas, w->margin, w->newline);
  return (fp_edit){line_end + 1, line_end + 1, pragmas};
}

void fp_write_sectors(fp_edit_job *job, const fp_sector_site *site, fp_sector_request request)
{
  writer w = {job, fp_indentation_at(&job->arena, job->text, site->nest),
              fp_line_ending_at(job->text, site->nest)};
  size_t before = job->edits.count;
  size_t next = 0;
  if (request.arrays)
    FP_PUSH(&job->arena, job->edits, opening(&w, site, request));
  for (; next < site->earlier.count && site->earlier.items[next].begin < site->end; next++)
    FP_PUSH(&job->arena, job->edits, site->earlier.items[next]);
  if (request.arrays)
    FP_PUSH(&job->arena, job->edits, closing(&w, site, request));
  for (; next < site->earlier.count; next++)
    FP_PUSH(&job->arena, job->edits, site->earlier.items[next]);
  if (job->edits.count == before)
    return;
  size_t begin = job->edits.items[before].begin;
  size_t end = job->edits.items[job->edits.count - 1].end;
  const char *changed =
      fp_arena_adopt(&job->arena, fp_apply_edits(job->text, begin, end, job->edits.items + before,
                                                 job->edits.count - before));
  if (changed && strlen(changed) == end - begin &&
      strncmp(changed, job->text + begin, end - begin) == 0)
    job->edits.count = before;
}
