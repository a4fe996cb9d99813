#include "runtime/profile/runtime.h"

#include "runtime/profile/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

/* NOLINTBEGIN(*-non-const-global-variables) */

enum { SECONDS_FOR_A_LANE = 2, ROUNDS_TO_FREE = 4 };
enum { WORTH_STREAMING = 32, PUBLISHED_TOGETHER = 4096 };
#define FOREVER (INT64_MAX / 2)

static const struct timespec patience = {.tv_nsec = 10000000};
static const uint8_t nothing = 0, everything = 1;

static fp_channel *channel;   /* NULL when the program runs by itself */
static bool *is_same_process; /* the kernel clears it in a child, however that was made */
static pthread_key_t exit_key;
static FP_PER_THREAD bool has_run_early;
static fp_gate first_gate = {.wanted = &nothing}; /* always due for a tick */

static FP_PER_THREAD fp_gate shut_gate;
static FP_PER_THREAD fp_lane *lane;
FP_PER_THREAD fp_gate *footprint_rt_gate = &first_gate;
FP_PER_THREAD uint32_t footprint_rt_path[FP_PATH_CALLS];

static void send(uint64_t operand, uint32_t id);

static void shut(void)
{
  lane = NULL;
  shut_gate = (fp_gate){FOREVER, &nothing, 0};
  footprint_rt_gate = &shut_gate;
}

static void end_thread(void *unused)
{
  (void)unused;
  send(0, FP_EVENT_EXIT);
  footprint_rt_order();
}

static void leave_lane_to_parent(void)
{
  lane = NULL;
  footprint_rt_gate = &first_gate;
  *is_same_process = true;
}

/* _Fork and clone run no handlers of pthread_atfork. */
static bool watch_for_forks(void)
{
  is_same_process = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (is_same_process == MAP_FAILED)
    return false;
  madvise(is_same_process, 1, MADV_WIPEONFORK);
  *is_same_process = true;
  return pthread_atfork(footprint_rt_order, NULL, leave_lane_to_parent) == 0;
}

static bool has_passed_shut_gate(void)
{
  return shut_gate.wanted && shut_gate.countdown != FOREVER;
}

static fp_channel *map_channel(int file)
{
  void *mapped = mmap(NULL, sizeof(fp_channel), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (mapped == MAP_FAILED)
    return NULL;
  madvise(mapped, sizeof(fp_channel), MADV_DONTDUMP);
  return mapped;
}

static void open_channel(void)
{
  const char *path = secure_getenv(FP_CHANNEL_VARIABLE);
  int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0)
    return;
  /* The variable may outlive its collector, and then name some other file. */
  int seals = fcntl(file, F_GET_SEALS);
  fp_channel *found = seals >= 0 && seals & F_SEAL_SHRINK ? map_channel(file) : NULL;
  close(file);
  if (found && found->version != FP_CHANNEL_VERSION)
    found->has_stranger = true;
  else if (found && pthread_key_create(&exit_key, end_thread) == 0 && watch_for_forks())
    channel = found;
}

static bool is_collected(void)
{
  return channel && !channel->is_closed && (kill(channel->collector, 0) == 0 || errno == EPERM);
}

static fp_lane *claim_free_lane(void)
{
  for (uint32_t index = 0; index < FP_LANES; index++) {
    fp_lane *candidate = &channel->lanes[index];
    uint32_t expected = FP_LANE_FREE;
    if (candidate->state != expected ||
        !atomic_compare_exchange_strong(&candidate->state, &expected, FP_LANE_CLAIMED))
      continue;
    candidate->granted = channel->is_sampled ? 0 : FOREVER;
    candidate->gate = (fp_gate){candidate->granted, &everything, 0};
    candidate->recorded = candidate->caller = 0;
    candidate->fill.both = candidate->published = candidate->consumed = 0;
    candidate->deferred_start = candidate->deferred_end = 0;
    candidate->is_busy = candidate->is_at_census = false;
    candidate->process = getpid();
    candidate->thread = gettid();
    uint32_t used = channel->lanes_used;
    while (used <= index && !atomic_compare_exchange_weak(&channel->lanes_used, &used, index + 1))
      ;
    candidate->state = FP_LANE_OPEN;
    return candidate;
  }
  return NULL;
}

