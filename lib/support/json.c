#include "support/json.h"

#include <stdlib.h>
#include <string.h>

json_t *fp_json_text(const char *text)
{
  json_t *string = json_string(text);
  char *ascii = string || !text ? NULL : strdup(text);
  if (!ascii)
    return string;
  for (unsigned char *byte = (unsigned char *)ascii; *byte; byte++)
    *byte = *byte < 0x80 ? *byte : '?';
  string = json_string(ascii);
  free(ascii);
  return string;
}
