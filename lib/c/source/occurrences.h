/* Where each word is written: in the main file, macros, pragmas and the strings that reach the
 * assembler, under any branch of #if. One index serves all arrays, which keeps the time linear. */
#ifndef FP_C_SOURCE_OCCURRENCES_H
#define FP_C_SOURCE_OCCURRENCES_H

#include "c/source/storage.h"

typedef enum {
  FP_IN_CODE,
  FP_IN_MACRO, /* as its name, or free in its body */
  FP_IN_PRAGMA,
  FP_IN_SYMBOL,  /* a string of asm, alias or weakref */
  FP_IN_INCLUDE, /* the empty word, for each #include of a file that is not the system's */
} fp_occurrence_kind;

typedef struct {
  const char *word;
  fp_occurrence_kind kind;
  unsigned offset;       /* 0 in a header */
  const fp_token *token; /* NULL in a header */
  const char *owner;     /* the macro, or the keyword before the string */
} fp_occurrence;

typedef FP_LIST(fp_occurrence) fp_occurrences;

fp_occurrences fp_index_occurrences(const fp_listing *listing, fp_arena *arena);

/* Return the first occurrence in "span". The others follow in order, up to "*end". */
const fp_occurrence *fp_find_occurrences(const fp_occurrences *index, const char *word,
                                         fp_occurrence_kind kind, fp_text_range span,
                                         const fp_occurrence **end);

#endif
