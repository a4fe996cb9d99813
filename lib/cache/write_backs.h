/* Whether a line that a read brought in is still there when it is written. */
#ifndef FP_CACHE_WRITE_BACKS_H
#define FP_CACHE_WRITE_BACKS_H

#include "cache/reuse.h"

/* Return those of the caches "resident" in which the line stays from "touch" until "write". */
unsigned fp_stays_until(fp_judge *judge, int64_t line, const fp_moment *touch,
                        const fp_moment *write, unsigned resident);

#endif
