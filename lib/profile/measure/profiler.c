#include "profile/measure/profiler.h"
#include "machine/describe.h"

#include <stdlib.h>

enum { MOST_SIMULATED_LINES = 1 << 26 };

/* The report estimates the levels that are left out. */
static void choose_levels(const fp_machine *machine, fp_profile *profile)
{
  unsigned with_sets = 0;
  for (const fp_cache *level = machine->caches; level < machine->caches + machine->cache_count;
       level++) {
    bool has_sets = fp_cache_sets(level) > 1;
    if (level->line != profile->line ||
        (has_sets && (level->ways > FP_MAX_WAYS || fp_cache_lines(level) > MOST_SIMULATED_LINES ||
                      with_sets == FP_MAX_SET_LEVELS)))
      continue;
    with_sets += has_sets;
    profile->levels[profile->level_count++] = *level;
  }
}

static bool describe_run(fp_profile *profile, const fp_options *options, fp_error *error)
{
  fp_machine machine;
  if (!fp_machine_from_options(&machine, options, error))
    return false;
  profile->mode = options->relative_error && options->mode == FP_MEASURE_EXACT
                      ? FP_MEASURE_APPROXIMATE
                      : options->mode;
  if (profile->mode == FP_MEASURE_SAMPLED && options->relative_error)
    return fp_fail(error, FP_BAD_USAGE, "'--error' is for '--mode approximate', not for sampling");
  if (profile->mode == FP_MEASURE_APPROXIMATE)
    profile->relative_error = options->relative_error ? options->relative_error : 0.01;
  profile->line = machine.caches[0].line;
  profile->threads = 1;
  choose_levels(&machine, profile);
  for (size_t i = 0; i < options->sizes.count; i++)
    FP_PUSH(&profile->arena, profile->sizes,
            (fp_size_option){fp_arena_printf(&profile->arena, "%s", options->sizes.items[i].name),
                             options->sizes.items[i].value});
  return true;
}

fp_profiler *fp_profiler_new(fp_profile *profile, const fp_options *options, fp_error *error)
{
  if (!describe_run(profile, options, error))
    return NULL;
  fp_profiler *profiler = calloc(1, sizeof *profiler);
  if (profiler) {
    fp_arena *arena = &profiler->arena;
    profiler->profile = profile;
    if (fp_catalogue_start(&profiler->catalogue, profile, arena) &&
        fp_table_start(&profiler->affinity.pairs, sizeof(int64_t), arena) &&
        fp_meter_start(&profiler->meter, &profiler->catalogue, profile->levels,
                       profile->relative_error ? FP_BY_RANGES : FP_BY_STACK, 0) &&
        (profile->mode == FP_MEASURE_SAMPLED || fp_meter_sample_sets(&profiler->meter)) &&
        (profile->mode != FP_MEASURE_SAMPLED ||
         (profiler->sampling = fp_sampling_new(&profiler->catalogue, profile->levels))))
      return profiler;
  }
  fp_profiler_free(profiler);
  fp_fail_memory(error);
  return NULL;
}

void fp_profiler_free(fp_profiler *profiler)
{
  if (!profiler)
    return;
  if (profiler->sampling) {
    fp_meter_clear(&profiler->sampling->lines);
    fp_meter_clear(&profiler->sampling->sets);
  }
  fp_meter_clear(&profiler->meter);
  fp_catalogue_clear(&profiler->catalogue);
  fp_arena_clear(&profiler->arena);
  free(profiler);
}

static void probe_affinity(fp_profiler *profiler, const fp_record *records, size_t count,
                           unsigned core)
{
  fp_catalogue *catalogue = &profiler->catalogue;
  uint64_t time = profiler->accesses;
  for (size_t i = 0; i < count && fp_wants_accesses(&profiler->affinity, time + i, core); i++) {
    fp_record record = records[i];
    fp_catalogue_entry *entry =
        record.id < catalogue->entries.count ? &catalogue->entries.items[record.id] : NULL;
    if (entry && fp_attribute(catalogue, entry, record.address))
      fp_probe_access(&profiler->affinity, catalogue, entry, record.address, time + i, core);
  }
}

static void begin_skipping(fp_profiler *profiler)
{
  if (!profiler->sampling->has_skipped)
    fp_limit_windows(&profiler->meter.windows, FP_BURST_LINES);
  profiler->sampling->has_skipped = true;
}

static void find_census_access(fp_sampling *sampling, const fp_record *records, size_t count,
                               fp_thread_records *stream)
{
  for (size_t i = 0; stream->census_weight && i < count; i++)
    if (records[i].id == stream->census_id) {
      fp_note_census_use(&sampling->contention, records[i], stream->actor, stream->census_weight);
      stream->census_weight = 0;
    }
}

static size_t take_accesses(fp_profiler *profiler, const fp_record *records, size_t count,
                            fp_thread_records *stream)
{
  fp_sampling *sampling = profiler->sampling;
  count = count < FP_BATCH ? count : FP_BATCH;
  if (sampling) {
    sampling->has_threads |= stream->actor.core != 0;
    count = fp_least(
        count, fp_sample_lines(sampling, records, count, stream->actor, profiler->accesses + 1));
    if (sampling->has_threads)
      find_census_access(sampling, records, count, stream);
    if (stream->weight != 1)
      begin_skipping(profiler);
  }
  if (stream->weight != FP_BETWEEN_BURSTS) {
    if (profiler->accesses - profiler->bursts_end >= FP_BURST)
      profiler->arena.failed |=
          !fp_view_skip_to(&profiler->meter.all.view, profiler->accesses + FP_TIME_ZERO);
    count = fp_least(
        count, fp_meter_feed(&profiler->meter, records, count, stream->actor, stream->weight));
    if (sampling && stream->weight > 0)
      fp_note_burst(&sampling->unevenness, &profiler->meter, count, stream->weight);
    if (sampling && sampling->has_threads)
      fp_note_turns(&sampling->contention, records, count);
    probe_affinity(profiler, records, count, stream->actor.core);
    profiler->bursts_end = profiler->accesses + count;
  }
  profiler->accesses += count;
  return count;
}

