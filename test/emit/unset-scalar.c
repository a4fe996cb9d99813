// A scalar that is set whenever it is read draws no warning once its nest is there twice.
// RUN: footprint optimize %s --machine zen3 --cache L1=1K:4 --cache L2=8K:8 -o %t.c 2>&1 | FileCheck %s
// RUN: for cc in gcc clang; do $cc -O3 -march=native -Wall -Wextra -Werror -c %t.c -o %t.o || exit 1; done
// RUN: grep '^#.*ignored "-Wmaybe-uninitialized"' %t.c | count 1
// clang-format off
#define WIDTH 200
float gains[4];
void brighten(int n, float (*image)[WIDTH], const float *level) {
  float gain;
  int is_dim = *level < 1;
  if (is_dim) gain = gains[1];
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) { image[r][c] += 2; if (is_dim) image[r][c] *= gain; }
}
void set(int n, float (*image)[WIDTH]) {
  float gain = gains[0];
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) image[r][c] *= gain;
}
