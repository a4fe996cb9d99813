// A loop that LLVM would vectorise with gathers or scatters stays scalar where that is faster.
// DEFINE: %{cc} = clang -O3 --target=x86_64-linux-gnu -march=skylake-avx512 -S %s
// RUN: %{cc} -o - | FileCheck %s --check-prefix=PLAIN
// RUN: %{cc} -o %t.s -g -fplugin=%plugin -Rpass=footprint -fno-caret-diagnostics 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark
// RUN: FileCheck %s --check-prefix=ASM < %t.s
// PLAIN-LABEL: fill:
// PLAIN: {{vgather|vscatter}}
// ASM-LABEL: fill:
// ASM-NOT: {{vgather|vscatter}}
// ASM-LABEL: divide:
// ASM: vdivpd

void fill(int n, double blocks[restrict][25], const double *restrict x)
{
  // CHECK: [[@LINE+1]]:3: remark: kept scalar
  for (int i = 0; i < n; i++) {
    double s = x[i], square = s * s;
    blocks[i][0] = (s + 1) * (square + 2);
    blocks[i][6] = (s + 3) * (square + 4);
    blocks[i][12] = (s + 5) * (square + 6);
  }
}

void divide(int n, const double blocks[restrict][25], double *restrict x)
{
  for (int i = 0; i < n; i++)
    x[i] = 1 / (blocks[i][0] + 1 / x[i]);
}

// A scalar loop could be unrolled further, and a product of constants is not fused.
void ramp(double blocks[restrict][25])
{
  for (int i = 0; i < 40; i++)
    blocks[i][0] += i * 0.1;
}

void as_asked(int n, double blocks[restrict][25])
{
#pragma footprint off
  for (int i = 0; i < n; i++)
    blocks[i][0] = 1;
}

// Only the vector loop knows that the divisor stays, and multiplies by its reciprocal.
void scale(int n, double blocks[][25], const double *by)
{
#pragma clang fp reciprocal(on)
  for (int i = 0; i < n; i++) {
    blocks[i][0] = blocks[i][12] * blocks[i][18] + blocks[i][6] / *by;
    blocks[i][7] = blocks[i][13] * blocks[i][19];
  }
}

// Split in two, these loads would fold, and their product would be rounded.
void from_table(int n, double *restrict x, const double *restrict signs)
{
  static const double table[2] = {0.1, 0.7};
  for (int i = 0; i < n; i++)
    x[i] = table[signs[i] > 0] * table[signs[i] <= 0] - x[i] / signs[i];
}
