/* Run each kernel of spellings.c at sizes around its blocks, and print a hash of what it leaves. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void kernel(int n, double *a, double *b);
extern kernel *const kernels[];

static double *filled(int n, uint64_t seed)
{
  double *all = malloc(sizeof *all * ((n * n) + 1));
  for (int i = 0; all && i < n * n; i++) {
    seed = (seed * 6364136223846793005U) + 1;
    all[i] = ((double)(seed >> 11) / 0x1p53) + (i % (n + 1) ? 0 : n);
  }
  return all;
}

static uint64_t hash(const double *all, int count)
{
  uint64_t sum = 0;
  for (int i = 0; i < count; i++) {
    uint64_t bits = 0;
    memcpy(&bits, &all[i], sizeof bits);
    sum = (sum * 1099511628211U) + bits;
  }
  return sum;
}

int main(void)
{
  static const int sizes[] = {0, 1, 2, 31, 64, 65, 130, 257};
  for (int k = 0; kernels[k]; k++)
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
      int n = sizes[s];
      double *a = filled(n, 1), *b = filled(n, 2);
      if (a && b) {
        kernels[k](n, a, b);
        printf("%d %d %llx %llx\n", k, n, (unsigned long long)hash(a, n * n),
               (unsigned long long)hash(b, n * n));
      }
      free(a);
      free(b);
    }
}
