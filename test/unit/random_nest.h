/* C source for random affine nests: the same seed and features give the same text everywhere.
 *
 * The function is "void kernel(int n, int m, ARRAYS...)". Every access is in bounds for n, m >= 0,
 * nothing overflows, and values stay finite unless arrays overlap. */
#ifndef FP_TEST_RANDOM_NEST_H
#define FP_TEST_RANDOM_NEST_H

#include <stdint.h>

/* With none of them: one perfect rectangular nest over doubles, subscripts in loop order. */
enum {
  NEST_DEEP = 1 << 0,        /* up to three levels and dimensions, not two */
  NEST_IMPERFECT = 1 << 1,   /* statements and loops side by side */
  NEST_SEQUENCES = 1 << 2,   /* several nests */
  NEST_TRIANGULAR = 1 << 3,  /* j < i */
  NEST_MIN_MAX = 1 << 4,     /* j < MIN(n, i + 3) */
  NEST_STRIDES = 1 << 5,     /* i += 2 */
  NEST_DOWNWARD = 1 << 6,    /* i-- */
  NEST_CONDITIONS = 1 << 7,  /* affine if and else */
  NEST_SELECTS = 1 << 8,     /* ?: on iterators or on data */
  NEST_SCALARS = 1 << 9,     /* a local accumulator */
  NEST_SHIFTED = 1 << 10,    /* A[i + 1], and loops that leave out a border */
  NEST_TRANSPOSED = 1 << 11, /* A[j][i], A[i][i] */
  NEST_REVERSED = 1 << 12,   /* A[n - 1 - i] */
  NEST_SCALED = 1 << 13,     /* A[2 * i] */
  NEST_COUPLED = 1 << 14,    /* A[i + j] */
  NEST_FLAT = 1 << 15,       /* A[i * m + j] */
  NEST_TYPES = 1 << 16,      /* float and int arrays too */
  NEST_ALL = (1 << 17) - 1,
  NEST_DISTANT = 1 << 17, /* with those for shifts and scales: A[i + 11], A[12 * i] */
  NEST_OFFSETS_AND_STRIDES = NEST_DEEP | NEST_IMPERFECT | NEST_SEQUENCES | NEST_STRIDES |
                             NEST_DOWNWARD | NEST_SHIFTED | NEST_TRANSPOSED | NEST_SCALED |
                             NEST_TYPES | NEST_DISTANT,
};

/* Return the function, for the caller to free. */
char *random_nest_kernel(uint64_t seed, unsigned features);

/* Return the same text followed by a main. "PROGRAM N M" prints a hash of every bit of the arrays
 * (all NaNs count as one). "PROGRAM N M GAP" makes arrays of one type overlap: each starts GAP
 * elements after the one before. */
char *random_nest_program(uint64_t seed, unsigned features);

#endif
