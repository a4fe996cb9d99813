/* A survey: a unit's arrays and the loops that use them, affine or not, as both front ends describe
 * them. Its numbers are typical values that guide a choice. Only obstacles bear on correctness.
 *
 * An array is seen as rows of columns. The columns are its last dimension, or just one if it has a
 * single dimension. */
#ifndef FP_OPTIMIZE_LAYOUT_SURVEY_H
#define FP_OPTIMIZE_LAYOUT_SURVEY_H

#include "region/region.h"

/* What a size is taken to be when nothing tells. */
enum { FP_TYPICAL_SIZE = 3001 };
enum { FP_FLOPS_A_DIVISION = 8 };

/* A use that forbids a change. The reason is NULL if there is none. */
typedef struct {
  const char *reason; /* "the address of x is taken" */
  fp_position position;
} fp_obstacle;

typedef struct {
  const char *name;
  int64_t offset, bytes, align;
} fp_field;

typedef struct {
  unsigned index;
  const char *name, *type; /* of an element */
  fp_position position;
  unsigned rank;
  int64_t extents[FP_MAX_RANK]; /* 0 if unknown */
  const char *extent_texts[FP_MAX_RANK];
  int64_t element_bytes, element_align;
  bool can_be_aligned; /* a replacement for it can start where the plan likes */
  bool is_on_stack, is_on_heap;
  FP_LIST(fp_field) fields; /* if its elements are structs */
  fp_obstacle obstacle;     /* to any change */
  fp_obstacle row_obstacle; /* to padding, and to regrouping by row */
  void *origin;
  int64_t rows, columns; /* fp_survey_finish sets these */
} fp_surveyed_array;

/* constant + sum(steps[d] * trip of the loop at depth d) + something that only "key" identifies. */
typedef struct {
  int64_t constant;
  int64_t steps[FP_MAX_DEPTH];
  uint64_t key;      /* 0 if there is nothing else */
  unsigned scatters; /* bit d: that something changes from trip to trip of the loop at depth d */
} fp_subscript;

typedef struct fp_surveyed_loop fp_surveyed_loop;
typedef struct fp_surveyed_function fp_surveyed_function;

typedef struct {
  fp_surveyed_array *array;
  const fp_field *field; /* set if the array has fields */
  fp_surveyed_loop *loop;
  fp_subscript row, column;
  bool is_written;
  bool is_checked; /* if the rows move apart, each access must test whether its column is in the row
                    */
} fp_surveyed_reference;

struct fp_surveyed_loop {
  fp_surveyed_function *function;
  fp_surveyed_loop *parent;
  unsigned depth;
  fp_position position;
  double trips;    /* 0 if unknown, until fp_survey_finish guesses */
  bool is_guessed; /* it did */
  double flops;    /* of one trip, without inner loops; a division counts as several */
  bool has_call;   /* so it would not run on vectors anyway */
  bool is_planned; /* the loop optimiser has arranged it for the present layout */
  FP_LIST(fp_surveyed_loop *) children;
  FP_LIST(const fp_surveyed_reference *) references; /* with those of inner loops */
  void *origin;
};

typedef struct {
  fp_surveyed_function *function;
  const fp_surveyed_loop *loop; /* or NULL */
} fp_call_site;

struct fp_surveyed_function {
  FP_LIST(fp_call_site) callers;
  bool is_left_out; /* by the options: its loops count, but get no advice */
  double runs;      /* fp_survey_finish sets this */
  bool is_guessed;  /* and this, if a guessed loop is around a call */
};

typedef struct fp_survey {
  fp_arena *arena; /* holds everything here, and shows a failure */
  const char *file;
  FP_LIST(fp_surveyed_array *) arrays;
  FP_LIST(fp_surveyed_loop *) loops; /* outer before inner */
  bool plans_loops_later;            /* the loop optimiser has yet to run */
  /* Return why two arrays without obstacles cannot share their first "depth" dimensions in one
   * allocation, or NULL. */
  const char *(*regroup_obstacle)(const fp_surveyed_array *a, const fp_surveyed_array *b,
                                  unsigned depth);
} fp_survey;

/* These return NULL when out of memory or past FP_MAX_DEPTH. */
fp_surveyed_array *fp_survey_add_array(fp_survey *survey, const char *name);
fp_surveyed_loop *fp_survey_add_loop(fp_survey *survey, fp_surveyed_function *function,
                                     fp_surveyed_loop *parent);
/* Without a field, a reference to a struct stands for all of them. */
void fp_survey_add_reference(fp_survey *survey, fp_surveyed_reference reference);
void fp_survey_add_call(fp_survey *survey, fp_surveyed_function *callee, fp_call_site site);
/* Guess the sizes and trips that are unknown, for arrays well beyond "cache_bytes". */
void fp_survey_finish(fp_survey *survey, int64_t cache_bytes);

/* Could the stack overflow if each part of the array "depth" subscripts down took "extra" more
 * bytes? Any growth could, so this allows only a little. */
bool fp_strains_stack(const fp_surveyed_array *array, unsigned depth, int64_t extra);

/* Keep the first obstacle. */
void fp_obstruct(fp_obstacle *obstacle, fp_position position, const char *reason);

/* The dimensions that count rows. */
static inline unsigned fp_row_rank(const fp_surveyed_array *array)
{
  return array->rank > 1 ? array->rank - 1 : 1;
}

/* sum += factor * term */
void fp_subscript_add(fp_subscript *sum, const fp_subscript *term, int64_t factor);
bool fp_subscript_moves(const fp_subscript *subscript, unsigned depth);
uint64_t fp_mix(uint64_t hash, uint64_t value);

#endif
