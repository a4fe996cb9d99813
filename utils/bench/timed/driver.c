/* usage: driver N ARRAYS DOUBLES SECONDS
 * Calls KERNEL on ARRAYS arrays of DOUBLES each for SECONDS, and prints the mean time of a call in
 * each sample. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ARRAYS = 4, LINE = 64, PAGE = 4096, LEAST_SAMPLES = 5, WARMING_CALLS = 3 };
static const double SAMPLE_SECONDS = 1e-4;

/* Every kernel takes a prefix of these. */
void KERNEL(int n, double *a, double *b, double *c, double *d);

static double now(void)
{
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (1e-9 * (double)time.tv_nsec);
}

static double call_seconds(int n, double **arrays, long calls)
{
  double start = now();
  for (long i = 0; i < calls; i++)
    KERNEL(n, arrays[0], arrays[1], arrays[2], arrays[3]);
  return (now() - start) / (double)calls;
}

int main(int argc, char **argv)
{
  if (argc != 5)
    return 2;
  int n = atoi(argv[1]), used = atoi(argv[2]);
  size_t doubles = strtoull(argv[3], NULL, 10);
  size_t room = ((doubles * sizeof(double)) + LINE - 1) / LINE * LINE;
  /* The layout that the model assumes: one array after another, each at the start of a line. */
  char *memory = aligned_alloc(PAGE, (ARRAYS * room + PAGE) / PAGE * PAGE);
  double *arrays[ARRAYS];
  if (!memory)
    return 1;
  for (int a = 0; a < ARRAYS; a++)
    arrays[a] = (double *)(memory + (a * room));
  for (int a = 0; a < used && a < ARRAYS; a++) {
#pragma omp parallel for
    for (size_t i = 0; i < doubles; i++)
      arrays[a][i] = 1 + (0.01 * (double)(i % 7));
  }
  call_seconds(n, arrays, WARMING_CALLS);
  long calls = 1 + (long)(SAMPLE_SECONDS / call_seconds(n, arrays, 1));
  double end = now() + atof(argv[4]);
  for (int sample = 0; sample < LEAST_SAMPLES || now() < end; sample++)
    printf("%g\n", call_seconds(n, arrays, calls));
  free(memory);
  return 0;
}
