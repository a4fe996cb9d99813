/* The reuse analysis as text and as JSON. */
#ifndef FP_REPORT_REUSE_H
#define FP_REPORT_REUSE_H

#include "report/findings.h"

#include <jansson.h>

/* The footprint and the tables of reuses, as wide as the misses' tables. */
void fp_print_reuse(const fp_findings *findings, fp_text *text);

/* The part of the text that the option "pairs" adds. */
void fp_print_pairs(const fp_reuse_analysis *analysis, fp_arena *arena, fp_text *text);

/* Add the analysis's fields to a region's object. */
bool fp_json_add_reuse(json_t *object, const fp_reuse_analysis *analysis,
                       const fp_options *options);

/* Polytopes in isl's notation, with the source's iterators. The second takes "instances". */
const char *fp_pair_text(const fp_pair *pair, fp_arena *arena);
const char *fp_instances_text(__isl_take isl_set *instances, const fp_statement *statement,
                              fp_arena *arena);

#endif
