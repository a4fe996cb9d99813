// ThreadSanitizer finds no race in what the instrumentation adds, even when a lane changes hands.
// RUN: footprint cc -O1 -fsanitize=thread %s -o %t && %t
// RUN: footprint profile -o %t.profile -- %t

#include <pthread.h>
#include <unistd.h>

static void *work(void *data)
{
  *(volatile int *)data = 1;
  return data;
}

int main(void)
{
  static int data[3][16];
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) {
    pthread_create(&threads[i], NULL, work, data[i]);
    usleep(100000);
  }
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL);
}
