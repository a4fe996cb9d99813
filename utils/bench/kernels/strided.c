/* Sweeps with strides below and above a line.
 *
 * predict: 37x100003
 */
void kernel(int steps, int n, double a[n], double b[n])
{
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i += 3)
      a[i] += b[i];
    for (int i = 5; i < n; i += 19)
      b[i] = a[i - 5];
  }
}
