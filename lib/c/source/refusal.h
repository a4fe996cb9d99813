/* Why some statements are no region. */
#ifndef FP_C_SOURCE_REFUSAL_H
#define FP_C_SOURCE_REFUSAL_H

#include <stdbool.h>

typedef struct {
  char reason[512];
  const char *hint;
  bool is_past_limit;
  const char *warning; /* if the watchdog cut it short */
} fp_refusal;

#endif
