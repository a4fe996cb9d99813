/* A build's command line, taken apart into the compiler and its arguments. */
#ifndef FP_TOOL_INVOCATION_H
#define FP_TOOL_INVOCATION_H

#include "support/arena.h"

typedef FP_LIST(const char *) word_list;

typedef struct {
  const char *compiler; /* without wrappers such as ccache */
  word_list arguments;  /* with the words of response files in place */
} invocation;

/* Return "path" as seen from "folder". */
const char *path_from(const char *folder, const char *path, fp_arena *arena);

/* Split at blanks as a shell does, with quotes and backslashes. Nothing is expanded. */
word_list split_words(const char *text, fp_arena *arena);

/* "words" are those of a command that runs in "folder". There is at least one. */
invocation read_invocation(word_list words, const char *folder, fp_arena *arena);

bool compiles_c(const invocation *command, const char *file);

/* Return the triple that a cross compiler's name starts with, or NULL. */
const char *target_of(const invocation *command, fp_arena *arena);

#endif
