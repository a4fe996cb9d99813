#include "report/json.h"

#include "support/text.h"

void fp_json_put(fp_json_writer *writer, json_t *object, const char *key, json_t *value)
{
  writer->failed |= json_object_set_new(object, key, value) != 0;
}

void fp_json_append(fp_json_writer *writer, json_t *array, json_t *value)
{
  writer->failed |= json_array_append_new(array, value) != 0;
}

bool fp_json_finish(fp_json_writer *writer)
{
  bool done = !writer->failed && !writer->arena.failed;
  fp_arena_clear(&writer->arena);
  return done;
}

json_t *fp_json_count(fp_wide count)
{
  const int64_t exact_in_double = INT64_C(1) << 53;
  if (count <= exact_in_double && count >= -exact_in_double)
    return json_integer((json_int_t)count);
  char digits[FP_WIDE_DIGITS];
  return json_string(fp_wide_text(count, digits));
}

static json_t *sizes_json(const fp_parameter *sizes, size_t count)
{
  json_t *object = json_object();
  for (const fp_parameter *size = sizes; count--; size++)
    json_object_set_new(object, size->name,
                        size->origin == FP_VALUE_UNKNOWN ? json_null()
                                                         : fp_json_count(size->value));
  return object;
}

/* An array's capacity only bounds a size. Return NULL if no size comes from one. */
static json_t *guesses_json(const fp_region *region)
{
  json_t *object = NULL;
  for (size_t i = 0; i < region->parameters.count; i++) {
    const fp_parameter *size = &region->parameters.items[i];
    if (size->origin != FP_VALUE_EXTENT)
      continue;
    object = object ? object : json_object();
    json_object_set_new(object, size->name, fp_json_count(size->value));
  }
  return object;
}

json_t *fp_json_region(const fp_region *region)
{
  return json_pack(
      "{so so si si so so* so*}", "function", fp_json_text(region->function), "file",
      fp_json_text(region->file), "line", region->position.line, "column", region->position.column,
      "parameters", sizes_json(region->parameters.items, region->parameters.count),
      "fixed_parameters",
      region->fixed.count ? sizes_json(region->fixed.items, region->fixed.count) : NULL,
      "guessed_parameters", guesses_json(region));
}

json_t *fp_json_reference(const fp_reference *reference)
{
  return json_pack("{si so so ss si si}", "id", reference->index, "text",
                   fp_json_text(reference->text), "array", fp_json_text(reference->array->name),
                   "kind", reference->kind == FP_READ ? "read" : "write", "line",
                   reference->position.line, "column", reference->position.column);
}

json_t *fp_json_document(json_t *regions, json_t *layouts, const fp_skipped *skipped,
                         size_t skipped_count)
{
  json_t *loops = json_array();
  for (size_t i = 0; i < skipped_count; i++)
    json_array_append_new(
        loops, json_pack("{so so si si so so}", "function", fp_json_text(skipped[i].function),
                         "file", fp_json_text(skipped[i].file), "line", skipped[i].position.line,
                         "column", skipped[i].position.column, "reason",
                         fp_json_text(skipped[i].reason), "hint", fp_json_text(skipped[i].hint)));
  return json_pack("{si so so so*}", "schema", FP_JSON_SCHEMA, "regions", regions, "skipped", loops,
                   "layouts", layouts);
}

char *fp_json_dump(json_t *take)
{
  fp_text text = {0};
  fp_text_adopt(&text, json_dumps(take, JSON_INDENT(2) | JSON_REAL_PRECISION(8)));
  fp_text_printf(&text, "\n");
  json_decref(take);
  return fp_text_finish(&text);
}

char *fp_json_report(json_t *regions, json_t *layouts, const fp_skipped *skipped,
                     size_t skipped_count)
{
  return fp_json_dump(fp_json_document(regions, layouts, skipped, skipped_count));
}
