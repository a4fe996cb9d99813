// An array does not shrink if code that the IR does not show could read it.
// DEFINE: %{cc} = clang -O2 -c %s -o %t.o -fplugin=%plugin -fplugin-arg-footprint-cache=L1=32K:8 \
// DEFINE:   -fplugin-arg-footprint-cache=L2=256K:8 -Rpass=footprint -fno-caret-diagnostics
// RUN: %{cc} 2>&1 | FileCheck %s --check-prefixes=CHECK,BUILTIN
// RUN: %{cc} -fno-builtin-malloc 2>&1 | FileCheck %s --check-prefixes=CHECK,OPAQUE
// RUN: %{cc} -fno-builtin-free 2>&1 | FileCheck %s --check-prefixes=CHECK,OPAQUE
#include <stdlib.h>

enum { N = 1000000 };
double in[N], out[N];

#define THROUGH(temporary)                                                                         \
  for (int i = 0; i < N; i++)                                                                      \
    temporary[i] = in[i] + 1;                                                                      \
  for (int i = 0; i < N; i++)                                                                      \
  out[i] += temporary[i]

static double plain[N];
// CHECK: :[[@LINE+1]]:{{.*}}shrank plain
void unseen(void) { THROUGH(plain); }

static double labelled[N];
extern double twin[N] __asm__("labelled");
// CHECK: :[[@LINE+1]]:{{.*}}did not shrink labelled
void by_label(void) { THROUGH(labelled); }
double peek(int i) { return twin[i]; }

static double assembled[N];
__asm__(".globl exported\n.set exported, assembled");
// CHECK: :[[@LINE+1]]:{{.*}}did not shrink assembled
void by_assembly(void) { THROUGH(assembled); }

void on_heap(void)
{
  double *block = malloc(N * sizeof *block);
  // BUILTIN: :[[@LINE+2]]:{{.*}}shrank
  // OPAQUE: :[[@LINE+1]]:{{.*}}did not shrink
  THROUGH(block);
  free(block);
}
