/* A product on flat arrays, summed in a local variable.
 *
 * tags: products
 * tiny: 4x4x4 9x7x10
 * skinny: 3x700x700 700x3x700 700x700x3
 * ordinary: 30x35x33 110x130x120
 * powers: 64x64x64 256x256x256
 * main: 450x500x470
 * optimize: 1001x1001x1001
 * predict: 173x229x401
 */
void kernel(int m, int n, int p, const double *restrict a /* [m * p] */,
            const double *restrict b /* [p * n] */, double *restrict c /* [m * n] */)
{
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}
