/* Preloaded, it stops a process that moves itself to other processors. */
#include <stdlib.h>

int sched_setaffinity(void)
{
  abort();
}
