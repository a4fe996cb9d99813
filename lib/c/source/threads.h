/* Loops whose iterations OpenMP shares among threads. Such a loop stays as it is written, with its
 * directive, and each thread runs its own copy of whatever is rewritten inside. */
#ifndef FP_C_SOURCE_THREADS_H
#define FP_C_SOURCE_THREADS_H

#include "c/source/tokens.h"

/* Set "is_threaded" and its kin on those loops of "function", and "has_threads" if there are any. A
 * loop with a clause that is not understood is not marked, which leaves all of it alone. */
void fp_mark_threaded_loops(const fp_listing *listing, fp_symbol *function);

#endif