static void note_sifting(fp_profiler *profiler, fp_record event, fp_thread_records *stream)
{
  if (event.id == FP_EVENT_WEIGHT && profiler->sampling)
    stream->weight = (int32_t)event.address;
  /* In a burst, they are accesses that a thread counted ahead but was stopped from making. */
  if (event.id == FP_EVENT_SKIPPED && profiler->sampling && stream->weight == FP_BETWEEN_BURSTS) {
    begin_skipping(profiler);
    profiler->accesses += event.address;
  }
  if (event.id == FP_EVENT_CENSUS && (uint32_t)event.address < profiler->catalogue.entries.count) {
    stream->census_id = (uint32_t)event.address;
    stream->census_weight = (int64_t)(event.address >> 32);
    profiler->catalogue.entries.items[stream->census_id].count += stream->census_weight;
  }
}

/* How many of the records, up to a batch, are accesses that lie within one line. */
static size_t count_within_lines(const fp_profiler *profiler, const fp_record *records,
                                 size_t count)
{
  const fp_catalogue_entry *entries = profiler->catalogue.entries.items;
  size_t known = profiler->catalogue.entries.count;
  uint64_t line = profiler->profile->line;
  size_t done = 0;
  count = count < FP_BATCH ? count : FP_BATCH;
  for (; done < count && records[done].id < known; done++) {
    fp_prefetch_records(&records[done]);
    if ((records[done].address & (line - 1)) + entries[records[done].id].bytes > line)
      break;
  }
  return done;
}

/* The program counts it as one access. In a sampled run, the bursts tell how many more there are.
 */
static void take_straddling(fp_profiler *profiler, fp_record record, fp_thread_records *stream)
{
  fp_catalogue_entry *entry = &profiler->catalogue.entries.items[record.id];
  uint64_t line = profiler->profile->line;
  take_accesses(profiler, &record, 1, stream);
  for (uint64_t offset = line - (record.address % line); offset < entry->bytes; offset += line) {
    take_accesses(profiler, &(fp_record){record.address + offset, record.id}, 1, stream);
    int64_t weight = stream->weight > 0 ? stream->weight : 0;
    entry->count += weight;
    profiler->uncounted += weight - 1;
  }
}

size_t fp_profile_records(fp_profiler *profiler, const fp_record *records, size_t count,
                          fp_thread_records *stream)
{
  size_t done = 0;
  while (done < count && !profiler->arena.failed) {
    uint32_t id = records[done].id;
    size_t plain = count_within_lines(profiler, &records[done], count - done);
    if (plain) {
      done += take_accesses(profiler, &records[done], plain, stream);
      continue;
    }
    if (id < profiler->catalogue.entries.count)
      take_straddling(profiler, records[done], stream);
    else if (id < FP_EVENT_ARGUMENT)
      profiler->profile->lost.before_start = true;
    else if (id >= FP_EVENT_WEIGHT)
      note_sifting(profiler, records[done], stream);
    else
      return done;
    done++;
  }
  return count;
}

void fp_profile_accesses(fp_profiler *profiler, const fp_record *records, size_t count,
                         fp_actor actor)
{
  for (size_t next = 0; next < count; next += FP_BATCH) {
    size_t length = count - next < FP_BATCH ? count - next : FP_BATCH;
    fp_thread_records stream = {.actor = actor, .weight = 1};
    if (profiler->sampling)
      stream.weight = footprint_rt_burst_weight(profiler->accesses,
                                                fp_extra_halvings(&profiler->sampling->unevenness));
    uint32_t chosen = records[next + (fp_scrambled(profiler->accesses) % length)].id;
    note_sifting(profiler, (fp_record){(uint64_t)length << 32 | chosen, FP_EVENT_CENSUS}, &stream);
    fp_profile_records(profiler, &records[next], length, &stream);
  }
}

/* Copies and fills do not pass the program's census, so they get one here. */
static void take_lines_of_range(fp_profiler *profiler, const fp_record *lines, size_t count,
                                fp_thread_records *stream)
{
  fp_sampling *sampling = profiler->sampling;
  fp_catalogue_entry *entry = &profiler->catalogue.entries.items[lines->id];
  size_t chosen = fp_scrambled(profiler->accesses) % FP_CENSUS_STEP;
  if (sampling && sampling->has_threads && chosen < count)
    fp_note_census_use(&sampling->contention, lines[chosen], stream->actor, FP_CENSUS_STEP);
  take_accesses(profiler, lines, count, stream);
  entry->count += (int64_t)count;
  entry->is_range = true;
}

void fp_profile_range(fp_profiler *profiler, fp_record start, uint64_t bytes,
                      fp_thread_records *stream)
{
  if (start.id >= profiler->catalogue.entries.count) {
    profiler->profile->lost.before_start = true;
    return;
  }
  uint64_t end = start.address + bytes;
  fp_record lines[16] = {0};
  while (start.address < end && !profiler->arena.failed) {
    size_t count = 0;
    for (; count < FP_LENGTH(lines) && start.address < end; count++) {
      lines[count] = start;
      start.address = (start.address | (profiler->profile->line - 1)) + 1;
    }
    take_lines_of_range(profiler, lines, count, stream);
  }
}
