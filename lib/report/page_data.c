#include "report/page_data.h"

#include "report/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_TRAILING_LINES = 20 };

static unsigned last_known_line(const fp_region *region)
{
  unsigned last = region->position.line;
  for (size_t i = 0; i < region->statements.count; i++)
    if (region->statements.items[i]->position.line > last)
      last = region->statements.items[i]->position.line;
  for (size_t i = 0; i < region->references.count; i++)
    if (region->references.items[i]->position.line > last)
      last = region->references.items[i]->position.line;
  return last;
}

/* Braces in comments count too, which at worst shows a few lines more or fewer. */
static int braces_opened(const char *line)
{
  int depth = 0;
  for (; *line; line++)
    depth += (*line == '{') - (*line == '}');
  return depth;
}

bool fp_json_add_source(json_t *object, const fp_region *region)
{
  struct stat status;
  bool is_plain =
      region->position.line && stat(region->file, &status) == 0 && S_ISREG(status.st_mode);
  FILE *stream = is_plain ? fopen(region->file, "re") : NULL;
  if (!stream)
    return true;
  fp_json_writer w = {0};
  json_t *lines = json_array();
  unsigned last = last_known_line(region);
  int depth = 0;
  char *line = NULL;
  size_t capacity = 0;
  for (unsigned number = 1; number <= last + (depth > 0 ? MAX_TRAILING_LINES : 0) &&
                            getline(&line, &capacity, stream) >= 0;
       number++) {
    if (number < region->position.line)
      continue;
    depth += braces_opened(line);
    fp_json_append(
        &w, lines,
        fp_json_text(fp_arena_printf(&w.arena, "%.*s", (int)strcspn(line, "\r\n"), line)));
  }
  free(line);
  fclose(stream);
  fp_json_put(&w, object, "source",
              json_pack("{si so}", "first_line", region->position.line, "lines", lines));
  return fp_json_finish(&w);
}
