// Another build may add control flow around a nest, or reach its variables through a macro.
// RUN: footprint optimize %s --cache L1=2K:8 --cache L2=16K:8 -o %t.c -- -DNDEBUG 2> %t.log
// RUN: FileCheck %s --check-prefix=LOG < %t.log
// RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
// DEFINE: %{flags} =
// DEFINE: %{prefixes} =
// DEFINE: %{check} = gcc -w %{flags} %s -o %t.before && gcc -w %{flags} '-DRAN()=puts(__func__)' %t.marked.c -o %t.after && \
// DEFINE:   %t.before > %t.expected && %t.after > %t.out && grep = %t.out | diff - %t.expected && \
// DEFINE:   grep -v = %t.out | uniq | FileCheck %s --match-full-lines --implicit-check-not={{.}} --check-prefixes=%{prefixes}

// REDEFINE: %{flags} = -DNDEBUG
// REDEFINE: %{prefixes} = ANY,SAME
// RUN: %{check}
// REDEFINE: %{flags} = -DOTHER
// REDEFINE: %{prefixes} = ANY
// RUN: %{check}
// clang-format off
#include <assert.h>
#include <stdio.h>

#define N 400
double a[N][N], b[N][N], line[3 * N * N];
int yes = 1;
#define NEST for (j = 0; j < N; j++) for (i = 0; i < N; i++)

// ANY: repeated
void repeated(void)
{
  int i, j;
  double *p = line;
#ifdef OTHER
  for (int r = 0; r < 2; r++)
#endif
  NEST a[i][j] += *p++;
}

// ANY: repeated_by_macro
#ifdef OTHER
#define TWICE for (int r = 0; r < 2; r++) {
#define DONE }
#else
#define TWICE
#define DONE
#endif
void repeated_by_macro(void)
{
  int i, j;
  double *p = line;
  TWICE;
  NEST a[i][j] += *p++;
  DONE;
}

// SAME: reset_under_header
void reset_under_header(void)
{
  int i, j, k = 5;
#ifdef OTHER
  if (!yes)
#endif
  k = 0;
  NEST a[i][j] += line[k++];
}

// SAME: header_loses_its_statement
void header_loses_its_statement(void)
{
  int i, j, k = 5;
  if (!yes)
#ifndef OTHER
    yes = 0;
#endif
  k = 0;
  NEST a[i][j] += line[k++];
}

// ANY: jump_past_reset
void jump_past_reset(void)
{
  int i, j;
  double *p = line;
  do {
    NEST a[i][j] += *p++;
#ifdef OTHER
    if (yes) break;
#endif
    p = line;
  } while (!yes);
  printf("p = %d\n", (int)(p - line));
}

// ANY: read_by_inner_macro
#ifdef OTHER
#define SAY(x) printf("x = %d\n", x)
#else
#define SAY(x)
#endif
#define SAY_ROW() SAY(i)
void read_by_inner_macro(void)
{
  int i = 0, j;
  NEST a[i][j] += j;
  SAY_ROW();
}

// ANY: read_by_assertion
#define IS_DONE (j == N)
void read_by_assertion(void)
{
  int i, j = 0;
  NEST a[i][j] += j;
  assert(IS_DONE);
}

// SAME: set_by_inner_macro
#ifdef OTHER
#define BUMP(x) ((x) += 3)
#else
#define BUMP(x) (void)(x)
#endif
#define SKIP() BUMP(k)
void set_by_inner_macro(void)
{
  int i, j, k = 0;
  SKIP();
  NEST a[i][j] += line[k++];
}

// SAME: reset_only_here
#define RESET() k = 0
void reset_only_here(void)
{
  int i, j, k = 7;
#ifndef OTHER
  RESET();
#endif
  NEST a[i][j] += line[k++];
}

// SAME: variadic
#ifdef OTHER
#define COUNT(x, y) (line[0] += (x) - (y) / 2)
#else
#define COUNT(...) (void)0
#endif
void variadic(void) { int i, j; NEST { COUNT(i, j); a[i][j] += 1; } }

// ANY: pasted_operator
#ifndef PLAIN
#define APPLY(to, op, by) to op##= by
#endif
void pasted_operator(void) { int i, j; NEST APPLY(a[i][j], *, 2); }

// Only the second of these functions is fused.
#define ROWS for (int i = 0; i < N; i++) for (int j = 0; j < N; j++)
void governed(void)
{
#ifdef OTHER
  if (!yes)
#endif
  ROWS b[i][j] += a[i][j];
  ROWS a[i][j] += b[i][j];
}

// ANY: after_statement
void after_statement(void)
{
#ifdef OTHER
  if (!yes) return;
#endif
  ROWS b[i][j] += a[i][j];
  ROWS a[i][j] += b[i][j];
}

void dangling(void)
{
  int i, j;
  // LOG: :[[#@LINE+1]]:{{.*}} left alone: another build may add an 'else' to its last 'if'
  NEST if (a[i][j] > 2) a[i][j] += j;
#ifdef OTHER
  else yes = 2;
#endif
}

int main(void)
{
  void (*const kernels[])(void) = {
      repeated, repeated_by_macro, reset_under_header, header_loses_its_statement, jump_past_reset,
      read_by_inner_macro, read_by_assertion, set_by_inner_macro, reset_only_here, variadic,
      pasted_operator, governed, after_statement, dangling, NULL};
  for (int i = 0; i < 3 * N * N; i++)
    line[i] = i % 11;
  for (int k = 0; kernels[k]; k++) {
    kernels[k]();
    double sum = line[0];
    for (int i = 0; i < N * N; i++)
      sum += a[i / N][i % N] * (i % 13);
    printf("sum = %a\n", sum);
  }
}
