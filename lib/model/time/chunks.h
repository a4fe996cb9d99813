/* Which iterations of an OpenMP loop each thread runs. Regions here have no parameters. */
#ifndef FP_MODEL_TIME_CHUNKS_H
#define FP_MODEL_TIME_CHUNKS_H

#include "region/region.h"

/* Return the outermost loop around "statement" that threads share, or NULL. OpenMP runs any inside
 * it on one thread. */
const fp_loop *fp_shared_loop(const fp_statement *statement);

/* Return how many of "threads" threads take part in "loop", which may be NULL. */
unsigned fp_loop_threads(const fp_loop *loop, unsigned threads);

/* { [iterators up to the loop's] } that reach a statement, or one of its instances in "own" unless
 * that is NULL. Unnamed, and the caller's to free. */
__isl_give isl_set *fp_loop_iterations(const fp_region *region, const fp_loop *loop,
                                       isl_set *const *own);

/* { S[i] }: the instances that "thread" runs. The first runs all that are in no shared loop.
 * Unless it "heeds_chunks", every loop is cut into one block a thread. */
__isl_give isl_set *fp_thread_instances(const fp_region *region, const fp_statement *statement,
                                        unsigned thread, unsigned threads, bool heeds_chunks);

#endif
