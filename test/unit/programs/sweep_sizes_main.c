/* Holds the cliffs and regimes of one C file against simulation, for "bench cliffs". */
#include "../size_sweep.h"
#include "c/source/source.h"
#include "machine/describe.h"
#include "support/budget.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_results(sweep_results *results)
{
  const sweep_score *scores[] = {&results->sweeps, &results->cliffs, &results->jumps,
                                 &results->formulas};
  for (size_t i = 0; i < FP_LENGTH(scores); i++)
    printf("%u %u ", scores[i]->right, scores[i]->all);
  char *faults = fp_text_finish(&results->faults);
  printf("%u\n%s", results->rising, faults ? faults : "");
  free(faults);
}

int main(int argc, char **argv)
{
  if (argc < 3) {
    fputs("usage: sweep-sizes FILE MOST-ACCESSES [OPTION=VALUE...] [-- CLANG-FLAGS]\n", stderr);
    return 2;
  }
  fp_options options = {0};
  fp_error error = {0};
  int next = 3;
  for (; next < argc && strcmp(argv[next], "--") != 0; next++)
    fp_options_parse(&options, argv[next], &error);
  next += next < argc;
  fp_source source = {
      .path = argv[1], .flags = (const char *const *)argv + next, .flag_count = argc - next};
  isl_ctx *isl = fp_isl_context_new();
  fp_machine machine;
  fp_unit unit = {0};
  bool has_function = false;
  sweep_results results = {0};
  if (error.status == FP_OK && fp_machine_for_target(&machine, &options, "", &error) &&
      fp_source_read(isl, &source, &options, &unit, &has_function, &error)) {
    for (size_t i = 0; i < unit.regions.count; i++)
      sweep_sizes(unit.regions.items[i], &machine, strtod(argv[2], NULL), &results);
    print_results(&results);
  } else {
    fprintf(stderr, "%s\n", error.message);
  }
  fp_unit_clear(&unit);
  fp_options_clear(&options);
  isl_ctx_free(isl);
  return error.status != FP_OK;
}
