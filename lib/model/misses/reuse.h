/* What becomes of one access in each cache. */
#ifndef FP_MODEL_MISSES_REUSE_H
#define FP_MODEL_MISSES_REUSE_H

#include "machine/machine.h"
#include "model/misses/memory.h"

/* Arrays that follow each other and share lines, so that they have to be scanned together. */
typedef struct {
  unsigned first_array, array_end;
} fp_family;

typedef struct fp_judge fp_judge;

/* Look into the window of a reuse of "line", and return a note for its verdict. */
typedef unsigned fp_window_study(fp_judge *judge, int64_t line, const fp_window *window);

/* Caches with the memory's line size. Sets of them are bit masks. */
struct fp_judge {
  fp_memory *memory;
  fp_window_study *study; /* if set, it takes the place of the caches and of the distance */
  void *user;
  const fp_cache *caches[FP_MAX_CACHES];
  unsigned count;
  unsigned never_evict; /* those that hold the whole region */
  bool skips_times;     /* they serve only the footprint function, which needs few samples */
  bool is_read_only;    /* nothing writes the lines that are being judged */
  bool is_exact;        /* spare no work; cleared if a scan has to sample all the same */
};

/* An access, which stands for "weight" others. */
typedef struct {
  double weight;
  double distance; /* in lines; 0 for a first touch */
  /* From the previous access to the line or the start; for a first touch, also from the last touch
   * to the end. */
  double time, time_after;
  double time_weight; /* among the accesses whose times were found; 0 for the others */
  unsigned reference;
  unsigned writer;         /* the next reference to write the line */
  unsigned note;           /* from the judge's study */
  uint8_t misses;          /* the caches that it misses */
  uint8_t capacity_misses; /* those that it would miss if they were fully associative */
  uint8_t write_backs;     /* those where the line, brought in by this miss, leaves dirty */
} fp_verdict;

/* Judge the access "now" to "line", which was last touched at "before" (NULL: never). */
fp_verdict fp_judge_access(fp_judge *judge, int64_t line, const fp_moment *before,
                           const fp_moment *now);

typedef struct {
  double in_all; /* an estimate */
  double in_set; /* counted only until they exceed the ways */
} fp_window_lines;

/* Count the lines of "arrays" that the window touches, in all and in the set of "line". */
fp_window_lines fp_count_window(fp_judge *judge, const fp_window *window, int64_t line,
                                const fp_cache *cache, fp_family arrays);

#endif
