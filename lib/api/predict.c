#include <footprint/footprint.h>

#include "profile/file/file.h"
#include "report/extrapolation.h"

char *fp_predict_from_profiles(const char *const *paths, int count, const fp_options *options,
                               fp_error *error)
{
  if (count < 3 || count > FP_MAX_RUNS) {
    fp_fail(error, FP_BAD_USAGE, "predict needs %s profiles at different sizes, not %d",
            count < 3 ? "at least three" : "at most 32", count);
    return NULL;
  }
  fp_extrapolation result = {.runs.count = count};
  fp_profile *profiles = FP_NEW_ARRAY(&result.arena, fp_profile, count);
  bool is_read = profiles != NULL;
  for (int k = 0; is_read && k < count; k++) {
    result.runs.items[k] = (fp_run){.path = paths[k], .profile = &profiles[k]};
    is_read = fp_profile_read(&profiles[k], paths[k], error);
  }
  char *text = is_read && fp_extrapolate(&result, options, error)
                   ? fp_render_extrapolation(&result, options)
                   : NULL;
  if (!text)
    fp_fail_memory(error); /* unless a cause was given */
  for (int k = 0; profiles && k < count; k++)
    fp_arena_clear(&profiles[k].arena);
  fp_arena_clear(&result.arena);
  return text;
}
