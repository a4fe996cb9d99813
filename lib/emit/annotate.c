/* "footprint annotate": the report on each nest, as a comment just before it. */
#include "emit/emit.h"

#include "region/difficulty.h"
#include "report/misses.h"
#include "report/prose.h"
#include "report/reuse.h"
#include "source/origin.h"

#include <string.h>

/* The report's first line, which says where the nest is, is left out. */
static const char *comment(fp_edit_job *job, size_t offset, const char *report)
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
  fp_text_printf(&text, "%s */%s%s", margin, newline, margin);
  return fp_arena_adopt(&job->arena, fp_text_finish(&text));
}

static const char *findings(fp_edit_job *job, size_t offset, const fp_reuse_analysis *reuse,
                            const fp_reuse_distances *distances, const fp_miss_report *misses,
                            const fp_options *options)
{
  fp_text text = {0};
  fp_print_region_heading(misses->region, &text);
  fp_print_reuse(reuse, distances, &job->machine, options, &text);
  fp_print_misses(misses, options, &text);
  const char *report = fp_arena_adopt(&job->arena, fp_text_finish(&text));
  return report ? comment(job, offset, report) : NULL;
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

/* Those of a comment at "offset", and of the #line that may follow it. */
static unsigned line_count(const fp_edit_job *job, size_t offset, const char *text)
{
  return (text ? fp_count_line_breaks(text, strlen(text)) : 0) +
         fp_reads_line_number(&job->line_numbers, offset, SIZE_MAX);
}

/* The comment gives line numbers as they will be, so it is written once to learn its length.
 * "added" counts the lines of the comments so far. */
static const char *annotation(fp_edit_job *job, fp_region *region, size_t offset,
                              const fp_options *options, unsigned *added)
{
  fp_reuse_analysis reuse;
  const char *text = NULL;
  fp_stage stage = fp_region_stage(region, options);
  if (fp_analyze_reuse(&reuse, region, options)) {
    fp_miss_report misses = fp_miss_report_make(region, &job->machine, &reuse.arena);
    fp_reuse_distances distances;
    fp_find_reuse_distances(&distances, &reuse, &job->machine);
    text = findings(job, offset, &reuse, &distances, &misses, options);
    move_down(region, *added + line_count(job, offset, text));
    text = text ? findings(job, offset, &reuse, &distances, &misses, options) : NULL;
    fp_reuse_distances_clear(&distances);
  }
  fp_reuse_analysis_clear(&reuse);
  const char *excess = fp_stage_end(stage).reason;
  if (excess)
    text = comment(job, offset,
                   fp_arena_printf(&job->arena, "\nnot analysed: %s; " FP_STAGE_HINT, excess));
  *added += line_count(job, offset, text);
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
    const char *text = annotation(job, region, offset, file->options, &added);
    if (!text || !FP_PUSH(&job->arena, job->edits, (fp_edit){offset, offset, text}))
      return fp_fail_memory(error);
  }
  return true;
}
