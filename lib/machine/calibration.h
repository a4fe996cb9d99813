/* What "footprint machine --calibrate" measured. */
#ifndef FP_MACHINE_CALIBRATION_H
#define FP_MACHINE_CALIBRATION_H

#include <stdbool.h>
#include <stdint.h>

enum { FP_MAX_TEAMS = 12, FP_MAX_PROBES = 768 };

/* Wide enough for any machine, and narrow enough that no product of measurements overflows. */
#define FP_LEAST_MEASURED 1e-6
#define FP_MOST_MEASURED 1e9

/* The median of the rounds, and their interquartile range as a share of it. */
typedef struct {
  double value, spread;
} fp_measured;

/* A split access straddles two lines. */
typedef enum {
  FP_OP_INTEGER_ADD,
  FP_OP_ADD,
  FP_OP_MULTIPLY,
  FP_OP_MULTIPLY_ADD,
  FP_OP_DIVIDE,
  FP_OP_LOAD,
  FP_OP_STORE,
  FP_OP_SPLIT_LOAD,
  FP_OP_SPLIT_STORE,
  FP_OPERATIONS
} fp_operation;

/* Cycles to the result, and cycles an instruction among independent ones. A store's result is a
 * load of what it stored. */
typedef struct {
  fp_measured latency, scalar, vector;
} fp_operation_cost;

typedef struct {
  unsigned threads;
  fp_measured gigaflops; /* of all of them, on doubles */
  fp_measured fork_join; /* nanoseconds to hand out a loop and wait for its end */
} fp_team_cost;

/* An update reads and writes each element. A chase follows pointers in a random order. */
typedef enum { FP_PROBE_READ, FP_PROBE_WRITE, FP_PROBE_UPDATE, FP_PROBE_CHASE } fp_probe_kind;

/* Where a line is when a thread comes to it. */
typedef enum {
  FP_STATE_OWN,       /* wherever the thread's own last pass left it */
  FP_STATE_MODIFIED,  /* written by another core */
  FP_STATE_EXCLUSIVE, /* read by another core alone */
  FP_STATE_SHARED,    /* read by this core and another */
  FP_STATE_INVALID,   /* in no cache */
  FP_STATES
} fp_line_state;

/* Passes of each thread over a buffer of its own. */
typedef struct {
  fp_probe_kind kind;
  fp_line_state state;
  unsigned threads;
  unsigned stride; /* in lines */
  int64_t bytes;   /* of each buffer */
  /* For a chase, nanoseconds a load; otherwise gigabytes a second, in lines, of all threads. */
  fp_measured result;
} fp_probe;

typedef struct {
  char instruction_set[32];
  unsigned vector_bytes;
  fp_measured gigahertz;
  fp_measured lookahead; /* the links of a dependence chain that overlap with the chain before */
  fp_operation_cost operations[FP_OPERATIONS];
  unsigned team_count, probe_count; /* 0 for a machine that is not calibrated */
  fp_team_cost teams[FP_MAX_TEAMS]; /* by rising threads, from 1 */
  fp_probe probes[FP_MAX_PROBES];
} fp_calibration;

bool fp_probes_differ_only_in_size(const fp_probe *a, const fp_probe *b);

/* Return the seconds that one thread takes for each line of "line" bytes in a probe like "wanted",
 * between the measured sizes and thread counts. Beyond them, the nearest counts. 0 if nothing of
 * that kind, state and stride was measured. */
double fp_probe_seconds(const fp_calibration *calibration, fp_probe wanted, int64_t line);

/* The same for a team's figures, without their spread. */
fp_team_cost fp_team_of(const fp_calibration *calibration, unsigned threads);

#endif
