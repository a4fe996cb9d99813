/* A square product by the library. OPERAND says whether b is transposed. */
#include <cblas.h>

void kernel(int m, int n, int p, const double *a, const double *b, double *c)
{
  cblas_dgemm(CblasRowMajor, CblasNoTrans, OPERAND, m, n, p, 1, a, n, b, n, 1, c, n);
}
