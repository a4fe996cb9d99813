// Runs each stencil at several sizes and prints a hash of every bit of its arrays.
// With an argument, prints instead whether its stores to A changed direction often.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef void kernel(int steps, int n, void *a, void *b);
#define KERNELS(X)                                                                                 \
  X(relax) X(backwards) X(triangle) X(rows) X(coupled) X(alternate) X(walls) X(countdown) X(flat)  \
  X(line)
#define DECLARE(name) kernel name;
KERNELS(DECLARE)

static uintptr_t begin, end, last;
static int was_rising, turns;

void __sanitizer_cov_store8(void *place)
{
  uintptr_t address = (uintptr_t)place;
  if (address < begin || address >= end)
    return;
  turns += (address > last) != was_rising;
  was_rising = address > last;
  last = address;
}
void __sanitizer_cov_store16(void *place) { __sanitizer_cov_store8(place); }
void __sanitizer_cov_store4(void *place) { __sanitizer_cov_store8(place); }
void __sanitizer_cov_store2(void *place) { __sanitizer_cov_store8(place); }
void __sanitizer_cov_store1(void *place) { __sanitizer_cov_store8(place); }

static uint64_t run(kernel *body, int steps, int n, int overlap)
{
  size_t count = (size_t)(n + 4) * (n + 4);
  double *all = malloc(2 * count * sizeof *all);
  uint32_t state = 1;
  for (size_t i = 0; i < 2 * count; i++)
    all[i] = (state = state * 1664525 + 1013904223) / 4e9;
  begin = (uintptr_t)all, end = (uintptr_t)(all + count), last = turns = 0;
  body(steps, n, all, overlap ? all + 1 : all + count);
  uint64_t hash = 0;
  for (size_t i = 0; i < 2 * count * sizeof *all; i++)
    hash = (hash ^ ((unsigned char *)all)[i]) * 1099511628211;
  free(all);
  return hash;
}

static void report(const char *name, kernel *body, int shows_order)
{
  static const int sizes[] = {0, 1, 2, 3, 9, 26, 63, 64, 65, 66, 195}, steps[] = {0, 1, 5, 35};
  if (shows_order) {
    run(body, 19, 195, 0);
    printf("%s: %s\n", name, turns > 4 * 19 ? "new order" : "source order");
    return;
  }
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
    for (size_t s = 0; s < sizeof steps / sizeof *steps; s++)
      for (int overlap = 0; overlap < 2; overlap++)
        printf("%s %d %d %llx\n", name, steps[s], sizes[i],
               (unsigned long long)run(body, steps[s], sizes[i], overlap));
}

int main(int argc, char **argv)
{
#define REPORT(name) report(#name, name, argc > 1);
  KERNELS(REPORT)
}
