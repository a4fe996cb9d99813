/* "#line" directives that keep __LINE__ as it was after edits that add or remove lines. A build
 * that skips a branch of #if still counts its lines, so a branch with such an edit is followed by
 * one too. */
#include "c/emit/emit.h"

#include "region/pragma.h"

#include <string.h>

typedef struct {
  fp_edit_job *job;
  fp_edit_list edits;
  size_t at;     /* in the parsed text */
  unsigned line; /* there */
  size_t next_anchor;
  size_t shifted; /* just after the start of the last edit that changed the count of lines */
} renumbering;

unsigned fp_count_line_breaks(const char *text, size_t length)
{
  unsigned lines = 0;
  for (size_t i = 0; i < length; i++)
    lines += text[i] == '\n';
  return lines;
}

static const char *directive(const renumbering *r, unsigned line)
{
  return fp_arena_printf(&r->job->arena, "#line %u%s", line,
                         fp_line_ending_at(r->job->parsed, r->at));
}

static bool is_read_later(const renumbering *r)
{
  return fp_reads_line_number(&r->job->line_numbers, r->at, SIZE_MAX);
}

/* Two insertions at one place become one. */
static void add(renumbering *r, fp_edit edit)
{
  fp_edit *last = r->edits.count ? &r->edits.items[r->edits.count - 1] : NULL;
  if (last && last->begin == edit.begin)
    *last = (fp_edit){edit.begin, edit.end,
                      fp_arena_printf(&r->job->arena, "%s%s", last->text, edit.text)};
  else
    FP_PUSH(&r->job->arena, r->edits, edit);
}

static void advance(renumbering *r, size_t offset, bool is_kept)
{
  const fp_line_numbers *numbers = &r->job->line_numbers;
  for (; r->next_anchor < numbers->anchors.count; r->next_anchor++) {
    fp_line_anchor anchor = numbers->anchors.items[r->next_anchor];
    if (anchor.offset > offset)
      break;
    r->at = anchor.offset;
    r->line = anchor.line;
    if (is_kept && anchor.ends_group && r->shifted > anchor.group && is_read_later(r) &&
        strncmp(r->job->parsed + r->at, "#line ", strlen("#line ")) != 0) {
      add(r, (fp_edit){r->at, r->at, directive(r, r->line)});
      r->shifted = r->at + 1;
    }
  }
  r->line += fp_count_line_breaks(r->job->parsed + r->at, offset - r->at);
  r->at = offset;
}

/* A directive needs a line of its own. "limit" is where the next edit starts. */
static fp_edit with_directive(const renumbering *r, fp_edit edit, size_t limit)
{
  fp_arena *arena = &r->job->arena;
  const char *text = r->job->parsed;
  size_t length = strlen(edit.text);
  while (length && strchr(" \t", edit.text[length - 1]))
    length--;
  size_t rest = strspn(text + edit.end, " \t\r");
  if (length ? edit.text[length - 1] == '\n' : edit.begin && text[edit.begin - 1] == '\n') {
    edit.text = fp_arena_printf(arena, "%.*s%s%s", (int)length, edit.text, directive(r, r->line),
                                edit.text + length);
  } else if (text[edit.end + rest] == '\n' && edit.end + rest < limit) {
    edit.text = fp_arena_printf(arena, "%s%.*s%s", edit.text, (int)rest + 1, text + edit.end,
                                directive(r, r->line + 1));
    edit.end += rest + 1;
  } else {
    edit.text = fp_arena_printf(arena, "%s%s%s", edit.text, fp_line_ending_at(text, edit.end),
                                directive(r, r->line));
  }
  return edit;
}

fp_edit_list fp_keeping_line_numbers(fp_edit_job *job, fp_edit_list edits)
{
  if (!job->line_numbers.uses.count)
    return edits;
  renumbering r = {.job = job, .line = 1};
  for (size_t i = 0; i < edits.count; i++) {
    fp_edit edit = edits.items[i];
    advance(&r, edit.begin, true);
    advance(&r, edit.end, false);
    if (fp_count_line_breaks(edit.text, strlen(edit.text)) !=
        fp_count_line_breaks(job->parsed + edit.begin, edit.end - edit.begin)) {
      r.shifted = edit.begin + 1;
      /* A rewritten nest numbers its own lines. */
      if (is_read_later(&r) && !strstr(edit.text, FP_REWRITTEN_MARK))
        edit = with_directive(&r, edit, i + 1 < edits.count ? edits.items[i + 1].begin : SIZE_MAX);
    }
    add(&r, edit);
  }
  advance(&r, strlen(job->parsed), true);
  return r.edits;
}
