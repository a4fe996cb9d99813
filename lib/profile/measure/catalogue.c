#include "profile/measure/catalogue.h"

#include "profile/measure/windows.h"
#include "runtime/profile/records.h"

#include <stdlib.h>

static bool add_object(fp_catalogue *catalogue, fp_object object)
{
  return FP_PUSH(&catalogue->profile->arena, catalogue->profile->objects, object) &&
         FP_PUSH(catalogue->arena, catalogue->starts, 0);
}

bool fp_catalogue_start(fp_catalogue *catalogue, fp_profile *profile, fp_arena *arena)
{
  *catalogue = (fp_catalogue){
      .arena = arena, .profile = profile, .modules = json_object(), .numbers = json_object()};
  return catalogue->modules && catalogue->numbers && fp_blocks_start(&catalogue->blocks, arena) &&
         fp_table_start(&catalogue->cell_numbers, sizeof(uint32_t), arena) &&
         fp_table_start(&catalogue->heap_numbers, sizeof(uint32_t), arena) &&
         add_object(catalogue, (fp_object){.kind = FP_OBJECT_OTHER, .name = "(other)"});
}

void fp_catalogue_clear(fp_catalogue *catalogue)
{
  fp_blocks_clear(&catalogue->blocks);
  json_decref(catalogue->modules);
  json_decref(catalogue->numbers);
}

static bool reach_entry(fp_catalogue *catalogue, size_t id)
{
  fp_catalogue_entry blank = {.block = &catalogue->nowhere,
                              .object = FP_NO_INDEX,
                              .site = FP_NO_INDEX,
                              .variable = FP_NO_INDEX};
  while (catalogue->entries.count <= id)
    if (!FP_PUSH(catalogue->arena, catalogue->entries, blank))
      return false;
  return true;
}

bool fp_add_module(fp_catalogue *catalogue, uint32_t first_id, const char *description)
{
  json_t *entries = json_object_get(catalogue->modules, description);
  if (!entries && (entries = json_loads(description, 0, NULL)) &&
      json_object_set_new_nocheck(catalogue->modules, description, entries) != 0)
    return false;
  for (size_t i = 0; i < json_array_size(entries) && first_id + i < FP_UNANNOUNCED; i++) {
    if (!reach_entry(catalogue, first_id + i))
      return false;
    fp_catalogue_entry *entry = &catalogue->entries.items[first_id + i];
    entry->description = json_array_get(entries, i);
    entry->bytes = json_integer_value(json_object_get(entry->description, "bytes"));
    entry->is_write = json_is_true(json_object_get(entry->description, "write"));
    entry->is_for_caller = json_is_true(json_object_get(entry->description, "for_caller"));
  }
  return true;
}

bool fp_add_moved_access(fp_catalogue *catalogue, uint32_t new_id, uint32_t id, uint32_t caller)
{
  const fp_catalogue_entry *entries = catalogue->entries.items;
  const json_t *call = caller < catalogue->entries.count ? entries[caller].description : NULL;
  json_t *at = json_array_get(json_object_get(call, "call"), 0);
  json_t *module = json_pack("[o]", json_copy(entries[id].description));
  json_t *moved = json_array_get(module, 0);
  json_object_del(moved, "for_caller");
  char *text = !at || json_object_set(moved, "at", at) == 0 ? json_dumps(module, 0) : NULL;
  bool done = text && fp_add_module(catalogue, new_id, text);
  free(text);
  json_decref(module);
  return done;
}

static const char *text_of(fp_catalogue *catalogue, const json_t *string)
{
  return json_is_string(string)
             ? fp_arena_printf(&catalogue->profile->arena, "%s", json_string_value(string))
             : "";
}

static fp_code_place place_of(fp_catalogue *catalogue, const json_t *at)
{
  return (fp_code_place){.file = text_of(catalogue, json_array_get(at, 0)),
                         .function = text_of(catalogue, json_array_get(at, 1)),
                         .line = json_integer_value(json_array_get(at, 2)),
                         .column = json_integer_value(json_array_get(at, 3)),
                         .text = ""};
}

/* Return the number that "description" was given before, or give it "next". */
static uint32_t number_of(fp_catalogue *catalogue, const json_t *description, size_t next)
{
  const char *key = fp_arena_adopt(catalogue->arena, json_dumps(description, JSON_COMPACT));
  const json_t *known = key ? json_object_get(catalogue->numbers, key) : NULL;
  if (key && !known)
    catalogue->arena->failed |=
        json_object_set_new_nocheck(catalogue->numbers, key, json_integer((json_int_t)next)) != 0;
  return known ? (size_t)json_integer_value(known) : next;
}

static bool name_site(fp_catalogue *catalogue, fp_catalogue_entry *entry)
{
  fp_profile *profile = catalogue->profile;
  entry->site = number_of(catalogue, entry->description, profile->sites.count);
  if (entry->site < profile->sites.count)
    return true;
  fp_access_site site = {place_of(catalogue, json_object_get(entry->description, "at")),
                         entry->bytes, entry->is_write,
                         json_is_true(json_object_get(entry->description, "indirect"))};
  return FP_PUSH(&profile->arena, profile->sites, site);
}

