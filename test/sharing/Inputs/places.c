/* One nest in many surroundings. In a cache of 12 KiB, x stays only if it is kept from a. */
#include <stdio.h>
#include <stdlib.h>

enum { T = 16, N = 1024 };
static double a[T][N], x[N];
static struct {
  double v[N];
} box;

#define PRAGMA(text) _Pragma(#text)
#define PARALLEL PRAGMA(omp parallel for num_threads(1))
#define ADD_AND_COUNT(t, j) x[j] += a[t][j]; calls++
static int calls;

static void branch(const char *word)
{
  if (*word == 'y') for (int t = 0; t < T; t++)
      for (int j = 0; j < N; j++) x[j] += a[t][j]; else puts("no");
}

static void threads(const char *word)
{
  if (*word == 'y')
#ifdef _OPENMP
#pragma omp parallel for num_threads(1)
#endif
    for (int t = 0; t < T; t++)
      for (int j = 0; j < N; j++)
        x[j] += a[t][j]; // stays here
  puts("threads");
}

static void by_macro(void)
{
  puts("macro");
  PARALLEL
  for (int t = 0; t < T; t++)
    for (int j = 0; j < N; j++) {
      box.v[j] += a[t][j];
    }
}

static void unrolled(void)
{
#pragma clang loop unroll(disable)
  for (int t = 0; t < T; t++)
    for (int j = 0; j < N; j++)
      x[j] += a[t][j];
}

static void collapsed(const char *count)
{
#pragma omp parallel for collapse(2) num_threads(1)
  for (int k = 0; k < atoi(count); k++)
    for (int t = 0; t < T; t++)
      for (int j = 0; j < N; j++)
        x[j] += a[t][j];
}

static void two_statements(const char *word)
{
  if (*word == 'y')
    for (int t = 0; t < T; t++)
      for (int j = 0; j < N; j++)
        ADD_AND_COUNT(t, j);
}

static void by_hand(void)
{
#pragma statement cache_sector_size 6 6
#pragma statement cache_subsector_assign x
  puts("by hand");
  for (int t = 0; t < T; t++)
    for (int j = 0; j < N; j++)
      x[j] += a[t][j];
#pragma statement end_cache_subsector
#pragma statement end_cache_sector_size
}

int main(void)
{
  volatile int seed = 1;
  for (int i = 0; i < seed * T * N; i++)
    a[i / N][i % N] = i % 7;
  for (const char *word = "yn"; *word; word++) {
    branch(word);
    threads(word);
    two_statements(word);
  }
  by_macro();
  unrolled();
  collapsed("2");
  by_hand();
  printf("%g %g %d\n", x[5], box.v[9], calls);
  return 0;
}
