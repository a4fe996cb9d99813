// Runs each filter at several sizes and widths, and prints a hash of every bit of its arrays.
// With an argument, prints instead whether it loads far fewer weights than inputs.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef void kernel(int n, int channels, int width, void *out, void *in, void *weights);
kernel layer, summed, fixed, centred, backward;

static uintptr_t first, array_bytes;
static long loads[3];

void __sanitizer_cov_load8(void *place)
{
  uintptr_t array = ((uintptr_t)place - first) / array_bytes;
  if (array < 3)
    loads[array]++;
}
void __sanitizer_cov_load16(void *place) { __sanitizer_cov_load8(place); }
void __sanitizer_cov_load4(void *place) { __sanitizer_cov_load8(place); }

static uint64_t run(kernel *body, int n, int channels, int width)
{
  size_t side = n + 2 * width + 2, rows = body == backward ? 1 : side * channels;
  size_t count = rows * side + (size_t)channels * channels * (width * width + 9);
  double *all = malloc(3 * count * sizeof *all);
  uint32_t state = 1;
  for (size_t i = 0; i < 3 * count; i++)
    all[i] = (state = state * 1664525 + 1013904223) / 4e9;
  first = (uintptr_t)all, array_bytes = count * sizeof *all, loads[1] = loads[2] = 0;
  body(n, channels, width, all, all + count, all + 2 * count);
  uint64_t hash = 0;
  for (size_t i = 0; i < 3 * array_bytes; i++)
    hash = (hash ^ ((unsigned char *)all)[i]) * 1099511628211;
  free(all);
  return hash;
}

static void report(kernel *body, int n, int channels, int shows_loads)
{
  if (shows_loads) {
    run(body, n, channels, 5);
    puts(2 * loads[2] < loads[1] ? "holds weights" : "reloads weights");
    return;
  }
  for (int width = 0; width < 9; width++)
    printf("%llx %llx\n", (unsigned long long)run(body, n, channels, width),
           (unsigned long long)run(body, 3, channels, width));
}

int main(int argc, char **argv)
{
  report(layer, 35, 7, argc > 1);
  report(summed, 35, 7, argc > 1);
  report(fixed, 35, 9, argc > 1);
  report(centred, 131, 1, argc > 1);
  report(backward, 1031, 1, argc > 1);
}
