#include "profile/file/losses.h"

#include <inttypes.h>

static const char *threads_text(unsigned count, const char *more, const char *what, fp_arena *arena)
{
  return count ? fp_arena_printf(arena, "%u %s%s %s", count, more,
                                 count == 1 ? "thread or process was" : "threads or processes were",
                                 what)
               : NULL;
}

static const char *lines_text(fp_input_lines lines, const char *what, fp_arena *arena)
{
  if (lines.count == 1)
    return fp_arena_printf(arena, "1 line of the trace %s (line %" PRId64 ")", what, lines.first);
  return lines.count
             ? fp_arena_printf(arena,
                               "%" PRId64 " lines of the trace %s (the first is line %" PRId64 ")",
                               lines.count, what, lines.first)
             : NULL;
}

const char *fp_loss_note(const fp_profile *profile, fp_arena *arena)
{
  const fp_losses *lost = &profile->lost;
  const char *causes[] = {
      threads_text(profile->lost_threads, "more ", "not measured", arena),
      threads_text(lost->running_threads, "", "still running when the program ended", arena),
      lost->in_handlers ? "accesses may have been lost in a signal's handler" : NULL,
      lost->before_start ? "code that ran before its file's constructors was not measured" : NULL,
      lines_text(lost->damaged_lines, "may have held an access but could not be read", arena)};
  const char *text = NULL;
  for (size_t i = 0; i < FP_LENGTH(causes); i++)
    if (causes[i])
      text = text ? fp_arena_printf(arena, "%s, and %s", text, causes[i]) : causes[i];
  return text ? fp_arena_printf(arena, "%s, so no count is exact, and the errors leave that out",
                                text)
              : NULL;
}

const char *fp_skipped_lines_note(const fp_profile *profile, fp_arena *arena)
{
  return lines_text(profile->skipped_lines,
                    profile->skipped_lines.count == 1 ? "was skipped" : "were skipped", arena);
}
