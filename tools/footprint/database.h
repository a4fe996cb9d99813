/* A build's compile_commands.json. */
#ifndef FP_TOOL_DATABASE_H
#define FP_TOOL_DATABASE_H

#include "flags.h"

typedef struct {
  const char *path;
  FP_LIST(compilation) files; /* in C, sorted; the first command for each */
  size_t other_languages;     /* commands */
} database;

/* "folder" holds compile_commands.json, or is that file. The result is in "arena". */
bool read_database(const char *folder, database *found, fp_arena *arena, fp_error *error);

/* Return NULL, with "error" set, if the build does not compile that file. */
const compilation *find_compilation(const database *build, const char *path, fp_error *error);

#endif
