/* Runs two builds of packed.c in threads, in a signal handler on a small stack, and with no slot
 * free. Each product must be right, and each slot given back. */
#include "optimize/loops/buffer_pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { N = 70, THREADS = 4, ROUNDS = 20, STACK_BYTES = 32 << 10 };
typedef void kernel(int n, double c[n][n], double a[n][n], double b[n][n]);
kernel first, second;
extern char pool[] __asm__(FP_SOURCE_POOL_SYMBOL);

static double results[THREADS + 1][N][N], factors[THREADS + 1][N][N];
static atomic_int runs, wrong;
static _Thread_local int is_interrupting, is_handling;

/* The new loops call this while they hold a slot. */
void ran(void)
{
  runs++;
  wrong += is_handling && !(pool[0] && pool[FP_POOL_ALIGNMENT]);
  if (is_interrupting) {
    is_interrupting = 0;
    raise(SIGUSR1);
  }
}

static void multiply(kernel *run, int own)
{
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      factors[own][i][j] = own + j;
      results[own][i][j] = 0;
    }
  run(N, results[own], factors[own], factors[own]);
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      wrong += results[own][i][j] != (double)(own + j) * (N * own + N * (N - 1) / 2);
}

static void handle(int signal)
{
  (void)signal;
  is_handling = 1;
  multiply(second, THREADS);
  is_handling = 0;
}

static void *work(void *own)
{
  for (int round = 0; round < ROUNDS; round++)
    multiply(round % 2 ? first : second, (int)(long)own);
  return NULL;
}

int main(void)
{
  static char stack[STACK_BYTES];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, NULL);
  is_interrupting = 1;
  multiply(first, 0);
  printf("handler: %d\n", atomic_exchange(&runs, 0));

  pthread_t threads[THREADS];
  for (long t = 0; t < THREADS; t++)
    pthread_create(&threads[t], NULL, work, (void *)t);
  for (int t = 0; t < THREADS; t++)
    pthread_join(threads[t], NULL);
  printf("threads: %d\n", atomic_exchange(&runs, 0));

  printf("held: %d\n", memchr(pool, 1, FP_POOL_FIRST_SLOT) != NULL);
  memset(pool, 1, FP_POOL_FIRST_SLOT);
  multiply(first, 0);
  printf("full: %d\nwrong: %d\n", runs, wrong);
  return 0;
}
