/* The report on a profile. Its counts take the form of a prediction, so that they go through the
 * tables, fields and charts of any other report. A cell is a reference, and an object an array. */
#ifndef FP_REPORT_PROFILE_H
#define FP_REPORT_PROFILE_H

#include "model/time/traffic.h"
#include "profile/file/file.h"
#include "profile/measure/misses.h"
#include "report/columns.h"
#include "report/markup.h"
#include "report/misses.h"

/* The cells of one source line, or of one object. */
typedef struct {
  size_t index; /* of the object, or of the line's first site */
  const char *label;
  FP_LIST(size_t) cells;
  fp_counts levels[FP_MAX_CACHES];
  double share; /* of the cost of all misses */
} fp_cell_group;

typedef FP_LIST(fp_cell_group) fp_cell_groups; /* the costliest first */

typedef FP_LIST(size_t) fp_indices;

/* An object in whose lines threads write next to each other's data. */
typedef struct {
  const fp_cell_group *object;
  double share;
  fp_indices missing, writing; /* in "lines" */
} fp_false_sharing;

/* Objects whose elements of one index are used together. */
typedef struct {
  fp_indices objects;
  double affinity; /* the least among them, from 0 to 1 */
  double share;    /* of the cost, in their references that use little of each line */
} fp_affine_group;

typedef struct {
  const char *kind, *text;
  const char *command; /* or NULL */
  double share;        /* of the cost, in the misses that it is about */
} fp_next_step;

/* Of the reuses or writes with a distance or time in a range. */
typedef struct {
  int64_t low, high, count;
  int64_t beyond; /* those above it, or with none */
} fp_octave;

typedef FP_LIST(fp_octave) fp_octaves;

typedef struct {
  const fp_profile *profile;
  const char *path;
  const fp_options *options;
  fp_arena arena;
  fp_machine machine;
  FP_LIST(const char *) files;
  fp_region names;
  fp_prediction counts;
  fp_miss_report misses; /* of those three */
  bool is_modelled[FP_MAX_CACHES];
  double cycles;     /* that all misses cost */
  fp_time transfers; /* on a calibrated machine */
  fp_cell_groups lines, objects;
  size_t *line_of; /* each cell's place in "lines" */
  fp_octaves times, write_distances;
  FP_LIST(const char *) notes;
  FP_LIST(fp_false_sharing) false_sharing;
  FP_LIST(fp_affine_group) affine_groups;
  FP_LIST(fp_next_step) steps;
} fp_profile_report;

/* It may fail only through the arena. */
void fp_name_cells(fp_profile_report *r);
/* "main.c:12", or a trace's instruction. */
const char *fp_line_label(fp_profile_report *r, const fp_code_place *place);

/* "text" on one line, without indentation, and cut short beyond "most" bytes. */
const char *fp_brief_text(fp_arena *arena, const char *text, size_t length, size_t most);

/* A cell's share of the cost of all misses. */
double fp_cell_share(const fp_profile_report *r, size_t cell);

/* A table for text and HTML alike. Its first row has the headings, and if it would say nothing it
 * has no rows. */
typedef struct {
  const char *title;
  fp_columns columns;
} fp_titled_table;

void fp_print_titled_table(fp_titled_table table, fp_text *text);
void fp_html_titled_table(fp_page *page, fp_titled_table table);

fp_titled_table fp_line_table(fp_profile_report *r);
fp_titled_table fp_object_table(fp_profile_report *r);
fp_titled_table fp_crossing_table(fp_profile_report *r);
fp_titled_table fp_false_sharing_table(fp_profile_report *r);
fp_titled_table fp_affinity_table(fp_profile_report *r);
fp_titled_table fp_time_table(fp_profile_report *r);
fp_titled_table fp_write_table(fp_profile_report *r);

/* "a, b and c", of groups or of the objects themselves. */
const char *fp_lines_text(fp_profile_report *r, const fp_indices *lines);
const char *fp_objects_text(fp_profile_report *r, const fp_indices *objects);

/* "12,345 accesses by 4 threads to 2 MiB, measured exactly" */
const char *fp_run_text(fp_profile_report *r);

/* Add the invalidations of "counts" to "object", and return it. */
json_t *fp_json_with_invalidations(fp_json_writer *w, json_t *object, const fp_counts *counts);

char *fp_profile_as_text(fp_profile_report *r);
json_t *fp_profile_as_json(fp_profile_report *r);
char *fp_profile_as_html(fp_profile_report *r, const json_t *document);

#endif
