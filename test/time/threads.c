// The machine's numbers are in bounds.c. Four threads take 1 us to fork and join, and a line that
// another core modified takes 16 ns.
// DEFINE: %{time} = footprint analyze "%s" --machine "%S/../machine/Inputs/calibrated.json" --function

void scale(int n, double *x)
{
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    x[i] *= 2;
}
// Memory gives four threads only twice what it gives one.
// RUN: %{time} scale --param n=4194304 | FileCheck "%s" --check-prefix FAR
// FAR:      1 ~4.19 ms memory
// FAR-NEXT: 2 ~2.97 ms memory ~1.41
// FAR-NEXT: 4 ~2.1 ms memory ~2.00
// A quarter of the data fits each thread's L2.
// RUN: %{time} scale --param n=393216 | FileCheck "%s" --check-prefix SPLIT
// SPLIT: 1 ~393 us memory
// SPLIT: 4 ~26 us L2 ~15.
// 1000 is 334 + 333 + 333, and both borders cut a line.
// RUN: %{time} scale --param n=1000 --threads 3 | FileCheck "%s" --check-prefix UNEVEN
// UNEVEN: 3 ~{{.*}} 2 modified, 2 contested

void reverse(double *a, double *b)
{
#pragma omp parallel for
  for (int i = 0; i < 1024; i++)
    a[i] = b[i];
#pragma omp parallel for
  for (int i = 1023; i >= 0; i--)
    b[1023 - i] = a[i];
}
// The second loop runs downwards, so a thread reads another's part of "a", which that one must then
// take back.
// RUN: %{time} reverse | FileCheck "%s" --check-prefix REVERSE
// REVERSE:      2 ~1.6 us coherence {{.*}} 64 modified, 64 shared{{$}}
// REVERSE-NEXT: 4 {{.*}} 32 modified, 32 shared{{$}}

void fill_alone(double *x, double *y)
{
  for (int i = 0; i < 1024; i++)
    x[i] = 1;
#pragma omp parallel for
  for (int i = 0; i < 1024; i++)
    y[i] = x[i];
}
// The first thread writes all of "x": it invalidates three quarters, and each other fetches one.
// RUN: %{time} fill_alone | FileCheck "%s" --check-prefix ALONE
// ALONE: 4 {{.*}} 32 modified, 96 shared{{$}}

void relax(double a[66][64], double b[66][64])
{
  for (int t = 0; t < 10; t++) {
#pragma omp parallel for
    for (int i = 1; i < 65; i++)
      for (int j = 0; j < 64; j++)
        b[i][j] = a[i - 1][j] + a[i + 1][j];
#pragma omp parallel for
    for (int i = 1; i < 65; i++)
      for (int j = 0; j < 64; j++)
        a[i][j] = b[i][j];
  }
}
// In each step, a row of 8 lines crosses each border. An inner thread has two borders.
// RUN: %{time} relax | FileCheck "%s" --check-prefix HALO
// HALO:      2 {{.*}} 80 modified, 80 shared{{$}}
// HALO-NEXT: 4 ~2{{[0-9.]+}} us fork-join {{.*}} 160 modified, 160 shared{{$}}

#ifndef CHUNK
#define CHUNK 1
#endif
void deal(double *x)
{
#pragma omp parallel for schedule(static, CHUNK)
  for (int i = 0; i < 1024; i++)
    x[i] += 1;
}
// Chunks of less than a line make all threads write every line.
// RUN: %{time} deal | FileCheck "%s" --check-prefix FALSE-SHARING
// FALSE-SHARING: 4 {{.*}} coherence {{.*}} 128 modified, 128 contested
// RUN: %{time} deal -DCHUNK=8 | FileCheck "%s" --check-prefix WHOLE-LINES
// WHOLE-LINES: 4 {{.*}} fork-join{{$}}

void triangle(double *x, double *y)
{
#pragma omp parallel for schedule(SCHEDULE)
  for (int i = 0; i < 1024; i++)
    for (int j = 0; j < i; j++)
      y[i] += x[j];
}
// RUN: sed 's/(SCHEDULE)/(static)/' "%s" > "%t.c"
// DEFINE: %{edited} = footprint analyze "%t.c" --machine "%S/../machine/Inputs/calibrated.json" --function
// The last block has 3/4 of the triangle, or 7/16.
// RUN: %{edited} triangle | FileCheck "%s" --check-prefix BLOCKS
// BLOCKS:      2 {{.*}} dependences ~1.33
// BLOCKS-NEXT: 4 {{.*}} dependences ~2.2
// RUN: sed 's/(SCHEDULE)/(monotonic: static, 8)/' "%s" > "%t.c"
// RUN: %{edited} triangle | FileCheck "%s" --check-prefix DEALT
// DEALT: 4 {{.*}} dependences ~3.8
// RUN: sed 's/(SCHEDULE)/(dynamic, 8)/' "%s" > "%t.c"
// RUN: %{edited} triangle | FileCheck "%s" --check-prefix DYNAMIC
// DYNAMIC: 4 {{.*}} dependences ~3.
// DYNAMIC: note: A schedule that is decided at run time

void collapsed(double a[2][1024])
{
#pragma omp parallel for collapse(2) nowait
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 1024; j++)
      a[i][j] /= 3;
}
// RUN: %{time} collapsed | FileCheck "%s" --check-prefix COLLAPSED
// COLLAPSED: 4 ~512 ns arithmetic ~4.00

void pair(double *x)
{
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 2048; i++)
    x[i] /= 3;
}
// RUN: %{time} pair | FileCheck "%s" --check-prefix PAIR
// PAIR:      2 ~1.06 us arithmetic ~1.94
// PAIR-NEXT: 4 ~1.06 us arithmetic ~1.94

void half(double *x)
{
#pragma omp parallel for
  for (int i = 0; i < 4096; i++)
    if (i < 2048)
      x[i] /= 3;
}
// Iterations that do nothing are shared out too, so the second thread is idle.
// RUN: %{time} half | FileCheck "%s" --check-prefix HALF
// HALF:      1 ~2.05 us
// HALF-NEXT: 2 ~2.08 us
