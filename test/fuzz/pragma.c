/* The first two lines are the bodies of the macros A and B. The others are pragmas above one loop.
 */
#include "region/pragma.h"
#include "fuzz.h"

#include <string.h>

static const char *body_of(const char *name, void *user)
{
  const char **bodies = (const char **)user;
  return (name[0] == 'A' || name[0] == 'B') && !name[1] ? bodies[name[0] - 'A'] : NULL;
}

static void require_sound(const fp_pragma *pragma)
{
  const fp_request *request = &pragma->request;
  REQUIRE(request->is_off || request->tile_count || pragma->assumed.count);
  REQUIRE(!(request->is_off && request->tile_count) && request->tile_count <= FP_MAX_DEPTH);
  for (unsigned i = 0; i < request->tile_count; i++)
    REQUIRE(request->tiles[i] >= 1 && request->tiles[i] <= FP_MAX_TILE);
  for (size_t i = 0; i < pragma->assumed.count; i++)
    REQUIRE(*pragma->assumed.items[i].name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  char *text = strndup((const char *)data, size), *rest = text;
  const char *bodies[2];
  for (size_t i = 0; i < FP_LENGTH(bodies); i++)
    bodies[i] = strsep(&rest, "\n");
  fp_macros macros = {body_of, (void *)bodies};
  fp_arena arena = {0};
  fp_pragma pragma = {0};
  fp_error error = {0};
  while (rest && is_accepted(fp_pragma_parse(&pragma, strsep(&rest, "\n"), &macros, &arena, &error),
                             &error))
    require_sound(&pragma);
  fp_arena_clear(&arena);
  free(text);
  return 0;
}
