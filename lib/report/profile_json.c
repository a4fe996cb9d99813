/* The fields of a region's misses, and a profile's own beside and among them. */
#include "report/fields.h"
#include "report/profile.h"
#include "report/timing.h"

static json_t *place_json(const fp_code_place *place)
{
  return json_pack("{so so sI so}", "file", fp_json_text(place->file), "function",
                   fp_json_text(place->function), "line", (json_int_t)place->line, "source",
                   fp_json_text(place->text));
}

json_t *fp_json_with_invalidations(fp_json_writer *w, json_t *object, const fp_counts *counts)
{
  fp_json_put(w, object, "invalidation",
              fp_json_count(counts->truly_shared + counts->falsely_shared));
  fp_json_put(w, object, "true_sharing", fp_json_count(counts->truly_shared));
  fp_json_put(w, object, "false_sharing", fp_json_count(counts->falsely_shared));
  return object;
}

static void complete_reference(fp_json_writer *w, const fp_profile_report *r, size_t index,
                               json_t *reference)
{
  const fp_cell *cell = &r->profile->cells.items[index];
  const fp_access_site *site = &r->profile->sites.items[cell->site];
  fp_json_put(w, reference, "file", fp_json_text(site->place.file));
  fp_json_put(w, reference, "function", fp_json_text(site->place.function));
  fp_json_put(w, reference, "indirect", json_boolean(site->is_indirect));
  fp_json_put(w, reference, "line_id", fp_json_count(r->line_of[index]));
  fp_json_put(w, reference, "array_id", fp_json_count(cell->object));
}

static void complete_cache(fp_json_writer *w, const fp_profile_report *r, unsigned level,
                           json_t *cache)
{
  const fp_cache_prediction *result = &r->counts.caches[level];
  fp_json_with_invalidations(w, cache, &result->total);
  fp_json_put(w, cache, "shared_by", fp_json_count(r->machine.caches[level].sharers));
  fp_json_put(w, cache, "sets_modelled", json_boolean(r->is_modelled[level]));
  for (size_t i = 0; i < r->profile->cells.count; i++)
    complete_reference(
        w, r, i,
        fp_json_with_invalidations(w, fp_item(cache, "references", i), &result->references[i]));
  for (size_t i = 0; i < r->profile->objects.count; i++)
    fp_json_with_invalidations(w, fp_item(cache, "arrays", i), &result->arrays[i]);
  json_t *lines = json_array();
  for (size_t i = 0; i < r->lines.count; i++) {
    const fp_cell_group *line = &r->lines.items[i];
    json_t *object = json_pack("{so}", "name", fp_json_text(line->label));
    fp_json_with_counts(w, object, &line->levels[level]);
    fp_json_append(w, lines, fp_json_with_invalidations(w, object, &line->levels[level]));
  }
  fp_json_put(w, cache, "lines", lines);
}

static json_t *lines_json(fp_json_writer *w, const fp_profile_report *r)
{
  json_t *lines = json_array();
  for (size_t i = 0; i < r->lines.count; i++) {
    const fp_cell_group *line = &r->lines.items[i];
    json_t *object = place_json(&r->profile->sites.items[line->index].place);
    fp_json_put(w, object, "name", fp_json_text(line->label));
    fp_json_put(w, object, "cost_share", json_real(line->share));
    fp_json_append(w, lines, object);
  }
  return lines;
}

static json_t *objects_json(fp_json_writer *w, const fp_profile_report *r)
{
  json_t *objects = json_array();
  for (size_t i = 0; i < r->profile->objects.count; i++) {
    const fp_object *object = &r->profile->objects.items[i];
    json_t *path = json_array();
    for (size_t call = 0; call < object->path.count; call++)
      fp_json_append(w, path, place_json(&object->path.items[call]));
    fp_json_append(
        w, objects,
        json_pack("{so ss so so so}", "name", fp_json_text(r->names.arrays.items[i]->name), "kind",
                  fp_object_kind_names[object->kind], "bytes", fp_json_count(object->bytes),
                  "blocks", fp_json_count(object->blocks), "path", path));
  }
  for (size_t i = 0; i < r->objects.count; i++)
    fp_json_put(w, json_array_get(objects, r->objects.items[i].index), "cost_share",
                json_real(r->objects.items[i].share));
  return objects;
}

static json_t *indices_json(fp_json_writer *w, const fp_indices *indices)
{
  json_t *list = json_array();
  for (size_t i = 0; i < indices->count; i++)
    fp_json_append(w, list, fp_json_count(indices->items[i]));
  return list;
}

