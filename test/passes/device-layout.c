// Arrays in device code keep their layout.
// DEFINE: %{cc} = clang -O2 -S -emit-llvm -o %t.ll %s -fplugin=%plugin -Rpass=footprint \
// DEFINE:   -fplugin-arg-footprint-cache=L1=32K:8 -fplugin-arg-footprint-regroup=force
// RUN: %{cc} 2>&1 | FileCheck %s --check-prefix=HOST
// RUN: %{cc} --target=nvptx64-nvidia-cuda -march=sm_80 2>&1 | not grep remark
// RUN: FileCheck %s --check-prefix=DEVICE < %t.ll
// HOST: remark: {{.*}}x, y
// DEVICE-DAG: @x = {{.*}}[100000 x double]
// DEVICE-DAG: @y = {{.*}}[100000 x double]

enum { N = 100000 };
static double x[N], y[N];

void move(int n, const int *which)
{
  for (int i = 0; i < n; i++) {
    x[which[i]] += 1;
    y[which[i]] += x[which[i]];
  }
}

double at(int i) { return x[i] + y[i]; }
