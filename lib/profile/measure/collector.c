#include "profile/measure/collector.h"

#include "profile/measure/lane.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS_A_SWEEP = 32, WORTH_A_ROUND = 2048, SHORTEST_NAP = 20000, LONGEST_NAP = 1000000 };
#define NO_TICKET UINT64_MAX

typedef struct {
  fp_lane_reader reader; /* its lane is NULL until the thread is met */
  fp_thread_records stream;
  bool has_core, is_counted, is_gone;
  uint32_t caller; /* of the system header's code that it runs, or 0 */
  uint64_t ticket; /* at which it waits */
  FP_LIST(uint64_t) arguments;
} thread;

struct fp_collector {
  fp_profiler *profiler;
  int file;
  fp_channel *channel;
  const char *path;
  thread threads[FP_LANES];
  fp_hash_table moved_ids; /* by the access's id and the caller's */
  uint64_t busy_cores, next_ticket, rounds, records;
  unsigned thread_count;
  long nap;
};

fp_collector *fp_collector_new(fp_profiler *profiler, fp_error *error)
{
  fp_collector *collector = FP_NEW(&profiler->arena, fp_collector);
  int file = collector ? memfd_create("footprint", MFD_CLOEXEC | MFD_ALLOW_SEALING) : -1;
  bool is_ready =
      file >= 0 && fp_table_start(&collector->moved_ids, sizeof(uint32_t), &profiler->arena) &&
      ftruncate(file, sizeof(fp_channel)) == 0 && fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) == 0;
  fp_channel *channel =
      is_ready ? mmap(NULL, sizeof(fp_channel), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
               : MAP_FAILED;
  if (!collector || channel == MAP_FAILED) {
    fp_fail(error, FP_BAD_INPUT, "cannot map 0.4 GiB of addresses to share with the program: %s",
            strerror(errno));
    if (file >= 0)
      close(file);
    return NULL;
  }
  channel->version = FP_CHANNEL_VERSION;
  channel->collector = getpid();
  channel->next_id = 1; /* a path ends at 0 */
  channel->is_sampled = profiler->sampling != NULL;
  if (profiler->sampling)
    fp_list_wanted(profiler->sampling, channel->wanted);
  collector->profiler = profiler;
  collector->file = file;
  collector->channel = channel;
  collector->path = fp_arena_printf(&profiler->arena, "/proc/%d/fd/%d", getpid(), file);
  return collector;
}

const char *fp_collector_path(const fp_collector *collector)
{
  return collector->path;
}

void fp_collector_free(fp_collector *collector)
{
  if (!collector)
    return;
  collector->channel->is_closed = true;
  munmap(collector->channel, sizeof(fp_channel));
  close(collector->file);
}

/* A new thread inherits the caches of one that has ended. With too many, some share. */
static fp_thread_records *stream_of(fp_collector *collector, thread *t)
{
  if (t->has_core)
    return &t->stream;
  t->stream.actor.core = ~collector->busy_cores ? (unsigned)__builtin_ctzll(~collector->busy_cores)
                                                : collector->thread_count % FP_CORES;
  collector->busy_cores |= UINT64_C(1) << t->stream.actor.core;
  collector->thread_count += !t->is_counted;
  t->has_core = t->is_counted = true;
  return &t->stream;
}

static void leave_core(fp_collector *collector, thread *t)
{
  if (t->has_core)
    collector->busy_cores &= ~(UINT64_C(1) << t->stream.actor.core);
  t->has_core = false;
}

/* An access in a system header gets an id for each call that leads to it. */
static uint32_t id_for_caller(fp_collector *collector, const thread *t, uint32_t id)
{
  fp_catalogue *catalogue = &collector->profiler->catalogue;
  if (!t->caller || id >= catalogue->entries.count || !catalogue->entries.items[id].is_for_caller)
    return id;
  uint32_t *moved = fp_table_get(&collector->moved_ids, (uint64_t)id << 32 | t->caller);
  if (moved && !*moved) {
    *moved = collector->channel->next_id++;
    catalogue->arena->failed |= !fp_add_moved_access(catalogue, *moved, id, t->caller);
  }
  return moved ? *moved : id;
}

/* The first record is an access. Return how many were taken. */
static size_t take_accesses(fp_collector *collector, thread *t, const fp_record *records,
                            size_t count)
{
  if (!t->caller)
    return fp_profile_records(collector->profiler, records, count, stream_of(collector, t));
  fp_record moved[FP_BATCH];
  size_t done = 0;
  for (; done < count && done < FP_BATCH && records[done].id < FP_EVENT_ARGUMENT; done++)
    moved[done] = (fp_record){records[done].address, id_for_caller(collector, t, records[done].id)};
  return fp_profile_records(collector->profiler, moved, done, stream_of(collector, t));
}

