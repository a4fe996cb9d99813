#include <footprint/footprint.h>

#include "driver/profile.h"
#include "profile/file/file.h"

char *fp_report_profile(const char *path, const fp_options *options, fp_error *error)
{
  fp_profile profile;
  char *text = fp_profile_read(&profile, path, error)
                   ? fp_render_profile(&profile, path, options, error)
                   : NULL;
  fp_arena_clear(&profile.arena);
  return text;
}
