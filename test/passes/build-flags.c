// Flags that a rewrite must heed: a vector maths library, a limit on frames, and the linker's reach.
// DEFINE: %{cc} = clang --target=x86_64-linux-gnu -O2 -g -S -emit-llvm %s -o %t.ll -fno-math-errno \
// DEFINE:   -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -Rpass=footprint -Rpass-missed=footprint
// RUN: %{cc} -fplugin-arg-footprint-function=waves 2>&1 | FileCheck %s --check-prefix=SCALAR
// RUN: %{cc} -fplugin-arg-footprint-function=waves -fveclib=libmvec 2>&1 | FileCheck %s --check-prefix=VECTOR
// SCALAR: remark: reordered
// VECTOR: remark: left alone: the vector maths library rounds differently
// RUN: %{cc} -fplugin-arg-footprint-function=spread -ffreestanding && grep alloca %t.ll
// RUN: %{cc} -fplugin-arg-footprint-function=spread -ffreestanding -Wframe-larger-than=512 && not grep alloca %t.ll
// RUN: %{cc} -fplugin-arg-footprint-function=spread -Wframe-larger-than=512 && not grep alloca %t.ll
// RUN: grep __footprint_buffers %t.ll
// RUN: %{cc} -DCOUNT=2000000 2>&1 | FileCheck %s --check-prefix=SMALL
// RUN: %{cc} -DCOUNT=90000000 2>&1 | FileCheck %s --check-prefix=LARGE
// SMALL: remark: regrouped
// LARGE: remark: {{.*}}the static data could grow past what the linker can reach
#ifdef COUNT
static long keys[COUNT];
static short flags[COUNT];

void put(int at, long key, short flag) { keys[at] = key, flags[at] = flag; }

long look_up(int n, const int *at)
{
  long found = 0;
  for (int i = 0; i < n; i++)
    found += keys[at[i]] & flags[at[i]];
  return found;
}
#else
double cos(double);

void waves(int n, double x[restrict n][n], double y[restrict n][n])
{
  for (int c = 0; c < n; c++)
    for (int r = 0; r < n; r++)
      x[r][c] = cos(y[r][c]);
}

void spread(int n, float *restrict out, float x[n][n])
{
  for (int c = 0; c < n; c++) {
    float up = 0, down = 1;
    for (int r = 0; r < n; r++)
      up += x[r][c], down *= x[r][c];
    out[c] = up / down;
  }
}
#endif