static void take_sieve_event(fp_collector *collector, thread *t, fp_record event)
{
  if (event.id == FP_EVENT_CENSUS)
    event.address = (event.address >> 32 << 32) | id_for_caller(collector, t, event.address);
  fp_profile_records(collector->profiler, &event, 1, &t->stream);
}

/* A signal's handler can put whole events among another's arguments, so those form a stack. Once
 * records have been lost, only the right number is trusted. Return NULL to drop the event. */
static uint64_t *pop_arguments(const fp_collector *collector, thread *t, size_t count)
{
  size_t held = t->arguments.count;
  bool is_whole = collector->channel->has_lost_in_handler ? held == count : held >= count;
  t->arguments.count = is_whole ? held - count : 0;
  return is_whole ? &t->arguments.items[held - count] : NULL;
}

static bool act_on(fp_collector *collector, thread *t, fp_record event)
{
  fp_profiler *profiler = collector->profiler;
  fp_catalogue *catalogue = &profiler->catalogue;
  if (event.id == FP_EVENT_ARGUMENT)
    return FP_PUSH(&profiler->arena, t->arguments, event.address);
  if (event.id == FP_EVENT_MODULE && !FP_PUSH(&profiler->arena, t->arguments, 0))
    return false;
  if (event.id == FP_EVENT_MODULE) {
    t->arguments.count = 0;
    return fp_add_module(catalogue, event.address, (const char *)t->arguments.items);
  }
  uint64_t *arguments = NULL;
  if (event.id == FP_EVENT_VARIABLE || event.id == FP_EVENT_RANGE || event.id == FP_EVENT_ALLOCATE)
    arguments = pop_arguments(collector, t, event.id == FP_EVENT_ALLOCATE ? 2 + FP_PATH_CALLS : 2);
  if (event.id == FP_EVENT_VARIABLE && arguments)
    return fp_add_variable(catalogue, event.address, arguments[0], arguments[1]);
  if (event.id == FP_EVENT_ALLOCATE && arguments) {
    uint64_t bytes = arguments[1];
    arguments[1] = event.address;
    return fp_add_allocation(catalogue, &arguments[1], 1 + FP_PATH_CALLS, arguments[0], bytes);
  }
  if (event.id == FP_EVENT_RANGE && arguments)
    fp_profile_range(profiler,
                     (fp_record){arguments[0], id_for_caller(collector, t, event.address)},
                     arguments[1], stream_of(collector, t));
  if (event.id == FP_EVENT_CALLER)
    t->caller = event.address;
  if (event.id == FP_EVENT_TICKET)
    t->ticket = event.address;
  if (event.id == FP_EVENT_EXIT)
    leave_core(collector, t);
  return true;
}

/* Take up to "most" records, or up to a ticket. Return whether there were any. */
static bool take_turn(fp_collector *collector, thread *t, size_t most)
{
  fp_profiler *profiler = collector->profiler;
  const fp_record *records;
  size_t count = fp_unread_records(&t->reader, &records);
  count = count < most ? count : most;
  size_t done = 0;
  while (done < count && t->ticket == NO_TICKET) {
    uint32_t id = records[done].id;
    if (id < FP_EVENT_ARGUMENT)
      done += take_accesses(collector, t, &records[done], count - done);
    else if (id >= FP_EVENT_WEIGHT)
      take_sieve_event(collector, t, records[done++]);
    else
      profiler->arena.failed |= !act_on(collector, t, records[done++]);
  }
  if (done)
    fp_pass_records(&t->reader, done);
  collector->records += done;
  return done > 0;
}

static void pass_ticket(fp_collector *collector, thread *t)
{
  if (t->ticket >= collector->next_ticket)
    collector->next_ticket = t->ticket + 1;
  t->ticket = NO_TICKET;
}

/* Every ticket below "issued" that comes before another can be seen. So if no thread can go on,
 * the lowest of those waits for nothing: the missing ones are concurrent, or their threads died. */
static void interleave(fp_collector *collector, thread **active, size_t count, uint64_t issued)
{
  for (size_t running = count;;) {
    size_t most = running > 1 ? FP_TURN : SIZE_MAX;
    thread *lowest = NULL;
    running = 0;
    for (size_t i = 0; i < count; i++) {
      thread *t = active[i];
      if (t->ticket <= collector->next_ticket && t->ticket < issued) {
        pass_ticket(collector, t);
        most = FP_TURN;
        running += 2; /* it, and any that it lets go on */
      } else if (t->ticket == NO_TICKET) {
        running += take_turn(collector, t, most);
      } else if (t->ticket < (lowest ? lowest->ticket : issued)) {
        lowest = t;
      }
    }
    if (!running && !lowest)
      return;
    if (!running)
      collector->next_ticket = lowest->ticket;
  }
}

