/* GCC with FMA could fuse other products under a new layout (see layout_rounding.c). So each part
 * of the file that the layout touches stands twice, and such a build gets the copy with the old
 * one. */
#include "c/emit/relayout.h"

#include "region/pragma.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

#define TEXT(...) fp_arena_printf(&job->arena, __VA_ARGS__)

static int compare_ranges(const void *left, const void *right)
{
  unsigned a = ((const fp_text_range *)left)->begin, b = ((const fp_text_range *)right)->begin;
  return (a > b) - (a < b);
}

static fp_range_list outer_parts(const fp_storage_file *f, fp_arena *arena)
{
  fp_range_list all = {0};
  const fp_file *file = f->listing.file;
  for (size_t i = 0; i < file->functions.count; i++)
    FP_PUSH(arena, all, fp_text_range_of(&f->listing, file->functions.items[i]->definition));
  for (size_t i = 0; i < f->all.count; i++) {
    fp_tokens statement = f->all.items[i]->declared.tokens;
    if (statement.begin && !f->all.items[i]->function)
      FP_PUSH(arena, all, (fp_text_range){statement.begin->span.begin, statement.end[-1].span.end});
  }
  if (all.count)
    qsort(all.items, all.count, sizeof *all.items, compare_ranges);
  return all;
}

static bool has_whole_conditionals(const fp_listing *listing, fp_text_range part)
{
  int depth = 0;
  for (const fp_token *token = fp_token_at(listing, part.begin);
       *token->text && token->span.begin < part.end; token++) {
    if (!token->starts_directive)
      continue;
    if (!depth && fp_is_one_of(token + 1, "elif elifdef elifndef else endif"))
      return false;
    depth += fp_is_one_of(token + 1, "if ifdef ifndef") - fp_token_is(token + 1, "endif");
  }
  return !depth;
}

static fp_text_range hull(fp_text_range a, fp_text_range b)
{
  return (fp_text_range){a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end};
}

fp_range_list fp_edited_parts(const fp_storage_file *file, fp_edit_list edits, fp_arena *arena)
{
  fp_range_list outer = outer_parts(file, arena), parts = {0};
  for (size_t e = 0, next = 0; e < edits.count; e++) {
    fp_text_range part = {edits.items[e].begin, edits.items[e].end};
    while (next < outer.count && outer.items[next].end <= part.begin)
      next++;
    if (next < outer.count &&
        (outer.items[next].begin <= part.begin || outer.items[next].begin < part.end))
      part = hull(part, outer.items[next]);
    /* Parts that only blank space divides need no directives between them. */
    fp_text_range *last = parts.count ? &parts.items[parts.count - 1] : NULL;
    if (last && part.begin <= last->end + strspn(file->listing.text + last->end, " \t\r\n"))
      *last = hull(*last, part);
    else
      FP_PUSH(arena, parts, part);
  }
  for (size_t i = 0; i < parts.count; i++)
    if (!has_whole_conditionals(&file->listing, parts.items[i]))
      return (fp_range_list){0};
  return parts;
}

/* Return the place in the user's text of one that lies between the edits. */
static unsigned before_edits(fp_edit_list edits, size_t offset)
{
  for (size_t i = 0; i < edits.count && edits.items[i].begin < offset; i++)
    offset += edits.items[i].end - edits.items[i].begin - strlen(edits.items[i].text);
  return offset;
}

/* Return the directive that gives the text from "offset" on its own numbers, if any is read. */
static const char *line_directive(fp_edit_job *job, unsigned offset)
{
  const fp_line_numbers *numbers = &job->line_numbers;
  if (!fp_reads_line_number(numbers, offset, SIZE_MAX))
    return "";
  fp_line_anchor last = {.line = 1};
  for (size_t i = 0; i < numbers->anchors.count && numbers->anchors.items[i].offset <= offset; i++)
    last = numbers->anchors.items[i];
  return TEXT("#line %u%s",
              last.line + fp_count_line_breaks(job->parsed + last.offset, offset - last.offset),
              fp_line_ending_at(job->parsed, offset));
}

/* The choice is made once, as a pragma may change the macros that it rests on. */
static const char *choice(fp_edit_job *job, const char *macro)
{
  const char *end = fp_line_ending_at(job->parsed, 0);
  int first_line = (int)strcspn(fp_unfused_condition, "\n");
  return TEXT("/* Added by footprint: GCC with FMA would round the new layout otherwise. */%s"
              "#if %.*s \\%s  %s%s#define %s%s#endif%s",
              end, first_line, fp_unfused_condition, end, fp_unfused_condition + first_line + 1,
              end, macro, end, end);
}

static const char *opening(fp_edit_job *job, const char *macro, fp_text_range part)
{
  const char *end = fp_line_ending_at(job->parsed, part.begin);
  return TEXT("%s#ifdef %s%s", fp_follows_code(job->parsed, part.begin) ? end : "", macro, end);
}

static const char *closing(fp_edit_job *job, fp_edit_list numbered, fp_text_range part)
{
  size_t first = 0, count = 0;
  while (first < numbered.count && numbered.items[first].begin < part.begin)
    first++;
  while (first + count < numbered.count && numbered.items[first + count].begin < part.end)
    count++;
  const char *old =
      fp_arena_adopt(&job->arena, fp_apply_edits(job->parsed, part.begin, part.end,
                                                 count ? numbered.items + first : NULL, count));
  job->arena.failed |= !old;
  if (!old)
    return "";
  const char *end = fp_line_ending_at(job->parsed, part.begin);
  const char *gap = job->parsed[part.end - 1] == '\n' ? "" : end;
  /* An edit with a rewritten nest must number the lines after it itself. */
  const char *after = strstr(old, FP_REWRITTEN_MARK) ? line_directive(job, part.end) : "";
  return TEXT("%s#else%s%s%s%s#endif%s%s", gap, end, line_directive(job, part.begin), old, gap,
              *after || !strchr("\r\n", job->parsed[part.end]) ? end : "", after);
}

void fp_keep_old_layout(fp_edit_job *job, fp_edit_list nest_edits, fp_range_list parts)
{
  fp_edit_list numbered = fp_keeping_line_numbers(job, nest_edits), all = {0};
  size_t top = fp_byte_order_mark(job->parsed);
  const char *macro = "FOOTPRINT_NEW_LAYOUT";
  while (!job->arena.failed && strstr(job->parsed, macro))
    macro = TEXT("%s_", macro);
  FP_PUSH(&job->arena, all, (fp_edit){top, top, choice(job, macro)});
  size_t next = 0;
  for (size_t i = 0; i < parts.count; i++) {
    fp_text_range part = {before_edits(nest_edits, parts.items[i].begin),
                          before_edits(nest_edits, parts.items[i].end)};
    for (; next < job->edits.count && job->edits.items[next].begin < part.begin; next++)
      FP_PUSH(&job->arena, all, job->edits.items[next]);
    FP_PUSH(&job->arena, all, (fp_edit){part.begin, part.begin, opening(job, macro, part)});
    for (; next < job->edits.count && job->edits.items[next].end <= part.end; next++)
      FP_PUSH(&job->arena, all, job->edits.items[next]);
    FP_PUSH(&job->arena, all, (fp_edit){part.end, part.end, closing(job, numbered, part)});
  }
  for (; next < job->edits.count; next++)
    FP_PUSH(&job->arena, all, job->edits.items[next]);
  job->edits = all;
}
