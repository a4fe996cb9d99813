#include "support/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fp_text_adopt(fp_text *text, char *take)
{
  if (!take) {
    text->failed = true;
    return;
  }
  size_t length = strlen(take);
  if (text->length + length >= text->capacity) {
    size_t capacity = 2 * (text->length + length) + 1;
    char *grown = realloc(text->data, capacity);
    if (grown) {
      text->data = grown;
      text->capacity = capacity;
    } else {
      text->failed = true;
    }
  }
  if (!text->failed) {
    memcpy(text->data + text->length, take, length + 1);
    text->length += length;
  }
  free(take);
}

void fp_text_printf(fp_text *text, const char *format, ...)
{
  char *piece;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&piece, format, arguments);
  va_end(arguments);
  fp_text_adopt(text, length < 0 ? NULL : piece);
}

char *fp_text_finish(fp_text *text)
{
  fp_text done = *text;
  *text = (fp_text){0};
  if (done.failed) {
    free(done.data);
    return NULL;
  }
  return done.data ? done.data : strdup("");
}

bool fp_has_string(const char *const *strings, size_t count, const char *wanted)
{
  for (size_t i = 0; i < count; i++)
    if (strcmp(strings[i], wanted) == 0)
      return true;
  return false;
}

size_t fp_byte_order_mark(const char *text)
{
  static const char mark[] = "\xEF\xBB\xBF";
  return strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

bool fp_is_word_byte(char c)
{
  return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80);
}
