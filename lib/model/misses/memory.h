/* A nest laid out in memory, seen in lines of one size: what the model's questions are put to. */
#ifndef FP_MODEL_MISSES_MEMORY_H
#define FP_MODEL_MISSES_MEMORY_H

#include "model/misses/slice.h"
#include "region/layout.h"

typedef struct fp_piece fp_piece;
typedef struct fp_interval fp_interval;

/* The lines "first" to "last" stand for "weight" such runs. */
typedef struct {
  int64_t first, last;
  double weight;
} fp_line_run;

/* The elements of an array that start in a line. */
typedef struct {
  int64_t line;
  unsigned array, rank;
  bool is_box; /* they lie in one row, and there is at least one */
  int64_t first[FP_MAX_RANK], last[FP_MAX_RANK]; /* subscripts, in address order */
  int64_t least[FP_MAX_RANK], most[FP_MAX_RANK]; /* a box around them */
} fp_line_elements;

typedef struct {
  const fp_compiled_nest *nest;
  const fp_placement *places;
  int line_bits;
  /* Evaluations of shapes so far. Budgets are in this unit, so that results repeat. */
  int64_t work;
  /* If set, a scan that passes this much work stops, and fails the arena. */
  int64_t most_work;
  bool is_spent;

  /* Room for scan.c. */
  size_t capacity;
  fp_piece *pieces;
  fp_piece **lists;
  fp_interval *intervals;

  fp_line_elements elements; /* the last that touch.c asked for */
  fp_arena *arena;
  FP_LIST(fp_line_run) runs; /* room for strata.c */
} fp_memory;

bool fp_memory_init(fp_memory *memory, const fp_compiled_nest *nest, const fp_placement *places,
                    int64_t line, fp_arena *arena);

#endif
