// Nests that would gain, but whose text cannot be moved safely.
// RUN: footprint optimize %s --cache L1=32K:8 2> %t.log | cmp - %s
// RUN: FileCheck %s < %t.log
#include <errno.h>
#include <math.h>

#define NEST for (int j = 0; j < n; j++) for (int i = 0; i < n; i++)
#define TWO a[i][j] = 0; a[0][0] = 1
#define PARALLEL _Pragma("omp parallel for")

void refused(int n, double a[n][n], int (*again)(void))
{
  // CHECK: [[@LINE+2]]:3: left alone: another tool's pragma applies to it (line [[@LINE+1]])
#pragma unroll_and_fuse
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] = 0;

  // CHECK: left alone: a macro or an attribute may apply to it
  PARALLEL
  NEST a[i][j] = 0;

  // CHECK: left alone: it holds a preprocessor directive (line [[@LINE+3]])
  NEST {
    a[i][j] = 0;
#ifdef DEBUG
    a[0][0]++;
#endif
  }

  // CHECK: left alone: it holds a label
  NEST {
  here:
    a[i][j] = 0;
  }

  // CHECK: left alone: a macro writes a statement together with other code
  NEST { TWO; }

  // CHECK: left alone: its calls may set errno, which the file uses
  NEST a[i][j] = log(a[i][j]);
  errno = 0;

  // CHECK: left alone: it uses 'static'
  NEST {
    static double seen = 2;
    a[i][j] = seen;
  }

  // CHECK: left alone: the array 'pair' cannot be declared before its loops
  NEST {
    double pair[200];
    pair[0] = a[i][j];
    a[i][j] = pair[0];
  }

  // CHECK: left alone: the array 'pair' cannot be declared before its loops
  NEST if (a[i][j] > 0) {
    double pair[2];
    pair[0] = a[i][j];
  }

  // CHECK: left alone: two of its variables are called 't'
  NEST {
    int t = i;
    {
      int t = j;
      a[i][t] = 0;
    }
    a[t][j] = 1;
  }

  // CHECK: left alone: whether a loop runs depends on data
  for (int j = 0; j < n; j++)
    if (a[0][j] > 0)
      for (int i = 0; i < n; i++)
        a[i][j] = 0;

  // CHECK: left alone: it declares a structure
  NEST { struct pair { int x, y; }; a[i][j] = sizeof(struct pair); }

  // CHECK: left alone: it may change 'totals.sum'
  struct { double sum; } totals = {0};
  NEST totals.sum += a[i][j];

  // CHECK: left alone: 'maybe->data' is read only under a condition
  struct { double *data; } *maybe = 0;
  NEST if (a[i][j] > 0) maybe->data[j] = 1;

  // The inner two loops are covered by the pragma too.
  // CHECK: left alone: the header of loop
  // CHECK-NEXT: left alone: another tool's pragma applies to it
#pragma omp parallel for ordered(2)
  for (int t = 0; t < again(); t++)
    NEST a[i][j] = 0;
}

// A buffer or a variable would hold the bytes as signed.
static const unsigned char *pixel(const unsigned char *row, int j)
{
  return row + j;
}

void converted(int n, double a[n][n], signed char image[n][n])
{
  // CHECK: left alone: '*pixel(image[i], j)' is not a named array of the type that is accessed
  NEST a[i][j] = *pixel(image[i], j);
  // CHECK: left alone: 'row[j]' is not a named array of the type that is accessed
  NEST {
    unsigned char *row = image[i];
    a[i][j] = row[j];
  }
}

// The macro's second statement follows the nest.
// CHECK: left alone: a macro or an included file writes it together with other code
void spills(int n, double a[n][n])
{
  NEST TWO;
}
// CHECK: 0 of {{[0-9]+}} nests rewritten
