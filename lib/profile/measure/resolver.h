/* Finds the line and the tally of each access for one view. A site mostly stays on its last line.
 */
#ifndef FP_PROFILE_MEASURE_RESOLVER_H
#define FP_PROFILE_MEASURE_RESOLVER_H

#include "profile/measure/catalogue.h"
#include "profile/measure/view.h"

enum { FP_MEMOS = 512 };

/* Where the process goes into the number of a line. */
enum { FP_PROCESS_SHIFT = 42 };

typedef struct {
  uint64_t start;
  uint32_t bytes, id;
  fp_line_access access;
} fp_memo;

/* A zeroed one is ready. */
typedef struct {
  fp_memo memos[FP_MEMOS];
  uint16_t used[FP_MEMOS];
  size_t used_count;
  uint64_t block_changes; /* the memos hold while these two do */
  uint32_t process;
} fp_resolver;

/* Records come from another core, and are read once. */
static inline void fp_prefetch_records(const fp_record *reached)
{
  __builtin_prefetch((const char *)reached + (128 * sizeof *reached), 0, 0);
}

/* Fill the view's room from at most FP_BATCH records, up to the first that is not an access, and
 * return how many. A failure shows in the catalogue's arena. */
size_t fp_resolve(fp_resolver *resolver, fp_catalogue *catalogue, const fp_record *records,
                  size_t count, uint32_t process, fp_view *view, fp_tallies *findings);

#endif
