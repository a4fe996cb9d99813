#include "profile/file/check.h"
#include "profile/file/file.h"
#include "profile/file/schema.h"

#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The way from the top of the file to a value: a key, or without one an index. */
typedef struct step {
  const struct step *before;
  const char *key;
  size_t index;
} step;

typedef struct {
  fp_profile *profile;
  fp_error *error;
} reader;

static const char *way_text(const step *at, fp_arena *arena)
{
  if (!at)
    return "";
  const char *before = way_text(at->before, arena);
  return at->key ? fp_arena_printf(arena, "%s%s%s", before, *before ? "." : "", at->key)
                 : fp_arena_printf(arena, "%s[%zu]", before, at->index);
}

static bool expected(const reader *r, const step *at, const char *what, const json_t *value)
{
  char *found = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_COMPACT);
  fp_fail(r->error, FP_BAD_INPUT, "%s: expected %s, not %.40s", way_text(at, &r->profile->arena),
          what, found ? found : "nothing");
  free(found);
  return false;
}

static bool read_record(const reader *r, const fp_stored_record *record, const json_t *json,
                        char *data, const step *at);

static bool read_items(const reader *r, const fp_stored_record *record, const json_t *list,
                       char *items, const step *at)
{
  for (size_t i = 0; i < json_array_size(list); i++)
    if (!read_record(r, record, json_array_get(list, i), items + (i * record->size),
                     &(step){at, NULL, i}))
      return false;
  return true;
}

static bool read_list(const reader *r, const fp_stored_record *record, const json_t *json, void *to,
                      const step *at)
{
  if (json && !json_is_array(json))
    return expected(r, at, "a list", json);
  size_t count = json_array_size(json);
  if (!count)
    return true;
  fp_stored_list list = {fp_arena_alloc(&r->profile->arena, count, record->size), count, count};
  if (!list.items)
    return fp_fail_memory(r->error);
  memcpy(to, &list, sizeof list);
  return read_items(r, record, json, list.items, at);
}

static bool read_levels(const reader *r, const fp_stored_record *record, const json_t *json,
                        void *to, const step *at)
{
  if ((json && !json_is_array(json)) || json_array_size(json) != r->profile->level_count)
    return expected(
        r, at, fp_arena_printf(&r->profile->arena, "a list of %u levels", r->profile->level_count),
        json);
  return read_items(r, record, json, to, at);
}

static bool is_whole(const json_t *json, int64_t least, int64_t most)
{
  return !json || (json_is_integer(json) && json_integer_value(json) >= least &&
                   json_integer_value(json) <= most);
}

static bool read_choice(const reader *r, const char *const *words, const json_t *json, unsigned *to,
                        const step *at)
{
  const char *word = json_string_value(json);
  for (*to = 0; word && words[*to]; ++*to)
    if (strcmp(words[*to], word) == 0)
      return true;
  return !json ||
         expected(r, at, fp_arena_printf(&r->profile->arena, "a word such as \"%s\"", words[1]),
                  json);
}

static bool read_name(const reader *r, const json_t *json, char *to, const step *at)
{
  size_t length = json_string_length(json);
  if (!length || length >= sizeof r->profile->levels->name)
    return expected(r, at, "a short name", json);
  memcpy(to, json_string_value(json), length);
  return true;
}

/* "json" is NULL if the field is absent. */
static bool read_value(const reader *r, const fp_stored_field *field, const json_t *json, void *to,
                       const step *at)
{
  switch (field->kind) {
  case FP_STORED_INTEGER:
    *(int64_t *)to = json_integer_value(json);
    return is_whole(json, INT64_MIN, INT64_MAX) || expected(r, at, "a whole number", json);
  case FP_STORED_COUNT:
    *(int64_t *)to = json_integer_value(json);
    return is_whole(json, 0, FP_MAX_PROFILE_COUNT) || expected(r, at, "a count", json);
  case FP_STORED_UNSIGNED:
    *(unsigned *)to = (unsigned)json_integer_value(json);
    return is_whole(json, 0, UINT_MAX) ||
           expected(r, at, "a whole number from 0 to 2^32 - 1", json);
  case FP_STORED_REAL:
    *(double *)to = json_number_value(json);
    return !json ||
           (json_is_number(json) && *(double *)to >= 0 && *(double *)to <= FP_MAX_PROFILE_COUNT) ||
           expected(r, at, "a number from 0 to 2^56", json);
  case FP_STORED_FLAG:
    *(bool *)to = json_is_true(json);
    return !json || json_is_boolean(json) || expected(r, at, "true or false", json);
  case FP_STORED_TEXT:
    *(const char **)to = json_is_string(json)
                             ? fp_arena_printf(&r->profile->arena, "%s", json_string_value(json))
                             : "";
    return !json || json_is_string(json) || expected(r, at, "a string", json);
  case FP_STORED_NAME:
    return read_name(r, json, to, at);
  case FP_STORED_CHOICE:
    return read_choice(r, field->words, json, to, at);
  case FP_STORED_RECORD:
    return read_record(r, field->record, json, to, at);
  case FP_STORED_LIST:
    return read_list(r, field->record, json, to, at);
  case FP_STORED_LEVELS:
    return read_levels(r, field->record, json, to, at);
  }
  return false;
}

