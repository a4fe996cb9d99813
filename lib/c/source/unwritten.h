/* Large arrays that start as zeros and are never written. The system maps all their pages to one,
 * so reading them misses far less than the model says. */
#ifndef FP_C_SOURCE_UNWRITTEN_H
#define FP_C_SOURCE_UNWRITTEN_H

#include "c/source/syntax.h"

/* Add a note to the region for each such array that it reads. */
void fp_note_unwritten_arrays(fp_file *file, fp_region *region);

#endif
