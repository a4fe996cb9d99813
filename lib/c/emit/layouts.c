/* The second pass of "footprint optimize". It reads the text that the first leaves, so that the
 * uses in new loops are edited like any others, and folds its edits into those of the first. */
#include "c/emit/relayout.h"

#include <string.h>

typedef struct {
  fp_edit_job *job;
  const char *text; /* with the job's edits */
  fp_layout_changes changes;
  fp_edit_list edits;   /* to that */
  fp_range_list copied; /* the parts of it that GCC with FMA keeps */
} layout_pass;

static void take_back(layout_pass *pass, const char *reason)
{
  pass->edits.count = 0;
  for (size_t i = 0; i < pass->changes.count; i++) {
    fp_layout_change *change = pass->changes.items[i];
    if (change->verdict != FP_LAYOUT_CHOSEN)
      continue;
    change->verdict = change->is_forced ? FP_LAYOUT_DECLINED : FP_LAYOUT_ADVISED;
    change->why_not.reason = reason;
  }
}

static bool could_change_contraction(fp_layout_changes changes)
{
  for (size_t i = 0; i < changes.count; i++) {
    const fp_layout_change *change = changes.items[i];
    for (size_t m = 0; change->verdict == FP_LAYOUT_CHOSEN && m < change->members.count; m++)
      if (((const fp_storage *)change->members.items[m].array->origin)->is_near_contraction)
        return true;
  }
  return false;
}

static bool plan(fp_file *file, const fp_unit *unit, void *data, fp_error *error)
{
  (void)unit;
  layout_pass *pass = data;
  fp_arena *arena = &pass->job->arena;
  fp_storage_file *surveyed = fp_survey_file(file, arena);
  if (surveyed) {
    fp_check_layout_rounding(surveyed);
    pass->changes = fp_plan_layouts(&surveyed->survey, &pass->job->machine, file->options);
    pass->edits = fp_layout_edits(surveyed, pass->changes, arena);
  }
  if (surveyed && could_change_contraction(pass->changes)) {
    pass->copied = fp_edited_parts(surveyed, pass->edits, arena);
    if (!pass->copied.count)
      take_back(pass, "GCC with FMA needs a copy of the old layout, and an #if cuts across it");
  }
  return (surveyed && !arena->failed && !file->arena.failed) || fp_fail_memory(error);
}

static const char *edited(fp_arena *arena, const char *text, fp_edit_list edits)
{
  const char *result =
      fp_arena_adopt(arena, fp_apply_edits(text, 0, strlen(text), edits.items, edits.count));
  arena->failed |= !result;
  return result ? result : "";
}

typedef FP_LIST(unsigned) line_list;

/* Return the user's line for each of the edited text, from line 0. A rewritten nest ends with the
 * original loops and two braces; the rest of it counts as its first line. */
static line_list original_lines(fp_edit_job *job)
{
  enum { CLOSING_LINES = 2 };
  line_list lines = {0};
  unsigned old_line = 1;
  size_t at = 0;
  FP_PUSH(&job->arena, lines, 0);
  FP_PUSH(&job->arena, lines, 1);
  for (size_t i = 0; i <= job->edits.count; i++) {
    size_t length = i < job->edits.count ? 0 : strlen(job->parsed);
    fp_edit edit = i < job->edits.count ? job->edits.items[i] : (fp_edit){length, length, ""};
    for (unsigned n = fp_count_line_breaks(job->parsed + at, edit.begin - at); n > 0; n--)
      FP_PUSH(&job->arena, lines, ++old_line);
    unsigned replaced = fp_count_line_breaks(job->parsed + edit.begin, edit.end - edit.begin);
    old_line += replaced;
    for (unsigned left = fp_count_line_breaks(edit.text, strlen(edit.text)); left-- > 0;) {
      unsigned back = left > CLOSING_LINES ? left - CLOSING_LINES : 0;
      FP_PUSH(&job->arena, lines, old_line - (back < replaced ? back : replaced));
    }
    at = edit.end;
  }
  return lines;
}

