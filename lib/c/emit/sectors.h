/* The pragmas that put arrays in a cache's second sector, and where they can go. */
#ifndef FP_C_EMIT_SECTORS_H
#define FP_C_EMIT_SECTORS_H

#include "c/emit/emit.h"

/* Around a region's loops and the pragmas that belong to them. */
typedef struct {
  const char *refusal; /* why pragmas cannot go there; or NULL */
  size_t begin, end;
  size_t nest; /* where the first loop starts */
  bool needs_braces;
  uint64_t unnamed;     /* the arrays that have no plain name there, a bit each */
  fp_edit_list earlier; /* the sector pragmas that are there */
} fp_sector_site;

typedef struct {
  fp_arena *arena;
  FP_LIST(fp_sector_site) list; /* by region */
  fp_line_numbers line_numbers;
} fp_sector_sites;

/* For fp_source.use, with fp_sector_sites. */
bool fp_find_sector_sites(struct fp_file *file, const fp_unit *unit, void *data, fp_error *error);

typedef struct {
  fp_sector_pragmas dialect;
  const char *arrays; /* "a, b"; NULL for no sectors */
  unsigned ways, other_ways;
} fp_sector_request;

/* The pragma that ends a sector's size or its arrays, or with "opens" starts them. */
const char *fp_sector_word(fp_sector_pragmas dialect, bool opens, bool is_size);

/* Add the edits that replace the site's pragmas, unless that changes nothing. Sites come in order.
 */
void fp_write_sectors(fp_edit_job *job, const fp_sector_site *site, fp_sector_request request);

#endif
