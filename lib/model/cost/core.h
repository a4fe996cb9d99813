/* The core's side of the cost model: the cycles of a loop body whose data are all in the first
 * cache, as a compiler leaves it. */
#ifndef FP_MODEL_COST_CORE_H
#define FP_MODEL_COST_CORE_H

#include "model/cost/body.h"
#include "model/cost/tree.h"

/* How a body runs. */
typedef struct {
  unsigned inner;             /* the loop that is innermost */
  double trips;               /* of that, in each run */
  unsigned around;            /* the nearest loop outside it that repeats, or "inner" for none */
  int64_t jams[FP_MAX_DEPTH]; /* iterations of each other loop that are unrolled into it */
  unsigned packed;            /* packable streams that use exactly these loops are in buffers */
  bool is_tiled;              /* its bounds are those of a tile */
  bool is_wavefront; /* the unrolled iterations are skewed, so that none waits for another */
  bool is_aligned;   /* each array starts on a multiple of the machine's alignment */
} fp_loop_code;

/* Cycles an instance: in all, and those for which each resource is busy. */
typedef struct {
  double cycles;
  double arithmetic, accesses, dependences;
  bool is_vectorized;
} fp_core_load;

/* What one iteration does, on vectors of "lanes" elements or on scalars. A strided access is one to
 * a vector that is not dense. */
typedef struct {
  double lanes;
  double loads, split_loads, strided_loads;
  double stores, split_stores, strided_stores;
  double operations, divisions;
  double chain; /* the cycles that it waits for the one before */
} fp_iteration;

/* Cycles for the whole iteration. */
fp_core_load fp_iteration_load(const fp_speeds *speeds, const fp_iteration *iteration);

/* Whether a loop with this work in each iteration is faster on scalars than on vectors. */
bool fp_scalars_are_faster(const fp_machine *machine, fp_iteration work, unsigned element_bytes);

/* The body in its source order. */
fp_loop_code fp_source_code(const fp_loop_body *body);

fp_core_load fp_core_cycles(const fp_cost_model *model, const fp_loop_body *body,
                            const fp_loop_code *code);
/* The same for code with no unrolling of ours, after what a compiler unrolls by itself. */
fp_core_load fp_compiled_cycles(const fp_cost_model *model, const fp_loop_body *body,
                                const fp_loop_code *code);

/* Whether the innermost loop carries one of "dependences". */
bool fp_code_carries(const fp_loop_body *body, const fp_loop_code *code,
                     fp_dependences dependences);
bool fp_is_packed(const fp_stream *stream, unsigned packed);
/* Whether the loop goes over a window of unknown width. What its last register tile holds is then
 * much of the work, so each length of it gets unrolled code. */
bool fp_is_open_window(const fp_loop_shape *loop);

#endif
