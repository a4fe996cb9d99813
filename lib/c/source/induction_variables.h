/* Walkers: local pointers and counters that a region changes, and whose values the model follows.
 * They are no scalars of the model, and statements that only move them are left out of it. */
#ifndef FP_C_SOURCE_INDUCTION_VARIABLES_H
#define FP_C_SOURCE_INDUCTION_VARIABLES_H

#include "c/source/flow.h"
#include "c/source/reasons.h"

/* A variable's value: "start", or if that is NULL its value before the region, plus "moved". */
typedef struct fp_induction {
  const fp_syntax *start;
  const fp_index *moved; /* NULL if the value is not known */
  bool is_absolute;      /* "moved" is all of it, and "start" the statement that set it */
  bool is_modular;       /* a step is added in another type, so even a signed one may wrap */
  fp_symbol *source;     /* without "start": whose value before the region, if another's */
  fp_loss loss;
} fp_induction;

/* induction_variables.c */

bool fp_may_walk(const fp_builder *b, const fp_symbol *variable);
bool fp_is_walker(const fp_builder *b, fp_symbol *variable);
/* Like pinning, this drops the attempt: statements so far took the counter for a scalar. */
void fp_mark_walker(fp_builder *b, fp_symbol *counter);
fp_induction fp_walk_before(fp_builder *b, fp_symbol *variable, const fp_syntax *node);
fp_induction fp_walk_after(fp_builder *b, fp_symbol *variable, const fp_syntax *node);
/* Return how far each iteration of the loop moves the variable, or NULL. */
const fp_index *fp_stride_of(fp_builder *b, fp_symbol *variable, const fp_syntax *loop);
const fp_index *fp_walk_value(fp_builder *b, fp_symbol *counter, fp_induction walk);
/* Read the k of "out[k++]". Records no reason. */
const fp_index *fp_read_counter(fp_builder *b, const fp_syntax *name);
/* Return what the variable is set to before the region, or NULL. */
const fp_syntax *fp_use_entry_value(fp_builder *b, const fp_symbol *variable);

/* trips.c */

/* Return the depth of an open loop, or the number of open loops for another. */
unsigned fp_depth_of(const fp_builder *b, const fp_syntax *loop);
/* Return how often the body of a loop has run: one around the current node, or one that has ended.
 * NULL if that is not known. */
const fp_index *fp_past_iterations(fp_builder *b, const fp_syntax *node);
const fp_index *fp_all_iterations(fp_builder *b, const fp_syntax *node);

/* bindings.c. Only a region that is read for rewriting needs the values. */

/* Does the expression do nothing that matters but move walkers? */
bool fp_only_moves(const fp_builder *b, const fp_syntax *node);
/* Record the values of the walkers that the current statement names. */
bool fp_bind_statement(fp_builder *b, const fp_syntax *node);
/* Record the pieces that a value has within "where", so that its range can be checked. */
bool fp_bind_range(fp_builder *b, fp_watched watched, __isl_keep isl_set *where);
/* May a local variable be read after the region? */
bool fp_outlives_region(const fp_builder *b, const fp_symbol *variable);
/* Record the values that the current loop leaves, given the points at which it ends. */
void fp_bind_exits(fp_builder *b, const fp_syntax *node, __isl_keep isl_set *exits);
/* Record the other values that outlive the region, or refuse it. */
bool fp_finish_bindings(fp_builder *b);

#endif
