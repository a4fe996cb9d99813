/* In each case a constant reaches an operation only by a way that new loops could block. */
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ELEMENTS = 380000, TAIL = 1000 };
#define ARRAYS float *restrict in, float *restrict out
#define COLUMNS for (int c = 0; c < m; c++) for (int r = 0; r < n; r++)
#define CASE __attribute__((noinline)) void

static void flip(int n, int m, ARRAYS)
{
  COLUMNS out[r * m + c] = in[c * n + r];
}
static void shifted(int n, int m, float step, ARRAYS)
{
  flip(n, m, in, out);
  for (int i = 0; i < TAIL; i++) out[i] += step * 0.1f;
}
CASE in_caller(int n, int m, ARRAYS) { shifted(n, m, 3, in, out), shifted(m, n, 9, out, in); }

static float third(int n, int m, float whole, ARRAYS)
{
  COLUMNS out[r * m + c] = in[c * n + r];
  return whole / 3;
}
CASE as_result(int n, int m, ARRAYS)
{
  float a = third(n, m, 2, in, out), b = third(m, n, 7, out, in);
  for (int i = 0; i < TAIL; i++) in[i] += a * 0.7f, out[i] -= b * 0.3f;
}

typedef struct { float power; } settings;
static void lift(int n, int m, const settings *s, ARRAYS)
{
  COLUMNS out[r * m + c] = in[c * n + r];
  for (int i = 0; i < n * m; i++) out[i] = powf(out[i], s->power);
}
CASE in_structure(int n, int m, ARRAYS) { lift(n, m, &(settings){2}, in, out), lift(m, n, &(settings){-1}, out, in); }

float rate;
CASE past_buffers(int n, int m, ARRAYS)
{
  rate = 3;
  COLUMNS for (int k = 0; k < m; k++) out[r * m + c] += in[r * m + k] * in[k * m + c];
  for (int i = 0; i < TAIL; i++) in[i] += rate * 0.1f;
}

CASE out_of_loop(int n, int m, ARRAYS)
{
  float last = 0;
  for (int c = 0; c < 600; c++)
    for (int r = 0; r < 600; r++) {
      last = 0.3f;
      out[r * 600 + c] = in[c * 600 + r] + last;
    }
  for (int i = 0; i < TAIL; i++) in[i] += last * 0.7f;
}

static float corner(int n, int m, ARRAYS)
{
  COLUMNS out[r * m + c] = in[c * n + r];
  return in[0] * in[1];
}
CASE as_product(int n, int m, ARRAYS)
{
  for (int i = 0; i < 20; i++) in[i] = corner(n, m, in + i, out) - 1;
  in[30] = corner(m, n, in, out) - 1;
}

int main(void)
{
  static float data[2][ELEMENTS];
  void (*volatile cases[])(int, int, float *, float *) = {in_caller,    as_result,   in_structure,
                                                     past_buffers, out_of_loop, as_product};
  volatile int n = 601, m = 611;
  for (int each = 0; each < 6; each++) {
    unsigned state = 1, hash = 0, bits;
    for (int i = 0; i < 2 * ELEMENTS; i++)
      data[i % 2][i / 2] = (float)((state = state * 1664525 + 1013904223) >> 8) / 1e7f;
    cases[each](n, m, data[0], data[1]);
    for (int i = 0; i < 2 * ELEMENTS; i++) {
      memcpy(&bits, &data[i % 2][i / 2], sizeof bits);
      hash = ((hash ^ hash >> 15) * 31) + bits;
    }
    printf("%d %x\n", each, hash);
  }
}