/* The collector frees the lanes of ended threads, within a few rounds that may each be long. Once
 * a thread has waited in vain, nothing is exact, and later ones need not hold the program up.
 * Thousands may wait, so they sleep until they are woken. */
static fp_lane *wait_for_lane(void)
{
  for (int idle_seconds = 0; is_collected();) {
    uint32_t freed = channel->freed_lanes;
    fp_lane *claimed = claim_free_lane();
    if (claimed)
      return claimed;
    if (channel->full_rounds >= ROUNDS_TO_FREE &&
        (idle_seconds >= SECONDS_FOR_A_LANE || channel->lost_threads)) {
      channel->lost_threads++;
      break;
    }
    syscall(SYS_futex, &channel->freed_lanes, FUTEX_WAIT, freed, &(struct timespec){.tv_sec = 1},
            NULL, 0);
    idle_seconds = freed == channel->freed_lanes ? idle_seconds + 1 : 0;
  }
  return NULL;
}

static void enter_lane(void)
{
  int saved_errno = errno;
  shut();
  lane = wait_for_lane();
  if (lane) {
    footprint_rt_gate = &lane->gate;
    if (has_passed_shut_gate())
      channel->has_lost_in_handler = true;
    pthread_setspecific(exit_key, lane);
    footprint_rt_order();
  }
  errno = saved_errno;
}

static fp_lane *own_lane(void)
{
  if (lane && !*is_same_process)
    leave_lane_to_parent();
  if (footprint_rt_gate == &first_gate)
    enter_lane();
  return lane;
}

/* Stores that bypass the cache need not wait for lines that the collector's core holds. */
static void copy_far(fp_record *to, const fp_record *from, size_t count)
{
#ifdef __x86_64__
  if (count >= WORTH_STREAMING) {
    for (size_t i = 0; i < count; i++) {
      _mm_stream_si64((void *)&to[i], (long long)from[i].address);
      _mm_stream_si32((void *)&to[i].id, (int)from[i].id);
    }
    return;
  }
#endif
  /* ThreadSanitizer would see memcpy, and take a lane's next thread to race with its last. */
  for (size_t i = 0; i < count; i++)
    ((volatile fp_record *)to)[i] = from[i];
}

static void publish(fp_lane *own)
{
#ifdef __x86_64__
  _mm_sfence();
#endif
  atomic_store_explicit(&own->published, own->fill.written, memory_order_release);
}

static bool has_room(const fp_lane *own, uint32_t consumed)
{
  return (int32_t)(own->fill.written - consumed) <= FP_RING_RECORDS - FP_CHUNK_RECORDS;
}

/* Return false if nobody reads any more. A signal's handler may write during the wait. */
static bool wait_for_room(fp_lane *own)
{
  for (;;) {
    uint32_t consumed = own->consumed;
    if (has_room(own, consumed))
      return true;
    publish(own);
    if (!is_collected())
      return false;
    own->is_waiting = true;
    syscall(SYS_futex, &own->consumed, FUTEX_WAIT, consumed, &patience, NULL, 0);
  }
}

static inline void set_busy(fp_lane *own, bool is_busy)
{
  atomic_signal_fence(memory_order_seq_cst);
  own->is_busy = is_busy;
  atomic_signal_fence(memory_order_seq_cst);
}

