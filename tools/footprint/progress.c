#include "progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool can_redraw(void)
{
  const char *terminal = getenv("TERM");
  return isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
}

void show_share(double share, const char *label)
{
  static const char full[] = "##############################";
  int width = (int)strlen(full);
  if (can_redraw())
    fprintf(stderr, "\r[%-*.*s] %s", width, (int)(share * width), full, label);
}

void show_progress(size_t done, size_t total)
{
  char label[64];
  snprintf(label, sizeof label, "%zu/%zu files", done, total);
  show_share((double)done / (double)total, label);
}

void clear_progress(void)
{
  if (can_redraw())
    fputs("\r\033[K", stderr);
}
