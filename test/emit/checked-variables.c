// The checks read no variable that may lack a value, and point to no packed member.
// RUN: footprint optimize %s --machine zen3 -o %t.c 2>&1 | FileCheck %s
// RUN: clang -O2 -Wall -Wextra -Werror -c %t.c -o %t.o
// clang-format off
float *make(void);
struct options { float *scale; };
struct __attribute__((packed)) grid { char kind; int side; float *cells; };

void pointer(int n, int scaled, float x[n][n]) {
  float *scale;
  if (scaled) scale = make();
  // CHECK: :[[#@LINE+1]]:3: left alone: its checks could read 'scale' before it has a value
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scaled ? scale[c] : 1;
}
void member(int n, int scaled, float x[n][n]) {
  struct options o;
  if (scaled) o.scale = make();
  // CHECK: :[[#@LINE+1]]:3: left alone: its checks could read 'o.scale'
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scaled ? o.scale[c] : 1;
}
void size(int n, int cut, float x[n][n]) {
  int edge;
  if (cut) edge = (int)*make();
  // CHECK: :[[#@LINE+1]]:3: left alone: its checks could read 'edge'
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) { x[r][c]++; if (cut && r < edge) x[r][c] = 0; }
}
void assigned(int n, int scaled, float x[n][n]) {
  float *scale;
  if (scaled) scale = make(); else scale = 0;
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scaled ? scale[c] : 1;
}
void used(int n, int kind, float x[n][n]) {
  float *scale;
  switch (kind) { case 0: scale = x[0]; break; default: scale = make(); }
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) x[r][c] += scale[c];
}
void packed(struct grid *g, float *x) {
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < g->side; c++) for (int r = 0; r < g->side; r++) x[r * g->side + c] = g->cells[r * g->side + c];
}