static void move_to_ring(fp_lane *own)
{
  size_t count = own->fill.in_chunk;
  uint32_t written = own->fill.written;
  size_t room = FP_RING_RECORDS - (written % FP_RING_RECORDS);
  copy_far(&own->ring[written % FP_RING_RECORDS], own->chunk, count < room ? count : room);
  if (count > room)
    copy_far(own->ring, &own->chunk[room], count - room);
  atomic_signal_fence(memory_order_seq_cst);
  own->fill.both = (fp_lane_fill){.written = written + count}.both;
  if (written / PUBLISHED_TOGETHER != own->fill.written / PUBLISHED_TOGETHER)
    publish(own);
}

/* The lane is not busy. Return false, with the gate shut, if nobody reads any more. */
static bool empty_chunk(fp_lane *own)
{
  for (bool is_moved = false; !is_moved;) {
    int saved_errno = errno;
    bool is_read = wait_for_room(own);
    errno = saved_errno;
    if (!is_read) {
      shut();
      return false;
    }
    set_busy(own, true);
    is_moved = has_room(own, own->consumed);
    if (is_moved)
      move_to_ring(own);
    set_busy(own, false);
  }
  return true;
}

static inline void put(fp_lane *own, fp_record record)
{
  uint32_t count = own->fill.in_chunk % FP_CHUNK_RECORDS;
  own->chunk[count] = record;
  atomic_signal_fence(memory_order_seq_cst);
  own->fill.in_chunk = count + 1;
}

/* Return false if there is no room. The handler may then have left by longjmp, so that the lane
 * would stay busy for ever. If it does return, records are lost, but no store goes astray. */
static bool defer(fp_lane *own, fp_record record)
{
  if (own->deferred_end - own->deferred_start >= FP_DEFERRED_RECORDS) {
    channel->has_lost_in_handler = true;
    return false;
  }
  own->deferred[own->deferred_end++ % FP_DEFERRED_RECORDS] = record;
  return true;
}

static inline bool has_deferred(const fp_lane *own)
{
  uint32_t end = atomic_load_explicit(&own->deferred_end, memory_order_relaxed);
  return (int32_t)(end - own->deferred_start) > 0;
}

/* The lane is busy. Deferred records go first, so that no event is split. */
__attribute__((noinline)) static void append_slowly(fp_lane *own, fp_record record)
{
  while (own->fill.in_chunk == FP_CHUNK_RECORDS || has_deferred(own)) {
    if (own->fill.in_chunk < FP_CHUNK_RECORDS) {
      put(own, own->deferred[own->deferred_start++ % FP_DEFERRED_RECORDS]);
      continue;
    }
    set_busy(own, false);
    if (!empty_chunk(own))
      return;
    set_busy(own, true);
  }
  put(own, record);
  set_busy(own, false);
}

__attribute__((noinline)) static void append_in_handler(fp_lane *own, fp_record record)
{
  if (!defer(own, record))
    append_slowly(own, record);
}

/* A signal's handler may break in anywhere. */
static inline void append(fp_lane *own, uint64_t operand, uint32_t id)
{
  fp_record record = {operand, id};
  if (own->is_busy) {
    append_in_handler(own, record);
    return;
  }
  set_busy(own, true);
  if (own->fill.in_chunk == FP_CHUNK_RECORDS || has_deferred(own)) {
    append_slowly(own, record);
    return;
  }
  put(own, record);
  set_busy(own, false);
}

static void send(uint64_t operand, uint32_t id)
{
  fp_lane *own = own_lane();
  if (own)
    append(own, operand, id);
}

static inline fp_lane *lane_if_any(void)
{
  return lane && !*is_same_process ? own_lane() : lane;
}

void footprint_rt_record(const void *address, uint32_t id)
{
  fp_lane *own = lane_if_any();
  if (!own)
    return;
  if (own->is_at_census) { /* the run has read the gate already */
    own->is_at_census = false;
    own->gate.wanted = channel->wanted;
    own->gate.mask = FP_WANTED_BYTES - 1;
  }
  own->recorded++;
  append(own, (uintptr_t)address, id);
}

