#include "report/prose.h"

#include <inttypes.h>

static void print_place(fp_text *text, const char *file, fp_position position)
{
  if (position.line)
    fp_text_printf(text, "%s:%u:%u: ", file, position.line, position.column);
  else
    fp_text_printf(text, "%s: ", file);
}

static void print_sizes(const fp_region *region, fp_text *text)
{
  static const char *const sources[] = {
      [FP_VALUE_UNKNOWN] = " (unknown: give with --param)",
      [FP_VALUE_GIVEN] = "",
      [FP_VALUE_CONSTANT] = " (from the source)",
      [FP_VALUE_ARGUMENT] = " (from the call's arguments)",
      [FP_VALUE_EXTENT] = " (a guess, from the declared extents)",
      [FP_VALUE_ASSUMED] = " (assumed by a pragma)",
  };
  const char *separator = "  sizes: ";
  for (size_t origin = FP_LENGTH(sources); origin-- > 0;) {
    bool any = false;
    for (size_t i = 0; i < region->parameters.count; i++) {
      const fp_parameter *parameter = &region->parameters.items[i];
      if (parameter->origin != origin)
        continue;
      fp_text_printf(text, "%s%s", any ? ", " : separator, parameter->name);
      if (origin != FP_VALUE_UNKNOWN)
        fp_text_printf(text, " = %" PRId64, parameter->value);
      any = true;
      separator = "; ";
    }
    fp_text_printf(text, "%s", any ? sources[origin] : "");
  }
  fp_text_printf(text, "%s", region->parameters.count ? "\n" : "");
}

static bool has_guessed_size(const fp_region *region)
{
  for (size_t i = 0; i < region->parameters.count; i++)
    if (region->parameters.items[i].origin == FP_VALUE_EXTENT)
      return true;
  return false;
}

void fp_print_region_heading(const fp_region *region, fp_text *text)
{
  print_place(text, region->file, region->position);
  fp_text_printf(text, "region in %s\n", region->function);
  print_sizes(region, text);
  if (has_guessed_size(region))
    fp_text_printf(text, "  note: Figures at these sizes are guesses too: give --param.\n");
  for (size_t i = 0; i < region->notes.count; i++)
    fp_text_printf(text, "  note: %s\n", region->notes.items[i]);
}

void fp_print_skipped(const fp_skipped *skipped, size_t count, fp_text *text)
{
  for (size_t i = 0; i < count; i++) {
    print_place(text, skipped[i].file, skipped[i].position);
    fp_text_printf(text, "skipped a loop in %s: %s\n  hint: %s\n", skipped[i].function,
                   skipped[i].reason, skipped[i].hint);
  }
}
