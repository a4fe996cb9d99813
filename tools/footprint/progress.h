/* A progress bar on standard error, if that is a terminal. */
#ifndef FP_TOOL_PROGRESS_H
#define FP_TOOL_PROGRESS_H

#include <stddef.h>

void show_progress(size_t done, size_t total);
/* "share" runs from 0 to 1. */
void show_share(double share, const char *label);
void clear_progress(void);

#endif
