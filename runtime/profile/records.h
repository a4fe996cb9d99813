/* What instrumented code writes, and where. The pass, the runtime and the collector share this. */
#ifndef FP_RUNTIME_PROFILE_RECORDS_H
#define FP_RUNTIME_PROFILE_RECORDS_H

#include <stdint.h>

/* An access, or an event and its operand. "id" numbers an entry of a module's description. */
typedef struct __attribute__((packed, aligned(4))) {
  uint64_t address;
  uint32_t id;
} fp_record;

/* Before each run of accesses, code takes their number from "countdown", and calls
 * footprint_rt_tick if that leaves it negative. It then records each access whose byte in "wanted"
 * is not zero. */
typedef struct {
  int64_t countdown;
  const uint8_t *wanted; /* at (address >> FP_WANTED_SHIFT) & mask */
  uint64_t mask;
} fp_gate;

enum {
  FP_WANTED_SHIFT = 6,
  FP_LONGEST_RUN = 64,
  FP_PATH_CALLS = 4 /* how many callers an allocation remembers */
};

/* A module's ids start here until it has announced itself, which makes its accesses unknown. */
enum { FP_UNANNOUNCED = 1 << 30 };

/* Each takes the arguments that came before it. The operand is in brackets. */
typedef enum {
  FP_EVENT_ARGUMENT = 0x7fffff00,
  FP_EVENT_TICKET,   /* [number]: it comes after all tickets with lower numbers */
  FP_EVENT_MODULE,   /* [first id]: the bytes of its description */
  FP_EVENT_VARIABLE, /* [id]: address, bytes */
  FP_EVENT_ALLOCATE, /* [id]: address, bytes, and the ids of the callers */
  FP_EVENT_RANGE,    /* [id]: address, bytes */
  FP_EVENT_CALLER,   /* [id] of the call that the accesses in system headers now belong to */
  FP_EVENT_EXIT,     /* of the thread */
  /* The sieve's, which take no arguments and leave others' alone. */
  FP_EVENT_WEIGHT,  /* [fp_burst_weight] of the accesses that follow */
  FP_EVENT_SKIPPED, /* [count] of accesses that were left out */
  FP_EVENT_CENSUS   /* [count << 32 | id]: an access chosen at random from so many */
} fp_record_kind;

/* The variables through which "footprint cc" limits the pass. */
#define FP_FUNCTION_VARIABLE "FOOTPRINT_ONLY_FUNCTION"
#define FP_FILE_VARIABLE "FOOTPRINT_ONLY_FILE"
#define FP_LINES_VARIABLE "FOOTPRINT_ONLY_LINES"

#endif
