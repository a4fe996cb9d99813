/* The documents about several programs: together, and with the ways divided among them. */
#include "driver/sharing.h"
#include "model/sharing/pairing.h"
#include "model/sharing/ways.h"
#include "simulate/interleave.h"

#include <inttypes.h>
#include <strings.h>

typedef struct {
  const fp_sharing_study *study;
  const fp_cache *cache;
  size_t count;
  fp_json_writer w;
  fp_tenant *tenants;
  fp_recording *recordings; /* NULL unless simulating */
  fp_error *error;
} writer;

static bool start(writer *self, const fp_sharing_study *study, fp_error *error)
{
  *self = (writer){.study = study,
                   .cache = &study->machine.caches[study->level],
                   .count = study->workloads.count,
                   .error = error};
  fp_arena *arena = &self->w.arena;
  self->tenants = FP_NEW_ARRAY(arena, fp_tenant, self->count);
  if (study->options->simulate)
    self->recordings = FP_NEW_ARRAY(arena, fp_recording, self->count);
  for (size_t p = 0; p < self->count && !arena->failed; p++) {
    const fp_workload *workload = &study->workloads.items[p];
    self->tenants[p] = fp_tenant_of(workload, arena);
    for (size_t r = 0; self->recordings && r < workload->regions.count; r++)
      if (!fp_record_region(&self->recordings[p], workload->regions.items[r], self->cache,
                            study->align, arena, error))
        return false;
  }
  return !arena->failed;
}

/* Run the programs "members", or the first "count" if that is NULL, in so many ways. */
static void simulate(writer *self, const size_t *members, size_t count, int64_t ways,
                     fp_runner *runners)
{
  fp_cache part = *self->cache;
  part.bytes = fp_cache_sets(&part) * ways * part.line;
  part.ways = ways;
  for (size_t i = 0; self->recordings && i < count; i++) {
    size_t p = members ? members[i] : i;
    runners[i] = (fp_runner){&self->recordings[p], self->tenants[p].workload->rate, 0, 0};
  }
  if (self->recordings && !self->w.failed)
    self->w.failed = !fp_simulate_corun(runners, count, &part, self->error);
}

static void put_estimate(writer *self, json_t *object, const char *key, fp_approximation estimate,
                         double simulated)
{
  json_t *value = fp_json_estimate(estimate, false);
  if (self->recordings)
    fp_json_put(&self->w, value, "simulated", json_real(simulated));
  fp_json_put(&self->w, object, key, value);
}

static json_t *with_tenancy(writer *self, json_t *object, const fp_tenancy *tenancy,
                            const fp_runner *runner)
{
  put_estimate(self, object, "miss_ratio", tenancy->together, runner->miss_ratio);
  put_estimate(self, object, "share", tenancy->share, runner->share);
  fp_json_put(&self->w, object, "defensiveness", json_real(tenancy->defensiveness));
  return object;
}

/* Also fills in "runners". */
static json_t *document_of(writer *self, const fp_tenancy *results, fp_runner *runners)
{
  json_t *document = fp_json_study(&self->w, self->study);
  json_t *programs = json_array();
  simulate(self, NULL, self->count, self->cache->ways, runners);
  for (size_t p = 0; p < self->count; p++) {
    json_t *program = fp_json_workload(&self->w, self->tenants[p].workload);
    fp_runner alone = {0};
    simulate(self, &p, 1, self->cache->ways, &alone);
    fp_json_put(&self->w, program, "rate", json_real(self->tenants[p].workload->rate));
    put_estimate(self, program, "alone", results[p].alone, alone.miss_ratio);
    fp_json_append(&self->w, programs, with_tenancy(self, program, &results[p], &runners[p]));
  }
  fp_json_put(&self->w, document, "rates_given", json_boolean(self->study->options->rates.count));
  fp_json_put(&self->w, document, "programs", programs);
  return document;
}

static json_t *pair_of(writer *self, const fp_pairing *pair)
{
  fp_runner runners[2] = {0};
  simulate(self, pair->programs, 2, self->cache->ways, runners);
  json_t *members = json_array();
  for (int i = 0; i < 2; i++) {
    json_t *member = json_pack("{si so}", "index", (int)pair->programs[i], "name",
                               fp_json_text(self->tenants[pair->programs[i]].workload->name));
    fp_json_append(&self->w, members, with_tenancy(self, member, &pair->results[i], &runners[i]));
  }
  return json_pack("{so so sb}", "programs", members, "harm", fp_json_estimate(pair->harm, false),
                   "chosen", pair->is_chosen);
}

json_t *fp_corun_document(const fp_sharing_study *study, fp_error *error)
{
  writer self;
  if (!start(&self, study, error))
    return fp_json_conclude(&self.w, NULL, false, error);
  const fp_tenant *group[FP_MAX_PROGRAMS];
  fp_tenancy results[FP_MAX_PROGRAMS];
  fp_runner runners[FP_MAX_PROGRAMS] = {0};
  for (size_t p = 0; p < self.count; p++)
    group[p] = &self.tenants[p];
  fp_predict_corun(group, self.count, results);
  json_t *document = document_of(&self, results, runners);
  fp_pairing_list pairings = fp_rank_pairings(self.tenants, self.count, &self.w.arena);
  json_t *pairs = json_array();
  for (size_t i = 0; i < pairings.count; i++)
    fp_json_append(&self.w, pairs, pair_of(&self, &pairings.items[i]));
  fp_json_put(&self.w, document, "pairs", pairs);
  return fp_json_conclude(&self.w, document, true, error);
}

json_t *fp_ways_document(const fp_sharing_study *study, fp_error *error)
{
  writer self;
  if (!start(&self, study, error))
    return fp_json_conclude(&self.w, NULL, false, error);
  fp_way_plan plan = fp_plan_ways(self.tenants, self.count);
  fp_runner runners[FP_MAX_PROGRAMS] = {0};
  json_t *document = document_of(&self, plan.sharing, runners);
  const char *resource = strcasecmp(self.cache->name, "L2") == 0 ? "L2" : "L3";
  double rate = 0;
  double divided = 0;
  double undivided = 0;
  for (size_t p = 0; p < self.count; p++) {
    json_t *program = fp_item(document, "programs", p);
    json_t *curve = json_array();
    fp_runner own = {0};
    simulate(&self, &p, 1, plan.ways[p], &own);
    rate += self.tenants[p].workload->rate;
    divided += own.rate * own.miss_ratio;
    undivided += own.rate * runners[p].miss_ratio;
    for (int64_t ways = 1; ways <= self.cache->ways; ways++)
      fp_json_append(&self.w, curve, fp_json_estimate(self.tenants[p].by_steps[ways], false));
    fp_json_put(&self.w, program, "ways", json_integer(plan.ways[p]));
    put_estimate(&self, program, "divided", self.tenants[p].by_steps[plan.ways[p]], own.miss_ratio);
    fp_json_put(&self.w, program, "schemata",
                plan.gains ? json_sprintf("%s:0=%" PRIx64, resource, plan.masks[p]) : json_null());
    fp_json_put(&self.w, program, "by_ways", curve);
  }
  put_estimate(&self, document, "undivided", plan.undivided, undivided / rate);
  put_estimate(&self, document, "divided", plan.divided, divided / rate);
  fp_json_put(&self.w, document, "gains", json_boolean(plan.gains));
  return fp_json_conclude(&self.w, document, true, error);
}
