#include "profile/measure/naming.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_TEXT = 300 };

/* Call "visit" with each of the profile's references to an object. */
static void visit_objects(fp_profile *profile, void (*visit)(unsigned *object, unsigned *numbers),
                          unsigned *numbers)
{
  for (size_t i = 0; i < profile->cells.count; i++)
    visit(&profile->cells.items[i].object, numbers);
  for (size_t i = 0; i < profile->affinities.count; i++) {
    visit(&profile->affinities.items[i].object, numbers);
    visit(&profile->affinities.items[i].other, numbers);
  }
  for (size_t i = 0; i < profile->windows.count; i++) {
    fp_reuse_window *window = &profile->windows.items[i];
    visit(&window->object, numbers);
    for (size_t share = 0; share < window->shares.count; share++)
      visit(&window->shares.items[share].object, numbers);
  }
}

/* NOLINTBEGIN(readability-non-const-parameter): the two share a signature. */
static void mark_used(unsigned *object, unsigned *numbers)
{
  numbers[*object] = 1;
}

static void renumber(unsigned *object, unsigned *numbers)
{
  *object = numbers[*object];
}
/* NOLINTEND(readability-non-const-parameter) */

static void drop_unused_objects(fp_profile *profile)
{
  unsigned *numbers = FP_NEW_ARRAY(&profile->arena, unsigned, profile->objects.count);
  if (!numbers)
    return;
  visit_objects(profile, mark_used, numbers);
  unsigned kept = 0;
  for (size_t i = 0; i < profile->objects.count; i++)
    if (numbers[i]) {
      profile->objects.items[kept] = profile->objects.items[i];
      numbers[i] = kept++;
    }
  profile->objects.count = kept;
  visit_objects(profile, renumber, numbers);
}

static int by_place(const void *a, const void *b)
{
  const fp_code_place *first = *(fp_code_place *const *)a;
  const fp_code_place *second = *(fp_code_place *const *)b;
  int order = strcmp(first->file, second->file);
  return order ? order : (first->line > second->line) - (first->line < second->line);
}

/* The places are in one file, in order. */
static void copy_lines(fp_code_place **places, size_t count, fp_arena *arena)
{
  struct stat status;
  bool is_regular = stat(places[0]->file, &status) == 0 && S_ISREG(status.st_mode);
  FILE *file = is_regular ? fopen(places[0]->file, "re") : NULL;
  if (!file)
    return;
  char *text = NULL;
  size_t capacity = 0;
  size_t next = 0;
  for (unsigned line = 1; next < count && getline(&text, &capacity, file) >= 0; line++)
    for (; next < count && places[next]->line <= line; next++) {
      size_t length = strcspn(text, "\r\n");
      if (places[next]->line == line && length <= LONGEST_TEXT)
        places[next]->text = fp_arena_printf(arena, "%.*s", (int)length, text);
    }
  free(text);
  fclose(file);
}

typedef FP_LIST(fp_code_place *) place_list;

static void read_sources(place_list places, fp_arena *arena)
{
  for (size_t first = 0, end = 0; first < places.count; first = end) {
    while (end < places.count && strcmp(places.items[end]->file, places.items[first]->file) == 0)
      end++;
    copy_lines(&places.items[first], end - first, arena);
  }
  const char *here = fp_arena_adopt(arena, getcwd(NULL, 0));
  size_t length = here ? strlen(here) : 0;
  for (size_t i = 0; i < places.count && length; i++)
    if (strncmp(places.items[i]->file, here, length) == 0 && places.items[i]->file[length] == '/')
      places.items[i]->file += length + 1;
}

static size_t before_spaces(const char *text, size_t end)
{
  while (end > 0 && isspace((unsigned char)text[end - 1]))
    end--;
  return end;
}

/* The variable, member or element that ends at "end", or NULL. */
static const char *name_before(const char *text, size_t end, fp_arena *arena)
{
  size_t start = end;
  for (int depth = 0; start > 0; start--) {
    char before = text[start - 1];
    depth += (before == ']') - (before == '[');
    if (depth <= 0 && strchr(" \t*&(),;{}", before))
      break;
  }
  return start < end ? fp_arena_printf(arena, "%.*s", (int)(end - start), text + start) : NULL;
}

