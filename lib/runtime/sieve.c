#include "runtime/sieve.h"

#include <string.h>

/* A run starts unsampled, and its periods grow with it, so that short runs have enough bursts. */
enum { UNSAMPLED_BURSTS = 128, FEWEST_PERIODS = 32, LONGEST_PERIOD = 64 };

enum { MOST_RECORDS = FP_CHUNK_BYTES / sizeof(fp_record) };

static uint64_t scrambled(uint64_t value)
{
  value *= UINT64_C(0x9e3779b97f4a7c15);
  return ((value ^ value >> 32) * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
}

/* A period has one burst, at a random place, which stands for all of it. */
int32_t footprint_rt_burst_weight(uint64_t position)
{
  if (position / FP_BURST < UNSAMPLED_BURSTS)
    return 1;
  uint64_t period = (UINT64_C(1) << (63 - __builtin_clzll(position / FP_BURST))) / FEWEST_PERIODS;
  period = period < LONGEST_PERIOD ? period : LONGEST_PERIOD;
  uint64_t offset = position & ((period * FP_BURST) - 1);
  uint64_t start = (scrambled(position - offset) * (period - 2) * FP_BURST) >> 32;
  if (offset - start >= UINT64_C(2) * FP_BURST)
    return FP_BETWEEN_BURSTS;
  return offset - start < FP_BURST ? 0 : (int32_t)period;
}

FP_FOR_NEWER_CORES_TOO static fp_record *keep_needed(fp_sieve sieve, const fp_record *records,
                                                     size_t count, fp_record *kept)
{
  typedef uint32_t word __attribute__((may_alias));
  enum { WORDS = sizeof(fp_record) / sizeof(word), LOW = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };
  const word *words = (const word *)records;
  uint8_t is_needed[MOST_RECORDS + 64];
  for (size_t i = 0; i < count; i++)
    is_needed[i] = (unsigned)fp_is_sampled_line(sieve, words[(WORDS * i) + LOW]) |
                   (unsigned)fp_is_in_sampled_set(sieve, words[(WORDS * i) + LOW]) |
                   (unsigned)((int32_t)words[(WORDS * i) + 2] >= FP_EVENT_ARGUMENT);
  memset(&is_needed[count], 0, 64);
  for (size_t first = 0; first < count; first += 64) {
    uint64_t bits = 0;
    for (size_t i = 0; i < 64; i += 8) {
      uint64_t bytes;
      memcpy(&bytes, &is_needed[first + i], sizeof bytes);
      bits |= (LOW ? __builtin_bswap64(bytes) : bytes) * UINT64_C(0x0102040810204080) >> 56 << i;
    }
    for (; bits; bits &= bits - 1)
      *kept++ = records[first + __builtin_ctzll(bits)];
  }
  return kept;
}

size_t footprint_rt_sift(fp_sieve sieve, uint64_t position, const fp_record *records, size_t count,
                         fp_record *kept)
{
  if (!count)
    return 0;
  int32_t weight = footprint_rt_burst_weight(position);
  fp_record *next = kept;
  *next++ = (fp_record){(uint32_t)weight, FP_EVENT_WEIGHT};
  uint32_t chosen = records[(scrambled(position) * count) >> 32].id;
  *next++ = (fp_record){(uint64_t)count << 32 | chosen, FP_EVENT_CENSUS};
  if (weight != FP_BETWEEN_BURSTS) {
    memcpy(next, records, count * sizeof *records);
    return next + count - kept;
  }
  fp_record *end = keep_needed(sieve, records, count, next);
  *end = (fp_record){count - (end - next), FP_EVENT_SKIPPED};
  return end + 1 - kept;
}