static void count_last_skipped(fp_collector *collector, thread *t)
{
  if (t->reader.lane)
    take_sieve_event(collector, t,
                     (fp_record){fp_skipped_accesses(t->reader.lane), FP_EVENT_SKIPPED});
}

/* A process that nobody has waited for still takes signals, but has no program. */
static bool has_ended(const fp_lane *lane, bool is_needed)
{
  if (tgkill(lane->process, lane->thread, 0) != 0)
    return errno == ESRCH;
  char program[sizeof "/proc/-2147483648/exe"];
  snprintf(program, sizeof program, "/proc/%d/exe", lane->process);
  return is_needed && lane->thread == lane->process && readlink(program, &(char){0}, 1) < 0 &&
         errno == ENOENT;
}

/* Return whether the lane has anything to read. A lane is freed once its thread is known to be gone
 * and a later look finds it empty. */
static bool look(fp_collector *collector, size_t index)
{
  fp_lane *lane = &collector->channel->lanes[index];
  thread *t = &collector->threads[index];
  if (lane->state != FP_LANE_OPEN)
    return false;
  if (!t->reader.lane) {
    *t = (thread){.reader = {.lane = lane},
                  .stream = {.actor.process = lane->process, .weight = 1},
                  .ticket = NO_TICKET,
                  .arguments = {t->arguments.items, 0, t->arguments.capacity}};
  }
  const fp_record *records;
  fp_look_at_lane(&t->reader, t->is_gone || collector->channel->is_closed);
  if (fp_unread_records(&t->reader, &records) || t->ticket != NO_TICKET)
    return true;
  if (t->is_gone) {
    count_last_skipped(collector, t);
    leave_core(collector, t);
    t->reader.lane = NULL;
    fp_free_lane(collector->channel, lane);
  } else if (collector->rounds % ROUNDS_A_SWEEP == 0 ||
             collector->channel->lanes_used == FP_LANES) {
    t->is_gone = has_ended(lane, collector->channel->full_rounds > 0);
  }
  return false;
}

static void run_round(fp_collector *collector)
{
  uint64_t issued = collector->channel->next_ticket;
  size_t lanes_used = collector->channel->lanes_used;
  thread *active[FP_LANES];
  size_t count = 0;
  size_t taken = 0;
  for (size_t index = 0; index < lanes_used && index < FP_LANES; index++) {
    if (look(collector, index))
      active[count++] = &collector->threads[index];
    taken += collector->threads[index].reader.lane != NULL;
  }
  if (taken == FP_LANES)
    collector->channel->full_rounds++;
  else if (collector->channel->full_rounds)
    collector->channel->full_rounds = 0;
  interleave(collector, active, count, issued);
  collector->rounds++;
  if (collector->profiler->sampling)
    collector->channel->halvings = fp_extra_halvings(&collector->profiler->sampling->unevenness);
}

void fp_collect(fp_collector *collector)
{
  collector->records = 0;
  run_round(collector);
  if (collector->records >= WORTH_A_ROUND) {
    collector->nap = 0;
    return;
  }
  collector->nap += collector->nap < LONGEST_NAP ? SHORTEST_NAP : 0;
  nanosleep(&(struct timespec){.tv_nsec = collector->nap}, NULL);
}

bool fp_finish_collecting(fp_collector *collector, const char *program, fp_error *error)
{
  fp_channel *channel = collector->channel;
  fp_profile *profile = collector->profiler->profile;
  for (size_t index = 0; index < channel->lanes_used && index < FP_LANES; index++)
    profile->lost.running_threads +=
        channel->lanes[index].state == FP_LANE_OPEN && !has_ended(&channel->lanes[index], true);
  channel->is_closed = true;
  run_round(collector);
  for (size_t index = 0; index < channel->lanes_used && index < FP_LANES; index++)
    count_last_skipped(collector, &collector->threads[index]);
  profile->threads = collector->thread_count ? collector->thread_count : 1;
  profile->lost_threads = channel->lost_threads;
  profile->lost.in_handlers = channel->has_lost_in_handler;
  profile->lost.before_start |= channel->has_lost_before_start;
  if (channel->has_stranger)
    return fp_fail(
        error, FP_BAD_INPUT,
        "'%s' was built by another version of Footprint: build it again with 'footprint cc'",
        program);
  return channel->lanes_used ||
         fp_fail(
             error, FP_BAD_INPUT,
             "'%s' ran no instrumented code: build it with 'footprint cc', or give its addresses "
             "to '--trace'",
             program);
}
