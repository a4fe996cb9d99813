/* What the profiler's benchmark programs share. Each repeats its work as often as it is told. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline uint32_t below(uint32_t limit)
{
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(((state >> 32) * limit) >> 32);
}

static inline void *filled(size_t count)
{
  double *array = malloc(count * sizeof *array);
  for (size_t i = 0; i < count; i++)
    array[i] = below(1000) / 1000.0;
  return array;
}

static double work(int rounds);

int main(int argc, char **argv)
{
  printf("%g\n", work(argc > 1 ? atoi(argv[1]) : 1));
  return 0;
}
