/* Reading a file, applying edits to it, and showing them as a patch. */
#include "c/emit/emit.h"

#include "support/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { CONTEXT_LINES = 3, MAX_FILE_BYTES = 1 << 30 };

static size_t line_start(const char *text, size_t offset)
{
  while (offset > 0 && text[offset - 1] != '\n')
    offset--;
  return offset;
}

/* Return where the next line starts. */
static size_t line_end(const char *text, size_t offset)
{
  offset += strcspn(text + offset, "\n");
  return offset + (text[offset] == '\n');
}

const char *fp_indentation_at(fp_arena *arena, const char *text, size_t offset)
{
  const char *line = text + line_start(text, offset);
  line += fp_byte_order_mark(line);
  return fp_arena_printf(arena, "%.*s", (int)strspn(line, " \t"), line);
}

bool fp_follows_code(const char *text, size_t offset)
{
  size_t start = line_start(text, offset);
  return start + strspn(text + start, " \t") < offset;
}

const char *fp_line_ending_at(const char *text, size_t offset)
{
  const char *end = strchr(text + offset, '\n');
  end = end ? end : strchr(text, '\n');
  return end && end > text && end[-1] == '\r' ? "\r\n" : "\n";
}

const char *fp_comment_text(fp_arena *arena, const char *text)
{
  fp_text safe = {0};
  for (const char *c = text; *c; c++) {
    bool is_pair = (c[0] == '*' && c[1] == '/') || (c[0] == '/' && c[1] == '*') ||
                   (c[0] == '?' && c[1] == '?');
    bool joins_lines = c[0] == '\\' && c[1 + strspn(c + 1, " \t\r")] == '\n';
    fp_text_printf(&safe, "%c%s", *c == '\r' ? ' ' : *c, is_pair ? " " : joins_lines ? "." : "");
  }
  const char *result = fp_arena_adopt(arena, fp_text_finish(&safe));
  arena->failed |= !result;
  return result ? result : "";
}

static const char *read_file(fp_arena *arena, const char *path, fp_error *error)
{
  struct stat status;
  bool exists = stat(path, &status) == 0;
  if (exists && (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_BYTES)) {
    fp_fail(error, FP_BAD_INPUT, "%s: error: it is not a C file of at most 1 GiB", path);
    return NULL;
  }
  FILE *stream = exists ? fopen(path, "rb") : NULL;
  char *text = stream ? FP_NEW_ARRAY(arena, char, status.st_size + 1) : NULL;
  bool is_read = text && fread(text, 1, status.st_size, stream) == (size_t)status.st_size;
  if (!is_read)
    fp_fail(error, FP_BAD_INPUT, "%s: error: cannot read it: %s", path, strerror(errno));
  else if (strlen(text) != (size_t)status.st_size)
    is_read = fp_fail(error, FP_BAD_INPUT, "%s: error: it holds a zero byte (is it UTF-16?)", path);
  if (stream)
    fclose(stream);
  return is_read ? text : NULL;
}

char *fp_apply_edits(const char *text, size_t begin, size_t end, const fp_edit *edits, size_t count)
{
  fp_text result = {0};
  for (size_t i = 0; i < count; i++) {
    fp_text_adopt(&result, strndup(text + begin, edits[i].begin - begin));
    fp_text_printf(&result, "%s", edits[i].text);
    begin = edits[i].end;
  }
  fp_text_adopt(&result, strndup(text + begin, end - begin));
  return fp_text_finish(&result);
}

/* Skip a line break and the indentation after it, if they are there. */
static const char *past_line_break(const char *text)
{
  const char *end = strncmp(text, "\r\n", 2) == 0 ? text + 1 : text;
  return strncmp(end, "\n", 1) == 0 ? end + 1 + strspn(end + 1, " \t") : text;
}

/* No string can hold the mark and a line break. A comment goes with the line break, the
 * #line and the indentation that were written after it. */
static void find_annotations(fp_edit_job *job)
{
  const char *text = job->text;
  for (const char *mark = strstr(text, FP_ANNOTATION_MARK); mark;
       mark = strstr(mark + 1, FP_ANNOTATION_MARK)) {
    const char *line = mark + strlen(FP_ANNOTATION_MARK);
    const char *end = strstr(line, "*/");
    const char *inner = strstr(line, "/*");
    const char *next = past_line_break(line);
    if (next == line || strncmp(next, "*", 1) != 0 || !end || (inner && inner < end))
      continue;
    end = past_line_break(end + strlen("*/"));
    size_t digits = strncmp(end, "#line ", strlen("#line ")) == 0
                        ? strspn(end + strlen("#line "), "0123456789")
                        : 0;
    end = digits ? past_line_break(end + strlen("#line ") + digits) : end;
    FP_PUSH(&job->arena, job->removals, (fp_edit){mark - text, end - text, ""});
  }
}

bool fp_edit_job_open(fp_edit_job *job, const char *path, fp_purpose purpose, fp_error *error)
{
  job->path = path;
  job->text = read_file(&job->arena, path, error);
  if (!job->text)
    return false;
  if (purpose == FP_FOR_COMMENTS)
    find_annotations(job);
  job->parsed =
      fp_arena_adopt(&job->arena, fp_apply_edits(job->text, 0, strlen(job->text),
                                                 job->removals.items, job->removals.count));
  return (job->parsed && !job->arena.failed) || fp_fail_memory(error);
}

