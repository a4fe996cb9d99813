/* The references that a hardware prefetcher would see coming. */
#ifndef FP_DRIVER_STREAMS_H
#define FP_DRIVER_STREAMS_H

#include "region/region.h"

/* Return, for each of the statement's references, whether it goes through memory line by line. NULL
 * if that is too much work. */
const bool *fp_find_streams(const fp_region *region, const fp_statement *statement, int64_t line,
                            fp_arena *arena);

#endif
