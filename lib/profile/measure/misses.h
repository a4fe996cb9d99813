/* The misses of a profile's accesses in any cache. */
#ifndef FP_PROFILE_MEASURE_MISSES_H
#define FP_PROFILE_MEASURE_MISSES_H

#include "profile/file/profile.h"

typedef struct {
  int64_t accesses;
  /* The misses are the sum of the five kinds. Conflicts are those beyond a fully associative
   * cache's, and can be negative. The invalidations would have hit but for another thread. */
  int64_t misses, compulsory, capacity, conflict, truly_shared, falsely_shared;
  int64_t write_backs;
  bool is_exact;
  bool is_modelled; /* the sets were not simulated: Hill and Smith's model stands in */
  double error;     /* of "misses", either way */
  /* Even where "misses" is exact, these may not be. */
  double write_back_error, split_error;
} fp_profile_misses;

/* "cell" is one of the profile's, or its total, and "cache" has its line size. With threads, each
 * has its own cache if "sharers" is 1. */
fp_profile_misses fp_cell_misses(const fp_profile *profile, const fp_cell *cell,
                                 const fp_cache *cache);

void fp_profile_misses_add(fp_profile_misses *sum, const fp_profile_misses *part);

/* Whether "cache" is private to threads whose interleaving was only sampled. */
bool fp_has_sampled_invalidations(const fp_profile *profile, const fp_cache *cache);

/* The bound on those. Where the profile has none, it is every access. */
int64_t fp_most_invalidations(const fp_profile *profile, const fp_cell *cell);

/* The reuses as "cache" sees them. */
const fp_reuses *fp_cell_reuses(const fp_profile *profile, const fp_cell *cell,
                                const fp_cache *cache);

/* The chance that a reuse at "distance" misses, if lines fall into sets at random. */
double fp_miss_chance(double distance, const fp_cache *cache);

/* The data caches that the options describe or, if they describe none, those of the profile. TLBs
 * are left out; "has_tlbs", unless NULL, tells whether there were any. Fail if a line size is not
 * the profile's. */
bool fp_profile_machine(fp_machine *machine, bool *has_tlbs, const fp_profile *profile,
                        const fp_options *options, fp_error *error);

#endif
