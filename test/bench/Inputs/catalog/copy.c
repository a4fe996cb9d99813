/* Nothing to rewrite.
 *
 * tags: held-out
 * main: 100
 */
void kernel(int n, const float *from /* [n] */, float *to /* [n] */)
{
  for (int i = 0; i < n; i++)
    to[i] = from[i] + 1;
}
