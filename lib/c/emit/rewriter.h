/* "footprint optimize" at work on one file. */
#ifndef FP_C_EMIT_REWRITER_H
#define FP_C_EMIT_REWRITER_H

#include "c/emit/emit.h"
#include "c/emit/reparse.h"

/* What was said of a rewritten nest, which is taken back if its claim fails. */
typedef struct {
  size_t begin, end; /* in the summary */
  size_t finding, nests;
  bool needs_no_contraction, needs_no_signed_zeros;
  fp_position request; /* of a loop with a pragma for tiles, if its line is not 0 */
} fp_announcement;

/* What became of a respelt nest. */
typedef struct {
  fp_position position, end;
  const char *summary;
  fp_finding_list findings;
  size_t claim;
  fp_edit edit;         /* with no text if the nest is left alone */
  fp_announcement said; /* of that summary and those findings */
} fp_outcome;

typedef FP_LIST(fp_outcome) fp_outcome_list;

typedef struct {
  fp_edit_job *job;
  fp_listing listing;
  struct fp_storage_file *survey; /* once it is needed */
  fp_vocabulary words;
  fp_claim_list claims;
  FP_LIST(fp_announcement) announcements;  /* one for each claim */
  fp_outcome_list of_skipped, of_modelled; /* by what the nest is in the real file */
  fp_finding_list later_obstacles;         /* why each loop is skipped once it is respelt */
} fp_rewriter;

/* rewrite.c */

void fp_rewriter_report(fp_rewriter *self, fp_position position, const char *text);
fp_plan *fp_rewriter_plan(fp_rewriter *self, const fp_region *region, bool has_buffers);
/* Write the plan in place of the nest and report it. Return NULL, or why it cannot be written. */
const char *fp_rewriter_replace(fp_rewriter *self, const fp_written_nest *nest,
                                const fp_plan *plan);
/* Plan and write one nest by itself. */
void fp_rewrite_nest(fp_rewriter *self, const fp_region *region);

/* respelt.c */

/* Fill in the outcomes and the later obstacles. */
void fp_rewrite_respelt(fp_rewriter *self, const fp_unit *unit);

/* runs.c */

/* Rewrite the first of "count" nests and any that are its neighbours. Return how many that was. */
size_t fp_rewrite_run(fp_rewriter *self, fp_region *const *nests, size_t count);

#endif
