// What only another build, or a device's, would see of a nest still counts.
// DEFINE: %{optimize} = footprint optimize %s --machine zen3 -o %t.c
// RUN: for way in MACRO WRAPPER ATTRIBUTE VARIANT; do sed "s|^//$way ||" %s > %t.in.c; \
// RUN:   footprint optimize %t.in.c -o %t.c -- -std=c23 2>&1 | grep -q ' 0 of 3 nests' || exit 1; done
// RUN: %{optimize} 2>&1 | FileCheck %s

// A header may call it on a device.
// RUN: printf 'void product(int);\nvoid go(void) {\n#pragma omp target\nproduct(9); }\n' > %t.h
// RUN: %{optimize} -- -include %t.h 2>&1 | grep 'it is compiled for an accelerator'

// Without vectors, there is no hint for Clang to warn of.
// RUN: %{optimize} -- -Og && clang -Og -Werror -c %t.c -o %t.o
// RUN: %{optimize} -- -mno-implicit-float && clang -O2 -mno-implicit-float -Werror -c %t.c -o %t.o

// Clang calls a library for atomics here, whatever its macro says.
// RUN: %{optimize} -- --target=sparc-linux-gnu -mcpu=v8 && not grep '__atomic_[e]' %t.c
// clang-format off
enum { N = 500 };
int a[N][N], b[N][N], c[N][N];
const char *label = "acc %d";

//MACRO #define FOR_DEVICE _Pragma("omp declare target")
//WRAPPER #define QUOTED(words) _Pragma(#words)
//WRAPPER #define ACC(words) QUOTED(acc words)
//WRAPPER ACC(routine seq)
//VARIANT #pragma omp begin declare variant match(device = {kind(gpu)})
//VARIANT #pragma omp end declare variant
void product(int n)
{
//ATTRIBUTE [[omp::directive(target)]] { a[0][0] = 1; }
  // CHECK: :[[@LINE+1]]:3: rewritten
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

#ifdef TRACED
#define TAG(x) ((x) + __COUNTER__ * 0)
#else
#define TAG(x) (x)
#endif
void tagged(void)
{
  // CHECK: :[[@LINE+1]]:3: left alone: 'TAG' may use '__COUNTER__'
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++)
      c[i][j] = TAG(a[i][j]);
}

#define FOURFOLD(outer, inner) static int outer(int x) { return inner(inner(inner(inner(x)))); }
static int f0(int x) { return x / 3 + 1; }
FOURFOLD(f1, f0) FOURFOLD(f2, f1) FOURFOLD(f3, f2) FOURFOLD(f4, f3) FOURFOLD(f5, f4) FOURFOLD(f6, f5)
FOURFOLD(f7, f6) FOURFOLD(f8, f7) FOURFOLD(f9, f8) FOURFOLD(fa, f9) FOURFOLD(fb, fa) FOURFOLD(fc, fb)
void folded(void)
{
  // CHECK: :[[@LINE+1]]:3: left alone: with its calls written out, 'fc' has more than 20000 parts
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++)
      c[i][j] = fc(a[i][j]);
}
