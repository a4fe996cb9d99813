/* What a profile's cells and objects are called. */
#include "profile/file/losses.h"
#include "profile/file/spelling.h"
#include "report/profile.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { LONGEST_NAME = 48, LONGEST_PATH = 200, MOST_LISTED = 4 };

const char *fp_brief_text(fp_arena *arena, const char *text, size_t length, size_t most)
{
  char *brief = FP_NEW_ARRAY(arena, char, most + sizeof "...");
  if (!brief)
    return "";
  size_t used = 0;
  size_t at = 0;
  for (; at < length && used < most; at++)
    if ((unsigned char)text[at] > ' ' && text[at] != 0x7f)
      brief[used++] = text[at];
    else if (used && brief[used - 1] != ' ')
      brief[used++] = ' ';
  /* A character of several bytes goes whole or not at all. */
  for (size_t cut = at; cut < length && used && (text[cut] & 0xc0) == 0x80; cut--)
    used--;
  while (used && brief[used - 1] == ' ')
    used--;
  strcpy(brief + used, at < length ? "..." : ""); /* NOLINT: it has the room */
  return brief;
}

static const char *brief(fp_profile_report *r, const char *text, size_t most)
{
  return fp_brief_text(&r->arena, text, strlen(text), most);
}

static void note_file(fp_profile_report *r, const char *file)
{
  for (size_t i = r->files.count; i-- > 0;)
    if (strcmp(r->files.items[i], file) == 0)
      return;
  FP_PUSH(&r->arena, r->files, file);
}

/* The folders are left out unless another file has the same name. */
static const char *short_file(const fp_profile_report *r, const char *file)
{
  const char *name = basename(file);
  for (size_t i = 0; name != file && i < r->files.count; i++)
    if (strcmp(basename(r->files.items[i]), name) == 0 && strcmp(r->files.items[i], file) != 0)
      return file;
  return name;
}

const char *fp_line_label(fp_profile_report *r, const fp_code_place *place)
{
  if (!place->line)
    return *place->function ? brief(r, place->function, LONGEST_NAME) : "(unknown)";
  return fp_arena_printf(&r->arena, "%s:%u", brief(r, short_file(r, place->file), LONGEST_PATH),
                         place->line);
}

static bool is_same_line(const fp_code_place *a, const fp_code_place *b)
{
  return a->line == b->line && strcmp(a->file, b->file) == 0;
}

/* Namesakes are told apart by the first line on which their paths differ, or else by number. */
static const char *object_name(fp_profile_report *r, size_t index)
{
  const fp_object *objects = r->profile->objects.items;
  const fp_object *object = &objects[index];
  const char *name = *object->name ? brief(r, object->name, LONGEST_NAME) : "(unknown)";
  size_t needed = 0;
  for (const fp_object *other = objects; other < objects + r->profile->objects.count; other++) {
    if (other == object || strcmp(other->name, object->name) != 0)
      continue;
    size_t depth = 0;
    while (depth < object->path.count && depth < other->path.count &&
           is_same_line(&object->path.items[depth], &other->path.items[depth]))
      depth++;
    needed = depth + 1 > needed ? depth + 1 : needed;
  }
  if (needed > object->path.count)
    return fp_arena_printf(&r->arena, "%s#%zu", name, index);
  return needed ? fp_arena_printf(&r->arena, "%s@%s", name,
                                  fp_line_label(r, &object->path.items[needed - 1]))
                : name;
}

/* Whether "x[i]" or "mesh->x[i]" is spelt with the name of its object, "x". */
static bool starts_with_name(const char *text, const char *name)
{
  size_t length = strlen(name);
  return strncmp(text, name, length) == 0 && !isalnum((unsigned char)text[length]) &&
         text[length] != '_';
}

static const char *label_of(fp_profile_report *r, const fp_reference *reference, const char *line)
{
  const char *kind = reference->kind == FP_WRITE ? "write" : "read";
  if (r->profile->is_trace && reference->text == reference->array->name)
    return fp_arena_printf(&r->arena, "all %ss", kind);
  if (r->profile->is_trace)
    return fp_arena_printf(&r->arena, "%s (%s)", reference->text, kind);
  if (starts_with_name(reference->text, reference->array->name))
    return fp_arena_printf(&r->arena, "%s (%s, %s)", reference->text, kind, line);
  return fp_arena_printf(&r->arena, "%s (%s of %s, %s)", reference->text, kind,
                         reference->array->name, line);
}