/* Return the removals and the edits as one list of changes to the file on disk. */
static fp_edit_list changes_on_disk(fp_edit_job *job)
{
  fp_edit_list edits = fp_keeping_line_numbers(job, job->edits), all = {0};
  size_t removed = 0;
  size_t e = 0;
  for (size_t r = 0; r <= job->removals.count; r++) {
    fp_edit removal = r < job->removals.count ? job->removals.items[r] : (fp_edit){SIZE_MAX, 0, ""};
    for (; e < edits.count && edits.items[e].begin + removed <= removal.begin; e++) {
      fp_edit edit = edits.items[e];
      if (edit.begin + removed == removal.begin)
        removal.text = edit.text;
      else
        FP_PUSH(&job->arena, all, (fp_edit){edit.begin + removed, edit.end + removed, edit.text});
    }
    if (r == job->removals.count)
      break;
    size_t length = removal.end - removal.begin;
    if (strlen(removal.text) != length ||
        strncmp(removal.text, job->text + removal.begin, length) != 0)
      FP_PUSH(&job->arena, all, removal);
    removed += length;
  }
  return all;
}

/* Patches. */

typedef struct {
  fp_text lines;
  size_t old_count, new_count;
} hunk;

static void add_lines(hunk *h, char sign, const char *text, size_t begin, size_t end)
{
  for (size_t next = 0; begin < end; begin = next) {
    next = line_end(text, begin);
    fp_text_printf(&h->lines, "%c%.*s%s", sign, (int)(next - begin), text + begin,
                   text[next - 1] == '\n' ? "" : "\n\\ No newline at end of file\n");
    h->old_count += sign != '+';
    h->new_count += sign != '-';
  }
}

static size_t lines_on(const char *text, size_t offset, unsigned count)
{
  for (; count > 0; count--)
    offset = line_end(text, offset);
  return offset;
}

/* Add the lines that the first of "edits" changes, and return how many edits are on them. */
static size_t add_change(hunk *h, const char *text, const fp_edit *edits, size_t count)
{
  size_t used = 1;
  while (used < count && edits[used].begin < line_end(text, edits[used - 1].end))
    used++;
  size_t begin = line_start(text, edits[0].begin);
  size_t end = line_end(text, edits[used - 1].end);
  char *changed = fp_apply_edits(text, begin, end, edits, used);
  h->lines.failed |= !changed;
  if (!changed)
    return used;
  /* A comment above a line leaves that line as it is. */
  size_t length = strlen(changed);
  size_t last = line_start(text, end - 1);
  size_t new_last = length ? line_start(changed, length - 1) : 0;
  bool keeps_last =
      end - last == length - new_last && strncmp(text + last, changed + new_last, end - last) == 0;
  add_lines(h, '-', text, begin, keeps_last ? last : end);
  add_lines(h, '+', changed, 0, keeps_last ? new_last : length);
  add_lines(h, ' ', text, keeps_last ? last : end, end);
  free(changed);
  return used;
}

static char *patch(const char *path, const char *text, fp_edit_list edits)
{
  fp_text out = {0};
  if (edits.count)
    fp_text_printf(&out, "--- %s\t\n+++ %s\t\n", path, path);
  size_t line = 1;
  size_t counted = 0;
  ptrdiff_t growth = 0;
  for (size_t i = 0; i < edits.count;) {
    hunk h = {0};
    size_t at = line_start(text, edits.items[i].begin);
    for (unsigned n = 0; n < CONTEXT_LINES && at > 0; n++)
      at = line_start(text, at - 1);
    for (; counted < at; counted++)
      line += text[counted] == '\n';
    do {
      add_lines(&h, ' ', text, at, line_start(text, edits.items[i].begin));
      i += add_change(&h, text, edits.items + i, edits.count - i);
      at = line_end(text, edits.items[i - 1].end);
    } while (i < edits.count && edits.items[i].begin < lines_on(text, at, (2 * CONTEXT_LINES) + 1));
    add_lines(&h, ' ', text, at, lines_on(text, at, CONTEXT_LINES));
    fp_text_printf(&out, "@@ -%zu,%zu +%zu,%zu @@\n", line, h.old_count, line + growth,
                   h.new_count);
    fp_text_adopt(&out, fp_text_finish(&h.lines));
    growth += (ptrdiff_t)h.new_count - (ptrdiff_t)h.old_count;
  }
  return fp_text_finish(&out);
}

char *fp_edit_job_result(fp_edit_job *job, bool as_patch)
{
  fp_edit_list edits = changes_on_disk(job);
  if (job->arena.failed)
    return NULL;
  return as_patch ? patch(job->path, job->text, edits)
                  : fp_apply_edits(job->text, 0, strlen(job->text), edits.items, edits.count);
}

void fp_edit_job_clear(fp_edit_job *job)
{
  free(fp_text_finish(&job->summary));
  fp_arena_clear(&job->arena);
}
