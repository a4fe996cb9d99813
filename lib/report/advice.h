/* What to do next: the end of a report in text. */
#ifndef FP_REPORT_ADVICE_H
#define FP_REPORT_ADVICE_H

#include "region/unit.h"
#include "report/misses.h"

#define FP_ADVICE_HEADING "What to do next"
/* Of a region's cost, in avoidable misses. */
#define FP_SHARE_WORTH_A_LOOK 0.1

/* Start it zeroed. It points into the regions. */
typedef struct {
  const fp_region *costliest; /* by its avoidable misses, if they are worth a look */
  double cycles;              /* of those */
  const fp_region *unsized;   /* the first that lacks a size */
  const fp_region *largest;   /* by the data that it touches */
  double bytes;               /* of that data, in lines */
  bool has_prediction;
} fp_advice;

void fp_print_advice(const fp_advice *advice, const fp_unit *unit, fp_text *text);

#endif
