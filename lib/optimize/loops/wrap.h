/* The pieces from which schedule trees are built, from the leaves up. isl arguments are taken. */
#ifndef FP_OPTIMIZE_LOOPS_WRAP_H
#define FP_OPTIMIZE_LOOPS_WRAP_H

#include "optimize/loops/band.h"

#include <isl/ast_type.h>

__isl_give isl_schedule *fp_schedule_leaf(__isl_take isl_set *domain);
/* Return "first" then "second", taking both. Either may be empty. */
__isl_give isl_schedule *fp_schedule_then(__isl_take isl_schedule *first,
                                          __isl_take isl_schedule *second);

/* An order gives each statement's instances their times in one loop. */
__isl_give isl_union_pw_aff *fp_no_order(fp_group group);
__isl_give isl_union_pw_aff *fp_add_order(__isl_take isl_union_pw_aff *order,
                                          __isl_take isl_aff *own);
/* That of each statement's own loop at "depth". */
__isl_give isl_union_pw_aff *fp_loop_order(fp_group group, unsigned depth);

__isl_give isl_aff *fp_aff_times(__isl_take isl_aff *value, int64_t factor);
/* Round "place" down to a multiple of "size". */
__isl_give isl_aff *fp_tile_start(__isl_take isl_aff *place, int64_t size);

/* Put a loop over "order" around "body". "mark" may be NULL. */
__isl_give isl_schedule *fp_wrap_loop(__isl_take isl_schedule *body,
                                      __isl_take isl_union_pw_aff *order,
                                      enum isl_ast_loop_type type, const char *mark);

/* Return FP_MARK_VECTORIZE if the loop at "depth" is innermost and gains from it, or else NULL. */
const char *fp_vector_mark(fp_planned_nest *nest, fp_group group, unsigned depth);

/* "group" as the source runs it, from the loop at "depth" inwards. */
__isl_give isl_schedule *fp_source_loop(fp_planned_nest *nest, fp_group group, unsigned depth);

#endif