static void put_findings(fp_json_writer *w, const fp_profile_report *r, json_t *document)
{
  json_t *list = json_array();
  for (size_t i = 0; i < r->false_sharing.count; i++) {
    const fp_false_sharing *found = &r->false_sharing.items[i];
    fp_json_append(w, list,
                   json_pack("{so so sf so so}", "array", fp_json_text(found->object->label),
                             "array_id", fp_json_count(found->object->index), "cost_share",
                             found->share, "missing_line_ids", indices_json(w, &found->missing),
                             "writing_line_ids", indices_json(w, &found->writing)));
  }
  fp_json_put(w, document, "false_sharing", list);
  list = json_array();
  for (size_t i = 0; i < r->affine_groups.count; i++) {
    const fp_affine_group *group = &r->affine_groups.items[i];
    fp_json_append(w, list,
                   json_pack("{so sf sf}", "array_ids", indices_json(w, &group->objects),
                             "affinity", group->affinity, "cost_share", group->share));
  }
  fp_json_put(w, document, "regroup", list);
  list = json_array();
  for (size_t i = 0; i < r->steps.count; i++) {
    const fp_next_step *step = &r->steps.items[i];
    fp_json_append(w, list,
                   json_pack("{ss so so* sf}", "kind", step->kind, "text", fp_json_text(step->text),
                             "command", fp_json_text(step->command), "cost_share", step->share));
  }
  fp_json_put(w, document, "advice", list);
  list = json_array();
  for (size_t i = 0; i < r->notes.count; i++)
    fp_json_append(w, list, fp_json_text(r->notes.items[i]));
  fp_json_put(w, document, "notes", list);
}

/* "keys" name an octave's four numbers. */
static json_t *octaves_json(fp_json_writer *w, const fp_octaves *octaves, const char *const keys[4])
{
  json_t *list = json_array();
  for (size_t i = 0; i < octaves->count; i++) {
    const fp_octave *octave = &octaves->items[i];
    fp_json_append(w, list,
                   json_pack("{so so so so}", keys[0], fp_json_count(octave->low), keys[1],
                             fp_json_count(octave->high), keys[2], fp_json_count(octave->count),
                             keys[3], fp_json_count(octave->beyond)));
  }
  return list;
}

static void complete_locality(fp_json_writer *w, const fp_profile_report *r, json_t *locality)
{
  static const char *const times[] = {"min_time", "max_time", "reuses", "longer"};
  static const char *const writes[] = {"min_distance", "max_distance", "writes", "write_backs"};
  fp_json_put(w, locality, "reuse_time_histogram", octaves_json(w, &r->times, times));
  fp_json_put(w, locality, "first_writes", fp_json_count(r->profile->total.shared.first_writes));
  fp_json_put(w, locality, "write_reuse_distance_histogram",
              octaves_json(w, &r->write_distances, writes));
}

json_t *fp_profile_as_json(fp_profile_report *r)
{
  const fp_profile *profile = r->profile;
  fp_json_writer w = {0};
  json_t *sizes = json_object();
  for (size_t i = 0; i < profile->sizes.count; i++)
    fp_json_put(&w, sizes, profile->sizes.items[i].name,
                fp_json_count(profile->sizes.items[i].value));
  json_t *document = json_pack(
      "{si so so sb ss sI sI so}", "schema", FP_JSON_SCHEMA, "profile", fp_json_text(r->path),
      "command", fp_json_text(profile->command), "trace", profile->is_trace, "mode",
      fp_measuring_names[profile->mode], "threads", (json_int_t)profile->threads, "lost_threads",
      (json_int_t)profile->lost_threads, "parameters", sizes);
  fp_json_put(&w, document, "complete", json_boolean(fp_is_profile_complete(profile)));
  fp_json_put(&w, document, "skipped_lines", fp_json_count(profile->skipped_lines.count));
  w.failed |= !fp_json_add_misses(document, &r->misses);
  json_object_del(document, "flops"); /* they are not measured */
  for (unsigned level = 0; level < r->machine.cache_count; level++)
    complete_cache(&w, r, level, fp_item(document, "caches", level));
  complete_locality(&w, r, json_object_get(document, "locality"));
  fp_json_put(&w, document, "lines", lines_json(&w, r));
  fp_json_put(&w, document, "objects", objects_json(&w, r));
  put_findings(&w, r, document);
  if (r->transfers.seconds > 0)
    fp_json_put(&w, document, "transfer_time", fp_json_time(&r->transfers, &r->machine));
  if (fp_json_finish(&w))
    return document;
  json_decref(document);
  return NULL;
}
