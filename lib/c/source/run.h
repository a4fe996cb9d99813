/* Runs of consecutive nests, which may be fused and are then rewritten as one. */
#ifndef FP_C_SOURCE_RUN_H
#define FP_C_SOURCE_RUN_H

#include "c/source/tokens.h"

struct fp_storage_file;

/* Whether only assignments, and declarations that could go first, stand between two nests. */
bool fp_are_neighbours(const fp_listing *listing, const fp_region *a, const fp_region *b);

/* Whether two nests share an array, and would be neighbours but for a declaration. */
bool fp_is_parted_by_declaration(const fp_region *a, const fp_region *b);

/* Return the statements from the nest "first" to the nest "last", which neighbours link. */
fp_syntax_list fp_run_statements(const fp_region *first, const fp_region *last);

/* Return the region of "statements" in the function of "like", or NULL. */
fp_region *fp_read_run(const fp_listing *listing, const fp_region *like, fp_syntax_list statements);

/* Set "is_non_escaping" for the arrays whose elements "region" alone reads. "survey" starts as
 * NULL, and keeps the file's from the first call that needs it. */
void fp_mark_non_escaping(const fp_listing *listing, struct fp_storage_file **survey,
                          const fp_region *region);

/* Whether the original loops, at sizes where the model does not hold, could read what an earlier
 * run left in a non-escaping array. */
bool fp_may_read_earlier_run(const fp_region *region);

#endif
