/* All experiments run in each of several rounds, so that a burst of other work spoils one value of
 * many experiments rather than all values of one. */
#include "calibrate/calibrate.h"

#include "calibrate/experiments.h"
#include "calibrate/fork_join.h"
#include "calibrate/probes.h"
#include "machine/host.h"
#include "support/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 20, LEAST_ROUNDS = 3, MOST_ROUNDS = 63, LONGEST_LINE = 256 };

typedef struct {
  fp_arena arena;
  fp_laboratory lab;
  fp_calibration *plan, *rounds;
  unsigned *processors, cores, round_count;
  double start, duration;
  bool lacks_openmp;
  void (*progress)(double share, void *user);
  void *user;
} session;

static const fp_kernels *widest_kernels(unsigned vector_bytes)
{
#ifdef __x86_64__
  bool has_fma = __builtin_cpu_supports("fma");
  if (vector_bytes >= 64 && has_fma && __builtin_cpu_supports("avx512f"))
    return &fp_avx512_kernels;
  if (vector_bytes >= 32 && has_fma && __builtin_cpu_supports("avx2"))
    return &fp_avx2_kernels;
  if (vector_bytes >= 32 && __builtin_cpu_supports("avx"))
    return &fp_avx_kernels;
#endif
  (void)vector_bytes;
  return &fp_plain_kernels;
}

/* A page that was never written is the one page of zeros, and the thread that first writes a page
 * decides which memory controller holds it. */
static void write_buffer(const fp_teammate *member, void *laboratory)
{
  const fp_probed *buffer = &((const fp_laboratory *)laboratory)->buffers[member->index];
  memset(buffer->data, 0x3f, buffer->bytes);
}

static bool map_buffers(session *self, size_t line, fp_error *error)
{
  for (unsigned core = 0; core < self->cores; core++) {
    size_t bytes = FP_KERNEL_SCRATCH;
    for (unsigned i = 0; i < self->plan->probe_count; i++)
      if (self->plan->probes[i].threads > core && (size_t)self->plan->probes[i].bytes > bytes)
        bytes = self->plan->probes[i].bytes;
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
      return fp_fail(error, FP_BAD_INPUT, "out of memory: calibration needs a buffer of %s",
                     fp_bytes_text(&self->arena, (double)bytes));
    /* After a fork, the first write to each page would otherwise fault. */
    madvise(data, bytes, MADV_DONTFORK);
    self->lab.buffers[core] = (fp_probed){.data = data, .bytes = bytes, .line = line};
  }
  return fp_run_team(self->processors, self->cores, write_buffer, &self->lab, error);
}

/* Too few rounds have no spread, which is worth some more time. */
static bool wants_round(const session *self, double last_seconds)
{
  double end = fp_now() + last_seconds - self->start;
  return self->round_count < MOST_ROUNDS &&
         end < (self->round_count < LEAST_ROUNDS ? 2 : 1) * self->duration;
}

/* Without a run-time of OpenMP, the team's own two barriers stand for its fork and join. */
static bool run_team(session *self, fp_team_cost *team, fp_error *error)
{
  if (!fp_run_team(self->processors, team->threads, fp_run_experiments, &self->lab, error))
    return false;
  if (team->threads == 1 || self->lacks_openmp)
    return true;
  double nanoseconds = fp_openmp_fork_join(self->processors, team->threads);
  self->lacks_openmp = nanoseconds == 0;
  team->fork_join.value = self->lacks_openmp ? team->fork_join.value : nanoseconds;
  return true;
}

static bool run_rounds(session *self, fp_error *error)
{
  double seconds = 0;
  do {
    double start = fp_now();
    self->lab.round = &self->rounds[self->round_count++];
    *self->lab.round = *self->plan;
    for (unsigned i = 0; i < self->plan->team_count; i++) {
      if (self->progress)
        self->progress(fmin(1, fmax((fp_now() - self->start) / self->duration,
                                    (self->round_count - 1.0) / MOST_ROUNDS)),
                       self->user);
      if (!run_team(self, &self->lab.round->teams[i], error))
        return false;
    }
    seconds = fp_now() - start;
  } while (wants_round(self, seconds));
  return true;
}

static double rounded(double value, int digits)
{
  char text[32];
  snprintf(text, sizeof text, "%.*g", digits, fmin(FP_MOST_MEASURED, value));
  return strtod(text, NULL);
}