static bool read_record(const reader *r, const fp_stored_record *record, const json_t *json,
                        char *data, const step *at)
{
  if (json && json_typeof(json) != (record->is_tuple ? JSON_ARRAY : JSON_OBJECT))
    return expected(r, at, record->is_tuple ? "a list" : "an object", json);
  for (size_t i = 0; record->fields[i].key; i++) {
    const fp_stored_field *field = &record->fields[i];
    const json_t *value =
        record->is_tuple ? json_array_get(json, i) : json_object_get(json, field->key);
    step here = {at, field->key, 0};
    if (record->is_tuple && !value)
      return expected(r, &here, "a value", NULL);
    if (!read_value(r, field, value, data + field->offset, &here))
      return false;
  }
  return true;
}

static bool read_root(fp_profile *profile, const json_t *root, fp_error *error)
{
  json_int_t version = json_integer_value(json_object_get(root, FP_PROFILE_MARK));
  if (version < 1)
    return fp_fail(error, FP_BAD_INPUT,
                   "not a profile: it has no version in \"%s\" ('footprint profile' writes one)",
                   FP_PROFILE_MARK);
  if (version > FP_PROFILE_VERSION)
    return fp_fail(error, FP_BAD_INPUT,
                   "version %lld needs a newer Footprint: this one reads up to version %d", version,
                   FP_PROFILE_VERSION);
  size_t levels = json_array_size(json_object_get(root, "levels"));
  if (levels > FP_MAX_CACHES)
    return fp_fail(error, FP_BAD_INPUT, "levels: there can be at most %d", FP_MAX_CACHES);
  profile->level_count = (unsigned)levels;
  return read_record(&(reader){profile, error}, &fp_profile_schema, root, (char *)profile, NULL) &&
         fp_profile_check(profile, error) && (!profile->arena.failed || fp_fail_memory(error));
}

static bool skip_byte(FILE *stream, int wanted, int *next)
{
  if (*next != wanted)
    return false;
  *next = getc(stream);
  return true;
}

/* Read past a byte order mark, and return the byte after it. */
static int first_byte(FILE *stream)
{
  int next = getc(stream);
  if (skip_byte(stream, 0xEF, &next) && skip_byte(stream, 0xBB, &next))
    skip_byte(stream, 0xBF, &next);
  return next;
}

static bool is_blank(int byte)
{
  return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static json_t *parse(FILE *stream, const char *path, fp_error *error)
{
  int first = first_byte(stream);
  json_error_t problem = {0};
  bool may_be_json = (first == '{' || is_blank(first)) && ungetc(first, stream) == first;
  json_t *root = may_be_json ? json_loadf(stream, JSON_REJECT_DUPLICATES, &problem) : NULL;
  if (root)
    return root;
  if (ferror(stream))
    fp_fail(error, FP_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
  else if (!may_be_json)
    fp_fail(error, FP_BAD_INPUT, "%s:1:1: not a profile%s ('footprint profile' writes one)", path,
            first == EOF ? ": the file is empty" : "");
  else
    fp_fail(error, FP_BAD_INPUT, "%s:%d:%d: the profile is %s: %s", path, problem.line,
            problem.column, feof(stream) ? "cut short" : "damaged, or this is not one",
            problem.text);
  return NULL;
}

bool fp_profile_read(fp_profile *profile, const char *path, fp_error *error)
{
  *profile = (fp_profile){0};
  FILE *stream = fopen(path, "rb");
  if (!stream)
    return fp_fail(error, FP_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
  json_t *root = parse(stream, path, error);
  fclose(stream);
  fp_error problem = {0};
  bool done = root && (read_root(profile, root, &problem) ||
                       fp_fail(error, FP_BAD_INPUT, "%s: %s", path, problem.message));
  json_decref(root);
  return done;
}

bool fp_is_profile(const char *path)
{
  struct stat status;
  /* Looking into a pipe would use up its start. */
  FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
  if (!stream)
    return false;
  int byte = first_byte(stream);
  while (is_blank(byte))
    byte = getc(stream);
  fclose(stream);
  return byte == '{';
}
