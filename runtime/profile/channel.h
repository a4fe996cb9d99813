/* The memory that a profiled program shares with "footprint profile". Each thread has a lane: the
 * chunk that it writes to, and a ring into which it empties that. Nothing is held anywhere else, so
 * no way of ending loses a record. */
#ifndef FP_RUNTIME_PROFILE_CHANNEL_H
#define FP_RUNTIME_PROFILE_CHANNEL_H

#include "runtime/profile/sieve.h"

#include <stdatomic.h>
#include <stddef.h>

/* It holds the path of the channel. */
#define FP_CHANNEL_VARIABLE "FOOTPRINT_CHANNEL"

enum { FP_CHANNEL_VERSION = 3, FP_LANES = 512, FP_CHUNK_RECORDS = 1024, FP_RING_RECORDS = 1 << 16 };

enum { FP_DEFERRED_RECORDS = 1 << 13 };

/* One store changes both, so that a thread may die at any moment. */
typedef union {
  struct {
    uint32_t in_chunk, written;
  };
  uint64_t both;
} fp_lane_fill;

typedef enum { FP_LANE_FREE, FP_LANE_CLAIMED, FP_LANE_OPEN } fp_lane_state;

/* Counts of the ring's records wrap around. */
typedef struct {
  _Alignas(128) fp_gate gate;
  int64_t granted, recorded; /* since the last tick: the countdown's start, and the accesses sent */
  volatile fp_lane_fill fill;
  uint32_t caller;   /* the last that was sent */
  bool is_at_census; /* the gate is open for one run of accesses */
  /* A signal's handler that finds the thread writing to its lane leaves its records in "deferred".
   */
  volatile bool is_busy;
  _Atomic uint32_t deferred_end;
  volatile uint32_t deferred_start;
  _Alignas(128) _Atomic uint32_t state;
  int32_t process, thread;
  _Atomic uint32_t published; /* those of "written" that other cores are sure to see */
  _Alignas(128) _Atomic uint32_t consumed;
  _Atomic uint32_t is_waiting;
  _Alignas(128) fp_record chunk[FP_CHUNK_RECORDS];
  fp_record ring[FP_RING_RECORDS];
  fp_record deferred[FP_DEFERRED_RECORDS];
} fp_lane;

/* The accesses since the last tick that were not sent. */
static inline int64_t fp_skipped_accesses(const fp_lane *lane)
{
  int64_t skipped = lane->granted - lane->gate.countdown - lane->recorded;
  return skipped > 0 ? skipped : 0;
}

typedef struct {
  /* These keep their places in every version. */
  uint32_t version;
  _Atomic uint32_t has_stranger; /* a runtime of another version came by */

  int32_t collector;
  bool is_sampled;
  _Atomic uint32_t is_closed, lanes_used, lost_threads, next_id;
  _Atomic bool has_lost_in_handler, has_lost_before_start;
  _Atomic uint32_t halvings;    /* of the periods between bursts */
  _Atomic uint32_t freed_lanes; /* threads without one wait for this to change */
  _Atomic uint32_t full_rounds; /* the collector's, since it last saw or made a free lane */
  _Alignas(128) _Atomic uint64_t next_ticket;
  _Alignas(128) _Atomic uint64_t position;       /* of all threads, so that their bursts coincide */
  _Alignas(128) uint8_t wanted[FP_WANTED_BYTES]; /* between bursts */
  fp_lane lanes[FP_LANES];
} fp_channel;

#endif
