/* A loop body as the core sees it: the addresses that it uses, its arithmetic, and what one
 * iteration waits for from another. Loops are named by their depth, and sets of them by bits. */
#ifndef FP_MODEL_COST_BODY_H
#define FP_MODEL_COST_BODY_H

#include "machine/speeds.h"
#include "model/cost/shape.h"

/* A body's references to one address. */
typedef struct {
  const fp_access_shape *shape;
  const fp_shape *statement; /* of that reference */
  bool is_read, is_written;
  bool is_loaded;   /* some read comes before every write */
  bool is_scaled;   /* by one more operation, which the copies in a register tile share */
  bool is_chosen;   /* it is one case of a subscript, which a statement of its own loads */
  bool is_packable; /* it always runs, has no neighbour, and the body never writes its array */
  /* Neighbours in a row, such as a[i-1] and a[i+1], share lines. The first stands for all, and
   * reaches from "low" to "high" elements beyond its own. */
  bool is_leader;
  double low, high;
} fp_stream;

/* Cycles an iteration, if one loop were innermost. */
typedef struct {
  double recurrence;
  double sum;        /* for an element or a scalar that the loop only updates */
  bool may_reorder;  /* all such sums */
  bool starts_anew;  /* in each run of the loop */
  bool is_irregular; /* an array that it writes is also read at a distance that varies */
} fp_chains;

typedef struct {
  fp_group statements;     /* with one parent */
  const fp_shape **shapes; /* one for each */
  const fp_shape *main;    /* the one with the most instances */
  unsigned depth;
  bool is_innermost; /* no loop stands beside the statements */
  bool is_filter;    /* one of its loops slides */
  double operations; /* a multiplication and an addition count as one */
  double divisions, instructions;
  unsigned element_bytes; /* the widest */
  FP_LIST(fp_stream) streams;
  /* Its dependences, but for those through scalars that each iteration sets before it reads them:
   * in registers, they delay nothing. Those through arrays come first. */
  fp_dependences delays;
  size_t array_delays;
  fp_chains chains[FP_MAX_DEPTH];
} fp_loop_body;

/* "shapes" has one for each statement, and is kept. Failures show in the arena. */
fp_loop_body fp_loop_body_new(fp_group statements, const fp_shape **shapes,
                              fp_dependences dependences, const fp_speeds *speeds, fp_arena *arena);

/* Whether two references to one array stay the same distance apart, whatever the sizes. */
bool fp_move_alike(const fp_access_shape *a, const fp_access_shape *b);

/* Fill in body->chains. */
void fp_find_chains(fp_loop_body *body, const fp_speeds *speeds, fp_arena *arena);

#endif