/* Fill a field of the plan from the same field of each round. */
static void combine(const session *self, fp_measured *field)
{
  size_t offset = (char *)field - (char *)self->plan;
  double values[MOST_ROUNDS];
  for (unsigned i = 0; i < self->round_count; i++)
    memcpy(&values[i], (const char *)&self->rounds[i] + offset, sizeof(double));
  fp_measured all = fp_summarize(values, self->round_count);
  *field = (fp_measured){rounded(fmax(FP_LEAST_MEASURED, all.value), 4), rounded(all.spread, 2)};
}

static void combine_rounds(const session *self)
{
  fp_calibration *plan = self->plan;
  combine(self, &plan->gigahertz);
  combine(self, &plan->lookahead);
  for (unsigned i = 0; i < FP_OPERATIONS; i++) {
    combine(self, &plan->operations[i].latency);
    combine(self, &plan->operations[i].scalar);
    combine(self, &plan->operations[i].vector);
  }
  for (unsigned i = 0; i < plan->team_count; i++) {
    combine(self, &plan->teams[i].gigaflops);
    combine(self, &plan->teams[i].fork_join);
  }
  for (unsigned i = 0; i < plan->probe_count; i++)
    combine(self, &plan->probes[i].result);
}

static void set_latencies(fp_machine *machine, const fp_options *options)
{
  for (unsigned level = 0; level <= machine->cache_count; level++) {
    bool is_memory = level == machine->cache_count, is_given = false;
    for (size_t i = 0; i < options->latencies.count; i++)
      is_given |= strcasecmp(options->latencies.items[i].name,
                             is_memory ? "memory" : machine->caches[level].name) == 0;
    double bytes = exp2(floor(log2((double)fp_typical_working_set(machine, level, 1))));
    fp_probe chase = {.kind = FP_PROBE_CHASE, .threads = 1, .stride = 1, .bytes = (int64_t)bytes};
    double cycles = 1e9 * fp_probe_seconds(&machine->calibration, chase, 1) *
                    machine->calibration.gigahertz.value;
    if (!is_given)
      *(is_memory ? &machine->memory_latency : &machine->caches[level].latency) =
          rounded(fmin(FP_MAX_LATENCY, cycles), 3);
  }
}

static bool measure(session *self, const fp_machine *machine, const fp_options *options,
                    fp_error *error)
{
  unsigned most = options->threads ? options->threads : FP_MAX_THREADS;
  const fp_kernels *kernels = self->lab.kernels = widest_kernels(machine->vector_bytes);
  self->processors = FP_NEW_ARRAY(&self->arena, unsigned, most);
  self->lab.buffers = FP_NEW_ARRAY(&self->arena, fp_probed, most);
  self->plan = FP_NEW(&self->arena, fp_calibration);
  self->rounds = FP_NEW_ARRAY(&self->arena, fp_calibration, MOST_ROUNDS);
  if (self->arena.failed)
    return fp_fail_memory(error);
  self->cores = fp_host_cores(self->processors, most);
  if (!self->cores)
    return fp_fail(error, FP_BAD_INPUT, "cannot tell which processors this process may use");
  fp_plan_experiments(self->plan, machine, self->cores,
                      sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), kernels->flush != NULL);
  snprintf(self->plan->instruction_set, sizeof self->plan->instruction_set, "%s",
           kernels->instruction_set);
  self->plan->vector_bytes = kernels->vector_bytes;
  return map_buffers(self, machine->caches[0].line, error) && run_rounds(self, error);
}

bool fp_calibrate(fp_machine *machine, const fp_options *options,
                  void (*progress)(double share, void *user), void *user, fp_error *error)
{
  if (machine->caches[0].line < (int64_t)sizeof(void *) || machine->caches[0].line > LONGEST_LINE)
    return fp_fail(error, FP_BAD_USAGE, "calibration needs the host's line, of 8 to %d bytes",
                   LONGEST_LINE);
  session self = {.start = fp_now(),
                  .duration = options->duration > 0 ? options->duration : DEFAULT_SECONDS,
                  .progress = progress,
                  .user = user};
  bool done = measure(&self, machine, options, error);
  if (done) {
    combine_rounds(&self);
    machine->calibration = *self.plan;
    set_latencies(machine, options);
  }
  for (unsigned core = 0; core < self.cores; core++)
    if (self.lab.buffers[core].data)
      munmap(self.lab.buffers[core].data, self.lab.buffers[core].bytes);
  fp_arena_clear(&self.arena);
  return done;
}
