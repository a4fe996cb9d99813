#include "runtime/runtime.h"

#include "runtime/channel.h"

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

/* NOLINTBEGIN(performance-no-int-to-ptr,*-non-const-global-variables) */

enum {
  LANE_ATTEMPTS = 200,
  CHUNK_RECORDS = FP_CHUNK_BYTES / sizeof(fp_record),
  WORTH_STREAMING = 32,
  PUBLISHED_TOGETHER = 4096
};

static const struct timespec patience = {.tv_nsec = 10000000};

static fp_channel *channel; /* NULL when the program runs by itself */
static pthread_key_t exit_key;
static _Atomic uintptr_t no_room = FP_CHUNK_LIMIT;

/* Records that nobody reads go here. It is aligned by hand, which not every loader does. */
static char waste[2 * FP_CHUNK_BYTES];
static FP_PER_THREAD _Atomic uintptr_t waste_cursor;

static FP_PER_THREAD fp_lane *lane;
FP_PER_THREAD _Atomic uintptr_t *footprint_rt_cursor = &no_room;
FP_PER_THREAD uint32_t footprint_rt_path[FP_PATH_CALLS];

static uintptr_t next_chunk_boundary(const void *address)
{
  return ((uintptr_t)address + FP_CHUNK_BYTES - 1) & -(uintptr_t)FP_CHUNK_BYTES;
}

static bool has_room(uintptr_t cursor)
{
  return cursor % FP_CHUNK_BYTES < FP_CHUNK_LIMIT;
}

static void send(uint64_t operand, fp_event event, const uint64_t *arguments, size_t count)
{
  uintptr_t cursor = atomic_load_explicit(footprint_rt_cursor, memory_order_relaxed);
  fp_record *next = (fp_record *)(has_room(cursor) ? cursor : footprint_rt_refill());
  for (size_t i = 0; i < count; i++)
    *next++ = (fp_record){arguments[i], FP_EVENT_ARGUMENT};
  *next++ = (fp_record){operand, event};
  atomic_store_explicit(footprint_rt_cursor, (uintptr_t)next, memory_order_release);
}

static void end_thread(void *unused)
{
  (void)unused;
  send(0, FP_EVENT_EXIT, NULL, 0);
  footprint_rt_order();
}

static void leave_lane_to_parent(void)
{
  lane = NULL;
  footprint_rt_cursor = &no_room;
}

