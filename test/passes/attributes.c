// Attributes stay true of rewritten functions and their callers, and do not stop inlining.
// RUN: clang -O2 --target=x86_64-linux-gnu -march=skylake -fplugin=%plugin -S -emit-llvm %s -o - \
// RUN:   -fplugin-arg-footprint-cache=L1=32K:8 -fplugin-arg-footprint-cache=L2=1M:16 > %t.ll
// RUN: FileCheck %s --implicit-check-not=footprint.rounding < %t.ll
// RUN: llc %t.ll -o - | FileCheck %s --check-prefix=ASM --implicit-check-not=gather
// ASM: vfmadd

enum { N = 1024 };
#define APART __attribute__((noinline))

// The accessor leaves the nest to the late pass, by when attributes have been inferred.
static float at(const float *matrix, int i, int j)
{
  return matrix[(i * N) + j];
}

#define PRODUCT(C, A, B)                                                                           \
  for (int i = 0; i < N; i++)                                                                      \
    for (int j = 0; j < N; j++) {                                                                  \
      float sum = 0;                                                                               \
      for (int k = 0; k < N; k++)                                                                  \
        sum += at(A, i, k) * at(B, j, k);                                                          \
      C[(i * N) + j] = sum;                                                                        \
    }

// CHECK: define {{.*}}@product(
// CHECK-NOT: writeonly
// CHECK-SAME: #[[PRODUCT:[0-9]+]]
// CHECK: atomicrmw xchg {{.*}} acquire
// CHECK: store atomic i8 0, {{.*}} release
APART void product(float *restrict C, const float *restrict A, const float *restrict B)
{
  PRODUCT(C, A, B)
}

APART void caller(float *C, const float *A)
{
  product(C, A, A);
}

// CHECK: define {{.*}}@outermost(
// CHECK-NOT: writeonly
// CHECK-SAME: #[[OUTERMOST:[0-9]+]]
void outermost(float *C, const float *A)
{
  caller(C, A);
}

// CHECK: define {{.*}}@pure({{.*}} #[[PURE:[0-9]+]]
// CHECK-NOT: atomicrmw
__attribute__((pure)) float pure(const float *A, int which)
{
  float C[N * N];
  PRODUCT(C, A, A)
  return C[which];
}

static void columns(int n, float to[restrict][N], float from[restrict][N])
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      to[i][j] = 2 * from[i][j];
}

// CHECK: define {{.*}}@inlines(
// CHECK-NOT: @columns
void inlines(int n, void *to, void *from)
{
  columns(n, to, from);
}

// CHECK: attributes #[[PRODUCT]] = { nofree noinline norecurse nounwind memory(readwrite,{{.*}}+prefer-no-gather
// CHECK: attributes #[[OUTERMOST]] = { nofree norecurse nounwind memory(readwrite,
// CHECK: attributes #[[PURE]] = {{.*}} nosync {{.*}}memory(argmem: read)
// CHECK: !"footprint.generated"
