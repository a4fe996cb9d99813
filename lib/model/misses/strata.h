/* Sorting a region's accesses into strata that can be sampled evenly.
 *
 * Halve a loop's trips again and again. Each reuse that the loop carries crosses exactly one cut
 * first, and as many reuses cross a cut as its two halves have lines in common. Likewise, a reuse
 * within one trip enters a node of the body from the nodes before it. A stratum holds the cuts of
 * one loop with halves of one length, or those before one node. Rare, long reuses thus get strata
 * of their own. */
#ifndef FP_MODEL_MISSES_STRATA_H
#define FP_MODEL_MISSES_STRATA_H

#include "model/misses/reuse.h"

typedef struct {
  enum { FP_FIRST_TOUCHES, FP_BETWEEN_TRIPS, FP_BETWEEN_NODES } kind;
  fp_family family;
  unsigned rank;   /* the highest in the family */
  bool is_written; /* the family, anywhere in the region */
  const fp_nest_loop *loop;
  int64_t half;                  /* trips, between trips */
  unsigned node_begin, node_end; /* references, between nodes */
} fp_stratum;

typedef FP_LIST(fp_stratum) fp_stratum_list;

/* The strata of first touches come first, one a family. */
fp_stratum_list fp_find_strata(const fp_memory *memory, fp_arena *arena);

/* The numbers in [0, 1) that choose an access, the most telling first. */
enum { FP_MAX_DRAWS = FP_LEVELS + FP_MAX_RANK + 1 };
unsigned fp_stratum_draws(const fp_stratum *stratum);

typedef struct {
  double values[FP_MAX_DRAWS];
  unsigned phase; /* picks among neighbouring cuts, which differ in alignment */
} fp_draw;

typedef struct {
  fp_verdict verdict;
  double cuts;      /* that the chosen one stands for; infinite if it was itself only sampled */
  double potential; /* the weight, had the sides of the cut shared all that they could */
} fp_outcome;

/* Judge the access that "draw" chooses. The mean weight over all draws is the stratum's size; many
 * are 0. */
fp_outcome fp_stratum_sample(fp_judge *judge, const fp_stratum *stratum, const fp_draw *draw);

/* All that both sides of a cut touch. No reuse across it has more in its window. */
typedef struct {
  double lines;
  unsigned overflows; /* the caches in which those may be too many for some set */
} fp_reach;

fp_reach fp_stratum_reach(fp_judge *judge, const fp_stratum *stratum, const fp_draw *draw);

#endif
