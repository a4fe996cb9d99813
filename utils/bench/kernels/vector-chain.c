/* An optimiser's update of a model's weights, a vector operation at a time, and the length of the
 * step that it took.
 *
 * tags: sequences drifts memory-bound
 * tiny: 3 10
 * ordinary: 700 12000 300000
 * powers: 1024 65536
 * main: 2500000
 * optimize: 16000016
 * traffic: 1000001
 */
void kernel(int n, double *restrict weights /* [n] */, double *restrict gradient /* [n] */,
            double *restrict momentum /* [n] */, double *restrict average /* [n] */,
            double *restrict length /* [1] */)
{
  double sum = 0;
  for (int i = 0; i < n; i++)
    gradient[i] += 0.01 * weights[i];
  for (int i = 0; i < n; i++)
    momentum[i] = 0.9 * momentum[i] + gradient[i];
  for (int i = 0; i < n; i++)
    gradient[i] += 0.9 * momentum[i];
  for (int i = 0; i < n; i++)
    weights[i] -= 0.1 * gradient[i];
  for (int i = 0; i < n; i++)
    average[i] = 0.99 * average[i] + 0.01 * weights[i];
  for (int i = 0; i < n; i++)
    sum += gradient[i] * gradient[i];
  *length = sum;
}
