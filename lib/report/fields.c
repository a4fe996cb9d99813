#include "report/fields.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *fp_string_field(const json_t *object, const char *key)
{
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

double fp_number_of(const json_t *value)
{
  return json_is_string(value) ? strtod(json_string_value(value), NULL) : json_number_value(value);
}

double fp_number_field(const json_t *object, const char *key)
{
  return fp_number_of(json_object_get(object, key));
}

size_t fp_length_field(const json_t *object, const char *key)
{
  return json_array_size(json_object_get(object, key));
}

json_t *fp_item(const json_t *object, const char *key, size_t index)
{
  return json_array_get(json_object_get(object, key), index);
}

const char *fp_place_text(const json_t *object, fp_arena *arena)
{
  const char *file = fp_string_field(object, "file");
  double line = fp_number_field(object, "line");
  return line > 0
             ? fp_arena_printf(arena, "%s:%.0f:%.0f", file, line, fp_number_field(object, "column"))
             : file;
}

const char *fp_sizes_text(const json_t *region, fp_arena *arena)
{
  json_t *sizes = json_object_get(region, "parameters");
  const json_t *guesses = json_object_get(json_object_get(region, "cost"), "guessed_parameters");
  const char *text = "";
  for (void *at = json_object_iter(sizes); at; at = json_object_iter_next(sizes, at)) {
    const char *name = json_object_iter_key(at);
    const json_t *guess = json_object_get(guesses, name);
    guess = guess ? guess : json_object_get(json_object_get(region, "guessed_parameters"), name);
    const json_t *value = guess ? guess : json_object_iter_value(at);
    text = fp_arena_printf(arena, "%s%s%s", text, *text ? ", " : "", name);
    if (json_is_null(value))
      text = fp_arena_printf(arena, "%s unknown", text);
    else
      text = fp_arena_printf(arena, "%s = %.0f%s", text, fp_number_of(value), guess ? "?" : "");
  }
  return text;
}

const char *fp_rough_text(double count, fp_arena *arena)
{
  static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E"};
  size_t prefix = 0;
  for (; count >= 999.5 && prefix + 1 < FP_LENGTH(prefixes); prefix++)
    count /= 1000;
  return fp_arena_printf(arena, "%.3g%s", count, prefixes[prefix]);
}

const char *fp_shell_word(const char *word, fp_arena *arena)
{
  bool is_plain = *word != '\0';
  for (const char *letter = word; *letter; letter++)
    is_plain &= isalnum((unsigned char)*letter) || strchr("_-+=/.,:@", *letter);
  if (is_plain)
    return word;
  const char *quoted = "'";
  for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
    quoted = fp_arena_printf(arena, "%s%.*s'\\''", quoted, (int)(quote - word), word);
  return fp_arena_printf(arena, "%s%s'", quoted, word);
}
