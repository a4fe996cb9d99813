#include "model/sharing/sectors.h"
#include "driver/sharing.h"
#include "simulate/sectors.h"

/* Every division of six arrays; and with --details, of eleven. */
enum { ROWS = 32, DETAILED_ROWS = 1024 };

typedef struct {
  fp_json_writer *w;
  const fp_workload *workload;
  fp_sector_plan plan;
  unsigned ways;
  fp_sector_trial *trials; /* by row, and then the undivided cache; NULL unless simulated */
} section;

static json_t *names_of(const section *s, fp_slot_set arrays)
{
  json_t *names = json_array();
  for (unsigned slot = 0; slot < s->workload->slot_count; slot++)
    if (arrays >> slot & 1)
      fp_json_append(s->w, names, fp_json_text(s->workload->slots[slot].name));
  return names;
}

static json_t *misses_of(const section *s, size_t row, unsigned ways)
{
  json_t *misses = fp_json_estimate(
      row < s->plan.rows.count ? s->plan.rows.items[row].misses[ways] : s->plan.undivided, true);
  if (s->trials)
    fp_json_put(s->w, misses, "simulated", fp_json_count(s->trials[row].misses[ways]));
  return misses;
}

static json_t *arrays_of(const section *s)
{
  json_t *arrays = json_array();
  for (unsigned slot = 0; slot < s->workload->slot_count; slot++)
    fp_json_append(s->w, arrays,
                   json_pack("{so so sb sb}", "name", fp_json_text(s->workload->slots[slot].name),
                             "misses", fp_json_estimate(s->plan.array_misses[slot], true),
                             "streaming", (int)(s->plan.streaming >> slot & 1), "movable",
                             !s->workload->slots[slot].is_fixed));
  return arrays;
}

static json_t *table_of(const section *s)
{
  json_t *table = json_array();
  for (size_t row = 0; row < s->plan.rows.count; row++) {
    json_t *misses = json_array();
    for (unsigned ways = 1; ways < s->ways; ways++)
      fp_json_append(s->w, misses, misses_of(s, row, ways));
    fp_json_append(s->w, table,
                   json_pack("{so so}", "arrays", names_of(s, s->plan.rows.items[row].arrays),
                             "misses", misses));
  }
  return table;
}

static json_t *best_of(const section *s)
{
  const fp_sector_plan *plan = &s->plan;
  if (!plan->gains)
    return json_null();
  json_t *gain = fp_json_estimate((fp_approximation){plan->gain.value / plan->undivided.value,
                                                     plan->gain.error / plan->undivided.value},
                                  false);
  if (s->trials)
    fp_json_put(s->w, gain, "simulated",
                json_real(1 - ((double)s->trials->misses[plan->ways] /
                               (double)s->trials[plan->rows.count].misses[s->ways])));
  return json_pack("{so si si so so}", "arrays", names_of(s, plan->rows.items[0].arrays), "ways",
                   plan->ways, "other_ways", s->ways - plan->ways, "misses",
                   misses_of(s, 0, plan->ways), "gain", gain);
}

static bool simulate(section *s, const fp_sharing_study *study, fp_error *error)
{
  size_t rows = s->plan.rows.count;
  s->trials = FP_NEW_ARRAY(&s->w->arena, fp_sector_trial, rows + 1);
  for (size_t row = 0; s->trials && row <= rows; row++)
    s->trials[row].arrays = row < rows ? s->plan.rows.items[row].arrays : FP_ALL_SLOTS;
  return s->trials &&
         fp_simulate_sectors(s->workload->regions.items[0], &s->workload->conflicts.cache,
                             study->align, s->trials, rows + 1, error);
}

json_t *fp_sectors_document(const fp_sharing_study *study, fp_error *error)
{
  fp_json_writer w = {0};
  json_t *document = fp_json_study(&w, study);
  json_t *regions = json_array();
  bool done = true;
  for (size_t i = 0; i < study->workloads.count; i++) {
    const fp_workload *workload = &study->workloads.items[i];
    section s = {&w, workload,
                 fp_plan_sectors(workload, study->most_ways,
                                 study->options->details ? DETAILED_ROWS : ROWS, &w.arena),
                 fp_steps_of(&workload->conflicts.cache), NULL};
    done = !study->options->simulate || simulate(&s, study, error);
    if (!done)
      break;
    json_t *region = fp_json_workload(&w, workload);
    fp_json_put(&w, region, "undivided", misses_of(&s, s.plan.rows.count, s.ways));
    fp_json_put(&w, region, "arrays", arrays_of(&s));
    fp_json_put(&w, region, "sets_searched", fp_json_count(s.plan.searched));
    fp_json_put(&w, region, "exhaustive", json_boolean(s.plan.is_exhaustive));
    fp_json_put(&w, region, "best", best_of(&s));
    fp_json_put(&w, region, "table", table_of(&s));
    fp_json_append(&w, regions, region);
  }
  fp_json_put(&w, document, "regions", regions);
  return fp_json_conclude(&w, document, done, error);
}
