/* Users' text in JSON. */
#ifndef FP_SUPPORT_JSON_H
#define FP_SUPPORT_JSON_H

#include <jansson.h>

/* A string from the user's files, which need not be UTF-8: other bytes become '?'. */
json_t *fp_json_text(const char *text);

#endif
