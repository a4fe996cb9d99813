/* A kernel's arguments, read from a driver's command line.
 *
 * The benchmark defines SIZE_COUNT and ARRAY_COUNT, and as lists PARAMETERS and ARGUMENTS. The
 * command line has each size, and then each array as TYPE:BYTES:WRITTEN:ORDER. TYPE is d for
 * double, f for float, and b for any bytes. ORDER is that of a matrix with a dominant diagonal, or
 * 0. */
#ifndef ARGUMENTS_H
#define ARGUMENTS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Data repeats after a prime number of words, so that filling is only a copy. */
enum { ARGUMENT_COUNT = SIZE_COUNT + ARRAY_COUNT, PERIOD = 2039 };

typedef void kernel_function(PARAMETERS);

typedef struct {
  char type;
  size_t bytes, order;
  int is_written;
  union {
    double doubles[PERIOD];
    float floats[2 * PERIOD];
    uint64_t words[PERIOD];
  } pattern;
} array_form;

static int sizes[SIZE_COUNT];
static void *arrays[ARRAY_COUNT];
static array_form forms[ARRAY_COUNT];

static inline void fail(const char *reason)
{
  fprintf(stderr, "%s\n", reason);
  exit(1);
}

static inline double seconds_on(clockid_t clock)
{
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline uint64_t random_word(void)
{
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return state ^ state >> 32;
}

static inline void make_pattern(array_form *form)
{
  for (int i = 0; i < 2 * PERIOD; i++) {
    double value = 0.25 + 0x1p-65 * (double)random_word();
    if (form->type == 'f')
      form->pattern.floats[i] = (float)value;
    else if (form->type == 'd')
      form->pattern.doubles[i / 2] = value;
    else
      form->pattern.words[i / 2] = random_word();
  }
}

static inline void fill(int index)
{
  const array_form *form = &forms[index];
  for (size_t done = 0; done < form->bytes; done += sizeof form->pattern) {
    size_t left = form->bytes - done;
    memcpy((char *)arrays[index] + done, &form->pattern,
           left < sizeof form->pattern ? left : sizeof form->pattern);
  }
  for (size_t i = 0; i < form->order; i++)
    ((double *)arrays[index])[i * form->order + i] += (double)form->order;
}

/* Undo whatever the kernel wrote. */
static inline void restore(void)
{
  for (int i = 0; i < ARRAY_COUNT; i++)
    if (forms[i].is_written)
      fill(i);
}

/* Return the words that follow the arguments. At least "more" must. */
static inline char **read_arguments(int count, char **words, int more)
{
  if (count < 1 + ARGUMENT_COUNT + more)
    fail("too few arguments");
  for (int i = 0; i < SIZE_COUNT; i++)
    sizes[i] = atoi(*++words);
  for (int i = 0; i < ARRAY_COUNT; i++) {
    array_form *form = &forms[i];
    if (sscanf(*++words, "%c:%zu:%d:%zu", &form->type, &form->bytes, &form->is_written,
               &form->order) != 4)
      fail("expected TYPE:BYTES:WRITTEN:ORDER");
    make_pattern(form);
  }
  return words + 1;
}

/* Packed arrays lie as the model assumes: one after another, each at the start of a line. Others
 * come from malloc, as a user's would. */
static inline void allocate_arrays(bool is_packed)
{
  enum { LINE = 64, PAGE = 4096 };
  size_t starts[ARRAY_COUNT + 1] = {0};
  for (int i = 0; i < ARRAY_COUNT; i++)
    starts[i + 1] = starts[i] + (forms[i].bytes + LINE - 1) / LINE * LINE;
  char *block = is_packed ? aligned_alloc(PAGE, (starts[ARRAY_COUNT] / PAGE + 1) * PAGE) : NULL;
  for (int i = 0; i < ARRAY_COUNT; i++)
    if (!(arrays[i] = block ? block + starts[i] : malloc(forms[i].bytes + 1)))
      fail("out of memory");
}

static inline void fill_arrays(void)
{
  for (int i = 0; i < ARRAY_COUNT; i++)
    fill(i);
}

/* Of every bit that the kernel may have written. */
static inline unsigned long long checksum(void)
{
  uint64_t sum = 0;
  for (int i = 0; i < ARRAY_COUNT; i++)
    for (size_t at = 0; forms[i].is_written && at < forms[i].bytes; at += sizeof sum) {
      uint64_t word = 0;
      if (at + sizeof word <= forms[i].bytes)
        memcpy(&word, (char *)arrays[i] + at, sizeof word);
      else
        memcpy(&word, (char *)arrays[i] + at, forms[i].bytes - at);
      sum = (sum ^ sum >> 32 ^ word) * 1099511628211U;
    }
  return sum;
}

#endif
