/* The reuse table: for each reuse, the data and the references of one iteration of its loop. */
#ifndef FP_MODEL_REUSE_TABLE_H
#define FP_MODEL_REUSE_TABLE_H

#include "formula/maximum.h"
#include "model/reuse/pairs.h"
#include "model/reuse/span.h"

/* What one span costs. The formulas may use the iterators that are fixed in it. */
typedef struct {
  fp_formula bytes, references;
  fp_maximum most_bytes, most_references;
} fp_span_size;

typedef struct {
  const fp_loop *loop;   /* NULL for a reuse between siblings */
  const char *loop_name; /* in a tiled table, it may name the loop's tile loop */
  const fp_reference *from, *to;
  const fp_span_size *cost; /* shared by the rows of one span */
} fp_table_row;

/* A zeroed table is empty and ready. Rows run from inner loops to outer ones, nest by nest. */
typedef struct {
  fp_arena arena;
  FP_LIST(fp_table_row) rows;
  FP_LIST(fp_span_size *) costs;
  const fp_span_size **iterations; /* one a loop of the region; a tiled table has none */
} fp_table;

/* Fill in the table of "region". The pairs may be those of a copy with its steps bound. "sizes" is
 * the context of the formulas. */
void fp_table_build(fp_table *table, const fp_region *region, const fp_pairs *pairs,
                    __isl_keep isl_set *sizes);
void fp_table_clear(fp_table *table);

/* Measure "span" (cleared) within "scope", and keep the result in the table. */
const fp_span_size *fp_table_add_cost(fp_table *table, const fp_region *region, fp_span *span,
                                      const fp_formula *scope);

#endif
