// Heap arrays share a block only where its count needs no library of atomic operations.
// DEFINE: %{cc} = clang -O2 -S %s -o - -fplugin=%plugin -fplugin-arg-footprint-machine=zen3
// RUN: %{cc} --target=thumbv7m-none-eabi -Rpass=footprint 2>&1 | FileCheck %s --implicit-check-not=__atomic
// RUN: %{cc} --target=thumbv6m-none-eabi -Rpass-missed=footprint 2>&1 \
// RUN:   | FileCheck %s --check-prefix=APART --implicit-check-not=__atomic
// RUN: %{cc} --target=riscv32-none-elf -march=rv32imc -Rpass-missed=footprint 2>&1 \
// RUN:   | FileCheck %s --check-prefix=APART --implicit-check-not=__atomic
// CHECK: remark: regrouped
// APART: needs an atomic count
void *malloc(__SIZE_TYPE__);
void free(void *);

int look_up(int n, const int *keys)
{
  int *low = malloc(n * sizeof(int));
  int *high = malloc(n * sizeof(int));
  int total = 0;
  for (int i = 0; i < n; i++)
    low[i] = high[i] = keys[i];
  for (int pass = 0; pass < 100; pass++)
    for (int i = 0; i < n; i++)
      total += high[keys[i]] ^ low[keys[i]];
  free(low);
  free(high);
  return total;
}
