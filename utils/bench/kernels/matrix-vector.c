/* A matrix of floats times a vector, a row at a time.
 *
 * tags: vectors
 * tiny: 4x4 9x7
 * skinny: 3x50000 50000x3
 * ordinary: 70x75 290x310 1300x1400
 * powers: 256x256 2048x2048
 * main: 3900x4100
 */
void kernel(int m, int n, const float a[m][n], const float *x /* [n] */, float *y /* [m] */)
{
  for (int row = 0; row < m; row++) {
    float dot = 0;
    for (int column = 0; column < n; column++)
      dot += a[row][column] * x[column];
    y[row] = dot;
  }
}
