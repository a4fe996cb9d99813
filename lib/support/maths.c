#include "support/maths.h"

#include "support/arena.h"

#include <string.h>

static const char *const failing_by_domain[] = {"acos",      "acosh",  "asin",    "cos",   "fmod",
                                                "ilogb",     "llrint", "llround", "lrint", "lround",
                                                "remainder", "sin",    "sqrt",    "tan"};
static const char *const failing_by_range[] = {
    "asinh", "atan",  "atan2", "cosh", "erf",       "erfc",   "exp",  "exp10", "exp2", "expm1",
    "fdim",  "hypot", "ldexp", "logb", "nextafter", "scalbn", "sinh", "tanh",  "cabs", "carg"};
static const char *const failing_both_ways[] = {"atanh", "log",    "log10", "log1p", "log2",
                                                "pow",   "tgamma", "cexp",  "clog",  "cpow",
                                                "csqrt", "csin",   "ccos"};

bool fp_is_maths_name(const char *name, const char *const *stems, size_t count)
{
  for (size_t i = 0; i < count; i++) {
    size_t length = strlen(stems[i]);
    if (strncmp(name, stems[i], length) == 0 &&
        (!name[length] || (strchr("fl", name[length]) && !name[length + 1])))
      return true;
  }
  return false;
}

unsigned fp_maths_errors(const char *name)
{
  if (fp_is_maths_name(name, failing_by_domain, FP_LENGTH(failing_by_domain)))
    return FP_DOMAIN_ERROR;
  if (fp_is_maths_name(name, failing_by_range, FP_LENGTH(failing_by_range)))
    return FP_RANGE_ERROR;
  return fp_is_maths_name(name, failing_both_ways, FP_LENGTH(failing_both_ways))
             ? FP_DOMAIN_ERROR | FP_RANGE_ERROR
             : 0;
}
