// However a program ends, its output and status are its own, and no access is lost.
// DEFINE: %{accesses} = footprint report %t.profile --format json | python3 %S/Inputs/field.py "r['accesses']"
// RUN: footprint cc --lines 41-56 -O2 %s -o %t && clang -O2 %s -o %t.plain
// RUN: for mode in exact sampled; do for ending in return exit _exit kill exec; do \
// RUN:   (set +e; %t.plain $ending 5000; echo "status $?") > %t.expected 2> /dev/null; \
// RUN:   (set +e; %t $ending 5000; echo "status $?") 2> /dev/null | diff %t.expected - || exit 1; \
// RUN:   (set +e; footprint profile --mode $mode -o %t.profile -- %t $ending 5000; echo "status $?") 2> /dev/null | diff %t.expected - || exit 1; \
// RUN:   %{accesses} | grep -x 5000 || exit 1; rm %t.profile; done; done

// The total is exact even when most accesses are skipped.
// RUN: not footprint profile --mode sampled -o %t.profile -- %t _exit 20000001
// RUN: %{accesses} | grep -x 20000001
// RUN: footprint report %t.profile | grep -i sampled

// Children count too, more of them than there are lanes, and so do programs that a script starts.
// RUN: footprint profile -o %t.profile -- %t fork 100 && %{accesses} | grep -x 60100
// RUN: footprint profile -o %t.profile -- %t threads 100 && %{accesses} | grep -x 60100
// RUN: footprint profile -o %t.profile -- sh -c '%t return 70; %t return 7; true' && %{accesses} | grep -x 77

// A signal's handler may run instrumented code at any moment.
// RUN: footprint profile -o %t.profile -- %t timer 3000000 | grep -x 'errno 77'

// RUN: not footprint profile -o %t.none -- %t.plain return 1 2>&1 | FileCheck %s --check-prefix PLAIN
// PLAIN: ran no instrumented code: build it with 'footprint cc'
// RUN: not footprint profile -o %t.none -- %t.missing 2>&1 | grep "cannot run.*No such file"
// RUN: not footprint profile -o %t.none/deeper -- %t return 1 2>&1 | FileCheck %s --check-prefix EARLY
// EARLY-NOT: errno
// EARLY: cannot write
// RUN: not footprint profile -o %t -- %t return 1 && not footprint profile %t && not test -e %t.none

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

volatile int data[4096];
int count;

static void *work(void *unused)
{
  for (int i = 0; i < count; i++)
    data[i % 4096] = i;
  return unused;
}

static void on_timer(int signal)
{
  for (int i = 0; i < 1500; i++)
    data[i] = signal;
}

int main(int argc, char **argv)
{
  const char *ending = argv[1];
  count = atoi(argv[argc - 1]);
  pthread_t thread;
  for (int i = 0; i < 600 && strcmp(ending, "threads") == 0; i++)
    if (pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL))
      abort();
  for (int i = 0; i < 600 && strcmp(ending, "fork") == 0; i++) {
    if (fork() == 0)
      _exit(work(NULL) != NULL);
    wait(NULL);
  }
  if (strcmp(ending, "timer") == 0) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
  }
  errno = 77;
  work(NULL);
  printf("errno %d\n", errno);
  if (strcmp(ending, "exit") == 0)
    exit(3);
  fflush(stdout);
  if (strcmp(ending, "_exit") == 0)
    _exit(4);
  if (strcmp(ending, "kill") == 0)
    raise(SIGKILL);
  if (strcmp(ending, "exec") == 0)
    execlp("echo", "echo", "replaced", NULL);
  return 0;
}
