// A function that LLVM would inline for its constant exponents stays small enough for that.
// RUN: clang -O2 %s -lm -o %t.old && %t.old > %t.expected
// RUN: clang -O2 %s -lm -o %t.new -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -Rpass=footprint 2>&1 | FileCheck %s
// RUN: %t.new | diff %t.expected -
int printf(const char *, ...);
float powf(float, float);

enum { N = 700 };
float grid[N * N], line[N], raised[N];

static void advance(int n, float exponent)
{
  // The copies are rewritten once they are inlined.
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}}vectorised
  for (int c = 0; c < n; c++)
    for (int r = 0; r < n; r++)
      grid[r * n + c] += 1;
  for (int i = 0; i < n; i++)
    raised[i] += powf(line[i], exponent);
}

int main(void)
{
  volatile int n = N;
  for (int round = 0; round < 40; round++) {
    for (int i = 0; i < N; i++)
      line[i] = 0.37f + (i + round * N) * 0.0013f, raised[i] = 0;
    if (round % 2)
      advance(n, 2);
    else
      advance(n, -1);
    for (int i = 0; i < N; i++)
      printf("%a\n", raised[i]);
  }
}
