#include "support/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Small objects share blocks, which double in size. ASan sees an overrun only if they do not. */
#ifdef FP_SANITIZED
enum { FIRST_BLOCK = 0, LARGEST_BLOCK = 0 };
#else
enum { FIRST_BLOCK = 512, LARGEST_BLOCK = 32768 };
#endif

struct fp_arena_block {
  struct fp_arena_block *next;
  size_t used, size;
  max_align_t data[];
};

static void *fail(fp_arena *arena)
{
  arena->failed = true;
  return NULL;
}

/* A large object's block goes behind the first, which may still have room. */
static void *allocate_alone(fp_arena *arena, size_t bytes)
{
  struct fp_arena_block *block = calloc(1, sizeof *block + bytes);
  if (!block)
    return fail(arena);
  struct fp_arena_block **link = arena->blocks ? &arena->blocks->next : &arena->blocks;
  block->next = *link;
  *link = block;
  return block->data;
}

static bool add_block(fp_arena *arena, size_t least)
{
  size_t size = arena->blocks && arena->blocks->size ? 2 * arena->blocks->size : FIRST_BLOCK;
  size = size > LARGEST_BLOCK ? LARGEST_BLOCK : size < least ? least : size;
  struct fp_arena_block *block = malloc(sizeof *block + size);
  if (block) {
    *block = (struct fp_arena_block){arena->blocks, 0, size};
    arena->blocks = block;
  }
  return block != NULL;
}

void *fp_arena_alloc(fp_arena *arena, size_t count, size_t size)
{
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
    return fail(arena);
  if (bytes + 1 > LARGEST_BLOCK / 4)
    return allocate_alone(arena, bytes);
  /* Even an empty object has an address of its own. */
  size_t room = ((bytes ? bytes - 1 : 0) | (_Alignof(max_align_t) - 1)) + 1;
  bool fits = arena->blocks && arena->blocks->size - arena->blocks->used >= room;
  if (!fits && !add_block(arena, room))
    return fail(arena);
  char *object = (char *)arena->blocks->data + arena->blocks->used;
  arena->blocks->used += room;
  return memset(object, 0, bytes);
}

const char *fp_arena_adopt(fp_arena *arena, char *take)
{
  if (!take)
    return NULL;
  size_t size = strlen(take) + 1;
  char *copy = fp_arena_alloc(arena, size, 1);
  if (copy)
    memcpy(copy, take, size);
  free(take);
  return copy ? copy : "";
}

const char *fp_arena_printf(fp_arena *arena, const char *format, ...)
{
  char *text;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length >= 0)
    return fp_arena_adopt(arena, text);
  arena->failed = true;
  return "";
}

bool fp_arena_reserve(fp_arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
  if (count < *capacity)
    return true;
  size_t larger = count ? 2 * count : 4;
  void *old;
  void *grown = fp_arena_alloc(arena, larger, size);
  if (!grown)
    return false;
  memcpy((void *)&old, items, sizeof old);
  if (count)
    memcpy(grown, old, count * size);
  memcpy(items, (void *)&grown, sizeof grown);
  *capacity = larger;
  return true;
}

void fp_arena_clear(fp_arena *arena)
{
  while (arena->blocks) {
    struct fp_arena_block *next = arena->blocks->next;
    free(arena->blocks);
    arena->blocks = next;
  }
  arena->failed = false;
}
