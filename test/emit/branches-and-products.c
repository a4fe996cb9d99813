// Where GCC's choice to fuse turns on branches, aliases, twins or its vectoriser, it keeps the original loops.
// RUN: footprint optimize %s --machine zen3 --fuse force -o %t.c 2>&1 | grep '10 of 10 nests rewritten'
// RUN: for flags in "-O2 -march=native" "-O3 -march=native" "-O3 -march=native -std=c17" -O2; do \
// RUN:   gcc $flags -DMAIN %s -o %t.old && gcc $flags -DMAIN %t.c -o %t.new && \
// RUN:   %t.old > %t.expected && %t.new | diff %t.expected - || exit 1; done
// Other builds still get the new ones.
// RUN: gcc -E %t.c | grep -c 'int use_new_loops' | grep -x 9
// clang-format off
#define KERNEL(name, type, qualifier) \
  void name(int n, type x[qualifier n][n], type y[qualifier n][n], type z[qualifier n][n])

KERNEL(rescaled, double, ) {
  for (int c = 1; c < n - 1; c++)
    for (int r = 0; r < n; r++) { z[r][c] *= 0.7; z[r][c] += x[r][c]; }
}
KERNEL(chosen, double, restrict) {
  for (int c = 1; c < n - 1; c++)
    for (int r = 0; r < n; r++) z[r][c] += c > 3 ? x[r][c] * y[r][c] : 0;
}
KERNEL(diagonal, double, restrict) {
  for (int c = 1; c < n - 1; c++)
    for (int r = 0; r < n; r++) z[r][c] = x[r][c] * y[r][c] + (r == c ? 2 : 0.25);
}
KERNEL(guarded, double, restrict) {
  for (int c = 1; c < n - 1; c++)
    for (int r = 0; r < n; r++) { double t = x[r][c] * y[r][c]; if (c > 3) z[r][c] += t; }
}
KERNEL(twins, double, restrict) {
  for (int c = 1; c < n - 1; c++)
    for (int r = 0; r < n; r++) z[r][c] = (x[r][c] * y[r][c] + 0.3) / (x[r][c + 1] * y[r][c + 1]);
}
KERNEL(rotated, double _Complex, restrict) {
  for (int c = 1; c < n - 1; c++)
    for (int r = 0; r < n; r++) z[r][c] += x[r][c] * y[r][c];
}
KERNEL(fluxes, double, restrict) {
  for (int c = 1; c < n - 1; c++)
    for (int r = 0; r < n; r++) z[r][c] = x[r][c + 1] * y[r][c + 1] - x[r][c] * y[r][c];
}
KERNEL(forwarded, double, restrict) {
  for (int r = 1; r < n; r++) for (int c = 0; c < n; c++) y[r][c] = x[r][0];
  for (int r = 1; r < n; r++) for (int c = 0; c < n; c++) z[r][c] += y[r][c] * 0.9;
}
KERNEL(weighted, double, restrict) {
  for (int c = 0; c < n; c++)
    for (int r = 0; r < n; r++) z[r][c] = 0.3 * x[r][c] + 0.3 * y[r][c];
}

#ifdef MAIN
#include <stdio.h>
enum { N = 300 };
double data[3][2 * N * N];

int main(void)
{
  void (*volatile const kernels[])() = {rescaled, chosen, diagonal, guarded, twins, rotated,
                                        fluxes, forwarded, weighted};
  for (int k = 0; k < 9; k++) {
    unsigned long long hash = k;
    for (int i = 0; i < 6 * N * N; i++) data[i % 3][i / 3] = 1.0 / (3 + i % 1009);
    kernels[k](N, data[0], data[1], data[2]);
    for (unsigned i = 0; i < sizeof data[2]; i++) hash = hash * 31 + ((unsigned char *)data[2])[i];
    printf("%llx\n", hash);
  }
}
#endif
