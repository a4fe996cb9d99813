/* The reading end of one thread's lane. */
#ifndef FP_PROFILE_MEASURE_LANE_H
#define FP_PROFILE_MEASURE_LANE_H

#include "runtime/profile/channel.h"

/* Start it zeroed but for the lane. */
typedef struct {
  fp_lane *lane;
  uint32_t next, end;                     /* in the ring; "end" is as of the last look */
  uint32_t next_in_chunk, chunk_end;      /* the chunk is read only once the thread is gone */
  uint32_t next_deferred, deferred_count; /* and so are these, after it */
} fp_lane_reader;

void fp_look_at_lane(fp_lane_reader *reader, bool is_gone);

/* Return how many unread records lie together, up to the last look. */
size_t fp_unread_records(const fp_lane_reader *reader, const fp_record **records);

void fp_pass_records(fp_lane_reader *reader, size_t count);

/* Give the lane to a thread that waits for one, or to the next that comes. */
void fp_free_lane(fp_channel *channel, fp_lane *lane);

#endif
