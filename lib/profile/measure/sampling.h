/* Sampled mode: measuring what the sieve keeps (runtime/profile/sieve.h), and estimating the rest.
 */
#ifndef FP_PROFILE_MEASURE_SAMPLING_H
#define FP_PROFILE_MEASURE_SAMPLING_H

#include "profile/measure/contention.h"
#include "profile/measure/unevenness.h"
#include "runtime/profile/sieve.h"

/* The longest distance that is taken from bursts. */
enum { FP_BURST_LINES = 1024 };

typedef struct {
  unsigned line_shift;
  uint8_t *uses; /* by a line's low bits: which of the two meters take it */
  uint64_t line_mask;
  fp_meter lines, sets;
  fp_times times; /* of "lines", in accesses of the whole run */
  fp_unevenness unevenness;
  fp_contention contention;
  bool has_skipped;
  bool has_threads; /* a second one has been seen */
} fp_sampling;

fp_sampling *fp_sampling_new(fp_catalogue *catalogue, const fp_cache levels[FP_MAX_CACHES]);

/* Fill the table by which a program chooses the accesses to send. */
void fp_list_wanted(const fp_sampling *sampling, uint8_t wanted[FP_WANTED_BYTES]);

/* Take at most FP_BATCH records, up to the first that is not an access, and return how many. The
 * first is at "time" in the run. */
size_t fp_sample_lines(fp_sampling *sampling, const fp_record *records, size_t count,
                       fp_actor actor, uint64_t time);

/* Whether a simulated level's misses are known after sampling. */
bool fp_is_level_sampled(const fp_sampling *sampling, const fp_cache *level, unsigned index);

/* Estimate a cell from what bursts, lines and sets saw of it. "scale" corrects the bursts by the
 * census of the cell's site. If no burst met that site, "bursts" is NULL. */
void fp_estimate_cell(fp_cell_tally *estimate, const fp_cell_tally *bursts, double scale,
                      const fp_cell_tally *lines, const fp_cell_tally *sets,
                      const fp_cache levels[FP_MAX_CACHES]);

#endif
