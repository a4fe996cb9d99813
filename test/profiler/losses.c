// Either every access is counted, or the report says why not and calls nothing exact.
// DEFINE: %{profile} = footprint profile --cache L1=4K:2 -o %t.profile -- %t
// DEFINE: %{field} = footprint report %t.profile --format json | python3 %S/Inputs/field.py
// DEFINE: %{inexact} = %{field} "r['complete']" "r['caches'][0]['exact']" "r['locality']['exact']" | grep -x 'False False False'
// RUN: footprint cc -O2 %s -o %t

// RUN: for way in handler raw-fork; do %{profile} $way > %t.made && \
// RUN:   %{field} "r['caches'][0]['exact']" "r['accesses']" | diff - %t.made || exit 1; done

// Accesses are lost only if a signal arrives during a write, which a run may never see.
// RUN: for attempt in $(seq 20); do %{profile} long-handler && %{inexact} && break; done
// RUN: %{inexact}
// RUN: for format in text json html; do footprint report %t.profile --format $format | grep 'lost in a signal' || exit 1; done
// RUN: %{profile} orphan && %{inexact}
// RUN: footprint report %t.profile | grep '1 thread or process was still running'
// RUN: footprint cc -O2 -DEARLY %s -o %t && %{profile} none && %{inexact}
// RUN: footprint report %t.profile | grep 'code that ran before'

#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

volatile int data[4096];
char buffer[64] __attribute__((aligned(64)));
int signals, length = 10;

__attribute__((noinline)) static void work(int count)
{
  for (int i = 0; i < count; i++)
    data[i % 4096] = i;
}

static void on_timer(int signal)
{
  work(length);
  memset(buffer, signal, sizeof buffer);
  if (++signals < 100)
    ualarm(200, 0);
}

#ifdef EARLY
static void early(void)
{
  work(5);
}
__attribute__((section(".preinit_array"), used)) static void (*run_early)(void) = early;
#endif

/* Strings are compared in libc, so the only other access is the one to argv. */
int main(int argc, char **argv)
{
  const char *way = argv[argc - 1];
  long made = 1;
  if (strstr(way, "handler")) {
    length = strstr(way, "long") ? 20000 : 10;
    signal(SIGALRM, on_timer);
    ualarm(200, 0);
    for (; signals < 100; made += 101) {
      work(100);
      memset(buffer, 0, sizeof buffer);
      __asm__ volatile("" ::: "memory");
    }
    made += 100 * (length + 1);
  }
  if (strcmp(way, "raw-fork") == 0) {
    long child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    work(300000);
    if (!child)
      _exit(0);
    wait(NULL);
    made += 600000;
  }
  if (strcmp(way, "orphan") == 0) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    if (fork() == 0) {
      work(1);
      kill(getppid(), SIGUSR1);
      close(STDOUT_FILENO);
      close(STDERR_FILENO);
      _exit(sleep(5));
    }
    sigwaitinfo(&set, NULL);
  }
  printf("True %ld\n", made);
}
