#include "database.h"

#include "flags.h"
#include "invocation.h"
#include "support/error.h"
#include "support/text.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char file_name[] = "compile_commands.json";

static bool ends_with(const char *text, const char *end)
{
  return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* One name for each file, short where it can be. */
static const char *plain_path(const char *path, fp_arena *arena)
{
  const char *real = fp_arena_adopt(arena, realpath(path, NULL));
  const char *here = fp_arena_adopt(arena, realpath(".", NULL));
  real = real ? real : path;
  bool is_below = here && strncmp(real, here, strlen(here)) == 0 && real[strlen(here)] == '/';
  return is_below && real[strlen(here) + 1] != '-' ? real + strlen(here) + 1 : real;
}

static word_list words_of(const json_t *entry, fp_arena *arena)
{
  const json_t *listed = json_object_get(entry, "arguments");
  const char *line = json_string_value(json_object_get(entry, "command"));
  word_list words = {0};
  for (size_t i = 0; json_is_string(json_array_get(listed, i)); i++)
    FP_PUSH(arena, words,
            fp_arena_printf(arena, "%s", json_string_value(json_array_get(listed, i))));
  return words.count || !line ? words : split_words(line, arena);
}

/* Return false if "entry" is no command. A relative directory starts at "base". */
static bool add_command(database *found, const json_t *entry, const char *base, json_t *seen,
                        fp_arena *arena)
{
  const char *directory = json_string_value(json_object_get(entry, "directory"));
  const char *name = json_string_value(json_object_get(entry, "file"));
  word_list words = words_of(entry, arena);
  if (!directory || !name || !words.count)
    return false;
  const char *folder = fp_arena_printf(arena, "%s", path_from(base, directory, arena));
  const char *path = plain_path(path_from(folder, name, arena), arena);
  invocation command = read_invocation(words, folder, arena);
  if (!compiles_c(&command, name)) {
    found->other_languages++;
  } else if (!json_object_get(seen, path)) {
    arena->failed |= json_object_set_new_nocheck(seen, path, json_true()) != 0;
    FP_PUSH(
        arena, found->files,
        (compilation){fp_arena_printf(arena, "%s", path), reading_flags(&command, folder, arena)});
  }
  return true;
}

static void skip_byte_order_mark(FILE *stream)
{
  char start[4] = "";
  if (!fgets(start, sizeof start, stream) || !fp_byte_order_mark(start))
    fseek(stream, 0, SEEK_SET);
}

/* libclang's reader would prefer a compile_flags.txt in the same folder. */
static bool add_commands(database *found, FILE *stream, const char *base, fp_arena *arena,
                         fp_error *error)
{
  json_error_t syntax;
  skip_byte_order_mark(stream);
  json_t *entries = json_loadf(stream, 0, &syntax);
  if (!entries)
    return fp_fail(error, FP_BAD_INPUT, "%s is not a compilation database: line %d: %s",
                   found->path, syntax.line, syntax.text);
  json_t *seen = json_object();
  bool is_valid = json_is_array(entries);
  for (size_t i = 0; is_valid && i < json_array_size(entries); i++)
    is_valid = add_command(found, json_array_get(entries, i), base, seen, arena);
  json_decref(seen);
  json_decref(entries);
  if (arena->failed)
    return fp_fail_memory(error);
  return is_valid || fp_fail(error, FP_BAD_INPUT,
                             "%s is not a compilation database: it must list objects with a "
                             "directory, a file and a command",
                             found->path);
}

static int by_path(const void *first, const void *second)
{
  return strcmp(((const compilation *)first)->path, ((const compilation *)second)->path);
}

bool read_database(const char *folder, database *found, fp_arena *arena, fp_error *error)
{
  if (strcmp(basename(folder), file_name) == 0)
    folder = fp_arena_printf(arena, "%.*s", (int)(strlen(folder) - strlen(file_name)), folder);
  folder = *folder ? folder : ".";
  *found = (database){
      .path = fp_arena_printf(arena, ends_with(folder, "/") ? "%s%s" : "%s/%s", folder, file_name)};
  FILE *stream = fopen(found->path, "rb");
  if (!stream)
    return fp_fail(error, FP_BAD_INPUT,
                   "cannot read %s: %s (CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON; "
                   "for make, use 'bear -- make')",
                   found->path, strerror(errno));
  bool is_read = add_commands(found, stream, folder, arena, error);
  fclose(stream);
  if (!is_read)
    return false;
  if (!found->files.count)
    return fp_fail(error, FP_BAD_INPUT, "%s lists no C file", found->path);
  qsort(found->files.items, found->files.count, sizeof(compilation), by_path);
  return true;
}

const compilation *find_compilation(const database *build, const char *path, fp_error *error)
{
  fp_arena arena = {0};
  compilation wanted = {.path = plain_path(path, &arena)};
  const compilation *file =
      bsearch(&wanted, build->files.items, build->files.count, sizeof wanted, by_path);
  fp_arena_clear(&arena);
  if (!file)
    fp_fail(error, FP_BAD_INPUT, "%s is not among the C files of %s", path, build->path);
  return file;
}
