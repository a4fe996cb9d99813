/* Sweeps with strides below and above a line. */
#ifndef N
#define N 100003
#endif
#ifndef STEPS
#define STEPS 37
#endif

double a[N], b[N];

void kernel_strided(void)
{
  for (int t = 0; t < STEPS; t++) {
    for (int i = 0; i < N; i += 3)
      a[i] += b[i];
    for (int i = 5; i < N; i += 19)
      b[i] = a[i - 5];
  }
}
