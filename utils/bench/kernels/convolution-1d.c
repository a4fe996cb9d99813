/* A filter along a signal.
 *
 * tags: convolutions
 * tiny: 4x3 12x5
 * skinny: 3x5000 200000x2 200000x5
 * ordinary: 2500x13 45000x31 20000x301
 * powers: 4096x16 65536x64
 * main: 4000000x32
 * optimize: 4000000x32
 */
void kernel(int n, int taps, float *restrict out /* [n] */,
            const float *restrict in /* [n + taps] */, const float *restrict weight /* [taps] */)
{
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += weight[k] * in[i + k];
    out[i] = sum;
  }
}
