// LLVM turns pow with a constant operand into other operations, so no plan may make one constant.
// RUN: clang -O2 -fno-math-errno -c %s -o %t.o -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 \
// RUN:   -fplugin-arg-footprint-fuse=force -Rpass=footprint 2>&1 | FileCheck %s --implicit-check-not=remark
#include <math.h>

void of_constant(int n, double *restrict exponents, double *restrict values)
{
  for (int i = 0; i < n; i++)
    exponents[i] = 2;
  for (int i = 0; i < n; i++)
    values[i] = pow(values[i], exponents[i]);
}

void of_data(int n, double *restrict exponents, double *restrict values)
{
  // CHECK: :[[@LINE+1]]:3: remark: fused
  for (int i = 0; i < n; i++)
    exponents[i] = values[i] / 3;
  for (int i = 0; i < n; i++)
    values[i] = pow(values[i], exponents[i]) + pow(values[i], 1.7);
}
