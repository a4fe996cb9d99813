/* Reuse distances in cache lines, and the misses that follow from them, as approximate formulas. */
#ifndef FP_MODEL_REGIMES_RESULT_H
#define FP_MODEL_REGIMES_RESULT_H

#include "machine/machine.h"
#include "model/regimes/scales.h"
#include "model/reuse/analysis.h"

/* Of one row of the reuse table. Where its reuses differ, that of the longest. */
typedef struct {
  bool is_known;
  fp_terms bytes, lines, iterations;
  double short_share; /* of "lines", that nearly all of its reuses reach; 1 if all are alike */
} fp_row_distance;

enum { FP_MAX_REGIMES = 8 };

/* What a fully associative cache misses. The first regime has only "misses" and "rise": the first
 * touches. Each other one begins when its distance no longer fits. */
typedef struct {
  fp_terms misses;     /* in lines */
  fp_terms rise;       /* over the regime before, with all its terms */
  fp_terms distance;   /* the bytes of its lines */
  double short_share;  /* as in a row: the rise is about complete when this share no longer fits */
  const fp_loop *loop; /* that carries the reuse; NULL between nests */
  const fp_reference *from, *to; /* of the reuse that costs most */
  FP_LIST(fp_array *) arrays;    /* that lose their reuse, the costliest first */
} fp_regime;

typedef struct fp_reuse_distances fp_reuse_distances;

/* The formulas hold for one case, such as n < m, or rows that are used whole. This is what holds
 * while one known size lies between "low" and "high" instead. */
typedef struct {
  unsigned variable;
  double low, high;
  fp_reuse_distances *distances; /* has regimes, but no rows */
} fp_other_case;

struct fp_reuse_distances {
  fp_arena arena;
  const fp_region *region; /* whose parameters the variables stand for */
  fp_region *strided;      /* if that is a copy, with numbers for steps that make no tiles */
  int64_t line, capacity;  /* of the first cache */
  fp_scales scales;
  /* Each is empty or NULL if it was too much work. */
  fp_terms *array_lines;      /* of the whole region */
  fp_terms lines;             /* their sum */
  fp_row_distance *rows;      /* one for each of the table */
  FP_LIST(fp_regime) regimes; /* by falling distance */
  FP_LIST(fp_other_case) other_cases;
};

void fp_reuse_distances_clear(fp_reuse_distances *distances);

const char *fp_distance_text(const fp_reuse_distances *distances, fp_terms terms, fp_arena *arena);
/* Return "lines" at the known sizes, as a whole number: NaN if it uses another size. */
double fp_known_lines(const fp_reuse_distances *distances, fp_terms lines);
/* Return the first data cache that holds so many lines, or NULL. */
const fp_cache *fp_cache_holding(const fp_reuse_distances *distances, const fp_machine *machine,
                                 double lines);

/* Return the index of the regime that a cache of "bytes" is in at "sizes", or -1 if that depends on
 * one of them that is NaN. */
int fp_regime_at(const fp_reuse_distances *distances, const fp_values *sizes, int64_t bytes);
/* Is such a cache within a gradual rise, so that it misses less than its regime's formula says? */
bool fp_is_rising(const fp_reuse_distances *distances, const fp_values *sizes, int64_t bytes);
/* Return its misses. A gradual rise counts in proportion to how far it has got. */
double fp_regime_misses(const fp_reuse_distances *distances, const fp_values *sizes, int64_t bytes);

#endif
