/* The main of a kernel that is a whole program, and makes its own data.
 *
 * usage: PROGRAM SIZE [ROUNDS] */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static double run(long n, int rounds);

static inline void *zeroed(size_t count, size_t size)
{
  void *block = calloc(count, size);
  if (!block)
    exit(1);
  return block;
}

/* The i-th of a fixed sequence of random numbers. */
static inline uint64_t noise(uint64_t i)
{
  i = (i + 1) * 0x9e3779b97f4a7c15U;
  i = (i ^ i >> 30) * 0xbf58476d1ce4e5b9U;
  i = (i ^ i >> 27) * 0x94d049bb133111ebU;
  return i ^ i >> 31;
}

static inline uint32_t below(uint32_t limit)
{
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(((state >> 32) * limit) >> 32);
}

static inline void *filled(size_t count)
{
  double *array = zeroed(count, sizeof *array);
  for (size_t i = 0; i < count; i++)
    array[i] = below(1000) / 1000.0;
  return array;
}

int main(int argc, char **argv)
{
  if (argc < 2)
    return 2;
  printf("%g\n", run(atol(argv[1]), argc > 2 ? atoi(argv[2]) : 1));
  return 0;
}
