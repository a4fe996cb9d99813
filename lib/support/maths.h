/* The functions of C's maths library, by name. */
#ifndef FP_SUPPORT_MATHS_H
#define FP_SUPPORT_MATHS_H

#include <stdbool.h>
#include <stddef.h>

enum { FP_DOMAIN_ERROR = 1, FP_RANGE_ERROR = 2 };

/* Is it one of the "stems", perhaps with the suffix for float or long double? */
bool fp_is_maths_name(const char *name, const char *const *stems, size_t count);
/* Return the set of errors that it may report in errno. */
unsigned fp_maths_errors(const char *name);

#endif
