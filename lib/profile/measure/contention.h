/* Bounds the invalidations of a sampled run, however its threads interleave.
 *
 * A core loses a line at most once for each turn in which it uses the line, and at most once for
 * each turn in which another core writes to it. Neither number depends on the interleaving. The
 * census counts the accesses to the few lines that are hot, the sampled lines stand for the many
 * that are not, and the bursts tell how many accesses fall into one turn. */
#ifndef FP_PROFILE_MEASURE_CONTENTION_H
#define FP_PROFILE_MEASURE_CONTENTION_H

#include "profile/measure/meter.h"

enum { FP_TURN = 8 }; /* the records that a thread takes before the next has its turn */

/* The accesses of one cell to one line, from one core. */
typedef struct {
  uint64_t line;
  uint32_t cell, core;
  int64_t by_census;
  int64_t counted; /* if the line is sampled */
} fp_line_use;

typedef struct {
  int64_t accesses, turns; /* a turn counts once for each line */
} fp_turn_count;

typedef struct {
  fp_catalogue *catalogue;
  fp_hash_table places; /* in "uses", plus one */
  FP_LIST(fp_line_use) uses;
  FP_LIST(fp_turn_count) turns; /* by site */
} fp_contention;

/* Failures of all these show in the catalogue's arena. */

bool fp_contention_start(fp_contention *contention, fp_catalogue *catalogue);

/* Count the access that the census chose, which stands for "weight". */
void fp_note_census_use(fp_contention *contention, fp_record record, fp_actor actor,
                        int64_t weight);

/* Count accesses to sampled lines. */
void fp_note_sampled_uses(fp_contention *contention, const fp_record *records, size_t count,
                          fp_actor actor);

/* Take consecutive accesses of one thread, which a meter has seen. */
void fp_note_turns(fp_contention *contention, const fp_record *records, size_t count);

typedef struct {
  int64_t most_invalidations;
  int64_t accesses; /* by the census */
} fp_contention_bound;

/* Return a bound for each of the catalogue's cells and then one for all, or NULL. Call it last. */
const fp_contention_bound *fp_bound_contention(fp_contention *contention);

#endif
