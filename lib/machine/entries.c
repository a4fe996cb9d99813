#include "machine/entries.h"

#include "support/options.h"
#include <ctype.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *fp_entry(const fp_entries *f, const char *key)
{
  json_t *value = json_object_get(f->object, key);
  return json_is_null(value) ? NULL : value;
}

void fp_expected(const fp_entries *f, const char *key, const char *what)
{
  char *found = json_dumps(json_object_get(f->object, key), JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
  if (found)
    fp_fail(f->error, FP_BAD_INPUT, "%s%s: expected %s, not %.60s", f->place, key, what, found);
  else
    fp_fail(f->error, FP_BAD_INPUT, "%s%s is missing: expected %s", f->place, key, what);
  free(found);
}

static bool has_control_character(const char *text)
{
  while (*text && !iscntrl((unsigned char)*text))
    text++;
  return *text != '\0';
}

void fp_allow_only(const fp_entries *f, const char *const *keys)
{
  for (void *next = json_object_iter(f->object); next;
       next = json_object_iter_next(f->object, next)) {
    const char *key = json_object_iter_key(next);
    const char *const *known = keys;
    while (*known && strcmp(*known, key) != 0)
      known++;
    if (!*known)
      fp_fail(f->error, FP_BAD_INPUT, "%s%s: unknown field", f->place,
              has_control_character(key) ? "?" : key);
  }
}

bool fp_is_whole(const json_t *value, int64_t most)
{
  double number = json_number_value(value);
  return number >= 1 && number <= (double)most && number == floor(number);
}

int64_t fp_read_count(const fp_entries *f, const char *key, int64_t most, int64_t fallback)
{
  const json_t *value = fp_entry(f, key);
  if (fp_is_whole(value, most))
    return (int64_t)json_number_value(value);
  int64_t bytes = 0;
  if (json_is_string(value) && strstr(key, "bytes") &&
      fp_parse_bytes(json_string_value(value), &bytes) && bytes <= most)
    return bytes;
  if (!value && fallback)
    return fallback;
  char what[64];
  snprintf(what, sizeof what, "a whole number from 1 to %" PRId64, most);
  fp_expected(f, key, what);
  return 1;
}

int64_t fp_read_power_of_two(const fp_entries *f, const char *key, int64_t most, int64_t fallback)
{
  int64_t count = fp_read_count(f, key, most, fallback);
  if (count & (count - 1))
    fp_expected(f, key, "a power of two");
  return count;
}

const char *fp_read_label(const fp_entries *f, const char *key, size_t room)
{
  const char *name = json_string_value(fp_entry(f, key));
  if (name && *name && strlen(name) < room && !has_control_character(name))
    return name;
  char what[64];
  snprintf(what, sizeof what, "a line of text of 1 to %zu bytes", room - 1);
  fp_expected(f, key, what);
  return "";
}

fp_entries fp_entries_of_item(const fp_entries *f, const char *key, size_t index)
{
  fp_entries item = {.object = json_array_get(fp_entry(f, key), index), .error = f->error};
  snprintf(item.place, sizeof item.place, "%.24s%.16s[%zu].", f->place, key, index);
  if (!json_is_object(item.object))
    fp_fail(f->error, FP_BAD_INPUT, "%s%s[%zu]: expected an object", f->place, key, index);
  return item;
}

fp_entries fp_entries_of(const fp_entries *f, const char *key)
{
  fp_entries inner = {.object = fp_entry(f, key), .error = f->error};
  snprintf(inner.place, sizeof inner.place, "%.56s%.20s.", f->place, key);
  if (!json_is_object(inner.object))
    fp_expected(f, key, "an object");
  return inner;
}
