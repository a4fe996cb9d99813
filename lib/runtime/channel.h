/* The memory that a profiled program shares with "footprint profile". Each thread has a lane: the
 * chunk that it writes to, and a ring into which it empties that. Nothing is held anywhere else, so
 * no way of ending loses a record. */
#ifndef FP_RUNTIME_CHANNEL_H
#define FP_RUNTIME_CHANNEL_H

#include "runtime/sieve.h"

#include <stdatomic.h>

/* It holds the path of the channel. */
#define FP_CHANNEL_VARIABLE "FOOTPRINT_CHANNEL"

enum { FP_CHANNEL_VERSION = 1, FP_LANES = 512, FP_RING_RECORDS = 1 << 16 };

typedef enum { FP_LANE_FREE, FP_LANE_CLAIMED, FP_LANE_OPEN } fp_lane_state;

/* Counts of records wrap around. */
typedef struct {
  _Alignas(128) _Atomic uintptr_t cursor; /* in the writer's address space */
  _Atomic uint32_t written;
  _Alignas(128) _Atomic uint32_t state;
  int32_t process, thread;
  _Atomic uint32_t published; /* those of "written" that other cores are sure to see */
  _Alignas(128) _Atomic uint32_t consumed;
  _Atomic uint32_t is_waiting;
} fp_lane;

typedef struct {
  fp_record chunk[FP_CHUNK_BYTES / sizeof(fp_record)];
  fp_record sifted[(FP_CHUNK_BYTES / sizeof(fp_record)) + FP_SIEVE_EVENTS];
  _Alignas(128) fp_record ring[FP_RING_RECORDS];
} fp_lane_records;

/* The cursor's low bits tell how full a chunk is. */
typedef union {
  fp_lane_records records;
  char room[((sizeof(fp_lane_records) / FP_CHUNK_BYTES) + 1) * FP_CHUNK_BYTES];
} fp_lane_room;

typedef struct {
  /* These keep their places in every version. */
  uint32_t version;
  _Atomic uint32_t has_stranger; /* a runtime of another version came by */

  int32_t collector;
  bool is_sampled;
  fp_sieve sieve;
  _Atomic uint32_t is_closed, lanes_used, lost_threads, next_id;
  _Alignas(128) _Atomic uint64_t next_ticket;
  _Alignas(128) _Atomic uint64_t position; /* of all threads, so that their bursts coincide */
  fp_lane lanes[FP_LANES];
} fp_channel;

enum {
  FP_ROOMS_OFFSET = ((sizeof(fp_channel) / FP_CHUNK_BYTES) + 1) * FP_CHUNK_BYTES,
  FP_CHANNEL_BYTES = FP_ROOMS_OFFSET + (FP_LANES * sizeof(fp_lane_room))
};

static inline fp_lane_records *fp_records_of(fp_channel *channel, const fp_lane *lane)
{
  return &((fp_lane_room *)((char *)channel + FP_ROOMS_OFFSET))[lane - channel->lanes].records;
}

#endif
