/* A string that grows, and questions about strings. */
#ifndef FP_SUPPORT_TEXT_H
#define FP_SUPPORT_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed text is empty and ready. A failure sticks, and shows in fp_text_finish. */
typedef struct {
  char *data;
  size_t length, capacity;
  bool failed;
} fp_text;

void fp_text_printf(fp_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Append a string from malloc and free it. NULL counts as a failure. */
void fp_text_adopt(fp_text *text, char *take);

/* Give the string to the caller to free, or NULL if anything failed. "text" is empty again. */
char *fp_text_finish(fp_text *text);

bool fp_has_string(const char *const *strings, size_t count, const char *wanted);
/* The same for an FP_LIST. */
#define FP_HAS_STRING(list, wanted) fp_has_string((list).items, (list).count, wanted)

/* How many bytes at the start are UTF-8's byte order mark: three or none. */
size_t fp_byte_order_mark(const char *text);

/* Can it be part of an identifier, in GNU C and UTF-8? */
bool fp_is_word_byte(char c);

#endif
