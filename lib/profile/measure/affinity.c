#include "profile/measure/affinity.h"

#include <stdlib.h>

/* Stretches lie further apart as the run goes on, and count for more. */
enum { NEARBY = 16, STRETCHES_SO_FAR = 128, LONGEST_SPACING = 512 };

static void count_pair(fp_affinity_probe *probe, unsigned object, unsigned other, int64_t weight)
{
  int64_t *count = fp_table_get(&probe->pairs, (uint64_t)object << 32 | other);
  if (count)
    *count += weight;
}

static void judge(fp_affinity_probe *probe, unsigned centre, int64_t weight)
{
  uint16_t met[(2 * NEARBY) + 1] = {probe->objects[centre]};
  unsigned met_count = 1;
  for (unsigned i = centre - NEARBY; i <= centre + NEARBY; i++) {
    bool is_new = probe->objects[i] && probe->elements[i] == probe->elements[centre];
    for (unsigned m = 0; m < met_count && is_new; m++)
      is_new = met[m] != probe->objects[i];
    if (is_new)
      met[met_count++] = probe->objects[i];
  }
  for (unsigned m = 0; m < met_count; m++)
    count_pair(probe, met[0], met[m], weight);
}

void fp_probe_access(fp_affinity_probe *probe, const fp_catalogue *catalogue,
                     const fp_catalogue_entry *entry, uint64_t address, uint64_t time,
                     unsigned core)
{
  uint64_t offset = address - catalogue->starts.items[entry->object];
  bool is_element =
      entry->bytes && offset < (uint64_t)catalogue->profile->objects.items[entry->object].bytes;
  probe->core = core;
  probe->objects[probe->count] = is_element ? entry->object : 0;
  probe->elements[probe->count] = is_element ? offset / entry->bytes : 0;
  if (++probe->count < FP_AFFINITY_WINDOW)
    return;
  uint64_t spacing = 1 + (time / FP_AFFINITY_WINDOW / STRETCHES_SO_FAR);
  spacing = spacing < LONGEST_SPACING ? spacing : LONGEST_SPACING;
  for (unsigned centre = NEARBY; centre < FP_AFFINITY_WINDOW - NEARBY; centre++)
    if (probe->objects[centre])
      judge(probe, centre, (int64_t)spacing);
  probe->count = 0;
  probe->next_start = time + ((spacing - 1) * FP_AFFINITY_WINDOW);
}

static int by_objects(const void *a, const void *b)
{
  const fp_affinity *first = a;
  const fp_affinity *second = b;
  return first->object != second->object ? (int)first->object - (int)second->object
                                         : (int)first->other - (int)second->other;
}

void fp_store_affinities(const fp_affinity_probe *probe, fp_profile *profile)
{
  for (const fp_hash_row *row = probe->pairs.rows; row < probe->pairs.rows + probe->pairs.row_count;
       row++) {
    fp_affinity pair = {.object = row->key >> 32, .other = (uint32_t)row->key};
    const int64_t *probes = fp_table_find(&probe->pairs, (uint64_t)pair.object << 32 | pair.object);
    if (!row->value || !probes || pair.object == pair.other)
      continue;
    pair.probes = *probes;
    pair.together = *(const int64_t *)row->value;
    FP_PUSH(&profile->arena, profile->affinities, pair);
  }
  if (profile->affinities.count)
    qsort(profile->affinities.items, profile->affinities.count, sizeof(fp_affinity), by_objects);
}
