// However a constant reaches a caller that new loops could keep from being inlined, the nest is left
// alone. Programs in which none does keep their rewrite.
// DEFINE: %{optimize} = footprint optimize %s --machine zen3 -o %t.c --
// RUN: for way in TABLE POINTERS FUNCTIONS COPY DEFAULT WIDTH TESTED REPEATED STRING STEP MEMBER VECTOR \
// RUN:   LIBRARY INDIRECT OMITTED COUNTDOWN CLAMP CLEANUP ALIAS; do %{optimize} -D$way 2>&1 | grep -q ':2[0-9]:.*the compiler learns' || \
// RUN:   { echo $way; exit 1; }; done
// RUN: for way in WHOLE SIZES SEED CHAIN WRAPPERS UNCALLED SHORTHAND; do \
// RUN:   %{optimize} -D$way 2>&1 | grep -q ':2[0-9]:3: rewritten' || { echo $way; exit 1; }; done
// RUN: %{optimize} -Winline 2>&1 | grep 'left alone: its function would grow too large to inline'
// RUN: %{optimize} -DKNOWN 2>&1 | grep "could change what '__builtin_constant_p' finds"
// RUN: %{optimize} -DVECTORS -fno-math-errno -fveclib=libmvec 2>&1 | grep 'the vector maths library'
// clang-format off
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { N = 900 };
float grid[N][N], *tail;
typedef struct { int count; float gain; } options;

static inline void nest(void)
{
  for (int c = 0; c < N; c++)
    for (int r = 0; r < N; r++)
      grid[r][c] += 1;
}

#define ADD(factor) (nest(), *tail += (factor) * 0.1f)
#if TABLE
static const options soft = {1, 3}, loud = {2, 9};
static void apply(const options *o) { ADD(o->gain); }
void run(void) { apply(&soft), apply(&loud); }
#elif POINTERS
static const float low[] = {3}, high[] = {9}, *const levels[] = {low, high};
static void apply(int level) { ADD(levels[level][0]); }
void run(void) { apply(0), apply(1); }
#elif FUNCTIONS
static void apply(float gain) { ADD(gain); }
static const struct { void (*go)(float); } methods = {apply};
void run(void) { methods.go(3), methods.go(9); }
#elif COPY
static const float low[] = {3}, high[] = {9};
static void apply(const float *from) { float own; memcpy(&own, from, sizeof own); ADD(own); }
void run(void) { apply(low), apply(high); }
#elif DEFAULT
static void apply(const float *gain) { ADD(gain ? *gain : 3); }
void run(const float *gain) { apply(NULL), apply(gain); }
#elif WIDTH
static void apply(int begin, int end) { ADD(end - begin); }
void run(int at) { apply(at, at + 3), apply(at, at + 9); }
#elif TESTED
static void apply(int order) { ADD(order); }
void run(int order) { if (order == 3) apply(order); else apply(order + 1); }
#elif REPEATED
static void apply(float gain) { ADD(gain); }
void run(int given) { float gain = 3; if (given) gain = *tail; if (given) *tail = 0; else apply(gain), apply(gain); }
#elif STRING
static void apply(const char *mode) { ADD(strcmp(mode, "low") ? 9 : 3); }
void run(void) { apply("low"), apply("high"); }
#elif STEP
static void apply(int end) { nest(); for (int i = 0; i < end; i += 256) tail[i] += i * 0.1f; }
void run(void) { apply(1024), apply(2048); }
#elif MEMBER
static void apply(options o) { nest(); for (int i = 0; i < o.count; i++) tail[i] += i * 0.1f; }
void run(void) { apply((options){7}), apply((options){9}); }
#elif VECTOR
typedef float four __attribute__((vector_size(16)));
static void apply(four *to, float gain) { nest(), *to += (four){gain, gain, gain, gain} * 0.1f; }
void run(four *to) { apply(to, 3), apply(to, 9); }
#elif LIBRARY
static void apply(float x) { nest(), *tail = j0f(x); }
void run(void) { apply(3), apply(9); }
#elif INDIRECT
static void apply(float (*how)(float, float), float power) { nest(), *tail = how(*tail, power); }
void run(void) { apply(powf, 2), apply(powf, -1); }
#elif OMITTED
static void apply(const options *o) { nest(), *tail = powf(*tail, o->gain - 1); }
void run(void) { apply(&(options){.count = 1}), apply(&(options){.count = 2}); }
#elif COUNTDOWN
static void apply(int k) { nest(); while (k--) tail[k] += k * 0.1f; }
void run(void) { apply(3), apply(9); }
#elif CLAMP
static void apply(float least) { nest(), *tail = fmaxf(least, *tail); }
void run(void) { apply(0), apply(1); }
#elif CLEANUP
static void finish(float *gain) { *tail += *gain * 0.1f; }
static void apply(float gain) { __attribute__((cleanup(finish))) float own = gain; nest(); }
void run(void) { apply(3), apply(9); }
#elif ALIAS
void apply(float gain) { ADD(gain); }
void other_name(float) __attribute__((alias("apply")));
void run(void) { other_name(3), other_name(9); }
#elif KNOWN
static void apply(int by) { nest(), *tail = __builtin_constant_p(by); }
void run(void) { apply(3), apply(9); }
#elif VECTORS
void run(void) { for (int c = 0; c < N; c++) for (int r = 0; r < N; r++) grid[r][c] = expf(grid[r][c]); }
#elif SIZES
static void apply(const int *all, int n) { nest(); for (int i = 0; i < n; i++) tail[i] += i * 0.1f; }
void run(void) { struct { int order, size; } both = {3, 900}; apply(0, both.size), apply(0, both.size); }
#elif SEED
static unsigned state;
static float uniform(void) { return (float)(state = state * 69069 + 1) / 4294967296.0f; }
void run(int n) { state = 42; for (int i = 0; i < n; i++) tail[i] = logf(uniform()); nest(), nest(); }
#elif CHAIN
static void *first = &first, *second = &first;
void *run(void) { return nest(), nest(), second; }
#elif WHOLE
double operations(int n) { return nest(), 2.0 * n * n * n - 1.0 * n * n; }
double run(void) { return operations(500) + operations(1000); }
#elif WRAPPERS
static float *numbers(int n) { return calloc(n, sizeof(float)); }
void show(const void *data);
static void both(const void *data) { show(data), show(data); }
float run(int n) { float *a = numbers(n), *b = numbers(n); a[0] = 3, both(a), both(b), nest(), nest(); return logf(b[0]); }
#elif UNCALLED
void defaults(options *o) { o->gain = 3; }
void run(const options *o) { ADD(o->gain), ADD(o->gain); }
#elif SHORTHAND
#define OR(a) ((a) ?: v[1])
#define OR4(a) OR(OR(OR(OR(a))))
int first(const int *v) { return OR4(OR4(OR4(OR4(OR4(v[0]))))); }
#endif
