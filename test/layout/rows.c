// Subscripts that leave their rows reach the same elements under a new layout. Those that are proved
// to stay keep their text.
//
// DEFINE: %{options} = --cache L1=1K:2 --cache L2=8K:4 --pad force
// DEFINE: %{flags} = -O1 -fno-aggressive-loop-optimizations -Wall -Wextra -Wconversion -Wno-comment -Werror
// RUN: clang -w %s -o %t.old && %t.old > %t.expected
// RUN: footprint optimize %s %{options} --regroup force -o %t.c 2>&1 | FileCheck %s --check-prefixes=CHECK,SOURCE
// RUN: grep -v '^ *//' %t.c | FileCheck %s --check-prefix=TEXT
// RUN: gcc %{flags} -fsanitize=address %t.c -o %t.new && %t.new | diff %t.expected -
//
// In another build, more of them leave.
// RUN: clang -w -DUSED=80 %s -o %t.old && %t.old > %t.wider
// RUN: clang -O2 -DUSED=80 %t.c -o %t.new && %t.new | diff %t.wider -
//
// RUN: clang -O2 -w -g -fplugin=%plugin -Rpass=footprint -fplugin-arg-footprint-{pad,regroup}=force \
// RUN:   -fplugin-arg-footprint-cache={L1=1K:2,L2=8K:4} %s -o %t.new 2>&1 | FileCheck %s
// RUN: %t.new | diff %t.expected -
//
// CHECK-DAG: padded whole
// CHECK-DAG: padded bounded
// CHECK-DAG: padded picked
// CHECK-DAG: padded before
// CHECK-DAG: padded cube
// CHECK-DAG: padded heap
// CHECK-DAG: padded proved
// CHECK-DAG: padded used
// CHECK-DAG: regrouped {{at and mass|mass and at}} by row
// CHECK-DAG: regrouped {{re and im|im and re}} by
// SOURCE-DAG: a subscript of stepped may run on into the next row, and has a call or a side effect

#include <stdio.h>
#include <stdlib.h>

#define N 64
#ifndef USED
#define USED 64
#endif
#define EACH(rows, columns) for (int i = 0; i < (rows); i++) for (int j = 0; j < (columns); j++)
#define SHOW(element) EACH(N, N) sum = sum * 3 + (element); show()
#define APART __attribute__((noinline))

static unsigned sum;
static volatile int zero;

APART static void show(void)
{
  printf("%u\n", sum);
}

static unsigned whole[N][N];
APART void walk_whole(int count)
{
  for (int k = 0; k < count; k++)
    whole[0][k] = (unsigned)k;
  SHOW(whole[i][j]);
}

// The loop optimiser takes this nest too, for the sizes that stay in a row.
static unsigned bounded[N][N];
APART void walk_columns(int rows, int from, int to)
{
  for (int j = from; j < to; j++)
    for (int i = 1; i < rows; i++)
      bounded[i][j] += (unsigned)(i + 3 * j);
  for (int i = 1; i < rows; i++)
    for (int j = to - 1; j >= from; j -= 2) {
      sum = sum * 3 + bounded[i][j]++;
      if (sum % 512 == 0)
        break;
    }
  SHOW(bounded[i][j]);
}

static unsigned picked[N][N];
APART void pick(const short *column, size_t shift)
{
  for (int k = 0; k < 6; k++)
    for (int i = 4; i < N - 4; i++)
      picked[i][column[k]] += picked[i][shift - 1] + (unsigned)(i + k);
  SHOW(picked[i][j]);
}

static unsigned before[N][N];
APART void look_back(void)
{
  for (int i = 1; i < N; i++)
    for (int j = 0; j < N; j++)
      before[i][j] = before[i][j - 1] * 5 + 1;
  SHOW(before[i][j]);
}

static unsigned cube[4][N][N];
APART void cross_planes(unsigned count)
{
  for (int h = 0; h < 3; h++)
    for (unsigned j = 0; j < count; j++)
      cube[h][N - 1][j] = j + 1;
  SHOW(cube[2][i][j]);
}

APART void on_heap(int count)
{
  unsigned(*heap)[N] = calloc(N, sizeof *heap);
  if (!heap)
    abort();
  for (int i = 0; i < N - 2; i += 2)
    for (int j = i; j < count; j++)
      heap[i][j] = sum += 7;
  SHOW(heap[i][j]);
  free(heap);
}

static unsigned at[N * N][3];
static double mass[N * N];
APART void short_rows(int parts)
{
  for (int i = 0; i < N * N - 3; i++) {
    mass[i] += i;
    for (int k = 0; k < parts; k++)
      at[i][k] = at[i][k] * 3 + (unsigned)mass[i];
  }
  EACH(N * N, 3) sum = sum * 3 + at[i][j] + (unsigned)mass[i];
  show();
}

static unsigned re[N][N], im[N][N];
APART void pairs(int columns)
{
  EACH(N - 1, columns) re[i][j] = im[i][j] += ++sum;
  EACH(N, N) sum = sum * 3 + re[i][j] + im[i][j];
  show();
}

// TEXT-NOT: proved_at
// TEXT: used_at(i, j)
static unsigned proved[N][N];
APART void stay(void)
{
  for (int i = 0; i < N; i++) {
    for (int j = i; j > 0; j--)
      proved[i][j - 1] = proved[i][j] + proved[i][(j + 1) % N] + proved[i][0] + ++sum;
    for (size_t j = 0; j < N; j += 2)
      sum = sum * 3 + proved[i][j];
  }
  show();
}

static unsigned used[N][N];
APART void up_to_macro(void)
{
  EACH(N - 1, USED) used[i][j] += ++sum;
  SHOW(used[i][j]);
}

static unsigned stepped[N][N];
APART void step(void)
{
  for (int k = 0; k < N * N;)
    stepped[0][k++] = ++sum;
  SHOW(stepped[i][j]);
}

int main(void)
{
  walk_whole(N * N + zero);
  for (int from = -1; from <= 0; from++)
    for (int to = N - 1; to <= N + 2; to++)
      walk_columns(N - 2 + zero, from + zero, to + zero);
  pick((const short[]){-129, -64, -1, 63, 64, 200}, (size_t)zero);
  look_back();
  cross_planes(2 * N + (unsigned)zero);
  on_heap(N + 9 + zero);
  short_rows(3 + zero);
  short_rows(7 + zero);
  pairs(N + 5 + zero);
  stay();
  up_to_macro();
  step();
}
