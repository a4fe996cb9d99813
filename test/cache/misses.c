// RUN: footprint analyze %s --function product --param n=600 --cache L1=32K:full --cache L2=16M:full \
// RUN:   --format json | FileCheck %s --check-prefix=JSON
// JSON:      "accesses": 864000000
// JSON:      "flops": 432000000
// JSON:      "name": "L1"
// JSON:      "misses": 24{{(29|30|31)[0-9][0-9][0-9][0-9][0-9]}},
// JSON-NEXT: "compulsory": 135000,
// JSON:      "exact": false,
// JSON-NEXT: "compulsory_exact": true,
// JSON-NEXT: "error":
// JSON:      "bytes_per_flop": 36.0
// JSON:      "name": "L2"
// JSON:      "misses": 135000,
// JSON:      "write_backs": 45000,
// JSON-NEXT: "exact": true,
// JSON:      "reuse_distance_histogram"
// JSON:      "miss_ratio_curve"
// JSON:      "footprint_function"

// RUN: footprint analyze %s --function product --param n=600 --cache L1=32K:full --cache L2=16M:full \
// RUN:   --latency L1=4 --latency L2=14 --latency memory=200 --tlb TLB=64:full --details --curves \
// RUN:   | FileCheck %s --check-prefix=TEXT
// TEXT:      L1 32 KiB full ~243,{{[01]}}00,000 +-0.{{[0-9]}}% 28.1% 135,000
// TEXT-NEXT: L2 16 MiB full 135,000 exact
// TEXT-NEXT: TLB 64 entries full ~216,{{[0-9,]+}} +-
// TEXT:      average memory access time: about 6.84 cycles
// TEXT-NEXT: references behind 95% of the misses
// TEXT-NEXT:   B[k][j] (read, line {{[0-9]+}}) 89%
// TEXT-NEXT:   A[i][k] (read, line {{[0-9]+}}) 11%
// TEXT:      L2 by array and reference
// TEXT:      C 432,000,000 45,000 45,000 0 0 45,000
// TEXT:      Reuse distances
// TEXT:      Mean footprint

// Counts beyond 2^63 are strings, and do not wrap.
// RUN: footprint analyze %s --function product --param n=10000000 --cache L1=32K:full --format json \
// RUN:   | FileCheck %s --check-prefix=HUGE
// HUGE:      "caches"
// HUGE:      "accesses": "4000000000000000000000",
// HUGE-NEXT: "misses": "112{{[45]([0-9]{18})}}",
// HUGE-NEXT: "compulsory": 37500000000000,

// RUN: footprint analyze %s --function product --param n=2000000000 --cache L1=32K:full \
// RUN:   | FileCheck %s --check-prefix=BEYOND
// BEYOND: No miss counts: at these sizes 'C' ends beyond 2^56 bytes

// RUN: footprint analyze %s --function product --cache L1=32K:full | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: No miss counts: they need the sizes: give --param n=VALUE

// RUN: footprint analyze %s --function product --param n=0 --cache L1=32K:8 --curves \
// RUN:   | FileCheck %s --check-prefix=EMPTY
// EMPTY: L1 32 KiB 8-way 0 exact

// The passes give the same numbers.
// RUN: clang -g -S -emit-llvm %s -o - | opt -load-pass-plugin %plugin -disable-output \
// RUN:   -passes='print<footprint;function=product;param=n=600;cache=L1=32K:full>' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PASS
// PASS: L1 32 KiB full ~243,{{[01]}}00,000
void product(int n, double C[n][n], double A[n][n], double B[n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}

// Each row of "to" starts in the same set. The advice, once taken, leaves no warning.
// RUN: footprint analyze %s --function transpose --cache L1=128K:8 -DROW=1024 \
// RUN:   | FileCheck %s --check-prefix=CROWDED
// CROWDED: L1 128 KiB 8-way ~1,1{{[78][0-9]}},000 {{.*}} 262,144 0 ~91{{[0-9]}},
// CROWDED: warning: the 8192-byte stride of to reaches only 2 of L1's 256 sets;
// CROWDED-NEXT: pad its rows from 1024 to 1032 elements
// CROWDED-NEXT: with that padding, L1 misses ~26{{[0-9]}},{{[0-9]}}00 times
// RUN: footprint analyze %s --function transpose --cache L1=128K:8 -DROW=1032 \
// RUN:   | FileCheck %s --check-prefix=PADDED --implicit-check-not=warning
// PADDED: L1 128 KiB 8-way ~26{{[0-9]}},{{[0-9]}}00
#ifndef ROW
#define ROW 1024
#endif
double from[1024][1024], to[1024][ROW];

void transpose(void)
{
  for (int i = 0; i < 1024; i++)
    for (int j = 0; j < 1024; j++)
      to[j][i] = from[i][j];
}
