/* No reuse but within a line.
 *
 * tags: corun
 */
enum { N = 400000 };
double a[N], b[N], c[N];

void kernel(void)
{
  for (int i = 0; i < N; i++)
    a[i] = b[i] + 3 * c[i];
}
