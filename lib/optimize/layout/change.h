/* A change to the layout of some arrays, and its description. */
#ifndef FP_OPTIMIZE_LAYOUT_CHANGE_H
#define FP_OPTIMIZE_LAYOUT_CHANGE_H

#include "optimize/layout/traffic.h"

typedef enum { FP_BY_ELEMENT, FP_BY_ROW, FP_PADDED, FP_SPLIT } fp_layout_kind;

typedef enum {
  FP_LAYOUT_CHOSEN,   /* safe and wanted: a back end carries it out */
  FP_LAYOUT_ADVISED,  /* it would gain, but only the user can do it */
  FP_LAYOUT_DECLINED, /* it would not gain */
} fp_layout_verdict;

typedef struct {
  fp_surveyed_array *array;
  int64_t offset; /* in the group's struct */
} fp_member;

typedef FP_LIST(fp_member) fp_member_list;

typedef FP_LIST(const fp_surveyed_loop *) fp_surveyed_loops;

typedef struct fp_layout_change {
  fp_layout_kind kind;
  fp_layout_verdict verdict;
  bool is_forced;
  const char *file;
  fp_position position;
  fp_member_list members; /* in the struct's order; one unless it is a group */
  fp_obstacle why_not;    /* unless it is chosen */

  /* A group is an array of structs over its members' first "depth" dimensions. */
  unsigned depth;
  const char *name; /* if a back end has given it one */
  int64_t struct_bytes, align;
  /* Loops that pick its structs from memory: scalar loads do that faster than a vector gather. */
  FP_LIST(const fp_surveyed_loop *) gathering;

  int64_t padding; /* elements added to a row */
  unsigned *parts; /* of a split: for each field, the new array that it goes to */

  fp_surveyed_loops nests;         /* that use the members */
  fp_layout_traffic before, after; /* of those */
  unsigned home; /* the first cache that holds their data, or the number of caches */
  bool guesses_sizes;
} fp_layout_change;

typedef FP_LIST(fp_layout_change *) fp_layout_changes;

/* explain.c */

/* "file:line:column: " */
const char *fp_layout_place(const char *file, fp_position position, fp_arena *arena);
/* "x_y_z" */
const char *fp_group_name(const fp_layout_change *change, fp_arena *arena);
/* The declarations to adopt, in C. */
const char *fp_layout_declaration(const fp_layout_change *change, fp_arena *arena);
/* One sentence. With "is_done", a chosen change is told in the past. */
const char *fp_explain_layout(const fp_layout_change *change, const fp_machine *machine,
                              bool is_done, fp_arena *arena);

#endif
