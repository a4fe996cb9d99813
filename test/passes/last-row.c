// LLVM loads a loop's last value after it, at an offset that Polly bounds by the end of its type.
// RUN: clang -O2 %s -o %t.old && %t.old > %t.expected
// RUN: clang -O2 %s -o %t.new -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -Rpass=footprint 2>&1 \
// RUN:   | grep 'remark: .*reordered'
// RUN: %t.new | diff %t.expected -
int printf(const char *, ...);

__attribute__((noinline)) void keep_last(int n, int m, double *out, const double *in, double *more)
{
  for (int c = 1; c < m; c++) {
    double last = 0.3;
    for (int r = 1; r < n; r++) {
      out[r * m + c] = 1 - more[r * m + c];
      last = in[r * m + c];
    }
    more[c] = last;
  }
}

int main(void)
{
  static double out[500 * 500], in[500 * 500], more[500 * 500];
  volatile int n = 467, m = 473;
  for (int i = 0; i < 500 * 500; i++)
    in[i] = i, more[i] = -i;
  keep_last(n, m, out, in, more);
  printf("%g %g %g\n", more[1], more[472], out[1000]);
}
