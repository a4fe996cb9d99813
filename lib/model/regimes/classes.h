/* A region's reuses of lines, sorted into classes that each have a distance and a count. A fully
 * associative cache misses the first touches, and the classes whose distance exceeds it. */
#ifndef FP_MODEL_REGIMES_CLASSES_H
#define FP_MODEL_REGIMES_CLASSES_H

#include "model/regimes/survey.h"

typedef struct {
  const fp_reference *from, *to; /* of one of its reuses */
  const fp_loop *loop;           /* that carries it; NULL between nests */
  fp_terms count;
  fp_distance_range distance;
} fp_reuse_class;

typedef FP_LIST(fp_reuse_class) fp_class_list;

/* Classes that always fit are left out. The model's scratch arena tells of a failure. */
fp_class_list fp_find_classes(fp_distance_model *model);

/* Return the lines of "array" that the whole region touches. */
fp_terms fp_region_lines(fp_distance_model *model, const fp_array *array);

#endif