static void name_caller(fp_lane *own)
{
  if (own && own->caller != footprint_rt_path[0])
    append(own, own->caller = footprint_rt_path[0], FP_EVENT_CALLER);
}

void footprint_rt_record_for_caller(const void *address, uint32_t id)
{
  name_caller(lane_if_any());
  footprint_rt_record(address, id);
}

/* Ticks come at random, so the access at which one falls is a fair sample of all. The gate is open
 * for its run, so that the collector sees its address. */
void footprint_rt_tick(const uint32_t *indices, uint32_t count, uint32_t first_id)
{
  const fp_lane *before = lane;
  fp_lane *own = own_lane();
  has_run_early |= !channel;
  if (!channel || !own || !channel->is_sampled)
    return;
  own->gate.countdown += own == before ? count : 0;
  uint64_t passed = own->granted - own->gate.countdown;
  uint64_t position = atomic_fetch_add(&channel->position, passed) + passed;
  int32_t weight = footprint_rt_burst_weight(position, channel->halvings);
  send(fp_skipped_accesses(own), FP_EVENT_SKIPPED);
  send((uint32_t)weight, FP_EVENT_WEIGHT);
  if (own->caller)
    name_caller(lane);
  send(passed << 32 | (first_id + indices[(uint64_t)own->gate.countdown % count]), FP_EVENT_CENSUS);
  own->recorded = 0;
  own->granted = (FP_CENSUS_STEP / 2) + (int64_t)(fp_scrambled(position) % FP_CENSUS_STEP);
  own->gate = (fp_gate){own->granted - count, &everything, 0};
  own->is_at_census = weight == FP_BETWEEN_BURSTS;
}

void footprint_rt_order(void)
{
  if (!own_lane())
    return;
  send(channel->next_ticket++, FP_EVENT_TICKET);
  if (lane && !lane->is_busy && empty_chunk(lane))
    publish(lane);
}

static void send_block(fp_record_kind event, const void *address, size_t bytes, uint32_t id)
{
  send((uintptr_t)address, FP_EVENT_ARGUMENT);
  send(bytes, FP_EVENT_ARGUMENT);
  for (int i = 0; event == FP_EVENT_ALLOCATE && i < FP_PATH_CALLS; i++)
    send(footprint_rt_path[i], FP_EVENT_ARGUMENT);
  send(id, event);
}

uint32_t footprint_rt_module(const char *description, uint32_t count)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int saved_errno = errno;
  pthread_once(&once, open_channel);
  errno = saved_errno;
  if (!channel)
    return FP_UNANNOUNCED;
  if (!lane) { /* it may have run instrumented code before there was a channel */
    if (has_run_early)
      channel->has_lost_before_start = true;
    footprint_rt_gate = &first_gate;
  }
  for (size_t left = strlen(description) + 1; left;) {
    uint64_t word = 0;
    size_t taken = left < sizeof word ? left : sizeof word;
    memcpy(&word, description, taken);
    send(word, FP_EVENT_ARGUMENT);
    description += taken;
    left -= taken;
  }
  uint32_t first = atomic_fetch_add(&channel->next_id, count);
  send(first, FP_EVENT_MODULE);
  footprint_rt_order();
  return first;
}

void footprint_rt_variable(const void *address, size_t bytes, uint32_t id)
{
  send_block(FP_EVENT_VARIABLE, address, bytes, id);
}

void footprint_rt_range(const void *address, size_t bytes, uint32_t id)
{
  send_block(FP_EVENT_RANGE, address, bytes, id);
}

void footprint_rt_range_for_caller(const void *address, size_t bytes, uint32_t id)
{
  name_caller(own_lane());
  footprint_rt_range(address, bytes, id);
}

void footprint_rt_allocate(const void *address, size_t bytes, uint32_t id)
{
  if (address && address != MAP_FAILED)
    send_block(FP_EVENT_ALLOCATE, address, bytes, id);
}

/* NOLINTEND(*-non-const-global-variables) */
