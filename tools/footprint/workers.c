#include "workers.h"

#include "support/arena.h"
#include "support/error.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  pid_t process;
  size_t task;
  int result; /* a file in memory: unlike a pipe, it never fills */
} worker;

static unsigned core_count(void)
{
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/* Processor time is the fairer measure. The wall clock, with room for a busy machine, catches a
 * task that waits for ever, as on an #include of a pipe. */
static void limit_time(double seconds, unsigned jobs)
{
  enum { PATIENCE = 4, LONGEST = 1000000 };
  double waiting = seconds * PATIENCE * ceil((double)jobs / core_count());
  if (waiting > LONGEST)
    return;
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  signal(SIGPROF, SIG_DFL);
  signal(SIGALRM, SIG_DFL);
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = (time_t)ceil(seconds)}, NULL);
  alarm((unsigned)ceil(waiting));
}

static _Noreturn void work(const task_list *tasks, const worker *self, pid_t parent)
{
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
    _exit(EXIT_FAILURE);
  limit_time(tasks->seconds, tasks->jobs ? tasks->jobs : 1);
  /* What libclang prints as it crashes would run through the progress bar. */
  FILE *stream = freopen("/dev/null", "w", stderr) ? fdopen(self->result, "w") : NULL;
  json_t *result = stream ? tasks->run(self->task, tasks->user) : NULL;
  bool is_written = result && json_dumpf(result, stream, JSON_COMPACT) == 0 && fclose(stream) == 0;
  _exit(is_written ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool start(const task_list *tasks, size_t task, worker *self)
{
  pid_t parent = getpid();
  *self = (worker){.task = task, .result = memfd_create("result", MFD_CLOEXEC)};
  if (self->result < 0)
    return false;
  self->process = fork();
  if (self->process == 0)
    work(tasks, self, parent);
  if (self->process < 0)
    close(self->result);
  return self->process > 0;
}

static const char *cause_of(int status, fp_arena *arena)
{
  if (!WIFSIGNALED(status))
    return "the analysis ended without a result";
  if (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM)
    return "the analysis took too long; analyse this file by itself, or raise --time-limit";
  return fp_arena_printf(arena, "the analysis crashed (%s)", strsignal(WTERMSIG(status)));
}

static void collect(const task_list *tasks, const worker *self, int status, fp_arena *arena)
{
  FILE *stream = fdopen(self->result, "r");
  bool is_whole = stream && status == 0 && fseek(stream, 0, SEEK_SET) == 0;
  json_t *result = is_whole ? json_loadf(stream, 0, NULL) : NULL;
  if (stream)
    fclose(stream);
  else
    close(self->result);
  tasks->finish(self->task, result, result ? NULL : cause_of(status, arena), tasks->user);
}

bool run_tasks(const task_list *tasks, fp_error *error)
{
  fp_arena arena = {0};
  unsigned jobs = tasks->jobs ? tasks->jobs : core_count();
  worker *workers = FP_NEW_ARRAY(&arena, worker, jobs);
  if (!workers)
    return fp_fail_memory(error);
  signal(SIGCHLD, SIG_DFL); /* if the caller ignored it, wait would find no statuses */
  size_t next = 0;
  unsigned running = 0;
  for (;;) {
    /* A process that cannot start now is tried again when another has ended. */
    for (; next < tasks->count && running < jobs && start(tasks, next, &workers[running]); next++)
      running++;
    int status = 0;
    pid_t ended = running ? wait(&status) : -1;
    if (ended < 0)
      break;
    for (unsigned i = 0; i < running; i++)
      if (workers[i].process == ended) {
        collect(tasks, &workers[i], status, &arena);
        workers[i] = workers[--running];
      }
  }
  bool done = (next == tasks->count && !running) ||
              fp_fail(error, FP_BAD_INPUT, "cannot run a process: %s", strerror(errno));
  fp_arena_clear(&arena);
  return done;
}
