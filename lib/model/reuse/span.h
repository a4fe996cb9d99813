/* Spans: parts of a region's run, such as one iteration of a loop, and what they touch. */
#ifndef FP_MODEL_REUSE_SPAN_H
#define FP_MODEL_REUSE_SPAN_H

#include "formula/formula.h"
#include "region/region.h"

/* A reference's part in a span. The iterators that are fixed in the span are parameters. */
typedef struct {
  const fp_reference *reference;
  isl_set *elements;
  isl_set *visits; /* one point for each time that it counts */
  int64_t weight;  /* the parts with these visits, on the first of them; otherwise 0 */
  size_t leader;   /* that first part */
} fp_span_part;

/* A zeroed span is empty and ready. The arena's "failed" stands for every kind of failure. */
typedef struct {
  fp_arena arena;
  FP_LIST(fp_span_part) parts;
} fp_span;

/* Add the accesses of "reference" in "instances", each a visit. */
void fp_span_add(fp_span *span, const fp_reference *reference, __isl_take isl_set *instances);
void fp_span_add_part(fp_span *span, const fp_reference *reference, __isl_take isl_set *elements,
                      __isl_take isl_set *visits);
void fp_span_clear(fp_span *span);

/* Is this a write to the element that its statement reads? The table counts the two as one. */
bool fp_reference_is_update(const fp_reference *reference);

/* The parameter values, within "context", for which the span holds an access. */
__isl_give isl_set *fp_span_nonempty(const fp_span *span, __isl_take isl_set *context);

typedef enum { FP_BYTES, FP_ELEMENTS, FP_VISITS } fp_measure;

/* Count the span's distinct data or its visits, of "array" unless that is NULL. "scope" gives the
 * formula's context and typical point, and "is_partial" if one case will do. Where all cases are
 * too much work, the result is partial anyway. */
fp_formula fp_span_measure(const fp_span *span, fp_measure measure, const fp_array *array,
                           const fp_formula *scope);

#endif
