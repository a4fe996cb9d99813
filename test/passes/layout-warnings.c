// A new layout must bring no warning of a failed pragma or a larger frame.
// DEFINE: %{cc} = clang -O2 -Werror -g -c %s -o %t.o -fplugin=%plugin \
// DEFINE:   -fplugin-arg-footprint-machine=zen3 -Rpass=footprint
// RUN: %{cc} -fopenmp-simd -Wframe-larger-than=132000 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=regrouped --implicit-check-not=padded
// RUN: %{cc} -fopenmp-simd 2>&1 | FileCheck %s --check-prefix=UNLIMITED
// CHECK: remark: regrouped {{lead and trail|trail and lead}} by element
// UNLIMITED: remark: padded tile
enum { N = 1 << 21 };
int pick[N];

#define PAIR(first, second)                                                                        \
  static int first[N], second[N];                                                                  \
  int gather_##first(int n, int seed)                                                              \
  {                                                                                                \
    for (int i = 0; i < N; i++)                                                                    \
      first[i] = second[i] = pick[i];                                                              \
    for (int pass = 0; pass < 90; pass++)                                                          \
      for (int i = 0; i < n; i++)                                                                  \
        seed = seed / 3 + first[pick[i]] * second[pick[i]];                                        \
    return seed;                                                                                   \
  }
PAIR(to, from)
PAIR(sink, source)
PAIR(lead, trail)

static int fetch(int i)
{
  return source[pick[i]];
}

void copy(int n)
{
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++)
    to[i] = from[pick[i]];
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++)
    sink[i] = fetch(i);
#pragma omp simd
  for (int i = 0; i < n; i++)
    lead[i] = trail[pick[i]];
}

int columns(int passes)
{
  int tile[32][1024], last = 0;
  for (int i = 0; i < 32; i++)
    for (int j = 0; j < 1024; j++)
      tile[i][j] = pick[i * 1024 + j];
  for (int pass = 0; pass < passes; pass++)
    for (int j = 0; j < 1024; j++)
      for (int i = 0; i < 32; i++)
        last = last / 3 + tile[i][j];
  return last;
}
