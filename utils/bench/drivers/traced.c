/* Runs a kernel built with -fsanitize-coverage=trace-loads,trace-stores through two hierarchies:
 * alone, and beside a core that streams.
 *
 * usage: traced ARGUMENT... PRIVATE-BYTES SHARED-BYTES INCLUSIVE ACCESSES-PER-STREAMED-LINE */
#include "arguments.h"
#include "hierarchy.h"

#include <inttypes.h>

enum { PAGE_BYTES = 4096, PAGE_SLOTS = 1 << 16 };

kernel_function kernel;

static hierarchy alone, beside;
static uint64_t pace, streamed = UINT64_C(1) << 50;

/* Pages get frames in the order of their first use, so counts do not vary from run to run. */
static uint64_t physical_line(uintptr_t address)
{
  static struct {
    uintptr_t page;
    uint64_t frame;
  } slots[PAGE_SLOTS];
  static uint64_t frames;
  uintptr_t page = address / PAGE_BYTES;
  size_t slot = page % PAGE_SLOTS;
  while (slots[slot].frame && slots[slot].page != page)
    slot = (slot + 1) % PAGE_SLOTS;
  if (!slots[slot].frame) {
    if (++frames == PAGE_SLOTS)
      fail("the kernel uses more than 256 MiB");
    slots[slot].page = page;
    slots[slot].frame = frames;
  }
  return (slots[slot].frame * PAGE_BYTES + address % PAGE_BYTES) / LINE_BYTES;
}

static void record(const void *address)
{
  uint64_t line = physical_line((uintptr_t)address);
  hierarchy_access(&alone, 0, line);
  hierarchy_access(&beside, 0, line);
  if (beside.cores[0].accesses % pace == 0)
    hierarchy_access(&beside, 1, streamed++);
}

#define HOOK(name)                                                                                 \
  void __sanitizer_cov_##name(const void *address)                                                 \
  {                                                                                                \
    record(address);                                                                               \
  }
HOOK(load8)
HOOK(store8)
HOOK(store1) /* gives a slot of the buffer pool back */

static void print(counts own)
{
  printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", own.accesses, own.private_misses,
         own.shared_misses, own.victims);
}

int main(int count, char **words)
{
  char **rest = read_arguments(count, words, 4);
  uint64_t private_bytes = atoll(rest[0]), shared_bytes = atoll(rest[1]);
  pace = atoll(rest[3]);
  if (!pace || !hierarchy_init(&alone, private_bytes, shared_bytes, atoi(rest[2])) ||
      !hierarchy_init(&beside, private_bytes, shared_bytes, atoi(rest[2])))
    fail("sizes must be positive, and caches a multiple of 1 KiB");
  allocate_arrays(true);
  fill_arrays();
  kernel(ARGUMENTS);
  print(alone.cores[0]);
  print(beside.cores[0]);
  hierarchy_clear(&alone);
  hierarchy_clear(&beside);
  return 0;
}
