#include "profile/measure/lane.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { GIVEN_BACK_TOGETHER = 4096 };

void fp_look_at_lane(fp_lane_reader *reader, bool is_gone)
{
  uint32_t end = is_gone ? reader->lane->fill.written : reader->lane->published;
  /* A signal's handler can move the end back, or overfill the ring. Its thread then waits for us.
   */
  if ((int32_t)(end - reader->next) >= 0)
    reader->end = end;
  if (!is_gone)
    return;
  reader->chunk_end = reader->lane->fill.in_chunk % (FP_CHUNK_RECORDS + 1);
  reader->deferred_count =
      (reader->lane->deferred_end - reader->lane->deferred_start) % (FP_DEFERRED_RECORDS + 1);
}

static bool is_at_deferred(const fp_lane_reader *reader)
{
  return reader->next == reader->end && reader->next_in_chunk >= reader->chunk_end;
}

size_t fp_unread_records(const fp_lane_reader *reader, const fp_record **records)
{
  if (is_at_deferred(reader)) {
    if (reader->next_deferred >= reader->deferred_count)
      return 0;
    uint32_t next = reader->lane->deferred_start + reader->next_deferred;
    *records = &reader->lane->deferred[next % FP_DEFERRED_RECORDS];
    return 1;
  }
  if (reader->next == reader->end) {
    *records = &reader->lane->chunk[reader->next_in_chunk];
    return reader->chunk_end - reader->next_in_chunk;
  }
  *records = &reader->lane->ring[reader->next % FP_RING_RECORDS];
  uint32_t together = GIVEN_BACK_TOGETHER - (reader->next % GIVEN_BACK_TOGETHER);
  return reader->end - reader->next < together ? reader->end - reader->next : together;
}

/* A thread that waits is woken only once it has room for a good stretch. */
void fp_pass_records(fp_lane_reader *reader, size_t count)
{
  fp_lane *lane = reader->lane;
  if (reader->next == reader->end) {
    *(is_at_deferred(reader) ? &reader->next_deferred : &reader->next_in_chunk) += count;
    return;
  }
  reader->next += count;
  if (reader->next % GIVEN_BACK_TOGETHER)
    return;
  lane->consumed = reader->next;
  if (lane->is_waiting && lane->published - reader->next <= FP_RING_RECORDS / 2) {
    lane->is_waiting = false;
    syscall(SYS_futex, &lane->consumed, FUTEX_WAKE, 1, NULL, NULL, 0);
  }
}

void fp_free_lane(fp_channel *channel, fp_lane *lane)
{
  lane->state = FP_LANE_FREE;
  channel->freed_lanes++;
  syscall(SYS_futex, &channel->freed_lanes, FUTEX_WAKE, 1, NULL, NULL, 0);
}
