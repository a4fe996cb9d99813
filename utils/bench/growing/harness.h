/* Each program takes its size as its argument, and lists the sizes to train on and to predict. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static double run(long n);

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

int main(int argc, char **argv)
{
  if (argc != 2)
    return 2;
  printf("%g\n", run(atol(argv[1])));
  return 0;
}
