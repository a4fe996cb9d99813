/* The caches of one core, or of all together: the distance of each access, and whether it hits.
 *
 * Most accesses are to a *recent* line, one of the last 63 accesses'. A word has a bit for each of
 * those accesses that is still its line's last, so their distances are counts of bits. Only lines
 * that have stopped being recent are in the stack. */
#ifndef FP_PROFILE_MEASURE_VIEW_H
#define FP_PROFILE_MEASURE_VIEW_H

#include "profile/measure/ranges.h"
#include "profile/measure/set_sample.h"
#include "profile/measure/tally.h"
#include "profile/measure/windows.h"
#include "runtime/profile/records.h"

/* Time starts late enough that a line never accessed is not recent. */
enum { FP_BATCH = 512, FP_TIME_ZERO = FP_SHORT };

typedef struct {
  fp_seen_line *state;
  fp_cell_tally *tally;
} fp_line_access;

typedef enum { FP_BY_STACK, FP_BY_RANGES, FP_SETS_ONLY } fp_distance_method;

typedef struct {
  unsigned index; /* among the profile's levels */
  uint32_t lines;
  fp_sets sets;
} fp_view_level;

typedef struct {
  fp_hash_table lines;
  uint64_t now;    /* the time of the last access */
  uint64_t recent; /* bit 0 is that access's */
  fp_distance_method method;
  fp_stack stack;
  fp_ranges ranges;
  fp_view_level levels[FP_MAX_CACHES]; /* those with sets first */
  unsigned level_count, set_level_count;
  unsigned compared_levels;  /* a bit for each whose size every distance is compared with */
  uint32_t fewest_lines;     /* of any level */
  fp_set_sample *set_sample; /* may be NULL */
  bool is_private;
  uint64_t parts[FP_BATCH]; /* if so, the 64ths of its line that each new access covers */
  /* The last accesses, of which "history_count" have been measured. */
  size_t history_count;
  fp_line_access history[FP_SHORT + (4 * FP_BATCH)];
} fp_view;

/* Start a zeroed view. "error" is for ranges. */
bool fp_view_start(fp_view *view, fp_distance_method method, double error, fp_arena *arena);

/* Add the levels with sets first. */
bool fp_view_add_level(fp_view *view, unsigned index, const fp_cache *cache, fp_arena *arena);

/* Where to put up to FP_BATCH accesses before they are measured. NULL when out of memory. */
fp_line_access *fp_view_room(fp_view *view);

/* Measure those. */
void fp_view_measure(fp_view *view, size_t count, const fp_tallies *findings);

/* Let time pass without accesses. */
bool fp_view_skip_to(fp_view *view, uint64_t now);

void fp_view_clear(fp_view *view);

#endif
