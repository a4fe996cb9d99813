// Another build may take an address, paste a name or change a size that a helper uses.
// RUN: footprint optimize %s --cache L1=1K:4 --cache L2=8K:8 -o %t.c
// RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
// RUN: gcc %s -o %t.before && %t.before > %t.expected
// RUN: gcc %t.marked.c -o %t.after
// RUN: %t.after 2> %t.ran | cmp - %t.expected
// RUN: FileCheck %s --match-full-lines --implicit-check-not={{.}} < %t.ran
// RUN: gcc -DTUNE -funsigned-char %s -o %t.before && %t.before > %t.expected
// RUN: gcc -DTUNE -funsigned-char %t.marked.c -o %t.after
// RUN: %t.after | cmp - %t.expected
// CHECK: direct
// CHECK-NEXT: enclosed
// CHECK-NEXT: pasted
// CHECK-NEXT: helper_size
// CHECK-NEXT: character
// clang-format off
#include <stdio.h>

#define RAN() fprintf(stderr, "%s\n", __func__)
#define ROWS for (int i = 0; i < n; i++)
#define GLUE(a, b) a##b
enum { N = 136 };
unsigned to[N][N];
static int gain = 3, bias = 3, unit = 3, spare, *knobs[] = {&spare, &spare, &spare, &spare};
#define BIAS bias
#ifdef TUNE
#define LIST(k, v) knobs[k] = &v
#else
#define LIST(k, v)
#endif

static void list(void)
{
  LIST(0, gain);
  LIST(2, unit);
#ifdef TUNE
  knobs[1] = &(BIAS);
#endif
}

static int amplify(int v) { return v * gain; }
static int shift(int v) { return v + bias; }

void by_macro(int n)
{
  int *knob = knobs[0];
  for (int j = 0; j < n; j++) ROWS { to[i][j] += amplify(i); if (i == 5 && j == 5) knob[0] = 7; }
}

void by_alias(int n)
{
  int *knob = knobs[1];
  for (int j = 0; j < n; j++) ROWS { to[i][j] += shift(i); if (i == 5 && j == 5) knob[0] = 7; }
}

void direct(int n)
{
  int *knob = knobs[2];
  for (int j = 0; j < n; j++) ROWS { to[i][j] += unit; if (i == 5 && j == 5) knob[0] = 7; }
}

void watch(int *p) { knobs[3] = p; }
static void poke(void) { *knobs[3] += 3; }

void enclosed(int n)
{
  int j;
#ifdef TUNE
  watch(&(j));
#endif
  j = 0;
  poke();
  for (; j < n; j++) ROWS to[i][j] += 1;
}

void pasted(int n)
{
  int j1 = 0;
#ifdef TUNE
  GLUE(j, 1) = 4;
#endif
  for (; j1 < n; j1++) ROWS to[i][j1] += 1;
}

struct record {
  int key;
#ifdef TUNE
  int hits;
#endif
};
static int margin(void) { return sizeof(struct record); }

void helper_size(int n) { for (int j = margin(); j < n; j++) ROWS to[i][j] += 1; }
void character(int n) { for (int j = '\xff' < 0; j < n; j++) ROWS to[i][j] += 1; }

int main(void)
{
  void (*const kernels[])(int) = {by_macro, by_alias, direct, enclosed,
                                  pasted, helper_size, character};
  list();
  for (int f = 0; f < 7; f++) {
    kernels[f](131);
    long sum = 0;
    for (int i = 0; i < N * N; i++)
      sum += to[i / N][i % N];
    printf("%ld\n", sum);
  }
}
