#include "program.h"

#include "profile/measure/collector.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* These end the program and not us, so that an interrupted run still leaves its profile. */
static sigset_t ending_signals(void)
{
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGQUIT);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGHUP);
  return signals;
}

static bool spawn(const char *const *words, const sigset_t *mask, pid_t *child, fp_error *error)
{
  sigset_t ignored_by_us;
  sigemptyset(&ignored_by_us);
  sigaddset(&ignored_by_us, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, mask);
  posix_spawnattr_setsigdefault(&attributes, &ignored_by_us);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  int failure = posix_spawnp(child, words[0], NULL, &attributes, (char **)words, environ);
  posix_spawnattr_destroy(&attributes);
  bool lacks_folder = failure == ENOENT && access(words[0], X_OK) == 0 && !strchr(words[0], '/');
  return !failure || fp_fail(error, FP_BAD_INPUT, "cannot run '%s': %s%s", words[0],
                             strerror(failure), lacks_folder ? " (start it with ./)" : "");
}

/* A terminal's signals reach the program by themselves. */
static void pass_signal_on(const sigset_t *signals, pid_t child)
{
  siginfo_t signal;
  if (sigtimedwait(signals, &signal, &(struct timespec){0}) > 0 && signal.si_code != SI_KERNEL &&
      signal.si_pid != child)
    kill(child, signal.si_signo);
}

bool run_program(const char *const *words, fp_profiler *profiler, int *status, fp_error *error)
{
  fp_collector *collector = fp_collector_new(profiler, error);
  if (!collector)
    return false;
  setenv(FP_CHANNEL_VARIABLE, fp_collector_path(collector), 1);
  signal(SIGCHLD, SIG_DFL); /* or its status would be thrown away */
  sigset_t signals = ending_signals();
  sigset_t mask;
  sigprocmask(SIG_BLOCK, &signals, &mask);
  pid_t child;
  bool has_run = spawn(words, &mask, &child, error);
  while (has_run && waitpid(child, status, WNOHANG) == 0) {
    fp_collect(collector);
    pass_signal_on(&signals, child);
  }
  has_run = has_run && fp_finish_collecting(collector, words[0], error);
  fp_collector_free(collector);
  return has_run;
}

int end_as_program_did(int status)
{
  if (!WIFSIGNALED(status))
    return WEXITSTATUS(status);
  sigset_t cause;
  sigemptyset(&cause);
  sigaddset(&cause, WTERMSIG(status));
  setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* ours would replace the program's */
  signal(WTERMSIG(status), SIG_DFL);
  raise(WTERMSIG(status));
  sigprocmask(SIG_UNBLOCK, &cause, NULL);
  return 128 + WTERMSIG(status);
}
