/* "footprint annotate": the report on each nest, as a comment just before it. */
#include "c/emit/emit.h"

#include "c/source/origin.h"
#include "driver/findings.h"
#include "region/difficulty.h"
#include "report/reuse.h"

#include <string.h>

/* However deep a nest is indented, its comment has this many columns. */
enum { LEAST_WIDTH = 80 };

/* The report's first line, which says where the nest is, is left out. Empty lines make the
 * comment up to "height" line breaks. */
static const char *comment(fp_edit_job *job, size_t offset, const char *report, unsigned height)
{
  const char *margin = fp_indentation_at(&job->arena, job->parsed, offset);
  const char *newline = fp_line_ending_at(job->parsed, offset);
  fp_text text = {0};
  fp_text_printf(&text, FP_ANNOTATION_MARK "%s", newline);
  const char *line = fp_comment_text(&job->arena, report);
  line += strcspn(line, "\n");
  for (line += strspn(line, "\n"); line[strspn(line, "\n")];) {
    size_t length = strcspn(line, "\n");
    size_t skipped = strncmp(line, "  ", 2) == 0 ? 2 : 0;
    fp_text_printf(&text, "%s *%s%.*s%s", margin, length > skipped ? " " : "",
                   (int)(length - skipped), line + skipped, newline);
    line += length + (line[length] == '\n');
  }
  while (!text.failed && fp_count_line_breaks(text.data, text.length) + 1 < height)
    fp_text_printf(&text, "%s *%s", margin, newline);
  fp_text_printf(&text, "%s */%s%s", margin, newline, margin);
  return fp_arena_adopt(&job->arena, fp_text_finish(&text));
}

static const char *findings_comment(fp_edit_job *job, size_t offset, const fp_findings *findings,
                                    unsigned height)
{
  fp_text text = {0};
  fp_print_opening(findings, &text);
  const char *opening = fp_arena_adopt(&job->arena, fp_text_finish(&text));
  fp_print_misses(&findings->misses, findings->options, &text);
  const char *counts = fp_arena_adopt(&job->arena, fp_text_finish(&text));
  if (!opening || !counts)
    return NULL;
  fp_print_folded(opening + strcspn(opening, "\n"), findings->misses.width, &text);
  fp_print_reuse(findings, &text);
  fp_print_folded(counts, findings->misses.width, &text);
  if (findings->is_abridged)
    fp_text_printf(&text, "\n  This region is large: --details shows all its tables.\n");
  const char *report = fp_arena_adopt(&job->arena, fp_text_finish(&text));
  return report ? comment(job, offset, report, height) : NULL;
}

static void move_down(fp_region *region, unsigned lines)
{
  region->position.line += lines;
  for (size_t i = 0; i < region->loops.count; i++)
    region->loops.items[i]->position.line += lines;
  for (size_t i = 0; i < region->statements.count; i++)
    region->statements.items[i]->position.line += lines;
  for (size_t i = 0; i < region->references.count; i++)
    region->references.items[i]->position.line += lines;
}

static unsigned height_of(const char *text)
{
  return text ? fp_count_line_breaks(text, strlen(text)) : 0;
}

/* The comment gives line numbers as they will be. They depend on its height, and by their digits
 * its height may depend on them. */
static const char *settled_comment(fp_edit_job *job, fp_region *region, size_t offset,
                                   const fp_findings *findings)
{
  for (unsigned height = 0;;) {
    const char *text = findings_comment(job, offset, findings, height);
    if (height_of(text) <= height)
      return text;
    move_down(region, height_of(text) - height);
    height = height_of(text);
  }
}

/* "added" counts the lines of the comments so far, and of the #line that may follow each. */
static const char *annotation(fp_edit_job *job, fp_unit *unit, fp_region *region, size_t offset,
                              const fp_options *options, unsigned *added)
{
  fp_findings findings;
  const char *text = NULL;
  fp_position position = region->position;
  *added += fp_reads_line_number(&job->line_numbers, offset, SIZE_MAX);
  fp_stage stage = fp_region_stage(region, options);
  if (fp_findings_make(&findings, region, &job->machine, options,
                       fp_needs_abridging(&region, 1, options))) {
    /* " * " takes the place of two spaces. */
    int width =
        FP_REPORT_WIDTH - 1 - (int)strlen(fp_indentation_at(&job->arena, job->parsed, offset));
    findings.misses.width = width > LEAST_WIDTH ? width : LEAST_WIDTH;
    move_down(region, *added);
    text = settled_comment(job, region, offset, &findings);
  }
  fp_findings_clear(&findings);
  fp_overrun overrun = fp_stage_end(stage);
  if (overrun.reason)
    text = comment(
        job, offset,
        fp_arena_printf(&job->arena, "\nnot analysed: %s; " FP_STAGE_HINT, overrun.reason), 0);
  if (overrun.warning)
    fp_unit_warn(unit, region->file, position, overrun.warning);
  *added += height_of(text);
  return text;
}

bool fp_annotate_nests(fp_file *file, const fp_unit *unit, void *data, fp_error *error)
{
  fp_edit_job *job = data;
  job->found_rewritten = file->rewritten_nests > 0;
  job->line_numbers = fp_line_numbers_read(file, &job->arena);
  unsigned added = 0;
  for (size_t i = 0; i < unit->regions.count; i++) {
    fp_region *region = unit->regions.items[i];
    const fp_syntax *nest = ((const fp_region_origin *)region->origin)->first;
    size_t offset = fp_offset_of(nest);
    /* One macro may write several nests. */
    if (!fp_is_in_main_file(file, nest->cursor) ||
        (job->edits.count && offset <= job->edits.items[job->edits.count - 1].begin))
      continue;
    /* The unit is the reader's own, which passes on its warnings. */
    const char *text = annotation(job, (fp_unit *)unit, region, offset, file->options, &added);
    if (!text || !FP_PUSH(&job->arena, job->edits, (fp_edit){offset, offset, text}))
      return fp_fail_memory(error);
  }
  return true;
}
