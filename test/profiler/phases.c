// A site that the bursts met only at the start is still counted in full, and so is a fill.
// RUN: footprint cc -O2 %s -o %t && footprint profile --mode sampled --cache L1=32K:8 -o %t.profile -- %t
// RUN: footprint report %t.profile --format json | python3 %S/Inputs/field.py \
// RUN:   "{o['name']: a['accesses'] for o, a in zip(r['objects'], r['caches'][0]['arrays'])}" | FileCheck %s
// CHECK-DAG: 'filled': 16385{{[,}]}}
// CHECK-DAG: 'rare': {{(9[0-9]|10[0-9])[0-9]{3}[,}]}}

#include <string.h>

volatile int common[64], rare[64];
_Alignas(64) char filled[1 << 20];

__attribute__((noinline)) static void visit(int count, size_t bytes)
{
  for (int i = 0; i < count; i++)
    rare[i % 64] = i;
  memset(filled, count, bytes);
}

int main(void)
{
  visit(100, 1);
  for (int i = 0; i < 20000000; i++)
    common[i % 64] = i;
  visit(100000, sizeof filled);
}
