// Runs "product" with slots taken, then in threads on small stacks that a signal interrupts.
#include "optimize/loops/buffer_pool.h"

#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

enum { N = 45, THREADS = 3, SIGNALS = 60 };
typedef double matrix[N][N];
typedef struct {
  matrix B, C, expected;
} job;

extern char pool[] __asm__(FP_IR_POOL_SYMBOL);
static matrix A;
static job jobs[THREADS + 1];
static atomic_int handled, is_over;

void product(int n, double A[n][n], double B[n][n], double C[n][n]);

static void run(job *own)
{
  memset(own->C, 0, sizeof own->C);
  product(N, A, own->B, own->C);
  assert(memcmp(own->C, own->expected, sizeof own->C) == 0);
}

static void interrupt(int number)
{
  (void)number;
  run(&jobs[THREADS]);
  handled++;
}

static void *work(void *own)
{
  while (!is_over)
    run(own);
  return NULL;
}

static int was_used(int slot)
{
  const char *start = pool + FP_POOL_FIRST_SLOT + ((long)slot * FP_POOL_SLOT_BYTES);
  return memcmp(start, start + 1, 4096) != 0;
}

static void take_slots(int count)
{
  for (int slot = 0; slot < FP_POOL_SLOTS; slot++)
    pool[slot * FP_POOL_ALIGNMENT] = slot < count;
}

static void check_flags(int count)
{
  for (int slot = 0; slot < FP_POOL_SLOTS; slot++)
    assert(pool[slot * FP_POOL_ALIGNMENT] == (slot < count));
}

static void run_threads(void)
{
  pthread_t threads[THREADS];
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 32 << 10);
  signal(SIGUSR1, interrupt);
  for (int t = 0; t < THREADS; t++)
    assert(pthread_create(&threads[t], &small, work, &jobs[t]) == 0);
  for (int sent = 0; sent < SIGNALS; sent++) {
    pthread_kill(threads[sent % THREADS], SIGUSR1);
    while (handled <= sent)
      nanosleep(&(struct timespec){0, 100000}, NULL);
  }
  is_over = 1;
  for (int t = 0; t < THREADS; t++)
    pthread_join(threads[t], NULL);
}

int main(void)
{
  for (int i = 0; i < N * N; i++)
    A[i / N][i % N] = i % 13 / 7.0;
  for (int t = 0; t <= THREADS; t++) {
    for (int i = 0; i < N * N; i++)
      jobs[t].B[i % N][i / N] = (i + t) % 11 / 3.0;
    for (int i = 0; i < N * N; i++)
      for (int k = 0; k < N; k++)
        jobs[t].expected[i / N][i % N] += A[i / N][k] * jobs[t].B[i % N][k];
  }
  for (int taken = FP_POOL_SLOTS; taken >= FP_POOL_SLOTS - 1; taken--) {
    take_slots(taken);
    run(&jobs[0]);
    check_flags(taken);
    assert(!was_used(0) && was_used(FP_POOL_SLOTS - 1) == (taken < FP_POOL_SLOTS));
  }
  take_slots(0);
  run_threads();
  check_flags(0);
  assert(was_used(0) && was_used(1));
}
