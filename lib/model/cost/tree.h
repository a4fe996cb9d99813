/* The cost model. A candidate is a tree of loops with numbers, which the caller spells out from the
 * outside in. The footprints of its loops give the lines moved at each level, the caller's bodies
 * bring their cycles in the core (model/cost/core.h), and one rule combines the two. */
#ifndef FP_MODEL_COST_TREE_H
#define FP_MODEL_COST_TREE_H

#include "machine/speeds.h"
#include "model/cost/footprint.h"
#include "support/arena.h"

/* Blocks, tiles and fusion each add loops to those of the source. */
enum { FP_MAX_TREE_DEPTH = (3 * FP_MAX_DEPTH) + 8 };

/* A reference in the body that is open. The tree keeps the pointers. */
typedef struct {
  uintptr_t array; /* the same for all that share its lines */
  unsigned rank;
  const double *pitches;
  double grain;
  bool is_written;
  const double *steps; /* for each open loop, how far a trip moves each side of the box */
  fp_box box;          /* in the first trip of all those loops */
  uint64_t key;        /* of the part of its subscripts that is not affine; otherwise 0 */
  /* Open loops, a bit each, that pick its place at random from "reach" bytes. */
  uint64_t scatters;
  double reach;
} fp_tree_access;

/* In lines of the first cache. The level after the last cache is the TLB, which counts pages. */
typedef struct {
  double misses[FP_MAX_CACHES + 1], write_backs[FP_MAX_CACHES + 1];
} fp_traffic;

typedef struct {
  double cycles;
  double core_cycles, transfer_cycles; /* what each would take by itself */
  double write_cycles;                 /* the part of the transfers that writes back */
  fp_traffic traffic;
  double bytes; /* the footprint, in whole lines */
} fp_cost;

typedef struct {
  const fp_machine *machine;
  fp_speeds speeds;
  bool scatters; /* a new loop that stores across rows can be vectorised */
} fp_cost_model;

static inline fp_cost_model fp_cost_model_of(const fp_machine *machine)
{
  return (fp_cost_model){machine, fp_machine_speeds(machine), false};
}

typedef struct {
  double trips;
  double runs;   /* of the loop itself */
  bool is_tiled; /* set this to take it as tiled so well that it fetches nothing twice */
  size_t first_access;
  double earlier_cycles; /* in the core, before it */
} fp_open_loop;

/* Set "model", "arena" and "margin", and zero the rest. Failures show in the arena. */
typedef struct {
  const fp_cost_model *model;
  fp_arena *arena;
  double margin; /* take data to fill the first cache by this share more */
  unsigned depth;
  fp_open_loop loops[FP_MAX_TREE_DEPTH];
  FP_LIST(struct fp_tracked_access) accesses;
  FP_LIST(struct fp_tree_body) bodies;
  double core_cycles, inclusion_victims;
  size_t measured_first, measured_end; /* the accesses of the loop that closed last */
} fp_loop_tree;

void fp_tree_open_loop(fp_loop_tree *tree, double trips);
/* Return the bytes, in whole lines, that one run of the loop touches. */
double fp_tree_close_loop(fp_loop_tree *tree);
/* The product of the open loops' trips. */
double fp_tree_instances(const fp_loop_tree *tree);

/* Begin a body in the innermost open loop. It really runs "instances" times, which may be fewer
 * than the loops' trips make, and takes "core_cycles" for all of them. For "idle_cycles" of those
 * it only waits for its own results. */
void fp_tree_add_body(fp_loop_tree *tree, double instances, double core_cycles, double idle_cycles);
void fp_tree_add_access(fp_loop_tree *tree, const fp_tree_access *access);

/* All loops must be closed. The caches hold what is left of an earlier run, after "other_bytes" of
 * other data; with INFINITY, nothing. */
fp_cost fp_tree_cost(const fp_loop_tree *tree, double other_bytes);

/* Return the time to do two things at once that would take "a" and "b" by themselves: the longer,
 * and up to a fifth more where the other comes close. */
double fp_overlapped(double a, double b);

#endif
