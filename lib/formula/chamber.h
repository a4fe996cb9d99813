/* Sums over polyhedra, found by following one point.
 *
 * Code computes with affine forms, and decides each comparison by the forms' values at a point. The
 * chamber narrows around that point to where all those decisions come out the same, so the code's
 * result is one polynomial throughout it. A sum over a variable probes a value, adds up the slab
 * that the probe holds for, and goes on with what is left on either side. The outermost variables
 * are not summed: the result is the piece of the formula that holds at their values. */
#ifndef FP_FORMULA_CHAMBER_H
#define FP_FORMULA_CHAMBER_H

#include "formula/leading.h"

typedef struct {
  double constant, slopes[FP_MAX_VARIABLES];
} fp_linear;

typedef struct {
  fp_linear low, high; /* of a summed variable: the chamber's bounds, in the variables before it */
  double room_below, room_above; /* from the point to those */
  double grain;                  /* its values differ by multiples of this; 0 if it has only one */
  bool is_smooth;                /* a floor of it counts as the quotient, less a constant */
} fp_chamber_variable;

typedef struct {
  fp_arena *arena;       /* its "failed" is also set when the work runs out */
  unsigned fixed, count; /* the variables from "fixed" on are being summed */
  fp_values at;
  fp_chamber_variable variables[FP_MAX_VARIABLES];
  bool keeps_rooms; /* of the fixed variables too: how far each can move by itself */
  int64_t work_left;
} fp_chamber;

static inline void fp_linear_add(fp_linear *sum, double factor, const fp_linear *form)
{
  sum->constant += factor * form->constant;
  for (int v = 0; v < FP_MAX_VARIABLES; v++)
    sum->slopes[v] += factor * form->slopes[v];
}

/* a + factor * b */
static inline fp_linear fp_linear_sum(fp_linear a, double factor, const fp_linear *b)
{
  fp_linear_add(&a, factor, b);
  return a;
}

fp_linear fp_linear_variable(unsigned variable);
/* Does it use a variable from "first" on? */
bool fp_linear_uses(const fp_linear *form, unsigned first);
fp_terms fp_linear_terms(fp_arena *arena, const fp_linear *form);

/* Return the form's value at the point. */
double fp_chamber_value(const fp_chamber *chamber, const fp_linear *form);
/* Change its constant so that it has "value" there. */
void fp_chamber_shift_to(const fp_chamber *chamber, fp_linear *form, double value);

/* Add a variable, and return it. */
fp_linear fp_chamber_push(fp_chamber *chamber, double value, double grain, bool is_smooth);
/* Count "work", and return whether the computation can go on. */
bool fp_chamber_spend(fp_chamber *chamber, int64_t work);

/* These narrow the chamber. Forms have whole values at the point. */

bool fp_chamber_is_nonnegative(fp_chamber *chamber, const fp_linear *form);
bool fp_chamber_is_at_most(fp_chamber *chamber, const fp_linear *a, const fp_linear *b);
/* Replace "bound" by "other" if that is further in the direction "sign", 1 or -1. */
void fp_chamber_extend(fp_chamber *chamber, fp_linear *bound, double sign, const fp_linear *other);
fp_linear fp_chamber_floor(fp_chamber *chamber, const fp_linear *form, double divisor);

/* Move "form" in the direction "sign" to the next value that is "origin" plus a multiple of "step".
 */
void fp_chamber_snap(const fp_chamber *chamber, fp_linear *form, double sign, double origin,
                     const fp_linear *step);

typedef struct {
  unsigned variable;
  fp_linear first, last;
  const fp_linear *step; /* NULL for 1 */
} fp_slab;

typedef struct {
  const fp_linear *step; /* NULL for 1; otherwise over the fixed variables */
  double grain;
  bool is_smooth;
  /* Compute at "value". Unless the result is NULL, "add" gets it, slab by slab in rising order. */
  const void *(*probe)(void *user, const fp_linear *value);
  void (*add)(void *user, const fp_slab *slab, const void *probed);
  void *user;
} fp_summation;

/* Take a new variable from "low" to "high". */
void fp_chamber_sweep(fp_chamber *chamber, const fp_summation *sweep, const fp_linear *low,
                      const fp_linear *high);

/* Add up "terms" over the slab's variable. */
fp_terms fp_slab_sum(const fp_chamber *chamber, const fp_slab *slab, fp_terms terms);

/* Return about 1 / "step", as a single term that is right at the point. */
fp_terms fp_chamber_inverse(const fp_chamber *chamber, const fp_linear *step);

#endif
