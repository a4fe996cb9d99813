/* One cause of misses for each first letter of the argument. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1 << 14, ROWS = 64, ROW = 512, ROUNDS = 20000 };

double table[ROWS][ROW];
struct {
  long hits;
} counters[2];
static pthread_barrier_t turn;

static double *make(void)
{
  return calloc(N, sizeof(double));
}

static double gather(void)
{
  double *x = make();
  double *y = make();
  int *idx = malloc(N * sizeof *idx);
  for (int i = 0; i < N; i++)
    idx[i] = (int)(i * 2654435761U >> 18);
  double sum = 0;
  for (int round = 0; round < 4; round++)
    for (int i = 0; i < N; i++)
      sum += x[idx[i]] * y[idx[i]]; /* </table><script>alert("&")</script> */
  return sum;
}

static double columns(void)
{
  double sum = 0;
  for (int j = 0; j < ROW; j++)
    for (int i = 0; i < ROWS; i++)
      sum += table[i][j];
  return sum;
}

static double sweeps(void)
{
  for (int round = 0; round < 8; round++)
    for (int i = 0; i < ROWS; i++)
      for (int j = 0; j < ROW; j++)
        table[i][j] += 1;
  return table[1][1];
}

/* The barrier makes the threads take turns, on any number of cores. */
static void *count(void *slot)
{
  long *own = slot;
  for (int i = 0; i < ROUNDS; i++) {
    *own += i;
    if (i % 10 == 0)
      pthread_barrier_wait(&turn);
  }
  return NULL;
}

static double threads(int apart)
{
  pthread_t other;
  pthread_barrier_init(&turn, NULL, 2);
  pthread_create(&other, NULL, count, &counters[apart].hits);
  count(&counters[0].hits);
  pthread_join(other, NULL);
  return 0;
}

struct cloud {
  struct particle {
    double at[8];
  } *all;
};

static double height(const struct particle *particle)
{
  return particle->at[1];
}

static double helper(void)
{
  struct cloud cloud = {calloc(N, sizeof *cloud.all)};
  int *idx = malloc(N * sizeof *idx);
  for (int i = 0; i < N; i++)
    idx[i] = (int)(i * 2654435761U >> 18);
  double sum = 0;
  for (int i = 0; i < N; i++)
    sum += cloud.all[idx[i]].at[0];
  for (int i = 0; i < 3 * N; i++)
    sum += height(&cloud.all[idx[i % N]]);
  return sum;
}

int main(int argc, char **argv)
{
  int cause = argc > 1 ? *argv[1] : 0;
  if (cause == 'h')
    return (int)helper();
  if (cause == 'f' || cause == 't')
    return (int)threads(cause == 'f');
  printf("%g\n", cause == 'g' ? gather() : cause == 'c' ? columns() : sweeps());
  return 0;
}
