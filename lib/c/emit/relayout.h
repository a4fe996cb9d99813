/* The edits that carry out layout changes. */
#ifndef FP_C_EMIT_RELAYOUT_H
#define FP_C_EMIT_RELAYOUT_H

#include "c/emit/emit.h"
#include "c/source/storage.h"
#include "optimize/layout/layout.h"

#include <jansson.h>

typedef struct {
  const fp_layout_change *change;
  const char *name;
  const fp_storage *first; /* to be declared */
} fp_array_group;

typedef struct {
  fp_arena *arena;
  const fp_storage_file *file;
  const char *text;
  FP_LIST(fp_array_group) groups;
  const fp_storage **members; /* by token, at each declarator, and at a statement of members only */
  json_t *names;              /* an object, whose keys are the names in use */
  fp_edit_list edits;         /* in any order; one that starts inside another is dropped */
} fp_relayout;

/* relayout.c */

/* Return the edits for the changes that are chosen, in order. */
fp_edit_list fp_layout_edits(const fp_storage_file *file, fp_layout_changes changes,
                             fp_arena *arena);
void fp_replace_tokens(fp_relayout *r, fp_tokens tokens, const char *text);
/* Remove any bytes, comments or not. A line that is left empty goes too. */
void fp_remove_bytes(fp_relayout *r, size_t begin, size_t end);
/* Return the comments between "token" and the next, or "". */
const char *fp_comments_after(const fp_relayout *r, const fp_token *token);
/* A line break, and the indentation of the line that holds "token". */
const char *fp_new_line_at(const fp_relayout *r, const fp_token *token);
/* Allocate the rows of the heap arrays in "change" for the pointer "name". */
const char *fp_allocation_text(const fp_relayout *r, const fp_layout_change *change,
                               const char *name);
/* "name[0][0]" */
const char *fp_first_element(const fp_relayout *r, const char *name, unsigned subscripts);

static inline const fp_storage *fp_group_member(const fp_array_group *group, size_t m)
{
  return group->change->members.items[m].array->origin;
}

/* new_names.c */

/* Return "stem", with a number if the file, a header or a macro uses that name, and take it. */
const char *fp_new_layout_name(fp_relayout *r, const char *stem);

/* row_carry.c */

/* Rewrite the mentions of "s" that may leave their rows. It has become, or joined, the array
 * "name". */
void fp_carry_columns(fp_relayout *r, const fp_layout_change *change, const fp_storage *s,
                      const char *name, const fp_storage *first);

/* old_layout.c */

typedef FP_LIST(fp_text_range) fp_range_list;

/* Return the function bodies and declarations that hold the edits, in order; or none, if a branch
 * of #if reaches into one. */
fp_range_list fp_edited_parts(const fp_storage_file *file, fp_edit_list edits, fp_arena *arena);
/* Give GCC with FMA those parts as they were. They are ranges of the text with "nest_edits", into
 * which the job's edits have since folded the layout's. */
void fp_keep_old_layout(fp_edit_job *job, fp_edit_list nest_edits, fp_range_list parts);

/* declare.c */

/* Declare every group in place of its members. */
void fp_declare_groups(fp_relayout *r);

#endif