static unsigned original_line(line_list lines, unsigned line)
{
  return line < lines.count ? lines.items[line] : line;
}

/* Make the job's edits give the text that "later" makes of their result. */
static void fold(fp_edit_job *job, fp_edit_list later)
{
  fp_edit_list all = {0};
  size_t growth = 0; /* modulo its width */
  size_t l = 0;
  for (size_t e = 0; e <= job->edits.count; e++) {
    fp_edit edit = e < job->edits.count ? job->edits.items[e] : (fp_edit){0};
    size_t begin = edit.text ? edit.begin + growth : SIZE_MAX;
    for (; l < later.count && later.items[l].end <= begin; l++)
      FP_PUSH(&job->arena, all,
              (fp_edit){later.items[l].begin - growth, later.items[l].end - growth,
                        later.items[l].text});
    if (!edit.text)
      break;
    size_t length = strlen(edit.text);
    fp_edit_list inside = {0};
    for (; l < later.count && later.items[l].begin < begin + length; l++) {
      fp_edit each = later.items[l];
      /* Only blanks that an edit takes with it can reach across the block's start. */
      if (each.begin < begin)
        FP_PUSH(&job->arena, all, (fp_edit){each.begin - growth, edit.begin, each.text});
      else
        FP_PUSH(&job->arena, inside, (fp_edit){each.begin - begin, each.end - begin, each.text});
    }
    growth += length - (edit.end - edit.begin);
    edit.text = edited(&job->arena, edit.text, inside);
    FP_PUSH(&job->arena, all, edit);
  }
  job->edits = all;
}

static bool parse(fp_source source, const char *text, const fp_options *options, fp_error *error)
{
  fp_unit unit = {0};
  source.contents = text;
  source.skips_regions = true;
  bool done = fp_source_read(NULL, &source, options, &unit, NULL, error);
  fp_unit_clear(&unit);
  return done;
}

/* The last line of defence: no change is kept unless the result compiles. */
static void check_result(layout_pass *pass, fp_source source, const fp_options *options)
{
  fp_error error = {0};
  source.use = NULL;
  if (pass->edits.count &&
      !parse(source, edited(&pass->job->arena, pass->text, pass->edits), options, &error))
    take_back(pass, "the file would not compile with the new declarations");
}

bool fp_change_layouts(fp_edit_job *job, fp_source source, const fp_options *options,
                       fp_error *error)
{
  if (options->regroup == FP_CHOICE_OFF && options->pad == FP_CHOICE_OFF)
    return true;
  layout_pass pass = {.job = job, .text = edited(&job->arena, job->parsed, job->edits)};
  source.use = plan;
  source.data = &pass;
  if (!parse(source, pass.text, options, error))
    return false;
  check_result(&pass, source, options);
  line_list lines = original_lines(job);
  for (size_t i = 0; i < pass.changes.count; i++) {
    fp_layout_change *change = pass.changes.items[i];
    change->why_not.position.line = original_line(lines, change->why_not.position.line);
    fp_text_printf(&job->summary, "%s%s\n",
                   fp_layout_place(job->path,
                                   (fp_position){original_line(lines, change->position.line),
                                                 change->position.column},
                                   &job->arena),
                   fp_explain_layout(change, &job->machine, true, &job->arena));
  }
  fp_edit_list nest_edits = job->edits;
  if (pass.edits.count)
    fold(job, pass.edits);
  if (pass.edits.count && pass.copied.count) {
    fp_keep_old_layout(job, nest_edits, pass.copied);
    fp_text_printf(&job->summary,
                   "%s: GCC with FMA could round the new layouts otherwise, so it keeps the old "
                   "ones; to avoid that, give -ffp-contract=off both here and to GCC\n",
                   job->path);
  }
  return !job->arena.failed || fp_fail_memory(error);
}
