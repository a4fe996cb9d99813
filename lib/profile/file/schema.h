/* The fields of a profile file, for the reader and the writer alike. */
#ifndef FP_PROFILE_FILE_SCHEMA_H
#define FP_PROFILE_FILE_SCHEMA_H

#include "profile/file/profile.h"

/* Readers pass over fields that they do not know, and take absent ones as zero or empty. So the
 * version rises only if an old reader would give wrong numbers. */
enum { FP_PROFILE_VERSION = 1 };
#define FP_PROFILE_MARK "footprint_profile"

typedef enum {
  FP_STORED_INTEGER,  /* int64_t */
  FP_STORED_COUNT,    /* int64_t, not negative */
  FP_STORED_UNSIGNED, /* unsigned */
  FP_STORED_REAL,     /* double, not negative */
  FP_STORED_FLAG,     /* bool */
  FP_STORED_TEXT,     /* const char * */
  FP_STORED_NAME,     /* a cache's name */
  FP_STORED_CHOICE,   /* an enum, as one of "words" */
  FP_STORED_RECORD,   /* a struct */
  FP_STORED_LIST,     /* an FP_LIST of structs */
  FP_STORED_LEVELS,   /* FP_MAX_CACHES structs, of which the profile's "level_count" are used */
} fp_stored_kind;

typedef struct {
  const char *key;
  fp_stored_kind kind;
  size_t offset;
  const struct fp_stored_record *record;
  const char *const *words; /* NULL ends them */
} fp_stored_field;

typedef struct fp_stored_record {
  size_t size;
  const fp_stored_field *fields; /* one with no key ends them */
  bool is_tuple;                 /* an array of the values in order, which is shorter */
} fp_stored_record;

/* Any FP_LIST, copied with memcpy. */
typedef FP_LIST(char) fp_stored_list;

extern const fp_stored_record fp_profile_schema;

#endif
