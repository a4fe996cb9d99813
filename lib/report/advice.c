#include "report/advice.h"

#include "report/fields.h"

#include <string.h>

/* Less data than this may only be a trial's. */
enum { MUCH_DATA = 4 << 20 };

void fp_print_advice(const fp_advice *advice, const fp_unit *unit, fp_text *text)
{
  if (!advice->has_prediction && !advice->unsized && !unit->skipped.count)
    return;
  fp_arena arena = {0};
  bool has_gap = text->length > 1 && memcmp(text->data + text->length - 2, "\n\n", 2) == 0;
  fp_text_printf(text, "%s" FP_ADVICE_HEADING "\n", has_gap ? "" : "\n");
  const fp_region *region = advice->costliest;
  if (region)
    fp_text_printf(text,
                   "  The most avoidable misses are in %s. Try a rewrite, with the same options:\n"
                   "    footprint optimize %s --function %s --diff\n",
                   region->function, fp_shell_word(region->file, &arena),
                   fp_shell_word(region->function, &arena));
  else if (advice->bytes >= MUCH_DATA)
    fp_print_folded(fp_arena_printf(&arena,
                                    "  Little is lost but first touches (%s in %s), which no order "
                                    "of loops avoids: shrink the data, or use it in the sweep that "
                                    "makes it.",
                                    fp_bytes_text(&arena, advice->bytes),
                                    advice->largest->function),
                    FP_REPORT_WIDTH, text);
  else if (advice->has_prediction)
    fp_text_printf(text,
                   "  The counted misses are few, or mostly first touches: try larger sizes.\n");
  region = advice->unsized;
  if (region) {
    const char *line =
        fp_arena_printf(&arena, "  To count the misses in %s, add", region->function);
    for (size_t i = 0; i < region->parameters.count; i++)
      if (region->parameters.items[i].origin == FP_VALUE_UNKNOWN)
        line =
            fp_arena_printf(&arena, "%s --param %s=VALUE", line, region->parameters.items[i].name);
    fp_print_folded(line, FP_REPORT_WIDTH, text);
  }
  if (unit->skipped.count)
    fp_text_printf(text, "  If a loop that was left out matters, follow its hint.\n");
  text->failed |= arena.failed;
  fp_arena_clear(&arena);
}
