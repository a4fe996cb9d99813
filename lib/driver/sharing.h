/* The searches and simulations of "partition" and "corun". */
#ifndef FP_DRIVER_SHARING_H
#define FP_DRIVER_SHARING_H

#include "report/sharing.h"

/* Each returns a new document, or NULL with "error" set. */
json_t *fp_sectors_document(const fp_sharing_study *study, fp_error *error);
json_t *fp_ways_document(const fp_sharing_study *study, fp_error *error);
json_t *fp_corun_document(const fp_sharing_study *study, fp_error *error);

#endif
