#include "api/rewrites.h"

#include "report/fields.h"
#include "report/json.h"
#include "support/budget.h"

typedef struct {
  json_t *document, *path;
  fp_edit_job job;
  fp_json_writer w;
} collector;

/* Return the file's region that shows "line", or NULL. */
static json_t *region_at(const collector *c, size_t line)
{
  json_t *found = NULL;
  for (size_t i = 0; i < fp_length_field(c->document, "regions"); i++) {
    json_t *region = fp_item(c->document, "regions", i);
    size_t first = (size_t)fp_number_field(region, "line");
    if (json_equal(json_object_get(region, "file"), c->path) && first <= line &&
        line < first + fp_length_field(json_object_get(region, "source"), "lines"))
      found = region;
  }
  return found;
}

/* Takes "item". */
static void append(collector *c, json_t *object, const char *key, json_t *item)
{
  if (!json_object_get(object, key))
    fp_json_put(&c->w, object, key, json_array());
  fp_json_append(&c->w, json_object_get(object, key), item);
}

static json_t *misses_of(fp_predicted count)
{
  return json_pack("{sf sf}", "misses", count.misses, "error", count.error);
}

static void add_decision(collector *c, const fp_finding *finding)
{
  json_t *region = region_at(c, finding->position.line);
  if (!region)
    return;
  json_t *decision = json_pack("{sI so}", "line", (json_int_t)finding->position.line, "text",
                               fp_json_text(finding->text));
  const fp_machine *machine = &c->job.machine;
  for (unsigned level = 0; finding->after && level < machine->cache_count; level++)
    append(c, decision, "caches",
           json_pack("{so so so}", "name", fp_json_text(machine->caches[level].name), "before",
                     misses_of(finding->before[level]), "after", misses_of(finding->after[level])));
  if (finding->note)
    append(c, decision, "notes", fp_json_text(finding->note));
  append(c, region, "decisions", decision);
}

static void add_edits(collector *c)
{
  const char *text = c->job.parsed;
  size_t line = 1;
  size_t counted = 0;
  for (size_t i = 0; i < c->job.edits.count; i++) {
    const fp_edit *edit = &c->job.edits.items[i];
    /* An edit may start at a pragma above its region, so look for the region at each of its lines.
     */
    json_t *region = NULL;
    for (; counted < edit->end; counted++) {
      region = region || counted < edit->begin ? region : region_at(c, line);
      line += text[counted] == '\n';
    }
    const char *indentation = fp_indentation_at(&c->w.arena, text, edit->begin);
    const char *before = fp_arena_printf(&c->w.arena, "%s%.*s", indentation,
                                         (int)(edit->end - edit->begin), text + edit->begin);
    const char *after = fp_arena_printf(&c->w.arena, "%s%s", indentation, edit->text);
    if (region)
      append(c, region, "edits",
             json_pack("{so so}", "before", fp_json_text(before), "after", fp_json_text(after)));
  }
}

bool fp_add_rewrites(json_t *document, fp_source source, const fp_machine *machine,
                     const fp_options *options, fp_error *error)
{
  if (!fp_length_field(document, "regions"))
    return true;
  collector c = {.document = document, .path = fp_json_text(source.path), .job.machine = *machine};
  isl_ctx *isl = fp_isl_context_new();
  fp_unit unit = {0};
  bool done = isl && fp_edit_job_open(&c.job, source.path, FP_FOR_REWRITING, error);
  source.contents = c.job.parsed;
  source.purpose = FP_FOR_REWRITING;
  source.use = fp_rewrite_nests;
  source.data = &c.job;
  done = done && fp_source_read(isl, &source, options, &unit, NULL, error);
  for (size_t i = 0; done && i < c.job.findings.count; i++)
    add_decision(&c, &c.job.findings.items[i]);
  if (done)
    add_edits(&c);
  done = fp_json_finish(&c.w) && done;
  fp_unit_clear(&unit);
  isl_ctx_free(isl);
  fp_edit_job_clear(&c.job);
  json_decref(c.path);
  return done || fp_fail_memory(error);
}
