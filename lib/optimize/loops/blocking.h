/* One or two outer loops cut into blocks, and what each iteration of a block has to itself. */
#ifndef FP_OPTIMIZE_LOOPS_BLOCKING_H
#define FP_OPTIMIZE_LOOPS_BLOCKING_H

#include "optimize/loops/band.h"

enum { FP_MAX_BLOCKED = 2, FP_SMALLEST_BLOCK = 4 };
/* A block of so few iterations runs side by side, in registers. */
enum { FP_NARROW_BLOCK = 16 };

typedef struct {
  const fp_array *source;
  fp_array *expanded;
  /* The box of an array's elements that each iteration has room for. */
  int64_t low[FP_MAX_RANK], lengths[FP_MAX_RANK];
  unsigned open;       /* a bit for each dimension that other sizes could make longer */
  bool is_interleaved; /* the iteration is the buffer's last subscript, and not its first */
} fp_expansion;

typedef struct fp_blocking {
  const fp_planned_nest *whole;
  fp_group statements;                  /* of "whole" */
  unsigned first, count;                /* the blocked loops' depths */
  int64_t size;                         /* in values of each iterator */
  const fp_loop *loops[FP_MAX_BLOCKED]; /* those around the deepest statement */
  fp_group pivots;      /* those in other loops at the second's depth, which are not cut */
  const fp_loop *split; /* one of the loops that are split, or NULL */
  bool splits_at_end;   /* of the block, and not at its start */
  FP_LIST(fp_expansion) expansions;
  /* One block. Its statements stand in for the source's, or for parts of them, under the same
   * tuples. The origin of each of their references is the source's reference. */
  fp_planned_nest nest;
  FP_LIST(fp_statement *) stand_ins;
} fp_blocking;

/* Return the most iterations of blocked loop "which" in one block. */
int64_t fp_block_trips(const fp_blocking *blocking, unsigned which);

/* { S[i] -> the iterator that places it along blocked loop "which", negated if that runs down } */
__isl_give isl_aff *fp_block_position(const fp_blocking *blocking, unsigned which,
                                      __isl_take isl_space *space);
/* The same, rounded down to where its block starts. */
__isl_give isl_aff *fp_block_start(const fp_blocking *blocking, unsigned which,
                                   __isl_take isl_space *space);

/* { S[i] -> its iterator at "depth", negated if "step" is } */
__isl_give isl_aff *fp_rising_iterator(__isl_take isl_space *space, unsigned depth, int64_t step);

#endif
