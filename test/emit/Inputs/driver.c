/* Runs a batch of random programs, each in its own process, and prints a digest of each run. */
#include "driver.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WATCHED = 64, RED_ZONE = 64, SHARED_BYTES = 1 << 22 };

/* The batch's other file has the table, which ends with a null. Each run is "N M" or "N M GAP". */
extern const struct program {
  int (*main)(int, char **);
  int seed;
  const char *runs[16];
} programs[];

void __asan_poison_memory_region(const void *, size_t) __attribute__((weak));

volatile int took_new, took_original;
static struct watched {
  char *array;
  size_t bytes;
  int element_bytes, is_floating;
} watched[MOST_WATCHED];
static int watched_count, calls;
static uint64_t digest, state;
static char *last_shared;

int argument(int argc, char **argv, int index)
{
  return index < argc ? atoi(argv[index]) : -1;
}

static void mix(uint64_t word)
{
  digest = (digest ^ digest >> 29) * 0x9e3779b97f4a7c15U + word;
}

/* Which NaN an operation gives depends on the order of its operands, so all count as one. */
void keep(double value)
{
  uint64_t word = 1;
  if (!isnan(value))
    memcpy(&word, &value, sizeof word);
  mix(word);
}

void watch(void *array, unsigned long bytes, int element_bytes, int is_floating)
{
  if (watched_count == MOST_WATCHED)
    abort();
  watched[watched_count++] = (struct watched){array, bytes, element_bytes, is_floating};
}

static void keep_array(struct watched w)
{
  for (char *at = w.array; at < w.array + w.bytes; at += w.element_bytes) {
    if (w.is_floating)
      keep(w.element_bytes == sizeof(float) ? *(float *)at : *(double *)at);
    else
      mix(w.element_bytes == 1 ? *(uint8_t *)at : *(uint32_t *)at);
  }
}

void fill(void *array, unsigned long bytes, int element_bytes, int is_floating)
{
  for (char *at = array; at < (char *)array + bytes; at += element_bytes) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    if (is_floating && element_bytes == sizeof(float))
      *(float *)at = (float)((int64_t)state * 0x1p-63);
    else if (is_floating)
      *(double *)at = (int64_t)state * 0x1p-63;
    else if (element_bytes == 1)
      *(uint8_t *)at = state >> 56;
    else
      *(uint32_t *)at = state >> 32;
  }
  watch(array, bytes, element_bytes, is_floating);
}

/* A store just outside a separate array changes the digest, and AddressSanitizer sees a load. */
void *new_array(unsigned long count, int element_bytes, int is_floating, int gap)
{
  size_t bytes = count * element_bytes;
  if (gap >= 0) {
    last_shared = last_shared ? last_shared + gap * element_bytes : calloc(SHARED_BYTES, 1);
    fill(last_shared, bytes, element_bytes, is_floating);
    return last_shared;
  }
  char *array = (char *)malloc(bytes + 2 * RED_ZONE) + RED_ZONE;
  fill(array - RED_ZONE, bytes + 2 * RED_ZONE, element_bytes, is_floating);
  if (__asan_poison_memory_region) {
    __asan_poison_memory_region(array - RED_ZONE, RED_ZONE);
    __asan_poison_memory_region(array + bytes, RED_ZONE);
  }
  return array;
}

void *new_rows(void *array, int count, unsigned long row_bytes, int gap)
{
  void **rows = malloc((count + 1) * sizeof *rows);
  for (int i = 0; i < count; i++)
    rows[i] = (char *)array + (gap > 0 ? i * 7 % count : i) * row_bytes;
  return rows;
}

double counted(double x)
{
  return x + 0.001 * (calls++ % 101);
}

/* Compilers have builtins of these names, but no standard reserves them. */
double infl(double x) __attribute__((alias("counted")));
double huge_val(double x) __attribute__((alias("counted")));
double powi(double x) __attribute__((alias("counted")));

static void run(const struct program *program, const char *sizes)
{
  char *argv[5] = {""};
  int argc = 1;
  for (char *word = strtok(strdup(sizes), " "); word; word = strtok(NULL, " "))
    argv[argc++] = word;
  took_new = took_original = watched_count = 0;
  last_shared = NULL;
  printf("run %s\n", sizes);
  program->main(argc, argv);
  for (int i = 0; i < watched_count; i++)
    keep_array(watched[i]);
  printf("%016llx\n%s%s", (unsigned long long)digest, took_new ? "took new\n" : "",
         took_original ? "took original\n" : "");
}

int main(void)
{
  for (const struct program *program = programs; program->main; program++) {
    int status = 0;
    printf("program %d\n", program->seed);
    fflush(stdout);
    if (fork() == 0) {
      for (const char *const *sizes = program->runs; *sizes; sizes++)
        run(program, *sizes);
      fflush(stdout);
      _exit(0);
    }
    if (wait(&status) < 0 || status) {
      fprintf(stderr, "main%d ended with status %#x\n", program->seed, status);
      return 1;
    }
  }
}
