/* CMakeLists.txt compiles this once for each instruction set. Empty assembly statements and
 * volatile accesses keep the compiler from removing or merging the instructions that are timed. */
#include "calibrate/kernels.h"

typedef double vector __attribute__((vector_size(FP_KERNEL_BYTES), aligned(1), may_alias));
typedef uint64_t integers __attribute__((vector_size(FP_KERNEL_BYTES), may_alias));
typedef double scalar __attribute__((aligned(1), may_alias));
typedef uintptr_t address __attribute__((aligned(1), may_alias));

/* CHAINS are enough to fill every pipeline, and few enough to stay in registers. */
#ifdef __x86_64__
#define VECTOR_REGISTER "+v"
enum { CHAINS = 12 };
#elif defined(__aarch64__)
#define VECTOR_REGISTER "+w"
enum { CHAINS = 24 };
#else
#define VECTOR_REGISTER "+X"
enum { CHAINS = 12 };
#endif

#define HIDE(value) __asm__ volatile("" : VECTOR_REGISTER(value))
#define HIDE_INTEGER(value) __asm__ volatile("" : "+r"(value))

/* Copies of a statement, each with its own constant i. GCC drops an unrolling pragma in a macro. */
#define COPY(at, ...)                                                                              \
  {                                                                                                \
    const int i = at;                                                                              \
    (void)i;                                                                                       \
    __VA_ARGS__;                                                                                   \
  }
#define COPIES_4(at, ...)                                                                          \
  COPY(at, __VA_ARGS__)                                                                            \
  COPY((at) + 1, __VA_ARGS__) COPY((at) + 2, __VA_ARGS__) COPY((at) + 3, __VA_ARGS__)
#define COPIES_12(at, ...)                                                                         \
  COPIES_4(at, __VA_ARGS__) COPIES_4((at) + 4, __VA_ARGS__) COPIES_4((at) + 8, __VA_ARGS__)
#define COPIES_24(at, ...) COPIES_12(at, __VA_ARGS__) COPIES_12((at) + 12, __VA_ARGS__)
#define UNIT(...) {COPIES_24(0, __VA_ARGS__) COPIES_24(24, __VA_ARGS__)}
_Static_assert(FP_KERNEL_UNIT == 48, "the copies in UNIT");

/* NOLINTBEGIN(bugprone-macro-parentheses): types are arguments */

/* "next" is the value after x. With y = 1, none overflows or becomes subnormal. */
#define ARITHMETIC(name, type, hide, chains, next)                                                 \
  static void name(fp_probed *buffer, long units)                                                  \
  {                                                                                                \
    (void)buffer;                                                                                  \
    type y = (type){0} + 1, values[chains];                                                        \
    hide(y);                                                                                       \
    COPIES_24(0, values[i % (chains)] = y + y + y)                                                 \
    while (units--)                                                                                \
      UNIT(type x = values[i % (chains)]; x = next; hide(x); values[i % (chains)] = x)             \
  }