uint32_t fp_add_traced_site(fp_catalogue *catalogue, const char *instruction, bool is_write)
{
  fp_profile *profile = catalogue->profile;
  size_t id = catalogue->entries.count;
  fp_access_site site = {.place = {.file = "",
                                   .function = fp_arena_printf(&profile->arena, "%s", instruction),
                                   .text = ""},
                         .is_write = is_write};
  if (!reach_entry(catalogue, id) || !FP_PUSH(&profile->arena, profile->sites, site))
    return FP_NO_INDEX;
  catalogue->entries.items[id].is_write = is_write;
  catalogue->entries.items[id].site = profile->sites.count - 1;
  return id;
}

bool fp_choose_cell(fp_catalogue *catalogue, fp_catalogue_entry *entry, uint32_t object)
{
  if (entry->site == FP_NO_INDEX && !name_site(catalogue, entry))
    return false;
  uint32_t *number = fp_table_get(&catalogue->cell_numbers, (uint64_t)entry->site << 32 | object);
  if (!number)
    return false;
  if (!*number && FP_PUSH(catalogue->arena, catalogue->cells, (fp_cell_key){entry->site, object}))
    *number = catalogue->cells.count;
  entry->object = object;
  entry->cell = *number - 1;
  return *number != 0;
}

/* Return the object with that description, which is added if it is new. Past the most objects that
 * the shadow can tell apart, it is 0. */
static uint32_t object_of(fp_catalogue *catalogue, const json_t *description, fp_object_kind kind)
{
  fp_profile *profile = catalogue->profile;
  size_t next = profile->objects.count < FP_MOST_OBJECTS ? profile->objects.count : 0;
  uint32_t number = number_of(catalogue, description, next);
  if (number < profile->objects.count)
    return number;
  const char *key = kind == FP_OBJECT_STACK ? "stack" : "global";
  fp_object object = {.kind = kind, .name = text_of(catalogue, json_object_get(description, key))};
  if (kind != FP_OBJECT_HEAP)
    FP_PUSH(&profile->arena, object.path, place_of(catalogue, json_object_get(description, "at")));
  for (size_t i = 0; i < json_array_size(description); i++)
    FP_PUSH(&profile->arena, object.path, place_of(catalogue, json_array_get(description, i)));
  return add_object(catalogue, object) ? number : 0;
}

static bool add_block(fp_catalogue *catalogue, uint32_t number, uint64_t start, uint64_t bytes)
{
  fp_object *object = &catalogue->profile->objects.items[number];
  object->blocks++;
  object->bytes = (int64_t)bytes > object->bytes ? (int64_t)bytes : object->bytes;
  catalogue->starts.items[number] = start;
  return fp_add_block(&catalogue->blocks, start, bytes, number);
}

bool fp_add_variable(fp_catalogue *catalogue, uint64_t id, uint64_t start, uint64_t bytes)
{
  fp_catalogue_entry *entry = id < catalogue->entries.count ? &catalogue->entries.items[id] : NULL;
  if (!entry || !entry->description)
    return true;
  if (entry->variable == FP_NO_INDEX)
    entry->variable = object_of(catalogue, entry->description,
                                json_object_get(entry->description, "stack") ? FP_OBJECT_STACK
                                                                             : FP_OBJECT_GLOBAL);
  return add_block(catalogue, entry->variable, start, bytes);
}

static bool is_in_function_of(const json_t *place, const json_t *path)
{
  for (size_t i = 0; i < json_array_size(path); i++)
    if (json_equal(json_array_get(json_array_get(path, i), 0), json_array_get(place, 0)) &&
        json_equal(json_array_get(json_array_get(path, i), 1), json_array_get(place, 1)))
      return true;
  return false;
}

/* A function stands once in a path, so that recursion does not split an object. */
static json_t *path_of(const fp_catalogue *catalogue, const uint64_t *calls, size_t call_count)
{
  json_t *path = json_array();
  /* Where a path ends, its ids are 0, and that is never a call's. */
  for (const uint64_t *id = calls; id < calls + call_count; id++) {
    if (!*id || *id >= catalogue->entries.count)
      continue;
    const json_t *places = json_object_get(catalogue->entries.items[*id].description, "call");
    for (size_t i = 0; i < json_array_size(places); i++)
      if (!is_in_function_of(json_array_get(places, i), path))
        json_array_append(path, json_array_get(places, i));
  }
  return path;
}

bool fp_add_allocation(fp_catalogue *catalogue, const uint64_t *calls, size_t call_count,
                       uint64_t start, uint64_t bytes)
{
  uint64_t hash = 0;
  for (size_t i = 0; i < call_count; i++)
    hash = (hash ^ hash >> 32 ^ calls[i]) * FP_GOLDEN;
  uint32_t *number = fp_table_get(&catalogue->heap_numbers, hash);
  if (number && !*number) {
    json_t *path = path_of(catalogue, calls, call_count);
    *number = 1 + object_of(catalogue, path, FP_OBJECT_HEAP);
    json_decref(path);
  }
  return number && add_block(catalogue, *number - 1, start, bytes);
}
