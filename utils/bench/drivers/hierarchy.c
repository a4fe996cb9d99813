#include "hierarchy.h"

#include <stdlib.h>
#include <string.h>

enum { PRIVATE_WAYS = 8, SHARED_WAYS = 16 };

static bool cache_init(cache *self, uint64_t bytes, uint64_t ways)
{
  *self = (cache){bytes / LINE_BYTES / ways, ways, NULL};
  if (self->sets && self->sets * ways * LINE_BYTES == bytes)
    self->lines = calloc(self->sets * ways, sizeof *self->lines);
  return self->lines != NULL;
}

static uint64_t *set_of(const cache *self, uint64_t line)
{
  return self->lines + (line % self->sets * self->ways);
}

/* Make "line" its set's newest. Return the line that gave way: itself on a hit. */
static uint64_t touch(cache *self, uint64_t line)
{
  uint64_t *set = set_of(self, line), moved = line;
  for (uint64_t way = 0; way < self->ways; way++) {
    uint64_t older = set[way];
    set[way] = moved;
    moved = older;
    if (moved == line)
      break;
  }
  return moved;
}

static bool invalidate(cache *self, uint64_t line)
{
  uint64_t *set = set_of(self, line);
  for (uint64_t way = 0; way < self->ways; way++)
    if (set[way] == line) {
      memmove(set + way, set + way + 1, (self->ways - way - 1) * sizeof *set);
      set[self->ways - 1] = 0;
      return true;
    }
  return false;
}

bool hierarchy_init(hierarchy *self, uint64_t private_bytes, uint64_t shared_bytes,
                    bool is_inclusive)
{
  *self = (hierarchy){.is_inclusive = is_inclusive};
  bool is_ready = cache_init(&self->shared, shared_bytes, SHARED_WAYS);
  for (int core = 0; core < CORES; core++)
    is_ready = is_ready && cache_init(&self->private[core], private_bytes, PRIVATE_WAYS);
  if (!is_ready)
    hierarchy_clear(self);
  return is_ready;
}

void hierarchy_clear(hierarchy *self)
{
  for (int core = 0; core < CORES; core++)
    free(self->private[core].lines);
  free(self->shared.lines);
  *self = (hierarchy){0};
}

void hierarchy_access(hierarchy *self, int core, uint64_t line)
{
  counts *own = &self->cores[core];
  own->accesses++;
  if (touch(&self->private[core], line) == line)
    return;
  own->private_misses++;
  uint64_t evicted = touch(&self->shared, line);
  if (evicted == line)
    return;
  own->shared_misses++;
  for (int each = 0; self->is_inclusive && evicted && each < CORES; each++)
    self->cores[each].victims += invalidate(&self->private[each], evicted);
}