/* The cursor's low bits tell whether a chunk is full, so the mapping is aligned to chunks. */
static fp_channel *map_channel(int file)
{
  char *room = mmap(NULL, (size_t)FP_CHANNEL_BYTES + FP_CHUNK_BYTES, PROT_NONE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED)
    return NULL;
  void *mapped = mmap((void *)next_chunk_boundary(room), FP_CHANNEL_BYTES, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_FIXED, file, 0);
  if (mapped == MAP_FAILED)
    return NULL;
  madvise(mapped, FP_CHANNEL_BYTES, MADV_DONTDUMP);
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
  else if (found && pthread_key_create(&exit_key, end_thread) == 0 &&
           pthread_atfork(footprint_rt_order, NULL, leave_lane_to_parent) == 0)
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
    if (!atomic_compare_exchange_strong(&candidate->state, &expected, FP_LANE_CLAIMED))
      continue;
    candidate->cursor = (uintptr_t)fp_records_of(channel, candidate)->chunk;
    candidate->written = candidate->published = candidate->consumed = 0;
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

/* The collector frees the lanes of ended threads, so one may come free soon. */
static void enter_lane(void)
{
  for (int attempt = 0; !lane && is_collected(); attempt++) {
    lane = claim_free_lane();
    if (lane)
      break;
    if (attempt == LANE_ATTEMPTS) {
      channel->lost_threads++;
      return;
    }
    syscall(SYS_nanosleep, &patience, NULL);
  }
  if (!lane)
    return;
  footprint_rt_cursor = &lane->cursor;
  pthread_setspecific(exit_key, lane);
  footprint_rt_order();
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
  memcpy(to, from, count * sizeof *to);
}

static void publish(fp_lane *own)
{
#ifdef __x86_64__
  _mm_sfence();
#endif
  atomic_store_explicit(&own->published, own->written, memory_order_release);
}

/* Return false if nobody reads any more. A signal's handler may write during the wait. */
static bool wait_for_room(fp_lane *own)
{
  for (;;) {
    uint32_t consumed = own->consumed;
    if ((int32_t)(own->written - consumed) <= FP_RING_RECORDS - (2 * CHUNK_RECORDS))
      return true;
    publish(own);
    if (!is_collected())
      return false;
    own->is_waiting = true;
    syscall(SYS_futex, &own->consumed, FUTEX_WAIT, consumed, &patience, NULL, 0);
  }
}

static void empty_chunk(fp_lane *own)
{
  if (!wait_for_room(own)) {
    lane = NULL;
    return;
  }
  fp_lane_records *records = fp_records_of(channel, own);
  const fp_record *from = records->chunk;
  size_t count = own->cursor % FP_CHUNK_BYTES / sizeof(fp_record);
  atomic_store_explicit(&own->cursor, (uintptr_t)from, memory_order_relaxed);
  if (channel->is_sampled) {
    count = footprint_rt_sift(channel->sieve, atomic_fetch_add(&channel->position, count), from,
                              count, records->sifted);
    from = records->sifted;
  }
  uint32_t written = own->written;
  size_t room = FP_RING_RECORDS - (written % FP_RING_RECORDS);
  copy_far(&records->ring[written % FP_RING_RECORDS], from, count < room ? count : room);
  if (count > room)
    copy_far(records->ring, from + room, count - room);
  atomic_store_explicit(&own->written, written + count, memory_order_release);
  if (written / PUBLISHED_TOGETHER != (written + count) / PUBLISHED_TOGETHER)
    publish(own);
}

uintptr_t footprint_rt_refill(void)
{
  int saved_errno = errno;
  if (footprint_rt_cursor == &no_room && channel)
    enter_lane();
  else if (lane)
    empty_chunk(lane);
  if (!lane) {
    waste_cursor = next_chunk_boundary(waste);
    footprint_rt_cursor = &waste_cursor;
  }
  errno = saved_errno;
  return *footprint_rt_cursor;
}

void footprint_rt_order(void)
{
  if (!channel)
    return;
  send(channel->next_ticket++, FP_EVENT_TICKET, NULL, 0);
  footprint_rt_refill();
  if (lane)
    publish(lane);
}

uint32_t footprint_rt_module(const char *description, uint32_t count)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int saved_errno = errno;
  pthread_once(&once, open_channel);
  errno = saved_errno;
  if (!channel)
    return FP_UNANNOUNCED;
  if (!lane) /* it may have run instrumented code before there was a channel */
    footprint_rt_cursor = &no_room;
  for (size_t left = strlen(description) + 1; left;) {
    uint64_t word = 0;
    size_t taken = left < sizeof word ? left : sizeof word;
    memcpy(&word, description, taken);
    send(word, FP_EVENT_ARGUMENT, NULL, 0);
    description += taken;
    left -= taken;
  }
  uint32_t first = atomic_fetch_add(&channel->next_id, count);
  send(first, FP_EVENT_MODULE, NULL, 0);
  footprint_rt_order();
  return first;
}

void footprint_rt_variable(const void *address, size_t bytes, uint32_t id)
{
  send(id, FP_EVENT_VARIABLE, (uint64_t[]){(uintptr_t)address, bytes}, 2);
}

void footprint_rt_range(const void *address, size_t bytes, uint32_t id)
{
  send(id, FP_EVENT_RANGE, (uint64_t[]){(uintptr_t)address, bytes}, 2);
}

void footprint_rt_allocate(const void *address, size_t bytes, uint32_t id)
{
  if (!address || address == MAP_FAILED)
    return;
  uint64_t arguments[2 + FP_PATH_CALLS] = {(uintptr_t)address, bytes};
  for (int i = 0; i < FP_PATH_CALLS; i++)
    arguments[2 + i] = footprint_rt_path[i];
  send(id, FP_EVENT_ALLOCATE, arguments, 2 + FP_PATH_CALLS);
}

/* NOLINTEND(performance-no-int-to-ptr,*-non-const-global-variables) */
