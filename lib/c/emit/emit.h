/* The C back end: a file's text, with nests rewritten or commented on. */
#ifndef FP_C_EMIT_EMIT_H
#define FP_C_EMIT_EMIT_H

#include "c/source/line_numbers.h"
#include "c/source/respelling.h"
#include "c/source/source.h"
#include "machine/machine.h"
#include "optimize/constants/flow.h"
#include "support/text.h"

/* The comment that "footprint annotate" writes starts with this, and a line break. */
#define FP_ANNOTATION_MARK "/* Analysed by footprint:"

/* Put "text" in place of the bytes from "begin" up to "end". */
typedef struct {
  size_t begin, end;
  const char *text;
} fp_edit;

typedef FP_LIST(fp_edit) fp_edit_list;

/* Return the bytes from "begin" up to "end", with the "count" edits that lie among them. */
char *fp_apply_edits(const char *text, size_t begin, size_t end, const fp_edit *edits,
                     size_t count);

typedef struct {
  double misses, error; /* the error is 0 if the count is exact */
} fp_predicted;

/* One thing that the summary says about a nest. */
typedef struct {
  fp_position position;
  const char *text;
  const fp_predicted *before, *after; /* for each cache; NULL unless both are predicted */
  const char *note;                   /* the memory traffic, or why they are not; or NULL */
} fp_finding;

typedef FP_LIST(fp_finding) fp_finding_list;

/* A statement, or a part of one, that is parsed in another spelling than the file has. */
typedef struct {
  fp_text_range span, real_span;
  const char *real_text;
  bool keeps_arithmetic; /* as it is, and where it is */
} fp_respelt;

typedef FP_LIST(fp_respelt) fp_respelt_list;

/* Start it zeroed. */
typedef struct {
  fp_arena arena;
  fp_machine machine;
  const char *path;
  const char *text;   /* as it is on disk */
  const char *parsed; /* what the front end reads: for comments, without the earlier ones */
  fp_edit_list removals, edits; /* to "text" and to "parsed"; in order */
  fp_line_numbers line_numbers; /* of "parsed" */
  fp_text summary;
  fp_finding_list findings;
  fp_respelt_list respelt;      /* in "parsed", in order */
  fp_respelling_list tests;     /* on data, that are respelt there */
  fp_rounding_risks real_risks; /* then, of the current function as the file has it */
  bool found_rewritten;
} fp_edit_job;

bool fp_edit_job_open(fp_edit_job *job, const char *path, fp_purpose purpose, fp_error *error);
/* Return the edited text, or a unified patch, for the caller to free. */
char *fp_edit_job_result(fp_edit_job *job, bool as_patch);
void fp_edit_job_clear(fp_edit_job *job);

/* Return "edits" with the directives that keep the values of __LINE__. */
fp_edit_list fp_keeping_line_numbers(fp_edit_job *job, fp_edit_list edits);
unsigned fp_count_line_breaks(const char *text, size_t length);

/* For fp_source.use, with an fp_edit_job. */
bool fp_rewrite_nests(struct fp_file *file, const fp_unit *unit, void *data, fp_error *error);
bool fp_annotate_nests(struct fp_file *file, const fp_unit *unit, void *data, fp_error *error);

/* Add the edits that regroup and pad arrays to those of the nests. "source" has the path and flags.
 */
bool fp_change_layouts(fp_edit_job *job, fp_source source, const fp_options *options,
                       fp_error *error);

/* How the line that holds "offset" is indented, and how it ends. */
const char *fp_indentation_at(fp_arena *arena, const char *text, size_t offset);
const char *fp_line_ending_at(const char *text, size_t offset);
/* Does its line hold more than white space before "offset"? */
bool fp_follows_code(const char *text, size_t offset);
/* Return "text" so that it can neither end a comment nor start one. */
const char *fp_comment_text(fp_arena *arena, const char *text);

/* For #if, with a line break: the builds that fuse nothing across statements by default, or may
 * round as they like. */
extern const char fp_unfused_condition[];

struct fp_storage_file;
/* Note where a new layout could change how a compiler rounds. */
void fp_check_layout_rounding(struct fp_storage_file *f);

#endif