static fp_reference reference_of(fp_profile_report *r, size_t index, fp_array *arrays)
{
  const fp_cell *cell = &r->profile->cells.items[index];
  const fp_access_site *site = &r->profile->sites.items[cell->site];
  fp_reference reference = {.index = (unsigned)index,
                            .text = arrays[cell->object].name,
                            .position = {.line = site->place.line, .column = site->place.column},
                            .array = &arrays[cell->object],
                            .kind = site->is_write ? FP_WRITE : FP_READ};
  fp_excerpt spelling = fp_access_spelling(&site->place);
  if (spelling.length) {
    reference.text = fp_brief_text(&r->arena, spelling.start, spelling.length, LONGEST_NAME);
    reference.position.column = (unsigned)(spelling.start - site->place.text) + 1;
  } else if (r->profile->is_trace && *site->place.function) {
    reference.text = fp_line_label(r, &site->place);
  }
  return reference;
}

void fp_name_cells(fp_profile_report *r)
{
  const fp_profile *profile = r->profile;
  for (size_t i = 0; i < profile->sites.count; i++)
    note_file(r, profile->sites.items[i].place.file);
  for (size_t i = 0; i < profile->objects.count; i++)
    for (size_t call = 0; call < profile->objects.items[i].path.count; call++)
      note_file(r, profile->objects.items[i].path.items[call].file);
  fp_array *arrays = FP_NEW_ARRAY(&r->arena, fp_array, profile->objects.count);
  fp_reference *references = FP_NEW_ARRAY(&r->arena, fp_reference, profile->cells.count);
  const char **labels = FP_NEW_ARRAY(&r->arena, const char *, profile->cells.count);
  for (size_t i = 0; i < profile->objects.count && !r->arena.failed; i++) {
    arrays[i] = (fp_array){.index = (unsigned)i, .name = object_name(r, i)};
    FP_PUSH(&r->arena, r->names.arrays, &arrays[i]);
  }
  for (size_t i = 0; i < profile->cells.count && !r->arena.failed; i++) {
    references[i] = reference_of(r, i, arrays);
    labels[i] =
        label_of(r, &references[i],
                 fp_line_label(r, &profile->sites.items[profile->cells.items[i].site].place));
    FP_PUSH(&r->arena, r->names.references, &references[i]);
  }
  r->misses.labels = labels;
}

static const char *list_text(fp_profile_report *r, const fp_indices *list, bool are_lines)
{
  const char *text = "";
  for (size_t i = 0; i < list->count; i++) {
    if (i == MOST_LISTED && i + 1 < list->count)
      return fp_arena_printf(&r->arena, "%s and %zu more", text, list->count - i);
    const char *joint = i + 1 < list->count ? ", " : " and ";
    text = fp_arena_printf(&r->arena, "%s%s%s", text, i ? joint : "",
                           are_lines ? r->lines.items[list->items[i]].label
                                     : r->names.arrays.items[list->items[i]]->name);
  }
  return text;
}

const char *fp_lines_text(fp_profile_report *r, const fp_indices *lines)
{
  return list_text(r, lines, true);
}

const char *fp_objects_text(fp_profile_report *r, const fp_indices *objects)
{
  return list_text(r, objects, false);
}

const char *fp_run_text(fp_profile_report *r)
{
  const fp_profile *profile = r->profile;
  const char *manner = profile->mode == FP_MEASURE_SAMPLED ? "sampled" : "all measured";
  if (profile->mode == FP_MEASURE_APPROXIMATE)
    manner = fp_arena_printf(&r->arena, "distances within %.3g%%", 100 * profile->relative_error);
  if (!fp_is_profile_complete(profile))
    manner = profile->mode == FP_MEASURE_EXACT
                 ? "with some lost"
                 : fp_arena_printf(&r->arena, "%s, with some lost", manner);
  const char *text = fp_arena_printf(
      &r->arena, "%s accesses%s to %s%s, %s", fp_count_text(&r->arena, profile->total.accesses),
      profile->threads > 1 ? fp_arena_printf(&r->arena, " by %u threads", profile->threads) : "",
      profile->mode == FP_MEASURE_SAMPLED ? "about " : "",
      fp_bytes_text(&r->arena, (double)profile->total.shared.first_touches * (double)profile->line),
      manner);
  for (size_t i = 0; i < profile->sizes.count; i++)
    text = fp_arena_printf(&r->arena, "%s%s %s = %" PRId64, text, i ? "," : ";",
                           profile->sizes.items[i].name, profile->sizes.items[i].value);
  return text;
}
