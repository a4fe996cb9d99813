/* What it costs OpenMP to start and end a parallel loop. */
#ifndef FP_CALIBRATE_FORK_JOIN_H
#define FP_CALIBRATE_FORK_JOIN_H

/* Return the nanoseconds of an empty parallel region on those processors, in LLVM's run-time or
 * else in GCC's. 0 if neither is installed, or if it does not give that many threads. */
double fp_openmp_fork_join(const unsigned *processors, unsigned threads);

#endif