#define FLOATING(name, next)                                                                       \
  ARITHMETIC(name##_latency, double, HIDE, 1, next)                                                \
  ARITHMETIC(name##_scalar, double, HIDE, CHAINS, next)                                            \
  ARITHMETIC(name##_vector, vector, HIDE, CHAINS, next)

ARITHMETIC(integer_latency, uint64_t, HIDE_INTEGER, 1, x + y)
ARITHMETIC(integer_scalar, uint64_t, HIDE_INTEGER, 8, x + y)
ARITHMETIC(integer_vector, integers, HIDE, CHAINS, x + y)
FLOATING(add, x + y)
FLOATING(multiply, (x * y))
#ifdef __aarch64__
/* NEON overwrites the addend, so the other form would also time a move. */
FLOATING(multiply_add, x - (x * y))
#else
FLOATING(multiply_add, (x * y) + y)
#endif
FLOATING(divide, y / x)

/* A multiple of any line. A split vector starts one double before it, not half a vector: some
 * processors move a vector in halves, which would then both be aligned. */
enum { BOUNDARY = 256 };

#define WHOLE(type, i) (volatile type *)(data + ((i) * sizeof(type)))
#define SPLIT(type, i)                                                                             \
  (volatile type *)(data + ((size_t)((i) % 16 + 1) * BOUNDARY) - (sizeof(type) > 8 ? 8 : 4))

#define ACCESSES(name, type, statement)                                                            \
  static void name(fp_probed *buffer, long units)                                                  \
  {                                                                                                \
    char *data = buffer->data;                                                                     \
    type x = (type){0} + 1;                                                                        \
    while (units--)                                                                                \
      UNIT(statement; HIDE(x))                                                                     \
  }

#define MEMORY(name, place)                                                                        \
  static void name##_load_latency(fp_probed *buffer, long units)                                   \
  {                                                                                                \
    char *data = buffer->data;                                                                     \
    volatile address *at = place(address, 0);                                                      \
    *at = (uintptr_t)at;                                                                           \
    while (units--)                                                                                \
      UNIT(at = (volatile address *)*at)                                                           \
  }                                                                                                \
  ACCESSES(name##_load_scalar, scalar, x = *place(scalar, i))                                      \
  ACCESSES(name##_load_vector, vector, x = *place(vector, i))                                      \
  ACCESSES(name##_store_latency, scalar, *place(scalar, 0) = x; x = *place(scalar, 0))             \
  ACCESSES(name##_store_scalar, scalar, *place(scalar, i) = x)                                     \
  ACCESSES(name##_store_vector, vector, *place(vector, i) = x)

MEMORY(whole, WHOLE) /* NOLINT(performance-no-int-to-ptr) */
MEMORY(split, SPLIT) /* NOLINT(performance-no-int-to-ptr) */

/* Loops have several arrays, and some prefetchers need several streams for their full speed. So the
 * two halves go side by side. Integers are as fast whatever bits the buffer holds. */
#define STREAM(name, statement)                                                                    \
  static void name(fp_probed *buffer, long units)                                                  \
  {                                                                                                \
    volatile integers *start = (volatile integers *)buffer->data;                                  \
    size_t half = buffer->bytes / sizeof(integers) / 2;                                            \
    integers x = (integers){0} + 1, y = x + x;                                                     \
    while (units--)                                                                                \
      for (volatile integers *a = start, *b = a + half; a < start + half; a += 4, b += 4) {        \
        COPIES_4(0, statement)                                                                     \
      }                                                                                            \
    HIDE(x);                                                                                       \
    HIDE(y);                                                                                       \
  }

STREAM(read_stream, (x ^= a[i], y ^= b[i]))
STREAM(write_stream, (a[i] = x, b[i] = y))
STREAM(update_stream, (x = ~a[i], y = ~b[i], a[i] = x, b[i] = y))

/* Down the columns of a matrix whose rows are a stride long. */
#define STRIDED(name, statement)                                                                   \
  static void name(fp_probed *buffer, long units)                                                  \
  {                                                                                                \
    const fp_probed b = *buffer;                                                                   \
    uintptr_t x = 1;                                                                               \
    while (units--)                                                                                \
      for (size_t column = 0; column < b.columns; column++)                                        \
        for (size_t at = column * b.line; at < b.bytes; at += b.stride * b.line)                   \
          statement;                                                                               \
    HIDE_INTEGER(x);                                                                               \
  }

STRIDED(read_strided, x ^= *(volatile address *)(b.data + at))
STRIDED(write_strided, *(volatile address *)(b.data + at) = x)

/* NOLINTEND(bugprone-macro-parentheses) */

/* A generator of full period gives the order, so the buffer needs no pointers: each address only
 * waits for the load before. */
static void chase(fp_probed *buffer, long units)
{
  const fp_probed b = *buffer;
  uint64_t mask = (b.bytes / b.line) - 1, position = b.position, zero = 0, loaded = 0;
  int shift = (__builtin_popcountll(mask) / 2) + 1;
  HIDE_INTEGER(zero);
  while (units--) {
    position = ((position * UINT64_C(6364136223846793005)) + UINT64_C(1442695040888963407)) & mask;
    char *line = b.data + ((position ^ (position >> shift)) * b.line);
    HIDE_INTEGER(line);
    loaded = *(volatile address *)(line + (loaded & zero));
  }
  buffer->position = position;
}

static void chase_strided(fp_probed *buffer, long units)
{
  const fp_probed b = *buffer;
  uint64_t lines = b.bytes / b.line, position = b.position, zero = 0, loaded = 0;
  HIDE_INTEGER(zero);
  while (units--) {
    position =
        (position + b.stride < lines ? position + b.stride : (position + 1) % b.stride % lines);
    char *line = b.data + (position * b.line);
    HIDE_INTEGER(line);
    loaded = *(volatile address *)(line + (loaded & zero));
  }
  buffer->position = position;
}

static void sums(fp_probed *buffer, long units)
{
  const volatile scalar *terms = (const volatile scalar *)buffer->data;
  size_t count = buffer->bytes / sizeof(double);
  while (units--) {
    double sum = 0;
    for (size_t k = 0; k < count; k += 4) {
      COPIES_4(0, sum += terms[k + i] * terms[k + i])
    }
    HIDE(sum);
  }
}

#if defined(__x86_64__) || defined(__aarch64__)
static void flush(fp_probed *buffer, long units)
{
  (void)units;
  for (char *line = buffer->data; line < buffer->data + buffer->bytes; line += buffer->line)
#ifdef __x86_64__
    __builtin_ia32_clflush(line);
  __builtin_ia32_mfence();
#else
    __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
  __asm__ volatile("dsb sy" : : : "memory");
#endif
}
#else
#define flush NULL
#endif

#define ALL_OF(name) {name##_latency, name##_scalar, name##_vector}

const fp_kernels FP_KERNELS = {
    FP_KERNEL_LABEL,
    FP_KERNEL_BYTES,
    {[FP_OP_INTEGER_ADD] = ALL_OF(integer),
     [FP_OP_ADD] = ALL_OF(add),
     [FP_OP_MULTIPLY] = ALL_OF(multiply),
     [FP_OP_MULTIPLY_ADD] = ALL_OF(multiply_add),
     [FP_OP_DIVIDE] = ALL_OF(divide),
     [FP_OP_LOAD] = ALL_OF(whole_load),
     [FP_OP_STORE] = ALL_OF(whole_store),
     [FP_OP_SPLIT_LOAD] = ALL_OF(split_load),
     [FP_OP_SPLIT_STORE] = ALL_OF(split_store)},
    {read_stream, write_stream, update_stream, chase},
    {read_strided, write_strided, NULL, chase_strided},
    sums,
    flush,
};
