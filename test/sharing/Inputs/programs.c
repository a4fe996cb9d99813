/* For a cache of 192 lines. */
enum { TURNS = 200 };
double small[32][8], large[144][8], flood[20000][8];

void little(void)
{
  for (int t = 0; t < TURNS; t++)
    for (int i = 0; i < 32; i++)
      small[i][0] = t;
}

void big(void)
{
  for (int t = 0; t < TURNS; t++)
    for (int i = 0; i < 144; i++)
      large[i][0] = t;
}

void stream(void)
{
  for (int i = 0; i < 20000; i++)
    flood[i][0] = i;
}

void unsized(int n, double *v)
{
  for (int i = 0; i < n; i++)
    v[i] = 0;
}