/* What the call at "call" is assigned to, as in "mesh->x = malloc(...)", or NULL. */
static const char *assigned_name(const char *text, size_t call, fp_arena *arena)
{
  size_t end = call;
  while (end > 0 && !strchr("=;,{", text[end - 1]))
    end--;
  if (end < 2 || text[end - 1] != '=' || strchr("=!<>", text[end - 2]))
    return NULL;
  end = before_spaces(text, end - 1);
  /* A pointer to rows is declared as (*name)[n]. */
  size_t extents = end;
  for (const char *open;
       extents > 0 && text[extents - 1] == ']' && (open = memrchr(text, '[', extents));)
    extents = open - text;
  return name_before(
      text, extents > 0 && extents < end && text[extents - 1] == ')' ? extents - 1 : end, arena);
}

/* A container, as in "vector<int> cells(n)", ": cells(n)" or "cells.resize(n)", or NULL. */
static const char *container_name(const char *text, size_t call, fp_arena *arena)
{
  if (call > 0 && text[call - 1] == '.')
    return name_before(text, call - 1, arena);
  size_t before = before_spaces(text, call);
  size_t length = strcspn(text + call, "({ ;");
  return before > 0 && before < call && length && strchr(">:,", text[before - 1])
             ? fp_arena_printf(arena, "%.*s", (int)length, text + call)
             : NULL;
}

static const char *name_at(const fp_code_place *place, fp_arena *arena)
{
  if (!place->column || place->column > strlen(place->text))
    return NULL;
  const char *name = assigned_name(place->text, place->column - 1, arena);
  bool is_c = strcmp(strchrnul(basename(place->file), '.'), ".c") == 0;
  return name || is_c ? name : container_name(place->text, place->column - 1, arena);
}

static bool is_same_call(const fp_code_place *a, const fp_code_place *b)
{
  return a->line == b->line && a->column == b->column && strcmp(a->file, b->file) == 0;
}

/* Objects that come through one wrapper part ways further out. */
static size_t shared_depth(const fp_profile *profile, const fp_object *object)
{
  size_t deepest = 0;
  for (const fp_object *other = profile->objects.items;
       other < profile->objects.items + profile->objects.count; other++) {
    size_t depth = 0;
    while (other != object && depth < object->path.count && depth < other->path.count &&
           is_same_call(&object->path.items[depth], &other->path.items[depth]))
      depth++;
    deepest = depth > deepest ? depth : deepest;
  }
  return deepest;
}

/* The name is from the outermost assignment among the calls that it takes to tell the object from
 * the others, or else from the next one out. */
static const char *heap_name(fp_profile *profile, const fp_object *object)
{
  size_t depth = shared_depth(profile, object);
  const char *name = NULL;
  for (size_t i = 0; i < object->path.count && (i <= depth || !name); i++) {
    const char *assigned = name_at(&object->path.items[i], &profile->arena);
    bool is_member = name && (strstr(name, "->") || strchr(name, '.'));
    if (assigned && is_member)
      return fp_arena_printf(&profile->arena, "%s%s", assigned, name + strcspn(name, "-."));
    name = assigned ? assigned : name;
  }
  if (name || !object->path.count)
    return name ? name : "(heap)";
  const fp_code_place *call = &object->path.items[depth < object->path.count ? depth : 0];
  return fp_arena_printf(&profile->arena, "(heap at %s:%u)", basename(call->file), call->line);
}

void fp_name_profile(fp_profile *profile)
{
  drop_unused_objects(profile);
  place_list places = {0};
  for (size_t i = 0; i < profile->sites.count; i++)
    FP_PUSH(&profile->arena, places, &profile->sites.items[i].place);
  for (size_t i = 0; i < profile->objects.count; i++)
    for (size_t call = 0; call < profile->objects.items[i].path.count; call++)
      FP_PUSH(&profile->arena, places, &profile->objects.items[i].path.items[call]);
  if (places.count)
    qsort(places.items, places.count, sizeof *places.items, by_place);
  read_sources(places, &profile->arena);
  for (size_t i = 0; i < profile->objects.count; i++)
    if (profile->objects.items[i].kind == FP_OBJECT_HEAP)
      profile->objects.items[i].name = heap_name(profile, &profile->objects.items[i]);
}
