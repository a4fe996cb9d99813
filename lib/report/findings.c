#include "report/findings.h"

#include "reuse/sizes.h"

/* With no more than these, the whole report takes a few screens. */
enum { FEW_REGIONS = 4, FEW_REFERENCES = 80, FEW_LOOPS = 24 };

bool fp_needs_abridging(fp_region *const *regions, size_t count, const fp_options *options)
{
  if (options->details || options->pairs || options->tiles || options->curves || options->time ||
      options->threads)
    return false;
  size_t references = 0;
  size_t loops = 0;
  for (size_t i = 0; i < count; i++) {
    references += regions[i]->references.count;
    loops += regions[i]->loops.count;
  }
  return count > FEW_REGIONS || references > FEW_REFERENCES || loops > FEW_LOOPS;
}

bool fp_findings_make(fp_findings *findings, const fp_region *region, const fp_machine *machine,
                      const fp_options *options, bool is_abridged)
{
  *findings = (fp_findings){.options = options, .is_abridged = is_abridged};
  fp_reuse_analysis *reuse = &findings->reuse;
  if (is_abridged) {
    /* Regimes need only the sizes. */
    *reuse = (fp_reuse_analysis){.region = region, .assumed = fp_assumed_sizes(region)};
    reuse->sizes = isl_set_intersect(isl_set_copy(reuse->assumed), isl_set_copy(region->context));
  } else if (!fp_analyze_reuse(reuse, region, options)) {
    return false;
  }
  findings->misses = fp_miss_report_make(region, machine, &reuse->arena);
  findings->misses.width = FP_REPORT_WIDTH;
  fp_find_reuse_distances(&findings->distances, reuse, machine);
  return !reuse->arena.failed;
}

void fp_findings_clear(fp_findings *findings)
{
  fp_reuse_distances_clear(&findings->distances);
  fp_reuse_analysis_clear(&findings->reuse);
}
