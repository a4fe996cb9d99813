/* Positions on a Hilbert curve. */
#ifndef FP_RUNTIME_REORDER_CURVE_H
#define FP_RUNTIME_REORDER_CURVE_H

#include "footprint/reorder.h"

#include <stdint.h>

/* A state machine that reads one bit of every coordinate a step. */
typedef struct {
  /* [state << dimensions | corner] is next state << dimensions | digit of the position. */
  uint16_t steps[FP_MAX_DIMENSIONS << 2 * FP_MAX_DIMENSIONS];
} fp_curve;

void fp_curve_init(fp_curve *curve, unsigned dimensions);

/* The position of "cell", whose coordinates have "bits" bits each and at most 64 together. */
static inline uint64_t fp_curve_position(const fp_curve *curve, const uint32_t *cell,
                                         unsigned dimensions, unsigned bits)
{
  unsigned digit_mask = (1U << dimensions) - 1, step = 0;
  uint64_t position = 0;
  while (bits--) {
    unsigned corner = 0;
    for (unsigned axis = 0; axis < dimensions; axis++)
      corner |= (cell[axis] >> bits & 1) << axis;
    step = curve->steps[(step & ~digit_mask) | corner];
    position = position << dimensions | (step & digit_mask);
  }
  return position;
}

#endif
