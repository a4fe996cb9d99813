/* Single reuses, chosen by where their second access lies in its loops, and their distances. */
#ifndef FP_MODEL_REGIMES_REUSES_H
#define FP_MODEL_REGIMES_REUSES_H

#include "model/regimes/lines.h"
#include "model/regimes/touches.h"

/* By level: how far through its loop a trip lies, from 0 to 1. At an end, "margins" trips inside.
 */
typedef struct {
  double fractions[FP_LEVELS];
  int margins[FP_LEVELS];
  double place_in_line; /* of the element, likewise */
  unsigned piece;       /* of the instances: the first to try */
} fp_pattern;

/* Reuses that enter the node of a reference, and concern what it touches in a chosen instance. */
typedef struct {
  const fp_polyhedra *instances; /* to choose from */
  unsigned reference;
  unsigned level; /* of the loop whose body has the node. Both accesses lie in one run of it */
  enum {
    FP_REUSE_OF_ELEMENT, /* a reference outside inner loops is a node by itself */
    FP_REUSE_OF_LINE,
    FP_REUSE_OF_NEW_LINE /* in the trip in which the reference comes to the line */
  } kind;
} fp_reuse_query;

/* The second access's trips are variables of the chamber, until the model is reset. */
typedef struct {
  fp_symbolic_moment from, to;
  unsigned level;
  unsigned node_begin, node_end; /* of the second access, at that level */
  fp_linear span; /* trips at that level from one to the other, times a symbolic step */
  double weight;  /* about how many elements it stands for, at the typical sizes */
  fp_target target;
  bool is_of_element;             /* otherwise only its lines are measured */
  bool is_complete;               /* otherwise the accesses are known only down to "level" */
  fp_linear positions[FP_LEVELS]; /* of each variable, in the sizes and the variables before it */
} fp_reuse;

/* Formulas in the sizes alone. */
typedef struct {
  fp_footprint_terms window;
  fp_terms iterations;
} fp_reuse_measure;

/* Compile some instances of "statement" for a query. NULL on failure. */
const fp_polyhedra *fp_compile_instances(fp_distance_model *model, const fp_statement *statement,
                                         __isl_take isl_set *instances);
const fp_polyhedra *fp_all_instances(fp_distance_model *model, const fp_statement *statement);

/* A node of a body is a loop, or a run of the references between loops. */
void fp_body_node(const fp_compiled_nest *nest, unsigned reference, unsigned level, unsigned *begin,
                  unsigned *end);

/* Resets the model. Return false if there is no such reuse there. */
bool fp_find_reuse(fp_distance_model *model, const fp_reuse_query *query, const fp_pattern *pattern,
                   fp_reuse *reuse);

/* The result is in the model's lasting arena. */
bool fp_measure_reuse(fp_distance_model *model, fp_reuse *reuse, fp_reuse_measure *measure);

#endif
