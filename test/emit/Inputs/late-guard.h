#ifndef LATE_GUARD_H
#include <stddef.h>
typedef struct {
  double *cells;
#ifdef OTHER
  const char *label;
#endif
} grid;
#define LATE_GUARD_H
#endif
