/* Which programs should share a cache, two by two. */
#ifndef FP_MODEL_SHARING_PAIRING_H
#define FP_MODEL_SHARING_PAIRING_H

#include "model/sharing/corun.h"

enum { FP_MAX_MATCHED = 20 };

typedef struct {
  size_t programs[2];
  fp_tenancy results[2];
  /* The rise in the two miss ratios, weighted by rate, for each access of two programs at the mean
   * rate. */
  fp_approximation harm;
  bool is_chosen; /* in the way to pair off all programs that does the least harm */
} fp_pairing;

typedef FP_LIST(fp_pairing) fp_pairing_list;

/* Return every pair, the least harmful first. None is chosen among over FP_MAX_MATCHED programs. Of
 * an odd number, one runs alone. */
fp_pairing_list fp_rank_pairings(const fp_tenant *tenants, size_t count, fp_arena *arena);

#endif
