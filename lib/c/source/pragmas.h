/* "#pragma footprint": from the loop below it to the regions that it concerns. */
#ifndef FP_C_SOURCE_PRAGMAS_H
#define FP_C_SOURCE_PRAGMAS_H

#include "c/source/directives.h"
#include "region/pragma.h"
#include "region/unit.h"

typedef struct fp_loop_pragma {
  fp_pragma clauses;
  fp_position position;
  const fp_syntax *loop;
  const fp_symbol *function;
  bool is_modelled;     /* the loop is in a region */
  const char *obstacle; /* or why it is not */
  /* For each assumed size: whether a region took it, or else why the last one did not. */
  struct fp_assumption {
    bool is_used;
    const char *refusal;
  } *assumptions;
} fp_loop_pragma;

/* Parse the directives, and give each to its loop. */
bool fp_read_pragmas(fp_file *file, fp_directives directives, fp_error *error);

/* Apply the pragmas in and around the nodes from "first" to "last" to their region. */
void fp_apply_pragmas(fp_file *file, fp_region *region, size_t first, size_t last);

/* Return what the pragmas above "loop" ask of it. It is off if any loop around it is. */
fp_request fp_request_of(const fp_file *file, const fp_syntax *loop);

/* Record that a region with the nodes from "first" to "last" is final. */
void fp_settle_pragmas(fp_file *file, fp_region *region, size_t first, size_t last);

/* Record why "loop" cannot be modelled. */
void fp_note_obstacle(fp_file *file, const fp_syntax *loop, const char *reason);

/* Add a warning for each clause in "function" that had no effect. */
bool fp_warn_of_pragmas(fp_file *file, const fp_symbol *function, fp_unit *unit);

#endif
