// RUN: footprint analyze %s --cache L1=32K:8 | FileCheck %s

char bytes[60000000];
double ring[5003], input[100000];

// Each of 3 x 14,638 accesses has a line of its own.
// CHECK-LABEL: region in wide_stride
// CHECK: L1 32 KiB 8-way ~43,910 {{.*}} 14,638
void wide_stride(void)
{
  for (int t = 0; t < 3; t++)
    for (int i = 0; i < 60000000; i += 4099)
      bytes[i] = 1;
}

// 12,500 lines in each of 2^33 + 1 sweeps.
// CHECK-LABEL: region in many_trips
// CHECK: L1 32 KiB 8-way ~107,400,000,000,000
void many_trips(void)
{
  for (long t = 0; t < 8589934593; t++)
    for (int i = 0; i < 100000; i++)
      input[i] = 0;
}

// The counts and the formulas both see that the ring does not fit.
// CHECK-LABEL: region in wrapping
// CHECK: L1 32 KiB 8-way ~2{{[45]}},{{[0-9]+}} +-
// CHECK: about 2{{[45][0-9][0-9][0-9].*}} exceeds the cache <- L1
void wrapping(void)
{
  for (int i = 0; i < 100000; i++)
    ring[i % 5003] += input[i];
}

// CHECK-LABEL: region in aligned_ring
// CHECK: about n/4 once 65{{[0-9][0-9][0-9]}} exceeds the cache
void aligned_ring(int n, double *x)
{
  for (int i = 0; i < n; i++)
    x[i] += ring[i % 4096];
}
