#ifndef CALLS_H
#define CALLS_H

static inline void add_scaled(int n, double factor, const double *restrict x, double y[])
{
  if (n <= 0)
    return;
  for (int i = 0; i < n; i++)
    y[i] += factor * x[i];
}

#endif
