#include "profile/file/file.h"
#include "profile/file/schema.h"
#include "support/json.h"
#include "support/text.h"

#include <string.h>

typedef struct {
  unsigned level_count;
  bool failed;
} writer;

static json_t *record_json(writer *w, const fp_stored_record *record, const char *data);

static json_t *list_json(writer *w, const fp_stored_record *record, const char *items, size_t count)
{
  json_t *list = json_array();
  for (size_t i = 0; i < count; i++)
    w->failed |=
        json_array_append_new(list, record_json(w, record, items + (i * record->size))) != 0;
  return list;
}

static json_t *value_json(writer *w, const fp_stored_field *field, const void *at)
{
  fp_stored_list list;
  switch (field->kind) {
  case FP_STORED_INTEGER:
  case FP_STORED_COUNT:
    return json_integer(*(const int64_t *)at);
  case FP_STORED_UNSIGNED:
    return json_integer(*(const unsigned *)at);
  case FP_STORED_REAL:
    return json_real(*(const double *)at);
  case FP_STORED_FLAG:
    return json_boolean(*(const bool *)at);
  case FP_STORED_TEXT:
    return fp_json_text(*(const char *const *)at ? *(const char *const *)at : "");
  case FP_STORED_NAME:
    return fp_json_text(at);
  case FP_STORED_CHOICE:
    return json_string(field->words[*(const unsigned *)at]);
  case FP_STORED_RECORD:
    return record_json(w, field->record, at);
  case FP_STORED_LEVELS:
    return list_json(w, field->record, at, w->level_count);
  case FP_STORED_LIST:
    memcpy(&list, at, sizeof list);
    return list_json(w, field->record, list.items, list.count);
  }
  return NULL;
}

static bool is_empty(const json_t *value)
{
  return value && !json_is_true(value) && json_number_value(value) == 0 &&
         !json_string_length(value) && !json_array_size(value) && !json_object_size(value);
}

static json_t *record_json(writer *w, const fp_stored_record *record, const char *data)
{
  json_t *json = record->is_tuple ? json_array() : json_object();
  for (const fp_stored_field *field = record->fields; field->key; field++) {
    json_t *value = value_json(w, field, data + field->offset);
    if (record->is_tuple)
      w->failed |= json_array_append_new(json, value) != 0;
    else if (is_empty(value))
      json_decref(value);
    else
      w->failed |= json_object_set_new(json, field->key, value) != 0;
  }
  return json;
}

char *fp_profile_text(const fp_profile *profile, fp_error *error)
{
  writer w = {.level_count = profile->level_count};
  json_t *root = json_pack("{si}", FP_PROFILE_MARK, FP_PROFILE_VERSION);
  w.failed |=
      json_object_update_new(root, record_json(&w, &fp_profile_schema, (const char *)profile)) != 0;
  fp_text text = {.failed = w.failed};
  fp_text_adopt(&text, json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(12)));
  fp_text_printf(&text, "\n");
  json_decref(root);
  char *result = fp_text_finish(&text);
  if (!result)
    fp_fail_memory(error);
  return result;
}
