// Prints the bits of products of many widths; with an argument, how a thin one walks its input.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { COUNT = 611, DEPTH = 615, WIDEST = 37 };
static float in[COUNT * DEPTH], weights[DEPTH * WIDEST], out[COUNT * WIDEST];
static long loads, changes, last_row;

void apply(int count, int width, int depth, void *, void *, void *);

static void note(const void *address)
{
  uintptr_t offset = (uintptr_t)address - (uintptr_t)in;
  if (offset >= sizeof in)
    return;
  long row = offset / sizeof *in / DEPTH;
  loads++;
  changes += row != last_row;
  last_row = row;
}
void __sanitizer_cov_load1(const void *address) {}
void __sanitizer_cov_load2(const void *address) {}
void __sanitizer_cov_load4(const void *address) { note(address); }
void __sanitizer_cov_load8(const void *address) { note(address); }
void __sanitizer_cov_load16(const void *address) { note(address); }

int main(int count, char **words)
{
  for (int i = 0; i < COUNT * DEPTH; i++)
    in[i] = 1.0 / (1 + i % 97);
  for (int i = 0; i < DEPTH * WIDEST; i++)
    weights[i] = 0.1 * (i % 13) - 0.7;
  if (count > 1) {
    apply(COUNT, 2, DEPTH, out, in, weights);
    puts(changes > loads * 0.8 ? "rows side by side" : "one row at a time");
    return 0;
  }
  for (int width = 0; width <= WIDEST; width += 1 + width / 6) {
    apply(COUNT - width, width, DEPTH - width % 5, out, in, weights);
    uint64_t hash = 0;
    uint32_t bits;
    for (int i = 0; i < COUNT * WIDEST; i++)
      memcpy(&bits, &out[i], sizeof bits), hash = hash * 1000003 + bits;
    printf("%d %llx\n", width, (unsigned long long)hash);
  }
}
