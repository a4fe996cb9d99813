/* Reading the fields of a machine file's objects. A reader that fails sets "error", which keeps the
 * first, and returns something harmless. */
#ifndef FP_MACHINE_ENTRIES_H
#define FP_MACHINE_ENTRIES_H

#include "support/error.h"

#include <jansson.h>
#include <stdint.h>

typedef struct {
  json_t *object;
  char place[80]; /* such as "caches[1]." */
  fp_error *error;
} fp_entries;

#define FP_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Null counts as absent. */
json_t *fp_entry(const fp_entries *f, const char *key);

/* The object under "key", and one in the list under "key". */
fp_entries fp_entries_of(const fp_entries *f, const char *key);
fp_entries fp_entries_of_item(const fp_entries *f, const char *key, size_t index);

void fp_expected(const fp_entries *f, const char *key, const char *what);

/* A misspelt field would otherwise change the results without a word. */
void fp_allow_only(const fp_entries *f, const char *const *keys);

bool fp_is_whole(const json_t *value, int64_t most);

/* A field with no "fallback" is required. */
int64_t fp_read_count(const fp_entries *f, const char *key, int64_t most, int64_t fallback);
int64_t fp_read_power_of_two(const fp_entries *f, const char *key, int64_t most, int64_t fallback);

/* A line of text that fits "room" bytes. */
const char *fp_read_label(const fp_entries *f, const char *key, size_t room);

#endif
