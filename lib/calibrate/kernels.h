/* The loops that calibration times. */
#ifndef FP_CALIBRATE_KERNELS_H
#define FP_CALIBRATE_KERNELS_H

#include "machine/calibration.h"

#include <stddef.h>

/* A buffer's size is a multiple of the first, and an operation's kernel needs the second. */
enum { FP_KERNEL_BLOCK = 1024, FP_KERNEL_SCRATCH = 1 << 16 };

/* The instructions that one unit of an operation's kernel runs. */
enum { FP_KERNEL_UNIT = 48 };

typedef struct {
  char *data; /* at the start of a page */
  size_t bytes, line;
  size_t stride, columns; /* in lines */
  uint64_t position;      /* where a chase goes on */
} fp_probed;

typedef void fp_kernel(fp_probed *buffer, long units);

typedef struct {
  const char *instruction_set;
  unsigned vector_bytes;
  struct {
    fp_kernel *latency, *scalar, *vector;
  } operations[FP_OPERATIONS];
  /* By fp_probe_kind. A unit is a pass over the buffer, in which a strided kernel touches the first
   * "columns" lines of each stride. A chase's unit is a load and one cycle, and its buffer has a
   * power of two lines. */
  fp_kernel *streams[FP_PROBE_CHASE + 1], *strided[FP_PROBE_CHASE + 1];
  /* A unit is the buffer's sum of squares, in order. */
  fp_kernel *sums;
  /* Takes the buffer out of every cache. NULL if the processor cannot. */
  fp_kernel *flush;
} fp_kernels;

extern const fp_kernels fp_plain_kernels, fp_avx_kernels, fp_avx2_kernels, fp_avx512_kernels;

#endif
